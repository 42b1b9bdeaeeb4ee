#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/address.h"
#include "net/event_loop.h"

namespace keelson::net {

struct HttpResponse {
  enum class Status {
    ok = 200,
    bad_request = 400,
    not_found = 404,
    not_allowed = 405,
    unavailable = 503
  };

  Status status = Status::ok;
  std::string body;
  std::string_view type = "text/plain; charset=utf-8";
};

// Gets the path without its query. `respond` must be called on the loop.
using HttpHandler = std::function<void(std::string_view path, Callback<HttpResponse> respond)>;

// GET and HEAD, one to a connection. It runs on the loop, so an answer shows that the loop works.
// cpp-httplib would not do: it stops serving once the process has 1,024 descriptors open.
class HttpServer {
 public:
  static Result<HttpServer> listen(EventLoop& loop, const Address& address, HttpHandler handle);

  [[nodiscard]] std::uint16_t port() const;

 private:
  class Door;

  std::shared_ptr<Door> door_;
};

}  // namespace keelson::net
