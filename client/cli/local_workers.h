#ifndef TENON_CLIENT_CLI_LOCAL_WORKERS_H_
#define TENON_CLIENT_CLI_LOCAL_WORKERS_H_

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tenon {

// Worker processes on this machine. They end with this object, or with the thread that started
// them.
class LocalWorkers {
 public:
  LocalWorkers() = default;
  LocalWorkers(const LocalWorkers&) = delete;
  LocalWorkers& operator=(const LocalWorkers&) = delete;
  ~LocalWorkers();

  // Runs this program with `arguments`.
  absl::Status Start(std::vector<std::string> arguments);

  // Reaps those that have ended.
  size_t CountAlive();

 private:
  std::vector<pid_t> processes_;
};

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_LOCAL_WORKERS_H_
