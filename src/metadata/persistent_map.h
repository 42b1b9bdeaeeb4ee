#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "metadata/copy_on_write.h"
#include "metadata/stable_hash.h"

namespace keelson::metadata {

// A map that is copied by copying one pointer: a hash trie whose leaves are short sorted arrays. An
// edit copies the path to its entry if that is shared, and otherwise works in place.
//
// Iteration goes by stable_hash(key) and then by key, whatever the map's history. Pointers and
// iterators last until this copy of the map is next edited.
template <class Key, class Value>
class PersistentMap {
 public:
  using Entry = std::pair<Key, Value>;
  class Iterator;

  [[nodiscard]] std::size_t size() const { return root_->size; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return Iterator(*root_); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  // A `Like` is a Key, or hashes and compares as one does.
  template <class Like = Key>
  [[nodiscard]] const Value* find(const Like& key) const {
    const std::uint64_t hash = stable_hash(key);
    const Node* node = &*root_;
    for (int depth = 0; !node->is_leaf(); ++depth) node = &*node->children[digit(hash, depth)];
    const auto slot = lower_bound(node->slots, hash, key);
    return slot != node->slots.end() && slot->holds(hash, key) ? &slot->entry->second : nullptr;
  }

  template <class Like = Key>
  [[nodiscard]] bool contains(const Like& key) const {
    return find(key) != nullptr;
  }

  // Null if the key is not there.
  Value* find_to_edit(const Key& key) {
    const std::uint64_t hash = stable_hash(key);
    Node* node = &root_.edit();
    for (int depth = 0; !node->is_leaf(); ++depth)
      node = &node->children[digit(hash, depth)].edit();
    const auto slot = lower_bound(node->slots, hash, key);
    return slot != node->slots.end() && slot->holds(hash, key) ? &slot->entry.edit().second
                                                               : nullptr;
  }

  // The value to change, which starts as Value() if the key is new.
  Value& edit(const Key& key) {
    Value* known = find_to_edit(key);
    return known != nullptr ? *known : insert(key);
  }

  void erase(const Key& key) {
    if (!contains(key)) return;
    const std::uint64_t hash = stable_hash(key);
    CopyOnWrite<Node>* link = &root_;
    for (int depth = 0; (*link)->size > 1; ++depth) {
      Node& node = link->edit();
      --node.size;
      if (node.is_leaf()) {
        node.slots.erase(lower_bound(node.slots, hash, key));
        return;
      }
      link = &node.children[digit(hash, depth)];
    }
    *link = {};
  }

  bool operator==(const PersistentMap& other) const {
    if (root_.shares_with(other.root_)) return true;
    if (size() != other.size()) return false;
    for (Iterator ours = begin(), theirs = other.begin(); ours != end(); ++ours, ++theirs) {
      if (&*ours != &*theirs && *ours != *theirs) return false;
    }
    return true;
  }

 private:
  static constexpr int digit_bits = 4;
  static constexpr int depth_max = 64 / digit_bits;
  static constexpr std::size_t fan_out = 1 << digit_bits;
  static constexpr std::size_t leaf_slots_max = 32;

  struct Slot {
    std::uint64_t hash;
    CopyOnWrite<Entry> entry;

    [[nodiscard]] bool holds(std::uint64_t key_hash, const auto& key) const {
      return hash == key_hash && entry->first == key;
    }
  };

  struct Node {
    std::size_t size = 0;                     // Entries at or below this node.
    std::vector<Slot> slots;                  // Only in a leaf.
    std::vector<CopyOnWrite<Node>> children;  // Only in a branch: one for each digit.

    [[nodiscard]] bool is_leaf() const { return children.empty(); }
  };

  static std::size_t digit(std::uint64_t hash, int depth) {
    return (hash << (depth * digit_bits)) >> (64 - digit_bits);
  }

  static auto lower_bound(auto& slots, std::uint64_t hash, const auto& key) {
    return std::partition_point(slots.begin(), slots.end(), [&](const Slot& slot) {
      return slot.hash != hash ? slot.hash < hash : slot.entry->first < key;
    });
  }

  Value& insert(const Key& key) {
    const std::uint64_t hash = stable_hash(key);
    Node* node = &root_.edit();
    for (int depth = 0;; ++depth) {
      if (node->slots.size() >= leaf_slots_max && depth < depth_max) split(*node, depth);
      ++node->size;
      if (node->is_leaf()) break;
      node = &node->children[digit(hash, depth)].edit();
    }
    const auto place = lower_bound(node->slots, hash, key);
    return node->slots.insert(place, {hash, CopyOnWrite<Entry>({key, Value()})})
        ->entry.edit()
        .second;
  }

  static void split(Node& leaf, int depth) {
    leaf.children.resize(fan_out);
    for (Slot& slot : std::exchange(leaf.slots, {})) {
      Node& child = leaf.children[digit(slot.hash, depth)].edit();
      child.slots.push_back(std::move(slot));
      ++child.size;
    }
  }

  CopyOnWrite<Node> root_;
};

template <class Key, class Value>
class PersistentMap<Key, Value>::Iterator {
 public:
  explicit Iterator(const Node& root) : path_{Step{&root, 0}} { settle(); }

  const Entry& operator*() const { return *path_.back().node->slots[path_.back().position].entry; }
  const Entry* operator->() const { return &**this; }
  Iterator& operator++() {
    ++path_.back().position;
    settle();
    return *this;
  }
  bool operator==(std::default_sentinel_t /*end*/) const { return path_.empty(); }

 private:
  struct Step {
    const Node* node;
    std::size_t position;  // Of the current slot, or of the next child.
  };

  // Moves on until the path ends at a slot, or is empty.
  void settle() {
    while (!path_.empty()) {
      auto& [node, position] = path_.back();
      if (position < node->slots.size()) return;
      if (position < node->children.size()) {
        path_.push_back({&*node->children[position++], 0});
      } else {
        path_.pop_back();
      }
    }
  }

  absl::InlinedVector<Step, depth_max + 1> path_;
};

}  // namespace keelson::metadata
