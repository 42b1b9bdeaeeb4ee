#pragma once

#include <ostream>
#include <span>

#include "tools/shell/tree.h"

namespace keelson::tools::shell {

// The commands of the metadata shell. As in Kafka's, a wrong path is remarked on in the output, and
// the command goes on.
class Shell {
 public:
  using Words = std::span<const std::string>;

  // With a width, `ls` prints columns.
  Shell(Entry root, std::ostream& out, std::size_t width = 0)
      : root_(std::move(root)), out_(out), width_(width) {}

  [[nodiscard]] Result<> run(Words words);
  // Splits it as a shell would, runs it, and keeps it for `history`.
  [[nodiscard]] Result<> run_line(std::string_view line);
  [[nodiscard]] bool has_exited() const { return has_exited_; }
  // Fails if there has been any such remark.
  [[nodiscard]] Result<> verdict() const;

  // What a word that is being typed may become. A directory ends in a slash.
  [[nodiscard]] std::vector<std::string> complete(const std::string& word, bool is_first) const;

 private:
  struct Command;
  struct Found {
    std::vector<std::string> path;
    Entry entry;
  };

  static std::span<const Command> commands();
  [[nodiscard]] std::vector<Found> resolve(const std::string& glob) const;
  // The same, with a complaint if there is none.
  std::vector<Found> resolve(const std::string& glob, std::string_view command,
                             std::string_view complaint);

  void complain(std::string_view command, std::string_view target, std::string_view complaint);

  void cat(Words targets);
  void cd(Words targets);
  void exit(Words /*none*/) { has_exited_ = true; }
  void find(Words targets);
  void help(Words names);
  void history(Words count);
  void ls(Words targets);
  void pwd(Words /*none*/);
  void tree(Words targets);

  void print_paths(const std::string& path, const Entry& entry);
  void print_tree(const Entry& entry, std::size_t indent);
  void print_columns(const std::vector<std::string>& names);

  Entry root_;
  std::ostream& out_;
  std::size_t width_;
  std::vector<std::string> directory_;
  std::vector<std::string> history_;
  bool has_exited_ = false;
  int complaints_ = 0;
};

}  // namespace keelson::tools::shell
