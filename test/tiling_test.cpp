// Arrays that are large enough for the tilings which small ones never get: several rows to a lane, chains of
// stencils, transposing tasks, and teams for short rows. Whole numbers keep every result exact.
#include <unistd.h>

#include <numeric>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using test::Cost;
using test::to_vector;

/// Numbers below 7 on the host.
struct Grid {
  explicit Grid(const dim4& dims) : width(dims[0]), height(dims[1]), values(dims.elements()) {
    for (unsigned i = 0; i < values.size(); ++i) values[i] = (i * 2654435761U >> 9) % 7;
  }

  array upload() const { return test::from_vector(dim4(width, height), values); }

  /// Each element becomes itself plus 2, 3, 5 and 7 times its neighbours at `reach`.
  void spread(dim_t reach, bool wraps) {
    const std::vector<unsigned> before = values;
    const auto at = [&, from = before.data()](dim_t x, dim_t y) {
      if (x >= 0 && x < width && y >= 0 && y < height) return from[x + y * width];
      return wraps ? from[(x + width) % width + (y + height) % height * width] : 0;
    };
    unsigned* to = values.data();
    for (dim_t y = 0; y < height; ++y)
      for (dim_t x = 0; x < width; ++x)
        *to++ += 2 * at(x - reach, y) + 3 * at(x + reach, y) + 5 * at(x, y - reach) + 7 * at(x, y + reach);
  }

  dim_t width, height;
  std::vector<unsigned> values;
};

array spread_round(const array& u, int reach) {
  return u + 2U * af::shift(u, reach) + 3U * af::shift(u, -reach) + 5U * af::shift(u, 0, reach) +
         7U * af::shift(u, 0, -reach);
}

/// A GPU needs more elements before it gives a lane several.
dim_t long_side() { return af::getActiveBackend() == AF_BACKEND_CPU ? 384 : 2048; }

TEST(Tiling, AChainOfStencilsWrapsRoundBothAxes) {
  for (const dim4& dims : {dim4(long_side(), long_side()), dim4(long_side() + 4, long_side() + 3),
                           dim4(long_side() + 1, long_side() + 1)}) {
    Grid grid(dims);
    array u = grid.upload(), kept;
    std::vector<unsigned> expected_kept;
    for (const int reach : {1, 1, 2, 1, 1}) {
      u = spread_round(u, reach);
      grid.spread(reach, true);
      if (reach != 2) continue;
      kept = u;
      expected_kept = grid.values;
    }
    EXPECT_TRUE(to_vector<unsigned>(u) == grid.values) << dims;
    EXPECT_TRUE(to_vector<unsigned>(kept) == expected_kept) << dims;
  }
}

TEST(Tiling, AChainOfSeparableFiltersSeesZerosPastEachBorder) {
  Grid grid(dim4(long_side() + 4, long_side() + 2));
  const array column{3.F, 0.F, 2.F}, row{7.F, 0.F, 5.F}, one{1.F};
  array u = grid.upload().as(f32);
  for (int step = 0; step < 3; ++step) {
    u = u + af::convolve(column, one, u) + af::convolve(one, row, u);
    grid.spread(1, false);
  }
  EXPECT_TRUE(to_vector<unsigned>(u.as(u32)) == grid.values);
}

TEST(Tiling, AChainReadsFarRowsThroughAPaddedSlice) {
  constexpr dim_t kSide = 512, kCut = 100, kKept = kSide - 2 * kCut;
  Grid grid(dim4(kSide, kSide));
  const array first = spread_round(spread_round(grid.upload(), 1), 1);
  const dim4 cut(0, kCut, 0, 0);
  const array last = spread_round(af::pad(first.cols(kCut, kCut + kKept - 1), cut, cut, AF_PAD_PERIODIC), 1);
  grid.spread(1, true);
  grid.spread(1, true);
  const std::vector<unsigned> whole = grid.values;
  for (dim_t y = 0; y < kSide; ++y)
    std::copy_n(&whole[(kCut + (y - kCut + kKept) % kKept) * kSide], kSide, &grid.values[y * kSide]);
  grid.spread(1, true);
  EXPECT_TRUE(to_vector<unsigned>(last) == grid.values);
}

TEST(Tiling, TheEdgesOfAPhotographTakeFewPasses) {
  const array photo = Grid(dim4(long_side(), long_side())).upload().as(f32);
  const array blur{1.F, 4.F, 6.F, 4.F, 1.F}, along{1.F, 2.F, 1.F}, across{1.F, 0.F, -1.F};
  const array soft = af::convolve(blur, blur, photo);
  const Cost cost;
  af::hypot(af::convolve(across, along, soft), af::convolve(along, across, soft)).eval();
  EXPECT_LE(cost.launches(), 2);
}

TEST(Tiling, TransposesInTwoAndThreeDimensions) {
  for (const dim4& dims : {dim4(131, 517), dim4(128, 1024)}) {
    const Grid grid(dims);
    std::vector<unsigned> expected;
    for (dim_t x = 0; x < grid.width; ++x)
      for (dim_t y = 0; y < grid.height; ++y) expected.push_back(grid.values[x + y * grid.width]);
    EXPECT_TRUE(to_vector<unsigned>(grid.upload().T()) == expected) << dims;
  }
  const Grid grid(dim4(11, 3 * 301));
  std::vector<unsigned> expected;
  for (int y = 0; y < 3; ++y)
    for (int x = 0; x < 11; ++x)
      for (int z = 0; z < 301; ++z) expected.push_back(grid.values[x + 11 * (y + 3 * z)]);
  EXPECT_TRUE(to_vector<unsigned>(af::reorder(af::moddims(grid.upload(), 11, 3, 301), 2, 0, 1)) == expected);
}

TEST(Tiling, ManyShortRowsAddUp) {
  for (const dim_t width : {8, 13, 24, 50}) {
    const Grid grid(dim4(width, (1 << 20) / width + 1));
    std::vector<unsigned> expected(grid.height);
    for (std::size_t i = 0; i < grid.values.size(); ++i) expected[i / width] += grid.values[i];
    EXPECT_TRUE(to_vector<unsigned>(af::sum(grid.upload(), 0)) == expected) << width;
  }
}

TEST(Tiling, ShortRowsAreReducedAndRewrittenInOneKernel) {
  for (const auto& [width, type] : {std::pair{3, u32}, {3, u64}, {6, u32}, {7, u64}, {13, u32}}) {
    const Grid grid(dim4(width, 1003));
    std::vector<unsigned> expected;
    for (auto row = grid.values.begin(); row != grid.values.end(); row += width)
      for (int i = 0; i < width; ++i)
        expected.push_back(row[i] * std::inner_product(row, row + width, row, 0U));
    const array x = grid.upload().as(type).copy();
    const test::Cost cost;
    const array scaled = x * af::sum(x * x, 0);
    scaled.eval();
    EXPECT_EQ(cost.launches(), 1) << width;
    EXPECT_TRUE(to_vector<unsigned>(scaled.as(u32)) == expected) << width;
  }
}

TEST(Tiling, AProductWithATransposeAddsUpAlongEitherAxis) {
  const Grid a(dim4(301, 77)), b(dim4(77, 301));
  std::vector<unsigned> down(77), across(301);
  for (int y = 0; y < 77; ++y)
    for (int x = 0; x < 301; ++x) {
      down[y] += a.values[x + 301 * y] * b.values[y + 77 * x];
      across[x] += a.values[x + 301 * y] * b.values[y + 77 * x];
    }
  EXPECT_EQ(to_vector<unsigned>(af::sum(a.upload() * b.upload().T(), 0)), down);
  EXPECT_EQ(to_vector<unsigned>(af::sum(a.upload() * b.upload().T(), 1)), across);
}

TEST(Tiling, ShortColumnsAddUpWithinEachSlice) {
  constexpr dim_t kWidth = 3, kColumns = 50, kSlices = 1001;
  const Grid grid(dim4(kWidth, kColumns * kSlices));
  std::vector<unsigned> expected(kWidth * kSlices);
  for (dim_t i = 0; i < std::ssize(grid.values); ++i)
    expected[i / (kWidth * kColumns) * kWidth + i % kWidth] += grid.values[i];
  EXPECT_EQ(to_vector<unsigned>(af::sum(af::moddims(grid.upload(), kWidth, kColumns, kSlices), 1)), expected);
}

TEST(Tiling, GatheredShortColumnsAddUp) {
  constexpr int kWidth = 5, kColumns = 41, kTerms = 3, kSums = 70;
  const Grid table(dim4(kWidth, kColumns));
  std::vector<int> picks;
  std::vector<unsigned> expected(std::size_t{kWidth} * kSums);
  for (int term = 0; term < kTerms * kSums; ++term) {
    // Those before the start and past the end are reflected.
    const int pick = picks.emplace_back(term - 2 * kColumns);
    const int column = pick < 0          ? (-pick - 1) % kColumns
                       : pick < kColumns ? pick
                                         : kColumns - 1 - pick % kColumns;
    for (int i = 0; i < kWidth; ++i)
      expected[term / kTerms * kWidth + i] += table.values[column * kWidth + i];
  }
  const array gathered = af::lookup(table.upload(), test::from_vector(picks), 1);
  EXPECT_EQ(to_vector<unsigned>(af::sum(af::moddims(gathered, kWidth, kTerms, kSums), 1)), expected);
}

TEST(Tiling, ShortStridesAndNearGathersStayInsideTheirArray) {
  const Grid grid(dim4(997));
  for (const af::dtype type : {u8, u32, f64, c32}) {
    const array x = grid.upload().as(type).copy();
    for (const int step : {-9, -3, -1, 2, 8, 11}) {
      std::vector<unsigned> expected;
      for (int i = step < 0 ? 996 : 996 % step; i >= 0 && i < 997; i += step)
        expected.push_back(grid.values[i]);
      const af::seq range = step < 0 ? af::seq(996, 0, step) : af::seq(996 % step, 996, step);
      EXPECT_EQ(to_vector<unsigned>(array(x(range)).as(u32)), expected) << step;
      EXPECT_EQ(to_vector<unsigned>(af::lookup(x, array(range).copy()).as(u32)), expected) << step;
    }
  }
}

TEST(Tiling, TheResultOfOneSweepIsNotKeptAsTheRowOfAnother) {
  const array sums = af::sum(af::floor(af::constant(1.5, 32, 31).copy()), 0);
  EXPECT_THAT(to_vector<float>(sums + af::sum(sums, 1)), testing::Each(32 * 32));
}

TEST(Tiling, ACostlyRowIsReducedAndWrittenInOneKernel) {
  for (const dim_t width : {100, 16384}) {
    const Grid grid(dim4(width, 20));
    std::vector<unsigned> expected;
    for (auto row = grid.values.begin(); row != grid.values.end(); row += width) {
      const unsigned total =
          std::accumulate(row, row + width, 0U, [](unsigned sum, unsigned x) { return sum + x / 2; });
      std::transform(row, row + width, std::back_inserter(expected),
                     [&](unsigned x) { return total + x / 2; });
    }
    const array halves = af::floor(grid.upload() / 2.0);
    const Cost cost;
    EXPECT_TRUE(to_vector<unsigned>((halves + af::sum(halves, 0)).as(u32)) == expected) << width;
    EXPECT_EQ(cost.launches(), 1);
  }
}

/// On a CPU, its stores bypass the caches where they are aligned.
TEST(Tiling, AResultLargerThanTheCachesIsWhole) {
  const dim4 dims(4099, std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 1L << 20) / 4099 / 6);
  const array rows = af::range(dims[0], 1, 1, 1, 0, u32).copy();
  const array all = (rows + af::range(dims, 1, u32) * 4099U).copy();
  EXPECT_EQ(af::count<int>(af::flat(all) != af::range(dim4(dims.elements()), 0, u32)), 0);
}

TEST(Tiling, ALongChainOfOperationsReachesEveryElement) {
  for (const dim_t length : {4096, 4096 + 63}) {
    Grid grid(length);
    array total = grid.upload();
    for (unsigned step = 0; step < 20; ++step) {
      total = total * 3U + step;
      for (unsigned& value : grid.values) value = value * 3 + step;
    }
    EXPECT_TRUE(to_vector<unsigned>(total) == grid.values) << length;
  }
}

}  // namespace
