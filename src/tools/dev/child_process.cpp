#include "tools/dev/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

namespace keelson::tools {
namespace {

constexpr int could_not_run = 127;  // As a shell reports it.

// Runs between fork and exec, where little more than system calls is safe.
[[noreturn]] void become(char* const* arguments, int log, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(could_not_run);
  setsid();
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  execv(arguments[0], arguments);
  _exit(could_not_run);
}

std::string describe(int error) { return std::generic_category().message(error); }

}  // namespace

Result<ChildProcess> ChildProcess::start(std::vector<std::string> command,
                                         const std::filesystem::path& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (output < 0) return fail("cannot write to {}: {}", log.string(), describe(errno));
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) become(arguments.data(), output, parent);
  const int error = errno;
  close(output);
  if (pid < 0) return fail("cannot start {}: {}", command[0], describe(error));
  return ChildProcess(pid);
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : pid_(other.pid_), running_(std::exchange(other.running_, false)) {}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  if (running_) waitpid(pid_, nullptr, 0);
}

// Once reaped, its id may be somebody else's.
void ChildProcess::signal(int number) const {
  if (running_) kill(pid_, number);
}

std::optional<std::string> ChildProcess::reap() {
  int status = 0;
  if (!running_ || waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
  running_ = false;
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace keelson::tools
