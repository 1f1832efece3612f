// Products with the softmax of another product, which are computed in tiles.
#include <arrayfuse.h>

#include <cmath>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using af::span;
using test::to_vector;

array uniform(const dim4& dims, unsigned salt) {
  std::vector<float> values = test::noise(dims.elements(), salt);
  for (float& value : values) value = value / 25 - 2;
  return test::from_vector(dims, values);
}

/// Keys, queries and values are columns. There are enough for a GPU, and they fill no tile.
struct Heads {
  static constexpr dim_t kKeys = 150, kQueries = 135, kHeads = 24, kTexts = 2;

  explicit Heads(dim_t depth = 20, dim_t width = 12)
      : keys(uniform(dim4(depth, kKeys, 1, kTexts), 1)),
        queries(uniform(dim4(depth, kQueries, kHeads, kTexts), 2)),
        values(uniform(dim4(width, kKeys, kHeads), 3)) {}

  array scores() const { return af::matmulTN(keys, queries); }
  array weigh(const array& scores) const { return af::matmul(values, af::softmax(scores, 0)); }

  /// By loops on the host, for some of the queries.
  /// \param score Of a dot product, its key and its query.
  void check(const array& result, const std::function<double(double, dim_t, dim_t)>& score) const {
    if (af::getActiveBackend() != AF_BACKEND_OPENCL) {
      EXPECT_THAT(af::explain(result), testing::HasSubstr("call to attention"));
    }
    const dim_t depth = keys.dims(0), width = values.dims(0);
    ASSERT_EQ(result.dims(), dim4(width, kQueries, kHeads, kTexts));
    const std::vector<float> found = to_vector<float>(result), k = to_vector<float>(keys),
                             q = to_vector<float>(queries), v = to_vector<float>(values);
    for (dim_t column = kQueries * kHeads * kTexts - 1; column >= 0; column -= 23) {
      const dim_t head = column / kQueries % kHeads, text = column / kQueries / kHeads;
      std::vector<double> weights(kKeys), sums(width);
      for (dim_t key = 0; key < kKeys; ++key) {
        for (dim_t row = 0; row < depth; ++row)
          weights[key] += double{k[row + depth * (key + kKeys * text)]} * q[row + depth * column];
        weights[key] = score(weights[key], key, column % kQueries);
      }
      const double greatest = *std::ranges::max_element(weights);
      double total = 0;
      for (dim_t key = 0; key < kKeys; ++key) {
        const double weight = std::exp(weights[key] - greatest);
        total += weight;
        for (dim_t row = 0; row < width; ++row) sums[row] += weight * v[row + width * (key + kKeys * head)];
      }
      for (dim_t row = 0; row < width; ++row)
        ASSERT_NEAR(found[row + width * column], sums[row] / total, 2e-5) << row << " of " << column;
    }
  }

  array keys, queries, values;
};

double quarter(double product, dim_t /*key*/, dim_t /*query*/) { return product / 4; }

TEST(Attention, TakesAnyDepthAndWidth) {
  for (const auto& [depth, width] : {std::pair(64, 64), {7, 33}, {30, 1}}) {
    const Heads heads(depth, width);
    heads.check(heads.weigh(heads.scores() * 0.25), quarter);
  }
}

TEST(Attention, TakesASoftmaxThatIsWrittenOut) {
  const Heads heads;
  const array scores = heads.scores() / 4,
              powers = af::exp(scores - af::tile(af::max(scores, 0), Heads::kKeys));
  heads.check(af::matmul(heads.values, powers / af::tile(af::sum(powers, 0), Heads::kKeys)), quarter);
}

TEST(Attention, TakesKeysAlongRows) {
  const Heads heads;
  const array weights = af::softmax(0.25 * af::matmulTN(heads.queries, heads.keys), 1);
  heads.check(af::matmulNT(weights, heads.values).T(), quarter);
  heads.check(af::matmulNT(heads.values, weights), quarter);
}

TEST(Attention, AddsABias) {
  const Heads heads;
  const array distance = af::range(dim4(Heads::kKeys)) - af::range(dim4(1, Heads::kQueries), 1);
  heads.check(heads.weigh(distance / 16 + heads.scores()), [](double product, dim_t key, dim_t query) {
    return product + static_cast<double>(key - query) / 16;
  });
}

TEST(Attention, MasksWholeTilesOfKeys) {
  const Heads heads;
  const array is_earlier = af::range(dim4(Heads::kKeys)) < af::range(dim4(1, Heads::kQueries), 1);
  const auto later = [](double product, dim_t key, dim_t query) { return key < query ? -INFINITY : product; };
  heads.check(heads.weigh(af::select(is_earlier, -af::Inf, heads.scores())), later);
  heads.check(heads.weigh(af::select(!is_earlier, heads.scores(), -1e9)), later);
}

TEST(Attention, GivesNanJustWhereStoredScoresDo) {
  Heads heads;
  heads.queries(3, 5, 0, 0) = af::NaN;
  heads.keys(0, 149, 0, 1) = af::NaN;
  array is_kept = af::constant(1, Heads::kKeys, Heads::kQueries, b8);
  is_kept(149, span) = 0;
  is_kept(span, 9) = 0;
  const array result = heads.weigh(af::select(is_kept, heads.scores(), -af::Inf));
  const array scores = af::select(is_kept, heads.scores(), -af::Inf);
  scores.eval();
  EXPECT_EQ(af::count<int>(af::isNaN(result(0, span, span, span))), Heads::kHeads * Heads::kTexts + 1);
  EXPECT_TRUE(af::allTrue<bool>(af::isNaN(result) == af::isNaN(heads.weigh(scores))));
}

TEST(Attention, AveragesValuesThatWouldOverflowASum) {
  Heads heads;
  heads.values = af::constant(3e38, heads.values.dims());
  EXPECT_LT(af::max<float>(af::abs(heads.weigh(heads.scores() * 1e-3) / 3e38 - 1)), 1e-5);
}

TEST(Attention, CountsAHugeValueWithATinyWeight) {
  constexpr int kKeys = 64, kQueries = 12300;
  const array is_first = af::range(dim4(1, kKeys), 1) == 0;
  const array keys = af::select(is_first, 0.0, -85.0).as(f32),
              values = af::select(is_first, 0.0, 1e36).as(f32);
  const array result = af::matmul(values, af::softmax(af::matmulTN(keys, af::constant(1, 1, kQueries)), 0));
  EXPECT_LT(af::max<float>(af::abs(result / ((kKeys - 1) * 1e36 * std::exp(-85.0)) - 1)), 1e-4);
}

TEST(Attention, KeepsItsDigitsOverManyKeys) {
  // Each score is its key's position over 10,000, so later keys keep raising the greatest.
  constexpr int kKeys = 40000, kQueries = 12300;
  const array keys = af::range(dim4(1, kKeys), 1),
              values = af::join(0, af::constant(0.1, 1, kKeys), keys / kKeys);
  const array result =
      af::matmul(values, af::softmax(af::matmulTN(keys, af::constant(1e-4, 1, kQueries)), 0));
  if (af::explain(result).find("attention") == std::string::npos)
    GTEST_SKIP() << "stored scores would take 2 GB";
  double total = 0, sum = 0;
  for (int key = 0; key < kKeys; ++key) {
    total += std::exp(key * 1e-4);
    sum += std::exp(key * 1e-4) * key / kKeys;
  }
  EXPECT_LT(af::max<float>(af::abs(result.row(0) / 0.1 - 1)), 1e-5);
  EXPECT_LT(af::max<float>(af::abs(result.row(1) / (sum / total) - 1)), 1e-5);
}

TEST(Attention, LeavesASoftmaxAlongTheOtherAxis) {
  const Heads heads;
  const array result = af::matmul(heads.values, af::softmax(heads.scores(), 1));
  EXPECT_THAT(af::explain(result), testing::Not(testing::HasSubstr("attention")));
}

}  // namespace
