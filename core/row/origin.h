#ifndef TENON_CORE_ROW_ORIGIN_H_
#define TENON_CORE_ROW_ORIGIN_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "core/row/cell.h"

namespace tenon {

// Where a row starts: a split of the plan, and the number of lines before the row in that split.
// Only the coordinator, which adds up the splits' lines, can turn it into FILE:LINE.
//
// In a slot it is 8 big-endian bytes, so that origins compare as bytes in input order.
class Origin {
 public:
  static constexpr size_t kBytes = 8;
  static constexpr uint32_t kMaxSplits = 1U << 26;

  Origin(uint32_t split, uint64_t line) : bits_(uint64_t{split} << kLineBits | line) {}

  static Origin Load(const char* from) {
    uint64_t bits = 0;
    std::memcpy(&bits, from, kBytes);
    return Origin(__builtin_bswap64(bits));
  }
  void Store(char* to) const {
    const uint64_t bits = __builtin_bswap64(bits_);
    std::memcpy(to, &bits, kBytes);
  }

  uint32_t split() const { return static_cast<uint32_t>(bits_ >> kLineBits); }
  uint64_t line() const { return bits_ & ((uint64_t{1} << kLineBits) - 1); }

 private:
  static constexpr int kLineBits = 38;

  explicit Origin(uint64_t bits) : bits_(bits) {}

  uint64_t bits_;
};

// Marks an error as being about one row. The user sees "FILE:LINE: " before its message.
absl::Status WithOrigin(absl::Status error, Origin origin);

std::optional<Origin> OriginOf(const absl::Status& error);

}  // namespace tenon

#endif  // TENON_CORE_ROW_ORIGIN_H_
