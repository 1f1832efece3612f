/// \file
/// Loops whose turns all run at once, as a batch along dimension 3.
/// \ingroup indexing
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus

namespace af {

class array;

/// Whether this thread is inside `gfor` or `batchFunc`.
AFAPI bool gforGet();
/// Sets the flag that `af::gforGet` reads. Operations broadcast with or without it.
AFAPI void gforSet(bool value);
/// Flips the flag that `af::gforGet` reads, and returns its new value.
AFAPI bool gforToggle();

/// A function of two arrays, for `af::batchFunc`.
using batchFunc_t = array (*)(const array& a, const array& b);

/// Calls `function(a, b)` with the flag of `af::gforGet` set. Operations broadcast without it too.
/// \throws exception `AF_ERR_ARG` inside `gfor` or another such call.
AFAPI array batchFunc(const array& a, const array& b, batchFunc_t function);

namespace detail {

/// Holds the flag for as long as it lives, however the batch ends.
class BatchScope {
 public:
  BatchScope() : was_set_(gforGet()) { gforSet(true); }
  BatchScope(const BatchScope&) = delete;
  BatchScope& operator=(const BatchScope&) = delete;
  ~BatchScope() { gforSet(was_set_); }

 private:
  bool was_set_;
};

/// The one turn of a `gfor` loop.
struct BatchTurn : BatchScope {
  /// Marks `range` as the loop's own.
  static seq positions(const seq& range) { return {range, true}; }

  bool is_due = true;
};

}  // namespace detail

}  // namespace af

/// A loop whose turns all run at once, as a batch along dimension 3.
///
/// `gfor(af::seq i, n)` or `gfor(af::seq i, first, last[, step])` runs its body once, so no turn may depend
/// on another. Indexing with `i` moves the selected positions to dimension 3, assigning through it moves them
/// back, and as an array it is 1 x 1 x 1 x n. A value that has the shape of all the turns' parts together is
/// assigned as it stands.
#define gfor(declaration, ...)                                                   \
  for (af::detail::BatchTurn af_turn_; af_turn_.is_due; af_turn_.is_due = false) \
    for (declaration = af_turn_.positions(af::seq(__VA_ARGS__)); af_turn_.is_due; af_turn_.is_due = false)
#endif
