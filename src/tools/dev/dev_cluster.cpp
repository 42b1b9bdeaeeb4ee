#include "tools/dev/dev_cluster.h"

#include <algorithm>
#include <csignal>
#include <fstream>

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "protocol/cluster_messages.h"
#include "tools/dev/child_process.h"
#include "tools/dev/leader_poll.h"

namespace keelson::tools {
namespace {

constexpr Duration stop_patience = 10s;

// Fit to be pasted into a shell.
std::string shell_word(const storage::Path& path) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(path.native(), is_plain)) return path.string();
  return "'" + absl::StrReplaceAll(path.native(), {{"'", R"('\'')"}}) + "'";
}

// The complaint with which `keelson start` ended, if that is how the log ends.
std::optional<std::string> last_words(const storage::Path& log) {
  std::ifstream file(log);
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  absl::string_view complaint = last;
  if (!absl::ConsumePrefix(&complaint, "keelson: ")) return std::nullopt;
  return std::string(complaint);
}

// Asks the brokers until each of them lists them all.
class BrokerRoll {
 public:
  BrokerRoll(net::EventLoop& loop, const std::vector<DevNode>& nodes, Task on_all)
      : loop_(loop),
        nodes_(nodes),
        on_all_(std::move(on_all)),
        again_(loop.make_alarm([this] { ask(); })) {
    ask();
  }

  [[nodiscard]] bool all_serve() const { return serving_ == nodes_.size(); }

 private:
  void ask() {
    connection_.emplace(loop_, nodes_[serving_].for_clients.value(), "keelson-dev");
    connection_->call(DescribeClusterRequest(), {.timeout = 1s}, [this](const auto& response) {
      const bool lists_all = response && response->brokers.size() >= nodes_.size();
      if (lists_all) ++serving_;
      all_serve() ? on_all_() : again_->set(loop_.now() + (lists_all ? 0ms : 10ms));
    });
  }

  net::EventLoop& loop_;
  const std::vector<DevNode>& nodes_;
  Task on_all_;
  std::unique_ptr<Alarm> again_;
  std::optional<client::Connection> connection_;
  std::size_t serving_ = 0;
};

class DevCluster {
 public:
  DevCluster(storage::Path program, DevDirectory dev, std::ostream& out)
      : program_(std::move(program)),
        dev_(std::move(dev)),
        out_(out),
        give_up_(loop_.make_alarm([this] { signal_all(SIGKILL); })) {}

  Result<> run() {
    loop_.on_signal(SIGCHLD, [this] { reap(); });
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) loop_.on_signal(signal, [this] { stop(); });

    say("Starting cluster {} in {}", dev_.cluster_id, dev_.path.string());
    std::vector<Address> addresses;
    for (const DevNode& node : dev_.nodes) {
      children_.push_back(TRY(ChildProcess::start({program_, "start", node.config}, node.log)));
      addresses.push_back(node.address);
      say("  node {}  pid {}  {}  log {}{}", node.id, children_.back().pid(), node.address,
          node.log.string(),
          node.for_clients ? fmt::format("  clients {}", *node.for_clients) : "");
    }
    poll_.emplace(loop_, addresses, [this] {
      report_leader();
      announce_if_ready();
    });
    if (dev_.has_brokers) brokers_.emplace(loop_, dev_.nodes, [this] { announce_if_ready(); });
    loop_.run();
    if (outcome_) say("Stopped. The data stays in {} for the next run.", dev_.path.string());
    return outcome_;
  }

 private:
  enum class Phase { starting, running, stopping };

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    out_ << fmt::format(format, std::forward<Args>(args)...) << '\n' << std::flush;
  }

  void report_leader() {
    const auto leader = poll_->leader();
    if (leader == reported_ || (phase_ == Phase::starting && !poll_->all_have_answered())) return;
    reported_ = leader;
    if (!leader) {
      return say("No node leads. An election needs {} of the {} to be running.",
                 (dev_.nodes.size() / 2) + 1, dev_.nodes.size());
    }
    say("Node {} leads in epoch {}.", leader->id, leader->epoch);
  }

  void announce_if_ready() {
    if (phase_ != Phase::starting || !reported_ || (brokers_ && !brokers_->all_serve())) return;
    phase_ = Phase::running;
    say("");
    if (dev_.has_brokers) {
      const Address& bootstrap = dev_.nodes.front().for_clients.value();
      say("Ready. The bootstrap address is {}. To try it:", bootstrap);
      say("  echo hello | kcat -b {0} -P -t greetings && kcat -b {0} -C -t greetings -e",
          bootstrap);
    }
    const std::string config = shell_word(dev_.kafka_broker.config);
    say("Each node has a live page, and /metrics:");
    for (const DevNode& node : dev_.nodes) say("  http://{}/", node.http);
    say("To look at the quorum:");
    say("  {} status --bootstrap-controller {}", shell_word(program_), dev_.nodes.front().address);
    say("  {} metadata-quorum --bootstrap-controller {} describe --status", shell_word(program_),
        dev_.nodes.front().address);
    say("To attach a Kafka broker{}, which clients then find at {}:",
        dev_.has_brokers ? " (best with --controllers-only)" : "", dev_.kafka_broker.address);
    say("  kafka-storage.sh format --ignore-formatted --cluster-id {} --config {}", dev_.cluster_id,
        config);
    say("  kafka-server-start.sh {}", config);
    say("Kill the leader's process to see a failover. Ctrl-C stops everything.\n");
  }

  void reap() {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (const auto ending = children_[i].reap()) on_exit(dev_.nodes[i], *ending);
    }
    if (phase_ == Phase::stopping && std::ranges::none_of(children_, &ChildProcess::is_running))
      loop_.stop();
  }

  void on_exit(const DevNode& node, const std::string& ending) {
    if (phase_ == Phase::running) {
      say("Node {} {}. To start it again: {} start {}", node.id, ending, shell_word(program_),
          shell_word(node.config));
    } else if (phase_ == Phase::starting) {
      const std::string otherwise = fmt::format("it {}; see {}", ending, node.log.string());
      outcome_ =
          fail("node {} did not start: {}", node.id, last_words(node.log).value_or(otherwise));
      stop();
    }
  }

  // Asked a second time, it does not wait for the nodes.
  void stop() {
    if (std::exchange(phase_, Phase::stopping) == Phase::stopping) return signal_all(SIGKILL);
    poll_.reset();
    brokers_.reset();
    signal_all(SIGTERM);
    signal_all(SIGCONT);  // The user may have paused one.
    give_up_->set(loop_.now() + stop_patience);
    loop_.post([this] { reap(); });  // They may all be gone already.
  }

  void signal_all(int signal) {
    for (const ChildProcess& child : children_) child.signal(signal);
  }

  storage::Path program_;
  DevDirectory dev_;
  std::ostream& out_;
  net::EventLoop loop_;
  std::unique_ptr<Alarm> give_up_;
  std::vector<ChildProcess> children_;  // In the order of `dev_.nodes`.
  std::optional<LeaderPoll> poll_;
  std::optional<BrokerRoll> brokers_;
  std::optional<LeaderPoll::Leader> reported_;
  Phase phase_ = Phase::starting;
  Result<> outcome_;
};

}  // namespace

Result<> run_dev_cluster(const storage::Path& program, const DevOptions& options,
                         std::ostream& out) {
  return DevCluster(program, TRY(prepare_dev_directory(storage::system_disk(), options)), out)
      .run();
}

}  // namespace keelson::tools
