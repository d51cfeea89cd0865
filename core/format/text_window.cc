#include "core/format/text_window.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace tenon {
namespace {

// Enough to finish the last row of a split in one read, as a rule.
constexpr uint64_t kOverrunBytes = 8192;

absl::Status ChangedError(const v1::InputFile& planned) {
  return absl::FailedPreconditionError(
      absl::StrCat(Printable(planned.name()),
                   " changed while the job was reading it\n  Run the job again once the file is "
                   "complete."));
}

}  // namespace

absl::Status TextWindow::Extend() {
  TENON_RETURN_IF_ERROR(context_.CheckCancelled());
  const size_t kept = text_.size();
  // Two bytes past the longest row show whether its CR is half a CRLF.
  const size_t longest = std::max<size_t>(context_.budget.max_row_bytes + 2, kept + 1);
  const size_t wanted = std::max(kChunkBytes, std::min(2 * kept, longest));
  if (wanted > context_.budget.large_row_bytes) TENON_RETURN_IF_ERROR(context_.admit_large_rows());

  Buffer previous;
  if (buffer_.size() < wanted || buffer_.size() > 2 * wanted) {
    TENON_ASSIGN_OR_RETURN(Buffer fitting, context_.pool.Allocate(wanted));
    previous = std::exchange(buffer_, std::move(fitting));
  }
  if (kept != 0) std::memmove(buffer_.data(), text_.data(), kept);
  previous = Buffer();

  const uint64_t from = offset_ + kept;
  uint64_t size = wanted - kept;
  if (!planned_.is_stream()) {
    const uint64_t to_expected_end = expected_end_ - std::min(from, expected_end_);
    size = std::min({size, std::max<uint64_t>(to_expected_end + kOverrunBytes, kept),
                     planned_.version().bytes() - from});
  }
  TENON_ASSIGN_OR_RETURN(const size_t read,
                         file_.Read(from, buffer_.data() + kept, size, &context_.cancelled));
  if (read < size && !planned_.is_stream()) return ChangedError(planned_);
  at_end_ = planned_.is_stream() ? read < size : from + read == planned_.version().bytes();
  text_ = {buffer_.data(), kept + read};
  return absl::OkStatus();
}

absl::Status CheckUnchanged(ReadableFile& file, const v1::InputFile& planned) {
  if (planned.is_stream()) return absl::OkStatus();
  TENON_ASSIGN_OR_RETURN(const FileInfo now, file.Stat());
  const bool same =
      now.bytes == planned.version().bytes() && now.modified_ns == planned.version().modified_ns();
  return same ? absl::OkStatus() : ChangedError(planned);
}

}  // namespace tenon
