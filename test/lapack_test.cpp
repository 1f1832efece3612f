// Factorisations, systems and norms, by their residuals. Rounding errors are allowed to grow with the longer
// side.
#include "support/matrices.h"

namespace test {
namespace {

using af::array;
using af::dim4;

const std::array kShapes{dim4(67, 67), dim4(71, 19), dim4(19, 71)};

Real allowance(const HostArray& a) { return 4.0L * std::max(a.dims[0], a.dims[1]); }

af::dtype real_type(af::dtype type) { return type == f32 || type == c32 ? f32 : f64; }

/// Square, and far from singular, though LU has to swap its rows.
HostArray regular(af::dtype type, const dim4& dims) {
  HostArray a = matrices(type, dims);
  return tabulate(type, dims,
                  [&](const dim4& at) { return a[at] + Real(at[0] == (at[1] + 1) % dims[0] ? dims[0] : 0); });
}

HostArray positive_definite(af::dtype type, const dim4& dims) {
  return regular(type, dims) * adjoint(regular(type, dims));
}

HostArray of_rank(af::dtype type, const dim4& dims, dim_t rank) {
  return matrices(type, dim4(dims[0], rank), 1) * matrices(type, dim4(rank, dims[1]), 2);
}

/// With `otherwise` in place of the other triangle.
HostArray triangle(const HostArray& in, bool upper, Number otherwise = 0) {
  return tabulate(in.type, in.dims, [&](const dim4& at) {
    return (upper ? at[0] <= at[1] : at[0] >= at[1]) ? in[at] : otherwise;
  });
}

HostArray on_diagonal(af::dtype type, const dim4& dims, const HostArray& values) {
  return tabulate(type, dims,
                  [&](const dim4& at) { return at[0] == at[1] ? values[dim4(at[0], 0, at[2], at[3])] : 0; });
}

testing::AssertionResult is_unitary(const HostArray& q) {
  return is_near(adjoint(q) * q, identities(q.type, q.dims), allowance(q));
}

using Lapack = testing::TestWithParam<af::dtype>;
INSTANTIATE_TEST_SUITE_P(, Lapack, testing::ValuesIn(kMatrixTypes), type_name);

TEST_P(Lapack, LuGivesThePermutedRows) {
  for (const dim4& dims : kShapes)
    for (const HostArray& a : {matrices(GetParam(), dims), of_rank(GetParam(), dims, 3)}) {
      array lower, upper, pivot;
      af::lu(lower, upper, pivot, a.upload());
      const std::vector<int> rows = to_vector<int>(pivot);
      const HostArray l = download(lower), u = download(upper);
      EXPECT_EQ(l.dims, dim4(dims[0], std::min(dims[0], dims[1])));
      EXPECT_TRUE(matches(lower, triangle(l, false)) && matches(upper, triangle(u, true)));
      EXPECT_TRUE(is_near(
          l * u, tabulate(a.type, dims, [&](const dim4& at) { return a[dim4(rows.at(at[0]), at[1], 0, 0)]; }),
          allowance(a)))
          << dims;
    }
}

TEST_P(Lapack, QrGivesAUnitaryAndATriangle) {
  for (const dim4& dims : kShapes)
    for (const HostArray& a : {matrices(GetParam(), dims), of_rank(GetParam(), dims, 3)}) {
      array q, r, tau;
      af::qr(q, r, tau, a.upload());
      EXPECT_TRUE(is_unitary(download(q)));
      EXPECT_TRUE(matches(r, triangle(download(r), true)));
      EXPECT_EQ(tau.dims(), dim4(std::min(dims[0], dims[1])));
      EXPECT_TRUE(is_near(download(q) * download(r), a, allowance(a))) << dims;
    }
}

TEST_P(Lapack, SvdGivesTwoUnitariesAndDescendingValues) {
  for (const dim4& dims : {dim4(71, 67), dim4(19, 19), dim4(19, 37)})
    for (const HostArray& a : {matrices(GetParam(), dims), of_rank(GetParam(), dims, 3),
                               tabulate(GetParam(), dims, [](const dim4&) { return 0; })}) {
      array u, s, vt;
      af::svd(u, s, vt, a.upload());
      EXPECT_TRUE(is_unitary(download(u))) << dims;
      EXPECT_TRUE(is_unitary(download(vt))) << dims;
      EXPECT_EQ(s.type(), real_type(a.type));
      const std::vector<double> values = to_doubles(s);
      EXPECT_TRUE(std::ranges::is_sorted(values, std::greater()) && values.back() >= 0);
      EXPECT_TRUE(
          is_near(download(u) * on_diagonal(a.type, dims, download(s)) * download(vt), a, allowance(a)))
          << dims;
    }
}

TEST_P(Lapack, CholeskyReadsOneTriangle) {
  for (const dim4& dims : {dim4(67, 67), dim4(19, 19, 2, 3)})
    for (const bool upper : {true, false}) {
      const HostArray a = positive_definite(GetParam(), dims);
      array out;
      EXPECT_EQ(af::cholesky(out, triangle(a, upper, kNaN).upload(), upper), 0);
      const HostArray factor = download(out);
      EXPECT_TRUE(matches(out, triangle(factor, upper)));
      EXPECT_TRUE(is_near(upper ? adjoint(factor) * factor : factor * adjoint(factor), a, allowance(a)))
          << dims;
    }
}

TEST_P(Lapack, EighGivesAscendingValuesAndTheirVectors) {
  for (const dim4& dims : {dim4(67, 67), dim4(19, 19, 2, 3)}) {
    const HostArray b = matrices(GetParam(), dims), a = zipped(b.type, b, adjoint(b), std::plus());
    const array given = triangle(a, false, kNaN).upload();
    array values, vectors;
    af::eigh(values, vectors, given);
    const HostArray v = download(vectors);
    EXPECT_EQ(values.type(), real_type(a.type));
    EXPECT_EQ(values.dims(), dim4(dims[0], 1, dims[2], dims[3]));
    const std::vector<double> all = to_doubles(values);
    EXPECT_TRUE(std::is_sorted(all.end() - dims[0], all.end()));
    EXPECT_TRUE(is_unitary(v));
    EXPECT_TRUE(is_near(a * v, v * on_diagonal(a.type, dims, download(values)), allowance(a))) << dims;
    EXPECT_TRUE(is_near(af::eigh(given), download(values), allowance(a)));
  }
}

TEST_P(Lapack, SolveAndInverseUndoAProduct) {
  for (const dim4& dims : {dim4(67, 67), dim4(67, 67, 2), dim4(19, 19, 2, 3)}) {
    const HostArray a = regular(GetParam(), dims),
                    x = matrices(a.type, dim4(dims[0], 3, dims[2], dims[3]), 1);
    EXPECT_TRUE(is_near(af::solve(a.upload(), (a * x).upload()), x, allowance(a))) << dims;
    EXPECT_TRUE(is_near(a * download(af::inverse(a.upload())), identities(a.type, dims), allowance(a)))
        << dims;
  }
}

TEST_P(Lapack, SolveLuReusesTheFactors) {
  const HostArray a = regular(GetParam(), dim4(67, 67)), x = matrices(a.type, dim4(67, 3), 1);
  array packed = a.upload(), pivot;
  af::luInPlace(pivot, packed);
  EXPECT_TRUE(is_near(af::solveLU(packed, pivot, (a * x).upload()), x, allowance(a)));
}

TEST_P(Lapack, SolveReadsOneTriangleInAnyOrientation) {
  for (const dim4& dims : {dim4(67, 67), dim4(19, 19, 2, 3)})
    for (const bool upper : {true, false}) {
      const HostArray full = positive_definite(GetParam(), dims), given = triangle(full, upper, kNaN);
      const HostArray x = matrices(full.type, dim4(dims[0], 3, dims[2], dims[3]), 1);
      const array b = (triangle(full, upper) * x).upload();
      for (const array& a : {given.upload(), transposed(given).upload().T(), adjoint(given).upload().H()})
        EXPECT_TRUE(is_near(af::solve(a, b, upper ? AF_MAT_UPPER : AF_MAT_LOWER), x, allowance(full)))
            << dims;
    }
}

TEST_P(Lapack, SolveGivesTheLeastErrorOrTheLeastLength) {
  for (const dim_t batch : {1, 3}) {
    const HostArray tall = matrices(GetParam(), dim4(71, 19, batch)),
                    b = matrices(tall.type, dim4(71, 3, batch), 1);
    const HostArray x = download(af::solve(tall.upload(), b.upload()));
    EXPECT_TRUE(is_near(adjoint(tall) * tall * x, adjoint(tall) * b, allowance(tall)));
    // The shortest solution is the one in the span of the rows.
    const HostArray shortest = tall * matrices(tall.type, dim4(19, 3, batch), 2);
    EXPECT_TRUE(is_near(af::solve(adjoint(tall).upload(), (adjoint(tall) * shortest).upload()), shortest,
                        allowance(tall)));
  }
}

TEST_P(Lapack, SolveGivesTheShortestOfTheBestIfColumnsDependOnEachOther) {
  // Only the last matrix has full rank. The shortest solution is the one in the span of the rows.
  const std::array ranks{3, 18, 0, 19};
  const HostArray left = matrices(GetParam(), dim4(71, 19), 1), right = matrices(left.type, dim4(19, 19), 2);
  const HostArray mixers = tabulate(left.type, dim4(19, 19, 2, 2), [&](const dim4& at) {
    return at[0] < ranks[at[2] + 2 * at[3]] ? right[at] / Real{8} + Real(at[0] == at[1] ? 1 : 0) : 0;
  });
  for (const HostArray& a : {left * mixers, adjoint(left * mixers)}) {
    const HostArray shortest = adjoint(a) * matrices(a.type, dim4(a.dims[0], 3, 2, 2), 3);
    EXPECT_TRUE(is_near(af::solve(a.upload(), (a * shortest).upload()), shortest, allowance(a))) << a.dims;
    const HostArray b = matrices(a.type, dim4(a.dims[0], 3, 2, 2), 4),
                    x = download(af::solve(a.upload(), b.upload()));
    EXPECT_TRUE(is_near(adjoint(a) * a * x, adjoint(a) * b, allowance(a))) << a.dims;
  }
}

TEST_P(Lapack, SolveSharesAmongEqualColumnsWhateverTheUnitsOfTheOthers) {
  for (const dim_t rows : {5, 20000})
    for (const Real unit : {1.0L, 0x1p-30L, 0x1p30L}) {
      const HostArray two = matrices(GetParam(), dim4(rows, 2)), units = column(two.type, {unit, 1, 1});
      const HostArray a = tabulate(two.type, dim4(rows, 3), [&](const dim4& at) {
        return two[dim4(at[0], at[1] == 0 ? 0 : 1, 0, 0)] * units.values[at[1]];
      });
      const array b = (two * column(two.type, {3, 4})).upload();
      EXPECT_TRUE(is_near(af::solve(a.upload(), b) * units.upload(), column(a.type, {3, 2, 2}), 64))
          << rows << " rows, unit " << unit;
    }
}

TEST_P(Lapack, SolveFindsThatLongConstantColumnsDependOnEachOther) {
  const array ones = af::constant(1, 5000, GetParam());
  for (const Real level : {0.1L, 1.1L, 2.1L, 3.1L}) {
    const Real square = level * level + 1;
    EXPECT_TRUE(is_near(af::solve(af::join(1, ones * static_cast<double>(level), ones), ones),
                        column(GetParam(), {level / square, 1 / square}), 5000));
  }
}

TEST_P(Lapack, PinverseMeetsPenrosesConditions) {
  for (const HostArray& a : {matrices(GetParam(), dim4(71, 19, 2)), of_rank(GetParam(), dim4(19, 71), 3),
                             matrices(GetParam(), dim4(131, 67))}) {
    const HostArray p = download(af::pinverse(a.upload())), left = p * a, right = a * p;
    EXPECT_TRUE(is_near(a * left, a, allowance(a))) << a.dims;
    EXPECT_TRUE(is_near(left * p, p, allowance(a))) << a.dims;
    EXPECT_TRUE(is_near(adjoint(left), left, allowance(a))) << a.dims;
    EXPECT_TRUE(is_near(adjoint(right), right, allowance(a))) << a.dims;
  }
}

TEST_P(Lapack, RankCountsIndependentColumns) {
  for (const dim4& dims : kShapes) {
    EXPECT_EQ(af::rank(matrices(GetParam(), dims).upload()), std::min(dims[0], dims[1]));
    EXPECT_EQ(af::rank(of_rank(GetParam(), dims, 3).upload(), 1e-3), 3);
  }
}

TEST_P(Lapack, DetFollowsTheRuleOfSarrus) {
  const HostArray a = regular(GetParam(), dim4(3, 3, 5, 2));
  const HostArray expected = tabulate(a.type, dim4(1, 1, 5, 2), [&](const dim4& at) {
    const auto element = [&](dim_t row, dim_t column) { return a[dim4(row, column % 3, at[2], at[3])]; };
    Number total = 0;
    for (dim_t j = 0; j < 3; ++j)
      total +=
          element(0, j) * (element(1, j + 1) * element(2, j + 2) - element(1, j + 2) * element(2, j + 1));
    return total;
  });
  EXPECT_TRUE(is_near(af::det(a.upload()), expected, allowance(a)));
}

TEST_P(Lapack, TheMatrixTwoNormIsTheGreatestSingularValue) {
  const HostArray x = matrices(GetParam(), dim4(19), 1), y = matrices(x.type, dim4(71), 2);
  const Real expected = std::sqrt(std::abs((adjoint(x) * x).values[0] * (adjoint(y) * y).values[0]));
  EXPECT_NEAR(af::norm((x * adjoint(y)).upload(), AF_NORM_MATRIX_2), expected,
              expected * allowance(y) * epsilon_of(x.type));
}

TEST(Factorising, TakesViewsAndLeavesItsInputAlone) {
  const HostArray a = regular(f32, dim4(67, 67)), x = matrices(f32, dim4(67, 3), 1), b = a * x;
  const std::vector<array> systems = forms_of(a.upload()), sides = forms_of(b.upload());
  for (std::size_t form = 0; form < systems.size(); ++form) {
    array u, s, vt, q, r, tau;
    EXPECT_TRUE(is_near(af::solve(systems[form], sides[form]), x, allowance(a)));
    af::svd(u, s, vt, systems[form]);
    EXPECT_TRUE(is_near(download(u) * on_diagonal(f32, a.dims, download(s)) * download(vt), a, allowance(a)));
    af::qr(q, r, tau, systems[form]);
    EXPECT_TRUE(is_near(download(q) * download(r), a, allowance(a)));
    EXPECT_TRUE(matches(systems[form], a) && matches(sides[form], b));
  }
}

TEST(Factorising, InPlaceGivesLapacksPackedFormsAndSparesCopies) {
  const HostArray a = listed(f64, dim4(2, 2), {3, 4, 6, 13});
  const array original = a.upload();
  array packed = original, extra, u, vt;
  af::luInPlace(extra, packed);
  EXPECT_TRUE(matches(packed, listed(f64, a.dims, {4, 0.75, 13, -3.75})));
  EXPECT_EQ(to_vector<int>(extra), (std::vector{2, 2}));
  af::lu(packed, extra, original, false);
  EXPECT_EQ(to_vector<int>(extra), (std::vector{1, 0}));

  packed = original;
  af::qrInPlace(extra, packed);
  EXPECT_TRUE(is_near(packed, listed(f64, a.dims, {-5, 0.5, -14, 3}), allowance(a)));
  EXPECT_DOUBLE_EQ(to_vector<double>(extra)[0], 1.6);

  packed = original;
  af::svdInPlace(u, extra, vt, packed);
  EXPECT_TRUE(
      is_near(download(u) * on_diagonal(f64, a.dims, download(extra)) * download(vt), a, allowance(a)));
  EXPECT_TRUE(matches(original, a));

  packed = listed(f64, a.dims, {4, 77, 6, 25}).upload();
  EXPECT_EQ(af::choleskyInPlace(packed), 0);
  EXPECT_TRUE(is_near(packed, listed(f64, a.dims, {2, 77, 3, 4}), 1));
}

TEST(Factorising, MoreMatricesThanAGridHoldsReachesTheLast) {
  const HostArray a = regular(f32, dim4(2, 2, 70001));
  EXPECT_TRUE(is_near(a * download(af::inverse(a.upload())), identities(f32, a.dims), allowance(a)));
}

TEST(Factorising, OneElementWorks) {
  const array four{4.F};
  array out, u, vt;
  EXPECT_EQ(to_vector<float>(af::solve(four, array{2.F})), std::vector{0.5F});
  EXPECT_EQ(af::cholesky(out, four), 0);
  EXPECT_FLOAT_EQ(to_vector<float>(out)[0], 2);
  af::svd(u, out, vt, four);
  EXPECT_EQ(to_vector<float>(out), std::vector{4.F});
  EXPECT_EQ(to_vector<float>(af::eigh(four)), std::vector{4.F});
  EXPECT_EQ(af::det<float>(four), 4);
}

TEST(Factorising, NothingGivesNothing) {
  const array nothing;
  array a{1}, b{1}, c{1};
  const auto are_emptied = [&] {
    const bool are_empty = a.isempty() && b.isempty() && c.isempty();
    a = b = c = array{1};
    return are_empty;
  };
  af::lu(a, b, c, nothing);
  EXPECT_TRUE(are_emptied());
  af::qr(a, b, c, nothing);
  EXPECT_TRUE(are_emptied());
  af::svd(a, b, c, nothing);
  EXPECT_TRUE(are_emptied());
  af::eigh(a, b, nothing);
  EXPECT_EQ(af::cholesky(c, nothing), 0);
  EXPECT_TRUE(are_emptied());
  EXPECT_TRUE(af::solve(nothing, nothing).isempty() && af::inverse(nothing).isempty() &&
              af::pinverse(nothing).isempty());
  EXPECT_EQ(af::rank(nothing), 0);
  EXPECT_EQ(af::norm(nothing), 0);
  EXPECT_EQ(af::det<double>(nothing), 1);
  EXPECT_TRUE(af::isLAPACKAvailable());
}

TEST(Singular, ASystemIsAnErrorThatNamesThePivot) {
  const array a = listed(f32, dim4(2, 2), {1, 2, 2, 4}).upload(), b{1.F, 1.F},
              one = identities(f32, dim4(2, 2)).upload();
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "solve: pivot 1 is exactly zero", [&] { af::solve(a, b); }));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "inverse: pivot 1 of matrix (2, 0) in the batch",
                         [&] { af::inverse(af::join(2, one, one, a)); }));
  array packed, pivot;
  af::lu(packed, pivot, a);
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "solveLU: pivot 1", [&] { af::solveLU(packed, pivot, b); }));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "solve: pivot 1", [&] { af::solve(packed, b, AF_MAT_UPPER); }));
  EXPECT_EQ(af::det<float>(a), 0);
  EXPECT_EQ(af::rank(listed(f32, dim4(2, 2), {0, 0, 1, 1}).upload()), 1);
}

TEST(Singular, CholeskyGivesTheOrderOfTheMinor) {
  const array batch = listed(f32, dim4(2, 2, 3), {1, 0, 0, 1, 1, 2, 2, 1, -1, 0, 0, 1}).upload();
  array out, status;
  EXPECT_EQ(af::cholesky(out, batch.slice(2)), 1);
  EXPECT_EQ(af::cholesky(out, batch), 2);
  af::cholesky(out, status, batch);
  EXPECT_TRUE(matches(status, listed(s32, dim4(1, 1, 3), {0, 2, 1})));
}

TEST(Singular, CholeskyTakesNoNanOrInfinityForPositive) {
  for (const af::dtype type : {f32, c64})
    for (const dim_t side : {4, 150})
      for (const Real bad : {kNaN, kInf}) {
        // On the diagonal, below it, before a negative minor, after one, and nowhere.
        HostArray a =
            mapped(type, identities(type, dim4(side, side, 5)), [](Number x) { return x * Real{4}; });
        a[dim4(2, 2, 0, 0)] = a[dim4(side - 1, 1, 1, 0)] = a[dim4(1, 1, 2, 0)] = a[dim4(2, 2, 3, 0)] = bad;
        a[dim4(3, 3, 2, 0)] = a[dim4(0, 0, 3, 0)] = -1;
        array out, status, first = a.upload().slice(0);
        af::cholesky(out, status, a.upload(), false);
        EXPECT_THAT(to_vector<int>(status), testing::ElementsAre(3, side, 2, 1, 0));
        EXPECT_EQ(af::cholesky(out, first), 3);
        EXPECT_EQ(af::choleskyInPlace(first), 3);
      }
}

TEST(Det, KeepsItsSignAndRange) {
  EXPECT_EQ(af::det<double>(listed(f32, dim4(2, 2), {0, 1, 1, 0}).upload()), -1);
  const HostArray scales =
      tabulate(f32, dim4(64), [](const dim4& at) { return std::ldexp(Real{1}, at[0] < 32 ? 20 : -20); });
  EXPECT_EQ(af::det<float>(on_diagonal(f32, dim4(64, 64), scales).upload()), 1);
}

TEST(Norm, HasEachType) {
  for (const HostArray& given : {listed(f32, dim4(2, 3), {1, -2, 0, 4, -2, 0}),
                                 listed(c64, dim4(2, 3), {1, Number(0, 2), 0, -4, 2, 0})}) {
    const array a = given.upload();
    const double error = 50 * static_cast<double>(epsilon_of(given.type));
    EXPECT_NEAR(af::norm(a), 5, error);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_1), 9, error);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_INF), 4, error);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_P, 3), std::cbrt(81), error);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_1), 4, error);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_INF), 6, error);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_L_PQ, 2, 1), std::sqrt(5) + 6, error);
  }
}

TEST(Norm, NeitherOverflowsNorStallsNorHidesNan) {
  for (const float scale : {0x1p100F, 0x1p-100F, 0.F})
    EXPECT_FLOAT_EQ(af::norm(array{3 * scale, 4 * scale}), 5 * scale);
  EXPECT_DOUBLE_EQ(af::norm(array{3e200, 4e200}), 5e200);
  EXPECT_EQ(af::norm(af::constant(1, 25'000'000, f16)), 5000);
  EXPECT_TRUE(std::isnan(af::norm(array{1.F, std::nanf("")}, AF_NORM_VECTOR_INF)));
}

TEST(Factorising, BadArgumentsSayWhatIsWrong) {
  const array square = identities(f32, dim4(2, 2)).upload(), batch = af::tile(square, 1, 1, 3), b{1.F, 1.F};
  array wide = af::constant(1, 2, 3), x, y, z;
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "lu: the matrix must be f32, f64, c32 or c64, but is s32",
                         [&] { af::lu(x, y, square.as(s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "f16", [&] { af::inverse(square.as(f16)); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "rank: takes one matrix", [&] { af::rank(batch); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "det<array>", [&] { af::det<float>(batch); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "norm", [&] { af::norm(batch, AF_NORM_MATRIX_1); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "cholesky: the matrix must be square", [&] { af::cholesky(x, wide); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "square", [&] { af::solve(wide, b, AF_MAT_LOWER); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "fewer rows", [&] { af::svdInPlace(x, y, z, wide); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "a [3 2 1 1] has 3 rows but b [2 1 1 1] has 2",
                         [&] { af::solve(wide.T(), b); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "which is a batch", [&] { af::solve(batch, af::tile(b, 1, 1, 7)); }));
  EXPECT_TRUE(fails_with(AF_ERR_DIFF_TYPE, "f32 and f64", [&] { af::solve(square, b.as(f64)); }));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "AF_MAT_LOWER", [&] { af::solve(square, b, AF_MAT_TRANS); }));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "AF_MAT_NONE", [&] { af::inverse(square, AF_MAT_UPPER); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "pivot 1 is not a row from 1 to 2",
                         [&] { af::solveLU(square, array{1, 0}, b); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "there are 1", [&] { af::solveLU(square, array{1}, b); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "s32", [&] { af::solveLU(square, b, b); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "tolerance", [&] { af::pinverse(square, -1); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "p must be positive", [&] { af::norm(b, AF_NORM_VECTOR_P, 0); }));
  const array infinite = listed(f32, dim4(2, 2), {1, kInf, 0, 1}).upload();
  EXPECT_TRUE(
      fails_with(AF_ERR_ARG, "svd: element (1, 0) is NaN or infinite", [&] { af::svd(x, y, z, infinite); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "eigh: element (1, 0)", [&] { af::eigh(infinite); }));
}

}  // namespace
TEST(DefaultTolerance, SuitsAnyScaleAndLength) {
  EXPECT_EQ(af::rank(af::identity(3, 3) * 1e-6), 3);
  const af::array column{0.3F, 0.7F, 1.1F};
  EXPECT_EQ(af::rank(column * column.T() * 1e7), 1);
  EXPECT_NEAR(af::sum<double>(af::pinverse(af::constant(1, 1500000))), 1, 1e-2);
}

}  // namespace test
