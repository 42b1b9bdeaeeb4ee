// Any text is read as a properties file and, after some sound lines, as a node's settings.

#include "base/bytes.h"
#include "base/invariant.h"
#include "config/security_config.h"

namespace keelson::fuzz {
namespace {

constexpr std::string_view sound_lines = R"(
process.roles=controller
node.id=1
listeners=CONTROLLER://localhost:9093
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:SASL_SSL
sasl.enabled.mechanisms=PLAIN
controller.quorum.voters=1@localhost:9093
)";

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = std::string(sound_lines).append(text_of(ByteView(data, size)));
  const auto properties = config::Properties::parse(text, "input");
  if (!properties) return 0;

  const std::string saved = properties->to_text();
  const auto again = config::Properties::parse(saved, "saved");
  INVARIANT(again && again->to_text() == saved, "this does not read back: {}", saved);

  config::Report report;
  const config::NodeConfig config = config::read_node_config(*properties, report);
  config::refuse_unsupported(config, report);
  config::read_quorum_login(config, report);
  config::read_client_security(*properties, report);
  for (const SecuredListener& listener : config.controller_listeners) {
    std::ignore = config::read_listener_security(*properties, listener, report)
                      .principal_rules.name_of("CN=a,O=b");
  }
  std::ignore = config::parse_jaas_file(text_of(ByteView(data, size)), "", {});
  for (const auto* lines : {&report.faults, &report.warnings}) {
    for (const std::string& line : *lines) {
      INVARIANT(line.find('\n') == std::string::npos, "this takes several lines: {}", line);
    }
  }
  return 0;
}

}  // namespace keelson::fuzz
