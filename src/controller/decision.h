#pragma once

// The controller is a set of functions from a request to records and a response. Each write API has
//
//   Decision<XResponse> decide(const Context&, const XRequest&);
//   XResponse refuse(const XRequest&, const ApiError&);  // An error for the whole request.
//
// The node replays the records onto the pending image at once, and answers when they commit. A
// record that cannot be replayed fails the request, so decide() checks all that replay() does.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/functional.h"
#include "base/ids.h"
#include "base/random.h"
#include "base/time.h"
#include "metadata/image.h"
#include "protocol/metadata_record.h"
#include "security/access.h"

namespace keelson::config {
struct NodeConfig;
}

namespace keelson::controller {

class BrokerSessions;
class MutationQuotas;

// All that a decision may depend on.
struct Context {
  const metadata::Image& image;  // With every earlier decision applied, committed or not.
  const config::NodeConfig& config;
  std::string_view cluster_id;
  std::int16_t kraft_version;
  Offset next_offset;  // Where the first record will land.
  // When the event joined the controller's queue. Events leave it in order, so however long it is,
  // a heartbeat that came in time is seen before the check that would have expired its session.
  Instant now;
  Timestamp wall_time;
  Random& random;
  BrokerSessions& sessions;
  Version api_version;
  bool forwarded;  // Whether the request came in an Envelope.
  const security::Caller& caller;
  security::Access access;  // What the caller may do, by the committed ACLs.
  MutationQuotas& mutation_quotas;
  Task& on_progress;  // For a decision that may take seconds to call, or it passes for a stall.
  std::span<const NodeId> nodes_ahead;  // Their fetches prove that we lack committed records.
};

template <class Response>
struct Decision {
  std::vector<MetadataRecord> records;
  Response response;
  // Atomic records go into one batch. Others may be cut anywhere, and any prefix may commit.
  bool atomic = true;
};

// What a periodic task has in place of a response: whether it stopped at its limit.
enum class MoreWork : bool { no, yes };

}  // namespace keelson::controller
