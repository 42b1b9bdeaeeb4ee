#include "tools/dump_index.h"

#include <fmt/ostream.h>

#include "protocol/reader.h"
#include "storage/batch_reader.h"
#include "storage/file_names.h"

namespace keelson::tools {
namespace {

struct Entry {
  Offset offset;
  std::int64_t value = 0;  // A position or a timestamp.
};

// The index of a segment that Kafka is writing ends in megabytes of zeros.
std::vector<Entry> entries_of(ByteView bytes, Offset base, bool has_times) {
  std::vector<Entry> entries;
  for (Reader in(bytes); !in.rest().empty();) {
    Entry entry;
    if (has_times) entry.value = in.integer<std::int64_t>();
    entry.offset = base + in.integer<std::int32_t>();
    if (!has_times) entry.value = in.integer<std::int32_t>();
    if (!in.ok() || (entry.offset == base && !entries.empty())) break;
    entries.push_back(entry);
  }
  return entries;
}

Result<> check_entries(const storage::File& segment, const std::vector<Entry>& entries, Offset base,
                       bool has_times) {
  storage::BatchReader reader(segment);
  for (const Entry& entry : entries) {
    if (entry.offset == base && entry.value == 0) continue;
    if (!has_times && reader.position() > static_cast<std::uint64_t>(entry.value))
      return fail("its entry for offset {} is out of order", entry.offset);
    // Kafka's entry may name the last of several batches that were appended at its position.
    bool starts_batch = has_times;
    std::optional<RecordBatch> batch;
    do {
      starts_batch |= std::cmp_equal(reader.position(), entry.value);
      batch = TRY(reader.next());
    } while (batch && batch->end_offset() <= entry.offset);
    if (!batch || !starts_batch ||
        (has_times && to_millis(batch->header().max_timestamp) != entry.value)) {
      return fail("its entry for offset {} does not match the segment", entry.offset);
    }
  }
  return {};
}

}  // namespace

Result<> dump_index(storage::Disk& disk, const storage::Path& path, const DumpOptions& options,
                    std::ostream& out) {
  const std::string suffix = path.extension().string();
  const auto base = storage::parse_segment_name(path.filename().string(), suffix);
  if (!base)
    return fail("{} is not named after its first offset, as an index must be", path.string());
  const bool has_times = suffix == ".timeindex";
  const std::vector<Entry> entries =
      entries_of(TRY(storage::read_file(disk, path)), *base, has_times);
  const auto segment =
      TRY(disk.open(path.parent_path() / storage::segment_name(*base), storage::Disk::Mode::read));

  fmt::print(out, "Dumping {}\n", path.string());
  if (entries.empty() && !has_times) {
    fmt::print(out, "{} is empty.\n", path.string());
    return {};
  }
  for (const auto& [offset, value] :
       options.index_output == DumpOptions::IndexOutput::entries ? entries : std::vector<Entry>()) {
    out << (has_times ? fmt::format("timestamp: {} offset: {}\n", value, offset)
                      : fmt::format("offset: {} position: {}\n", offset, value));
  }
  if (const Result<> sound = check_entries(*segment, entries, *base, has_times); !sound) {
    return fail("{}: {}; delete it while the broker is stopped, to have it made again",
                path.string(), sound.error().message);
  }
  if (options.index_output == DumpOptions::IndexOutput::verdict)
    fmt::print(out, "{} passed sanity check.\n", path.string());
  return {};
}

}  // namespace keelson::tools
