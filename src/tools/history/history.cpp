#include "tools/history/history.h"

#include <iostream>

#include <fmt/ostream.h>
#include <nlohmann/json.hpp>

#include "tools/history/chronicle.h"
#include "tools/metadata/stored_log.h"
#include "tools/metadata/times.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

bool is_wanted(const Event& event, const HistoryOptions& options) {
  // What happens to a topic happens to each of its partitions.
  return (!options.topic || event.topic == options.topic) &&
         (!options.partition || !event.partition || event.partition == options.partition) &&
         (!options.broker || metadata::contains(event.brokers, *options.broker)) &&
         (!options.since || event.time >= options.since);
}

std::string to_json(const Event& event) {
  nlohmann::ordered_json json{
      {"time", format_utc(event.time)}, {"offset", event.offset.value}, {"event", event.text}};
  if (!event.cause.empty()) json["cause"] = event.cause;
  if (!event.topic.empty()) json["topic"] = event.topic;
  if (event.partition) json["partition"] = *event.partition;
  std::set<std::int32_t> brokers;
  for (const NodeId broker : event.brokers) brokers.insert(broker.value);
  if (!brokers.empty()) json["brokers"] = brokers;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

class Printer {
 public:
  Printer(const HistoryOptions& options, std::ostream& out) : options_(options), out_(out) {}

  void operator()(const Event& event) {
    if (options_.json) return fmt::print(out_, "{}\n", to_json(event));
    if (std::exchange(time_, event.time) != event.time) {
      clock_ = local_time(event.time);
      if (const std::string date = local_date(event.time); std::exchange(date_, date) != date)
        out_ << date << '\n';
    }
    out_ << clock_ << ' ' << event.text << (event.cause.empty() ? "" : ": ") << event.cause << '\n';
  }

 private:
  const HistoryOptions& options_;
  std::ostream& out_;
  std::optional<Timestamp> time_;
  std::string clock_;
  std::string date_;
};

}  // namespace

Result<> print_history(storage::Disk& disk, const storage::Path& directory,
                       const HistoryOptions& options, std::ostream& out) {
  const StoredLog log = TRY(StoredLog::open(disk, directory));
  std::optional<Replayed> start =
      options.since ? TRY(log.base_within({.until = *options.since - 1ms})) : std::nullopt;
  if (!start) {
    start = TRY(log.oldest_base());
    if (start->end.offset > Offset(0)) {
      fmt::print(std::cerr, "The log before offset {}, at {}, is gone.\n", start->end.offset,
                 local_date_and_time(start->timestamp));
    }
  }

  const Offset from = start->end.offset;
  Progress progress("Reading the log");
  Chronicle chronicle(*std::move(start),
                      [&, print = Printer(options, out)](const Event& event) mutable {
                        if (!is_wanted(event, options)) return;
                        progress.make_way();
                        print(event);
                      });
  const Result<> read = log.for_each_batch(from, [&](const RecordBatch& batch) -> Result<bool> {
    TRY(chronicle.add(batch));
    progress.show(batch.end_offset() - from, log.end().offset - from);
    return out.good();
  });
  chronicle.flush();
  TRY(read);
  if (log.faults().empty()) return {};
  return fail("{}", fmt::join(log.faults(), "\n"));
}

}  // namespace keelson::tools
