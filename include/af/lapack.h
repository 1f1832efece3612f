/// \file
/// Factorisations, linear systems and norms. Matrices are f32, f64, c32 or c64, and other types are
/// `AF_ERR_TYPE`. Results have the input's type unless stated. Below, a matrix is M x N, and K is the lesser
/// of those. Dimensions from 2 on are a batch, which each result has too. `rank`, a matrix norm and `det` as
/// a number refuse one.
#pragma once

#include <af/algorithm.h>
#include <af/array.h>
#include <af/defines.h>

#ifdef __cplusplus
#include <type_traits>

namespace af {

/// The LU factorisation with partial pivoting: row `pivot(i)` of `in` is row i of `lower` times `upper`.
/// `lower` is M x K with a unit diagonal, `upper` is K x N, and `pivot` is an s32 column of M. A singular
/// matrix is no error.
AFAPI void lu(array& lower, array& upper, array& pivot, const array& in);
/// The LU factorisation with both factors in the M x N `out`, which leaves out the unit diagonal.
/// \param is_lapack_pivot If set, the s32 `pivot` has LAPACK's K swaps of rows, counted from 1, as `solveLU`
/// takes them. Otherwise it is the permutation of the M rows.
AFAPI void lu(array& out, array& pivot, const array& in, bool is_lapack_pivot = true);
/// Replaces `in` with its packed LU factors, as `lu(in, pivot, in, is_lapack_pivot)` does.
AFAPI void luInPlace(array& pivot, array& in, bool is_lapack_pivot = true);

/// The QR factorisation: `in` is the unitary M x M `q` times the upper triangular M x N `r`. `tau` is a
/// column with the scales of the K reflectors. For a tall matrix, `qrThin` takes far less memory.
AFAPI void qr(array& q, array& r, array& tau, const array& in);
/// The QR factorisation as LAPACK's `geqrf` packs it: the M x N `out` is R, with the reflectors below its
/// diagonal, and `tau` has their K scales.
AFAPI void qr(array& out, array& tau, const array& in);
/// Replaces `in` with its packed QR factors, as `qr(in, tau, in)` does.
AFAPI void qrInPlace(array& tau, array& in);

/// The Cholesky factor of Hermitian, positive definite matrices: `in` is U^H U, or L L^H. It reads only the
/// triangle that it computes, and the other is zero in `out`. It waits for the device.
/// \returns 0, or the order of the leading minor that is not positive and finite, in the first matrix that
/// has one.
/// \throws exception `AF_ERR_SIZE` unless the matrices are square.
AFAPI int cholesky(array& out, const array& in, bool is_upper = true);
/// The Cholesky factor, without waiting for the device. `status` has one s32 for each matrix: 0, or the order
/// of the leading minor that is not positive and finite. The errors are those of the other form.
AFAPI void cholesky(array& out, array& status, const array& in, bool is_upper = true);
/// Replaces one triangle of `in` with its Cholesky factor, and leaves the other. It returns and throws what
/// `cholesky` does.
AFAPI int choleskyInPlace(array& in, bool is_upper = true);

/// The singular value decomposition: `in` is the M x M `u`, times `s` on a diagonal, times the N x N `vt`.
/// `s` is a real column of K values, greatest first. It waits for the device. For a tall or a wide matrix,
/// `svdThin` takes far less memory.
/// \throws exception `AF_ERR_ARG` for a NaN or an infinity, and `AF_ERR_RUNTIME` if it does not converge.
AFAPI void svd(array& u, array& s, array& vt, const array& in);
/// Gives what `svd` gives, and leaves `in` as it is.
/// \throws exception `AF_ERR_SIZE` if M is less than N, and what `svd` throws.
AFAPI void svdInPlace(array& u, array& s, array& vt, array& in);

namespace arrayfuse {
/// The eigenvalues and eigenvectors of symmetric or Hermitian matrices, of which only the lower triangle is
/// read. `values` is a real column of N, least first. Column i of the N x N `vectors` has length 1, and
/// belongs to value i. It waits for the device.
/// \throws exception `AF_ERR_SIZE` unless the matrices are square, `AF_ERR_ARG` for a NaN or an infinity in
/// that triangle, and `AF_ERR_RUNTIME` if it does not converge.
AF_ADDITION void eigh(array& values, array& vectors, const array& in);
/// The eigenvalues alone, as a real column of N, least first. This takes less time, and has the same errors.
AF_ADDITION array eigh(const array& in);
}  // namespace arrayfuse

/// Solves `a` x = `b` for the N x P x, where `b` is M x P. The batches of `a` and `b` broadcast. Unless M =
/// N, x is the shortest of those with the least squared error, also if rows or columns depend on each other.
/// `a` may be a square sparse matrix. It waits for the device.
/// \param options With `AF_MAT_UPPER` or `AF_MAT_LOWER`, `a` is square and only that triangle is read.
/// \throws exception `AF_ERR_RUNTIME` if `a` is square and a pivot is exactly zero, `AF_ERR_DIFF_TYPE` unless
/// `a` and `b` have one type, `AF_ERR_SIZE` if their rows or batches do not match, and `AF_ERR_NOT_SUPPORTED`
/// for another option.
AFAPI array solve(const array& a, const array& b, matProp options = AF_MAT_NONE);
/// Solves square systems as `solve` does, from the packed factors `a` and the swaps `pivot` that `lu` gave.
/// `options` must be `AF_MAT_NONE`.
/// \throws exception What `solve` throws, and for a `pivot` that `lu` cannot have given, `AF_ERR_TYPE`,
/// `AF_ERR_SIZE` or `AF_ERR_ARG`.
AFAPI array solveLU(const array& a, const array& pivot, const array& b, matProp options = AF_MAT_NONE);
/// The inverse of each square matrix, in the shape of `in`. It waits for the device.
/// \throws exception `AF_ERR_RUNTIME` if a pivot is exactly zero, `AF_ERR_SIZE` unless the matrices are
/// square, and `AF_ERR_NOT_SUPPORTED` unless `options` is `AF_MAT_NONE`.
AFAPI array inverse(const array& in, matProp options = AF_MAT_NONE);
/// The N x M pseudo-inverse of each matrix. It waits for the device.
/// \param tolerance Singular values up to this times max(M, N) times the greatest count as zero. With the
/// default, that is at most a thousandth of the greatest.
/// \throws exception `AF_ERR_ARG` if `in` is not all finite or `tolerance` is negative, and
/// `AF_ERR_NOT_SUPPORTED` unless `options` is `AF_MAT_NONE`.
AFAPI array pinverse(const array& in, double tolerance = 1E-6, matProp options = AF_MAT_NONE);

/// The rank of one matrix: how many singular values are above `tolerance`. The default shrinks with a matrix
/// whose greatest is below 1, and grows to stay above the rounding errors of a large one.
/// \throws exception `AF_ERR_BATCH` for a batch, and `AF_ERR_ARG` for a NaN or an infinity.
AFAPI unsigned rank(const array& in, double tolerance = 1E-5);

namespace detail {
/// What `det` computes. If `as_one_number` is set, it refuses a batch.
AFAPI array determinants(const array& in, bool as_one_number);
}  // namespace detail

/// The determinant of a square matrix. If `T` is `array`, one element for each matrix of a batch.
/// \throws exception `AF_ERR_SIZE` unless it is square, and `AF_ERR_BATCH` for a batch if `T` is a number.
template <typename T = array>
T det(const array& in) {
  return detail::resultAs<T>(detail::determinants(in, !std::is_same<T, array>::value));
}

/// A norm of `in`, which may also be f16. A vector norm takes all elements of an array of any shape, and a
/// matrix norm takes one matrix.
/// \param p, q Positive or infinite. `AF_NORM_VECTOR_P` is the `p`-norm, and `AF_NORM_MATRIX_L_PQ` the
/// `q`-norm of the columns' `p`-norms.
/// \throws exception `AF_ERR_BATCH` for a matrix norm of a batch, and `AF_ERR_ARG` for another `p` or `q`.
AFAPI double norm(const array& in, normType type = AF_NORM_EUCLID, double p = 1, double q = 1);

/// Whether the factorisations can run for the active device. Asking loads their library.
AFAPI bool isLAPACKAvailable();

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name The same from C
/// @{
AFAPI af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in);
AFAPI af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_pivot);
AFAPI af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in);
AFAPI af_err af_qr_inplace(af_array* tau, af_array in);
/// `*status` is what `af::cholesky` returns. A matrix that is not positive definite is no error.
AFAPI af_err af_cholesky(af_array* out, int* status, af_array in, bool is_upper);
AFAPI af_err af_cholesky_inplace(int* status, af_array in, bool is_upper);
AFAPI af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options);
AFAPI af_err af_solve_lu(af_array* x, af_array a, af_array pivot, af_array b, af_mat_prop options);
AFAPI af_err af_inverse(af_array* out, af_array in, af_mat_prop options);
AFAPI af_err af_pinverse(af_array* out, af_array in, double tolerance, af_mat_prop options);
AFAPI af_err af_rank(unsigned* rank, af_array in, double tolerance);
AFAPI af_err af_det(double* real, double* imag, af_array in);
AFAPI af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q);
AFAPI af_err af_is_lapack_available(bool* available);
/// @}

#ifdef __cplusplus
}
#endif
