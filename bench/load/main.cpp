#include <map>

#include "load/workload.h"

int main(int argc, char** argv) {
  using namespace keelson::load;
  const std::map<std::string, void (*)(Arguments)> workloads{
      {"brokers", brokers}, {"create", create},           {"failover", failover},
      {"fencing", fencing}, {"first-write", first_write}, {"writes", writes}};
  Arguments arguments(std::span(argv, argc).subspan(1));
  const auto workload = workloads.find(arguments.text());
  if (workload == workloads.end()) give_up("there is no such workload");
  workload->second(arguments);
}
