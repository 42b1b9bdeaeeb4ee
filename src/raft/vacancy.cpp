#include "raft/vacancy.h"

namespace keelson::raft {

std::string Vacancy::explain() const {
  const NodeId lost = or_minus_one(lost_leader);
  switch (cause) {
    case Cause::start:
      return "this node started";
    case Cause::crashed:
      return fmt::format("leader {} refused connections", lost);
    case Cause::silent:
      return fmt::format("leader {} went silent", lost);
    case Cause::timeout:
      return fmt::format("leader {} let the fetch timeout pass", lost);
    case Cause::resigned:
      return fmt::format("leader {} resigned", lost);
    case Cause::superseded:
      break;
  }
  return fmt::format("another voter gave up on leader {}", lost);
}

}  // namespace keelson::raft
