// The tilings in which the threads of a GPU's block work together: in teams, or through a tile of shared
// memory.
#pragma once

#include "jit/schedule/accesses.h"
#include "jit/schedule/fusion.h"

namespace fuse::jit {

/// The threads that sweep `extent` positions: one for each pack, up to a warp. Only a long run takes a whole
/// block. On a CPU it is 1.
int team_for(std::int64_t extent, const backend::Target& target);

/// Keeps references to its arguments.
class Blocks {
 public:
  Blocks(const Graph& graph, const Stage& stage, const StageFacts& facts, const Accesses& accesses,
         const backend::Target& target)
      : graph_(graph), stage_(stage), facts_(facts), accesses_(accesses), target_(target) {}

  /// For a stage with a `row_axis`, on any device.
  Tiling in_rows() const;

  bool can_share_tile() const;
  /// See `Tiling::dealt`. Nothing if the stage has no short columns.
  std::optional<Tiling> dealing_columns() const;
  /// Gives a transposing `tiling` its `tile_width`.
  /// \param along The length of its run.
  /// \param across The elements along its transposed axes.
  Tiling in_rectangles(Tiling tiling, std::int64_t along, std::int64_t across) const;

 private:
  bool writes_rows() const;
  /// With one element for each row.
  Shape rows() const;
  bool has_rows_side_by_side() const;
  bool reads_both_ways() const;
  int team_for_rows(bool alternate) const;
  std::int64_t column_length(int index) const;
  bool takes_whole_column(const MemoryAccess& access) const;

  const Graph& graph_;
  const Stage& stage_;
  const StageFacts& facts_;
  const Accesses& accesses_;
  const backend::Target& target_;
};

}  // namespace fuse::jit
