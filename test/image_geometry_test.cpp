// Resampling, patches, moments and colour spaces.
#include <numbers>

#include "support/pixels.h"

namespace test {
namespace {

using af::array;
using af::dim4;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr float kQuarterTurn = std::numbers::pi / 2;

double bilinear(const Pixels& in, double y, double x, int plane) {
  const auto row = static_cast<dim_t>(std::floor(y)), column = static_cast<dim_t>(std::floor(x));
  const auto down = [&](dim_t at) {
    return std::lerp(in.clamped(row, at, plane), in.clamped(row + 1, at, plane), y - row);
  };
  return std::lerp(down(column), down(column + 1), x - column);
}

TEST(Resize, SamplesAtTheRatioOfTheSizes) {
  const Pixels in = speckle({21, 10, 3, 2});
  const dim4 out(50, 4, 3, 2);
  for (const array& form : forms_of(in.as(f32)))
    EXPECT_TRUE(shows(
        af::resize(form, 50, 4, AF_INTERP_BILINEAR), f32, out,
        [&](int y, int x, int plane) { return bilinear(in, y * 0.42, x * 2.5, plane); }, 3e-4));
  EXPECT_TRUE(shows(af::resize(in.as(u8), 50, 4), u8, out, [&](int y, int x, int plane) {
    return in.clamped((y * 21 + 25) / 50, (x * 5 + 1) / 2, plane);
  }));
  EXPECT_TRUE(shows(af::resize(2.4F, 0.49F, in.as(f64), AF_INTERP_LOWER), f64, out,
                    [&](int y, int x, int plane) { return in(y * 21 / 50, x * 5 / 2, plane); }));
  EXPECT_EQ(af::resize(0.5F, in.as(f32)).dims(), dim4(10, 5, 3, 2));
}

TEST(Resize, ByWholeFactorsIsOneKernel) {
  const Pixels in = speckle({21, 10, 3, 2});
  const array stored = in.as(f32).copy();
  for (const auto& [rows, columns] : {std::pair(42, 30), {63, 5}, {7, 40}, {21, 1}}) {
    const dim4 out(rows, columns, 3, 2);
    const array nearest = af::resize(stored, rows, columns),
                lower = af::resize(stored, rows, columns, AF_INTERP_LOWER);
    EXPECT_THAT(af::explain(nearest + lower), testing::StartsWith("1 kernel"));
    EXPECT_TRUE(shows(nearest, f32, out, [&](int y, int x, int plane) {
      return in.clamped((y * 21 + rows / 2) / rows, (x * 10 + columns / 2) / columns, plane);
    }));
    EXPECT_TRUE(shows(lower, f32, out,
                      [&](int y, int x, int plane) { return in(y * 21 / rows, x * 10 / columns, plane); }));
  }
}

TEST(Resize, KeepsIntegersWholeAndInRange) {
  EXPECT_THAT(to_doubles(af::resize(af::constant(255, 7, 7, u8), 31, 29, AF_INTERP_BILINEAR)),
              testing::Each(255));
  EXPECT_THAT(to_doubles(af::resize(array{0, 0, 255, 255}.as(u8), 8, 1, AF_INTERP_BICUBIC_SPLINE)),
              ElementsAre(0, 0, 0, 128, 255, 255, 255, 255));
  EXPECT_THAT(to_vector<long long>(af::resize(array{(1LL << 60) + 1}, 2, 1)), testing::Each((1LL << 60) + 1));
  EXPECT_EQ(to_vector<af::cfloat>(af::resize(af::complex(array{0.F, 2.F}, 4), 4, 1, AF_INTERP_BILINEAR))[1],
            af::cfloat(1, 4));
}

TEST(Resampling, LeavesAFlatIntegerImageAsItIs) {
  for (const auto& [type, level] : std::initializer_list<std::pair<af::dtype, long long>>{
           {b8, 1}, {u8, 103}, {s16, -32768}, {u32, 4294967295}, {s64, -(1LL << 62) - 12345}}) {
    const array image = af::constant(level, dim4(9, 9), s64).as(type).copy();
    for (const array& result : {af::resize(image, 13, 7, AF_INTERP_BICUBIC),
                                af::translate(image, 0.3F, 0.7F, 8, 8, AF_INTERP_BILINEAR)})
      EXPECT_THAT(to_vector<long long>(result.as(s64)), testing::Each(level)) << name_of(type);
  }
  EXPECT_THAT(to_doubles(af::resize(array{0, 1}.as(u8), 6, 1, AF_INTERP_BILINEAR)),
              ElementsAre(0, 0, 1, 1, 1, 1));
}

TEST(Resampling, AWeightOfZeroTakesNothing) {
  array image = speckle({7, 7}).as(f32);
  image(3, 3) = af::NaN;
  const auto marked = [](const array& in) { return to_doubles(select(isNaN(in), -1, in)); };
  for (const af::interpType method : {AF_INTERP_BILINEAR, AF_INTERP_BICUBIC})
    for (const array& same :
         {af::resize(image, 7, 7, method), af::translate(image, 0, 0, 0, 0, method),
          af::scale(image, 1, 1, 0, 0, method),
          af::rotate(af::rotate(image, kQuarterTurn, true, method), -kQuarterTurn, true, method)})
      EXPECT_EQ(marked(same), marked(image));
}

TEST(Resampling, AFactorsRoundingLosesNoPixel) {
  for (int from = 250; from < 300; ++from)
    for (const int to : {224, 299, 1000}) {
      const float factor = static_cast<float>(to) / static_cast<float>(from);
      const array image = af::constant(0, from, from);
      EXPECT_EQ(af::resize(factor, image).dims(), dim4(to, to)) << from;
      EXPECT_EQ(af::scale(image, factor, factor).dims(), dim4(to, to)) << from;
    }
  EXPECT_EQ(af::resize(0.999F, af::constant(0, 100, 100)).dims(), dim4(99, 99));
  for (const af::dtype type : {f32, f64}) {
    const array ramp = af::range(dim4(100), 0, type);
    EXPECT_TRUE(shows(af::scale(ramp, 0.1F, 1, 0, 0, AF_INTERP_LOWER), type, 10,
                      [](int y, int, int) { return 10 * y; }));
    EXPECT_TRUE(shows(af::scale(ramp, 49, 1, 0, 0, AF_INTERP_LOWER), type, 4900,
                      [](int y, int, int) { return y / 49; }));
  }
}

TEST(Resampling, KeepsFractionsAlongALongSide) {
  const array saw = (af::range(dim4(14'000'000), 0, s32) % 8).as(f32);
  EXPECT_THAT(to_doubles(af::translate(saw, 0.25F, 0, 0, 0, AF_INTERP_BILINEAR)(13'999'994)),
              ElementsAre(2.25));
}

TEST(Transform, ReadsWhereEachMatrixPoints) {
  const Pixels in = speckle({19, 23});
  const Pixels matrices(array(dim4(3, 3, 2), {0.9, 0.2, -1.03, -0.3, 1.1, 2.07, 0.0, 0.0, 1.0, 1.0, 0.1, 0.53,
                                              0.0, 1.0, 0.27, 0.01, 0.02, 1.0}));
  const auto expected = [&](int y, int x, int plane) {
    const auto product = [&](int i) {
      return y * matrices(0, i, plane) + x * matrices(1, i, plane) + matrices(2, i, plane);
    };
    const double row = product(0) / product(2), column = product(1) / product(2);
    return row >= 0 && row < 19 && column >= 0 && column < 23 ? bilinear(in, row, column, 0) : 0;
  };
  EXPECT_TRUE(shows(af::transform(in.as(f32), matrices.as(f32), 25, 20, AF_INTERP_BILINEAR), f32, {25, 20, 2},
                    expected, 1e-3));
  EXPECT_TRUE(
      shows(af::transform(in.as(f64), matrices.as(f64)(af::span, af::seq(2), 0), 0, 0, AF_INTERP_BILINEAR),
            f64, in.dims, expected, 1e-10));
}

TEST(Transform, ForwardsInvertsAShear) {
  const Pixels in = speckle({9, 8});
  const array shear(dim4(3, 2), {1.F, 2.F, 1.F, 0.F, 1.F, -3.F});
  EXPECT_TRUE(shows(af::transform(in.as(s16), shear, 25, 8, AF_INTERP_NEAREST, false), s16, {25, 8},
                    [&](int y, int x, int) { return in(y - 2 * (x + 3) - 1, x + 3); }));
}

TEST(Transform, MovesTheCorners) {
  const array matrix(dim4(3, 3), {2.F, 0.F, 4.F, 0.F, 1.F, 6.F, 0.F, 0.F, 2.F});
  EXPECT_THAT(to_doubles(af::transformCoordinates(matrix, 10, 20)), ElementsAre(2, 2, 22, 22, 3, 8, 8, 3));
}

TEST(Transform, TranslatesScalesAndSkews) {
  const Pixels in = speckle({9, 8, 2});
  const array image = in.as(f32);
  EXPECT_TRUE(shows(af::translate(image, 1, -2), f32, in.dims,
                    [&](int y, int x, int plane) { return in(y + 1, x - 2, plane); }));
  const auto scaled = [&](int y, int x, int plane) { return in(y / 2, 2 * x, plane); };
  EXPECT_TRUE(shows(af::scale(image, 2, 0.5F, 0, 0, AF_INTERP_LOWER), f32, {18, 4, 2}, scaled));
  EXPECT_TRUE(shows(af::scale(image, 0, 0, 18, 4, AF_INTERP_LOWER), f32, {18, 4, 2}, scaled));
  EXPECT_TRUE(shows(af::scale(image, 2, 0.5F, 20, 6, AF_INTERP_LOWER), f32, {20, 6, 2}, scaled));
  EXPECT_TRUE(shows(af::skew(image, kQuarterTurn / 2, 0), f32, in.dims,
                    [&](int y, int x, int plane) { return in(y + x, x, plane); }));
  EXPECT_TRUE(shows(af::skew(image, 0, kQuarterTurn / 2, 9, 16, false), f32, {9, 16, 2},
                    [&](int y, int x, int plane) { return in(y, x - y, plane); }));
}

TEST(Rotate, TurnsAnticlockwiseAboutTheMiddle) {
  const Pixels in = speckle({9, 6, 2});
  EXPECT_TRUE(shows(af::rotate(in.as(f32), kQuarterTurn, false), f32, {6, 9, 2},
                    [&](int y, int x, int plane) { return in(x, 5 - y, plane); }));
  EXPECT_TRUE(shows(af::rotate(in.as(u8), 2 * kQuarterTurn, true, AF_INTERP_BILINEAR), u8, in.dims,
                    [&](int y, int x, int plane) { return in(8 - y, 5 - x, plane); }));
  const Pixels turned(af::rotate(af::range(dim4(21, 21), 1), kQuarterTurn / 3, true, AF_INTERP_BILINEAR));
  EXPECT_NEAR(turned(6, 10), 12, 0.01);
  EXPECT_EQ(turned(0, 0), 0);
  EXPECT_EQ(af::rotate(in.as(b8), kQuarterTurn / 2, false).dims(), dim4(10, 10, 2));
  EXPECT_EQ(af::rotate(in.as(b8), 1).type(), u8);
}

TEST(Rotate, RoundsToTheNearestPixelBeforeItTestsTheBorder) {
  const Pixels in({4, 5}, [](int y, int x, int) { return 1 + y + 4 * x; });
  const double c = std::cos(0.35), s = std::sin(0.35);
  EXPECT_TRUE(shows(af::rotate(in.as(f32), 0.35F), f32, in.dims, [&](int y, int x, int) {
    return in(std::lround(1.5 + c * (y - 1.5) + s * (x - 2)), std::lround(2 - s * (y - 1.5) + c * (x - 2)));
  }));
  EXPECT_EQ(to_doubles(af::rotate(in.as(f32), -0.15F)), in.values);
  EXPECT_EQ(Pixels(af::translate(in.as(f32), -0.25F, 0))(0, 2), 0);
}

TEST(Resampling, BlendsB8ToZeroOrOneAndAppliesTheCosine) {
  const std::array<char, 2> bytes{0, 60};
  EXPECT_THAT(to_vector<char>(af::resize(array(2, bytes.data()), 4, 1, AF_INTERP_BILINEAR)),
              ElementsAre(0, 1, 1, 1));
  EXPECT_NEAR(to_doubles(af::translate(array{0.F, 8.F}, 1.F / 3, 0, 0, 0, AF_INTERP_BILINEAR_COSINE))[0], 2,
              1e-5);
}

TEST(Rotate, IsAccurateFarFromTheMiddle) {
  const array rows = af::range(dim4(5, 4001));
  EXPECT_NEAR(Pixels(af::rotate(rows, 4e-4F, true, AF_INTERP_BILINEAR))(2, 3900), 2 + 1900 * std::sin(4e-4),
              1e-4);
}

TEST(Geometry, RefusesBadArgumentsAndKeepsEmptyImagesEmpty) {
  const array image = af::constant(1, 4, 4, 3);
  EXPECT_TRUE(
      fails_with(AF_ERR_ARG, "AF_INTERP_BILINEAR", [&] { af::rotate(image, 1, true, AF_INTERP_LINEAR); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "finite", [&] { af::rotate(image, af::NaN); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "f16", [&] { af::resize(image.as(f16), 2, 2); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "0 x 0", [&] { af::resize(0.1F, image); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "-1", [&] { af::scale(image, -1, 1); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "3 x 2 or 3 x 3", [&] { af::transform(image, af::constant(1, 2, 3)); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "dimension 2", [&] { af::transform(image, af::constant(1, 3, 2, 2)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "s32", [&] { af::transform(image, af::constant(1, 3, 2, s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "the stride 0", [&] { af::unwrap(image, 2, 2, 0, 1); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "the window is 5", [&] { af::unwrap(image, 2, 5, 1, 1); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "9 columns of 4", [&] { af::wrap(image, 4, 4, 2, 2, 1, 1); }));
  for (const array& result : {af::resize(2, array()), af::rotate(array(), 1), af::scale(array(), 2, 2),
                              af::unwrap(array(), 1, 1, 1, 1)})
    EXPECT_TRUE(result.isempty());
}

TEST(Patches, AreCutOutAndAddedBack) {
  const Pixels in = speckle({10, 8, 2, 2});
  // Windows of 3 x 2, strides of 2 and 3, and paddings of 1 give 5 x 3 patches.
  const auto row_of = [](int tap, int patch) { return patch % 5 * 2 + tap % 3 - 1; };
  const auto column_of = [](int tap, int patch) { return patch / 5 * 3 + tap / 3 - 1; };
  for (const bool as_columns : {true, false}) {
    const array patches = af::unwrap(in.as(s32), 3, 2, 2, 3, 1, 1, as_columns);
    EXPECT_TRUE(shows(
        as_columns ? patches : patches.T(), s32, {6, 15, 2, 2},
        [&](int tap, int patch, int plane) { return in(row_of(tap, patch), column_of(tap, patch), plane); }));
    const Pixels values = speckle(patches.dims(), 1);
    EXPECT_TRUE(shows(af::wrap(values.as(f32), 10, 8, 3, 2, 2, 3, 1, 1, as_columns), f32, in.dims,
                      [&](int y, int x, int plane) {
                        double sum = 0;
                        for (int patch = 0; patch < 15; ++patch)
                          for (int tap = 0; tap < 6; ++tap)
                            if (row_of(tap, patch) == y && column_of(tap, patch) == x)
                              sum += as_columns ? values(tap, patch, plane) : values(patch, tap, plane);
                        return sum;
                      }));
  }
}

TEST(SummedAreas, IncludeThePixelItself) {
  const Pixels in = speckle({7, 5, 2});
  EXPECT_TRUE(shows(af::sat(in.as(u8)), u32, in.dims, [&](int y, int x, int plane) {
    double sum = 0;
    for (int i = 0; i < (y + 1) * (x + 1); ++i) sum += in(i % (y + 1), i / (y + 1), plane);
    return sum;
  }));
  EXPECT_THAT(to_vector<int>(af::sat(af::constant(1, 2, 2, b8))), ElementsAre(1, 2, 2, 4));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "f16", [] { af::sat(af::constant(1, 2, f16)); }));
}

TEST(ImageMoments, WeighByRowAndColumn) {
  const array dots =
      Pixels({6, 9, 2}, [](int y, int x, int plane) { return y == 2 && x == 7 ? 3 + plane : 0; }).as(u8);
  EXPECT_TRUE(shows(af::moments(dots), f32, {4, 1, 2},
                    [](int i, int, int plane) { return (3 + plane) * std::array{1, 2, 7, 14}[i]; }));
  std::array<double, 3> numbers{};
  af::moments(numbers.data(), dots.slice(0), static_cast<af::momentType>(AF_MOMENT_M00 | AF_MOMENT_M10));
  EXPECT_THAT(numbers, ElementsAre(3, 21, 0));
  af::moments(numbers.data(), af::constant(255, 301, 301, u8), AF_MOMENT_M00);
  EXPECT_EQ(numbers[0], 255 * 301 * 301);
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "one grey image", [&] { af::moments(numbers.data(), dots); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "set of moments", [&] { af::moments(dots, {}); }));
}

/// A column of pixels, given one after another.
array swatches(const std::vector<double>& channels) {
  return af::reorder(from_vector(dim4(3, std::ssize(channels) / 3), channels), 1, 2, 0).copy();
}

void expect_colours(const array& got, const array& expected, double error = 1e-12) {
  EXPECT_TRUE(shows(got, expected.type(), expected.dims(), Pixels(expected), error));
}

TEST(Colour, HsvHasItsKnownPointsAndComesBack) {
  const array rgb = swatches({1, 0, 0, 0, 0.5, 0, 0.2, 0.2, 0.8, 1, 0, 0.6, 0.3, 0.3, 0.3, 0, 0, 0});
  const array hsv = swatches({0, 1, 1, 1.0 / 3, 1, 0.5, 2.0 / 3, 0.75, 0.8, 0.9, 1, 1, 0, 0, 0.3, 0, 0, 0});
  expect_colours(af::rgb2hsv(rgb), hsv);
  expect_colours(af::hsv2rgb(hsv), rgb);
  expect_colours(af::hsv2rgb(swatches({1, 1, 1})), swatches({1, 0, 0}));
  for (const array& form : forms_of((speckle({9, 7, 3, 2}).as(f32) / 99).copy()))
    expect_colours(af::hsv2rgb(af::rgb2hsv(form)), form, 2e-6);
}

TEST(Colour, YCbCrHasItsKnownPointsAndComesBack) {
  const array rgb = swatches({0, 0, 0, 1, 1, 1, 1, 0, 0});
  expect_colours(af::rgb2ycbcr(rgb), swatches({16, 128, 128, 235, 128, 128, 81.481, 90.203, 240}), 1e-3);
  expect_colours(af::rgb2ycbcr(rgb, AF_YCC_709),
                 swatches({16, 128, 128, 235, 128, 128, 62.559, 102.336, 240}), 1e-3);
  expect_colours(af::rgb2ycbcr(rgb, AF_YCC_2020),
                 swatches({16, 128, 128, 235, 128, 128, 73.531, 96.723, 240}), 1e-3);
  const array colours = speckle({9, 7, 3}).as(f64) / 99;
  expect_colours(af::ycbcr2rgb(af::rgb2ycbcr(colours, AF_YCC_709), AF_YCC_709), colours);
}

TEST(Colour, AnySpaceReachesAnyOther) {
  EXPECT_THAT(to_vector<unsigned char>(af::gray2rgb(array{7}.as(u8))), ElementsAre(7, 7, 7));
  EXPECT_THAT(to_vector<float>(af::gray2rgb(array{8}, 1, 0.5F, 2)), ElementsAre(8, 4, 16));
  expect_colours(af::colorSpace(array{0.5}, AF_HSV, AF_GRAY), swatches({0, 0, 0.5}));
  expect_colours(af::colorSpace(swatches({0, 0, 1}), AF_YCbCr, AF_HSV), swatches({235, 128, 128}));
  EXPECT_THAT(to_doubles(af::colorSpace(swatches({235, 128, 128}), AF_GRAY, AF_YCbCr)),
              Pointwise(DoubleNear(1e-6), {1}));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "0..1", [] { af::rgb2hsv(af::constant(1, 2, 2, 3, u8)); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "3 channels", [] { af::ycbcr2rgb(af::constant(1, 2, 2)); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "1 channel", [] { af::gray2rgb(af::constant(1, 2, 2, 3)); }));
  for (const array& result :
       {af::rgb2hsv(array()), af::hsv2rgb(array()), af::rgb2ycbcr(array()), af::gray2rgb(array(), 2)})
    EXPECT_TRUE(result.isempty());
}

}  // namespace
}  // namespace test
