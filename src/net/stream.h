#pragma once

// Private to net/: a Channel over any of Asio's streams.

#include <array>
#include <list>
#include <utility>

#include <asio/post.hpp>

#include "base/big_endian.h"
#include "net/frame_buffer.h"
#include "net/internals.h"

namespace keelson::net {

// What Asio's operations refer to. They keep it alive, so it may outlast its channel.
//
// A Transport has the stream as `bytes`, sends from files, and says what its errors mean.
template <class Transport>
class Stream : public std::enable_shared_from_this<Stream<Transport>> {
 public:
  template <class... Arguments>
  explicit Stream(std::size_t frame_bytes_max, Arguments&&... arguments)
      : transport_(std::forward<Arguments>(arguments)...), incoming_(frame_bytes_max) {}

  void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) {
    on_frame_ = std::move(done);
    on_bytes_ = std::move(on_bytes);
    auto frame = incoming_.take_frame();
    if (frame && !*frame) return read();
    // Going round the loop lets others have a turn between the frames of a pipelining peer.
    asio::post(transport_.bytes.get_executor(),
               [self = this->shared_from_this(), frame = std::move(frame)]() mutable {
                 if (self->is_open()) self->proceed(std::move(frame));
               });
  }

  void send(Frame frame, Callback<LinkResult<void>> done) {
    Outgoing& next = outgoing_.emplace_back();
    store_big_endian(next.prefix.data(), static_cast<std::int32_t>(frame.size()));
    next.frame = std::move(frame);
    next.done = std::move(done);
    if (outgoing_.size() == 1) write();
  }

  [[nodiscard]] Transport& transport() { return transport_; }
  [[nodiscard]] FrameBuffer& incoming() { return incoming_; }

  void close() {
    std::error_code ignored;
    transport_.bytes.lowest_layer().close(ignored);
    on_frame_ = nullptr;
    on_bytes_ = nullptr;
    for (Outgoing& unsent : outgoing_) unsent.done = nullptr;
  }

 private:
  struct Outgoing {
    std::array<std::uint8_t, length_prefix_size> prefix{};
    Frame frame;
    std::size_t written = 0;  // Of the prefix and the frame's bytes together.
    std::size_t splices_written = 0;
    Callback<LinkResult<void>> done;

    [[nodiscard]] bool has_splice() const { return splices_written < frame.splices.size(); }
    [[nodiscard]] Frame::Splice& splice() { return frame.splices[splices_written]; }
  };

  [[nodiscard]] bool is_open() const { return transport_.bytes.lowest_layer().is_open(); }

  LinkResult<void> outcome_of(std::error_code error) {
    return error ? tl::unexpected(transport_.explain(error)) : LinkResult<void>();
  }

  void read() {
    const auto space = incoming_.space();
    transport_.bytes.async_read_some(
        asio::buffer(space.data(), space.size()),
        [self = this->shared_from_this()](std::error_code error, std::size_t count) {
          if (self->is_open()) self->on_read(error, count);
        });
  }

  void on_read(std::error_code error, std::size_t count) {
    if (error) return deliver(tl::unexpected(transport_.explain(error)));
    incoming_.add(count);
    if (Task on_bytes = std::exchange(on_bytes_, nullptr)) {
      on_bytes();
      if (!is_open()) return;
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
    Outgoing& next = outgoing_.front();
    const std::size_t until = next.has_splice() ? next.splice().at : next.frame.bytes.size();
    if (next.written == length_prefix_size + until) return write_splice(next);
    const std::size_t of_prefix = std::min(next.written, length_prefix_size);
    const std::array rest{asio::buffer(next.prefix) + of_prefix,
                          asio::buffer(next.frame.bytes, until) + (next.written - of_prefix)};
    transport_.bytes.async_write_some(
        rest, [self = this->shared_from_this()](std::error_code error, std::size_t count) {
          if (self->is_open()) self->on_written(error, count);
        });
  }

  void write_splice(Outgoing& next) {
    if (next.splice().range.is_stale()) {
      return asio::post(transport_.bytes.get_executor(), [self = this->shared_from_this()] {
        if (self->is_open()) self->on_written(asio::error::eof, 0);
      });
    }
    transport_.send_some(next.splice().range, [self = this->shared_from_this(), &next](
                                                  std::error_code error, std::size_t count) {
      if (!self->is_open()) return;
      FileRange& range = next.splice().range;
      range.position += count;
      range.size -= count;
      if (range.size == 0) ++next.splices_written;
      self->on_written(error, 0);
    });
  }

  void on_written(std::error_code error, std::size_t count) {
    Outgoing& current = outgoing_.front();
    current.written += count;
    const bool has_more =
        current.has_splice() || current.written < length_prefix_size + current.frame.bytes.size();
    if (!error && has_more) return write();

    auto done = std::move(current.done);
    outgoing_.pop_front();
    if (!outgoing_.empty()) write();
    done(outcome_of(error));
  }

  Transport transport_;
  FrameBuffer incoming_;
  Callback<LinkResult<Bytes>> on_frame_;
  Task on_bytes_;
  std::list<Outgoing> outgoing_;
};

template <class Transport>
class StreamChannel final : public Channel {
 public:
  template <class... Arguments>
  StreamChannel(Address peer, std::size_t frame_bytes_max, Arguments&&... arguments)
      : stream_(std::make_shared<Stream<Transport>>(frame_bytes_max,
                                                    std::forward<Arguments>(arguments)...)),
        peer_(std::move(peer)) {}
  ~StreamChannel() override { stream_->close(); }

  void open(Callback<LinkResult<void>> done) override { done({}); }
  [[nodiscard]] const Address& peer() const override { return peer_; }
  [[nodiscard]] std::optional<std::string> peer_subject() const override {
    return stream_->transport().peer_subject();
  }
  void receive(Callback<LinkResult<Bytes>> done, Task on_bytes) override {
    stream_->receive(std::move(done), std::move(on_bytes));
  }
  void limit_frames(std::size_t bytes_max) override { stream_->incoming().limit(bytes_max); }
  [[nodiscard]] std::size_t buffered_bytes() const override {
    return stream_->incoming().capacity();
  }
  void send(Frame frame, Callback<LinkResult<void>> done) override {
    stream_->send(std::move(frame), std::move(done));
  }

 private:
  std::shared_ptr<Stream<Transport>> stream_;
  Address peer_;
};

}  // namespace keelson::net
