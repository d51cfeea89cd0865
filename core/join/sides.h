#ifndef TENON_CORE_JOIN_SIDES_H_
#define TENON_CORE_JOIN_SIDES_H_

#include <array>

#include "absl/strings/string_view.h"

namespace tenon {

// Sides are numbers, so that code is written once for both.
inline constexpr int kLeft = 0;
inline constexpr int kRight = 1;

inline constexpr std::array<absl::string_view, 2> kSideNames = {"left", "right"};

inline int OtherSide(int side) { return 1 - side; }

}  // namespace tenon

#endif  // TENON_CORE_JOIN_SIDES_H_
