#ifndef TENON_CORE_STEPS_ROUTING_H_
#define TENON_CORE_STEPS_ROUTING_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "core/row/operator.h"

namespace tenon {

// Passes on the chosen slots, in the given order.
std::unique_ptr<Operator> NewSlotPicker(absl::Span<const uint32_t> slots,
                                        std::unique_ptr<Operator> next);

// Passes every batch to each of `branches`.
std::unique_ptr<Operator> NewFork(std::vector<std::unique_ptr<Operator>> branches);

}  // namespace tenon

#endif  // TENON_CORE_STEPS_ROUTING_H_
