#include "controller/draft.h"

#include <tuple>

#include "metadata/replay.h"

namespace keelson::controller {

Draft::Draft(const Context& base)
    : image_(base.image),
      context_{.image = image_,
               .config = base.config,
               .cluster_id = base.cluster_id,
               .kraft_version = base.kraft_version,
               .next_offset = base.next_offset,
               .now = base.now,
               .wall_time = base.wall_time,
               .random = base.random,
               .sessions = base.sessions,
               .api_version = base.api_version,
               .forwarded = base.forwarded,
               .caller = base.caller,
               .access = base.access,
               .mutation_quotas = base.mutation_quotas,
               .on_progress = base.on_progress,
               .nodes_ahead = base.nodes_ahead} {}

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
