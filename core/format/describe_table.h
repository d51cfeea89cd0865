#ifndef TENON_CORE_FORMAT_DESCRIBE_TABLE_H_
#define TENON_CORE_FORMAT_DESCRIBE_TABLE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/storage/storage.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

struct TableRequest {
  // Against which a relative path is resolved.
  std::string working_directory;
  // The key columns as the user wrote them, names or positions. They help to find the delimiter
  // and the header, and a name that no header holds is an error.
  std::vector<std::string> keys;
  // "left" or "right", so that a remedy can name --left-delimiter.
  std::string side;
};

// Lists the files of `read` and reads their first lines, to settle its columns and dialects.
absl::StatusOr<v1::Table> DescribeTable(Storage& storage, const v1::Read& read,
                                        const TableRequest& request);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_DESCRIBE_TABLE_H_
