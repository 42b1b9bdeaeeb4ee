#include "controller/atomic_batch.h"

#include <variant>

namespace keelson::controller {
namespace {

// Enough for a record's framing, its fields of fixed size and its length prefixes, and for the
// header of a batch that holds nothing else.
constexpr std::size_t fixed_bytes_max = 160;

struct VariableBytes {
  std::size_t operator()(const TopicRecord& record) const { return record.name.size(); }
  std::size_t operator()(const ClearElrRecord& record) const { return record.topic_name.size(); }
  std::size_t operator()(const PartitionRecord& record) const {
    return record.replicas.size() * (2 * sizeof(NodeId) + sizeof(Uuid));
  }
  std::size_t operator()(const ConfigRecord& record) const {
    return record.resource_name.size() + record.name.size() +
           (record.value ? record.value->size() : 0);
  }
  std::size_t operator()(const ClientQuotaRecord& record) const {
    std::size_t bytes = record.key.size();
    for (const QuotaEntityPart& part : record.entity) {
      bytes += part.entity_type.size() + (part.entity_name ? part.entity_name->size() : 0);
    }
    return bytes;
  }
  std::size_t operator()(const AccessControlEntryRecord& record) const {
    return record.resource_name.size() + record.principal.size() + record.host.size();
  }
  std::size_t operator()(const UserScramCredentialRecord& record) const {
    return record.name.size() + record.salt.size() + record.stored_key.size() +
           record.server_key.size();
  }
  std::size_t operator()(const RemoveUserScramCredentialRecord& record) const {
    return record.name.size();
  }
  std::size_t operator()(const DelegationTokenRecord& record) const {
    std::size_t bytes = record.owner.size() + record.requester.size() + record.token_id.size();
    for (const std::string& renewer : record.renewers)
      bytes += sizeof(std::int32_t) + renewer.size();
    return bytes;
  }
  std::size_t operator()(const auto& /*of_fixed_size*/) const { return 0; }
};

}  // namespace

ApiError too_large_for_a_batch() {
  return {ErrorCode::policy_violation,
          fmt::format(
              "One request may write at most {} records (one for each topic, partition and "
              "config) and {} MiB; split it into smaller ones. A larger topic can be created with "
              "fewer partitions, and then grown.",
              batch_records_max, batch_bytes_max / mebibyte)};
}

void AtomicBatch::add(MetadataRecord&& record) {
  bytes_ += fixed_bytes_max + std::visit(VariableBytes(), record);
  overflowed_ |= bytes_ > batch_bytes_max || records_.size() == batch_records_max;
  if (!overflowed_) records_.push_back(std::move(record));
}

}  // namespace keelson::controller
