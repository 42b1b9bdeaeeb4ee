#include "security/scram.h"

namespace keelson::security {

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
          .stored_key = hash(digest, hmac(digest, password.hash, bytes_of("Client Key"))),
          .server_key = hmac(digest, password.hash, bytes_of("Server Key")),
          .iterations = password.iterations};
}

}  // namespace keelson::security
