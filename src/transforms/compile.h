// A function that is traced once on placeholders, and then runs as a plan.
#pragma once

#include <optional>

#include "jit/run/replay.h"
#include "transforms/derivatives.h"

namespace fuse::transforms {

/// Gives the seed and the counter for one call.
using Draw = std::function<Random()>;

/// Whether this thread is in a function that is being compiled.
bool is_compiling();
/// Has that function take a `Random` node's numbers from `draw` in each call.
void note_draw(const NodePtr& random, Draw draw);

/// Any number of threads may call it at once.
class Compiled {
 public:
  /// Calls `function`, on placeholders like `arguments`. This thread has no tape, and is not compiling.
  /// \param is_compared Whether `does_the_same_as` will be asked.
  Compiled(const NodeFunction& function, const NodeList& arguments, bool is_compared = false);

  /// \param arguments They have the devices, the types and the shapes of those that it was made with.
  NodeList operator()(NodeList arguments) const;

  /// Whether both traced the same operations, on the same numbers and captured arrays.
  bool does_the_same_as(const Compiled& other) const { return operations_ == other.operations_; }

 private:
  struct Result {
    Device* device;
    af_dtype type;
    Shape shape;
    NodePtr constant{};  ///< If it is the same in each call.
    int argument = -1;   ///< If it is a part of one, which then lies at `layout`.
    Stored layout{};
    int computed = -1;  ///< Its place among the plan's results.
  };

  struct Operations {
    Operations(NodeList results, const NodeList& placeholders);

    jit::PlanKey key;
    std::vector<std::uint64_t> numbers;
    /// Held, so that no other array can come to have their addresses.
    std::vector<std::shared_ptr<Buffer>> captured;

    bool operator==(const Operations&) const = default;
  };

  std::optional<Operations> operations_;
  std::optional<jit::Replay> replay_;  ///< Unless there is nothing to compute.
  std::vector<Draw> draws_;
  std::vector<Result> results_;
};

}  // namespace fuse::transforms
