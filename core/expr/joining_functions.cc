// The functions that make one run of bytes out of many: ||, concat and the planner's keys.

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "core/expr/functions.h"
#include "core/expr/order.h"
#include "core/expr/program.h"
#include "core/expr/syntax.h"

namespace tenon {
namespace {

// Each layout says whether a null part makes the whole null, and how a part is written.
template <bool kStrict>
struct Concatenation {
  static constexpr bool kNullGivesNull = kStrict;
  static size_t MaxBytes(size_t size) { return size; }
  static char* Write(const Cell& part, bool /*last*/, char* to) { return CopyPadded(part, to); }
};

// Every part but the last follows its size: one byte, or 0xff and four bytes.
struct JoinKey {
  static constexpr bool kNullGivesNull = true;
  static size_t MaxBytes(size_t size) { return size + 1 + sizeof(Cell::size); }
  static char* Write(const Cell& part, bool last, char* to) {
    if (!last) {
      *to++ = static_cast<char>(std::min<uint32_t>(part.size, 0xff));
      if (part.size >= 0xff) [[unlikely]] {
        std::memcpy(to, &part.size, sizeof(part.size));
        to += sizeof(part.size);
      }
    }
    return CopyPadded(part, to);
  }
};

struct SortKey {
  static constexpr bool kNullGivesNull = false;
  static size_t MaxBytes(size_t size) { return MaxSortKeyBytes(size); }
  static char* Write(const Cell& part, bool /*last*/, char* to) { return WriteSortKey(part, to); }
};

template <typename Layout>
class JoiningNode final : public BufferedNode<Cell> {
 public:
  using BufferedNode::BufferedNode;

  void Run(const Batch& batch) override {
    Cell* out = Start(batch.rows);
    parts_.clear();
    for (const Node* input : inputs()) parts_.push_back(input->values<Cell>());
    const absl::Span<const Values<Cell>> parts = parts_;
    for (uint32_t row = 0; row < batch.rows; ++row) out[row] = Join(parts, row);
  }

 private:
  Cell Join(absl::Span<const Values<Cell>> parts, uint32_t row) {
    uint32_t state = kPresent;
    size_t bytes = 0;
    size_t room = 0;
    for (const Values<Cell>& part : parts) {
      state = std::max(state, part[row].null);
      bytes += part[row].size;
      room += Layout::MaxBytes(part[row].size);
    }
    if (state > (Layout::kNullGivesNull ? kPresent : kNull)) return Absent<Cell>(state);
    if (bytes > kMaxTextBytes) return Fail<Cell>(Problem::kTooLong);
    char* to = arena().Reserve(room);
    for (const Values<Cell>& part : parts) {
      const Cell cell = part[row];
      to = Layout::Write(cell, &part == &parts.back(), to);
    }
    return arena().Commit(to);
  }

  std::vector<Values<Cell>> parts_;
};

template <typename Layout>
const Node* BuildJoining(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Nodes parts = program.Convert(arguments, Type::kText);
  if (Layout::kNullGivesNull && parts.size() == 1) return parts[0];
  return program.Add(Fails::kNever, std::make_unique<JoiningNode<Layout>>(parts));
}

constexpr Function kFunctions[] = {
    {"||", 1, Function::kAny, BuildJoining<Concatenation<true>>},
    {"concat", 1, Function::kAny, BuildJoining<Concatenation<false>>},
    {kJoinKeyFunction, 1, Function::kAny, BuildJoining<JoinKey>},
    {kSortKeyFunction, 1, Function::kAny, BuildJoining<SortKey>},
};

}  // namespace

absl::Span<const Function> JoiningFunctions() { return kFunctions; }

}  // namespace tenon
