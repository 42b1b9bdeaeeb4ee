#include "security/name_constraints.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>

#include "security/host_names.h"
#include "security/ip_address.h"

namespace keelson::security {
namespace {

struct GeneralName {
  int type;
  std::string value;  // Text in lower case, or the bytes of an IP address.
  const X509_NAME* directory_name = nullptr;
};

std::string lower_text(const ASN1_STRING* string) {
  return absl::AsciiStrToLower(std::string(text_of(contents_of(string))));
}

GeneralName read_name(const GENERAL_NAME* name) {
  switch (name->type) {
    case GEN_DNS:
    case GEN_EMAIL:
    case GEN_URI:
      return {name->type, lower_text(name->d.ia5)};
    case GEN_IPADD:
      return {name->type, std::string(text_of(contents_of(name->d.ip)))};
    case GEN_DIRNAME:
      return {name->type, "", name->d.dirn};
    default:
      return {name->type};
  }
}

// The subject's parts count where there are no alternative names to replace them.
std::vector<GeneralName> constrained_names(const X509* certificate, const GENERAL_NAMES* others) {
  std::vector<GeneralName> names;
  for (const GENERAL_NAME* name : items_of<GENERAL_NAME>(others)) names.push_back(read_name(name));

  const X509_NAME* subject = X509_get_subject_name(certificate);
  if (X509_NAME_entry_count(subject) > 0) names.push_back({GEN_DIRNAME, "", subject});
  for (int i = -1; others == nullptr &&
                   (i = X509_NAME_get_index_by_NID(subject, NID_pkcs9_emailAddress, i)) >= 0;) {
    names.push_back(
        {GEN_EMAIL, lower_text(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i)))});
  }

  const auto add_if_first = [&](GeneralName name) {
    if (std::ranges::count(names, name.type, &GeneralName::type) == 0)
      names.push_back(std::move(name));
  };
  const std::string common = absl::AsciiStrToLower(common_name(certificate).value_or(""));
  if (const std::optional<IpAddress> address = IpAddress::parse(common)) {
    add_if_first({GEN_IPADD, std::string(text_of(address->bytes()))});
  } else if (is_host_name(common)) {
    add_if_first({GEN_DNS, common});
  }
  return names;
}

// A leading dot stands for the hosts of a domain.
bool is_host_or_in_domain(std::string_view host, std::string_view base) {
  return base.starts_with('.') ? host.ends_with(base) : host == base;
}

std::string_view after_last(char mark, std::string_view text) {
  return text.substr(text.rfind(mark) + 1);
}

std::string_view host_of_uri(std::string_view uri) {
  const std::size_t start = uri.find("://");
  if (start == std::string_view::npos) return {};
  uri.remove_prefix(start + 3);
  const std::string_view host_and_port = after_last('@', uri.substr(0, uri.find_first_of("/?#")));
  return host_and_port.substr(0, host_and_port.find(':'));
}

// `base` is an address, and then a mask.
bool is_in_network(std::string_view address, std::string_view base) {
  if (base.size() != 2 * address.size()) return false;
  for (std::size_t i = 0; i < address.size(); ++i) {
    if ((address[i] & base[address.size() + i]) != base[i]) return false;
  }
  return true;
}

bool starts_with_name(const X509_NAME* name, const X509_NAME* base) {
  const Owned<X509_NAME> start(X509_NAME_dup(name));
  for (int count = 0; (count = X509_NAME_entry_count(start.get())) > X509_NAME_entry_count(base);) {
    X509_NAME_ENTRY_free(X509_NAME_delete_entry(start.get(), count - 1));
  }
  return start && X509_NAME_cmp(start.get(), base) == 0;
}

// Nothing if names of this type cannot be compared.
std::optional<bool> is_in_subtree(const GeneralName& name, const GeneralName& base) {
  switch (name.type) {
    case GEN_DNS:
      return base.value.empty() || is_host_or_in_domain(name.value, base.value) ||
             name.value.ends_with('.' + base.value);
    case GEN_EMAIL:
      return name.value == base.value ||
             is_host_or_in_domain(after_last('@', name.value), base.value);
    case GEN_URI:
      if (const std::string_view host = host_of_uri(name.value); !host.empty())
        return is_host_or_in_domain(host, base.value);
      return std::nullopt;
    case GEN_IPADD:
      return is_in_network(name.value, base.value);
    case GEN_DIRNAME:
      return starts_with_name(name.directory_name, base.directory_name);
    default:
      return std::nullopt;
  }
}

// For each subtree of the name's type, whether it holds the name.
Result<std::vector<bool>, Objection> compare_to_subtrees(const X509* certificate,
                                                         const GeneralName& name,
                                                         const STACK_OF(GENERAL_SUBTREE) * trees) {
  std::vector<bool> answers;
  for (const GENERAL_SUBTREE* tree : items_of<GENERAL_SUBTREE>(trees)) {
    TRY(require(ASN1_INTEGER_get(tree->minimum) == 0 && tree->maximum == nullptr,
                X509_V_ERR_SUBTREE_MINMAX, certificate));
    if (tree->base->type != name.type) continue;
    const std::optional<bool> is_inside = is_in_subtree(name, read_name(tree->base));
    TRY(require(is_inside.has_value(), X509_V_ERR_UNSUPPORTED_CONSTRAINT_TYPE, certificate));
    answers.push_back(*is_inside);
  }
  return answers;
}

}  // namespace

Verdict check_name_constraints(const X509* certificate, const X509* authority) {
  const auto limits = extension_of<NAME_CONSTRAINTS>(authority, NID_name_constraints);
  if (!limits) return {};
  const auto others = extension_of<GENERAL_NAMES>(certificate, NID_subject_alt_name);
  for (const GeneralName& name : constrained_names(certificate, others.get())) {
    const auto excluded = TRY(compare_to_subtrees(certificate, name, limits->excludedSubtrees));
    TRY(require(std::ranges::count(excluded, true) == 0, X509_V_ERR_EXCLUDED_VIOLATION,
                certificate));
    const auto permitted = TRY(compare_to_subtrees(certificate, name, limits->permittedSubtrees));
    TRY(require(permitted.empty() || std::ranges::count(permitted, true) > 0,
                X509_V_ERR_PERMITTED_VIOLATION, certificate));
  }
  return {};
}

}  // namespace keelson::security
