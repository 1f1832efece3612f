#include <cfloat>
#include <numbers>
#include <thread>

#include "support/matrices.h"

namespace test {
namespace {

using af::array;
using af::dim4;
using testing::ElementsAre;

af::dtype complex_of(af::dtype type) { return type == f64 || type == c64 ? c64 : c32; }

/// By the definition. `sign` is that of the exponent.
HostArray direct_dft(HostArray x, int rank, int sign = -1, Real factor = 1) {
  const af::dtype type = complex_of(x.type);
  for (int axis = 0; axis < rank; ++axis) {
    const dim_t n = x.dims[axis];
    x = tabulate(c64, x.dims, [&](const dim4& at) {
      Number sum;
      for (dim4 from = at; from[axis] < at[axis] + n; ++from[axis]) {
        dim4 wrapped = from;
        wrapped[axis] %= n;
        const Real turns = static_cast<Real>(wrapped[axis] * at[axis] % n) / n;
        sum += x[wrapped] * std::polar<Real>(1, sign * 2 * std::numbers::pi_v<Real> * turns);
      }
      return sum;
    });
  }
  return mapped(type, x, [&](Number value) { return value * factor; });
}

HostArray with_dims(const HostArray& x, const dim4& dims) {
  return tabulate(x.type, dims, [&](const dim4& at) {
    return at[0] < x.dims[0] && at[1] < x.dims[1] && at[2] < x.dims[2] ? x[at] : Number();
  });
}

HostArray times(const HostArray& x, Real factor, af::dtype type) {
  return mapped(type, x, [&](Number value) { return value * factor; });
}

TEST(Fft, FollowsTheDefinitionInEachRankAndType) {
  for (const af::dtype type : kMatrixTypes) {
    SCOPED_TRACE(name_of(type));
    const HostArray x = centred(type, {12, 7, 5, 2});
    EXPECT_TRUE(is_near(fft(x.upload()), direct_dft(x, 1)));
    EXPECT_TRUE(is_near(fft2(x.upload()), direct_dft(x, 2)));
    EXPECT_TRUE(is_near(fft3(x.upload()), direct_dft(x, 3)));
    EXPECT_TRUE(is_near(ifft(x.upload()), direct_dft(x, 1, 1, 1.0L / 12)));
    EXPECT_TRUE(is_near(ifft2(x.upload()), direct_dft(x, 2, 1, 1.0L / 84)));
    EXPECT_TRUE(is_near(ifft3(x.upload()), direct_dft(x, 3, 1, 1.0L / 420)));
  }
}

TEST(Fft, TakesPrimeAndTinySizes) {
  for (const af::dtype type : {f32, c64})
    for (const dim4& dims : {dim4(131, 2), dim4(2, 17), dim4(1, 5), dim4(3, 1, 2), dim4(1, 1, 3)}) {
      const HostArray x = centred(type, dims);
      EXPECT_TRUE(is_near(fft2(x.upload()), direct_dft(x, 2))) << name_of(type) << dims;
    }
}

// A CPU has butterflies for some radices, one for any other small prime, and a convolution for the rest.
TEST(Fft, TakesManyLinesOfEachKindOfLength) {
  for (const af::dtype type : kMatrixTypes)
    for (const dim_t length : {3, 10, 16, 30, 49, 61, 67, 128, 134}) {
      SCOPED_TRACE(testing::Message() << name_of(type) << ' ' << length);
      const HostArray columns = centred(type, {length, 9}),
                      rows = centred(type, {length < 49 ? 90 : 6, length});
      EXPECT_TRUE(is_near(fft(columns.upload()), direct_dft(columns, 1)));
      EXPECT_TRUE(is_near(ifft2(rows.upload()), direct_dft(rows, 2, 1, 1.0L / rows.dims.elements())));
      if (is_complex(type)) continue;
      EXPECT_TRUE(is_near(af::fftC2R<1>(af::fftR2C<1>(columns.upload()), length % 2 == 1, 0), columns));
    }
}

TEST(Fft, ANanStaysInItsOwnColumn) {
  for (const af::dtype type : {f32, c64}) {
    array x = centred(type, {20, 11}).upload();
    x(3, 4) = af::NaN;
    EXPECT_THAT(to_vector<unsigned>(af::where(af::anyTrue(af::isNaN(fft(x)), 0))), ElementsAre(4));
  }
}

// The CPU takes these an axis at a time, in tiles of which the last is narrower, or else whole.
TEST(Fft, FindsAPlaneWaveInLargeSignalsAndComesBack) {
  const std::array<dim_t, 3> frequency{5, 1, 1};
  for (const af::dtype type : kMatrixTypes)
    for (const dim4& dims : {dim4(75, 67, 1, 3), dim4(18, 7, 131), dim4(33, 130, 2), dim4(31, 9, 1, 45),
                             dim4(4099, 2, 3), dim4(16411, 2, 2)}) {
      SCOPED_TRACE(testing::Message() << name_of(type) << ' ' << dims);
      array turns = af::constant(0, dims, f64), is_peak = af::constant(1, dims, b8), is_mirror = is_peak;
      for (int axis = 0; axis < 3; ++axis) {
        const array at = af::range(dims, axis, f64);
        turns += at * frequency[axis] / dims[axis];
        is_peak = is_peak && at == frequency[axis] % dims[axis];
        is_mirror = is_mirror && at == dims[axis] - frequency[axis];
      }
      const array height = 1 + af::range(dims, 3, f64), angle = 2 * std::numbers::pi * turns;
      const array wave =
          (height * (is_complex(type) ? af::complex(af::cos(angle), af::sin(angle)) : 2 * af::cos(angle)))
              .as(type);
      const array peaks = height * (is_complex(type) ? is_peak : is_peak || is_mirror), spectrum = fft3(wave);
      const double size = 1.0 * dims[0] * dims[1] * dims[2], error = 64.0 * dims[3] * epsilon_of(type);
      EXPECT_TRUE(af::allTrue<bool>(af::abs(spectrum / size - peaks) < error));
      const array back =
          is_complex(type) ? ifft3(spectrum) : af::fftC2R<3>(af::fftR2C<3>(wave), dims[0] % 2 == 1, 0);
      EXPECT_TRUE(af::allTrue<bool>(af::abs(back - wave) < error));
    }
}

TEST(Fft, RunsAlongDimensionZeroEvenForARow) {
  const HostArray row = centred(f32, {1, 5});
  EXPECT_TRUE(matches(fft(row.upload()), times(row, 1, c32)));
}

TEST(Fft, KeepsEnergyAndComesBackForLongSignals) {
  for (const auto& [type, length] :
       {std::pair{f32, 1 << 16}, {f64, 3 * 5 * 7 * 64}, {c32, 10007}, {c64, 10007}}) {
    const HostArray x = centred(type, {length, 2});
    const array spectrum = fft(x.upload());
    Real energy = 0, spectral = 0;
    for (const Number& value : x.values) energy += std::norm(value);
    for (const Number& value : download(spectrum).values) spectral += std::norm(value);
    EXPECT_NEAR(spectral / length / energy, 1, spectrum.isdouble() ? 1e-14 : 1e-5);
    EXPECT_TRUE(is_near(ifft(spectrum), times(x, 1, complex_of(type)), 32)) << name_of(type);
  }
}

TEST(Fft, ReadsViewsAndLeavesThemAlone) {
  for (const af::dtype type : {f32, c32}) {
    const HostArray x = centred(type, {12, 7, 5, 2});
    std::vector<array> forms = forms_of(x.upload());
    // This one has no gaps, but starts at an address that no vector load can take.
    const array longer = af::join(0, af::constant(0, 1, type), flat(x.upload())).copy();
    forms.push_back(moddims(longer(af::seq(1, af::end)), x.dims));
    for (const array& form : forms) {
      EXPECT_TRUE(is_near(fft2(form), direct_dft(x, 2)));
      EXPECT_TRUE(matches(form, x));
    }
  }
}

TEST(Fft, SizesPadOrCutUnlessOneIsZero) {
  const HostArray x = centred(c32, {12, 7});
  EXPECT_TRUE(is_near(fft(x.upload(), 16), direct_dft(with_dims(x, {16, 7}), 1)));
  EXPECT_TRUE(is_near(ifft2(x.upload(), 8, 9), direct_dft(with_dims(x, {8, 9}), 2, 1, 1.0L / 72)));
  EXPECT_TRUE(is_near(ifft2(x.upload(), 8, 0), direct_dft(x, 2, 1, 1.0L / 84)));
  EXPECT_TRUE(is_near(dft(x.upload(), 2, {8, 9}), direct_dft(with_dims(x, {8, 9}), 2, -1, 2)));
}

TEST(Fft, FactorsAreAppliedAsGiven) {
  const HostArray x = centred(c32, {12, 7, 5, 2});
  const array in = x.upload();
  EXPECT_TRUE(is_near(fftNorm(in, 3), direct_dft(x, 1, -1, 3)));
  EXPECT_TRUE(is_near(fft2Norm(in, 3), direct_dft(x, 2, -1, 3)));
  EXPECT_TRUE(is_near(fft3Norm(in, 3), direct_dft(x, 3, -1, 3)));
  EXPECT_TRUE(is_near(ifftNorm(in, 3), direct_dft(x, 1, 1, 3)));
  EXPECT_TRUE(is_near(ifft2Norm(in, 3), direct_dft(x, 2, 1, 3)));
  EXPECT_TRUE(is_near(ifft3Norm(in, 3), direct_dft(x, 3, 1, 3)));
  EXPECT_TRUE(is_near(dft(in), direct_dft(x, 3)));
  EXPECT_TRUE(is_near(idft(in), direct_dft(x, 3, 1)));
}

TEST(Fft, InPlaceLeavesCopiesAlone) {
  const HostArray x = centred(c32, {12, 7, 5, 2});
  const array original = x.upload();
  const std::array forward{af::fftInPlace, af::fft2InPlace, af::fft3InPlace};
  const std::array inverse{af::ifftInPlace, af::ifft2InPlace, af::ifft3InPlace};
  for (int rank = 1; rank <= 3; ++rank) {
    array changed = original;
    forward[rank - 1](changed, 2);
    EXPECT_TRUE(is_near(changed, direct_dft(x, rank, -1, 2)));
    inverse[rank - 1](changed, 3);
    EXPECT_TRUE(is_near(changed, times(x, 6, c32)));
  }
  EXPECT_TRUE(matches(original, x));
}

TEST(Fft, InPlaceKeepsTheMemory) {
  array x = centred(c32, {12, 7, 5, 2}).upload();
  const Cost cost;
  fftInPlace(x);
  x.eval();
  EXPECT_EQ(cost.bytes_stored(), 0);
}

TEST(RealFft, GivesHalfTheSpectrumAndComesBack) {
  for (const af::dtype type : {f32, f64})
    for (const dim_t length : {12, 13}) {
      const HostArray x = centred(type, {length, 7, 5, 2});
      const bool odd = length % 2 == 1;
      const dim4 half(7, 7, 5, 2);
      const array one = af::fftR2C<1>(x.upload()), two = af::fftR2C<2>(x.upload(), 0.5),
                  three = af::fftR2C<3>(x.upload());
      EXPECT_TRUE(is_near(af::fftC2R<1>(one, odd), times(x, length, type)));
      EXPECT_TRUE(is_near(af::fftC2R<2>(two, odd, 2.0 / 7), times(x, length, type)));
      EXPECT_TRUE(is_near(af::fftC2R<3>(three, odd, 0), x));
      // The libraries' inverse real transforms spoil their input, which must not show.
      EXPECT_TRUE(is_near(one, with_dims(direct_dft(x, 1), half)));
      EXPECT_TRUE(is_near(two, with_dims(direct_dft(x, 2, -1, 0.5), half)));
      EXPECT_TRUE(is_near(three, with_dims(direct_dft(x, 3), half)));
    }
}

TEST(RealFft, PadsAndTakesARow) {
  const HostArray x = centred(f32, {12, 7}), row = centred(f32, {1, 5});
  EXPECT_TRUE(
      is_near(af::fftR2C<1>(x.upload(), dim4(16)), with_dims(direct_dft(with_dims(x, {16, 7}), 1), {9, 7})));
  EXPECT_TRUE(is_near(af::fftC2R<2>(af::fftR2C<2>(row.upload()), true, 0), row));
}

TEST(FftC2R, IgnoresWhatNoRealSignalHas) {
  const std::array inverses{af::fftC2R<1>, af::fftC2R<2>, af::fftC2R<3>};
  for (const int rank : {1, 2, 3})
    for (const dim_t length : {2, 12, 13}) {
      const HostArray half = centred(c32, {length / 2 + 1, 6, 5, 2});
      // Each frequency that has a conjugate in the other half counts twice.
      const HostArray whole = tabulate(c32, {length, 6, 5, 2}, [&](const dim4& at) {
        return 2 * at[0] > length ? Number() : half[at] * Real(at[0] == 0 || 2 * at[0] == length ? 1 : 2);
      });
      EXPECT_TRUE(is_near(inverses[rank - 1](half.upload(), length % 2 == 1, 1),
                          mapped(f32, direct_dft(whole, rank, 1), [](Number x) { return x.real(); })))
          << "rank " << rank << ", length " << length;
    }
  for (const af::dtype type : {c32, c64}) {
    const HostArray ends =
        tabulate(type, 4097, [](const dim4& at) { return at[0] % 4096 == 0 ? Number(1, 50) : 0; });
    EXPECT_TRUE(is_near(
        af::fftC2R<1>(ends.upload()),
        tabulate(type == c32 ? f32 : f64, 8192, [](const dim4& at) { return at[0] % 2 == 0 ? 2 : 0; })));
  }
}

TEST(RealFft, TheRealPartOfALargeInverseNeedsOnlyHalfOfIt) {
  for (const auto& [dims, rank] :
       {std::pair{dim4(96, 200), 1}, {dim4(45, 38, 10), 2}, {dim4(30, 25, 23), 3}}) {
    const HostArray spectrum = centred(rank == 2 ? c64 : c32, dims);
    const array x = spectrum.upload();
    const auto inverse = [&, rank = rank] {
      return rank == 1 ? ifft(x) : rank == 2 ? ifft2Norm(x, 1) : ifft3(x);
    };
    const Real factor = rank == 2 ? 1 : 1.0L / (rank == 1 ? dims[0] : dims.elements());
    const HostArray expected = mapped(rank == 2 ? f64 : f32, direct_dft(spectrum, rank, 1, factor),
                                      [](Number value) { return Number(value.real()); });
    const array part = af::real(inverse());
    if (af::getActiveBackend() != AF_BACKEND_OPENCL) {
      EXPECT_THAT(af::explain(part), testing::HasSubstr("[" + std::to_string(dims[0] / 2 + 1) + " ")) << dims;
    }
    EXPECT_TRUE(is_near(part, expected)) << dims;
  }
}

TEST(RealFft, TheRealPartOfAnInverseThatIsKeptHasItsBits) {
  const array whole = ifft2(centred(c32, {150, 140}).upload());
  array same = whole;
  const array part = af::real(std::move(same));
  EXPECT_TRUE(af::allTrue<bool>(part == af::real(whole)));
}

TEST(FftShift, CentresFrequencyZeroAndIsUndone) {
  const array x({3, 2}, {0, 1, 2, 3, 4, 5});
  EXPECT_THAT(to_vector<int>(af::fftShift(x)), ElementsAre(5, 3, 4, 2, 0, 1));
  EXPECT_THAT(to_vector<int>(af::fftShift(x, 0)), ElementsAre(2, 0, 1, 5, 3, 4));
  EXPECT_THAT(to_vector<int>(af::ifftShift(x, 0)), ElementsAre(1, 2, 0, 4, 5, 3));
  EXPECT_THAT(to_vector<int>(af::ifftShift(af::fftShift(x))), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(FftPlans, ThreadsShareAndEvictThem) {
  af::setFFTPlanCacheSize(1);
  {
    std::vector<std::jthread> threads;
    for (const dim_t length : {8, 8, 10, 10})
      threads.emplace_back([x = centred(c32, length, threads.size())] {
        for (int turn = 0; turn < 3; ++turn) EXPECT_TRUE(is_near(fft(x.upload()), direct_dft(x, 1)));
      });
  }
  af::setFFTPlanCacheSize(32);
}

TEST(Fft, RefusesWhatItCannotTransform) {
  array real(4, 3);
  const array complex(4, c32);
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "fft: the input must be f32, f64, c32 or c64, not s32",
                         [&] { fft(real.as(s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "fft2: needs 2 dimensions, but the shape [4 1 1 1] has 1",
                         [&] { fft2(complex); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "negative", [&] { fft(real, -2); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "must be complex", [&] { fftInPlace(real); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "must be real", [&] { af::fftR2C<1>(complex); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "must be complex", [&] { af::fftC2R<1>(real); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "is_odd", [&] { af::fftC2R<1>(complex.T()); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "fftShift: the dimension", [&] { af::fftShift(real, 4); }));
  EXPECT_TRUE(fft2(array()).isempty());
  EXPECT_EQ(fft(array()).type(), c32);
}

void expect_same_as_spatial(af::dtype type, const dim4& signal_dims, const dim4& filter_dims, int rank) {
  const array signal = centred(type, signal_dims).upload(), filter = centred(type, filter_dims, 1).upload();
  const std::array spatial{af::convolve1, af::convolve2, af::convolve3};
  const std::array spectral{af::fftConvolve1, af::fftConvolve2, af::fftConvolve3};
  for (const af::convMode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND})
    EXPECT_TRUE(is_near(spectral[rank - 1](signal, filter, mode),
                        download(spatial[rank - 1](signal, filter, mode, AF_CONV_SPATIAL))))
        << name_of(type) << " " << signal_dims << " with " << filter_dims << " in mode " << mode;
}

TEST(FftConvolve, AgreesWithTheSpatialRoute) {
  for (const af::dtype type : kMatrixTypes) expect_same_as_spatial(type, {37, 3}, {12, 1, 2}, 1);
  expect_same_as_spatial(f32, 5, 24, 1);
  expect_same_as_spatial(f32, {19, 10, 2}, {4, 7, 2}, 2);
  expect_same_as_spatial(f32, {1, 9, 6}, {1, 2, 3}, 3);
}

TEST(FftConvolve, IsExactForIntegers) {
  const array signal = centred(s16, 37).upload(), filter{1.F, 0.F, -2.F, 0.5F};
  EXPECT_TRUE(matches(fftConvolve(signal, filter), download(convolve(signal, filter))));
  EXPECT_THAT(to_vector<int>(fftConvolve(array{16777217, -2000000001}, array{1.F})),
              ElementsAre(16777217, -2000000001));
}

TEST(Convolve, TakesTheFftRouteForALongFilterButDoesNotSpreadNan) {
  const int length = 1 << 17, taps = 1 << 13, reach = taps / 2;
  array signal = centred(f32, length).upload();
  const array filter = centred(f32, taps, 1).upload();
  EXPECT_TRUE(matches(convolve(signal, filter), download(fftConvolve(signal, filter))));
  signal(0) = af::NaN;
  const std::vector<float> edge = to_vector<float>(convolve(signal, filter)(af::seq(reach - 1, reach)));
  EXPECT_THAT(edge, ElementsAre(testing::IsNan(), testing::Not(testing::IsNan())));
}

/// Compares a few hundred elements, from the first to the last, with sums on the host. Each may miss by a
/// small part of the magnitudes of its own terms.
void expect_sums(const array& signal, const array& filter, af::convMode mode = AF_CONV_DEFAULT) {
  const auto on_host = [](const array& in) { return std::pair(to_doubles(real(in)), to_doubles(imag(in))); };
  const array result = convolve(signal, filter, mode);
  const auto [x, x_imag] = on_host(signal);
  const auto [y, y_imag] = on_host(result);
  const std::vector<double> h = to_doubles(filter);
  const dim4 n = signal.dims(), m = filter.dims(), out = result.dims();
  const unsigned rank = std::min({signal.numdims(), filter.numdims(), 3U});
  for (dim_t step = 0; step <= 211; ++step) {
    const dim_t place = step * (out.elements() - 1) / 211;
    double sum = 0, sum_imag = 0, terms = 0;
    for (dim_t tap = 0; tap < m.elements(); ++tap) {
      dim_t rest = place, tap_rest = tap, from = 0, stride = 1;
      bool counts = true;
      for (unsigned axis = 0; axis < 4 && counts;
           stride *= n.dims[axis], rest /= out.dims[axis], tap_rest /= m.dims[axis++]) {
        const dim_t at = rest % out.dims[axis], k = tap_rest % m.dims[axis];
        const dim_t i =
            axis >= rank ? at % n.dims[axis] : at - k + (mode == AF_CONV_EXPAND ? 0 : m.dims[axis] / 2);
        counts = axis >= rank ? k == at % m.dims[axis] : i >= 0 && i < n.dims[axis];
        from += i * stride;
      }
      if (!counts) continue;
      sum += h[tap] * x[from];
      sum_imag += h[tap] * x_imag[from];
      terms += std::abs(h[tap]) * std::hypot(x[from], x_imag[from]);
    }
    ASSERT_LE(std::hypot(y[place] - sum, y_imag[place] - sum_imag), 256 * epsilon_of(signal.type()) * terms)
        << "at " << place << " of " << out;
  }
}

TEST(Convolve, OneOutlierSpoilsNoOtherPixel) {
  const array filter = af::gaussianKernel(31, 31),
              picture = (from_vector({512, 512}, noise(512L * 512)) / 100).copy();
  for (const double outlier : {-double{FLT_MAX}, 1e9}) {
    array spoilt = picture;
    spoilt(100, 200) = outlier;
    expect_sums(spoilt, filter);
  }
}

TEST(Convolve, QuietStretchesKeepTheirDigits) {
  for (const af::dtype type : {f32, f64, c32}) {
    SCOPED_TRACE(name_of(type));
    const array loud = centred(type, 1 << 16).upload(), taps = real(centred(type, 1 << 13, 1).upload());
    const array place = af::range(1 << 16);
    expect_sums(select(place < 20000, loud * 1e-6, loud), taps);
    expect_sums(select(place < 20000, 0, loud), taps, AF_CONV_EXPAND);
    expect_sums(loud, taps * exp(-af::range(1 << 13) / 600), AF_CONV_EXPAND);
  }
}

TEST(Convolve, DarkCornersKeepTheirDigitsInEachRankAndBatch) {
  for (const auto& [dims, taps] :
       {std::pair(dim4(400, 300, 1, 2), dim4(61, 64)), {dim4(64, 60, 56), dim4(19, 20, 17, 2)}})
    for (const double dark : {0.0, 1e-6}) {
      array scene = from_vector(dims, noise(dims.elements())) + 1;
      const dim4 corner(taps[0] / 2 + 3, taps[1] / 2 + 3, taps[2] / 2 + 1);
      scene(af::seq(corner[0]), af::seq(corner[1]), af::seq(corner[2])) = dark;
      expect_sums(scene, sample(f32, taps, 1).upload());
      expect_sums(flip(flip(flip(scene, 0), 1), 2), sample(f32, taps, 1).upload());
    }
}

TEST(Filters, GiveNothingBeforeTheInputStarts) {
  const array taps = (sample(f32, 1 << 13).upload() + 1).copy(), place = af::range(1 << 17);
  for (const int start : {3, 50000}) {
    const array x = select(place < start, 0, sample(f32, 1 << 17, 1).upload() + 1e6);
    for (const array& y : {fir(taps, x), iir(taps, array{1.F, 0.5F}, x)}) {
      EXPECT_EQ(af::count<unsigned>(y(af::seq(start))), 0);
      EXPECT_FLOAT_EQ(y(start).scalar<float>(), taps.scalar<float>() * x(start).scalar<float>());
    }
  }
}

HostArray filtered(const HostArray& b, const HostArray& a, const HostArray& x) {
  HostArray y = x;
  tabulate(x.type, x.dims, [&](const dim4& at) {
    Number sum;
    for (dim_t k = 0; k <= at[0]; ++k) {
      if (k < b.dims[0]) sum += b[{k, at[1]}] * x[{at[0] - k, at[1]}];
      if (k > 0 && k < a.dims[0]) sum -= a[{k, at[1]}] * y[{at[0] - k, at[1]}];
    }
    return y[at] = sum / a[{0, at[1]}];
  });
  return y;
}

TEST(Filters, FollowTheirDifferenceEquations) {
  for (const af::dtype type : kMatrixTypes) {
    const HostArray x = centred(type, {100, 3}), b = centred(type, 5, 1), one = column(type, {1});
    HostArray a = centred(type, {4, 3}, 2);
    // A first coefficient that outweighs the others makes the filter stable.
    for (dim_t each = 0; each < 3; ++each) a[{0, each}] += 400;
    EXPECT_TRUE(is_near(fir(b.upload(), x.upload()), filtered(b, one, x))) << name_of(type);
    EXPECT_TRUE(is_near(iir(b.upload(), a.upload(), x.upload()), filtered(b, a, x))) << name_of(type);
  }
}

TEST(Filters, IirTakesViewsAndALoneCoefficient) {
  const array b{2.F}, a{2.F, -1.F};
  for (const array& x : forms_of(array({3, 2}, {8.F, 0.F, 0.F, 0.F, 4.F, 4.F}))) {
    EXPECT_THAT(to_vector<float>(iir(b, a, x)), ElementsAre(8, 4, 2, 0, 4, 6));
    EXPECT_THAT(to_vector<float>(iir(a, b, x)), ElementsAre(8, -4, 0, 0, 4, 2));
  }
}

TEST(Filters, RefuseWhatDoesNotFit) {
  const array x(9, 3), taps(2);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "one type", [&] { iir(taps, taps.as(f64), x); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "a [2 2 1 1] and x [9 3 1 1]", [&] { iir(taps, array(2, 2), x); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "need a coefficient", [&] { iir(taps, array(), x); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "fir: the signal", [&] { fir(array(2, 2), x); }));
}

}  // namespace
}  // namespace test
