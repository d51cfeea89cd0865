#ifndef TENON_CORE_STORAGE_FILE_STEPS_H_
#define TENON_CORE_STORAGE_FILE_STEPS_H_

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/storage/storage.h"

namespace tenon {

// The single steps of which a commit is made.

// Does not follow a link. Nothing if the path cannot be reached.
std::optional<struct stat> Examine(const std::string& path);

absl::Status MakeFolder(const std::string& path, mode_t mode);

// Makes its parents too. Leaves a folder that exists as it is.
absl::Status MakePrivateFolder(const std::string& path);

absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

// The file appears whole or not at all, and is synced.
absl::Status WriteSmallFile(const std::string& path, absl::string_view contents, mode_t mode);

absl::Status Rename(const std::string& from, const std::string& to);

// Like Rename, but gives AlreadyExists rather than replace anything.
absl::Status RenameToNew(const std::string& from, const std::string& to);

// Removes a file, or a folder with its contents. It need not exist.
absl::Status RemoveAll(const std::string& path);

// Waits for a file, or for the names in a folder, to reach the disk.
absl::Status Sync(const std::string& path, Durability durability);

// For the folders in which output has just appeared, since a job that fails must not leave any.
absl::Status SyncOrUndo(const std::vector<std::string>& folders, Durability durability,
                        absl::FunctionRef<void()> undo);

// Gives `to` the owner, group, mode and access lists of `from`, or where that is not allowed,
// permissions that let nobody else do more.
absl::Status CopyPermissions(const std::string& from, const std::string& to);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_FILE_STEPS_H_
