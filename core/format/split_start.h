#ifndef TENON_CORE_FORMAT_SPLIT_START_H_
#define TENON_CORE_FORMAT_SPLIT_START_H_

#include "absl/status/status.h"
#include "core/format/text_window.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// Moves `window`, which starts on the byte before a split, to where the split's first row seems to
// start. Only a reader that began at the top of the file can be sure, since any line may be part of
// a quoted field. A wrong guess costs a second attempt, never a wrong row.
absl::Status SkipToLikelyRowStart(const v1::Layout& layout, TextWindow& window);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_SPLIT_START_H_
