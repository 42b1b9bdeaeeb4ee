#pragma once

// Asking controllers one by one, where no leader can be relied on to speak for them.

#include <optional>
#include <string>
#include <vector>

#include "tools/describe_quorum.h"

namespace keelson::tools {

inline constexpr Duration contact_timeout = 2s;

// What was found at an address.
struct Contact {
  enum class Kind {
    absent,        // Nothing answers.
    unidentified,  // Something answers, but does not let us in or does not say what it is.
    stranger,      // A broker, or a controller of another cluster.
    controller,
  };

  Address address;
  Kind kind = Kind::absent;
  std::optional<LinkFault> fault;
  std::string why;  // Of its kind, unless it is a controller.

  std::optional<NodeId> id;  // As any controller lists it.
  std::string cluster_id;
  std::optional<Epoch> epoch;
  NodeIds registered;                  // The controllers that it knows.
  std::optional<QuorumReport> quorum;  // If it leads.

  // Whether it may be a controller of the cluster, and took our requests.
  [[nodiscard]] bool answers() const { return kind != Kind::stranger && !fault; }
};

// Asks all the addresses at once, and then those of the controllers that they name. Without a
// cluster id, a controller of any cluster counts.
std::vector<Contact> contact_controllers(const std::vector<Address>& addresses,
                                         const security::ClientSecurity& security,
                                         const std::string& cluster_id);

}  // namespace keelson::tools
