#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/executor.h"

namespace keelson::net {

// IP addresses as text, in the order in which to try them.
using Resolution = Result<std::vector<std::string>>;

// Blocks for as long as the system's resolver does.
Resolution resolve_now(const std::string& host);

// How other machines reach a listener on `host`. If that is empty, it blocks to find this machine's
// full name, as Java does: they may not resolve the short one.
std::string advertised_host(const std::string& host);

// Looks names up off the loop's thread, and caches nothing: a peer may come back elsewhere.
// A lookup cannot be interrupted, so each has a thread that nobody waits for at exit.
class Resolver {
 public:
  explicit Resolver(Executor& loop);
  ~Resolver();

  // Joins a lookup of the same name if one is under way, so hung ones do not pile up.
  // `done` runs on the loop, unless the caller has let go of it by then.
  using Waiter = Callback<const Resolution&>;
  void resolve(const std::string& host, std::weak_ptr<Waiter> done);

 private:
  struct Mailbox;

  void finish(const std::string& host, const Resolution& resolution);

  std::shared_ptr<Mailbox> mailbox_;
  std::map<std::string, std::vector<std::weak_ptr<Waiter>>> waiting_;
};

}  // namespace keelson::net
