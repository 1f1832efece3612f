// The part of CostModel that chooses how each reduction runs.
#include <algorithm>
#include <bit>

#include "jit/schedule/accesses.h"
#include "jit/schedule/cost_model.h"

namespace fuse::jit {
namespace {

constexpr double kMaxUnrolledCost = 512;
constexpr std::int64_t kMinSerialChunk = 32, kMaxSerialChunk = 1024;

/// A GPU needs about a thousand blocks to be busy.
std::int64_t swept_chunk(std::int64_t terms, const backend::Target& target) {
  constexpr std::int64_t kShortest = 2048;
  if (!target.has_teams()) return ir::kLongestRow;
  const std::uint64_t share = terms / (target.concurrency / (ir::kGpuBlock * ir::kPack));
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(std::bit_floor(share)), kShortest,
                                  ir::kLongestRow);
}

}  // namespace

/// Whether the vertex is an unrolled reduction of a large array along its order in memory, by columns that
/// are too long for a GPU's thread to read as it pleases.
bool CostModel::reduces_short_columns(int index) const {
  const Vertex& vertex = graph_[index];
  if (vertex.as<Reduce>() == nullptr || placements_[index].method != Method::Unrolled) return false;
  const Estimate& input = estimates_[vertex.inputs[0]];
  const Shape& terms = graph_[vertex.inputs[0]].shape;
  return input.streams && vertex.as<Reduce>()->axis == input.fast_axis &&
         terms[input.fast_axis] >= kFewLanes / 2 && terms.elements() >= target_.concurrency;
}

/// Whether the terms are made from far smaller arrays, each of which has one element or a consecutive run for
/// neighbouring results, as in a sum over all pairs. A GPU's threads that each loop over their own terms
/// then have nothing to combine. A CPU combines its lanes cheaply.
bool CostModel::shares_terms_across_results(const Vertex& reduction) const {
  constexpr std::int64_t kFewestResults = 256;
  const int terms = reduction.inputs[0], axis = reduction.as<Reduce>()->axis,
            across = reduction.shape.first_axis();
  if (!target_.has_teams() || estimates_[terms].streams || reduction.shape.elements() < kFewestResults ||
      reduction.shape[across] < kFewLanes)
    return false;
  const auto is_loaded = [&](int index) {
    return graph_[index].as<Stored>() != nullptr || is_sure_to_be_stored(index);
  };
  return std::ranges::all_of(
      accesses_of(graph_, placements_, terms, is_loaded).all, [&](const MemoryAccess& access) {
        if (!access.touches_memory) return !access.shares_blocks;
        return std::abs(access.strides[across]) <= 1 && (!access.is_gathered || access.strides[axis] == 0);
      });
}

/// Whether a GPU's block can take some whole rows that lie across memory. Several reductions, and what
/// follows from them, then read those from its registers or its cache.
bool CostModel::fits_rows_side_by_side(const Vertex& reduction) const {
  // Longer rows need many neighbours to fill the device.
  constexpr std::int64_t kLongestOfFew = 320, kLongest = 1024;
  const Estimate& input = estimates_[reduction.inputs[0]];
  const std::int64_t extent = graph_[reduction.inputs[0]].shape[reduction.as<Reduce>()->axis];
  const bool are_many = reduction.shape.elements() * ir::kGpuWarp >= target_.concurrency;
  return target_.has_teams() && input.streams && !input.is_crosswise &&
         input.fast_axis == reduction.shape.first_axis() &&
         reduction.shape[input.fast_axis] >= ir::kGpuWarp && extent > kMaxUnrolledExtent &&
         extent <= (are_many ? kLongest : kLongestOfFew);
}

void CostModel::look_ahead(const Graph& graph) {
  std::vector<Axes> reduced(graph.size());
  std::vector<bool> reads_whole(graph.size());  // A dense array of its own shape.
  for (int index = 0; index < graph.size(); ++index) {
    const Vertex& vertex = graph[index];
    if (vertex.wanted) wanted_shapes_.push_back(vertex.shape);
    reads_whole[index] = vertex.as<Stored>() != nullptr && vertex.strides == vertex.shape.dense_strides();
    const auto* const reduce = vertex.as<Reduce>();
    if (reduce == nullptr && !vertex.keeps_positions()) continue;
    for (const int input : vertex.operands()) {
      reduced[index] |= reduced[input];
      if (reads_whole[input] && graph[input].shape == vertex.shape) reads_whole[index] = true;
    }
    if (reduce == nullptr) continue;
    const Shape& terms = graph[vertex.inputs[0]].shape;
    if (reads_whole[vertex.inputs[0]] && reduce->axis == terms.first_axis())
      along_memory_.emplace_back(terms, reduce->axis);
    if (reduced[index][reduce->axis]) repeated_.emplace_back(terms, reduce->axis);
    reduced[index].set(reduce->axis);
  }
}

/// Whether a lane should go through its whole row for each of several reductions, as for a mean and then a
/// variance. All but the first then find the row in a cache.
bool CostModel::repeats_in_lane(const Vertex& reduction) const {
  // Of each term: what the lanes read, and what is being fetched for their next steps.
  constexpr std::int64_t kBytesInFlight = 1536;
  // A GPU's cache is too small for the rows of all its threads, which hold them in teams instead.
  const std::int64_t longest = target_.inner_cache_bytes / kBytesInFlight;
  const Shape& terms = graph_[reduction.inputs[0]].shape;
  const int axis = reduction.as<Reduce>()->axis;
  return terms[axis] <= longest && reduction.shape.elements() * kFewLanes >= target_.concurrency &&
         std::ranges::count(repeated_, std::pair(terms, axis)) > 0;
}

/// Whether a GPU's thread gains by loading all its terms at once, from rows that lie side by side. Where the
/// rows are also written, a team does that in the same pass.
bool CostModel::holds_row_in_thread(const Vertex& reduction) const {
  const Estimate& input = estimates_[reduction.inputs[0]];
  return target_.has_teams() && input.streams && !input.is_crosswise &&
         input.fast_axis != reduction.as<Reduce>()->axis &&
         reduction.shape.elements() * kFewLanes >= target_.concurrency &&
         std::ranges::count(wanted_shapes_, graph_[reduction.inputs[0]].shape) == 0;
}

/// Whether a GPU should reduce terms that are made of two large arrays, one along their rows and one across.
/// See `kPatchTeam`. A later reduction of such an array then shares the pass.
bool CostModel::is_swept_in_patches(const Vertex& reduction) const {
  const Shape& terms = graph_[reduction.inputs[0]].shape;
  const Estimate& input = estimates_[reduction.inputs[0]];
  const bool has_company =
      std::ranges::count(in_patches_, std::tuple(terms, reduction.as<Reduce>()->axis, input.level)) > 0;
  return target_.has_teams() && (input.is_crosswise || (has_company && input.streams)) &&
         !is_sure_to_be_stored(reduction.inputs[0]) && terms.elements() >= target_.concurrency &&
         terms[reduction.as<Reduce>()->axis] >= 2 * kFewLanes && reduction.shape.elements() >= 2 * kFewLanes;
}

/// Makes `vertex` the last level of its reduction, and adds any others.
Method CostModel::plan_reduction(Vertex& vertex) {
  // Unrolled, the terms may bring the code of values that others use too. A small array would not repay that.
  constexpr std::int64_t kFewTerms = 4096;
  const int terms = vertex.inputs[0];
  const std::int64_t extent = graph_[terms].shape[vertex.as<Reduce>()->axis];
  const double cost =
      graph_[terms].shape.elements() < kFewTerms ? cost_to_user(terms, 1) : private_cost_of(terms);
  const int room = holds_row_in_thread(vertex) ? 2 : 1;
  if (extent <= room * kMaxUnrolledExtent && static_cast<double>(extent) * cost <= room * kMaxUnrolledCost)
    return Method::Unrolled;
  if (is_swept_in_patches(vertex))
    in_patches_.emplace_back(graph_[terms].shape, vertex.as<Reduce>()->axis, estimates_[terms].level);
  for (;;) {
    const auto [method, chunk] = method_and_chunk(vertex);
    if (chunk == 0) return method;
    std::ranges::copy(split(vertex, method, chunk), vertex.inputs.begin());
  }
}

/// Whether lanes should lie along the terms of one result, and not across the results.
bool CostModel::is_better_swept(const Vertex& reduction) const {
  // Where the results lie side by side in memory, lanes would rather idle than each read another part of it.
  const std::int64_t fewest_across = target_.has_teams() ? 4 : 6;
  const Shape& terms = graph_[reduction.inputs[0]].shape;
  const Estimate& input = estimates_[reduction.inputs[0]];
  const int axis = reduction.as<Reduce>()->axis;
  const bool follows_memory = input.streams && !input.is_crosswise && terms[input.fast_axis] > 1 &&
                              (!target_.has_teams() || terms.elements() >= target_.concurrency);
  if (reduction.shape.elements() < (follows_memory && axis != input.fast_axis ? fewest_across : kFewLanes))
    return true;
  // Beside another's sweep, a loop of its own would be repeated by each member of a team.
  if (!input.streams && terms[axis] >= kFewLanes && terms.elements() >= target_.concurrency &&
      std::ranges::count(along_memory_, std::pair(terms, axis)) > 0)
    return true;
  if (axis != input.fast_axis) return !repeats_in_lane(reduction) && fits_rows_side_by_side(reduction);
  // Whichever way the lanes lie, one operand is read across, and a CPU can transpose only the loads of a
  // loop.
  if (!target_.has_teams() && input.is_crosswise) return false;
  // A GPU's threads that each loop over a short row waste most of each cache line (`sum_short`).
  const std::int64_t fewest_in_memory = target_.has_teams() ? kFewLanes / 2 : kFewLanes;
  return terms[axis] >= (follows_memory ? fewest_in_memory : 2 * kFewLanes) &&
         !shares_terms_across_results(reduction);
}

/// The chunk is 0 if the reduction can run whole.
std::pair<Method, std::int64_t> CostModel::method_and_chunk(const Vertex& reduction) const {
  const Shape& terms = graph_[reduction.inputs[0]].shape;
  const Estimate& input = estimates_[reduction.inputs[0]];
  const int axis = reduction.as<Reduce>()->axis;
  const std::int64_t extent = terms[axis];
  if (is_swept_in_patches(reduction)) {
    const std::int64_t chunk =
        swept_chunk(terms.elements(), target_) / (ir::kGpuBlock / kPatchTeam) * ir::kPack;
    return {Method::Sweep, extent > 2 * chunk ? chunk : 0};
  }
  if (is_better_swept(reduction))
    return {Method::Sweep, extent > ir::kLongestRow ? swept_chunk(terms.elements(), target_) : 0};
  if (axis != input.fast_axis && repeats_in_lane(reduction)) return {Method::Serial, 0};
  std::int64_t chunk = std::clamp(terms.elements() / results_in_one_loop(reduction) / target_.concurrency,
                                  kMinSerialChunk, kMaxSerialChunk);
  // Short columns that follow each other are one stream, and a CPU interleaves the tasks of a whole
  // reduction.
  const bool is_one_stream = !target_.has_teams() && !input.is_crosswise && input.fast_axis == 0 &&
                             terms[0] > 1 && extent <= 2 * chunk &&
                             terms.elements() / terms.elements_from(axis) < kFewLanes;
  if (input.streams && (axis != input.fast_axis || (input.is_crosswise && !target_.has_teams())) &&
      !is_one_stream)
    chunk = std::min(chunk, target_.max_streams);
  return {Method::Serial, extent > 2 * chunk ? chunk : 0};
}

/// The partial results of each chunk: one vertex for each component, shared between twins.
std::vector<int> CostModel::split(const Vertex& whole, Method method, std::int64_t chunk) {
  Reduce reduce = *whole.as<Reduce>();
  std::vector<int>& partials = partials_[{reduce.fold, reduce.axis, whole.inputs}];
  if (!partials.empty()) return partials;
  const std::int64_t extent = graph_[whole.inputs[0]].shape[reduce.axis];
  const Shape shape = whole.shape.with(reduce.axis, (extent + chunk - 1) / chunk);
  reduce.chunk = chunk;
  for (const int input : whole.operands()) {
    reduce.component = static_cast<int>(partials.size());
    Vertex partial{reduce, graph_[input].type, shape, whole.inputs};
    // Neighbouring lanes hold neighbouring results of one chunk, so those lie side by side.
    if (method == Method::Serial || is_swept_in_patches(whole))
      partial.strides = shape.strides_with_slowest(reduce.axis);
    partials.push_back(add(std::move(partial), method));
  }
  return partials;
}

}  // namespace fuse::jit
