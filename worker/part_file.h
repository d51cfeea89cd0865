#ifndef TENON_WORKER_PART_FILE_H_
#define TENON_WORKER_PART_FILE_H_

#include <memory>
#include <string>

#include "core/storage/storage.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// One attempt's part of the output. It is made, with its header, only if it gets rows.
class PartFile final : public WritableFile {
 public:
  PartFile(Storage& storage, std::string path, const v1::TextOutput& format)
      : storage_(storage), path_(std::move(path)), format_(format) {}

  absl::Status Append(absl::string_view bytes) override;
  absl::Status Close() override { return file_ == nullptr ? absl::OkStatus() : file_->Close(); }

 private:
  Storage& storage_;
  const std::string path_;
  const v1::TextOutput& format_;
  std::unique_ptr<WritableFile> file_;
};

}  // namespace tenon

#endif  // TENON_WORKER_PART_FILE_H_
