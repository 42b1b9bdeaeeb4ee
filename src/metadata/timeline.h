#pragma once

#include <optional>
#include <utility>

#include "base/error.h"
#include "metadata/image.h"
#include "protocol/metadata_record.h"

namespace keelson::metadata {

// An image that follows the log through its transactions (KIP-868). As cheap to copy as an Image.
class Timeline {
 public:
  Timeline() = default;
  explicit Timeline(Image snapshot) : latest_(std::move(snapshot)) {}

  // Fails, with nothing changed, on what would halt a Java controller.
  Result<> apply(const MetadataRecord& record, Offset offset);

  // With every record applied, those of an open transaction too.
  [[nodiscard]] const Image& latest() const { return latest_; }
  // Without the open transaction: what an abort would restore.
  [[nodiscard]] const Image& stable() const {
    return before_transaction_ ? *before_transaction_ : latest_;
  }
  [[nodiscard]] bool in_transaction() const { return before_transaction_.has_value(); }

  bool operator==(const Timeline&) const = default;

 private:
  Image latest_;
  std::optional<Image> before_transaction_;
};

}  // namespace keelson::metadata
