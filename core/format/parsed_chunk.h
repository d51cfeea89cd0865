#ifndef TENON_CORE_FORMAT_PARSED_CHUNK_H_
#define TENON_CORE_FORMAT_PARSED_CHUNK_H_

#include <memory>

#include "core/format/row_chunk.h"

namespace tenon {

// Reads any dialect and any row, one at a time, and finds every fault that text can have.
std::unique_ptr<RowChunk> NewParsedChunk(const v1::Layout& layout, uint64_t max_row_bytes);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_PARSED_CHUNK_H_
