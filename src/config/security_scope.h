#pragma once

// Private to config/: what the readers of TLS and SASL settings share.

#include <string>
#include <string_view>

#include "config/security_config.h"
#include "config/settings_reader.h"

namespace keelson::config {

// The settings as one listener sees them, or as a client does if it has no name.
class Scope {
 public:
  Scope(const Properties& properties, Report& report, std::string_view listener = "");

  // The key that is in force for `name`: this listener's own if that is set, and else `name`.
  [[nodiscard]] std::string key(std::string_view name) const;
  // The listener's own key, set or not. Its name may be written in any case.
  [[nodiscard]] std::string own_key(std::string_view name) const;
  // The listener's key for one SASL mechanism, set or not. A client's is `name`.
  [[nodiscard]] std::string mechanism_key(std::string_view mechanism, std::string_view name) const;

  [[nodiscard]] bool is_client() const { return listener.empty(); }

  const std::string listener;  // In lower case.
  SettingsReader settings;

 private:
  const Properties& properties_;
};

// tls_settings.cpp
TlsConfig read_tls(Scope& scope, bool with_sasl, Use use);

// sasl_settings.cpp
SaslConfig read_sasl(Scope& scope);
std::optional<LoginConfig> read_login(Scope& scope, std::string_view mechanism_key, bool is_needed);

}  // namespace keelson::config
