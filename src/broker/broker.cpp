#include "broker/broker.h"

#include "base/log.h"
#include "config/values.h"

namespace keelson::broker {
namespace {

bool has_every_registered_directory(const Context& context) {
  const metadata::Broker* last = context.image().brokers.find(context.self());
  std::set<Uuid> present;
  for (const auto& [path, id] : context.identity.log_dirs) present.insert(id);
  return last == nullptr || std::ranges::includes(present, last->log_dirs);
}

Duration producer_id_expiration(const Context& context) {
  for (const std::string& node : {fmt::to_string(context.self().value), std::string()}) {
    const std::string* value = context.image().config({metadata::ConfigResourceType::broker, node},
                                                      "producer.id.expiration.ms");
    if (value == nullptr) continue;
    if (const auto millis = config::parse_in_range(config::trim(*value), 1, INT32_MAX))
      return Milliseconds(*millis);
  }
  return context.config.broker.upkeep.producer_id_expiration;
}

}  // namespace

Broker::Broker(Environment environment, config::NodeConfig config, Identity identity, Random random,
               Task on_ready)
    : environment_(std::move(environment)),
      config_(std::move(config)),
      identity_(std::move(identity)),
      logs_(environment_, identity_, config_.broker.upkeep, Random(random())),
      coordinator_(context_, replicas_, Random(random())),
      lifecycle_(context_, [this] { advance(); }),
      on_ready_(std::move(on_ready)) {
  logs_.load([this] {
    phase_ = Phase::loaded;
    on_loaded_ ? close(std::move(on_loaded_)) : advance();
  });
}

void Broker::on_metadata(Metadata metadata) {
  if (phase_ < Phase::running)
    removed_while_away_.insert(metadata.removed_topics.begin(), metadata.removed_topics.end());
  context_.metadata = std::move(metadata);
  logs_.expire_producers_after(producer_id_expiration(context_));
  if (const std::optional<Address>& controller = context_.metadata.controller) {
    has_controller_ = true;
    lifecycle_.aim(*controller);
    replicas_.aim(*controller);
    forwarder_.aim(*controller);
    producer_ids_.aim(*controller);
  }
  advance();
  context_.waitlist.raise(context_.on_metadata);
}

void Broker::advance() {
  if (phase_ == Phase::loaded && has_controller_) begin();
  if (phase_ != Phase::running) return;

  // Before its own registration, the roles in the metadata are those of an earlier process, which
  // may have had records that this one lacks.
  const metadata::Broker* own = context_.registration();
  if (own == nullptr) {
    replicas_.stand_down();
    return coordinator_.follow_leaderships();
  }
  if (!environment_.must(replicas_.apply())) return;
  coordinator_.follow_leaderships();
  lifecycle_.on_metadata();
  producer_ids_.stock_up();
  if (on_ready_ && !own->fenced) std::exchange(on_ready_, nullptr)();
}

void Broker::begin() {
  phase_ = Phase::running;
  // That the metadata lacks a partition is no proof of its deletion: it may be from a backup.
  const auto is_explained = [&, removed = std::exchange(removed_while_away_, {})](PartitionId id) {
    return replicas_.is_assigned(id) || removed.contains(id.topic);
  };
  if (!environment_.must(logs_.remove_unless(is_explained, LogDirectory::Fate::stray))) return;

  std::optional<BrokerEpoch> clean_epoch = logs_.clean_epoch();
  if (clean_epoch && !has_every_registered_directory(context_)) {
    log::warn("A directory has been taken out of log.dirs, so the broker starts as after a crash");
    clean_epoch.reset();
  }
  lifecycle_.start(clean_epoch);
}

void Broker::shut_down(Task done) {
  on_ready_ = nullptr;
  if (phase_ == Phase::loading) {
    on_loaded_ = std::move(done);
  } else {
    lifecycle_.stop([this, done = std::move(done)]() mutable { close(std::move(done)); });
  }
}

void Broker::close(Task done) {
  const bool has_begun = std::exchange(phase_, Phase::closing) == Phase::running;
  replicas_.stand_down();
  coordinator_.follow_leaderships();
  logs_.close(has_begun ? lifecycle_.clean_epoch() : logs_.clean_epoch(), std::move(done));
}

}  // namespace keelson::broker
