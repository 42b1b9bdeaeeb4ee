#include "security/sasl_server.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "base/text.h"
#include "config/values.h"

namespace keelson::security {
namespace {

tl::unexpected<Error> malformed() { return fail("its message does not follow the mechanism"); }

Result<> check_acts_for_itself(std::string_view user, std::string_view acts_for) {
  if (acts_for.empty() || acts_for == user) return {};
  return fail("{} asks to act for {}, which nobody may", quote(user), quote(acts_for));
}

Result<SaslServer::Answer> check_plain(std::string_view message, const Accounts& accounts) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(message), '\0');
  if (parts.size() != 3 || parts[1].empty() || parts[2].empty()) return malformed();
  const std::string& user = parts[1];
  const auto known = accounts.plain_passwords.find(user);
  if (known == accounts.plain_passwords.end()) {
    return fail("{} is unknown; the option {} in the listener's JAAS settings would admit it",
                quote("User:" + user), quote("user_" + user));
  }
  // Hashes, so that the time does not even tell the length.
  if (!secrets_match(hash(Digest::sha256, bytes_of(parts[2])),
                     hash(Digest::sha256, bytes_of(known->second)))) {
    return fail("{} gave another password than the option {} in the listener's JAAS settings",
                quote("User:" + user), quote("user_" + user));
  }
  TRY(check_acts_for_itself(user, parts[0]));
  return SaslServer::Answer{.login = SaslServer::Login{{.name = user}}};
}

std::string unescaped(std::string_view name) {
  return absl::StrReplaceAll(std::string(name), {{"=2C", ","}, {"=3D", "="}});
}

}  // namespace

UserScramCredentialRecord TokenCredentials::find(const std::string& id,
                                                 const ScramMechanism& mechanism,
                                                 const metadata::DelegationTokens& tokens) {
  const std::pair key(id, mechanism.code);
  if (const auto known = derived_.find(key); known != derived_.end()) return known->second;
  std::erase_if(derived_, [&](const auto& each) { return !tokens.find(each.first.first); });
  SaltedPassword salted{unguessable_bytes(24), scram_iterations_min};
  salted.hash = pbkdf2(mechanism.digest, to_base64(token_password(secret_key_, id)), salted.salt,
                       salted.iterations);
  return derived_[key] = make_scram_credential(id, mechanism, salted);
}

Result<SaslServer::Answer> SaslServer::answer(std::string_view message, const Accounts& accounts) {
  if (scram_ == nullptr) return check_plain(message, accounts);
  return challenge_ ? check_proof(message) : challenge(message, accounts);
}

Result<SaslServer::Challenge> SaslServer::find_user(std::string user,
                                                    const Accounts& accounts) const {
  const UserScramCredentialRecord* credential = accounts.scram.find({user, scram_->code});
  if (credential == nullptr) {
    return fail(
        "{} has no such credential here; kafka-configs.sh adds one, as does `storage format "
        "--add-scram` on every controller of a new cluster",
        quote("User:" + user));
  }
  return Challenge{user, {.principal = {.name = user}, .credential = *credential}, *credential};
}

Result<SaslServer::Challenge> SaslServer::find_token(const std::string& id,
                                                     const Accounts& accounts) const {
  if (!accounts.token_credentials.are_enabled()) {
    return fail("it has a token, and delegation.token.secret.key is not set");
  }
  const DelegationTokenRecord* token = accounts.tokens.find(id);
  if (token == nullptr) return fail("the token {} is unknown here", quote(id));
  const Timestamp expires{
      Milliseconds(std::min(token->expiration_timestamp, token->max_timestamp))};
  if (expires < accounts.now) return fail("the token of {} has expired", quote(token->owner));

  const std::string owner = token->owner.substr(token->owner.find(':') + 1);
  return Challenge{owner,
                   {{.name = owner, .token_authenticated = true}, expires},
                   accounts.token_credentials.find(id, *scram_, accounts.tokens)};
}

Result<SaslServer::Answer> SaslServer::challenge(std::string_view message,
                                                 const Accounts& accounts) {
  // No channel binding, and perhaps somebody to act for.
  const std::size_t header_end = message.find(',', 2);
  if ((!message.starts_with("n,") && !message.starts_with("y,")) ||
      header_end == std::string_view::npos) {
    return malformed();
  }
  const std::string_view header = message.substr(0, header_end + 1);
  const std::string_view bare = message.substr(header.size());
  const std::string user = unescaped(scram_attribute(bare, "n"));
  const std::string_view client_nonce = scram_attribute(bare, "r");
  if (user.empty() || client_nonce.empty()) return malformed();
  TRY(check_acts_for_itself(user, unescaped(scram_attribute(header, "a"))));

  const bool is_token = config::to_lower(scram_attribute(bare, "tokenauth")) == "true";
  Challenge next = TRY(is_token ? find_token(user, accounts) : find_user(user, accounts));
  next.channel_binding = to_base64(bytes_of(header));
  next.nonce = std::string(client_nonce) + scram_nonce();
  std::string reply = fmt::format("r={},s={},i={}", next.nonce, to_base64(next.credential.salt),
                                  next.credential.iterations);
  next.transcript = fmt::format("{},{}", bare, reply);
  challenge_ = std::move(next);
  return Answer{std::move(reply)};
}

Result<SaslServer::Answer> SaslServer::check_proof(std::string_view message) const {
  const Challenge& sent = challenge_.value();
  const std::string_view signed_part = message.substr(0, message.rfind(",p="));
  const std::optional<Bytes> proof = from_base64(scram_attribute(message, "p"));
  // Before 2.6.1, librdkafka puts its own nonce in front once more.
  if (!proof || proof->size() != sent.credential.stored_key.size() ||
      scram_attribute(signed_part, "c") != sent.channel_binding ||
      !scram_attribute(signed_part, "r").ends_with(sent.nonce)) {
    return malformed();
  }
  const std::string transcript = fmt::format("{},{}", sent.transcript, signed_part);
  const Bytes client_key = scram_mask(scram_->digest, sent.credential, transcript, *proof);
  if (!secrets_match(hash(scram_->digest, client_key), sent.credential.stored_key)) {
    return fail("{} gave the wrong password{}", quote("User:" + sent.user),
                sent.login.principal.token_authenticated
                    ? " for its token; delegation.token.secret.key must be the same on every node"
                    : "; correct its JAAS settings, or change it with kafka-configs.sh");
  }
  return Answer{scram_verifier(scram_->digest, sent.credential, transcript), sent.login};
}

}  // namespace keelson::security
