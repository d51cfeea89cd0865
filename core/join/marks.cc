#include "core/join/marks.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/status.h"
#include "core/row/cell.h"

namespace tenon {
namespace {

constexpr size_t kTrialWords = 32;

absl::Status StrayMarkError() {
  return absl::InternalError("a task marked a row that its partition does not have");
}

}  // namespace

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

absl::string_view Marks::Encode(uint64_t first_row, uint64_t end_row, std::string& scratch) const {
  const size_t first = first_row / 64;
  size_t end = end_row / 64;
  while (end > first && words()[end - 1] == 0) --end;
  const size_t dense_bytes = (end - first) * sizeof(uint64_t);
  const absl::string_view dense(buffer_.data() + first * sizeof(uint64_t), dense_bytes);
  if (dense.empty() || end_row - first_row > UINT32_MAX) return dense;

  scratch.clear();
  for (size_t word = first; word < end; ++word) {
    for (uint64_t bits = words()[word]; bits != 0; bits &= bits - 1) {
      const uint32_t row = (word - first) * 64 + std::countr_zero(bits);
      scratch.append(reinterpret_cast<const char*>(&row), sizeof(row));
    }
    // Marks that start out this thick are not worth listing to the end.
    if (scratch.size() >= std::min(dense_bytes, (word - first + kTrialWords) * sizeof(uint64_t)))
      return dense;
  }
  const size_t sparse_bytes = scratch.size() + 1;
  scratch.resize(sparse_bytes + kPadding);
  return {scratch.data(), sparse_bytes};
}

absl::Status Marks::Merge(absl::string_view bytes, uint64_t first_row) {
  if (bytes.size() % 2 != 0) {
    for (; bytes.size() > sizeof(uint32_t); bytes.remove_prefix(sizeof(uint32_t))) {
      uint32_t row = 0;
      std::memcpy(&row, bytes.data(), sizeof(row));
      if (first_row + row >= word_count_ * 64) return StrayMarkError();
      Set(first_row + row);
    }
    return absl::OkStatus();
  }
  const size_t count = bytes.size() / sizeof(uint64_t);
  if (first_row / 64 + count > word_count_) return StrayMarkError();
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
