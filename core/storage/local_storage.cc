#include "core/storage/local_storage.h"

#include <unistd.h>

#include <map>
#include <mutex>

#include "core/base/status.h"
#include "core/storage/bulk_writer.h"
#include "core/storage/descriptor.h"
#include "core/storage/local_files.h"
#include "core/storage/paths.h"

namespace tenon {
namespace {

// An inherited descriptor is used as it is: opening it by name would fail for a socket, and start
// a file again from the top.
absl::StatusOr<Descriptor> OpenOrInherit(const std::string& path, int flags) {
  const std::optional<int> inherited = DescriptorNamedBy(path);
  return inherited ? Descriptor::Duplicate(*inherited, path) : Descriptor::Open(path, flags);
}

// A file that the shell has partly read is a stream of what is left.
absl::StatusOr<FileInfo> StatAsInput(const Descriptor& file) {
  TENON_ASSIGN_OR_RETURN(FileInfo info, file.Stat());
  if (info.kind == FileInfo::Kind::kFile && DescriptorNamedBy(file.path()) &&
      lseek(file.number(), 0, SEEK_CUR) > 0) {
    return FileInfo{.path = info.path, .kind = FileInfo::Kind::kStream, .id = info.id};
  }
  return info;
}

class LocalStorage final : public Storage {
 public:
  absl::StatusOr<FileInfo> Stat(const std::string& path) override {
    TENON_ASSIGN_OR_RETURN(const Descriptor file, OpenOrInherit(path, O_PATH));
    return StatAsInput(file);
  }

  absl::StatusOr<std::vector<std::string>> List(const std::string& folder) override {
    return ListFolder(folder);
  }

  absl::StatusOr<std::shared_ptr<ReadableFile>> Open(const std::string& path) override {
    // Without O_NONBLOCK, opening a FIFO would wait for its writer, deaf to cancellation.
    TENON_ASSIGN_OR_RETURN(Descriptor file, OpenOrInherit(path, O_RDONLY | O_NONBLOCK));
    TENON_ASSIGN_OR_RETURN(const FileInfo info, StatAsInput(file));
    if (info.kind == FileInfo::Kind::kFolder) return SystemError(EISDIR, "read", path);
    if (info.kind == FileInfo::Kind::kFile) return NewFileReader(std::move(file));
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<ReadableFile>& stream = streams_[info.id];
    if (stream == nullptr) stream = NewStreamReader(std::move(file));
    return stream;
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& path,
                                                       Durability durability) override {
    TENON_ASSIGN_OR_RETURN(Descriptor file, Descriptor::Open(path, kCreateFlags));
    return NewBulkWriter(std::move(file), durability);
  }

 private:
  std::mutex mutex_;
  // Kept open, because what was read from a stream is nowhere else.
  std::map<FileId, std::shared_ptr<ReadableFile>> streams_;
};

}  // namespace

std::unique_ptr<Storage> NewLocalStorage() { return std::make_unique<LocalStorage>(); }

}  // namespace tenon
