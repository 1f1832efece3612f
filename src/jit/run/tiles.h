// Runs a `TileGroup`.
#pragma once

#include "jit/run/plan.h"

namespace fuse::jit {

/// \param steps Those of the group.
/// \param launches Of each step on all its rows, but for the addresses of rings.
/// \returns How many launches the device has seen.
std::uint64_t run_in_tiles(Device& device, backend::Queue queue, const TileGroup& group,
                           std::span<const Plan::Step> steps, std::span<const backend::Launch> launches);

}  // namespace fuse::jit
