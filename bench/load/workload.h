#pragma once

// The benchmark's client. Each workload takes its arguments in order and prints numbers. A run
// with any failure would measure something else, so the first one ends the program.

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "client/connection.h"
#include "protocol/config_messages.h"

namespace keelson::load {

class Arguments {
 public:
  explicit Arguments(std::span<char*> words) : words_(words) {}

  std::string text();
  std::int64_t number();
  int small_number() { return static_cast<int>(number()); }
  Address address();
  security::ClientSecurity security();  // From the file of a Kafka client's settings.
  std::vector<Address> remaining_addresses();

 private:
  std::span<char*> words_;
};

inline constexpr Duration patience = 3min;

void say(std::string_view line);
[[noreturn]] void finish(std::string_view line);
[[noreturn]] void give_up(std::string_view why);

template <class T, class E>
T must(Result<T, E> result) {
  if (!result) give_up(result.error().message);
  return *std::move(result);
}
void must(ErrorCode code);

inline double millis(Duration span) {
  return std::chrono::duration<double, std::milli>(span).count();
}

void send_signal(int process, int signal);

// Appends one record, needs no broker, and does not grow the image.
AlterClientQuotasRequest fresh_write(std::string client_id);

void brokers(Arguments arguments);
void create(Arguments arguments);
void failover(Arguments arguments);
void fencing(Arguments arguments);
void first_write(Arguments arguments);
void writes(Arguments arguments);

}  // namespace keelson::load
