// Functions of matrices, signals and pictures take the dimensions past the fourth as more of their batch, or
// else refuse them. The values in four dimensions are checked with each function's own topic.
#include <af/internal.h>
#include <arrayfuse.h>

#include "support/arrays.h"

namespace test {
namespace {

using af::array;
using af::shape;
using af::span;

using Function = std::function<array(const array&)>;

/// One of the 2 x 1 x 3 parts of four dimensions, from which a shared operand is broadcast.
array part_of(const array& in, int fourth, int sixth) {
  const array part = in(span, span, span, span, in.dims(4) > 1 ? fourth : 0, 0, in.dims(6) > 1 ? sixth : 0);
  return af::moddims(part, part.dims());
}

array sample(dim_t rows, dim_t columns, dim_t fourth = 2, dim_t sixth = 3) {
  const shape extents{rows, columns, 3, 2, fourth, 1, sixth, 1};
  return array(extents, noise(extents.elements(), fourth)) / 100;
}

void expect_batched(const char* name, const array& a, const array& b,
                    const std::function<array(const array&, const array&)>& function) {
  SCOPED_TRACE(name);
  const array whole = function(a, b);
  ASSERT_EQ(whole.shape().rank(), 8);
  ASSERT_EQ(whole.elements(), 6 * part_of(whole, 0, 0).elements());
  for (const auto& [fourth, sixth] : {std::pair{0, 0}, {1, 1}, {0, 2}}) {
    const array expected = function(part_of(a, fourth, sixth), part_of(b, fourth, sixth));
    const array found = part_of(whole, fourth, sixth);
    ASSERT_EQ(found.dims(), expected.dims());
    ASSERT_EQ(found.type(), expected.type());
    EXPECT_TRUE(af::allTrue<bool>(af::abs(found - expected) <= 1e-5 * af::max<double>(af::abs(expected))));
  }
}

void expect_batched(const array& in, std::initializer_list<std::pair<const char*, Function>> functions) {
  for (const auto& [name, function] : functions)
    expect_batched(name, in, in, [&function](const array& a, const array&) { return function(a); });
}

#define CASE(...) {#__VA_ARGS__, [&](const array& x) -> array { return __VA_ARGS__; }}

/// The second result of a function that has two.
array second_of(const std::function<void(array&, array&)>& function) {
  array first, second;
  function(first, second);
  return second;
}

TEST(Batches, OfLines) {
  const array keys{1, 1, 2, 2, 2, 3, 3};
  expect_batched(sample(7, 600),
                 {CASE(af::sort(x, 1)), CASE(af::median(x, 0)), CASE(af::var(x, AF_VARIANCE_SAMPLE, 3)),
                  CASE(af::mean(x, x, 1)), CASE(af::scan(x, 2, AF_BINARY_MAX)),
                  CASE(af::scanByKey((x > 0.5).as(s32), x, 1)), CASE(af::diff2(x, 1)),
                  CASE(second_of([&](array& a, array& b) { af::topk(a, b, x, 3, 1); })),
                  CASE(second_of([&](array& a, array& b) { af::sort(a, b, x, 0); })),
                  CASE(second_of([&](array& a, array& b) { af::sumByKey(a, b, keys, x, 0); }))});
}

TEST(Batches, SortAlongAHighDimension) {
  const array in = sample(2, 2), turned = af::permute(in, {6, 1, 2, 3, 4, 5, 0, 7});
  const auto back = [](const array& each) { return to_doubles(af::permute(each, {6, 1, 2, 3, 4, 5, 0, 7})); };
  EXPECT_EQ(to_doubles(af::sort(in, 6)), back(af::sort(turned, 0)));
  EXPECT_EQ(to_doubles(second_of([&](array& a, array& b) { af::topk(a, b, in, 2, 6); })),
            back(second_of([&](array& a, array& b) { af::topk(a, b, turned, 2, 0); })));
}

TEST(Batches, OfMatrices) {
  for (const int side : {3, 20}) {
    const array a = sample(side, side) + side * af::identity(side, side);
    expect_batched(
        a, {CASE(af::inverse(x)), CASE(af::pinverse(x)), CASE(af::det<array>(x / side)), CASE(af::eigh(x)),
            CASE(af::solve(x, x.T())), CASE(af::solve(x, x.T(), AF_MAT_LOWER)),
            CASE(af::solve(x.cols(0, 1), x)), CASE(af::lower(x)), CASE(af::diag(x, 1)),
            CASE(second_of([&](array& status, array& factor) { af::cholesky(factor, status, x); }))});
    const array entries = af::sparse(af::identity(side, side) + af::lower(af::constant(1, side, side)));
    expect_batched(a, {CASE(af::matmul(entries, x)), CASE(af::solve(entries, x))});
    const auto product = [](const array& x, const array& y) { return af::matmulNT(x, y); };
    expect_batched("matmul", a, a, product);
    expect_batched("matmul with one shared", sample(side, side, 1, 1), a, product);
    expect_batched("matmul of each with each", sample(side, side, 1, 3), sample(5, side, 2, 1), product);
  }
}

TEST(Batches, NameTheMatrixThatFails) {
  array a = sample(2, 2) + 2 * af::identity(2, 2);
  a(span, span, 2, 1, 0, 0, 2) = 0;
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "matrix (2, 1, 0, 0, 2)", [&] { af::inverse(a); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "dimension 6", [&] { af::matmul(a, sample(2, 2, 2, 2)); }));
}

TEST(Batches, OfSignals) {
  const array taps{0.5F, 1.F, 0.25F};
  expect_batched(sample(9, 6),
                 {CASE(af::fft(x, 12)), CASE(af::ifft2(x)), CASE(af::fft3(x)),
                  CASE(af::fftC2R<2>(af::fftR2C<2>(x))), CASE(af::fftShift(x, 1)),
                  CASE(af::convolve(taps, taps, x)), CASE(af::iir(taps, af::flip(taps, 0) + 2, x)),
                  CASE(af::approx1(x, x * 8)), CASE(af::approx2(x, x * 8, x * 5)), CASE(af::medfilt1(x, 3))});
  for (const af::convDomain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ}) {
    const auto filter = [&](const array& x, const array& y) {
      return af::convolve2(x, y, AF_CONV_EXPAND, domain);
    };
    expect_batched("one filter", sample(9, 6), sample(3, 2, 1, 1), filter);
    expect_batched("each with each", sample(9, 6, 1, 3), sample(3, 2, 2, 1), filter);
  }
}

TEST(Batches, OfPictures) {
  const array mask = af::constant(1, 3, 3), turn(af::dim4(3, 2), {0.9F, 0.1F, 1.F, -0.1F, 0.9F, 0.F});
  expect_batched(sample(12, 10), {CASE(af::bilateral(x, 1, 1)),
                                  CASE(af::meanShift(x, 1, 1, 2)),
                                  CASE(af::medfilt(x, 3, 3)),
                                  CASE(af::medfilt(x, 7, 7)),
                                  CASE(af::maxfilt(x, 3, 3)),
                                  CASE(af::dilate(x, mask)),
                                  CASE(af::erode3(x, af::tile(mask, 1, 1, 3))),
                                  CASE(af::sobel(x)),
                                  CASE(af::dog(x, 1, 2)),
                                  CASE(af::anisotropicDiffusion(x, 0.1F, 1, 2)),
                                  CASE(af::canny(x, AF_CANNY_THRESHOLD_AUTO_OTSU, 0.5, 0.5)),
                                  CASE(af::regions(x > 0.5)),
                                  CASE(af::resize(x, 5, 13, AF_INTERP_BILINEAR)),
                                  CASE(af::rotate(x, 0.3F)),
                                  CASE(af::transform(x, turn)),
                                  CASE(af::wrap(af::unwrap(x, 3, 2, 1, 1), 12, 10, 3, 2, 1, 1)),
                                  CASE(af::histogram(x, 5, 0, 1)),
                                  CASE(af::histEqual(x * 3, array{4, 1, 2, 9})),
                                  CASE(af::sat(x)),
                                  CASE(af::moments(x)),
                                  CASE(af::gray2rgb(af::rgb2gray(x))),
                                  CASE(af::hsv2rgb(af::rgb2hsv(x))),
                                  CASE(af::rgb2ycbcr(x)),
                                  CASE(af::matchTemplate(x, mask, AF_ZSSD)),
                                  CASE(af::inverseDeconv(x, mask, 1, AF_INVERSE_DECONV_DEFAULT))});
}

TEST(Batches, AreRefusedWhereOneMatrixOrPictureIsNeeded) {
  const array x = af::randu(shape{20, 20, 1, 1, 2}), one = af::randu(20, 20);
  array a, b;
  const std::vector<std::function<void()>> calls{[&] { af::rank(x); },
                                                 [&] { af::det<float>(x); },
                                                 [&] { af::norm(x, AF_NORM_MATRIX_1); },
                                                 [&] { af::dot(x.col(0), x.col(0)); },
                                                 [&] { af::diag(x, 0, false); },
                                                 [&] { af::cov(x, x, AF_VARIANCE_SAMPLE); },
                                                 [&] { af::setUnique(x.col(0)); },
                                                 [&] { af::sparse(x); },
                                                 [&] { af::getStrides(x); },
                                                 [&] { af::convolve2NN(x, one, 1, 0, 1); },
                                                 [&] { af::fast(x); },
                                                 [&] { af::harris(x); },
                                                 [&] { af::nearestNeighbour(a, b, x, one); },
                                                 [&] { af::dilate(one, x); },
                                                 [&] { af::saveImageMem(x, AF_FIF_BMP); }};
  for (std::size_t call = 0; call < calls.size(); ++call)
    EXPECT_THAT(calls[call], testing::ThrowsMessage<af::exception>(testing::HasSubstr(" 1 1 2]"))) << call;
}

}  // namespace
}  // namespace test
