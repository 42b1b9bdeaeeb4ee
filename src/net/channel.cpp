#include "net/channel.h"

#include <fcntl.h>

#include <array>
#include <list>
#include <utility>

#include <asio/post.hpp>

#include "base/big_endian.h"
#include "net/frame_buffer.h"
#include "net/internals.h"

namespace keelson::net {
namespace {

// What Asio's operations refer to. They keep it alive, so it may outlast its channel.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Socket socket, std::size_t frame_bytes_max)
      : socket_(std::move(socket)), incoming_(frame_bytes_max) {}

  void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) {
    on_frame_ = std::move(done);
    on_bytes_ = std::move(on_bytes);
    auto frame = incoming_.take_frame();
    if (frame && !*frame) return read();
    // Going round the loop lets others have a turn between the frames of a pipelining peer.
    asio::post(socket_.get_executor(),
               [self = shared_from_this(), frame = std::move(frame)]() mutable {
                 if (self->socket_.is_open()) self->proceed(std::move(frame));
               });
  }

  void send(Bytes frame, Callback<LinkResult<void>> done) {
    Outgoing& next = outgoing_.emplace_back();
    store_big_endian(next.prefix.data(), static_cast<std::int32_t>(frame.size()));
    next.frame = std::move(frame);
    next.done = std::move(done);
    if (outgoing_.size() == 1) write();
  }

  [[nodiscard]] std::size_t buffered_bytes() const { return incoming_.capacity(); }

  void close() {
    std::error_code ignored;
    socket_.close(ignored);
    on_frame_ = nullptr;
    on_bytes_ = nullptr;
    for (Outgoing& unsent : outgoing_) unsent.done = nullptr;
  }

 private:
  struct Outgoing {
    std::array<std::uint8_t, length_prefix_size> prefix{};
    Bytes frame;
    std::size_t written = 0;  // Of the prefix and the frame together.
    Callback<LinkResult<void>> done;
  };

  void read() {
    const auto space = incoming_.space();
    socket_.async_read_some(asio::buffer(space.data(), space.size()),
                            [self = shared_from_this()](std::error_code error, std::size_t count) {
                              if (self->socket_.is_open()) self->on_read(error, count);
                            });
  }

  void on_read(std::error_code error, std::size_t count) {
    if (error) return deliver(tl::unexpected(to_link_error(error)));
    incoming_.add(count);
    if (Task on_bytes = std::exchange(on_bytes_, nullptr)) {
      on_bytes();
      if (!socket_.is_open()) return;
      on_bytes_ = std::move(on_bytes);
    }
    proceed(incoming_.take_frame());
  }

  void proceed(Result<std::optional<Bytes>> frame) {
    if (!frame)
      return deliver(tl::unexpected(LinkError{LinkFault::garbled, frame.error().message}));
    if (!*frame) return read();
    deliver(std::move(**frame));
  }

  void deliver(LinkResult<Bytes> frame) { std::exchange(on_frame_, nullptr)(std::move(frame)); }

  void write() {
    const Outgoing& next = outgoing_.front();
    const std::size_t of_prefix = std::min(next.written, length_prefix_size);
    const std::array rest{asio::buffer(next.prefix) + of_prefix,
                          asio::buffer(next.frame) + (next.written - of_prefix)};
    socket_.async_write_some(rest,
                             [self = shared_from_this()](std::error_code error, std::size_t count) {
                               if (self->socket_.is_open()) self->on_written(error, count);
                             });
  }

  void on_written(std::error_code error, std::size_t count) {
    Outgoing& current = outgoing_.front();
    current.written += count;
    if (!error && current.written < length_prefix_size + current.frame.size()) return write();

    auto done = std::move(current.done);
    outgoing_.pop_front();
    if (!outgoing_.empty()) write();
    done(error ? tl::unexpected(to_link_error(error)) : LinkResult<void>());
  }

  Socket socket_;
  FrameBuffer incoming_;
  Callback<LinkResult<Bytes>> on_frame_;
  Task on_bytes_;
  std::list<Outgoing> outgoing_;
};

Address to_address(const Tcp::endpoint& endpoint) {
  asio::ip::address ip = endpoint.address();
  if (ip.is_v6() && ip.to_v6().is_v4_mapped()) {
    ip = asio::ip::make_address_v4(asio::ip::v4_mapped, ip.to_v6());
  }
  return {ip.to_string(), endpoint.port()};
}

class PlainChannel final : public Channel {
 public:
  PlainChannel(std::shared_ptr<Stream> stream, Address peer)
      : stream_(std::move(stream)), peer_(std::move(peer)) {}
  ~PlainChannel() override { stream_->close(); }

  [[nodiscard]] const Address& peer() const override { return peer_; }
  void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) override {
    stream_->receive(std::move(done), std::move(on_bytes));
  }
  [[nodiscard]] std::size_t buffered_bytes() const override { return stream_->buffered_bytes(); }
  void send(Bytes frame, Callback<LinkResult<void>> done) override {
    stream_->send(std::move(frame), std::move(done));
  }

 private:
  std::shared_ptr<Stream> stream_;
  Address peer_;
};

}  // namespace

std::unique_ptr<Channel> make_channel(Socket socket, const Tcp::endpoint& peer,
                                      std::size_t frame_bytes_max) {
  // These fail only on a connection that is already dead, which the first read will report.
  std::error_code ignored;
  socket.set_option(Tcp::no_delay(true), ignored);
  socket.set_option(Socket::keep_alive(true), ignored);
  return std::make_unique<PlainChannel>(
      std::make_shared<Stream>(std::move(socket), frame_bytes_max), to_address(peer));
}

LinkError to_link_error(std::error_code error) {
  namespace code = asio::error;
  if (error == code::eof) return {LinkFault::closed, "the peer closed the connection"};
  if (error == code::connection_reset || error == code::broken_pipe) {
    return {LinkFault::closed, "the peer reset the connection"};
  }
  if (error == code::connection_refused) return {LinkFault::refused, "the connection was refused"};
  if (error == code::timed_out) return {LinkFault::timed_out, "the connection timed out"};
  // Whatever else went wrong, here or on the way, says nothing about the peer.
  return {LinkFault::unreachable, error.message()};
}

void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace keelson::net
