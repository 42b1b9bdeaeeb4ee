#pragma once

// The settings for TLS and SASL, typed and checked. No key store is opened here.

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "config/jaas.h"
#include "config/node_config.h"
#include "config/principal_rules.h"

namespace keelson::config {

inline constexpr std::string_view plain_mechanism = "PLAIN";

// A key store or a trust store: a file, PEM text from the settings, or neither.
struct StoreConfig {
  std::string setting;  // Where it was set, for messages.
  std::string path;
  std::string pem;
  std::optional<std::string> password;

  [[nodiscard]] bool is_set() const { return !path.empty() || !pem.empty(); }
  bool operator==(const StoreConfig&) const = default;
};

enum class ClientAuth { none, requested, required };

struct TlsConfig {
  StoreConfig key_store;
  std::optional<std::string> key_password;
  StoreConfig trust_store;  // If it is not set, the system's authorities are trusted.
  ClientAuth client_auth = ClientAuth::none;
  bool checks_host_name = true;
  bool allows_1_2 = true;
  bool allows_1_3 = true;
  std::vector<std::string> cipher_suites;  // By Java's names. Empty leaves the choice to OpenSSL.
  std::string cipher_suites_setting;
  // For a key store that dynamic settings name. Another subject is another principal.
  bool may_change_subject = false;
  bool may_lose_names = false;

  bool operator==(const TlsConfig&) const = default;
};

// What we log in with.
struct LoginConfig {
  std::string mechanism;
  std::string username;
  std::string password;
  bool is_token = false;
};

struct ClientSecurityConfig {
  std::optional<TlsConfig> tls;
  std::optional<LoginConfig> login;
};

// How others log in to a listener.
struct SaslConfig {
  struct Mechanism {
    std::string name;
    Duration session_max{};  // Zero is no limit.
  };
  std::vector<Mechanism> mechanisms;
  Options plain_passwords;  // By user.
};

struct ListenerSecurityConfig {
  std::optional<TlsConfig> tls;
  PrincipalRules principal_rules;
  std::optional<SaslConfig> sasl;

  // Until a peer has logged in.
  Duration setup_timeout = 10s;
  std::int32_t setup_frame_bytes_max = 64 << 10;
  Duration refusal_delay = 100ms;
};

// A node that is only a broker has the settings of the controllers' listener just to reach them.
enum class Use { listening, dialling };

// Only the stores, the protocols and the like, which a running node reads again and again.
std::optional<TlsConfig> read_listener_tls(const Properties& properties,
                                           const SecuredListener& listener, Report& report,
                                           Use use = Use::listening);
ListenerSecurityConfig read_listener_security(const Properties& properties,
                                              const SecuredListener& listener, Report& report);

// For the controllers. As in Kafka, the first listener's settings apply.
std::optional<LoginConfig> read_quorum_login(const NodeConfig& config, Report& report);

// For the other brokers.
std::optional<LoginConfig> read_broker_login(const NodeConfig& config,
                                             const SecuredListener& listener, Report& report);

// From the file of a --command-config option.
ClientSecurityConfig read_client_security(const Properties& properties, Report& report);

}  // namespace keelson::config
