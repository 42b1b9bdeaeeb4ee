#pragma once

// Kafka's text checkpoints: a version, a count, and then that many rows of words.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keelson::broker {

using CheckpointRows = std::vector<std::vector<std::string>>;

std::string checkpoint_text(const CheckpointRows& rows);
std::optional<CheckpointRows> parse_checkpoint(std::string_view text, std::size_t words_in_a_row);

}  // namespace keelson::broker
