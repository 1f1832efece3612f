// Fourier transforms of nodes along their first `rank` axes, never normalised.
//
// Inputs have elements, and are f32, f64, c32 or c64. `function` is the public name, with which each message
// starts.
#pragma once

#include "array/handle.h"

namespace fuse::api {

enum class Direction : std::uint8_t { Forward, Inverse };

/// Whether the device's FFT library was built, and loads.
bool can_transform(Device& device);

/// The result is complex.
NodePtr transform(const char* function, const NodePtr& in, int rank, Direction direction);
/// Whether `transform_axis` takes `in`, whose extent along `axis` is above 1, as is one before that.
bool can_transform_axis(const char* function, const NodePtr& in, int axis);
/// Along that axis alone, without moving it to the front. The result is complex.
NodePtr transform_axis(const char* function, const NodePtr& in, int axis, Direction direction);
/// `in` is complex.
void transform_in_place(const char* function, af::array& in, int rank, Direction direction);

/// The first n / 2 + 1 frequencies along axis 0 of a real signal. The others are their conjugates.
NodePtr half_spectrum(const char* function, const NodePtr& signal, int rank);
/// The inverse of that, for a signal of `length` along axis 0. If no real signal has the spectrum, it is the
/// real part.
NodePtr real_signal(const char* function, const NodePtr& half, int rank, std::int64_t length);
/// If `result` is a pending inverse transform that nothing else holds, its real part by a transform of half
/// the size. Otherwise null.
NodePtr real_part_of_transform(const NodePtr& result);

/// Whether the device's library has `cosine_transform` for the real `in`.
bool has_cosine_transform(const char* function, const NodePtr& in, int axis);
/// Of type II, or its transpose for the inverse. `weights` scale frequency 0, and the others.
NodePtr cosine_transform(const char* function, const NodePtr& in, int axis, Direction direction,
                         std::array<double, 2> weights);

/// Rolls each of `axes` by half of its extent, in the direction of `sign`.
af::array shifted_by_half(const af::array& in, Axes axes, int sign);

/// Cut short or padded with zeros, at the end of each axis.
NodePtr resized(const NodePtr& in, const Shape& shape);
NodePtr scaled(const NodePtr& in, double factor);

/// The least even number from `least` up whose factors are all small, which every FFT library is fast at.
inline std::int64_t fast_length(std::int64_t least) {
  std::int64_t best = 2 * least;
  for (std::int64_t sevens = 2; sevens < best; sevens *= 7)
    for (std::int64_t fives = sevens; fives < best; fives *= 5)
      for (std::int64_t threes = fives; threes < best; threes *= 3) {
        std::int64_t length = threes;
        while (length < least) length *= 2;
        best = std::min(best, length);
      }
  return best;
}

/// The product of the first `rank` extents.
inline double signal_size(const Shape& shape, int rank) {
  double size = 1;
  for (int axis = 0; axis < rank; ++axis) size *= static_cast<double>(shape[axis]);
  return size;
}

}  // namespace fuse::api
