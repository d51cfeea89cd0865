#ifndef TENON_CORE_STORAGE_OUTPUT_CLAIM_H_
#define TENON_CORE_STORAGE_OUTPUT_CLAIM_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/storage/descriptor.h"
#include "core/storage/staged_output.h"

namespace tenon {

// A hidden folder, locked by the one job that may write a target. The kernel drops the lock when
// the job's process dies. Destroying it removes the folder, unless that holds an unfinished commit.
class OutputClaim {
 public:
  // Claims `target` in the folder `holder`. Finishes the commit of a job that was killed in
  // PublishInPlace, and clears whatever else it left.
  static absl::StatusOr<std::unique_ptr<OutputClaim>> Take(const std::string& holder,
                                                           const OutputTarget& target);

  // Like Take, but keeps what the killed job left.
  static absl::StatusOr<std::unique_ptr<OutputClaim>> TakeOver(const std::string& holder,
                                                               const OutputTarget& target);

  OutputClaim(std::string path, std::string target, Descriptor lock)
      : path_(std::move(path)), target_(std::move(target)), lock_(std::move(lock)) {}
  ~OutputClaim();

  const std::string& path() const { return path_; }

  // Keeps the destructor from removing the folder.
  void Leave() { is_left_ = true; }

  // Replaces the job output in the target with the files of `folder`, which are synced. For a claim
  // that stands inside its target. After the first step there is no way back, only forward.
  absl::Status PublishInPlace(const std::string& folder, Durability durability);

 private:
  absl::Status RollForward(Durability durability);
  absl::Status Clear();

  const std::string path_;
  const std::string target_;
  Descriptor lock_;
  bool is_left_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_OUTPUT_CLAIM_H_
