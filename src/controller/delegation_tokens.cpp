#include "controller/delegation_tokens.h"

#include <algorithm>
#include <set>

#include "config/node_config.h"
#include "controller/atomic_batch.h"
#include "protocol/schema.h"
#include "security/scram.h"

namespace keelson::controller {
namespace {

using Token = DelegationTokenRecord;
using security::AclOperation;
using security::Principal;
using security::ResourceType;

// These responses carry a code and no message.
template <class T = void>
using Outcome = Result<T, ErrorCode>;

constexpr std::size_t removals_max = 1000;

Principal parse_principal(const std::string& text) {
  const std::size_t colon = text.find(':');
  return {text.substr(0, colon), text.substr(colon + 1)};
}

Bytes password_of(const Token& token, const config::NodeConfig& config) {
  return security::token_password(config.tokens.secret_key, token.token_id);
}

bool has_expired(const Token& token, Timestamp now) {
  return std::min(token.expiration_timestamp, token.max_timestamp) < to_millis(now);
}

// A request may shorten a period that the settings give, but not lengthen it.
std::int64_t end_of_period(Timestamp now, Duration longest, std::int64_t wanted_ms) {
  const std::int64_t longest_ms = to_millis(longest);
  return to_millis(now) + (wanted_ms > 0 ? std::min(wanted_ms, longest_ms) : longest_ms);
}

// Only a real login earns a token, or one token could be traded for another for ever. A broker has
// already turned away the anonymous clients of its own listeners.
Outcome<> check_login(const Principal& caller, bool forwarded) {
  const bool is_anonymous = caller.to_string() == Principal().to_string();
  if (!caller.token_authenticated && (forwarded || !is_anonymous)) return {};
  return tl::unexpected(ErrorCode::delegation_token_request_not_allowed);
}

Outcome<> check_enabled(const metadata::Image& image, const config::NodeConfig& config) {
  if (config.tokens.secret_key.empty()) {
    return tl::unexpected(ErrorCode::delegation_token_auth_disabled);
  }
  if (!image.supports(MetadataVersion::delegation_tokens)) {
    return tl::unexpected(ErrorCode::unsupported_version);
  }
  return {};
}

bool names_an_owner(const CreateDelegationTokenRequest& request) {
  return !request.owner_principal_name.value_or("").empty();
}

Principal wanted_owner(const Context& context, const CreateDelegationTokenRequest& request) {
  if (!names_an_owner(request)) return context.caller.principal;
  return {request.owner_principal_type.value_or(""), request.owner_principal_name.value_or("")};
}

Outcome<Principal> choose_owner(const Context& context,
                                const CreateDelegationTokenRequest& request) {
  if (names_an_owner(request) && !request.owner_principal_type) {
    return tl::unexpected(ErrorCode::invalid_principal_type);
  }
  Principal owner = wanted_owner(context, request);
  const std::string name = owner.to_string();
  if (name == context.caller.principal.to_string() ||
      context.access.require(AclOperation::create_tokens, {ResourceType::user, name})) {
    return owner;
  }
  return tl::unexpected(ErrorCode::delegation_token_authorization_failed);
}

// Type and name each fit a string on the wire, but joined they may not fit one in the log.
Outcome<std::string> to_stored(const Principal& principal) {
  std::string text = principal.to_string();
  if (text.size() > string_bytes_max) return tl::unexpected(ErrorCode::invalid_request);
  return text;
}

Outcome<Token> new_token(const Context& context, const CreateDelegationTokenRequest& request) {
  TRY(check_login(context.caller.principal, context.forwarded));
  const Principal owner = TRY(choose_owner(context, request));
  TRY(check_enabled(context.image, context.config));

  Token token;
  token.owner = TRY(to_stored(owner));
  token.requester = TRY(to_stored(context.caller.principal));
  for (const auto& [type, name] : request.renewers) {
    if (type != Principal().type) return tl::unexpected(ErrorCode::invalid_principal_type);
    token.renewers.push_back(TRY(to_stored({type, name})));
  }
  const config::TokenConfig& settings = context.config.tokens;
  const Timestamp now = context.wall_time;
  token.issue_timestamp = to_millis(now);
  token.max_timestamp = end_of_period(now, settings.max_lifetime, request.max_lifetime_ms);
  token.expiration_timestamp =
      std::min(token.max_timestamp, to_millis(now) + to_millis(settings.renewal_period));
  token.token_id = Uuid::random(context.random).to_string();
  return token;
}

Outcome<Token> find_token(const Context& context, ByteView password) {
  TRY(check_login(context.caller.principal, context.forwarded));
  TRY(check_enabled(context.image, context.config));
  for (const auto& [id, token] : context.image.delegation_tokens) {
    if (security::secrets_match(password_of(token, context.config), password)) return token;
  }
  return tl::unexpected(ErrorCode::delegation_token_not_found);
}

Outcome<> check_may_renew(const Context& context, const Token& token) {
  const std::string caller = context.caller.principal.to_string();
  if (token.owner == caller || std::ranges::count(token.renewers, caller) > 0) return {};
  return tl::unexpected(ErrorCode::delegation_token_owner_mismatch);
}

Outcome<> check_alive(const Context& context, const Token& token) {
  if (!has_expired(token, context.wall_time)) return {};
  return tl::unexpected(ErrorCode::delegation_token_expired);
}

template <class Response>
Decision<Response> move_expiry(Token token, std::int64_t wanted) {
  const std::int64_t expiry = std::min(wanted, token.max_timestamp);
  token.expiration_timestamp = expiry;
  return {{std::move(token)}, {.expiry_timestamp_ms = expiry}};
}

Outcome<Decision<RenewDelegationTokenResponse>> renew(const Context& context,
                                                      const RenewDelegationTokenRequest& request) {
  Token token = TRY(find_token(context, request.hmac));
  TRY(check_alive(context, token));
  TRY(check_may_renew(context, token));
  return move_expiry<RenewDelegationTokenResponse>(
      std::move(token), end_of_period(context.wall_time, context.config.tokens.renewal_period,
                                      request.renew_period_ms));
}

Outcome<Decision<ExpireDelegationTokenResponse>> expire(
    const Context& context, const ExpireDelegationTokenRequest& request) {
  Token token = TRY(find_token(context, request.hmac));
  TRY(check_may_renew(context, token));
  const std::int64_t now = to_millis(context.wall_time);
  if (request.expiry_time_period_ms < 0) {
    return Decision<ExpireDelegationTokenResponse>{{RemoveDelegationTokenRecord{token.token_id}},
                                                   {.expiry_timestamp_ms = now}};
  }
  TRY(check_alive(context, token));
  const std::int64_t period = std::min(request.expiry_time_period_ms, token.max_timestamp - now);
  return move_expiry<ExpireDelegationTokenResponse>(std::move(token), now + period);
}

// What Kafka puts in the times of a refusal.
std::int64_t no_time(ErrorCode error) {
  const bool is_about_the_caller = error == ErrorCode::delegation_token_request_not_allowed ||
                                   error == ErrorCode::delegation_token_authorization_failed;
  return is_about_the_caller ? -1 : 0;
}

template <class Response>
Decision<Response> or_error(Outcome<Decision<Response>> outcome) {
  if (outcome) return *std::move(outcome);
  return {{}, {.error_code = outcome.error(), .expiry_timestamp_ms = no_time(outcome.error())}};
}

CreateDelegationTokenResponse refusal(ErrorCode error, const Principal& owner,
                                      const Principal& requester) {
  return {.error_code = error,
          .principal_type = owner.type,
          .principal_name = owner.name,
          .token_requester_principal_type = requester.type,
          .token_requester_principal_name = requester.name,
          .issue_timestamp_ms = no_time(error),
          .expiry_timestamp_ms = no_time(error),
          .max_timestamp_ms = no_time(error)};
}

// What the answers to Create and to Describe both say of a token.
template <class Description>
Description identify(const Token& token, const config::NodeConfig& config) {
  const Principal owner = parse_principal(token.owner);
  const Principal requester = parse_principal(token.requester);
  return {.principal_type = owner.type,
          .principal_name = owner.name,
          .token_requester_principal_type = requester.type,
          .token_requester_principal_name = requester.name,
          .token_id = token.token_id,
          .hmac = password_of(token, config)};
}

DescribeDelegationTokenResponse::Token describe_token(const Token& token,
                                                      const config::NodeConfig& config) {
  auto description = identify<DescribeDelegationTokenResponse::Token>(token, config);
  description.issue_timestamp = token.issue_timestamp;
  description.expiry_timestamp = token.expiration_timestamp;
  description.max_timestamp = token.max_timestamp;
  for (const std::string& text : token.renewers) {
    const Principal renewer = parse_principal(text);
    description.renewers.push_back({renewer.type, renewer.name});
  }
  return description;
}

bool involves(const Token& token, const std::set<std::string>& principals) {
  const auto is_listed = [&](const std::string& each) { return principals.contains(each); };
  return is_listed(token.owner) || is_listed(token.requester) ||
         std::ranges::any_of(token.renewers, is_listed);
}

}  // namespace

Decision<CreateDelegationTokenResponse> decide(const Context& context,
                                               const CreateDelegationTokenRequest& request) {
  const Outcome<Token> token = new_token(context, request);
  if (!token)
    return {{}, refusal(token.error(), wanted_owner(context, request), context.caller.principal)};
  AtomicBatch batch;
  batch.add(*token);
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};

  auto response = identify<CreateDelegationTokenResponse>(*token, context.config);
  response.issue_timestamp_ms = token->issue_timestamp;
  response.expiry_timestamp_ms = token->expiration_timestamp;
  response.max_timestamp_ms = token->max_timestamp;
  return {batch.take(), std::move(response)};
}

CreateDelegationTokenResponse refuse(const CreateDelegationTokenRequest& /*request*/,
                                     const ApiError& error) {
  return {.error_code = error.code};
}

Decision<RenewDelegationTokenResponse> decide(const Context& context,
                                              const RenewDelegationTokenRequest& request) {
  return or_error(renew(context, request));
}

RenewDelegationTokenResponse refuse(const RenewDelegationTokenRequest& /*request*/,
                                    const ApiError& error) {
  return {.error_code = error.code};
}

Decision<ExpireDelegationTokenResponse> decide(const Context& context,
                                               const ExpireDelegationTokenRequest& request) {
  return or_error(expire(context, request));
}

ExpireDelegationTokenResponse refuse(const ExpireDelegationTokenRequest& /*request*/,
                                     const ApiError& error) {
  return {.error_code = error.code};
}

DescribeDelegationTokenResponse describe(const metadata::Image& image,
                                         const config::NodeConfig& config,
                                         const security::Caller& caller,
                                         const DescribeDelegationTokenRequest& request) {
  const Outcome<> served =
      check_login(caller.principal, false).and_then([&] { return check_enabled(image, config); });
  if (!served) return {.error_code = served.error()};

  std::set<std::string> wanted;
  if (request.owners) {
    for (const auto& [type, name] : *request.owners)
      wanted.insert(Principal{type, name}.to_string());
  }
  const security::Access access(config.authorizer, image.acl_index, caller);
  DescribeDelegationTokenResponse response;
  for (const auto& [id, token] : image.delegation_tokens) {
    if (request.owners && !involves(token, wanted)) continue;
    if (involves(token, {caller.principal.to_string()}) ||
        access.allows(AclOperation::describe, {ResourceType::delegation_token, id}) ||
        access.allows(AclOperation::describe_tokens, {ResourceType::user, token.owner})) {
      response.tokens.push_back(describe_token(token, config));
    }
  }
  return response;
}

Decision<MoreWork> remove_expired_tokens(const Context& context) {
  std::vector<MetadataRecord> records;
  for (const auto& [id, token] : context.image.delegation_tokens) {
    if (!has_expired(token, context.wall_time)) continue;
    if (records.size() == removals_max) return {std::move(records), MoreWork::yes};
    records.emplace_back(RemoveDelegationTokenRecord{id});
  }
  return {std::move(records), MoreWork::no};
}

}  // namespace keelson::controller
