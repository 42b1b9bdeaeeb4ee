#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>

#include "base/ids.h"
#include "client/connection.h"

namespace keelson::tools {

// Keeps asking every controller whether it leads.
class LeaderPoll {
 public:
  struct Leader {
    NodeId id;
    Epoch epoch;

    bool operator==(const Leader&) const = default;
  };

  // `on_news` runs after each answer and each failure to get one.
  LeaderPoll(net::EventLoop& loop, std::span<const Address> controllers, Task on_news);

  // Empty once nobody has claimed to lead for longer than an election takes.
  [[nodiscard]] std::optional<Leader> leader() const;
  [[nodiscard]] bool all_have_answered() const;

 private:
  struct Target {
    Target(net::EventLoop& loop, const Address& address)
        : connection(loop, address, "keelson-dev") {}

    client::Connection connection;
    std::unique_ptr<Alarm> ask_again;
    bool has_answered = false;
  };

  void ask(Target& target);

  net::EventLoop& loop_;
  Task on_news_;
  std::list<Target> targets_;
  std::optional<Leader> latest_;
  Instant confirmed_at_;
};

}  // namespace keelson::tools
