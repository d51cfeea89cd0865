#include "core/row/origin.h"

#include <string>

#include "absl/strings/cord.h"

namespace tenon {
namespace {

constexpr absl::string_view kPayload = "tenon/origin";

}  // namespace

absl::Status WithOrigin(absl::Status error, Origin origin) {
  std::string bytes(Origin::kBytes, '\0');
  origin.Store(bytes.data());
  error.SetPayload(kPayload, absl::Cord(bytes));
  return error;
}

std::optional<Origin> OriginOf(const absl::Status& error) {
  const auto payload = error.GetPayload(kPayload);
  if (!payload.has_value()) return std::nullopt;
  return Origin::Load(std::string(*payload).data());
}

}  // namespace tenon
