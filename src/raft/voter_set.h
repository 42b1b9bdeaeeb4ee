#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "protocol/control_records.h"
#include "protocol/election_state.h"

namespace keelson::raft {

// Where a node can be reached, by listener name.
using Endpoints = std::vector<Listener>;

// Listener names are compared without regard to case.
std::optional<Address> address_on(const Endpoints& endpoints, std::string_view listener);
// Does nothing if there is no such listener.
void set_address(Endpoints& endpoints, std::string_view listener, const Address& address);

// Whether `replica` is the one that `name` means. A name without a directory means any.
constexpr bool names(const ReplicaKey& name, const ReplicaKey& replica) {
  return name.id == replica.id && (name.directory.is_zero() || name.directory == replica.directory);
}

struct Voter {
  ReplicaKey key;  // A static voter has no directory.
  Endpoints endpoints;
  SupportedVersions kraft_versions;

  bool operator==(const Voter&) const = default;
};

// The voters, in the order of their ids.
class VoterSet {
 public:
  static VoterSet from_record(const VotersRecord& record);
  static VoterSet from_addresses(const std::map<NodeId, Address>& voters,
                                 std::string_view listener);
  [[nodiscard]] VotersRecord to_record() const;

  [[nodiscard]] const Voter* find(NodeId id) const;
  [[nodiscard]] bool contains(const ReplicaKey& replica) const;
  [[nodiscard]] std::size_t size() const { return voters_.size(); }
  [[nodiscard]] std::size_t majority() const { return (size() / 2) + 1; }
  [[nodiscard]] auto begin() const { return voters_.begin(); }
  [[nodiscard]] auto end() const { return voters_.end(); }

  // Takes the place of any voter with the same id. Its endpoints are put in a canonical form, since
  // Java does not keep their order.
  void put(Voter voter);
  void remove(NodeId id);

  bool operator==(const VoterSet&) const = default;

 private:
  std::vector<Voter> voters_;
};

// As `id:directory, ...`.
std::string to_string(const VoterSet& voters);

}  // namespace keelson::raft
