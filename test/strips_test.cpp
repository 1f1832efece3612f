// Chains of stencils so large that a GPU runs them in strips. The picture is a column times a row, so the
// host need only filter those two. Whole numbers keep every result exact.
#include "support/arrays.h"

namespace {

using af::array;
using Line = std::vector<float>;

const Line kTaps{1, 0, 2, 1, 1};

Line filtered(const Line& in) {
  Line out(in.size());
  for (dim_t i = 0; i < std::ssize(in); ++i)
    for (dim_t tap = 0; tap < std::ssize(kTaps); ++tap)
      if (const dim_t from = i + 2 - tap; from >= 0 && from < std::ssize(in)) out[i] += kTaps[tap] * in[from];
  return out;
}

array filtered(const array& in) {
  const array taps = test::from_vector(kTaps);
  return af::convolve(taps, taps, in);
}

array outer_product(const Line& column, const Line& row) {
  return test::from_vector(column) * test::from_vector(af::dim4(1, std::ssize(row)), row);
}

class Strips : public testing::Test {
 protected:
  void SetUp() override {
    if (af::getActiveBackend() == AF_BACKEND_CPU) GTEST_SKIP() << "the CPU has bands in their place";
    picture_ = outer_product(column_, row_).copy();
  }

  int errors_in(const array& result, int passes) const {
    Line column = column_, row = row_;
    for (int pass = 0; pass < passes; ++pass) {
      column = filtered(column);
      row = filtered(row);
    }
    return af::count<int>(result != outer_product(column, row));
  }

  const Line column_ = test::noise(1540, 1), row_ = test::noise(20483, 2);
  array picture_;
};

TEST_F(Strips, AValueBetweenTwoFiltersPassesThroughARing) {
  const array result = filtered(filtered(picture_));
  const test::Cost cost;
  result.eval();
  EXPECT_EQ(cost.launches(), 12);
  EXPECT_EQ(errors_in(result, 2), 0);
}

TEST_F(Strips, ANamedValueIsKeptWhole) {
  const array once = filtered(picture_), twice = filtered(once);
  const test::Cost cost;
  twice.eval();
  once.eval();
  EXPECT_EQ(cost.launches(), 2);
  EXPECT_EQ(errors_in(once, 1), 0);
  EXPECT_EQ(errors_in(twice, 2), 0);
}

}  // namespace
