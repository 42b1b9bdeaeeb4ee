#include "server/metrics.h"

#include <cmath>

#include "base/version.h"
#include "metadata/census.h"

namespace keelson::server {
namespace {

// No label holds anybody else's text, so nothing needs escaping.
class Page {
 public:
  void prefix(std::string_view text) { prefix_ = text; }

  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("{}_{}", prefix_, name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }
  // `rest` is a suffix for the family's name, labels, or both.
  void value(std::string_view rest, const auto& number) {
    text_ += fmt::format("{}{} {}\n", name_, rest, number);
  }

  void gauge(std::string_view name, const auto& number, std::string_view help) {
    family(name, "gauge", help);
    value("", number);
  }

  void mean_and_max(std::string_view name, node::Recent::Summary recent, std::string_view help) {
    const bool has_any = recent.count > 0;
    gauge(fmt::format("{}_avg", name),
          has_any ? recent.sum / static_cast<double>(recent.count) : NAN, help);
    gauge(fmt::format("{}_max", name), has_any ? recent.max : NAN, help);
  }

  void histogram(std::string_view name, const node::Latencies& latencies, std::string_view help) {
    using Seconds = std::chrono::duration<double>;
    family(name, "histogram", help);
    std::int64_t count = 0;
    for (std::size_t index = 0; const Duration bound : node::Latencies::bounds) {
      count += latencies.counts.at(index++);
      value(fmt::format(R"(_bucket{{le="{}"}})", Seconds(bound).count()), count);
    }
    count += latencies.counts.back();
    value(R"(_bucket{le="+Inf"})", count);
    value("_sum", Seconds(latencies.sum).count());
    value("_count", count);
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  std::string_view prefix_;
  std::string name_;
  std::string text_;
};

std::int64_t applied_age_millis(const Sample& sample) {
  return std::max<std::int64_t>(0, to_millis(sample.wall_time - sample.applied.timestamp));
}

std::int64_t election_count(const node::Stats& stats) {
  std::int64_t count = 0;
  for (const std::int64_t of_cause : stats.elections_by_cause) count += of_cause;
  return count;
}

void add_controller(const Sample& sample, Page& page) {
  const metadata::Census census = metadata::take_census(sample.applied.timeline.stable());
  page.prefix("keelson");
  page.gauge("under_replicated_partitions", census.under_replicated,
             "Partitions with a leader and a replica that is out of sync.");
  page.prefix("kafka_controller_kafkacontroller");
  page.gauge("activecontrollercount", sample.leader == sample.self ? 1 : 0,
             "1 on the active controller.");
  page.gauge("activebrokercount", census.active_brokers, "Brokers that are not fenced.");
  page.gauge("fencedbrokercount", census.fenced_brokers, "Brokers that are fenced.");
  page.gauge("controlledshutdownbrokercount", census.stopping_brokers,
             "Brokers that are shutting down.");
  page.gauge("globaltopiccount", census.topics, "Topics.");
  page.gauge("globalpartitioncount", census.partitions, "Partitions.");
  page.gauge("offlinepartitionscount", census.offline, "Partitions without a leader.");
  page.gauge("preferredreplicaimbalancecount", census.without_preferred_leader,
             "Partitions that their first replica does not lead.");
  page.gauge("lastcommittedrecordoffset", sample.committed - 1,
             "The last record that is known to be committed.");
  page.gauge("lastappliedrecordoffset", sample.applied.end.offset - 1,
             "The last record that was replayed.");
  page.gauge("lastappliedrecordtimestamp", to_millis(sample.applied.timestamp),
             "When that record was written.");
  page.gauge("lastappliedrecordlagms", applied_age_millis(sample), "How long ago that was.");
  page.gauge("newactivecontrollerscount", election_count(sample.stats),
             "Elections that this process has seen.");
  page.gauge("eventqueueoperationsstartedcount", sample.stats.operations_started,
             "Operations that were queued for a decision.");
  page.gauge("eventqueueoperationstimedoutcount", sample.stats.operations_timed_out,
             "Those that waited too long.");
  // Alerts that were written for Kafka look for these two.
  page.gauge("metadataerrorcount", 0, "Always 0: a node that cannot replay a record stops.");
  page.gauge("timedoutbrokerheartbeatcount", 0, "Always 0: a heartbeat counts from its arrival.");
}

void add_broker(const Sample& sample, Page& page) {
  page.prefix("kafka_server_broker_metadata_metrics");
  page.gauge("last_applied_record_offset", sample.applied.end.offset - 1,
             "The last record that was replayed.");
  page.gauge("last_applied_record_timestamp", to_millis(sample.applied.timestamp),
             "When that record was written.");
  page.gauge("last_applied_record_lag_ms", applied_age_millis(sample), "How long ago that was.");
}

void add_raft(const Sample& sample, Page& page) {
  const node::Stats& stats = sample.stats;
  page.prefix("kafka_server_raft_metrics");
  page.family("current_state", "gauge", "The node's role in the quorum.");
  page.value(fmt::format(R"({{current_state="{}"}})", sample.role), 1);
  page.gauge("current_leader", or_minus_one(sample.leader), "The leader's id, or -1.");
  page.gauge("current_vote", sample.voted_for ? sample.voted_for->id : NodeId(-1),
             "Whom this node has voted for, or -1.");
  page.gauge("current_epoch", sample.epoch, "The quorum's epoch.");
  page.gauge("high_watermark", sample.committed, "The end of what is committed.");
  page.gauge("log_end_offset", sample.log_end.offset, "The end of this node's log.");
  page.gauge("log_end_epoch", sample.log_end.epoch, "The epoch of its last record.");
  page.gauge("number_of_voters", sample.voters.size(), "Voters.");
  if (sample.replicas)
    page.gauge("number_of_observers", sample.replicas->observers.size(),
               "Observers that fetch from this leader.");
  page.mean_and_max("commit_latency", stats.commits.millis.at(sample.now),
                    "Milliseconds from an append to its commit, in the last minute.");
  page.mean_and_max("election_latency", stats.failovers.millis.at(sample.now),
                    "Milliseconds without a leader, in the last minute.");
  page.gauge("append_records_rate", stats.records_appended.per_second(sample.now),
             "Records a second that this node wrote as leader.");
  page.gauge("fetch_records_rate", stats.records_fetched.per_second(sample.now),
             "Records a second that this node fetched.");
}

void add_loader_and_snapshots(const Sample& sample, Page& page) {
  const auto version = sample.applied.timeline.stable().metadata_version();
  page.prefix("kafka_server_metadataloader");
  page.gauge("currentcontrollerid", or_minus_one(sample.leader),
             "The active controller's id, or -1.");
  page.gauge("currentmetadataversion", version ? level_of(*version) : 0,
             "The level of metadata.version.");
  page.gauge("handleloadsnapshotcount", sample.stats.snapshots_loaded,
             "Snapshots that this process has loaded.");
  page.prefix("kafka_server_snapshotemitter");
  page.gauge("latestsnapshotgeneratedbytes", sample.stats.snapshot_bytes,
             "The size of the last snapshot that this process wrote.");
  page.gauge("latestsnapshotgeneratedagems",
             to_millis(sample.now - sample.stats.snapshot_written_at),
             "The time since then, or since it started.");
}

void add_replicas(const Sample& sample, const DescribeQuorumResponse::Partition& quorum,
                  Page& page) {
  const auto each = [&](auto measure) {
    for (const auto* replicas : {&quorum.current_voters, &quorum.observers}) {
      for (const DescribeQuorumResponse::Replica& replica : *replicas) {
        page.value(fmt::format(R"({{replica="{}",directory="{}",role="{}"}})", replica.replica_id,
                               replica.replica_directory_id,
                               replicas == &quorum.observers ? "observer" : "voter"),
                   measure(replica));
      }
    }
  };
  page.family("replica_lag_records", "gauge", "How far a replica's log is behind this leader's.");
  each([&](const auto& replica) {
    return sample.log_end.offset - std::max(replica.log_end_offset, Offset(0));
  });
  // One that has never caught up has been behind for as long as we have led.
  const auto& elections = sample.stats.latest_elections;
  const std::int64_t elected_at =
      to_millis(elections.empty() ? sample.wall_time : elections.front().at);
  page.family("replica_lag_seconds", "gauge",
              "The time since a replica last had all of this leader's log.");
  each([&](const auto& replica) {
    const std::int64_t millis =
        to_millis(sample.wall_time) - std::max(replica.last_caught_up_timestamp, elected_at);
    return static_cast<double>(std::max<std::int64_t>(0, millis)) / 1000;
  });
}

void add_own(const Sample& sample, Page& page) {
  page.prefix("keelson");
  page.family("build_info", "gauge",
              "The version of Keelson, and the Kafka release that it matches.");
  page.value(fmt::format(R"({{version="{}",kafka="{}"}})", software_version(), kafka_release), 1);
  page.gauge("ready", sample.why_not_ready ? 0 : 1, "1 if /readyz answers 200.");
  page.gauge("metadata_lag_records", sample.lag,
             "Committed records that this node has yet to replay.");
  page.family("elections_total", "counter",
              "Elections that this process has seen, by what became of the last leader.");
  for (std::size_t index = 0; const std::string_view cause : raft::Vacancy::cause_names) {
    page.value(fmt::format(R"({{cause="{}"}})", cause),
               sample.stats.elections_by_cause.at(index++));
  }
  page.histogram("commit_seconds", sample.stats.commits,
                 "From the leader's append of a batch to its commit.");
  page.histogram("sync_seconds", sample.stats.syncs, "Writing and syncing the metadata log.");
  page.histogram("failover_seconds", sample.stats.failovers,
                 "From the last sign of one leader, or the first of its end, to knowing the next.");
  if (sample.replicas) add_replicas(sample, *sample.replicas, page);
}

}  // namespace

std::string render_metrics(const Sample& sample) {
  Page page;
  if (sample.roles.controller) add_controller(sample, page);
  if (sample.roles.broker) add_broker(sample, page);
  add_raft(sample, page);
  add_loader_and_snapshots(sample, page);
  add_own(sample, page);
  return page.take();
}

}  // namespace keelson::server
