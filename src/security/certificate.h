#pragma once

// Private to security/: facts about one certificate, and what can be held against it.

#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "security/openssl.h"

namespace keelson::security {

// A leaf first. OpenSSL's readers want them mutable, but fill their caches under a lock, so threads
// may share a certificate.
using Certificates = std::span<X509* const>;

enum class TlsVersion { v1_2, v1_3 };

struct Objection {
  int code;             // One of OpenSSL's X509_V_ERR_*, which also chooses the alert.
  std::string subject;  // Of the certificate at fault.
};
using Verdict = Result<void, Objection>;

Verdict require(bool holds, int code, const X509* certificate);

Verdict check_dates(const X509* certificate);
[[nodiscard]] bool is_of_version_3(const X509* certificate);
[[nodiscard]] bool have_one_subject_and_key(const X509* one, const X509* other);
// By the names alone.
[[nodiscard]] bool names_as_issuer(const X509* certificate, const X509* issuer);
[[nodiscard]] bool is_self_issued(const X509* certificate);
// By the names and the signature.
[[nodiscard]] bool was_issued_by(X509* certificate, const X509* issuer);

// The most specific one, if there are several.
std::optional<std::string> common_name(const X509* certificate);

inline ByteView contents_of(const ASN1_STRING* string) {
  return {ASN1_STRING_get0_data(string), static_cast<std::size_t>(ASN1_STRING_length(string))};
}

// Null if there is none.
template <class T>
Owned<T> extension_of(const X509* certificate, int nid) {
  return Owned<T>(static_cast<T*>(X509_get_ext_d2i(certificate, nid, nullptr, nullptr)));
}

}  // namespace keelson::security
