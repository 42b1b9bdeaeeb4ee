#pragma once

// The few primitives that we take from libraries.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace keelson::security {

enum class Digest { sha1, sha256, sha512 };  // The first is only for reading JKS.

Bytes hash(Digest digest, ByteView message);
Bytes hmac(Digest digest, ByteView key, ByteView message);
// As long as one digest.
Bytes pbkdf2(Digest digest, std::string_view password, ByteView salt, std::int32_t iterations);

// In a time that does not tell where they differ.
bool secrets_match(ByteView left, ByteView right);

Bytes unguessable_bytes(std::size_t count);

std::string to_base64(ByteView bytes);
std::optional<Bytes> from_base64(std::string_view text);

}  // namespace keelson::security
