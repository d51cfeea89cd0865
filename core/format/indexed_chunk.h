#ifndef TENON_CORE_FORMAT_INDEXED_CHUNK_H_
#define TENON_CORE_FORMAT_INDEXED_CHUNK_H_

#include <memory>

#include "core/format/row_chunk.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// Reads the common case from a FieldIndex, touching only the fields that are asked for. It declines
// text with stray quotes or invalid UTF-8, a row longer than a chunk, and one with no line end.
// Null for a dialect that it cannot read at all.
std::unique_ptr<RowChunk> NewIndexedChunk(const v1::Layout& layout, const v1::TextOutput& output);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_INDEXED_CHUNK_H_
