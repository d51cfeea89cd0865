#include <malloc.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"

namespace tenon {
namespace {

absl::Status Run(const Arguments& arguments) {
  switch (arguments.command) {
    case Arguments::Command::kJoin:
      return RunJoinCommand(arguments);
    case Arguments::Command::kCoordinator:
      return RunCoordinatorCommand(arguments);
    case Arguments::Command::kWorker:
      return RunWorkerCommand(arguments);
    case Arguments::Command::kCluster:
      return RunClusterCommand(arguments);
    case Arguments::Command::kInit:
      return RunInitCommand(arguments);
    case Arguments::Command::kHealth:
      return RunHealthCommand(arguments);
    default:
      return RunQueryCommand(arguments);
  }
}

void PrepareProcess() {
  // A closed pipe and a file size limit then come as errors, and the job can clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Left to itself, glibc keeps freed blocks of up to 32 MiB, in a heap for each thread. That
  // memory would count against --memory.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  mallopt(M_ARENA_MAX, 2);
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  tenon::PrepareProcess();
  tenon::Arguments arguments;
  if (const std::optional<int> status = tenon::ParseArguments(argc, argv, arguments))
    return *status;
  const absl::Status status = tenon::Run(arguments);
  if (status.ok()) return 0;
  std::fprintf(stderr, "tenon: %s\n", std::string(status.message()).c_str());
  return absl::IsInvalidArgument(status) ? 2 : 1;
}
