// Derivatives, and smoothing that keeps edges.
#include <cmath>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/images/image.h"
#include "api/cpp/signal/integer_filters.h"
#include "array/calls.h"
#include "graph/recorder.h"
#include "kernels/mean_shift.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// At this sigma all but the middle weights are already 0, and its square is still far from 0 in f32.
constexpr double kNarrowestSigma = 0.01;

/// The squared distance from the middle along `dim`, in units of `sigma`. The least one is subtracted, so
/// that the weights of a narrow Gaussian of even size do not all underflow.
array squared_offsets(const dim4& dims, int dim, double sigma) {
  const auto extent = static_cast<double>(dims[dim]);
  const double unit = sigma > 0 ? std::max(sigma, kNarrowestSigma) : extent / 4;
  const array offsets = range(dims, dim) - (extent - 1) / 2;
  return (offsets * offsets - (dims[dim] % 2 == 0 ? 0.25 : 0)) / (unit * unit);
}

/// Sobel's weights from the middle outwards, for each size.
struct SobelWeights {
  std::array<int, 4> smoothing, difference;
};
constexpr std::array<SobelWeights, 3> kSobel{
    {{{2, 1}, {0, 1}}, {{6, 4, 1}, {0, 2, 1}}, {{20, 15, 6, 1}, {0, 5, 4, 1}}}};

/// The difference across `axis` of the pixels smoothed along the other axis.
array sobel_derivative(const array& pixels, int axis, int radius) {
  const SobelWeights& weights = kSobel[radius - 1];
  const auto at = [&](int across, int along) {
    return axis == 0 ? neighbour(pixels, across, along, Border::Mirror)
                     : neighbour(pixels, along, across, Border::Mirror);
  };
  const auto smoothed = [&](int across) {
    array total = at(across, -radius) + at(across, radius) + weights.smoothing[0] * at(across, 0);
    for (int i = 1; i < radius; ++i) total += weights.smoothing[i] * (at(across, -i) + at(across, i));
    return total;
  };
  array total = smoothed(radius) - smoothed(-radius);
  for (int i = 1; i < radius; ++i) total += weights.difference[i] * (smoothed(i) - smoothed(-i));
  return total;
}

/// The neighbour `along` places on along `axis`, and `across` places along the other. The edge repeats.
array at_offset(const array& in, int axis, int along, int across = 0) {
  return axis == 0 ? neighbour(in, along, across, Border::Clamp)
                   : neighbour(in, across, along, Border::Clamp);
}

/// Central, and one-sided at the ends.
array derivative(const array& in, int axis) {
  const array position = counting(in, axis, in.dims(axis), graph::index_type(in.dims(axis)));
  const array is_end = position == 0 || position + 1 == in.dims(axis);
  return (at_offset(in, axis, 1) - at_offset(in, axis, -1)) * select(is_end, 1.F, 0.5F);
}

std::int64_t checked_radius(const char* function, float spatial_sigma, float chromatic_sigma) {
  constexpr float kWidest = 1e4;
  const bool is_usable = spatial_sigma > 0 && spatial_sigma <= kWidest && chromatic_sigma > 0;
  if (!is_usable)
    fail(AF_ERR_ARG,
         "{}: the sigmas must be positive, and the spatial one at most {}, but they are {} and {}", function,
         kWidest, spatial_sigma, chromatic_sigma);
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(1.5F * spatial_sigma));
}

template <typename T, int kChannels>
NodePtr shift_to_means(const NodePtr& pixels, std::int64_t radius, T range, unsigned steps) {
  const auto shift = [radius, range, steps](Routine::Nodes in, const NodePtr& out) {
    kernels::shift_to_means<T, kChannels>(
        *out->device, {out->elements / kChannels, 32.0 * radius * radius * steps}, out->shape[0],
        out->shape[1], radius, range * range, steps, data_of<T>(in[0]), data_of<T>(out));
  };
  return call_routine("mean_shift", {pixels->type, pixels->shape}, {pixels}, shift,
                      {static_cast<double>(radius), range, static_cast<double>(steps)});
}

struct Diffusion {
  double conductance;
  bool is_quadratic, follows_curvature;

  /// The rate at which each pixel changes.
  array rate(const array& in) const {
    const array dx = derivative(in, 0), dy = derivative(in, 1);
    const auto pixels = static_cast<double>(in.dims(0) * in.dims(1));
    const array edge =
        unfused(2 * conductance * conductance / pixels * fold_pictures(Fold::Sum, dx * dx + dy * dy));
    const array down = flux(in, 0, edge), right = flux(in, 1, edge);
    const array speed =
        down - neighbour(down, -1, 0, Border::Zero) + (right - neighbour(right, 0, -1, Border::Zero));
    return follows_curvature ? speed * sqrt(upwind_square(in, 0, speed) + upwind_square(in, 1, speed))
                             : speed;
  }

  /// What flows into each pixel from the next along `axis`. `edge` is the squared gradient that counts as
  /// one.
  array flux(const array& in, int axis, const array& edge) const {
    const array along = at_offset(in, axis, 1) - in;
    const array across = (at_offset(in, axis, 0, 1) - at_offset(in, axis, 0, -1) +
                          (at_offset(in, axis, 1, 1) - at_offset(in, axis, 1, -1))) /
                         4;
    const array square = along * along + across * across, ratio = square / edge;
    const array passed = along * (is_quadratic ? 1 / (1 + ratio) : exp(-ratio));
    return select(square > 0, follows_curvature ? passed * rsqrt(square) : passed, 0);
  }

  /// The squared slope along `axis` toward the neighbours that a pixel is moving to meet.
  static array upwind_square(const array& in, int axis, const array& speed) {
    const auto toward = [&](int side) {
      const array gap = at_offset(in, axis, side) - in;
      return select(gap * speed > 0, gap * gap, 0);
    };
    return toward(-1) + toward(1);
  }
};

}  // namespace

array gaussianKernel(int rows, int columns, double row_sigma, double column_sigma) {
  if (rows < 1 || columns < 1)
    fail(AF_ERR_SIZE, "gaussianKernel: the size must be at least 1 x 1, but is {} x {}", rows, columns);
  const dim4 dims(rows, columns);
  const array weights =
      exp(-0.5 * (squared_offsets(dims, 0, row_sigma) + squared_offsets(dims, 1, column_sigma)));
  // A filter is read many times for each result, so it is always worth storing.
  return (weights / sum<array>(weights)).copy();
}

void sobel(array& dx, array& dy, const array& image, unsigned size) {
  if (size != 3 && size != 5 && size != 7)
    fail(AF_ERR_ARG, "sobel: the size must be 3, 5 or 7, but is {}", size);
  check_pixels("sobel", image);
  const array pixels = image.isfloating() ? image : image.as(s32);
  dx = sobel_derivative(pixels, 0, static_cast<int>(size / 2));
  dy = sobel_derivative(pixels, 1, static_cast<int>(size / 2));
}

array sobel(const array& image, unsigned size, bool fast) {
  array dx, dy;
  sobel(dx, dy, image, size);
  if (fast) return abs(dx) + abs(dy);
  const dtype type = image.isfloating() ? image.type() : f32;
  const array squares = pow(dx.as(type), 2) + pow(dy.as(type), 2);
  if (!graph::varies(node_of(squares))) return sqrt(squares);
  // A root has no slope at 0, which every corner is.
  return select(squares == 0, 0, sqrt(select(squares == 0, 1, squares)));
}

void grad(array& dx, array& dy, const array& in) {
  check_floating("grad", "the image", in.type());
  // Either result may be the argument itself.
  const std::pair found = in.isempty() ? std::pair(in, in) : std::pair(derivative(in, 0), derivative(in, 1));
  dx = found.first;
  dy = found.second;
}

array bilateral(const array& in, float spatial_sigma, float chromatic_sigma, bool /*is_color*/) {
  check_pixels("bilateral", in);
  const std::int64_t radius = checked_radius("bilateral", spatial_sigma, chromatic_sigma),
                     size = 2 * radius + 1;
  if (in.isempty()) return as_floating(in);
  const Batch batch(in);
  const array pixels = batch.merged(as_floating(in));
  const auto offset = [&](int axis) {
    return (counting(in, kFirstSpareAxis + axis, size, pixels.type()) - radius) / spatial_sigma;
  };
  const array y = offset(0), x = offset(1);
  const array gap = wrap(windows(node_of(pixels), Shape(size, size), Border::Clamp)) - pixels;
  const array contrast = gap * (1.0 / chromatic_sigma);
  const array weight = exp(-0.5 * (y * y + x * x + contrast * contrast));
  // An infinite pixel has no weight for the others, nor they for it.
  const array pull = weight * select(isInf(gap), 0, gap);
  const array shift = wrap(fold_taps(Fold::Sum, node_of(pull))) / wrap(fold_taps(Fold::Sum, node_of(weight)));
  return batch.split(select(isInf(pixels), pixels, pixels + shift));
}

array meanShift(const array& in, float spatial_sigma, float chromatic_sigma, unsigned iterations,
                bool is_color) {
  if (!in.isinteger()) check_pixels("meanShift", in);
  const std::int64_t radius = checked_radius("meanShift", spatial_sigma, chromatic_sigma);
  if (in.isempty()) return in;
  if (is_color) check_three_channels("meanShift", in);
  const bool is_wide = size_of(in.type()) >= 4 && in.type() != f32;
  const NodePtr pixels = node_of(in.as(is_wide ? widest_real(in) : f32));
  const NodePtr means =
      pixels->type == f64
          ? (is_color ? shift_to_means<double, 3> : shift_to_means<double, 1>)(pixels, radius,
                                                                               chromatic_sigma, iterations)
          : (is_color ? shift_to_means<float, 3> : shift_to_means<float, 1>)(pixels, radius, chromatic_sigma,
                                                                             iterations);
  // Adding only the change keeps the bits that the pixels have lost.
  if (in.isinteger() && size_of(in.type()) == 8) return in + (rounded(wrap(means)) - wrap(pixels)).as(s64);
  return nearest_in(in.type(), wrap(means));
}

array anisotropicDiffusion(const array& in, float timestep, float conductance, unsigned iterations,
                           fluxFunction flux, diffusionEq equation) {
  check_pixels("anisotropicDiffusion", in, false);
  if (!(timestep > 0) || !(conductance > 0))
    fail(AF_ERR_ARG,
         "anisotropicDiffusion: the time step and the conductance must be positive, but are {} and {}",
         timestep, conductance);
  if (static_cast<unsigned>(flux) > AF_FLUX_EXPONENTIAL ||
      static_cast<unsigned>(equation) > AF_DIFFUSION_MCDE)
    fail(AF_ERR_ARG, "anisotropicDiffusion: there is no flux function {} with an equation {}",
         static_cast<int>(flux), static_cast<int>(equation));
  const Diffusion diffusion{conductance, flux == AF_FLUX_QUADRATIC, equation == AF_DIFFUSION_MCDE};
  if (in.isempty()) return as_floating(in);
  array image = unfused(as_floating(in));
  for (unsigned done = 0; done < iterations; ++done)
    image = unfused(image + timestep * diffusion.rate(image));
  return image;
}

}  // namespace af
