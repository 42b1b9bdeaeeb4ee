#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/executor.h"
#include "net/byte_budget.h"
#include "net/channel.h"
#include "net/listener.h"
#include "net/responder.h"

namespace keelson::net {

class Roster;

// An accepted connection: read a request, wait for its response, write that, and again.
class Session : public std::enable_shared_from_this<Session>, private ByteBudget::Holder {
 public:
  using Id = std::uint64_t;

  class Owner {
   public:
    virtual ~Owner() = default;
    virtual FrameHandler on_open(const Channel& channel) = 0;
    virtual Roster& roster() = 0;
    virtual void complain(const Address& peer, std::string_view reason) = 0;
    virtual void on_written() = 0;
    // The owner should now let go of the session.
    virtual void on_closed(Session& session) = 0;
  };

  Session(Id id, Loop& loop, Owner& owner, ByteBudget& budget, const ListenerLimits& limits,
          std::unique_ptr<Channel> channel);

  void start();
  // Starts it if need be, and serves a first request that the roster has held back.
  void resume();

  [[nodiscard]] Id id() const { return id_; }
  [[nodiscard]] const Channel& channel() const { return *channel_; }
  [[nodiscard]] bool is_writing() const { return stage_ == Stage::writing; }
  [[nodiscard]] bool awaits_login() const { return !is_admitted_; }
  [[nodiscard]] Instant last_active() const { return last_active_; }

  // From a claim to be a voter's until the handler has vouched for it.
  [[nodiscard]] bool has_open_claim() const { return has_open_claim_; }
  // Whether such a claim has taken it past a limit or a wait.
  [[nodiscard]] bool rests_on_claim() const { return has_open_claim_ && was_held_back_; }
  void note_claim(bool was_held_back);
  void vouch();

  void respond(Frame frame);
  void skip_response();
  void admit();
  void refuse(std::optional<Bytes> frame, std::string_view reason);
  void close();
  void close(std::string_view reason);

 private:
  enum class Stage { unstarted, reading, serving, writing };
  // When the roster is to see a request.
  enum class Screening { at_once, after_login, done };

  [[nodiscard]] bool waits_for_peer() const override { return stage_ != Stage::serving; }
  void evict() override;
  void await_request();
  void wait_for_peer();
  void on_timeout();
  void lose(const LinkError& error);
  void on_request(LinkResult<Bytes> frame);
  void serve(Bytes frame);
  void on_written(const LinkResult<void>& outcome);

  Id id_;
  Loop& loop_;
  Owner& owner_;
  ByteBudget& budget_;
  const ListenerLimits& limits_;
  std::unique_ptr<Channel> channel_;  // Null once closed.
  std::unique_ptr<Alarm> idle_;       // Runs only while it is the peer's turn to read or write.
  FrameHandler handler_;
  Instant last_active_;
  Instant setup_deadline_ = never;  // Also once it is set up.
  bool is_admitted_ = false;
  Screening screening_ = Screening::at_once;
  bool is_silent_ = true;  // Until it is set up and has sent a whole request.
  bool has_open_claim_ = false;
  bool was_held_back_ = false;
  std::optional<Bytes> held_request_;
  std::unique_ptr<Alarm> refusal_;
  Stage stage_ = Stage::unstarted;
};

}  // namespace keelson::net
