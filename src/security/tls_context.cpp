#include "security/tls_context.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/chrono.h>

#include "base/invariant.h"
#include "base/text.h"
#include "config/dynamic_origin.h"
#include "config/small_file.h"
#include "security/ip_address.h"
#include "security/key_store.h"
#include "security/path_search.h"
#include "security/peer_check.h"
#include "security/subject_name.h"
#include "security/trust.h"
#include "security/voter_mark.h"

namespace keelson::security {
namespace {

using config::StoreConfig;
using config::TlsConfig;

// The list tells a client which of its certificates to send. Java takes 32 KiB of it at most.
constexpr std::size_t authorities_named_max = 100;

Result<std::string> read_store(const StoreConfig& store) {
  if (store.path.empty()) return store.pem;
  Result<std::string> contents = config::read_small_file(store.path);
  if (contents || !store.setting.starts_with(config::dynamic_variable_origin)) return contents;
  return fail("cannot read the file that it names; check the variable, and who may read the file");
}

std::string date_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return fmt::format("{:%F %T} UTC", parts);
}

Result<> check_own_dates(const X509* own) {
  const Verdict verdict = check_dates(own);
  if (verdict) return {};
  const std::string subject = quote(subject_of(*own));
  if (verdict.error().code == X509_V_ERR_CERT_HAS_EXPIRED) {
    return fail("the certificate of {} expired on {}; renew it", subject,
                date_of(X509_get0_notAfter(own)));
  }
  return fail("the certificate of {} is valid only from {}; check the clock", subject,
              date_of(X509_get0_notBefore(own)));
}

// Every certificate of the store that stands above `own`, nearest first. Where an authority has
// several, the peer chooses.
std::vector<X509*> chain_from(X509* own, const KeyStore& store) {
  std::vector<X509*> chain{own};
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (was_issued_by(chain[i], chain[i])) continue;
    for (const KeyStore::Certificate& each : store.certificates) {
      const auto is_it = [&](const X509* taken) { return X509_cmp(taken, each.x509.get()) == 0; };
      if (std::ranges::none_of(chain, is_it) && was_issued_by(chain[i], each.x509.get()))
        chain.push_back(each.x509.get());
    }
  }
  return chain;
}

// The trust store must be in place.
Result<> use_key(SSL_CTX* context, const KeyStore& store) {
  if (!store.key) return fail("it holds no private key; is it a trust store?");
  const auto found = std::ranges::find_if(store.certificates, [&](const auto& each) {
    return X509_check_private_key(each.x509.get(), store.key.get()) == 1;
  });
  if (found == store.certificates.end()) return fail("it holds no certificate for its private key");
  X509* own = found->x509.get();
  if (!is_pinned(*SSL_CTX_get_cert_store(context), own)) TRY(check_own_dates(own));

  const std::vector<X509*> chain = chain_from(own, store);
  const auto add = [&](X509* issuer) { return SSL_CTX_add1_chain_cert(context, issuer) == 1; };
  if (SSL_CTX_use_certificate(context, own) == 1 &&
      SSL_CTX_use_PrivateKey(context, store.key.get()) == 1 &&
      std::all_of(chain.begin() + 1, chain.end(), add)) {
    return {};
  }
  return fail("OpenSSL refuses it: {}; issue one for a key such as RSA 2048", openssl_reason());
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

// What a node with the same settings would say to our chain.
Verdict judge_own_chain(SSL_CTX* context, Purpose purpose) {
  X509* own = SSL_CTX_get0_certificate(context);
  if (own == nullptr) return {};
  STACK_OF(X509)* above = nullptr;
  SSL_CTX_get0_chain_certs(context, &above);
  std::vector<X509*> chain = items_of<X509>(above);
  chain.insert(chain.begin(), own);
  const bool has_1_3 = SSL_CTX_get_max_proto_version(context) == TLS1_3_VERSION;
  Verdict verdict = judge_chain(*SSL_CTX_get_cert_store(context), chain, purpose,
                                has_1_3 ? TlsVersion::v1_3 : TlsVersion::v1_2);
  ERR_clear_error();
  return verdict;
}

// By purpose, the most general first.
std::map<Purpose, std::string> objections_to_chain(SSL_CTX* context, const TlsConfig& config) {
  std::map<Purpose, std::string> found;
  const auto ask = [&](Purpose purpose, std::string_view summary) {
    if (const Verdict verdict = judge_own_chain(context, purpose); !verdict) {
      found[purpose] = fmt::format("{} ({}); {}", summary, cause_of(verdict.error()),
                                   remedy_for(verdict.error()));
    }
  };
  ask(Purpose::any, "the trust store does not vouch for its certificate");
  ask(Purpose::server, "its certificate is not for a server");
  if (config.client_auth != config::ClientAuth::none)
    ask(Purpose::client, "its certificate is not for a client");
  return found;
}

bool lacks_host(SSL_CTX* context, const TlsConfig& config, const std::string& host) {
  const X509* own = SSL_CTX_get0_certificate(context);
  return own != nullptr && config.checks_host_name && !judge_host(own, host);
}

// OpenSSL hangs up on a plaintext client without a word, as a node that is stopping would. Java
// sends this alert, by which the client can tell.
void alert_plaintext_client(const SSL* connection, int event, int /*outcome*/) {
  constexpr std::array<std::uint8_t, 7> alert{
      SSL3_RT_ALERT, 3, 3, 0, 2, SSL3_AL_FATAL, SSL_AD_UNEXPECTED_MESSAGE};
  if (event == SSL_CB_ACCEPT_EXIT && SSL_get_state(connection) == TLS_ST_BEFORE &&
      ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER) {
    BIO_write(SSL_get_wbio(connection), alert.data(), alert.size());
  }
}

SSL* new_connection(SSL_CTX* context, int verify_mode, std::optional<std::string> host) {
  SSL* connection = SSL_new(context);
  INVARIANT(connection != nullptr, "OpenSSL: {}", openssl_reason());
  SSL_set_verify(connection, verify_mode, nullptr);
  PeerCheck::attach(*connection, std::move(host));
  return connection;
}

}  // namespace

struct TlsContext::Loaded {
  explicit Loaded(TlsConfig settings)
      : config(std::move(settings)),
        key_store(read_store(config.key_store)),
        trust_store(read_store(config.trust_store)) {}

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
    SSL_CTX_set_info_callback(context.get(), alert_plaintext_client);
    support_voter_mark(*context);
    PeerCheck::install(*context);

    Result<> outcome;
    const auto note = [&](const std::string& setting, const Result<>& step) {
      if (step) return;
      outcome = fail("{}: {}", setting, step.error().message);
      report.refuse(outcome.error().message);
    };
    if (config.trust_store.is_set()) {
      note(config.trust_store.setting, apply(trust, trust_store, {config.trust_store.password}));
    } else {
      SSL_CTX_set_default_verify_paths(context.get());
    }
    if (config.key_store.is_set()) {
      note(config.key_store.setting,
           apply(use_key, key_store, {config.key_store.password, config.key_password, true}));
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
  const auto tolerated = objections_to_chain(old->context.get(), old->config);
  for (const auto& [purpose, objection] : objections_to_chain(next->context.get(), config)) {
    if (!tolerated.contains(purpose)) return fail("{}: {}", config.key_store.setting, objection);
  }
  for (const std::string& host : own_hosts) {
    if (lacks_host(next->context.get(), config, host) &&
        !lacks_host(old->context.get(), old->config, host)) {
      return fail("{}: its certificate is not for {}; add that name", config.key_store.setting,
                  quote(host));
    }
  }
  const std::scoped_lock lock(mutex_);
  loaded_ = std::move(next);
  return true;
}

bool TlsContext::has_certificate() const { return current()->config.key_store.is_set(); }

bool TlsContext::lacks_name(const std::string& host) const {
  const std::shared_ptr<const Loaded> loaded = current();
  return lacks_host(loaded->context.get(), loaded->config, host);
}

std::optional<std::string> TlsContext::objection_of_peers() const {
  const std::shared_ptr<const Loaded> loaded = current();
  const auto objections = objections_to_chain(loaded->context.get(), loaded->config);
  return objections.empty() ? std::nullopt : std::optional(objections.begin()->second);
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
  SSL* connection = new_connection(loaded->context.get(), mode, std::nullopt);
  SSL_set_accept_state(connection);
  return connection;
}

SSL* TlsContext::for_client(const std::string& host) const {
  const std::shared_ptr<const Loaded> loaded = current();
  SSL* connection =
      new_connection(loaded->context.get(), SSL_VERIFY_PEER,
                     loaded->config.checks_host_name ? std::optional(host) : std::nullopt);
  SSL_set_connect_state(connection);
  const std::string name =
      host.size() > 1 && host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
  if (!IpAddress::parse(name)) SSL_set_tlsext_host_name(connection, name.c_str());
  return connection;
}

}  // namespace keelson::security
