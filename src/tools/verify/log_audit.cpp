#include "tools/verify/log_audit.h"

#include <algorithm>
#include <optional>
#include <span>

#include "metadata/replay.h"
#include "metadata/timeline.h"
#include "storage/file_names.h"
#include "tools/metadata/stored_log.h"
#include "tools/verify/image_difference.h"

namespace keelson::tools {
namespace {

using metadata::Image;
using storage::Survey;

constexpr std::size_t differences_told_max = 20;

class Audit {
 public:
  Audit(storage::Disk& disk, const Survey& found, Findings& findings)
      : disk_(disk), found_(found), findings_(findings), snapshots_ahead_(found.snapshots) {
    if (found.start == Offset(0)) timeline_.emplace();
  }

  Result<> run() {
    const auto pass_batch = [this](const RecordBatch& batch) -> Result<bool> {
      pass_snapshots_up_to(batch.base_offset());
      if (timeline_ && !batch.is_control()) replay(batch);
      return true;
    };
    TRY(for_each_sound_batch(disk_, found_, Offset(0), pass_batch));
    pass_snapshots_up_to(found_.end);
    if (timeline_) summarize(timeline_->stable());
    return {};
  }

 private:
  void pass_snapshots_up_to(Offset offset) {
    while (!snapshots_ahead_.empty() && snapshots_ahead_.front().id.offset <= offset) {
      const LogEnd id = snapshots_ahead_.front().id;
      snapshots_ahead_ = snapshots_ahead_.subspan(1);
      if (id != storage::zero_snapshot && id.offset >= found_.start) pass_snapshot(id);
    }
  }

  void pass_snapshot(LogEnd id) {
    const std::string name = storage::snapshot_name(id);
    Image image;
    if (const Result<> loaded = load(id, image); !loaded) {
      return lose_track(image, fmt::format("{}: {}", name, loaded.error().message));
    }
    if (timeline_) {
      compare(name, without_leftovers(image));
    } else {
      findings_.facts.push_back(name + " loads; there is no replay of what led to it to compare.");
    }
    timeline_.emplace(std::move(image));
    deleted_configs_.clear();
  }

  Result<> load(LogEnd id, Image& image) {
    auto reader =
        TRY(storage::SnapshotReader::open(disk_, found_.directory / storage::snapshot_name(id)));
    while (const auto batch = TRY(reader.next())) {
      for (const MetadataRecord& record : TRY(decode_metadata_batch(*batch))) {
        TRY(metadata::replay(image, record, id.offset - 1));
      }
    }
    return {};
  }

  void note(const RemoveTopicRecord& removal) {
    const Image& image = timeline_->latest();
    const metadata::Topic* topic = image.topics.find(removal.topic_id);
    if (topic == nullptr) return;
    const metadata::ConfigResource resource{metadata::ConfigResourceType::topic, topic->name};
    if (const auto* values = image.configs.find(resource)) {
      deleted_configs_.emplace_back(resource, *values);
    }
  }

  // When Kafka replays a topic's configs and its deletion in one go, as at a start, the configs
  // stay in its snapshots. A later topic of that name then seems to have them.
  [[nodiscard]] Image without_leftovers(Image snapshot) const {
    for (const auto& [resource, values] : deleted_configs_) {
      for (const auto& [key, value] : values) {
        const std::string* written = snapshot.config(resource, key);
        if (written != nullptr && *written == value &&
            timeline_->stable().config(resource, key) == nullptr) {
          snapshot.configs.edit(resource).erase(key);
        }
      }
    }
    return snapshot;
  }

  void compare(const std::string& name, const Image& snapshot) {
    const std::vector<std::string> lines = differences(timeline_->stable(), snapshot);
    if (lines.empty()) findings_.facts.push_back(name + " matches the replayed log.");
    const std::size_t told = std::min(lines.size(), differences_told_max);
    for (const std::string& line : std::span(lines).first(told)) {
      findings_.obstacles.push_back(fmt::format("{}: {}", name, line));
    }
    if (told < lines.size()) {
      findings_.obstacles.push_back(
          fmt::format("{}: {} more differences", name, lines.size() - told));
    }
  }

  void replay(const RecordBatch& batch) {
    const auto apply = [&](const std::vector<MetadataRecord>& records) -> Result<> {
      Offset offset = batch.base_offset();
      for (const MetadataRecord& record : records) {
        if (const auto* removal = std::get_if<RemoveTopicRecord>(&record)) note(*removal);
        TRY(timeline_->apply(record, offset));
        offset = offset + 1;
      }
      return {};
    };
    const Result<> replayed = decode_metadata_batch(batch).and_then(apply);
    if (!replayed) lose_track(timeline_->latest(), replayed.error().message);
  }

  // A cluster may have begun below the levels that we know. No start reads that part again once a
  // snapshot covers it.
  void lose_track(const Image& so_far, std::string fault) {
    const bool is_history = !so_far.metadata_version() && !snapshots_ahead_.empty();
    if (is_history) {
      findings_.facts.push_back("Passed over what a later snapshot covers: " + fault);
    } else {
      findings_.obstacles.push_back(std::move(fault));
    }
    timeline_.reset();
  }

  void summarize(const Image& image) {
    const auto version = image.metadata_version();
    findings_.facts.push_back(fmt::format(
        "The log replays to offset {}: metadata.version {}, brokers {}, topics {}, ACLs {}.",
        found_.end, version ? to_string(*version) : "not yet set", image.brokers.size(),
        image.topics.size(), image.acls.size()));
  }

  storage::Disk& disk_;
  const Survey& found_;
  Findings& findings_;
  std::span<const Survey::Snapshot> snapshots_ahead_;
  std::optional<metadata::Timeline> timeline_;  // Empty until the next snapshot gives us a state.
  // Of the topics that were deleted since the last snapshot.
  std::vector<std::pair<metadata::ConfigResource, metadata::ConfigValues>> deleted_configs_;
};

}  // namespace

void audit_log(storage::Disk& disk, const Survey& found, Findings& findings) {
  findings.passes(Audit(disk, found, findings).run());
}

}  // namespace keelson::tools
