/// \file
/// Means, variances, correlation, medians and the greatest few.
///
/// A function along a dimension keeps it with extent 1, and a `dim` of -1 stands for the first whose extent
/// is not 1. Of the C forms, only `af_meanvar` and `af_topk` take -1. A form with a `T`, such as
/// `mean<float>(a)`, covers all elements. `T` is a type of number on the host, or `af::array` for one element
/// that stays on the device. Means and variances are computed in f64 if `T` holds more digits than f32, and
/// the device has f64.
/// \ingroup statistics
#pragma once

#include <af/algorithm.h>
#include <af/defines.h>

#ifdef __cplusplus

namespace af {

/// The mean of each line along `dim`, or NaN for an empty line. A `dim` of -1 stands for the first dimension
/// whose extent is not 1. A floating type stays. Integers of up to 32 bits give f32, and those of 64 bits
/// f64.
AFAPI array mean(const array& in, dim_t dim = -1);

/// The weighted mean of each line along `dim`. A value whose weight is 0 is left out, even if it is NaN.
/// \param weights A vector with one weight for each position along `dim`, or else an array that broadcasts to
/// `in`.
/// \throws exception `AF_ERR_ARG` unless the weights are f32 or f64; `AF_ERR_SIZE` if their shape does not
/// fit.
AFAPI array mean(const array& in, const array& weights, dim_t dim = -1);

/// The variance of each line along `dim`, in the type that `af::mean` gives. That of complex values is the
/// mean squared magnitude of their distances from the mean.
/// \param bias `AF_VARIANCE_POPULATION` divides by N. `AF_VARIANCE_SAMPLE` and `AF_VARIANCE_DEFAULT` divide
/// by N - 1.
AFAPI array var(const array& in, af_var_bias bias, dim_t dim = -1);

/// The weighted variance of each line along `dim`, which divides by the sum of the weights. Weights and
/// errors are as for the weighted `af::mean`.
AFAPI array var(const array& in, const array& weights, dim_t dim = -1);

/// The variance along `dim`, divided by N - 1 if `sample` is set and else by N. Deprecated: pass an
/// `af_var_bias`.
AF_DEPRECATED("Pass an af_var_bias") AFAPI array var(const array& in, bool sample = false, dim_t dim = -1);

/// The mean and the variance of each line along `dim`, as `af::mean` and `af::var` give them.
/// \param weights As for the weighted mean, or empty if all are equal. N is then their sum.
/// \throws exception `AF_ERR_ARG` unless the weights are f32 or f64; `AF_ERR_SIZE` if their shape does not
/// fit.
AFAPI void meanvar(array& means, array& variances, const array& in, const array& weights,
                   af_var_bias bias = AF_VARIANCE_POPULATION, dim_t dim = -1);

/// The standard deviation of each line along `dim`, in the type that `af::mean` gives.
/// \param bias `AF_VARIANCE_SAMPLE` divides by N - 1. `AF_VARIANCE_POPULATION` and `AF_VARIANCE_DEFAULT`
/// divide by N.
/// \throws exception `AF_ERR_TYPE` for f16, bf16 or a complex type.
AFAPI array stdev(const array& in, af_var_bias bias, dim_t dim = -1);
/// The standard deviation along `dim`, divided by N. Deprecated: pass an `af_var_bias`.
AF_DEPRECATED("Pass an af_var_bias") AFAPI array stdev(const array& in, dim_t dim = -1);

/// The covariance of each column of `x` with the same column of `y`, as a row. It is not a covariance matrix.
/// The type is that of `af::mean`, and `bias` is as for `af::stdev`.
/// \throws exception `AF_ERR_ARG` unless both are vectors or matrices of one shape and type; `AF_ERR_TYPE`
/// for b8, f16, bf16 or a complex type.
AFAPI array cov(const array& x, const array& y, af_var_bias bias);
/// The same, divided by N - 1 if `sample` is set and else by N. Deprecated: pass an `af_var_bias`.
AF_DEPRECATED("Pass an af_var_bias") AFAPI array cov(const array& x, const array& y, bool sample = false);

namespace detail {
AFAPI array meanAll(const array& in);
AFAPI array meanAll(const array& in, const array& weights);
AFAPI array varAll(const array& in, af_var_bias bias);
AFAPI array varAll(const array& in, const array& weights);
AFAPI array stdevAll(const array& in, af_var_bias bias);
AFAPI array correlation(const array& x, const array& y);
}  // namespace detail

/// The weighted mean of all elements.
/// \throws exception `AF_ERR_ARG` unless the weights are f32 or f64; `AF_ERR_SIZE` unless they broadcast to
/// `in`.
template <typename T>
T mean(const array& in, const array& weights) {
  return detail::resultAs<T>(detail::meanAll(detail::widenedFor<T>(in), weights));
}
/// The variance of all elements, or 0 if there are none. Here `AF_VARIANCE_DEFAULT` divides by N.
template <typename T>
T var(const array& in, af_var_bias bias) {
  return detail::resultAs<T>(detail::varAll(detail::widenedFor<T>(in), bias));
}

/// The weighted variance of all elements, which divides by the sum of the weights.
/// \throws exception `AF_ERR_ARG` unless the weights are f32 or f64; `AF_ERR_SIZE` unless they broadcast to
/// `in`.
template <typename T>
T var(const array& in, const array& weights) {
  return detail::resultAs<T>(detail::varAll(detail::widenedFor<T>(in), weights));
}

/// The variance of all elements, divided by N - 1 if `sample` is set and else by N. Deprecated: pass an
/// `af_var_bias`.
template <typename T>
AF_DEPRECATED("Pass an af_var_bias")
T var(const array& in, bool sample = false) {
  return var<T>(in, sample ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION);
}

/// The standard deviation of all elements, or 0 if there are none. `AF_VARIANCE_DEFAULT` divides by N.
/// \throws exception `AF_ERR_TYPE` for a complex type, and for f16 or bf16 unless `T` has it computed in f64.
template <typename T>
T stdev(const array& in, af_var_bias bias) {
  return detail::resultAs<T>(detail::stdevAll(detail::widenedFor<T>(in), bias));
}
/// The standard deviation of all elements, divided by N. Deprecated: pass an `af_var_bias`.
template <typename T>
AF_DEPRECATED("Pass an af_var_bias")
T stdev(const array& in) {
  return stdev<T>(in, AF_VARIANCE_POPULATION);
}

/// Pearson's correlation of all elements of `x` with those of `y`, from -1 to 1. It is NaN if either is
/// constant.
/// \throws exception `AF_ERR_ARG` unless both are vectors or matrices of one shape and type; `AF_ERR_TYPE` as
/// for `stdev<T>`.
template <typename T>
T corrcoef(const array& x, const array& y) {
  return detail::resultAs<T>(detail::correlation(detail::widenedFor<T>(x), detail::widenedFor<T>(y)));
}

/// The mean of all elements, or 0 if there are none.
template <typename T>
T mean(const array& in) {
  return detail::resultAs<T>(detail::meanAll(detail::widenedFor<T>(in)));
}

/// The middle value of each line along `dim`, or the mean of the middle two. The type is that of `af::mean`,
/// and NaN counts as the greatest value.
/// \throws exception `AF_ERR_TYPE` for a complex array.
AFAPI array median(const array& in, dim_t dim = -1);

namespace detail {
AFAPI array medianAll(const array& in);
}

/// The median of all elements.
/// \throws exception `AF_ERR_ARG` if `in` is empty; `AF_ERR_TYPE` if it is complex.
template <typename T>
T median(const array& in) {
  return detail::resultAs<T>(detail::medianAll(in));
}

/// The `k` greatest or least values of each line along `dim`, best first, and their u32 positions. Both have
/// an extent of `k` along `dim`. Among equals the lower position comes first, and NaN comes last.
/// \throws exception `AF_ERR_ARG` unless `k` is from 1 to the length of a line; `AF_ERR_TYPE` for a complex
/// array.
AFAPI void topk(array& values, array& positions, const array& in, int k, int dim = -1,
                topkFunction order = AF_TOPK_MAX);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::mean`.
AFAPI af_err af_mean(af_array* out, af_array in, dim_t dim);
/// The C form of `af::mean`, with weights.
AFAPI af_err af_mean_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
/// The C form of `af::var`.
AFAPI af_err af_var_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
/// The C form of `af::var`, with weights.
AFAPI af_err af_var_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
/// The C form of `af::meanvar`. `weights` may be null.
AFAPI af_err af_meanvar(af_array* means, af_array* variances, af_array in, af_array weights, af_var_bias bias,
                        dim_t dim);
/// The C form of `af::stdev`.
AFAPI af_err af_stdev_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
/// The C form of `af::cov`.
AFAPI af_err af_cov_v2(af_array* out, af_array x, af_array y, af_var_bias bias);
/// The C form of `af::median`.
AFAPI af_err af_median(af_array* out, af_array in, dim_t dim);
/// The C form of `af::topk`.
AFAPI af_err af_topk(af_array* values, af_array* positions, af_array in, int k, int dim,
                     af_topk_function order);
/// The variance along `dim`, divided by N - 1 if `sample` is set and else by N. Deprecated: use `af_var_v2`.
AF_DEPRECATED("Use af_var_v2")
AFAPI af_err af_var(af_array* out, af_array in, bool sample, dim_t dim);
/// The standard deviation along `dim`, divided by N. Deprecated: use `af_stdev_v2`.
AF_DEPRECATED("Use af_stdev_v2")
AFAPI af_err af_stdev(af_array* out, af_array in, dim_t dim);
/// The covariance, divided by N - 1 if `sample` is set and else by N. Deprecated: use `af_cov_v2`.
AF_DEPRECATED("Use af_cov_v2")
AFAPI af_err af_cov(af_array* out, af_array x, af_array y, bool sample);

/// The mean of all elements, as the two parts of a host number. `imag` may be null, here and below. See
/// `af::mean`.
AFAPI af_err af_mean_all(double* real, double* imag, af_array in);
/// `af_mean_all`, with weights.
AFAPI af_err af_mean_all_weighted(double* real, double* imag, af_array in, af_array weights);
/// The C form of `af::var`, over all elements and as a host number.
AFAPI af_err af_var_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
/// The C form of `af::var`, with weights, over all elements and as a host number.
AFAPI af_err af_var_all_weighted(double* real, double* imag, af_array in, af_array weights);
/// The C form of `af::stdev`, over all elements and as a host number.
AFAPI af_err af_stdev_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
/// The C form of `af::median`, over all elements and as a host number.
AFAPI af_err af_median_all(double* real, double* imag, af_array in);
/// The C form of `af::corrcoef`.
AFAPI af_err af_corrcoef(double* real, double* imag, af_array x, af_array y);

/// The variance of all elements, divided by N - 1 if `sample` is set and else by N. Deprecated: use
/// `af_var_all_v2`.
AF_DEPRECATED("Use af_var_all_v2")
AFAPI af_err af_var_all(double* real, double* imag, af_array in, bool sample);
/// The standard deviation of all elements, divided by N. Deprecated: use `af_stdev_all_v2`.
AF_DEPRECATED("Use af_stdev_all_v2")
AFAPI af_err af_stdev_all(double* real, double* imag, af_array in);

#ifdef __cplusplus
}
#endif
