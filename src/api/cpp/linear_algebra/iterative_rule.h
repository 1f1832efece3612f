// The derivative of an iterative solver's result.
#pragma once

#include <af/iterative.h>

#include <functional>

namespace fuse::api {

struct IterativeSolver {
  const char* name;
  /// Takes the matrix, b, the options and the preconditioner.
  std::function<af::IterationResult(const af::detail::LinearMap&, const af::array&,
                                    const af::IterationOptions&, const af::detail::LinearMap&)>
      run;
};

/// `map` times `x`, which must give an array like `x`.
/// \param name What an error calls `map`.
af::array applied(const char* function, const char* name, const af::detail::LinearMap& map,
                  const af::array& x);

/// Runs the solver while a derivative is being taken. The steps are not recorded, as they stop once their
/// value has converged, when their derivative may be far from it. The derivative solves A dx = db - dA x
/// instead.
af::IterationResult iterate_with_derivative(const IterativeSolver& solver, const af::detail::LinearMap& a,
                                            const af::array& b, const af::IterationOptions& options,
                                            const af::detail::LinearMap& preconditioner);

}  // namespace fuse::api
