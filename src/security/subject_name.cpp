#include "security/subject_name.h"

#include <array>
#include <map>

#include <fmt/format.h>

#include "security/openssl.h"

namespace keelson::security {
namespace {

// RFC 2253 names only these. Java gives any other, such as an email address, as numbers.
const std::map<int, std::string_view> keywords{{NID_commonName, "CN"},
                                               {NID_countryName, "C"},
                                               {NID_domainComponent, "DC"},
                                               {NID_localityName, "L"},
                                               {NID_organizationalUnitName, "OU"},
                                               {NID_organizationName, "O"},
                                               {NID_stateOrProvinceName, "ST"},
                                               {NID_streetAddress, "STREET"},
                                               {NID_userId, "UID"}};

std::string escaped(std::string_view value) {
  const std::size_t first = value.find_first_not_of(" \r");
  const std::size_t last = value.find_last_not_of(" \r");
  std::string text;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '\0') {
      text += "\\00";
      continue;
    }
    const bool is_special =
        std::string_view(",=+<>#;\"\\").find(value[i]) != std::string_view::npos;
    if (is_special || i < first || i > last) text += '\\';
    text += value[i];
  }
  return text;
}

std::string attribute(const X509_NAME_ENTRY* entry) {
  const ASN1_OBJECT* type = X509_NAME_ENTRY_get_object(entry);
  const ASN1_STRING* value = X509_NAME_ENTRY_get_data(entry);
  const auto keyword = keywords.find(OBJ_obj2nid(type));

  std::uint8_t* bytes = nullptr;
  int length = keyword == keywords.end() ? -1 : ASN1_STRING_to_UTF8(&bytes, value);
  const bool is_text = length >= 0;
  if (!is_text) length = i2d_ASN1_PRINTABLE(value, &bytes);
  const Owned<std::uint8_t> owner(bytes);
  const ByteView view(bytes, std::max(length, 0));
  if (is_text) return fmt::format("{}={}", keyword->second, escaped(text_of(view)));

  std::array<char, 256> number{};
  OBJ_obj2txt(number.data(), number.size(), type, 1);
  return fmt::format("{}=#{:02x}", keyword == keywords.end() ? number.data() : keyword->second,
                     fmt::join(view, ""));
}

}  // namespace

std::string subject_of(const X509& certificate) {
  const X509_NAME* name = X509_get_subject_name(&certificate);
  std::map<int, std::string, std::greater<>> parts;  // The last comes first.
  for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
    std::string& part = parts[X509_NAME_ENTRY_set(entry)];
    part += (part.empty() ? "" : "+") + attribute(entry);
  }
  std::string text;
  for (const auto& [place, part] : parts) text += (text.empty() ? "" : ",") + part;
  return text;
}

}  // namespace keelson::security
