#include "sim/bad_disk.h"

#include <algorithm>

#include "protocol/control_record.h"

namespace keelson::sim {
namespace {

constexpr std::size_t sector_bytes = 512;

bool is_ambiguous(ByteView segment, std::size_t position) {
  const auto batches = RecordBatch::parse_all(SharedBytes(Bytes(segment.begin(), segment.end())));
  if (!batches) return true;
  std::size_t start = 0;
  for (const RecordBatch& batch : *batches) {
    const std::size_t end = start + batch.bytes().size();
    if (position < end) {
      const bool in_epoch = position - start - BatchHeader::length_end < sizeof(Epoch);
      const ByteView overhang = segment.first(end).last(end % sector_bytes);
      return (in_epoch && starts_epoch(batch)) ||
             (overhang.size() > 1 && std::ranges::all_of(overhang, std::logical_not()));
    }
    start = end;
  }
  return true;
}

}  // namespace

void flip_a_byte(World& world, Machine& machine) {
  auto files = machine.disk().durable_files();
  std::erase_if(files, [](const auto& file) {
    return file.contents.empty() ||
           !(file.path.ends_with(".log") || file.path.ends_with(".checkpoint"));
  });
  if (files.empty()) return;

  Random& random = world.scheduler.random();
  // The newest batches are the ones that others may be counting on.
  const auto& [path, contents] =
      world.scheduler.one_in(2) ? files.back() : world.scheduler.pick(files);
  const std::size_t reach = world.scheduler.one_in(2) ? contents.size() : 200;
  const std::size_t position = contents.size() - 1 - random.below(std::min(reach, contents.size()));
  if (path.ends_with(".log") && is_ambiguous(contents, position)) return;

  machine.flip(std::string(path), position, static_cast<std::uint8_t>(1 + random.below(255)));
}

}  // namespace keelson::sim
