// Decodes what Kafka encoded and encodes it again, answering each line of input with one of output:
//
//   NAME VERSION HEX   ->  HEX [JSON]
//   batch 0 HEX        ->  HEX [JSON of each metadata record]
//
// With the argument `tables`, it prints our constants in the form that KafkaCodecs.java uses.

#include <iostream>
#include <string>

#include <absl/strings/escaping.h>

#include "protocol/broker_data.h"
#include "protocol/cluster_messages.h"
#include "protocol/config_messages.h"
#include "protocol/control_record.h"
#include "protocol/discovery_messages.h"
#include "protocol/features.h"
#include "protocol/group_messages.h"
#include "protocol/json_printer.h"
#include "protocol/log_messages.h"
#include "protocol/metadata_record.h"
#include "protocol/partition_messages.h"
#include "protocol/quorum_messages.h"
#include "protocol/reader.h"
#include "protocol/security_messages.h"
#include "protocol/session_messages.h"
#include "protocol/tool_messages.h"
#include "protocol/topic_messages.h"

namespace keelson {
namespace {

std::string hex(ByteView bytes) { return absl::BytesToHexString(std::string(text_of(bytes))); }

template <class Message>
Result<std::string> echo_message(ByteView bytes, Version version) {
  const Message message = TRY(decode<Message>(bytes, version));
  std::string answer = hex(encode(message, version));
  if constexpr (requires(JsonPrinter& out) { print(out, message); }) {
    answer += " " + to_json(message, version);
  }
  return answer;
}

template <class... Lists>
Result<std::string> echo_named(std::string_view name, ByteView bytes, Version version) {
  Result<std::string> answer = fail("{} is in none of the lists", name);
  const auto echo_if_named = [&]<class Message> {
    if (Message::schema.name != name) return false;
    answer = echo_message<Message>(bytes, version);
    return true;
  };
  static_cast<void>((Lists::any_of(echo_if_named) || ...));
  return answer;
}

Result<std::string> echo_batch(ByteView bytes) {
  const RecordBatch batch = TRY(RecordBatch::parse(SharedBytes(Bytes(bytes.begin(), bytes.end()))));
  const Timestamp time = batch.header().base_timestamp;
  if (batch.is_control()) {
    const std::vector<ControlRecord> records = TRY(decode_control_batch(batch));
    return hex(
        make_control_batch(records, batch.base_offset(), batch.epoch(), time).bytes().view());
  }
  BatchBuilder copy(BatchBuilder::Kind::data, batch.base_offset(), batch.epoch(), time);
  std::string printed;
  const std::vector<RecordView> views = TRY(batch.records());
  for (const RecordView& view : views) {
    const VersionedRecord decoded = TRY(decode_metadata_record(view));
    std::visit([&](const auto& record) { printed += " " + to_json(record, decoded.version); },
               decoded.record);
    copy.add(view.key, *view.value);
  }
  return hex(std::move(copy).finish().bytes().view()) + printed;
}

void echo_lines() {
  std::string name;
  std::string digits;
  for (Version version = 0; std::cin >> name >> version && std::getline(std::cin, digits);) {
    const std::string raw = absl::HexStringToBytes(digits.substr(1));
    const Result<std::string> answer =
        name == "batch"
            ? echo_batch(bytes_of(raw))
            : echo_named<BrokerData, ClusterMessages, ConfigMessages, ControlRecords,
                         DiscoveryMessages, GroupMessages, LogMessages, MetadataRecords,
                         PartitionMessages, QuorumMessages, SecurityMessages, SessionMessages,
                         ToolMessages, TopicMessages>(name, bytes_of(raw), version);
    fmt::print("{}\n", answer ? *answer : answer.error().message);
  }
}

void print_metadata_version(MetadataVersion version) {
  using enum MetadataVersion;
  const std::string name = to_string(version);
  const std::string release = name.substr(0, name.find('-'));
  fmt::print("metadata.version {} {} changed={} release={}", level_of(version), name,
             changed_metadata_format(version), level_of(*parse_metadata_version(release)));
  for (const MetadataRecord& record :
       std::vector<MetadataRecord>{RegisterBrokerRecord{}, RegisterControllerRecord{},
                                   PartitionRecord{}, PartitionChangeRecord{}}) {
    const bool unwritten = std::holds_alternative<RegisterControllerRecord>(record) &&
                           version < controller_registration;
    fmt::print(" {}", unwritten ? -1 : record_version(record, version));
  }
  for (const MetadataVersion gate :
       {zk_migration_flag, scram, quiet_isr_shrink, transactions, delegation_tokens,
        controller_registration, directories, eligible_leader_replicas, cordoned_directories,
        cidr_acls, controller_unregistration}) {
    fmt::print(" {}", version >= gate);
  }
  for (const FeatureRange& range : supported_features()) {
    if (range.name == feature::metadata_version) continue;
    fmt::print(" {}={}", range.name, default_feature_level(range.name, version));
  }
  fmt::print("\n");
}

void print_tables() {
#define ERROR_CODE(name, number) fmt::print("error {} {}\n", number, ErrorCode::name);
#include "protocol/error_codes.inc"
#undef ERROR_CODE
  for (int level = 0; level <= 1000; ++level) {
    if (const auto version = metadata_version_at(level)) print_metadata_version(*version);
  }
  for (const FeatureLevel& known : feature_levels()) {
    fmt::print("feature {} {} from={} needs={}\n", known.name, known.level,
               level_of(known.default_from), known.needs ? level_of(*known.needs) : 0);
  }
}

}  // namespace
}  // namespace keelson

int main(int argc, char** argv) {
  const bool tables = argc > 1 && std::string_view(argv[1]) == "tables";
  tables ? keelson::print_tables() : keelson::echo_lines();
}
