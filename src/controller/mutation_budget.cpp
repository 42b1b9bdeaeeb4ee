#include "controller/mutation_budget.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "config/node_config.h"
#include "controller/mutation_quotas.h"

namespace keelson::controller {
namespace {

// How a quota's entity may refer to a user or a client id, from the most specific way.
enum class Mention { by_name, by_default, not_at_all };
constexpr std::array mentions{Mention::by_name, Mention::by_default, Mention::not_at_all};

struct Quota {
  double rate;
  MutationQuotas::Sharers sharers;
};

// Returns the name, if it then has a bucket to itself.
std::optional<std::string> mention(metadata::QuotaEntity& entity, const std::string& type,
                                   const std::string& name, Mention how) {
  if (how == Mention::not_at_all) return {};
  entity.names[type] = how == Mention::by_name ? std::optional(name) : std::nullopt;
  return name;
}

std::optional<Quota> find_quota(const metadata::Image& image, const security::Caller& caller) {
  if (image.client_quotas.empty()) return {};
  for (const Mention user : mentions) {
    for (const Mention client : mentions) {
      metadata::QuotaEntity entity;
      MutationQuotas::Sharers sharers{mention(entity, "user", caller.principal.name, user),
                                      mention(entity, "client-id", caller.client_id, client)};
      const metadata::QuotaValues* values = image.client_quotas.find(entity);
      if (values == nullptr) continue;
      const auto rate = values->find("controller_mutation_rate");
      if (rate != values->end()) return Quota{rate->second, std::move(sharers)};
    }
  }
  return {};
}

}  // namespace

MutationBudget::MutationBudget(const Context& context, Version strict_from)
    : strict_(context.api_version >= strict_from) {
  const std::optional<Quota> quota = find_quota(context.image, context.caller);
  if (!quota) return;
  const std::chrono::duration<double> window = context.config.controller.mutation_quota_window;
  rate_ = quota->rate;
  tokens_ =
      &context.mutation_quotas.tokens(quota->sharers, rate_, rate_ * window.count(), context.now);
}

ApiResult<> MutationBudget::spend(std::int32_t partitions) {
  if (tokens_ == nullptr) return {};
  if (strict_ && *tokens_ < 0) {
    throttle();
    return fail(ErrorCode::throttling_quota_exceeded,
                "The controller_mutation_rate quota is used up; try again in {} ms.",
                throttle_time_ms_);
  }
  *tokens_ -= partitions;
  if (!strict_ && *tokens_ < 0) throttle();
  return {};
}

void MutationBudget::throttle() {
  constexpr double longest = std::numeric_limits<std::int32_t>::max();
  const double repaid_in_ms = std::round(-*tokens_ / rate_ * 1000);
  throttle_time_ms_ = static_cast<std::int32_t>(std::clamp(repaid_in_ms, 0.0, longest));
}

}  // namespace keelson::controller
