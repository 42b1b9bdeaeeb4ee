#include "tools/change_voters.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "base/log.h"
#include "base/text.h"
#include "net/resolver.h"
#include "storage/data_directories.h"
#include "tools/contacts.h"
#include "tools/live_quorum.h"
#include "tools/unregister_controller.h"

namespace keelson::tools {
namespace {

constexpr std::int32_t change_timeout_ms = 10'000;

Result<AddRaftVoterRequest> request_to_add(storage::Disk& disk, const config::NodeConfig& config) {
  if (!config.roles.controller) {
    return fail("node {} is not a controller; give the new controller's settings", config.node_id);
  }
  const auto directories = TRY(storage::read_data_directories(disk, config));
  if (directories.with_new_ids.contains(directories.metadata_dir)) {
    return fail("{} has no directory id yet; start the controller, which gives it one",
                directories.metadata_dir.string());
  }
  AddRaftVoterRequest request{.cluster_id = directories.cluster_id,
                              .timeout_ms = change_timeout_ms,
                              .voter_id = config.node_id,
                              .voter_directory_id = directories.directory_id};
  for (const SecuredListener& listener : config.advertised_controller_listeners) {
    // Kafka's tool says localhost, at which a leader on another machine would reach itself.
    request.listeners.push_back(
        {listener.name, net::advertised_host(listener.host), listener.port});
  }
  return request;
}

Result<> check_is_dynamic(const QuorumReport& report) {
  if (!report.quorum.current_voters.front().replica_directory_id.is_zero()) return {};
  return fail(
      "the voters are static; make them dynamic first, with `keelson features upgrade --feature "
      "kraft.version=1`");
}

Result<> check_addition(const QuorumReport& report, NodeId id) {
  TRY(check_is_dynamic(report));
  const auto* voter = report.find_voter(id);
  if (voter == nullptr) return {};
  return fail("it is a voter already, with directory id {}; if that disk is lost, remove it first",
              voter->replica_directory_id);
}

// What the leader would find out for itself, if it were asked.
Result<> foresee_addition(client::Admin& admin, const AddRaftVoterRequest& request) {
  if (const auto id = admin.cluster_id(); id && *id != request.cluster_id) {
    return fail("its directory is of cluster {}, and this is {}",
                quote(request.cluster_id.value_or("")), quote(*id));
  }
  const LiveQuorum live = TRY(watch_quorum(admin, {request.voter_id}));
  if (!live.up.contains({request.voter_id, request.voter_directory_id}))
    return fail("it does not fetch from the leader; start it, or see its log");

  const Listener& first = request.listeners.front();
  const Contact own =
      contact_controllers({{first.host, first.port}}, admin.bootstrap().security, "").front();
  // Through a broker, our login may be for another kind of listener.
  if (admin.asks_controllers() && own.fault == LinkFault::refused)
    return fail("{}; correct its advertised.listeners", own.why);
  return {};
}

// Kafka's leader takes a removal that ends the quorum for good.
Result<> check_removal(const LiveQuorum& live, const ReplicaKey& key) {
  const QuorumReport& report = live.report;
  TRY(check_is_dynamic(report));
  const auto* leaving = report.find_voter(key.id);
  if (leaving == nullptr) return fail("it is not a voter; `describe --replication` lists those");
  if (key_of(*leaving) != key)
    return fail("it votes with directory id {}", leaving->replica_directory_id);
  const std::size_t staying = report.quorum.current_voters.size() - 1;
  if (staying == 0) return fail("it is the last voter; add another first");

  NodeIds down;
  for (const auto& voter : report.quorum.current_voters) {
    if (&voter != leaving && !live.is_up(voter)) down.push_back(voter.replica_id);
  }
  if (2 * down.size() < staying) return {};
  return fail(
      "no majority would be running without it, since these voters are down: {}; start or remove "
      "those first",
      fmt::join(down, ", "));
}

// A leader says REQUEST_TIMED_OUT for whatever may pass, such as a controller that is catching up.
bool may_pass(ErrorCode error) {
  return error == ErrorCode::request_timed_out || error == ErrorCode::not_leader_or_follower ||
         error == ErrorCode::not_controller;
}

// For a change that was not in force before. A request that timed out, or whose leader died, may
// have taken effect all the same, and is answered with `repeated` once that has committed. If it
// has not, the quorum may be another by now, so it is checked again.
template <class Request>
Result<> carry_out(client::Admin& admin, const Request& request, ErrorCode repeated,
                   Function<Result<>()> check_again) {
  const ReplicaKey key{request.voter_id, request.voter_directory_id};
  const Milliseconds patience(change_timeout_ms);
  for (const Instant began = Instant::clock::now();; admin.pause()) {
    const auto response = admin.call_once(request);
    const ErrorCode error = response ? response->error_code : ErrorCode::request_timed_out;
    if (error == ErrorCode::none) return {};
    const Error refusal = response ? Error{client::explain_error(*response)} : response.error();
    if (!may_pass(error) && error != repeated) return tl::unexpected(refusal);

    const bool is_in_force =
        TRY(describe_quorum(admin)).has_voter(key) == std::is_same_v<Request, AddRaftVoterRequest>;
    if (error == repeated) return is_in_force ? Result<>() : tl::unexpected(refusal);
    const Duration spent = Instant::clock::now() - began;
    if (is_in_force) {
      if (spent < 3 * patience) continue;
      return fail("the change is in the log, but has not committed yet; see `keelson status`");
    }
    if (spent >= patience) {
      return fail(
          "{}; check that it is running and has caught up, with `describe --replication`, and try "
          "again",
          refusal.message);
    }
    TRY(check_again());
  }
}

Result<> add_voter(client::Admin& admin, const AddRaftVoterRequest& request, bool dry_run) {
  TRY(check_addition(TRY(describe_quorum(admin)), request.voter_id));
  if (dry_run) return foresee_addition(admin, request);
  return carry_out(admin, request, ErrorCode::duplicate_voter, [] { return Result<>(); });
}

// Gives whether the controller is running.
Result<bool> remove_voter(client::Admin& admin, const ReplicaKey& key, bool dry_run) {
  const LiveQuorum live = TRY(watch_quorum(admin));
  TRY(check_removal(live, key));
  const auto check_again = [&]() -> Result<> {
    const LiveQuorum later = TRY(watch_quorum(admin));
    return later.report.has_voter(key) ? check_removal(later, key) : Result<>();
  };
  if (!dry_run) {
    TRY(carry_out(admin, RemoveRaftVoterRequest{std::nullopt, key.id, key.directory},
                  ErrorCode::voter_not_found, check_again));
  }
  return live.is_up(key.id);
}

// A leader that has removed itself resigns a moment later, and cannot be unregistered until then.
Result<> await_other_leader(client::Admin& admin, NodeId id) {
  const Instant deadline = Instant::clock::now() + Milliseconds(change_timeout_ms);
  while (TRY(describe_quorum(admin)).quorum.leader_id == id && Instant::clock::now() < deadline)
    admin.pause();
  return {};
}

}  // namespace

Result<> add_controller(client::Admin& admin, storage::Disk& disk, const config::NodeConfig& config,
                        bool dry_run, std::ostream& out) {
  const AddRaftVoterRequest request = TRY(request_to_add(disk, config));
  std::vector<std::string> endpoints;
  for (const auto& [name, host, port] : request.listeners) {
    endpoints.push_back(fmt::format("{}://{}", name, Address{host, port}));
  }
  if (const Result<> added = add_voter(admin, request, dry_run); !added) {
    return fail("cannot add controller {} at {}: {}", request.voter_id, fmt::join(endpoints, ", "),
                added.error().message);
  }
  fmt::print(out, "{} controller {} with directory id {} and endpoints: {}\n",
             dry_run ? "DRY RUN of adding" : "Added", request.voter_id, request.voter_directory_id,
             fmt::join(endpoints, ", "));
  return {};
}

Result<> remove_controller(client::Admin& admin, const Removal& removal, std::ostream& out) {
  const auto& [id, directory_id, unregister, dry_run] = removal;
  std::optional<Unregistration> way;
  if (unregister) way = TRY(choose_unregistration(admin));
  const Result<bool> is_running = remove_voter(admin, {id, directory_id}, dry_run);
  if (!is_running) return fail("cannot remove controller {}: {}", id, is_running.error().message);
  fmt::print(out, "{} KRaft controller {} with directory id {}\n",
             dry_run ? "DRY RUN of removing" : "Removed", id, directory_id);
  if (!way) return {};

  if (!dry_run) {
    TRY(await_other_leader(admin, id));
    TRY(drop_registration(admin, id, *way));
  }
  fmt::print(out, "{} KRaft controller {}\n", dry_run ? "DRY RUN of unregistering" : "Unregistered",
             id);
  if (*is_running) {
    log::warn(
        "Controller {0} is running, and so registers again. Once it is stopped, run `keelson "
        "cluster unregister-controller --bootstrap-controller HOST:PORT --id {0}`",
        id);
  }
  return {};
}

}  // namespace keelson::tools
