#include "security/tls_context.h"

#include <algorithm>

#include <fmt/chrono.h>
#include <openssl/x509v3.h>

#include "base/invariant.h"
#include "base/text.h"
#include "config/small_file.h"
#include "security/ip_address.h"
#include "security/key_store.h"
#include "security/subject_name.h"
#include "security/tls_outcome.h"
#include "security/voter_mark.h"

namespace keelson::security {
namespace {

using config::StoreConfig;
using config::TlsConfig;

// The list tells a client which of its certificates to send. Java takes 32 KiB of it at most.
constexpr std::size_t authorities_named_max = 100;

Result<std::string> contents_of(const StoreConfig& store) {
  return store.path.empty() ? store.pem : config::read_small_file(store.path);
}

std::string date_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return fmt::format("{:%F %T} UTC", parts);
}

Result<> check_dates(const X509& certificate) {
  const std::string subject = quote(subject_of(certificate));
  if (const ASN1_TIME* end = X509_get0_notAfter(&certificate); X509_cmp_current_time(end) < 0) {
    return fail("the certificate of {} expired on {}; renew it", subject, date_of(end));
  }
  if (const ASN1_TIME* start = X509_get0_notBefore(&certificate);
      X509_cmp_current_time(start) > 0) {
    return fail("the certificate of {} is valid only from {}; check the clock", subject,
                date_of(start));
  }
  return {};
}

Result<> use_key(SSL_CTX* context, const KeyStore& store) {
  if (!store.key) return fail("it holds no private key; is it a trust store?");
  std::vector<X509*> unused;
  for (const KeyStore::Certificate& each : store.certificates) unused.push_back(each.x509.get());
  const auto take = [&](const auto& is_wanted) -> X509* {
    const auto found = std::ranges::find_if(unused, is_wanted);
    return found == unused.end() ? nullptr : std::exchange(*found, nullptr);
  };

  X509* link = take([&](X509* own) { return X509_check_private_key(own, store.key.get()) == 1; });
  if (link == nullptr) return fail("it holds no certificate for its private key");
  TRY(check_dates(*link));
  bool accepted = SSL_CTX_use_certificate(context, link) == 1 &&
                  SSL_CTX_use_PrivateKey(context, store.key.get()) == 1;
  const auto is_issuer = [&](X509* next) {
    return next != nullptr && X509_check_issued(next, link) == X509_V_OK;
  };
  while (accepted && X509_self_signed(link, 0) != 1 && (link = take(is_issuer)) != nullptr) {
    accepted = SSL_CTX_add1_chain_cert(context, link) == 1;
  }
  if (!accepted) return fail("OpenSSL refuses it: {}; issue a stronger one", openssl_reason());
  return {};
}

Result<> trust(SSL_CTX* context, const KeyStore& store) {
  const auto count =
      std::ranges::count(store.certificates, true, &KeyStore::Certificate::is_trusted);
  if (count == 0) return fail("it holds no certificate");
  for (const auto& [x509, is_trusted] : store.certificates) {
    if (!is_trusted) continue;
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), x509.get());
    if (std::cmp_less(count, authorities_named_max)) SSL_CTX_add_client_CA(context, x509.get());
  }
  return {};
}

// Java has one list of suites, and OpenSSL has one for each version.
Result<> set_versions_and_suites(SSL_CTX* context, const TlsConfig& config) {
  std::vector<std::string_view> of_1_2;
  std::vector<std::string_view> of_1_3;
  for (const std::string& suite : config.cipher_suites) {
    const std::string_view name = OPENSSL_cipher_name(suite.c_str());
    if (name != "(NONE)") (name == suite ? of_1_3 : of_1_2).push_back(name);
  }
  const auto choose = [&](auto set, const std::vector<std::string_view>& names) {
    return config.cipher_suites.empty() ||
           (!names.empty() && set(context, fmt::to_string(fmt::join(names, ":")).c_str()) == 1);
  };
  const bool has_1_2 = config.allows_1_2 && choose(SSL_CTX_set_cipher_list, of_1_2);
  const bool has_1_3 = config.allows_1_3 && choose(SSL_CTX_set_ciphersuites, of_1_3);
  if (!has_1_2 && !has_1_3) {
    return fail("none suits ssl.enabled.protocols; name one such as TLS_AES_256_GCM_SHA384");
  }
  SSL_CTX_set_min_proto_version(context, has_1_2 ? TLS1_2_VERSION : TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(context, has_1_3 ? TLS1_3_VERSION : TLS1_2_VERSION);
  return {};
}

// Zero is no purpose in particular.
bool trusts_itself(SSL_CTX* context, int purpose) {
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context, &chain);
  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new());
  return X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context),
                             SSL_CTX_get0_certificate(context), chain) == 1 &&
         (purpose == 0 || X509_STORE_CTX_set_purpose(check.get(), purpose) == 1) &&
         X509_verify_cert(check.get()) == 1;
}

bool passes_for(X509* certificate, const std::string& host, const TlsConfig& config) {
  return !config.checks_host_name || X509_check_ip_asc(certificate, host.c_str(), 0) == 1 ||
         X509_check_host(certificate, host.data(), host.size(), 0, nullptr) == 1;
}

// Why a controller with the same settings would turn this one away.
std::vector<std::string> objections_to(SSL_CTX* context, const TlsConfig& config,
                                       std::span<const std::string> own_hosts) {
  std::vector<std::string> found;
  X509* own = SSL_CTX_get0_certificate(context);
  if (own == nullptr) return found;
  if (!trusts_itself(context, 0)) {
    found.emplace_back("the trust store does not vouch for its certificate; add the authority");
  }
  if (!trusts_itself(context, X509_PURPOSE_SSL_SERVER)) {
    found.emplace_back("its certificate is not for a server; issue it with serverAuth");
  }
  if (config.client_auth != config::ClientAuth::none &&
      !trusts_itself(context, X509_PURPOSE_SSL_CLIENT)) {
    found.emplace_back("its certificate is not for a client; issue it with clientAuth");
  }
  for (const std::string& host : own_hosts) {
    if (!passes_for(own, host, config)) {
      found.push_back(fmt::format("its certificate is not for {}; add that name", quote(host)));
    }
  }
  ERR_clear_error();
  return found;
}

SSL* new_connection(SSL_CTX* context, int verify_mode) {
  SSL* connection = SSL_new(context);
  INVARIANT(connection != nullptr, "OpenSSL: {}", openssl_reason());
  SSL_set_verify(connection, verify_mode, note_rejected_certificate);
  return connection;
}

}  // namespace

struct TlsContext::Loaded {
  explicit Loaded(TlsConfig settings)
      : config(std::move(settings)),
        key_store(contents_of(config.key_store)),
        trust_store(contents_of(config.trust_store)) {}

  [[nodiscard]] bool has_the_contents_of(const Loaded& sound) const {
    return config == sound.config && key_store && *key_store == *sound.key_store && trust_store &&
           *trust_store == *sound.trust_store;
  }

  Result<> build(config::Report& report) {
    context.reset(SSL_CTX_new(TLS_method()), SSL_CTX_free);
    INVARIANT(context != nullptr, "OpenSSL: {}", openssl_reason());
    // With no sessions to resume, every connection is judged by the present trust store.
    SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context.get(), 0);
    SSL_CTX_set_mode(context.get(), SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_dh_auto(context.get(), 1);
    support_voter_mark(*context);
    // Java trusts whatever is in the store, and not only roots.
    X509_STORE_set_flags(SSL_CTX_get_cert_store(context.get()), X509_V_FLAG_PARTIAL_CHAIN);

    Result<> outcome;
    const auto note = [&](const std::string& setting, const Result<>& step) {
      if (step) return;
      outcome = fail("{}: {}", setting, step.error().message);
      report.refuse(outcome.error().message);
    };
    if (config.key_store.is_set()) {
      note(config.key_store.setting,
           apply(use_key, key_store, {config.key_store.password, config.key_password, true}));
    }
    if (config.trust_store.is_set()) {
      note(config.trust_store.setting, apply(trust, trust_store, {config.trust_store.password}));
    } else {
      SSL_CTX_set_default_verify_paths(context.get());
    }
    note(config.cipher_suites_setting, set_versions_and_suites(context.get(), config));
    ERR_clear_error();
    return outcome;
  }

  Result<> apply(Result<> (*use)(SSL_CTX*, const KeyStore&), const Result<std::string>& contents,
                 const StorePasswords& passwords) const {
    return use(context.get(), TRY(parse_key_store(TRY(contents), passwords)));
  }

  TlsConfig config;
  Result<std::string> key_store;
  Result<std::string> trust_store;
  std::shared_ptr<SSL_CTX> context;
};

std::shared_ptr<TlsContext> TlsContext::open(const TlsConfig& config, config::Report& report) {
  auto loaded = std::make_shared<Loaded>(config);
  if (!loaded->build(report)) return nullptr;
  auto context = std::make_shared<TlsContext>();
  context->loaded_ = std::move(loaded);
  return context;
}

Result<bool> TlsContext::renew(const TlsConfig& config, std::span<const std::string> own_hosts) {
  const std::shared_ptr<const Loaded> old = current();
  auto next = std::make_shared<Loaded>(config);
  if (next->has_the_contents_of(*old)) return false;
  config::Report ignored;
  TRY(next->build(ignored));
  // What held against the old stores too cannot matter, or the node would not be in the quorum.
  const auto tolerated = objections_to(old->context.get(), old->config, own_hosts);
  for (const std::string& objection : objections_to(next->context.get(), config, own_hosts)) {
    if (std::ranges::count(tolerated, objection) == 0) {
      return fail("{}: {}", config.key_store.setting, objection);
    }
  }
  const std::scoped_lock lock(mutex_);
  loaded_ = std::move(next);
  return true;
}

bool TlsContext::lacks_name(const std::string& host) const {
  const std::shared_ptr<const Loaded> loaded = current();
  X509* own = SSL_CTX_get0_certificate(loaded->context.get());
  return own != nullptr && !passes_for(own, host, loaded->config);
}

std::shared_ptr<const TlsContext::Loaded> TlsContext::current() const {
  const std::scoped_lock lock(mutex_);
  return loaded_;
}

SSL* TlsContext::for_server() const {
  const std::shared_ptr<const Loaded> loaded = current();
  const config::ClientAuth client_auth = loaded->config.client_auth;
  int mode = client_auth == config::ClientAuth::none ? SSL_VERIFY_NONE : SSL_VERIFY_PEER;
  if (client_auth == config::ClientAuth::required) mode |= SSL_VERIFY_FAIL_IF_NO_PEER_CERT;
  SSL* connection = new_connection(loaded->context.get(), mode);
  SSL_set_accept_state(connection);
  return connection;
}

SSL* TlsContext::for_client(const std::string& host) const {
  const std::shared_ptr<const Loaded> loaded = current();
  SSL* connection = new_connection(loaded->context.get(), SSL_VERIFY_PEER);
  SSL_set_connect_state(connection);
  const std::string name =
      host.size() > 1 && host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
  if (!IpAddress::parse(name)) SSL_set_tlsext_host_name(connection, name.c_str());
  // To OpenSSL, a leading dot stands for any host in a domain.
  if (loaded->config.checks_host_name &&
      (name.starts_with('.') || SSL_set1_host(connection, name.c_str()) != 1)) {
    SSL_set1_host(connection, "invalid");
  }
  return connection;
}

}  // namespace keelson::security
