#include "worker/part_file.h"

#include "core/base/status.h"
#include "core/format/text_writer.h"

namespace tenon {

absl::Status PartFile::Append(absl::string_view bytes) {
  if (file_ == nullptr) {
    TENON_ASSIGN_OR_RETURN(file_, storage_.Create(path_, DurabilityOf(format_)));
    TENON_RETURN_IF_ERROR(file_->Append(format_.header()));
  }
  return file_->Append(bytes);
}

}  // namespace tenon
