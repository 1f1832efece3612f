// Linear systems and inverses.
#include <af/arith.h>
#include <af/data.h>
#include <af/lapack.h>

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/linear_algebra/factorise.h"
#include "api/cpp/linear_algebra/matrix_rules.h"
#include "api/cpp/sparse/sparse_matrix.h"
#include "array/checks.h"
#include "graph/recorder.h"
#include "kernels/pivots.h"

namespace af {

using namespace fuse;
using namespace fuse::api;
using backend::Factorisations;

namespace {

void check_no_options(const char* function, matProp options) {
  if (options != AF_MAT_NONE)
    fail(AF_ERR_NOT_SUPPORTED, "{}: the options must be AF_MAT_NONE, but are {}", function,
         static_cast<int>(options));
}

void mark_zero_pivots(const backend::Matrices& factors, const NodePtr& flags) {
  with_parts_of(factors.type, [&]<typename T, int kParts> {
    kernels::mark_zero_pivots<T>(*flags->device, {flags->elements, 8}, factors.rows, factors.leading,
                                 factors.stride, kParts, static_cast<const T*>(factors.data),
                                 data_of<std::uint8_t>(flags));
  });
}

/// It waits for the device.
void check_pivots(const char* function, const NodePtr& flags) {
  const std::int64_t rows = flags->shape[0];
  std::vector<std::uint8_t> is_zero(flags->elements);
  download(flags, is_zero.data());
  if (const std::int64_t at = std::ranges::find(is_zero, 1) - is_zero.begin(); at < flags->elements)
    fail(AF_ERR_RUNTIME,
         "{}: pivot {}{} is exactly zero, counting from 0, so the matrix is singular; pinverse takes such a "
         "matrix",
         function, at % rows, of_matrix(flags->shape, at / rows));
}

/// Runs a routine whose first operand is the right-hand sides, and waits for the device to check its pivots.
/// \param routine It has no results yet. It will be given the solutions, and a flag to write for each pivot.
NodePtr checked_solution(const char* function, Routine routine, std::initializer_list<NodePtr> operands) {
  const Node& sides = **operands.begin();
  check_countable(function, sides.shape);
  routine.results = {{sides.type, sides.shape, 0}, {u8, sides.shape.with(1, 1)}};
  const std::vector<NodePtr> results = graph::call(*sides.device, std::move(routine), operands);
  check_pivots(function, results[1]);
  return results[0];
}

NodePtr solve_by_lu(const char* function, const Factors& lu, const NodePtr& b) {
  const auto substitute = [](Routine::Nodes in, Routine::Nodes out) {
    const NodePtr packed = dense_and_aligned(in[1]);
    run(*packed->device, &Factorisations::solve_lu,
        {{matrices_in(packed), matrices_in(in[2])}, matrices_in(out[0])});
    mark_zero_pivots(matrices_in(packed), out[1]);
  };
  return checked_solution(function, {"solve_lu", {}, substitute}, {b, lu.packed, lu.steps});
}

NodePtr solve_triangular(const NodePtr& a, const NodePtr& b, bool upper) {
  const auto substitute = [upper](Routine::Nodes in, Routine::Nodes out) {
    const backend::Matrices sides = matrices_in(out[0]);
    const Operand operand("solve", in[1]);
    const backend::Matrices triangles = operand.run(2, sides.count);
    run(*out[0]->device, &Factorisations::solve_triangular,
        {triangles, sides, upper == (triangles.form == backend::Matrices::Plain)});
    mark_zero_pivots(triangles, out[1]);
  };
  const Shape& shape = a->shape;
  return checked_solution(
      "solve", {.name = "solve_triangular", .results = {}, .run = substitute, .takes_strides = true},
      {b, graph::reshape(a, Shape(shape[0], shape[1], shape.elements_from(2)))});
}

/// The columns of `solutions`, less their parts in the null space.
/// \param null_vectors Columns that span that space, followed by columns of zeros.
/// \param is_null A column with a flag for each of those.
array shortest(const array& solutions, const array& null_vectors, const array& is_null) {
  // Reflections would add the rounding errors of a large unknown to others that have nothing to do with it.
  const array is_free = anyTrue(null_vectors, 1);
  const Factors qr = qr_of("solve", node_of(null_vectors));
  const array parts = wrap(reflected("solve", qr, node_of(select(is_free, solutions, 0)), true));
  return select(is_free, wrap(reflected("solve", qr, node_of(select(is_null, 0, parts)), false)), solutions);
}

/// The triangles R of a QR factorisation, with columns of length 1, so that one in small units does not pass
/// for a rounding error.
struct ScaledTriangles {
  explicit ScaledTriangles(const Factors& qr) {
    const array r = upper(wrap(graph::slice(qr.packed, 0, 0, qr.packed->shape[1])));
    const array peaks = max(abs(r), 0), shares = abs(r) / peaks;
    lengths = select(peaks == 0, 1, peaks * sqrt(sum(shares * shares, 0))).copy();
    scaled = r / lengths;
  }

  array lengths, scaled;
};

/// The pseudo-inverses of the triangles, or null if each has independent columns. It waits for the device.
/// \param noise Singular values up to this share of the greatest count as zero.
NodePtr inverse_if_dependent(const ScaledTriangles& r, double noise) {
  const SingularSystem system = svd_of("solve", node_of(select(isNaN(r.scaled), 0, r.scaled)), Vectors::Thin);
  const array values = wrap(system.values), v = wrap(adjoint(system.vt));
  const array is_null = values <= noise * wrap(graph::slice(system.values, 0, 0, 1));
  if (!anyTrue<bool>(is_null)) return nullptr;
  const array unscaled = v / r.lengths.T();
  const NodePtr inverse =
      multiply("solve", node_of(unscaled * select(is_null, 0, 1 / values).T()), adjoint(system.u));
  const array null_vectors = select(is_null.T() && abs(v) > noise, unscaled, 0);
  return node_of(shortest(wrap(inverse), flip(null_vectors, 1), flip(is_null, 0)));
}

/// With a = Q R, it solves R x = Q^H b.
/// \param inverse The pseudo-inverse of R, or null to substitute.
NodePtr least_squares(const Factors& qr, const NodePtr& inverse, const NodePtr& b) {
  const auto top = [&](const NodePtr& node) { return graph::slice(node, 0, 0, qr.packed->shape[1]); };
  const NodePtr sides = top(reflected("solve", qr, b, true));
  return inverse ? multiply("solve", inverse, sides) : solve_triangular(top(qr.packed), sides, true);
}

/// With a^H = Q R, it solves R^H y = b, and x is Q y.
NodePtr least_length(const Factors& qr, const NodePtr& inverse, const NodePtr& b) {
  const NodePtr y = inverse ? multiply("solve", adjoint(inverse), b)
                            : solve_triangular(adjoint(graph::slice(qr.packed, 0, 0, b->shape[0])), b, false);
  return reflected("solve", qr,
                   graph::view(y, y->shape.with(0, qr.packed->shape[0]), {.border = {Border::Zero}}), false);
}

double epsilon_of(dtype type) {
  return is_double(type) ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
}

NodePtr solve_by_qr(const NodePtr& a, const NodePtr& b) {
  const bool is_tall = a->shape[0] > a->shape[1];
  const NodePtr tall = is_tall ? a : adjoint(a);
  const auto finish = is_tall ? least_squares : least_length;
  const double epsilon = epsilon_of(a->type), terms = static_cast<double>(tall->shape[0]);
  Factors qr = qr_of("solve", tall);
  // A small difference of large columns has their rounding errors, so the diagonal only says when to look
  // closer.
  if (!anyTrue<bool>(abs(diag(ScaledTriangles(qr).scaled)) <= std::sqrt(epsilon) + terms * epsilon))
    return finish(qr, nullptr, b);
  // In f32, the errors of long sums would hide singular values that the data still determines.
  const dtype wide = promote(a->type, f64);
  if (wide != a->type) qr = qr_of("solve", graph::cast(tall, wide));
  const NodePtr inverse = inverse_if_dependent(ScaledTriangles(qr), 2 * epsilon + terms * epsilon_of(wide));
  return graph::cast(finish(qr, inverse, graph::cast(b, wide)), a->type);
}

NodePtr solution(const NodePtr& a, const NodePtr& b, matProp options) {
  if (options != AF_MAT_NONE) return solve_triangular(a, b, options == AF_MAT_UPPER);
  if (a->shape[0] == a->shape[1]) return solve_by_lu("solve", lu_of("solve", a), b);
  return solve_by_qr(a, b);
}

/// Gauss-Jordan elimination with partial pivoting, written so that a lane holds a whole matrix in its
/// registers. Returns null if a pivot is zero, and so waits for the device.
NodePtr inverse_of_small(const NodePtr& matrices) {
  Device& device = *matrices->device;
  const std::int64_t size = matrices->shape[0];
  const array rows = wrap(graph::iota(device, u32, Shape(size)));
  const auto line = [](const array& in, int axis, std::int64_t number) {
    return wrap(graph::slice(node_of(in), axis, number, 1));
  };
  // The matrix turns into the identity, and the identity into the inverse.
  std::array sides{matrices, identities(device, matrices->type, matrices->shape)};
  NodePtr is_singular = graph::constant(&device, b8, Shape(), 0);
  for (std::int64_t step = 0; step < size; ++step) {
    const array column = line(wrap(sides[0]), 1, step);
    const NodePtr best =
        graph::reduce_with_position(Fold::ArgMax, node_of(select(rows >= step, abs(column), -1)), 0).second;
    const array is_best = rows == wrap(best), pivot = sum(select(is_best, column, 0), 0);
    const array factors = select(is_best, line(column, 0, step), column);
    for (NodePtr& side : sides) {
      const array old = wrap(side), scaled = sum(select(is_best, old, 0), 0) / pivot;
      side =
          node_of(select(rows == step, scaled, select(is_best, line(old, 0, step), old) - factors * scaled));
    }
    is_singular = graph::apply(Fn::BitOr, is_singular, node_of(pivot == 0));
  }
  sides[0] = graph::check_index(is_singular, 1, IndexUse::Probe);
  is_singular.reset();
  evaluate_with_loop_state({sides.begin(), sides.end()});
  return finish_work(device) ? nullptr : sides[1];
}

/// One matrix is factorised once, for the columns of a whole batch.
array solve_broadcast(const NodePtr& a, const NodePtr& b, matProp options) {
  if (a->shape.rank() <= 2) {
    const array columns = wrap(graph::reshape(b, Shape(b->shape[0], b->shape.elements_from(1))));
    return wrap(graph::reshape(node_of(solve(wrap(a), columns, options)), b->shape.with(0, a->shape[1])));
  }
  const Shape batch = broadcast_shape(a->shape, b->shape);
  const auto repeated = [&](const NodePtr& in) {
    return wrap(graph::broadcast(in, batch.with(0, in->shape[0]).with(1, in->shape[1])));
  };
  return solve(repeated(a), repeated(b), options);
}

/// The libraries would read and write wherever the swaps point.
void check_swaps(const array& swaps, const Shape& factors) {
  const dim_t rows = factors[0], wanted = factors.with(1, 1).elements();
  if (swaps.type() != s32)
    fail(AF_ERR_TYPE, "solveLU: the pivots must be s32, as lu gives them, but are {}", swaps.type());
  if (swaps.elements() != wanted)
    fail(AF_ERR_SIZE, "solveLU: the factors {} need {} pivots, one for each row, but there are {}", factors,
         wanted, swaps.elements());
  if (const std::optional<std::int64_t> at = first_set(swaps < 1 || swaps > rows))
    fail(AF_ERR_ARG,
         "solveLU: pivot {} is not a row from 1 to {}; pass the swaps that lu(out, pivot, a) gives, not a "
         "permutation",
         *at, rows);
}

}  // namespace

array solve(const array& a, const array& b, matProp options) {
  if (a.issparse()) return sparse_solve(a, b, options);
  const NodePtr &matrix = node_of(a), &sides = node_of(b);
  if (options != AF_MAT_NONE && options != AF_MAT_UPPER && options != AF_MAT_LOWER)
    fail(AF_ERR_NOT_SUPPORTED,
         "solve: the options must be AF_MAT_NONE, AF_MAT_UPPER or AF_MAT_LOWER, but are {}",
         static_cast<int>(options));
  check_system("solve", *matrix, *sides);
  if (options != AF_MAT_NONE) check_square("solve", *matrix);
  if (a.isempty() || b.isempty()) return wrap(graph::empty(a.type()));
  if (matrix->shape.with(0, 1).with(1, 1) != sides->shape.with(0, 1).with(1, 1))
    return solve_broadcast(matrix, sides, options);
  if (graph::varies(matrix) || graph::varies(sides))
    return wrap(solve_with_derivative(matrix, sides, options));
  if (matrix->awaits_call() || sides->awaits_call())
    return wrap(in_each_call("solve", {{a.type(), sides->shape.with(0, a.dims(1))}}, {matrix, sides},
                             [options](Routine::Nodes in) {
                               return NodeList{node_of(solve(wrap(in[0]), wrap(in[1]), options))};
                             })[0]);
  const CallingDevice calling = calling_device_for("solve", matrix);
  return calling.deliver(solution(calling.fetch(matrix), calling.fetch(sides), options));
}

array solveLU(const array& a, const array& pivot, const array& b, matProp options) {
  const NodePtr &packed = node_of(a), &sides = node_of(b);
  check_no_options("solveLU", options);
  check_square("solveLU", *packed);
  check_system("solveLU", *packed, *sides);
  check_same_device("solveLU", *packed, *node_of(pivot));
  if (a.isempty() || b.isempty()) return wrap(graph::empty(a.type()));
  const CallingDevice calling = calling_device_for("solveLU", packed);
  const NodePtr swaps = calling.fetch(node_of(pivot));
  check_swaps(wrap(swaps), packed->shape);
  // The factors of one matrix are not repeated: the whole batch of b is so many more columns.
  const bool is_one = packed->shape.rank() <= 2;
  const NodePtr given = calling.fetch(sides),
                columns =
                    is_one ? graph::reshape(given, Shape(a.dims(0), given->shape.elements_from(1))) : given;
  const Shape batch = broadcast_shape(packed->shape.with(1, 1), columns->shape.with(1, 1));
  const Factors lu{graph::broadcast(calling.fetch(packed), batch.with(1, a.dims(1))),
                   graph::broadcast(graph::reshape(swaps, packed->shape.with(1, 1)), batch)};
  const NodePtr x = solve_by_lu("solveLU", lu, graph::broadcast(columns, batch.with(1, columns->shape[1])));
  return calling.deliver(is_one ? graph::reshape(x, sides->shape) : x);
}

array inverse(const array& in, matProp options) {
  const NodePtr& a = node_of(in);
  check_no_options("inverse", options);
  check_matrix_type("inverse", *a);
  check_square("inverse", *a);
  if (in.isempty()) return in;
  if (graph::varies(a)) return wrap(inverse_with_derivative(a));
  if (a->awaits_call())
    return wrap(in_each_call("inverse", {{a->type, a->shape}}, {a}, [](Routine::Nodes same) {
      return NodeList{node_of(inverse(wrap(same[0])))};
    })[0]);
  constexpr std::int64_t kLargestInRegisters = 4, kFewestMatrices = 16;
  // The factorisation below finds out which pivot was zero.
  if (a->shape[0] <= kLargestInRegisters && a->shape.elements_from(2) >= kFewestMatrices)
    if (NodePtr small = inverse_of_small(a)) return wrap(std::move(small));
  const CallingDevice calling = calling_device_for("inverse", a);
  const Factors lu = lu_of("inverse", calling.fetch(a));
  return calling.deliver(solve_by_lu("inverse", lu, identities(*lu.packed->device, a->type, a->shape)));
}

array pinverse(const array& in, double tolerance, matProp options) {
  const NodePtr& a = node_of(in);
  check_no_options("pinverse", options);
  check_matrix_type("pinverse", *a);
  if (tolerance < 0 || std::isnan(tolerance))
    fail(AF_ERR_ARG, "pinverse: the tolerance must be 0 or more, but is {}", tolerance);
  if (in.isempty()) return in;
  if (graph::varies(a))
    return wrap(graph::apply_rule({.name = "pinverse",
                                   .compute =
                                       [tolerance](const NodeList& same) {
                                         return NodeList{node_of(pinverse(wrap(same[0]), tolerance))};
                                       }},
                                  {a})[0]);
  const CallingDevice calling = calling_device_for("pinverse", a);
  const SingularSystem system = svd_of("pinverse", calling.fetch(a), Vectors::Thin);
  const array values = wrap(system.values), greatest = wrap(graph::slice(system.values, 0, 0, 1));
  // Unbounded, the default would count every singular value of a million rows as zero.
  constexpr double kDefaultTolerance = 1e-6, kLargestDefaultShare = 1e-3;
  const double share = tolerance * static_cast<double>(std::max(a->shape[0], a->shape[1]));
  const array is_kept =
      values > greatest * (tolerance == kDefaultTolerance ? std::min(share, kLargestDefaultShare) : share);
  const array scaled = wrap(system.vt) * select(is_kept, 1 / values, 0);
  return calling.deliver(multiply("pinverse", adjoint(dense(node_of(scaled))), adjoint(system.u)));
}

}  // namespace af
