#include "security/key_store.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <openssl/provider.h>

#include "base/text.h"
#include "security/crypto.h"

namespace keelson::security {
namespace {

// Java 8 and OpenSSL 1 encrypt with RC2 and DES, which OpenSSL 3 keeps apart.
void allow_old_ciphers() {
  static const OSSL_PROVIDER* const legacy = OSSL_PROVIDER_try_load(nullptr, "legacy", 1);
  std::ignore = legacy;
}

Result<Owned<EVP_PKEY>> decrypt_key(const X509_SIG* encrypted, const StorePasswords& passwords) {
  allow_old_ciphers();
  const std::string password = passwords.for_key();
  const Owned<PKCS8_PRIV_KEY_INFO> plain(
      PKCS8_decrypt(encrypted, password.c_str(), static_cast<int>(password.size())));
  if (!plain) return wrong_key_password();
  return Owned<EVP_PKEY>(EVP_PKCS82PKEY(plain.get()));
}

// Properties files join continued lines, so there may be no line breaks for OpenSSL's reader.
Result<KeyStore> parse_pem(std::string_view rest, const StorePasswords& passwords) {
  constexpr std::string_view begin = "-----BEGIN ";
  constexpr std::string_view dashes = "-----";
  const auto take_until = [&](std::string_view mark) {
    const std::string_view part = rest.substr(0, rest.find(mark));
    rest.remove_prefix(part.size());
    skip(rest, mark);
    return part;
  };
  KeyStore store;
  for (take_until(begin); !rest.empty(); take_until(begin)) {
    const std::string_view label = take_until(dashes);
    std::string text(take_until("-----END "));
    const bool is_key = label.ends_with("PRIVATE KEY") && passwords.wants_key && !store.key;
    if (is_key && text.find("ENCRYPTED") != std::string::npos && label != "ENCRYPTED PRIVATE KEY") {
      return fail("its key is encrypted in the old way; convert it with `openssl pkcs8 -topk8`");
    }
    std::erase_if(text, absl::ascii_isspace);
    const Bytes der = from_base64(text).value_or(Bytes());
    if (label == "CERTIFICATE") TRY(store.add(from_der(d2i_X509, der), true));
    if (!is_key) continue;
    const Owned<X509_SIG> encrypted = from_der(d2i_X509_SIG, der);
    store.key = encrypted ? TRY(decrypt_key(encrypted.get(), passwords))
                          : from_der(d2i_AutoPrivateKey, der);
    if (!store.key) return fail("its private key is cut short or damaged; copy it again");
  }
  return store;
}

bool is_trusted_by_java(const PKCS12_SAFEBAG* bag) {
  static const ASN1_OBJECT* const mark = OBJ_txt2obj("2.16.840.1.113894.746875.1.1", 1);
  return X509at_get_attr_by_OBJ(PKCS12_SAFEBAG_get0_attrs(bag), mark, -1) >= 0 ||
         PKCS12_SAFEBAG_get0_attr(bag, NID_localKeyID) != nullptr;
}

Result<KeyStore> parse_pkcs12(PKCS12& file, const StorePasswords& passwords) {
  allow_old_ciphers();
  const std::string password = passwords.of_store.value_or("");
  if (PKCS12_mac_present(&file) != 0 && PKCS12_verify_mac(&file, password.c_str(), -1) == 0) {
    return wrong_store_password();
  }
  KeyStore store;
  bool has_key = false;
  const Owned<STACK_OF(PKCS7)> parts(PKCS12_unpack_authsafes(&file));
  for (int i = 0; i < sk_PKCS7_num(parts.get()); ++i) {
    PKCS7* part = sk_PKCS7_value(parts.get(), i);
    const Owned<STACK_OF(PKCS12_SAFEBAG)> bags(
        PKCS7_type_is_encrypted(part) ? PKCS12_unpack_p7encdata(part, password.c_str(), -1)
                                      : PKCS12_unpack_p7data(part));
    if (!bags) return fail("it cannot be decrypted: {}; check its password", openssl_reason());
    for (int j = 0; j < sk_PKCS12_SAFEBAG_num(bags.get()); ++j) {
      const PKCS12_SAFEBAG* bag = sk_PKCS12_SAFEBAG_value(bags.get(), j);
      const int kind = PKCS12_SAFEBAG_get_nid(bag);
      if (kind == NID_certBag) {
        TRY(store.add(Owned<X509>(PKCS12_SAFEBAG_get1_cert(bag)), is_trusted_by_java(bag)));
      }
      if (kind != NID_keyBag && kind != NID_pkcs8ShroudedKeyBag) continue;
      if (std::exchange(has_key, true) || !passwords.wants_key) continue;
      store.key = kind == NID_keyBag
                      ? Owned<EVP_PKEY>(EVP_PKCS82PKEY(PKCS12_SAFEBAG_get0_p8inf(bag)))
                      : TRY(decrypt_key(PKCS12_SAFEBAG_get0_pkcs8(bag), passwords));
    }
  }
  // OpenSSL marks none, but a store without a key can have no other purpose.
  for (KeyStore::Certificate& each : store.certificates) each.is_trusted |= !has_key;
  return store;
}

}  // namespace

Result<> KeyStore::add(Owned<X509> x509, bool is_trusted) {
  if (!x509) return fail("a certificate in it is cut short or damaged; copy it again");
  certificates.push_back({std::move(x509), is_trusted});
  return {};
}

tl::unexpected<Error> wrong_store_password() {
  return fail("the store's password is wrong or not set, or the file is damaged");
}

tl::unexpected<Error> wrong_key_password() {
  return fail("the password of its private key is wrong or not set; see ssl.key.password");
}

Result<KeyStore> parse_key_store(std::string_view contents, const StorePasswords& passwords) {
  if (contents.starts_with("\xFE\xED\xFE\xED")) return parse_jks(bytes_of(contents), passwords);
  if (const Owned<PKCS12> file = from_der(d2i_PKCS12, bytes_of(contents))) {
    return parse_pkcs12(*file, passwords);
  }
  if (contents.find("-----BEGIN ") != std::string_view::npos) return parse_pem(contents, passwords);
  return fail("it is not a whole store in PKCS12, JKS or PEM");
}

}  // namespace keelson::security
