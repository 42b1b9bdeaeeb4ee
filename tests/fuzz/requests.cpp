// Any request goes to a simulated controller that has brokers and a topic.

#include <memory>

#include <absl/strings/match.h>

#include "api/apis.h"
#include "base/invariant.h"
#include "protocol/topic_messages.h"
#include "sim/model_broker.h"

namespace keelson::fuzz {
namespace {

struct Subject {
  Subject() {
    for (const int id : {101, 102, 103}) brokers.emplace_back(cluster, NodeId(id), Instant());
    cluster.run_for(1200ms);
    const CreateTopicsRequest create{{{.name = "t", .num_partitions = 2, .replication_factor = 2}}};
    client.to(NodeId(1)).call(create, [](const auto&) {});
    cluster.run_for(10ms);
    INVARIANT(cluster.ledger().image().topics.size() == 1, "the set-up has failed");
  }

  sim::World world{1};
  sim::Cluster cluster{world, {.voters = 1, .voters_in_log = true}};
  std::deque<sim::ModelBroker> brokers;
  sim::Client client{cluster, NodeId(1000), "admin"};
};

// The first two bytes choose among the APIs and versions that are served.
Bytes frame_of(ByteView input) {
  const api::Api& api = api::apis()[input[0] % api::apis().size()];
  const auto version = static_cast<Version>(api.versions.min +
                                            (input[1] % (api.versions.max - api.versions.min + 1)));
  Writer out;
  out.integer(api.schema.id);
  out.integer(version);
  out.integer(std::int32_t{1});
  out.bytes(input.subspan(2));
  return {out.view().begin(), out.view().end()};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static std::unique_ptr<Subject> subject;
  if (size < 2) return -1;
  if (!subject) subject = std::make_unique<Subject>();
  sim::Machine& machine = subject->cluster[NodeId(1)];
  const Epoch epoch = machine.node()->quorum().epoch();
  const LogEnd end = machine.node()->quorum().log().end();

  const auto answered = std::make_shared<bool>();
  machine.serve({}, frame_of({data, size}), [answered](const auto&) { *answered = true; });
  subject->cluster.run_until([&] { return *answered; }, 10ms);

  // Voters trust one another, so a forged claim to a later epoch may upset the checks.
  const std::optional<std::string>& violation = subject->world.story.violation();
  const bool deposed = machine.node() != nullptr && machine.node()->quorum().epoch() != epoch;
  // And a broker is believed if it claims more than the log holds: that raises the alarm.
  const bool alarmed = violation && absl::StrContains(*violation, "keelson recover");
  INVARIANT(!violation || deposed || alarmed, "{}", violation.value());
  // Each input must meet the same state, or a failure could not be repeated.
  if (deposed || alarmed || !*answered || machine.node()->quorum().log().end() != end)
    subject.reset();
  return 0;
}

}  // namespace keelson::fuzz
