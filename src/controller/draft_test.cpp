#include "controller/draft.h"

#include <gtest/gtest.h>

#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

TEST(Draft, KeepsARecordThatCannotBeReplayedForTheNodeToRefuse) {
  testing::TestController controller;
  const std::vector<MetadataRecord> records = {RemoveTopicRecord{Uuid{1, 1}},
                                               TopicRecord{"t", Uuid{2, 2}}};
  Draft draft(controller.context());
  draft.add(records[0]);
  EXPECT_TRUE(draft.context().image == controller.image());
  draft.add(records[1]);
  EXPECT_NE(draft.context().image.topics.find("t"), nullptr);
  EXPECT_EQ(std::move(draft).take(), records);
}

}  // namespace
}  // namespace keelson::controller
