#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "config/properties.h"

namespace keelson::config {

// Operators write Long.MAX_VALUE for "never". This is as good, and safe to add to or to double.
inline constexpr Duration duration_max = std::chrono::years(10);

// `count` units, but no more than duration_max.
Duration saturating_duration(std::int64_t count, Duration unit = 1ms);

// One line that says where a setting is and what is wrong with it.
Error setting_error(const Properties& properties, std::string_view key, std::string_view problem);

// Reads typed values. A key that is unset or faulty leaves its target alone, and faults are
// collected, so that callers read straight through. The properties must outlive it.
class SettingsReader {
 public:
  explicit SettingsReader(const Properties& properties) : properties_(properties) {}

  // A value as it is written, less the blanks around it.
  std::optional<std::string_view> text(std::string_view key);
  // A value in which `#` has no place, less its blanks and any comment after it.
  std::optional<std::string_view> word(std::string_view key);
  // The items of such a value, without the empty ones.
  std::vector<std::string_view> list(std::string_view key);
  // A value that may hold a `#`. Empty if it is unset.
  std::string_view path(std::string_view key);
  // Any text, which no fault repeats. Empty if it is unset.
  std::string_view secret(std::string_view key) { return text(key).value_or(""); }
  std::optional<std::int64_t> integer(std::string_view key,
                                      std::int64_t low = std::numeric_limits<std::int64_t>::min(),
                                      std::int64_t high = std::numeric_limits<std::int64_t>::max());

  void read(std::string_view key, bool& target);
  void read(std::string_view key, Duration& target, std::int64_t low, Duration unit = 1ms);
  template <std::signed_integral T>
  void read(std::string_view key, T& target, std::type_identity_t<T> low) {
    target = static_cast<T>(integer(key, low, std::numeric_limits<T>::max()).value_or(target));
  }

  template <class... Args>
  void refuse(std::string_view key, fmt::format_string<Args...> format, Args&&... args) {
    faults_.push_back(
        setting_error(properties_, key, fmt::format(format, std::forward<Args>(args)...)));
  }

  // The value of a result, or nothing after refusing the key with its error.
  template <class T>
  std::optional<T> accept(std::string_view key, Result<T> result) {
    if (result) return *std::move(result);
    refuse(key, "{}", result.error().message);
    return std::nullopt;
  }

  // In the order found. A later one may be a consequence of an earlier one.
  [[nodiscard]] const std::vector<Error>& faults() const { return faults_; }

 private:
  const Properties& properties_;
  std::vector<Error> faults_;
};

}  // namespace keelson::config
