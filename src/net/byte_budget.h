#pragma once

#include <cstddef>
#include <list>

namespace keelson::net {

// Bounds the memory of a listener's large frames, from a request's first byte to its response's
// last. Waiting for room would let one slow peer hold up the rest, so the peer that has kept us
// waiting longest loses its connection instead.
class ByteBudget {
 public:
  class Holder {
   public:
    virtual ~Holder() = default;
    // Whether it is the peer's turn to send or to read.
    [[nodiscard]] virtual bool waits_for_peer() const = 0;
    // It must give up all that it holds.
    virtual void evict() = 0;
  };

  explicit ByteBudget(std::size_t bytes_max) : bytes_max_(bytes_max) {}

  // In place of what `holder` held before. It may be the one that is evicted.
  void hold(Holder& holder, std::size_t bytes);

 private:
  struct Share {
    Holder* holder;
    std::size_t bytes;
  };

  std::size_t bytes_max_;
  std::size_t bytes_ = 0;
  std::list<Share> shares_;  // Oldest first.
};

}  // namespace keelson::net
