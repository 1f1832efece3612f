// A program with no `eval` needs little more memory, work or compiling than one with them.
#include <pthread.h>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using test::Cost;
using test::to_vector;
using testing::Each;

size_t bytes_in_use() {
  size_t bytes = 0;
  af::deviceMemInfo(nullptr, nullptr, &bytes, nullptr);
  return bytes;
}

class Frames : public testing::Test {
 protected:
  static constexpr int kFrames = 30;

  /// The most memory in use, in frames, while `take` gets each one.
  double peak_of(const std::function<void(const array&)>& take) const {
    const size_t before = bytes_in_use();
    size_t peak = 0;
    for (int number = 0; number < kFrames; ++number) {
      const array frame = test::from_vector(dim4(1000, 500), pixels_);
      take(frame);
      peak = std::max(peak, bytes_in_use() - before);
    }
    return static_cast<double>(peak) / static_cast<double>(pixels_.size() * sizeof(float));
  }

 private:
  const std::vector<float> pixels_ = std::vector<float>(500000, 2);
};

TEST_F(Frames, AreNotKeptAliveByTheirSummaries) {
  std::vector<array> kept;
  EXPECT_LE(peak_of([&](const array& frame) { kept.push_back(af::mean(af::flat(frame))); }), 2);
  EXPECT_LE(peak_of([&](const array& frame) { kept.push_back(frame(3, 4) * 1); }), 2);
  for (const array& summary : kept) EXPECT_EQ(summary.scalar<float>(), 2);
}

TEST_F(Frames, AreNotKeptAliveByTheirTotal) {
  array total = af::constant(0, 1000, 500);
  EXPECT_LE(peak_of([&](const array& frame) { total += frame; }), 4.1);
  EXPECT_THAT(to_vector<float>(total.col(7)), Each(2 * kFrames));
}

TEST(Loop, FromABroadcastDoesNotRedoItsHistory) {
  const array c = af::complex(af::tile(af::range(600) / 600 - 1, 1, 500),
                              af::tile(af::range(dim4(1, 500), 1) / 500, 600));
  array z = c;
  const Cost cost;
  for (int turn = 0; turn < 30; ++turn) {
    z = z * z + c;
    EXPECT_GT(af::count<int>(af::abs(z) < 2), 0);
    if (turn > 0) {
      EXPECT_THAT(af::explain(z), testing::HasSubstr("stored"));
    }
  }
  EXPECT_LE(cost.new_kernels(), 8) << "two for the count, and the steps from and after the broadcast";
}

TEST(Loop, FromAConstantCompilesAFewKernels) {
  array x = af::constant(1, 1000);
  const Cost cost;
  for (int turn = 0; turn < 150; ++turn) {
    x = 0.5 * (x + 2 / x);
    EXPECT_GT(af::sum<float>(x), 1414);
  }
  EXPECT_LE(cost.new_kernels(), 3);
  EXPECT_LE(cost.launches(), 2 * 150);
}

TEST(Loop, OfSeveralVariablesAndRandomNumbersSettlesOnSmallKernels) {
  const auto simulate = [](int steps) {
    array price = af::constant(100, 1000, f64), variance = af::constant(0.04, 1000, f64);
    for (int step = 0; step < steps; ++step) {
      const array first = af::randn(1000, f64), second = af::randn(1000, f64),
                  spread = af::sqrt(af::max(variance, 0.0) * 0.01);
      price = price * af::exp(spread * first - 0.005 * variance);
      variance = variance + 0.02 * (0.04 - variance) + 0.3 * spread * (0.7 * second - 0.7 * first);
    }
    EXPECT_NEAR(af::mean<double>(price), 100, 3);
  };
  const Cost cost;
  simulate(100);
  EXPECT_GE(cost.launches(), 50) << "a kernel took many steps, and so long to compile";
  const unsigned long long kernels = cost.new_kernels();
  EXPECT_LE(kernels, 5);
  simulate(101);
  EXPECT_LE(cost.new_kernels(), kernels + 1);
}

TEST(Loop, RunsOnASmallStack) {
  const af::Backend backend = af::getActiveBackend();
  const auto body = [](void* given) -> void* {
    af::setBackend(*static_cast<af::Backend*>(given));
    array x = af::constant(0, 100);
    for (int turn = 0; turn < 1000; ++turn) x = x * 0.5 + 1;
    EXPECT_EQ(af::max<float>(x), 2);
    std::vector<array> history{x};
    for (int turn = 0; turn < 1000; ++turn) history.push_back(af::flip(history.back(), 0) + 1);
    EXPECT_EQ(af::max<float>(history.back()), 1002);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{512} << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, body, const_cast<af::Backend*>(&backend)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Loop, OfViewsAloneIsCutToFitAKernelsArguments) {
  const array line = af::range(dim4(1, 128), 1).copy(), grid = af::range(dim4(5, 128, 3, 2), 1).copy();
  for (const array& start : {line, grid, af::tile(line, 300)}) {
    std::vector<array> history{start};
    for (int turn = 0; turn < 301; ++turn)
      history.push_back(af::shift(history.back(), 0, turn % 2 ? -1 : 74));
    EXPECT_EQ(to_vector<float>(history.back()),
              to_vector<float>(af::shift(start, 0, (151 * 74 - 150) % 128)));
  }
}

TEST(Loop, IsCutWithoutStoringItsLargeTemporaries) {
  constexpr int kPoints = 3000, kNeighbours = 40;
  const array list = (af::randu(kNeighbours * kPoints) * (kPoints - 1)).as(s32).copy();
  array x = af::constant(3, 1, kPoints).copy();
  const test::Cost cost;
  for (int step = 0; step < 60; ++step) {
    array gap = af::moddims(x(list), kNeighbours, kPoints) - x;
    gap += 1;
    x += af::sum(gap * gap, 0);
  }
  EXPECT_THAT(test::to_vector<float>(x), testing::Each(3 + 60 * kNeighbours));
  EXPECT_LT(cost.bytes_stored(), 2 * 60 * kPoints * sizeof(float));
}

TEST(FewPlaces, AreUpdatedWithoutCopyingTheArray) {
  array a = af::constant(1, 1000000).copy();
  const array places = (af::range(100, 1, 1, 1, 0, s32) * 9973).copy(), values = af::constant(2, 100).copy();
  const Cost cost;
  a(places) += values;
  a(places) = a(places) * values;
  af::scatter(a, places, values, 0, AF_BINARY_ADD);
  EXPECT_LT(cost.bytes_stored(), a.bytes() / 100);
  EXPECT_EQ(af::sum<float>(a), 1000000 + 100 * 7);
}

TEST(Broadcast, OfACostlyFactorComputesItOnce) {
  const array frequencies = (af::range(2000) / 100).copy(), k = (af::range(dim4(1, 300), 1) / 300).copy();
  const array years = (1 + af::range(dim4(1, 1, 8), 2)).copy();
  const af::cfloat i(0, 1);
  const auto prices = [&](const array& u, const array& time) {
    const array phi = af::exp((i * u * 0.05 - 0.02 * u * u) * time) / af::sqrt(1 + i * u);
    return af::sum(af::real(af::exp(i * u * k) * phi), 0);
  };
  const array plain = prices(frequencies, years(0)), tiled = prices(af::tile(frequencies, 1, 300), years(0));
  EXPECT_THAT(af::explain(plain), testing::HasSubstr("c32 [2000 1 1 1]"));
  EXPECT_THAT(af::explain(tiled), testing::HasSubstr("c32 [2000 1 1 1]"));
  EXPECT_THAT(af::explain(prices(frequencies, years)), testing::HasSubstr("c32 [2000 1 8 1]"));
  EXPECT_EQ(to_vector<float>(tiled), to_vector<float>(plain));
}

TEST(Join, OfManyColumnsRunsOneKernelForEach) {
  constexpr int kColumns = 2000;
  std::vector<array> columns(kColumns);
  for (int number = 0; number < kColumns; ++number)
    columns[number] = test::from_vector(std::vector(12, number));
  const Cost cost;
  const array joined = af::join(1, columns.size(), columns.data());
  joined.eval();
  EXPECT_LE(cost.new_kernels(), 1);
  EXPECT_EQ(cost.bytes_stored(), joined.bytes());
  EXPECT_EQ(af::count<int>(joined != af::range(joined.dims(), 1, s32)), 0);
}

unsigned long long calls_timed = 0;

TEST(Timeit, RunsWhatArrayFireComputesAtTheCallThoughItIsDropped) {
  const Cost cost;
  af::timeit([] {
    ++calls_timed;
    af::convolve(af::range(5000), af::constant(1, 5));
  });
  EXPECT_GE(cost.launches(), calls_timed);
}

}  // namespace
