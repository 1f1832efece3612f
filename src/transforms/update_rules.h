// Derivatives of writes to a small part of an array, which must cost as much as the part and not as the
// whole.
#pragma once

#include "graph/rule.h"

namespace fuse::transforms {

/// Has `whole`, which the caller gives up, hold `part` at `box`. If nothing else needs it, that costs as much
/// as the part.
NodePtr written_in_place(NodePtr whole, NodePtr part, const View& box);

Rule overwriting_rule(const UpdateInPlace& update);
/// For an update of elements that did not vary. Nothing reads their cotangent, so it need not be cleared.
Rule filling_rule(const UpdateInPlace& update);

/// A box around the elements that some updates have written.
class FilledPart {
 public:
  FilledPart(const Update& update, const Shape& part);
  FilledPart(const UpdateInPlace& update, const Shape& base, const Shape& part);

  /// Grows to hold `other` too, and returns true, if the two are known to share no element.
  bool join_apart(const FilledPart& other);

 private:
  PerAxis first_{}, last_{};
};

}  // namespace fuse::transforms
