/// \file
/// Products and transposes of matrices. Dimensions 0 and 1 are a matrix's rows and columns, and the others
/// hold a batch.
/// \ingroup products
#pragma once

#include <af/algorithm.h>
#include <af/defines.h>

#ifdef __cplusplus

#include <type_traits>

namespace af {

/// The matrix product: M x K times K x N gives M x N. In a batch, extents of 1 broadcast.
///
/// The result has the operands' common type, which must be floating. Two s8 operands give f32. An inner
/// extent of 0 gives zeros. Either operand may be a sparse matrix, and the result is sparse if both are.
/// \param lhs_option, rhs_option `AF_MAT_TRANS` transposes that operand first, and `AF_MAT_CTRANS` also
/// conjugates it.
/// \throws exception `AF_ERR_SIZE` if the inner extents differ; `AF_ERR_BATCH` if the batches do not
/// broadcast; `AF_ERR_TYPE` for other integers; `AF_ERR_NOT_SUPPORTED` for another option.
AFAPI array matmul(const array& lhs, const array& rhs, matProp lhs_option = AF_MAT_NONE,
                   matProp rhs_option = AF_MAT_NONE);
/// `af::matmul` of `lhs` and the transpose of `rhs`, which is not conjugated.
AFAPI array matmulNT(const array& lhs, const array& rhs);
/// `af::matmul` of the transpose of `lhs`, which is not conjugated, and `rhs`.
AFAPI array matmulTN(const array& lhs, const array& rhs);
/// `af::matmul` of the transposes of both operands, which are not conjugated.
AFAPI array matmulTT(const array& lhs, const array& rhs);

/// The product of three or four matrices, with the types and errors of two. Dense ones are grouped so as to
/// take the fewest multiplications.
AFAPI array matmul(const array& a, const array& b, const array& c);
AFAPI array matmul(const array& a, const array& b, const array& c, const array& d);

/// The sum of the products of two columns' elements, as one element of their type. It is lazy, and fuses like
/// `af::sum`. An operand is conjugated only if its option is `AF_MAT_CONJ`.
/// \throws exception `AF_ERR_TYPE` unless the type is floating; `AF_ERR_DIFF_TYPE` if the types differ;
/// `AF_ERR_BATCH` unless both are columns; `AF_ERR_SIZE` if their lengths differ; `AF_ERR_NOT_SUPPORTED` for
/// another option.
AFAPI array dot(const array& lhs, const array& rhs, matProp lhs_option = AF_MAT_NONE,
                matProp rhs_option = AF_MAT_NONE);
namespace detail {
AFAPI array wideDot(const array& lhs, const array& rhs, matProp lhs_option, matProp rhs_option,
                    bool in_double);
}

/// The same, as a host number. For `double` and `cdouble` it is computed in f64, if the device has that.
template <typename T>
T dot(const array& lhs, const array& rhs, matProp lhs_option = AF_MAT_NONE,
      matProp rhs_option = AF_MAT_NONE) {
  const bool in_double = std::is_same<T, double>::value || std::is_same<T, cdouble>::value;
  return detail::resultAs<T>(std::is_same<T, array>::value
                                 ? dot(lhs, rhs, lhs_option, rhs_option)
                                 : detail::wideDot(lhs, rhs, lhs_option, rhs_option, in_double));
}

namespace arrayfuse {
/// Sums products of `count` operands as `subscripts` say: "ij,jk->ik" is a matrix product, and "ii->" a
/// trace.
///
/// An operand's letters name its dimensions from 0 on, and those that the result lacks are summed over.
/// Without "->", the result has the letters that occur once, sorted. The result has the common type, and
/// integers widen as in `af::sum`. A sum over an extent of 0 is 0.
/// \throws exception `AF_ERR_ARG` for malformed subscripts, or a wrong number of operands; `AF_ERR_SIZE` if a
/// letter has two extents, or an operand has more dimensions than letters.
AF_ADDITION array einsum(const char* subscripts, size_t count, const array* operands);
/// The same with the operands as arguments, as in `einsum("ij,jk->ik", a, b)`.
template <typename... Arrays>
array einsum(const char* subscripts, const array& first, const Arrays&... others) {
  const array operands[] = {first, others...};
  return einsum(subscripts, 1 + sizeof...(others), static_cast<const array*>(operands));
}
}  // namespace arrayfuse

/// Swaps the rows and the columns of each matrix, of any type, dense or sparse. With `conjugate`, complex
/// values are conjugated too.
AFAPI array transpose(const array& in, bool conjugate = false);

/// Replaces each square matrix of `in` with its transpose. Copies of `in` keep their values.
/// \throws exception `AF_ERR_SIZE` unless the matrices are square.
AFAPI void transposeInPlace(array& in, bool conjugate = false);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::matmul`.
AFAPI af_err af_matmul(af_array* out, af_array lhs, af_array rhs, af_mat_prop lhs_option,
                       af_mat_prop rhs_option);

/// `alpha` times the product of `af::matmul`, plus `beta` times `*out`. Both point to a number of the
/// result's type. If `*out` is null it is made, and otherwise \ref c_outputs "written into".
AFAPI af_err af_gemm(af_array* out, af_mat_prop lhs_option, af_mat_prop rhs_option, const void* alpha,
                     af_array lhs, af_array rhs, const void* beta);
/// The C form of `af::dot`.
AFAPI af_err af_dot(af_array* out, af_array lhs, af_array rhs, af_mat_prop lhs_option,
                    af_mat_prop rhs_option);
/// The C form of `af::dot`, as the two parts of a host number.
AFAPI af_err af_dot_all(double* real, double* imag, af_array lhs, af_array rhs, af_mat_prop lhs_option,
                        af_mat_prop rhs_option);
/// The C form of `af::transpose`.
AFAPI af_err af_transpose(af_array* out, af_array in, bool conjugate);
/// The C form of `af::transposeInPlace`.
AFAPI af_err af_transpose_inplace(af_array in, bool conjugate);

#ifdef __cplusplus
}
#endif
