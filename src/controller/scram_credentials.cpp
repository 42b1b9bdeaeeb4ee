#include "controller/scram_credentials.h"

#include <algorithm>
#include <map>
#include <set>

#include "config/security_config.h"
#include "controller/atomic_batch.h"
#include "controller/request_items.h"
#include "security/scram.h"

namespace keelson::controller {
namespace {

using Deletion = AlterUserScramCredentialsRequest::Deletion;
using Upsertion = AlterUserScramCredentialsRequest::Upsertion;
using Description = DescribeUserScramCredentialsResponse::Outcome;
using metadata::Image;
using security::scram_mechanisms;
using security::ScramMechanism;

ApiResult<ScramMechanism> check_key(const Image& image, const std::string& user, std::int8_t code) {
  if (!image.supports(MetadataVersion::scram)) {
    return fail(ErrorCode::unsupported_version, "SCRAM needs metadata.version {} or later.",
                to_string(MetadataVersion::scram));
  }
  if (user.empty()) return fail(ErrorCode::unacceptable_credential, "The user name is empty.");
  const auto* const mechanism = std::ranges::find(scram_mechanisms, code, &ScramMechanism::code);
  if (mechanism != scram_mechanisms.end()) return *mechanism;
  return fail(ErrorCode::unsupported_sasl_mechanism, "Use SCRAM-SHA-256 or SCRAM-SHA-512.");
}

bool is_quorums_login(const config::NodeConfig& config, const std::string& user,
                      const ScramMechanism& mechanism) {
  config::Report checked_at_start;
  const auto login = config::read_quorum_login(config, checked_at_start);
  return login && login->username == user && login->mechanism == mechanism.name;
}

ApiResult<MetadataRecord> record_for(const Context& context, const Deletion& wanted) {
  const Image& image = context.image;
  const ScramMechanism mechanism = TRY(check_key(image, wanted.name, wanted.mechanism));
  if (!image.scram_credentials.contains({wanted.name, wanted.mechanism})) {
    return fail(ErrorCode::resource_not_found, "This user has no {} credential.", mechanism.name);
  }
  // After their next restart the voters could not log in to one another, nor so add the user again.
  if (is_quorums_login(context.config, wanted.name, mechanism)) {
    return fail(ErrorCode::unacceptable_credential,
                "The controllers log in to one another with this credential. Move every node to "
                "another user first.");
  }
  return RemoveUserScramCredentialRecord{wanted.name, wanted.mechanism};
}

ApiResult<MetadataRecord> record_for(const Context& context, const Upsertion& wanted) {
  const ScramMechanism mechanism = TRY(check_key(context.image, wanted.name, wanted.mechanism));
  TRY(security::check_scram_iterations(wanted.iterations));
  if (wanted.salted_password.empty()) {
    return fail(ErrorCode::unacceptable_credential, "The salted password is empty.");
  }
  return security::make_scram_credential(wanted.name, mechanism,
                                         {wanted.salt, wanted.iterations, wanted.salted_password});
}

void for_each_change(const AlterUserScramCredentialsRequest& request, auto visit) {
  std::ranges::for_each(request.deletions, visit);
  std::ranges::for_each(request.upsertions, visit);
}

tl::unexpected<ApiError> named_twice() {
  return fail(ErrorCode::duplicate_resource, "The request names this user more than once.");
}

Description describe_user(const Image& image, const std::string& user, bool is_repeated) {
  Description description{.user = user};
  if (is_repeated) return with_result(std::move(description), named_twice());
  for (const ScramMechanism& mechanism : scram_mechanisms) {
    if (const auto* credential = image.scram_credentials.find({user, mechanism.code})) {
      description.credential_infos.push_back({mechanism.code, credential->iterations});
    }
  }
  if (!description.credential_infos.empty()) return with_result(std::move(description), {});
  return with_result(std::move(description),
                     fail(ErrorCode::resource_not_found, "This user has no SCRAM credential."));
}

}  // namespace

Decision<AlterUserScramCredentialsResponse> decide(
    const Context& context, const AlterUserScramCredentialsRequest& request) {
  std::map<std::string_view, ApiResult<MetadataRecord>> by_user;
  for_each_change(request, [&](const auto& wanted) {
    const auto earlier = by_user.find(wanted.name);
    if (earlier == by_user.end()) {
      by_user.emplace(wanted.name, record_for(context, wanted));
    } else if (earlier->second) {
      earlier->second = named_twice();
    }
  });

  AtomicBatch batch;
  AlterUserScramCredentialsResponse response;
  for (auto& [user, record] : by_user) {
    response.results.push_back(
        with_result(AlterUserScramCredentialsResponse::Outcome{.user = std::string(user)},
                    record.map([&](MetadataRecord& change) { batch.add(std::move(change)); })));
  }
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
  return {batch.take(), std::move(response)};
}

AlterUserScramCredentialsResponse refuse(const AlterUserScramCredentialsRequest& request,
                                         const ApiError& error) {
  std::set<std::string> users;
  for_each_change(request, [&](const auto& wanted) { users.insert(wanted.name); });
  AlterUserScramCredentialsResponse response;
  for (const std::string& user : users) {
    response.results.push_back({user, error.code, error.message});
  }
  return response;
}

DescribeUserScramCredentialsResponse describe(const Image& image,
                                              const DescribeUserScramCredentialsRequest& request) {
  std::map<std::string, int> mentions;
  if (request.users && !request.users->empty()) {
    for (const auto& user : *request.users) ++mentions[user.name];
  } else {
    for (const auto& [key, credential] : image.scram_credentials) mentions[key.user] = 1;
  }
  DescribeUserScramCredentialsResponse response{.error_message = std::nullopt};
  for (const auto& [user, count] : mentions) {
    response.results.push_back(describe_user(image, user, count > 1));
  }
  return response;
}

}  // namespace keelson::controller
