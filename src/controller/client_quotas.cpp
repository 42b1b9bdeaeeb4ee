#include "controller/client_quotas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "base/text.h"
#include "controller/atomic_batch.h"
#include "controller/request_items.h"
#include "security/ip_address.h"

namespace keelson::controller {
namespace {

using Wanted = AlterClientQuotasRequest::Entry;
using Op = AlterClientQuotasRequest::Op;
using metadata::QuotaEntity;

constexpr ErrorCode invalid = ErrorCode::invalid_request;

struct QuotaKey {
  std::string_view name;
  bool is_for_ip;
  bool is_whole;
  double highest;
};

template <class T>
constexpr auto largest = static_cast<double>(std::numeric_limits<T>::max());

constexpr std::array<QuotaKey, 5> quota_keys = {{
    {"producer_byte_rate", false, true, largest<std::int64_t>},
    {"consumer_byte_rate", false, true, largest<std::int64_t>},
    {"request_percentage", false, false, largest<double>},
    {"controller_mutation_rate", false, false, largest<double>},
    {"connection_creation_rate", true, true, largest<std::int32_t>},
}};

QuotaEntity entity_of(const Wanted& wanted) { return QuotaEntity::from_parts(wanted.entity); }

ApiResult<> check_entity(const QuotaEntity& entity) {
  if (entity.names.empty() || (entity.names.contains("ip") && entity.names.size() > 1)) {
    return fail(invalid, "A quota is for a user, a client-id, one of each, or an ip alone.");
  }
  for (const auto& [type, name] : entity.names) {
    if (type != "user" && type != "client-id" && type != "ip") {
      return fail(invalid, "{} has no quotas; use user, client-id or ip.", quote(type));
    }
    if (name == "") return fail(invalid, "The {} is empty; leave it null for the default.", type);
    // Kafka would look a host name up, which could stall the controller for seconds.
    if (type == "ip" && name && !security::IpAddress::parse(*name)) {
      return fail(invalid, "{} is not an IP address; give the address, not a name.", quote(*name));
    }
  }
  return {};
}

ApiResult<> check_value(const Op& op, bool is_for_ip) {
  const auto* const key = std::ranges::find(quota_keys, op.key, &QuotaKey::name);
  if (key == quota_keys.end() || key->is_for_ip != is_for_ip) {
    return fail(invalid, "{} is not a quota for {}.", quote(op.key),
                is_for_ip ? "an ip" : "a user or a client-id");
  }
  if (std::isnan(op.value) || op.value <= 0 || op.value > key->highest) {
    return fail(invalid, "{} must be above 0 and at most {}.", key->name, key->highest);
  }
  constexpr double tolerance = 1e-6;
  if (key->is_whole && op.value - std::floor(op.value) > tolerance) {
    return fail(invalid, "{} must be a whole number.", key->name);
  }
  return {};
}

bool changes_anything(const metadata::QuotaValues* current, const Op& op) {
  if (current == nullptr) return !op.remove;
  const auto old = current->find(op.key);
  return old == current->end() ? !op.remove : op.remove || old->second != op.value;
}

ApiResult<> alter_entity(const metadata::Image& image, const Wanted& wanted, bool is_repeated,
                         AtomicBatch& batch) {
  const QuotaEntity entity = entity_of(wanted);
  const metadata::QuotaValues* current = image.client_quotas.find(entity);
  // Kafka may have stored an entity that we would refuse.
  if (current == nullptr || !std::ranges::all_of(wanted.ops, &Op::remove))
    TRY(check_entity(entity));
  TRY(check_not_repeated(is_repeated));
  std::set<std::string_view> keys;
  for (const Op& op : wanted.ops) {
    TRY(check_not_repeated(!keys.insert(op.key).second));
    if (!op.remove) TRY(check_value(op, entity.names.contains("ip")));
  }

  for (const Op& op : wanted.ops) {
    if (!changes_anything(current, op)) continue;
    batch.add(ClientQuotaRecord{entity.to_parts(), op.key, op.remove ? 0 : op.value, op.remove});
  }
  return {};
}

}  // namespace

Decision<AlterClientQuotasResponse> decide(const Context& context,
                                           const AlterClientQuotasRequest& request) {
  AtomicBatch batch;
  AlterClientQuotasResponse response;
  for_each_distinct(request.entries, entity_of, [&](const Wanted& wanted, bool is_repeated) {
    const ApiResult<> result = alter_entity(context.image, wanted, is_repeated, batch);
    response.entries.push_back(with_result(
        AlterClientQuotasResponse::Entry{.entity = entity_of(wanted).to_parts()}, result));
  });
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
  return {batch.take(request.validate_only), std::move(response)};
}

AlterClientQuotasResponse refuse(const AlterClientQuotasRequest& request, const ApiError& error) {
  AlterClientQuotasResponse response;
  for (const Wanted& wanted : request.entries) {
    response.entries.push_back({error.code, error.message, wanted.entity});
  }
  return response;
}

}  // namespace keelson::controller
