#pragma once

#include <optional>
#include <string>

#include "base/address.h"
#include "base/bytes.h"
#include "base/frame.h"
#include "base/functional.h"
#include "base/link_error.h"

namespace keelson::net {

// One end of a connection, carrying frames. It belongs to its loop's thread.
//
// Callbacks run on the loop, never inside the call that was given them. Destroying the channel,
// which a callback may do, closes the connection and drops the callbacks that have not run.
class Channel {
 public:
  virtual ~Channel() = default;

  // Must come first. Without a TLS handshake to wait for, `done` does run inside this call.
  virtual void open(Callback<LinkResult<void>> done) = 0;

  // The other end, by its IP address, and by its certificate if it has shown one.
  [[nodiscard]] virtual const Address& peer() const = 0;
  [[nodiscard]] virtual std::optional<std::string> peer_subject() const = 0;
  // Whether its TLS hello has said that it is a voter, which proves nothing.
  [[nodiscard]] virtual bool has_voter_mark() const { return false; }

  // Waits for one frame; call it again for the next. Until then nothing more is read, which holds
  // back a peer that sends too fast. `on_bytes`, if there is one, runs after each read.
  virtual void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) = 0;

  virtual void limit_frames(std::size_t bytes_max) = 0;
  // The memory that it holds for frames that it has not handed over.
  [[nodiscard]] virtual std::size_t buffered_bytes() const = 0;

  // Writes the frame behind its length, after those sent before. It starts at once.
  virtual void send(Frame frame, Callback<LinkResult<void>> done) = 0;
};

}  // namespace keelson::net
