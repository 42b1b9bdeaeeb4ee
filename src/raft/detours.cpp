#include "raft/detours.h"

#include <algorithm>

namespace keelson::raft {

Address Detours::current(Link link, const Address& usual) const {
  if (detours_.empty()) return usual;
  const auto found = detours_.find({link, usual});
  return found == detours_.end() ? usual : found->second.current;
}

void Detours::arrive(Link link, const Address& usual) {
  if (detours_.empty()) return;
  const auto found = detours_.find({link, usual});
  if (found == detours_.end()) return;
  Detour& detour = found->second;
  detour = {detour.current, detour.current};
  if (detour.current == usual) detours_.erase(found);
}

bool Detours::try_next(Link link, std::span<const Address> addresses, Instant sent, Instant now) {
  constexpr std::size_t remembered_max = 1024;
  constexpr Duration pause_max = 100ms;
  const Address& usual = addresses.front();
  if (addresses.size() == 1 || detours_.size() == remembered_max) {
    detours_.erase({link, usual});
    return false;
  }
  Detour& detour = detours_.try_emplace({link, usual}, Detour{usual, usual}).first->second;
  // Earlier misses say nothing of a peer that may have started since.
  if (sent > detour.last_miss + pause_max) detour.misses = 0;
  detour.last_miss = now;
  if (++detour.misses >= addresses.size()) {
    detour = {detour.last_good, detour.last_good};
    return false;
  }
  const auto place = std::ranges::find(addresses, detour.current) - addresses.begin();
  detour.current = addresses[(place + 1) % addresses.size()];
  return true;
}

}  // namespace keelson::raft
