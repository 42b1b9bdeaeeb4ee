#include <algorithm>

#include "base/text.h"
#include "config/security_scope.h"
#include "config/values.h"

namespace keelson::config {
namespace {

std::optional<std::string> read_password(Scope& scope, std::string_view name) {
  return std::optional<std::string>(scope.settings.free_text(scope.key(name)));
}

// `kind` is keystore or truststore. Inline text wins over a file, which may be another listener's.
StoreConfig read_store(Scope& scope, std::string_view kind, std::string_view inline_name) {
  SettingsReader& settings = scope.settings;
  const auto key = [&](std::string_view name) {
    return scope.key(fmt::format("ssl.{}.{}", kind, name));
  };
  // The contents tell the types apart, as they do for Java, whose JKS also reads PKCS12.
  const std::string type = to_upper(settings.word(key("type")).value_or(""));
  if (!type.empty() && type != "JKS" && type != "PKCS12" && type != "PEM") {
    settings.refuse(key("type"), "Keelson cannot read {}; convert the store to PKCS12, JKS or PEM",
                    quote(type));
  }
  StoreConfig store{.pem = std::string(settings.secret(key(inline_name)))};
  store.setting = settings.place(key(store.pem.empty() ? "location" : inline_name));
  if (store.pem.empty()) store.path = settings.path(key("location"));
  store.password = read_password(scope, fmt::format("ssl.{}.password", kind));
  return store;
}

StoreConfig read_key_store(Scope& scope, Use use) {
  StoreConfig store = read_store(scope, "keystore", "key");
  const std::string_view chain = scope.settings.secret(scope.key("ssl.keystore.certificate.chain"));
  if (!store.pem.empty()) store.pem.append("\n").append(chain);
  const std::string location = scope.key("ssl.keystore.location");
  if (!store.is_set() && use == Use::listening &&
      scope.settings.are_sound({location, scope.key("ssl.keystore.key")})) {
    scope.settings.refuse(location, "not set, but the listener {} uses SSL; name its key store",
                          quote(to_upper(scope.listener)));
  }
  return store;
}

// With SASL, Kafka asks for a certificate only if the listener's own key says so (KIP-684).
ClientAuth read_client_auth(Scope& scope, bool with_sasl) {
  constexpr std::string_view name = "ssl.client.auth";
  const std::string key = with_sasl ? scope.own_key(name) : scope.key(name);
  const std::string value = to_lower(scope.settings.word(key).value_or("none"));
  if (value == "required") return ClientAuth::required;
  if (value == "requested") return ClientAuth::requested;
  if (value != "none") {
    scope.settings.refuse(key, "{} must be required, requested or none", quote(value));
  }
  return ClientAuth::none;
}

bool read_host_name_check(Scope& scope) {
  const std::string key = scope.key("ssl.endpoint.identification.algorithm");
  const std::string value = to_lower(scope.settings.word(key).value_or("https"));
  if (!value.empty() && value != "https" && value != "ldaps") {
    scope.settings.refuse(key, "{} must be https, or nothing at all to turn the check off",
                          quote(value));
  }
  return !value.empty();
}

void read_protocols(Scope& scope, TlsConfig& tls) {
  const std::string key = scope.key("ssl.enabled.protocols");
  const std::vector<std::string_view> names = scope.settings.list(key);
  if (names.empty()) return;
  tls.allows_1_2 = std::ranges::count(names, "TLSV1.2", to_upper) > 0;
  tls.allows_1_3 = std::ranges::count(names, "TLSV1.3", to_upper) > 0;
  if (!tls.allows_1_2 && !tls.allows_1_3) scope.settings.refuse(key, "add TLSv1.2 or TLSv1.3");
}

}  // namespace

TlsConfig read_tls(Scope& scope, bool with_sasl, Use use) {
  scope.settings.refuse_plugin(scope.key("ssl.engine.factory.class"), "TLS engine");
  TlsConfig tls{.key_store = read_key_store(scope, use),
                .key_password = read_password(scope, "ssl.key.password"),
                .trust_store = read_store(scope, "truststore", "certificates"),
                .checks_host_name = read_host_name_check(scope)};
  if (use == Use::listening) tls.client_auth = read_client_auth(scope, with_sasl);
  read_protocols(scope, tls);
  scope.settings.read(scope.key("ssl.allow.dn.changes"), tls.may_change_subject);
  scope.settings.read(scope.key("ssl.allow.san.changes"), tls.may_lose_names);

  const std::string suites_key = scope.key("ssl.cipher.suites");
  for (const std::string_view suite : scope.settings.list(suites_key)) {
    tls.cipher_suites.push_back(to_upper(suite));
  }
  tls.cipher_suites_setting = scope.settings.place(suites_key);
  return tls;
}

}  // namespace keelson::config
