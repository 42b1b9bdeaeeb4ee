#include "security/crypto.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/invariant.h"

namespace keelson::security {
namespace {

const EVP_MD* method(Digest digest) {
  if (digest == Digest::sha1) return EVP_sha1();
  return digest == Digest::sha256 ? EVP_sha256() : EVP_sha512();
}

Bytes room_for(Digest digest) { return Bytes(EVP_MD_get_size(method(digest))); }

}  // namespace

Bytes hash(Digest digest, ByteView message) {
  Bytes result = room_for(digest);
  const int status =
      EVP_Digest(message.data(), message.size(), result.data(), nullptr, method(digest), nullptr);
  INVARIANT(status == 1, "OpenSSL cannot compute a hash");
  return result;
}

Bytes hmac(Digest digest, ByteView key, ByteView message) {
  Bytes result = room_for(digest);
  const auto* written = HMAC(method(digest), key.data(), static_cast<int>(key.size()),
                             message.data(), message.size(), result.data(), nullptr);
  INVARIANT(written != nullptr, "OpenSSL cannot compute an HMAC");
  return result;
}

Bytes pbkdf2(Digest digest, std::string_view password, ByteView salt, std::int32_t iterations) {
  Bytes result = room_for(digest);
  const int status =
      PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), salt.data(),
                        static_cast<int>(salt.size()), iterations, method(digest),
                        static_cast<int>(result.size()), result.data());
  INVARIANT(status == 1, "OpenSSL cannot derive a key");
  return result;
}

bool secrets_match(ByteView left, ByteView right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

Bytes unguessable_bytes(std::size_t count) {
  Bytes result(count);
  const int status = RAND_bytes(result.data(), static_cast<int>(count));
  INVARIANT(status == 1, "OpenSSL has no source of random bytes");
  return result;
}

std::string to_base64(ByteView bytes) {
  return absl::Base64Escape({text_of(bytes).data(), bytes.size()});
}

std::optional<Bytes> from_base64(std::string_view text) {
  std::string decoded;
  if (!absl::Base64Unescape({text.data(), text.size()}, &decoded)) return std::nullopt;
  return Bytes(decoded.begin(), decoded.end());
}

}  // namespace keelson::security
