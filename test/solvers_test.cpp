// Thin and batched factorisations, eigenvalues, the matrix exponential, and iterative solvers.
#include "support/closeness.h"

namespace {

using af::array;
using af::span;
using test::doubles;
using test::fails_with;
using test::has_values;
using test::is_near;
using test::uniform;

TEST(ThinFactors, MultiplyBackAndAreOrthonormal) {
  for (const af::dtype type : {f64, c64})
    for (const af::shape& shape : {af::shape{7, 3, 2}, af::shape{3, 7, 2}})
      for (const array& a : test::forms_of(uniform(shape, 1, type))) {
        const array identity = af::moddims(af::identity(af::dim4(3, 3, 2), type), af::shape{3, 3, 2});
        array u, s, vt, q, r;
        af::svdThin(u, s, vt, a);
        EXPECT_TRUE(is_near(af::matmul(u, s * vt), a, 1e-14));
        EXPECT_TRUE(is_near(af::matmul(u.H(), u) + af::matmul(vt, vt.H()), 2 * identity, 1e-14));
        EXPECT_TRUE(is_near(af::singularValues(a), af::sort(s, 0, false), 1e-14));
        af::qrThin(q, r, a);
        EXPECT_TRUE(is_near(af::matmul(q, af::upper(r)), a, 1e-14));
        EXPECT_TRUE(is_near(af::matmul(q.H(), q), identity, 1e-14));
      }
}

TEST(ThinFactors, TakeTallAndEmptyMatricesAndRefuseNaN) {
  array u, s, vt;
  af::svdThin(u, s, vt, af::randu(200000, 4));
  EXPECT_EQ(u.dims(), af::dim4(200000, 4));
  af::qrThin(u, vt, array(5, 0));
  EXPECT_EQ(u.dims(), af::dim4(5, 0, 1));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "NaN", [] { af::singularValues(af::constant(af::NaN, 2, 2)); }));
}

TEST(FullFactors, TakeBatches) {
  for (const af::dtype type : {f64, c64})
    for (const af::dim4& dims : {af::dim4(5, 3, 2, 3), af::dim4(3, 5, 6), af::dim4(4, 4, 6)}) {
      const array a = af::moddims(uniform({dims.elements()}, 7, type), dims);
      const af::seq side(static_cast<double>(std::min(dims[0], dims[1])));
      array left, right, more;
      af::lu(left, right, more, a);
      const array permuted = af::matmul(left, right);
      for (int i = 0; i < 6; ++i) {
        const auto own = [&](const array& in) -> array { return in(span, span, i % dims[2], i / dims[2]); };
        EXPECT_TRUE(is_near(own(permuted), own(a)(own(more), span), 1e-14));
      }
      af::qr(left, right, more, a);
      EXPECT_TRUE(is_near(af::matmul(left, right), a, 1e-14));
      EXPECT_TRUE(is_near(af::matmul(left, left.H(), a), a, 1e-14));
      af::svd(left, more, right, a);
      EXPECT_TRUE(is_near(af::matmul(left(span, side), more * right(side, span)), a, 1e-14));
      EXPECT_TRUE(is_near(af::matmul(af::matmul(left, left.H()), a, af::matmul(right.H(), right)), a, 1e-14));
    }
  const array a = uniform({3, 3, 2}, 2) + af::identity(3, 3, f64), b = uniform({3, 2, 1, 4}, 3);
  array packed, swaps;
  af::lu(packed, swaps, a);
  EXPECT_TRUE(is_near(af::matmul(a, af::solveLU(packed, swaps, b)), af::tile(b, 1, 1, 2), 1e-13));
  EXPECT_TRUE(is_near(af::matmul(a.slice(1), af::solveLU(packed.slice(1), swaps.slice(1), b)), b, 1e-13));
}

TEST(Eigensystems, OfGeneralMatrices) {
  for (const af::dtype type : {f32, c32, f64, c64})
    for (const array& a :
         test::forms_of((uniform({7, 7, 3}, 8, type == c32 || type == c64 ? c64 : f64) - 0.5).as(type))) {
      const double tolerance = a.isdouble() ? 1e-13 : 1e-4;
      array values, vectors;
      af::eig(values, vectors, a);
      EXPECT_EQ(values.type(), a.isdouble() ? c64 : c32);
      EXPECT_TRUE(is_near(af::matmul(a, vectors), vectors * values.T(), tolerance));
      EXPECT_TRUE(
          has_values(af::sum(af::pow(af::abs(vectors), 2), 0), std::vector<double>(21, 1), tolerance));
      EXPECT_TRUE(is_near(af::product(af::eig(a), 0), af::det(a).as(values.type()), tolerance));
    }
}

TEST(Eigensystems, HaveConjugatePairsAndRefuseBadMatrices) {
  const array turn = test::from_vector<double>({2, 2}, {1, 2, -2, 1});
  EXPECT_TRUE(has_values(af::real(af::eig(turn)), {1, 1}));
  EXPECT_TRUE(has_values(af::imag(af::eig(turn)), {2, -2}));
  EXPECT_TRUE(has_values(af::real(af::eig(doubles({-3}))), {-3}));
  EXPECT_EQ(af::eig(array(0, 0, 3)).dims(), af::dim4(0, 1, 3));
  const auto replayed = af::compile([](const array& a) { return af::imag(af::eig(a)); });
  EXPECT_TRUE(has_values(replayed(2 * turn), {4, -4}));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "NaN", [&] { af::eig(turn / 0); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "square", [&] { af::eig(turn.col(0)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "as(f32)", [&] { af::eig(turn.as(s32)); }));
}

TEST(LeastSquares, IsShortestAndGivesEachRank) {
  const array a = test::from_vector<double>({3, 2, 2}, {1, 1, 1, 0, 1, 2, 1, 1, 1, 1, 1, 1});
  array x, rank;
  af::lstsq(x, rank, a, doubles({1, 2, 6}));
  EXPECT_TRUE(has_values(x, {0.5, 2.5, 1.5, 1.5}));
  EXPECT_TRUE(has_values(rank, {2, 1}));
  af::lstsq(x, rank, array(0, 2), array(0, 1));
  EXPECT_TRUE(has_values(af::join(0, x, rank), {0, 0, 0}));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "rows", [&] { af::lstsq(x, rank, a, doubles({1, 2})); }));
}

TEST(Systems, BroadcastTheirBatchesAndProductsPromote) {
  const array a = uniform({3, 3, 2}, 2) + af::identity(3, 3, f64), b = uniform({3, 2, 1, 4}, 3);
  EXPECT_TRUE(is_near(af::matmul(a, af::solve(a, b)), af::tile(b, 1, 1, 2), 1e-13));
  EXPECT_TRUE(is_near(af::matmul(a.slice(0), af::solve(a.slice(0), b)), b, 1e-13));
  EXPECT_TRUE(has_values(af::matmul(array{1, 2}.T(), doubles({0.1, 0.25})), {0.6}));
}

TEST(MatrixExponential, ScalesEachMatrixOnItsOwn) {
  const array a = test::from_vector<double>({2, 2, 3}, {1, -4, 9, 2, 0, 0, 1e-9, 0, af::Inf, 0, 0, 0});
  // The first is SciPy's.
  EXPECT_TRUE(has_values(af::expm(a),
                         {4.38832072350147, 0.897642267893894, -2.01969510276126, 4.163910156528, 1, 0, 1e-9,
                          1, af::NaN, af::NaN, af::NaN, af::NaN},
                         1e-13, 1e-9));
  EXPECT_TRUE(has_values(af::imag(af::expm(af::complex(0, doubles({100})))), {std::sin(100)}));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "square", [] { af::expm(array(2, 3)); }));
}

using Solver = decltype(&af::cg<>);
const std::array<Solver, 3> kSolvers{af::cg<>, af::bicgstab<>, af::gmres<>};

af::IterationOptions within(double tolerance) {
  af::IterationOptions options;
  options.tolerance = tolerance;
  return options;
}

TEST(Iterations, SolveWithMatricesAndFunctions) {
  for (const af::dtype type : {f64, c64})
    for (const Solver solver : kSolvers) {
      const array root = uniform({30, 30}, 4, type) - 0.5, scales = af::range(30).as(type) + 1,
                  b = uniform({30}, 5, type);
      const array a =
          (solver == kSolvers[0] ? af::matmul(root.H(), root) / 9 : root / 4) + af::diag(scales, 0, false);
      const auto times = [&](const array& x) { return af::matmul(a, x); };
      const af::IterationResult plain = solver(a, b, within(1e-11), {});
      const af::IterationResult helped =
          solver(times, b, within(1e-11), [&](const array& x) { return x / scales; });
      for (const af::IterationResult& result : {plain, helped, solver(af::sparse(a), b, within(1e-11), {})}) {
        EXPECT_TRUE(result.converged);
        EXPECT_NEAR(result.residual, af::norm(b - times(result.x)) / af::norm(b), 1e-14);
        EXPECT_TRUE(is_near(result.x, af::solve(a, b), 1e-10));
      }
      EXPECT_LT(helped.steps, plain.steps);
    }
}

TEST(Iterations, WorkOnAGridAtAnyScale) {
  const auto screened = [](const array& u) {
    return 5 * u - af::shift(u, 1) - af::shift(u, -1) - af::shift(u, 0, 1) - af::shift(u, 0, -1);
  };
  const array truth = uniform({12, 9}, 6).as(f32);
  for (const Solver solver : kSolvers)
    for (const double scale : {1e-30, 1e30})
      EXPECT_TRUE(is_near(solver(screened, screened(truth) * scale, {}, {}).x / scale, truth, 1e-4));
}

TEST(Iterations, GmresKeepsALongBasisOrthogonal) {
  // Without a second pass of Gram and Schmidt's, it needs more steps than there are unknowns.
  const array scales = af::pow(1e6, af::range(60).as(f64) / 59), b = uniform({60}, 9) + 1;
  af::IterationOptions options = within(1e-8);
  options.restart = 60;
  const af::IterationResult found = af::gmres([&](const array& x) { return scales * x; }, b, options);
  EXPECT_TRUE(found.converged);
  EXPECT_LE(found.steps, 60);
}

TEST(Iterations, HaveTheDerivativeOfTheSolution) {
  const array rows{2, 0, 1, 1, 0, 2}, columns{2, 0, 1, 0, 1, 0}, heavy = doubles({4, 4, 4, 0, 0, 0});
  for (const af::dtype type : {f64, c64}) {
    const array b = uniform({3, 2}, 10, type);
    for (const Solver solver : {kSolvers[1], kSolvers[2]})
      EXPECT_RULE(solver(x + 3 * af::identity(3, 3), y, within(1e-14), af::identity(3, 3, type)).x,
                  uniform({3, 3}, 11, type), b);
    EXPECT_RULE(af::cg(af::matmul(x.H(), x) + af::identity(3, 3), y, within(1e-14)).x,
                uniform({3, 3}, 12, type), b);
    const auto through_sparse = [&](const array& values, const array& sides) {
      const array a = af::sparse(3, 3, values + heavy, rows, columns, AF_STORAGE_COO);
      const array x = af::gmres(a, sides, within(1e-14)).x;
      return x * af::matmul(a, x);
    };
    EXPECT_RULE(through_sparse(x, y), uniform({6}, 13, type), b);
  }
}

TEST(Iterations, DifferentiateThroughAFunctionAndWhatItCaptures) {
  const auto solution = [](const array& weights, const array& b) {
    const array centre = 4 + weights * weights;
    const auto stencil = [&](const array& u) {
      return centre * u - af::shift(u, 1) - 0.5 * af::shift(u, 0, -1);
    };
    return af::bicgstab(stencil, b, within(1e-14), [&](const array& u) { return u / centre; }).x;
  };
  const array weights = uniform({3, 2}, 14), b = uniform({3, 2}, 15);
  EXPECT_RULE(solution(x, y), weights, b);
}

TEST(Iterations, DifferentiateWithoutAPreconditionerThatHasNoDerivative) {
  const array scales = af::range(30).as(f64) + 1, a = af::diag(scales, 0, false);
  array packed, swaps;
  af::lu(packed, swaps, a);
  af::IterationOptions options = within(1e-12);
  const auto loss = [&](const array& b) {
    return af::sum(af::cg(a, b, options, [&](const array& x) { return af::solveLU(packed, swaps, x); }).x);
  };
  EXPECT_TRUE(is_near(af::gradient(loss)(scales), 1 / scales, 1e-10));
  options.maxSteps = 1;
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "raise maxSteps", [&] { af::gradient(loss)(scales); }));
}

TEST(Iterations, SayWhenTheyHaveNotConverged) {
  const array a = af::diag(af::range(40) + 1, 0, false), b = af::constant(1, 40);
  for (const Solver solver : kSolvers) {
    af::IterationOptions options;
    options.maxSteps = 3;
    const af::IterationResult early = solver(a, b, options, {});
    EXPECT_FALSE(early.converged);
    EXPECT_EQ(early.steps, 3);
    options.start = 1 / (af::range(40) + 1);
    EXPECT_EQ(solver(a, b, options, {}).steps, 0);

    const af::IterationResult at_rounding = solver(a + 0.1, b, within(0), {});
    EXPECT_FALSE(at_rounding.converged);
    EXPECT_LT(at_rounding.residual, 1e-6);
    EXPECT_FALSE(solver(a * af::NaN, b, {}, {}).converged);
    EXPECT_FALSE(solver(a, b * af::Inf, {}, {}).converged);
    EXPECT_EQ(solver(0 * a, b, {}, {}).residual, 1);
    EXPECT_EQ(solver(af::identity(40, 40), b, {}, {}).steps, 1);
    EXPECT_TRUE(solver(a, 0 * b, {}, {}).converged);
    EXPECT_TRUE(fails_with(AF_ERR_SIZE, "square", [&] { solver(a.cols(0, 3), b, {}, {}); }));
    EXPECT_TRUE(fails_with(AF_ERR_SIZE, "the preconditioner",
                           [&] { solver(a, b, {}, [](const array& x) { return x(span, 0).T(); }); }));
  }
}

}  // namespace
