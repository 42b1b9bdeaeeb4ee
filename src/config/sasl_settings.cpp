#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text.h"
#include "config/security_scope.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::array<std::string_view, 3> supported{plain_mechanism, "SCRAM-SHA-256",
                                                    "SCRAM-SHA-512"};
constexpr std::string_view reauth_key = "connections.max.reauth.ms";
constexpr std::string_view kafkas_default = "GSSAPI";
constexpr std::string_view plain_module = "org.apache.kafka.common.security.plain.PlainLoginModule";

bool is_supported(std::string_view mechanism) {
  return std::ranges::count(supported, mechanism) > 0;
}

std::string lack_of(std::string_view mechanism, bool is_default) {
  const std::string name = mechanism == "GSSAPI"        ? "Kerberos (GSSAPI)"
                           : mechanism == "OAUTHBEARER" ? "OAuth (OAUTHBEARER)"
                                                        : quote(mechanism);
  return fmt::format("Keelson does not have {}{}", name, is_default ? ", Kafka's default" : "");
}

void refuse_mechanism(Scope& scope, std::string_view key, std::string_view mechanism) {
  scope.settings.refuse(key, "{}; choose from {}",
                        lack_of(mechanism, !scope.settings.word(key).has_value()),
                        fmt::join(supported, ", "));
}

std::string jaas_key(const Scope& scope, std::string_view mechanism) {
  return scope.mechanism_key(mechanism, "sasl.jaas.config");
}

// From the setting, or else from the file. Empty after a fault.
std::optional<LoginModules> read_modules(Scope& scope, std::string_view mechanism) {
  SettingsReader& settings = scope.settings;
  const std::string key = jaas_key(scope, mechanism);
  if (const std::string_view text = settings.secret(key); !text.empty()) {
    const auto module = settings.accept(key, parse_login_module(text));
    if (!module) return std::nullopt;
    settings.warn_of_comment(key, text.substr(text.rfind(';')));
    return LoginModules{*module};
  }
  if (!settings.are_sound({key})) return std::nullopt;

  const char* jvm_options = std::getenv("KAFKA_OPTS");
  const Result<LoginModules> modules =
      load_jaas_file(jvm_options == nullptr ? "" : jvm_options).and_then([&](JaasFile file) {
        if (scope.is_client()) return file.sections["KafkaClient"];
        const auto own = file.sections.find(scope.listener + ".KafkaServer");
        return own != file.sections.end() ? own->second : file.sections["KafkaServer"];
      });
  if (modules) return *modules;
  settings.report().refuse(modules.error().message);
  return std::nullopt;
}

void read_plain_passwords(Scope& scope, Options& passwords) {
  const std::optional<LoginModules> modules = read_modules(scope, plain_mechanism);
  if (!modules) return;
  for (const LoginModule& module : *modules) {
    if (module.class_name != plain_module) continue;
    for (const auto& [option, value] : module.options) {
      if (std::string_view user = option; skip(user, "user_")) passwords.emplace(user, value);
    }
  }
  if (passwords.empty()) {
    scope.settings.warn(
        jaas_key(scope, plain_mechanism),
        R"(nobody can log in with PLAIN; give {} options like user_NAME="PASSWORD")", plain_module);
  }
}

}  // namespace

SaslConfig read_sasl(Scope& scope) {
  SettingsReader& settings = scope.settings;
  const std::string key = scope.key("sasl.enabled.mechanisms");
  std::vector<std::string_view> names = settings.list(key);
  if (names.empty()) names.push_back(kafkas_default);

  SaslConfig sasl;
  std::vector<std::string> lacking;
  for (const std::string_view written : names) {
    const std::string name = to_upper(written);
    if (!is_supported(name)) {
      lacking.push_back(name);
    } else if (std::ranges::count(sasl.mechanisms, name, &SaslConfig::Mechanism::name) == 0) {
      Duration& session_max = sasl.mechanisms.emplace_back(SaslConfig::Mechanism{name}).session_max;
      for (const std::string& each :
           {scope.key(reauth_key), scope.mechanism_key(name, reauth_key)}) {
        const auto millis = settings.integer(each);
        if (millis) session_max = saturating_duration(std::max<std::int64_t>(*millis, 0));
      }
      settings.refuse_plugin(scope.mechanism_key(name, "sasl.server.callback.handler.class"),
                             "logins");
      if (name == plain_mechanism) read_plain_passwords(scope, sasl.plain_passwords);
    }
  }
  // The list is often the whole cluster's, with mechanisms that only brokers' clients use.
  for (const std::string& name : lacking) {
    if (sasl.mechanisms.empty()) {
      refuse_mechanism(scope, key, name);
    } else {
      settings.warn(key, "{}, so the listener {} will not offer it", lack_of(name, false),
                    quote(to_upper(scope.listener)));
    }
  }
  return sasl;
}

std::optional<LoginConfig> read_login(Scope& scope, std::string_view mechanism_key,
                                      bool is_needed) {
  SettingsReader& settings = scope.settings;
  const std::optional<std::string_view> written = settings.word(mechanism_key);
  if (!written && !is_needed) return std::nullopt;
  const std::string mechanism = to_upper(written.value_or(kafkas_default));
  if (!is_supported(mechanism)) {
    refuse_mechanism(scope, mechanism_key, mechanism);
    return std::nullopt;
  }
  settings.refuse_plugin(scope.key("sasl.client.callback.handler.class"), "logins");
  for (const std::string_view name : {"sasl.login.class", "sasl.login.callback.handler.class"}) {
    settings.refuse_plugin(scope.mechanism_key(mechanism, name), "logins");
  }

  std::optional<LoginModules> modules = read_modules(scope, mechanism);
  if (!modules) return std::nullopt;
  for (auto& [class_name, options] : *modules) {
    if (options["username"].empty() || options["password"].empty()) continue;
    return LoginConfig{mechanism, options["username"], options["password"],
                       to_lower(options["tokenauth"]) == "true"};
  }
  if (is_needed) {
    settings.refuse(jaas_key(scope, mechanism),
                    "there is no username and password to log in with; give them here, or in the "
                    "{} section of the JAAS file that KAFKA_OPTS names",
                    scope.is_client() ? "KafkaClient" : "KafkaServer");
  }
  return std::nullopt;
}

}  // namespace keelson::config
