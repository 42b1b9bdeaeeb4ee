#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include <absl/functional/function_ref.h>

#include "base/random.h"
#include "broker/group/group.h"
#include "broker/group/journal.h"

namespace keelson::broker {

// The groups that one partition of __consumer_offsets holds, and their committed offsets. It shows
// all that it has appended, so an answer that rests on it must wait for when_committed().
class Shard final : private Group::Host {
 public:
  struct TopicPartition {
    std::string topic;
    std::int32_t index;

    auto operator<=>(const TopicPartition&) const = default;
  };
  using Offsets = std::map<TopicPartition, OffsetCommitValue>;
  struct Entry {
    std::shared_ptr<Group> group;
    Offsets offsets;
  };
  // Whether the topic that an offset was committed for still exists.
  using TopicCheck = absl::FunctionRef<bool(const std::string& name, Uuid id)>;

  Shard(const config::GroupConfig& config, Loop& loop, Journal& journal, Random random)
      : config_(config), loop_(loop), journal_(journal), random_(random) {}
  ~Shard() override;

  // For each record of the journal. One of a kind that we do not know is passed over.
  void replay(ByteView key, std::optional<ByteView> value);
  // Sessions count from here.
  void finish_replay();

  [[nodiscard]] const std::map<std::string, Entry>& groups() const { return groups_; }
  // Null if there is no such group.
  [[nodiscard]] const Entry* find(const std::string& id) const;
  Group& find_or_create(const std::string& id) { return *entry_for(id).group; }

  [[nodiscard]] ErrorCode commit(const std::string& id, const Offsets& offsets);
  [[nodiscard]] ErrorCode delete_offsets(const std::string& id,
                                         std::span<const TopicPartition> partitions);
  [[nodiscard]] ErrorCode delete_group(const std::string& id);
  // Drops offsets that are past offsets.retention.minutes or whose topics are gone, and the groups
  // that are then left with nothing.
  void expire(TopicCheck exists);

  void when_committed(Callback<ErrorCode> done) { journal_.when_committed(std::move(done)); }

 private:
  void store(const std::string& group, const GroupMetadataValue& value,
             Callback<ErrorCode> done) override;
  Uuid new_id() override { return Uuid::random(random_); }

  Entry& entry_for(const std::string& id);
  [[nodiscard]] std::vector<TopicPartition> expired_offsets(const Entry& entry,
                                                            TopicCheck exists) const;

  const config::GroupConfig& config_;
  Loop& loop_;
  Journal& journal_;
  Random random_;
  std::map<std::string, Entry> groups_;
  std::map<std::string, GroupMetadataValue> replayed_;
};

}  // namespace keelson::broker
