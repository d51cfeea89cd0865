#ifndef TENON_CORE_EXPR_NODE_H_
#define TENON_CORE_EXPR_NODE_H_

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/expr/decimal.h"
#include "core/memory/arena.h"
#include "core/row/batch.h"

namespace tenon {

namespace v1 {
class Expr;
}

// A value is a Cell, a Number or a Truth, and the `null` member of each holds one of these states
// or an Error. So an error travels as null does, and is dropped with a branch that is not taken.
// Where states meet, the greatest wins.
inline constexpr uint32_t kPresent = 0;
inline constexpr uint32_t kNull = 1;

struct Number : Decimal {
  uint32_t null = kPresent;
};

struct Truth {
  bool value = false;
  uint32_t null = kPresent;
};

template <typename T>
T Absent(uint32_t state) {
  T value;
  value.null = state;
  return value;
}

enum class Problem : uint8_t {
  kBadNumber,
  kBadTruth,
  kBadDate,
  kBadIsoDate,
  kBadDateFormat,
  kBadPattern,
  kUnorderedDate,
  kDivisionByZero,
  kOverflow,
  kOutOfRange,
  kFraction,
  kTooLong,
};

// What went wrong in a row and where, packed so that the earliest node's is the greatest state.
struct Error {
  static constexpr uint32_t kMaxNodes = (1U << 24) - 1;
  // As `input`: the fault is in no one input.
  static constexpr uint32_t kAllInputs = 7;

  static Error Unpack(uint32_t state) {
    return {kMaxNodes - (state >> 8), static_cast<Problem>(state >> 3 & 31), state & 7};
  }
  uint32_t Pack() const {
    return (kMaxNodes - node) << 8 | static_cast<uint32_t>(problem) << 3 | input;
  }

  uint32_t node;
  Problem problem;
  uint32_t input;
};

// A node's values by row. A constant has just one, which a zero mask gives to every row.
template <typename T>
struct Values {
  const T& operator[](uint32_t row) const { return data[row & mask]; }

  const T* data;
  uint32_t mask;
};

enum class Type : uint8_t { kText, kNumber, kTruth };

template <typename T>
inline constexpr Type kTypeOf = std::is_same_v<T, Cell>     ? Type::kText
                                : std::is_same_v<T, Number> ? Type::kNumber
                                                            : Type::kTruth;

// Calls `function` with a value of the C++ type that stands for `type`.
template <typename Function>
auto WithType(Type type, Function function) {
  if (type == Type::kText) return function(Cell());
  if (type == Type::kNumber) return function(Number());
  return function(Truth());
}

class Node;
using Nodes = std::vector<const Node*>;

// One step of a Program. It computes a value for every row of a batch from its inputs' values.
class Node {
 public:
  Node(Type type, Nodes inputs) : type_(type), inputs_(std::move(inputs)) {}
  virtual ~Node() = default;

  // The inputs have run.
  virtual void Run(const Batch& batch) = 0;

  // Those of the last batch. T stands for type().
  template <typename T>
  Values<T> values() const {
    return {static_cast<const T*>(values_), constant_ ? 0 : ~uint32_t{0}};
  }
  uint32_t state(uint32_t row) const {
    return WithType(type_, [&](auto tag) { return values<decltype(tag)>()[row].null; });
  }

  Type type() const { return type_; }
  const Nodes& inputs() const { return inputs_; }
  // The part of the expression that it computes or converts.
  const v1::Expr& source() const { return *source_; }
  bool constant() const { return constant_; }
  bool is_constant_value() const { return constant_ && state(0) == kPresent; }
  bool can_fail() const { return can_fail_; }

  // The value of a row in which this node meets `problem`, because of the given input.
  template <typename T>
  T Fail(Problem problem, uint32_t input = Error::kAllInputs) const {
    return Absent<T>(Error{id_, problem, input}.Pack());
  }

 protected:
  void set_values(const void* values) { values_ = values; }

 private:
  friend class Program;

  Type type_;
  Nodes inputs_;
  const void* values_ = nullptr;
  const v1::Expr* source_ = nullptr;
  uint32_t id_ = 0;
  bool constant_ = false;
  bool can_fail_ = false;
};

// The most that a function may make of one row's text.
inline constexpr size_t kMaxTextBytes = size_t{1} << 30;

// A node that owns its values.
template <typename T>
class BufferedNode : public Node {
 public:
  explicit BufferedNode(Nodes inputs) : Node(kTypeOf<T>, std::move(inputs)) {}

  // For the bytes of this batch's values.
  Arena& arena() { return arena_; }

  // Counts bytes by which a value outgrows its input. False once the batch has kMaxTextBytes.
  bool Grow(size_t bytes) { return (growth_bytes_ += bytes) <= kMaxTextBytes; }

 protected:
  // Drops the last batch's values and returns room for this one's.
  T* Start(uint32_t rows) {
    if (buffer_.size() < rows) buffer_.resize(rows);
    arena_.Reset();
    growth_bytes_ = 0;
    set_values(buffer_.data());
    return buffer_.data();
  }

 private:
  std::vector<T> buffer_;
  Arena arena_;
  size_t growth_bytes_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXPR_NODE_H_
