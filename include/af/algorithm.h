/// \file
/// Reductions, scans, sorts and sets.
///
/// A line is the run of elements along one dimension, such as a column for dimension 0. A reduction turns
/// each line into one element, and keeps the dimension with extent 1. The C forms need a `dim` of 0 or more.
/// \ingroup reductions
#pragma once

#include <af/array.h>
#include <af/defines.h>

#ifdef __cplusplus

namespace af {

/// The sum of each line along `dim`, which keeps an extent of 1. A `dim` of -1 stands for the first dimension
/// whose extent is not 1.
///
/// It takes any type. Integers of 8 and 16 bits widen to 32 bits, f16 and bf16 give f32, and b8 is counted in
/// u32. An empty line gives 0, and a line with a NaN gives NaN.
AFAPI array sum(const array& in, int dim = -1);

/// The sum of each line along `dim`, with `nan_value` in place of each NaN.
/// \throws exception `AF_ERR_ARG` if `dim` is -1.
AFAPI array sum(const array& in, int dim, double nan_value);

/// The product of each line along `dim`. Shapes and types are as for `af::sum`, but b8 stays b8. An empty
/// line gives 1.
AFAPI array product(const array& in, int dim = -1);

/// The product of each line along `dim`, with `nan_value` in place of each NaN.
/// \throws exception `AF_ERR_ARG` if `dim` is -1.
AFAPI array product(const array& in, int dim, double nan_value);

/// The least element of each line along `dim`, in the type of `in`. A `dim` of -1 stands for the first
/// dimension whose extent is not 1.
///
/// NaN is skipped, so the result is NaN only if every value is. Complex values compare by magnitude. An empty
/// array gives an empty one. Note that `min(x, 0)` is this reduction, while `min(x, 0.0)` compares each
/// element with zero.
AFAPI array min(const array& in, int dim = -1);

/// The greatest element of each line along `dim`, by the rules of `af::min`. Note that `max(x, 0)` is this
/// reduction, while `max(x, 0.0)` compares each element with zero.
AFAPI array max(const array& in, int dim = -1);

/// The least element of each line along `dim`, and its u32 position in the line. Among equals it is the last.
/// If all are NaN, the position is 0.
/// \throws exception `AF_ERR_SIZE` if a line is too long for u32 positions.
AFAPI void min(array& values, array& positions, const array& in, int dim = -1);

/// The greatest element of each line along `dim`, and its u32 position in the line. Among equals it is the
/// first. If all are NaN, the position is 0.
/// \throws exception `AF_ERR_SIZE` if a line is too long for u32 positions.
AFAPI void max(array& values, array& positions, const array& in, int dim = -1);

/// The greatest of the first `lengths` elements of each line, and its u32 position. A length of 0 gives the
/// type's lowest value, at position 0.
/// \throws exception `AF_ERR_TYPE` unless `lengths` holds integers; `AF_ERR_SIZE` unless it has the shape of
/// the results.
AFAPI void max(array& values, array& positions, const array& in, const array& lengths, int dim);

/// Whether every element of each line along `dim` is true, as b8. Any value but zero is true, also NaN. An
/// empty line gives true. `dim` is as for `af::sum`.
AFAPI array allTrue(const array& in, int dim = -1);

/// Whether any element of each line along `dim` is other than zero, as b8. An empty line gives false. `dim`
/// is as for `af::sum`.
AFAPI array anyTrue(const array& in, int dim = -1);

/// How many elements of each line along `dim` are other than zero, as u32. `dim` is as for `af::sum`.
/// \throws exception `AF_ERR_SIZE` if a line has 2^32 elements or more.
AFAPI array count(const array& in, int dim = -1);

namespace arrayfuse {
/// Reduces each line along `dim` with an associative and commutative operation of your own. The result has
/// the type of `in` and an extent of 1 along `dim`, and fuses like `af::sum`.
/// \param identity Combining any x with it must give x.
/// \param combine It is called once, on two arrays that only stand for values. It may apply elementwise
/// functions to them, to numbers and to arrays of one element.
/// \throws exception `AF_ERR_TYPE` if `combine` changes the type; `AF_ERR_ARG` if it is not elementwise.
AF_ADDITION array reduce(const array& in, int dim, const detail::Scalar& identity,
                         const detail::Callback<array, const array&, const array&>& combine);
}  // namespace arrayfuse

/// Adds up the `values` of each run of consecutive equal `keys`. To group all equal keys, sort first.
///
/// `keys` is an s32 or u32 vector with one key for each position of `values` along `dim`. `keys_out` is a
/// column with each run's key. `values_out` has one sum for each run along `dim`, of the type that `af::sum`
/// gives. A `dim` of -1 stands for the first dimension whose extent is not 1. It waits for the device to
/// count the runs.
/// \throws exception `AF_ERR_TYPE` for other keys; `AF_ERR_ARG` if they are no vector; `AF_ERR_SIZE` if their
/// number is wrong.
AFAPI void sumByKey(array& keys_out, array& values_out, const array& keys, const array& values, int dim = -1);
/// The same, with `nan_value` in place of each NaN. `dim` must not be -1.
AFAPI void sumByKey(array& keys_out, array& values_out, const array& keys, const array& values, int dim,
                    double nan_value);
/// Multiplies the `values` of each run of equal `keys`. Shapes, types and errors are as for `af::sumByKey`.
AFAPI void productByKey(array& keys_out, array& values_out, const array& keys, const array& values,
                        int dim = -1);
/// The same, with `nan_value` in place of each NaN. `dim` must not be -1.
AFAPI void productByKey(array& keys_out, array& values_out, const array& keys, const array& values, int dim,
                        double nan_value);

/// The least of the `values` of each run of equal `keys`, in their type and skipping NaN. Shapes and errors
/// are as for `af::sumByKey`.
AFAPI void minByKey(array& keys_out, array& values_out, const array& keys, const array& values, int dim = -1);

/// The greatest of the `values` of each run of equal `keys`, in their type and skipping NaN. Shapes and
/// errors are as for `af::sumByKey`.
AFAPI void maxByKey(array& keys_out, array& values_out, const array& keys, const array& values, int dim = -1);

/// Whether all `values` of each run of equal `keys` are other than zero, as b8. Shapes and errors are as for
/// `af::sumByKey`.
AFAPI void allTrueByKey(array& keys_out, array& values_out, const array& keys, const array& values,
                        int dim = -1);

/// Whether any of the `values` of each run of equal `keys` is other than zero, as b8. Shapes and errors are
/// as for `af::sumByKey`.
AFAPI void anyTrueByKey(array& keys_out, array& values_out, const array& keys, const array& values,
                        int dim = -1);

/// How many `values` of each run of equal `keys` are other than zero, as u32. Shapes and errors are as for
/// `af::sumByKey`.
AFAPI void countByKey(array& keys_out, array& values_out, const array& keys, const array& values,
                      int dim = -1);

/// The running sums along `dim`, so that 3 1 2 gives 3 4 6. The result has the shape of `in`, and the type
/// that `af::sum` gives.
AFAPI array accum(const array& in, int dim = 0);

/// The running sums, products, minima or maxima along `dim`. The result has the shape of `in`, and the type
/// that `af::sum` gives. Minima and maxima skip NaN.
/// \param inclusive If false, each element is left out of its own total. The first total is then the
/// operation's identity, such as 0 for a sum.
AFAPI array scan(const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD, bool inclusive = true);

/// As `af::scan`, but it starts afresh wherever the key differs from the one before it along `dim`.
/// \throws exception `AF_ERR_SIZE` unless `keys` has the shape of `in`.
AFAPI array scanByKey(const array& keys, const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD,
                      bool inclusive = true);

/// The differences of neighbours along `dim`: element i is element i + 1 minus element i. The result has the
/// type of `in` and is one shorter, or empty if there are fewer than two.
AFAPI array diff1(const array& in, int dim = 0);
/// The second differences along `dim`, which is `af::diff1` twice. The result is two shorter, or empty.
AFAPI array diff2(const array& in, int dim = 0);

/// Sorts each line along `dim`, and keeps the shape and the type. In both directions, NaN comes last.
/// \throws exception `AF_ERR_TYPE` for a complex array.
AFAPI array sort(const array& in, unsigned dim = 0, bool ascending = true);

/// Sorts each line along `dim`, and gives the u32 position in the line that each value came from. Equal
/// values keep their order.
/// \throws exception `AF_ERR_TYPE` for a complex array.
AFAPI void sort(array& values, array& positions, const array& in, unsigned dim = 0, bool ascending = true);

/// Sorts `keys` along `dim`, and moves `values` of any type with them. Equal keys keep their order.
/// \throws exception `AF_ERR_TYPE` for complex keys; `AF_ERR_SIZE` unless both have one shape.
AFAPI void sort(array& keys_out, array& values_out, const array& keys, const array& values, unsigned dim = 0,
                bool ascending = true);

/// The distinct values of a real vector, as a sorted column of its type. All NaNs count as one value. It
/// waits for the device to count them.
/// \param is_sorted A promise that `in` ascends, which saves the sort.
/// \throws exception `AF_ERR_ARG` unless `in` is a vector; `AF_ERR_TYPE` if it is complex.
AFAPI array setUnique(const array& in, bool is_sorted = false);

/// The distinct values that are in either vector, as a sorted column. `is_unique` has no effect.
/// \throws exception as `af::setUnique` does, and `AF_ERR_ARG` if the types differ.
AFAPI array setUnion(const array& first, const array& second, bool is_unique = false);

/// The distinct values that are in both vectors, as a sorted column.
/// \param is_unique A promise that neither vector repeats a value, which saves work.
/// \throws exception as `af::setUnique` does, and `AF_ERR_ARG` if the types differ.
AFAPI array setIntersect(const array& first, const array& second, bool is_unique = false);

/// The positions of the elements that are not zero, as a u32 column that counts in memory order. `in` has any
/// shape and type. It waits for the device to count them.
/// \throws exception `AF_ERR_SIZE` if `in` is too large for u32 positions.
AFAPI array where(const array& in);

namespace detail {

AFAPI array sumAll(const array& in);
AFAPI array sumAll(const array& in, double nan_value);
AFAPI array productAll(const array& in);
AFAPI array productAll(const array& in, double nan_value);
AFAPI array minAll(const array& in);
AFAPI array maxAll(const array& in);
AFAPI array minAll(const array& in, unsigned* position);
AFAPI array maxAll(const array& in, unsigned* position);
AFAPI array allTrueAll(const array& in);
AFAPI array anyTrueAll(const array& in);
AFAPI array countAll(const array& in);

/// Arrays with the same sum, product or moments as `in`, in a type wide enough for a result of type `asked`.
AFAPI array widenedForSum(const array& in, dtype asked);
AFAPI array widenedForProduct(const array& in, dtype asked);
AFAPI array widenedForMean(const array& in, dtype asked);

/// The type of a result that is returned as a `T`. One that stays on the device asks for no width.
template <typename T>
constexpr dtype askedBy() {
  return dtypeOf<T>();
}
template <>
constexpr dtype askedBy<array>() {
  return b8;
}
template <>
constexpr dtype askedBy<bool>() {
  return b8;
}
template <>
constexpr dtype askedBy<long>() {
  return s64;
}
template <>
constexpr dtype askedBy<unsigned long>() {
  return u64;
}

template <typename T>
array widenedFor(const array& in) {
  return widenedForMean(in, askedBy<T>());
}

/// Reads the one element of `result` to the host, as a `type`. A real type takes the real part.
AFAPI void readAs(const array& result, dtype type, void* destination);

template <typename T, typename Element = T>
T convertResult(const array& result) {
  Element element{};
  readAs(result, dtypeOf<Element>(), &element);
  return static_cast<T>(element);
}

template <typename T>
T resultAs(const array& result) {
  return convertResult<T>(result);
}
template <>
inline array resultAs<array>(const array& result) {
  return result;
}
template <>
inline bool resultAs<bool>(const array& result) {
  return convertResult<bool, char>(result);
}
template <>
inline char resultAs<char>(const array& result) {
  return convertResult<char, signed char>(result);
}
template <>
inline long resultAs<long>(const array& result) {
  return convertResult<long, long long>(result);
}
template <>
inline unsigned long resultAs<unsigned long>(const array& result) {
  return convertResult<unsigned long, unsigned long long>(result);
}

}  // namespace detail

/// The sum of all elements, as in `sum<float>(a)`. It is 0 if there are none.
///
/// `T` is a type of number on the host, for which the call waits, or `af::array` for one element that stays
/// on the device. A host number is computed as widely as `T` asks: `sum<double>` of u8 does not wrap, and of
/// f32 it adds in f64. A real `T` takes the real part of a complex result.
template <typename T>
T sum(const array& in) {
  return detail::resultAs<T>(detail::sumAll(detail::widenedForSum(in, detail::askedBy<T>())));
}
/// The sum of all elements, with `nan_value` in place of each NaN.
template <typename T>
T sum(const array& in, double nan_value) {
  return detail::resultAs<T>(detail::sumAll(detail::widenedForSum(in, detail::askedBy<T>()), nan_value));
}
/// The product of all elements, or 1 if there are none. `T` is as for `sum<T>`.
template <typename T>
T product(const array& in) {
  return detail::resultAs<T>(detail::productAll(detail::widenedForProduct(in, detail::askedBy<T>())));
}
/// The product of all elements, with `nan_value` in place of each NaN.
template <typename T>
T product(const array& in, double nan_value) {
  return detail::resultAs<T>(
      detail::productAll(detail::widenedForProduct(in, detail::askedBy<T>()), nan_value));
}
/// Whether all elements are other than zero, as in `allTrue<bool>(a > 0)`. `T` is as for `sum<T>`.
template <typename T>
T allTrue(const array& in) {
  return detail::resultAs<T>(detail::allTrueAll(in));
}
/// Whether any element is other than zero. `T` is as for `sum<T>`.
template <typename T>
T anyTrue(const array& in) {
  return detail::resultAs<T>(detail::anyTrueAll(in));
}
/// How many of all elements are other than zero. `T` is as for `sum<T>`.
template <typename T>
T count(const array& in) {
  return detail::resultAs<T>(detail::countAll(in));
}

/// The least of all elements, skipping NaN. `T` is as for `sum<T>`.
/// \throws exception `AF_ERR_ARG` if `in` is empty.
template <typename T>
T min(const array& in) {
  return detail::resultAs<T>(detail::minAll(in));
}

/// The greatest of all elements, skipping NaN. `T` is as for `sum<T>`.
/// \throws exception `AF_ERR_ARG` if `in` is empty.
template <typename T>
T max(const array& in) {
  return detail::resultAs<T>(detail::maxAll(in));
}

/// The least of all elements, and its position in memory order. Among equals it is the last.
/// \throws exception `AF_ERR_ARG` if `in` is empty.
template <typename T>
void min(T* value, unsigned* position, const array& in) {
  if (value == nullptr) throw exception("min: the output for the value is a null pointer", AF_ERR_ARG);
  *value = detail::resultAs<T>(detail::minAll(in, position));
}

/// The greatest of all elements, and its position in memory order. Among equals it is the first.
/// \throws exception `AF_ERR_ARG` if `in` is empty.
template <typename T>
void max(T* value, unsigned* position, const array& in) {
  if (value == nullptr) throw exception("max: the output for the value is a null pointer", AF_ERR_ARG);
  *value = detail::resultAs<T>(detail::maxAll(in, position));
}

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::sum`.
AFAPI af_err af_sum(af_array* out, af_array in, int dim);
/// The C form of `af::sum`, with a replacement for NaN.
AFAPI af_err af_sum_nan(af_array* out, af_array in, int dim, double nan_value);
/// The C form of `af::product`.
AFAPI af_err af_product(af_array* out, af_array in, int dim);
/// The C form of `af::product`, with a replacement for NaN.
AFAPI af_err af_product_nan(af_array* out, af_array in, int dim, double nan_value);
/// The C form of `af::min`.
AFAPI af_err af_min(af_array* out, af_array in, int dim);
/// The C form of `af::max`.
AFAPI af_err af_max(af_array* out, af_array in, int dim);
/// The C form of `af::min`, with positions.
AFAPI af_err af_imin(af_array* values, af_array* positions, af_array in, int dim);
/// The C form of `af::max`, with positions.
AFAPI af_err af_imax(af_array* values, af_array* positions, af_array in, int dim);
/// The C form of `af::max`, with a length for each line.
AFAPI af_err af_max_ragged(af_array* values, af_array* positions, af_array in, af_array lengths, int dim);
/// The C form of `af::allTrue`.
AFAPI af_err af_all_true(af_array* out, af_array in, int dim);
/// The C form of `af::anyTrue`.
AFAPI af_err af_any_true(af_array* out, af_array in, int dim);
/// The C form of `af::count`.
AFAPI af_err af_count(af_array* out, af_array in, int dim);

/// The C form of `af::sumByKey`.
AFAPI af_err af_sum_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values, int dim);
/// The C form of `af::sumByKey`, with a replacement for NaN.
AFAPI af_err af_sum_by_key_nan(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                               int dim, double nan_value);
/// The C form of `af::productByKey`.
AFAPI af_err af_product_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                               int dim);
/// The C form of `af::productByKey`, with a replacement for NaN.
AFAPI af_err af_product_by_key_nan(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                                   int dim, double nan_value);
/// The C form of `af::minByKey`.
AFAPI af_err af_min_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values, int dim);
/// The C form of `af::maxByKey`.
AFAPI af_err af_max_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values, int dim);
/// The C form of `af::allTrueByKey`.
AFAPI af_err af_all_true_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                                int dim);
/// The C form of `af::anyTrueByKey`.
AFAPI af_err af_any_true_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                                int dim);
/// The C form of `af::countByKey`.
AFAPI af_err af_count_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                             int dim);

/// The C form of `af::accum`.
AFAPI af_err af_accum(af_array* out, af_array in, int dim);
/// The C form of `af::scan`.
AFAPI af_err af_scan(af_array* out, af_array in, int dim, af_binary_op op, bool inclusive);
/// The C form of `af::scanByKey`.
AFAPI af_err af_scan_by_key(af_array* out, af_array keys, af_array in, int dim, af_binary_op op,
                            bool inclusive);
/// The C form of `af::diff1`.
AFAPI af_err af_diff1(af_array* out, af_array in, int dim);
/// The C form of `af::diff2`.
AFAPI af_err af_diff2(af_array* out, af_array in, int dim);
/// The C form of `af::sort`.
AFAPI af_err af_sort(af_array* out, af_array in, unsigned dim, bool ascending);
/// The C form of `af::sort`, with positions.
AFAPI af_err af_sort_index(af_array* values, af_array* positions, af_array in, unsigned dim, bool ascending);
/// The C form of `af::sort`, with keys and values.
AFAPI af_err af_sort_by_key(af_array* keys_out, af_array* values_out, af_array keys, af_array values,
                            unsigned dim, bool ascending);

/// The sum of all elements, as the two parts of a host number. `imag` may be null, here and in the other
/// `_all` functions. See `af::sum`.
AFAPI af_err af_sum_all(double* real, double* imag, af_array in);
/// `af_sum_all`, with `nan_value` in place of each NaN.
AFAPI af_err af_sum_nan_all(double* real, double* imag, af_array in, double nan_value);
/// The C form of `af::product`, over all elements and as a host number.
AFAPI af_err af_product_all(double* real, double* imag, af_array in);
/// `af_product_all`, with `nan_value` in place of each NaN.
AFAPI af_err af_product_nan_all(double* real, double* imag, af_array in, double nan_value);
/// The C form of `af::min`, over all elements and as a host number.
AFAPI af_err af_min_all(double* real, double* imag, af_array in);
/// The C form of `af::max`, over all elements and as a host number.
AFAPI af_err af_max_all(double* real, double* imag, af_array in);
/// `af_min_all`, with the position in memory order.
AFAPI af_err af_imin_all(double* real, double* imag, unsigned* position, af_array in);
/// `af_max_all`, with the position in memory order.
AFAPI af_err af_imax_all(double* real, double* imag, unsigned* position, af_array in);
/// The C form of `af::allTrue`, over all elements and as a host number.
AFAPI af_err af_all_true_all(double* real, double* imag, af_array in);
/// The C form of `af::anyTrue`, over all elements and as a host number.
AFAPI af_err af_any_true_all(double* real, double* imag, af_array in);
/// The C form of `af::count`, over all elements and as a host number.
AFAPI af_err af_count_all(double* real, double* imag, af_array in);

/// `af_sum_all`, as one element that stays on the device. Unlike a `double`, that is exact for 64-bit
/// integers too.
AFAPI af_err af_sum_all_array(af_array* out, af_array in);
/// `af_sum_nan_all`, as one element that stays on the device.
AFAPI af_err af_sum_nan_all_array(af_array* out, af_array in, double nan_value);
/// `af_product_all`, as one element that stays on the device.
AFAPI af_err af_product_all_array(af_array* out, af_array in);
/// `af_product_nan_all`, as one element that stays on the device.
AFAPI af_err af_product_nan_all_array(af_array* out, af_array in, double nan_value);
/// `af_min_all`, as one element that stays on the device.
AFAPI af_err af_min_all_array(af_array* out, af_array in);
/// `af_max_all`, as one element that stays on the device.
AFAPI af_err af_max_all_array(af_array* out, af_array in);
/// `af_all_true_all`, as one element that stays on the device.
AFAPI af_err af_all_true_all_array(af_array* out, af_array in);
/// `af_any_true_all`, as one element that stays on the device.
AFAPI af_err af_any_true_all_array(af_array* out, af_array in);
/// `af_count_all`, as one element that stays on the device.
AFAPI af_err af_count_all_array(af_array* out, af_array in);

/// The C form of `af::setUnique`.
AFAPI af_err af_set_unique(af_array* out, af_array in, bool is_sorted);
/// The C form of `af::setUnion`.
AFAPI af_err af_set_union(af_array* out, af_array first, af_array second, bool is_unique);
/// The C form of `af::setIntersect`.
AFAPI af_err af_set_intersect(af_array* out, af_array first, af_array second, bool is_unique);
/// The C form of `af::where`.
AFAPI af_err af_where(af_array* out, af_array in);

#ifdef __cplusplus
}
#endif
