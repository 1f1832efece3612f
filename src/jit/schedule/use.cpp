#include "jit/schedule/use.h"

#include <algorithm>

namespace fuse::jit {
namespace {

double elements_along(const Axes& axes, const Shape& shape) {
  double product = 1;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (axes[axis]) product *= static_cast<double>(shape[axis]);
  return product;
}

/// Updates the unrolled axes, and returns whether the position along the others stays as it is.
bool pass_view(const View& map, const Shape& shape, const Shape& input, Use& use) {
  Axes varying;
  bool keeps_place = true;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    const int source = map.source[axis];
    if (use.unrolled[axis] || shape[axis] == 1 || map.step[axis] == 0 || input[source] == 1) continue;
    varying.set(source);
    keeps_place &=
        source == axis && map.step[axis] == 1 && map.offset[axis] == 0 && map.border[axis] == Border::Inside;
  }
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (!use.unrolled[axis] || map.step[axis] == 0 || !varying[map.source[axis]]) continue;
    use.spread = std::min(use.spread * static_cast<double>(shape[axis]), use.copies);
    keeps_place = false;
  }
  use.unrolled = ~varying;
  return keeps_place;
}

}  // namespace

Axes unrolled_axes(const Shape& shape, const Shape& outer) {
  Axes axes;
  for (int axis = 0; axis < kMaxRank; ++axis) axes[axis] = shape[axis] != outer[axis];
  return axes;
}

int Paths::number(std::vector<std::int64_t> description, const Shape& shape) {
  for (int axis = 0; axis < kMaxRank; ++axis) description.push_back(shape[axis]);
  return numbers_.try_emplace(std::move(description), static_cast<int>(numbers_.size()) + 1).first->second;
}

Use Paths::enter(const Graph& graph, const Vertex& vertex, Method method, Use use) {
  if (vertex.inputs.empty() || vertex.keeps_positions() || overwrites_input(vertex.operation)) return use;
  const Shape& input = graph[vertex.inputs[0]].shape;
  std::vector<std::int64_t> step{use.path, static_cast<std::int64_t>(vertex.operation.index())};
  bool keeps_place = method == Method::Unrolled;
  use.loop.reset();
  if (method == Method::Serial && !vertex.is_chunked())
    use.loop = {vertex.as<Reduce>()->axis, use.path, use.outer_path, use.runs};
  const auto cross = [&](int axis, auto count) {
    use.unrolled[axis] = method == Method::Unrolled;
    (method == Method::Unrolled ? use.copies : use.runs) *= static_cast<double>(count);
  };
  if (const auto* map = vertex.as<View>()) {
    for (int axis = 0; axis < kMaxRank; ++axis)
      step.insert(step.end(), {map->source[axis], map->step[axis], map->offset[axis],
                               static_cast<int>(map->border[axis])});
    keeps_place = pass_view(*map, vertex.shape, input, use);
  } else if (const auto* gather = vertex.as<Gather>()) {
    step.insert(step.end(), {gather->axis, vertex.inputs[1]});
    if (method != Method::Unrolled) use.spread = use.copies;
    cross(gather->axis, method == Method::Unrolled ? input[gather->axis] : 1);
  } else if (const auto* reduce = vertex.as<Reduce>()) {
    step.insert(step.end(), {reduce->axis, input[reduce->axis], graph.terms_of(vertex)});
    // The last chunk may be short.
    cross(reduce->axis,
          static_cast<double>(input[reduce->axis]) / static_cast<double>(vertex.shape[reduce->axis]));
    if (method == Method::Sweep) use.sweep_axis = reduce->axis;
  } else {
    use.spread = use.copies;
    use.unrolled.reset();
  }
  use.direct = use.direct && method == Method::Sweep && !vertex.is_chunked();
  use.path = number(step, vertex.shape);
  step.front() = use.outer_path;
  if (!keeps_place) use.outer_path = number(std::move(step), vertex.shape);
  return use;
}

void Paths::narrow(Use& use, const Shape& shape) {
  if (use.loop && shape[use.loop->axis] == 1) {
    std::tie(use.path, use.outer_path, use.runs) =
        std::tie(use.loop->path, use.loop->outer_path, use.loop->runs);
    use.loop.reset();
  }
  use.unrolled &= unrolled_axes(shape, Shape());
  use.copies = std::min(use.copies, use.spread * elements_along(use.unrolled, shape));
}

void Paths::merge(std::vector<Use>& uses, const Shape& shape) {
  for (std::size_t first = 0; first < uses.size(); ++first) {
    const Use model = uses[first];
    const auto is_alike = [&](const Use& use) {
      return use.stage == model.stage && use.outer_path == model.outer_path &&
             use.unrolled == model.unrolled && use.spread == model.spread;
    };
    const double all = model.spread * elements_along(model.unrolled, shape);
    Use whole = model;
    int others = 0;
    for (const Use& use : std::span(uses).subspan(first + 1)) {
      if (!is_alike(use)) continue;
      ++others;
      whole.copies += use.copies;
      whole.runs = std::max(whole.runs, use.runs);
      whole.direct = whole.direct && use.direct;
      if (whole.window && (!use.window || !whole.window->merge(*use.window))) whole.window.reset();
    }
    if (others == 0 || whole.copies < all) continue;
    whole.copies = all;
    whole.path = number({model.outer_path, -1, static_cast<std::int64_t>(model.unrolled.to_ulong())}, shape);
    uses[first] = std::move(whole);
    uses.erase(std::remove_if(uses.begin() + static_cast<std::ptrdiff_t>(first) + 1, uses.end(), is_alike),
               uses.end());
  }
}

}  // namespace fuse::jit
