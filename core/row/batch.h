#ifndef TENON_CORE_ROW_BATCH_H_
#define TENON_CORE_ROW_BATCH_H_

#include <cstdint>
#include <vector>

#include "core/row/cell.h"

namespace tenon {

// Few enough that a batch's cells stay in the first-level cache between operators.
inline constexpr uint32_t kMaxBatchRows = 512;

// Up to kMaxBatchRows rows, as one array of cells a slot. It owns nothing, and is valid only during
// the call that it is passed to.
struct Batch {
  uint32_t rows = 0;
  std::vector<const Cell*> slots;
};

}  // namespace tenon

#endif  // TENON_CORE_ROW_BATCH_H_
