#include "security/peer_check.h"

#include <vector>

#include "base/invariant.h"
#include "security/subject_name.h"
#include "security/trust.h"

namespace keelson::security {
namespace {

int peer_check_slot() {
  static const int slot = SSL_get_ex_new_index(
      0, nullptr, nullptr, nullptr, [](void*, void* check, CRYPTO_EX_DATA*, int, long, void*) {
        delete static_cast<PeerCheck*>(check);
      });
  return slot;
}

Purpose purpose_of_peer(const SSL& connection) {
  if (SSL_is_server(&connection) != 0) return Purpose::client;
  const SSL_CIPHER* suite = SSL_get_pending_cipher(&connection);
  return suite != nullptr && SSL_CIPHER_get_kx_nid(suite) == NID_kx_rsa
             ? Purpose::server_that_decrypts
             : Purpose::server;
}

int judge_peer(X509_STORE_CTX* request, void* /*argument*/) {
  const SSL& connection = *static_cast<const SSL*>(
      X509_STORE_CTX_get_ex_data(request, SSL_get_ex_data_X509_STORE_CTX_idx()));
  // libssl passes the whole chain, leaf and all, and only if there is one.
  const std::vector<X509*> shown = items_of<X509>(X509_STORE_CTX_get0_untrusted(request));
  INVARIANT(!shown.empty(), "there is no certificate to judge");
  PeerCheck& check = PeerCheck::of(connection);
  check.subject = subject_of(*shown.front());

  // A signature that was tried in vain must not pass for the handshake's error.
  ERR_set_mark();
  check.verdict =
      judge_chain(*X509_STORE_CTX_get0_store(request), shown, purpose_of_peer(connection),
                  SSL_version(&connection) == TLS1_3_VERSION ? TlsVersion::v1_3 : TlsVersion::v1_2);
  if (check.verdict && check.host) check.verdict = judge_host(shown.front(), *check.host);
  ERR_pop_to_mark();

  X509_STORE_CTX_set_error(request, check.verdict ? X509_V_OK : check.verdict.error().code);
  return check.verdict ? 1 : 0;
}

}  // namespace

void PeerCheck::install(SSL_CTX& context) {
  SSL_CTX_set_cert_verify_callback(&context, judge_peer, nullptr);
  // OpenSSL's security level goes on governing the handshake, but not the certificates.
  static const auto by_level = SSL_CTX_get_security_callback(&context);
  SSL_CTX_set_security_callback(&context, [](const SSL* connection, const SSL_CTX* own, int subject,
                                             int bits, int nid, void* object, void* argument) {
    if ((subject & SSL_SECOP_OTHER_TYPE) == SSL_SECOP_OTHER_CERT) return 1;
    return by_level(connection, own, subject, bits, nid, object, argument);
  });
}

void PeerCheck::attach(SSL& connection, std::optional<std::string> host) {
  SSL_set_ex_data(&connection, peer_check_slot(), new PeerCheck{std::move(host)});
}

PeerCheck& PeerCheck::of(const SSL& connection) {
  auto* check = static_cast<PeerCheck*>(SSL_get_ex_data(&connection, peer_check_slot()));
  INVARIANT(check != nullptr, "the connection was not made by a TlsContext");
  return *check;
}

}  // namespace keelson::security
