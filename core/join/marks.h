#ifndef TENON_CORE_JOIN_MARKS_H_
#define TENON_CORE_JOIN_MARKS_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/memory/memory_pool.h"

namespace tenon {

// One bit for each row of a join's side: whether it has matched.
class Marks {
 public:
  // All clear.
  static absl::StatusOr<Marks> Create(MemoryPool& pool, uint64_t rows);

  bool Has(uint64_t row) const { return (words()[row / 64] >> (row % 64) & 1) != 0; }
  void Set(uint64_t row) { words()[row / 64] |= uint64_t{1} << (row % 64); }

  uint64_t Count() const;

  // The marks from `first_row` up to `end_row`, both multiples of 64, as a padded value. It is
  // empty if there are none, and lasts as long as this and `scratch` do. Its form is the shorter of
  //
  //   the bits, in 8-byte words, without zero words at the end
  //   the 4-byte numbers of the marked rows, and then one byte that makes the length odd
  absl::string_view Encode(uint64_t first_row, uint64_t end_row, std::string& scratch) const;
  absl::string_view Encode(std::string& scratch) const {
    return Encode(0, word_count_ * 64, scratch);
  }

  // Sets the bits that are set in what Encode gave, placing the first at `first_row`. Fails if one
  // lies past the end.
  absl::Status Merge(absl::string_view bytes, uint64_t first_row = 0);

 private:
  Marks(Buffer buffer, size_t word_count) : buffer_(std::move(buffer)), word_count_(word_count) {}

  uint64_t* words() const { return buffer_.As<uint64_t>(); }

  Buffer buffer_;
  size_t word_count_;
};

}  // namespace tenon

#endif  // TENON_CORE_JOIN_MARKS_H_
