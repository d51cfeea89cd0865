#ifndef TENON_CORE_STORAGE_BULK_WRITER_H_
#define TENON_CORE_STORAGE_BULK_WRITER_H_

#include <memory>

#include "core/storage/descriptor.h"
#include "core/storage/storage.h"

namespace tenon {

// Writes a new regular file in the way that costs the kernel least, which on ext4 is about half the
// time of plain writes: into blocks allotted ahead, and in aligned pieces that fill large pages.
// The last piece waits for Close.
std::unique_ptr<WritableFile> NewBulkWriter(Descriptor file, Durability durability);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_BULK_WRITER_H_
