#ifndef TENON_CORE_EXPR_PROGRAM_H_
#define TENON_CORE_EXPR_PROGRAM_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/expr/node.h"

namespace tenon {

// Whether a node can give errors of its own, apart from passing on those of its inputs.
enum class Fails : bool { kNever, kSometimes };

// The nodes of one expression, each after its inputs. A node runs once a batch however many others
// use it, or just once, as it is added, if it is constant.
class Program {
 public:
  // The part of the expression that the nodes added next stand for. It must outlive the program.
  void set_source(const v1::Expr& source) { source_ = &source; }

  const Node* Add(Fails fails, std::unique_ptr<Node> node);
  const Node* Column(uint32_t slot);
  const Node* Constant(absl::string_view text);
  const Node* Constant(const Decimal& number);
  const Node* Constant(Truth truth);
  // It converts to any type.
  const Node* Null();

  // A node whose value is `function(node, inputs' values...)` where all inputs are present. The
  // inputs are first converted to the types In.
  template <typename Out, typename... In, typename Function>
  const Node* Map(Fails fails, Nodes inputs, Function function);

  // `node` as another type. Anything becomes text, and text is read as anything.
  const Node* Convert(const Node* node, Type type);
  Nodes Convert(Nodes nodes, Type type);

  // Records that the current source is malformed, and returns a stand-in so that building goes on.
  const Node* Refuse(absl::string_view fault);
  // The first refusal, as InvalidArgument.
  const absl::Status& status() const { return status_; }

  void Run(const Batch& batch);

  const Node& node(uint32_t id) const { return *nodes_[id]; }

 private:
  template <typename Out, typename Function, typename... In>
  class MapNode;

  Node* Keep(std::unique_ptr<Node> node);
  const Node* AddConversion(const Node* node, Type type);

  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<Node*> steps_;
  Arena constant_bytes_;
  const v1::Expr* source_ = nullptr;
  absl::Status status_;
};

template <typename Out, typename Function, typename... In>
class Program::MapNode final : public BufferedNode<Out> {
 public:
  MapNode(Nodes inputs, Function function)
      : BufferedNode<Out>(std::move(inputs)), function_(std::move(function)) {}

  void Run(const Batch& batch) override {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      Loop(batch.rows, this->inputs()[kIndex]->template values<In>()...);
    }(std::index_sequence_for<In...>());
  }

 private:
  void Loop(uint32_t rows, Values<In>... in) {
    Out* out = this->Start(rows);
    for (uint32_t row = 0; row < rows; ++row) {
      if ((in[row].null | ...) == kPresent) [[likely]] {
        // Built in place: copying a value that was just written in parts stalls the processor.
        new (out + row) Out(function_(*this, in[row]...));
      } else {
        out[row] = Absent<Out>(std::max({in[row].null...}));
      }
    }
  }

  Function function_;
};

template <typename Out, typename... In, typename Function>
const Node* Program::Map(Fails fails, Nodes inputs, Function function) {
  size_t index = 0;
  for (const Type type : {kTypeOf<In>...}) {
    inputs[index] = Convert(inputs[index], type);
    ++index;
  }
  return Add(fails, std::make_unique<MapNode<Out, Function, In...>>(std::move(inputs),
                                                                    std::move(function)));
}

}  // namespace tenon

#endif  // TENON_CORE_EXPR_PROGRAM_H_
