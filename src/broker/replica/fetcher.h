#pragma once

#include <map>
#include <memory>
#include <vector>

#include "broker/replica/partition.h"
#include "protocol/log_messages.h"

namespace keelson::broker {

// Copies the partitions that one other broker leads.
class Fetcher {
 public:
  Fetcher(Context& context, NodeId leader, Address address);

  [[nodiscard]] const Address& address() const { return address_; }
  // In place of those before.
  void follow(const std::vector<PartitionPtr>& partitions);

 private:
  struct Followed {
    PartitionPtr partition;
    Epoch epoch;
    Instant ready_at;
    Duration backoff{};
    bool is_out_of_range = false;
  };

  void fetch();
  [[nodiscard]] FetchRequest::Partition position_of(const Followed& followed) const;
  void on_response(const LinkResult<FetchResponse>& response);
  void take(Followed& followed, const FetchResponse::Partition& fetched);
  void ask_for_start(Followed& followed);
  void back_off(Followed& followed, std::string_view cause);

  Context& context_;
  NodeId leader_;
  Address address_;
  std::map<PartitionId, Followed> followed_;
  std::unique_ptr<Link> link_;
  std::unique_ptr<Alarm> alarm_;
  bool is_asking_ = false;
  Duration backoff_{};
  PartitionId
      last_served_;  // The next fetch starts after it, so that a full response starves none.
};

}  // namespace keelson::broker
