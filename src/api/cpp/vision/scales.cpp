// Differences of Gaussians, and the blobs that Lowe's method finds in them.
#include "api/cpp/algorithms/primitives.h"
#include "api/cpp/vision/vision.h"
#include "kernels/blobs.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

using Blobs = kernels::blobs_kernels<float, 0>;

/// Takes an image whose blur is `from` to the blur `to`.
array blurred(const array& in, double from, double to) {
  constexpr double kLeastSigma = 0.1;
  const double sigma = std::sqrt(std::max(to * to - from * from, kLeastSigma * kLeastSigma));
  return smoothed(in, gaussian_taps(static_cast<int>(std::ceil(4 * sigma)), sigma));
}

struct BlobSearch {
  const char* function;
  bool is_log_polar;
  int layers;
  float contrast_threshold, edge_threshold, sigma;

  int descriptor_length() const { return is_log_polar ? Blobs::kLogPolarLength : Blobs::kGridLength; }

  /// `first` and its further blurs along axis 2. Layer number `layers` has twice its sigma.
  NodePtr octave_from(const array& first) const {
    const auto blur = [*this](Routine::Nodes in, const NodePtr& octave) {
      const auto layer = [&](int number) { return graph::slice(octave, 2, number, 1); };
      const auto blur_of = [&](double number) { return sigma * std::exp2(number / layers); };
      evaluate_into(in[0], *layer(0)->stored());
      for (int number = 1; number < layers + 3; ++number)
        evaluate_into(node_of(blurred(wrap(layer(number - 1)), blur_of(number - 1), blur_of(number))),
                      *layer(number)->stored());
    };
    return call_routine("blur_octave", {f32, node_of(first)->shape.with(2, layers + 3)}, {node_of(first)},
                        blur);
  }

  NodePtr marks_of(const NodePtr& octave) const {
    const auto mark = [*this](Routine::Nodes in, const NodePtr& marks) {
      kernels::mark_blobs<>(*marks->device, {marks->elements, 16}, marks->shape[0], marks->shape[1], layers,
                            contrast_threshold / layers, edge_threshold, data_of<float>(in[0]),
                            data_of<std::uint32_t>(marks));
    };
    const NodePtr zeros = graph::constant(octave->device, u32, octave->shape.with(2, layers), 0);
    return call_routine("mark_blobs", {u32, zeros->shape, 1}, {octave, zeros}, mark);
  }

  NodePtr angles_of(const NodePtr& octave, const NodePtr& places) const {
    const auto orient = [*this](Routine::Nodes in, const NodePtr& angles) {
      kernels::orient_blobs<>(*angles->device, {in[1]->elements, 3e4}, in[0]->shape[0], in[0]->shape[1],
                              layers, sigma, data_of<float>(in[0]), data_of<std::uint32_t>(in[1]),
                              data_of<float>(angles));
    };
    return call_routine("orient_blobs", {f32, Shape(Blobs::kAngleSlots, places->elements)}, {octave, places},
                        orient);
  }

  /// \param spacing How many of the input's pixels one of the octave's spans.
  void add_blobs(const NodePtr& octave, float spacing, DescribedPoints& points) const {
    const NodePtr places = nonzero_positions(function, marks_of(octave));
    if (places->elements == 0) return;
    const NodePtr angles = angles_of(octave, places);
    const NodePtr slots = nonzero_positions(function, node_of(wrap(angles) >= 0));
    if (slots->elements == 0) return;
    const auto describe = [*this, spacing](Routine::Nodes in, Routine::Nodes out) {
      kernels::describe_blobs<>(
          *in[0]->device, {in[3]->elements, 2e5}, in[0]->shape[0], in[0]->shape[1], layers, sigma, spacing,
          is_log_polar ? 1 : 0, data_of<float>(in[0]), data_of<std::uint32_t>(in[1]), data_of<float>(in[2]),
          data_of<std::uint32_t>(in[3]), data_of<float>(out[0]), data_of<float>(out[1]));
    };
    const Routine::Result table{f32, Shape(kFields, slots->elements)},
        descriptors{f32, Shape(descriptor_length(), slots->elements)};
    const std::vector<NodePtr> results =
        graph::call(*octave->device, {"describe_blobs", {table, descriptors}, describe},
                    std::array{octave, places, angles, slots});
    // Storing them lets go of the octave before the next one is made.
    evaluate(results);
    points.tables.push_back(wrap(results[0]));
    points.descriptors.push_back(wrap(results[1]));
  }

  void run(features& found, array& descriptors, const array& in, bool double_input, float intensity_scale,
           float feature_ratio) const {
    array image = checked_grey(function, in) * intensity_scale;
    check_between(function, "the number of layers", static_cast<unsigned>(layers), 1, 100);
    check_positive(function, "the contrast threshold", contrast_threshold);
    if (!(edge_threshold >= 1))
      fail(AF_ERR_ARG, "{}: the edge threshold must be at least 1, but is {}", function, edge_threshold);
    check_between(function, "sigma", sigma, 0.5, 100);
    check_positive(function, "the intensity scale", intensity_scale);
    const dim_t limit = checked_limit(function, in, feature_ratio);

    // Lowe takes a camera's own blur to be half a pixel.
    float spacing = double_input ? 0.5F : 1;
    if (!in.isempty())
      image =
          blurred((double_input ? resize(2, image, AF_INTERP_BILINEAR) : image).copy(), 0.5 / spacing, sigma);
    DescribedPoints points;
    for (; std::min(image.dims(0), image.dims(1)) > 2 * Blobs::kMargin; spacing *= 2) {
      const NodePtr octave = octave_from(image);
      add_blobs(octave, spacing, points);
      image = wrap(octave)(seq(0, end, 2), seq(0, end, 2), layers);
    }
    points.deliver(found, descriptors, f32, descriptor_length(), limit);
  }
};

}  // namespace

array dog(const array& in, int radius1, int radius2) {
  check_pixels("dog", in);
  for (const int radius : {radius1, radius2}) check_between("dog", "a radius", radius, 0, 1e4);
  if (in.isempty()) return as_floating(in);
  const array pixels = as_floating(in);
  const auto blur = [&](int radius) {
    return smoothed(pixels, gaussian_taps(radius, (2 * radius + 1) / 4.0), Border::Zero);
  };
  return blur(radius1) - blur(radius2);
}

void sift(features& found, array& descriptors, const array& in, unsigned layers, float contrast_threshold,
          float edge_threshold, float sigma, bool double_input, float intensity_scale, float feature_ratio) {
  BlobSearch{"sift", false, static_cast<int>(layers), contrast_threshold, edge_threshold, sigma}.run(
      found, descriptors, in, double_input, intensity_scale, feature_ratio);
}

void gloh(features& found, array& descriptors, const array& in, unsigned layers, float contrast_threshold,
          float edge_threshold, float sigma, bool double_input, float intensity_scale, float feature_ratio) {
  BlobSearch{"gloh", true, static_cast<int>(layers), contrast_threshold, edge_threshold, sigma}.run(
      found, descriptors, in, double_input, intensity_scale, feature_ratio);
}

}  // namespace af
