#include "config/providers.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "config/pattern.h"
#include "config/small_file.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view kafkas_package = "org.apache.kafka.common.config.provider.";
// Or a few variables that each name a large file could fill the memory.
constexpr std::size_t resolved_bytes_max = 16 << 20;

struct Variable {
  std::string provider;
  std::string path;
  std::string key;
};

std::optional<Variable> parse_variable(std::string_view inside) {
  const std::size_t first = inside.find(':');
  if (first == std::string_view::npos) return std::nullopt;
  Variable variable{std::string(inside.substr(0, first))};
  inside.remove_prefix(first + 1);
  if (const std::size_t second = inside.find(':'); second != std::string_view::npos) {
    variable.path = inside.substr(0, second);
    inside.remove_prefix(second + 1);
  }
  variable.key = inside;
  return variable;
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& directory) {
  const auto relative = path.lexically_normal().lexically_relative(directory.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

class Providers {
 public:
  explicit Providers(const Properties& properties)
      : properties_(properties),
        names_(split_list(without_comment(properties.get("config.providers").value_or("")))) {}

  // As in Kafka, a variable whose provider is not listed stays as it is.
  Result<std::string> fill_in(std::string_view rest) {
    std::string text;
    while (true) {
      const std::size_t start = rest.find("${");
      const std::size_t end = rest.find('}', start);
      if (end == std::string_view::npos) return text.append(rest);
      const auto variable = parse_variable(rest.substr(start + 2, end - start - 2));
      if (variable && std::ranges::count(names_, variable->provider) > 0) {
        const std::string value = TRY(look_up(*variable));
        if ((bytes_ += value.size()) > resolved_bytes_max) {
          return fail("the variables come to over {} MiB; check them", resolved_bytes_max >> 20);
        }
        text.append(rest.substr(0, start)).append(value);
      } else {
        text.append(rest.substr(0, end + 1));
      }
      rest.remove_prefix(end + 1);
    }
  }

 private:
  [[nodiscard]] std::string_view setting(const Variable& variable, std::string_view name) const {
    const std::string key = fmt::format("config.providers.{}.{}", variable.provider, name);
    return trim(properties_.get(key).value_or(""));
  }

  Result<std::string> look_up(const Variable& variable) {
    const std::string_view name = without_comment(setting(variable, "class"));
    if (std::string_view simple = name; skip(simple, kafkas_package)) {
      if (simple == "EnvVarConfigProvider") return from_environment(variable);
      if (simple == "FileConfigProvider") return from_file(variable);
      if (simple == "DirectoryConfigProvider") return from_directory(variable);
    }
    return fail(
        "Keelson cannot run the class {} of the provider {}; use {}EnvVarConfigProvider, "
        "FileConfigProvider or DirectoryConfigProvider",
        quote(name), quote(variable.provider), kafkas_package);
  }

  [[nodiscard]] Result<std::string> from_environment(const Variable& variable) const {
    const std::string_view allowed = setting(variable, "param.allowlist.pattern");
    if (!allowed.empty() && !TRY(Pattern::compile(allowed)).matches(variable.key)) {
      return fail("the provider's allowlist.pattern does not match {}", quote(variable.key));
    }
    const char* value = variable.path.empty() ? std::getenv(variable.key.c_str()) : nullptr;
    if (value == nullptr) return fail("the environment has no {}; set it", quote(variable.key));
    return value;
  }

  Result<std::string> from_file(const Variable& variable) {
    TRY(check_allowed(variable, variable.path));
    auto [file, is_new] = files_.try_emplace(variable.path);
    if (is_new) file->second = Properties::load(variable.path);
    if (!file->second) return tl::unexpected(file->second.error());
    const auto value = file->second->get(variable.key);
    if (!value) return fail("{} has no key {}; add it", quote(variable.path), quote(variable.key));
    return std::string(*value);
  }

  [[nodiscard]] Result<std::string> from_directory(const Variable& variable) const {
    if (variable.path.empty() || variable.key.find('/') != std::string::npos) {
      return fail("write the variable as ${{provider:directory:file}}");
    }
    TRY(check_allowed(variable, variable.path));
    return read_small_file(std::filesystem::path(variable.path) / variable.key);
  }

  [[nodiscard]] Result<> check_allowed(const Variable& variable, const std::string& path) const {
    const auto allowed = split_list(setting(variable, "param.allowed.paths"));
    const auto holds_it = [&](std::string_view directory) { return is_within(path, directory); };
    if (allowed.empty() || std::ranges::any_of(allowed, holds_it)) return {};
    return fail("{} is outside the provider's allowed.paths", quote(path));
  }

  const Properties& properties_;
  std::vector<std::string_view> names_;
  std::map<std::string, Result<Properties>> files_;
  std::size_t bytes_ = 0;
};

}  // namespace

void resolve_variables(Properties& properties) {
  Providers providers(properties);
  for (const auto& [key, entry] : properties.entries()) {
    const std::string& written = entry.written ? *entry.written : entry.value;
    if (key.starts_with("config.providers") || written.find("${") == std::string::npos) continue;
    properties.resolve(key, providers.fill_in(written));
  }
}

}  // namespace keelson::config
