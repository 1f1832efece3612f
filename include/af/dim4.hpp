/// \file
/// The extents of an array.
/// \ingroup arrays
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus
#include <istream>
#include <ostream>
#include <vector>

namespace af {

/// The extents of four dimensions: rows, columns and two more. Dimension 0 varies fastest in memory. For up
/// to eight, use `af::shape`.
class AFAPI dim4 {
 public:
  /// Four extents of 0.
  dim4() : dim4(0, 0, 0, 0) {}
  /// These extents. One number converts to a column of that length.
  dim4(dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1) : dims{d0, d1, d2, d3} {}

  /// The first `count` extents from `extents`, and 1 for the others.
  /// \throws exception `AF_ERR_ARG` if `count` is above 4.
  dim4(unsigned count, const dim_t* extents);

  /// The product of the four extents.
  dim_t elements() const { return dims[0] * dims[1] * dims[2] * dims[3]; }
  /// The number of dimensions up to the last that is not 1: at least 1, but 0 with no elements.
  dim_t ndims() const;

  /// Whether all four extents are equal.
  bool operator==(const dim4& other) const;
  /// Whether any extent differs.
  bool operator!=(const dim4& other) const { return !(*this == other); }
  /// Adds each extent of `other` to this one's.
  dim4& operator+=(const dim4& other);
  /// Subtracts each extent of `other` from this one's.
  dim4& operator-=(const dim4& other);
  /// Multiplies each extent by that of `other`.
  dim4& operator*=(const dim4& other);

  /// The extent of dimension `dim`, which must be 0 to 3 and is not checked.
  dim_t& operator[](unsigned dim) { return dims[dim]; }
  const dim_t& operator[](unsigned dim) const { return dims[dim]; }
  /// A pointer to the four extents, as the C interface takes them.
  dim_t* get() { return dims; }
  const dim_t* get() const { return dims; }

  /// The four extents.
  dim_t dims[AF_MAX_DIMS];
};

/// The sum of each pair of extents.
inline dim4 operator+(const dim4& a, const dim4& b) { return dim4(a) += b; }
/// The difference of each pair of extents.
inline dim4 operator-(const dim4& a, const dim4& b) { return dim4(a) -= b; }
/// The product of each pair of extents.
inline dim4 operator*(const dim4& a, const dim4& b) { return dim4(a) *= b; }

/// Writes the four extents, with spaces between.
AFAPI std::ostream& operator<<(std::ostream& out, const dim4& dims);
/// Reads four extents, with white space between.
AFAPI std::istream& operator>>(std::istream& in, dim4& dims);

/// Whether `range` is `af_span`, which stands for a whole dimension.
AFAPI bool isSpan(const af_seq& range);

/// How many values lie from the range's `begin` to its `end`, taking both as plain numbers. A step of 0 gives
/// 0.
/// \throws exception `AF_ERR_ARG` if they are too many to count.
AFAPI size_t seqElements(const af_seq& range);

/// How many positions `range` selects from a dimension of `extent`.
/// \throws exception `AF_ERR_SIZE` if it reaches past the end; `AF_ERR_ARG` if it reaches before the start,
/// or runs against its step.
AFAPI dim_t calcDim(const af_seq& range, const dim_t& extent);

}  // namespace af
#endif
