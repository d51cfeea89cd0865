#ifndef TENON_CORE_STORAGE_STAGED_OUTPUT_H_
#define TENON_CORE_STORAGE_STAGED_OUTPUT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/storage/storage.h"

namespace tenon {

struct OutputTarget {
  enum class Kind : uint8_t {
    // Standard output (an empty path), a pipe or a device: written in place, with no commit.
    kStream,
    kFile,
    kFolder,
  };

  Kind kind = Kind::kStream;
  // Absolute, with symbolic links resolved and no final slash.
  std::string path;
  // As the user wrote it.
  std::string name;
  // For a folder that must not be swapped for another: the job's working directory, or a root.
  bool must_stay = false;
};

// Says what `-o name` means. Changes nothing.
absl::StatusOr<OutputTarget> ResolveOutput(Storage& storage, const std::string& working_directory,
                                           const std::string& name);

// Opens a target of kind kStream. Append gives Cancelled once the reader has gone.
absl::StatusOr<std::unique_ptr<WritableFile>> OpenOutputStream(const OutputTarget& target);

// A file that a task has written in the staging folder.
struct StagedPart {
  std::string path;
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

// The claim of one job on a file or folder of output. Tasks write into `staging_folder`, and
// nothing is visible until Commit. Destroying it removes the staging folder.
class StagedOutput {
 public:
  struct Options {
    std::string job_id;
    bool overwrite = false;
    Durability durability = Durability::kSynced;
    // Of a folder's parts, such as ".csv".
    std::string part_extension;
    // The paths of all the job's input files, none of which may be replaced.
    std::vector<std::string> inputs;
    // Whether the commit should leave what Resume needs to carry on with it.
    bool is_resumable = false;
  };

  // Fails if the target exists and may not be replaced, or if another job is writing it. Clears
  // what a killed job left.
  static absl::StatusOr<std::unique_ptr<StagedOutput>> Begin(const OutputTarget& target,
                                                             Options options);

  // Takes up the claim of a job whose process ended. Fails if another job has since cleared it.
  static absl::StatusOr<std::unique_ptr<StagedOutput>> Resume(const OutputTarget& target,
                                                              Options options,
                                                              const std::string& staging_folder);

  virtual ~StagedOutput() = default;

  // Keeps the destructor from removing anything, so that the job can be resumed.
  virtual void Leave() = 0;

  // Whether an earlier Commit got far enough that the parts are no longer needed.
  virtual bool is_prepared() const = 0;

  virtual const std::string& staging_folder() const = 0;

  // Publishes `parts`, in order, by one rename. A file takes exactly one; a folder at least one.
  // After Resume it finishes an interrupted commit of the same parts.
  virtual absl::Status Commit(absl::Span<const StagedPart> parts) = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_STAGED_OUTPUT_H_
