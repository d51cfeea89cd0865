#include "core/format/text_writer.h"

#include "core/base/status.h"
#include "core/format/renderer.h"

namespace tenon {
namespace {

// Stays in the second-level cache until the kernel has copied it.
constexpr size_t kBufferBytes = (size_t{256} << 10) - kPadding;

class TextWriter final : public Operator {
 public:
  TextWriter(const TaskContext& context, const v1::TextOutput& format, const v1::Write& write,
             WritableFile& file, v1::Size& written)
      : context_(context),
        renderer_(format.delimiter(), format.null_text(), write.run_columns(), /*whole_rows=*/true),
        file_(file),
        written_(written) {}

  absl::Status Push(const Batch& batch) override {
    written_.set_rows(written_.rows() + batch.rows);
    return Write(batch, 0, batch.rows);
  }

  absl::Status Finish() override { return Flush(); }

 private:
  absl::Status Write(const Batch& batch, uint32_t first, uint32_t last) {
    const size_t max_bytes = renderer_.Prepare(batch.slots.data(), first, last);
    if (max_bytes > kBufferBytes / 2 && last - first > 1) {
      const uint32_t middle = (first + last) / 2;
      TENON_RETURN_IF_ERROR(Write(batch, first, middle));
      return Write(batch, middle, last);
    }
    TENON_RETURN_IF_ERROR(context_.pool.Ensure(buffer_, kBufferBytes));
    if (max_bytes > kBufferBytes) return WriteLongLine();
    if (used_ + max_bytes > kBufferBytes) TENON_RETURN_IF_ERROR(Flush());
    used_ = renderer_.RenderLines(buffer_.data() + used_) - buffer_.data();
    return absl::OkStatus();
  }

  absl::Status WriteLongLine() {
    absl::Status status;
    renderer_.StreamLine([&](absl::string_view bytes) {
      while (status.ok() && !bytes.empty()) {
        const size_t count = bytes.copy(buffer_.data() + used_, kBufferBytes - used_);
        bytes.remove_prefix(count);
        used_ += count;
        if (used_ == kBufferBytes) status = Flush();
      }
    });
    return status;
  }

  absl::Status Flush() {
    if (used_ == 0) return absl::OkStatus();
    TENON_RETURN_IF_ERROR(context_.CheckCancelled());
    written_.set_bytes(written_.bytes() + used_);
    return file_.Append({buffer_.data(), std::exchange(used_, 0)});
  }

  const TaskContext& context_;
  Renderer renderer_;
  WritableFile& file_;
  v1::Size& written_;
  Buffer buffer_;
  size_t used_ = 0;
};

}  // namespace

std::unique_ptr<Operator> NewTextWriter(const TaskContext& context, const v1::TextOutput& format,
                                        const v1::Write& write, WritableFile& file,
                                        v1::Size& written) {
  return std::make_unique<TextWriter>(context, format, write, file, written);
}

}  // namespace tenon
