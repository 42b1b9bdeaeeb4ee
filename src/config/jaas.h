#pragma once

// Java's login configuration, in which Kafka keeps the names and passwords for SASL. No error
// repeats any of the text.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace keelson::config {

using Options = std::map<std::string, std::string, std::less<>>;

struct LoginModule {
  std::string class_name;
  Options options;
};
using LoginModules = std::vector<LoginModule>;

// The value of a sasl.jaas.config setting.
Result<LoginModule> parse_login_module(std::string_view text);

struct JaasFile {
  // One whose variables cannot be filled in matters only to whoever uses it.
  std::map<std::string, Result<LoginModules>> sections;
};

// The file that -Djava.security.auth.login.config names among a JVM's options.
Result<JaasFile> load_jaas_file(std::string_view jvm_options);
// A `${name}` in a value stands for one of the system properties.
Result<JaasFile> parse_jaas_file(std::string_view text, std::string_view path,
                                 const Options& system_properties);

}  // namespace keelson::config
