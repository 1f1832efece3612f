// How to differentiate one operation. Each kind of node has its rule in transforms/. A function whose nodes
// do not tell its derivative, as it calls a routine or works on bits, brings its own: see graph/recorder.h.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/node.h"

namespace fuse {

using NodeList = std::vector<NodePtr>;

/// An input or an output of one use of a rule.
struct Term {
  Device* device = nullptr;
  af_dtype type = f32;
  int number = -1;  ///< The recorder's, or -1 if it does not follow the value.
  Shape shape = Shape();
  NodePtr value;  ///< Null unless the rule `needs` it.
  /// For an input, during `Rule::pull`: null if no cotangent is wanted, and else the sum of those so far. A
  /// rule that can add to that more cheaply than a whole pass takes it, and returns the new sum.
  NodePtr* total = nullptr;
  int readers = 0;  ///< At the same time: how many steps add to that sum in all.

  bool is_wanted() const { return total != nullptr; }
};

struct Use {
  std::span<const Term> inputs, outputs;

  const NodePtr& in(std::size_t number) const { return inputs[number].value; }
  const NodePtr& out(std::size_t number = 0) const { return outputs[number].value; }
};

struct Rule {
  /// The floating values that `push` and `pull` read, and that must therefore be kept until then. Inputs of
  /// other types, such as indices, are always kept.
  enum class Needs : std::uint8_t {
    Nothing,
    OtherFactors,  ///< An input, if another one varies.
    Inputs,
    Outputs,
    Everything,
  };
  /// Null stands for zeros, in what it takes and in what it gives. At least one that it takes is not null.
  using Map = std::function<NodeList(const Use&, NodeList)>;

  const char* name;  ///< For the error if a map is missing.
  Needs needs = Needs::Nothing;
  /// The outputs for these inputs. A checkpoint calls it again, so it holds copies of its settings. Without
  /// it, a checkpoint keeps the outputs.
  std::function<NodeList(NodeList inputs)> compute{};
  /// From the inputs' tangents to the outputs'. These are then broadcast and converted to fit.
  Map push{};
  /// From the outputs' cotangents to the inputs': the adjoint of `push`, with complex numbers taken as pairs
  /// of real ones. These are then summed over broadcast axes, and converted to fit.
  Map pull{};
  /// So many leading inputs have no part in the derivative.
  int constant_inputs = 0;
  const char* remedy = "give it one with customGradient";  ///< For the same error as `name`.
};

}  // namespace fuse
