/// \file
/// Making arrays and rearranging them. New arrays are on the active device. A rearranged array keeps its
/// type, and is not copied until it has to be, as these functions fuse into what uses their result.
/// \ingroup making
#pragma once

#include <af/array.h>
#include <af/defines.h>

#ifdef __cplusplus

namespace af {

namespace detail {
AFAPI array constant(const Scalar& value, const dim4& dims, dtype type);
}

/// An array of this shape with `value` in every element, converted to `type`.
///
/// By default the type is f32 for a `float`, a `double`, an `int`, an `unsigned` and the character types, so
/// `constant(1, 5)` is f32. Other values, such as a `long long` or a complex number, give their own type.
/// \throws exception `AF_ERR_TYPE` for a complex value and a real type.
template <typename T>
array constant(T value, const dim4& dims, dtype type = detail::constantTypeOf<T>()) {
  return detail::constant(detail::toScalar(value), dims, type);
}
template <typename T>
array constant(T value, dim_t d0, dtype type = detail::constantTypeOf<T>()) {
  return constant(value, dim4(d0), type);
}
template <typename T>
array constant(T value, dim_t d0, dim_t d1, dtype type = detail::constantTypeOf<T>()) {
  return constant(value, dim4(d0, d1), type);
}
template <typename T>
array constant(T value, dim_t d0, dim_t d1, dim_t d2, dtype type = detail::constantTypeOf<T>()) {
  return constant(value, dim4(d0, d1, d2), type);
}
template <typename T>
array constant(T value, dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype type = detail::constantTypeOf<T>()) {
  return constant(value, dim4(d0, d1, d2, d3), type);
}

/// Matrices with ones on the main diagonal and zeros elsewhere, of any type. They need not be square, and
/// further dimensions repeat them. One extent alone gives a column, so write `identity(n, n)`.
AFAPI array identity(const dim4& dims, dtype type = f32);
inline array identity(dim_t d0, dtype type = f32) { return identity(dim4(d0), type); }
inline array identity(dim_t d0, dim_t d1, dtype type = f32) { return identity(dim4(d0, d1), type); }
inline array identity(dim_t d0, dim_t d1, dim_t d2, dtype type = f32) {
  return identity(dim4(d0, d1, d2), type);
}
inline array identity(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype type = f32) {
  return identity(dim4(d0, d1, d2, d3), type);
}

/// An array in which each element is its own position along `dim`, counted from 0. A `dim` of -1 stands for
/// 0, so `range(4)` is the column 0 1 2 3.
/// \throws exception `AF_ERR_TYPE` for b8 or a complex type.
AFAPI array range(const dim4& dims, int dim = -1, dtype type = f32);
inline array range(dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1, int dim = -1, dtype type = f32) {
  return range(dim4(d0, d1, d2, d3), dim, type);
}

/// An array of the shape `dims` that counts from 0 in memory order, repeated as `af::tile` does with `tiles`.
/// \throws exception `AF_ERR_TYPE` for b8 or a complex type.
AFAPI array iota(const dim4& dims, const dim4& tiles = dim4(1), dtype type = f32);

/// The same elements, in the same column-major order, in another shape. With no extents at all, or `dim4()`,
/// it is `in`.
/// \throws exception `AF_ERR_SIZE` if the number of elements differs.
AFAPI array moddims(const array& in, const dim4& dims);
AFAPI array moddims(const array& in, unsigned count, const dim_t* extents);
inline array moddims(const array& in, dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1) {
  return moddims(in, dim4(d0, d1, d2, d3));
}
/// All elements as one column, in memory order.
AFAPI array flat(const array& in);

/// Repeats the whole of `in` so many times along each dimension, which multiplies its extents. Operators
/// broadcast, so they need no tiled operand.
AFAPI array tile(const array& in, const dim4& times);
inline array tile(const array& in, unsigned x, unsigned y = 1, unsigned z = 1, unsigned w = 1) {
  return tile(in, dim4(x, y, z, w));
}

/// The arrays one after the other along `dim`, in their common type. Empty ones are skipped.
/// \throws exception `AF_ERR_SIZE` if their extents differ along another dimension.
AFAPI array join(int dim, size_t count, const array* parts);
inline array join(int dim, const array& a, const array& b) {
  const array parts[] = {a, b};
  return join(dim, 2, parts);
}
inline array join(int dim, const array& a, const array& b, const array& c) {
  const array parts[] = {a, b, c};
  return join(dim, 3, parts);
}
inline array join(int dim, const array& a, const array& b, const array& c, const array& d) {
  const array parts[] = {a, b, c, d};
  return join(dim, 4, parts);
}

/// Takes a diagonal out of matrices, or makes matrices from diagonals.
/// \param number 0 is the main diagonal, and positive numbers lie above it.
/// \param extract If true, each matrix gives a column. If false, each column gives a square matrix with zeros
/// off that diagonal, and the matrices lie along dimension 2.
/// \throws exception `AF_ERR_ARG` if the matrix has no such diagonal; `AF_ERR_SIZE` to make matrices from
/// more than two dimensions.
AFAPI array diag(const array& in, int number = 0, bool extract = true);
/// Each matrix with zeros above its main diagonal. With `unit_diagonal`, the diagonal becomes ones.
AFAPI array lower(const array& in, bool unit_diagonal = false);
/// Each matrix with zeros below its main diagonal. With `unit_diagonal`, the diagonal becomes ones.
AFAPI array upper(const array& in, bool unit_diagonal = false);

/// Permutes the dimensions: 0 to 3 of the result are dimensions `x`, `y`, `z` and `w` of `in`.
/// \throws exception `AF_ERR_ARG` unless they name each of 0 to 3 once.
AFAPI array reorder(const array& in, unsigned x, unsigned y = 1, unsigned z = 2, unsigned w = 3);

/// Rolls the elements along dimensions 0 to 3, toward higher positions for a positive amount. What leaves at
/// one end comes back at the other, so 1 2 3 shifted by 1 is 3 1 2.
AFAPI array shift(const array& in, int x, int y = 0, int z = 0, int w = 0);
/// Reverses the order of the elements along `dim`.
AFAPI array flip(const array& in, unsigned dim);

/// Adds so many elements `before` and `after` along each dimension, filled as `border` says. Give all four
/// numbers, as those that an `af::dim4` leaves out are 1. `AF_PAD_SYM` repeats the edge: 2 1 | 1 2 3 | 3 2.
/// \throws exception `AF_ERR_SIZE` for a negative number.
AFAPI array pad(const array& in, const dim4& before, const dim4& after, borderType border);

/// The element of `a` where `condition` is true, and that of `b` elsewhere. All three broadcast. Two arrays
/// give their common type, and a number takes the array's.
/// \throws exception `AF_ERR_ARG` unless `condition` is b8; `AF_ERR_SIZE` unless the shapes broadcast;
/// `AF_ERR_TYPE` for a complex number beside a real array.
AFAPI array select(const array& condition, const array& a, const array& b);
AFAPI array select(const array& condition, const array& a, const detail::Scalar& b);
AFAPI array select(const array& condition, const detail::Scalar& a, const array& b);
/// The same for two numbers. They give the type that `af::constant` would make of them.
AFAPI array select(const array& condition, const detail::Scalar& a, const detail::Scalar& b);

/// Sets `a` to `b` where `keep` is false, and leaves it where that is true. `keep` and `b` broadcast to `a`.
/// \throws exception `AF_ERR_ARG` unless `keep` is b8 and an array `b` has the type of `a`; `AF_ERR_SIZE` if
/// the shapes do not fit.
AFAPI void replace(array& a, const array& keep, const array& b);
AFAPI void replace(array& a, const array& keep, const detail::Scalar& b);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::constant`.
AFAPI af_err af_constant(af_array* out, double value, unsigned count, const dim_t* extents, af_dtype type);
/// The C form of `af::constant`, for a `type` of c32 or c64. Any other is `AF_ERR_TYPE`.
AFAPI af_err af_constant_complex(af_array* out, double real, double imag, unsigned count,
                                 const dim_t* extents, af_dtype type);
/// The C form of `af::constant`, for s64, which a `double` cannot always hold.
AFAPI af_err af_constant_long(af_array* out, long long value, unsigned count, const dim_t* extents);
/// The C form of `af::constant`, for u64, which a `double` cannot always hold.
AFAPI af_err af_constant_ulong(af_array* out, unsigned long long value, unsigned count, const dim_t* extents);
/// The C form of `af::identity`.
AFAPI af_err af_identity(af_array* out, unsigned count, const dim_t* extents, af_dtype type);
/// The C form of `af::range`.
AFAPI af_err af_range(af_array* out, unsigned count, const dim_t* extents, int dim, af_dtype type);
/// The C form of `af::iota`.
AFAPI af_err af_iota(af_array* out, unsigned count, const dim_t* extents, unsigned tile_count,
                     const dim_t* tiles, af_dtype type);

/// The C form of `af::diag`, which makes a matrix from each column.
AFAPI af_err af_diag_create(af_array* out, af_array in, int number);
/// The C form of `af::diag`, which takes a diagonal out of each matrix.
AFAPI af_err af_diag_extract(af_array* out, af_array in, int number);
/// The C form of `af::lower`.
AFAPI af_err af_lower(af_array* out, af_array in, bool unit_diagonal);
/// The C form of `af::upper`.
AFAPI af_err af_upper(af_array* out, af_array in, bool unit_diagonal);
/// The C form of `af::join`.
AFAPI af_err af_join(af_array* out, int dim, af_array a, af_array b);
/// The C form of `af::join`, for `count` arrays.
AFAPI af_err af_join_many(af_array* out, int dim, unsigned count, const af_array* parts);
/// The C form of `af::tile`.
AFAPI af_err af_tile(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
/// The C form of `af::reorder`.
AFAPI af_err af_reorder(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
/// The C form of `af::shift`.
AFAPI af_err af_shift(af_array* out, af_array in, int x, int y, int z, int w);
/// The C form of `af::moddims`.
AFAPI af_err af_moddims(af_array* out, af_array in, unsigned count, const dim_t* extents);
/// The C form of `af::flat`.
AFAPI af_err af_flat(af_array* out, af_array in);
/// The C form of `af::flip`.
AFAPI af_err af_flip(af_array* out, af_array in, unsigned dim);

/// The C form of `af::pad`. Dimensions past `before_count` and `after_count`, which may be up to 8, get no
/// padding.
AFAPI af_err af_pad(af_array* out, af_array in, unsigned before_count, const dim_t* before,
                    unsigned after_count, const dim_t* after, af_border_type border);

/// The C form of `af::select`.
AFAPI af_err af_select(af_array* out, af_array condition, af_array a, af_array b);
/// The C form of `af::select`, with a number for where the condition is false.
AFAPI af_err af_select_scalar_r(af_array* out, af_array condition, af_array a, double b);
/// The C form of `af::select`, with a number for where the condition is false.
AFAPI af_err af_select_scalar_r_long(af_array* out, af_array condition, af_array a, long long b);
/// The C form of `af::select`, with a number for where the condition is false.
AFAPI af_err af_select_scalar_r_ulong(af_array* out, af_array condition, af_array a, unsigned long long b);
/// The C form of `af::select`, with a number for where the condition is true.
AFAPI af_err af_select_scalar_l(af_array* out, af_array condition, double a, af_array b);
/// The C form of `af::select`, with a number for where the condition is true.
AFAPI af_err af_select_scalar_l_long(af_array* out, af_array condition, long long a, af_array b);
/// The C form of `af::select`, with a number for where the condition is true.
AFAPI af_err af_select_scalar_l_ulong(af_array* out, af_array condition, unsigned long long a, af_array b);
/// The C form of `af::replace`.
AFAPI af_err af_replace(af_array a, af_array keep, af_array b);
/// The C form of `af::replace`, with a number.
AFAPI af_err af_replace_scalar(af_array a, af_array keep, double b);
/// The C form of `af::replace`, with a number.
AFAPI af_err af_replace_scalar_long(af_array a, af_array keep, long long b);
/// The C form of `af::replace`, with a number.
AFAPI af_err af_replace_scalar_ulong(af_array a, af_array keep, unsigned long long b);

#ifdef __cplusplus
}
#endif
