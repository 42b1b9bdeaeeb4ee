#include "metadata/packed_rows.h"

#include <algorithm>
#include <array>

#include <gtest/gtest.h>

#include "base/random.h"

namespace keelson::metadata {
namespace {

TEST(PackedRows, EachRowKeepsItsWordsWhileOthersGrowAndShrink) {
  Random random(5);
  for (const int places : {1, 3, PackedRows::rows_max}) {
    PackedRows rows;
    std::array<std::vector<std::int32_t>, PackedRows::rows_max> model;
    for (int step = 0; step < 500; ++step) {
      const auto place = static_cast<int>(random.below(places));
      model[place].resize(random.below(1 + random.below(30)));
      for (std::int32_t& word : model[place]) word = static_cast<std::int32_t>(random.below(3));
      std::ranges::copy(model[place], rows.reset(place, model[place].size()).begin());
      for (int i = 0; i < PackedRows::rows_max; ++i) {
        ASSERT_TRUE(std::ranges::equal(rows[i], model[i])) << "step " << step;
      }
    }
  }
}

TEST(PackedRows, GivesBackTheRoomOfItsLastLongRow) {
  PackedRows rows;
  for (int place = 0; place < PackedRows::rows_max; ++place) rows.reset(place, 15);
  const std::size_t before = rows.bytes();
  rows.reset(7, 5000);
  rows.reset(2, 5000);
  rows.reset(7, 15);
  EXPECT_GT(rows.bytes(), before);
  rows.reset(2, 15);
  EXPECT_EQ(rows.bytes(), before);
}

}  // namespace
}  // namespace keelson::metadata
