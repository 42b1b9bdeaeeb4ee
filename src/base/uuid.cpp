#include "base/uuid.h"

#include <array>

#include <absl/strings/escaping.h>

#include "base/big_endian.h"
#include "base/bytes.h"

namespace keelson {

Uuid Uuid::random(Random& random) {
  while (true) {
    // Version 4, variant 2 (RFC 9562).
    const Uuid id{static_cast<std::int64_t>((random() & ~0xf000ULL) | 0x4000),
                  static_cast<std::int64_t>((random() >> 2) | (1ULL << 63))};
    if (id.to_string().find('-') == std::string::npos) return id;
  }
}

std::optional<Uuid> Uuid::parse(std::string_view text) {
  std::string raw;
  if (!absl::WebSafeBase64Unescape({text.data(), text.size()}, &raw) || raw.size() != 16) return {};
  const ByteView bytes = bytes_of(raw);
  return Uuid{load_big_endian<std::int64_t>(bytes.data()),
              load_big_endian<std::int64_t>(&bytes[8])};
}

std::string Uuid::to_string() const {
  std::array<std::uint8_t, 16> raw{};
  store_big_endian(raw.data(), high);
  store_big_endian(&raw[8], low);
  return absl::WebSafeBase64Escape({text_of(raw).data(), raw.size()});
}

}  // namespace keelson
