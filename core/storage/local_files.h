#ifndef TENON_CORE_STORAGE_LOCAL_FILES_H_
#define TENON_CORE_STORAGE_LOCAL_FILES_H_

#include <memory>

#include "core/storage/descriptor.h"
#include "core/storage/storage.h"

namespace tenon {

// Opens a file that does not exist yet, and never through a symbolic link.
inline constexpr int kCreateFlags = O_WRONLY | O_CREAT | O_EXCL;

// Reads a regular file. Thread-safe.
std::shared_ptr<ReadableFile> NewFileReader(Descriptor file);

// Reads a pipe, a terminal or a device from where it stands. Thread-safe.
std::shared_ptr<ReadableFile> NewStreamReader(Descriptor stream);

// Writes a file or a stream, with no buffer of its own.
std::unique_ptr<WritableFile> NewWriter(Descriptor file, Durability durability);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_LOCAL_FILES_H_
