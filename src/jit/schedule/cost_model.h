// What computing, storing and launching cost, in the unit of `cost_of`, and the choices that follow from
// that.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "jit/schedule/schedule.h"
#include "jit/schedule/use.h"

namespace fuse::jit {

/// A longer axis is never unrolled.
inline constexpr std::int64_t kMaxUnrolledExtent = 16;
/// With fewer terms or results than this, most lanes would idle.
inline constexpr std::int64_t kFewLanes = 16;
/// In teams of this size, a GPU's warp reads a patch of a few terms from a few rows. That suits an array
/// which lies along the rows and one which lies across them about equally.
inline constexpr int kPatchTeam = 8;
/// A part of an array is a sliver if it is smaller by this factor.
inline constexpr int kSliversInWhole = 64;

/// What is known of a vertex from its inputs alone.
struct Estimate {
  double cost = 0;            ///< Of one element with all its inputs, unless they are sure to be stored.
  double step_cost = 0;       ///< The same, if each value that a view reads is stored too.
  double private_cost = 0;    ///< The same, if each value with several users is at hand.
  std::uint64_t results = 0;  ///< A bit for each call's result of its own size that it reads. Some share one.
  bool step_calls = false;    ///< Whether `step_cost` includes a function of the maths library.
  /// The arithmetic for all elements along its short axes, and the part of that which several of them need.
  double bundle_cost = 0, shared_cost = 0;
  int fast_axis = 0;     ///< Along which its largest source is consecutive in memory.
  bool streams = false;  ///< Whether each element is read from a place of its own in memory.
  bool is_crosswise =
      false;       ///< Whether such places are consecutive along different axes, as in `a + b.T()`.
  int level = 0;   ///< How many loops lie on the longest path to it. Equal levels are independent.
  int sweep = -1;  ///< A `Sweep` reduction of this shape from which it follows elementwise, or itself.
};

/// `shape` with extent 1 along the short axes that a lane could unroll.
Shape without_short_axes(const Shape& shape);

class CostModel {
 public:
  /// Copies `graph` into the empty `schedule`, choosing a method for each reduction and splitting the long
  /// ones.
  CostModel(const Graph& graph, const backend::Target& target, Schedule& schedule);

  const Estimate& operator[](int index) const { return estimates_[index]; }
  const backend::Target& target() const { return target_; }

  /// Whether a kernel that stores the vertex should unroll its short axes.
  bool gains_by_unrolling(int index) const;
  /// Whether storing the vertex once costs less than computing it at each of `uses`.
  /// \param fullness The size of the largest stage among them, as a share of its budget.
  bool is_better_stored(int index, std::span<const Use> uses, double fullness) const;
  /// Whether a `stage` both reduces rows of the vertex and writes from them, as a softmax does, and would
  /// rather read them from a tile in its cache than compute them twice.
  bool is_better_in_tile(int index, std::span<const Use> uses, const Stage& stage) const;
  /// Whether the threads of `stage` are too few for the vertex's work, or would read its sources in the wrong
  /// order, while a GPU kernel of its own would not.
  bool is_badly_spread(int index, const Use& use, const Stage& stage, bool is_used_elsewhere) const;
  /// Whether the sweep of `reduction` suits writing the vertex too.
  bool may_write_in_passing(int index, int reduction) const;
  /// Whether the neighbouring lanes of a stage of that shape share enough of the vertex's `window` to compute
  /// it.
  bool is_cheap_in_window(int index, const Window& window, const Shape& stage) const;

 private:
  int add(Vertex vertex, Method method);
  Estimate estimate(const Vertex& vertex, Method method) const;
  bool has_crosswise_operands(const Vertex& vertex) const;
  bool is_repeated_sliver(int index, std::span<const Use> uses) const;
  bool is_small_product(const Vertex& vertex) const;
  std::int64_t results_in_one_loop(const Vertex& reduction) const;
  void estimate_sharing(const Vertex& vertex, Method method, Estimate& own) const;
  bool is_sure_to_be_stored(int index) const;
  double cost_to_user(int input, double repeats) const;
  double private_cost_of(int input) const;
  int fast_axis_through(const Vertex& user, int input) const;

  /// Finds what a reduction's method depends on among the vertices after it.
  void look_ahead(const Graph& graph);
  bool holds_row_in_thread(const Vertex& reduction) const;
  bool is_swept_in_patches(const Vertex& reduction) const;
  bool repeats_in_lane(const Vertex& reduction) const;
  Method plan_reduction(Vertex& vertex);
  bool reduces_short_columns(int index) const;
  bool is_better_swept(const Vertex& reduction) const;
  bool fits_rows_side_by_side(const Vertex& reduction) const;
  bool shares_terms_across_results(const Vertex& reduction) const;
  std::pair<Method, std::int64_t> method_and_chunk(const Vertex& reduction) const;
  std::vector<int> split(const Vertex& whole, Method method, std::int64_t chunk);

  const backend::Target& target_;
  Graph& graph_;
  std::vector<Placement>& placements_;
  std::vector<Estimate> estimates_;
  /// The entries that a view reads, and whether all such views move only along short axes.
  std::map<int, bool> viewed_;
  std::map<int, int> slivers_;  ///< How many thin slices are taken of each entry.
  /// The terms and the axis of each reduction whose terms need the result of another along that axis.
  std::vector<std::pair<Shape, int>> repeated_;
  /// The same for each reduction that follows a stored array's order in memory.
  std::vector<std::pair<Shape, int>> along_memory_;
  /// The terms, the axis and the level of each reduction so far that `is_swept_in_patches`.
  std::vector<std::tuple<Shape, int, int>> in_patches_;
  std::vector<Shape> wanted_shapes_;
  std::map<std::tuple<Fold, int, std::vector<int>>, std::vector<int>> partials_;
};

}  // namespace fuse::jit
