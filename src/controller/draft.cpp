#include "controller/draft.h"

#include "base/invariant.h"
#include "metadata/replay.h"

namespace keelson::controller {

Draft::Draft(const Context& base)
    : image_(base.image),
      context_{
          image_,         base.config,    base.cluster_id, base.kraft_version,  base.next_offset,
          base.now,       base.wall_time, base.random,     base.sessions,       base.api_version,
          base.forwarded, base.caller,    base.access,     base.mutation_quotas} {}

void Draft::add(MetadataRecord record) {
  const Result<> replayed = metadata::replay(image_, record, context_.next_offset);
  INVARIANT(replayed.has_value(), "{}", replayed.error().message);
  context_.next_offset = context_.next_offset + 1;
  records_.push_back(std::move(record));
}

void Draft::add_all(std::vector<MetadataRecord> records) {
  for (MetadataRecord& record : records) add(std::move(record));
}

}  // namespace keelson::controller
