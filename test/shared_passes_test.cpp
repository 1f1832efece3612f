// Results that need the same large arrays share one pass over them. Whole numbers keep every result exact.
#include <arrayfuse.h>

#include <numeric>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using test::Cost;
using test::to_doubles;

/// Numbers below 100.
struct Matrix {
  Matrix(dim_t height, dim_t width, unsigned salt = 0)
      : rows(height),
        columns(width),
        values(test::noise(rows * columns, salt)),
        stored(test::from_vector(dim4(rows, columns), values)) {}

  double operator()(dim_t i, dim_t j) const { return values[i + rows * j]; }

  /// For each line along `dim`, `fold` of its elements.
  template <typename Fold>
  std::vector<double> lines(int dim, Fold fold) const {
    std::vector<double> results, line(dim == 0 ? rows : columns);
    for (dim_t number = 0; number < (dim == 0 ? columns : rows); ++number) {
      for (dim_t k = 0; k < std::ssize(line); ++k)
        line[k] = dim == 0 ? (*this)(k, number) : (*this)(number, k);
      results.push_back(fold(line));
    }
    return results;
  }

  dim_t rows, columns;
  std::vector<float> values;
  array stored;
};

double total(const std::vector<double>& line) { return std::accumulate(line.begin(), line.end(), 0.0); }
double largest(const std::vector<double>& line) { return std::ranges::max(line); }
double shortfall(const std::vector<double>& line) {
  return largest(line) * static_cast<double>(line.size()) - total(line);
}

TEST(Siblings, ReductionsOfOneArrayRunWithTheFirstThatIsNeeded) {
  const Matrix x(331, 503), other(331, 503, 1);
  const array top = af::max(x.stored, 0), sum = af::sum(x.stored, 0), gap = af::sum(top - x.stored, 0);
  const array unrelated = af::sum(other.stored, 0);
  const Cost cost;
  sum.eval();
  EXPECT_THAT(af::explain(top), testing::StartsWith("0 kernels"));
  EXPECT_THAT(af::explain(gap), testing::StartsWith("0 kernels"));
  EXPECT_THAT(af::explain(unrelated), testing::StartsWith("1 kernel"));
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(to_doubles(top), x.lines(0, largest));
  EXPECT_EQ(to_doubles(sum), x.lines(0, total));
  EXPECT_EQ(to_doubles(gap), x.lines(0, shortfall));
}

TEST(Siblings, AreNotTheConvolutionsOnTheWayToAResult) {
  const Matrix image(401, 397);
  const array dx = af::convolve2(image.stored, af::constant(1, 3, 3)), twice = 2 * dx, spare = dx + 1;
  const array total = af::sum(af::sum(twice - dx - dx, 0), 1);
  const Cost cost;
  EXPECT_EQ(total.scalar<float>(), 0);
  EXPECT_LT(cost.bytes_stored(), image.stored.bytes() / 8);
}

TEST(Siblings, TheVariablesThatALoopReturnsRunTogether) {
  const Matrix start(1 << 17, 1);
  const auto fibonacci = [&] {
    array a = start.stored, b = start.stored;
    for (int step = 0; step < 5; ++step) {
      const array sum = a + b;
      a = 2 * sum - b;
      b = sum + sum - sum;
    }
    return std::pair(a, b);
  };
  const auto [a, b] = fibonacci();
  const Cost cost;
  a.eval();
  b.eval();
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(to_doubles(a), start.lines(1, [](const std::vector<double>& line) { return 144 * line[0]; }));
  EXPECT_EQ(to_doubles(b), start.lines(1, [](const std::vector<double>& line) { return 89 * line[0]; }));
}

TEST(Rows, KeepTheirStatisticsWhileTheyAreRewritten) {
  const Matrix x(100, 37);
  array top = af::max(x.stored, 0), below = top - x.stored;
  const Cost cost;
  af::eval(top, below);
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(to_doubles(top), x.lines(0, largest));
  EXPECT_EQ(to_doubles(af::sum(below, 0)), x.lines(0, shortfall));
}

TEST(Rows, TakeSumsThatReadNoMatrixInTheSameSweep) {
  const Matrix x(83, 20011), place(83, 1, 1), centre(1, 20011, 2);
  const array offset = place.stored - centre.stored;
  const Cost cost;
  const array fit = af::sum(offset * x.stored, 0) - af::sum(offset * offset, 0);
  fit.eval();
  EXPECT_EQ(cost.launches(), 1);
  std::vector<double> expected(x.columns);
  for (dim_t j = 0; j < x.columns; ++j)
    for (dim_t i = 0; i < x.rows; ++i) {
      const double gap = place(i, 0) - centre(0, j);
      expected[j] += gap * (x(i, j) - gap);
    }
  EXPECT_TRUE(to_doubles(fit) == expected);
}

TEST(Rows, ThatLieSideBySideTakeSeveralReductionsInOneKernel) {
  for (const auto& [rows, columns] : {std::pair(70001, 17), {70001, 31}, {4099, 127}}) {
    const Matrix x(rows, columns);
    const Cost cost;
    const array gap = af::sum(af::tile(af::max(x.stored, 1), 1, columns) - x.stored, 1);
    gap.eval();
    EXPECT_EQ(cost.launches(), 1) << columns;
    EXPECT_TRUE(to_doubles(gap) == x.lines(1, shortfall)) << columns;
  }
}

TEST(Rows, OfAnArrayAndATransposeAreReducedWithNoCopy) {
  for (const auto& [rows, columns] : {std::pair(1031, 1021), {41, 26003}}) {
    const Matrix a(rows, columns), b(columns, rows, 1);
    Matrix sum = a;
    for (dim_t j = 0; j < columns; ++j)
      for (dim_t i = 0; i < rows; ++i) sum.values[i + rows * j] += static_cast<float>(b(j, i));
    for (const int dim : {0, 1}) {
      const Cost cost;
      EXPECT_TRUE(to_doubles(af::sum(a.stored + b.stored.T(), dim)) == sum.lines(dim, total))
          << rows << ", " << dim;
      EXPECT_LT(cost.bytes_stored(), a.stored.bytes() / 4);
    }
  }
}

TEST(Products, WithAVectorAreNotComputedAgainAfterAHostRead) {
  const Matrix a(401, 397);
  const array sums = af::matmul(a.stored, af::constant(1, 397)) + 0;
  EXPECT_EQ(af::max<double>(sums), largest(a.lines(1, total)));
  EXPECT_THAT(af::explain(sums), testing::StartsWith("0 kernels"));
}

TEST(Products, OfLowRankAreNotStored) {
  const Matrix left(601, 10), right(10, 503, 1), target(601, 503, 2);
  const Cost cost;
  const array residual = af::matmul(left.stored, right.stored) - target.stored;
  residual.eval();
  EXPECT_EQ(cost.bytes_stored(), residual.bytes());
  std::vector<double> expected;
  for (dim_t j = 0; j < 503; ++j)
    for (dim_t i = 0; i < 601; ++i) {
      expected.push_back(-target(i, j));
      for (dim_t k = 0; k < 10; ++k) expected.back() += left(i, k) * right(k, j);
    }
  EXPECT_TRUE(to_doubles(residual) == expected);
}

}  // namespace
