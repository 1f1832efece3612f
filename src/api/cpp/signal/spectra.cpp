// Fourier and cosine transforms along any axes.
#include <af/arith.h>
#include <af/constants.h>
#include <af/data.h>
#include <af/signal.h>
#include <af/spectra.h>

#include <cmath>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/signal/transform.h"
#include "array/calls.h"
#include "array/checks.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

array transformed_along(const char* function, const array& in, const std::vector<int>& dims,
                        Direction direction) {
  constexpr int kMostAtOnce = 3;
  NodePtr signal = node_of(in);
  check_floating(function, "the input", in.type());
  Axes left = checked_axes(function, dims, signal->shape);
  if (in.isempty()) return in.as(complex_type(in.type()));
  const double size = static_cast<double>(signal->shape.without(~left).elements());
  const int declared = signal->shape.declared_rank();
  // The chosen axes are moved to the front, but for those that the library transforms where they lie.
  Axes in_place;
  bool is_behind = false;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (signal->shape[axis] == 1) {
      left.reset(axis);
    } else if (!left[axis]) {
      is_behind = true;
    } else if (is_behind && can_transform_axis(function, signal, axis)) {
      in_place.set(axis);
      left.reset(axis);
    }
  }
  while (left.any()) {
    const std::array order = chosen_first(left);
    const int rank = std::min(static_cast<int>(left.count()), kMostAtOnce);
    std::array<int, kMaxRank> back{};
    for (int place = 0; place < kMaxRank; ++place) back[order[place]] = place;
    for (int place = 0; place < rank; ++place) left.reset(order[place]);
    signal = graph::permute(transform(function, graph::permute(signal, order), rank, direction), back);
  }
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (in_place[axis]) signal = transform_axis(function, signal, axis, direction);
  signal = graph::reshape(graph::cast(signal, complex_type(in.type())), signal->shape.declaring(declared));
  return wrap(scaled(signal, direction == Direction::Inverse ? 1 / size : 1));
}

/// Where the device's library lacks it, the cosine transform of n samples comes from a Fourier transform of
/// as many, after Makhoul: the even samples come first, and then the odd ones backwards.
class CosineLines {
 public:
  CosineLines(const char* function, const array& in, int dim, bool orthonormal)
      : function_(function),
        axis_(checked_axis(function, dim, node_of(in)->shape)),
        orthonormal_(orthonormal),
        device_(node_of(in)->device),
        type_(real_type(in.type())),
        length_(node_of(in)->shape[axis_]) {
    check_floating(function, "the input", in.type());
  }

  array forward(const array& in) const {
    if (in.iscomplex()) return complex(forward(real(in)), forward(imag(in)));
    if (has_cosine_transform(function_, node_of(in), axis_))
      return wrap(cosine_transform(function_, node_of(in), axis_, Direction::Forward, weights()));
    const array n = counting(length_), source = select(2 * n < length_, 2 * n, 2 * (length_ - n) - 1);
    const array half = wrap(half_spectrum(function_, graph::gather(lines(in), node_of(source), 0), 1));
    const array turned = unfused(half * conjg(twiddles()));
    // Frequency n - k is the opposite of the imaginary part of k.
    const array upper =
        length_ > 2 ? wrap(graph::slice(node_of(-imag(turned)), 0, (length_ - 1) / 2, (length_ - 1) / 2, -1))
                    : array();
    return wrap(lines(join(0, real(turned), upper) * scales()));
  }

  array inverse(const array& in) const {
    if (in.iscomplex()) return complex(inverse(real(in)), inverse(imag(in)));
    if (has_cosine_transform(function_, node_of(in), axis_)) {
      const auto [first, others] = weights();
      const auto n = static_cast<double>(length_);
      return wrap(cosine_transform(function_, node_of(in), axis_, Direction::Inverse,
                                   {1 / (n * first), 2 / (n * others)}));
    }
    const NodePtr cosines = node_of(wrap(lines(in)) / (scales() * static_cast<double>(length_)));
    const Shape half = cosines->shape.with(0, length_ / 2 + 1);
    const NodePtr opposite = graph::view(
        cosines, half, {.step = {-1, 1, 1, 1, 1, 1, 1, 1}, .offset = {length_}, .border = {Border::Zero}});
    const array spectrum = complex(wrap(resized(cosines, half)), -wrap(opposite)) * twiddles();
    const array n = counting(length_), source = select(n % 2 == 0, n / 2, length_ - 1 - n / 2);
    return wrap(lines(
        wrap(graph::gather(real_signal(function_, node_of(spectrum), 1, length_), node_of(source), 0))));
  }

 private:
  NodePtr lines(const array& in) const { return graph::swap_axes(node_of(in), 0, axis_); }
  array counting(std::int64_t count) const {
    return wrap(graph::iota(*device_, graph::index_type(2 * length_), Shape(count)));
  }

  array twiddles() const {
    const array angle = counting(length_ / 2 + 1).as(type_) * (Pi / 2 / static_cast<double>(length_));
    return unfused(complex(cos(angle), sin(angle)));
  }

  /// Of frequency 0 and of the others, in the forward transform.
  std::array<double, 2> weights() const {
    const double others = std::sqrt(2 / static_cast<double>(length_));
    return orthonormal_ ? std::array{others / std::sqrt(2.0), others} : std::array{2.0, 2.0};
  }

  array scales() const {
    const auto [first, others] = weights();
    return select(counting(length_) == 0, wrap(graph::constant(device_, type_, Shape(), first)), others);
  }

  const char* function_;
  int axis_;
  bool orthonormal_;
  Device* device_;
  dtype type_;
  long long length_;
};

}  // namespace

template <>
array arrayfuse::fftAlong(const array& in, const std::vector<int>& dims) {
  return transformed_along("fftAlong", in, dims, Direction::Forward);
}

template <>
array arrayfuse::ifftAlong(const array& in, const std::vector<int>& dims) {
  return transformed_along("ifftAlong", in, dims, Direction::Inverse);
}

template <>
array arrayfuse::fftShiftAlong(const array& in, const std::vector<int>& dims) {
  return shifted_by_half(in, checked_axes("fftShiftAlong", dims, node_of(in)->shape), 1);
}

template <>
array arrayfuse::ifftShiftAlong(const array& in, const std::vector<int>& dims) {
  return shifted_by_half(in, checked_axes("ifftShiftAlong", dims, node_of(in)->shape), -1);
}

template <>
array arrayfuse::fftFrequencies(dim_t count, double spacing, dtype type) {
  const Shape shape = checked_shape("fftFrequencies", dim4(count));
  check_floating("fftFrequencies", "the type", checked_type("fftFrequencies", type));
  if (spacing == 0 || !std::isfinite(spacing))
    fail(AF_ERR_ARG, "fftFrequencies: the spacing is {}; pass one over the sampling rate", spacing);
  if (count == 0) return wrap(graph::empty(type));
  const array k = wrap(graph::iota(active_device(), s64, shape));
  return select(2 * k < count, k, k - count).as(type) / (static_cast<double>(count) * spacing);
}

template <>
array arrayfuse::dct(const array& in, int dim, bool orthonormal) {
  const CosineLines lines("dct", in, dim, orthonormal);
  return in.isempty() ? in : lines.forward(in);
}

template <>
array arrayfuse::idct(const array& in, int dim, bool orthonormal) {
  const CosineLines lines("idct", in, dim, orthonormal);
  return in.isempty() ? in : lines.inverse(in);
}

}  // namespace af
