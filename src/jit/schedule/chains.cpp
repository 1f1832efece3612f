#include "jit/schedule/chains.h"

#include <algorithm>

#include "jit/schedule/reach.h"
#include "jit/schedule/timing.h"

namespace fuse::jit {
namespace {

constexpr int kMostPhases = 16;
/// The elements along short axes that each position may have.
constexpr std::int64_t kMostPlanes = 4;
/// The stages of a chain differ by no more along any axis, as those of a staggered grid or an interior do.
constexpr std::int64_t kWidestMargin = 16;

/// The boxes to try, for stencils over two axes and over three. The larger ones lose less to their halos.
const std::array kFlatBoxes{Shape(64, 32), Shape(64, 24), Shape(64, 16), Shape(32, 16)};
const std::array kDeepBoxes{Shape(32, 8, 8), Shape(32, 8, 6), Shape(32, 8, 4)};

/// `shape` without its planes, if it is large and long enough along the other axes for boxes to cover.
std::optional<Shape> grid_of(const Shape& shape, const backend::Target& target) {
  constexpr std::int64_t kShortestFirst = 64, kShortestSecond = 32;
  const Shape grid(shape[0], shape[1], shape[2] > kMostPlanes ? shape[2] : 1);
  const bool suits = grid[0] >= kShortestFirst && grid[1] >= kShortestSecond &&
                     shape.elements() <= kMostPlanes * grid.elements() &&
                     shape.elements() >= target.concurrency;
  return suits ? std::optional(grid) : std::nullopt;
}

/// Bounds on the offsets from a block's core at which something is needed.
struct Halo {
  PerAxis low{}, high{};

  void include(const Halo& other) {
    for (int axis = 0; axis < Chain::kAxes; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  Halo moved_by(const Reach& reach) const {
    Halo moved = *this;
    for (int axis = 0; axis < Chain::kAxes; ++axis) {
      moved.low[axis] += reach.low[axis];
      moved.high[axis] += reach.high[axis];
    }
    return moved;
  }
};

class Chainer {
 public:
  Chainer(const Schedule& schedule, const backend::Target& target)
      : schedule_(schedule), graph_(schedule.graph), target_(target) {
    // A block computes nonsense in parts of its halo, which such a check would report.
    bool may_chain = target.max_team == ir::kGpuBlock;
    for (int index = 0; index < graph_.size(); ++index)
      may_chain &= graph_[index].as<CheckIndex>() == nullptr;
    for (int number = 0; number < std::ssize(schedule.stages); ++number) {
      const std::optional<Shape> grid = may_chain ? grid_of_stage(schedule.stages[number]) : std::nullopt;
      may_join_.push_back(grid.has_value());
      grids_.push_back(grid.value_or(Shape()));
      loads_.push_back(loads_of(schedule, number, grids_.back(), PastZero::Ignored));
      for (const auto& [index, reach] : loads_.back()) last_reader_[index] = number;
    }
  }

  /// Whether stage `number` has nearly the grid of those from `first` on, and reads their results only
  /// nearby.
  bool continues(int first, int number) const {
    if (number >= std::ssize(grids_) || number - first >= kMostPhases || !may_join_[first] ||
        !may_join_[number])
      return false;
    for (int axis = 0; axis < Chain::kAxes; ++axis)
      if (const std::int64_t a = grids_[first][axis], b = grids_[number][axis];
          std::abs(a - b) > kWidestMargin || (a == 1) != (b == 1))
        return false;
    return std::ranges::all_of(loads_[number], [&](const auto& load) {
      return load.second || schedule_.placements[load.first].stage < first;
    });
  }

  /// The stages in [first, end) as a chain, unless their halos or their values are too much for a block.
  std::optional<Chain> chain(int first, int end) const {
    Chain chain;
    std::vector<Halo> halos;
    if (!find_halos(first, end, chain, halos)) return std::nullopt;
    PerAxis widest{};
    for (int number = first; number < end; ++number) {
      Chain::Phase& phase =
          chain.phases.emplace_back(Chain::Phase{grids_[number], schedule_.stages[number].outputs});
      phase.low = halos[number - first].low;
      for (int axis = 0; axis < Chain::kAxes; ++axis) {
        phase.margin[axis] = halos[number - first].high[axis] - phase.low[axis];
        widest[axis] = std::max(widest[axis], phase.margin[axis]);
        chain.grid[axis] = std::max(chain.grid[axis], phase.grid[axis]);
      }
    }
    if (widest == PerAxis()) return std::nullopt;
    const auto is_off_plane = [](const Halo& halo) { return halo.low[2] != 0 || halo.high[2] != 0; };
    for (const Shape& box : std::ranges::any_of(halos, is_off_plane) ? std::span<const Shape>(kDeepBoxes)
                                                                     : std::span<const Shape>(kFlatBoxes)) {
      chain.box = chain.core = box;
      for (int axis = 0; axis < Chain::kAxes; ++axis) {
        chain.core[axis] -= widest[axis];
        if (2 * chain.core[axis] < box[axis]) return std::nullopt;
      }
      place_in_tile(first, end, chain);
      if (chain.tile_bytes <= target_.tile_bytes) return chain;
    }
    return std::nullopt;
  }

  bool is_needed_after(int index, int end) const {
    const auto reader = last_reader_.find(index);
    return graph_[index].wanted || (reader != last_reader_.end() && reader->second >= end);
  }

  double time_alone(int number, const StageFacts& facts) const {
    // A thread that takes whole packs loads them at once, and its lanes share a stencil's values (`heat`).
    constexpr double kShareInPacks = 0.6;
    const Stage& stage = schedule_.stages[number];
    const double saving =
        stage.tiling.rows > 1 ? facts.saving_by_rows * static_cast<double>(stage.shape.elements()) : 0;
    return time_of(number, number + 1, (stage.work - saving) * (stage.tiling.team > 1 ? kShareInPacks : 1));
  }

  double time_of(int first, const Chain& chain) const {
    // Shared memory is nearer than the loads that `Stage::work` counts, but each phase must find its place.
    constexpr double kShareOfWork = 0.7, kWorkOfPhase = 6;
    // Its threads wait at barriers, and move scraps of cache lines (`heat`, `solidification`).
    constexpr double kSlowness = 1.2;
    double work = 0;
    for (int number = first; const Chain::Phase& phase : chain.phases) {
      const auto positions = static_cast<double>(phase.grid.elements());
      work += (kShareOfWork * schedule_.stages[number++].work + kWorkOfPhase * positions) *
              static_cast<double>(chain.turns(phase) * ir::kGpuBlock) /
              static_cast<double>(chain.core.elements());
    }
    return kSlowness * time_of(first, first + static_cast<int>(chain.phases.size()), work);
  }

 private:
  std::optional<Shape> grid_of_stage(const Stage& stage) const {
    const Vertex& front = graph_[stage.outputs.front()];
    if (schedule_.is_call(stage) || stage.product || overwrites_input(front.operation) ||
        front.is_chunked() || stage.row_axis)
      return std::nullopt;
    const std::optional<Shape> grid = grid_of(front.shape, target_);
    const auto is_alike = [&](int output) {
      return grid_of(graph_[output].shape, target_) == grid && graph_[output].strides[0] == 1;
    };
    return std::ranges::all_of(stage.outputs, is_alike) && stage.tiling.transposed_axes == 0 ? grid
                                                                                             : std::nullopt;
  }

  /// Returns false if there is an axis on which halos would have to go round the ends, but cannot.
  bool find_halos(int first, int end, Chain& chain, std::vector<Halo>& halos) const {
    std::vector<std::optional<Halo>> found(end - first);
    const auto need = [&](int number, const Halo& halo) {
      std::optional<Halo>& known = found[number - first];
      if (!known) known = halo;
      known->include(halo);
    };
    Axes cannot_wrap;
    halos.resize(end - first);
    for (int number = end - 1; number >= first; --number) {
      const auto is_kept = [&](int output) { return is_needed_after(output, end); };
      if (std::ranges::any_of(schedule_.stages[number].outputs, is_kept)) need(number, Halo());
      const Halo& own = halos[number - first] = found[number - first].value_or(Halo());
      for (const auto& [index, reach] : loads_[number]) {
        const int maker = schedule_.placements[index].stage;
        if (maker < first || !reach) continue;
        need(maker, own.moved_by(*reach));
        chain.wraps |= reach->wraps;
        cannot_wrap |= reach->turns_back;
      }
      for (int axis = 0; axis < Chain::kAxes; ++axis)
        if (grids_[number][axis] != grids_[first][axis]) cannot_wrap.set(axis);
    }
    return (chain.wraps & cannot_wrap).none();
  }

  /// Gives each value that a later phase reads the first room that is free for as long as it is needed.
  void place_in_tile(int first, int end, Chain& chain) const {
    std::map<int, std::pair<std::int64_t, int>> ends;  // Of each value: in the tile, and among the stages.
    std::map<std::int64_t, int> taken;                 // The values in the tile, by their starts.
    // The threads at the far end of a box read past it.
    const PerAxis strides = chain.box.dense_strides();
    std::int64_t overhang = 0;
    for (int axis = 0; axis < Chain::kAxes; ++axis)
      overhang += (chain.box[axis] - chain.core[axis]) * strides[axis];
    chain.starts.clear();
    chain.tile_bytes = 0;
    for (int number = first; number < end; ++number) {
      std::erase_if(taken, [&](const auto& room) { return ends.at(room.second).second < number; });
      for (const int index : schedule_.stages[number].outputs) {
        int last = end - 1;
        while (last > number && !loads_[last].contains(index)) --last;
        if (last == number) continue;
        const Vertex& value = graph_[index];
        const int width = std::max(size_of(value.type), 4);
        const std::int64_t bytes =
            value.shape.elements() / grids_[number].elements() * chain.box.elements() * width;
        std::int64_t start = 0;
        for (auto room = taken.begin(); room != taken.end() && start + bytes > room->first; ++room)
          start = ends.at(room->second).first;
        chain.starts[index] = start;
        ends[index] = {start + bytes, last};
        taken[start] = index;
        chain.tile_bytes = std::max(chain.tile_bytes, start + bytes + overhang * std::min(width, 8));
      }
    }
  }

  /// For one kernel that does the stages in [first, end). Its arithmetic mostly overlaps with its traffic.
  double time_of(int first, int end, double work) const {
    // Only some of its phases have loads on their way (`fdtd`).
    constexpr double kTrafficOfChain = 1.3;
    std::set<int> values;
    for (int number = first; number < end; ++number) {
      for (const auto& [index, reach] : loads_[number])
        if (schedule_.placements[index].stage < first) values.insert(index);
      for (const int index : schedule_.stages[number].outputs)
        if (is_needed_after(index, end)) values.insert(index);
    }
    return kernel_time(traffic_of(graph_, values, target_) * (end > first + 1 ? kTrafficOfChain : 1), work,
                       target_);
  }

  const Schedule& schedule_;
  const Graph& graph_;
  const backend::Target& target_;
  std::vector<bool> may_join_;
  std::vector<Shape> grids_;  ///< For each stage that may join a chain.
  std::vector<std::map<int, std::optional<Reach>>> loads_;
  std::map<int, int> last_reader_;
};

struct Choice {
  std::optional<Chain> chain;
  double time = 0;
};

/// The chain from stage `first` on that saves the largest share of its stages' time, if any saves enough. A
/// loop's steps thus come to the same chains again and again.
Choice best_chain(const Chainer& chainer, int first, std::span<const StageFacts> facts, double budget) {
  // A longer one takes longer to compile.
  constexpr double kLeastGain = 0.97;
  Choice best{std::nullopt, chainer.time_alone(first, facts[first])};
  double apart = best.time, size = facts[first].size, share_to_beat = 1;
  for (int last = first + 1; chainer.continues(first, last) && (size += facts[last].size) <= 2 * budget;
       ++last) {
    apart += chainer.time_alone(last, facts[last]);
    std::optional<Chain> chain = chainer.chain(first, last + 1);
    const double time = chain ? chainer.time_of(first, *chain) : apart;
    if (!chain || time >= share_to_beat * apart) continue;
    share_to_beat = kLeastGain * time / apart;
    best = {std::move(chain), time};
  }
  return best;
}

}  // namespace

bool may_form_chains(const Schedule& schedule, std::span<const StageFacts> facts,
                     const backend::Target& target) {
  for (std::size_t number = 0; number < facts.size() && target.has_teams(); ++number)
    if (facts[number].reads_neighbours &&
        grid_of(schedule.graph[schedule.stages[number].outputs.front()].shape, target))
      return true;
  return false;
}

double form_chains(Schedule& schedule, std::vector<StageFacts>& facts, const backend::Target& target,
                   double budget) {
  const Chainer chainer(schedule, target);
  std::vector<Stage> stages;
  std::vector<StageFacts> kept_facts;
  std::vector<int> moved;
  double total = 0;
  for (int first = 0; first < std::ssize(schedule.stages); first = static_cast<int>(moved.size())) {
    auto [chain, time] = best_chain(chainer, first, facts, budget);
    total += time;
    const int end = first + (chain ? static_cast<int>(chain->phases.size()) : 1);
    moved.resize(end, static_cast<int>(stages.size()));
    kept_facts.push_back(facts[first]);
    if (!chain) {
      stages.push_back(schedule.stages[first]);
      continue;
    }
    Stage& whole = stages.emplace_back(Stage{.shape = chain->grid, .outputs = {}, .chain = std::move(chain)});
    for (const Stage& part : std::span(schedule.stages).subspan(first, end - first)) {
      whole.work += part.work;
      for (const int index : part.outputs)
        if (chainer.is_needed_after(index, end)) whole.outputs.push_back(index);
    }
  }
  schedule.stages = std::move(stages);
  facts = std::move(kept_facts);
  for (Placement& placement : schedule.placements)
    if (placement.stage >= 0) placement.stage = moved[placement.stage];
  return total;
}

}  // namespace fuse::jit
