// The functions of af/spectra.h and af/filters.h. Values with many digits are SciPy's.
#include <complex>

#include "support/closeness.h"

namespace {

using af::array;
using af::span;
using test::doubles;
using test::fails_with;
using test::has_values;
using test::is_near;
using test::uniform;

array samples() { return doubles({1, 4, 2, 8, 5, 7, 3}); }
array first_four() { return samples()(af::seq(4)); }

TEST(Spectra, AlongAnyDimensions) {
  for (const array& a : test::forms_of(uniform({4, 3, 5, 2}, 1))) {
    EXPECT_TRUE(is_near(af::fftAlong(a, {2}), af::reorder(af::fft(af::reorder(a, 2, 1, 0)), 2, 1, 0), 1e-14));
    EXPECT_TRUE(is_near(af::fftAlong(a, {3, 0, 1, 2}), af::fftAlong(af::fft3(a), {3}), 1e-14));
    EXPECT_TRUE(is_near(af::ifftAlong(af::fftAlong(a, {1, 3}), {3, 1}), a.as(c64), 1e-14));
    EXPECT_TRUE(is_near(af::fftShiftAlong(a, {1, 2}), af::shift(a, 0, 1, 2), 0));
    EXPECT_TRUE(is_near(af::ifftShiftAlong(a, {1, 2}), af::shift(a, 0, -1, -2), 0));
  }
  EXPECT_EQ(af::fftAlong(array(0, 3), {1}).type(), c32);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "fftAlong", [] { af::fftAlong(samples(), {0, 0}); }));
  EXPECT_TRUE(has_values(af::fftFrequencies(4, 0.5), {0, 0.5, -1, -0.5}));
  EXPECT_TRUE(has_values(af::fftFrequencies(3, 1, f64), {0, 1.0 / 3, -1.0 / 3}));
}

TEST(Spectra, AlongALaterDimensionMatchThoseInFront) {
  for (const af::dtype type : {f64, c64})
    for (const af::shape& shape : {af::shape{5, 3, 7}, af::shape{2, 1, 9, 2}, af::shape{1024, 1, 256, 2}}) {
      const array a = uniform(shape, 6, type), in_front = af::reorder(a, 2, 1, 0);
      EXPECT_TRUE(is_near(af::fftAlong(a, {2}), af::reorder(af::fft(in_front), 2, 1, 0), 1e-14));
      EXPECT_TRUE(is_near(af::ifftAlong(a, {2}), af::reorder(af::ifft(in_front), 2, 1, 0), 1e-14));
    }
  EXPECT_RULE(af::fftAlong(x, {1}), uniform({4, 3}, 7));
}

TEST(Spectra, CosineTransform) {
  EXPECT_TRUE(has_values(af::dct(samples()), {60, -11.1940029782408, -12.625645735764, 5.32554397792417,
                                              -1.94868975437175, -0.576956378187469, -15.3230440186078}));
  EXPECT_TRUE(
      has_values(af::dct(first_four().T(), 1, true), {7.5, -4.03177427692112, 1.5, -3.20074931538807}));
  const array a = uniform({1, 2, 5}, 2, c64);
  for (const int dim : {0, 1, 2})
    for (const bool orthonormal : {false, true})
      EXPECT_TRUE(is_near(af::idct(af::dct(a, dim, orthonormal), dim, orthonormal), a, 1e-14));
  EXPECT_TRUE(af::dct(array()).isempty());
}

/// The cosine transform of each column, as a matrix.
array cosine_matrix(int n, bool orthonormal) {
  std::vector<double> entries;
  for (int j = 0; j < n; ++j)
    for (int k = 0; k < n; ++k)
      entries.push_back((orthonormal ? std::sqrt((k == 0 ? 1.0 : 2.0) / n) : 2) *
                        std::cos(af::Pi * (k * (2 * j + 1) % (4 * n)) / (2 * n)));
  return array(n, n, entries.data());
}

// A CPU takes lines of even length side by side, in groups that may be short of a few.
TEST(Spectra, CosineTransformsOfManyLinesMatchTheirSums) {
  const auto check = [](int n, int lines, af::dtype type, bool orthonormal) {
    const array columns = uniform({n, lines, 2}, n, type);
    const array expected = af::matmul(cosine_matrix(n, orthonormal), columns.as(f64)).as(type);
    const double tolerance = type == f32 ? 2e-6 : 1e-14;
    for (const int dim : {0, 1}) {
      const auto along = [&](const array& a) { return dim == 0 ? a : a.T(); };
      EXPECT_TRUE(is_near(af::dct(along(columns), dim, orthonormal), along(expected), tolerance))
          << n << " " << lines << " " << dim;
      EXPECT_TRUE(is_near(af::idct(along(expected), dim, orthonormal), along(columns), tolerance))
          << n << " " << lines << " " << dim;
    }
  };
  check(30, 5, f64, true);
  if (af::getActiveBackend() == AF_BACKEND_OPENCL) return;  // Each length takes seconds to compile there.
  for (const int n : {2, 4, 6, 8, 15, 64, 134})
    for (const af::dtype type : {f32, f64}) check(n, n == 64 ? 301 : 19, type, n % 4 == 0);
}

TEST(Spectra, CosineTransformsOfManyLinesStayApartAndDifferentiate) {
  array a = uniform({6, 4}, 9);
  EXPECT_RULE(af::idct(af::dct(x) * x, 1, true), a);
  a(2, 1) = af::NaN;
  EXPECT_TRUE(has_values(af::anyTrue(af::isNaN(af::dct(a)), 0), {0, 1, 0, 0}));
  EXPECT_TRUE(has_values(af::anyTrue(af::isNaN(af::idct(a, 1)), 1), {0, 0, 1, 0, 0, 0}));
}

TEST(Spectra, ShortTimeTransform) {
  EXPECT_TRUE(has_values(af::abs(af::stft(samples(), af::hannWindow(4, true, f64), 2)),
                         {1.5, 1.11803398874989, 0.5, 4, 1.4142135623731, 2, 6.25, 2.51246890528022, 1.25,
                          3.25, 2.30488611432322, 0.25, 0, 0, 0}));
  const array x = uniform({50, 3, 2}, 3);
  for (const int width : {9, 16}) {
    const array window = af::hannWindow(width, true, f64), spectra = af::stft(x, window, 5);
    EXPECT_EQ(spectra.dims(), af::dim4(width / 2 + 1, 11, 3, 2));
    EXPECT_TRUE(is_near(af::istft(spectra, window, 5, 50), x, 1e-14));
    EXPECT_TRUE(fails_with(AF_ERR_SIZE, "the window that stft had",
                           [&] { af::istft(spectra, af::hannWindow(30), 5); }));
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "the hop", [&] { af::stft(x, window, 17); }));
  }
}

TEST(Spectra, ShortTimeTransformOfAComplexSignal) {
  const array z = uniform({50, 2}, 8, c64);
  for (const int width : {9, 16}) {
    const array window = af::hannWindow(width, true, f64), spectra = af::stft(z, window, 5);
    EXPECT_EQ(spectra.dims(), af::dim4(width, 11, 2));
    EXPECT_TRUE(is_near(
        spectra.rows(0, width / 2),
        af::stft(af::real(z), window, 5) + af::cdouble(0, 1) * af::stft(af::imag(z), window, 5), 1e-14));
    EXPECT_TRUE(is_near(af::istft(spectra, window, 5, 50), z, 1e-14));
  }
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "at least 3", [&] { af::stft(z, af::hammingWindow(2), 1); }));
}

TEST(Filters, WindowsAndTaps) {
  EXPECT_TRUE(has_values(af::hammingWindow(3, false, f64), {0.08, 1, 0.08}));
  EXPECT_TRUE(has_values(af::blackmanWindow(4, true, f64), {0, 0.34, 1, 0.34}));
  EXPECT_TRUE(has_values(af::kaiserWindow(4, 5, false, f64),
                         {0.0367108922712867, 0.775322104445407, 0.775322104445407, 0.0367108922712867}));
  EXPECT_TRUE(has_values(af::hannWindow(1, true), {1}));
  EXPECT_TRUE(has_values(
      af::firDesign(af::hammingWindow(5, false, f64), {0.2, 0.6}, false),
      {-0.0416615213677179, 0.132771839699359, 0.850532732720946, 0.132771839699359, -0.0416615213677179}));
  EXPECT_TRUE(
      fails_with(AF_ERR_ARG, "odd length", [] { af::firDesign(af::hammingWindow(6), {0.2}, false); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_ARG, "half the sampling rate", [] { af::firDesign(af::hammingWindow(5), {440}); }));
}

TEST(Filters, Butterworth) {
  const auto through = [](const std::vector<double>& edges, bool passes_zero) {
    return af::sosFilter(af::butterworth(3, edges, passes_zero), first_four());
  };
  EXPECT_TRUE(has_values(through({0.3}, true),
                         {0.0495329963572532, 0.404284228986913, 1.27733372211856, 2.54701233544891}));
  EXPECT_TRUE(has_values(through({0.3}, false),
                         {0.37445269259016, 0.809535822918623, -1.94115266061744, 2.10062028750384}));
  EXPECT_TRUE(has_values(through({0.2, 0.5}, false),
                         {0.0495329963572532, 0.303171799992137, 0.458409002482965, 0.0613110361799795}));
  EXPECT_TRUE(has_values(through({0.2, 0.5}, true),
                         {0.37445269259016, 1.14711716838949, -0.127914733459164, 4.64047792000654}));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "rows of b0", [] { af::sosFilter(af::butterworth(3, {0.3}).T(), samples()); }));
}

TEST(Filters, CarryTheirStateFromPieceToPiece) {
  const array sections = af::butterworth(5, {0.2}), x = uniform({40, 3, 2}, 4, c64);
  array state, pieces;
  for (const af::seq& part : {af::seq(0, 16), af::seq(17, 17), af::seq(18, 39)})
    pieces = af::join(0, pieces, af::sosFilter(sections, x(part, span, span), state));
  EXPECT_TRUE(is_near(pieces, af::sosFilter(sections, x), 1e-14));
  EXPECT_EQ(state.dims(), af::dim4(3, 2, 3, 2));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "the state", [&] { af::sosFilter(sections, samples().as(c64), state); }));
  EXPECT_TRUE(has_values(af::isNaN(af::sosFilter(sections, doubles({1, af::NaN, 1}))), {0, 1, 1}));
}

/// The coefficients of the polynomial with these roots, and with their conjugates too if `is_real`.
array with_poles(const std::vector<std::complex<double>>& poles, bool is_real) {
  std::vector<std::complex<double>> a{1};
  const auto add = [&](std::complex<double> pole) {
    a.emplace_back(0);
    for (std::size_t k = a.size() - 1; k > 0; --k) a[k] -= pole * a[k - 1];
  };
  for (const std::complex<double>& pole : poles) {
    add(pole);
    if (is_real && pole.imag() != 0) add(std::conj(pole));
  }
  const array all(static_cast<dim_t>(a.size()), reinterpret_cast<const af::cdouble*>(a.data()));
  return is_real ? af::real(all) : all;
}

/// The feedback on a vector, sample by sample in the precision `T`.
template <typename T>
std::vector<std::complex<T>> fed_back_on_host(const array& a, const array& x) {
  const auto on_host = [](const array& in) {
    std::vector<std::complex<double>> values(in.elements());
    in.as(c64).host(values.data());
    return std::vector<std::complex<T>>(values.begin(), values.end());
  };
  std::vector<std::complex<T>> taps = on_host(a), y = on_host(x);
  for (std::size_t i = 0; i < y.size(); ++i)
    for (std::size_t k = std::min(i, taps.size() - 1); k > 0; --k) y[i] -= taps[k] * y[i - k];
  return y;
}

/// A slow filter's rounding errors are few and long drifts, so it takes several columns to compare them.
template <typename T>
void expect_as_accurate_as_one_pass(const array& a, const af::shape& shape = {33123, 4}) {
  // Noise through the zeros is the hardest input: the output is small, while a start from rest rings loudly.
  const array noise = (uniform(shape, 5) - 0.5).as(a.type()), x = af::fir(a, noise), one = a(0);
  const array got = af::iir(one, a, x);
  long double in_chunks = 0, in_one_pass = 0;
  for (int column = 0; column < x.dims(1); ++column) {
    const auto exact = fed_back_on_host<long double>(a, x.col(column));
    const auto add_error = [&](const auto& y, long double& squares) {
      for (std::size_t i = 0; i < y.size(); ++i)
        squares += std::norm(std::complex<long double>(y[i]) - exact[i]);
    };
    add_error(fed_back_on_host<T>(one, got.col(column)), in_chunks);
    add_error(fed_back_on_host<T>(a, x.col(column)), in_one_pass);
  }
  EXPECT_LE(std::sqrt(in_chunks), 3 * std::sqrt(in_one_pass))
      << "order " << a.elements() - 1 << ", type " << a.type();
}

TEST(Filters, ALongChannelIsAsAccurateAsOnePass) {
  using Poles = std::vector<std::complex<double>>;
  const auto slow = std::polar(0.998, 0.002);
  for (const Poles& poles :
       {Poles{0.5}, Poles{0.9999}, Poles{std::polar(1.0, 1.2)}, Poles{slow}, Poles{-slow},
        Poles{std::polar(0.9999, 0.7)}, Poles{std::polar(0.9, 0.5), std::polar(0.7, 0.4), 0.6}})
    for (const bool is_real : {true, false}) {
      expect_as_accurate_as_one_pass<float>(with_poles(poles, is_real).as(is_real ? f32 : c32));
      expect_as_accurate_as_one_pass<double>(with_poles(poles, is_real));
    }
  Poles comb;
  for (int k = 1; k <= 16; ++k) comb.push_back(std::polar(0.999, k * 0.19));
  for (const Poles& poles :
       {Poles{slow, std::polar(0.995, 0.001)}, Poles{slow, slow * 0.99, slow * 0.995}, comb})
    expect_as_accurate_as_one_pass<double>(with_poles(poles, true));
}

TEST(Filters, ALongChannelOfAHighOrderRunsInChunks) {
  // An echo after `order` samples. A CPU cuts a column only if it is 2000 times as long as the order's
  // square.
  const bool is_cpu = af::getActiveBackend() == AF_BACKEND_CPU;
  const int order = is_cpu ? 11 : 101, length = is_cpu ? 250001 : 10001;
  array a = af::constant(0, order + 1, f64);
  a(0) = 1;
  a(1) = 0.125;
  a(order) = -0.75;
  expect_as_accurate_as_one_pass<double>(a, {length});
  array x = uniform({length}, 16), one = a(0);
  af::eval(x, one, a);
  const test::Cost cost;
  af::iir(one, a, x).eval();
  EXPECT_GT(cost.launches(), 6);
}

TEST(Filters, ALongChannelKeepsSilenceInfinityAndNaN) {
  constexpr int kLength = 41234, kBefore = 20111;
  const auto with = [&](double value, int at) {
    array x = af::constant(0, kLength);
    x(at) = value;
    return x;
  };
  const array one{1.F}, decay{1.F, -0.5F};
  EXPECT_EQ(af::sum<float>(af::iir(one, array{1.F, -3.F}, with(1, kLength - 2))), 4);
  EXPECT_EQ(af::sum<float>(af::iir(one, array{1.F, -1.F}, with(1, kBefore))), kLength - kBefore);
  EXPECT_EQ(af::count<int>(af::iir(one, decay, with(af::Inf, kBefore)) == af::Inf), kLength - kBefore);
  EXPECT_EQ(af::count<int>(af::isNaN(af::iir(one, decay, with(af::NaN, kBefore)))), kLength - kBefore);
}

TEST(Filters, RunBothWays) {
  const array sections = af::butterworth(1, {0.3});
  EXPECT_TRUE(has_values(af::filtfilt(sections, samples()),
                         {0.998645275278784, 2.57760135223572, 3.91475052840328, 5.13232852006295,
                          5.48355849677891, 4.75977514285877, 2.99775001086323}));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "more than 6 samples", [&] { af::filtfilt(sections, samples().T()); }));
}

TEST(Filters, Resample) {
  for (const array& x : test::forms_of(af::join(1, 0 * first_four(), first_four())))
    EXPECT_TRUE(
        has_values(af::resample(x, 6, 4).col(1), {1.00060617355378, 4.15004201609298, 2.67842204218872,
                                                  2.00121234710755, 6.88894464813068, 6.55990448829942}));
  EXPECT_EQ(af::resample(af::randu(1000), 147, 160).dims(), af::dim4(919));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "positive", [] { af::resample(samples(), 0, 1); }));
}

}  // namespace
