#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "net/connection_quotas.h"
#include "net/listener.h"
#include "net/session.h"

namespace keelson::net {

// The sessions of one listener: which may stay, and when each is served.
//
// No limit may keep a voter out, but a voter is known only once it has spoken. So where voters are
// expected, a connection that is over a limit is put on trial. It stays if its first request claims
// to be a voter's and its handler then vouches for it. Kafka's voters give no client id while they
// log in, so such a connection is judged by its first request after that.
class Roster {
 public:
  // The arguments must outlive it.
  Roster(Loop& loop, const ListenerLimits& limits);

  // Starts the session, now or in its turn, or else closes it.
  void add(const std::shared_ptr<Session>& session);
  enum class Ruling {
    serve,
    withhold,         // The session has been closed, or must hold the request until it is resumed.
    ask_after_login,  // Serve the login, and bring the first request after it.
  };
  [[nodiscard]] Ruling on_first_request(Session& session, ByteView frame);
  void on_spoken(const Session& session) { silent_.erase(session.id()); }
  void exempt(const Session& session);
  void remove(const Session& session);

  // Closes the sessions that have been idle longest, while the role has too many.
  void shed();
  void close_all();
  [[nodiscard]] bool is_any_writing() const;

 private:
  using Id = Session::Id;
  struct Seat {
    std::shared_ptr<Session> session;
    std::string ip;
    bool is_counted = false;
    std::string objection;  // Why it is on trial.
    std::unique_ptr<Alarm> trial_end;
  };
  // A trial that shows no sign of a voter is the first to make room.
  enum class Sign { none, of_a_voter };

  [[nodiscard]] bool expects_voters() const;
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] std::optional<ConnectionQuotas::Refusal> make_room();
  void put_on_trial(const std::shared_ptr<Session>& session, ConnectionQuotas::Refusal refusal);
  void end_weakest_trial();
  void dismiss(Id id);
  void serve_waiting();
  void serve_next();
  void release(Id id, Seat& seat);

  Loop& loop_;
  const ListenerLimits& limits_;
  ConnectionQuotas no_quotas_{"", [] {}};
  ConnectionQuotas& quotas_;

  std::map<Id, Seat> seats_;
  // Ids grow, so each of these starts with its oldest.
  std::set<Id> silent_;   // Counted, and yet to log in and ask for anything.
  std::set<Id> waiting_;  // Counted, and held back by a creation rate.
  std::set<std::pair<Sign, Id>> trials_;
  std::set<Id> exempt_;

  bool is_pausing_ = false;
  std::unique_ptr<Alarm> pause_;
};

}  // namespace keelson::net
