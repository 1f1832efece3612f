/// \file
/// Grids, counts, lookups and special functions, as NumPy and SciPy define them. ArrayFire has none of this,
/// so only `<arrayfuse.h>` includes it.
#pragma once

#include <af/array.h>
#include <af/random.h>

#ifdef __cplusplus
#include <vector>

namespace af {
namespace arrayfuse {

/// A column of `count` evenly spaced numbers, whose ends are exactly `first` and `last`. An integer type
/// rounds them down.
/// \throws exception `AF_ERR_SIZE` for a negative `count`, and `AF_ERR_TYPE` for b8.
AF_ADDITION array linspace(double first, double last, dim_t count, dtype type = f32);

/// For each vector of coordinates, its value at every point of the grid that they span. Each result has the
/// grid's shape, and the type of its vector.
/// \param matrixOrder If set, vector k runs along dimension k. Otherwise the first two change places, so that
/// x runs along the rows of a picture.
/// \throws exception `AF_ERR_ARG` unless they are at most eight vectors.
AF_ADDITION std::vector<array> meshgrid(const std::vector<array>& coordinates, bool matrixOrder = false);

/// The value below which the share `q` of each line along `dim` lies, interpolated linearly between
/// neighbours in rank. It is NaN for a line that is empty or has a NaN. The result has an extent of 1 along
/// `dim`. A floating type is kept, and integers give f32, or f64 if they have 64 bits.
/// \param dim By default the first whose extent is above 1.
/// \throws exception `AF_ERR_TYPE` for complex values, and `AF_ERR_ARG` unless `q` is from 0 to 1 and `dim`
/// in range.
AF_ADDITION array quantile(const array& in, double q, int dim = -1);
/// The `quantile` for each of `shares`, side by side along `dim`, from one sort. Its types and errors are the
/// same.
AF_ADDITION array quantiles(const array& in, const std::vector<double>& shares, int dim = -1);

/// Where each of `values` would go in `sorted`: how many elements are less, as u32 in the shape of `values`.
/// NaN counts as the greatest.
/// \param sorted An ascending vector, or such columns, whose other dimensions then broadcast with those of
/// `values`. Its order is not checked.
/// \param countsEqual If set, equal elements count too.
/// \throws exception `AF_ERR_TYPE` for complex values, and `AF_ERR_SIZE` if the dimensions do not broadcast.
AF_ADDITION array searchSorted(const array& sorted, const array& values, bool countsEqual = false);

/// How often each whole number from 0 up is among `indices`, as a u32 column of at least `leastLength`. With
/// `weights`, it holds the sum of each number's weights, in the type that `sum` gives. It waits for the
/// device, to find the greatest index.
/// \throws exception `AF_ERR_TYPE` unless the indices are integers, `AF_ERR_ARG` for a negative one, and
/// `AF_ERR_SIZE` if the weights have another shape.
AF_ADDITION array bincount(const array& indices, const array& weights = array(), dim_t leastLength = 0);

/// The sum of the `weights` of the values in each of `bins` equal parts of [`low`, `high`], as a column in
/// the type that `sum` gives. Unlike `histogram`, it leaves out values that lie outside, and takes all
/// elements as one sample.
/// \throws exception `AF_ERR_TYPE` for complex values, `AF_ERR_SIZE` if the weights have another shape, and
/// `AF_ERR_ARG` unless there is a bin and `low` is below `high`, both finite.
AF_ADDITION array weightedHistogram(const array& in, const array& weights, dim_t bins, double low,
                                    double high);

/// Picks single elements, as NumPy's `a[i, j]` does: element k is `in(indices[0](k), indices[1](k), ...)`.
/// The result has the type of `in`, and the shape that the indices broadcast to.
/// \throws exception `AF_ERR_ARG` unless there is an array of indices for each dimension of `in`, and
/// `AF_ERR_SIZE` if they do not broadcast. An index outside is `AF_ERR_SIZE` by the next read or `sync`, as
/// for `gather`.
AF_ADDITION array elementsAt(const array& in, const std::vector<array>& indices);

/// `log(sum(exp(in), dim))`, without overflow. The result has an extent of 1 along `dim`. A floating type is
/// kept, and integers give f32.
/// \param dim By default the first whose extent is above 1.
/// \throws exception `AF_ERR_TYPE` for complex values, and `AF_ERR_ARG` if `dim` is out of range.
AF_ADDITION array logSumExp(const array& in, int dim = -1);
/// `exp(in)` over its sum along `dim`, without overflow, in the shape of `in`. Its types, its default and its
/// errors are those of `logSumExp`.
AF_ADDITION array softmax(const array& in, int dim = -1);

/// The sign of each element, in the shape and the type of `in`, which may be any: -1, 0 or 1, and NaN for
/// NaN. For a complex number other than 0 it is `in / abs(in)`.
AF_ADDITION array signum(const array& in);

/// \name Special functions
/// Each works on every element of a real array of any shape. A floating type is kept, and integers give f32.
/// \throws exception `AF_ERR_TYPE` for complex values.
/// @{

/// The inverse of `erf`. It is infinite at -1 and 1, and NaN beyond them.
AF_ADDITION array erfinv(const array& in);
/// The digamma function, which is the derivative of `lgamma`. It is NaN at negative whole numbers.
AF_ADDITION array digamma(const array& in);
/// The Bessel function of the first kind, of order 0.
AF_ADDITION array besselJ0(const array& in);
/// The Bessel function of the first kind, of order 1.
AF_ADDITION array besselJ1(const array& in);
/// The modified Bessel function of the first kind, of order 0.
AF_ADDITION array besselI0(const array& in);
/// The modified Bessel function of the first kind, of order 1.
AF_ADDITION array besselI1(const array& in);
/// @}

/// An array of `dims` with random whole numbers from `low` to below `high`, all equally likely.
/// \throws exception `AF_ERR_TYPE` unless `type` is an integer type, and `AF_ERR_ARG` unless there are from 1
/// to 2^48 numbers to choose from, all of which it holds.
AF_ADDITION array randomIntegers(long long low, long long high, const dim4& dims, dtype type = s32,
                                 const randomEngine& engine = getDefaultRandomEngine());
/// The numbers from 0 to below `count` in a random order, as a u32 column.
/// \throws exception `AF_ERR_SIZE` if `count` is negative, or the numbers do not fit in u32.
AF_ADDITION array randomPermutation(dim_t count, const randomEngine& engine = getDefaultRandomEngine());

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name From C
/// Each does what the C++ function of that name does.
/// @{
AFAPI af_err af_linspace(af_array* out, double first, double last, dim_t count, af_dtype type);
/// \param grids Has room for `count` handles.
AFAPI af_err af_meshgrid(af_array* grids, unsigned count, const af_array* coordinates, bool matrix_order);
AFAPI af_err af_quantiles(af_array* out, af_array in, unsigned count, const double* shares, int dim);
AFAPI af_err af_search_sorted(af_array* out, af_array sorted, af_array values, bool counts_equal);
/// \param weights May be null.
AFAPI af_err af_bincount(af_array* out, af_array indices, af_array weights, dim_t least_length);
AFAPI af_err af_weighted_histogram(af_array* out, af_array in, af_array weights, dim_t bins, double low,
                                   double high);
AFAPI af_err af_elements_at(af_array* out, af_array in, unsigned count, const af_array* indices);
AFAPI af_err af_log_sum_exp(af_array* out, af_array in, int dim);
AFAPI af_err af_softmax(af_array* out, af_array in, int dim);
AFAPI af_err af_signum(af_array* out, af_array in);
AFAPI af_err af_erfinv(af_array* out, af_array in);
AFAPI af_err af_digamma(af_array* out, af_array in);
AFAPI af_err af_bessel_j0(af_array* out, af_array in);
AFAPI af_err af_bessel_j1(af_array* out, af_array in);
AFAPI af_err af_bessel_i0(af_array* out, af_array in);
AFAPI af_err af_bessel_i1(af_array* out, af_array in);
AFAPI af_err af_random_integers(af_array* out, long long low, long long high, unsigned ndims,
                                const dim_t* dims, af_dtype type, af_random_engine engine);
AFAPI af_err af_random_permutation(af_array* out, dim_t count, af_random_engine engine);
/// @}

#ifdef __cplusplus
}
#endif
