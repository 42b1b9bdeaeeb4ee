#include "security/tls_outcome.h"

#include <fmt/format.h>

#include "base/text.h"
#include "security/openssl.h"
#include "security/peer_check.h"
#include "security/subject_name.h"
#include "security/trust.h"

namespace keelson::security {
namespace {

// Only TLS 1.3 has an alert for this, and Java 17 does not use it.
bool lacks_wanted_certificate(const SSL& connection, int reason) {
  if (SSL_is_server(&connection) != 0 || SSL_get_certificate(&connection) != nullptr) return false;
  return reason == SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED ||
         reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE ||
         (reason == SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE &&
          SSL_get0_peer_CA_list(&connection) != nullptr);
}

}  // namespace

std::optional<std::string> peer_subject(const SSL& connection) {
  const X509* certificate = SSL_get0_peer_certificate(&connection);
  return certificate == nullptr ? std::nullopt : std::optional(subject_of(*certificate));
}

std::string explain_tls_failure(const SSL& connection, unsigned long code) {
  if (const PeerCheck& check = PeerCheck::of(connection); !check.verdict) {
    const Objection& objection = check.verdict.error();
    return fmt::format("the certificate of {} is not accepted ({}); {}", quote(check.subject),
                       cause_of(objection), remedy_for(objection));
  }
  const int reason = ERR_GET_REASON(code);
  if (lacks_wanted_certificate(connection, reason)) {
    return "the peer requires a certificate; give one in ssl.keystore.location";
  }
  switch (reason) {
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
      return "the peer has no certificate from an authority in ssl.truststore.location, and "
             "ssl.client.auth is required";
    case SSL_R_HTTP_REQUEST:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
    case SSL_R_WRONG_VERSION_NUMBER:
      return fmt::format("the peer does not speak TLS, but this end does; {}", protocol_remedy);
    case SSL_R_NO_SHARED_CIPHER:
    case SSL_R_UNSUPPORTED_PROTOCOL:
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
      return fmt::format(
          "the two ends share no version or suite of TLS ({}); let their ssl.enabled.protocols and "
          "ssl.cipher.suites overlap",
          openssl_reason(code));
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
      return "the peer does not trust our certificate; give ssl.keystore.location one from an "
             "authority that it trusts, or add ours to its ssl.truststore.location";
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
    case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
      return fmt::format(
          "the peer does not accept our certificate ({}); its log says whether for its authority, "
          "its dates, its names or its use; correct that in ssl.keystore.location",
          openssl_reason(code));
    default:
      if (reason < SSL_AD_REASON_OFFSET)
        return fmt::format("TLS failed ({})", openssl_reason(code));
      return fmt::format("the peer broke off TLS ({}); its log says why", openssl_reason(code));
  }
}

}  // namespace keelson::security
