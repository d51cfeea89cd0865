#ifndef TENON_CORE_ROW_CELL_H_
#define TENON_CORE_ROW_CELL_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace tenon {

// Every buffer that cells point into, or are copied to, has this many spare bytes at its end, so
// that short values move in whole vectors with no loop over their last bytes.
inline constexpr size_t kPadding = 64;

inline constexpr char kNoBytes[kPadding] = {};

// One value of one row: a view of bytes that somebody else owns, or null. The plan knows what the
// bytes are: a field, a run of rendered fields, a key or an origin.
struct Cell {
  // Followed by kPadding readable bytes, also when null.
  const char* data = kNoBytes;
  // Zero when null.
  uint32_t size = 0;
  // Zero for a value. A whole word, so that a cell is written with two stores.
  uint32_t null = 1;

  static Cell Of(const char* data, size_t size) { return {data, static_cast<uint32_t>(size), 0}; }

  bool is_null() const { return null != 0; }
  absl::string_view view() const { return {data, size}; }
};

// Copies between padded buffers and returns `to + size`. Overwrites up to 32 bytes past that.
// `to` may lie in the padding of `from`.
inline char* CopyPadded(const char* from, size_t size, char* to) {
  std::memmove(to, from, 32);
  if (size > 32) {
    std::memmove(to + 32, from + 32, 32);
    if (size > 64) std::memcpy(to + 64, from + 64, size - 64);
  }
  return to + size;
}

inline char* CopyPadded(const Cell& from, char* to) { return CopyPadded(from.data, from.size, to); }

}  // namespace tenon

#endif  // TENON_CORE_ROW_CELL_H_
