#include "core/storage/descriptor.h"

#include <dirent.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "core/base/status.h"

namespace tenon {
namespace {

// The most that Linux gives by default without privileges.
constexpr int kPipeBytes = 1 << 20;

// Files in /proc and /sys are made as they are read, and their sizes mean nothing.
bool IsGenerated(int number, const struct stat& status) {
  struct statfs system = {};
  return status.st_blocks == 0 && fstatfs(number, &system) == 0 &&
         (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::OpenAt(int folder, const std::string& name, int flags,
                                              std::string path, mode_t mode) {
  const int number = Uninterrupted(
      [&] { return openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
  if (number >= 0) return Descriptor(number, std::move(path));
  const int cause = errno;
  const absl::Status error = SystemError(cause, (flags & O_CREAT) != 0 ? "create" : "open", path);
  return cause == ENOTDIR ? absl::NotFoundError(error.message()) : error;
}

absl::StatusOr<Descriptor> Descriptor::Duplicate(int number, std::string path) {
  const int copy = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) return SystemError(errno, "open", path);
  return Descriptor(copy, std::move(path));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

absl::StatusOr<FileInfo> Descriptor::Stat() const {
  struct stat status = {};
  if (fstat(number_, &status) != 0) return Error("examine");
  FileInfo info{.path = path_, .kind = FileInfo::Kind::kStream, .id = IdOf(status)};
  if (S_ISDIR(status.st_mode)) {
    info.kind = FileInfo::Kind::kFolder;
  } else if (S_ISREG(status.st_mode) && !IsGenerated(number_, status)) {
    info.kind = FileInfo::Kind::kFile;
    info.bytes = status.st_size;
    // Unsigned, so that a date past 2262 wraps.
    info.modified_ns = static_cast<int64_t>(
        static_cast<uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec);
  }
  return info;
}

absl::StatusOr<std::vector<std::string>> Descriptor::List() const {
  TENON_ASSIGN_OR_RETURN(Descriptor copy, Duplicate(number_, path_));
  DIR* const folder = fdopendir(copy.number_);
  if (folder == nullptr) return Error("list");
  copy.number_ = -1;
  const absl::Cleanup close_folder = [folder] { closedir(folder); };
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* const entry = readdir(folder);
    if (entry == nullptr) break;
    const absl::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return Error("list");
  return names;
}

void Descriptor::GrowPipe() const { fcntl(number_, F_SETPIPE_SZ, kPipeBytes); }

absl::Status Descriptor::Close() {
  // Linux has released the descriptor even if a signal interrupts this.
  if (close(std::exchange(number_, -1)) != 0 && errno != EINTR) return Error("close");
  return absl::OkStatus();
}

absl::Status Descriptor::Error(absl::string_view action) const {
  return SystemError(errno, action, path_);
}

absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& path) {
  TENON_ASSIGN_OR_RETURN(const Descriptor folder, Descriptor::Open(path, O_RDONLY | O_DIRECTORY));
  return folder.List();
}

}  // namespace tenon
