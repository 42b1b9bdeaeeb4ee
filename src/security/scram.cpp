#include "security/scram.h"

#include <algorithm>

#include "base/text.h"
#include "config/values.h"

namespace keelson::security {

const ScramMechanism* find_scram_mechanism(std::string_view name) {
  const auto* found = std::ranges::find(scram_mechanisms, name, &ScramMechanism::name);
  return found == scram_mechanisms.end() ? nullptr : found;
}

std::string_view scram_mechanism_name(std::int8_t code) {
  const auto* found = std::ranges::find(scram_mechanisms, code, &ScramMechanism::code);
  return found != scram_mechanisms.end() ? found->name : "UNKNOWN";
}

ApiResult<> check_scram_iterations(std::int32_t iterations) {
  if (iterations >= scram_iterations_min && iterations <= scram_iterations_max) return {};
  return fail(ErrorCode::unacceptable_credential, "The iterations must be from {} to {}.",
              scram_iterations_min, scram_iterations_max);
}

UserScramCredentialRecord make_scram_credential(std::string user, const ScramMechanism& mechanism,
                                                const SaltedPassword& password) {
  const Digest digest = mechanism.digest;
  return {.name = std::move(user),
          .mechanism = mechanism.code,
          .salt = password.salt,
          .stored_key = hash(digest, scram_client_key(digest, password)),
          .server_key = hmac(digest, password.hash, bytes_of("Server Key")),
          .iterations = password.iterations};
}

Bytes token_password(std::string_view secret_key, std::string_view token_id) {
  return hmac(Digest::sha512, bytes_of(secret_key), bytes_of(token_id));
}

std::string_view scram_attribute(std::string_view message, std::string_view name) {
  for (std::string_view item : config::split_at_commas(message)) {
    if (skip(item, name) && skip(item, "=")) return item;
  }
  return {};
}

std::string scram_nonce() { return to_base64(unguessable_bytes(18)); }

Bytes scram_client_key(Digest digest, const SaltedPassword& password) {
  return hmac(digest, password.hash, bytes_of("Client Key"));
}

Bytes scram_mask(Digest digest, const UserScramCredentialRecord& credential,
                 std::string_view transcript, Bytes bytes) {
  const Bytes signature = hmac(digest, credential.stored_key, bytes_of(transcript));
  std::ranges::transform(bytes, signature, bytes.begin(), std::bit_xor<std::uint8_t>());
  return bytes;
}

std::string scram_verifier(Digest digest, const UserScramCredentialRecord& credential,
                           std::string_view transcript) {
  return "v=" + to_base64(hmac(digest, credential.server_key, bytes_of(transcript)));
}

}  // namespace keelson::security
