#ifndef TENON_CORE_STORAGE_STORAGE_H_
#define TENON_CORE_STORAGE_STORAGE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

// A device and an inode: the same under every name of a file.
using FileId = std::pair<uint64_t, uint64_t>;

struct FileInfo {
  enum class Kind : uint8_t { kFile, kFolder, kStream };

  std::string path;
  Kind kind = Kind::kFile;
  uint64_t bytes = 0;
  int64_t modified_ns = 0;
  FileId id;
};

class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  // Reads `size` bytes, or fewer only at the end of the file. A stream can be read again within
  // its first kStreamReplayBytes, and past them only once and in order; while it waits for data it
  // watches `cancelled`, which may be null.
  virtual absl::StatusOr<size_t> Read(uint64_t offset, char* to, size_t size,
                                      const std::atomic<bool>* cancelled) = 0;

  // The open file's state now.
  virtual absl::StatusOr<FileInfo> Stat() = 0;
};

// How much of a stream's start is kept, so that the planner and then a task can both read it.
inline constexpr size_t kStreamReplayBytes = size_t{4} << 20;

// Destroying it without Close abandons what was written, which its folder's owner removes.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  virtual absl::Status Append(absl::string_view bytes) = 0;
  virtual absl::Status Close() = 0;
};

enum class Durability : uint8_t {
  // Close returns once the bytes would survive a power cut.
  kSynced,
  kUnsynced,
};

// The places that jobs read and write. Paths are absolute. Thread-safe.
class Storage {
 public:
  virtual ~Storage() = default;

  // Follows symbolic links. NotFound if nothing is there.
  virtual absl::StatusOr<FileInfo> Stat(const std::string& path) = 0;

  // The names in a folder, in no order.
  virtual absl::StatusOr<std::vector<std::string>> List(const std::string& folder) = 0;

  // Opening the same stream again gives the same object.
  virtual absl::StatusOr<std::shared_ptr<ReadableFile>> Open(const std::string& path) = 0;

  // Makes a new file in a folder that exists. Fails if the file does.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& path,
                                                               Durability durability) = 0;

  // Whether jobs may use this process's pipes and devices, standard output among them.
  virtual bool allows_streams() const { return true; }
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_STORAGE_H_
