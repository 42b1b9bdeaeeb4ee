// Any text is read as a properties file and, after some sound lines, as a node's settings.

#include "base/bytes.h"
#include "base/invariant.h"
#include "config/node_config.h"

namespace keelson::fuzz {
namespace {

constexpr std::string_view sound_lines = R"(
process.roles=controller
node.id=1
listeners=CONTROLLER://localhost:9093
controller.listener.names=CONTROLLER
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

  const auto config = config::parse_node_config(*properties);
  const Result<> usable = config.and_then(config::check_can_start);
  INVARIANT(usable || usable.error().message.find('\n') == std::string::npos,
            "an error takes several lines: {}", usable.error().message);
  return 0;
}

}  // namespace keelson::fuzz
