#include "metadata/persistent_map.h"

#include <map>
#include <vector>

#include <gtest/gtest.h>

namespace keelson::metadata {
namespace {

// Only a few hashes, so that leaves fill up with collisions. They rise with the key.
struct Colliding {
  int number = 0;
  auto operator<=>(const Colliding&) const = default;
};
std::uint64_t stable_hash(Colliding key) { return key.number / 100; }

template <class Key>
using Entries = std::vector<std::pair<Key, int>>;

template <class Key>
Entries<Key> entries_of(const auto& map) {
  Entries<Key> entries;
  for (const auto& [key, value] : map) entries.emplace_back(key, value);
  return entries;
}

template <class Key>
void check_against_std_map(auto make_key) {
  Random random(7);
  PersistentMap<Key, int> map;
  std::map<Key, int> model;
  std::vector<std::pair<PersistentMap<Key, int>, Entries<Key>>> copies;
  for (int step = 0; step < 6000; ++step) {
    const Key key = make_key(static_cast<int>(random.below(600)));
    ASSERT_EQ(map.contains(key), model.contains(key));
    // It grows, and then it drains.
    if (random.below(10) < (step < 3000 ? 7 : 1)) {
      map.edit(key) = model[key] = step;
    } else {
      map.erase(key);
      model.erase(key);
    }
    ASSERT_EQ(map.size(), model.size());
    if (step % 97 == 0) copies.emplace_back(map, entries_of<Key>(model));
  }
  for (const auto& [copy, expected] : copies) {
    ASSERT_TRUE(entries_of<Key>(copy) == expected);
    for (const auto& [key, value] : expected) ASSERT_EQ(*copy.find(key), value);
  }
}

TEST(PersistentMap, CopiesKeepWhatTheyHeldAndNumbersStaySorted) {
  check_against_std_map<std::int32_t>([](int number) { return (number - 300) * 7919; });
}

TEST(PersistentMap, SurvivesCollidingHashes) {
  check_against_std_map<Colliding>([](int number) { return Colliding{number}; });
}

TEST(PersistentMap, OrderAndEqualityDoNotDependOnHistory) {
  PersistentMap<std::string, int> direct;
  PersistentMap<std::string, int> roundabout;
  for (int i = 0; i < 20; ++i) direct.edit(std::to_string(i)) = i;
  for (int i = 999; i >= 0; --i) roundabout.edit(std::to_string(i)) = i;
  EXPECT_FALSE(direct == roundabout);
  for (int i = 20; i < 1000; ++i) roundabout.erase(std::to_string(i));
  EXPECT_EQ(entries_of<std::string>(direct), entries_of<std::string>(roundabout));
  EXPECT_TRUE(direct == roundabout);
  roundabout.edit("7") = 8;
  EXPECT_FALSE(direct == roundabout);
}

TEST(PersistentMap, EditsInPlaceUnlessShared) {
  PersistentMap<std::int32_t, int> map;
  const int* first = &map.edit(1);
  const int* other = &map.edit(2);
  EXPECT_EQ(&map.edit(1), first);
  const PersistentMap<std::int32_t, int> copy = map;
  EXPECT_NE(&map.edit(1), first);
  EXPECT_EQ(copy.find(1), first);
  EXPECT_EQ(map.find(2), other);
  EXPECT_EQ(map.find_to_edit(3), nullptr);
  EXPECT_EQ(map.size(), 2);
}

}  // namespace
}  // namespace keelson::metadata
