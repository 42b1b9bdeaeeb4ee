#include "config/store_types.h"

#include "config/listeners.h"
#include "config/security_config.h"
#include "config/security_scope.h"
#include "config/small_file.h"

namespace keelson::config {
namespace {

// `kind` is keystore or truststore.
void check_store_type(Scope& scope, std::string_view kind, const StoreConfig& store) {
  if (!store.is_set()) return;
  const Result<std::string> contents = store.path.empty() ? store.pem : read_small_file(store.path);
  if (!contents) return;
  const bool is_pem = contents->find("-----BEGIN ") != std::string::npos;
  const std::string type_key = scope.key(fmt::format("ssl.{}.type", kind));
  if (is_pem != (scope.settings.word(type_key) == "PEM")) {
    scope.settings.warn(type_key, "Kafka would refuse this: the store is {}",
                        is_pem ? "in PEM; set this to PEM" : "not in PEM; name JKS or PKCS12");
  }
  if (is_pem && store.password) {
    scope.settings.warn(scope.key(fmt::format("ssl.{}.password", kind)),
                        "Kafka would refuse this: a store in PEM has no password of its own");
  }
}

}  // namespace

void warn_of_mistyped_stores(const NodeConfig& config, Report& report) {
  for (const SecuredListener& listener : listeners_in(config)) {
    const auto tls = read_listener_tls(config.properties, listener, report, Use::dialling);
    if (!tls) continue;
    Scope scope(config.properties, report, listener.name);
    check_store_type(scope, "keystore", tls->key_store);
    check_store_type(scope, "truststore", tls->trust_store);
  }
}

}  // namespace keelson::config
