// The many public names of the Fourier transform.
#include <af/arith.h>
#include <af/signal.h>

#include <utility>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/signal/transform.h"
#include "array/checks.h"

namespace af {

using namespace fuse;
using namespace fuse::api;
using enum Direction;

namespace {

/// Stands for one over the number of elements in a signal.
constexpr std::nullopt_t kNormalised = std::nullopt;

void check_signal(const char* function, const array& in, int rank) {
  const Node& node = *node_of(in);
  if (in.isempty()) return;
  check_floating(function, "the input", node.type);
  if (std::cmp_less(in.numdims(), rank))
    fail(AF_ERR_SIZE, "{}: needs {} dimensions, but the shape {} has {}; use a transform of lower rank",
         function, rank, node.shape, in.numdims());
}

void check_complex(const char* function, const array& in, const char* way_out) {
  if (!in.isempty() && !in.iscomplex())
    fail(AF_ERR_TYPE, "{}: the input must be complex, but is {}; {}", function, in.type(), way_out);
}

/// One size of 0 leaves all extents as they are.
NodePtr with_sizes(const char* function, const array& in, int rank, const dim4& sizes) {
  Shape shape = node_of(in)->shape;
  for (int axis = 0; axis < rank; ++axis) shape[axis] = sizes[axis];
  return checked_shape(function, shape).elements() == 0 ? node_of(in) : resized(node_of(in), shape);
}

array transformed(const char* function, Direction direction, int rank, const array& in, const dim4& sizes,
                  std::optional<double> factor) {
  check_signal(function, in, rank);
  if (in.isempty()) return in.as(complex_type(in.type()));
  const NodePtr signal = with_sizes(function, in, rank, sizes);
  return wrap(scaled(transform(function, signal, rank, direction),
                     factor.value_or(1 / signal_size(signal->shape, rank))));
}

void overwrite(const char* function, Direction direction, int rank, array& in, double factor) {
  check_complex(function, in, "convert it with complex first");
  check_signal(function, in, rank);
  if (in.isempty()) return;
  transform_in_place(function, in, rank, direction);
  if (direction == Inverse) factor /= signal_size(node_of(in)->shape, rank);
  if (factor != 1) in = wrap(scaled(node_of(in), factor));
}

int natural_rank(const array& in) { return std::min(static_cast<int>(in.numdims()), 3); }

/// Shifts `dim`, or every dimension for -1, by half of its extent in the direction of `sign`.
array shifted_along(const char* function, const array& in, int dim, int sign) {
  return shifted_by_half(
      in, dim == -1 ? ~Axes() : Axes().set(checked_axis(function, dim, node_of(in)->shape)), sign);
}

}  // namespace

array fft(const array& in, dim_t n0) { return transformed("fft", Forward, 1, in, n0, 1); }
array fft2(const array& in, dim_t n0, dim_t n1) { return transformed("fft2", Forward, 2, in, {n0, n1}, 1); }
array fft3(const array& in, dim_t n0, dim_t n1, dim_t n2) {
  return transformed("fft3", Forward, 3, in, {n0, n1, n2}, 1);
}

array ifft(const array& in, dim_t n0) { return transformed("ifft", Inverse, 1, in, n0, kNormalised); }
array ifft2(const array& in, dim_t n0, dim_t n1) {
  return transformed("ifft2", Inverse, 2, in, {n0, n1}, kNormalised);
}
array ifft3(const array& in, dim_t n0, dim_t n1, dim_t n2) {
  return transformed("ifft3", Inverse, 3, in, {n0, n1, n2}, kNormalised);
}

array fftNorm(const array& in, double factor, dim_t n0) {
  return transformed("fftNorm", Forward, 1, in, n0, factor);
}
array fft2Norm(const array& in, double factor, dim_t n0, dim_t n1) {
  return transformed("fft2Norm", Forward, 2, in, {n0, n1}, factor);
}
array fft3Norm(const array& in, double factor, dim_t n0, dim_t n1, dim_t n2) {
  return transformed("fft3Norm", Forward, 3, in, {n0, n1, n2}, factor);
}

array ifftNorm(const array& in, double factor, dim_t n0) {
  return transformed("ifftNorm", Inverse, 1, in, n0, factor);
}
array ifft2Norm(const array& in, double factor, dim_t n0, dim_t n1) {
  return transformed("ifft2Norm", Inverse, 2, in, {n0, n1}, factor);
}
array ifft3Norm(const array& in, double factor, dim_t n0, dim_t n1, dim_t n2) {
  return transformed("ifft3Norm", Inverse, 3, in, {n0, n1, n2}, factor);
}

array real(array&& in) {
  const NodePtr signal = in.iscomplex() ? real_part_of_transform(node_of(in)) : nullptr;
  return signal ? wrap(signal) : real(std::as_const(in));
}

void fftInPlace(array& in, double factor) { overwrite("fftInPlace", Forward, 1, in, factor); }
void fft2InPlace(array& in, double factor) { overwrite("fft2InPlace", Forward, 2, in, factor); }
void fft3InPlace(array& in, double factor) { overwrite("fft3InPlace", Forward, 3, in, factor); }
void ifftInPlace(array& in, double factor) { overwrite("ifftInPlace", Inverse, 1, in, factor); }
void ifft2InPlace(array& in, double factor) { overwrite("ifft2InPlace", Inverse, 2, in, factor); }
void ifft3InPlace(array& in, double factor) { overwrite("ifft3InPlace", Inverse, 3, in, factor); }

array dft(const array& in) { return dft(in, 1, dim4()); }
array dft(const array& in, dim4 sizes) { return dft(in, 1, sizes); }
array dft(const array& in, double factor, dim4 sizes) {
  return transformed("dft", Forward, natural_rank(in), in, sizes, factor);
}

array idft(const array& in) { return idft(in, 1, dim4()); }
array idft(const array& in, dim4 sizes) { return idft(in, 1, sizes); }
array idft(const array& in, double factor, dim4 sizes) {
  return transformed("idft", Inverse, natural_rank(in), in, sizes, factor);
}

array detail::halfSpectrum(int rank, const array& in, const dim4& sizes, double factor) {
  check_signal("fftR2C", in, rank);
  if (in.isempty()) return in.as(complex_type(in.type()));
  if (in.iscomplex()) fail(AF_ERR_TYPE, "fftR2C: the input must be real, but is {}; use fft", in.type());
  return wrap(
      scaled(half_spectrum("fftR2C", with_sizes("fftR2C", in, rank, sizes), rank), factor == 0 ? 1 : factor));
}

array detail::realSignal(int rank, const array& in, bool is_odd, double factor) {
  check_complex("fftC2R", in, "it takes what fftR2C gives");
  check_signal("fftC2R", in, rank);
  if (in.isempty()) return wrap(graph::empty(real_type(in.type())));
  const dim_t length = 2 * (in.dims(0) - 1) + (is_odd ? 1 : 0);
  if (length == 0)
    fail(AF_ERR_SIZE, "fftC2R: one frequency along dimension 0 is the spectrum of one element; pass is_odd");
  const NodePtr signal = real_signal("fftC2R", node_of(in), rank, length);
  return wrap(scaled(signal, factor == 0 ? 1 / signal_size(signal->shape, rank) : factor));
}

template <>
array arrayfuse::fftShift(const array& in, int dim) {
  return shifted_along("fftShift", in, dim, 1);
}
template <>
array arrayfuse::ifftShift(const array& in, int dim) {
  return shifted_along("ifftShift", in, dim, -1);
}

}  // namespace af
