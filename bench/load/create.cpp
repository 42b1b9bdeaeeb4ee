#include "load/workload.h"
#include "protocol/metadata_record.h"
#include "protocol/topic_messages.h"

namespace keelson::load {

// PREFIX TOPICS PARTITIONS HOST:PORT
// Creates topics of three replicas, in the largest requests that Kafka takes, four at a time.
// Prints the milliseconds until the last is acknowledged.
void create(Arguments arguments) {
  const std::string prefix = arguments.text();
  const int topics = arguments.small_number();
  const int partitions = arguments.small_number();
  const Address address = arguments.address();
  const std::size_t per_request = batch_records_max / (partitions + 1);

  net::EventLoop loop;
  const Instant start = loop.now();
  int asked = 0;
  int created = 0;
  Function<void(client::Connection&)> ask = [&](client::Connection& connection) {
    CreateTopicsRequest request{.timeout_ms = static_cast<std::int32_t>(to_millis(patience))};
    while (asked < topics && request.topics.size() < per_request) {
      request.topics.push_back({fmt::format("{}-{}", prefix, asked++), partitions, 3});
    }
    if (request.topics.empty()) return;
    connection.call(std::move(request), {patience}, [&](auto answer) {
      const CreateTopicsResponse response = must(std::move(answer));
      for (const auto& topic : response.topics) must(topic.error_code);
      created += static_cast<int>(response.topics.size());
      if (created == topics) finish(fmt::to_string(millis(loop.now() - start)));
      ask(connection);
    });
  };
  std::deque<client::Connection> connections;
  while (connections.size() < 4) ask(connections.emplace_back(loop, address, "load"));
  loop.run();
}

}  // namespace keelson::load
