// What the derivatives promise beyond their rules: forms, control flow, errors, and what they cost.
#include "support/derivatives.h"

#include <future>

namespace {

using af::array;
using test::Arrays;
using test::fails_with;
using test::from_vector;
using test::to_doubles;
using testing::ElementsAre;

array total(const array& in) { return af::sum<array>(in); }
array one_two_three() { return from_vector<float>({1, 2, 3}); }

size_t bytes_in_use() {
  size_t allocated = 0, buffers = 0, locked = 0, locked_buffers = 0;
  af::deviceMemInfo(&allocated, &buffers, &locked, &locked_buffers);
  return locked;
}

TEST(Derivatives, HaveTheFormOfTheFirstArgument) {
  const auto loss = [](const Arrays& w, const array& data, double scale) {
    return total(w[0] * data * scale + w[1]);
  };
  const Arrays weights{one_two_three(), af::constant(1, af::shape{1, 1, 1}), af::constant(0, 2, f16),
                       array()};
  const auto [value, slopes] = af::valueAndGradient(loss)(weights, one_two_three(), 2.0);
  EXPECT_EQ(value.scalar<float>(), 31);
  EXPECT_THAT(to_doubles(slopes[0]), ElementsAre(2, 4, 6));
  EXPECT_THAT(to_doubles(slopes[1]), ElementsAre(3));
  EXPECT_EQ(slopes[1].shape(), (af::shape{1, 1, 1}));
  EXPECT_THAT(to_doubles(slopes[2]), ElementsAre(0, 0));
  EXPECT_EQ(slopes[2].type(), f16);
  EXPECT_TRUE(slopes[3].isempty());
}

TEST(Derivatives, TellAnArgumentFromTheSameArrayCaptured) {
  const array x = one_two_three();
  EXPECT_THAT(to_doubles(af::gradient([&](const array& y) { return total(x * y); })(x)),
              ElementsAre(1, 2, 3));
  const Arrays slopes = af::gradient([](const Arrays& y) { return total(y[0] + 2 * y[1]); })(Arrays{x, x});
  EXPECT_THAT(to_doubles(slopes[0] + 10 * slopes[1]), ElementsAre(21, 21, 21));
}

TEST(Derivatives, SumSixteenBitSlopesWidely) {
  for (const af::dtype type : {f16, af::bf16}) {
    const auto loss = [&](const array& x) { return total(x * af::constant(1, 4096, type)); };
    EXPECT_THAT(to_doubles(af::gradient(loss)(af::constant(1, 1, type))), ElementsAre(4096));
  }
}

TEST(Derivatives, FollowPyTorchForComplexNumbers) {
  const array z = af::constant(af::cfloat(3, 4), 1);
  const auto squared_size = [](const array& x) { return af::real(x * af::conjg(x)); };
  EXPECT_EQ(af::gradient(squared_size)(z).scalar<af::cfloat>(), af::cfloat(6, 8));
}

TEST(Derivatives, ShareTiesAndAreFiniteAtZero) {
  const auto slopes = [](const auto& function, const std::vector<float>& at) {
    return to_doubles(af::gradient([&](const array& x) { return total(function(x)); })(from_vector(at)));
  };
  EXPECT_THAT(slopes([](const array& x) { return af::max(x, 0); }, {2, 1, 2}), ElementsAre(0.5, 0, 0.5));
  EXPECT_THAT(slopes([](const array& x) { return af::max(x, 0.0); }, {-1, 0, 1}), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(slopes([](const array& x) { return af::abs(x) + af::pow(x, 0.0) + af::hypot(x, x); }, {0}),
              ElementsAre(0));
}

TEST(Derivatives, LetTheFunctionEvaluateReadAndBranch) {
  const auto root = [](const array& x) {
    array guess = x.copy();
    while (af::max<float>(af::abs(guess * guess - x)) > 1e-5) {
      guess = (guess + x / guess) / 2;
      guess.eval();
    }
    return total(guess);
  };
  EXPECT_TRUE(
      test::is_near(af::gradient(root)(one_two_three() + 1), 0.5 / af::sqrt(one_two_three() + 1), 1e-4));
}

TEST(Derivatives, NestWithoutConfusingTheirArguments) {
  // The inner derivative is 1 whatever x is.
  const auto outer = [](const array& x) {
    return x * af::gradient([&](const array& y) { return x + y; })(x);
  };
  EXPECT_EQ(af::gradient(outer)(af::constant(5, 1)).scalar<float>(), 1);
  const auto fourth_power = [](const array& x) { return af::pow(x, 4); };
  EXPECT_EQ(af::gradient(af::gradient(af::gradient(fourth_power)))(af::constant(2, 1)).scalar<float>(), 48);
}

TEST(Derivatives, StopWhereTheyAreTold) {
  const auto loss = [](const array& x) { return total(x * af::stopGradient(x * x)); };
  EXPECT_THAT(to_doubles(af::gradient(loss)(one_two_three())), ElementsAre(1, 4, 9));
  EXPECT_THAT(to_doubles(af::gradient(af::checkpoint(loss))(one_two_three())), ElementsAre(1, 4, 9));
}

TEST(Derivatives, NameWhatHasNoRule) {
  const array square = af::identity(3, 3) + one_two_three();
  const auto written = [](array x) {
    const float zero = 0;
    x.write(&zero, sizeof zero);
    return x;
  };
  const std::vector<std::pair<std::string, std::function<array(const array&)>>> cases{
      {"pinverse", [](const array& x) { return af::pinverse(x); }},
      {"svd",
       [](const array& x) {
         array u, s, vt;
         af::svd(u, s, vt, x);
         return s;
       }},
      {"setUnique", [](const array& x) { return af::setUnique(af::flat(x)); }},
      {"reduce",
       [](const array& x) {
         return af::reduce(x, 0, 0, [](const array& a, const array& b) { return a + b; });
       }},
      {"write", written}};
  for (const auto& each : cases) {
    const auto loss = [&](const array& x) { return total(each.second(x)) + total(x); };
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, each.first, [&] { af::gradient(loss)(square); }));
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, each.first, [&] { af::jvp(loss, square, square); }));
    EXPECT_TRUE(
        fails_with(AF_ERR_NOT_SUPPORTED, each.first, [&] { af::gradient(af::checkpoint(loss))(square); }));
    // It is no error where nothing passes through.
    const auto masked = [&](const array& x) { return total(x * (total(each.second(x)) < af::Inf)); };
    EXPECT_EQ(af::sum<float>(af::gradient(masked)(square)), 9);
  }
}

TEST(Derivatives, RefuseWhatTheyCannotFollow) {
  const array x = one_two_three();
  const auto through_host = [](const array& y) { return af::constant(af::sum<float>(y) + 1, 1); };
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "that the host read", [&] { af::gradient(through_host)(x); }));
  const auto on_another_thread = [](const array& y) {
    return std::async(std::launch::async, [&] { return total(y); }).get();
  };
  EXPECT_TRUE(
      fails_with(AF_ERR_NOT_SUPPORTED, "another thread", [&] { af::gradient(on_another_thread)(x); }));
  const auto lending = [](const array& y) { return array(1, y.device<float>(), afDevice); };
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "handed out", [&] { af::gradient(lending)(x); }));
  const auto twice = [](const array& y) { return 2 * y; };
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "one element", [&] { af::gradient(twice)(x); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "s32", [&] { af::gradient(total)(x.as(s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "the cotangent", [&] { af::vjp(twice, x, x.T()); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "the tangent", [&] { af::jvp(twice, x, x.as(f16)); }));
  EXPECT_THAT(to_doubles(af::gradient(total)(x)), ElementsAre(1, 1, 1));
}

TEST(Derivatives, RefuseANumberThatComesBackFromTheHost) {
  const std::vector<std::function<array(const array&)>> scales{
      [](const array& y) { return y / af::sum<float>(y); }, [](const array& y) { return y / af::norm(y); },
      [](const array& y) { return y * (1 / std::sqrt(af::sum<float>(y * y))); },
      [](const array& y) { return y - af::constant(af::mean<double>(y), 3); },
      [](const array& y) { return y * from_vector(test::to_vector<float>(y)); }};
  const array x = from_vector<float>({0.12345F, 1.41421F, 2.71828F});
  for (const auto& scale : scales) {
    const auto loss = [&](const array& y) { return total(af::sin(scale(y))); };
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "that the host read", [&] { af::gradient(loss)(x); }));
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "that the host read", [&] { af::jvp(loss, x, x); }));
  }
  const auto shares = [&](const array& y) { return total(af::sin(scales[0](y))); };
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "sum<array>", [&] { af::gradient(shares)(one_two_three()); }));

  const auto stopped = [](const array& y) { return total(y * af::sum<float>(af::stopGradient(y))); };
  EXPECT_THAT(to_doubles(af::gradient(stopped)(one_two_three())), ElementsAre(6, 6, 6));
  const auto threshold = [](const array& y) { return total(y * (y > af::mean<float>(y))); };
  EXPECT_THAT(to_doubles(af::gradient(threshold)(x)), ElementsAre(0, 0, 1));
  // It reads 8, 4 and 2, but the 2 that it divides by is its own.
  const auto halved = [](array y) {
    while (af::max<float>(y) > 1) y /= 2.0F;
    return total(y);
  };
  EXPECT_THAT(to_doubles(af::gradient(halved)(from_vector<float>({8}))), ElementsAre(0.125));
}

TEST(Derivatives, TellTheFunctionsOwnNumbersFromThoseThatItReads) {
  const auto capped = [](array y) {
    for (int turn = 0; turn < 3 && af::max<double>(y) < 100; ++turn) y = af::min(y * 2, af::Pi);
    return total(y);
  };
  EXPECT_THAT(to_doubles(af::gradient(capped)(from_vector<double>({0.25, 5}))), ElementsAre(8, 0));
  const auto printing = [](const array& y) {
    af::freeHost(af::toString("y", y));
    return total(y * y * 2.0F);
  };
  EXPECT_THAT(to_doubles(af::gradient(printing)(one_two_three())), ElementsAre(4, 8, 12));
}

TEST(Derivatives, OfARecordingTakeNoLaunchesOfTheirOwn) {
  constexpr int kSteps = 60;
  const auto loss = [](array u) {
    array record = af::constant(0, 40, kSteps);
    for (int step = 0; step < kSteps; ++step) {
      u = 0.5 * u + 0.5 * af::shift(u, 0, 1);
      record.col(step) = u.col(17);
    }
    return total(record);
  };
  const array start = af::randu(40, 50);
  start.eval();
  const test::Cost cost;
  // Each step keeps the sum along a row, so each column of the record adds 1 to each row's slopes.
  const array slopes = af::gradient(loss)(start);
  slopes.eval();
  EXPECT_LE(cost.launches(), 3 * kSteps + 5);
  EXPECT_THAT(to_doubles(af::sum(slopes, 1)), testing::Each(testing::DoubleNear(kSteps, 1e-3)));
}

TEST(Derivatives, ReduceOnceForANumberThatManyTermsUse) {
  const array rows = af::constant(1, 40000, 12).copy();
  const auto loss = [&](const array& scale) {
    array sum = scale * rows.col(0);
    for (int k = 1; k < 12; ++k) sum = 2 * sum + scale * rows.col(k);
    return total(sum);
  };
  const array slope = af::gradient(loss)(af::constant(3, 1).copy());
  const test::Cost cost;
  EXPECT_EQ(slope.scalar<float>(), 4095 * 40000.0F);
  EXPECT_LT(cost.bytes_stored(), 12 * sizeof(float));
}

TEST(Derivatives, ForgetAPartThatIsWrittenAgain) {
  const auto loss = [](const array& x) {
    array record = af::constant(0, 3, 100);
    for (const int column : {20, 40, 30, 40}) record.col(column) = x * column;
    return total(record);
  };
  EXPECT_THAT(to_doubles(af::gradient(loss)(one_two_three())), ElementsAre(90, 90, 90));
}

TEST(Derivatives, RunOnSeveralThreadsAtOnce) {
  const array shared = one_two_three();
  const auto work = [&](float scale) {
    array sum = 0 * shared;
    for (int turn = 0; turn < 50; ++turn)
      sum += af::gradient([&](const array& x) { return total(x * shared * scale); })(shared);
    return to_doubles(sum);
  };
  auto other = std::async(std::launch::async, work, 2.0F);
  EXPECT_THAT(work(1), ElementsAre(50, 100, 150));
  EXPECT_THAT(other.get(), ElementsAre(100, 200, 300));
}

TEST(Derivatives, TakeACustomRule) {
  const auto cube_on_host = [](const array& x) {
    std::vector<float> values = test::to_vector<float>(x);
    for (float& value : values) value *= value * value;
    return from_vector(values);
  };
  const auto slope = [](const array& x, const array& /*y*/, const array& change) {
    return 3 * x * x * change;
  };
  const array x = one_two_three();
  const auto slopes =
      af::gradient([&](const array& y) { return total(af::customGradient(cube_on_host, slope)(y)); });
  EXPECT_THAT(to_doubles(slopes(x)), ElementsAre(3, 12, 27));
  EXPECT_THAT(to_doubles(af::gradient([&](const array& y) { return total(slopes(y)); })(x)),
              ElementsAre(6, 12, 18));
  const auto both_ways = af::customGradient(cube_on_host, slope, slope);
  EXPECT_THAT(to_doubles(af::jvp(af::checkpoint(both_ways), x, x).second), ElementsAre(3, 24, 81));

  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "forward mode",
                         [&] { af::jvp(af::customGradient(cube_on_host, slope), x, x); }));
  const auto too_short = [](const array&, const array&, const array& change) { return change(0); };
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "what pull returned",
                         [&] { af::vjp(af::customGradient(cube_on_host, too_short), x, x); }));
  const auto capturing = [&](const array& y) {
    return af::customGradient([&](const array& z) { return z * y; }, slope)(x);
  };
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "not in its argument", [&] { af::vjp(capturing, x, x); }));
}

TEST(Checkpoint, RepeatsOperationsWithoutCallingAgain) {
  int calls = 0;
  array noise;
  const auto loss = [&](const array& x) {
    const array captured = 2 * x;
    array left_behind;
    const array returned = af::checkpoint([&] {
      ++calls;
      noise = af::randu(3);
      left_behind = af::checkpoint([&](const array& y) { return y * y; })(captured);
      return captured * noise;
    })();
    return total(returned + left_behind);
  };
  const array slopes = af::gradient(loss)(one_two_three());
  EXPECT_TRUE(test::is_near(slopes, 2 * noise + 8 * one_two_three(), 1e-6));
  EXPECT_EQ(calls, 1);
}

TEST(Checkpoint, ChangesNoDerivative) {
  const auto jitter =
      af::customGradient([](const array& x) { return af::floor(x + af::randu(x.dims())); },
                         [](const array&, const array&, const array& change) { return change; });
  const std::vector<std::function<Arrays(const Arrays&)>> bodies{
      [](const Arrays& in) { return Arrays{2 * in[0], 2 * in[1]}; },
      [&](const Arrays& in) { return Arrays{af::pow(jitter(in[0] + 0.5), 2)}; },
      [](const Arrays& in) {
        return Arrays{in[0] * af::setUnique(af::stopGradient(in[0])), af::setUnique(in[0])};
      }};
  for (const auto& body : bodies) {
    const auto slopes = [](const auto& function) {
      af::setSeed(3);
      // The root, which the loss ignores, has an infinite slope at 0.
      return to_doubles(af::gradient(
          [&](const array& x) { return total(function(Arrays{x, af::sqrt(x)})[0]); })(af::range(16)));
    };
    EXPECT_EQ(slopes(af::checkpoint(body)), slopes(body));
  }
}

TEST(Derivatives, NestUnderTheirOwnNames) {
  using namespace af;
  const auto cube = [](const array& x) { return total(x * x * x); };
  EXPECT_THAT(to_doubles(jvp(gradient(cube), one_two_three(), one_two_three()).second),
              ElementsAre(6, 24, 54));
  EXPECT_THAT(to_doubles(repeat(2, compile(gradient(cube)), one_two_three())), ElementsAre(27, 432, 2187));
}

TEST(Checkpoint, KeepsAFewStatesOfALongSimulation) {
  constexpr int kRun = 20, kRuns = 20;
  const array start = af::randu(4096).copy();
  size_t held = 0;
  const auto slopes = [&](bool checkpoints) {
    const size_t before = bytes_in_use();
    const auto run = [](array u) {
      for (int step = 0; step < kRun; ++step) {
        u = af::select(u > 0.5, u, af::shift(u, 1)) + 0.01 * af::sin(u);
        u.eval();
      }
      return u;
    };
    return af::gradient([&](array u) {
      for (int k = 0; k < kRuns; ++k) u = checkpoints ? af::checkpoint(run)(u) : run(u);
      held = (bytes_in_use() - before) / start.bytes();
      return total(u);
    })(start);
  };
  const array plain = slopes(false);
  EXPECT_GE(held, kRun * kRuns - 1);
  EXPECT_TRUE(test::is_near(slopes(true), plain, 1e-6));
  EXPECT_LE(held, kRuns + 1);
}

TEST(Derivatives, OfALoopSettleOnAFewKernelsAndLeaveNothingBehind) {
  const array start = af::randu(256).copy();
  const auto slopes = [&](int steps) {
    return af::gradient([&](const array& rate) {
      array u = start, history = af::constant(0, 256, 400);
      for (int step = 0; step < steps; ++step) {
        u = u + 0.1 * rate * (af::shift(u, 1) - u);
        history.col(step) = u;
      }
      return total(history * history);
    })(start);
  };
  slopes(100);
  const size_t before = bytes_in_use();
  const test::Cost cost;
  slopes(300);
  EXPECT_LE(cost.new_kernels(), 2);
  EXPECT_LE(cost.bytes_stored(), 300 * 20 * start.bytes() + 4 * 400 * start.bytes());
  EXPECT_EQ(bytes_in_use(), before);
}

}  // namespace
