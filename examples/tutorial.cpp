// The code of docs/tutorial.md: first arrays, a wave that passes through a lens, and the wave's gradient.
// It checks each result that the page states, and writes the page's picture to tutorial.png.
#include <arrayfuse.h>

#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("It is not true that " + claim + ".");
}

/// Whether `a` has this shape and, column after column, these values up to rounding.
bool matches(const af::array& a, const af::dim4& dims, const std::vector<float>& values) {
  return a.dims() == dims && af::allTrue<bool>(af::abs(a - af::array(dims, values)) < 1e-5);
}

void first_arrays() {
  const std::vector<float> values = {1, 2, 3, 4, 5, 6};
  const af::array a(af::dim4(2, 3), values);  // 2 rows and 3 columns, filled column by column.
  af_print(a);

  const af::array totals = af::sum(a, 0);  // 1 x 3: the sum of each column.
  const af::array shares = a / totals;     // 2 x 3: each column divided by its sum.
  const float total = af::sum<float>(a);   // 21, as an ordinary number.

  af::array b = a;
  b(af::span, af::seq(1, 2)) *= 10;                       // All rows of columns 1 and 2.
  b(b > 45) = 0;                                          // The elements that a mask selects.
  const std::vector<float> result = b.toVector<float>();  // 1 2 30 40 0 0. `a` has not changed.

  check(matches(totals, {1, 3}, {3, 7, 11}) && total == 21, "the sums are right");
  check(matches(shares.row(0), {1, 3}, {1.F / 3, 3.F / 7, 5.F / 11}), "the division broadcasts");
  check(result == std::vector<float>{1, 2, 30, 40, 0, 0}, "assignments change a part");
  check(a.toVector<float>() == values, "a copy is independent");
}

void fusion() {
  const af::array x = af::randu(1000, 100);
  x.eval();  // Computes x now, and stores it.
  const af::array lengths = af::sqrt(af::sum(x * x, 0));
  std::cout << af::explain(lengths) << '\n';

  const af::JitStats before = af::jitStats();
  lengths.eval();
  check(af::jitStats().launches == before.launches + 1, "the lengths take one kernel");
}

constexpr int kSide = 128, kSteps = 130;

/// A round hill of height 1 on the grid.
af::array hill(double row, double column, double width) {
  const af::array down = af::range(kSide) - row;           // 128 x 1
  const af::array across = af::range(kSide).T() - column;  // 1 x 128
  return af::exp(-(down * down + across * across) / (width * width));
}

af::array laplacian(const af::array& u) {
  return af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1) - 4 * u;
}

/// The water's height after a drop has fallen. `speed` is that of the waves in each cell, in cells per step.
af::array simulate(const af::array& speed) {
  af::array now = hill(64, 62, 3), before = now;
  for (int step = 0; step < kSteps; ++step) {
    const af::array next = 2 * now - before + speed * speed * laplacian(now);
    before = now;
    now = next;
  }
  return now;
}

/// Red for positive values, white for 0 and blue for negative ones, as rows x columns x RGB from 0 to 1.
af::array colours(const af::array& values) {
  const af::array v = values / af::max<af::array>(af::abs(values));
  return 1 - af::join(2, af::max(-v, 0.0), af::abs(v), af::max(v, 0.0));
}

void waves() {
  const af::array speed = 0.4 - 0.12 * hill(64, 84, 12);  // A slow patch, which acts as a lens.
  const af::array height = simulate(speed);

  const auto reading = [](const af::array& speeds) -> af::array { return simulate(speeds)(64, 108); };
  const af::array sensitivity = af::gradient(reading)(speed);  // 128 x 128, like speed.

  const af::array picture = af::join(1, colours(height), colours(sensitivity));
  af::saveImage("tutorial.png", af::resize(3, picture));

  const af::array change = 0.001 * hill(64, 84, 12);
  const float predicted = af::sum<float>(sensitivity * change);
  const float measured = (reading(speed + change) - reading(speed - change)).scalar<float>() / 2;
  std::cout << "Predicted " << predicted << ", measured " << measured << '\n';

  check(std::abs(predicted - measured) < 0.01 * std::abs(measured), "the gradient predicts the change");
  check(af::max<float>(af::abs(height.row(44) - height.row(84))) < 1e-4, "the wave is symmetric");
}

void traps() {
  const af::array a(af::dim4(2, 3), std::vector<float>{1, 2, 3, 4, 5, 6});
  check(matches(a.row(0), {1, 3}, {1, 3, 5}), "arrays are filled by columns");
  check(matches(af::moddims(a, 3, 2).row(0), {1, 2}, {1, 4}), "moddims works by columns");
  check(matches(a(1), 1, {2}), "one index counts elements");
  check(matches(a + af::array{10.F, 20.F}, {2, 3}, {11, 22, 13, 24, 15, 26}), "a vector is a column");
  check(matches(af::sum(a), {1, 3}, {3, 7, 11}), "sum reduces one dimension");
  const af::array i{0, 1}, j{0, 2};
  check(matches(a(i, j), {2, 2}, {1, 2, 5, 6}), "two index arrays give a block");
  check(matches(af::elementsAt(a, {i, j}), 2, {1, 6}), "elementsAt pairs its indices");
  check(af::constant(0, 3).type() == f32, "the default type is f32");

  const af::array x{-1.F, 2.F, -3.F, 4.F};
  check(matches(x(af::seq(1, 3)), 3, {2, -3, 4}), "seq includes its end");
  check(matches(x(af::seq(3)), 3, {-1, 2, -3}), "seq of one number is a count");
  check(matches(af::max(x, 0), 1, {4}), "an int is a dimension");
  check(matches(af::max(x, 0.0), 4, {0, 2, 0, 4}), "a double is a value");
  check(matches(af::sign(x), 4, {1, 0, 1, 0}), "sign marks negative numbers");
  check(matches(af::real(af::fft(x.T())), {1, 4}, {-1, 2, -3, 4}), "fft leaves a row as it is");
  check(matches(af::real(af::fftAlong(x.T(), {1})), {1, 4}, {2, 2, -10, 2}), "fftAlong transforms a row");

  const af::array spectrum = af::fftR2C<1>(x);
  check(matches(af::fftC2R<1>(spectrum), 4, {-4, 8, -12, 16}), "fftC2R is not normalised");
  check(matches(af::fftC2R<1>(spectrum, false, 0), 4, {-1, 2, -3, 4}), "a factor of 0 normalises it");
}

}  // namespace

int main() try {
  af::info();
  first_arrays();
  fusion();
  waves();
  traps();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
