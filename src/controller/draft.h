#pragma once

#include <utility>
#include <vector>

#include "controller/decision.h"

namespace keelson::controller {

// Records that build on one another within one decision, with a scratch image that shows them. It
// keeps a request that names a partition twice from acting twice on the same old state.
class Draft {
 public:
  explicit Draft(const Context& base);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  // As it would be after the records so far. Pointers into its image last until the next add().
  [[nodiscard]] const Context& context() const { return context_; }

  void add(MetadataRecord record);
  void add_all(std::vector<MetadataRecord> records);
  [[nodiscard]] std::size_t size() const { return records_.size(); }
  [[nodiscard]] std::vector<MetadataRecord> take() && { return std::move(records_); }

 private:
  metadata::Image image_;
  Context context_;
  std::vector<MetadataRecord> records_;
};

}  // namespace keelson::controller
