// The steps of whole programs, written as users write them. Each is checked against host loops or a plainer
// form, and by its launches and stored bytes.
#include <cmath>
#include <numeric>
#include <sstream>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;
using test::Cost;
using test::to_vector;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

/// From 0 to 1.
array stored(const dim4& dims, unsigned salt = 0) {
  return (test::from_vector(dims, test::noise(dims.elements(), salt)) / 100).copy();
}

/// A step that ends with `eval` after each statement, which is slow and has nothing to fuse.
using Finish = void(const array&);
void at_once(const array& value) { value.eval(); }
void lazily(const array& /*value*/) {}

class LatticeBoltzmann : public testing::Test {
 protected:
  void step(array& f, Finish finish) const {
    const array density = af::sum(f, 2);
    const array ux = af::sum(f * ex_, 2) / density, uy = af::sum(f * ey_, 2) / density;
    for (const array& moment : {density, ux, uy}) finish(moment);
    const array along = 3 * (ex_ * ux + ey_ * uy);
    const array rest = weight_ * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
    f = af::select(solid_, f(span, span, opposite_), f + 0.9 * (rest - f));
    for (int q = 0; q < 9; ++q) {
      finish(f);
      f(span, span, q) = af::shift(f(span, span, q), static_cast<int>(kX[q]), static_cast<int>(kY[q]));
    }
  }

  static inline const std::vector<float> kX{0, 1, 0, -1, 0, 1, -1, -1, 1}, kY{0, 0, 1, 0, -1, 1, 1, -1, -1};
  const array ex_ = test::from_vector(dim4(1, 1, 9), kX), ey_ = test::from_vector(dim4(1, 1, 9), kY);
  const array weight_ = (test::from_vector<float>(dim4(1, 1, 9), {16, 4, 4, 4, 4, 1, 1, 1, 1}) / 36).copy();
  const array opposite_{0, 3, 4, 1, 2, 7, 8, 5, 6}, solid_ = (stored(dim4(70, 45), 2) < 0.05).copy();
  const array start_ = (weight_ * (1 + 0.1 * stored(dim4(70, 45, 9), 1))).copy();
};

TEST_F(LatticeBoltzmann, AStepTakesAtMostTwoLaunches) {
  array f = start_, expected = start_;
  for (int turn = 0; turn < 2; ++turn) {
    step(expected, at_once);
    const Cost cost;
    step(f, lazily);
    f.eval();
    EXPECT_LE(cost.launches(), 2);
    EXPECT_LE(cost.bytes_stored(), 2 * f.bytes());
  }
  EXPECT_THAT(to_vector<float>(f), Pointwise(FloatNear(1e-6), to_vector<float>(expected)));
}

TEST_F(LatticeBoltzmann, StreamingJoinsTheNextCollision) {
  constexpr int kSteps = 20;
  array f = start_, expected = start_;
  for (int turn = 0; turn < kSteps; ++turn) step(expected, at_once);
  const Cost cost;
  for (int turn = 0; turn < kSteps; ++turn) step(f, lazily);
  f.eval();
  EXPECT_LE(cost.launches(), kSteps + 1);
  EXPECT_LE(cost.bytes_stored(), 1.25 * kSteps * f.bytes());
  EXPECT_THAT(to_vector<float>(f), Pointwise(FloatNear(1e-5), to_vector<float>(expected)));
}

/// The electric field's three components, and then the magnetic one's.
void maxwell_step(std::vector<array>& fields, Finish finish) {
  const auto& [ex, ey, ez, hx, hy, hz] =
      std::tie(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
  const seq lo(0, af::end - 1), hi(1, af::end);
  hx(span, lo, lo) -= 0.5 * (ez(span, hi, lo) - ez(span, lo, lo) - ey(span, lo, hi) + ey(span, lo, lo));
  hy(lo, span, lo) -= 0.5 * (ex(lo, span, hi) - ex(lo, span, lo) - ez(hi, span, lo) + ez(lo, span, lo));
  hz(lo, lo, span) -= 0.5 * (ey(hi, lo, span) - ey(lo, lo, span) - ex(lo, hi, span) + ex(lo, lo, span));
  for (const array& field : fields) finish(field);
  ex(span, hi, hi) += 0.5 * (hz(span, hi, hi) - hz(span, lo, hi) - hy(span, hi, hi) + hy(span, hi, lo));
  ey(hi, span, hi) += 0.5 * (hx(hi, span, hi) - hx(hi, span, lo) - hz(hi, span, hi) + hz(lo, span, hi));
  ez(hi, hi, span) += 0.5 * (hy(hi, hi, span) - hy(lo, hi, span) - hx(hi, hi, span) + hx(hi, lo, span));
  for (const array& field : fields) finish(field);
}

TEST(Maxwell, AStepTakesTwoLaunches) {
  for (const int steps : {1, 40}) {
    std::vector<array> fields(6);
    for (unsigned field = 0; field < 6; ++field) fields[field] = stored(dim4(37, 20, 18), field);
    std::vector<array> expected = fields;
    for (int turn = 0; turn < steps; ++turn) maxwell_step(expected, at_once);
    const Cost cost;
    for (int turn = 0; turn < steps; ++turn) maxwell_step(fields, lazily);
    af::eval(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
    EXPECT_LE(cost.launches(), 2 * steps);
    EXPECT_LE(cost.bytes_stored(), fields[0].bytes() * 6 * steps);
    for (int field = 0; field < 6; ++field)
      EXPECT_EQ(to_vector<float>(fields[field]), to_vector<float>(expected[field]));
  }
}

TEST(Kalman, AStepOnABatchOfSmallMatricesTakesAtMostThreeLaunches) {
  constexpr int kFilters = 300, kSteps = 4;
  const array motion = (af::identity(4, 4) + 0.1 * stored(dim4(4, 4))).copy(), sensor = stored(dim4(2, 4), 1);
  const array seen = stored(dim4(2, 1, kFilters, kSteps), 2);
  const auto step = [&](array& x, array& p, const array& reading) {
    x = af::matmul(motion, x);
    p = af::matmulNT(af::matmul(motion, p), motion) + 0.01 * af::identity(4, 4);
    const array cross = af::matmulNT(p, sensor);
    const array gain = af::matmul(cross, af::inverse(af::matmul(sensor, cross) + 0.1 * af::identity(2, 2)));
    x += af::matmul(gain, reading - af::matmul(sensor, x));
    p -= af::matmulNT(gain, cross);
  };
  array x = stored(dim4(4, 1, kFilters), 3),
        p = (af::identity(4, 4) * (1 + stored(dim4(1, 1, kFilters), 4))).copy();
  // One filter alone goes through BLAS and LAPACK.
  array one_x = x.slice(77), one_p = p.slice(77);
  for (int turn = 0; turn < kSteps; ++turn) {
    step(one_x, one_p, seen(span, span, 77, turn));
    af::eval(one_x, one_p);
    const Cost cost;
    step(x, p, seen(span, span, span, turn));
    af::eval(x, p);
    EXPECT_LE(cost.launches(), 3);
    EXPECT_LE(cost.bytes_stored(), 4 * p.bytes());
  }
  EXPECT_THAT(to_vector<float>(x.slice(77)), Pointwise(FloatNear(1e-4), to_vector<float>(one_x)));
  EXPECT_THAT(to_vector<float>(p.slice(77)), Pointwise(FloatNear(1e-4), to_vector<float>(one_p)));
}

/// Lorenz's ring of variables, by Runge and Kutta's method.
template <typename Value>
void advance_ring(std::vector<Value>& x) {
  const std::size_t n = x.size();
  const auto slopes_after = [&](float time, const std::vector<Value>& slopes) {
    std::vector<Value> y, result;
    for (std::size_t i = 0; i < n; ++i) y.push_back(x[i] + time * slopes[i]);
    for (std::size_t i = 0; i < n; ++i)
      result.push_back((y[(i + 1) % n] - y[(i + n - 2) % n]) * y[(i + n - 1) % n] - y[i]);
    return result;
  };
  const std::vector<Value> a = slopes_after(0, x), b = slopes_after(0.05F, a), c = slopes_after(0.05F, b),
                           d = slopes_after(0.1F, c);
  for (std::size_t i = 0; i < n; ++i) x[i] += 0.1F / 6 * (a[i] + 2.F * b[i] + 2.F * c[i] + d[i]);
}

TEST(Recurrence, OfManyVariablesStoresOnlyThoseAndSeldom) {
  constexpr int kVariables = 7, kSteps = 12, kCount = 300;
  std::vector<array> x;
  std::vector<float> last(kVariables);
  for (unsigned i = 0; i < kVariables; ++i)
    last[i] = to_vector<float>(x.emplace_back(stored(kCount, i))).back();
  const Cost cost;
  for (int step = 0; step < kSteps; ++step) {
    advance_ring(x);
    advance_ring(last);
  }
  EXPECT_NEAR(to_vector<float>(x[0]).back(), last[0], 1e-6);
  EXPECT_LE(cost.launches(), kSteps / 2);
  EXPECT_LE(cost.bytes_stored(), sizeof(float) * kCount * kVariables * kSteps / 2);
}

TEST(Recurrence, WhoseSecondVariableOnlyReadsTheFirstKeepsItsBits) {
  const array shocks = stored(dim4(1001, 30), 1);
  const auto paths = [&](Finish finish) {
    array variance = stored(dim4(1001), 2), price = variance + 1;
    for (int step = 0; step < 30; ++step) {
      const array spread = af::sqrt(variance) * shocks.col(step);
      price += price * spread;
      variance = 0.5 * variance + spread;
      finish(price);
    }
    af::eval(price, variance);
    return to_vector<float>(af::join(0, price, variance));
  };
  EXPECT_EQ(paths(lazily), paths(at_once));
}

TEST(Recurrence, AlongAShortDimensionTakesSeveralStepsInAKernel) {
  const array start = stored(dim4(5, 1500)), mixing = stored(dim4(5, 5), 1) / 5;
  const auto run = [&](Finish finish) {
    array x = start;
    for (int step = 0; step < 12; ++step) {
      x += 0.1 * (af::shift(x, 1) * af::matmul(mixing, x) - af::mean(x, 0));
      finish(x);
    }
    return to_vector<float>(x);
  };
  const std::vector<float> expected = run(at_once);
  const Cost cost;
  EXPECT_THAT(run(lazily), Pointwise(FloatNear(1e-5), expected));
  EXPECT_LE(cost.launches(), 4);
}

TEST(Pairs, AGpuComputesACheapTableInEachTurnOfALoopAndACostlyOneOnce) {
  const array a = stored(600), b = stored(dim4(1, 600), 1);
  const auto bytes_stored_with = [&](const array& table) {
    const Cost cost;
    array v = a;
    for (int step = 0; step < 8; ++step) v = af::mean(table * v, 0).T();
    v.eval();
    return cost.bytes_stored();
  };
  constexpr std::size_t kTableBytes = sizeof(float) * 600 * 600;
  // A CPU may as well read it from its cache.
  if (af::getActiveBackend() != AF_BACKEND_CPU) {
    EXPECT_LT(bytes_stored_with(af::abs(a - b)), kTableBytes);
  }
  EXPECT_GT(bytes_stored_with(af::log(2 + af::sin(a - b) * af::exp(a * b))), kTableBytes);
}

TEST(SmallInverses, PivotAndReportASingularMatrix) {
  for (const af::dtype type : {f32, c64})
    for (const int size : {1, 2, 3, 4}) {
      // The large elements lie off the diagonal, which starts with a zero.
      array a = (stored(dim4(size, size, 20)) + 5 * af::flip(af::identity(size, size), 0)).as(type);
      if (size > 1) a(0, 0, span) = 0;
      EXPECT_LT(af::max<double>(af::abs(af::matmul(a, af::inverse(a)) - af::identity(size, size))), 1e-6);
      a(span, 0, 13) = 0;
      EXPECT_TRUE(test::fails_with(AF_ERR_RUNTIME, "13", [&] { af::inverse(a); }));
    }
}

TEST(Relaxation, WritesItsStateInThePassThatMeasuresItsChange) {
  for (const dim4& dims : {dim4(1028, 1025), dim4(301, 59, 61)}) {
    const array start = af::floor(stored(dims) * 8).copy();
    const auto run = [&](Finish finish, std::vector<double>& changes) {
      array u = start, total = start;
      for (int step = 0; step < 3; ++step) {
        const array before = u;
        u = af::max(af::shift(u, 1), af::shift(u, 0, -1)) - step;
        total += before;
        finish(u);
        changes.push_back(af::max<double>(af::abs(u - before)));
        total *= 2;
        finish(total);
        changes.push_back(af::sum<double>(total));
      }
      return to_vector<float>(u + total);
    };
    std::vector<double> expected_changes, changes;
    const std::vector<float> expected = run(at_once, expected_changes);
    const Cost cost;
    EXPECT_TRUE(run(lazily, changes) == expected) << dims;
    EXPECT_EQ(changes, expected_changes);
    // Each of the six reductions also has small kernels that combine its parts.
    if (af::getActiveBackend() != AF_BACKEND_CPU) {
      EXPECT_LE(cost.launches(), 3 * (dims.ndims() + 2) + 1) << dims;
    }
  }
}

TEST(Relaxation, AnArrayThatNeedsAReductionIsNotWrittenInItsSweep) {
  const array a = af::floor(stored(dim4(512, 2048)) * 8).copy();
  const array lowered = a - af::max(a, 0), squares = af::sum(a * a, 0);
  af::eval(lowered, squares);
  std::vector<float> expected = to_vector<float>(a), expected_squares;
  for (auto column = expected.begin(); column != expected.end(); column += 512) {
    expected_squares.push_back(std::inner_product(column, column + 512, column, 0.F));
    const float largest = *std::max_element(column, column + 512);
    std::transform(column, column + 512, column, [&](float value) { return value - largest; });
  }
  EXPECT_TRUE(to_vector<float>(lowered) == expected);
  EXPECT_EQ(to_vector<float>(squares), expected_squares);
}

TEST(Interior, IsUpdatedWithOneWriteOfTheArray) {
  constexpr int kRows = 50, kColumns = 31;
  array u = test::from_vector(dim4(kRows, kColumns), test::noise(dim_t{kRows} * kColumns));
  const std::vector<float> before = to_vector<float>(u);
  const seq inner(1, af::end - 1);
  const Cost cost;
  u(inner, inner) = u(seq(0, af::end - 2), inner) + u(seq(2, af::end), inner) +
                    u(inner, seq(0, af::end - 2)) + u(inner, seq(2, af::end));
  u.row(0) = 7;
  u.col(af::end) = u.col(af::end - 1);
  u.eval();
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(cost.bytes_stored(), u.bytes());
  const std::vector<float> after = to_vector<float>(u);
  for (int at = 0; at < kRows * kColumns; ++at) {
    const int row = at % kRows, from = at / kRows == kColumns - 1 ? at - kRows : at;
    const bool is_border = row == kRows - 1 || from < kRows;
    const auto around = [&] {
      return before[from - 1] + before[from + 1] + before[from - kRows] + before[from + kRows];
    };
    ASSERT_EQ(after[at], row == 0 ? 7 : is_border ? before[from] : around()) << at;
  }
}

TEST(ScatterAdd, StoresNothingAsLargeAsItsTerms) {
  constexpr int kTerms = 500000, kBins = 300;
  const std::vector<float> terms = test::noise(kTerms), places = test::noise(kTerms, 1);
  const array values = test::from_vector(terms), indices = (test::from_vector(places).as(s32) * 3).copy();
  array bins = af::constant(1, kBins);
  const Cost cost;
  af::scatter(bins, indices, values, 0, AF_BINARY_ADD);
  bins.eval();
  EXPECT_LE(cost.launches(), 5);
  EXPECT_LT(cost.bytes_stored(), values.bytes() / 10) << "a sort would store all terms and places";
  std::vector<float> expected(kBins, 1);
  for (int term = 0; term < kTerms; ++term) expected[3 * static_cast<int>(places[term])] += terms[term];
  EXPECT_EQ(to_vector<float>(bins), expected);
}

TEST(ScatterAdd, KeepsEachPlacesDigitsAndItsInfinities) {
  constexpr float kInf = std::numeric_limits<float>::infinity();
  const array places{0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
  const array terms{1e30F, 0.25F * 1e25F, -1e30F, 1e-30F, 2e-30F, kInf, 1.F, kInf, -kInf, std::nanf(""), 1.F};
  // With many more places than terms, only those that are named are touched.
  for (const int count : {5, 1000}) {
    array bins = af::constant(0, count);
    af::scatter(bins, places, terms, 0, AF_BINARY_ADD);
    EXPECT_THAT(to_vector<float>(bins(seq(5))), ElementsAre(0.25F * 1e25F, testing::FloatEq(3e-30F), kInf,
                                                            testing::IsNan(), testing::IsNan()));
    EXPECT_EQ(af::count<int>(bins), 5);
  }
  array one = af::constant(0, 1, f64), tiny = af::constant(0x1p-60, 1 << 20, f64);
  tiny(0) = 1;
  af::scatter(one, af::constant(0, 1 << 20, s32), tiny, 0, AF_BINARY_ADD);
  EXPECT_DOUBLE_EQ(one.scalar<double>(), 1 + 0x1p-40);
}

TEST(ScatterAdd, IsExactForTermsOfEveryExponent) {
  std::vector<float> terms;
  std::vector<int> places;
  for (int exponent = -149; exponent < 127; ++exponent)
    for (const float factor : {1.0F, -2.0F, 1.0F, 1.0F}) {
      terms.push_back(std::ldexp(factor, exponent));
      places.push_back(exponent + 149);
    }
  array sums = af::constant(0, places.back() + 1);
  af::scatter(sums, test::from_vector(places), test::from_vector(terms), 0, AF_BINARY_ADD);
  const std::vector<float> found = to_vector<float>(sums);
  for (int place = 0; place <= places.back(); ++place)
    EXPECT_EQ(found[place], std::ldexp(1.0F, place - 149)) << place;
}

TEST(ScatterAdd, AddsEachOfManyTermsOnce) {
  constexpr int kBins = 37;
  for (const int count : {32767, 70001, 300007}) {
    const array number = af::range(dim4(count), 0, s32), places = (number * 7 % kBins).copy();
    std::vector<double> expected(kBins);
    for (int term = 0; term < count; ++term) expected[term * 7 % kBins] += term % 1000 - 300;
    for (const af::dtype type : {f32, f64, s32, s64}) {
      array bins = af::constant(0, kBins, type);
      af::scatter(bins, places, (number % 1000 - 300).as(type), 0, AF_BINARY_ADD);
      EXPECT_EQ(to_vector<double>(bins.as(f64)), expected) << count << " terms of type " << type;
    }
  }
}

TEST(Rewrite, EqualSlicesOfAStoredArrayAreOneInput) {
  const array u = stored(dim4(40, 50));
  const seq inner(1, af::end - 1);
  const array square = u(inner, inner) * u(inner, inner), mixed = u(inner, inner) * u(inner, seq(48));
  EXPECT_THAT(af::explain(square), testing::Not(HasSubstr("input2")));
  EXPECT_THAT(af::explain(mixed), HasSubstr("input2"));
  const array part = u(inner, inner).copy();
  EXPECT_EQ(to_vector<float>(square), to_vector<float>(part * part));
}

TEST(Pairs, PointsInColumnsGiveTheirDistancesAndForces) {
  for (const int length : {2, 3, 8, 33}) {
    const dim_t count = 131;
    const std::vector<float> values = test::noise(length * count);
    std::vector<float> distances(count * count), forces(length * count);
    for (dim_t pair = 0; pair < count * count; ++pair)
      for (int k = 0; k < length; ++k) {
        const float gap = values[pair % count * length + k] - values[pair / count * length + k];
        distances[pair] += gap * gap;
        forces[pair / count * length + k] += gap;
      }
    const array points = test::from_vector(dim4(length, count), values);
    const auto gaps = [&] { return points - af::moddims(points, length, 1, count); };
    const array squares = af::sum(gaps() * gaps(), 0), pulls = af::sum(gaps(), 1);
    const Cost cost;
    af::eval(squares, pulls);
    EXPECT_LT(cost.bytes_stored(), 2 * squares.bytes() + 8 * points.bytes()) << length;
    EXPECT_EQ(to_vector<float>(squares), distances) << length;
    EXPECT_EQ(to_vector<float>(pulls), forces) << length;
  }
}

/// A CPU's lanes then run over several columns, or take a column each.
TEST(Pairs, TheCoordinatesOfAForceShareEachPairsDistance) {
  constexpr dim_t kPoints = 701;
  const std::vector<float> places = test::noise(3 * kPoints);
  const array x = test::from_vector(dim4(3, kPoints), places), apart = af::moddims(x, 3, 1, kPoints) - x;
  const array force = af::sum(apart * af::floor(af::sqrt(af::sum(apart * apart, 0))), 2);
  std::vector<float> expected(places.size());
  for (dim_t i = 0; i < kPoints; ++i)
    for (dim_t j = 0; j < kPoints; ++j) {
      const auto along = [&](dim_t k) { return places[3 * j + k] - places[3 * i + k]; };
      const float distance =
          std::floor(std::sqrt(along(0) * along(0) + along(1) * along(1) + along(2) * along(2)));
      for (dim_t k = 0; k < 3; ++k) expected[3 * i + k] += along(k) * distance;
    }
  const Cost cost;
  EXPECT_EQ(to_vector<float>(force), expected);
  EXPECT_LT(cost.bytes_stored(), sizeof(float) * kPoints * kPoints / 4);
}

TEST(ShortColumns, BroadcastShiftAndNormaliseAsOnTheHost) {
  for (const auto& [length, type] : {std::pair(2, f32), {3, f64}, {5, c32}, {7, s16}, {13, f32}, {19, s32}}) {
    const dim_t count = 53;
    const std::vector<float> values = test::noise(length * count), weights = test::noise(count, 1);
    std::vector<double> mixed, centred;
    for (dim_t at = 0; at < length * count; ++at) {
      const dim_t row = at % length, first = at - row;
      const double total = std::accumulate(&values[first], &values[first] + length, 0.0);
      mixed.push_back(values[at] * weights[at / length] + values[row] - values[first + (row + 1) % length]);
      centred.push_back(length * values[at] - total);
    }
    const array x = test::from_vector(dim4(length, count), values).as(type).copy();
    const array w = test::from_vector(dim4(1, count), weights).as(type).copy();
    const auto real_parts = [](const array& result) { return test::to_doubles(af::real(result.copy())); };
    EXPECT_EQ(real_parts(x * w + x.col(0).copy() - af::shift(x, -1)), mixed) << length;
    EXPECT_EQ(real_parts(length * x - af::sum(x, 0)), centred) << length;
  }
}

/// A CPU takes several at once, and the last few twice.
TEST(ShortColumns, ManyAreEachReducedAndRewritten) {
  for (const dim4& dims : {dim4(37, 301), dim4(64, 259), dim4(201, 19, 15)}) {
    const std::vector<float> values = test::noise(dims.elements());
    std::vector<float> totals, gaps;
    for (auto column = values.begin(); column != values.end(); column += dims[0]) {
      totals.push_back(std::accumulate(column, column + dims[0], 0.0F));
      const float largest = *std::max_element(column, column + dims[0]);
      for (dim_t row = 0; row < dims[0]; ++row) gaps.push_back((largest - column[row]) * totals.back());
    }
    const array x = test::from_vector(dims, values);
    EXPECT_EQ(to_vector<float>(af::sum(x, 0)), totals) << dims;
    EXPECT_EQ(to_vector<float>((af::max(x, 0) - x) * af::sum(x, 0)), gaps) << dims;
  }
}

/// As the step of k-means that moves the centres.
TEST(ShortColumns, WeightedSumsOfPointsAgreeWithTheHost) {
  for (const auto& [length, groups] : {std::pair(2, 7), {3, 37}, {17, 16}}) {
    const dim_t count = 1201;
    const std::vector<float> values = test::noise(length * count), weights = test::noise(groups * count, 1);
    std::vector<float> totals(length * groups);
    for (dim_t point = 0; point < count; ++point)
      for (int at = 0; at < length * groups; ++at)
        totals[at] += values[point * length + at % length] * weights[point * groups + at / length];
    const array points = test::from_vector(dim4(length, 1, count), values);
    const array shares = test::from_vector(dim4(1, groups, count), weights);
    EXPECT_EQ(to_vector<float>(af::sum(points * shares, 2)), totals) << length;
  }
}

TEST(Rewrite, AProductWithAVectorIsOnePassThatStoresNoMatrix) {
  const dim4 dims(301, 257);
  const std::vector<float> elements = test::noise(dims.elements()), right = test::noise(257, 1),
                           left = test::noise(301, 2);
  const array a = test::from_vector(dims, elements), x = test::from_vector(dim4(257), right),
              y = test::from_vector(dim4(301), left);
  std::vector<float> down(301), across(257);
  for (dim_t j = 0; j < 257; ++j)
    for (dim_t i = 0; i < 301; ++i) {
      down[i] += (elements[i + 301 * j] + 1) * right[j];
      across[j] += (elements[i + 301 * j] + 1) * left[i];
    }
  const Cost cost;
  EXPECT_EQ(to_vector<float>(af::matmul(a + 1, x)), down);
  EXPECT_EQ(to_vector<float>(af::matmulTN(a + 1, y)), across);
  EXPECT_EQ(to_vector<float>(af::matmul(y.T(), a + 1)), across);
  EXPECT_LT(cost.bytes_stored(), a.bytes() / 2);
  EXPECT_THAT(af::explain(af::matmul(a, af::tile(x, 1, 1, 50))), HasSubstr("call"));
  EXPECT_THAT(af::explain(a - af::matmulNT(y, x)), testing::StartsWith("1 kernel"));
}

TEST(Momentum, IsStoredInEachStepAndNotMadeAgainFromAllEarlierProducts) {
  const array a = stored(dim4(40, 40));
  array w = a, velocity = a;
  for (int step = 0; step < 6; ++step) {
    velocity = 0.5 * velocity + af::matmul(w, a);
    w = w - velocity;
  }
  std::istringstream lines(af::explain(w));
  int reads = 0;
  for (std::string line; std::getline(lines, line);) {
    reads = line.starts_with("kernel") ? 0 : reads + (line.starts_with("  reads") ? 1 : 0);
    EXPECT_LE(reads, 4) << af::explain(w);
  }
}

TEST(Rewrite, SumsAlongNeighbouringDimensionsAreOneReduction) {
  const dim_t rows = 29, columns = 27, planes = 401;
  const std::vector<float> values = test::noise(rows * columns * planes), gains = test::noise(planes, 1);
  std::vector<float> totals(planes), largest(planes);
  for (dim_t i = 0; i < std::ssize(values); ++i) {
    const dim_t plane = i / (rows * columns);
    totals[plane] += values[i] * gains[plane];
    largest[plane] = std::max(largest[plane], values[i] + static_cast<float>(i % rows));
  }
  const array x = test::from_vector(dim4(rows, columns, planes), values);
  const array sums = af::sum(af::sum(x * test::from_vector(dim4(1, 1, planes), gains), 1), 0);
  EXPECT_THAT(af::explain(sums), testing::StartsWith("1 kernel"));
  EXPECT_EQ(to_vector<float>(sums), totals);
  // These terms differ along the two dimensions.
  EXPECT_EQ(to_vector<float>(af::max(af::max(x + af::range(dim4(rows)), 0), 1)), largest);
}

TEST(Rewrite, ASmallProductFusesAndALargeOneIsACall) {
  const array points = stored(dim4(2000, 3)), turn = stored(dim4(3, 3)), large = stored(dim4(40, 40));
  EXPECT_THAT(af::explain(af::matmul(points * 2, turn) + 1), testing::StartsWith("1 kernel"));
  EXPECT_THAT(af::explain(af::matmul(large, large)), HasSubstr("call to matmul"));
}

TEST(Rewrite, ACallReadsATransposeOrASliceWhereItLies) {
  const array a = stored(dim4(40, 50));
  const Cost cost;
  af::flat(af::matmul(a.T(), a.cols(3, 30))).eval();
  EXPECT_EQ(cost.launches(), 0);
}

TEST(Rewrite, AnArrayWhoseSlicesAreAllReplacedIsNotComputed) {
  array planes = af::exp(stored(dim4(30, 20, 3))) + 1;
  const array plane = stored(dim4(30, 20));
  for (int number = 0; number < 3; ++number) planes(span, span, number) = plane + number;
  EXPECT_THAT(af::explain(planes), testing::Not(HasSubstr("[30 20 3 1], 7200 bytes\n  ")));
  EXPECT_EQ(to_vector<float>(planes.slice(2)), to_vector<float>(plane + 2));
}

TEST(Rewrite, ReadingBackAPartRunsNoOtherUpdate) {
  array planes = af::exp(stored(dim4(30, 20, 3))) + 1;
  planes(span, span, 0) = 5;
  planes(span, span, 1) = 6;
  const Cost cost;
  EXPECT_THAT(to_vector<float>(planes.slice(0)), Each(5));
  EXPECT_EQ(cost.bytes_stored(), planes.bytes() / 3);
}

TEST(Rewrite, WhatOthersHoldIsCopiedBeforeItIsOverwritten) {
  const array original = af::constant(1, 1000).copy();
  array changed = original;
  changed(500) = 2;
  const Cost cost;
  changed(501) = 3;
  EXPECT_EQ(cost.bytes_stored(), sizeof(float));
  EXPECT_EQ(af::sum<float>(original), 1000);
  EXPECT_EQ(af::sum<float>(changed), 1003);
}

}  // namespace
