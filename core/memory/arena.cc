#include "core/memory/arena.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t kFirstChunkBytes = 1024;
// Chunks double up to here, and a larger one is not kept for the next batch.
constexpr size_t kLargestKeptBytes = size_t{512} * 1024;

}  // namespace

void Arena::Reset() {
  if (chunks_.empty()) return;
  if (last_chunk_bytes_ > kLargestKeptBytes) {
    *this = Arena();
    return;
  }
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  next_ = chunks_.back().get();
}

void Arena::Grow(size_t bytes) {
  last_chunk_bytes_ = std::max(
      bytes + kPadding, std::clamp(last_chunk_bytes_ * 2, kFirstChunkBytes, kLargestKeptBytes));
  chunks_.push_back(std::make_unique_for_overwrite<char[]>(last_chunk_bytes_));
  next_ = chunks_.back().get();
  end_ = next_ + last_chunk_bytes_;
}

}  // namespace tenon
