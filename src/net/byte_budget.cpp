#include "net/byte_budget.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"

namespace keelson::net {
namespace {

// The limit on connections bounds these, so votes and heartbeats never compete for room.
constexpr std::size_t small_frame_bytes_max = 64 * kibibyte;

}  // namespace

void ByteBudget::hold(Holder& holder, std::size_t bytes) {
  if (bytes <= small_frame_bytes_max) bytes = 0;
  auto share = std::ranges::find(shares_, &holder, &Share::holder);
  if (share == shares_.end() && bytes == 0) return;
  if (share == shares_.end()) share = shares_.insert(share, {&holder, 0});
  bytes_ += bytes - std::exchange(share->bytes, bytes);
  if (bytes == 0) return void(shares_.erase(share));

  // One frame always fits, or it could never be sent at all.
  while (bytes_ > bytes_max_ && shares_.size() > 1) {
    const auto slowest = std::ranges::find_if(
        shares_, [](const Share& held) { return held.holder->waits_for_peer(); });
    if (slowest == shares_.end()) return;
    slowest->holder->evict();
  }
}

}  // namespace keelson::net
