#ifndef TENON_CORE_MEMORY_ARENA_H_
#define TENON_CORE_MEMORY_ARENA_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/row/cell.h"

namespace tenon {

// Padded bytes for the cells of one batch. They never move, and last until Reset.
class Arena {
 public:
  // Returns room for `max_bytes`, which the next call hands out again unless it is committed.
  char* Reserve(size_t max_bytes) {
    if (max_bytes + kPadding > static_cast<size_t>(end_ - next_)) Grow(max_bytes);
    return next_;
  }

  // Keeps the bytes from the last Reserve up to `end`.
  Cell Commit(char* end) {
    const Cell cell = Cell::Of(next_, end - next_);
    next_ = end;
    return cell;
  }

  // `bytes` need not be padded.
  Cell Copy(absl::string_view bytes) {
    char* to = Reserve(bytes.size());
    return Commit(to + bytes.copy(to, bytes.size()));
  }

  void Reset();

 private:
  void Grow(size_t bytes);

  std::vector<std::unique_ptr<char[]>> chunks_;
  size_t last_chunk_bytes_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace tenon

#endif  // TENON_CORE_MEMORY_ARENA_H_
