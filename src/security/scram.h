#pragma once

// What a server keeps of a SCRAM password (RFC 5802, KIP-554).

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

}  // namespace keelson::security
