#ifndef TENON_CORE_BASE_FAILPOINT_H_
#define TENON_CORE_BASE_FAILPOINT_H_

#include <atomic>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace tenon {

// Named places where the fault tests make a process misbehave. They do nothing unless the process
// was started with TENON_FAILPOINTS, a comma-separated list of
//
//   NAME=ACTION[@FIRST[-LAST]]
//
// which acts each time NAME is reached, or only the FIRST to LAST times, counting from 1. ACTION is
// `kill` (SIGKILL), `stop` (SIGSTOP), `hang` (until cancelled), `sleep:MILLISECONDS` or `fail`.
// Each firing is announced on standard error.
//
// Returns true for `fail`, and the caller then does its own kind of damage.
bool Failpoint(absl::string_view name, const std::atomic<bool>* cancelled = nullptr);

}  // namespace tenon

#endif  // TENON_CORE_BASE_FAILPOINT_H_
