#include "core/join/marks.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/status.h"

namespace tenon {

absl::StatusOr<Marks> Marks::Create(MemoryPool& pool, uint64_t rows) {
  const size_t word_count = (rows + 63) / 64;
  // Merge may write one word past the last.
  TENON_ASSIGN_OR_RETURN(Buffer buffer, pool.Allocate((word_count + 1) * sizeof(uint64_t)));
  std::fill_n(buffer.As<uint64_t>(), word_count + 1, 0);
  return Marks(std::move(buffer), word_count);
}

uint64_t Marks::Count() const {
  uint64_t count = 0;
  for (size_t word = 0; word < word_count_; ++word) count += std::popcount(words()[word]);
  return count;
}

absl::string_view Marks::Bytes(uint64_t first_row, uint64_t end_row) const {
  const size_t first = first_row / 64;
  size_t end = end_row / 64;
  while (end > first && words()[end - 1] == 0) --end;
  return {buffer_.data() + first * sizeof(uint64_t), (end - first) * sizeof(uint64_t)};
}

absl::Status Marks::Merge(absl::string_view bytes, uint64_t first_row) {
  const size_t count = bytes.size() / sizeof(uint64_t);
  if (first_row / 64 + count > word_count_) {
    return absl::InternalError("a task marked a row that its partition does not have");
  }
  uint64_t* const to = words() + first_row / 64;
  const uint64_t shift = first_row % 64;
  for (size_t index = 0; index < count; ++index) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + index * sizeof(word), sizeof(word));
    to[index] |= word << shift;
    if (shift != 0) to[index + 1] |= word >> (64 - shift);
  }
  return absl::OkStatus();
}

}  // namespace tenon
