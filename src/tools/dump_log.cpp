#include "tools/dump_log.h"

#include <array>
#include <cctype>
#include <limits>

#include <fmt/ostream.h>

#include "base/functional.h"
#include "protocol/batch_contents.h"
#include "protocol/control_record.h"
#include "protocol/json_printer.h"
#include "protocol/metadata_record.h"
#include "protocol/reader.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"
#include "tools/dump_index.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

constexpr std::array codec_names{"none", "gzip", "snappy", "lz4", "zstd", "5", "6", "7"};

// Sequence numbers wrap round to zero.
std::int64_t sequence_at(const BatchHeader& header, Offset offset) {
  if (header.base_sequence < 0) return -1;
  return (header.base_sequence + (offset - header.base_offset)) &
         std::numeric_limits<std::int32_t>::max();
}

std::string_view kind_of_time(const BatchHeader& header) {
  return header.has(BatchHeader::log_append_time_flag) ? "LogAppendTime" : "CreateTime";
}

void print_batch(const RecordBatch& batch, std::uint64_t position, std::ostream& out) {
  const BatchHeader& header = batch.header();
  const Offset last = header.end_offset() - 1;
  const std::string delete_horizon = header.has(BatchHeader::delete_horizon_flag)
                                         ? fmt::format("[{}]", to_millis(header.base_timestamp))
                                         : ".empty";
  fmt::print(out, "baseOffset: {} lastOffset: {} count: {} baseSequence: {} lastSequence: {} ",
             header.base_offset, last, header.record_count, header.base_sequence,
             sequence_at(header, last));
  fmt::print(out, "producerId: {} producerEpoch: {} partitionLeaderEpoch: {} ", header.producer_id,
             header.producer_epoch, header.epoch);
  fmt::print(out, "isTransactional: {} isControl: {} deleteHorizonMs: OptionalLong{} position: {} ",
             header.has(BatchHeader::transactional_flag), header.is_control(), delete_horizon,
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

// What ends a transaction, in a topic's log.
std::optional<std::string> describe_marker(const RecordView& record) {
  Reader key(record.key.value_or(ByteView()));
  Reader value(record.value.value_or(ByteView()));
  key.integer<Version>();
  value.integer<Version>();
  const auto type = key.integer<std::int16_t>();
  if (!key.ok() || (type != 0 && type != 1)) return std::nullopt;
  return fmt::format("endTxnMarker: {} coordinatorEpoch: {}", type == 0 ? "ABORT" : "COMMIT",
                     value.integer<std::int32_t>());
}

std::string header_keys(const DataRecord& record) {
  Reader in(record.payload);
  in.varint_bytes();
  in.varint_bytes();
  std::vector<std::string_view> keys;
  for (std::int64_t count = in.signed_varint(); count > 0; --count, in.varint_bytes())
    keys.push_back(text_of(in.varint_bytes().value()));
  return fmt::format("{}", fmt::join(keys, ","));
}

// With a blank in front, unless it is empty.
Result<std::string> contents_of(const DataRecord& record, bool is_control,
                                DumpOptions::Depth depth) {
  if (is_control) {
    const std::optional<std::string> marker = describe_marker(record);
    return ' ' + (marker ? *marker : TRY(describe_control_record(record)));
  }
  if (depth == DumpOptions::Depth::metadata) return ' ' + TRY(describe_metadata_record(record));
  std::string text;
  if (depth == DumpOptions::Depth::text && record.key)
    text += fmt::format(" key: {}", text_of(*record.key));
  if (depth == DumpOptions::Depth::text && record.value)
    text += fmt::format(" payload: {}", text_of(*record.value));
  return text;
}

Result<> print_records(const RecordBatch& batch, const DumpOptions& options, std::ostream& out) {
  const auto size_of = [](const std::optional<ByteView>& part) {
    return part ? std::ssize(*part) : -1;
  };
  const ApiResult<> whole = try_each_record(
      batch.header(), batch.bytes().view(), [&](const DataRecord& record) -> ApiResult<> {
        const Result<std::string> contents = contents_of(record, batch.is_control(), options.depth);
        if (!contents) return fail(ErrorCode::invalid_record, "{}", contents.error().message);
        if (options.record_metadata) {
          fmt::print(
              out, "| offset: {} {}: {} keySize: {} valueSize: {} sequence: {} headerKeys: [{}]{}",
              record.offset, kind_of_time(batch.header()), to_millis(record.timestamp),
              size_of(record.key), size_of(record.value),
              sequence_at(batch.header(), record.offset), header_keys(record), *contents);
        } else if (!batch.is_control() && !contents->empty()) {
          out << '|' << *contents;
        }
        out << '\n';
        return {};
      });
  return whole ? Result<>() : fail("{}", whole.error().message);
}

// Whether there was a batch to print.
Result<bool> dump_next(storage::BatchReader& reader, const DumpOptions& options,
                       std::ostream& out) {
  const std::uint64_t position = reader.position();
  const std::optional<RecordBatch> batch = TRY(reader.next());
  if (!batch || reader.position() > options.bytes_max) return false;
  print_batch(*batch, position, out);
  if (options.depth != DumpOptions::Depth::batches) TRY(print_records(*batch, options, out));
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
  if (path.extension() == ".index" || path.extension() == ".timeindex")
    return dump_index(disk, path, options, out);
  if (path.extension() != ".log" && path.extension() != ".checkpoint") {
    return fail(
        "{} is neither a segment nor a snapshot; name a .log, .checkpoint, .index or .timeindex "
        "file",
        path.string());
  }
  const auto file = TRY(disk.open(path, storage::Disk::Mode::read));
  print_heading(path, out);

  storage::BatchReader reader(*file);
  Progress progress("Dumping");
  while (out) {
    progress.make_way();
    const std::uint64_t position = reader.position();
    const Result<bool> more = dump_next(reader, options, out);
    if (!more) {
      return fail("{}: cannot read the batch at position {} of {}: {}", path.string(), position,
                  file->size(), more.error().message);
    }
    if (!*more) break;
    progress.show(reader.position(), file->size());
  }
  return {};
}

}  // namespace keelson::tools
