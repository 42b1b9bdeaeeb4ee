#include "security/certificate.h"

#include "security/subject_name.h"

namespace keelson::security {

Verdict require(bool holds, int code, const X509* certificate) {
  if (holds) return {};
  return tl::unexpected(Objection{code, subject_of(*certificate)});
}

Verdict check_dates(const X509* certificate) {
  TRY(require(X509_cmp_current_time(X509_get0_notAfter(certificate)) > 0,
              X509_V_ERR_CERT_HAS_EXPIRED, certificate));
  return require(X509_cmp_current_time(X509_get0_notBefore(certificate)) < 0,
                 X509_V_ERR_CERT_NOT_YET_VALID, certificate);
}

bool is_of_version_3(const X509* certificate) {
  return X509_get_version(certificate) >= X509_VERSION_3;
}

bool have_one_subject_and_key(const X509* one, const X509* other) {
  return X509_subject_name_cmp(one, other) == 0 &&
         EVP_PKEY_eq(X509_get0_pubkey(one), X509_get0_pubkey(other)) == 1;
}

bool names_as_issuer(const X509* certificate, const X509* issuer) {
  return X509_NAME_cmp(X509_get_issuer_name(certificate), X509_get_subject_name(issuer)) == 0;
}

bool is_self_issued(const X509* certificate) { return names_as_issuer(certificate, certificate); }

bool was_issued_by(X509* certificate, const X509* issuer) {
  return names_as_issuer(certificate, issuer) &&
         X509_verify(certificate, X509_get0_pubkey(issuer)) == 1;
}

std::optional<std::string> common_name(const X509* certificate) {
  const X509_NAME* subject = X509_get_subject_name(certificate);
  for (int i = X509_NAME_entry_count(subject) - 1; i >= 0; --i) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(subject, i);
    if (OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry)) != NID_commonName) continue;
    std::uint8_t* bytes = nullptr;
    const int length = ASN1_STRING_to_UTF8(&bytes, X509_NAME_ENTRY_get_data(entry));
    const Owned<std::uint8_t> owner(bytes);
    if (length < 0) break;
    return std::string(text_of(ByteView(bytes, length)));
  }
  return std::nullopt;
}

}  // namespace keelson::security
