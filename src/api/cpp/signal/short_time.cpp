// The short-time Fourier transform, and its inverse by adding overlapping frames.
#include <af/algorithm.h>
#include <af/data.h>
#include <af/spectra.h>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/signal/channels.h"
#include "api/cpp/signal/transform.h"
#include "array/calls.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// The window as a column in the signal's precision.
array checked_window(const char* function, const array& in, const array& window, dim_t hop) {
  check_same_device(function, *node_of(in), *node_of(window));
  if (window.isempty() || window.iscomplex() || !node_of(window)->shape.is_vector())
    fail(AF_ERR_ARG, "{}: the window must be a real vector, such as hannWindow(256, true), but is {} {}",
         function, window.type(), node_of(window)->shape);
  if (hop < 1 || hop > window.elements())
    fail(AF_ERR_ARG, "{}: the hop must be from 1 to the window's length {}, but is {}", function,
         window.elements(), hop);
  return flat(window).as(real_type(in.type()));
}

/// Samples x frames x channels become `length` samples from `skipped` on, by channels.
array overlap_added(const NodePtr& frames, std::int64_t hop, std::int64_t skipped, std::int64_t length) {
  // Each frame is cut into hops. Piece p of frame t falls on hop t + p.
  const std::int64_t pieces = (frames->shape[0] + hop - 1) / hop, count = frames->shape[1],
                     channels = frames->shape[2];
  const std::int64_t hops = count + pieces - 1;
  // With as many frames of zeros after the last, a step of one piece and one frame back stays in its channel.
  const NodePtr padded = graph::reshape(resized(frames, Shape(pieces * hop, hops, channels)),
                                        Shape(pieces * hop * hops, channels));
  const NodePtr terms = graph::view(padded, Shape(hop, hops, channels, pieces),
                                    {.source = {0, 0, 1, 0, 4, 5, 6, 7},
                                     .step = {1, pieces * hop, 1, hop - pieces * hop, 1, 1, 1, 1},
                                     .border = {Border::Zero}});
  const NodePtr sums = graph::reshape(graph::reduce(Fold::Sum, terms, 3), Shape(hop * hops, channels));
  return wrap(graph::view(sums, Shape(length, channels), {.offset = {skipped}, .border = {Border::Zero}}));
}

}  // namespace

template <>
array arrayfuse::stft(const array& in, const array& window, dim_t hop) {
  check_floating("stft", "the signal", in.type());
  const array taper = checked_window("stft", in, window, hop);
  const Shape& shape = node_of(in)->shape;
  const std::int64_t width = taper.elements(),
                     frames = in.isempty() ? 0 : (shape[0] - width % 2 + hop - 1) / hop + 1;
  const std::int64_t frequencies = in.iscomplex() ? width : width / 2 + 1;
  if (in.iscomplex() && width < 3)
    fail(AF_ERR_ARG,
         "stft: a window of {} gives a complex signal no more frequencies than a real one, so istft could "
         "not tell "
         "them apart; take at least 3 samples",
         width);
  const Shape result = checked_shape("stft", with_channels("stft", {frequencies, frames}, shape, 1));
  if (in.isempty()) return wrap(graph::empty(complex_type(in.type()), result));
  const NodePtr pieces = graph::view(merged_from(node_of(in), 1),
                                     checked_shape("stft", Shape(width, frames, shape.elements_from(1))),
                                     {.source = {0, 0, 1, 3, 4, 5, 6, 7},
                                      .step = {1, hop, 1, 1, 1, 1, 1, 1},
                                      .offset = {-(width / 2)},
                                      .border = {Border::Zero}});
  const NodePtr tapered = node_of(wrap(pieces) * unfused(taper / sum(taper, 0)));
  return wrap(graph::reshape(
      in.iscomplex() ? transform("stft", tapered, 1, Direction::Forward) : half_spectrum("stft", tapered, 1),
      result));
}

template <>
array arrayfuse::istft(const array& spectra, const array& window, dim_t hop, dim_t length) {
  if (!spectra.iscomplex())
    fail(AF_ERR_TYPE, "istft: the spectra must be complex, as stft gives them, but are {}", spectra.type());
  const array taper = checked_window("istft", spectra, window, hop);
  const Shape& shape = node_of(spectra)->shape;
  const std::int64_t width = taper.elements();
  const bool is_real = shape[0] != width || width < 3;
  const dtype type = is_real ? taper.type() : spectra.type();
  if (spectra.isempty()) return wrap(graph::empty(type, with_channels("istft", {0}, shape, 2)));
  if (is_real && shape[0] != width / 2 + 1)
    fail(AF_ERR_SIZE,
         "istft: a window of {} gives {} frequencies, or {} for a complex signal, but the spectra {} have "
         "{}; pass "
         "the window that stft had",
         width, width / 2 + 1, width, shape, shape[0]);
  if (length == 0) length = (shape[1] - 1) * hop + width % 2;
  const Shape result = checked_shape("istft", with_channels("istft", {length}, shape, 2));
  if (length == 0) return wrap(graph::empty(type, result));
  const NodePtr merged = merged_from(node_of(spectra), 2);
  const array frames = wrap(is_real ? real_signal("istft", merged, 1, width)
                                    : transform("istft", merged, 1, Direction::Inverse));
  const array weighted = frames * unfused(taper * sum(taper, 0) / static_cast<double>(width));
  const array weights =
      overlap_added(graph::broadcast(node_of(taper * taper), Shape(width, shape[1])), hop, width / 2, length);
  // Where no window has any weight, the samples are lost, and stay near 0.
  const array signal =
      overlap_added(node_of(weighted), hop, width / 2, length) / select(weights > 1e-10, weights, 1);
  return wrap(graph::reshape(node_of(signal), result));
}

}  // namespace af
