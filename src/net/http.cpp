#include "net/http.h"

#include <algorithm>
#include <list>

#include <absl/strings/str_split.h>
#include <asio/read_until.hpp>
#include <asio/write.hpp>

#include "base/bytes.h"
#include "net/acceptor.h"

namespace keelson::net {
namespace {

using Status = HttpResponse::Status;

// A browser sends the cookies of every other program on the host.
constexpr std::size_t head_bytes_max = 32 * kibibyte;
constexpr std::size_t connections_max = 64;
constexpr Duration exchange_time_max = 15s;

std::string_view reason_for(Status status) {
  switch (status) {
    case Status::ok:
      return "OK";
    case Status::bad_request:
      return "Bad Request";
    case Status::not_found:
      return "Not Found";
    case Status::not_allowed:
      return "Method Not Allowed";
    case Status::unavailable:
      break;
  }
  return "Service Unavailable";
}

std::string head_of(const HttpResponse& response) {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
      static_cast<int>(response.status), reason_for(response.status), response.type,
      response.body.size());
}

class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(EventLoop& loop, Socket socket)
      : socket_(std::move(socket)), deadline_(loop.make_alarm([this] { close(); })) {
    close_on_exec(socket_.native_handle());
    deadline_->set(loop.now() + exchange_time_max);
  }

  void start(std::weak_ptr<const HttpHandler> handler) {
    asio::async_read_until(socket_, asio::dynamic_buffer(text_, head_bytes_max), "\r\n\r\n",
                           [self = shared_from_this(), handler = std::move(handler)](
                               std::error_code error, std::size_t) {
                             if (const auto handle = handler.lock(); handle && !error)
                               self->serve(*handle);
                           });
  }

  [[nodiscard]] bool awaits_answer() const { return has_asked_ && socket_.is_open(); }

  void close() {
    std::error_code ignored;
    socket_.close(ignored);
  }

 private:
  void serve(const HttpHandler& handle) {
    has_asked_ = true;
    const std::vector<std::string> words = absl::StrSplit(text_.substr(0, text_.find('\r')), ' ');
    if (words.size() != 3 || !words[2].starts_with("HTTP/1.")) {
      return respond({Status::bad_request, "This is not an HTTP/1 request.\n"});
    }
    wants_body_ = words[0] != "HEAD";
    if (wants_body_ && words[0] != "GET") {
      return respond({Status::not_allowed, "This listener is read-only.\n"});
    }
    handle(words[1].substr(0, words[1].find('?')),
           std::bind_front(&Exchange::respond, shared_from_this()));
  }

  void respond(const HttpResponse& response) {
    text_ = head_of(response) + (wants_body_ ? response.body : "");
    asio::async_write(socket_, asio::buffer(text_),
                      [self = shared_from_this()](std::error_code, std::size_t) {});
  }

  Socket socket_;
  std::unique_ptr<Alarm> deadline_;
  std::string text_;  // The request, and then the response.
  bool has_asked_ = false;
  bool wants_body_ = true;
};

}  // namespace

class HttpServer::Door : public std::enable_shared_from_this<Door> {
 public:
  Door(EventLoop& loop, Acceptor acceptor, HttpHandler handle)
      : loop_(loop),
        acceptor_(std::move(acceptor)),
        handle_(std::make_shared<const HttpHandler>(std::move(handle))),
        accept_again_(loop.make_alarm([this] { accept(); })) {}

  [[nodiscard]] std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

  void accept() {
    acceptor_.async_accept([this, alive = weak_from_this()](std::error_code error, Socket socket) {
      if (alive.expired()) return;
      if (error) return accept_again_->set(loop_.now() + accept_backoff);
      accept();
      if (!make_room()) return;
      const auto exchange = std::make_shared<Exchange>(loop_, std::move(socket));
      exchanges_.push_back(exchange);
      exchange->start(handle_);
    });
  }

 private:
  // Connections that ask nothing, or have timed out, must not keep a health check out.
  bool make_room() {
    exchanges_.remove_if([](const auto& exchange) { return exchange.expired(); });
    if (exchanges_.size() < connections_max) return true;
    const auto silent = std::ranges::find_if(
        exchanges_, [](const auto& exchange) { return !exchange.lock()->awaits_answer(); });
    if (silent == exchanges_.end()) return false;
    silent->lock()->close();
    exchanges_.erase(silent);
    return true;
  }

  EventLoop& loop_;
  Acceptor acceptor_;
  std::shared_ptr<const HttpHandler> handle_;
  std::unique_ptr<Alarm> accept_again_;
  std::list<std::weak_ptr<Exchange>> exchanges_;  // Oldest first.
};

Result<HttpServer> HttpServer::listen(EventLoop& loop, const Address& address, HttpHandler handle) {
  Acceptor acceptor = TRY(bind_acceptor(loop, address));
  TRY(start_listening(acceptor));
  HttpServer server;
  server.door_ = std::make_shared<Door>(loop, std::move(acceptor), std::move(handle));
  server.door_->accept();
  return server;
}

std::uint16_t HttpServer::port() const { return door_->port(); }

}  // namespace keelson::net
