#include "jit/schedule/reach.h"

#include <algorithm>

namespace fuse::jit {
namespace {

/// Widens `reach` by what `border` does to positions outside [0, extent), and returns whether it stays
/// bounded.
bool cross_border(Reach& reach, int axis, Border border, std::int64_t extent, std::int64_t rows) {
  std::int64_t &low = reach.low[axis], &high = reach.high[axis];
  if (border == Border::Inside || (!reach.wraps[axis] && low >= 0 && rows + high <= extent)) return true;
  if (border == Border::Wrap) {
    reach.wraps.set(axis);
    return extent == rows;
  }
  if (border == Border::Zero || border == Border::Clamp)
    std::tie(low, high) = std::pair(std::min(low, extent - rows), std::max<std::int64_t>(high, 0));
  else
    std::tie(low, high) = std::pair(std::min(low, 2 * (extent - rows) - high), std::max(high, -low));
  return !reach.wraps[axis];
}

std::optional<Reach> reach_through_view(const Vertex& view, const Shape& input, const Shape& rows,
                                        PastZero past_zero, Reach reach) {
  const View& map = *view.as<View>();
  for (int axis = 0; axis < kMaxRank; ++axis) {
    const int source = map.source[axis];
    if (rows[axis] > 1 && (source != axis || map.step[axis] != 1)) return std::nullopt;
    if (rows[axis] > 1 || rows[source] == 1) continue;
    // A window's own axis runs along the rows.
    const std::int64_t span = map.step[axis] * (view.shape[axis] - 1);
    (span < 0 ? reach.low : reach.high)[source] += span;
  }
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (rows[axis] == 1) continue;
    reach.low[axis] += map.offset[axis];
    reach.high[axis] += map.offset[axis];
    const Border border = map.border[axis];
    if (border == Border::Zero && past_zero == PastZero::Ignored) continue;
    if (border != Border::Inside && border != Border::Wrap) reach.turns_back.set(axis);
    if (!cross_border(reach, axis, border, input[axis], rows[axis])) return std::nullopt;
  }
  return reach;
}

/// \param operand Its place among the user's inputs.
std::optional<Reach> reach_through(const Graph& graph, const Vertex& user, std::ptrdiff_t operand,
                                   const Shape& rows, PastZero past_zero, const Reach& reach) {
  const Shape& input = graph[user.inputs[operand]].shape;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (rows[axis] > 1 && input[axis] == 1) return std::nullopt;
  if (user.as<View>() != nullptr) return reach_through_view(user, input, rows, past_zero, reach);
  const auto* const gather = user.as<Gather>();
  const bool keeps_rows = user.keeps_positions() || (user.as<Reduce>() != nullptr && !user.is_chunked()) ||
                          (gather != nullptr && (operand == 1 || rows[gather->axis] == 1));
  return keeps_rows ? std::optional(reach) : std::nullopt;
}

std::optional<Reach> joined(std::optional<Reach> a, const std::optional<Reach>& b) {
  if (!a || !b) return std::nullopt;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    a->low[axis] = std::min(a->low[axis], b->low[axis]);
    a->high[axis] = std::max(a->high[axis], b->high[axis]);
  }
  a->wraps |= b->wraps;
  a->turns_back |= b->turns_back;
  return a;
}

}  // namespace

std::map<int, std::optional<Reach>> loads_of(const Schedule& schedule, int number, const Shape& rows,
                                             PastZero past_zero) {
  const Graph& graph = schedule.graph;
  std::map<int, std::optional<Reach>> waiting, loads;
  for (const int output : schedule.stages[number].outputs) waiting[output] = Reach();
  while (!waiting.empty()) {
    // All users of the last vertex have been seen.
    auto last = waiting.extract(std::prev(waiting.end()));
    if (schedule.is_loaded(last.key(), number)) {
      loads.insert(std::move(last));
      continue;
    }
    const Vertex& user = graph[last.key()];
    const std::optional<Reach>& own = last.mapped();
    for (const int& input : user.inputs) {
      if (input == Vertex::kNone) continue;
      const std::optional<Reach> reach =
          own ? reach_through(graph, user, &input - user.inputs.data(), rows, past_zero, *own) : std::nullopt;
      if (const auto [known, is_new] = waiting.try_emplace(input, reach); !is_new)
        known->second = joined(known->second, reach);
    }
  }
  return loads;
}

}  // namespace fuse::jit
