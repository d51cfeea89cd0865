// Three-valued logic, and the functions that pick one of their arguments.

#include <algorithm>
#include <memory>
#include <optional>

#include "core/expr/functions.h"
#include "core/expr/program.h"

namespace tenon {
namespace {

// AND or OR. A term with the deciding value settles the row, whatever the others hold.
class ConnectiveNode final : public BufferedNode<Truth> {
 public:
  ConnectiveNode(Nodes terms, bool deciding, bool null_decides)
      : BufferedNode(std::move(terms)), deciding_(deciding), null_decides_(null_decides) {}

  void Run(const Batch& batch) override {
    const uint32_t rows = batch.rows;
    // Until the end, `value` says whether the row is decided.
    Truth* out = Start(rows);
    std::fill_n(out, rows, Truth());
    for (const Node* input : inputs()) {
      const Values<Truth> terms = input->values<Truth>();
      for (uint32_t row = 0; row < rows; ++row) {
        const Truth term = terms[row];
        out[row].value |=
            term.null == kPresent ? term.value == deciding_ : term.null == kNull && null_decides_;
        out[row].null = std::max(out[row].null, term.null);
      }
    }
    for (uint32_t row = 0; row < rows; ++row) {
      out[row] = {out[row].value == deciding_, out[row].value ? kPresent : out[row].null};
    }
  }

 private:
  bool deciding_;
  bool null_decides_;
};

template <typename T>
class IsNullNode final : public BufferedNode<Truth> {
 public:
  using BufferedNode::BufferedNode;

  void Run(const Batch& batch) override {
    Truth* out = Start(batch.rows);
    const Values<T> in = inputs()[0]->template values<T>();
    for (uint32_t row = 0; row < batch.rows; ++row) {
      const bool is_null = in[row].null == kNull;
      out[row] = {is_null, is_null ? kPresent : in[row].null};
    }
  }
};

template <typename T>
class CoalesceNode final : public BufferedNode<T> {
 public:
  using BufferedNode<T>::BufferedNode;

  void Run(const Batch& batch) override {
    T* out = this->Start(batch.rows);
    std::fill_n(out, batch.rows, Absent<T>(kNull));
    for (const Node* input : this->inputs()) {
      const Values<T> in = input->values<T>();
      for (uint32_t row = 0; row < batch.rows; ++row) {
        if (out[row].null == kNull) out[row] = in[row];
      }
    }
  }
};

// The inputs are n conditions, their n results and the ELSE result.
template <typename T>
class CaseNode final : public BufferedNode<T> {
 public:
  using BufferedNode<T>::BufferedNode;

  void Run(const Batch& batch) override {
    T* out = this->Start(batch.rows);
    const Nodes& inputs = this->inputs();
    const Values<T> otherwise = inputs.back()->values<T>();
    for (uint32_t row = 0; row < batch.rows; ++row) out[row] = otherwise[row];
    // From the last arm back, so that the first that applies has the last word.
    const size_t arms = inputs.size() / 2;
    for (size_t arm = arms; arm-- > 0;) {
      const Values<Truth> conditions = inputs[arm]->values<Truth>();
      const Values<T> results = inputs[arms + arm]->values<T>();
      for (uint32_t row = 0; row < batch.rows; ++row) {
        const Truth condition = conditions[row];
        if (condition.null == kPresent && condition.value) out[row] = results[row];
        if (condition.null > kNull) out[row] = Absent<T>(condition.null);
      }
    }
  }
};

template <template <typename> class TypedNode>
const Node* AddTyped(Program& program, Type type, const Nodes& inputs) {
  return WithType(type, [&](auto tag) {
    return program.Add(Fails::kNever, std::make_unique<TypedNode<decltype(tag)>>(inputs));
  });
}

// The type that all of `results` have, a plain NULL aside; or else text.
Type CommonType(const Nodes& results) {
  std::optional<Type> common;
  for (const Node* result : results) {
    if (result->type() == Type::kText && result->constant() && result->state(0) == kNull) continue;
    if (common && *common != result->type()) return Type::kText;
    common = result->type();
  }
  return common.value_or(Type::kText);
}

const Node* AddConnective(Program& program, const Nodes& terms, bool deciding, bool null_decides) {
  const Nodes truths = program.Convert(terms, Type::kTruth);
  if (truths.size() == 1) return truths[0];
  return program.Add(Fails::kNever,
                     std::make_unique<ConnectiveNode>(truths, deciding, null_decides));
}

const Node* BuildConnective(Program& program, absl::string_view name, const Nodes& arguments) {
  return name == "and" ? BuildAnd(program, arguments) : BuildOr(program, arguments);
}

const Node* BuildNot(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Map<Truth, Truth>(Fails::kNever, arguments,
                                   [](const Node&, Truth truth) { return Truth{!truth.value}; });
}

const Node* BuildIsNull(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return AddTyped<IsNullNode>(program, arguments[0]->type(), arguments);
}

const Node* BuildCoalesce(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Type type = CommonType(arguments);
  return AddTyped<CoalesceNode>(program, type, program.Convert(arguments, type));
}

const Node* BuildCase(Program& program, absl::string_view name, const Nodes& arguments) {
  const bool has_subject = name == "case of";
  Nodes inputs;
  Nodes results;
  size_t next = has_subject ? 1 : 0;
  for (; next + 1 < arguments.size(); next += 2) {
    inputs.push_back(has_subject ? BuildEquals(program, arguments[0], arguments[next])
                                 : program.Convert(arguments[next], Type::kTruth));
    results.push_back(arguments[next + 1]);
  }
  results.push_back(next < arguments.size() ? arguments[next] : program.Null());
  const Type type = CommonType(results);
  for (const Node* result : results) inputs.push_back(program.Convert(result, type));
  return AddTyped<CaseNode>(program, type, inputs);
}

const Node* BuildNullIf(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return BuildCase(program, "case of", {arguments[0], arguments[1], program.Null(), arguments[0]});
}

const Node* BuildCastBoolean(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  if (arguments[0]->type() != Type::kNumber) return program.Convert(arguments[0], Type::kTruth);
  return program.Map<Truth, Number>(Fails::kNever, arguments, [](const Node&, const Number& a) {
    return Truth{a.coefficient != 0};
  });
}

constexpr Function kFunctions[] = {
    {"and", 1, Function::kAny, BuildConnective},
    {"or", 1, Function::kAny, BuildConnective},
    {"not", 1, 1, BuildNot},
    {"is null", 1, 1, BuildIsNull},
    {"coalesce", 1, Function::kAny, BuildCoalesce},
    {"case", 2, Function::kAny, BuildCase},
    {"case of", 3, Function::kAny, BuildCase},
    {"nullif", 2, 2, BuildNullIf},
    {"cast boolean", 1, 1, BuildCastBoolean},
};

}  // namespace

const Node* BuildAnd(Program& program, const Nodes& terms) {
  return AddConnective(program, terms, /*deciding=*/false, /*null_decides=*/false);
}

const Node* BuildOr(Program& program, const Nodes& terms) {
  return AddConnective(program, terms, /*deciding=*/true, /*null_decides=*/false);
}

const Node* BuildFilter(Program& program, const Nodes& terms) {
  return AddConnective(program, terms, /*deciding=*/false, /*null_decides=*/true);
}

absl::Span<const Function> LogicFunctions() { return kFunctions; }

}  // namespace tenon
