#include "storage/file_names.h"

#include "base/text.h"
#include "protocol/metadata_topic.h"

namespace keelson::storage {
namespace {

constexpr std::size_t offset_digits = 20;
constexpr std::size_t epoch_digits = 10;

}  // namespace

Path partition_directory(const Path& metadata_dir) {
  return metadata_dir / fmt::format("{}-0", metadata_topic);
}

std::string segment_name(Offset base, std::string_view suffix) {
  return fmt::format("{:020}{}", base, suffix);
}

std::optional<Offset> parse_segment_name(std::string_view name, std::string_view suffix) {
  const auto base = parse_integer<std::int64_t>(name.substr(0, offset_digits));
  if (!base || *base < 0 || segment_name(Offset(*base), suffix) != name) return {};
  return Offset(*base);
}

std::string snapshot_name(LogEnd id) {
  return fmt::format("{:020}-{:010}.checkpoint", id.offset, id.epoch);
}

std::optional<LogEnd> parse_snapshot_name(std::string_view name) {
  if (name.size() <= offset_digits) return {};
  const auto offset = parse_integer<std::int64_t>(name.substr(0, offset_digits));
  const auto epoch = parse_integer<std::int32_t>(name.substr(offset_digits + 1, epoch_digits));
  if (!offset || !epoch || *offset < 0 || *epoch < 0) return {};
  const LogEnd id{Epoch(*epoch), Offset(*offset)};
  return snapshot_name(id) == name ? std::optional(id) : std::nullopt;
}

}  // namespace keelson::storage
