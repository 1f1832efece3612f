// The part of CostModel that chooses how each reduction runs.
#include <algorithm>

#include "jit/schedule/accesses.h"
#include "jit/schedule/cost_model.h"

namespace fuse::jit {
namespace {

constexpr double kMaxUnrolledCost = 512;
constexpr std::int64_t kMinSerialChunk = 32, kMaxSerialChunk = 1024;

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

/// Makes `vertex` the last level of its reduction, and adds any others.
Method CostModel::plan_reduction(Vertex& vertex) {
  // Unrolled, the terms may bring the code of values that others use too. A small array would not repay that.
  constexpr std::int64_t kFewTerms = 4096;
  const int terms = vertex.inputs[0];
  const std::int64_t extent = graph_[terms].shape[vertex.as<Reduce>()->axis];
  const double cost =
      graph_[terms].shape.elements() < kFewTerms ? cost_to_user(terms, 1) : private_cost_of(terms);
  if (extent <= kMaxUnrolledExtent && static_cast<double>(extent) * cost <= kMaxUnrolledCost)
    return Method::Unrolled;
  for (;;) {
    const auto [method, chunk] = method_and_chunk(vertex);
    if (chunk == 0) return method;
    std::ranges::copy(split(vertex, method, chunk), vertex.inputs.begin());
  }
}

/// Whether lanes should lie along the terms of one result, and not across the results.
bool CostModel::is_better_swept(const Vertex& reduction) const {
  // Where the results lie side by side in memory, lanes would rather idle than each read another part of it.
  constexpr std::int64_t kFewestLanesAcross = 6;
  const Shape& terms = graph_[reduction.inputs[0]].shape;
  const Estimate& input = estimates_[reduction.inputs[0]];
  const int axis = reduction.as<Reduce>()->axis;
  const bool follows_memory = input.streams && !input.is_crosswise && terms[input.fast_axis] > 1 &&
                              (!target_.has_teams() || terms.elements() >= target_.concurrency);
  if (reduction.shape.elements() <
      (follows_memory && axis != input.fast_axis ? kFewestLanesAcross : kFewLanes))
    return true;
  if (axis != input.fast_axis) return fits_rows_side_by_side(reduction);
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
  if (is_better_swept(reduction)) return {Method::Sweep, extent > ir::kLongestRow ? ir::kLongestRow : 0};
  std::int64_t chunk = std::clamp(terms.elements() / target_.concurrency, kMinSerialChunk, kMaxSerialChunk);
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
    if (method == Method::Serial) partial.strides = shape.strides_with_slowest(reduce.axis);
    partials.push_back(add(std::move(partial), method));
  }
  return partials;
}

}  // namespace fuse::jit
