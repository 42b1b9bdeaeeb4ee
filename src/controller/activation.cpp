#include "controller/activation.h"

#include <string>

#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/update_features.h"
#include "protocol/features.h"

namespace keelson::controller {
namespace {

std::int16_t level_in(std::span<const MetadataRecord> records, std::string_view name) {
  std::int16_t level = 0;
  for (const MetadataRecord& record : records) {
    const auto* feature = std::get_if<FeatureLevelRecord>(&record);
    if (feature != nullptr && feature->name == name) level = feature->feature_level;
  }
  return level;
}

void append_bootstrap(const Context& context, std::span<const MetadataRecord> bootstrap,
                      std::vector<MetadataRecord>& records) {
  const bool has_transactions =
      level_in(bootstrap, feature::metadata_version) >= level_of(MetadataVersion::transactions);
  if (has_transactions) records.emplace_back(BeginTransactionRecord{"Bootstrap records"});
  records.insert(records.end(), bootstrap.begin(), bootstrap.end());
  if (level_in(bootstrap, feature::eligible_leader_replicas) > 0) {
    records.emplace_back(cluster_min_isr_record(context.config));
  }
  if (has_transactions) records.emplace_back(EndTransactionRecord{});
}

}  // namespace

std::vector<MetadataRecord> activate(const Context& context,
                                     std::span<const MetadataRecord> bootstrap,
                                     bool transaction_open, const FencingTimes& fencing_times) {
  // We cannot know when the old leader last heard from them, so each gets a full session.
  context.sessions = BrokerSessions();
  const config::ControllerConfig& settings = context.config.controller;
  for (const auto& [id, broker] : context.image.brokers) {
    if (!broker.fenced) {
      context.sessions.touch(broker, context.now);
    } else if (settings.fast_fencing) {  // Nor which of them it fenced early.
      // An unclean election waits it all out, since no loss of records may rest on wall clocks.
      const Instant session_end = context.now + settings.broker_session_timeout;
      context.sessions.grant_grace(id, session_end,
                                   session_end - fencing_times.fenced_for(id, context.wall_time));
    }
  }

  std::vector<MetadataRecord> records;
  if (transaction_open) records.emplace_back(AbortTransactionRecord{"The leader changed"});
  if (!context.image.metadata_version()) {
    const MetadataRecord latest = FeatureLevelRecord{std::string(feature::metadata_version),
                                                     level_of(MetadataVersion::latest)};
    append_bootstrap(context, bootstrap.empty() ? std::span(&latest, 1) : bootstrap, records);
  }
  return records;
}

}  // namespace keelson::controller
