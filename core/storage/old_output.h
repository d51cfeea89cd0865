#ifndef TENON_CORE_STORAGE_OLD_OUTPUT_H_
#define TENON_CORE_STORAGE_OLD_OUTPUT_H_

#include <string>

#include "absl/status/statusor.h"
#include "core/storage/staged_output.h"

namespace tenon {

// What stands at a target now.
struct OldOutput {
  bool exists = false;
  // The file whose permissions the new files take. Empty for a folder with nothing in it.
  std::string model_file;
};

// Fails unless the job may replace what is at `target`.
absl::StatusOr<OldOutput> CheckOldOutput(const OutputTarget& target,
                                         const StagedOutput::Options& options);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_OLD_OUTPUT_H_
