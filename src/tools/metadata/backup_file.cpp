#include "tools/metadata/backup_file.h"

#include <absl/strings/str_split.h>

#include "base/text.h"

namespace keelson::tools {
namespace {

using storage::Disk;
using storage::Path;

constexpr std::string_view magic = "keelson-backup ";
constexpr std::string_view format = "1";
constexpr std::uint64_t line_bytes_max = 64 * kibibyte;

std::string checksum_of(std::string_view text) {
  return fmt::format("{:08x}", crc32c(bytes_of(text)));
}

Result<std::string> read_first_line(Disk& disk, const Path& path) {
  const auto file = TRY(disk.open(path, Disk::Mode::read));
  const Bytes start = TRY(file->read(0, std::min(file->size(), line_bytes_max)));
  const std::string_view text = text_of(start);
  return std::string(text.substr(0, text.find('\n')));
}

struct Head {
  std::string cluster_id;
  LogEnd end;
  std::uint64_t bytes = 0;
};

Result<Head> read_head(Disk& disk, const Path& path) {
  const std::string line = TRY(read_first_line(disk, path));
  const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(' ', 3));
  const bool is_whole = line.starts_with(magic) && parts.size() == 4;
  if (is_whole && parts[1] != format) {
    return fail("{} is a backup of format {}; use the release of Keelson that wrote it",
                path.string(), quote(parts[1]));
  }
  const auto damaged = [&] {
    return damage("{} is damaged in its first line; use another backup", path.string());
  };
  if (!is_whole || parts[2] != checksum_of(parts[3])) return damaged();
  const std::vector<std::string> facts = absl::StrSplit(parts[3], absl::MaxSplits(' ', 2));
  if (facts.size() != 3) return damaged();
  const auto offset = parse_integer<std::int64_t>(facts[0]);
  const auto epoch = parse_integer<std::int32_t>(facts[1]);
  if (!offset || !epoch) return damaged();
  return Head{facts[2], {Epoch(*epoch), Offset(*offset)}, line.size() + 1};
}

}  // namespace

Result<std::uint64_t> write_backup(Disk& disk, const Path& path, std::string_view cluster_id,
                                   const Replayed& state) {
  if (const Result<Head> old = read_head(disk, path);
      old && old->cluster_id == cluster_id && old->end.offset > state.end.offset) {
    return fail(
        "{} reaches further than the quorum's log, which must have lost metadata; keep that file, "
        "and see docs/recovery.md",
        path.string());
  }
  // Two backups to one path must not publish each other's halves.
  const Path draft_path =
      fmt::format("{}.{:08x}.part", path.string(), Random::from_system().below(UINT32_MAX));
  const auto write = [&]() -> Result<std::uint64_t> {
    auto draft = TRY(storage::SnapshotDraft::create(disk, draft_path, path));
    const std::string facts =
        fmt::format("{} {} {}", state.end.offset, state.end.epoch, cluster_id);
    const std::string line = fmt::format("{}{} {} {}\n", magic, format, checksum_of(facts), facts);
    TRY(draft.file().append(bytes_of(line)));
    return state.save(std::move(draft));
  };
  Result<std::uint64_t> written = write();
  if (!written) std::ignore = disk.remove(draft_path);
  return written;
}

bool is_backup(Disk& disk, const Path& path) {
  return read_first_line(disk, path).value_or("").starts_with(magic);
}

Result<Backup> read_backup(Disk& disk, const Path& path) {
  const Head head = TRY(read_head(disk, path));
  auto reader = TRY(storage::SnapshotReader::open(disk, path, head.bytes));
  return Backup{head.cluster_id, TRY(Replayed::load(head.end, reader))};
}

}  // namespace keelson::tools
