#ifndef TENON_CORE_FORMAT_UTF8_H_
#define TENON_CORE_FORMAT_UTF8_H_

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"

namespace tenon {

// The offset of the first byte that is not part of a valid UTF-8 sequence, if there is one.
std::optional<size_t> FindInvalidUtf8(absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_UTF8_H_
