#include "api/cpp/linear_algebra/factorise.h"

#include <af/arith.h>
#include <af/data.h>
#include <af/lapack.h>

#include <vector>

#include "api/cpp/linear_algebra/matrix_rules.h"
#include "array/checks.h"
#include "graph/recorder.h"
#include "kernels/pivots.h"
#include "runtime/device_manager.h"

namespace fuse::api {

using backend::Factorisations;

namespace {

std::int64_t shorter_side(const NodePtr& in) { return std::min(in->shape[0], in->shape[1]); }

struct Failure {
  std::int64_t matrix = 0;
  int status = 0;  ///< 0 if there is no failure.
};

Failure first_failure(const NodePtr& statuses) {
  std::vector<int> all(statuses->elements);
  download(statuses, all.data());
  const auto found = std::ranges::find_if(all, [](int status) { return status != 0; });
  return found == all.end() ? Failure{} : Failure{found - all.begin(), *found};
}

SingularSystem svd_of_tall(const char* function, const NodePtr& in, Vectors vectors) {
  const Shape& shape = in->shape;
  const bool has_vectors = vectors != Vectors::None;
  std::vector others{columns_for(in, real_type(in->type), shape[1]), columns_for(in, s32, 1)};
  if (has_vectors) {
    others.push_back({in->type, vectors == Vectors::Full ? shape.with(1, shape[0]) : shape});
    others.push_back({in->type, shape.with(0, shape[1])});
  }
  std::vector<NodePtr> results =
      call_in_place(function, "svd", in, std::move(others), [has_vectors](Device& device, auto out) {
        const backend::Matrices none{};
        run(device, &Factorisations::svd,
            {out[0], out[1], has_vectors ? out[3] : none, has_vectors ? out[4] : none, out[2]});
      });
  results[0].reset();
  check_converged(function, results[2]);
  return {has_vectors ? results[3] : nullptr, results[1], has_vectors ? results[4] : nullptr};
}

}  // namespace

Routine::Result columns_for(const NodePtr& in, af_dtype type, std::int64_t length) {
  return {type, in->shape.with(0, length).with(1, 1)};
}

std::vector<NodePtr> call_in_place(
    const char* function, const char* name, const NodePtr& in, std::vector<Routine::Result> others,
    std::function<void(Device&, std::span<const backend::Matrices>)> factorise) {
  check_countable(function, in->shape);
  others.insert(others.begin(), {in->type, in->shape, 0});
  auto on_results = [factorise = std::move(factorise)](Routine::Nodes /*in*/, Routine::Nodes out) {
    std::vector<backend::Matrices> results(out.size());
    std::ranges::transform(out, results.begin(), matrices_in);
    factorise(*out[0]->device, results);
  };
  return graph::call(*in->device, {name, std::move(others), std::move(on_results)}, {&in, 1});
}

void check_finite(const char* function, const af::array& in) {
  const Shape& shape = node_of(in)->shape;
  // Searching a triangle or a transpose by columns would save a few divisions, but take another launch.
  if (const std::optional<std::int64_t> at = first_set(af::flat(af::isNaN(in) || af::isInf(in))))
    fail(AF_ERR_ARG, "{}: element ({}, {}){} is NaN or infinite", function, *at % shape[0],
         *at / shape[0] % shape[1], of_matrix(shape, *at / shape[0] / shape[1]));
}

void check_converged(const char* function, const NodePtr& statuses) {
  if (const auto [matrix, status] = first_failure(statuses); status != 0)
    fail(AF_ERR_RUNTIME, "{}: the iteration{} did not converge (LAPACK's info is {})", function,
         of_matrix(statuses->shape, matrix), status);
}

NodePtr checked_matrices(const char* function, const af::array& in) {
  check_matrix_type(function, *node_of(in));
  return node_of(in);
}

NodePtr square_matrices(const char* function, const af::array& in) {
  check_square(function, *checked_matrices(function, in));
  return node_of(in);
}

void check_matrix_type(const char* function, const Node& in) {
  if (!is_floating(in.type) || is_half(in.type))
    fail(AF_ERR_TYPE, "{}: the matrix must be f32, f64, c32 or c64, but is {}; convert it with as(f32)",
         function, in.type);
}

void check_no_batch(const char* function, const Node& in) {
  if (in.elements != 0 && in.shape.rank() > 2)
    fail(AF_ERR_BATCH, "{}: takes one matrix, but the shape is {}; call it for each slice", function,
         in.shape);
}

void check_square(const char* function, const Node& in) {
  if (in.elements != 0 && in.shape[0] != in.shape[1])
    fail(AF_ERR_SIZE, "{}: the matrix must be square, but the shape is {}", function, in.shape);
}

void check_system(const char* function, const Node& a, const Node& b) {
  check_matrix_type(function, a);
  check_alike(function, a, b);
  if (a.elements == 0 || b.elements == 0) return;
  if (a.shape[0] != b.shape[0])
    fail(AF_ERR_SIZE, "{}: a {} has {} rows but b {} has {}; each column of b is one right-hand side",
         function, a.shape, a.shape[0], b.shape, b.shape[0]);
  for (int axis = 2; axis < kMaxRank; ++axis)
    if (a.shape[axis] != b.shape[axis] && a.shape[axis] != 1 && b.shape[axis] != 1)
      fail(AF_ERR_SIZE,
           "{}: a {} and b {} differ in dimension {}, which is a batch; extents must be equal, or one of "
           "them 1",
           function, a.shape, b.shape, axis);
}

std::optional<std::int64_t> first_set(const af::array& flags) {
  const NodePtr& node = node_of(flags);
  const af::array positions =
      wrap(graph::iota(*node->device, graph::index_type(node->elements), node->shape));
  const auto first = af::min<long long>(af::select(flags, positions, node->elements));
  return first < node->elements ? std::optional<std::int64_t>(first) : std::nullopt;
}

std::string of_matrix(const Shape& shape, std::int64_t number) {
  if (shape.rank() <= 2) return "";
  std::string place;
  for (int axis = 2; axis < std::max(shape.rank(), kDim4Rank); number /= shape[axis++])
    place += fmt::format("{}{}", axis > 2 ? ", " : "", number % shape[axis]);
  return fmt::format(" of matrix ({}) in the batch", place);
}

NodePtr identities(Device& device, af_dtype type, const Shape& shape) {
  const auto positions = [&](int axis) { return graph::iota(device, s32, Shape().with(axis, shape[axis])); };
  return graph::broadcast(graph::cast(graph::apply({Fn::Equal}, b8, positions(0), positions(1)), type),
                          shape);
}

Factors lu_of(const char* function, const NodePtr& in) {
  const std::vector<NodePtr> results =
      call_in_place(function, "lu", in, {columns_for(in, s32, shorter_side(in))},
                    [](Device& device, auto out) { run(device, &Factorisations::lu, {out[0], out[1]}); });
  return {results[0], results[1]};
}

Factors qr_of(const char* function, const NodePtr& in) {
  const std::vector<NodePtr> results =
      call_in_place(function, "qr", in, {columns_for(in, in->type, shorter_side(in))},
                    [](Device& device, auto out) { run(device, &Factorisations::qr, {out[0], out[1]}); });
  return {results[0], results[1]};
}

NodePtr reflected(const char* function, const Factors& qr, const NodePtr& b, bool adjoint) {
  check_countable(function, b->shape);
  const auto reflect = [adjoint](Routine::Nodes in, const NodePtr& out) {
    run(*out->device, &Factorisations::reflect,
        {{matrices_in(in[0]), matrices_in(in[1])}, matrices_in(out), adjoint});
  };
  return call_routine("reflect", {b->type, b->shape, 2}, {qr.packed, qr.steps, b}, reflect);
}

SingularSystem svd_of(const char* function, const NodePtr& in, Vectors vectors) {
  check_finite(function, wrap(in));
  if (in->shape[0] >= in->shape[1]) return svd_of_tall(function, in, vectors);
  const SingularSystem turned = svd_of_tall(function, adjoint(in), vectors);
  return vectors == Vectors::None ? turned
                                  : SingularSystem{adjoint(turned.vt), turned.values, adjoint(turned.u)};
}

}  // namespace fuse::api

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

array empty(dtype type) { return wrap(graph::empty(type)); }

NodePtr permutation_of(const Factors& lu) {
  const auto undo_swaps = [](Routine::Nodes in, const NodePtr& permutation) {
    const std::int64_t swaps = in[0]->shape[0];
    kernels::undo_swaps<>(*permutation->device, {permutation->elements, 3.0 * static_cast<double>(swaps)},
                          permutation->shape[0], static_cast<int>(swaps), data_of<int>(in[0]),
                          data_of<int>(permutation));
  };
  return call_routine("undo_swaps", columns_for(lu.packed, s32, lu.packed->shape[0]), {lu.steps}, undo_swaps);
}

void packed_lu(const char* function, array& out, array& pivot, const array& in, bool is_lapack_pivot) {
  const NodePtr a = checked_matrices(function, in);
  if (a->elements == 0) {
    out = wrap(a);
    pivot = empty(s32);
    return;
  }
  const CallingDevice calling = calling_device_for(function, a);
  const Factors factors = lu_of(function, calling.fetch(a));
  pivot = calling.deliver(is_lapack_pivot ? factors.steps : permutation_of(factors));
  out = calling.deliver(factors.packed);
}

/// \param q Null if it is not wanted.
void packed_qr(const char* function, array* q, array& out, array& tau, const array& in) {
  const NodePtr a = checked_matrices(function, in);
  if (a->elements == 0) {
    out = tau = empty(a->type);
    if (q != nullptr) *q = out;
    return;
  }
  const CallingDevice calling = calling_device_for(function, a);
  const Factors factors = qr_of(function, calling.fetch(a));
  if (q != nullptr)
    *q = calling.deliver(
        reflected(function, factors,
                  identities(*factors.packed->device, a->type, a->shape.with(1, a->shape[0])), false));
  tau = calling.deliver(factors.steps);
  out = calling.deliver(factors.packed);
}

/// Some libraries go on past a NaN or an infinity, and report success or a later minor.
array with_nonfinite_minors(const array& statuses, const array& factors) {
  const array pivots = diag(factors);
  const auto side = static_cast<int>(pivots.dims(0));
  const array orders = wrap(graph::iota(*node_of(factors)->device, s32, Shape(side))) + 1;
  const array first = min(select(isNaN(pivots) || isInf(pivots) || orders == statuses, orders, side + 1), 0);
  return select(first > side, 0, first);
}

/// \returns Each matrix's status.
array cholesky_factor(const char* function, array& out, const array& in, bool is_upper) {
  const NodePtr a = square_matrices(function, in);
  if (a->elements == 0) {
    out = wrap(a);
    return empty(s32);
  }
  if (graph::varies(a) || a->awaits_call()) {
    const auto factorise = [=](Routine::Nodes same) {
      array factor;
      const array statuses = cholesky_factor(function, factor, wrap(same[0]), is_upper);
      return NodeList{node_of(factor), node_of(statuses)};
    };
    const NodeList results =
        graph::varies(a)
            ? cholesky_with_derivative(a, is_upper)
            : in_each_call(function, {{a->type, a->shape}, columns_for(a, s32, 1)}, {a}, factorise);
    out = wrap(results[0]);
    return wrap(results[1]);
  }
  const CallingDevice calling = calling_device_for(function, a);
  const NodePtr given = calling.fetch(a);
  const std::vector<NodePtr> results =
      call_in_place(function, "cholesky", is_upper ? adjoint(given) : given, {columns_for(a, s32, 1)},
                    [](Device& device, auto matrices) {
                      run(device, &Factorisations::cholesky, {matrices[0], matrices[1]});
                    });
  const NodePtr &work = results[0], &statuses = results[1];
  const NodePtr factor = node_of(lower(wrap(work)));
  out = calling.deliver(is_upper ? adjoint(factor) : factor);
  return calling.deliver(node_of(with_nonfinite_minors(wrap(statuses), wrap(work))));
}

void full_svd(const char* function, array& u, array& s, array& vt, const array& in) {
  const NodePtr a = checked_matrices(function, in);
  if (a->elements == 0) {
    u = vt = empty(a->type);
    s = empty(real_type(a->type));
    return;
  }
  const CallingDevice calling = calling_device_for(function, a);
  const SingularSystem system = svd_of(function, calling.fetch(a), Vectors::Full);
  u = calling.deliver(system.u);
  s = calling.deliver(system.values);
  vt = calling.deliver(system.vt);
}

}  // namespace

void lu(array& lower, array& upper, array& pivot, const array& in) {
  array both;
  packed_lu("lu", both, pivot, in, false);
  const NodePtr& packed = node_of(both);
  const std::int64_t side = shorter_side(packed);
  lower = af::lower(wrap(graph::slice(packed, 1, 0, side)), true);
  upper = af::upper(wrap(graph::slice(packed, 0, 0, side)));
}

void lu(array& out, array& pivot, const array& in, bool is_lapack_pivot) {
  packed_lu("lu", out, pivot, in, is_lapack_pivot);
}
void luInPlace(array& pivot, array& in, bool is_lapack_pivot) {
  packed_lu("luInPlace", in, pivot, in, is_lapack_pivot);
}

void qr(array& q, array& r, array& tau, const array& in) {
  packed_qr("qr", &q, r, tau, in);
  r = upper(r);
}

void qr(array& out, array& tau, const array& in) { packed_qr("qr", nullptr, out, tau, in); }
void qrInPlace(array& tau, array& in) { packed_qr("qrInPlace", nullptr, in, tau, in); }

int cholesky(array& out, const array& in, bool is_upper) {
  return first_failure(node_of(cholesky_factor("cholesky", out, in, is_upper))).status;
}

void cholesky(array& out, array& status, const array& in, bool is_upper) {
  status = cholesky_factor("cholesky", out, in, is_upper);
}

int choleskyInPlace(array& in, bool is_upper) {
  array factor;
  const array statuses = cholesky_factor("choleskyInPlace", factor, in, is_upper);
  if (in.isempty()) return 0;
  const array everywhere = wrap(graph::constant(node_of(in)->device, b8, node_of(in)->shape, true));
  in = select(is_upper ? upper(everywhere) : lower(everywhere), factor, in);
  return first_failure(node_of(statuses)).status;
}

void svd(array& u, array& s, array& vt, const array& in) { full_svd("svd", u, s, vt, in); }

void svdInPlace(array& u, array& s, array& vt, array& in) {
  if (!in.isempty() && in.dims(0) < in.dims(1))
    fail(AF_ERR_SIZE, "svdInPlace: the shape {} has fewer rows than columns; use svd", node_of(in)->shape);
  full_svd("svdInPlace", u, s, vt, in);
}

bool isLAPACKAvailable() try {
  const CallingDevice calling("isLAPACKAvailable", active_device(), Factorisations::kFamily);
  return true;
} catch (const exception& error) {
  if (error.err() != AF_ERR_NOT_CONFIGURED && error.err() != AF_ERR_LOAD_LIB) throw;
  return false;
}

}  // namespace af
