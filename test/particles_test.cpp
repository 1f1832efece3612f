// Particles that add to the cells of a grid, and look values up there. Whole numbers keep every result exact.
#include <arrayfuse.h>

#include "support/arrays.h"

namespace {

using af::array;
using test::Cost;
using test::from_vector;
using test::to_vector;
using testing::HasSubstr;

constexpr int kCells = 8192, kParticles = 1 << 20;

bool is_gpu() { return af::getActiveBackend() != AF_BACKEND_CPU; }

std::vector<int> cells_of(int particles) {
  std::vector<int> cells(particles);
  for (int i = 0; i < particles; ++i) cells[i] = static_cast<int>(i * 2654435761U % kCells);
  return cells;
}

struct Deposits : testing::Test {
  /// Adds to `grid`, and on the host to `expected`.
  void deposit(int corner) {
    af::scatter(grid, (from_vector(cells) + corner) % kCells, masses * (corner + 1), 0, AF_BINARY_ADD);
    for (std::size_t i = 0; i < cells.size(); ++i)
      expected[(cells[i] + corner) % kCells] += weights[i] * static_cast<float>(corner + 1);
  }

  std::vector<int> cells = cells_of(30011);
  std::vector<float> weights = test::noise(30011), expected = test::noise(kCells, 1);
  array masses = from_vector(weights), grid = from_vector(expected);
};

TEST_F(Deposits, ThatFollowEachOtherTakeTheLaunchesOfOne) {
  const Cost of_one;
  deposit(0);
  grid.eval();
  const auto launches = of_one.launches();
  const Cost of_four;
  for (int corner = 0; corner < 4; ++corner) deposit(corner);
  grid.eval();
  if (is_gpu()) {
    EXPECT_EQ(of_four.launches(), launches);
  }
  EXPECT_EQ(to_vector<float>(grid), expected);
}

TEST_F(Deposits, LeaveEarlierCopiesTheirValues) {
  deposit(0);
  const array earlier = grid;
  const std::vector<float> expected_earlier = expected;
  for (int corner = 1; corner < 20; ++corner) deposit(corner);
  EXPECT_EQ(to_vector<float>(grid), expected);
  EXPECT_EQ(to_vector<float>(earlier), expected_earlier);
}

TEST_F(Deposits, MayDifferInLengthAndBeReadInBetween) {
  deposit(0);
  EXPECT_EQ(af::max<float>(grid), std::ranges::max(expected));
  deposit(1);
  cells.resize(20000);
  weights.resize(20000);
  masses = from_vector(weights);
  deposit(2);
  EXPECT_EQ(to_vector<float>(grid), expected);
}

TEST_F(Deposits, TakeTheValuesThatTheirTermsHadAtTheCall) {
  const array places = from_vector(cells);
  for (int turn = 0; turn < 3; ++turn) {
    af::scatter(grid, places, masses, 0, AF_BINARY_ADD);
    for (std::size_t i = 0; i < cells.size(); ++i) expected[cells[i]] += weights[i];
    if (turn == 0) af::sum<float>(grid);
    weights = test::noise(std::ssize(weights), turn + 2);
    masses.write(weights.data(), masses.bytes());
  }
  EXPECT_EQ(to_vector<float>(grid), expected);
}

TEST(LargeDeposits, OverflowOnlyIfARunningTotalDoes) {
  const array places = af::range(af::dim4(100), 0, s32);
  for (const auto& [type, largest] : {std::pair(f32, 3e38), {f64, 1e308}, {f16, 6e4}}) {
    const array step = af::constant(largest, 100, type);
    array total = -step;
    for (int turn = 0; turn < 2; ++turn) af::scatter(total, places, step, 0, AF_BINARY_ADD);
    EXPECT_TRUE(af::allTrue<bool>(total == step)) << test::name_of(type);
  }
}

TEST(Lookups, OfTwoTablesAtTheSamePlacesReadOneTableOfPairs) {
  const std::vector<int> cells = cells_of(kParticles);
  const std::vector<float> x = test::noise(kCells, 1), y = test::noise(kCells, 2), z = test::noise(kCells, 3);
  const array places = from_vector(cells), along_x = from_vector(x), along_y = from_vector(y) - 100,
              along_z = from_vector(z);
  const array result = along_x(places) + 128 * along_y(places) - along_z(places);
  EXPECT_THAT(af::explain(result), HasSubstr("u64 [8192"));
  std::vector<float> expected(kParticles);
  for (int i = 0; i < kParticles; ++i) expected[i] = x[cells[i]] + 128 * (y[cells[i]] - 100) - z[cells[i]];
  EXPECT_EQ(to_vector<float>(result), expected);
}

TEST(Lookups, OfATableThatIsMadeFromEarlierOnesComeAfterThose) {
  const std::vector<int> cells = cells_of(kParticles);
  const std::vector<float> x = test::noise(kCells, 1);
  const array places = from_vector(cells), first = from_vector(x)(places);
  const array second = first(af::seq(kCells)) + 1;
  std::vector<float> expected(kParticles);
  for (int i = 0; i < kParticles; ++i) expected[i] = x[cells[i]] * (x[cells[cells[i]]] + 1);
  EXPECT_EQ(to_vector<float>(first * second(places)), expected);
}

TEST(Particles, StoreTheirPositionsAndNotEachCornersCellAndShare) {
  array position = from_vector(cells_of(kParticles)), speed = position % 3;
  af::eval(position, speed);
  std::vector<int> places = to_vector<int>(position), speeds = to_vector<int>(speed);
  const Cost cost;
  for (int step = 0; step < 2; ++step) {
    array density = af::constant(0, kCells, s32);
    const auto corner = [&](int k) { return (position + k) & (kCells - 1); };
    const std::array corners{corner(0), corner(1), corner(2), corner(3)};
    for (const array& cell : corners) af::scatter(density, cell, cell & 3, 0, AF_BINARY_ADD);
    for (const array& cell : corners) speed += density(cell) & 7;
    position += speed;

    std::vector<int> sums(kCells);
    for (int k = 0; k < 4; ++k)
      for (const int place : places) sums[(place + k) % kCells] += (place + k) % kCells % 4;
    for (int i = 0; i < kParticles; ++i) {
      for (int k = 0; k < 4; ++k) speeds[i] += sums[(places[i] + k) % kCells] % 8;
      places[i] += speeds[i];
    }
  }
  af::eval(position, speed);
  if (is_gpu()) {
    EXPECT_LT(cost.bytes_stored(), 5 * position.bytes());
  }
  EXPECT_EQ(to_vector<int>(position), places);
}

}  // namespace
