#include "metadata/topics.h"

#include <algorithm>

namespace keelson::metadata {

std::string fold_topic_name(std::string_view name) {
  std::string folded(name);
  std::ranges::replace(folded, '.', '_');
  return folded;
}

const Topic* Topics::find(std::string_view name) const {
  const Uuid* id = ids_.find(name);
  return id != nullptr ? find(*id) : nullptr;
}

const Topic* Topics::find_collision(std::string_view name) const {
  const std::string folded = fold_topic_name(name);
  if (const auto* dotted = dotted_names_.find(folded)) {
    for (const std::string& other : *dotted) {
      if (other != name) return find(other);
    }
  }
  return folded != name ? find(folded) : nullptr;
}

void Topics::add(const Uuid& id, const std::string& name) {
  erase(id);
  by_id_.edit(id) = Topic{.id = id, .name = name};
  ids_.edit(name) = id;
  if (const std::string folded = fold_topic_name(name); folded != name) {
    dotted_names_.edit(folded).insert(name);
  }
}

void Topics::erase(const Uuid& id) {
  const Topic* topic = find(id);
  if (topic == nullptr) return;
  if (const std::string folded = fold_topic_name(topic->name); folded != topic->name) {
    std::set<std::string>& dotted = dotted_names_.edit(folded);
    dotted.erase(topic->name);
    if (dotted.empty()) dotted_names_.erase(folded);
  }
  ids_.erase(topic->name);
  by_id_.erase(id);
}

}  // namespace keelson::metadata
