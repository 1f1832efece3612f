// The second pass. Its result is plain data: which values are stored, which of those share a kernel, and how
// each kernel's elements are dealt out to threads. Every other value is computed where it is used.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "backend/backend.h"
#include "jit/rewrite/graph.h"

namespace fuse::jit {

/// How a reduction runs.
enum class Method : std::uint8_t {
  None,
  Unrolled,  ///< As straight-line code. A gather then computes all its candidates, and selects among them.
  Serial,    ///< As a loop in each lane, with neighbouring results in neighbouring lanes.
  Sweep,     ///< With neighbouring terms in neighbouring lanes, one result at a time.
};

/// Where a vertex lives.
struct Placement {
  Method method = Method::None;
  int stage = -1;        ///< The stage that stores it, or -1 if it is computed at each use.
  int loop = -1;         ///< Reductions with the same number share one loop.
  Axes in_one_loop{};    ///< The unrolled axes along which all of its own elements share that loop.
  bool in_ring = false;  ///< Only the rows that its `TileGroup` is working on are stored.
};

/// Uniform Philox numbers that lie `kRandomRun` apart within a span come from one block, or from two for
/// 8-byte types. A kernel computes each block once if a lane takes all four.
inline constexpr int kRandomRun = ir::kLongestStep, kRandomSpan = 4 * kRandomRun;
/// A shorter sweep would spend much of its time in the ordinary steps after its last span.
inline constexpr std::int64_t kShortestSpread = std::int64_t{4} * kRandomSpan;

inline bool shares_blocks(af_dtype type, const Random& kind) {
  return kind.generator == Generator::Philox && !kind.normal && !is_complex(type);
}

/// How a stage's positions are dealt out to tasks and lanes.
struct Tiling {
  /// Axes in [first, last) form one run, which is swept. With none, a task writes a single element.
  int first_lane_axis = 0, last_lane_axis = 0;
  std::int64_t chunk = 0;  ///< How much of the run one task takes.
  int team = 1;            ///< See `ir::Kernel`, as for the next three.
  bool teams_alternate = false;
  int row_share = 0;
  int most_lanes = ir::kPack;
  int rows = 1;  ///< How many neighbours along axis 1 each lane takes, so that their windows share values.
  int most_tasks_at_once = 1;  ///< See `ir::Kernel::tasks_at_once`.
  /// All axes in the order in which tasks count through them, or nothing for the order of memory.
  std::vector<int> task_axes{};
  /// Along the first so many of those, an access is consecutive though its lanes lie apart. Tasks count
  /// through them before they move along the run.
  int transposed_axes = 0;
  /// The axes that all accesses treat as one with the long axis before, so that no division parts them.
  Axes follow_on{};
  bool spreads_lanes = false;  ///< Whether each lane takes the four random numbers of a block.
  /// If not 0, each element is a task, and a GPU's block takes a rectangle of them: so many along the run,
  /// and the rest along the transposed axes. It loads what lies along those in that order, and turns it in
  /// its tile.
  int tile_width = 0;
  /// The values of which each task of a GPU has one short column. A block moves all its columns as one run,
  /// and deals them out through its tile.
  std::vector<int> dealt{};

  bool shares_tile() const { return tile_width > 0 || !dealt.empty(); }
};

/// Stencils that a GPU's block runs one after the other on a box of positions, so that the values between
/// them stay in its tile. Each phase is left with fewer positions than the one that it reads, down to a core.
/// The blocks' cores cover the grid, and their boxes overlap.
struct Chain {
  static constexpr int kAxes = 3;

  struct Phase {
    Shape grid;  ///< The shape of its results, but for a few planes along later axes, which each thread takes
                 ///< all of.
    std::vector<int> results;
    PerAxis low{};     ///< Where its box starts, from the core's corner.
    PerAxis margin{};  ///< How many more positions than the core's it must get right.
  };

  std::vector<Phase> phases;
  Shape grid = Shape();  ///< It covers each phase's.
  Shape box = Shape(), core = Shape();
  Axes wraps{};                        ///< Along these, a box goes round the ends.
  std::map<int, std::int64_t> starts;  ///< The byte of the tile at which each value that it passes on starts.
  std::int64_t tile_bytes = 0;

  /// How many positions of `phase` each thread takes.
  std::int64_t turns(const Phase& phase) const {
    const int last = box.rank() - 1;
    return (box.with(last, core[last] + phase.margin[last]).elements() - 1) / ir::kGpuBlock + 1;
  }
  static Shape planes_of(Shape result, const Phase& phase) {
    for (int axis = 0; axis < kAxes; ++axis) result[axis] /= phase.grid[axis];
    return result;
  }
};

/// A matrix product of which each block of a GPU computes a rectangle. The block then writes that rectangle
/// of its stage's outputs, so the product itself need not be stored.
struct BlockProduct {
  struct Factor {
    int source;             ///< The vertex in whose memory it lies.
    OperandLayout layout;   ///< With a stride of 0 along the axes that broadcast.
    bool lies_along_terms;  ///< Whether it is consecutive along the axis that is summed, or else across it.
    bool has_packs;         ///< Whether it consists of whole, aligned packs.
  };

  int vertex;
  std::array<Factor, 2> factors;
  ir::ProductBlock block;

  Shape blocks(const Shape& result) const {
    return result.with(0, (result[0] - 1) / block.rows + 1).with(1, (result[1] - 1) / block.columns + 1);
  }
};

/// One kernel, or one call.
struct Stage {
  static constexpr int kNoAxis = -1;

  /// The positions that its lanes go through. An output may have short axes where this has extent 1: they are
  /// unrolled, so that a lane computes all elements along them, and what those share only once.
  Shape shape;
  std::vector<int> outputs;
  bool is_unrolled = false;  ///< Whether any output has such axes.
  /// Set if the stage has `Sweep` reductions. Each task then takes one row: it reduces, and afterwards writes
  /// the row's elements along this axis, or with `kNoAxis` a single element. In that case, an output of
  /// another shape has as many elements as the first output's terms, and is written while those are swept.
  /// With an axis, such an output has one element for each row.
  std::optional<int> row_axis{};
  Tiling tiling{};
  double work = 0;      ///< In the unit of `cost_of`.
  int tile_group = -1;  ///< -1 if it is in none.
  /// The values whose row numbers pass through a mask: a ring's, or for a whole array one that keeps all
  /// bits.
  std::vector<int> masked{};
  std::optional<Chain> chain{};  ///< If it has one, that takes the place of its tiling.
  std::optional<BlockProduct> product{};
};

/// Consecutive stages that take turns on tiles, so that each finds its input in a cache, and so that a value
/// which only they read needs a ring of a few rows and not a whole array.
///
/// A row is all elements with one position along the row axes, and rows are numbered in memory order. A slab
/// is as many rows as a task takes, and a tile is some slabs. Each worker goes down its own share of the
/// slabs. A stage also computes a halo around that share, for later stages to read.
struct TileGroup {
  int first_stage = 0;
  Shape rows = Shape();  ///< With extent 1 along all but the row axes.
  /// For each stage. They may lack a few along the last axis, as the faces between cells do.
  std::vector<Shape> own_rows;
  int slab_rows = 1;                ///< Along axis 1, where the last slab may be shorter.
  std::vector<std::int64_t> halos;  ///< In slabs, for each stage.
  std::int64_t tile_slabs = 0;
  std::int64_t ring_rows = 0;  ///< A power of two.
  bool wraps = false;          ///< Whether halos go round the ends.
  bool rewrites_halo = false;  ///< Whether a stage with a halo stores a whole array.

  Shape slabs() const { return rows.with(1, (rows[1] + slab_rows - 1) / slab_rows); }
  /// The shape of a ring for a value of shape `whole`.
  Shape ring_of(Shape whole) const {
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (rows[axis] > 1) whole[axis] = 1;
    return whole.with(rows.first_axis(), ring_rows);
  }
};

struct Schedule {
  Graph graph;                        ///< With each long reduction split into chunks.
  std::vector<Placement> placements;  ///< One for each vertex.
  std::vector<Stage> stages{};        ///< In the order to run them.
  std::vector<TileGroup> tile_groups{};

  bool is_call(const Stage& stage) const {
    return !stage.product && graph[stage.outputs.front()].as<Call>() != nullptr;
  }
  /// Whether an output of `stage` is written during a reduction: see `Stage::row_axis`.
  bool is_written_in_passing(int output, const Stage& stage) const {
    return stage.row_axis == Stage::kNoAxis && graph.domain_of(graph[output]) != stage.shape;
  }
  bool is_written_once_per_row(int output, const Stage& stage) const {
    return stage.row_axis.value_or(Stage::kNoAxis) != Stage::kNoAxis &&
           graph.domain_of(graph[output]) != stage.shape;
  }
  bool writes_in_passing(const Stage& stage) const {
    return std::ranges::any_of(stage.outputs,
                               [&](int output) { return is_written_in_passing(output, stage); });
  }
  /// The shape of the vertex's memory.
  Shape stored_shape(int index) const {
    const Placement& placement = placements[index];
    return placement.in_ring ? tile_groups[stages[placement.stage].tile_group].ring_of(graph[index].shape)
                             : graph[index].shape;
  }
  /// Whether the kernel of stage `number` reads the vertex from memory.
  bool is_loaded(int index, int number) const {
    const int stage = placements[index].stage;
    return graph[index].as<Stored>() != nullptr ||
           (stage >= 0 && stage != number && graph[index].as<Constant>() == nullptr);
  }
};

/// \param graph Has been rewritten.
/// \param budget A stage takes on no more inputs' work once its code has about this many operands.
Schedule schedule(const Graph& graph, const backend::Target& target, double budget);

}  // namespace fuse::jit
