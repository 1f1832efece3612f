#include "jit/schedule/cost_model.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "jit/schedule/tile_groups.h"

namespace fuse::jit {
namespace {

/// The most code that may be written out again for further uses. It stands for the time to compile.
constexpr double kMaxDuplicatedCost = 256;
/// An expanded value with more uses than this is being compounded, as by a stencil loop, and is stored after
/// all.
constexpr std::size_t kMaxExpandedUses = 4;
/// A stage may grow to so many budgets before a chain of views is cut.
constexpr double kViewBudgets = 4;
/// Costs add up along every path, so they could otherwise overflow.
constexpr double kCostCeiling = 1e9;

/// Each result in a loop takes three registers for its compensated sum.
constexpr double kMostInOneLoop = 4;
/// From `multigrid`.
constexpr int kMergedRepeatsCost = 3 * kLoadCost;

/// So many values of each output fit in a lane's registers.
constexpr std::int64_t kMaxUnrolledElements = 64;

double elements_of(const Vertex& vertex) { return static_cast<double>(vertex.shape.elements()); }

/// Whether the two differ only along short axes.
bool differ_in_short_axes(const Shape& a, const Shape& b) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (a[axis] != b[axis] && std::max(a[axis], b[axis]) > kMaxUnrolledExtent) return false;
  return true;
}

double width_of(const Shape& shape) {
  return static_cast<double>(shape.elements()) / static_cast<double>(without_short_axes(shape).elements());
}

/// Whether the vertex is a view that only shifts or flips the axes that a lane could unroll.
bool moves_along_short_axes(const Vertex& vertex) {
  const auto* const map = vertex.as<View>();
  if (map == nullptr || map->source != View().source) return false;
  const Shape outer = without_short_axes(vertex.shape);
  Axes moved;
  for (int axis = 0; axis < kMaxRank; ++axis)
    moved[axis] = vertex.shape[axis] > 1 && (map->offset[axis] != 0 || map->step[axis] != 1);
  return moved.any() && (moved & ~unrolled_axes(vertex.shape, outer)).none();
}

/// Whether the vertex merges an axis with one along which elements repeat. Each element then takes a
/// division, and lanes must be picked apart.
bool merges_repeats(const Graph& graph, const Vertex& vertex) {
  if (vertex.as<Reshape>() == nullptr) return false;
  const Vertex& input = graph[vertex.inputs[0]];
  return input.as<View>() != nullptr && graph[input.inputs[0]].shape.elements() < input.shape.elements();
}

bool is_sliver(const Graph& graph, const Vertex& vertex) {
  return vertex.as<View>() != nullptr &&
         graph[vertex.inputs[0]].shape.elements() >= kSliversInWhole * vertex.shape.elements();
}

int fast_axis_in_memory(const Vertex& vertex) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (vertex.strides[axis] == 1 && vertex.shape[axis] > 1) return axis;
  return vertex.shape.first_axis();
}

}  // namespace

Shape without_short_axes(const Shape& shape) {
  std::array<int, kMaxRank> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](int axis) { return std::pair(shape[axis], axis); });
  Shape outer = shape;
  for (const int axis : axes) {
    const std::int64_t left = outer.with(axis, 1).elements();
    if (shape[axis] > kMaxUnrolledExtent || left < kFewLanes ||
        shape.elements() / left > kMaxUnrolledElements)
      break;
    outer[axis] = 1;
  }
  return outer;
}

CostModel::CostModel(const Graph& graph, const backend::Target& target, Schedule& schedule)
    : target_(target), graph_(schedule.graph), placements_(schedule.placements) {
  for (int index = 0; index < graph.size(); ++index) {
    if (graph[index].as<View>() == nullptr) continue;
    bool& stays_in_lane = viewed_.try_emplace(graph[graph[index].inputs[0]].entry, true).first->second;
    stays_in_lane = stays_in_lane && moves_along_short_axes(graph[index]);
    if (is_sliver(graph, graph[index])) ++slivers_[graph[graph[index].inputs[0]].entry];
  }
  look_ahead(graph);
  std::vector<int> moved;
  for (int index = 0; index < graph.size(); ++index) {
    Vertex vertex = graph[index];
    for (int& input : vertex.inputs)
      if (input != Vertex::kNone) input = moved[input];
    Method method = vertex.as<Reduce>() != nullptr ? plan_reduction(vertex) : Method::None;
    // At a position that only the data gives, every part of the update would be computed anyway.
    if (const auto* gather = vertex.as<Gather>()) {
      const Vertex& source = graph_[vertex.inputs[0]];
      if (source.as<Update>() != nullptr && !source.wanted &&
          without_short_axes(source.shape)[gather->axis] == 1)
        method = Method::Unrolled;
    }
    moved.push_back(add(std::move(vertex), method));
  }
}

int CostModel::add(Vertex vertex, Method method) {
  estimates_.push_back(estimate(vertex, method));
  placements_.push_back({.method = method});
  return graph_.add(std::move(vertex));
}

bool CostModel::is_sure_to_be_stored(int index) const {
  const Vertex& vertex = graph_[index];
  return vertex.wanted || vertex.is_chunked() || placements_[index].method == Method::Sweep ||
         vertex.as<Call>() != nullptr || overwrites_input(vertex.operation);
}

/// The cost of an element of `input` to a user that reads each one `repeats` times.
double CostModel::cost_to_user(int input, double repeats) const {
  const double cost = estimates_[input].cost;
  return is_sure_to_be_stored(input) || (repeats - 1) * (cost - kLoadCost) > target_.store_cost ? kLoadCost
                                                                                                : cost;
}

double CostModel::private_cost_of(int input) const {
  const Vertex& vertex = graph_[input];
  return vertex.has_several_users && !vertex.expanded
             ? kLoadCost
             : std::min(cost_to_user(input, 1), estimates_[input].private_cost);
}

Estimate CostModel::estimate(const Vertex& vertex, Method method) const {
  const bool elementwise = vertex.as<Elementwise>() != nullptr || vertex.as<Update>() != nullptr;
  const bool fills_memory = vertex.as<Call>() != nullptr || overwrites_input(vertex.operation);
  Estimate own;
  own.cost = own.step_cost = own.private_cost =
      merges_repeats(graph_, vertex) ? kMergedRepeatsCost : cost_of(vertex.operation);
  own.step_calls = elementwise && own.cost >= kMathsCost;
  own.fast_axis = fast_axis_in_memory(vertex);
  own.streams = vertex.as<Stored>() != nullptr || vertex.is_chunked() || fills_memory;
  estimate_sharing(vertex, method, own);
  if (vertex.as<Call>() != nullptr) own.results = std::uint64_t{1} << graph_.size() % 64;
  if (fills_memory) return own;

  double dominant = 0;
  for (const int input : vertex.operands()) {
    const Vertex& source = graph_[input];
    const Estimate& from = estimates_[input];
    const double repeats = elements_of(vertex) / elements_of(source);
    // A broadcast operand is mostly computed outside the loop that repeats it.
    const double cost = std::min(cost_to_user(input, repeats), elementwise && repeats > 1 ? 1 : kCostCeiling);
    const bool is_viewed = viewed_.contains(source.entry);
    own.cost += cost;
    own.step_cost += std::min<double>(cost, is_viewed ? kLoadCost : from.step_cost);
    own.private_cost += std::min(cost, private_cost_of(input));
    if (elementwise && repeats == 1 && !source.wanted) own.results |= from.results;
    own.step_calls |= from.step_calls && !is_viewed;
    own.streams = own.streams || ((from.streams || (source.expanded && source.wanted)) && repeats <= 1);
    own.is_crosswise |= from.is_crosswise && !is_sure_to_be_stored(input);
    own.level = std::max(own.level, from.level);
    if (vertex.as<Elementwise>() != nullptr && repeats == 1 && from.sweep >= 0) own.sweep = from.sweep;
    if (const double weight = (source.expanded ? 0.5 : 1) / repeats; weight > dominant) {
      dominant = weight;
      own.fast_axis = fast_axis_through(vertex, input);
    }
  }
  if (vertex.as<Reduce>() != nullptr) {
    const auto terms = static_cast<double>(graph_.terms_of(vertex));
    own.cost *= terms;
    own.step_cost *= terms;
    own.private_cost *= terms;
    if (method != Method::Unrolled) ++own.level;
    if (method == Method::Sweep) own.sweep = graph_.size();
    if (vertex.is_chunked()) own.fast_axis = fast_axis_in_memory(vertex);
  }
  own.is_crosswise |= has_crosswise_operands(vertex);
  own.cost = std::min(own.cost, kCostCeiling);
  return own;
}

bool CostModel::has_crosswise_operands(const Vertex& vertex) const {
  if (vertex.as<Elementwise>() == nullptr) return false;
  std::set<int> axes;
  for (const int input : vertex.inputs)
    if (estimates_[input].streams && graph_[input].shape == vertex.shape)
      axes.insert(fast_axis_through(vertex, input));
  return axes.size() > 1;
}

/// Whether the vertex reduces terms that repeat each of their operands along a short axis.
bool CostModel::is_small_product(const Vertex& vertex) const {
  if (vertex.as<Reduce>() == nullptr) return false;
  const Vertex& terms = graph_[vertex.inputs[0]];
  return terms.as<Elementwise>() != nullptr && terms.shape[0] <= kMaxUnrolledExtent &&
         std::ranges::all_of(terms.inputs, [&](int input) {
           return graph_[input].shape.elements() < terms.shape.elements();
         });
}

/// The elements along a serial reduction's short axes take one loop, if their terms share work.
std::int64_t CostModel::results_in_one_loop(const Vertex& reduction) const {
  const int terms = reduction.inputs[0], axis = reduction.as<Reduce>()->axis;
  const double width = width_of(graph_[terms].shape);
  const bool shares = !is_sure_to_be_stored(terms) && graph_[terms].shape[axis] > kMaxUnrolledExtent &&
                      width <= kMostInOneLoop && width == width_of(reduction.shape.with(axis, 1)) &&
                      gains_by_unrolling(terms);
  return shares ? static_cast<std::int64_t>(width) : 1;
}

void CostModel::estimate_sharing(const Vertex& vertex, Method method, Estimate& own) const {
  if (vertex.inputs.empty() || vertex.as<Call>() != nullptr || method == Method::Sweep) return;
  if (method == Method::Serial) {
    if (results_in_one_loop(vertex) == 1) return;
    own.bundle_cost = estimates_[vertex.inputs[0]].bundle_cost;
    own.shared_cost = estimates_[vertex.inputs[0]].shared_cost;
    return;
  }
  const Shape& domain = graph_.domain_of(vertex);
  own.bundle_cost = cost_of(vertex.operation) *
                    width_of(vertex.as<Reduce>() != nullptr ? graph_[vertex.inputs[0]].shape : domain);
  for (const int input : vertex.operands()) {
    const Vertex& source = graph_[input];
    if (!differ_in_short_axes(domain, source.shape) || source.as<Call>() != nullptr || source.is_chunked() ||
        overwrites_input(source.operation))
      continue;
    const Estimate& from = estimates_[input];
    const bool is_repeated =
        source.shape.elements() < domain.elements() ||
        (source.has_several_users && vertex.as<View>() != nullptr && viewed_.at(source.entry)) ||
        (method == Method::Unrolled && vertex.as<Gather>() != nullptr);
    own.bundle_cost += from.bundle_cost;
    own.shared_cost += is_repeated ? from.bundle_cost : from.shared_cost;
  }
  // A CPU's lanes would otherwise pick the operands of every term apart.
  if (!target_.has_teams() && method == Method::Unrolled && is_small_product(vertex))
    own.shared_cost += kLoadCost * width_of(graph_[vertex.inputs[0]].shape);
  // Unrolled, each element reads only its own part. A part that is most of the array is read in any case.
  if (vertex.as<Update>() != nullptr) {
    const Shape& part = graph_[graph_[vertex.inputs[1]].inputs[0]].shape;
    if (differ_in_short_axes(domain, part) && 2 * part.elements() <= domain.elements())
      own.shared_cost += kLoadCost * width_of(domain);
  }
  if (const double excess = own.bundle_cost / kCostCeiling; excess > 1) {
    own.bundle_cost /= excess;
    own.shared_cost /= excess;
  }
}

int CostModel::fast_axis_through(const Vertex& user, int input) const {
  const Vertex& source = graph_[input];
  const int first = user.shape.first_axis();
  const int fast_axis =
      is_sure_to_be_stored(input) ? fast_axis_in_memory(source) : estimates_[input].fast_axis;
  if (const auto* map = user.as<View>()) {
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (user.shape[axis] > 1 && map->source[axis] == fast_axis) return axis;
    return first;
  }
  if (user.as<Reshape>() != nullptr || user.as<Gather>() != nullptr ||
      source.shape[first] != user.shape[first])
    return first;
  return source.shape[fast_axis] == user.shape[fast_axis] ? fast_axis : first;
}

bool CostModel::gains_by_unrolling(int index) const {
  // Below this share of the work, the longer code and the lost windows cost more than is saved.
  constexpr double kLeastShare = 0.1;
  const Estimate& own = estimates_[index];
  return width_of(graph_.domain_of(graph_[index])) > 1 && own.sweep < 0 &&
         own.shared_cost >= std::max(2.0 * kLoadCost, kLeastShare * own.bundle_cost);
}

/// Whether the vertex is a thin slice that large stages ask for at each of their positions, as they do for
/// the part in `u.row(0) = u.row(1)`. Its input would then seem to be needed many times over.
bool CostModel::is_repeated_sliver(int index, std::span<const Use> uses) const {
  // With more slices than borders, the input is better stored once than each of them by a launch of its own.
  constexpr int kMostBorders = 8;
  const Vertex& vertex = graph_[index];
  if (!is_sliver(graph_, vertex) || !graph_[vertex.inputs[0]].has_several_users) return false;
  const auto slivers = slivers_.find(graph_[vertex.inputs[0]].entry);
  if (slivers != slivers_.end() && slivers->second > kMostBorders) return false;
  const auto least =
      static_cast<double>(std::max(kSliversInWhole * vertex.shape.elements(), target_.concurrency));
  return std::ranges::any_of(uses, [&](const Use& use) { return use.runs >= least; });
}

bool CostModel::is_better_stored(int index, std::span<const Use> uses, double fullness) const {
  const Vertex& vertex = graph_[index];
  const double most_fullness = vertex.expanded ? 4 : 1;
  if (vertex.as<Stored>() != nullptr) return false;
  // A view costs no arithmetic, but it takes arguments, and a kernel has room for only so many.
  if (cost_of(vertex.operation) == 0 && !is_repeated_sliver(index, uses))
    return vertex.as<View>() != nullptr && !graph_[vertex.inputs[0]].inputs.empty() &&
           fullness > kViewBudgets * most_fullness;
  const double excess = std::max(estimates_[index].cost - kLoadCost, 0.0);
  if (fullness > most_fullness && excess > kLoadCost) return true;

  std::set<std::pair<int, int>> places;
  std::set<int> stages;
  double iterations = 0;
  for (const Use& use : uses) {
    stages.insert(use.stage);
    places.emplace(use.stage, use.outer_path);
    iterations += use.iterations();
  }
  const double wasted = (iterations / elements_of(vertex) - 1) * excess;
  // Memory for a broadcast is worth finding only if each use repeats it many times. A cheap one takes less to
  // compute in each of many kernels than to read there, unless a cache holds it.
  const bool is_cheaper_than_reading = target_.outer_cache_bytes == 0 &&
                                       2 * estimates_[index].cost <= target_.store_cost &&
                                       uses.size() <= kMaxExpandedUses * stages.size();
  if (vertex.expanded && (uses.size() <= kMaxExpandedUses || is_cheaper_than_reading))
    return iterations > 4 * static_cast<double>(uses.size()) * elements_of(vertex) &&
           wasted > 4 * target_.store_cost && wasted * elements_of(vertex) > target_.launch_cost &&
           vertex.shape.elements() <= Node::kMostExpandedElements;
  // A running total of calls' results would keep them all in memory, and read them all again in each kernel.
  if (stages.size() > 1 && std::popcount(estimates_[index].results) > 1) return true;
  const auto further_places = static_cast<double>(places.size() - 1);
  if (further_places * excess > kMaxDuplicatedCost) return true;
  // Each place repeats what the elements along the short axes share, however few of them it needs.
  if (gains_by_unrolling(index) &&
      further_places * estimates_[index].shared_cost > target_.store_cost * width_of(vertex.shape))
    return true;
  const bool written_once = uses.size() == 1 && uses.front().spread == 1;
  return wasted > target_.store_cost && (!written_once || wasted * elements_of(vertex) > target_.launch_cost);
}

bool CostModel::is_better_in_tile(int index, std::span<const Use> uses, const Stage& stage) const {
  const Vertex& vertex = graph_[index];
  const int axis = stage.row_axis.value_or(Stage::kNoAxis);
  const auto is_in_row = [&](const Use& use) {
    return use.stage == uses.front().stage && use.direct && (use.path == 0 || use.sweep_axis == axis);
  };
  return uses.size() > 1 && axis != Stage::kNoAxis && vertex.shape == stage.shape &&
         vertex.as<Elementwise>() != nullptr && estimates_[index].step_calls &&
         std::ranges::all_of(uses, is_in_row) &&
         fills_cached_tiles(stage.shape, stage.shape.with(axis, 1), target_);
}

bool CostModel::is_badly_spread(int index, const Use& use, const Stage& stage, bool is_used_elsewhere) const {
  // A thread does about this much, one step after the other, in the time of a launch.
  constexpr double kWorkInLaunch = 1000;
  // With more than one in so many of the threads that it could run, a GPU is busy enough to save the memory.
  constexpr double kFewThreadsShare = 64;
  const Vertex& vertex = graph_[index];
  if (!target_.has_teams()) return false;
  const auto concurrency = static_cast<double>(target_.concurrency);
  if (stage.product && placements_[index].method == Method::Serial)
    return vertex.shape.elements() <= stage.shape.elements();
  // A block can deal out one short column to each thread, but not many.
  if (reduces_short_columns(index) && vertex.shape.elements() > stage.shape.elements()) return true;
  // A team that only reduces can read both ways, though not as fast as a kernel that transposes.
  if (use.sweep_axis != Stage::kNoAxis)
    return (stage.row_axis != Stage::kNoAxis || is_used_elsewhere) && has_crosswise_operands(vertex) &&
           elements_of(vertex) >= concurrency && !vertex.expanded;
  const auto threads = static_cast<double>(stage.shape.elements());
  if (vertex.as<Reduce>() == nullptr || threads * kFewThreadsShare > concurrency) return false;
  const double cost = estimates_[index].cost;
  const double where_used = use.iterations() / threads * cost;
  const double alone = std::max(elements_of(vertex) / concurrency, 1.0) * (cost + target_.store_cost);
  return where_used > 4 * alone + kWorkInLaunch && vertex.shape.elements() <= Node::kMostExpandedElements;
}

/// Where there is a cache, the two take turns on tiles instead. A costly stencil needs a tiling of its own
/// (`gas_dynamics`).
bool CostModel::may_write_in_passing(int index, int reduction) const {
  constexpr std::int64_t kShortestRow = 256;
  if (target_.inner_cache_bytes > 0 || placements_[reduction].method != Method::Sweep) return false;
  const Vertex& vertex = graph_[index];
  const Shape& terms = graph_[graph_[reduction].inputs[0]].shape;
  const int axis = graph_[reduction].as<Reduce>()->axis;
  const Estimate& own = estimates_[index];
  const bool follows_memory = axis == terms.first_axis() && own.fast_axis == vertex.shape.first_axis() &&
                              !own.is_crosswise && vertex.strides == vertex.shape.dense_strides();
  // A reduction of the same level might share the sweep, and have no result until that ends.
  const bool is_known_in_time = own.sweep < 0 && own.level < estimates_[reduction].level;
  return vertex.keeps_positions() && follows_memory && terms[axis] >= kShortestRow &&
         vertex.shape.elements() == terms.elements() && terms.elements() >= target_.concurrency &&
         is_known_in_time && !gains_by_unrolling(index) && own.cost <= 2 * target_.store_cost;
}

/// Only its own step of a chain counts here. The one before is judged in turn, by its wider window.
bool CostModel::is_cheap_in_window(int index, const Window& window, const Shape& stage) const {
  const Estimate& own = estimates_[index];
  // A GPU thread's lanes are scalars, so its compiler finds what they share, but for functions that branch.
  const int lanes = target_.has_teams() && !own.step_calls && stage[0] % ir::kPack == 0 ? ir::kPack : 1;
  const double excess = own.step_cost - kLoadCost;
  return (window.reads_per_position(1, 1) - 1) * excess <= kMaxDuplicatedCost &&
         (window.reads_per_position(lanes, kWindowRows) - 1) * excess <= target_.store_cost;
}

}  // namespace fuse::jit
