#pragma once

// Private to security/: owning OpenSSL's objects.

#include <memory>
#include <string>
#include <vector>

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/ssl.h>

#include "base/bytes.h"

namespace keelson::security {

struct Release {
  void operator()(BIO* object) const { BIO_free(object); }
  void operator()(EVP_PKEY* object) const { EVP_PKEY_free(object); }
  void operator()(PKCS12* object) const { PKCS12_free(object); }
  void operator()(PKCS8_PRIV_KEY_INFO* object) const { PKCS8_PRIV_KEY_INFO_free(object); }
  void operator()(X509* object) const { X509_free(object); }
  void operator()(X509_SIG* object) const { X509_SIG_free(object); }
  void operator()(X509_STORE_CTX* object) const { X509_STORE_CTX_free(object); }
  void operator()(STACK_OF(PKCS7) * object) const { sk_PKCS7_pop_free(object, PKCS7_free); }
  void operator()(STACK_OF(PKCS12_SAFEBAG) * object) const {
    sk_PKCS12_SAFEBAG_pop_free(object, PKCS12_SAFEBAG_free);
  }
  void operator()(std::uint8_t* buffer) const { OPENSSL_free(buffer); }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

// Null if the bytes are not what `decode` expects.
template <class T>
Owned<T> from_der(T* (*decode)(T**, const unsigned char**, long), ByteView der) {
  const unsigned char* next = der.data();
  return Owned<T>(decode(nullptr, &next, std::ssize(der)));
}

inline std::string openssl_reason(unsigned long code = ERR_peek_last_error()) {
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "OpenSSL gives no reason" : reason;
}

}  // namespace keelson::security
