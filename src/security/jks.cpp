// Java's own key store, which OpenSSL does not read. It is a count and its entries, and then a
// SHA-1 of the password and all that came before.

#include "base/unicode.h"
#include "protocol/reader.h"
#include "security/crypto.h"
#include "security/key_store.h"

namespace keelson::security {
namespace {

constexpr std::size_t sha1_bytes = 20;
constexpr std::int32_t key_entry = 1;

// Of the password in UTF-16, and then the other parts.
Bytes hash_with(std::string_view password, std::initializer_list<ByteView> parts) {
  Bytes message;
  for (const char16_t unit : to_utf16(password)) {
    message.push_back(static_cast<std::uint8_t>(unit >> 8));
    message.push_back(static_cast<std::uint8_t>(unit));
  }
  for (const ByteView part : parts) message.insert(message.end(), part.begin(), part.end());
  return hash(Digest::sha1, message);
}

// A salt, the key under a stream of hashes that starts from the salt, and a hash of the key.
Result<Owned<EVP_PKEY>> recover_key(ByteView der, std::string_view password) {
  const Owned<X509_SIG> wrapper = from_der(d2i_X509_SIG, der);
  const ASN1_OCTET_STRING* octets = nullptr;
  if (wrapper) X509_SIG_get0(wrapper.get(), nullptr, &octets);
  if (octets == nullptr || std::cmp_less(octets->length, 2 * sha1_bytes)) {
    return fail("its private key is damaged; copy it again");
  }
  const ByteView sealed(octets->data, octets->length);
  Bytes stream(sealed.begin(), sealed.begin() + sha1_bytes);
  Bytes key(sealed.begin() + sha1_bytes, sealed.end() - sha1_bytes);
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (i % sha1_bytes == 0) stream = hash_with(password, {stream});
    key[i] ^= stream[i % sha1_bytes];
  }
  if (!secrets_match(hash_with(password, {key}), sealed.last(sha1_bytes))) {
    return wrong_key_password();
  }
  return from_der(d2i_AutoPrivateKey, key);
}

}  // namespace

Result<KeyStore> parse_jks(ByteView contents, const StorePasswords& passwords) {
  if (contents.size() < sha1_bytes) return wrong_store_password();
  const ByteView body = contents.first(contents.size() - sha1_bytes);
  // As in Java, certificates can be read without the password.
  if (passwords.of_store &&
      !secrets_match(hash_with(*passwords.of_store, {bytes_of("Mighty Aphrodite"), body}),
                     contents.last(sha1_bytes))) {
    return wrong_store_password();
  }

  Reader in(body);
  const auto skip_text = [&] { in.bytes(in.integer<std::uint16_t>()); };
  const auto blob = [&] { return in.bytes(in.integer<std::uint32_t>()); };
  in.integer<std::uint32_t>();
  const bool names_certificate_types = in.integer<std::int32_t>() >= 2;

  KeyStore store;
  for (auto entries = in.integer<std::int32_t>(); entries > 0 && in.ok(); --entries) {
    const bool has_key = in.integer<std::int32_t>() == key_entry;
    skip_text();                 // Its alias.
    in.integer<std::int64_t>();  // When it was made.
    const ByteView key = has_key ? blob() : ByteView();
    if (has_key && passwords.wants_key && !store.key) {
      store.key = TRY(recover_key(key, passwords.for_key()));
    }
    const std::int32_t chain = has_key ? in.integer<std::int32_t>() : 1;
    for (std::int32_t link = 0; link < chain; ++link) {
      if (names_certificate_types) skip_text();
      TRY(store.add(from_der(d2i_X509, blob()), link == 0));
    }
  }
  if (!in.ok()) return fail("it is cut short; copy it again");
  return store;
}

}  // namespace keelson::security
