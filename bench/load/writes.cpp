#include <algorithm>

#include "load/workload.h"

namespace keelson::load {

// CONNECTIONS WARM_UP_MS MEASURED_MS HOST:PORT
// Keeps one write in flight on each connection. Prints the writes a second, and the median of their
// waits in milliseconds.
void writes(Arguments arguments) {
  net::EventLoop loop;
  const int count = arguments.small_number();
  const Instant from = loop.now() + Milliseconds(arguments.number());
  const Milliseconds span(arguments.number());
  const Address address = arguments.address();

  std::deque<client::Connection> connections;
  std::vector<Duration> waits;
  Function<void(int)> write = [&](int index) {
    connections[index].call(fresh_write(fmt::to_string(index)), {},
                            [&, index, sent = loop.now()](auto answer) {
                              must(must(std::move(answer)).entries.at(0).error_code);
                              if (const Instant now = loop.now(); now >= from)
                                waits.push_back(now - sent);
                              write(index);
                            });
  };
  for (int index = 0; index < count; ++index) {
    connections.emplace_back(loop, address, "load");
    write(index);
  }

  const auto end = loop.make_alarm([&] { loop.stop(); });
  end->set(from + span);
  loop.run();
  if (waits.empty()) give_up("no write was acknowledged");
  const double rate = 1000 * static_cast<double>(waits.size()) / millis(loop.now() - from);
  const auto median = waits.begin() + (std::ssize(waits) / 2);
  std::ranges::nth_element(waits, median);
  finish(fmt::format("{} {}", rate, millis(*median)));
}

}  // namespace keelson::load
