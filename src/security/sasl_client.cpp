#include "security/sasl_client.h"

#include <absl/strings/str_replace.h>

#include "base/text.h"

namespace keelson::security {
namespace {

// No channel binding, and we act for nobody else.
constexpr std::string_view header = "n,,";

}  // namespace

SaslClient::SaslClient(std::shared_ptr<Credentials> credentials)
    : credentials_(std::move(credentials)),
      scram_(find_scram_mechanism(config().mechanism)),
      nonce_(scram_nonce()) {}

std::string SaslClient::bare_message() const {
  return fmt::format("n={},r={}{}",
                     absl::StrReplaceAll(config().username, {{",", "=2C"}, {"=", "=3D"}}), nonce_,
                     config().is_token ? ",tokenauth=true" : "");
}

std::string SaslClient::first_message() const {
  if (scram_ != nullptr) return std::string(header) + bare_message();
  return fmt::format("{0}{1}{0}{2}", '\0', config().username, config().password);
}

Result<std::optional<std::string>> SaslClient::answer(std::string_view message) {
  if (scram_ == nullptr) return std::nullopt;
  if (!verifier_) return TRY(prove(message));
  if (secrets_match(bytes_of(message.substr(0, message.find(','))), bytes_of(*verifier_))) {
    return std::nullopt;
  }
  return fail("the peer cannot prove that it knows our credential");
}

Result<std::string> SaslClient::prove(std::string_view challenge) {
  const std::string_view nonce = scram_attribute(challenge, "r");
  const std::optional<Bytes> salt = from_base64(scram_attribute(challenge, "s"));
  const auto iterations = parse_integer<std::int32_t>(scram_attribute(challenge, "i"));
  if (!nonce.starts_with(nonce_) || !salt || !iterations || !check_scram_iterations(*iterations)) {
    return fail("the peer's challenge is not valid");
  }
  const Digest digest = scram_->digest;
  SaltedPassword& salted = credentials_->salted;
  if (salted.salt != *salt || salted.iterations != *iterations) {
    salted = {*salt, *iterations, pbkdf2(digest, config().password, *salt, *iterations)};
  }

  const UserScramCredentialRecord credential = make_scram_credential("", *scram_, salted);
  const std::string reply = fmt::format("c={},r={}", to_base64(bytes_of(header)), nonce);
  const std::string transcript = fmt::format("{},{},{}", bare_message(), challenge, reply);
  verifier_ = scram_verifier(digest, credential, transcript);
  const Bytes proof = scram_mask(digest, credential, transcript, scram_client_key(digest, salted));
  return fmt::format("{},p={}", reply, to_base64(proof));
}

}  // namespace keelson::security
