#ifndef TENON_CORE_ROW_RECORD_H_
#define TENON_CORE_ROW_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"
#include "core/row/batch_builder.h"
#include "core/row/cell.h"

// A record is a row at rest: in a shuffle, a spill file or a hash table. It is its slots, one after
// another, each in one of three forms:
//
//   size (0 to 253)  bytes
//   254                           null
//   255  size (4 bytes)  bytes
//
// The key is slot 0. Its hash is not stored: hashing a short key again costs less than touching the
// memory that would hold it.

namespace tenon {

inline constexpr uint8_t kNullSlotTag = 254;
inline constexpr uint8_t kLongSlotTag = 255;
inline constexpr size_t kMaxSlotHeaderBytes = 5;

inline size_t EncodedSize(const Cell& cell) {
  return cell.size + (cell.size < kNullSlotTag ? 1 : kMaxSlotHeaderBytes);
}

// Writes to a padded buffer, and returns the end of the slot.
inline char* EncodeSlot(const Cell& cell, char* to) {
  if (cell.size < kNullSlotTag) [[likely]] {
    *to = static_cast<char>(cell.is_null() ? kNullSlotTag : cell.size);
    return CopyPadded(cell, to + 1);
  }
  *to = static_cast<char>(kLongSlotTag);
  std::memcpy(to + 1, &cell.size, sizeof(cell.size));
  return CopyPadded(cell, to + kMaxSlotHeaderBytes);
}

// Reads the slot at `at`, and moves `at` past it.
inline Cell DecodeSlot(const char*& at) {
  const auto tag = static_cast<uint8_t>(*at++);
  uint32_t size = tag;
  if (tag >= kNullSlotTag) [[unlikely]] {
    if (tag == kNullSlotTag) return {};
    std::memcpy(&size, at, sizeof(size));
    at += sizeof(size);
  }
  const Cell cell = Cell::Of(at, size);
  at += size;
  return cell;
}

inline Cell KeyOf(const char* record) { return DecodeSlot(record); }

// Moves `at` past a record of `width` slots, and returns its key.
inline Cell SkipRecord(const char*& at, uint32_t width) {
  const Cell key = DecodeSlot(at);
  for (uint32_t slot = 1; slot < width; ++slot) DecodeSlot(at);
  return key;
}

// Makes a batch of the records at the start of `records`, and drops them from it.
const Batch& DecodeNext(absl::string_view& records, uint32_t width, BatchBuilder& builder);

// Sets `width` slots of the builder's batch from one record a row. Uses up the pointers.
void DecodeInto(const char** records, uint32_t width, size_t first_slot, BatchBuilder& builder);

}  // namespace tenon

#endif  // TENON_CORE_ROW_RECORD_H_
