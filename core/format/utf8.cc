#include "core/format/utf8.h"

#include <simdjson.h>
#include <utf8proc.h>

namespace tenon {

std::optional<size_t> FindInvalidUtf8(absl::string_view text) {
  if (text.empty() || simdjson::validate_utf8(text.data(), text.size())) return std::nullopt;
  for (size_t at = 0; at < text.size();) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                         static_cast<utf8proc_ssize_t>(text.size() - at), &code_point);
    if (length <= 0) return at;
    at += length;
  }
  return std::nullopt;
}

}  // namespace tenon
