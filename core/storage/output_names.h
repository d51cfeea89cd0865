#ifndef TENON_CORE_STORAGE_OUTPUT_NAMES_H_
#define TENON_CORE_STORAGE_OUTPUT_NAMES_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace tenon {

// The names of all that a job writes. Beside its target, or inside a folder that cannot be swapped:
//
//   .tenon-HASH/    the claim, named after the path from here to the target
//     lock          locked for as long as the job lives
//     job-ID/       what tasks write
//     new/          the parts and _SUCCESS, as they will be published
//     prepared      the inode of the file whose arrival completes the commit
//     old           a link to the file that is being replaced
//     ready/        `new`, once it is whole and is to replace the output in place
//     moving/       `ready`, once the old output is gone

inline constexpr absl::string_view kSuccessName = "_SUCCESS";
inline constexpr absl::string_view kLockName = "lock";
inline constexpr absl::string_view kNewName = "new";
inline constexpr absl::string_view kPreparedName = "prepared";
inline constexpr absl::string_view kOldName = "old";
inline constexpr absl::string_view kReadyName = "ready";
inline constexpr absl::string_view kMovingName = "moving";

// The claim on `target` that stands in `holder`, which is that folder or one above it.
std::string ClaimPath(absl::string_view holder, absl::string_view target);

std::string JobFolderName(absl::string_view job_id);

// All `count` names have the same length, so that name order is their order.
std::string PartName(size_t index, size_t count, absl::string_view extension);

// Whether this or a Hadoop job could have written `name`: a part, _SUCCESS or a checksum of one.
bool IsJobOutputName(absl::string_view name);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_OUTPUT_NAMES_H_
