#pragma once

// They take their metadata from the ledger, but only when a broker has failed them.

#include <map>
#include <optional>
#include <string>

#include "protocol/log_messages.h"
#include "sim/data/data_cluster.h"
#include "sim/data/link.h"

namespace keelson::sim {

// What a producer and a consumer share: one partition of whichever topic has a name.
class PartitionClient {
 protected:
  PartitionClient(DataCluster& cluster, NodeId host, std::string topic, std::int32_t index);

  // Returns whether the name has passed to another topic.
  bool refresh();
  void later(Duration delay_max, Task step);

  DataCluster& cluster_;
  Scheduler& scheduler_;
  NodeId host_;
  Links links_;
  std::string topic_;
  PartitionId id_;
  std::optional<NodeId> leader_;
};

// Idempotent, with acks=all. It retries each batch until it is acknowledged.
class Producer : PartitionClient {
 public:
  Producer(DataCluster& cluster, NodeId host, std::string topic, std::int32_t index);

  void stop() { is_stopped_ = true; }
  [[nodiscard]] bool is_idle() const { return pending_.empty(); }
  [[nodiscard]] int acknowledged() const { return acknowledged_; }
  // When the latest acknowledged batch was made.
  [[nodiscard]] Instant last_success() const { return last_success_; }

 private:
  struct Pending {
    RecordBatch batch;
    Instant made;
  };

  void tick();
  void ask_for_id();
  void start_afresh();
  [[nodiscard]] RecordBatch next_batch();
  void send(int number);
  void on_answer(int number, NodeId broker, const ProduceResponse::Partition& answer);
  void retry(int number);

  Duration pause_max_;
  int window_;
  std::optional<std::int64_t> producer_id_;
  std::int32_t sequence_ = 0;
  bool is_known_ = false;  // A broker may take any sequence from a producer that it does not know.
  std::map<int, Pending> pending_;
  int batches_ = 0;
  int acknowledged_ = 0;
  Instant last_success_;
  bool is_stopped_ = false;
};

// Reads to the end, and now and then starts again.
class Consumer : PartitionClient {
 public:
  Consumer(DataCluster& cluster, NodeId host, std::string topic, std::int32_t index);

  // Once asked, it starts again no more, or it might never get through a long log.
  [[nodiscard]] bool has_read_all();

 private:
  void fetch();
  void go_to_start();

  Offset position_;
  bool is_at_end_ = false;
  bool rereads_ = true;
};

}  // namespace keelson::sim
