#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/address.h"
#include "base/executor.h"
#include "base/uuid.h"
#include "protocol/call.h"
#include "storage/disk.h"

namespace keelson::broker {

// One outgoing connection, opened when it is needed. Calls go in order, one at a time. Destroying
// it, which a callback may do, drops those that are unanswered.
class Link {
 public:
  virtual ~Link() = default;

  // The call ends within `timeout`, and never inside this one.
  virtual void send(std::unique_ptr<Call> call, Duration timeout) = 0;

  template <class Request>
  void call(Request request, Duration timeout,
            Callback<LinkResult<typename Request::Response>> done) {
    send(std::make_unique<TypedCall<Request>>(std::move(request), std::move(done)), timeout);
  }
};

class Network {
 public:
  enum class Peer { controller, broker };

  virtual ~Network() = default;
  [[nodiscard]] virtual std::unique_ptr<Link> connect(Peer peer, const Address& address) = 0;
};

// All that a broker touches. Nothing here may run a task of the broker's after it is destroyed.
struct Environment {
  Loop& loop;         // Sockets, and the page cache. It waits for the disk only on rare paths.
  Executor& syncs;    // Whatever else waits for the disk.
  Executor& cleaner;  // Compaction.
  storage::Disk& disk;
  Network& network;
  // The broker cannot safely go on. Any thread may call it, and no later task runs on any.
  std::function<void(Error)> halt;

  // Halts on an error. After false, the caller must do nothing that rests on the result.
  template <class T>
  bool must(const Result<T>& result) const {
    if (!result) halt(result.error());
    return result.has_value();
  }
};

struct Identity {
  std::string cluster_id;
  Uuid incarnation;
  std::map<storage::Path, Uuid> log_dirs;
};

}  // namespace keelson::broker
