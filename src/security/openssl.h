#pragma once

// Private to security/: owning OpenSSL's objects.

#include <memory>
#include <string>
#include <vector>

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/bytes.h"

namespace keelson::security {

struct Release {
  void operator()(ASN1_STRING* object) const { ASN1_STRING_free(object); }
  void operator()(BIO* object) const { BIO_free(object); }
  void operator()(CERTIFICATEPOLICIES* object) const { CERTIFICATEPOLICIES_free(object); }
  void operator()(EVP_PKEY* object) const { EVP_PKEY_free(object); }
  void operator()(GENERAL_NAMES* object) const { GENERAL_NAMES_free(object); }
  void operator()(NAME_CONSTRAINTS* object) const { NAME_CONSTRAINTS_free(object); }
  void operator()(PKCS12* object) const { PKCS12_free(object); }
  void operator()(PKCS8_PRIV_KEY_INFO* object) const { PKCS8_PRIV_KEY_INFO_free(object); }
  void operator()(X509* object) const { X509_free(object); }
  void operator()(X509_NAME* object) const { X509_NAME_free(object); }
  void operator()(X509_SIG* object) const { X509_SIG_free(object); }
  void operator()(X509_STORE_CTX* object) const { X509_STORE_CTX_free(object); }
  void operator()(STACK_OF(ASN1_OBJECT) * object) const {
    sk_ASN1_OBJECT_pop_free(object, ASN1_OBJECT_free);
  }
  void operator()(STACK_OF(X509) * object) const { sk_X509_pop_free(object, X509_free); }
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

// What a STACK_OF(T) holds, and goes on owning. A null stack is empty.
template <class T, class Stack>
std::vector<T*> items_of(const Stack* stack) {
  const auto* untyped = reinterpret_cast<const OPENSSL_STACK*>(stack);
  std::vector<T*> items;
  for (int i = 0; i < OPENSSL_sk_num(untyped); ++i)
    items.push_back(static_cast<T*>(OPENSSL_sk_value(untyped, i)));
  return items;
}

inline std::string openssl_reason(unsigned long code = ERR_peek_last_error()) {
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "OpenSSL gives no reason" : reason;
}

}  // namespace keelson::security
