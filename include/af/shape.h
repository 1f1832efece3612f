/// \file
/// Arrays of up to eight dimensions. ArrayFire has none of this, so only `<arrayfuse.h>` includes it.
/// \ingroup shapes
#pragma once

#include <af/algorithm.h>
#include <af/array.h>
#include <af/data.h>
#include <af/random.h>
#include <af/statistics.h>

/// The most dimensions that an array can have. `AF_MAX_DIMS` stays 4, the size of a `dim4`.
#define AF_MAX_RANK 8

#ifdef __cplusplus

namespace af {

/// The extents of 0 to 8 dimensions, written as `af::shape`. Dimension 0 varies fastest in memory.
///
/// An array that is made with a shape keeps its rank, even where its last extents are 1, and passes it on to
/// what is computed from it. An array that is made with a `dim4` or with numbers has no rank of its own: its
/// shape ends at the last extent that is not 1.
class AFAPI detail::bases::shape {
 public:
  /// Rank 0, which holds one element.
  shape() = default;

  /// These extents, whose number is the rank.
  /// \throws exception `AF_ERR_ARG` for more than eight.
  shape(std::initializer_list<dim_t> extents) : shape(extents.begin(), extents.size()) {}
  explicit shape(const std::vector<dim_t>& extents) : shape(extents.data(), extents.size()) {}
  explicit shape(const dim_t* extents, size_t rank);

  /// The number of dimensions.
  int rank() const { return rank_; }

  /// The product of the extents.
  /// \throws exception `AF_ERR_SIZE` if one is negative, or the product is too large to count.
  dim_t elements() const;

  /// The extent of dimension `dim`.
  /// \throws exception `AF_ERR_ARG` unless `dim` is from 0 to below the rank.
  dim_t operator[](int dim) const { return extents_[checked(dim)]; }
  dim_t& operator[](int dim) { return extents_[checked(dim)]; }
  /// The first extent, for loops and algorithms.
  const dim_t* begin() const { return extents_; }
  /// The place after the last extent.
  const dim_t* end() const { return extents_ + rank_; }

  /// Whether the ranks and all extents are equal, so {3} is not {3, 1}.
  bool operator==(const shape& other) const;
  /// Whether the ranks or any extents differ.
  bool operator!=(const shape& other) const { return !(*this == other); }
  /// Writes the extents in braces, as in "{3, 2, 1}".
  friend std::ostream& operator<<(std::ostream& out, const shape& extents) { return extents.printTo(out); }

 private:
  int checked(int dim) const;
  std::ostream& printTo(std::ostream& out) const;

  dim_t extents_[AF_MAX_RANK] = {};
  int rank_ = 0;
};

namespace arrayfuse {
using detail::bases::shape;
}

namespace detail {
AFAPI array constant(const Scalar& value, const shape& extents, dtype type);
}

// These are templates so that a list in braces which fits a `dim4`, as in `randu({2, 3})`, stays one.

/// An array of any rank with `value` in every element. Types and errors are as with an `af::dim4`.
template <typename T, typename Shape, typename = detail::IfShape<Shape>>
array constant(T value, const Shape& extents, dtype type = detail::constantTypeOf<T>()) {
  return detail::constant(detail::toScalar(value), extents, type);
}

/// An array of any rank in which each element is its position along `dim`. Types and errors are as with a
/// `af::dim4`.
AF_ADDITION array range(const shape& extents, int dim = -1, dtype type = f32);

/// Uniform random values at any rank. They are as with an `af::dim4`, but a shape without elements gives an
/// empty array.
AF_ADDITION array randu(const shape& extents, dtype type = f32);
AF_ADDITION array randu(const shape& extents, dtype type, randomEngine& engine);

/// Normal random values at any rank. They are as with an `af::dim4`, but a shape without elements gives an
/// empty array.
AF_ADDITION array randn(const shape& extents, dtype type = f32);
AF_ADDITION array randn(const shape& extents, dtype type, randomEngine& engine);

/// The same elements, in the same order, in another shape. One extent may be -1, and is then worked out.
/// \throws exception `AF_ERR_SIZE` if the number of elements cannot stay the same, or several extents are -1.
AF_ADDITION array moddims(const array& in, const shape& extents);
/// Repeats `in` so many `times` along each of its first dimensions.
AF_ADDITION array tile(const array& in, const shape& times);

/// Rolls the elements by one amount for each of the first dimensions.
/// \throws exception `AF_ERR_ARG` for more than eight amounts.
AF_ADDITION array shift(const array& in, const std::vector<int>& amounts);

/// Adds elements before and after along each of the first dimensions, filled as `border` says.
/// \throws exception `AF_ERR_SIZE` for a negative number, or to pad an empty array.
AF_ADDITION array pad(const array& in, const shape& before, const shape& after, borderType border);

namespace arrayfuse {
/// Permutes the dimensions: dimension `k` of the result is dimension `order[k]` of `in`.
/// \throws exception `AF_ERR_ARG` unless `order` names each dimension of `in` once.
AF_ADDITION array permute(const array& in, const std::vector<int>& order);
/// The same elements without the dimensions of extent 1. A single element gets rank 0.
AF_ADDITION array squeeze(const array& in);

/// The same elements without dimension `dim`. Those after it move down by one.
/// \throws exception `AF_ERR_SIZE` unless its extent is 1.
AF_ADDITION array squeeze(const array& in, int dim);

/// The same elements with a new dimension `dim` of extent 1. Those from `dim` on move up by one.
/// \throws exception `AF_ERR_SIZE` if `in` has eight already; `AF_ERR_ARG` if `dim` is negative or past the
/// rank.
AF_ADDITION array expandDims(const array& in, int dim);
}  // namespace arrayfuse

/// The sum along several dimensions at once, as in `sum(a, {0, 2, 5})`. Each of `dims` stays, with extent 1.
/// Types, NaN and empty dimensions are as along one dimension, here and in the other reductions that take a
/// list.
/// \throws exception `AF_ERR_ARG` if a dimension is named twice.
AF_ADDITION array sum(const array& in, const std::vector<int>& dims);
/// The product along all of `dims`, which are as for the sum.
AF_ADDITION array product(const array& in, const std::vector<int>& dims);
/// The least element along all of `dims`, which are as for the sum.
AF_ADDITION array min(const array& in, const std::vector<int>& dims);
/// The greatest element along all of `dims`, which are as for the sum.
AF_ADDITION array max(const array& in, const std::vector<int>& dims);
/// Whether all elements along `dims` are other than zero, as b8.
AF_ADDITION array allTrue(const array& in, const std::vector<int>& dims);
/// Whether any element along `dims` is other than zero, as b8.
AF_ADDITION array anyTrue(const array& in, const std::vector<int>& dims);
/// How many elements along `dims` are other than zero, as u32.
AF_ADDITION array count(const array& in, const std::vector<int>& dims);
/// The mean along all of `dims`, which are as for the sum.
AF_ADDITION array mean(const array& in, const std::vector<int>& dims);
/// The variance along all of `dims`. `AF_VARIANCE_DEFAULT` divides by N - 1.
AF_ADDITION array var(const array& in, af_var_bias bias, const std::vector<int>& dims);
/// The standard deviation along all of `dims`. `AF_VARIANCE_DEFAULT` divides by N.
AF_ADDITION array stdev(const array& in, af_var_bias bias, const std::vector<int>& dims);
/// The median along all of `dims`, which are as for the sum.
AF_ADDITION array median(const array& in, const std::vector<int>& dims);

// Without these, integers in braces would make a second array.
/// The least element along the dimensions in braces. Without this form, `{0, 1}` would make a second array.
template <typename Dim, typename = detail::IfInt<Dim>>
array min(const array& in, std::initializer_list<Dim> dims) {
  return min(in, std::vector<int>(dims));
}
/// The greatest element along the dimensions in braces.
template <typename Dim, typename = detail::IfInt<Dim>>
array max(const array& in, std::initializer_list<Dim> dims) {
  return max(in, std::vector<int>(dims));
}
/// The mean along the dimensions in braces.
template <typename Dim, typename = detail::IfInt<Dim>>
array mean(const array& in, std::initializer_list<Dim> dims) {
  return mean(in, std::vector<int>(dims));
}

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::array::shape`.
/// \param extents Has room for `AF_MAX_RANK` numbers. Those past the rank are set to 1.
AFAPI af_err af_get_shape(unsigned* rank, dim_t* extents, af_array in);

/// The C form of `af::moddims`, with a shape. It can also give an array a rank of 4 or less as its own, where
/// the other C functions take only 5 to 8 extents as a shape.
AFAPI af_err af_reshape(af_array* out, af_array in, unsigned rank, const dim_t* extents);
/// The C form of `af::permute`.
AFAPI af_err af_permute(af_array* out, af_array in, unsigned rank, const int* order);
/// The C form of `af::squeeze`. A `dim` of -1 drops every dimension of extent 1.
AFAPI af_err af_squeeze(af_array* out, af_array in, int dim);
/// The C form of `af::expandDims`.
AFAPI af_err af_expand_dims(af_array* out, af_array in, int dim);
/// The C form of `af::tile`, for up to eight dimensions.
AFAPI af_err af_tile_dims(af_array* out, af_array in, unsigned count, const dim_t* times);
/// The C form of `af::shift`, for up to eight dimensions.
AFAPI af_err af_shift_dims(af_array* out, af_array in, unsigned count, const int* amounts);

/// The C form of `af::sum`, along `count` dimensions.
AFAPI af_err af_sum_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::product`, along `count` dimensions.
AFAPI af_err af_product_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::min`, along `count` dimensions.
AFAPI af_err af_min_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::max`, along `count` dimensions.
AFAPI af_err af_max_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::allTrue`, along `count` dimensions.
AFAPI af_err af_all_true_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::anyTrue`, along `count` dimensions.
AFAPI af_err af_any_true_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::count`, along `count` dimensions.
AFAPI af_err af_count_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::mean`, along `count` dimensions.
AFAPI af_err af_mean_dims(af_array* out, af_array in, unsigned count, const int* dims);
/// The C form of `af::var`, along `count` dimensions.
AFAPI af_err af_var_dims(af_array* out, af_array in, af_var_bias bias, unsigned count, const int* dims);
/// The C form of `af::stdev`, along `count` dimensions.
AFAPI af_err af_stdev_dims(af_array* out, af_array in, af_var_bias bias, unsigned count, const int* dims);
/// The C form of `af::median`, along `count` dimensions.
AFAPI af_err af_median_dims(af_array* out, af_array in, unsigned count, const int* dims);

#ifdef __cplusplus
}
#endif
