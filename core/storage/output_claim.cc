#include "core/storage/output_claim.h"

#include <sys/file.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/storage/file_steps.h"
#include "core/storage/output_names.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

constexpr int kMaxLockAttempts = 10;

absl::Status BusyError(const OutputTarget& target) {
  return absl::FailedPreconditionError(absl::StrCat("another job is writing ",
                                                    Printable(target.name),
                                                    "\n  Wait for it to end, or pass another -o."));
}

// Makes the folder `claim` if need be, and locks it.
absl::StatusOr<Descriptor> Lock(const std::string& claim, const OutputTarget& target) {
  const std::string lock_path = JoinPath(claim, kLockName);
  // Each `continue` means that the last owner removed the folder under us.
  for (int attempt = 0; attempt < kMaxLockAttempts; ++attempt) {
    const bool is_new = mkdir(claim.c_str(), 0777) == 0;
    if (!is_new && errno != EEXIST) return SystemError(errno, "write", target.name);
    const std::optional<struct stat> folder = Examine(claim);
    if (!folder) continue;
    // Whoever owns the folder could change what is published from it.
    if (!S_ISDIR(folder->st_mode) || (!is_new && folder->st_uid != geteuid())) {
      return absl::FailedPreconditionError(
          absl::StrCat("another user's job has claimed ", Printable(target.name),
                       "\n  If it has ended, remove ", Printable(claim), "."));
    }
    // Open for writing, as NFS demands of an exclusive lock.
    absl::StatusOr<Descriptor> lock = Descriptor::Open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (absl::IsNotFound(lock.status())) continue;
    if (lock.ok() && flock(lock->number(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return BusyError(target);
      absl::Status error = lock->Error("lock");
      if (is_new) RemoveAll(claim).IgnoreError();
      return error;
    }
    if (!lock.ok()) {
      rmdir(claim.c_str());
      return lock.status();
    }
    TENON_ASSIGN_OR_RETURN(const FileInfo locked, lock->Stat());
    const std::optional<struct stat> named = Examine(lock_path);
    if (named && IdOf(*named) == locked.id) return lock;
  }
  return BusyError(target);
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputClaim>> OutputClaim::Take(const std::string& holder,
                                                               const OutputTarget& target) {
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<OutputClaim> claim, TakeOver(holder, target));
  TENON_RETURN_IF_ERROR(claim->Clear());
  return claim;
}

absl::StatusOr<std::unique_ptr<OutputClaim>> OutputClaim::TakeOver(const std::string& holder,
                                                                   const OutputTarget& target) {
  std::string path = ClaimPath(holder, target.path);
  TENON_ASSIGN_OR_RETURN(Descriptor lock, Lock(path, target));
  auto claim = std::make_unique<OutputClaim>(std::move(path), target.path, std::move(lock));
  TENON_RETURN_IF_ERROR(claim->RollForward(Durability::kSynced));
  return claim;
}

OutputClaim::~OutputClaim() {
  if (is_left_) return;
  Clear().IgnoreError();
  unlink(JoinPath(path_, kLockName).c_str());
  // NFS keeps a removed file in its folder for as long as it is open.
  lock_.Close().IgnoreError();
  rmdir(path_.c_str());
}

absl::Status OutputClaim::Clear() {
  TENON_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(path_));
  absl::Status status;
  for (const std::string& name : names) {
    if (name == kLockName || name == kReadyName || name == kMovingName) continue;
    status.Update(RemoveAll(JoinPath(path_, name)));
  }
  return status;
}

absl::Status OutputClaim::PublishInPlace(const std::string& folder, Durability durability) {
  TENON_RETURN_IF_ERROR(Rename(folder, JoinPath(path_, kReadyName)));
  TENON_RETURN_IF_ERROR(Sync(path_, durability));
  TENON_RETURN_IF_ERROR(Sync(target_, durability));
  return RollForward(durability);
}

// The name of the folder of new files records how far the commit has come, and every step can be
// repeated.
absl::Status OutputClaim::RollForward(Durability durability) {
  const std::string ready = JoinPath(path_, kReadyName);
  const std::string moving = JoinPath(path_, kMovingName);
  const std::string success = JoinPath(target_, kSuccessName);
  if (Examine(ready)) {
    Failpoint("commit.intended");
    TENON_RETURN_IF_ERROR(RemoveAll(success));
    TENON_RETURN_IF_ERROR(Sync(target_, durability));
    TENON_ASSIGN_OR_RETURN(const std::vector<std::string> old_names, ListFolder(target_));
    for (const std::string& name : old_names) {
      const std::string old = JoinPath(target_, name);
      if (IsJobOutputName(name) && unlink(old.c_str()) != 0) {
        return SystemError(errno, "remove", old);
      }
    }
    TENON_RETURN_IF_ERROR(Sync(target_, durability));
    TENON_RETURN_IF_ERROR(Rename(ready, moving));
    TENON_RETURN_IF_ERROR(Sync(path_, durability));
  }
  if (!Examine(moving)) return absl::OkStatus();

  TENON_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(moving));
  for (const std::string& name : names) {
    if (name == kSuccessName) continue;
    TENON_RETURN_IF_ERROR(Rename(JoinPath(moving, name), JoinPath(target_, name)));
    Failpoint("commit.moved");
  }
  if (!names.empty()) {
    TENON_RETURN_IF_ERROR(Sync(target_, durability));
    const std::string staged = JoinPath(moving, kSuccessName);
    TENON_RETURN_IF_ERROR(Rename(staged, success));
    TENON_RETURN_IF_ERROR(
        SyncOrUndo({target_}, durability, [&] { Rename(success, staged).IgnoreError(); }));
  }
  return RemoveAll(moving);
}

}  // namespace tenon
