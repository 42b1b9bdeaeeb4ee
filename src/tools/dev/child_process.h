#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace keelson::tools {

// A process that does not outlive this object, nor the thread that started it.
class ChildProcess {
 public:
  // Its output is appended to `log`. It has a session of its own, so Ctrl-C does not reach it.
  static Result<ChildProcess> start(std::vector<std::string> command,
                                    const std::filesystem::path& log);

  ChildProcess(ChildProcess&& other) noexcept;
  ChildProcess& operator=(ChildProcess&&) = delete;
  ~ChildProcess();

  [[nodiscard]] pid_t pid() const { return pid_; }
  // True until reap() has reported its end.
  [[nodiscard]] bool is_running() const { return running_; }

  void signal(int number) const;
  // Says how it ended, such as "exited with status 1", once and only if it has.
  std::optional<std::string> reap();

 private:
  explicit ChildProcess(pid_t pid) : pid_(pid) {}

  pid_t pid_;
  bool running_ = true;
};

}  // namespace keelson::tools
