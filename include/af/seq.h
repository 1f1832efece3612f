/// \file
/// Ranges of positions, for indexing.
/// \ingroup indexing
#pragma once

#include <af/defines.h>

/// A range of positions, for C. Both ends are included, and negative positions count from the end of a
/// dimension.
typedef struct af_seq {
  /// The first position, the last, and the distance from one to the next.
  double begin, end, step;
} af_seq;

/// A whole dimension.
static const af_seq af_span = {1, 1, 0};

#ifdef __cplusplus
namespace af {

class array;

/// Evenly spaced positions, for indexing. Unlike a slice in NumPy, a range includes its end. Negative
/// positions count from the end of a dimension, so `seq(1, af::end)` leaves out the first element.
class AFAPI seq {
 public:
  /// The positions from 0 to `length` - 1, so `seq(0)` is empty. A negative length is the last position, so
  /// `seq(af::end)` is a whole dimension.
  seq(double length = 0);

  /// The positions from `begin` to `end`. That is included if the steps reach it but for rounding, as in
  /// `seq(0, 0.7, 0.1)`. An index needs a whole step.
  /// \throws exception `AF_ERR_ARG` if `step` leads away from `end`.
  seq(double begin, double end, double step = 1);
  /// The positions of `other`, marked as the variable of a `gfor` loop or not.
  seq(seq other, bool is_gfor);
  /// The positions of a C range.
  seq(const af_seq& range);
  /// Takes the positions of a C range.
  seq& operator=(const af_seq& range);

  /// Each position negated.
  seq operator-() const { return mapped(-1, 0); }
  /// Each position plus `x`.
  seq operator+(double x) const { return mapped(1, x); }
  /// Each position minus `x`.
  seq operator-(double x) const { return *this + -x; }
  /// Each position times `x`.
  seq operator*(double x) const { return mapped(x, 0); }
  /// `x` plus each position.
  friend seq operator+(double x, seq range) { return range + x; }
  /// `x` minus each position.
  friend seq operator-(double x, seq range) { return -range + x; }
  /// `x` times each position.
  friend seq operator*(double x, seq range) { return range * x; }

  /// The positions as an f32 column, or for the variable of a `gfor` loop, along dimension 3.
  operator array() const;

  /// The first position, the last and the step.
  af_seq s;
  /// The number of positions, taking negative ones as plain numbers.
  size_t size;
  /// Whether it is the variable of a `gfor` loop.
  bool m_gfor = false;

 private:
  /// As many positions, each multiplied by `factor` and then moved by `shift`.
  seq mapped(double factor, double shift) const;
};

/// The last position of a dimension. It is -1, so `end - 1` is the last but one.
extern AFAPI int end;
/// The index that takes a whole dimension, like `:` in NumPy and MATLAB.
extern AFAPI seq span;

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The range from `begin` to `end`, both included. It is checked when it is used.
AFAPI af_seq af_make_seq(double begin, double end, double step);

#ifdef __cplusplus
}
#endif
