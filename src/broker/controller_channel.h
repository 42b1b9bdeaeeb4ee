#pragma once

#include <map>
#include <memory>
#include <optional>

#include "broker/environment.h"

namespace keelson::broker {

// One connection to whichever controller is active. Trying again is left to the caller.
class ControllerChannel {
 public:
  // Short, since a new controller is ready within milliseconds.
  static constexpr Duration retry_backoff = 20ms;

  explicit ControllerChannel(const Environment& environment) : environment_(environment) {}

  // Calls that wait for another controller fail at once: it may never answer.
  void aim(const Address& controller);

  // `done` runs once, and never inside this call. A controller must have been named.
  template <class Request, class Response = typename Request::Response>
  void call(Request request, Duration timeout,
            std::type_identity_t<Callback<LinkResult<Response>>> done) {
    const auto shared = std::make_shared<decltype(done)>(std::move(done));
    const std::uint64_t id = ++calls_;
    on_abandon_[id] = [shared] {
      (*shared)(tl::unexpected(LinkError{LinkFault::closed, "another controller took over"}));
    };
    link_->call(std::move(request), timeout, [this, id, shared](LinkResult<Response> outcome) {
      on_abandon_.erase(id);
      (*shared)(std::move(outcome));
    });
  }

 private:
  const Environment& environment_;
  std::optional<Address> controller_;
  std::unique_ptr<Link> link_;
  std::map<std::uint64_t, Task> on_abandon_;
  std::uint64_t calls_ = 0;
};

}  // namespace keelson::broker
