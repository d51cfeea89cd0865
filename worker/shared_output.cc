#include "worker/shared_output.h"

#include <cstring>

#include "core/base/status.h"
#include "core/base/waiting.h"

namespace tenon {

absl::Status SharedOutput::Turn::Wait() {
  std::unique_lock lock(output_.mutex_);
  return WaitUnlessCancelled(output_.turn_passed_, lock, context_.cancelled,
                             [&] { return IsUp(); });
}

absl::Status SharedOutput::Turn::Take() {
  if (taken_) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(Wait());
  if (guessed_start_.has_value() && *guessed_start_ != output_.previous_end_) {
    return absl::AbortedError("the split does not start where the one before it ended");
  }
  taken_ = true;
  for (Held& held : held_) {
    TENON_RETURN_IF_ERROR(output_.Write({held.buffer.data(), held.bytes}));
    held.buffer = Buffer();
  }
  return absl::OkStatus();
}

absl::Status SharedOutput::Turn::Append(absl::string_view bytes) {
  const auto is_up = [&] {
    const std::lock_guard lock(output_.mutex_);
    return IsUp();
  };
  if (taken_ || is_up() || held_bytes_ + bytes.size() > context_.budget.held_output_bytes) {
    TENON_RETURN_IF_ERROR(Take());
    return output_.Write(bytes);
  }
  TENON_ASSIGN_OR_RETURN(Buffer buffer, context_.pool.Allocate(bytes.size()));
  std::memcpy(buffer.data(), bytes.data(), bytes.size());
  held_bytes_ += buffer.size();
  held_.push_back({std::move(buffer), bytes.size()});
  return absl::OkStatus();
}

absl::Status SharedOutput::Turn::Close() {
  TENON_RETURN_IF_ERROR(Take());
  const std::lock_guard lock(output_.mutex_);
  ++output_.turn_;
  output_.previous_end_ = end_;
  output_.turn_passed_.notify_all();
  return absl::OkStatus();
}

absl::Status SharedOutput::Close() {
  TENON_RETURN_IF_ERROR(Write(""));
  return file_->Close();
}

absl::Status SharedOutput::Write(absl::string_view bytes) {
  if (!header_.empty()) TENON_RETURN_IF_ERROR(file_->Append(std::exchange(header_, "")));
  return file_->Append(bytes);
}

}  // namespace tenon
