#include "storage/quorum_state.h"

#include <nlohmann/json.hpp>

namespace keelson::storage {
namespace {

constexpr std::string_view state_file = "quorum-state";

std::optional<std::int32_t> integer_at(const nlohmann::json& json, const char* key) {
  const auto found = json.find(key);
  if (found == json.end() || !found->is_number_integer()) return {};
  const auto number = found->get<std::int64_t>();
  if (!std::in_range<std::int32_t>(number)) return {};
  return static_cast<std::int32_t>(number);
}

std::optional<Uuid> voted_directory(const nlohmann::json& json) {
  const auto found = json.find("votedDirectoryId");
  if (found == json.end()) return Uuid();
  return found->is_string() ? Uuid::parse(found->get<std::string>()) : std::nullopt;
}

std::optional<ElectionState> parse(std::string_view text) {
  const auto json = nlohmann::json::parse(text.substr(0, text.find('\n')), nullptr, false);
  const auto epoch = integer_at(json, "leaderEpoch");
  const auto leader = integer_at(json, "leaderId");
  const auto voted = integer_at(json, "votedId");
  const auto directory = voted_directory(json);
  const auto version = integer_at(json, "data_version");
  if (!epoch || *epoch < 0 || !leader || !voted || !directory) return {};
  if (version != 0 && version != 1) return {};

  ElectionState state{Epoch(*epoch), unless_negative(NodeId(*leader))};
  if (*voted >= 0) state.voted_for = ReplicaKey{NodeId(*voted), *directory};
  return state;
}

}  // namespace

Result<ElectionState> read_quorum_state(Disk& disk, const Path& directory) {
  const Path path = directory / state_file;
  if (!TRY(disk.exists(path))) return ElectionState();
  const Bytes contents = TRY(read_file(disk, path));
  if (const auto state = parse(text_of(contents))) return *state;
  return fail(
      "{} is damaged, so this node's last vote is unknown; once the other controllers have a "
      "leader, remove the file and start again",
      path.string());
}

Result<> write_quorum_state(Disk& disk, const Path& directory, const ElectionState& state,
                            std::int16_t kraft_version) {
  const ReplicaKey voted = state.voted_for.value_or(ReplicaKey{NodeId(-1)});
  const std::string common = fmt::format(R"("leaderId":{},"leaderEpoch":{},"votedId":{})",
                                         or_minus_one(state.leader), state.epoch, voted.id);
  const std::string line =
      kraft_version == 0
          ? fmt::format(R"({{"clusterId":"",{},"appliedOffset":0,"currentVoters":[],)"
                        R"("data_version":0}})",
                        common)
          : fmt::format(R"({{{},"votedDirectoryId":"{}","data_version":1}})", common,
                        voted.directory);
  return replace_file(disk, directory / state_file, bytes_of(line));
}

}  // namespace keelson::storage
