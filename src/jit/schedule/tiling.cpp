#include "jit/schedule/tiling.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "jit/schedule/blocks.h"

namespace fuse::jit {
namespace {

/// A shorter run wastes more on idle lanes and on starting tasks than a division per element costs.
constexpr std::int64_t kShortRun = 32, kShortCpuRun = 18, kLongRow = 256;
/// A CPU task does about this much work: enough to hide its start, and little enough to share out evenly.
constexpr double kCpuTaskWork = 1 << 17;
/// The widest step.
constexpr std::int64_t kMinCpuChunk = 128;
/// With fewer, idle lanes cost as much as picking elements.
constexpr std::int64_t kFewestPreferredLanes = 7;
/// A short row has too little work to fill a CPU's pipelines (`gaussian_mixture`). A few rows would not repay
/// the longer code.
constexpr int kShortRowsAtOnce = 4, kManyRows = 256;
/// A row that is only reduced waits for each addition, and so gains from company up to this length (`ranks`).
constexpr std::int64_t kLongReducedRow = 2048;
/// A larger stage would take too long to compile with several rows to a lane.
constexpr double kLargestStageInRows = 600;
/// With fewer, a CPU has no vectors to transpose.
constexpr int kFewestTransposed = 8;
/// With this much work for each element, a GPU's thread gains nothing by taking several, and its kernel
/// compiles several times faster with one.
constexpr double kWorkOfLoneElement = 200;

std::int64_t run_length(const Shape& shape, int first, int last) {
  std::int64_t extent = 1;
  for (int axis = first; axis < last; ++axis) extent *= shape[axis];
  return extent;
}

class Tiler {
 public:
  Tiler(const Schedule& schedule, int number, const StageFacts& facts, const backend::Target& target)
      : graph_(schedule.graph),
        stage_(schedule.stages[number]),
        output_(graph_[stage_.outputs.front()]),
        facts_(facts),
        target_(target),
        accesses_(accesses_of(schedule, number)),
        blocks_(graph_, stage_, facts, accesses_, target) {}

  Tiling tiling() const {
    if (const auto* scatter = output_.as<Scatter>();
        scatter != nullptr && scatter->mode == Scatter::AddByRuns) {
      const std::int64_t steps = (stage_.shape[0] - 1) / (output_.shape[1] * ir::kLongestStep) + 1;
      return {.last_lane_axis = 1, .chunk = steps * ir::kLongestStep};
    }
    return refined(stage_.row_axis ? blocks_.in_rows() : tile_longest_run());
  }

  Tiling best() const {
    if (std::optional<Tiling> dealt = blocks_.dealing_columns()) return *std::move(dealt);
    const Tiling swept = tiling();
    return is_better_flat(swept) ? flat(swept) : swept;
  }

  std::optional<Tiling> by_rows() const {
    const int axis = stage_.shape.first_axis();
    Tiling own = tiling();
    if (!stage_.row_axis && own.last_lane_axis > axis + 1 && stage_.shape[axis] >= kLongRow)
      own = refined(tile_run(0, axis + 1));
    own.task_axes.clear();
    own.follow_on.reset();
    return stage_.row_axis || (own.last_lane_axis == axis + 1 && own.transposed_axes == 0)
               ? std::optional(own)
               : std::nullopt;
  }

 private:
  /// A GPU's team gains by sweeping a run only where it moves whole, aligned packs (`seismic_waves`,
  /// `lattice_boltzmann`).
  bool is_better_flat(const Tiling& swept) const {
    if (!target_.has_teams() || stage_.row_axis || swept.transposed_axes > 0 || swept.spreads_lanes)
      return false;
    const auto is_misaligned_store = [&](const MemoryAccess& access) {
      return access.is_store && std::ranges::any_of(std::views::iota(0, kMaxRank), [&](int axis) {
               return (axis < swept.first_lane_axis || axis >= swept.last_lane_axis) &&
                      access.strides[axis] % ir::kPack != 0;
             });
    };
    const bool is_long_chain =
        swept.rows == 1 && accesses_.bordered.none() &&
        std::ranges::none_of(accesses_.all, &MemoryAccess::is_in_serial_loop) &&
        stage_.work > kWorkOfLoneElement * static_cast<double>(stage_.shape.elements());
    return stage_.is_unrolled || is_long_chain || length_of(swept) < ir::kGpuWarp * ir::kPack ||
           std::ranges::any_of(accesses_.all, is_misaligned_store);
  }

  /// A task for each element. A thread that takes several has more loads on their way at once, but it may
  /// repeat one, which a scatter must not.
  Tiling flat(const Tiling& swept) const {
    const bool takes_one = output_.as<Scatter>() != nullptr || stage_.shape.elements() < target_.concurrency;
    return {.rows = swept.rows,
            .most_tasks_at_once = takes_one ? 1 : ir::kPack,
            .task_axes = swept.task_axes,
            .follow_on = swept.rows == 1 ? axes_that_follow_on() : Axes()};
  }

  Tiling refined(Tiling tiling) const {
    std::vector<int> transposed = transposed_axes(tiling);
    const bool can_transpose = target_.has_teams()
                                   ? blocks_.can_share_tile() && tiling.rows == 1
                                   : !stage_.row_axis && elements_along(transposed) >= kFewestTransposed;
    if (!can_transpose || length_of(tiling) < ir::kCpuStepBytes / 4) transposed.clear();
    tiling.task_axes = task_order(transposed);
    if (tiling.rows == 1) tiling.follow_on = axes_that_follow_on();
    if (!transposed.empty()) {
      tiling.transposed_axes = static_cast<int>(transposed.size());
      if (target_.has_teams())
        return blocks_.in_rectangles(tiling, length_of(tiling), elements_along(transposed));
      tiling.chunk = ir::kCpuTileWidth;
    } else if (gains_by_spreading(tiling)) {
      tiling.spreads_lanes = true;
      tiling.row_share = 0;
      if (!stage_.row_axis) tiling.chunk = std::max<std::int64_t>(tiling.chunk * ir::kPack, kRandomSpan);
    } else if (has_many_short_rows(tiling)) {
      tiling.most_tasks_at_once = kShortRowsAtOnce;
    }
    return tiling;
  }

  bool has_many_short_rows(const Tiling& tiling) const {
    return !target_.has_teams() && length_of(tiling) < kLongRow && facts_.longest_sweep < kLongReducedRow &&
           stage_.shape.elements() >= kManyRows * length_of(tiling);
  }

  std::int64_t length_of(const Tiling& tiling) const {
    return run_length(stage_.shape, tiling.first_lane_axis, tiling.last_lane_axis);
  }

  /// The axis along which neighbouring lanes lie.
  int lane_axis(const Tiling& tiling) const {
    int axis = tiling.first_lane_axis;
    while (axis + 1 < tiling.last_lane_axis && stage_.shape[axis] == 1) ++axis;
    return std::min(axis, kMaxRank - 1);
  }

  Tiling tile_run(int first, int last) const {
    Tiling tiling{.first_lane_axis = first,
                  .last_lane_axis = last,
                  .team = team_for(run_length(stage_.shape, first, last), target_)};
    // Each lane's unrolled values fill a GPU thread's registers.
    if (stage_.is_unrolled) tiling.most_lanes = 1;
    // Neighbouring threads' atomic operations share a cache line's turn, but one thread's do not.
    if (const auto* scatter = output_.as<Scatter>();
        scatter != nullptr && scatter->mode == Scatter::Add && target_.has_teams())
      tiling.most_lanes = 1;
    const double element_work = stage_.work / static_cast<double>(stage_.shape.elements()) + kLoadCost;
    const auto cpu_chunk = std::bit_ceil(static_cast<std::uint64_t>(kCpuTaskWork / element_work));
    tiling.chunk = target_.has_teams() ? std::int64_t{tiling.team} * tiling.most_lanes
                                       : std::max<std::int64_t>(cpu_chunk, kMinCpuChunk);
    return tiling;
  }

  /// The axes that lanes may run over. All lanes of a chunked reduction must be in the same chunk.
  std::pair<int, int> lane_axes() const {
    const int rank = stage_.shape.rank();
    if (!output_.is_chunked()) return {0, rank};
    const int axis = output_.as<Reduce>()->axis;
    const std::int64_t before = run_length(stage_.shape, 0, axis),
                       after = run_length(stage_.shape, axis + 1, rank);
    return before >= std::min(after, kShortRun) ? std::pair(0, axis) : std::pair(axis + 1, rank);
  }

  /// A small array has too few elements to give each lane several. On a CPU, sharing a few loads is worth
  /// less than the narrower halos of single rows (`heat`). The last task repeats rows, which a
  /// scatter must not.
  bool takes_several_rows() const {
    // Each row of each array is a stream of its own (`gas_dynamics`).
    const auto streams = std::ranges::count_if(
        accesses_.all, [](const MemoryAccess& access) { return access.strides[0] != 0; });
    return streams * kWindowRows <= 2 * target_.max_streams &&
           facts_.saving_by_rows > (target_.has_teams() ? 0 : 2 * kLoadCost) &&
           facts_.size <= kLargestStageInRows && stage_.shape[0] >= kShortRun &&
           stage_.shape[1] >= std::int64_t{4} * kWindowRows &&
           stage_.shape.elements() >= kWindowRows * target_.concurrency && !output_.is_chunked() &&
           !stage_.is_unrolled && output_.as<Scatter>() == nullptr;
  }

  /// Whether every access treats the axes in [first, last) as one, so that a lane needs no division.
  bool are_one_axis(int first, int last) const {
    std::optional<int> inner;
    for (int axis = first; axis < last; ++axis) {
      if (stage_.shape[axis] == 1) continue;
      const auto runs_on = [&](const MemoryAccess& access) {
        return access.strides[axis] == access.strides[*inner] * stage_.shape[*inner];
      };
      if (inner && (accesses_.bordered[*inner] || accesses_.bordered[axis] ||
                    !std::ranges::all_of(accesses_.all, runs_on)))
        return false;
      inner = axis;
    }
    return true;
  }

  Axes axes_that_follow_on() const {
    Axes found;
    for (int axis = 1, previous = 0; axis < kMaxRank; ++axis)
      if (stage_.shape[axis] > 1) found[axis] = are_one_axis(std::exchange(previous, axis), axis + 1);
    return found;
  }

  /// Lanes that run over several short axes must pick each operand's elements apart. A CPU's loops are faster
  /// with lanes along a later axis alone, if they read whole vectors there, even if the stores then lie
  /// apart.
  std::optional<int> axis_that_loops_prefer(int first, int last) const {
    const int innermost = std::max(first, stage_.shape.first_axis());
    if (target_.has_teams() || innermost >= last || stage_.shape[innermost] >= kShortCpuRun ||
        are_one_axis(first, last) || std::ranges::none_of(accesses_.all, &MemoryAccess::is_in_serial_loop))
      return std::nullopt;
    for (int axis = innermost + 1; axis < last; ++axis) {
      const auto reads_vectors = [&](const MemoryAccess& access) {
        return !access.is_in_serial_loop || access.strides[axis] == 0 || access.strides[axis] == 1;
      };
      if (stage_.shape[axis] >= kFewestPreferredLanes && std::ranges::all_of(accesses_.all, reads_vectors))
        return axis;
    }
    return std::nullopt;
  }

  /// Whether a CPU should give each task one short column, which it then loads whole. If columns are gathered
  /// or lie far apart, lanes that ran on over several would have to fetch their elements one by one.
  bool takes_short_columns_whole() const {
    // A task's start must be repaid by the length of the column, or by reducing several.
    constexpr std::int64_t kShortestAlone = 8, kShortestOfSeveral = 2, kFarApart = 4;
    const std::int64_t length = stage_.shape[0];
    const int next = std::min(stage_.shape.with(0, 1).first_axis(), kMaxRank - 1);
    const auto gains = [&](const MemoryAccess& access) {
      const bool is_apart = access.is_reduced && std::abs(access.strides[next]) > kFarApart * length;
      return access.touches_memory && access.strides[0] == 1 && (access.is_gathered || is_apart) &&
             length >= (access.is_reduced ? kShortestOfSeveral : kShortestAlone);
    };
    return !target_.has_teams() && length < kShortCpuRun && std::ranges::any_of(accesses_.all, gains);
  }

  Tiling tile_longest_run() const {
    if (takes_several_rows()) {
      Tiling tiling = tile_run(0, 1);
      tiling.rows = kWindowRows;
      return tiling;
    }
    auto [first, last] = lane_axes();
    if (const std::optional<int> axis = axis_that_loops_prefer(first, last))
      return tile_run(*axis, *axis + 1);
    if (first == 0 && last > 0 && takes_short_columns_whole()) return tile_run(0, 1);
    const std::int64_t shortest = target_.has_teams() ? kShortRun : kShortCpuRun;
    if (const std::optional<int> end = end_of_transposing_run(first, last)) return tile_run(first, *end);
    while (!are_one_axis(first, last) && run_length(stage_.shape, first, last - 1) >= shortest) --last;
    while (last > first + 1 && stage_.shape[last - 1] == 1) --last;
    return tile_run(first, last);
  }

  /// The axes along which `access` is consecutive, from its fastest on, as far as they lie outside [first,
  /// last).
  std::vector<int> consecutive_axes(const MemoryAccess& access, int first, int last) const {
    std::vector<int> axes;
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if ((axis >= first && axis < last) || accesses_.bordered[axis] || stage_.shape[axis] == 1 ||
          std::abs(access.strides[axis]) != elements_along(axes))
        continue;
      axes.push_back(std::exchange(axis, -1));
    }
    return axes;
  }

  std::int64_t elements_along(std::span<const int> axes) const {
    std::int64_t elements = 1;
    for (const int axis : axes) elements *= stage_.shape[axis];
    return elements;
  }

  /// Axes of the tasks along which an access is consecutive, while its lanes lie apart.
  std::vector<int> transposed_axes(const Tiling& tiling) const {
    const bool lanes_divide = !are_one_axis(tiling.first_lane_axis, tiling.last_lane_axis);
    for (const MemoryAccess& access : accesses_.all) {
      const std::int64_t lane_stride = access.strides[lane_axis(tiling)];
      if (!access.touches_memory || (!lanes_divide && (lane_stride == 0 || lane_stride == 1))) continue;
      std::vector<int> axes = consecutive_axes(access, tiling.first_lane_axis, tiling.last_lane_axis);
      if (!axes.empty()) return axes;
    }
    return {};
  }

  /// Where a CPU's run from `first` on should end for it to transpose whole vectors: short of the axes along
  /// which it loads those, and otherwise late enough for a tile. Nothing if there is no such place.
  std::optional<int> end_of_transposing_run(int first, int last) const {
    constexpr std::int64_t kVector = ir::kCpuStepBytes / 4;
    const int innermost = std::max(first, stage_.shape.first_axis());
    if (target_.has_teams() || innermost >= last) return std::nullopt;
    const std::vector<int> loaded = transposed_axes({first, innermost + 1});
    for (std::size_t count = 1; count <= loaded.size(); ++count) {
      if (loaded[count - 1] >= first) last = std::min(last, loaded[count - 1]);
      if (elements_along(std::span(loaded).first(count)) < kVector) continue;
      while (run_length(stage_.shape, first, last - 1) >= ir::kCpuTileWidth / 2) --last;
      return run_length(stage_.shape, first, last) >= kVector ? std::optional(last) : std::nullopt;
    }
    return std::nullopt;
  }

  /// The `leading` axes, and then the others by the shortest stride that any whole array has along each.
  /// Tasks that follow each other are then close in all of those arrays. Nothing if that is the order of
  /// memory.
  std::vector<int> task_order(const std::vector<int>& leading) const {
    PerAxis nearest;
    nearest.fill(Shape::kMaxElements);
    for (const MemoryAccess& access : accesses_.all) {
      const auto is_repeated = [&](int axis) { return stage_.shape[axis] > 1 && access.strides[axis] == 0; };
      if (!access.touches_memory || std::ranges::any_of(std::views::iota(0, kMaxRank), is_repeated)) continue;
      for (int axis = 0; axis < kMaxRank; ++axis)
        if (stage_.shape[axis] > 1) nearest[axis] = std::min(nearest[axis], std::abs(access.strides[axis]));
    }
    std::vector<int> order = leading;
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (std::ranges::count(leading, axis) == 0) order.push_back(axis);
    std::ranges::sort(order.begin() + std::ssize(leading), order.end(), {},
                      [&](int axis) { return std::pair(nearest[axis], axis); });
    const auto is_long = [&](int axis) { return stage_.shape[axis] > 1; };
    return leading.empty() && std::ranges::is_sorted(order | std::views::filter(is_long)) ? std::vector<int>()
                                                                                          : order;
  }

  /// Whether long runs of lanes draw consecutive random numbers, each from the start of a span.
  bool gains_by_spreading(const Tiling& tiling) const {
    const auto draws_spans = [&](const MemoryAccess& access) {
      const bool in_sweep = access.sweep_length != 0;
      for (int axis = 0; axis < kMaxRank; ++axis) {
        const bool is_lane_axis = !in_sweep && axis >= tiling.first_lane_axis && axis < tiling.last_lane_axis;
        if (!is_lane_axis && access.strides[axis] % kRandomSpan != 0) return false;
      }
      if (in_sweep)
        return access.shares_blocks && access.sweep_stride == 1 && access.sweep_length >= kShortestSpread;
      return access.shares_blocks && access.strides[lane_axis(tiling)] == 1 &&
             length_of(tiling) >= kShortestSpread &&
             are_one_axis(tiling.first_lane_axis, tiling.last_lane_axis);
    };
    const bool lanes_meet_border =
        accesses_.has_bordered_sweep || (length_of(tiling) > 1 && accesses_.bordered[lane_axis(tiling)]);
    return !lanes_meet_border && std::ranges::any_of(accesses_.all, draws_spans);
  }

  const Graph& graph_;
  const Stage& stage_;
  const Vertex& output_;
  const StageFacts& facts_;
  const backend::Target& target_;
  Accesses accesses_;
  Blocks blocks_;
};

}  // namespace

void choose_tiling(Schedule& schedule, int number, const StageFacts& facts, const backend::Target& target) {
  Stage& stage = schedule.stages[number];
  if (schedule.is_call(stage)) return;
  if (stage.product) {
    // Few threads run at once, so each must have several elements on their way.
    constexpr double kMostOperandsAtOnce = 640, kMostTasksAtOnce = 8;
    stage.tiling.most_tasks_at_once = static_cast<int>(std::bit_floor(
        static_cast<unsigned>(std::clamp(kMostOperandsAtOnce / (facts.size + 1), 1.0, kMostTasksAtOnce))));
    return;
  }
  stage.tiling = Tiler(schedule, number, facts, target).best();
}

std::optional<Tiling> tiling_by_rows(const Schedule& schedule, int number, const StageFacts& facts,
                                     const backend::Target& target) {
  return Tiler(schedule, number, facts, target).by_rows();
}

}  // namespace fuse::jit
