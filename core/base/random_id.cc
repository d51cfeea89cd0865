#include "core/base/random_id.h"

#include <unistd.h>

#include "absl/strings/escaping.h"
#include "absl/time/clock.h"
#include "core/base/status.h"

namespace tenon {

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  TENON_CHECK(getentropy(random.data(), bytes) == 0);
  return absl::BytesToHexString(random);
}

std::string NewJobId() {
  return absl::FormatTime("%Y%m%d-%H%M%S-", absl::Now(), absl::UTCTimeZone()) + RandomHex(4);
}

}  // namespace tenon
