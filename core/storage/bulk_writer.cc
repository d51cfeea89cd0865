#include "core/storage/bulk_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string>

#include "core/base/status.h"
#include "core/storage/local_files.h"

namespace tenon {
namespace {

constexpr size_t kPieceBytes = size_t{128} << 10;
constexpr uint64_t kDropStepBytes = uint64_t{8} << 20;
constexpr uint64_t kMaxAllotmentBytes = uint64_t{16} << 20;

// Whether this process has written more, with no long pause, than is worth keeping in the page
// cache.
bool IsFloodingCache(size_t more_bytes) {
  constexpr std::chrono::seconds kPause(10);
  static const uint64_t limit =
      static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 16;
  static std::atomic<uint64_t> bytes = 0;
  static std::atomic<std::chrono::steady_clock::time_point> last_write;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_write.exchange(now) > kPause) bytes = 0;
  return (bytes += more_bytes) > limit;
}

class BulkWriter final : public WritableFile {
 public:
  BulkWriter(Descriptor file, Durability durability)
      : number_(file.number()), path_(file.path()), file_(NewWriter(std::move(file), durability)) {}

  absl::Status Append(absl::string_view bytes) override {
    if (!tail_.empty()) {
      const size_t taken = std::min(bytes.size(), kPieceBytes - tail_.size());
      tail_.insert(tail_.end(), bytes.begin(), bytes.begin() + taken);
      bytes.remove_prefix(taken);
      if (tail_.size() < kPieceBytes) return absl::OkStatus();
      TENON_RETURN_IF_ERROR(Write(tail_));
    }
    const size_t whole = bytes.size() - bytes.size() % kPieceBytes;
    tail_.assign(bytes.data() + whole, bytes.size() - whole);
    return Write(bytes.substr(0, whole));
  }

  absl::Status Close() override {
    TENON_RETURN_IF_ERROR(file_->Append(tail_));
    written_ += tail_.size();
    // Gives back the blocks past the end.
    if (allotted_ > written_ && Uninterrupted([&] { return ftruncate(number_, written_); }) != 0) {
      return SystemError(errno, "write", path_);
    }
    return file_->Close();
  }

 private:
  absl::Status Write(absl::string_view pieces) {
    written_ += pieces.size();
    if (written_ > allotted_) {
      // Only a hint: if the disk is full or cannot do this, the write will tell.
      const uint64_t end = written_ + std::min(written_, kMaxAllotmentBytes);
      fallocate(number_, FALLOC_FL_KEEP_SIZE, allotted_, end - allotted_);
      allotted_ = end;
    }
    TENON_RETURN_IF_ERROR(file_->Append(pieces));
    if (IsFloodingCache(pieces.size())) DropBehind();
    return absl::OkStatus();
  }

  // Lets a flood of output pass through the same few pages, rather than push the inputs and the
  // spilled blocks out of the cache. Pages that have not reached the disk stay, so it never waits.
  void DropBehind() {
    if (written_ < sent_ + kDropStepBytes) return;
    sync_file_range(number_, sent_, written_ - sent_, SYNC_FILE_RANGE_WRITE);
    if (sent_ != 0) posix_fadvise(number_, 0, sent_, POSIX_FADV_DONTNEED);
    sent_ = written_;
  }

  const int number_;
  const std::string path_;
  const std::unique_ptr<WritableFile> file_;
  std::string tail_;
  uint64_t written_ = 0;
  uint64_t allotted_ = 0;
  // Up to here, write-back has been started.
  uint64_t sent_ = 0;
};

}  // namespace

std::unique_ptr<WritableFile> NewBulkWriter(Descriptor file, Durability durability) {
  return std::make_unique<BulkWriter>(std::move(file), durability);
}

}  // namespace tenon
