#include "core/expr/program.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/expr/decimal_text.h"
#include "core/expr/syntax.h"

namespace tenon {
namespace {

class ColumnNode final : public Node {
 public:
  explicit ColumnNode(uint32_t slot) : Node(Type::kText, {}), slot_(slot) {}

  void Run(const Batch& batch) override { set_values(batch.slots[slot_]); }

 private:
  uint32_t slot_;
};

template <typename T>
class ConstantNode final : public Node {
 public:
  explicit ConstantNode(const T& value) : Node(kTypeOf<T>, {}), value_(value) {}

  void Run(const Batch& /*batch*/) override { set_values(&value_); }

 private:
  T value_;
};

template <typename T>
const Node* AddConstant(Program& program, const T& value) {
  return program.Add(Fails::kNever, std::make_unique<ConstantNode<T>>(value));
}

constexpr auto kPrintNumber = [](BufferedNode<Cell>& node, const Number& number) {
  return node.arena().Commit(PrintDecimal(number, node.arena().Reserve(kMaxDecimalBytes)));
};

constexpr auto kPrintTruth = [](const Node& /*node*/, Truth truth) {
  static constexpr char kWords[9 + kPadding] = "truefalse";
  return truth.value ? Cell::Of(kWords, 4) : Cell::Of(kWords + 4, 5);
};

constexpr auto kReadNumber = [](const Node& node, const Cell& text) {
  Number number;
  if (!ParseDecimal(text, number)) number = node.Fail<Number>(Problem::kBadNumber, 0);
  return number;
};

constexpr auto kReadTruth = [](const Node& node, const Cell& text) {
  const absl::string_view word = absl::StripAsciiWhitespace(text.view());
  for (const char* spelling : {"true", "t", "yes", "y", "1"}) {
    if (absl::EqualsIgnoreCase(word, spelling)) return Truth{true};
  }
  for (const char* spelling : {"false", "f", "no", "n", "0"}) {
    if (absl::EqualsIgnoreCase(word, spelling)) return Truth{false};
  }
  return node.Fail<Truth>(Problem::kBadTruth, 0);
};

}  // namespace

Node* Program::Keep(std::unique_ptr<Node> node) {
  if (nodes_.size() >= Error::kMaxNodes && status_.ok()) {
    status_ = absl::InvalidArgumentError("the expression is too long");
  }
  node->id_ = nodes_.size();
  node->source_ = source_;
  return nodes_.emplace_back(std::move(node)).get();
}

const Node* Program::Add(Fails fails, std::unique_ptr<Node> node) {
  Node* added = Keep(std::move(node));
  added->constant_ = true;
  added->can_fail_ = fails == Fails::kSometimes;
  for (const Node* input : added->inputs()) {
    added->constant_ = added->constant_ && input->constant();
    added->can_fail_ = added->can_fail_ || input->can_fail();
  }
  if (added->constant()) {
    added->Run(Batch{.rows = 1});
    added->can_fail_ = added->state(0) > kNull;
  } else {
    steps_.push_back(added);
  }
  return added;
}

const Node* Program::Column(uint32_t slot) {
  return steps_.emplace_back(Keep(std::make_unique<ColumnNode>(slot)));
}

const Node* Program::Constant(absl::string_view text) {
  return AddConstant(*this, constant_bytes_.Copy(text));
}

const Node* Program::Constant(const Decimal& number) { return AddConstant(*this, Number{number}); }

const Node* Program::Constant(Truth truth) { return AddConstant(*this, truth); }

const Node* Program::Null() { return AddConstant(*this, Cell()); }

const Node* Program::Convert(const Node* node, Type type) {
  if (node->type() == type) return node;
  const v1::Expr* outer = std::exchange(source_, &node->source());
  node = AddConversion(node, type);
  source_ = outer;
  return node;
}

Nodes Program::Convert(Nodes nodes, Type type) {
  for (const Node*& node : nodes) node = Convert(node, type);
  return nodes;
}

const Node* Program::AddConversion(const Node* node, Type type) {
  if (type == Type::kText) {
    return node->type() == Type::kNumber ? Map<Cell, Number>(Fails::kNever, {node}, kPrintNumber)
                                         : Map<Cell, Truth>(Fails::kNever, {node}, kPrintTruth);
  }
  if (node->type() != Type::kText) {
    node = Refuse(type == Type::kNumber ? "a condition cannot be used as a number"
                                        : "a number cannot be used as a condition");
  }
  return type == Type::kNumber ? Map<Number, Cell>(Fails::kSometimes, {node}, kReadNumber)
                               : Map<Truth, Cell>(Fails::kSometimes, {node}, kReadTruth);
}

const Node* Program::Refuse(absl::string_view fault) {
  if (status_.ok()) {
    status_ = absl::InvalidArgumentError(absl::StrCat(fault, "\n  ", Excerpt(ToSql(*source_))));
  }
  return Null();
}

void Program::Run(const Batch& batch) {
  for (Node* step : steps_) step->Run(batch);
}

}  // namespace tenon
