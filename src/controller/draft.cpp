#include "controller/draft.h"

#include <tuple>

#include "metadata/replay.h"

namespace keelson::controller {

Draft::Draft(const Context& base)
    : image_(base.image),
      context_{
          image_,         base.config,    base.cluster_id, base.kraft_version,   base.next_offset,
          base.now,       base.wall_time, base.random,     base.sessions,        base.api_version,
          base.forwarded, base.caller,    base.access,     base.mutation_quotas, base.on_progress} {
}

void Draft::add(MetadataRecord record) {
  // A bad record leaves the image as it was. It stays among the records, so that the node's own
  // replay meets it too and fails the whole request.
  std::ignore = metadata::replay(image_, record, context_.next_offset);
  context_.next_offset = context_.next_offset + 1;
  context_.on_progress();
  records_.push_back(std::move(record));
}

void Draft::add_all(std::vector<MetadataRecord> records) {
  for (MetadataRecord& record : records) add(std::move(record));
}

}  // namespace keelson::controller
