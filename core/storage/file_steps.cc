#include "core/storage/file_steps.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/storage/descriptor.h"
#include "core/storage/local_files.h"

namespace tenon {

std::optional<struct stat> Examine(const std::string& path) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

absl::Status MakeFolder(const std::string& path, mode_t mode) {
  return mkdir(path.c_str(), mode) == 0 ? absl::OkStatus() : SystemError(errno, "create", path);
}

absl::Status MakePrivateFolder(const std::string& path) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::absolute(path, error) / "";
  std::filesystem::create_directories(folder.parent_path().parent_path(), error);
  if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return absl::OkStatus();
  return SystemError(errno, "create", path);
}

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  constexpr size_t kMaxBytes = size_t{1} << 20;
  TENON_ASSIGN_OR_RETURN(Descriptor file, Descriptor::Open(path, O_RDONLY));
  std::string contents(kMaxBytes, '\0');
  TENON_ASSIGN_OR_RETURN(
      const size_t size,
      NewStreamReader(std::move(file))->Read(0, contents.data(), kMaxBytes, nullptr));
  if (size == kMaxBytes) return SystemError(EFBIG, "read", path);
  return contents.substr(0, size);
}

absl::Status WriteSmallFile(const std::string& path, absl::string_view contents, mode_t mode) {
  const std::string draft = path + ".new";
  unlink(draft.c_str());
  TENON_ASSIGN_OR_RETURN(Descriptor file, Descriptor::Open(draft, kCreateFlags, mode));
  const auto writer = NewWriter(std::move(file), Durability::kSynced);
  TENON_RETURN_IF_ERROR(writer->Append(contents));
  TENON_RETURN_IF_ERROR(writer->Close());
  TENON_RETURN_IF_ERROR(Rename(draft, path));
  return Sync(std::filesystem::absolute(path).parent_path(), Durability::kSynced);
}

absl::Status Rename(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  const int cause = errno;
  // NFS can repeat a rename that succeeded, and report that the source is missing.
  if (cause == ENOENT && !Examine(from) && Examine(to)) return absl::OkStatus();
  return SystemError(cause, "write", to);
}

absl::Status RenameToNew(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
    return absl::OkStatus();
  }
  const int cause = errno;
  if (Examine(to)) return absl::AlreadyExistsError(SystemError(EEXIST, "write", to).message());
  // Without the flag, the claim still keeps other jobs from the gap after that look.
  if (cause == EINVAL || cause == ENOSYS) return Rename(from, to);
  return SystemError(cause, "write", to);
}

absl::Status RemoveAll(const std::string& path) {
  // A late task may add a file while its folder is being emptied.
  std::error_code error;
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::filesystem::remove_all(path, error);
    if (!error) return absl::OkStatus();
  }
  return SystemError(error.value(), "remove", path);
}

absl::Status Sync(const std::string& path, Durability durability) {
  if (durability == Durability::kUnsynced) return absl::OkStatus();
  if (Failpoint("path.sync")) return SystemError(ENOSPC, "sync", path);
  const absl::StatusOr<Descriptor> file = Descriptor::Open(path, O_RDONLY);
  if (absl::IsPermissionDenied(file.status())) {
    // A drop folder can be written but not opened, which leaves only this.
    sync();
    return absl::OkStatus();
  }
  TENON_RETURN_IF_ERROR(file.status());
  // EINVAL: this file system has no way to sync a folder.
  if (Uninterrupted([&] { return fsync(file->number()); }) != 0 && errno != EINVAL) {
    return file->Error("sync");
  }
  return absl::OkStatus();
}

absl::Status SyncOrUndo(const std::vector<std::string>& folders, Durability durability,
                        absl::FunctionRef<void()> undo) {
  for (const std::string& folder : folders) {
    absl::Status status = Sync(folder, durability);
    if (status.ok()) continue;
    undo();
    return status;
  }
  return absl::OkStatus();
}

absl::Status CopyPermissions(const std::string& from, const std::string& to) {
  const std::optional<struct stat> old = Examine(from);
  if (!old) return SystemError(errno, "examine", from);
  mode_t mode = old->st_mode & (S_ISDIR(old->st_mode) ? 07777 : 0777);
  if (chown(to.c_str(), old->st_uid, old->st_gid) != 0 &&
      chown(to.c_str(), static_cast<uid_t>(-1), old->st_gid) != 0) {
    // Another group gets only what everybody had.
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  }
  std::string list(XATTR_SIZE_MAX, '\0');
  for (const char* name : {"system.posix_acl_access", "system.posix_acl_default"}) {
    const ssize_t size = getxattr(from.c_str(), name, list.data(), list.size());
    if (size < 0) {
      removexattr(to.c_str(), name);
    } else if (setxattr(to.c_str(), name, list.data(), size, 0) != 0) {
      return SystemError(errno, "keep the permissions of", from);
    }
  }
  if (chmod(to.c_str(), mode) == 0) return absl::OkStatus();
  const int cause = errno;
  // Some file systems give every file the same mode, and refuse to be told so.
  const std::optional<struct stat> now = Examine(to);
  if (now && now->st_mode == old->st_mode) return absl::OkStatus();
  return SystemError(cause, "keep the permissions of", from);
}

}  // namespace tenon
