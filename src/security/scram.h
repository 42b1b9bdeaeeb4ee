#pragma once

// What a server keeps of a SCRAM password, and what both ends make of it (RFC 5802, KIP-554).

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/error_code.h"
#include "protocol/metadata_records.h"
#include "security/crypto.h"

namespace keelson::security {

struct ScramMechanism {
  std::int8_t code;
  std::string_view name;
  Digest digest;
};

inline constexpr std::array<ScramMechanism, 2> scram_mechanisms{{
    {1, "SCRAM-SHA-256", Digest::sha256},
    {2, "SCRAM-SHA-512", Digest::sha512},
}};

// Null for any other name.
const ScramMechanism* find_scram_mechanism(std::string_view name);

// "UNKNOWN" for any other code.
std::string_view scram_mechanism_name(std::int8_t code);

inline constexpr std::int32_t scram_iterations_min = 4096;
inline constexpr std::int32_t scram_iterations_max = 16384;

[[nodiscard]] ApiResult<> check_scram_iterations(std::int32_t iterations);

struct SaltedPassword {
  Bytes salt;
  std::int32_t iterations = 0;
  Bytes hash;
};

UserScramCredentialRecord make_scram_credential(std::string user, const ScramMechanism& mechanism,
                                                const SaltedPassword& password);

// The password of a delegation token, before base64.
Bytes token_password(std::string_view secret_key, std::string_view token_id);

// The value of `name=` in a message, or empty.
std::string_view scram_attribute(std::string_view message, std::string_view name);
std::string scram_nonce();
Bytes scram_client_key(Digest digest, const SaltedPassword& password);
// Turns the client's key into its proof, and the proof back into the key. Either is one digest
// long.
Bytes scram_mask(Digest digest, const UserScramCredentialRecord& credential,
                 std::string_view transcript, Bytes bytes);
// The server's last message.
std::string scram_verifier(Digest digest, const UserScramCredentialRecord& credential,
                           std::string_view transcript);

}  // namespace keelson::security
