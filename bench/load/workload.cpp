#include "load/workload.h"

#include <csignal>
#include <cstdlib>

#include "base/text.h"
#include "config/security_config.h"

namespace keelson::load {

std::string Arguments::text() {
  if (words_.empty()) give_up("an argument is missing");
  return std::exchange(words_, words_.subspan(1)).front();
}

std::int64_t Arguments::number() {
  const std::string word = text();
  const auto number = parse_integer<std::int64_t>(word);
  if (!number) give_up(fmt::format("{} is not a number", quote(word)));
  return *number;
}

Address Arguments::address() { return must(Address::parse(text())); }

security::ClientSecurity Arguments::security() {
  config::Report report;
  const config::Properties file = must(config::Properties::load(text()));
  auto security =
      security::ClientSecurity::open(config::read_client_security(file, report), report);
  if (!report.faults.empty()) give_up(report.faults.front());
  return security;
}

std::vector<Address> Arguments::remaining_addresses() {
  std::vector<Address> addresses{address()};
  while (!words_.empty()) addresses.push_back(address());
  return addresses;
}

void say(std::string_view line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

void finish(std::string_view line) {
  say(line);
  std::_Exit(EXIT_SUCCESS);
}

void give_up(std::string_view why) {
  fmt::print(stderr, "load: {}\n", why);
  std::_Exit(EXIT_FAILURE);
}

void must(ErrorCode code) {
  if (code != ErrorCode::none) give_up(fmt::format("the controller answered {}", code));
}

void send_signal(int process, int signal) {
  if (process <= 1 || ::kill(process, signal) != 0) {
    give_up(fmt::format("cannot signal process {}", process));
  }
}

AlterClientQuotasRequest fresh_write(std::string client_id) {
  // A controller appends nothing for a quota that it already has, so no value is used twice.
  static std::int64_t quota = 1000 * to_millis(net::system_wall_time());
  return {
      .entries = {{.entity = {{.entity_type = "client-id", .entity_name = std::move(client_id)}},
                   .ops = {{.key = "producer_byte_rate", .value = static_cast<double>(++quota)}}}}};
}

}  // namespace keelson::load
