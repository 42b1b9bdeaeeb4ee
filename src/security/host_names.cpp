#include "security/host_names.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "security/certificate.h"
#include "security/ip_address.h"

namespace keelson::security {
namespace {

constexpr std::size_t label_length_max = 63;

std::vector<std::string> labels_of(std::string_view name) {
  return absl::StrSplit(absl::AsciiStrToLower(std::string(name)), '.');
}

bool is_label(std::string_view label) {
  const auto is_allowed = [](char each) { return absl::ascii_isalnum(each) || each == '-'; };
  return !label.empty() && label.size() <= label_length_max && !label.starts_with('-') &&
         !label.ends_with('-') && std::ranges::all_of(label, is_allowed);
}

// A star stands for any part of one label, but not of the last.
bool fits_pattern(std::string_view host, std::string_view pattern) {
  std::string example(pattern);
  std::ranges::replace(example, '*', 'x');
  const std::vector<std::string> wanted = labels_of(pattern);
  if (!is_host_name(example) || wanted.back().find('*') != std::string::npos) return false;
  return std::ranges::equal(wanted, labels_of(host), [](const auto& glob, const auto& label) {
    return fnmatch(glob.c_str(), label.c_str(), 0) == 0;
  });
}

std::vector<ByteView> names_of_type(const GENERAL_NAMES* names, int type) {
  std::vector<ByteView> found;
  for (const GENERAL_NAME* name : items_of<GENERAL_NAME>(names)) {
    if (name->type == type) found.push_back(contents_of(name->d.ia5));
  }
  return found;
}

}  // namespace

bool is_host_name(std::string_view text) { return std::ranges::all_of(labels_of(text), is_label); }

bool can_be_certified(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return IpAddress::parse(host).has_value() || is_host_name(host);
}

bool is_for_host(const X509* certificate, std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  const auto names = extension_of<GENERAL_NAMES>(certificate, NID_subject_alt_name);
  if (const std::optional<IpAddress> address = IpAddress::parse(host)) {
    return std::ranges::any_of(names_of_type(names.get(), GEN_IPADD), [&](ByteView bytes) {
      const std::optional<IpAddress> named = IpAddress::from_bytes(bytes);
      return named && std::ranges::equal(named->bytes(), address->bytes());
    });
  }
  if (!is_host_name(host)) return false;
  const std::vector<ByteView> patterns = names_of_type(names.get(), GEN_DNS);
  if (patterns.empty()) return fits_pattern(host, common_name(certificate).value_or(""));
  return std::ranges::any_of(
      patterns, [&](ByteView pattern) { return fits_pattern(host, text_of(pattern)); });
}

}  // namespace keelson::security
