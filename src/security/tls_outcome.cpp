#include "security/tls_outcome.h"

#include <fmt/format.h>

#include "base/text.h"
#include "security/openssl.h"
#include "security/subject_name.h"

namespace keelson::security {
namespace {

// Where a connection keeps the subject of a certificate that it has rejected.
int rejected_slot() {
  static const int slot = SSL_get_ex_new_index(
      0, nullptr, nullptr, nullptr, [](void*, void* subject, CRYPTO_EX_DATA*, int, long, void*) {
        delete static_cast<std::string*>(subject);
      });
  return slot;
}

std::string_view remedy_for(long verdict) {
  switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return "renew it or its authority's, or check the clocks";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return "add this address to its alternative names, or set "
             "ssl.endpoint.identification.algorithm to nothing";
    case X509_V_ERR_INVALID_PURPOSE:
      return "a node's certificate needs both serverAuth and clientAuth";
    default:
      return "its authority's certificate in ssl.truststore.location would admit it";
  }
}

}  // namespace

std::optional<std::string> peer_subject(const SSL& connection) {
  const X509* certificate = SSL_get0_peer_certificate(&connection);
  return certificate == nullptr ? std::nullopt : std::optional(subject_of(*certificate));
}

int note_rejected_certificate(int is_valid, X509_STORE_CTX* check) {
  auto* connection =
      static_cast<SSL*>(X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx()));
  if (is_valid == 0 && SSL_get_ex_data(connection, rejected_slot()) == nullptr) {
    SSL_set_ex_data(connection, rejected_slot(),
                    new std::string(subject_of(*X509_STORE_CTX_get0_cert(check))));
  }
  return is_valid;
}

std::string explain_tls_failure(const SSL& connection, unsigned long code) {
  if (const void* subject = SSL_get_ex_data(&connection, rejected_slot())) {
    const long verdict = SSL_get_verify_result(&connection);
    return fmt::format("the certificate of {} is not accepted ({}); {}",
                       quote(*static_cast<const std::string*>(subject)),
                       X509_verify_cert_error_string(verdict), remedy_for(verdict));
  }
  switch (const int reason = ERR_GET_REASON(code)) {
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
      return "the peer has no certificate from an authority in ssl.truststore.location, and "
             "ssl.client.auth is required";
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
      return "the peer requires a certificate; give one in ssl.keystore.location";
    case SSL_R_HTTP_REQUEST:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
    case SSL_R_WRONG_VERSION_NUMBER:
      return "the peer does not speak TLS, but this end does; see its security protocol";
    case SSL_R_NO_SHARED_CIPHER:
    case SSL_R_UNSUPPORTED_PROTOCOL:
      return fmt::format("TLS failed ({}); see ssl.enabled.protocols and ssl.cipher.suites",
                         openssl_reason(code));
    default:
      if (reason < SSL_AD_REASON_OFFSET)
        return fmt::format("TLS failed ({})", openssl_reason(code));
      return fmt::format(
          "the peer broke off TLS ({}); it may not trust our certificate, and its log says why",
          openssl_reason(code));
  }
}

}  // namespace keelson::security
