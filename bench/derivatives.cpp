// Gradients of four programs. Their twins are in derivative_peers.py, and both are compiled. NAME_value is
// the function alone, and NAME_uncompiled the gradient without af::compile. `small_steps` is a loop written
// with af::repeat, whose twin is in peers.py.
#include <arrayfuse.h>

#include "harness.h"

using af::array;
using af::span;

namespace {

using Arrays = std::vector<array>;

struct Problem {
  std::function<array(const Arrays&)> loss;
  Arrays at;
};

array centred(const af::dim4& dims, std::uint32_t salt, double width) {
  return stored((noise(dims, salt) - 0.5) * width);
}

array normalised(const array& x) {
  const array distance = x - af::mean(x, 0);
  return distance * af::rsqrt(af::mean(distance * distance, 0) + 1e-5);
}

// Causal attention and a perceptron, each after a normalisation.
Problem transformer(bool large) {
  const dim_t width = large ? 1024 : 256, heads = width / 64, length = large ? 1024 : 256,
              batch = large ? 8 : 4;
  const array x = centred({width, length * batch}, 1, 2), target = centred({width, length * batch}, 2, 2);
  const double spread = 2 / std::sqrt(static_cast<double>(width));
  const auto loss = [=](const Arrays& w) {
    const array inputs = normalised(x);
    const auto by_head = [&](const array& weights) {
      return af::reorder(af::moddims(af::matmul(weights, inputs), 64, heads, length, batch), 0, 2, 1, 3);
    };
    const array is_earlier = af::range(af::dim4(length), 0) <= af::range(af::dim4(1, length), 1);
    const array scores = af::select(is_earlier, af::matmulTN(by_head(w[1]), by_head(w[0])) / 8, -1e30);
    const array powers = af::exp(scores - af::stopGradient(af::max(scores, 0)));
    const array mixed = af::matmul(by_head(w[2]), powers / af::sum(powers, 0));
    const array attended = x + af::matmul(w[3], af::moddims(af::reorder(mixed, 0, 2, 1, 3), x.dims()));
    const array hidden = af::matmul(w[4], normalised(attended));
    const array error =
        attended + af::matmul(w[5], 0.5 * hidden * (1 + af::erf(hidden * 0.70710678))) - target;
    return af::mean<array>(error * error);
  };
  Arrays weights;
  for (std::uint32_t salt = 3; salt < 7; ++salt) weights.push_back(centred({width, width}, salt, spread));
  weights.push_back(centred({4 * width, width}, 7, spread));
  weights.push_back(centred({width, 4 * width}, 8, spread / 2));
  return {loss, weights};
}

// The misfit of 500 steps of a wave at a line of receivers, by the speed at each point.
Problem waveInversion(bool large) {
  constexpr int kSteps = 500;
  const dim_t n = large ? 1024 : 256;
  const array rows = af::range(af::dim4(n), 0) - n / 2, columns = af::range(af::dim4(1, n), 1) - n / 2;
  const array pulse = stored(af::exp(-(rows * rows + columns * columns) / 32)),
              seen = centred({n, kSteps}, 1, 0.1);
  const auto loss = [=](const Arrays& speed) {
    const array courant = speed[0] * speed[0];
    array now = pulse, before = pulse, heard = af::constant(0, n, kSteps);
    for (int step = 0; step < kSteps; ++step) {
      const array around =
          af::shift(now, 1) + af::shift(now, -1) + af::shift(now, 0, 1) + af::shift(now, 0, -1);
      const array next = 2 * now - before + courant * (around - 4 * now);
      before = now;
      now = next;
      heard.col(step) = now.col(static_cast<int>(n / 2 + 40));
    }
    return af::sum<array>(af::pow(heard - seen, 2));
  };
  return {loss, {stored(0.4 + 0.05 * noise({n, n}, 2))}};
}

// A warped image's distance from another and the warp's roughness, by the displacement of each pixel.
Problem registration(bool large) {
  const dim_t n = large ? 4096 : 1024;
  const array moving = noise({n, n}, 1), fixed = noise({n, n}, 2);
  const auto loss = [=](const Arrays& shift) {
    const auto last = static_cast<double>(n - 1);
    const array warped = af::approx2(moving, af::clamp(af::range(af::dim4(n), 0) + shift[0], 0, last),
                                     af::clamp(af::range(af::dim4(1, n), 1) + shift[1], 0, last));
    array total = af::sum<array>(af::pow(warped - fixed, 2));
    for (const array& part : shift)
      for (const int dim : {0, 1}) total += 0.1 * af::sum<array>(af::pow(af::diff1(part, dim), 2));
    return total;
  };
  return {loss, {centred({n, n}, 3, 6), centred({n, n}, 4, 6)}};
}

// The price of an Asian call, by the spot, the volatility and the rate.
Problem greeks(bool large) {
  constexpr int kDates = 32;
  const dim_t paths = large ? 1 << 22 : 1 << 18;
  const array shocks = centred({paths, kDates}, 1, std::sqrt(12.0));
  const auto loss = [=](const Arrays& market) {
    const array drift = (market[2] - 0.5 * market[1] * market[1]) / kDates,
                spread = market[1] / std::sqrt(kDates);
    array growth = af::constant(0, paths), total = growth;
    for (int date = 0; date < kDates; ++date) {
      growth += drift + spread * shocks.col(date);
      total += af::exp(growth);
    }
    return af::exp(-market[2]) * af::mean<array>(af::max(market[0] * total / kDates - 100, 0.0));
  };
  return {loss, {stored(af::constant(100, 1)), stored(af::constant(0.2, 1)), stored(af::constant(0.03, 1))}};
}

// `small_steps` of workloads.cpp.
Job repeatedSteps(bool /*large*/) {
  const auto step = [](const array& u) {
    return u + 0.2f * (af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1) - 4 * u);
  };
  return [step, start = noise({128, 128}, 1)] { return Results{af::repeat(2000, step, start)}; };
}

template <typename ValueAndGradient>
Job jobOf(const ValueAndGradient& both, const Arrays& at) {
  return [both, at] {
    auto [value, results] = both(at);
    results.push_back(value);
    return results;
  };
}

template <Problem (*kMake)(bool)>
Job gradientOf(bool large) {
  const Problem problem = kMake(large);
  return jobOf(af::compile(af::valueAndGradient(problem.loss)), problem.at);
}

template <Problem (*kMake)(bool)>
Job uncompiledGradientOf(bool large) {
  const Problem problem = kMake(large);
  return jobOf(af::valueAndGradient(problem.loss), problem.at);
}

template <Problem (*kMake)(bool)>
Job valueOf(bool large) {
  const Problem problem = kMake(large);
  return [loss = af::compile(problem.loss), at = problem.at] { return Results{loss(at)}; };
}

}  // namespace

int main(int argc, char** argv) {
  return runWorkloads(argc, argv,
                      {{"transformer_step", gradientOf<transformer>},
                       {"transformer_step_value", valueOf<transformer>},
                       {"transformer_step_uncompiled", uncompiledGradientOf<transformer>},
                       {"wave_inversion", gradientOf<waveInversion>},
                       {"wave_inversion_value", valueOf<waveInversion>},
                       {"wave_inversion_uncompiled", uncompiledGradientOf<waveInversion>},
                       {"registration", gradientOf<registration>},
                       {"registration_value", valueOf<registration>},
                       {"registration_uncompiled", uncompiledGradientOf<registration>},
                       {"greeks", gradientOf<greeks>},
                       {"greeks_value", valueOf<greeks>},
                       {"greeks_uncompiled", uncompiledGradientOf<greeks>},
                       {"small_steps", repeatedSteps}});
}
