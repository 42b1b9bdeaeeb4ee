#include "tools/dump_log.h"

#include <array>
#include <cctype>
#include <limits>

#include <fmt/ostream.h>

#include "base/functional.h"
#include "protocol/control_record.h"
#include "protocol/json_printer.h"
#include "protocol/metadata_record.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"

namespace keelson::tools {
namespace {

// A batch's attributes that the metadata log never sets, but that a topic's log may.
constexpr std::int16_t append_time_flag = 0x08;
constexpr std::int16_t transactional_flag = 0x10;
constexpr std::int16_t delete_horizon_flag = 0x40;
constexpr std::array codec_names{"none", "gzip", "snappy", "lz4", "zstd", "5", "6", "7"};

// Sequence numbers wrap round to zero.
std::int64_t sequence_at(const BatchHeader& header, Offset offset) {
  if (header.base_sequence < 0) return -1;
  return (header.base_sequence + (offset - header.base_offset)) &
         std::numeric_limits<std::int32_t>::max();
}

std::string_view kind_of_time(const BatchHeader& header) {
  return (header.attributes & append_time_flag) != 0 ? "LogAppendTime" : "CreateTime";
}

void print_batch(const RecordBatch& batch, std::uint64_t position, std::ostream& out) {
  const BatchHeader& header = batch.header();
  const Offset last = header.end_offset() - 1;
  const std::string delete_horizon = (header.attributes & delete_horizon_flag) != 0
                                         ? fmt::format("[{}]", to_millis(header.base_timestamp))
                                         : ".empty";
  fmt::print(out, "baseOffset: {} lastOffset: {} count: {} baseSequence: {} lastSequence: {} ",
             header.base_offset, last, header.record_count, header.base_sequence,
             sequence_at(header, last));
  fmt::print(out, "producerId: {} producerEpoch: {} partitionLeaderEpoch: {} ", header.producer_id,
             header.producer_epoch, header.epoch);
  fmt::print(out, "isTransactional: {} isControl: {} deleteHorizonMs: OptionalLong{} position: {} ",
             (header.attributes & transactional_flag) != 0, header.is_control(), delete_horizon,
             position);
  // The reader has checked the checksum.
  fmt::print(out, "{}: {} size: {} magic: {} compresscodec: {} crc: {} isvalid: true\n",
             kind_of_time(header), to_millis(header.max_timestamp), batch.bytes().size(),
             header.magic, codec_names.at(header.compression()), header.crc);
}

// NoOpRecord gives NO_OP_RECORD.
std::string to_upper_snake(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    if (std::isupper(letter) != 0 && !result.empty()) result += '_';
    result += static_cast<char>(std::toupper(letter));
  }
  return result;
}

Result<std::string> describe_metadata_record(const RecordView& view) {
  const VersionedRecord decoded = TRY(decode_metadata_record(view));
  const auto data = [&](const auto& record) { return to_json(record, decoded.version); };
  return fmt::format(R"(payload: {{"type":"{}","version":{},"data":{}}})",
                     to_upper_snake(schema_of(decoded.record).name), decoded.version,
                     std::visit(data, decoded.record));
}

Result<std::string> describe_control_record(const RecordView& view) {
  const ControlRecord record = TRY(decode_control_record(view));
  const auto label = Overloaded{
      [](const LeaderChangeMessage&) { return "LeaderChange:"; },
      [](const SnapshotHeaderRecord&) { return "SnapshotHeader"; },
      [](const SnapshotFooterRecord&) { return "SnapshotFooter"; },
      [](const KRaftVersionRecord&) { return "KRaftVersion"; },
      [](const VotersRecord&) { return "KRaftVoters"; },
  };
  const auto data = [](const auto& value) { return to_json(value, value.version); };
  return fmt::format("{} {}", std::visit(label, record), std::visit(data, record));
}

Result<> print_records(const RecordBatch& batch, bool with_metadata, std::ostream& out) {
  const auto size_of = [](const std::optional<ByteView>& part) {
    return part ? std::ssize(*part) : -1;
  };
  const std::vector<RecordView> records = TRY(batch.records());
  for (const RecordView& record : records) {
    const std::string contents = TRY(batch.is_control() ? describe_control_record(record)
                                                        : describe_metadata_record(record));
    if (with_metadata) {
      fmt::print(out,
                 "| offset: {} {}: {} keySize: {} valueSize: {} sequence: {} headerKeys: [] {}",
                 record.offset, kind_of_time(batch.header()), to_millis(record.timestamp),
                 size_of(record.key), size_of(record.value),
                 sequence_at(batch.header(), record.offset), contents);
    } else if (!batch.is_control()) {
      out << "| " << contents;
    }
    out << '\n';
  }
  return {};
}

// Whether there was a batch to print.
Result<bool> dump_next(storage::BatchReader& reader, const DumpOptions& options,
                       std::ostream& out) {
  const std::uint64_t position = reader.position();
  const std::optional<RecordBatch> batch = TRY(reader.next());
  if (!batch) return false;
  print_batch(*batch, position, out);
  if (options.records) TRY(print_records(*batch, options.record_metadata, out));
  return true;
}

void print_heading(const storage::Path& path, std::ostream& out) {
  const std::string name = path.filename().string();
  fmt::print(out, "Dumping {}\n", path.string());
  if (const auto base = storage::parse_segment_name(name)) {
    fmt::print(out, "Log starting offset: {}\n", *base);
  } else if (const auto id = storage::parse_snapshot_name(name)) {
    fmt::print(out, "Snapshot end offset: {}, epoch: {}\n", id->offset, id->epoch);
  } else if (name == "bootstrap.checkpoint") {
    out << "KRaft bootstrap snapshot\n";
  }
}

}  // namespace

Result<> dump_log(storage::Disk& disk, const storage::Path& path, const DumpOptions& options,
                  std::ostream& out) {
  if (path.extension() != ".log" && path.extension() != ".checkpoint") {
    return fail("{} is neither a segment nor a snapshot; name a .log or a .checkpoint file",
                path.string());
  }
  const auto file = TRY(disk.open(path, storage::Disk::Mode::read));
  print_heading(path, out);

  storage::BatchReader reader(*file);
  while (out) {
    const std::uint64_t position = reader.position();
    const Result<bool> more = dump_next(reader, options, out);
    if (!more) {
      return fail("{}: cannot read the batch at position {} of {}: {}", path.string(), position,
                  file->size(), more.error().message);
    }
    if (!*more) break;
  }
  return {};
}

}  // namespace keelson::tools
