#include "jit/schedule/accesses.h"

#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace fuse::jit {
namespace {

constexpr int kSweep = kMaxRank;

/// How a vertex's position changes with each axis of the stage, and then with that of a `Sweep` reduction.
struct Movement {
  std::array<PerAxis, kMaxRank + 1> steps{};
  std::int64_t sweep_length = 0;
  bool is_in_serial_loop = false;
  bool is_reduced = false, is_gathered = false;  ///< Of the first path that reaches the vertex in this way.

  auto operator<=>(const Movement& other) const {
    return std::tie(steps, sweep_length, is_in_serial_loop) <=>
           std::tie(other.steps, other.sweep_length, other.is_in_serial_loop);
  }
};

std::int64_t distance(const PerAxis& step, const PerAxis& strides) {
  return std::inner_product(step.begin(), step.end(), strides.begin(), std::int64_t{0});
}

/// Along the outermost axis of `shape` that it is a whole number of steps on.
PerAxis step_of(std::int64_t elements, const Shape& shape) {
  const PerAxis strides = shape.dense_strides();
  PerAxis step{};
  for (int axis = kMaxRank - 1; axis >= 0 && elements != 0; --axis)
    if (strides[axis] != 0 && elements % strides[axis] == 0)
      step[axis] = std::exchange(elements, 0) / strides[axis];
  return step;
}

Movement through_reshape(const Shape& outer, const Shape& inner, Movement movement) {
  for (PerAxis& step : movement.steps) step = step_of(distance(step, outer.dense_strides()), inner);
  return movement;
}

class AccessFinder {
 public:
  AccessFinder(const Graph& graph, std::span<const Placement> placements, const Shape& shape)
      : graph_(graph), placements_(placements) {
    for (int axis = 0; axis < kMaxRank; ++axis) outermost_.steps[axis][axis] = shape[axis] > 1 ? 1 : 0;
  }

  void write(int output) {
    const auto* const update = graph_[output].as<UpdateInPlace>();
    if (graph_[output].as<Scatter>() == nullptr)
      add(output, outermost_, update != nullptr ? update->strides : graph_[output].strides).is_store = true;
    follow_inputs(output, outermost_);
  }

  void write_in_passing(int output, int reduction) {
    const Vertex& terms = graph_[graph_[reduction].inputs[0]];
    const Movement movement =
        through_reshape(terms.shape, graph_[output].shape, into_terms(reduction, outermost_));
    add(output, movement, graph_[output].strides).is_store = true;
    follow_inputs(output, movement);
  }

  void read(int index) { reach(index, outermost_); }

  Accesses finish(const std::function<bool(int)>& is_loaded) {
    while (!waiting_.empty()) {
      const auto& [index, movement] = *waiting_.back();
      waiting_.pop_back();
      if (is_loaded(index))
        add(index, movement, graph_[index].strides);
      else
        follow_inputs(index, movement);
    }
    return std::move(found_);
  }

 private:
  MemoryAccess& add(int index, const Movement& movement, const PerAxis& strides) {
    MemoryAccess& access = found_.all.emplace_back();
    access.vertex = index;
    for (int axis = 0; axis < kMaxRank; ++axis)
      access.strides[axis] = distance(movement.steps[axis], strides);
    access.sweep_stride = distance(movement.steps[kSweep], strides);
    access.sweep_length = movement.sweep_length;
    access.is_in_serial_loop = movement.is_in_serial_loop;
    access.is_reduced = movement.is_reduced;
    access.is_gathered = movement.is_gathered;
    return access;
  }

  void reach(int index, Movement movement) {
    for (PerAxis& step : movement.steps)
      for (int axis = 0; axis < kMaxRank; ++axis)
        if (graph_[index].shape[axis] == 1) step[axis] = 0;
    if (const auto [place, is_new] = seen_.emplace(index, movement); is_new) waiting_.push_back(&*place);
  }

  Movement through_view(const View& map, const Movement& outer) {
    Movement inner = outer;
    inner.steps = {};
    for (int moved = 0; moved <= kSweep; ++moved) {
      for (int axis = 0; axis < kMaxRank; ++axis)
        inner.steps[moved][map.source[axis]] += outer.steps[moved][axis] * map.step[axis];
      for (int axis = 0; axis < kMaxRank; ++axis) {
        if (map.border[axis] == Border::Inside || inner.steps[moved][axis] == 0) continue;
        if (moved == kSweep)
          found_.has_bordered_sweep = true;
        else
          found_.bordered.set(moved);
      }
    }
    return inner;
  }

  Movement into_terms(int reduction, Movement movement) const {
    const Reduce& reduce = *graph_[reduction].as<Reduce>();
    for (PerAxis& step : movement.steps) step[reduce.axis] *= reduce.chunk;
    movement.is_reduced = true;
    movement.is_in_serial_loop |= placements_[reduction].method == Method::Serial;
    if (placements_[reduction].method == Method::Sweep) {
      movement.steps[kSweep] = {};
      movement.steps[kSweep][reduce.axis] = 1;
      movement.sweep_length = graph_[graph_[reduction].inputs[0]].shape[reduce.axis];
    }
    return movement;
  }

  void follow_inputs(int index, const Movement& movement) {
    const Vertex& vertex = graph_[index];
    if (vertex.as<Call>() != nullptr) return;
    Movement inner = movement;
    if (const auto* map = vertex.as<View>()) inner = through_view(*map, movement);
    if (vertex.as<Reshape>() != nullptr)
      inner = through_reshape(vertex.shape, graph_[vertex.inputs[0]].shape, movement);
    if (const auto* gather = vertex.as<Gather>()) {
      for (PerAxis& step : inner.steps) step[gather->axis] = 0;
      inner.is_gathered = true;
      reach(vertex.inputs[1], movement);
      return reach(vertex.inputs[0], inner);
    }
    if (vertex.as<Reduce>() != nullptr) inner = into_terms(index, movement);
    if (const auto* draw = vertex.as<Random>(); draw != nullptr || vertex.as<Iota>() != nullptr) {
      MemoryAccess& access = add(index, movement, vertex.shape.dense_strides());
      access.touches_memory = false;
      access.shares_blocks = draw != nullptr && shares_blocks(vertex.type, *draw);
    }
    for (const int input : vertex.operands()) reach(input, inner);
  }

  using Place = std::pair<int, Movement>;

  const Graph& graph_;
  std::span<const Placement> placements_;
  Movement outermost_;
  Accesses found_;
  std::set<Place> seen_;
  std::vector<const Place*> waiting_;
};

}  // namespace

Accesses accesses_of(const Schedule& schedule, int stage) {
  AccessFinder finder(schedule.graph, schedule.placements, schedule.stages[stage].shape);
  const Stage& own = schedule.stages[stage];
  for (const int output : own.outputs)
    if (schedule.is_written_in_passing(output, own))
      finder.write_in_passing(output, own.outputs.front());
    else
      finder.write(output);
  return finder.finish([&](int index) { return schedule.is_loaded(index, stage); });
}

Accesses accesses_of(const Graph& graph, std::span<const Placement> placements, int index,
                     const std::function<bool(int)>& is_loaded) {
  AccessFinder finder(graph, placements, graph[index].shape);
  finder.read(index);
  return finder.finish(is_loaded);
}

}  // namespace fuse::jit
