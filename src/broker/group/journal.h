#pragma once

#include <optional>
#include <span>

#include "base/bytes.h"
#include "base/functional.h"
#include "protocol/error_code.h"

namespace keelson::broker {

// A partition of __consumer_offsets, as its groups see it.
class Journal {
 public:
  struct Entry {
    Bytes key;
    std::optional<Bytes> value;  // Nothing deletes the key.
  };

  virtual ~Journal() = default;

  // All of them, or after an error none.
  [[nodiscard]] virtual ErrorCode append(std::span<const Entry> entries) = 0;
  // `done` runs once all that has been appended is committed, and never inside this call.
  virtual void when_committed(Callback<ErrorCode> done) = 0;
};

}  // namespace keelson::broker
