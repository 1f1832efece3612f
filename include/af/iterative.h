/// \file
/// Solvers of A x = b that need only products with A. ArrayFire has none of this, so only `<arrayfuse.h>`
/// includes it.
#pragma once

#include <af/array_tree.h>

/// For C: a matrix, or if that is null, a function of one input and one output.
typedef struct af_linear_map {
  af_array matrix;
  af_function function;
} af_linear_map;

/// `af::IterationOptions` for C. Null in place of a pointer to it stands for the defaults.
typedef struct af_iteration_options {
  double tolerance;
  dim_t max_steps;
  int restart;
  af_array start;  ///< May be null.
} af_iteration_options;

/// The numbers of `af::IterationResult`, for C.
typedef struct af_iteration_report {
  double residual;
  dim_t steps;
  bool converged;
} af_iteration_report;

#ifdef __cplusplus

namespace af {
namespace detail {

/// A dense or a sparse matrix, or a callable that multiplies an array by one. Callers never name it.
struct LinearMap {
  LinearMap() = default;
  LinearMap(const array& given) : matrix(given), isSet(true) {}
  LinearMap(const array::array_proxy& given) : matrix(given), isSet(true) {}
  template <typename F, typename = typename std::enable_if<!std::is_convertible<F, array>::value>::type,
            typename = decltype(std::declval<F&>()(std::declval<const array&>()))>
  LinearMap(F given) : function(std::move(given)), isSet(true) {}

  array matrix;
  Callback<array, const array&> function;
  bool isSet = false;
};

}  // namespace detail

namespace arrayfuse {

/// When an iterative solver stops, and where it starts.
struct IterationOptions {
  double tolerance = 1e-5;  ///< The length of b - A x that is good enough, as a share of that of b.
  dim_t maxSteps = 0;       ///< 0 stands for ten times the number of unknowns.
  int restart = 20;         ///< How many directions `gmres` keeps.
  array start;              ///< A first guess. Empty stands for zeros.
};

/// What an iterative solver has reached. Not to converge is no error, so look at `converged`.
struct IterationResult {
  array x;          ///< With the type and the shape of b.
  double residual;  ///< The length of b - A x over that of b, computed afresh from `x`.
  dim_t steps;      ///< How many were taken, over all restarts.
  bool converged;   ///< Whether `residual` is within the tolerance.
};

/// \name Iterative solvers
/// Each solves `a` x = `b`, where `b` is f32, f64, c32 or c64. `a`, and a `preconditioner` that approximates
/// its inverse, are each a dense or a sparse matrix, or a callable that takes and returns arrays like `b`.
/// All of `b` is one right-hand side, so a callable may work on a grid. The arrays stay on their device, and
/// each step reads one number or a few. A solver also stops once rounding lets the residual fall no further.
///
/// The result has the derivative of the exact solution, by `b` and by whatever `a` is made of.
/// \throws exception `AF_ERR_TYPE` or `AF_ERR_SIZE` if `a` or the preconditioner gives another type or shape
/// than that of `b`, `AF_ERR_DIFF_TYPE` or `AF_ERR_SIZE` if the start has another, and `AF_ERR_ARG` for a
/// negative option or a `restart` of 0.
/// @{

/// Conjugate gradients, for a symmetric or Hermitian positive definite matrix and preconditioner. A step
/// takes one product. The types, the shapes and the errors are those of all the iterative solvers.
AF_ADDITION IterationResult cg(const detail::LinearMap& a, const array& b,
                               const IterationOptions& options = {},
                               const detail::LinearMap& preconditioner = {});
/// Stabilised biconjugate gradients, for any square matrix. A step takes two products. Its arguments, result
/// and errors are those of `cg`.
AF_ADDITION IterationResult bicgstab(const detail::LinearMap& a, const array& b,
                                     const IterationOptions& options = {},
                                     const detail::LinearMap& preconditioner = {});
/// Restarted GMRES, for any square matrix. Its residual never grows, and it holds `restart` arrays like `b`.
/// Its arguments, result and errors are those of `cg`.
AF_ADDITION IterationResult gmres(const detail::LinearMap& a, const array& b,
                                  const IterationOptions& options = {},
                                  const detail::LinearMap& preconditioner = {});
/// @}

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name From C
/// Each does what the C++ function of that name does.
/// @{
/// \param preconditioner, report Either may be null, here and below.
AFAPI af_err af_cg(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
                   const af_iteration_options* options, const af_linear_map* preconditioner);
AFAPI af_err af_bicgstab(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
                         const af_iteration_options* options, const af_linear_map* preconditioner);
AFAPI af_err af_gmres(af_array* x, af_iteration_report* report, const af_linear_map* a, af_array b,
                      const af_iteration_options* options, const af_linear_map* preconditioner);
/// @}

#ifdef __cplusplus
}
#endif
