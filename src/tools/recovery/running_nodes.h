#pragma once

// What the offline commands ask of the nodes that are still running, before they write.

#include <map>
#include <set>

#include "config/node_config.h"
#include "tools/contacts.h"
#include "tools/initial_voters.h"
#include "tools/metadata/replayed.h"

namespace keelson::tools {

// Calls as the configured node would. Addresses at which nothing answers cost `contact_timeout`
// together, and stand in nobody's way.
class RunningNodes {
 public:
  // `foreign` are addresses that the operator knows to be another cluster's.
  explicit RunningNodes(const config::NodeConfig& config, std::set<Address> foreign = {});

  // The controllers that the settings or any of `logs` name must be stopped. Even one that is alone
  // may be all that we can see of a majority.
  [[nodiscard]] Result<> check_quorum_is_gone(const std::string& cluster_id,
                                              const std::vector<const Replayed*>& logs) const;
  // A running quorum must already have the other voters at these addresses.
  [[nodiscard]] Result<> check_quorum_agrees(const std::string& cluster_id,
                                             const raft::VoterSet& stored,
                                             const std::map<NodeId, Address>& addresses) const;
  // A running cluster may gain a first voter that is late, but no new one and none twice.
  [[nodiscard]] Result<> check_may_found(const std::string& cluster_id,
                                         const InitialVoters& voters) const;

  // The topics that `image` lacks and that its brokers serve, of those that are not `passed_over`.
  [[nodiscard]] std::set<std::string> topics_beyond(const std::string& cluster_id,
                                                    const metadata::Image& image,
                                                    const NodeIds& passed_over) const;

 private:
  void add_addresses(const raft::VoterSet& voters, std::vector<Address>& addresses) const;
  // Those in the settings too.
  [[nodiscard]] std::vector<Contact> contact(const std::string& cluster_id,
                                             std::vector<Address> addresses) const;

  const config::NodeConfig& config_;
  std::set<Address> foreign_;
  security::ClientSecurity security_;
};

}  // namespace keelson::tools
