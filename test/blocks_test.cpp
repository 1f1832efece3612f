// Arrays that are large enough for the threads of a GPU's block to work together: transposes, short columns,
// and rows that lie side by side. Whole numbers keep every result exact.
#include <arrayfuse.h>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using test::Cost;
using test::to_doubles;

/// Numbers below 100, on the host and on the device.
struct Table {
  explicit Table(const dim4& extents, af::dtype type = f32, unsigned salt = 0)
      : dims(extents),
        values(test::noise(dims.elements(), salt)),
        stored(test::from_vector(dims, values).as(type)) {
    stored.eval();
  }

  double operator()(dim_t i, dim_t j, dim_t k = 0) const { return values[i + dims[0] * (j + dims[1] * k)]; }

  dim4 dims;
  std::vector<float> values;
  array stored;
};

template <typename Function>
std::vector<double> tabulated(const dim4& dims, Function element) {
  std::vector<double> values;
  for (dim_t k = 0; k < dims[2]; ++k)
    for (dim_t j = 0; j < dims[1]; ++j)
      for (dim_t i = 0; i < dims[0]; ++i) values.push_back(element(i, j, k));
  return values;
}

template <typename Function>
double total(dim_t count, Function term) {
  double sum = 0;
  for (dim_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

TEST(Blocks, TransposesOfEveryWidthAndShapeAreWhole) {
  for (const af::dtype type : {u8, f16, f32, s64})
    for (const dim4& dims : {dim4(67, 45), dim4(3, 1001), dim4(501, 17)}) {
      const Table x(dims, type);
      EXPECT_TRUE(to_doubles(x.stored.T()) ==
                  tabulated(dim4(dims[1], dims[0]), [&](dim_t i, dim_t j, dim_t) { return x(j, i); }))
          << dims << " of " << test::name_of(type);
    }
}

TEST(Blocks, SeveralTransposedOperandsMeetOthers) {
  const Table a(dim4(70, 45, 3)), b(dim4(45, 70, 3), f32, 1), c(dim4(45, 70, 3), f64, 2),
      row(dim4(1, 45), f32, 3);
  const array z = af::complex(b.stored, 2 * b.stored).copy();
  const Cost cost;
  const array sum =
      a.stored + af::imag(z.T()) * row.stored + af::flip(c.stored, 0).T() + af::shift(b.stored, 1, 2).T();
  EXPECT_TRUE(to_doubles(sum) == tabulated(a.dims, [&](dim_t i, dim_t j, dim_t k) {
                return a(i, j, k) + 2 * b(j, i, k) * row(0, j) + c(44 - j, i, k) +
                       b((j + 44) % 45, (i + 68) % 70, k);
              }));
  EXPECT_EQ(cost.launches(), 1);
}

TEST(Blocks, ATransposeGoesIntoPartOfAnArray) {
  const Table part(dim4(40, 50));
  array whole = af::constant(-1, 300, 200).copy();
  whole(af::seq(100, 149), af::seq(60, 99)) = part.stored.T();
  EXPECT_TRUE(to_doubles(whole) == tabulated(dim4(300, 200), [&](dim_t i, dim_t j, dim_t) {
                return i >= 100 && i < 150 && j >= 60 && j < 100 ? part(j - 60, i - 100) : -1;
              }));
}

TEST(Blocks, ShortColumnsAreReducedAndRewritten) {
  for (const auto& [length, type] : {std::pair{2, f32}, {5, s16}, {8, f64}, {16, f32}, {16, f64}, {3, c32}}) {
    const Table x(dim4(length, 37, 29), type);
    const array sums = af::sum(x.stored, 0),
                mixed = af::shift(x.stored, 1) * sums + af::shift(x.stored, 0, 1);
    af::eval(sums, mixed);
    const auto sum_at = [&](dim_t, dim_t j, dim_t k) {
      return total(x.dims[0], [&](dim_t i) { return x(i, j, k); });
    };
    EXPECT_TRUE(to_doubles(af::real(sums)) == tabulated(dim4(1, 37, 29), sum_at)) << length;
    EXPECT_TRUE(to_doubles(af::real(mixed)) == tabulated(x.dims,
                                                         [&](dim_t i, dim_t j, dim_t k) {
                                                           return x((i + x.dims[0] - 1) % x.dims[0], j, k) *
                                                                      sum_at(0, j, k) +
                                                                  x(i, (j + 36) % 37, k);
                                                         }))
        << length;
  }
}

TEST(Blocks, ShortColumnsOfIndicesAreGatheredThrough) {
  const Table places(dim4(6, 1500), s32), weights(places.dims, f32, 1), source(dim4(100), f32, 2);
  const array terms = af::moddims(source.stored(af::flat(places.stored)), places.dims) * weights.stored;
  EXPECT_TRUE(to_doubles(af::sum(terms, 0)) == tabulated(dim4(1, 1500), [&](dim_t, dim_t j, dim_t) {
                return total(
                    6, [&](dim_t i) { return source(static_cast<dim_t>(places(i, j)), 0) * weights(i, j); });
              }));
}

TEST(Blocks, RowsThatLieSideBySideAreReducedTwiceAndRewritten) {
  for (const dim_t length : {17, 64, 101, 300}) {
    const Table x(dim4(77, length, 2));
    const array above = x.stored - af::min(x.stored, 1);
    const Cost cost;
    const std::vector<double> found = to_doubles(above + af::sum(above, 1));
    if (af::getActiveBackend() != AF_BACKEND_CPU) {
      EXPECT_EQ(cost.launches(), 1) << length;
    }
    EXPECT_TRUE(found == tabulated(x.dims,
                                   [&](dim_t i, dim_t j, dim_t k) {
                                     double least = 100;
                                     for (dim_t other = 0; other < length; ++other)
                                       least = std::min(least, x(i, other, k));
                                     return x(i, j, k) - least + total(length, [&](dim_t other) {
                                              return x(i, other, k) - least;
                                            });
                                   }))
        << length;
  }
}

TEST(Blocks, TheFirstOfEqualMaximaWinsInRowsThatLieSideBySide) {
  const Table x(dim4(45, 290));
  array largest, place;
  af::max(largest, place, x.stored, 1);
  EXPECT_EQ(to_doubles(place), tabulated(dim4(45), [&](dim_t i, dim_t, dim_t) {
              dim_t best = 0;
              for (dim_t j = 0; j < 290; ++j) best = x(i, j) > x(i, best) ? j : best;
              return static_cast<double>(best);
            }));
}

TEST(Blocks, SumsOverAllPairsNeedNoTableOfThem) {
  const Table few(dim4(41)), many(dim4(1, 3001), f32, 1);
  const Cost cost;
  EXPECT_TRUE(to_doubles(af::sum(af::abs(few.stored - many.stored), 0)) ==
              tabulated(many.dims, [&](dim_t, dim_t j, dim_t) {
                return total(41, [&](dim_t i) { return std::abs(few(i, 0) - many(0, j)); });
              }));
  EXPECT_EQ(cost.bytes_stored(), 3001 * sizeof(float));
}

}  // namespace
