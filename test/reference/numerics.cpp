// The examples of docs/reference.dox for linear algebra, signals, images and derivatives.
#include <arrayfuse.h>

#include <cstdio>

#include "reference/shown.h"

namespace {

TEST(Reference, Multiplies) {
  // [products]
  const af::array a = af::iota(af::dim4(2, 2)) + 1;       // [1 3; 2 4]
  const af::array squares = a * a;                        // [1 9; 4 16], element by element
  const af::array product = af::matmul(a, a);             // [7 15; 10 22]
  const af::array trace = af::einsum("ii->", a);          // [5]
  const auto inner = af::dot<float>(a.col(0), a.col(1));  // 11
  // [products]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(squares);
  EXPECT_SHOWN(product);
  EXPECT_SHOWN(trace);
  EXPECT_SHOWN(inner);
}

TEST(Reference, SolvesAndFactorises) {
  // [solving]
  const af::array a = af::array(af::dim4(2, 2), {2.F, 1.F, 1.F, 2.F});  // [2 1; 1 2]
  const af::array x = af::solve(a, af::array{4.F, 5.F});                // [1; 2]
  const auto determinant = af::det<float>(a);                           // 3
  const af::array eigenvalues = af::eigh(a);                            // [1; 3]

  af::array factor;
  const int status = af::cholesky(factor, a);  // 0, and factor: [1.414 0.707; 0 1.225]
  // [solving]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(x);
  EXPECT_SHOWN(determinant);
  EXPECT_SHOWN(eigenvalues);
  EXPECT_SHOWN(status);
  EXPECT_SHOWN(factor);
}

TEST(Reference, FitsALine) {
  // [fitting]
  const af::array t = af::range(4), y{1.F, 3.F, 5.F, 7.F};
  af::array line, rank;
  af::lstsq(line, rank, af::join(1, af::constant(1, 4), t), y);  // line: [1; 2], rank: [2]
  // [fitting]
  EXPECT_SHOWN(line);
  EXPECT_SHOWN(rank);
}

TEST(Reference, SolvesWithoutAMatrix) {
  // [iterative]
  const auto times_a = [](const af::array& u) { return 3 * u - af::shift(u, 1) - af::shift(u, -1); };
  const af::IterationResult found = af::cg(times_a, af::array{4.F, 0.F, 0.F});
  const bool converged = found.converged;  // 1
  const af::array x = found.x;             // [2; 1; 1]
  // [iterative]
  EXPECT_SHOWN(converged);
  EXPECT_SHOWN(x);
}

TEST(Reference, MultipliesASparseMatrix) {
  // [sparse]
  const af::array values{1.F, 2.F, 3.F}, rows{0, 0, 1}, columns{0, 2, 1};
  const af::array s = af::sparse(2, 3, values, rows, columns, AF_STORAGE_COO);
  const af::array full = af::dense(s);                                                   // [1 0 2; 0 3 0]
  const af::array product = af::matmul(s, af::array{1.F, 10.F, 100.F});                  // [201; 30]
  const af::array starts = af::sparseGetRowIdx(af::sparseConvertTo(s, AF_STORAGE_CSR));  // [0; 2; 3]
  // [sparse]
  EXPECT_SHOWN(full);
  EXPECT_SHOWN(product);
  EXPECT_SHOWN(starts);
}

TEST(Reference, Transforms) {
  // [fourier]
  const af::array wave{1.F, 0.F, -1.F, 0.F};
  const af::array sizes = af::abs(af::fft(wave));  // [0; 2; 0; 2]
  const af::array half = af::fftR2C<1>(wave);
  const af::array larger = af::fftC2R<1>(half);           // [4; 0; -4; 0], as it does not divide by default
  const af::array again = af::fftC2R<1>(half, false, 0);  // [1; 0; -1; 0]
  // [fourier]
  EXPECT_SHOWN(sizes);
  EXPECT_SHOWN(larger);
  EXPECT_SHOWN(again);
}

TEST(Reference, ConvolvesAndInterpolates) {
  // [convolving]
  const af::array x{1.F, 2.F, 3.F, 4.F}, taps{1.F, 10.F};
  const af::array whole = af::convolve(x, taps, AF_CONV_EXPAND);                 // [1; 12; 23; 34; 40]
  const af::array middle = af::convolve(x, taps);                                // [12; 23; 34; 40]
  const af::array decaying = af::iir(af::array{1.F}, af::array{1.F, -0.5F}, x);  // [1; 2.5; 4.25; 6.125]
  const af::array between = af::approx1(x, af::array{0.5F, 2.25F, 9.F});         // [1.5; 3.25; 0]
  // [convolving]
  EXPECT_SHOWN(whole);
  EXPECT_SHOWN(middle);
  EXPECT_SHOWN(decaying);
  EXPECT_SHOWN(between);
}

TEST(Reference, DesignsAndRunsAFilter) {
  // [spectra]
  const af::array frequencies = af::fftFrequencies(4, 0.01);  // [0; 25; -50; -25]
  const af::array window = af::hannWindow(4, true);           // [0; 0.5; 1; 0.5]

  const af::array noisy = 5 + af::cos(af::Pi * af::range(200));  // It alternates between 6 and 4.
  const af::array smooth = af::filtfilt(af::butterworth(4, {0.2}), noisy);
  const af::array middle = smooth(af::seq(100, 101));  // [5; 5]
  // [spectra]
  EXPECT_SHOWN(frequencies);
  EXPECT_SHOWN(window);
  EXPECT_SHOWN(middle);
}

TEST(Reference, FiltersAnImage) {
  // [images]
  af::array image = af::constant(0, 3, 5);
  image(0, 0) = 1;
  image(2, 4) = 1;
  const af::array grown = af::maxfilt(image);              // [1 1 0 0 0; 1 1 0 1 1; 0 0 0 1 1]
  const af::array labels = af::regions(grown > 0);         // [1 1 0 0 0; 1 1 0 2 2; 0 0 0 2 2]
  const af::array areas = af::histogram(labels, 3, 0, 3);  // [7; 4; 4]
  const af::array moved = af::translate(labels, 1, 0);     // [1 1 0 2 2; 0 0 0 2 2; 0 0 0 0 0]
  // [images]
  EXPECT_SHOWN(grown);
  EXPECT_SHOWN(labels);
  EXPECT_SHOWN(areas);
  EXPECT_SHOWN(moved);
}

TEST(Reference, EncodesAnImage) {
  // [image-files]
  const af::array grey = af::array(af::dim4(2, 2), {0.F, 50.F, 100.F, 250.F});
  void* const file = af::saveImageMem(grey, AF_FIF_PPMRAW);
  const af::array loaded = af::loadImageMem(file);  // [0 100; 50 250]
  af::deleteImageMem(file);
  // [image-files]
  EXPECT_SHOWN(loaded);
}

TEST(Reference, FindsAndMatchesPoints) {
  // [vision]
  af::array image = af::constant(0, 20, 20);
  image(8, 12) = 255;
  const af::features corners = af::fast(image);
  const af::array x = corners.getX();  // [12]
  const af::array y = corners.getY();  // [8]

  const af::array known =
      af::array(af::dim4(2, 3), {0.F, 0.F, 10.F, 10.F, 20.F, 0.F});  // A point in each column.
  af::array nearest, distance;
  af::nearestNeighbour(nearest, distance, af::join(0, x, y), known);  // nearest: [1], distance: [8]
  // [vision]
  EXPECT_SHOWN(x);
  EXPECT_SHOWN(y);
  EXPECT_SHOWN(nearest);
  EXPECT_SHOWN(distance);
}

TEST(Reference, DrawsIntoAFile) {
  const std::string path = testing::TempDir() + "reference_example.bmp";
  // [display]
  af::Window window(200, 100, "Two ramps");
  window.grid(1, 2);
  window(0, 0).image(af::range(af::dim4(50, 50), 0) / 50);
  window.setColorMap(AF_COLORMAP_VIRIDIS);
  window(0, 1).image(af::range(af::dim4(50, 50), 1) / 50);
  window.save(path.c_str());
  const dim_t width = af::loadImage(path.c_str()).dims(1);  // 200
  // [display]
  EXPECT_SHOWN(width);
  std::remove(path.c_str());
}

TEST(Reference, Differentiates) {
  // [derivatives]
  const auto energy = [](const af::array& x) { return af::sum<af::array>(x * x * x); };
  const af::array x{1.F, 2.F};
  const af::array slopes = af::gradient(energy)(x);                                          // [3; 12]
  const af::array curvature = af::jvp(af::gradient(energy), x, af::array{1.F, 0.F}).second;  // [6; 0]
  // [derivatives]
  EXPECT_SHOWN(slopes);
  EXPECT_SHOWN(curvature);
}

TEST(Reference, Replays) {
  // [compile]
  const auto halve = [](const af::array& x) { return x / 2; };
  const auto step = af::compile(halve);
  const af::array twice = step(step(af::array{8.F, 16.F}));             // [2; 4]
  const af::array thrice = af::repeat(3, halve, af::array{8.F, 16.F});  // [1; 2]
  // [compile]
  EXPECT_SHOWN(twice);
  EXPECT_SHOWN(thrice);
}

}  // namespace
