#include "controller/registration.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/fast_fencing.h"
#include "controller/fencing.h"
#include "controller/lost_history.h"
#include "controller/update_features.h"
#include "protocol/features.h"
#include "protocol/writer.h"

namespace keelson::controller {
namespace {

using metadata::Broker;

// Far above any real registration, and small enough that its record fits a batch.
constexpr std::size_t registration_bytes_max = mebibyte;

// What brokers and controllers alike must meet for their record to be written and replayed.
template <class Request>
ApiResult<> check_recordable(NodeId id, const Request& request) {
  if (id.value < 0) return fail(ErrorCode::invalid_registration, "a node id cannot be negative");
  if (encode(request, Request::schema.versions.max).size() > registration_bytes_max) {
    return fail(ErrorCode::invalid_registration, "the registration is larger than {} bytes",
                registration_bytes_max);
  }
  if (const Result<> checked = metadata::check_listeners(request.listeners); !checked) {
    return fail(ErrorCode::invalid_registration, "{}", checked.error().message);
  }
  return {};
}

ApiResult<> check_identity(const Context& context, const BrokerRegistrationRequest& request) {
  if (request.cluster_id != context.cluster_id) {
    return fail(ErrorCode::inconsistent_cluster_id,
                "it belongs to cluster {}, but this is {}; check which quorum it is pointed at",
                quote(request.cluster_id), quote(context.cluster_id));
  }
  const Broker* known = context.image.brokers.find(request.broker_id);
  if (known != nullptr && known->incarnation_id != request.incarnation_id &&
      !may_replace(context, request, *known)) {
    return fail(ErrorCode::duplicate_broker_registration,
                "another process has this id; if it has ended, wait for broker.session.timeout.ms");
  }
  if (request.is_migrating_zk_broker) {
    return fail(ErrorCode::broker_id_not_registered,
                "it runs on ZooKeeper, and only controllers of Kafka 3.9 can migrate it");
  }
  return {};
}

ApiResult<> check_directories(const metadata::Image& image,
                              const BrokerRegistrationRequest& request) {
  if (!image.supports(MetadataVersion::directories)) return {};
  if (request.log_dirs.empty()) {
    return fail(ErrorCode::invalid_registration, "it lists no log directory");
  }
  for (const Uuid& directory : request.log_dirs) {
    if (directory.is_reserved()) {
      return fail(ErrorCode::invalid_registration, "directory id {} is reserved", directory);
    }
    const NodeId* owner = image.directory_owners.find(directory);
    if (owner != nullptr && *owner != request.broker_id) {
      return fail(ErrorCode::invalid_registration,
                  "directory {} belongs to broker {}; format a directory instead of copying one",
                  directory, *owner);
    }
  }
  std::vector<Uuid> sorted = request.log_dirs;
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
    return fail(ErrorCode::invalid_registration, "it lists directory {} twice", *twin);
  }
  return {};
}

ApiResult<> check_addresses(const BrokerRegistrationRequest& request) {
  for (const SecuredListener& listener : request.listeners) {
    if (listener.host.empty() || listener.port == 0) {
      return fail(ErrorCode::invalid_registration,
                  "listener {} lacks a host or a port; set advertised.listeners",
                  quote(listener.name));
    }
  }
  return {};
}

ApiResult<> check_features(const Context& context, const std::vector<FeatureRange>& listed) {
  const auto finalized = [&](std::string_view name) { return finalized_level(context, name); };
  for (const auto& [name, min, max] : listed) {
    if (!VersionRange{min, max}.contains(finalized(name))) {
      return fail(ErrorCode::unsupported_version,
                  "it supports {} from {} to {}, but the cluster is at {}", quote(name), min, max,
                  finalized(name));
    }
  }
  for (const FeatureRange& known : supported_features()) {
    if (finalized(known.name) == 0 ||
        std::ranges::count(listed, known.name, &FeatureRange::name) > 0) {
      continue;
    }
    return fail(known.name == feature::metadata_version ? ErrorCode::invalid_registration
                                                        : ErrorCode::unsupported_version,
                "it does not support {}, which the cluster has at {}; upgrade the broker",
                known.name, finalized(known.name));
  }
  return {};
}

ApiResult<> check(const Context& context, const BrokerRegistrationRequest& request) {
  TRY(check_identity(context, request));
  TRY(check_recordable(request.broker_id, request));
  TRY(check_directories(context.image, request));
  TRY(check_addresses(request));
  return check_features(context, request.features);
}

ApiResult<> check(const Context& context, const ControllerRegistrationRequest& request) {
  if (!context.image.supports(MetadataVersion::controller_registration)) {
    return fail(ErrorCode::unsupported_version,
                "controllers register only from metadata.version {} on",
                to_string(MetadataVersion::controller_registration));
  }
  return check_recordable(request.controller_id, request);
}

ApiResult<> check(const Context& context, const UnregisterControllerRequest& request) {
  if (request.controller_id == context.config.node_id) {
    return fail(ErrorCode::invalid_request,
                "controller {} is the active one, and cannot unregister itself",
                request.controller_id);
  }
  if (!context.image.supports(MetadataVersion::controller_unregistration)) {
    return fail(ErrorCode::unsupported_version,
                "controllers can be unregistered only from metadata.version {} on",
                to_string(MetadataVersion::controller_unregistration));
  }
  if (!context.image.controllers.contains(request.controller_id)) {
    return fail(ErrorCode::controller_id_not_registered, "controller {} is not registered",
                request.controller_id);
  }
  return {};
}

// A broker learns its previous epoch only from a file that it writes in each of its directories,
// after flushing its logs.
bool stopped_cleanly(const Broker* previous, const BrokerRegistrationRequest& request) {
  return previous != nullptr && request.previous_broker_epoch == previous->broker_epoch;
}

// A new directory can have that file only if an old one was copied into it.
void note_copied_directories(const Context& context, const Broker* previous,
                             const BrokerRegistrationRequest& request) {
  const auto is_new = [&](const Uuid& directory) { return !previous->is_online(directory); };
  context.sessions.with_copied_directories.erase(request.broker_id);
  if (stopped_cleanly(previous, request) && std::ranges::any_of(request.log_dirs, is_new)) {
    context.sessions.with_copied_directories.insert(request.broker_id);
  }
}

// The partition changes that clean up after the broker's previous process.
std::vector<MetadataRecord> retire_previous(const Context& context, const Broker* previous,
                                            const BrokerRegistrationRequest& request) {
  if (!stopped_cleanly(previous, request) && context.image.elr_enabled()) {
    return leave_isrs_and_elrs(context, request.broker_id);
  }
  return leave_isrs(context, request.broker_id);
}

}  // namespace

Decision<BrokerRegistrationResponse> decide(const Context& context,
                                            const BrokerRegistrationRequest& request) {
  if (const ApiResult<> checked = check(context, request); !checked) {
    // The response has no room for the reason.
    log::warn("Refusing to register broker {}: {}", request.broker_id, checked.error().message);
    return {.response = refuse(request, checked.error())};
  }

  if (proves_lost_history(context, request.broker_id, request.previous_broker_epoch))
    return {.response = refuse(request, {ErrorCode::offset_out_of_range})};
  forget_claims(context, request.broker_id);

  RegisterBrokerRecord record{.broker_id = request.broker_id,
                              .incarnation_id = request.incarnation_id,
                              .broker_epoch = BrokerEpoch(context.next_offset.value),
                              .end_points = request.listeners,
                              .features = request.features,
                              .rack = request.rack};
  if (context.image.supports(MetadataVersion::directories)) record.log_dirs = request.log_dirs;

  std::vector<MetadataRecord> records;
  const Broker* known = context.image.brokers.find(request.broker_id);
  if (known != nullptr && known->incarnation_id == request.incarnation_id) {
    record.broker_epoch = known->broker_epoch;
    record.fenced = known->fenced;
    record.in_controlled_shutdown = known->in_controlled_shutdown;
    context.sessions.forget_offsets(request.broker_id);
  } else {
    if (known != nullptr) begin_grace(context, *known);
    note_copied_directories(context, known, request);
    records = retire_previous(context, known, request);
  }
  const BrokerEpoch epoch = record.broker_epoch;
  log::info("Registering broker {} with epoch {}", request.broker_id, epoch);
  records.emplace_back(std::move(record));
  return {.records = std::move(records), .response = {.broker_epoch = epoch}, .atomic = false};
}

BrokerRegistrationResponse refuse(const BrokerRegistrationRequest& /*request*/,
                                  const ApiError& error) {
  return {.error_code = error.code};
}

Decision<UnregisterBrokerResponse> decide(const Context& context,
                                          const UnregisterBrokerRequest& request) {
  const Broker* broker = context.image.brokers.find(request.broker_id);
  if (broker == nullptr) {
    return {.response =
                refuse(request, {ErrorCode::broker_id_not_registered,
                                 fmt::format("broker {} is not registered", request.broker_id)})};
  }
  log::info("Unregistering broker {}", request.broker_id);
  return {.records = unregister(context, *broker)};
}

UnregisterBrokerResponse refuse(const UnregisterBrokerRequest& /*request*/, const ApiError& error) {
  return {.error_code = error.code, .error_message = error.message};
}

Decision<ControllerRegistrationResponse> decide(const Context& context,
                                                const ControllerRegistrationRequest& request) {
  if (const ApiResult<> checked = check(context, request); !checked) {
    return {.response = refuse(request, checked.error())};
  }
  log::info("Registering controller {}", request.controller_id);
  return {.records = {RegisterControllerRecord{.controller_id = request.controller_id,
                                               .incarnation_id = request.incarnation_id,
                                               .end_points = request.listeners,
                                               .features = request.features}}};
}

ControllerRegistrationResponse refuse(const ControllerRegistrationRequest& /*request*/,
                                      const ApiError& error) {
  return {.error_code = error.code, .error_message = error.message};
}

Decision<UnregisterControllerResponse> decide(const Context& context,
                                              const UnregisterControllerRequest& request) {
  if (const ApiResult<> checked = check(context, request); !checked) {
    return {.response = refuse(request, checked.error())};
  }
  log::info("Unregistering controller {}", request.controller_id);
  return {.records = {UnregisterControllerRecord{request.controller_id}}};
}

UnregisterControllerResponse refuse(const UnregisterControllerRequest& /*request*/,
                                    const ApiError& error) {
  return {.error_code = error.code, .error_message = error.message};
}

}  // namespace keelson::controller
