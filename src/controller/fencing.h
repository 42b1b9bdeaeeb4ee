#pragma once

// The records by which a broker enters and leaves service. Within each list, every prefix is safe:
// a fenced broker never leads.

#include <span>
#include <vector>

#include "controller/decision.h"

namespace keelson::controller {

// The broker, if `epoch` is that of its current registration; else STALE_BROKER_EPOCH.
ApiResult<const metadata::Broker*> current_broker(const metadata::Image& image, NodeId id,
                                                  BrokerEpoch epoch);

bool leads_any_partition(const Context& context, NodeId broker);

// Takes the broker out of every ISR, and so moves its leaderships.
std::vector<MetadataRecord> leave_isrs(const Context& context, NodeId broker);
// The same, for only the replicas in some of its directories, which must be sorted.
std::vector<MetadataRecord> leave_isrs_in(const Context& context, NodeId broker,
                                          std::span<const Uuid> directories);
// Takes a broker that may have lost unsynced records out of every ISR and every ELR.
std::vector<MetadataRecord> leave_isrs_and_elrs(const Context& context, NodeId broker);

std::vector<MetadataRecord> fence(const Context& context, const metadata::Broker& broker);
std::vector<MetadataRecord> unfence(const Context& context, const metadata::Broker& broker);
std::vector<MetadataRecord> unregister(const Context& context, const metadata::Broker& broker);
std::vector<MetadataRecord> begin_controlled_shutdown(const Context& context,
                                                      const metadata::Broker& broker);

// Fences one broker whose session has run out, or does what was put off until it had.
Decision<MoreWork> fence_stale_broker(const Context& context);

}  // namespace keelson::controller
