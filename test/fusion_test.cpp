// Fusion is behaviour: these count launches, stored bytes and kernels, and never time.
#include <numeric>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using test::Cost;
using test::to_vector;
using testing::Each;
using testing::HasSubstr;

array stored(const dim4& dims, unsigned salt = 0) {
  return test::from_vector(dims, test::noise(dims.elements(), salt));
}

Cost cost_of_evaluating(const array& result) {
  const Cost cost;
  result.eval();
  return cost;
}

TEST(Fusion, NothingRunsBeforeTheResultIsNeeded) {
  const Cost cost;
  const array result = af::sum(af::exp(stored(100)) + af::shift(af::randu(100), 1));
  EXPECT_EQ(cost.launches(), 0);
}

TEST(Fusion, ViewsRandomNumbersAndBroadcastsJoinTheirConsumer) {
  const array x = stored(dim4(40, 30));
  const array result =
      af::shift(x, 1, -2) * x.row(3) + af::flip(x * 2, 0) - af::randu(40, 30) + af::tile(x.col(0), 1, 30);
  const Cost cost = cost_of_evaluating(result);
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(cost.bytes_stored(), result.bytes());
}

TEST(Fusion, ProducersJoinAReduction) {
  const array x = stored(dim4(500, 30));
  for (const int dim : {0, 1}) {
    const array result = af::sqrt(af::sum(af::shift(x, 1) * af::randu(500, 30) * x.col(2), dim));
    const Cost cost = cost_of_evaluating(result);
    EXPECT_EQ(cost.launches(), 1);
    EXPECT_EQ(cost.bytes_stored(), result.bytes());
  }
}

TEST(Fusion, SiblingsShareAKernel) {
  const array x = stored(dim4(500, 30));
  const array first = af::exp(x), second = first + x, least = af::min(x, 0), most = af::max(x, 0);
  const Cost cost;
  af::eval(first, second);
  af::eval(least, most);
  EXPECT_EQ(cost.launches(), 2);
}

TEST(Fusion, AValueAndItsPositionComeFromOnePass) {
  array value, position;
  af::max(value, position, stored(dim4(500, 30)), 0);
  const Cost cost;
  position.eval();
  value.eval();
  EXPECT_EQ(cost.launches(), 1);
}

TEST(Fusion, SoftmaxStoresOnlyItsResult) {
  const array x = stored(dim4(1000, 50));
  const auto softmax = [&] {
    const array e = af::exp(x - af::max(x, 0));
    return e / af::sum(e, 0);
  };
  const array result = softmax();
  const Cost cost = cost_of_evaluating(result);
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(cost.bytes_stored(), result.bytes());
  EXPECT_THAT(to_vector<float>(af::sum(result, 0)), Each(testing::FloatNear(1, 1e-5F)));
}

TEST(Fusion, NearestCentreStoresOnlyItsLabels) {
  const array points = stored(dim4(1 << 15, 1, 16), 1), centres = stored(dim4(1, 64, 16), 2);
  const array offset = points - centres;
  array nearest, label;
  af::min(nearest, label, af::sum(offset * offset, 2), 1);
  const Cost cost = cost_of_evaluating(label);
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_EQ(cost.bytes_stored(), label.bytes() + nearest.bytes());
}

TEST(Fusion, PairwiseForcesAreNeverStored) {
  const array x = stored(2048);
  const array dx = x.T() - x;
  const array pull = af::rsqrt(dx * dx + 0.01F);
  const array first = af::sum(dx * pull, 1), second = af::sum(pull, 1);
  const Cost cost;
  first.eval();
  second.eval();
  af::sync();
  EXPECT_LT(cost.bytes_stored(), pull.bytes() / 10);
}

TEST(Fusion, AnExpensiveProducerIsNotRecomputedAtEachOffset) {
  const array x = stored(dim4(64, 64));
  const array slow = af::sin(af::exp(x / 100));
  EXPECT_EQ(
      cost_of_evaluating(af::shift(slow, 1) + af::shift(slow, -1) + af::shift(slow, 0, 1) + slow).launches(),
      2);
  const array cheap = x + 1;
  EXPECT_EQ(cost_of_evaluating(af::shift(cheap, 1) + af::shift(cheap, -1) + cheap).launches(), 1);
}

TEST(Fusion, ANamedValueIsStoredOnItsSecondUse) {
  const array named = af::exp(stored(100) / 100);
  (named + 1).eval();
  EXPECT_THAT(af::explain(named), HasSubstr("1 kernel"));
  (named + 2).eval();
  EXPECT_THAT(af::explain(named), HasSubstr("stored"));
}

TEST(Fusion, ALargeValueIsStoredOnceRepeatingItHasCostAsMuch) {
  const array x = stored(300000), cheap = (x + 1) * x - 2,
              wide = x + stored(300000) + stored(300000) + stored(300000);
  const auto uses_until_stored = [](const array& value) {
    int uses = 0;
    for (; uses < 100 && af::explain(value).starts_with("1 kernel"); ++uses) af::sum(value).eval();
    return uses;
  };
  EXPECT_EQ(uses_until_stored(wide), 2);
  // A GPU does twice as much arithmetic in the time of a store.
  const int most = af::getActiveBackend() == AF_BACKEND_CPU ? 20 : 40;
  EXPECT_THAT(uses_until_stored(cheap), testing::AllOf(testing::Gt(4), testing::Lt(most)));
}

TEST(Fusion, TheFirstValueOfADeclaredArrayIsNoLoopState) {
  const array x = stored(1000);
  array term, state = x;
  term = af::exp(x);
  state = af::exp(x);
  af::sum(term * state).eval();
  EXPECT_THAT(af::explain(term), HasSubstr("1 kernel"));
  EXPECT_THAT(af::explain(state), HasSubstr("stored"));
}

TEST(Fusion, SyncRunsLiveReductionsButNotElementwiseWork) {
  const array x = stored(100);
  const array total = af::sum(x), doubled = x * 2;
  af::sync();
  EXPECT_THAT(af::explain(total), HasSubstr("stored"));
  EXPECT_THAT(af::explain(doubled), HasSubstr("1 kernel"));
}

TEST(Fusion, AssigningToASliceCostsTheSlice) {
  array matrix = stored(dim4(100, 100));
  const Cost cost;
  matrix.col(3) = 1;
  matrix.col(4) += 2;
  EXPECT_LE(cost.bytes_stored(), 3 * matrix.col(0).bytes());
}

TEST(Explain, ListsWhatEachKernelReadsAndWritesAndRunsNothing) {
  const array x = stored(dim4(40, 30));
  const Cost cost;
  EXPECT_EQ(af::explain(x - af::shift(x, 1)),
            "1 kernel\n"
            "kernel 1: one result per lane\n"
            "  reads  input1   f32 [40 30 1 1], 4800 bytes\n"
            "  writes result   f32 [40 30 1 1], 4800 bytes\n");
  const array long_column = stored(100000);
  EXPECT_THAT(af::explain(af::sum(long_column)),
              testing::AllOf(HasSubstr("2 kernels"), HasSubstr("writes temp1"), HasSubstr("reads  temp1")));
  EXPECT_EQ(cost.launches(), 0);
}

TEST(Kernels, ScalarsAndSizesAreArguments) {
  const Cost cost;
  for (int turn = 0; turn < 20; ++turn) {
    const array x = stored(2000 + 7 * turn);
    EXPECT_EQ(to_vector<float>((x + turn) * 3 - x).back(),
              (test::noise(x.elements()).back() + turn) * 3 - test::noise(x.elements()).back());
  }
  EXPECT_LE(cost.new_kernels(), 2) << "one for sizes that fill whole vectors, and one for the others";
}

TEST(Kernels, OffsetsThatVaryBecomeArguments) {
  const array x = af::range(dim4(400), 0, s32).copy();
  const Cost cost;
  for (int amount = 1; amount <= 40; ++amount)
    EXPECT_EQ(to_vector<int>(af::shift(x, amount) * 5)[100], 5 * (100 - amount));
  EXPECT_LE(cost.new_kernels(), 4);
}

TEST(Kernels, ALongLoopSettlesOnAFew) {
  array x = stored(50).as(s32).copy();
  const std::vector<int> start = to_vector<int>(x);
  const Cost cost;
  for (int turn = 0; turn < 3000; ++turn) x = (x ^ 0) + 2 - 1;
  EXPECT_EQ(to_vector<int>(x).front(), start.front() + 3000);
  EXPECT_LE(cost.new_kernels(), 3);
  EXPECT_LT(cost.launches(), 200);
}

TEST(Kernels, ALoopThatReadsEachTurnDoesNotRedoItsHistory) {
  array x = af::constant(0, 100);
  const array step = af::constant(1, 100).copy();
  const Cost cost;
  for (int turn = 1; turn <= 200; ++turn) {
    x = af::sqrt(x * x) + step;
    EXPECT_EQ(af::max<float>(x), turn);
  }
  EXPECT_LE(cost.new_kernels(), 8);
}

TEST(Kernels, AStencilLoopRunsAtMostOneKernelForEachStep) {
  array u = stored(dim4(64, 48));
  const double before = af::sum<double>(u);
  const Cost cost;
  for (int step = 0; step < 100; ++step)
    u += 0.2F * (af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1) - 4 * u);
  u.eval();
  // The GPU skeleton takes two steps at once, and one where the loop is cut.
  const bool is_cpu = af::getActiveBackend() == AF_BACKEND_CPU;
  EXPECT_LE(cost.launches(), is_cpu ? 100 : 54);
  EXPECT_LE(cost.new_kernels(), is_cpu ? 1 : 2);
  EXPECT_NEAR(af::sum<double>(u), before, before * 1e-5);
}

TEST(LargeGraphs, ThousandsOfInputsAddUpInAChainAndInATree) {
  std::vector<array> terms(5000);
  for (array& term : terms) term = array{1.F, 1.F};
  EXPECT_THAT(to_vector<float>(std::accumulate(terms.begin() + 1, terms.end(), terms.front())), Each(5000));
  for (std::size_t count = terms.size(); count > 1; count = (count + 1) / 2)
    for (std::size_t i = 0; i < count / 2; ++i) terms[i] = terms[i] + terms[count - 1 - i];
  EXPECT_THAT(to_vector<float>(terms.front()), Each(5000));
}

TEST(LargeGraphs, ASharedNodeIsVisitedOnce) {
  array x{1.0, 1.0, 1.0, 1.0};
  for (int turn = 0; turn < 40; ++turn) x = x + x;
  EXPECT_THAT(to_vector<double>(af::moddims(x, 2, 2)), Each(0x1p40));
}

TEST(LargeGraphs, GrowingWithoutAssignmentIsCutToo) {
  std::vector<array> history{array{0}};
  for (int turn = 0; turn < 20000; ++turn) history.push_back(history.back() + 1);
  EXPECT_EQ(history.back().scalar<int>(), 20000);
}

}  // namespace
