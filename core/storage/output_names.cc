#include "core/storage/output_names.h"

#include <xxhash.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "core/storage/paths.h"

namespace tenon {

std::string ClaimPath(absl::string_view holder, absl::string_view target) {
  // Hashed, because the target's name may already be as long as a name can be.
  const absl::string_view below = absl::StripPrefix(target.substr(holder.size()), "/");
  return JoinPath(holder, absl::StrFormat(".tenon-%016x", XXH3_64bits(below.data(), below.size())));
}

std::string JobFolderName(absl::string_view job_id) {
  std::string name = "job-";
  for (const char byte : job_id) {
    const bool is_plain = absl::ascii_isalnum(byte) || byte == '-';
    name += is_plain ? std::string(1, byte) : absl::StrFormat("%%%02x", static_cast<uint8_t>(byte));
  }
  return name;
}

std::string PartName(size_t index, size_t count, absl::string_view extension) {
  const int digits = std::max<int>(5, absl::StrCat(count - 1).size());
  return absl::StrFormat("part-%0*d%s", digits, index, extension);
}

bool IsJobOutputName(absl::string_view name) {
  if (absl::ConsumeSuffix(&name, ".crc")) absl::ConsumePrefix(&name, ".");
  if (name == kSuccessName) return true;
  // The number tells a part from somebody's part-time-staff.csv.
  if (!absl::ConsumePrefix(&name, "part-")) return false;
  if (!absl::ConsumePrefix(&name, "m-")) absl::ConsumePrefix(&name, "r-");
  return !name.empty() && absl::ascii_isdigit(name[0]);
}

}  // namespace tenon
