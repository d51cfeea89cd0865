#ifndef TENON_CORE_FORMAT_TEXT_WINDOW_H_
#define TENON_CORE_FORMAT_TEXT_WINDOW_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/base/task_context.h"
#include "core/row/cell.h"
#include "core/storage/storage.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// What is scanned at a time: little enough to stay in the second-level cache.
inline constexpr size_t kChunkBytes = (size_t{128} << 10) - kPadding;

// A padded buffer that slides forward over a file, and grows only for a row that does not fit.
class TextWindow {
 public:
  // Starts empty at `offset`. Reads little past `expected_end` unless it has to.
  TextWindow(const TaskContext& context, ReadableFile& file, const v1::InputFile& planned,
             uint64_t offset, uint64_t expected_end)
      : context_(context),
        file_(file),
        planned_(planned),
        offset_(offset),
        expected_end_(expected_end) {}

  absl::string_view text() const { return text_; }
  // Of the start of `text` in the file.
  uint64_t offset() const { return offset_; }
  uint64_t expected_end() const { return expected_end_; }
  // Whether the file ends where `text` does.
  bool at_end() const { return at_end_; }

  void Consume(size_t bytes) {
    text_.remove_prefix(bytes);
    offset_ += bytes;
  }

  // Makes `text` longer, or finds the end. Earlier views become invalid.
  absl::Status Extend();

 private:
  const TaskContext& context_;
  ReadableFile& file_;
  const v1::InputFile& planned_;
  uint64_t offset_;
  const uint64_t expected_end_;

  Buffer buffer_;
  absl::string_view text_;
  bool at_end_ = false;
};

// Fails if `file` is not the version that the job was planned on.
absl::Status CheckUnchanged(ReadableFile& file, const v1::InputFile& planned);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_TEXT_WINDOW_H_
