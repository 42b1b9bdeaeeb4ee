#pragma once

#include "base/functional.h"
#include "controller/narration.h"
#include "tools/metadata/replayed.h"

namespace keelson::tools {

struct Event : controller::Change {
  Offset offset;
  Timestamp time;
  std::string cause;  // Empty if the log does not tell.
};

// Turns a log into events. Records name no causes, but an operation writes its records together, so
// a partition's change is put down to the change of a broker that stands beside it.
class Chronicle {
 public:
  Chronicle(Replayed start, Callback<const Event&> tell)
      : state_(std::move(start)), tell_(std::move(tell)) {}

  [[nodiscard]] Result<> add(const RecordBatch& batch);
  // Tells what is still waiting for its cause.
  void flush();

 private:
  struct Waiting {
    Event event;
    NodeIds dropped;  // From the ISR or the ELR.
  };
  struct BrokerNews {
    NodeId broker;
    std::string text;
  };

  void add_control(const ControlRecord& record, Event event, Epoch epoch);
  void add_record(const MetadataRecord& record, Event event);
  void add_partition_change(const PartitionChangeRecord& record, Event event);

  Replayed state_;
  Callback<const Event&> tell_;
  std::vector<Waiting> waiting_;       // A fencing's partition changes come before its record.
  std::optional<BrokerNews> leading_;  // Those of an unfencing or a shutdown come after.
  std::optional<NodeId> controller_;
};

}  // namespace keelson::tools
