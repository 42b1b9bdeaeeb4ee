#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/uuid.h"
#include "metadata/partition_table.h"
#include "metadata/persistent_map.h"

namespace keelson::metadata {

struct Topic {
  Uuid id;
  std::string name;
  PartitionTable partitions;

  bool operator==(const Topic&) const = default;
};

// Metric names do not tell '.' from '_', so topics with the same folded name collide.
std::string fold_topic_name(std::string_view name);

// Iterates as (id, topic).
class Topics {
 public:
  [[nodiscard]] std::size_t size() const { return by_id_.size(); }
  [[nodiscard]] auto begin() const { return by_id_.begin(); }
  [[nodiscard]] auto end() const { return by_id_.end(); }

  [[nodiscard]] const Topic* find(const Uuid& id) const { return by_id_.find(id); }
  [[nodiscard]] const Topic* find(std::string_view name) const;
  // A topic of another name that collides with this one.
  [[nodiscard]] const Topic* find_collision(std::string_view name) const;

  // The name must be free. A topic with the same id is replaced.
  void add(const Uuid& id, const std::string& name);
  void erase(const Uuid& id);
  // Null if there is no such topic.
  PartitionTable* edit_partitions(const Uuid& id) {
    Topic* topic = by_id_.find_to_edit(id);
    return topic != nullptr ? &topic->partitions : nullptr;
  }

  bool operator==(const Topics& other) const { return by_id_ == other.by_id_; }

 private:
  PersistentMap<Uuid, Topic> by_id_;
  PersistentMap<std::string, Uuid> ids_;
  // The names with a dot, by folded name. Any other name is its own folded name.
  PersistentMap<std::string, std::set<std::string>> dotted_names_;
};

}  // namespace keelson::metadata
