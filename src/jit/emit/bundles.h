// Where each lane of a CPU takes a row of its own, the accesses to neighbours in that row are best made
// together: a few elements move as one piece for each lane, and are transposed in registers.
#pragma once

#include <map>
#include <vector>

#include "backend/kernel.h"

namespace fuse::jit {

inline constexpr int kBundleBytes = 16;

/// Loads, or stores, of consecutive elements in each lane.
struct Bundle {
  /// The access to each element. A bundle of loads may have elements that nothing reads, as `ir::kNone`.
  std::vector<ir::Id> members;
  /// The member at which the whole bundle runs: its first load, or its last store.
  ir::Id leader = ir::kNone;
  std::int64_t column = 0;    ///< How far it starts after the row's first access.
  bool is_whole_row = false;  ///< Whether it stores a pair or a triple, with no gaps between the lanes.

  int place_of(ir::Id member) const;
};

struct Bundles {
  std::vector<Bundle> all;
  /// The last bundle of a row may overlap the one before, so an access can be in two.
  std::multimap<ir::Id, std::size_t> of_access;
};

/// \param lanes In one vector.
Bundles find_bundles(const ir::Kernel& kernel, int lanes);

}  // namespace fuse::jit
