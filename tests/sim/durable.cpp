#include "sim/durable.h"

#include <algorithm>
#include <ranges>

#include "storage/file_names.h"

namespace keelson::sim {
namespace {

std::string_view name_of(std::string_view path, Aside aside) {
  path.remove_prefix(path.rfind('/') + 1);
  if (aside == Aside::ignored) return path;
  return path.substr(0, std::min(path.find(".damaged"), path.find(".lost")));
}

std::optional<RecordBatch> find_batch(ByteView segment, Offset base) {
  while (const auto header = BatchHeader::read(segment)) {
    const std::optional<std::size_t> size = header->batch_size();
    if (!size || *size > segment.size()) break;
    if (header->base_offset == base) {
      const auto batch =
          RecordBatch::parse(SharedBytes(Bytes(segment.begin(), segment.begin() + *size)));
      return batch ? std::optional(*batch) : std::nullopt;
    }
    segment = segment.subspan(*size);
  }
  return {};
}

}  // namespace

std::vector<RecordBatch> durable_batches_at(const storage::MemoryDisk& disk, Offset base,
                                            Aside aside) {
  const std::string highest = storage::segment_name(base);
  const auto files = disk.durable_files();
  std::vector<RecordBatch> found;
  bool searched_log = false;
  for (const auto& [path, contents] : files | std::views::reverse) {
    const std::string_view name = name_of(path, aside);
    if (!name.ends_with(".log") || name > highest) continue;
    if (path.ends_with(".log") && std::exchange(searched_log, true)) continue;
    if (const auto batch = find_batch(contents, base)) found.push_back(*batch);
  }
  return found;
}

bool holds_durably(const storage::MemoryDisk& disk, const RecordBatch& batch, Aside aside) {
  const auto is_copy = [&](const RecordBatch& copy) { return copy.bytes() == batch.bytes(); };
  const auto covers = [&](const auto& file) {
    const std::string_view name = name_of(file.path, aside);
    const auto id =
        name.ends_with(".checkpoint") ? storage::parse_snapshot_name(name) : std::nullopt;
    return id && id->offset >= batch.end_offset();
  };
  return std::ranges::any_of(durable_batches_at(disk, batch.base_offset(), aside), is_copy) ||
         std::ranges::any_of(disk.durable_files(), covers);
}

}  // namespace keelson::sim
