// Resampling, and cutting images into patches.
#include <cmath>
#include <limits>
#include <numbers>

#include "api/cpp/images/image.h"
#include "api/cpp/signal/integer_filters.h"
#include "api/cpp/signal/interpolate.h"
#include "array/calls.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// Rounding must not push a position off the first row or column.
constexpr double kEdgeSlack = 1e-4;

bool blends(interpType method) { return method != AF_INTERP_NEAREST && method != AF_INTERP_LOWER; }

void check_resampling(const char* function, const array& in, interpType method) {
  if (is_half(in.type()))
    fail(AF_ERR_TYPE, "{}: the image cannot be {}; convert it with as(f32)", function, in.type());
  if (blends(method) && method != AF_INTERP_BILINEAR && method != AF_INTERP_BILINEAR_COSINE &&
      method != AF_INTERP_BICUBIC && method != AF_INTERP_BICUBIC_SPLINE)
    fail(AF_ERR_ARG,
         "{}: {} is not a method for two dimensions; use one such as AF_INTERP_BILINEAR or AF_INTERP_BICUBIC",
         function, static_cast<int>(method));
}

void check_size(const char* function, dim_t rows, dim_t columns) {
  if (rows < 1 || columns < 1)
    fail(AF_ERR_SIZE, "{}: the result must be at least 1 x 1, but would be {} x {}", function, rows, columns);
}

/// The relative error of an argument that was worked out in f32.
constexpr double kFloatRounding = std::numeric_limits<float>::epsilon();

/// Truncated, unless only the factor's rounding keeps the size from being whole.
dim_t scaled_size(const char* function, dim_t extent, float factor) {
  const double size = double{factor} * static_cast<double>(extent), shortfall = std::ceil(size) - size;
  if (!(factor > 0) || !(size < static_cast<double>(Shape::kMaxElements)))
    fail(AF_ERR_ARG, "{}: a factor must be positive and of a usable size, but is {}", function, factor);
  return static_cast<dim_t>(shortfall < std::min(kFloatRounding * size, 0.5) ? std::ceil(size) : size);
}

/// The type in which the pixels are blended.
dtype blending_type(const array& in) {
  return in.isdouble() || (in.isinteger() && size_of(in.type()) >= 4) ? widest_real(in) : f32;
}

/// The type of positions.
dtype precision_for(const array& in) {
  // Beyond this, f32 tells fewer than a thousand places apart from one pixel to the next.
  constexpr dim_t kLongestSide = 1 << 14;
  return std::max(in.dims(0), in.dims(1)) > kLongestSide ? widest_real(in) : blending_type(in);
}

/// Applies `read`, which interpolates a node by `method`, and keeps the type of `in`.
template <typename Read>
array resampled(const array& in, interpType method, const Read& read) {
  return blends(method) && !in.isfloating() ? filter_integers(in, blending_type(in), read)
                                            : wrap(read(node_of(in)));
}

/// Position i * `from` / `to` for each i below `to`. Integers keep the whole positions and the halves exact.
array resized_positions(const array& in, int axis, dim_t to, interpType method) {
  const array scaled = counting(in, axis, to, s64) * in.dims(axis);
  const dtype type = precision_for(in);
  if (!blends(method)) return ((method == AF_INTERP_NEAREST ? scaled + to / 2 : scaled) / to).as(type).copy();
  return ((scaled / to).as(type) + (scaled % to).as(type) / static_cast<double>(to)).copy();
}

/// Resizing by a whole factor without blending only repeats or skips elements, which needs no positions. Null
/// for any other.
NodePtr resized_as_view(const NodePtr& in, int axis, dim_t to, interpType method) {
  const dim_t from = in->shape[axis];
  if (blends(method) || in->shape.rank() == kMaxRank) return nullptr;
  if (from % to == 0) return graph::slice(in, axis, 0, to, from / to);
  if (to % from != 0) return nullptr;
  View repeat;
  Shape with_copies = in->shape.with(axis, to / from);
  repeat.step[axis] = 0;
  for (int later = axis + 1; later < kMaxRank; ++later) {
    repeat.source[later] = static_cast<std::int8_t>(later - 1);
    with_copies[later] = in->shape[later - 1];
  }
  const Shape shape = in->shape.with(axis, to);
  NodePtr lower = graph::reshape(graph::view(in, with_copies, repeat), shape);
  if (method == AF_INTERP_LOWER) return lower;
  View rounding;
  rounding.offset[axis] = to / from / 2;
  rounding.border[axis] = Border::Clamp;
  return graph::view(std::move(lower), shape, rounding);
}

/// Three rows of three numbers. Each is one element, or a batch of them.
using Matrix = std::array<array, 9>;

Matrix inverse_of(const Matrix& m) {
  const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
  Matrix inverse;
  for (int row = 0; row < 3; ++row)
    for (int column = 0; column < 3; ++column)
      inverse[column * 3 + row] = at(row + 1, column + 1) * at(row + 2, column + 2) -
                                  at(row + 1, column + 2) * at(row + 2, column + 1);
  const array determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
  std::vector<NodePtr> entries(inverse.size());
  std::ranges::transform(inverse, entries.begin(),
                         [&](const array& entry) { return node_of(entry / determinant); });
  std::ranges::transform(unfused(entries), inverse.begin(), [](const NodePtr& entry) { return wrap(entry); });
  return inverse;
}

Matrix affine(const array& in, const std::array<double, 6>& entries) {
  const auto number = [&](double value) { return filled(in, precision_for(in), Shape(), value); };
  Matrix m{array(), array(), array(), array(), array(), array(), number(0), number(0), number(1)};
  std::ranges::transform(entries, m.begin(), number);
  return m;
}

/// The pixels at the rows `y` and the columns `x`, or 0 outside.
/// \param slack How far before the first row or column a position still counts as inside.
array sampled_at(const array& in, const array& y, const array& x, interpType method,
                 double slack = kEdgeSlack) {
  const auto is_inside = [&](const array& position, int axis) {
    return position > -slack &&
           position < static_cast<double>(in.dims(axis)) - (method == AF_INTERP_NEAREST ? 0.5 : 0);
  };
  const auto read = [&](const NodePtr& samples) {
    return interpolate(samples, {node_of(y), 0}, {node_of(x), 1}, method);
  };
  return select(is_inside(y, 0) && is_inside(x, 1), resampled(in, method, read), 0);
}

/// `m` takes the result's positions to those that they read. A size of 0 is the input's.
array warp(const char* function, const array& in, const Matrix& m, bool is_perspective, dim_t rows,
           dim_t columns, interpType method, double slack = kEdgeSlack) {
  if (rows == 0 || columns == 0) {
    rows = in.dims(0);
    columns = in.dims(1);
  }
  check_size(function, rows, columns);
  const array down = counting(in, 0, rows, m[0].type()), right = counting(in, 1, columns, m[0].type());
  const auto product = [&](int row) { return m[3 * row] * down + (m[3 * row + 1] * right + m[3 * row + 2]); };
  const auto source = [&](int axis) { return is_perspective ? product(axis) / product(2) : product(axis); };
  return sampled_at(in, source(0), source(1), method, slack);
}

array warp_affine(const char* function, const array& in, const std::array<double, 6>& entries, dim_t rows,
                  dim_t columns, interpType method, bool inverse = true) {
  check_resampling(function, in, method);
  if (in.isempty()) return in;
  const Matrix m = affine(in, entries);
  return warp(function, in, inverse ? m : inverse_of(m), false, rows, columns, method);
}

void check_matrix(const char* function, const array& matrix) {
  if (matrix.type() != f32 && matrix.type() != f64)
    fail(AF_ERR_TYPE, "{}: the matrix must be f32 or f64, but is {}; convert it with as(f32)", function,
         matrix.type());
  if (matrix.dims(0) != 3 || matrix.dims(1) < 2 || matrix.dims(1) > 3 || matrix.isempty())
    fail(AF_ERR_SIZE, "{}: the matrix must be 3 x 2 or 3 x 3, but is {}", function, node_of(matrix)->shape);
}

/// How patches lie along one axis of an image.
struct Patches {
  Patches(const char* function, int axis, dim_t extent, dim_t patch_size, dim_t patch_stride,
          dim_t patch_padding)
      : size(patch_size), stride(patch_stride), padding(patch_padding) {
    if (stride < 1 || padding < 0 || padding >= size || size > extent + 2 * padding)
      fail(AF_ERR_ARG,
           "{}: along dimension {} the window is {}, the stride {} and the padding {}; the stride must be "
           "positive, the padding from 0 to below the window, and the window fit the padded extent of {}",
           function, axis, size, stride, padding, extent + 2 * padding);
    count = (extent + 2 * padding - size) / stride + 1;
  }

  dim_t size, stride, padding, count = 0;
};

}  // namespace

array resize(const array& in, dim_t rows, dim_t columns, interpType method) {
  check_resampling("resize", in, method);
  if (in.isempty()) return in;
  check_size("resize", rows, columns);
  const auto along = [&](const NodePtr& samples, int axis) {
    const dim_t to = axis == 0 ? rows : columns;
    if (NodePtr view = resized_as_view(samples, axis, to, method)) return view;
    return interpolate(samples, {node_of(resized_positions(in, axis, to, method)), axis}, method);
  };
  // Only along axis 0 are the reads scattered, so that pass goes where there are fewer columns.
  const int first = columns >= in.dims(1) ? 0 : 1;
  return resampled(in, method,
                   [&](const NodePtr& samples) { return along(along(samples, first), 1 - first); });
}

array resize(float factor0, float factor1, const array& in, interpType method) {
  return resize(in, scaled_size("resize", in.dims(0), factor0), scaled_size("resize", in.dims(1), factor1),
                method);
}

array resize(float factor, const array& in, interpType method) { return resize(factor, factor, in, method); }

array transform(const array& in, const array& matrix, dim_t rows, dim_t columns, interpType method,
                bool inverse) {
  check_resampling("transform", in, method);
  check_matrix("transform", matrix);
  if (in.isempty()) return in;
  check_same_device("transform", *node_of(in), *node_of(matrix));
  const Shape &images = node_of(in)->shape, &matrices = node_of(matrix)->shape;
  for (int axis = 2; axis < kMaxRank; ++axis)
    if (images[axis] != matrices[axis] && images[axis] != 1 && matrices[axis] != 1)
      fail(AF_ERR_SIZE,
           "transform: the images {} and the matrices {} differ in dimension {}; extents must be equal, or "
           "one of them 1",
           images, matrices, axis);
  Matrix m = affine(in, {});
  for (int i = 0; i < 3 * matrix.dims(1); ++i) m[i] = matrix(i % 3, i / 3).as(precision_for(in));
  return warp("transform", in, inverse ? m : inverse_of(m), matrix.dims(1) == 3, rows, columns, method);
}

array transformCoordinates(const array& matrix, float d0, float d1) {
  check_matrix("transformCoordinates", matrix);
  if (matrix.numdims() > 2)
    fail(AF_ERR_SIZE, "transformCoordinates: needs one matrix, but the shape is {}", node_of(matrix)->shape);
  const array corner = counting(matrix, 0, 4, s32);
  const array x = (corner >= 2).as(matrix.type()) * d1,
              y = (corner == 1 || corner == 2).as(matrix.type()) * d0;
  const array moved = x * matrix.row(0) + y * matrix.row(1) + matrix.row(2);
  return matrix.dims(1) == 2 ? moved : moved.cols(0, 1) / moved.col(2);
}

array rotate(const array& in, float angle, bool crop, interpType method) {
  if (!std::isfinite(angle)) fail(AF_ERR_ARG, "rotate: the angle must be finite, but is {}", angle);
  // No float is a whole number of quarter turns, but the nearest ones stand for them.
  const double quarters = std::round(angle / (std::numbers::pi / 2));
  const double miss = std::abs(angle - quarters * (std::numbers::pi / 2));
  const bool is_square = miss <= std::min(2 * kFloatRounding * std::abs(angle), 1e-4);
  const auto exact = [&](double value) { return is_square ? std::round(value) : value; };
  const double c = exact(std::cos(double{angle})), s = exact(std::sin(double{angle}));
  const auto height = static_cast<double>(in.dims(0)), width = static_cast<double>(in.dims(1));
  const double rows = crop ? height : std::floor(height * std::abs(c) + width * std::abs(s));
  const double columns = crop ? width : std::floor(width * std::abs(c) + height * std::abs(s));
  const double middle_y = (rows - 1) / 2, middle_x = (columns - 1) / 2;
  const std::array entries{c,  s, (height - 1) / 2 - c * middle_y - s * middle_x,
                           -s, c, (width - 1) / 2 + s * middle_y - c * middle_x};
  check_resampling("rotate", in, method);
  array pixels = in.isbool() ? in.as(u8) : in;
  if (in.isempty()) return pixels;
  // Unlike the other transforms, ArrayFire's rotation rounds a position before it tests it against the image.
  return warp("rotate", pixels, affine(pixels, entries), false, static_cast<dim_t>(rows),
              static_cast<dim_t>(columns), method, method == AF_INTERP_NEAREST ? 0.5 : kEdgeSlack);
}

array translate(const array& in, float offset0, float offset1, dim_t rows, dim_t columns, interpType method) {
  return warp_affine("translate", in, {1, 0, offset0, 0, 1, offset1}, rows, columns, method);
}

array scale(const array& in, float factor0, float factor1, dim_t rows, dim_t columns, interpType method) {
  if (rows == 0 || columns == 0) {
    rows = scaled_size("scale", in.dims(0), factor0);
    columns = scaled_size("scale", in.dims(1), factor1);
  }
  check_resampling("scale", in, method);
  if (in.isempty()) return in;
  check_size("scale", rows, columns);
  const auto positions = [&](int axis, double factor, dim_t extent) {
    const double step =
        factor != 0 ? 1 / factor : static_cast<double>(in.dims(axis)) / static_cast<double>(extent);
    const array steps = counting(in, axis, extent, precision_for(in)) * step;
    return wrap(snapped(node_of(steps), 0, 2 * kFloatRounding)).copy();
  };
  return sampled_at(in, positions(0, factor0, rows), positions(1, factor1, columns), method);
}

array skew(const array& in, float angle0, float angle1, dim_t rows, dim_t columns, bool inverse,
           interpType method) {
  return warp_affine("skew", in, {1, std::tan(angle0), 0, std::tan(angle1), 1, 0}, rows, columns, method,
                     inverse);
}

array unwrap(const array& in, dim_t size0, dim_t size1, dim_t stride0, dim_t stride1, dim_t padding0,
             dim_t padding1, bool as_columns) {
  if (in.isempty()) return in;
  const Patches down("unwrap", 0, in.dims(0), size0, stride0, padding0),
      right("unwrap", 1, in.dims(1), size1, stride1, padding1);
  const int taps = as_columns ? 0 : 2, patches = 2 - taps;
  const Batch batch(in);
  const NodePtr pixels = batch.merged(node_of(in));
  Shape shape;
  View map;
  for (const int axis : {0, 1}) {
    const Patches& along = axis == 0 ? down : right;
    shape[taps + axis] = along.size;
    shape[patches + axis] = along.count;
    shape[kFirstSpareAxis + axis] = pixels->shape[2 + axis];
    map.source[taps + axis] = map.source[patches + axis] = static_cast<std::int8_t>(axis);
    map.source[kFirstSpareAxis + axis] = static_cast<std::int8_t>(2 + axis);
    map.step[patches + axis] = along.stride;
    map.offset[axis] = -along.padding;
    map.border[axis] = Border::Zero;
  }
  return wrap(graph::reshape(graph::view(pixels, shape, map),
                             node_of(in)->shape.with(0, shape[0] * shape[1]).with(1, shape[2] * shape[3])));
}

array wrap(const array& in, dim_t rows, dim_t columns, dim_t size0, dim_t size1, dim_t stride0, dim_t stride1,
           dim_t padding0, dim_t padding1, bool as_columns) {
  if (in.isempty()) return in;
  check_size("wrap", rows, columns);
  const Patches down("wrap", 0, rows, size0, stride0, padding0),
      right("wrap", 1, columns, size1, stride1, padding1);
  const dim_t taps = size0 * size1, patches = down.count * right.count;
  if (in.dims(as_columns ? 0 : 1) != taps || in.dims(as_columns ? 1 : 0) != patches)
    fail(AF_ERR_SIZE, "wrap: these sizes need {} {} of {} values, but the shape is {}", patches,
         as_columns ? "columns" : "rows", taps, node_of(in)->shape);

  // Each pixel gathers from the patches that cover it, so that the sum has a fixed order.
  const dtype index =
      graph::index_type(std::max({taps * patches, rows + stride0 + size0, columns + stride1 + size1}));
  const auto number = [&](dim_t value) { return filled(in, index, Shape(), value); };
  const auto covering = [&](const Patches& along, int axis, dim_t extent, dim_t tap_step, dim_t patch_step) {
    const array position = counting(in, axis, extent, index) + number(along.padding);
    const array patch = position / number(along.stride) -
                        counting(in, kFirstSpareAxis + axis, (along.size - 1) / along.stride + 1, index);
    const array tap = position - patch * number(along.stride);
    return std::pair(tap * number(tap_step) + patch * number(patch_step),
                     patch >= 0 && patch < number(along.count) && tap < number(along.size));
  };
  const dim_t tap_step = as_columns ? 1 : patches, patch_step = as_columns ? taps : 1;
  const auto [place0, covers0] = covering(down, 0, rows, tap_step, patch_step);
  const auto [place1, covers1] = covering(right, 1, columns, tap_step * size0, patch_step * down.count);
  const Batch batch(in);
  const NodePtr planes =
      batch.merged(graph::reshape(node_of(in), node_of(in)->shape.with(0, taps * patches).with(1, 1)));
  return wrap(batch.split(fold_taps(
      Fold::Sum,
      node_of(select(covers0 && covers1, wrap(graph::gather(planes, node_of(place0 + place1), 0)), 0)))));
}

}  // namespace af
