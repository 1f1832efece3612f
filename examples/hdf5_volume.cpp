// Smooths a noisy volume that lies in an HDF5 file, a slab of slices at a time, as one would if it were too
// large for memory. The program makes the file first, and at the end adds the result to it.
#include <arrayfuse.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iostream>

namespace {

constexpr dim_t kSide = 64, kSlab = 16;
/// The slices on each side of a slab that the filter needs.
constexpr dim_t kHalo = 1;

af::array ball() {
  const auto squared_offset = [](int dim) {
    return af::pow(af::range(af::dim4(kSide, kSide, kSide), dim) / kSide - 0.5, 2);
  };
  return (squared_offset(0) + squared_offset(1) + squared_offset(2) < 0.1).as(f32);
}

af::array smooth(const af::array& volume) { return af::convolve3(volume, af::constant(1.0 / 27, 3, 3, 3)); }

af::array smooth_in_slabs(const char* path, const char* key, dim_t slices) {
  af::array result;
  for (dim_t first = 0; first < slices; first += kSlab) {
    const dim_t last = std::min(first + kSlab, slices) - 1;
    const dim_t from = std::max<dim_t>(first - kHalo, 0), to = std::min(last + kHalo, slices - 1);
    const af::array slab = af::readArrayPart(path, key, {af::span, af::span, af::seq(from, to)});
    result = af::join(2, result, smooth(slab).slices(first - from, last - from));
  }
  return result;
}

float distance(const af::array& a, const af::array& b) { return af::mean<float>(af::abs(a - b)); }

}  // namespace

int main() try {
  const std::string file =
      std::filesystem::temp_directory_path() / ("volume-" + std::to_string(getpid()) + ".h5");
  const char* const path = file.c_str();
  const af::array truth = ball(), noisy = truth + 0.5 * af::randn(truth.dims());
  af::saveArrays(path, {{"scan/noisy", noisy}}, true);

  const af::ArrayInfo stored = af::listArrays(path).front();
  af::saveArray("scan/smooth", smooth_in_slabs(path, stored.key.c_str(), stored.shape[2]), path, true);

  for (const af::ArrayInfo& each : af::listArrays(path)) std::cout << each.key << ' ' << each.shape << '\n';
  const af::array result = af::readArray(path, "scan/smooth");
  std::filesystem::remove(file);
  const float before = distance(noisy, truth), after = distance(result, truth);
  std::printf("The mean error fell from %.3f to %.3f\n", before, after);
  return after < before / 3 && distance(result, smooth(noisy)) < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
