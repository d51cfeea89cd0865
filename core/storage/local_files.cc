#include "core/storage/local_files.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr int kCancelCheckMs = 50;
constexpr uint64_t kWriteBackBytes = uint64_t{4} << 20;

// Not mmap, under which a file that is cut short would kill the process.
class FileReader final : public ReadableFile {
 public:
  explicit FileReader(Descriptor file) : file_(std::move(file)) {}

  absl::StatusOr<size_t> Read(uint64_t offset, char* to, size_t size,
                              const std::atomic<bool>* /*cancelled*/) override {
    size_t done = 0;
    while (done < size) {
      const ssize_t got = Uninterrupted([&] {
        return pread(file_.number(), to + done, size - done, static_cast<off_t>(offset + done));
      });
      if (got < 0) return file_.Error("read");
      if (got == 0) break;
      done += got;
    }
    return done;
  }

  absl::StatusOr<FileInfo> Stat() override { return file_.Stat(); }

 private:
  const Descriptor file_;
};

class StreamReader final : public ReadableFile {
 public:
  explicit StreamReader(Descriptor stream) : stream_(std::move(stream)) { stream_.GrowPipe(); }

  absl::StatusOr<size_t> Read(uint64_t offset, char* to, size_t size,
                              const std::atomic<bool>* cancelled) override {
    const std::scoped_lock lock(mutex_);
    if (offset > position_ && offset <= kStreamReplayBytes) {
      std::string passed(offset - position_, '\0');
      TENON_RETURN_IF_ERROR(Take(passed.data(), passed.size(), cancelled).status());
    }
    const size_t replayed = offset < start_.size() ? start_.copy(to, size, offset) : 0;
    const uint64_t next = offset + replayed;
    if (replayed == size || (ended_ && next >= position_)) return replayed;
    if (next != position_) {
      return absl::FailedPreconditionError(
          absl::StrCat(Printable(stream_.path()),
                       " is a stream, which can be read only once and in order\n"
                       "  Save it to a file, and pass that."));
    }
    TENON_ASSIGN_OR_RETURN(const size_t taken, Take(to + replayed, size - replayed, cancelled));
    return replayed + taken;
  }

  absl::StatusOr<FileInfo> Stat() override {
    TENON_ASSIGN_OR_RETURN(const FileInfo info, stream_.Stat());
    return FileInfo{.path = info.path, .kind = FileInfo::Kind::kStream, .id = info.id};
  }

 private:
  // Reads the next `size` bytes, or up to the end.
  absl::StatusOr<size_t> Take(char* to, size_t size, const std::atomic<bool>* cancelled) {
    size_t done = 0;
    while (done < size && !ended_) {
      if (cancelled != nullptr && *cancelled) return absl::CancelledError("cancelled");
      // Polling first also tells a FIFO that has had no writer yet from one that has ended.
      pollfd request{.fd = stream_.number(), .events = POLLIN};
      const int ready = poll(&request, 1, kCancelCheckMs);
      if (ready == 0) continue;
      const ssize_t got = ready < 0 ? -1 : read(stream_.number(), to + done, size - done);
      if (got < 0) {
        if (errno == EINTR || errno == EAGAIN) continue;
        return stream_.Error("read");
      }
      start_.append(to + done, std::min<size_t>(got, kStreamReplayBytes - start_.size()));
      ended_ = got == 0;
      position_ += got;
      done += got;
    }
    return done;
  }

  const Descriptor stream_;
  std::mutex mutex_;
  // The first kStreamReplayBytes of the `position_` bytes that have been read.
  std::string start_;
  uint64_t position_ = 0;
  bool ended_ = false;
};

class Writer final : public WritableFile {
 public:
  Writer(Descriptor file, Durability durability)
      : file_(std::move(file)), synced_(durability == Durability::kSynced) {}

  absl::Status Append(absl::string_view bytes) override {
    if (Failpoint("file.write")) return SystemError(ENOSPC, "write", file_.path());
    while (!bytes.empty()) {
      const ssize_t put = write(file_.number(), bytes.data(), bytes.size());
      if (put >= 0) {
        bytes.remove_prefix(put);
        written_ += put;
      } else if (errno == EAGAIN) {
        pollfd request{.fd = file_.number(), .events = POLLOUT};
        poll(&request, 1, -1);
      } else if (errno == EPIPE) {
        return absl::CancelledError("the reader of the output has gone");
      } else if (errno != EINTR) {
        return file_.Error("write");
      }
    }
    if (synced_) StartWriteBack();
    return absl::OkStatus();
  }

  absl::Status Close() override {
    if (synced_ && Failpoint("file.sync")) return SystemError(ENOSPC, "sync", file_.path());
    if (synced_ && Uninterrupted([&] { return fdatasync(file_.number()); }) != 0) {
      return file_.Error("sync");
    }
    if (Failpoint("file.close")) return SystemError(ENOSPC, "close", file_.path());
    return file_.Close();
  }

 private:
  // Lets the disk work while the job does. It is only a hint: fdatasync reports any failure.
  void StartWriteBack() {
    // Whole pages, so that the next write does not wait for one that is on its way to the disk.
    const uint64_t end = written_ - written_ % kWriteBackBytes;
    if (end == written_back_) return;
    sync_file_range(file_.number(), static_cast<off_t>(written_back_),
                    static_cast<off_t>(end - written_back_), SYNC_FILE_RANGE_WRITE);
    written_back_ = end;
  }

  Descriptor file_;
  const bool synced_;
  uint64_t written_ = 0;
  uint64_t written_back_ = 0;
};

}  // namespace

std::shared_ptr<ReadableFile> NewFileReader(Descriptor file) {
  return std::make_shared<FileReader>(std::move(file));
}

std::shared_ptr<ReadableFile> NewStreamReader(Descriptor stream) {
  return std::make_shared<StreamReader>(std::move(stream));
}

std::unique_ptr<WritableFile> NewWriter(Descriptor file, Durability durability) {
  return std::make_unique<Writer>(std::move(file), durability);
}

}  // namespace tenon
