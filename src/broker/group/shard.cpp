#include "broker/group/shard.h"

#include "base/log.h"
#include "base/text.h"
#include "protocol/reader.h"
#include "protocol/writer.h"

namespace keelson::broker {
namespace {

// A key starts with its type, and a value with its version.
template <class Data>
Bytes encode_after(std::int16_t prefix, const Data& data, Version version) {
  Writer out;
  out.integer(prefix);
  out.message(data, version);
  return out.take();
}

template <class Key>
Bytes encode_key(const Key& key) {
  return encode_after(Key::schema.id, key, 0);
}

template <class Value>
Bytes encode_value(const Value& value) {
  return encode_after(Value::schema.versions.max, value, Value::schema.versions.max);
}

template <class Value>
Result<Value> decode_value(ByteView bytes) {
  Reader in(bytes);
  return in.message<Value>(in.integer<Version>());
}

Bytes offset_key(const std::string& group, const Shard::TopicPartition& partition) {
  return encode_key(OffsetCommitKey{group, partition.topic, partition.index});
}

}  // namespace

Shard::~Shard() {
  for (const auto& [id, entry] : groups_) entry.group->abandon();
}

void Shard::replay(ByteView key, std::optional<ByteView> value) {
  const auto apply = [&]<class Map>(Map& map, const typename Map::key_type& name) -> Result<> {
    if (value) {
      auto decoded = TRY(decode_value<typename Map::mapped_type>(*value));
      map[name] = std::move(decoded);
    } else {
      map.erase(name);
    }
    return {};
  };
  Reader in(key);
  const auto type = in.integer<std::int16_t>();
  Result<> applied;
  if (type == GroupMetadataKey::schema.id) {
    applied = in.message<GroupMetadataKey>(0).and_then(
        [&](const auto& named) { return apply(replayed_, named.group); });
  } else if (type == 0 || type == OffsetCommitKey::schema.id) {  // The older has the same fields.
    applied = in.message<OffsetCommitKey>(0).and_then([&](const auto& named) {
      return apply(entry_for(named.group).offsets, {named.topic, named.partition});
    });
  }
  if (!applied)
    log::warn("Passing over a record of __consumer_offsets: {}", applied.error().message);
}

void Shard::finish_replay() {
  std::erase_if(groups_, [](const auto& entry) { return entry.second.offsets.empty(); });
  for (const auto& [id, value] : std::exchange(replayed_, {})) find_or_create(id).restore(value);
}

const Shard::Entry* Shard::find(const std::string& id) const {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

Shard::Entry& Shard::entry_for(const std::string& id) {
  Entry& entry = groups_[id];
  Group::Host& host = *this;
  if (!entry.group) entry.group = std::make_shared<Group>(id, config_, loop_, host);
  return entry;
}

void Shard::store(const std::string& group, const GroupMetadataValue& value,
                  Callback<ErrorCode> done) {
  const Journal::Entry entry{encode_key(GroupMetadataKey{group}), encode_value(value)};
  ErrorCode error = journal_.append({&entry, 1});
  if (error == ErrorCode::none) return journal_.when_committed(std::move(done));
  if (error == ErrorCode::invalid_commit_offset_size) {
    log::error("Group {} is too large to store; raise max.message.bytes of __consumer_offsets",
               quote(group));
    error = ErrorCode::unknown_server_error;
  }
  loop_.post([error, done = std::move(done)]() mutable { done(error); });
}

ErrorCode Shard::commit(const std::string& id, const Offsets& offsets) {
  std::vector<Journal::Entry> entries;
  for (const auto& [partition, value] : offsets)
    entries.push_back({offset_key(id, partition), encode_value(value)});
  if (const ErrorCode error = journal_.append(entries); error != ErrorCode::none) return error;
  for (const auto& [partition, value] : offsets) entry_for(id).offsets[partition] = value;
  return ErrorCode::none;
}

ErrorCode Shard::delete_offsets(const std::string& id, std::span<const TopicPartition> partitions) {
  Offsets& offsets = groups_.at(id).offsets;
  std::vector<Journal::Entry> tombstones;
  for (const TopicPartition& partition : partitions) {
    if (offsets.contains(partition)) tombstones.push_back({offset_key(id, partition)});
  }
  if (const ErrorCode error = journal_.append(tombstones); error != ErrorCode::none) return error;
  for (const TopicPartition& partition : partitions) offsets.erase(partition);
  return ErrorCode::none;
}

ErrorCode Shard::delete_group(const std::string& id) {
  const Entry* entry = find(id);
  if (entry == nullptr) return ErrorCode::group_id_not_found;
  if (entry->group->state() != Group::State::empty) return ErrorCode::non_empty_group;
  std::vector<Journal::Entry> tombstones;
  for (const auto& [partition, value] : entry->offsets)
    tombstones.push_back({offset_key(id, partition)});
  tombstones.push_back({encode_key(GroupMetadataKey{id})});
  const ErrorCode error = journal_.append(tombstones);
  if (error == ErrorCode::none) groups_.erase(id);
  return error;
}

// An offset is kept while a member may still need it, and then for the retention (KIP-211).
std::vector<Shard::TopicPartition> Shard::expired_offsets(const Entry& entry,
                                                          TopicCheck exists) const {
  const Group& group = *entry.group;
  const bool is_empty = group.state() == Group::State::empty;
  const auto subscribed =
      is_empty || group.state() == Group::State::stable ? group.subscribed_topics() : std::nullopt;
  const std::int64_t horizon = to_millis(loop_.wall_time()) - to_millis(config_.offsets_retention);
  const bool was_in_use = is_empty && to_millis(group.changed_at().value_or(Timestamp())) > horizon;

  std::vector<TopicPartition> expired;
  for (const auto& [partition, value] : entry.offsets) {
    const bool is_needed = was_in_use || value.commit_timestamp > horizon || !subscribed ||
                           subscribed->contains(partition.topic);
    if (!is_needed || !exists(partition.topic, value.topic_id)) expired.push_back(partition);
  }
  return expired;
}

void Shard::expire(TopicCheck exists) {
  std::vector<std::string> deserted;
  for (const auto& [id, entry] : groups_) {
    if (delete_offsets(id, expired_offsets(entry, exists)) != ErrorCode::none) return;
    if (entry.offsets.empty() && entry.group->is_deserted()) deserted.push_back(id);
  }
  for (const std::string& id : deserted) {
    if (delete_group(id) != ErrorCode::none) return;
  }
}

}  // namespace keelson::broker
