#pragma once

// What the targets for segments and snapshots share.

#include "base/invariant.h"
#include "metadata/replay.h"
#include "metadata/write_image.h"
#include "protocol/control_record.h"
#include "protocol/metadata_record.h"
#include "protocol/reader.h"
#include "storage/testing/memory_disk.h"

namespace keelson::fuzz {

inline const storage::Path directory = "/log";

// A fuzzer cannot guess a checksum, so the input is read as a list of records, each of which gets
// a sound batch, and of raw stretches in between.
inline void write_file(storage::Disk& disk, const storage::Path& path, ByteView input) {
  enum Part : std::uint8_t { data, control, raw };
  Bytes file;
  Offset next;
  for (Reader in(input); in.ok() && !in.rest().empty();) {
    const auto tag = in.integer<std::uint8_t>();
    ByteView bytes = in.bytes(in.integer<std::uint8_t>());
    std::optional<RecordBatch> batch;
    if (const int part = tag % 3; part != raw) {
      const Bytes key{0, 0, 0, static_cast<std::uint8_t>(tag / 3 % 8)};
      BatchBuilder builder(part == control ? BatchBuilder::Kind::control : BatchBuilder::Kind::data,
                           std::exchange(next, next + 1), Epoch(1 + (tag / 128)), Timestamp());
      builder.add(part == control ? std::optional<ByteView>(key) : std::nullopt, bytes);
      batch = std::move(builder).finish();
      bytes = batch->bytes().view();
    }
    file.insert(file.end(), bytes.begin(), bytes.end());
  }
  const bool written = disk.make_directories(directory) && storage::replace_file(disk, path, file);
  INVARIANT(written, "cannot write {}", path.string());
}

inline Result<> replay(metadata::Image& image, const RecordBatch& batch) {
  for (const MetadataRecord& record : TRY(decode_metadata_batch(batch))) {
    TRY(metadata::replay(image, record, batch.base_offset()));
  }
  return {};
}

// Whatever state the records have led to, a snapshot of it must load.
inline void check_can_be_saved(const metadata::Image& image) {
  if (!image.metadata_version()) return;
  metadata::Image loaded;
  metadata::write_image(image, [&](const MetadataRecord& record) {
    const Result<> replayed = metadata::replay(loaded, record, Offset(0));
    INVARIANT(replayed.has_value(), "{}", replayed.error().message);
  });
  INVARIANT(loaded == image, "its snapshot gives another image");
}

}  // namespace keelson::fuzz
