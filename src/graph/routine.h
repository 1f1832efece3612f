// Work that no fused kernel can do: a vendor's routine, or a portable kernel.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graph/node.h"

namespace fuse {

/// A function of its operands' values alone. It runs when a result is needed, on any thread, and may run
/// again for a result that was not kept. So it holds copies of its settings, and no node; whatever a user can
/// get wrong has been checked before it is made.
struct Routine {
  struct Result {
    af_dtype type;
    Shape shape;
    /// If set, its memory starts as a copy of that operand, whose type and size it has, and the routine is
    /// given the same memory for both. One that nobody keeps serves as an operand that may be destroyed.
    std::optional<int> starts_as{};
  };
  using Nodes = std::span<const NodePtr>;

  const char* name;  ///< For `af::explain`.
  std::vector<Result> results;
  /// Is given stored nodes, and queues work on the thread's stream that writes all of each result. Results
  /// are dense and aligned. An operand that was null stays null.
  std::function<void(Nodes operands, Nodes results)> run;
  /// If so, an operand may have any strides that are not negative, and may be a pending `Conjugate` of a
  /// stored node. Otherwise it is dense.
  bool takes_strides = false;
  /// The user's numbers that `run` holds. Two traces do the same only if these are equal too.
  std::vector<double> numbers{};

  /// Its results, which cost nothing more once one of them is computed. `graph::call` sets it.
  std::vector<std::weak_ptr<Node>> nodes{};
};

}  // namespace fuse
