#include "broker/log/checkpoint_file.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "base/text.h"

namespace keelson::broker {

std::string checkpoint_text(const CheckpointRows& rows) {
  std::string text = fmt::format("0\n{}\n", rows.size());
  for (const auto& row : rows) text += fmt::format("{}\n", fmt::join(row, " "));
  return text;
}

std::optional<CheckpointRows> parse_checkpoint(std::string_view text, std::size_t words_in_a_row) {
  const std::vector<std::string> words =
      absl::StrSplit(std::string(text), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  if (words.size() < 2 || words[0] != "0") return {};
  const auto count = parse_integer<std::uint32_t>(words[1]);
  if (!count || words.size() != 2 + (*count * words_in_a_row)) return {};
  CheckpointRows rows;
  for (std::size_t at = 2; at < words.size(); at += words_in_a_row) {
    rows.emplace_back(&words[at], &words[at] + words_in_a_row);
  }
  return rows;
}

}  // namespace keelson::broker
