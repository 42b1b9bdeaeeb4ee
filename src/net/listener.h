#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "base/address.h"
#include "base/error.h"
#include "net/channel.h"
#include "net/event_loop.h"
#include "net/responder.h"
#include "security/client_security.h"

namespace keelson::net {

class ConnectionQuotas;

// Tells the voters' connections from the rest.
class VoterScreen {
 public:
  enum class Claim { nameless, of_another, of_a_voter };

  virtual ~VoterScreen() = default;
  [[nodiscard]] virtual bool are_expected() const = 0;
  // Whose a request says that its connection is. For a voter's, the handler then has to vouch.
  [[nodiscard]] virtual Claim claim_in(ByteView frame) const = 0;
};

struct ListenerLimits {
  std::size_t frame_bytes_max = 100 * mebibyte;  // socket.request.max.bytes
  Duration idle_timeout = 10min;           // connections.max.idle.ms; Duration::max() turns it off.
  std::size_t connections_max = SIZE_MAX;  // Whatever the quotas allow.
  std::size_t bytes_in_flight_max = SIZE_MAX;  // See ByteBudget.

  // A connection is being set up until its TLS handshake is done and, if the listener awaits a
  // login, until its handler has admitted it.
  bool awaits_login = false;
  Duration setup_timeout = 10s;
  std::size_t setup_frame_bytes_max = 64 * kibibyte;
  Duration refusal_delay = 0ms;  // Slows down the guessing of passwords.

  // See Roster. What these point to must outlive the listener.
  std::string name;
  ConnectionQuotas* quotas = nullptr;
  const VoterScreen* voters = nullptr;
  std::size_t spare_connections = 0;  // This many may be on trial, and as many exempt.
};

// Runs for each new connection, once it is open.
using AcceptHandler = Function<FrameHandler(const Channel& channel)>;

// A port and the connections that came in on it. It belongs to the loop's thread. Destroying it,
// which its own handlers must not do, closes them all.
class Listener {
 public:
  virtual ~Listener() = default;

  // The port that was bound, which is news if 0 was asked for.
  [[nodiscard]] virtual std::uint16_t port() const = 0;

  // Until this, the port refuses connections. Call it once.
  [[nodiscard]] virtual Result<> open() = 0;

  // Posts `done` once no response is waiting to be written, or at `deadline` if a peer does not
  // read. Requests that have not been answered yet are not waited for.
  virtual void flush(Instant deadline, Task done) = 0;

  // Closes as many connections as the quotas have in excess.
  virtual void shed() = 0;
};

// An empty host, or 0.0.0.0, means every interface, in IPv4 and IPv6. A host name is resolved
// before this returns, so it may block.
Result<std::unique_ptr<Listener>> bind(EventLoop& loop, const Address& address,
                                       const ListenerLimits& limits, AcceptHandler on_accept,
                                       std::shared_ptr<const security::TlsContext> tls = nullptr);

// The same, and opens it.
Result<std::unique_ptr<Listener>> listen(EventLoop& loop, const Address& address,
                                         const ListenerLimits& limits, AcceptHandler on_accept,
                                         std::shared_ptr<const security::TlsContext> tls = nullptr);

}  // namespace keelson::net
