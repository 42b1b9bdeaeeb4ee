#pragma once

#include <memory>
#include <string_view>

#include "base/executor.h"
#include "net/byte_budget.h"
#include "net/channel.h"
#include "net/listener.h"
#include "net/responder.h"

namespace keelson::net {

// An accepted connection: read a request, wait for its response, write that, and again.
class Session : public std::enable_shared_from_this<Session>, private ByteBudget::Holder {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual FrameHandler on_open(const Channel& channel) = 0;
    virtual void complain(const Address& peer, std::string_view reason) = 0;
    virtual void on_written() = 0;
    // The owner should now let go of the session.
    virtual void on_closed(Session& session) = 0;
  };

  Session(Loop& loop, Owner& owner, ByteBudget& budget, const ListenerLimits& limits,
          std::unique_ptr<Channel> channel);

  void start();
  [[nodiscard]] bool is_writing() const { return stage_ == Stage::writing; }
  // When it was accepted, or `never` once it is set up and has sent a whole request.
  [[nodiscard]] Instant silent_since() const { return silent_since_; }

  void respond(Frame frame);
  void skip_response();
  void admit();
  void refuse(std::optional<Bytes> frame, std::string_view reason);
  void close();
  void close(std::string_view reason);

 private:
  enum class Stage { reading, serving, writing };

  [[nodiscard]] bool waits_for_peer() const override { return stage_ != Stage::serving; }
  void evict() override;
  void await_request();
  void wait_for_peer();
  void on_timeout();
  void lose(const LinkError& error);
  void on_request(LinkResult<Bytes> frame);
  void on_written(const LinkResult<void>& outcome);

  Loop& loop_;
  Owner& owner_;
  ByteBudget& budget_;
  const ListenerLimits& limits_;
  std::unique_ptr<Channel> channel_;  // Null once closed.
  std::unique_ptr<Alarm> idle_;       // Runs only while it is the peer's turn to read or write.
  FrameHandler handler_;
  Instant silent_since_;
  Instant setup_deadline_;  // `never` once it is set up.
  std::unique_ptr<Alarm> refusal_;
  Stage stage_ = Stage::reading;
};

}  // namespace keelson::net
