#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "config/properties.h"
#include "config/report.h"

namespace keelson::config {

// Operators write Long.MAX_VALUE for "never". This is as good, and safe to add to or to double.
inline constexpr Duration duration_max = std::chrono::years(10);

// `count` units, but no more than duration_max.
Duration saturating_duration(std::int64_t count, Duration unit = 1ms);

// Reads typed values. A key that is unset or faulty leaves its target alone, and faults go to
// the report, so that callers read straight through. Both arguments must outlive it.
class SettingsReader {
 public:
  SettingsReader(const Properties& properties, Report& report)
      : properties_(properties), report_(report) {}

  // Any text, less the blanks around it. No fault repeats it.
  std::optional<std::string_view> free_text(std::string_view key);
  // The same, but empty if it is unset.
  std::string_view secret(std::string_view key) { return free_text(key).value_or(""); }
  // A value in which `${` can only be a variable that nothing has filled in.
  std::optional<std::string_view> text(std::string_view key);
  // A value in which `#` has no place, less its blanks and any comment after it.
  std::optional<std::string_view> word(std::string_view key);
  // The items of such a value, without the empty ones and the repeats.
  std::vector<std::string_view> list(std::string_view key);
  // A value that may hold a `#`. Empty if it is unset.
  std::string_view path(std::string_view key);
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
    refused_.emplace(key);
    report_.refuse(place(key) + ": " + fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void warn(std::string_view key, fmt::format_string<Args...> format, Args&&... args) {
    report_.warn(place(key) + ": " + fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void warn_of_quorum_risk(std::string_view key, fmt::format_string<Args...> format,
                           Args&&... args) {
    report_.warn_of_quorum_risk(place(key) + ": " +
                                fmt::format(format, std::forward<Args>(args)...));
  }
  // Refuses any Java class but the one that Kafka has built in, or the JDK's that are in `stock`.
  void refuse_plugin(std::string_view key, std::string_view job,
                     std::initializer_list<std::string_view> stock = {});
  void warn_of_comment(std::string_view key, std::string_view value);

  // The value of a result, or nothing after refusing the key with its error.
  template <class T>
  std::optional<T> accept(std::string_view key, Result<T> result) {
    if (result) return *std::move(result);
    refuse(key, "{}", result.error().message);
    return std::nullopt;
  }

  // Whether none of these has been refused. A check that rests on one that has would only mislead.
  [[nodiscard]] bool are_sound(std::initializer_list<std::string_view> keys) const;
  // Such as "server.properties:12: node.id".
  [[nodiscard]] std::string place(std::string_view key) const;
  [[nodiscard]] Report& report() const { return report_; }

 private:
  const Properties& properties_;
  Report& report_;
  std::set<std::string, std::less<>> refused_;
};

}  // namespace keelson::config
