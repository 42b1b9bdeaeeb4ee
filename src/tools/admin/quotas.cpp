#include "tools/admin/quotas.h"

#include <absl/strings/numbers.h>
#include <fmt/ostream.h>

#include "base/text.h"
#include "protocol/java_decimal.h"
#include "protocol/security_messages.h"
#include "security/scram.h"
#include "tools/admin/java_order.h"

namespace keelson::tools {
namespace {

using client::check_outcome;

struct EntityType {
  std::string_view flag;
  std::string_view on_the_wire;
  std::string_view in_words;
};
constexpr std::array<EntityType, 3> entity_types{{{"users", "user", "user-principal"},
                                                  {"clients", "client-id", "client-id"},
                                                  {"ips", "ip", "ip"}}};

Catalog::QuotaFilter quota_filter_for(const std::vector<ConfigEntity>& entities) {
  Catalog::QuotaFilter filter;
  for (const auto& [type, name] : entities)
    filter.emplace(std::ranges::find(entity_types, type, &EntityType::flag)->on_the_wire, name);
  return filter;
}

bool is_about_users(const std::vector<ConfigEntity>& entities) {
  return entities.size() == 1 && entities[0].type == "users" && entities[0].name != "";
}

void print_quota(Catalog::Quota quota, std::ostream& out) {
  std::vector<std::string> names;
  for (const EntityType& type : entity_types) {
    const auto part =
        std::ranges::find(quota.entity, type.on_the_wire, &QuotaEntityPart::entity_type);
    if (part == quota.entity.end()) continue;
    names.push_back(part->entity_name ? fmt::format("{} '{}'", type.in_words, *part->entity_name)
                                      : fmt::format("the default {}", type.in_words));
  }
  const std::size_t count = quota.values.size();
  order_as_java(quota.values, java_buckets(count, count),
                [](const auto& value) { return java_hash(value.key); });
  std::vector<std::string> values;
  for (const auto& [key, value] : quota.values) values.push_back(key + '=' + java_decimal(value));
  fmt::print(out, "Quota configs for {} are {}\n", fmt::join(names, ", "), fmt::join(values, ", "));
}

Result<> describe_passwords(Catalog& catalog, const std::optional<std::string>& user,
                            std::ostream& out) {
  const auto response = TRY(catalog.passwords(user));
  TRY(check_outcome(response, "describe the SCRAM users"));
  for (const auto& outcome : response.results) {
    if (outcome.error_code == ErrorCode::resource_not_found) continue;
    TRY(check_outcome(outcome, "describe the user {}", quote(outcome.user)));
    std::vector<std::string> parts;
    for (const auto& [mechanism, iterations] : outcome.credential_infos) {
      parts.push_back(
          fmt::format("{}=iterations={}", security::scram_mechanism_name(mechanism), iterations));
    }
    fmt::print(out, "SCRAM credential configs for user-principal '{}' are {}\n", outcome.user,
               fmt::join(parts, ", "));
  }
  return {};
}

Result<AlterUserScramCredentialsRequest::Upsertion> salt_password(
    const std::string& user, const security::ScramMechanism& mechanism, std::string_view text) {
  std::optional<std::int32_t> iterations = -1;
  if (const std::size_t comma = text.find(',');
      comma != std::string_view::npos && text.starts_with("iterations=")) {
    iterations = parse_integer<std::int32_t>(text.substr(0, comma).substr(text.find('=') + 1));
    text.remove_prefix(comma + 1);
  }
  if (!iterations || !skip(text, "password="))
    return fail(
        "write it as {}=[iterations=8192,password=SECRET], where iterations may be left out",
        mechanism.name);
  if (iterations == -1) iterations = security::scram_iterations_min;
  if (const ApiResult<> fit = security::check_scram_iterations(*iterations); !fit)
    return fail("{}", fit.error().message);
  const Bytes salt = security::unguessable_bytes(24);
  return AlterUserScramCredentialsRequest::Upsertion{
      user, mechanism.code, *iterations, salt,
      security::pbkdf2(mechanism.digest, text, salt, *iterations)};
}

Result<> alter_passwords(client::Admin& admin, const std::string& user,
                         const ConfigChanges& changes) {
  for (const auto& [key, value] : changes) {
    if (security::find_scram_mechanism(key) == nullptr)
      return fail("a password and {} cannot change in one command", quote(key));
  }
  // A request may name a user only once.
  std::vector<AlterUserScramCredentialsRequest> requests;
  for (const auto& [key, value] : changes) {
    const security::ScramMechanism& mechanism = *security::find_scram_mechanism(key);
    AlterUserScramCredentialsRequest& request = requests.emplace_back();
    if (value) request.upsertions.push_back(TRY(salt_password(user, mechanism, *value)));
    if (!value) request.deletions.push_back({user, mechanism.code});
  }
  for (const auto& request : requests) {
    for (const auto& outcome : TRY(admin.call(request)).results)
      TRY(check_outcome(outcome, "change the password of {}", quote(user)));
  }
  return {};
}

}  // namespace

bool is_quota_entity_type(std::string_view type) {
  return std::ranges::count(entity_types, type, &EntityType::flag) > 0;
}

Result<> describe_quotas_and_users(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                                   std::ostream& out) {
  Catalog catalog(admin);
  // The built-in broker has users, but no quotas.
  if (!is_about_users(entities) || admin.asks_controllers() ||
      TRY(admin.offers(DescribeClientQuotasRequest::schema))) {
    std::vector<Catalog::Quota> quotas = TRY(catalog.quotas(quota_filter_for(entities)));
    order_as_java(quotas, java_buckets(quotas.size(), quotas.size()),
                  [](const Catalog::Quota& quota) {
                    std::uint32_t hash = 31;
                    for (const auto& [type, name] : quota.entity)
                      hash += java_hash(type) ^ java_hash(name.value_or(""));
                    return hash;
                  });
    for (const Catalog::Quota& quota : quotas) print_quota(quota, out);
  }
  return is_about_users(entities) ? describe_passwords(catalog, entities[0].name, out) : Result<>();
}

Result<> alter_quotas_or_user(client::Admin& admin, const std::vector<ConfigEntity>& entities,
                              const ConfigChanges& changes) {
  const auto is_password = [](const auto& change) {
    return security::find_scram_mechanism(change.first) != nullptr;
  };
  if (std::ranges::any_of(changes, is_password)) {
    if (!is_about_users(entities))
      return fail("only a user with a name, and with no client, can have a password");
    return alter_passwords(admin, entities[0].name.value(), changes);
  }

  if (!admin.asks_controllers() && !TRY(admin.offers(AlterClientQuotasRequest::schema)))
    return fail(
        "this broker has no client quotas; to store one anyway, use --bootstrap-controller");
  AlterClientQuotasRequest request{.entries = {{}}};
  auto& entry = request.entries[0];
  for (const auto& [type, name] : quota_filter_for(entities))
    entry.entity.push_back({type, name == "" ? std::nullopt : name});
  for (const auto& [key, text] : changes) {
    double value = 0;
    if (text && !absl::SimpleAtod(*text, &value))
      return fail("the quota {} needs a number", quote(key));
    entry.ops.push_back({key, value, !text});
  }
  for (const auto& outcome : TRY(admin.call(request)).entries)
    TRY(check_outcome(outcome, "change the quotas"));
  return {};
}

}  // namespace keelson::tools
