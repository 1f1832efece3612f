/// \file
/// What selects positions along one dimension, and reading and writing at listed positions.
/// \ingroup indexing
#pragma once

#include <af/defines.h>
#include <af/seq.h>

/// An index along one dimension, for C: a range, or an array of positions.
typedef struct af_index_t {
  /// The range or the array.
  union {
    af_array arr;  ///< The positions, unless `isSeq` is set.
    af_seq seq;    ///< The range, if `isSeq` is set.
  } idx;
  bool isSeq;    ///< Which of the two it is.
  bool isBatch;  ///< Whether it is the variable of a `gfor` loop. The C functions ignore it.
} af_index_t;

#ifdef __cplusplus
namespace af {

/// A position, a range, a list of positions or a mask, along one dimension. The arguments of `a(i, j)`
/// convert to it by themselves. Positions count from 0.
class AFAPI index {
 public:
  /// The whole dimension.
  index() : index(af_span) {}
  /// One position. A negative one counts from the end, so -1 is the last.
  index(int position);
  /// A range of positions, which includes its end.
  index(const seq& range);
  index(const af_seq& range);

  /// The positions that a real array lists, or if it is b8, those that it marks.
  ///
  /// Reading through a mask waits for the device to count it, and a mask that is longer than its dimension is
  /// `AF_ERR_SIZE`. A listed position outside the dimension reads a mirrored one, as in `af::lookup`, and is
  /// skipped in an assignment. `AF_CHECK=1` in the environment makes both `AF_ERR_SIZE`.
  index(const array& positions);
  /// The same selection as `other`.
  index(const index& other);
  index(index&& other) noexcept;
  /// Takes the selection of `other`.
  index& operator=(const index& other);
  index& operator=(index&& other) noexcept;
  /// Lets go of the array of positions, if it has one.
  ~index();

  /// The positions in a part of an array, as in `a(order(seq(3)))`.
  template <typename Part, typename = typename Part::IsPartOfArray>
  index(const Part& positions) : index(positions.operator array()) {}

  /// Whether it is `af::span`, the whole dimension.
  bool isspan() const;
  /// The index as the C interface takes it. Any array in it stays this object's.
  const af_index_t& get() const { return impl_; }

 private:
  af_index_t impl_;
};

/// Writes `source` to a part of `target`. It is `target(i0, i1, i2, i3) = source`, with the same errors.
AFAPI void copy(array& target, const array& source, const index& i0, const index& i1 = span,
                const index& i2 = span, const index& i3 = span);

/// The slices of `in` at the vector of `indices` along `dim`, such as chosen rows or columns. The result has
/// the type and the shape of `in`, but with one slice for each index. A `dim` of -1 stands for the first
/// dimension whose extent is not 1.
///
/// An index outside an extent of n is reflected: n reads n - 1, and -1 reads 0. With `AF_CHECK=1` in the
/// environment it is `AF_ERR_SIZE` instead.
/// \throws exception `AF_ERR_ARG` if the indices are b8 or no vector; `AF_ERR_TYPE` if they are complex.
AFAPI array lookup(const array& in, const array& indices, int dim = -1);

namespace arrayfuse {
/// For each element of `indices`, the element of `in` at that position along `dim`. Along dimension 0,
/// element (i, j) is `in(indices(i, j), j)`. The result has the type of `in`, and the other dimensions
/// broadcast.
/// \throws exception `AF_ERR_ARG` for b8 indices; `AF_ERR_TYPE` for complex ones; `AF_ERR_SIZE` if the other
/// dimensions do not broadcast. An index outside is `AF_ERR_SIZE` too, which may be thrown as late as the
/// next read or `af::sync`.
AF_ADDITION array gather(const array& in, const array& indices, int dim = 0);

/// Writes `values` to `target` where `af::gather` would read. They broadcast to those places, and of several
/// for one place, the last wins.
/// \throws exception as `af::gather` does; `AF_ERR_DIFF_TYPE` unless `values` has the type of `target`;
/// `AF_ERR_SIZE` if there are more values than places.
AF_ADDITION void scatter(array& target, const array& indices, const array& values, int dim = 0);

/// Combines each place's element with all the values for it, by a sum, a product, a minimum or a maximum. The
/// result is the same in every run. Shapes and errors are as without an operation.
AF_ADDITION void scatter(array& target, const array& indices, const array& values, int dim,
                         binaryOp operation);
}  // namespace arrayfuse

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The part of `in` that `count` ranges select, one for each dimension. `in` is evaluated, and the result
/// shares its memory.
///
/// There are 1 to 4 ranges, or up to 8 for an array of such a rank. One alone runs over all elements in
/// memory order, and gives a column. A range past the end is `AF_ERR_SIZE`.
AFAPI af_err af_index(af_array* out, af_array in, unsigned count, const af_seq* ranges);

/// As `af_index`, but each index may also be an array of positions. That must not be b8 (`AF_ERR_ARG`): turn
/// a mask into positions with `af_where`.
AFAPI af_err af_index_gen(af_array* out, af_array in, dim_t count, const af_index_t* indices);

/// Writes `value` to the part of `whole` that `af_index` would select. If `*out` is `whole`, that array
/// changes, at the cost of the part. Otherwise `*out` is a changed copy.
AFAPI af_err af_assign_seq(af_array* out, af_array whole, unsigned count, const af_seq* ranges,
                           af_array value);
/// As `af_assign_seq`, for the part that `af_index_gen` would select.
AFAPI af_err af_assign_gen(af_array* out, af_array whole, dim_t count, const af_index_t* indices,
                           af_array value);
/// The C form of `af::lookup`.
AFAPI af_err af_lookup(af_array* out, af_array in, af_array indices, unsigned dim);

/// A list of eight indices that each take a whole dimension, to be given to `af_release_indexers`.
AFAPI af_err af_create_indexers(af_index_t** indexers);
/// Makes index `dim` of the list an array of positions. The list does not own the array, so keep it alive.
AFAPI af_err af_set_array_indexer(af_index_t* indexers, af_array positions, dim_t dim);
/// Makes index `dim` of the list a copy of `range`.
AFAPI af_err af_set_seq_indexer(af_index_t* indexers, const af_seq* range, dim_t dim, bool is_batch);
/// Makes index `dim` of the list the range from `begin` to `end`, both included.
AFAPI af_err af_set_seq_param_indexer(af_index_t* indexers, double begin, double end, double step, dim_t dim,
                                      bool is_batch);
/// Frees a list from `af_create_indexers`, but not the arrays in it.
AFAPI af_err af_release_indexers(af_index_t* indexers);

#ifdef __cplusplus
}
#endif
