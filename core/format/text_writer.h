#ifndef TENON_CORE_FORMAT_TEXT_WRITER_H_
#define TENON_CORE_FORMAT_TEXT_WRITER_H_

#include <memory>

#include "core/base/task_context.h"
#include "core/row/operator.h"
#include "core/storage/storage.h"
#include "tenon/v1/plan.pb.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

inline Durability DurabilityOf(const v1::TextOutput& format) {
  return format.sync() ? Durability::kSynced : Durability::kUnsynced;
}

// Renders rows as lines into `file`, and adds them to `written`. It writes no header, touches the
// file only if there are rows, and leaves it open.
std::unique_ptr<Operator> NewTextWriter(const TaskContext& context, const v1::TextOutput& format,
                                        const v1::Write& write, WritableFile& file,
                                        v1::Size& written);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_TEXT_WRITER_H_
