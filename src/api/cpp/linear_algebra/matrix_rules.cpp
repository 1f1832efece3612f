#include "api/cpp/linear_algebra/matrix_rules.h"

#include <af/data.h>
#include <af/factorisations.h>
#include <af/lapack.h>

#include "api/cpp/linear_algebra/factorise.h"
#include "graph/recorder.h"
#include "transforms/derivatives.h"
#include "transforms/formula.h"

// Their definitions come later in this folder's unit.
template <>
void af::arrayfuse::svdThin(array& u, array& s, array& vt, const array& in);
template <>
void af::arrayfuse::qrThin(array& q, array& r, const array& in);

namespace fuse::api {
namespace {

using transforms::Formula;
using transforms::plus;
using Needs = Rule::Needs;

Formula times(const NodePtr& a, const NodePtr& b) { return multiply("gradient", a, b); }

Formula solved(const NodePtr& a, const NodePtr& b, af_mat_prop options = AF_MAT_NONE) {
  return node_of(af::solve(wrap(a), wrap(b), options));
}

Formula inverted(const NodePtr& a) { return node_of(af::inverse(wrap(a))); }

/// The elements that a solver with these options reads.
Formula triangle_of(const NodePtr& a, af_mat_prop options) {
  if (options == AF_MAT_NONE) return a;
  return node_of(options == AF_MAT_UPPER ? af::upper(wrap(a)) : af::lower(wrap(a)));
}

Formula on_diagonal(const NodePtr& a) { return identities(*a->device, b8, Shape(a->shape[0], a->shape[1])); }

/// The Hermitian matrices that the lower triangles stand for. As the input of a rule, it passes the
/// derivative on to the elements that were read.
NodePtr hermitian_from_lower(const NodePtr& a) {
  const Formula lower = triangle_of(a, AF_MAT_LOWER), whole = lower + adjoint(lower);
  return choose(on_diagonal(a), whole * 0.5, whole);
}

Formula lower_with_half_diagonal(const Formula& a) {
  return choose(on_diagonal(a), a * 0.5, triangle_of(a, AF_MAT_LOWER));
}

// Where a is not square, x is its pseudo-inverse times b. That adds terms for the residual, and for the null
// space.

NodeList push_solution(const Use& use, const NodeList& tangents, af_mat_prop options) {
  const NodePtr &a = use.in(0), &b = use.in(1), &x = use.out(), &of_a = tangents[0];
  if (!of_a) return {solved(a, tangents[1], options)};
  const NodePtr drive = plus(tangents[1], -times(triangle_of(of_a, options), x));
  if (a->shape[0] == a->shape[1]) return {solved(a, drive, options)};
  const Formula of_residual = solved(adjoint(a), times(adjoint(of_a), b - times(a, x)));
  const Formula turned = times(adjoint(of_a), solved(adjoint(a), x));
  return {solved(a, drive + of_residual - times(a, turned)) + turned};
}

NodeList pull_solution(const Use& use, const NodePtr& cotangent, af_mat_prop options) {
  const NodePtr &a = use.in(0), &b = use.in(1), &x = use.out();
  const af_mat_prop flipped = options == AF_MAT_NONE    ? options
                              : options == AF_MAT_UPPER ? AF_MAT_LOWER
                                                        : AF_MAT_UPPER;
  const Formula of_b = solved(adjoint(a), cotangent, flipped);
  if (!use.inputs[0].is_wanted()) return {nullptr, of_b};
  const Formula of_a = -triangle_of(times(of_b, adjoint(x)), options);
  if (a->shape[0] == a->shape[1]) return {of_a, of_b};
  return {of_a + times(b - times(a, x), adjoint(solved(a, of_b))) +
              times(solved(adjoint(a), x), adjoint(cotangent - times(adjoint(a), of_b))),
          of_b};
}

/// Each element (i, j) over value j less value i, and 0 on the diagonal.
Formula over_gaps(const Formula& a, const NodePtr& values) {
  const Formula is_diagonal = on_diagonal(a), gaps = Formula(transposed(values)) - values;
  return choose(is_diagonal, a.number(0), a / choose(is_diagonal, gaps.number(1), gaps).as(a.node->type));
}

/// What is left of the diagonal without its real part.
Formula imaginary_diagonal(const Formula& a) { return only_where(on_diagonal(a), (a - a.conjugate()) * 0.5); }

NodeList push_svd(const Use& use, const NodeList& tangent) {
  const NodePtr &u = use.out(0), &values = use.out(1), v = adjoint(use.out(2)), &change = tangent[0];
  const Formula s = graph::cast(transposed(values), u->type), squares = Formula(values) * values;
  const Formula along_v = times(change, v), inner = times(adjoint(u), along_v), scaled = inner * s;
  const Formula turned = Formula(adjoint(inner)) * s;
  // The phase that u and v share goes to u.
  NodePtr of_u = times(u, is_complex(u->type)
                              ? over_gaps(scaled + adjoint(scaled), squares) + imaginary_diagonal(inner) / s
                              : over_gaps(scaled + adjoint(scaled), squares));
  NodePtr of_v = times(v, over_gaps(turned + adjoint(turned), squares));
  if (u->shape[0] > u->shape[1]) of_u = plus(of_u, (along_v - times(u, inner)) / s);
  if (v->shape[0] > v->shape[1])
    of_v = plus(of_v, (times(adjoint(change), u) - times(v, adjoint(inner))) / s);
  return {of_u, only_where(on_diagonal(inner), inner), adjoint(of_v)};
}

/// Only the first k columns decide q.
NodeList push_qr(const Use& use, const NodeList& tangent) {
  const NodePtr &q = use.out(0), &r = use.out(1);
  const auto leading = [&](const NodePtr& in) { return graph::slice(in, 1, 0, q->shape[1]); };
  const Formula divided = adjoint(solved(adjoint(leading(r)), adjoint(leading(tangent[0])), AF_MAT_LOWER));
  const Formula inner = times(adjoint(q), divided), below = lower_with_half_diagonal(inner),
                turn = below - adjoint(below);
  return {times(q, turn - inner) + divided,
          triangle_of(times(adjoint(q), tangent[0]) - times(turn, r), AF_MAT_UPPER)};
}

/// The vectors keep their length. Their phase, which no caller can rely on, is taken not to turn.
NodeList push_eig(const Use& use, const NodeList& tangent) {
  const NodePtr& vectors = use.out(1);
  const Formula in_basis = solved(vectors, times(graph::cast(tangent[0], vectors->type), vectors));
  const Formula turned = times(vectors, over_gaps(in_basis, use.out(0)));
  const NodePtr along = transforms::sum_along(Formula(vectors).conjugate() * turned, Axes().set(0));
  return {only_where(on_diagonal(in_basis), in_basis), turned - Formula(vectors) * along};
}

}  // namespace

NodeList eig_with_derivative(const NodePtr& a) {
  const auto factorise = [](const NodeList& in) {
    af::array values, vectors;
    af::eig(values, vectors, wrap(in[0]));
    return NodeList{node_of(values), node_of(vectors)};
  };
  return graph::apply_rule({"eig", Needs::Outputs, factorise, push_eig, transforms::adjoint_of(push_eig)},
                           {a});
}

NodeList svd_with_derivative(const NodePtr& a) {
  const auto factorise = [](const NodeList& in) {
    af::array u, s, vt;
    af::svdThin(u, s, vt, wrap(in[0]));
    return NodeList{node_of(u), node_of(s), node_of(vt)};
  };
  return graph::apply_rule({"svdThin", Needs::Outputs, factorise, push_svd, transforms::adjoint_of(push_svd)},
                           {a});
}

NodeList qr_with_derivative(const NodePtr& a) {
  const auto factorise = [](const NodeList& in) {
    af::array q, r;
    af::qrThin(q, r, wrap(in[0]));
    return NodeList{node_of(q), node_of(r)};
  };
  return graph::apply_rule({"qrThin", Needs::Outputs, factorise, push_qr, transforms::adjoint_of(push_qr)},
                           {a});
}

NodePtr solve_with_derivative(const NodePtr& a, const NodePtr& b, af_mat_prop options) {
  return graph::apply_rule(
      {"solve", Needs::Everything,
       [=](const NodeList& in) { return NodeList{solved(in[0], in[1], options)}; },
       [=](const Use& use, const NodeList& tangents) { return push_solution(use, tangents, options); },
       [=](const Use& use, const NodeList& cotangent) { return pull_solution(use, cotangent[0], options); }},
      {a, b})[0];
}

NodePtr inverse_with_derivative(const NodePtr& a) {
  const auto between = [](const NodePtr& side, const NodePtr& middle) {
    return NodeList{-times(times(side, middle), side)};
  };
  return graph::apply_rule(
      {"inverse", Needs::Outputs, [](const NodeList& in) { return NodeList{inverted(in[0])}; },
       [=](const Use& use, const NodeList& tangent) { return between(use.out(), tangent[0]); },
       [=](const Use& use, const NodeList& cotangent) { return between(adjoint(use.out()), cotangent[0]); }},
      {a})[0];
}

NodePtr determinants_with_derivative(const NodePtr& a) {
  const auto cofactors = [](const Use& use) { return Formula(transposed(inverted(use.in(0)))) * use.out(); };
  return graph::apply_rule(
      {"det", Needs::Everything,
       [](const NodeList& in) { return NodeList{node_of(af::det<af::array>(wrap(in[0])))}; },
       [=](const Use& use, const NodeList& tangent) { return NodeList{cofactors(use) * tangent[0]}; },
       [=](const Use& use, const NodeList& cotangent) {
         return NodeList{cofactors(use).conjugate() * cotangent[0]};
       }},
      {a})[0];
}

NodeList cholesky_with_derivative(const NodePtr& a, bool is_upper) {
  const auto factorise = [](const NodeList& in) {
    af::array factor, status;
    af::cholesky(factor, status, wrap(in[0]), false);
    return NodeList{node_of(factor), node_of(status)};
  };
  // t^-1 m t^-H, for a triangle t.
  const auto divided = [](const NodePtr& t, const NodePtr& m, af_mat_prop options) {
    return adjoint(solved(t, adjoint(solved(t, m, options)), options));
  };
  const auto push = [=](const Use& use, const NodeList& tangent) {
    return NodeList{times(use.out(), lower_with_half_diagonal(divided(use.out(), tangent[0], AF_MAT_LOWER)))};
  };
  const auto pull = [=](const Use& use, const NodeList& cotangents) {
    const NodePtr upper = adjoint(use.out());
    return NodeList{divided(upper, lower_with_half_diagonal(times(upper, cotangents[0])), AF_MAT_UPPER)};
  };
  NodeList results = graph::apply_rule({"cholesky", Needs::Outputs, factorise, push, pull},
                                       {hermitian_from_lower(is_upper ? adjoint(a) : a)});
  if (is_upper) results[0] = adjoint(results[0]);
  return results;
}

NodeList eigh_with_derivative(const NodePtr& a) {
  const auto factorise = [](const NodeList& in) {
    af::array values, vectors;
    af::eigh(values, vectors, wrap(in[0]));
    return NodeList{node_of(values), node_of(vectors)};
  };
  const auto push = [](const Use& use, const NodeList& tangent) {
    const NodePtr& vectors = use.out(1);
    const Formula in_basis = times(adjoint(vectors), times(tangent[0], vectors));
    return NodeList{only_where(on_diagonal(in_basis), in_basis),
                    times(vectors, over_gaps(in_basis, use.out(0)))};
  };
  const auto pull = [](const Use& use, const NodeList& cotangents) {
    const NodePtr& vectors = use.out(1);
    const NodePtr in_basis =
        plus(cotangents[0] ? only_where(on_diagonal(vectors), graph::cast(cotangents[0], vectors->type)).node
                           : nullptr,
             cotangents[1] ? over_gaps(times(adjoint(vectors), cotangents[1]), use.out(0)).node : nullptr);
    return NodeList{times(times(vectors, in_basis), adjoint(vectors))};
  };
  return graph::apply_rule({"eigh", Needs::Outputs, factorise, push, pull}, {hermitian_from_lower(a)});
}

}  // namespace fuse::api
