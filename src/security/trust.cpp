#include "security/trust.h"

#include <fmt/format.h>

#include "base/text.h"
#include "security/host_names.h"
#include "security/path_search.h"

namespace keelson::security {
namespace {

// Java's limit. It also bounds the search for a path.
constexpr std::size_t chain_length_max = 10;

// OpenSSL reports every usage for a certificate that names none.
Verdict check_purpose(X509* leaf, Purpose purpose) {
  if (purpose == Purpose::any) return {};
  const std::uint32_t usage =
      purpose == Purpose::server_that_decrypts ? KU_KEY_ENCIPHERMENT : KU_DIGITAL_SIGNATURE;
  TRY(require((X509_get_key_usage(leaf) & usage) != 0, X509_V_ERR_KEYUSAGE_NO_DIGITAL_SIGNATURE,
              leaf));

  const bool is_client = purpose == Purpose::client;
  const std::uint32_t uses = XKU_ANYEKU | (is_client ? XKU_SSL_CLIENT : XKU_SSL_SERVER | XKU_SGC);
  const auto netscape_type = extension_of<ASN1_BIT_STRING>(leaf, NID_netscape_cert_type);
  return require(
      (X509_get_extended_key_usage(leaf) & uses) != 0 &&
          (!netscape_type || ASN1_BIT_STRING_get_bit(netscape_type.get(), is_client ? 0 : 1) != 0),
      X509_V_ERR_INVALID_PURPOSE, leaf);
}

}  // namespace

Verdict judge_chain(X509_STORE& trusted, Certificates shown, Purpose purpose, TlsVersion version) {
  X509* leaf = shown.front();
  TRY(require(shown.size() <= chain_length_max, X509_V_ERR_CERT_CHAIN_TOO_LONG, leaf));
  if (is_pinned(trusted, leaf)) return {};
  TRY(find_path(trusted, shown, version));
  return check_purpose(leaf, purpose);
}

Verdict judge_host(const X509* certificate, const std::string& host) {
  return require(is_for_host(certificate, host), X509_V_ERR_HOSTNAME_MISMATCH, certificate);
}

std::string cause_of(const Objection& objection) {
  switch (objection.code) {
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
      return "its authority is unknown";
    case X509_V_ERR_EE_KEY_TOO_SMALL:
    case X509_V_ERR_CA_KEY_TOO_SMALL:
      return "a key is too weak, or of an unusual kind";
    case X509_V_ERR_CA_MD_TOO_WEAK:
      return "a signature is too weak, or of an unusual kind";
    default:
      return X509_verify_cert_error_string(objection.code);
  }
}

std::string remedy_for(const Objection& objection) {
  const std::string subject = quote(objection.subject);
  switch (objection.code) {
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_AKID_SKID_MISMATCH:
    case X509_V_ERR_AKID_ISSUER_SERIAL_MISMATCH:
      return "its authority's certificate in ssl.truststore.location would admit it";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return fmt::format("renew that of {}, or check the clocks", subject);
    case X509_V_ERR_HOSTNAME_MISMATCH:
      return "use an address that is among its alternative names, with no underscore in it, or set "
             "ssl.endpoint.identification.algorithm to nothing";
    case X509_V_ERR_INVALID_PURPOSE:
      return "issue a server's with serverAuth, a client's with clientAuth, and a node's with both";
    case X509_V_ERR_KEYUSAGE_NO_DIGITAL_SIGNATURE:
      return "issue it with digitalSignature, and with keyEncipherment for a TLS_RSA suite";
    case X509_V_ERR_EE_KEY_TOO_SMALL:
    case X509_V_ERR_CA_KEY_TOO_SMALL:
      return fmt::format("give {} a key such as RSA 2048 or P-256", subject);
    case X509_V_ERR_CA_MD_TOO_WEAK:
      return fmt::format("sign that of {} with SHA-256", subject);
    default:
      return fmt::format("issue that of {} again, without this fault", subject);
  }
}

}  // namespace keelson::security
