#include "client/cli/local_workers.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "core/base/log.h"
#include "core/base/status.h"

namespace tenon {

LocalWorkers::~LocalWorkers() {
  // With the coordinator going too, they have nothing to drain to, and nothing on disk to remove.
  for (const pid_t process : processes_) kill(process, SIGKILL);
  for (const pid_t process : processes_) waitpid(process, nullptr, 0);
}

absl::Status LocalWorkers::Start(std::vector<std::string> arguments) {
  std::error_code error;
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe", error));
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  const pid_t process = fork();
  if (process < 0) return SystemError(errno, "start", "a worker");
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execv(pointers[0], pointers.data());
    _exit(1);
  }
  processes_.push_back(process);
  return absl::OkStatus();
}

size_t LocalWorkers::CountAlive() {
  std::erase_if(processes_, [](pid_t process) {
    const bool has_ended = waitpid(process, nullptr, WNOHANG) == process;
    if (has_ended) LogWarning("worker process ", process, " has ended");
    return has_ended;
  });
  return processes_.size();
}

}  // namespace tenon
