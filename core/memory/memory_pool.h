#ifndef TENON_CORE_MEMORY_MEMORY_POOL_H_
#define TENON_CORE_MEMORY_MEMORY_POOL_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"

namespace tenon {

class MemoryPool;

// Uninitialised memory that counts against a pool, which must outlive it. It is followed by
// kPadding spare bytes, and aligned to a cache line.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).Swap(*this);
    return *this;
  }
  ~Buffer();

  char* data() const { return data_; }
  // At least what was asked for.
  size_t size() const;

  template <typename T>
  T* As() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  friend class MemoryPool;

  Buffer(MemoryPool* pool, char* data, size_t footprint)
      : pool_(pool), data_(data), footprint_(footprint) {}

  void Swap(Buffer& other) {
    std::swap(pool_, other.pool_);
    std::swap(data_, other.data_);
    std::swap(footprint_, other.footprint_);
  }

  MemoryPool* pool_ = nullptr;
  char* data_ = nullptr;
  size_t footprint_ = 0;
};

// Hands out buffers up to a limit. Freed ones are kept for reuse, within that limit, because the
// first touch of fresh memory costs more than most of the work done in it. Thread-safe.
class MemoryPool {
 public:
  // Frees some of the pool's memory, or gives false if it has none to free.
  using Reclaimer = std::function<absl::StatusOr<bool>()>;

  explicit MemoryPool(uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { Trim(); }

  // Call before the first Allocate.
  void SetReclaimer(Reclaimer reclaimer) { reclaimer_ = std::move(reclaimer); }

  // ResourceExhausted if the reclaimer cannot make room.
  absl::StatusOr<Buffer> Allocate(size_t bytes);

  // Replaces `buffer`, contents and all, if it is smaller than `bytes`.
  absl::Status Ensure(Buffer& buffer, size_t bytes);

  // Makes room for memory that the caller takes from the heap, until the result is destroyed.
  absl::StatusOr<Buffer> SetAside(size_t bytes);

  // Gives the kept buffers back to the system.
  void Trim();

 private:
  friend class Buffer;

  // Counts `footprint` bytes as used. Returns a kept buffer of that size if `reuse` and one exists.
  absl::StatusOr<char*> Claim(size_t footprint, bool reuse);
  void Free(char* data, size_t footprint);
  void DropKept();

  const uint64_t limit_bytes_;
  Reclaimer reclaimer_;

  std::mutex mutex_;
  // Buffers handed out, and those kept.
  uint64_t used_bytes_ = 0;
  std::multimap<size_t, char*> kept_;
};

}  // namespace tenon

#endif  // TENON_CORE_MEMORY_MEMORY_POOL_H_
