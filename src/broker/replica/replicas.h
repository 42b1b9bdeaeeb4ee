#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "broker/log/log_store.h"
#include "broker/replica/fetcher.h"
#include "broker/replica/partition.h"
#include "broker/replica/reporter.h"

namespace keelson::broker {

// The partitions that the metadata assigns to this broker, each in the role that it gives them.
class Replicas {
 public:
  Replicas(Context& context, LogStore& logs);

  void aim(const Address& controller) { reporter_.aim(controller); }

  [[nodiscard]] bool is_assigned(PartitionId id) const;

  // Follows the context's metadata, which must show this process as registered. Logs that it does
  // not assign here are deleted.
  [[nodiscard]] Result<> apply();
  // Until the next apply(), nothing leads or follows.
  void stand_down();

  [[nodiscard]] const std::map<PartitionId, PartitionPtr>& partitions() const {
    return partitions_;
  }
  // The partition, if this broker leads it. `topic` is from the context's image, or null.
  [[nodiscard]] Result<PartitionPtr, ErrorCode> led(const metadata::Topic* topic,
                                                    std::int32_t index,
                                                    Epoch asked_in = Epoch(-1)) const;

 private:
  [[nodiscard]] bool has_changed(const metadata::Topic& topic) const;
  [[nodiscard]] Result<> apply(const metadata::Topic& topic);
  void assign_fetchers();
  void review_isrs();

  Context& context_;
  LogStore& logs_;
  std::optional<metadata::Image> applied_;
  std::map<PartitionId, PartitionPtr> partitions_;
  std::map<NodeId, Fetcher> fetchers_;
  Reporter reporter_;
  std::unique_ptr<Alarm> review_;
};

// Null if the broker is not registered, or has no such listener.
const SecuredListener* endpoint_of(const metadata::Image& image, NodeId broker,
                                   std::string_view listener);

}  // namespace keelson::broker
