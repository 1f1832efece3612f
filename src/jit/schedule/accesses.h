// How a kernel moves through memory as its position changes, which decides its tiling.
#pragma once

#include <functional>

#include "jit/schedule/use.h"

namespace fuse::jit {

/// A load, a store, or anything else that needs a position in memory order.
struct MemoryAccess {
  int vertex = 0;
  PerAxis strides{};              ///< For a step along each axis of the stage.
  std::int64_t sweep_stride = 0;  ///< For a step along the `Sweep` reduction that it lies in.
  std::int64_t sweep_length = 0;  ///< Of that reduction, or 0.
  bool is_in_serial_loop = false;
  bool is_reduced = false;   ///< Whether it lies in a reduction of any method.
  bool is_gathered = false;  ///< Whether the data gives its position along some axis.
  bool touches_memory = true;
  bool is_store = false;
  bool shares_blocks = false;  ///< Whether it draws random numbers that come four at a time.
};

struct Accesses {
  std::vector<MemoryAccess> all;
  Axes bordered;  ///< The stage's axes whose position is compared with a border.
  bool has_bordered_sweep = false;
};

Accesses accesses_of(const Schedule& schedule, int stage);
/// Of a kernel with a position for each element of the vertex `index`, before there are any stages.
Accesses accesses_of(const Graph& graph, std::span<const Placement> placements, int index,
                     const std::function<bool(int)>& is_loaded);

}  // namespace fuse::jit
