#pragma once

// Private to security/: the verdict on a certificate. It is the JDK's, where OpenSSL's would
// differ, since a peer that Kafka admits must not be locked out by a swap, nor another let in.
// It keeps no state, so any thread may ask.

#include <string>

#include "security/certificate.h"

namespace keelson::security {

enum class Purpose {
  any,
  server,
  client,
  server_that_decrypts,  // With the TLS_RSA suites, a server signs nothing.
};

// `shown` is the chain as a peer sends it, and not empty.
Verdict judge_chain(X509_STORE& trusted, Certificates shown, Purpose purpose, TlsVersion version);
Verdict judge_host(const X509* certificate, const std::string& host);

// What is wrong, in a few words.
std::string cause_of(const Objection& objection);
std::string remedy_for(const Objection& objection);

}  // namespace keelson::security
