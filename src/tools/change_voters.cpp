#include "tools/change_voters.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "net/resolver.h"
#include "storage/data_directories.h"
#include "tools/describe_quorum.h"

namespace keelson::tools {
namespace {

constexpr std::int32_t add_timeout_ms = 10'000;

template <class Request>
Result<> carry_out(client::Admin& admin, const Request& request, std::string_view action,
                   NodeId id) {
  return client::check_outcome(TRY(admin.call(request)), "{} controller {}", action, id);
}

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
                              .timeout_ms = add_timeout_ms,
                              .voter_id = config.node_id,
                              .voter_directory_id = directories.directory_id};
  for (const SecuredListener& listener : config.advertised_controller_listeners) {
    // Kafka's tool says localhost, at which a leader on another machine would reach itself.
    request.listeners.push_back(
        {listener.name, net::advertised_host(listener.host), listener.port});
  }
  return request;
}

Result<bool> is_voter(client::Admin& admin, const AddRaftVoterRequest& request) {
  const QuorumReport report = TRY(describe_quorum(admin));
  return std::ranges::any_of(report.quorum.current_voters, [&](const auto& voter) {
    return voter.replica_id == request.voter_id &&
           voter.replica_directory_id == request.voter_directory_id;
  });
}

// For a controller that does not listen yet, or has not caught up, a leader says REQUEST_TIMED_OUT
// well before the time that the request allows.
Result<> add_when_ready(client::Admin& admin, const AddRaftVoterRequest& request) {
  const Instant deadline = Instant::clock::now() + std::chrono::milliseconds(request.timeout_ms);
  auto response = TRY(admin.call(request));
  while (response.error_code == ErrorCode::request_timed_out) {
    if (Instant::clock::now() >= deadline) {
      return fail(
          "cannot add controller {}: {}; check that it is running and has caught up, with "
          "`describe --replication`, and try again",
          request.voter_id, client::explain_error(response));
    }
    admin.pause();
    response = TRY(admin.call(request));
    // A change that timed out may have taken effect since.
    if (response.error_code == ErrorCode::duplicate_voter && TRY(is_voter(admin, request)))
      return {};
  }
  return client::check_outcome(response, "add controller {}", request.voter_id);
}

}  // namespace

Result<> add_controller(client::Admin& admin, storage::Disk& disk, const config::NodeConfig& config,
                        bool dry_run, std::ostream& out) {
  const AddRaftVoterRequest request = TRY(request_to_add(disk, config));
  if (!dry_run) TRY(add_when_ready(admin, request));

  std::vector<std::string> endpoints;
  for (const auto& [name, host, port] : request.listeners) {
    endpoints.push_back(fmt::format("{}://{}", name, Address{host, port}));
  }
  fmt::print(out, "{} controller {} with directory id {} and endpoints: {}\n",
             dry_run ? "DRY RUN of adding" : "Added", request.voter_id, request.voter_directory_id,
             fmt::join(endpoints, ", "));
  return {};
}

Result<> remove_controller(client::Admin& admin, const Removal& removal, std::ostream& out) {
  const auto& [id, directory_id, unregister, dry_run] = removal;
  if (!dry_run) {
    TRY(carry_out(admin, RemoveRaftVoterRequest{std::nullopt, id, directory_id}, "remove", id));
  }
  fmt::print(out, "{} KRaft controller {} with directory id {}\n",
             dry_run ? "DRY RUN of removing" : "Removed", id, directory_id);
  if (!unregister) return {};

  if (!dry_run) TRY(carry_out(admin, UnregisterControllerRequest{id}, "unregister", id));
  fmt::print(out, "{} KRaft controller {}\n", dry_run ? "DRY RUN of unregistering" : "Unregistered",
             id);
  return {};
}

}  // namespace keelson::tools
