// Products of middling size, which a GPU computes in the kernel that uses them. Their factors hold small
// integers, so every order of addition gives the exact result.
#include <arrayfuse.h>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;
using test::Cost;
using test::to_vector;

array integers(const dim4& dims, unsigned salt) {
  std::vector<float> values = test::noise(dims.elements(), salt);
  for (float& value : values) value = static_cast<float>(static_cast<int>(value) % 7 - 3);
  return test::from_vector(dims, values);
}

/// By loops on the host. Batches broadcast.
array expected_product(const array& a, const array& b) {
  const std::vector<float> x = to_vector<float>(a + 0), y = to_vector<float>(b + 0);
  const dim4 left = a.dims(), right = b.dims(),
             dims(left[0], right[1], std::max(left[2], right[2]), std::max(left[3], right[3]));
  std::vector<float> sums(dims.elements());
  for (dim_t matrix = 0; matrix < dims[2] * dims[3]; ++matrix) {
    const auto start = [&](const dim4& of) {
      return of[0] * of[1] * (matrix % dims[2] % of[2] + of[2] * (matrix / dims[2] % of[3]));
    };
    for (dim_t j = 0; j < dims[1]; ++j)
      for (dim_t k = 0; k < left[1]; ++k)
        for (dim_t i = 0; i < dims[0]; ++i)
          sums[i + dims[0] * (j + dims[1] * matrix)] +=
              x[start(left) + i + left[0] * k] * y[start(right) + k + right[0] * j];
  }
  return test::from_vector(dims, sums);
}

bool is_gpu() { return af::getActiveBackend() != AF_BACKEND_CPU; }

/// A GPU must store nothing but the result.
void check_with_epilogue(const array& a, const array& b, const array& expected, const char* block) {
  const array bias = integers(dim4(a.dims(0)), 9);
  array result = 2 * af::matmul(a, b) + bias;
  if (is_gpu()) {
    EXPECT_THAT(af::explain(result), testing::HasSubstr(block));
  }
  const Cost cost;
  result.eval();
  if (is_gpu()) {
    EXPECT_EQ(cost.launches(), 1U);
    EXPECT_EQ(cost.bytes_stored(), result.bytes());
  }
  EXPECT_EQ(to_vector<float>(result), to_vector<float>(2 * expected + bias));
}

void check_with_epilogue(const array& a, const array& b, const char* block) {
  check_with_epilogue(a, b, expected_product(a, b), block);
}

array stored_by_rows(const array& matrix) {
  const array turned = matrix.T();
  turned.eval();
  return turned.T();
}

void check_each_order(dim_t rows, dim_t columns, dim_t terms, const char* block) {
  const array a = integers(dim4(rows, terms), 1), b = integers(dim4(terms, columns), 2);
  const array expected = expected_product(a, b);
  for (const array& left : {a, stored_by_rows(a)})
    for (const array& right : {b, stored_by_rows(b)}) check_with_epilogue(left, right, expected, block);
}

TEST(BlockProducts, TakeWholePacksInEachOrder) { check_each_order(132, 72, 148, "blocks of 64 x 32"); }

TEST(BlockProducts, TakeOddExtentsInEachOrder) { check_each_order(67, 37, 131, "blocks of 64 x 32"); }

TEST(BlockProducts, TakeLargerBlocksForManyResults) {
  check_each_order(1000, 900, 44, "blocks of 128 x 64");
  check_with_epilogue(integers(dim4(35, 997), 1).T(), integers(dim4(901, 35), 2).T(), "blocks of 128 x 64");
}

TEST(BlockProducts, ReadSlicesWhereTheyLie) {
  const array whole = integers(dim4(200, 200), 1);
  check_with_epilogue(whole(seq(4, 103), seq(1, 80)), whole(seq(1, 80), seq(0, 198, 2)), "blocks");
}

TEST(BlockProducts, BroadcastBatches) {
  check_with_epilogue(integers(dim4(68, 40, 3), 1), integers(dim4(40, 36, 1, 2), 2), "blocks");
}

TEST(BlockProducts, ShareTheTermsOfFewResultsAmongBlocks) {
  const array a = integers(dim4(10, 1000), 1), b = integers(dim4(1000, 70), 2),
              expected = expected_product(a, b);
  for (const array& left : {a, stored_by_rows(a)}) {
    const array result = af::matmul(left, b * 2) + 1;
    if (is_gpu()) {
      EXPECT_THAT(af::explain(result),
                  testing::AllOf(testing::HasSubstr("[10 70 8 1]"), testing::HasSubstr("blocks of")));
    }
    EXPECT_EQ(to_vector<float>(result), to_vector<float>(2 * expected + 1));
  }
}

TEST(BlockProducts, KeepInfinitiesToTheirOwnRowsAndColumns) {
  array a = integers(dim4(67, 70), 1) + 4, b = integers(dim4(70, 37), 2) + 4;
  a(66, 69) = af::Inf;
  b(0, 36) = af::NaN;
  const array result = af::matmul(a, b) + 1;
  EXPECT_EQ(af::count<int>(af::isNaN(result)), 67);
  EXPECT_EQ(af::count<int>(af::isInf(result)), 36);
}

TEST(BlockProducts, AreStoredIfAVariableHoldsThem) {
  const array a = integers(dim4(132, 148), 1), b = integers(dim4(148, 72), 3);
  const array product = af::matmul(a, b);
  af::max(product, 0.0).eval();
  EXPECT_THAT(af::explain(product), testing::HasSubstr("0 kernels"));
  EXPECT_EQ(to_vector<float>(product), to_vector<float>(expected_product(a, b)));
}

TEST(BlockProducts, FeedStencilsReductionsAndEachOther) {
  const array a = integers(dim4(72, 72), 1), b = integers(dim4(72, 72), 2);
  const auto program = [&](const auto& multiply) {
    const array first = multiply(a, b), kept = af::max(first, 0.0) + af::sum(a, 1);
    return multiply(kept, a) + multiply(b, kept) + af::shift(first, 1) + kept + af::max(first, 0);
  };
  EXPECT_EQ(to_vector<float>(program([](const array& x, const array& y) { return af::matmul(x, y); })),
            to_vector<float>(program(expected_product)));
}

}  // namespace
