#ifndef TENON_CORE_BASE_VERSION_H_
#define TENON_CORE_BASE_VERSION_H_

#include <cstdint>

namespace tenon {

inline constexpr char kVersion[] = "0.1.0";

// Goes up with any change that a worker and a coordinator must both have.
inline constexpr uint32_t kProtocolVersion = 1;

}  // namespace tenon

#endif  // TENON_CORE_BASE_VERSION_H_
