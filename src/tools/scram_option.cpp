#include "tools/scram_option.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <string>

#include <absl/strings/str_split.h>

#include "base/text.h"
#include "config/values.h"
#include "security/scram.h"

namespace keelson::tools {
namespace {

using Fields = std::map<std::string, std::string>;
using security::ScramMechanism;

constexpr std::array field_names{"name", "password", "saltedpassword", "salt", "iterations"};
constexpr std::size_t salt_bytes = 24;

// Blanks are kept, since a password may have them.
Result<Fields> parse_fields(const std::string& list) {
  Fields fields;
  const std::vector<std::string> items = absl::StrSplit(list, ',', absl::SkipEmpty());
  for (const std::string& item : items) {
    const std::size_t equals = item.find('=');
    const std::string name(config::trim(std::string_view(item).substr(0, equals)));
    if (equals == std::string::npos || std::ranges::count(field_names, name) == 0) {
      return fail("each item between commas must be KEY=VALUE, with one of the keys {}",
                  fmt::join(field_names, ", "));
    }
    const std::string value = item.substr(equals + 1);
    const bool is_quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
    fields[name] = is_quoted ? value.substr(1, value.size() - 2) : value;
  }
  return fields;
}

Result<Bytes> decode_field(const Fields& fields, const std::string& name) {
  Bytes decoded = security::from_base64(fields.at(name)).value_or(Bytes());
  if (decoded.empty()) return fail("{} must be base64, and not empty", name);
  return decoded;
}

Result<security::SaltedPassword> read_password(const Fields& fields, security::Digest digest) {
  security::SaltedPassword salted{.iterations = security::scram_iterations_min};
  if (fields.contains("iterations")) {
    salted.iterations = parse_integer<std::int32_t>(fields.at("iterations")).value_or(0);
  }
  if (!security::check_scram_iterations(salted.iterations)) {
    return fail("iterations must be from {} to {}", security::scram_iterations_min,
                security::scram_iterations_max);
  }
  const bool has_salt = fields.contains("salt");
  salted.salt =
      has_salt ? TRY(decode_field(fields, "salt")) : security::unguessable_bytes(salt_bytes);

  if (const auto plain = fields.find("password"); plain != fields.end()) {
    if (plain->second.empty()) return fail("password is empty");
    salted.hash = security::pbkdf2(digest, plain->second, salted.salt, salted.iterations);
  } else if (has_salt && fields.contains("saltedpassword")) {
    salted.hash = TRY(decode_field(fields, "saltedpassword"));
  } else {
    return fail("give either password, or both salt and saltedpassword");
  }
  return salted;
}

Result<UserScramCredentialRecord> parse_credential(std::string_view text) {
  const std::size_t bracket = text.find("=[");
  const ScramMechanism* mechanism = security::find_scram_mechanism(text.substr(0, bracket));
  if (mechanism == nullptr || !text.ends_with(']')) {
    return fail("write it as SCRAM-SHA-256=[name=USER,password=SECRET], or with SCRAM-SHA-512");
  }
  text.remove_suffix(1);
  const Fields fields = TRY(parse_fields(std::string(text.substr(bracket + 2))));
  const std::string user = fields.contains("name") ? fields.at("name") : "";
  if (user.empty() || user.size() > std::numeric_limits<std::int16_t>::max()) {
    return fail("give a name of 1 to {} bytes", std::numeric_limits<std::int16_t>::max());
  }
  return make_scram_credential(user, *mechanism, TRY(read_password(fields, mechanism->digest)));
}

}  // namespace

Result<UserScramCredentialRecord> parse_scram_option(std::string_view text) {
  return parse_credential(config::trim(text)).map_error([](const Error& error) {
    return Error{"--add-scram: " + error.message};
  });
}

}  // namespace keelson::tools
