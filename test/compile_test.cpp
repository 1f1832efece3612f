// af::compile and af::repeat.
#include <future>

#include "support/derivatives.h"

namespace {

using af::array;
using test::Arrays;
using test::fails_with;
using test::from_vector;
using test::is_near;
using test::to_doubles;
using testing::ElementsAre;

array one_two_three() { return from_vector<float>({1, 2, 3}); }

TEST(Compile, TracesOnceForEachSetOfShapesAndTypes) {
  int traces = 0;
  const auto compiled = af::compile([&](const array& x, const Arrays& others) {
    ++traces;
    return Arrays{x * others[0] + 1, af::sum(x)};
  });
  for (const array& x : test::forms_of(one_two_three())) {
    const Arrays results = compiled(x, Arrays{x + 1});
    EXPECT_THAT(to_doubles(results[0]), ElementsAre(3, 7, 13));
    EXPECT_THAT(to_doubles(results[1]), ElementsAre(6));
  }
  EXPECT_EQ(traces, 1);
  const array longer = af::range(9);
  EXPECT_THAT(to_doubles(compiled(longer(af::seq(1, 2)), Arrays{longer(3)})[0]), ElementsAre(4, 7));
  EXPECT_EQ(compiled(longer.as(s32), Arrays{longer})[1].type(), s32);
  EXPECT_EQ(traces, 3);
}

TEST(Compile, ReturnsArgumentsPartsAndConstants) {
  const array captured = af::sqrt(one_two_three() * one_two_three());
  const auto compiled = af::compile([&](const array& x, const array& nothing) {
    const array twice = 2 * x;
    return Arrays{x, x(af::seq(1, 2)), captured, twice, twice, nothing};
  });
  for (const float scale : {1.0F, 2.0F}) {
    Arrays results = compiled(one_two_three() * scale, array());
    results[2](0) = 9;
    results[3](0) = 9;
    EXPECT_THAT(to_doubles(results[0] / scale), ElementsAre(1, 2, 3));
    EXPECT_THAT(to_doubles(results[1] / scale), ElementsAre(2, 3));
    EXPECT_THAT(to_doubles(results[4] / scale), ElementsAre(2, 4, 6));
    EXPECT_TRUE(results[5].isempty());
  }
  EXPECT_THAT(to_doubles(compiled(captured, array())[2]), ElementsAre(1, 2, 3));
}

TEST(Compile, WritesNeitherItsArgumentsNorWhatItMade) {
  const auto function = [](array x) {
    array table = af::range(64).copy();
    table(af::seq(20, 22)) += x(af::seq(3));
    af::scatter(table, from_vector<int>({5, 5, 9}), x(af::seq(3)), 0, AF_BINARY_ADD);
    x(from_vector<int>({30})) = table(5);
    x.eval();
    return x + table;
  };
  const auto compiled = af::compile(function);
  const array x = (af::range(64) + 1).copy();
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(is_near(compiled(x), function(x), 0));
  EXPECT_TRUE(is_near(x, af::range(64) + 1, 0));
}

TEST(Compile, ReplaysVendorsCalls) {
  const auto function = [](const array& a) {
    const array product = af::matmulNT(a, a) + 20 * af::identity(20, 20);
    return af::real(af::fft(af::sort(af::solve(product, af::accum(a)))));
  };
  const auto compiled = af::compile(function);
  for (int call = 0; call < 2; ++call) {
    const array a = af::randu(20, 20);
    EXPECT_TRUE(is_near(compiled(a), function(a), 1e-6));
  }
  const auto checked_on_the_host = [](const array& a) {
    const array square = af::matmulTN(a, a) + af::identity(3, 3);
    array factor, status;
    af::cholesky(factor, status, square);
    return af::solve(a, a) + factor + af::eigh(square) + af::det<array>(factor) +
           af::convolve1(af::flat(af::tile(a, 900)), af::flat(af::tile(a, 90)))(5000);
  };
  const array tall = af::randu(5, 3);
  EXPECT_TRUE(is_near(af::compile(checked_on_the_host)(tall), checked_on_the_host(tall), 1e-6));
  const auto inverse = af::compile([](const array& a) { return af::inverse(a); });
  EXPECT_TRUE(is_near(inverse(af::identity(2, 2) * 2), af::identity(2, 2) / 2, 0));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "singular", [&] { inverse(af::constant(1, 2, 2)); }));
}

TEST(Compile, DrawsTheNumbersThatPlainCallsWould) {
  af::randomEngine engine;
  const auto function = [&](const array& x) {
    return Arrays{x + af::randu(3), af::randn(af::dim4(3), f32, engine)};
  };
  const auto three_calls = [&](const auto& each) {
    af::setSeed(5);
    engine.setSeed(6);
    array all;
    for (int call = 0; call < 3; ++call)
      for (const array& result : each(one_two_three())) all = af::join(0, all, result);
    return all;
  };
  const array drawn = three_calls(af::compile(function));
  EXPECT_TRUE(is_near(drawn, three_calls(function), 0));
  EXPECT_EQ(af::setUnique(drawn).elements(), 18);
}

TEST(Compile, RefusesASeedThatOnlyItsTraceWouldSet) {
  const auto seeding = [](const array& x) {
    af::setSeed(7);
    return x + af::randu(3);
  };
  const auto with_own_engine = [](const array& x) {
    af::randomEngine engine;
    return x + af::randu(af::dim4(3), f32, engine);
  };
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "seeds", [&] { af::compile(seeding)(one_two_three()); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_NOT_SUPPORTED, "seeds", [&] { af::repeat(2, with_own_engine, one_two_three()); }));
}

TEST(Compile, RefusesAnEngineWhoseTypeHasChanged) {
  af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, 1);
  const auto noisy = af::compile([&](const array& x) { return x + af::randu(af::dim4(3), f32, engine); });
  noisy(one_two_three());
  engine.setType(AF_RANDOM_ENGINE_THREEFRY);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "compile it again", [&] { noisy(one_two_three()); }));
}

TEST(Compile, RefusesReadsOnTheHost) {
  const std::vector<std::function<array(const array&)>> readers{
      [](const array& x) { return x * af::sum<float>(x); },
      [](const array& x) { return x * x.scalar<float>(); }, [](const array& x) { return array(x(x > 1)); },
      [](const array& x) { return x * af::randu(1).scalar<float>(); },
      [](const array& x) { return array(3, x.device<float>(), afDevice); }};
  for (const auto& reader : readers)
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "the host cannot read",
                           [&] { af::compile(reader)(one_two_three()); }));
  const auto reads_constants = [](const array& x) { return x * af::sum<float>(one_two_three()); };
  EXPECT_THAT(to_doubles(af::compile(reads_constants)(one_two_three())), ElementsAre(6, 12, 18));

  array left_behind;
  af::compile([&](const array& x) { return left_behind = x + 1; })(one_two_three());
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "compile", [&] { to_doubles(left_behind); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "another compiled function", [&] {
    af::compile([&](const array& x) { return x + left_behind; })(one_two_three());
  }));
  const auto endless = [](array x) {
    for (int step = 0; step < 100000; ++step) x += 1;
    return x;
  };
  EXPECT_TRUE(
      fails_with(AF_ERR_NOT_SUPPORTED, "compile one step", [&] { af::compile(endless)(one_two_three()); }));
}

TEST(Compile, NestsWithItselfAndWithDerivatives) {
  const auto square = af::compile([](const array& x) { return x * x; });
  const auto both = af::compile(af::valueAndGradient([&](const array& x) { return af::sum(square(x)); }));
  for (int call = 1; call <= 2; ++call) {
    const auto [value, slopes] = both(one_two_three() * call);
    EXPECT_EQ(value.scalar<float>(), 14 * call * call);
    EXPECT_THAT(to_doubles(slopes / call), ElementsAre(2, 4, 6));
  }
  const auto eighth_power = [&](const array& x) { return af::sum(af::repeat(3, square, x)); };
  EXPECT_THAT(to_doubles(af::gradient(eighth_power)(one_two_three())), ElementsAre(8, 8 * 128, 8 * 2187));
}

TEST(Compile, IsCalledFromSeveralThreads) {
  const auto step = af::compile([](const array& x) { return x + af::max(x); });
  const auto work = [&](float start) {
    array x = af::constant(start, 100);
    for (int turn = 0; turn < 20; ++turn) x = step(x);
    return x.scalar<float>();
  };
  auto other = std::async(std::launch::async, work, 3.0F);
  EXPECT_EQ(work(1), 1 << 20);
  EXPECT_EQ(other.get(), 3 << 20);
}

TEST(Repeat, EqualsTheLoopInValuesAndLaunches) {
  int traces = 0;
  const auto step = [&](const Arrays& state) {
    ++traces;
    return Arrays{state[1], (state[0] + state[1]) % 1000};
  };
  const Arrays start{af::range(af::dim4(5), 0, s32), af::constant(1, 5, s32)};
  for (const int times : {0, 1, 1001}) {
    const test::Cost of_loop;
    Arrays wanted = start;
    for (int turn = 0; turn < times; ++turn) std::ranges::copy(step(wanted), wanted.begin());
    const std::vector<double> last = to_doubles(wanted[1]);
    const auto launches = of_loop.launches();
    traces = 0;
    const test::Cost cost;
    EXPECT_EQ(to_doubles(af::repeat(times, step, start)[1]), last);
    EXPECT_LE(traces, 3 * 128);
    EXPECT_LE(cost.launches(), launches + 1);
  }
}

TEST(Repeat, FollowsAStepThatCountsOnTheHost) {
  int turn = 0;
  const auto add_turn = [&](const array& total) { return total + turn++; };
  EXPECT_EQ(af::repeat(1000, add_turn, af::constant(0, 1, s32)).scalar<int>(), 499500);
  EXPECT_EQ(turn, 1000);
  array time = af::constant(0, 1, s32);
  const auto add_time = [&](const array& total) { return total + (time += 1); };
  EXPECT_EQ(af::repeat(1000, add_time, af::constant(0, 1, s32)).scalar<int>(), 500500);
}

TEST(Repeat, FollowsASettingThatOnlyARoutineHolds) {
  int turn = 0;
  // The one sample falls into the upper bin until the range has grown past twice its value.
  const array sample = af::constant(150.25, 1).copy();
  const auto count_upper = [&](const array& total) {
    return total + af::histogram(sample + 0 * total, 2, 0, 200 + turn++)(1).as(f32);
  };
  EXPECT_EQ(af::repeat(700, count_upper, af::constant(0, 1)).scalar<float>(), 101);
}

TEST(Repeat, DrawsInEachStepAndKeepsItsState) {
  const array walks =
      af::repeat(400, [](const array& x) { return x + af::randn(2000); }, af::constant(0, 2000));
  EXPECT_NEAR(af::stdev<float>(walks, AF_VARIANCE_POPULATION), 20, 2);
  const auto shrinking = [](const array& x) { return af::sum(x); };
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "the step's result", [&] { af::repeat(2, shrinking, walks); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "negative", [&] { af::repeat(-1, shrinking, walks); }));
}

}  // namespace
