#include "api/cpp/signal/interpolate.h"

#include <af/signal.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "api/cpp/elementwise/elementwise.h"
#include "api/cpp/elementwise/floating.h"
#include "graph/recorder.h"

namespace fuse::api {
namespace {

using graph::apply;
using graph::constant_like;

NodePtr plus(const NodePtr& a, const NodePtr& b) { return apply(Fn::Add, a, b); }
NodePtr minus(const NodePtr& a, const NodePtr& b) { return apply(Fn::Sub, a, b); }
NodePtr times(const NodePtr& a, const NodePtr& b) { return apply(Fn::Mul, a, b); }

NodePtr clamped(const NodePtr& x, std::int64_t extent) {
  return apply(Fn::Min, apply(Fn::Max, x, constant_like(x, 0)), constant_like(x, extent - 1));
}

/// Of the Hermite curve whose slopes are `tension` times the differences of each point's two neighbours.
std::vector<NodePtr> cubic_weights(const NodePtr& t, double tension) {
  const NodePtr one = constant_like(t, 1), rest = minus(one, t);
  const NodePtr rise = times(times(t, t), plus(one, plus(rest, rest)));
  const NodePtr bulge = times(constant_like(t, -tension), times(t, rest));
  const NodePtr before = times(bulge, rest), after = times(bulge, t);
  return {before, minus(minus(one, rise), after), minus(rise, before), after};
}

/// Of consecutive elements, for a position that is the fraction `t` past one. A lone null weight stands
/// for 1.
std::vector<NodePtr> weights_of(af_interp_type method, NodePtr t) {
  switch (method) {
    case AF_INTERP_NEAREST:
    case AF_INTERP_LOWER: return {nullptr};
    case AF_INTERP_CUBIC:
    case AF_INTERP_BICUBIC: return cubic_weights(t, 1);
    case AF_INTERP_CUBIC_SPLINE:
    case AF_INTERP_BICUBIC_SPLINE: return cubic_weights(t, 0.5);
    case AF_INTERP_LINEAR_COSINE:
    case AF_INTERP_BILINEAR_COSINE:
      t = apply(ir::Function::Cos, times(t, constant_like(t, std::numbers::pi)));
      t = times(minus(constant_like(t, 1), t), constant_like(t, 0.5));
      break;
    case AF_INTERP_LINEAR:
    case AF_INTERP_BILINEAR: break;
  }
  return {minus(constant_like(t, 1), t), t};
}

struct Tap {
  NodePtr index, weight;
};

std::vector<Tap> taps_at(const NodePtr& positions, std::int64_t extent, af_dtype index_type,
                         af_interp_type method) {
  const NodePtr inside = clamped(positions, extent);
  const NodePtr whole =
      apply(method == AF_INTERP_NEAREST ? ir::Function::Round : ir::Function::Floor, inside);
  const NodePtr index = graph::cast(whole, index_type);
  const std::vector<NodePtr> weights = weights_of(method, minus(inside, whole));
  std::vector<Tap> taps;
  taps.reserve(weights.size());
  std::int64_t offset = -((std::ssize(weights) - 1) / 2);
  for (const NodePtr& weight : weights)
    taps.push_back({clamped(plus(index, constant_like(index, offset++)), extent), weight});
  return taps;
}

/// The weighted sum of `read(index)`.
template <typename Read>
NodePtr blend(const std::vector<Tap>& taps, const Read& read) {
  NodePtr sum;
  for (const auto& [index, weight] : taps) {
    NodePtr term = read(index);
    if (weight) {
      // An element without weight may be NaN. It still decides the slope by the position.
      const NodePtr product = times(term, graph::cast(weight, term->type));
      term = graph::with_derivative_of(
          apply({Fn::Select}, term->type, graph::nonzero(weight), product, constant_like(term, -0.0)),
          product);
    }
    sum = sum ? plus(sum, term) : term;
  }
  return sum;
}

}  // namespace

NodePtr interpolate(const NodePtr& in, const Positions& at, af_interp_type method) {
  const std::int64_t extent = in->shape[at.axis];
  return blend(taps_at(at.values, extent, graph::index_type(extent), method),
               [&](const NodePtr& index) { return graph::gather_inside(in, index, at.axis); });
}

NodePtr interpolate(const NodePtr& in, const Positions& first, const Positions& second,
                    af_interp_type method) {
  if (first.axis > second.axis) return interpolate(in, second, first, method);
  // A gather has one axis, so the two come to the front and merge.
  const auto to_front = [&](const NodePtr& node) {
    return graph::swap_axes(graph::swap_axes(node, 0, first.axis), 1, second.axis);
  };
  const std::int64_t height = in->shape[first.axis], width = in->shape[second.axis];
  const NodePtr front = to_front(in);
  const NodePtr planes = graph::reshape(front, front->shape.with(0, height * width).with(1, 1));
  const af_dtype index_type = graph::index_type(height * width);
  const std::vector<Tap> rows = taps_at(to_front(first.values), height, index_type, method);
  const NodePtr blended =
      blend(taps_at(to_front(second.values), width, index_type, method), [&](const NodePtr& column) {
        const NodePtr start = times(column, constant_like(column, height));
        return blend(rows,
                     [&](const NodePtr& row) { return graph::gather_inside(planes, plus(start, row), 0); });
      });
  return graph::swap_axes(graph::swap_axes(blended, 1, second.axis), 0, first.axis);
}

NodePtr snapped(const NodePtr& positions, double absolute, double relative) {
  // Far along an axis, positions are so coarse that a true fraction would pass for an error.
  constexpr double kMostMoved = 0x1p-7;
  const NodePtr whole = apply(ir::Function::Round, positions);
  const NodePtr error =
      plus(constant_like(whole, absolute), times(constant_like(whole, relative), apply(Fn::Abs, whole)));
  const NodePtr is_near = apply({Fn::LessEqual}, b8, apply(Fn::Abs, minus(positions, whole)),
                                apply(Fn::Min, error, constant_like(whole, kMostMoved)));
  return graph::with_derivative_of(apply({Fn::Select}, whole->type, is_near, whole, positions), positions);
}

}  // namespace fuse::api

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

struct GridPositions : Positions {
  NodePtr is_inside;  ///< b8 flags of those from the first element to the last, give or take their rounding.
};

/// Turns coordinates on the grid `start`, `start + step`, ... into positions.
GridPositions on_grid(const char* function, const Node& in, const array& coordinates, int dim, double start,
                      double step) {
  NodePtr x = node_of(coordinates);
  check_same_device(function, in, *x);
  check_floating(function, "the data", in.type, AF_ERR_ARG);
  if (x->type != f32 && x->type != f64)
    fail(AF_ERR_ARG, "{}: the positions must be f32 or f64, but are {}; convert them with as(f64)", function,
         x->type);
  if (step == 0) fail(AF_ERR_ARG, "{}: the grid's step must not be 0", function);
  const int axis = checked_axis(function, dim, in.shape);
  if (x->elements == 0) return {{x, axis}, graph::empty(b8)};
  // What rounding does to a position on its way to start + p step, and back.
  const double epsilon =
      x->type == f64 ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  const double absolute = 2 * epsilon * std::abs(start / step), relative = 4 * epsilon;
  x = graph::cast(x, promote(x->type, real_type(in.type)));
  if (start != 0 || step != 1)
    x = snapped(apply(Fn::Div, minus(x, constant_like(x, start)), constant_like(x, step)), absolute,
                relative);
  const auto is_within = [&](const NodePtr& excess, double end) {
    return apply({Fn::Less}, b8, excess,
                 constant_like(x, std::min(absolute + relative * std::max(end, 1.0), 0.5)));
  };
  const auto last = static_cast<double>(in.shape[axis] - 1);
  return {{x, axis},
          apply(Fn::BitAnd, is_within(minus(constant_like(x, 0), x), 0),
                is_within(minus(x, constant_like(x, last)), last))};
}

/// `along` is the shape of the data, with extent 1 where it is interpolated.
void check_batches(const char* function, const Node& in, const Shape& along, const Node& positions) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (along[axis] != positions.shape[axis] && along[axis] != 1 && positions.shape[axis] != 1)
      fail(AF_ERR_SIZE,
           "{}: the data {} and the positions {} differ in dimension {}, which is not interpolated; extents "
           "must be equal, or one of them 1",
           function, in.shape, positions.shape, axis);
}

void check_method(const char* function, interpType method) {
  if (method < AF_INTERP_NEAREST || method > AF_INTERP_BICUBIC_SPLINE)
    fail(AF_ERR_ARG, "{}: {} is not an interpolation method", function, static_cast<int>(method));
}

array or_else(const NodePtr& is_inside, const NodePtr& values, float outside) {
  return wrap(apply({Fn::Select}, values->type, is_inside, values, constant_like(values, outside)));
}

}  // namespace

array approx1(const array& in, const array& positions, interpType method, float off_grid) {
  return approx1(in, positions, 0, 0, 1, method, off_grid);
}

array approx1(const array& in, const array& positions, int dim, double start, double step, interpType method,
              float off_grid) {
  const NodePtr& data = node_of(in);
  const GridPositions at = on_grid("approx1", *data, positions, dim, start, step);
  check_method("approx1", method);
  if (in.isempty() || positions.isempty()) return wrap(graph::empty(data->type));
  check_batches("approx1", *data, data->shape.with(at.axis, 1), *at.values);
  return or_else(at.is_inside, interpolate(data, at, method), off_grid);
}

array approx2(const array& in, const array& positions0, const array& positions1, interpType method,
              float off_grid) {
  return approx2(in, positions0, 0, 0, 1, positions1, 1, 0, 1, method, off_grid);
}

array approx2(const array& in, const array& positions0, int dim0, double start0, double step0,
              const array& positions1, int dim1, double start1, double step1, interpType method,
              float off_grid) {
  const NodePtr& data = node_of(in);
  const GridPositions first = on_grid("approx2", *data, positions0, dim0, start0, step0),
                      second = on_grid("approx2", *data, positions1, dim1, start1, step1);
  if (dim0 == dim1) fail(AF_ERR_ARG, "approx2: needs two dimensions, but both are {}", dim0);
  check_method("approx2", method);
  check_broadcast("approx2", *first.values, *second.values);
  if (in.isempty() || positions0.isempty()) return wrap(graph::empty(data->type));
  const NodePtr is_inside = apply(Fn::BitAnd, first.is_inside, second.is_inside);
  check_batches("approx2", *data, data->shape.with(dim0, 1).with(dim1, 1), *is_inside);
  return or_else(is_inside, interpolate(data, first, second, method), off_grid);
}

}  // namespace af
