// The C functions of af/everyday.h, af/factorisations.h, af/iterative.h, af/spectra.h and af/filters.h.
#include <arrayfuse.h>

#include "support/c_calls.h"

namespace {

using af::array;
using test::floats;
using test::Lent;
using C = test::CCalls;

TEST_F(C, EverydayFunctions) {
  const Lent indices = array{1, 0, 1}, x = floats({0.5, -0.25, 0});
  const af_array pair[] = {indices, indices};
  const double shares[] = {0.5, 1};
  af_array grids[2] = {};
  gives(af_linspace(&out, 1, 2, 3, f32), {1, 1.5, 2});
  succeeds(af_meshgrid(grids, 2, pair, true));
  same(take(grids[0]), take(grids[1]).T());
  gives(af_quantiles(&out, m, 2, shares, 1), {2, 4, 5, 6});
  gives(af_search_sorted(&out, floats({0, 1}), x, true), {1, 0, 1});
  gives(af_bincount(&out, indices, nullptr, 3), {1, 2, 0});
  gives(af_weighted_histogram(&out, indices, x, 2, 0, 2), {-0.25, 0.5});
  gives(af_elements_at(&out, m, 2, pair), {3, 1, 3});
  matches(af_log_sum_exp(&out, m, 1), af::logSumExp(m, 1));
  matches(af_softmax(&out, m, 1), af::softmax(m, 1));
  gives(af_signum(&out, x), {1, -1, 0});
  matches(af_erfinv(&out, x), af::erfinv(x));
  matches(af_digamma(&out, x), af::digamma(x));
  matches(af_bessel_j0(&out, x), af::besselJ0(x));
  matches(af_bessel_j1(&out, x), af::besselJ1(x));
  matches(af_bessel_i0(&out, x), af::besselI0(x));
  matches(af_bessel_i1(&out, x), af::besselI1(x));
  const dim_t two = 2;
  gives(af_random_integers(&out, 7, 8, 1, &two, s32, af::randomEngine().get()), {7, 7});
  const af::randomEngine first, twin;
  matches(af_random_permutation(&out, 9, first.get()), af::randomPermutation(9, twin));
}

TEST_F(C, ThinFactorisations) {
  array u, s, vt;
  af::svdThin(u, s, vt, m);
  matches(af_svd_thin(&out, &second, &third, m), u, s, vt);
  matches(af_singular_values(&out, m), af::singularValues(m));
  af::qrThin(u, s, m);
  matches(af_qr_thin(&out, &second, m), u, s);
  gives(af_lstsq(&out, &second, floats({1, 1}), floats({2, 4}), -1), {3}, {1});
  af_array vectors = nullptr;
  matches(af_eig(&out, nullptr, floats({3})), af::array{3.F}.as(c32));
  matches(af_eig(&out, &vectors, floats({3})), af::array{3.F}.as(c32));
  EXPECT_EQ(af::abs(af::array(vectors)).scalar<float>(), 1);
  gives(af_expm(&out, floats({1})), {2.71828});
}

TEST_F(C, IterativeSolvers) {
  const Lent a = floats({2, 2}, {2, 1, 1, 3}), b = floats({4, 7}), answer = floats({1, 2});
  const af_linear_map matrix{a, {}};
  const af_linear_map unchanged{
      nullptr,
      {[](af_array* to, const af_array* in, void*) { return af_retain_array(to, in[0]); }, nullptr, 1, 1}};
  const af_iteration_options from_answer{1e-5, 0, 20, answer};
  af_iteration_report report{};
  gives(af_cg(&out, &report, &matrix, b, nullptr, &unchanged), {1, 2});
  EXPECT_TRUE(report.converged);
  EXPECT_EQ(report.steps, 2);
  gives(af_bicgstab(&out, nullptr, &unchanged, b, nullptr, nullptr), {4, 7});
  gives(af_gmres(&out, &report, &matrix, b, &from_answer, nullptr), {1, 2});
  EXPECT_EQ(report.steps, 0);
}

TEST_F(C, SpectraAndFilters) {
  const int along[] = {1};
  const double edge = 0.4;
  const Lent window = af::hammingWindow(5), x = af::sin(af::range(20)), sections = af::butterworth(2, {edge});
  matches(af_fft_along(&out, m, 1, along), af::fftAlong(m, {1}));
  matches(af_ifft_along(&out, m, 1, along), af::ifftAlong(m, {1}));
  gives(af_fft_shift_along(&out, m, 1, along), {2, 6, 1, 4, 5, 3});
  gives(af_ifft_shift_along(&out, m, 1, along), {5, 3, 2, 6, 1, 4});
  gives(af_fft_frequencies(&out, 2, 0.5, f32), {0, -1});
  matches(af_dct(&out, m, 1, true), af::dct(m, 1, true));
  matches(af_idct(&out, m, 1, false), af::idct(m, 1));
  const Lent spectra = af::stft(x, window, 2);
  matches(af_stft(&out, x, window, 2), spectra);
  gives(af_istft(&out, spectra, window, 2, 20), test::to_doubles(x));
  gives(af_hann_window(&out, 2, true, f32), {0, 1});
  gives(af_hamming_window(&out, 2, false, f32), {0.08, 0.08});
  gives(af_blackman_window(&out, 4, true, f32), {0, 0.34, 1, 0.34});
  matches(af_kaiser_window(&out, 4, 3, true, f64), af::kaiserWindow(4, 3, true, f64));
  matches(af_fir_design(&out, window, 1, &edge, false), af::firDesign(window, {edge}, false));
  matches(af_butterworth(&out, 2, 1, &edge, true, f64), sections);
  array state;
  const array filtered = af::sosFilter(sections, x, state);
  matches(af_sos_filter(&out, &second, sections, x, nullptr), filtered, state);
  matches(af_filtfilt(&out, sections, x), af::filtfilt(sections, x));
  matches(af_resample(&out, x, 3, 2), af::resample(x, 3, 2));
}

}  // namespace
