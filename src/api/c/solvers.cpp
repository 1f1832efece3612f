// Thin factorisations, and iterative solvers.
#include <af/factorisations.h>
#include <af/iterative.h>

#include "api/c/adapter.h"
#include "backend/support.h"

using namespace fuse::c_api;

namespace {

af::detail::LinearMap map_of(const af_linear_map* map) {
  if (map == nullptr) return {};
  if (map->matrix != nullptr) return *In(map->matrix);
  if (map->function.output_count != 1)
    fuse::fail(AF_ERR_ARG, "{}: a linear map needs a matrix, or a function with one output", running());
  return
      [function = callback_of(map->function)](const af::array& x) { return function({{x}, {}}).leaves[0]; };
}

af::IterationOptions options_of(const af_iteration_options* given) {
  if (given == nullptr) return {};
  return {given->tolerance, given->max_steps, given->restart, array_or_empty(given->start)};
}

af::array reported(const af::IterationResult& result, af_iteration_report* report) {
  if (report != nullptr) *report = {result.residual, result.steps, result.converged};
  return result.x;
}

}  // namespace

af_err af_svd_thin(af_array* u, af_array* s, af_array* vt, af_array in) {
  return produce_arrays({u, s, vt}, [&](af::array* out) { af::svdThin(out[0], out[1], out[2], In(in)); });
}

af_err af_qr_thin(af_array* q, af_array* r, af_array in) {
  return produce_arrays({q, r}, [&](af::array* out) { af::qrThin(out[0], out[1], In(in)); });
}

af_err af_lstsq(af_array* x, af_array* rank, af_array a, af_array b, double tolerance) {
  return produce_arrays({x, rank},
                        [&](af::array* out) { af::lstsq(out[0], out[1], In(a), In(b), tolerance); });
}

af_err af_singular_values(af_array* out, af_array in) {
  return produce_array(out, [&] { return af::singularValues(In(in)); });
}

af_err af_eig(af_array* values, af_array* vectors, af_array in) {
  if (vectors == nullptr) return produce_array(values, [&] { return af::eig(In(in)); });
  return produce_arrays({values, vectors}, [&](af::array* out) { af::eig(out[0], out[1], In(in)); });
}

af_err af_expm(af_array* out, af_array in) {
  return produce_array(out, [&] { return af::expm(In(in)); });
}

af_err af_cg(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
             const af_iteration_options* options, const af_linear_map* preconditioner) {
  return produce_array(x, [&] {
    return reported(af::cg(map_of(required(a, "a")), In(b), options_of(options), map_of(preconditioner)),
                    report);
  });
}

af_err af_bicgstab(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
                   const af_iteration_options* options, const af_linear_map* preconditioner) {
  return produce_array(x, [&] {
    return reported(
        af::bicgstab(map_of(required(a, "a")), In(b), options_of(options), map_of(preconditioner)), report);
  });
}

af_err af_gmres(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
                const af_iteration_options* options, const af_linear_map* preconditioner) {
  return produce_array(x, [&] {
    return reported(af::gmres(map_of(required(a, "a")), In(b), options_of(options), map_of(preconditioner)),
                    report);
  });
}
