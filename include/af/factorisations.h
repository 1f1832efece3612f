/// \file
/// Factorisations no larger than their matrices, and what is built on them. All take f32, f64, c32 or c64
/// matrices, and throw `AF_ERR_TYPE` for other types. Dimensions from 2 on are a batch, which each result has
/// too. Results have the input's type unless stated. For m x n matrices, k is the lesser of m and n.
/// ArrayFire has none of this, so only
/// `<arrayfuse.h>` includes it.
#pragma once

#include <af/array.h>

#ifdef __cplusplus

namespace af {
namespace arrayfuse {

/// The thin singular value decomposition: `in` = `u` diag(`s`) `vt`. `u` is m x k and `vt` is k x n, and `s`
/// is a real column of k values, greatest first. It waits for the device.
/// \throws exception `AF_ERR_ARG` for a NaN or an infinity, and `AF_ERR_RUNTIME` if it does not converge.
AF_ADDITION void svdThin(array& u, array& s, array& vt, const array& in);
/// The singular values, as a real column of k, greatest first. This is several times faster than `svdThin`,
/// and has the same errors.
AF_ADDITION array singularValues(const array& in);
/// The thin QR factorisation: `in` = `q` `r`. `q` is m x k with orthonormal columns, and `r` is k x n and
/// upper triangular. A NaN or an infinity is no error, and spreads to the factors.
AF_ADDITION void qrThin(array& q, array& r, const array& in);

/// Least squares: the shortest n x p `x` that makes `a` `x` - `b` least, for an m x p `b`. The batches of `a`
/// and `b` broadcast. `rank` has one u32 for each matrix of `a`. It waits for the device.
/// \param tolerance Singular values up to this share of the greatest count as zero. A negative one stands for
/// the type's epsilon times the greater of m and n.
/// \throws exception `AF_ERR_DIFF_TYPE` unless `a` and `b` have one type, `AF_ERR_SIZE` if their rows or
/// batches do not match, and `AF_ERR_ARG` if `a` is not all finite or `tolerance` is NaN.
AF_ADDITION void lstsq(array& x, array& rank, const array& a, const array& b, double tolerance = -1);

/// The eigenvalues and right eigenvectors of any square matrices. `values` is a column of n, in no particular
/// order. Column i of the n x n `vectors` has length 1, and belongs to value i. Both are complex, in the
/// precision of `in`. It waits for the device. For symmetric or Hermitian matrices, `eigh` is faster.
/// \throws exception `AF_ERR_SIZE` unless they are square, `AF_ERR_ARG` for a NaN or an infinity,
/// `AF_ERR_RUNTIME` if it does not converge, and `AF_ERR_NOT_CONFIGURED` on CUDA before 12.6.2.
AF_ADDITION void eig(array& values, array& vectors, const array& in);
/// The eigenvalues alone, as a complex column of n. This takes less time, and has the same errors.
AF_ADDITION array eig(const array& in);

/// The matrix exponential, in the shape of `in`. A matrix with a NaN or an infinity gives all NaN. It waits
/// for the device.
/// \throws exception `AF_ERR_SIZE` unless the matrices are square.
AF_ADDITION array expm(const array& in);

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name From C
/// Each does what the C++ function of that name does.
/// @{
AFAPI af_err af_svd_thin(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_singular_values(af_array* out, af_array in);
AFAPI af_err af_qr_thin(af_array* q, af_array* r, af_array in);
AFAPI af_err af_lstsq(af_array* x, af_array* rank, af_array a, af_array b, double tolerance);
/// \param vectors Null if they are not wanted.
AFAPI af_err af_eig(af_array* values, af_array* vectors, af_array in);
AFAPI af_err af_expm(af_array* out, af_array in);
/// @}

#ifdef __cplusplus
}
#endif
