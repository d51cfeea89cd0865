#include "core/shuffle/spill_area.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace tenon {
namespace {

std::atomic<uint64_t> bytes_on_disk = 0;

}  // namespace

SpillArea::~SpillArea() {
  for (const Place& file : idle_files_) {
    close(file.descriptor);
    bytes_on_disk -= file.offset;
  }
}

uint64_t SpillArea::BytesOnDisk() { return bytes_on_disk; }

absl::StatusOr<SpillArea::Place> SpillArea::Write(absl::string_view bytes) {
  TENON_ASSIGN_OR_RETURN(const Place place, TakeFile());
  Place end = place;
  const absl::Cleanup give_back = [&] {
    const std::lock_guard lock(mutex_);
    idle_files_.push_back(end);
  };
  while (!bytes.empty()) {
    const ssize_t count = pwrite(end.descriptor, bytes.data(), bytes.size(), end.offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return DiskError(errno, "spill to");
    bytes.remove_prefix(count);
    end.offset += count;
    bytes_on_disk += count;
  }
  *written_ += end.offset - place.offset;
  return place;
}

absl::Status SpillArea::Read(Place place, char* to, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(place.descriptor, to + done, size - done, place.offset + done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return DiskError(count == 0 ? ENODATA : errno, "read spilled data from");
    done += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<SpillArea::Place> SpillArea::TakeFile() {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_files_.empty()) {
      const Place file = idle_files_.back();
      idle_files_.pop_back();
      return file;
    }
  }
  std::error_code reported_below;
  std::filesystem::create_directories(folder_, reported_below);
  int descriptor = open(folder_.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EOPNOTSUPP) {
    // NFS and some overlays cannot make a file without a name.
    std::string path = folder_ + "/.tenon-spill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
  }
  if (descriptor < 0) return DiskError(errno, "spill to");
  return Place{descriptor, 0};
}

absl::Status SpillArea::DiskError(int error_number, absl::string_view action) const {
  return absl::UnavailableError(absl::StrCat(
      SystemError(error_number, action, folder_).message(),
      "\n  Give --scratch a folder on a working disk with more room, or raise --memory."));
}

}  // namespace tenon
