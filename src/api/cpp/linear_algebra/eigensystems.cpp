// Eigenvalues and eigenvectors.
#include <af/arith.h>
#include <af/data.h>
#include <af/factorisations.h>
#include <af/lapack.h>

#include "api/cpp/linear_algebra/factorise.h"
#include "api/cpp/linear_algebra/matrix_rules.h"
#include "graph/recorder.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// \param vectors Null if they are not wanted.
array hermitian_eigenvalues(array* vectors, const array& in) {
  const NodePtr a = square_matrices("eigh", in);
  if (a->elements == 0) {
    if (vectors != nullptr) *vectors = wrap(a);
    return wrap(graph::empty(real_type(a->type)));
  }
  if (graph::varies(a) || a->awaits_call()) {
    const auto factorise = [](Routine::Nodes same) {
      array all;
      const array values = hermitian_eigenvalues(&all, wrap(same[0]));
      return NodeList{node_of(values), node_of(all)};
    };
    const NodeList results =
        graph::varies(a)
            ? eigh_with_derivative(a)
            : in_each_call("eigh", {columns_for(a, real_type(a->type), a->shape[0]), {a->type, a->shape}},
                           {a}, factorise);
    if (vectors != nullptr) *vectors = wrap(results[1]);
    return wrap(results[0]);
  }
  const CallingDevice calling = calling_device_for("eigh", a);
  const array given = wrap(calling.fetch(a));
  check_finite("eigh", lower(given));
  const std::vector<NodePtr> results =
      call_in_place("eigh", "eigh", node_of(lower(given)),
                    {columns_for(a, real_type(a->type), a->shape[0]), columns_for(a, s32, 1)},
                    [has_vectors = vectors != nullptr](Device& device, auto out) {
                      run(device, &backend::Factorisations::eigh, {out[0], out[1], out[2], has_vectors});
                    });
  check_converged("eigh", results[2]);
  if (vectors != nullptr) *vectors = calling.deliver(results[0]);
  return calling.deliver(results[1]);
}

/// The complex vectors of real matrices. The two values of a conjugate pair are neighbours, and the first has
/// the positive imaginary part. Their columns in `packed` are the real and the imaginary parts of its vector.
array unpacked_vectors(const array& packed, const NodePtr& imaginary_parts) {
  const array side = wrap(transposed(imaginary_parts));
  const array before = shift(packed, 0, 1), after = shift(packed, 0, -1);
  return complex(select(side < 0, before, packed), select(side > 0, after, select(side < 0, -packed, 0)));
}

/// The values, and the vectors if they are wanted.
NodeList general_eigensystem(const NodePtr& a, bool has_vectors) {
  const dtype type = complex_type(a->type);
  const Routine::Result values = columns_for(a, type, a->shape[0]);
  if (a->elements == 0)
    return {graph::empty(type, values.shape.elements() == 0 ? values.shape : a->shape),
            graph::empty(type, a->shape)};
  if (graph::varies(a)) return eig_with_derivative(a);
  if (a->awaits_call()) {
    std::vector outlines{values};
    if (has_vectors) outlines.push_back({type, a->shape});
    return in_each_call("eig", outlines, {a},
                        [=](Routine::Nodes same) { return general_eigensystem(same[0], has_vectors); });
  }
  const CallingDevice calling = calling_device_for("eig", a);
  const NodePtr given = calling.fetch(a);
  check_finite("eig", wrap(given));
  const bool is_real = !is_complex(a->type);
  std::vector<Routine::Result> others{{a->type, values.shape.with(1, is_real ? 2 : 1)},
                                      columns_for(a, s32, 1)};
  if (has_vectors) others.push_back({a->type, a->shape});
  const NodeList found = call_in_place("eig", "eig", given, others, [has_vectors](Device& device, auto out) {
    run(device, &backend::Factorisations::eig,
        {out[0], out[1], has_vectors ? out[3] : backend::Matrices{}, out[2]});
  });
  check_converged("eig", found[2]);
  const array numbers = calling.deliver(found[1]);
  const auto part = [&](int column) { return graph::slice(node_of(numbers), 1, column, 1); };
  NodeList system{node_of(is_real ? complex(wrap(part(0)), wrap(part(1))) : numbers)};
  if (has_vectors) {
    const array vectors = calling.deliver(found[3]);
    system.push_back(node_of(is_real ? unpacked_vectors(vectors, part(1)) : vectors));
  }
  return system;
}

}  // namespace

template <>
void arrayfuse::eigh(array& values, array& vectors, const array& in) {
  values = hermitian_eigenvalues(&vectors, in);
}
template <>
array arrayfuse::eigh(const array& in) {
  return hermitian_eigenvalues(nullptr, in);
}

template <>
void arrayfuse::eig(array& values, array& vectors, const array& in) {
  const NodeList system = general_eigensystem(square_matrices("eig", in), true);
  values = wrap(system[0]);
  vectors = wrap(system[1]);
}

template <>
array arrayfuse::eig(const array& in) {
  return wrap(general_eigensystem(square_matrices("eig", in), false)[0]);
}

}  // namespace af
