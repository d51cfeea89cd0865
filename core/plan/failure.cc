#include "core/plan/failure.h"

#include <string>

#include "absl/strings/cord.h"
#include "core/row/origin.h"

namespace tenon {
namespace {

constexpr absl::string_view kHolderPayload = "tenon/holder";

}  // namespace

absl::Status BlameHolder(absl::Status error, absl::string_view worker_id) {
  error.SetPayload(kHolderPayload, absl::Cord(worker_id));
  return error;
}

v1::Failure ToFailure(const absl::Status& error) {
  v1::Failure failure;
  failure.set_code(static_cast<uint32_t>(error.code()));
  failure.set_message(std::string(error.message()));
  if (const std::optional<Origin> origin = OriginOf(error)) {
    failure.set_split(origin->split());
    failure.set_line(origin->line());
  }
  if (const auto holder = error.GetPayload(kHolderPayload)) {
    failure.set_holder_id(std::string(*holder));
  }
  return failure;
}

}  // namespace tenon
