#include "core/memory/memory_pool.h"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/row/cell.h"

namespace tenon {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kLargestHeapBytes = size_t{32} << 10;
constexpr size_t kStepBytes = size_t{256} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;

size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// Few distinct sizes, so that freed buffers find takers.
size_t FootprintOf(size_t bytes) {
  if (bytes <= kLargestHeapBytes) return RoundUp(bytes, kCacheLineBytes);
  if (bytes <= kStepBytes) return std::bit_ceil(bytes);
  return RoundUp(bytes, bytes <= 8 * kHugePageBytes ? kStepBytes : kHugePageBytes);
}

char* Map(size_t footprint) {
  if (footprint <= kLargestHeapBytes) {
    return static_cast<char*>(std::aligned_alloc(kCacheLineBytes, footprint));
  }
  // A huge page must be aligned to its size, which older kernels do not arrange.
  const size_t slack = footprint < kHugePageBytes ? 0 : kHugePageBytes;
  void* mapping =
      mmap(nullptr, footprint + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(mapping);
  if (slack == 0) return start;
  const size_t head = -reinterpret_cast<uintptr_t>(start) % kHugePageBytes;
  if (head != 0) munmap(start, head);
  munmap(start + head + footprint, slack - head);
  madvise(start + head, footprint, MADV_HUGEPAGE);
  return start + head;
}

}  // namespace

Buffer::~Buffer() {
  if (pool_ != nullptr) pool_->Free(data_, footprint_);
}

size_t Buffer::size() const { return data_ == nullptr ? 0 : footprint_ - kPadding; }

absl::StatusOr<Buffer> MemoryPool::Allocate(size_t bytes) {
  const size_t footprint = FootprintOf(bytes + kPadding);
  TENON_ASSIGN_OR_RETURN(char* kept, Claim(footprint, /*reuse=*/true));
  Buffer buffer(this, kept != nullptr ? kept : Map(footprint), footprint);
  if (buffer.data() == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the system refused ", FormatBytes(footprint),
                     " of memory\n  Set --memory to what this machine can give."));
  }
  return buffer;
}

absl::Status MemoryPool::Ensure(Buffer& buffer, size_t bytes) {
  if (buffer.data() != nullptr && buffer.size() >= bytes) return absl::OkStatus();
  buffer = Buffer();
  TENON_ASSIGN_OR_RETURN(buffer, Allocate(bytes));
  return absl::OkStatus();
}

absl::StatusOr<Buffer> MemoryPool::SetAside(size_t bytes) {
  TENON_RETURN_IF_ERROR(Claim(bytes, /*reuse=*/false).status());
  return Buffer(this, nullptr, bytes);
}

void MemoryPool::Trim() {
  const std::lock_guard lock(mutex_);
  while (!kept_.empty()) DropKept();
}

absl::StatusOr<char*> MemoryPool::Claim(size_t footprint, bool reuse) {
  // One more look follows a failed reclaim, since another thread may have freed memory meanwhile.
  for (bool reclaimed = true;;) {
    {
      const std::lock_guard lock(mutex_);
      if (auto [first, last] = kept_.equal_range(footprint); reuse && first != last) {
        // The newest is the likeliest to be in cache.
        return kept_.extract(std::prev(last)).mapped();
      }
      while (used_bytes_ + footprint > limit_bytes_ && !kept_.empty()) DropKept();
      if (used_bytes_ + footprint <= limit_bytes_) {
        used_bytes_ += footprint;
        return nullptr;
      }
    }
    if (!reclaimed || !reclaimer_) {
      return absl::ResourceExhaustedError(
          absl::StrCat("no room for ", FormatBytes(footprint),
                       " more within the memory limit\n  Raise --memory."));
    }
    TENON_ASSIGN_OR_RETURN(reclaimed, reclaimer_());
  }
}

void MemoryPool::Free(char* data, size_t footprint) {
  const std::lock_guard lock(mutex_);
  if (data != nullptr && footprint > kLargestHeapBytes) {
    kept_.emplace(footprint, data);
    return;
  }
  std::free(data);
  used_bytes_ -= footprint;
}

void MemoryPool::DropKept() {
  const auto largest = kept_.extract(std::prev(kept_.end()));
  munmap(largest.mapped(), largest.key());
  used_bytes_ -= largest.key();
}

}  // namespace tenon
