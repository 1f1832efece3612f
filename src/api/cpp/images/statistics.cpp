// Histograms, moments and summed areas.
#include <af/constants.h>

#include <cmath>
#include <vector>

#include "api/cpp/images/image.h"
#include "api/cpp/signal/integer_filters.h"
#include "array/calls.h"
#include "graph/recorder.h"
#include "kernels/histogram.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

void check_real(const char* function, const array& in) {
  if (in.iscomplex())
    fail(AF_ERR_TYPE, "{}: needs real values, but got {}; take their real, imag or abs first", function,
         in.type());
}

/// A device with few threads gives each item a long run and bins of its own. One with many gives each a
/// value, and spreads their atomic additions over enough copies for few to collide.
template <typename T>
array count_bins(const NodePtr& values, unsigned bins, double low, double high) {
  constexpr std::int64_t kValuesPerCounter = 64, kShortestRun = 1 << 16, kMaxSharedCopies = 256;
  Device& device = *values->device;
  const Shape& shape = values->shape;
  const std::int64_t pixels = shape[0] * shape[1];
  const bool shares = device.target.has_teams();
  const std::int64_t run = shares ? 1 : std::max(kShortestRun, kValuesPerCounter * bins);
  const std::int64_t runs = (pixels + run - 1) / run;
  const std::int64_t copies =
      shares ? std::clamp<std::int64_t>(pixels / (kValuesPerCounter * bins), 1, kMaxSharedCopies) : runs;
  const kernels::Items items{runs * shape.elements_from(2), 16.0 * std::min(run, pixels)};
  const auto count = [=](Routine::Nodes in, const NodePtr& out) {
    const auto launch = [&](const auto& kernel) {
      kernel(*out->device, items, pixels, run, runs, copies, bins, low, (high - low) / bins,
             data_of<T>(in[0]), data_of<std::uint32_t>(out));
    };
    if (shares)
      launch(kernels::count_bins<T, 1>);
    else
      launch(kernels::count_bins<T, 0>);
  };
  const NodePtr zeros = graph::constant(&device, u32, shape.with(0, bins).with(1, copies), 0);
  const NodePtr counts =
      call_routine("count_bins", {u32, zeros->shape, 1}, {values, zeros}, count, {low, high});
  return wrap(graph::reduce(Fold::Sum, counts, 1));
}

array moments_in(dtype precision, const array& in, momentType which) {
  check_real("moments", in);
  if (which <= 0 || which > AF_MOMENT_FIRST_ORDER)
    fail(AF_ERR_ARG, "moments: {} is not a set of moments", static_cast<int>(which));
  if (in.isempty()) return in.as(precision);
  const array pixels = in.as(precision);
  const array y = counting(in, 0, in.dims(0), pixels.type()), x = counting(in, 1, in.dims(1), pixels.type());
  const array mass = sum(pixels, 0), torque = sum(pixels * y, 0);
  std::vector<array> wanted;
  if ((which & AF_MOMENT_M00) != 0) wanted.push_back(sum(mass, 1));
  if ((which & AF_MOMENT_M01) != 0) wanted.push_back(sum(torque, 1));
  if ((which & AF_MOMENT_M10) != 0) wanted.push_back(sum(mass * x, 1));
  if ((which & AF_MOMENT_M11) != 0) wanted.push_back(sum(torque * x, 1));
  return join(0, wanted.size(), wanted.data());
}

}  // namespace

array histogram(const array& in, unsigned bins, double low, double high) {
  check_real("histogram", in);
  if (bins == 0) fail(AF_ERR_ARG, "histogram: needs at least one bin");
  if (!(low <= high) || !std::isfinite(high - low))
    fail(AF_ERR_ARG, "histogram: the range must be finite and run upwards, but is {} to {}", low, high);
  if (in.isempty()) return in.as(u32);
  check_positions_fit("histogram", in.dims(0) * in.dims(1) + 1);
  const bool outgrows_f32 = size_of(in.type()) >= 4 && in.type() != f32;
  if (outgrows_f32 && node_of(in)->device->info.has_double)
    return count_bins<double>(node_of(in.as(f64)), bins, low, high);
  return count_bins<float>(node_of(in.as(f32)), bins, low, high);
}

array histogram(const array& in, unsigned bins) {
  check_real("histogram", in);
  if (in.isempty()) return histogram(in, bins, 0, 0);
  const array is_finite = !(isInf(in) || isNaN(in));
  const array values = in.isfloating() ? select(is_finite, in, NaN) : in;
  const array least = min<array>(values), greatest = max<array>(values);
  eval(least, greatest);
  const auto low = min<double>(wrap(graph::unfollowed(node_of(least)))),
             high = max<double>(wrap(graph::unfollowed(node_of(greatest))));
  return low <= high ? histogram(in, bins, low, high) : histogram(in, bins, 0, 0);
}

array histEqual(const array& in, const array& counts) {
  check_real("histEqual", in);
  check_real("histEqual", counts);
  check_same_device("histEqual", *node_of(in), *node_of(counts));
  if (!counts.isvector() && !counts.isscalar())
    fail(AF_ERR_SIZE, "histEqual: the histogram must be a vector, but its shape is {}",
         node_of(counts)->shape);
  if (in.isempty()) return in;
  const array totals = accum(flat(counts));
  const array rise = as_floating(totals - totals(0));
  const auto top = static_cast<double>(counts.elements() - 1);
  const array levels = unfused(nearest_in(in.type(), select(rise > 0, rise / rise(end) * top, 0)));
  return wrap(
      graph::reshape(node_of(lookup(levels, flat(clamp(in.as(f32), 0, top)), 0)), node_of(in)->shape));
}

array sat(const array& in) {
  check_real("sat", in);
  if (is_half(in.type()))
    fail(AF_ERR_TYPE, "sat: {} is too narrow for sums; convert it with as(f32)", in.type());
  return accum(accum(in.isbool() ? (in != 0).as(s32) : in, 0), 1);
}

array moments(const array& in, momentType which) {
  return moments_in(in.isdouble() ? f64 : f32, in, which).as(f32);
}

void moments(double* out, const array& in, momentType which) {
  check_pointer("moments", "the destination", out);
  if (in.isempty() || in.numdims() > 2)
    fail(
        AF_ERR_SIZE,
        "moments: host numbers are for one grey image, but the shape is {}; the other overload takes batches",
        node_of(in)->shape);
  const array found = moments_in(widest_real(in), in, which);
  if (found.isdouble()) return found.host(out);
  std::ranges::copy(found.toVector<float>(), out);
}

}  // namespace af
