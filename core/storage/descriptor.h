#ifndef TENON_CORE_STORAGE_DESCRIPTOR_H_
#define TENON_CORE_STORAGE_DESCRIPTOR_H_

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/storage/storage.h"

namespace tenon {

// Makes a system call again for as long as signals interrupt it.
template <typename Call>
auto Uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

inline FileId IdOf(const struct stat& status) { return {status.st_dev, status.st_ino}; }

// An open file, closed on destruction and on exec, with the path by which errors name it.
class Descriptor {
 public:
  // With the flags of open(2). NotFound if nothing is there.
  static absl::StatusOr<Descriptor> Open(const std::string& path, int flags, mode_t mode = 0666) {
    return OpenAt(AT_FDCWD, path, flags, path, mode);
  }
  // Opens `name` in the open `folder`, and calls it `path`.
  static absl::StatusOr<Descriptor> OpenAt(int folder, const std::string& name, int flags,
                                           std::string path, mode_t mode = 0666);
  static absl::StatusOr<Descriptor> Duplicate(int number, std::string path);

  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), path_(std::move(other.path_)) {}
  ~Descriptor();

  int number() const { return number_; }
  const std::string& path() const { return path_; }

  absl::StatusOr<FileInfo> Stat() const;
  // The names in a folder that was opened for reading.
  absl::StatusOr<std::vector<std::string>> List() const;
  // Lets a pipe's two ends take turns less often. Does nothing to other files.
  void GrowPipe() const;
  absl::Status Close();

  // The failure, in errno, of a call on this file.
  absl::Status Error(absl::string_view action) const;

 private:
  Descriptor(int number, std::string path) : number_(number), path_(std::move(path)) {}

  int number_;
  std::string path_;
};

absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& path);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_DESCRIPTOR_H_
