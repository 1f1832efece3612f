// Stored arrays past 2^31 and 2^32 elements. Each is a pattern of prime period, so an index that loses its
// upper bits reads another value. The host checks every element.
#include <cstring>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using af::seq;
using test::fails_with;
using test::to_vector;
using Byte = unsigned char;

constexpr dim_t kPeriod = 251;

/// The parameter is the side of a square.
class Huge : public testing::TestWithParam<dim_t> {
 protected:
  Huge() : side(GetParam()), count(side * side), host(af::allocHost<Byte>(count)) {
    for (dim_t i = 0; i < kPeriod; ++i) host[i] = static_cast<Byte>(i);
    for (dim_t done = kPeriod; done < count; done *= 2)
      std::memcpy(host + done, host, std::min(done, count - done));
    pattern = array(count, host);
  }

  ~Huge() override {
    pattern = array();
    af::deviceGC();
    af::freeHost(host);
  }

  void expect_each(const array& result, dim_t elements, const auto& expected) {
    ASSERT_EQ(result.elements(), elements);
    ASSERT_EQ(result.type(), u8);
    result.host(host);
    dim_t first_wrong = elements;
#pragma omp parallel for reduction(min : first_wrong)
    for (dim_t i = 0; i < elements; ++i)
      if (host[i] != static_cast<Byte>(expected(i))) first_wrong = std::min(first_wrong, i);
    EXPECT_EQ(first_wrong, elements);
  }

  /// Of the first `n` elements.
  static dim_t total(dim_t n) {
    return n / kPeriod * (kPeriod * (kPeriod - 1) / 2) + n % kPeriod * (n % kPeriod - 1) / 2;
  }

  const dim_t side, count;
  Byte* const host;
  array pattern;
};

TEST_P(Huge, ElementwiseWorkAndViewsReachEveryElement) {
  expect_each(pattern * pattern + af::shift(pattern, -1), count,
              [&](dim_t i) { return i % kPeriod * (i % kPeriod) + (i + 1) % count % kPeriod; });
  expect_each(af::flip(pattern, 0), count, [&](dim_t i) { return (count - 1 - i) % kPeriod; });
  expect_each(af::moddims(pattern, side, side).T(), count,
              [&](dim_t i) { return (i / side + i % side * side) % kPeriod; });
}

TEST_P(Huge, SlicesAreReadAndWrittenPastTheLimit) {
  const auto last = static_cast<double>(count - 1);
  expect_each(pattern(seq(2, last, 3)), count / 3, [](dim_t i) { return (2 + 3 * i) % kPeriod; });
  EXPECT_THAT(to_vector<Byte>(pattern(array{count - 2, 7LL})),
              testing::ElementsAre((count - 2) % kPeriod, 7));
  pattern(seq(last - 9, last)) = 255;
  pattern = af::moddims(pattern, side, side);
  pattern.row(1) = 254;
  expect_each(pattern, count, [&](dim_t i) {
    return i % side == 1 ? 254 : i >= count - 10 ? 255 : i % kPeriod;
  });
}

TEST_P(Huge, ReductionsTakeEveryElement) {
  EXPECT_EQ(af::sum<long long>(pattern.as(s64)), total(count));
  EXPECT_EQ(af::count<long long>(pattern), count - (count + kPeriod - 1) / kPeriod);
  const array square = af::moddims(pattern, side, side);
  EXPECT_EQ(to_vector<unsigned>(af::sum(square, 0)).back(), total(count) - total(count - side));
  unsigned last_row = 0;
  for (dim_t i = side - 1; i < count; i += side) last_row += i % kPeriod;
  EXPECT_EQ(to_vector<unsigned>(af::sum(square, 1)).back(), last_row);
}

TEST_P(Huge, AScanCarriesItsTotalToTheEnd) {
  expect_each((af::accum(pattern) % 65521U).as(u8), count,
              [](dim_t i) { return static_cast<unsigned>(total(i + 1)) % 65521; });
}

TEST_P(Huge, APositionIsRightOrRefused) {
  const auto last = static_cast<double>(count - 1);
  pattern(seq(last, last)) = 255;
  Byte best = 0;
  unsigned position = 0;
  if (count < 1LL << 32) {
    af::max(&best, &position, pattern);
    EXPECT_EQ(position, count - 1);
    EXPECT_THAT(to_vector<unsigned>(af::where(pattern == 255)), testing::ElementsAre(count - 1));
    return;
  }
  array sorted, order;
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "u32", [&] { af::max(&best, &position, pattern); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "u32", [&] { af::where(pattern); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "u32", [&] { af::count(pattern); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "u32", [&] { af::sort(sorted, order, pattern); }));
}

INSTANTIATE_TEST_SUITE_P(Past31And32Bits, Huge, testing::Values(46'343, 65'539));

}  // namespace
