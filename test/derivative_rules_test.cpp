// Each rule, to the second order, in f64 and where it applies in c64.
#include "support/derivatives.h"

namespace {

using af::array;
using af::seq;
using af::span;
using test::uniform;

constexpr std::array kBothTypes{f64, c64};

/// `whole` after `change`.
array after(array whole, const std::function<void(array&)>& change) {
  change(whole);
  return whole;
}

TEST(DerivativeRules, Arithmetic) {
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({3, 4}, 1, type) + 0.5, b = uniform({3, 1, 2}, 2, type) + 0.5;
    EXPECT_RULE(x + y - 2 * x, a, b);
    EXPECT_RULE(x * y * x, a, b);
    EXPECT_RULE(x / y + 1 / x, a, b);
    EXPECT_RULE(af::pow(x, y) + af::pow(x, 2.5) + af::pow(2, y), a, b);
    EXPECT_RULE(af::min(x, y) + 3 * af::max(x, y), a, b);
    EXPECT_RULE(af::select(af::real(x) > 1, x, -y), a, b);
    EXPECT_RULE(af::abs(x - 1) * af::sqrt(y), a, b);
  }
  const array a = uniform({5}, 3) * 9 - 4, b = uniform({5}, 4) + 0.7;
  EXPECT_RULE(af::mod(x, y) + 2 * af::rem(x, y), a, b);
  EXPECT_RULE(af::atan2(x, y) + af::hypot(x, y), a, b);
  EXPECT_RULE(af::clamp(x, -y, y) + af::root(3, y), a, b);
  EXPECT_RULE(x * (af::floor(x) + af::ceil(x) + af::round(x) + af::trunc(x) + af::sign(x)), a);
}

TEST(DerivativeRules, MathsFunctions) {
  using Maths = array (*)(const array&);
  for (const af::dtype type : kBothTypes)
    for (int number = 0; const Maths function : std::initializer_list<Maths>{
                             af::exp, af::log, af::sin, af::cos, af::tan, af::asin, af::acos, af::atan,
                             af::sinh, af::cosh, af::tanh, af::asinh, af::atanh}) {
      SCOPED_TRACE(number++);
      EXPECT_RULE(function(x), uniform({4}, 5, type) * 0.7 + 0.1);
    }
  EXPECT_RULE(af::acosh(x), uniform({4}, 6) + 1.2);
  EXPECT_RULE(af::acosh(x), uniform({4}, 6, c64) * 2 - 1.5);
  for (int number = 0; const Maths function : std::initializer_list<Maths>{
                           af::rsqrt, af::cbrt, af::expm1, af::log1p, af::log2, af::log10, af::erf, af::erfc,
                           af::tgamma, af::lgamma, af::sigmoid, af::factorial, af::pow2}) {
    SCOPED_TRACE(number++);
    EXPECT_RULE(function(x), uniform({4}, 7) * 3 + 0.2);
  }
  EXPECT_RULE(af::lgamma(x) + af::tgamma(x), af::range(af::dim4(4), 0, f64) - 3.4);
  EXPECT_RULE(af::sigmoid(x) + af::factorial(x), af::range(af::dim4(4), 0, f64));
}

TEST(DerivativeRules, ComplexParts) {
  const array a = uniform({4}, 8), c = uniform({4}, 9, c64);
  EXPECT_RULE(af::complex(x, x * x) * y, a, c);
  EXPECT_RULE(af::real(x) * af::imag(x) + af::arg(x), c);
  EXPECT_RULE(af::conjg(x) * y + y.as(c64), c, a);
}

TEST(DerivativeRules, Views) {
  const array a = uniform({5, 4, 3}, 10);
  EXPECT_RULE(x(seq(1, 3), seq(3, 0, -1), 1), a);
  EXPECT_RULE(x(seq(0, 4, 2), seq(3, 0, -3), span), a);
  EXPECT_RULE(x(seq(7, 50, 6)), a);
  EXPECT_RULE(af::reorder(x, 2, 0, 1) * af::moddims(x, 3, 5, 4), a);
  EXPECT_RULE(af::permute(af::moddims(x, af::shape{5, 2, 1, 2, 3}), {4, 0, 3, 1, 2}), a);
  EXPECT_RULE(af::shift(x, 2, -1) + af::flip(x, 2), a);
  EXPECT_RULE(af::tile(x, 2, 7, 1, 2), a);
  EXPECT_RULE(af::join(1, x, 2 * x(span, 0, span), x), a);
  EXPECT_RULE(af::diag(af::diag(x(seq(4), span, 0)), 1, false), a);
  EXPECT_RULE(af::lower(x) + af::upper(x, true) + af::diff1(af::join(0, x, x.row(0))), a);
  EXPECT_RULE(af::unwrap(x, 3, 2, 2, 1, 1, 1), a);
  EXPECT_RULE(af::wrap(af::unwrap(x, 2, 2, 1, 1), 5, 4, 2, 2, 1, 1), a);
}

TEST(DerivativeRules, Borders) {
  for (const af::borderType border : {AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC}) {
    SCOPED_TRACE(border);
    for (const dim_t rows : {1, 2, 4})
      EXPECT_RULE(af::pad(x, {2, 0, 0, 0}, {1, 31, 0, 0}, border), uniform({rows, 3}, 11));
    EXPECT_RULE(af::medfilt(x, 3, 3, border) + af::medfilt(x, 2, 2, border), uniform({4, 5}, 12));
  }
}

TEST(DerivativeRules, Assignments) {
  const array a = uniform({40, 30}, 13), part = uniform({3, 2}, 14);
  const array places = test::from_vector<int>({7, 2, 7});
  EXPECT_RULE(after(x * x, [&](array& w) { w(seq(3), seq(28, 29)) = y; }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(seq(20, 16, -2), seq(11, 12)) *= y; }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(seq(37, 47, 2)) = af::flat(y); }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(places, seq(2)) = y; }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(places) = y(0); }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(w > 0.5) = y(1); }), a, part);
  EXPECT_RULE(after(x, [&](array& w) { w(w > 0.5) = af::sqrt(w(w > 0.5)); }), a);
  EXPECT_RULE(after(x,
                    [](array& w) {
                      for (int j = 10; j < 20; ++j) w.col(j) += af::sin(w.col(j - 1));
                    }),
              a);
  EXPECT_RULE(after(x, [](array& w) { gfor(seq j, 30) w(span, j) = w(span, j) * w(0, j); }), a);
}

TEST(DerivativeRules, GathersAndScatters) {
  const array places = test::from_vector<int>({3, 0, 3, 1});
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({5, 4}, 15, type), b = uniform({4, 4}, 16, type);
    EXPECT_RULE(x(places, span) * af::lookup(x, places, 1).rows(0, 3), a);
    EXPECT_RULE(af::gather(x, places.T(), 0), a);
    EXPECT_RULE(after(x, [&](array& w) { af::scatter(w, places, y, 0); }), a, b);
    for (const af::binaryOp operation : {AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MAX})
      EXPECT_RULE(after(x, [&](array& w) { af::scatter(w, places, y, 0, operation); }), a, b);
  }
  EXPECT_RULE(af::lookup(x, test::from_vector<int>({-2, 6, 11})), uniform({5}, 17));
}

TEST(DerivativeRules, Reductions) {
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({3, 4, 2}, 18, type);
    EXPECT_RULE(af::sum(x, 1) * af::sum<array>(x * x) + af::mean(x, {0, 2}), a);
    EXPECT_RULE(af::product(x, 1) + af::product<array>(x), a);
    EXPECT_RULE(af::max(x, 0) * af::min(x, 1), a);
  }
  const array a = uniform({5, 3}, 19), b = uniform({5, 3}, 20), with_zeros = a * (a > 0.3);
  EXPECT_RULE(af::product(x, 0), with_zeros);
  EXPECT_RULE(after(x,
                    [](array& w) {
                      array at;
                      af::max(w, at, w, 1);
                    }),
              a);
  EXPECT_RULE(af::var(x, AF_VARIANCE_SAMPLE, 0) + af::stdev(x, AF_VARIANCE_POPULATION, 1), a);
  EXPECT_RULE(af::mean(x, y, 0) + af::var(x, y, 0), a, b * (b > 0.2));
  EXPECT_RULE(af::cov(x, y, AF_VARIANCE_SAMPLE), a, b);
  EXPECT_RULE(af::dot(af::flat(x), af::flat(y)), a, b);
}

TEST(DerivativeRules, ScansAndSorts) {
  const array a = uniform({6, 3}, 21), keys = af::tile(test::from_vector<int>({1, 1, 2, 3, 3, 3}), 1, 3);
  for (const af::binaryOp operation : {AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX})
    for (const bool inclusive : {true, false}) {
      SCOPED_TRACE(2 * operation + inclusive);
      EXPECT_RULE(af::clamp(af::scan(x, 1, operation, inclusive), -9, 9), a);
      EXPECT_RULE(af::clamp(af::scanByKey(keys, x, 0, operation, inclusive), -9, 9), a);
    }
  EXPECT_RULE(af::scan(x, 0, AF_BINARY_MUL), a * (a > 0.3));
  EXPECT_RULE(af::accum(x), uniform({5}, 22, c64));
  EXPECT_RULE(after(x,
                    [&](array& w) {
                      array k;
                      af::sumByKey(k, w, keys.col(0), w);
                    }),
              a);
  EXPECT_RULE(af::sort(x, 1, false) + af::median(x, 0) * af::median(x, 1), a);
  EXPECT_RULE(after(x,
                    [](array& w) {
                      array at;
                      af::topk(w, at, w, 2);
                    }),
              a);
  EXPECT_RULE(after(x,
                    [&](array& w) {
                      array moved;
                      af::sort(w, moved, w, y);
                      w *= moved;
                    }),
              a, 1 - a * a);
}

TEST(DerivativeRules, Products) {
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({3, 4}, 23, type), b = uniform({4, 2, 3}, 24, type),
                large = uniform({20, 30}, 25, type);
    EXPECT_RULE(af::matmul(x, y), a, b);
    EXPECT_RULE(af::matmul(y, x, AF_MAT_CTRANS, AF_MAT_TRANS), a, b);
    EXPECT_RULE(af::matmulNT(x, x), large);
    EXPECT_RULE(af::einsum("ij,jkl->lk", x, y), a, b);
  }
}

TEST(DerivativeRules, SparseProducts) {
  const array offsets = test::from_vector<int>({0, 2, 2, 5}),
              columns = test::from_vector<int>({0, 3, 1, 2, 3});
  const auto matrix = [&](const array& values) { return af::sparse(3, 4, values, offsets, columns); };
  for (const af::dtype type : kBothTypes) {
    const array values = uniform({5}, 26, type), fixed = matrix(values);
    EXPECT_RULE(af::matmul(fixed, x), uniform({4, 2}, 27, type));
    EXPECT_RULE(af::matmul(fixed, x, AF_MAT_CTRANS), uniform({3}, 28, type));
    EXPECT_RULE(af::matmul(matrix(x), y), values, uniform({4, 2}, 29, type));
    EXPECT_RULE(af::matmul(matrix(x), y, AF_MAT_CTRANS), values, uniform({3}, 30, type));
    EXPECT_RULE(af::dense(matrix(x)), values);
  }
}

TEST(DerivativeRules, Convolutions) {
  for (const af::dtype type : kBothTypes)
    for (const af::convMode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND})
      for (const af::convDomain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ}) {
        SCOPED_TRACE(testing::Message() << type << mode << domain);
        EXPECT_RULE(af::convolve1(x, y, mode, domain), uniform({4, 2}, 31, type), uniform({6}, 32, type));
        EXPECT_RULE(af::convolve2(x, y, mode, domain), uniform({6, 5}, 33, type),
                    uniform({3, 2, 2}, 34, type));
      }
  EXPECT_RULE(af::convolve(y, z, x), uniform({6, 5}, 35), uniform({3}, 36), uniform({4}, 37));
  EXPECT_RULE(af::convolve1(x, y), uniform({3000}, 38), uniform({900}, 39) / 900);
  EXPECT_RULE(af::convolve2NN(x, y, {2, 1}, {1, 1}, {1, 2}), uniform({6, 5, 2, 2}, 40),
              uniform({3, 2, 2, 3}, 41));
  for (const af::dtype type : kBothTypes)
    EXPECT_RULE(af::iir(x, y, z), uniform({2}, 42, type), uniform({3}, 43, type) + 1,
                uniform({7, 2}, 44, type));
}

TEST(DerivativeRules, FourierTransforms) {
  for (const dim_t rows : {6, 5}) {
    const array a = uniform({rows, 3}, 45), c = uniform({rows, 3}, 46, c64);
    EXPECT_RULE(af::fft(x, 8), a);
    EXPECT_RULE(af::ifft2(x) * af::fft2(y), c, a);
    EXPECT_RULE(af::fftR2C<2>(x), a);
    EXPECT_RULE(af::fftC2R<2>(x, rows == 5), c);
    EXPECT_RULE(after(x, [](array& w) { af::fftInPlace(w); }), c);
  }
}

TEST(DerivativeRules, Interpolation) {
  const array image = uniform({6, 5}, 47), rows = uniform({4, 3}, 48) * 5, columns = uniform({4, 3}, 49) * 4;
  for (const af::interpType method :
       {AF_INTERP_NEAREST, AF_INTERP_LINEAR, AF_INTERP_LINEAR_COSINE, AF_INTERP_CUBIC_SPLINE}) {
    SCOPED_TRACE(method);
    EXPECT_RULE(af::approx1(x, y, method), image, rows.col(0));
    EXPECT_RULE(af::approx2(x, y, z, method), image, rows, columns);
  }
  EXPECT_RULE(af::resize(x, 9, 4, AF_INTERP_BILINEAR), image);
  EXPECT_RULE(af::rotate(x, 0.4F, true, AF_INTERP_BILINEAR), image);
}

TEST(DerivativeRules, InterpolationHasASlopeAtWholePositions) {
  const array squares = af::pow(af::range(af::dim4(6), 0, f64), 2), at = test::from_vector<double>({1, 2, 3});
  const auto slopes = [&](double start, double step) {
    const auto total = [&](const array& x) { return af::sum(af::approx1(squares, x, 0, start, step)); };
    return test::to_doubles(af::gradient(total)(start + at * step));
  };
  EXPECT_THAT(slopes(0, 1), testing::ElementsAre(3, 5, 7));
  EXPECT_THAT(slopes(1, 0.5), testing::ElementsAre(6, 10, 14));
}

TEST(DerivativeRules, ImageFilters) {
  const array image = uniform({6, 5}, 50), mask = af::constant(1, 3, 3, f64);
  EXPECT_RULE(af::dilate(x, mask) - af::minfilt(x, 3, 3), image);
  EXPECT_RULE(af::sobel(x), image);
  EXPECT_RULE(af::bilateral(x, 1, 0.5F), image);
  EXPECT_RULE(af::sat(x), image);
  EXPECT_RULE(after(x,
                    [](array& w) {
                      array dx, dy;
                      af::grad(dx, dy, w);
                      w = dx * dy;
                    }),
              image);
}

TEST(DerivativeRules, LinearSystems) {
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({3, 3, 2}, 51, type) + 2 * af::identity(3, 3, type),
                b = uniform({3, 2, 2}, 52, type);
    for (const af::matProp options : {AF_MAT_NONE, AF_MAT_LOWER, AF_MAT_UPPER})
      EXPECT_RULE(af::solve(x, y, options), a, b);
    const array tall = uniform({5, 3}, 53, type) + af::identity(5, 3, type);
    EXPECT_RULE(af::solve(x, y), tall, uniform({5, 2}, 54, type));
    EXPECT_RULE(af::solve(x, y), tall.T(), uniform({3, 2}, 55, type));
    EXPECT_RULE(af::inverse(x), a);
    EXPECT_RULE(af::inverse(x), af::tile(a, 1, 1, 9));
    EXPECT_RULE(af::det<array>(x), a);
  }
}

TEST(DerivativeRules, HermitianFactorisations) {
  for (const af::dtype type : kBothTypes) {
    const array a = uniform({3, 3, 2}, 56, type) + af::diag(af::range(3).as(type) * 2 + 3, 0, false);
    for (const bool is_upper : {true, false})
      EXPECT_RULE(after(x,
                        [&](array& w) {
                          array status;
                          af::cholesky(w, status, w, is_upper);
                        }),
                  a);
    EXPECT_RULE(af::eigh(x), a);
    // A vector's phase is arbitrary, and drops out of a function of the matrix.
    EXPECT_RULE(after(x,
                      [](array& w) {
                        array values, vectors;
                        af::eigh(values, vectors, w);
                        w = af::matmul(vectors * af::log(values).T(), vectors.H());
                      }),
                a);
  }
}

TEST(DerivativeRules, ThinFactorisations) {
  for (const af::dtype type : kBothTypes)
    for (const af::shape& shape : {af::shape{5, 3, 2}, af::shape{3, 3}, af::shape{2, 4}}) {
      const array a = uniform(shape, 57, type) + af::identity(shape[0], shape[1], type) * af::range(shape[0]);
      EXPECT_RULE(af::singularValues(x), a);
      EXPECT_RULE(after(x,
                        [](array& w) {
                          array u, s, vt;
                          af::svdThin(u, s, vt, w);
                          w = af::matmul(u, af::sin(s) * vt);
                        }),
                  a);
      EXPECT_RULE(after(x,
                        [](array& w) {
                          array r;
                          af::qrThin(w, r, w);
                          w = af::join(0, af::flat(w), af::flat(r));
                        }),
                  a);
    }
  for (const af::dtype type : {f64, c64})
    EXPECT_RULE(after(x,
                      [](array& w) {
                        array values, vectors;
                        af::eig(values, vectors, w);
                        // Neither the order of the values nor the phase of a vector shows in this.
                        w = af::matmul(vectors, af::sin(values) * vectors.H());
                      }),
                uniform({3, 3, 2}, 59, type) * 2 - 1);
  EXPECT_RULE(af::expm(x), uniform({3, 3}, 58) * 8 - 5);
}

TEST(DerivativeRules, ComposedAdditions) {
  const array a = uniform({12, 2}, 59), wide = af::linspace(-11, 11, 9, f64);
  EXPECT_RULE(af::besselJ0(x) + 2 * af::besselJ1(x), wide);
  EXPECT_RULE((af::besselI0(x) + 2 * af::besselI1(x)) / af::cosh(x), wide + 0.1);
  EXPECT_RULE(af::erfinv(x * 1.8 - 0.9) + af::digamma(x + 0.3), a);
  EXPECT_RULE(af::softmax(x) * af::logSumExp(x, 1) + af::quantile(x, 0.3), a);
  EXPECT_RULE(af::idct(af::dct(x) * x), a);
  EXPECT_RULE(af::istft(af::stft(x, y, 2) * 2, y * y, 2), a, uniform({4}, 60) + 1);
  EXPECT_RULE(af::filtfilt(y, af::resample(x, 3, 2)), a, af::butterworth(2, {0.4}));
}

}  // namespace
