// Decides which values are stored, and which stored values share a kernel.
#pragma once

#include "jit/schedule/cost_model.h"

namespace fuse::jit {

/// What forming a stage has found out about it, for choosing its tiling.
struct StageFacts {
  double size = 0;                ///< Roughly how many operands its code has.
  bool is_plain = true;           ///< Whether it computes each value at its own position only.
  bool reads_neighbours = false;  ///< Whether it has a view with an offset.
  bool has_serial_loop = false;
  std::int64_t longest_sweep = 0;
  /// The work for each element that a lane saves by taking `kWindowRows` neighbours along axis 1.
  double saving_by_rows = 0;
};

/// Sets the schedule's stages, without their tilings, and its placements.
std::vector<StageFacts> form_stages(Schedule& schedule, const CostModel& model, double budget);

}  // namespace fuse::jit
