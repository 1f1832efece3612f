#pragma once

#include <functional>

#include "graph/rule.h"

namespace fuse::transforms {

/// Runs `body`, and stores the nodes that it returns. A derivative then keeps only what the body read from
/// outside, and repeats its operations to get the rest. It does not call the body again, so that may draw
/// random numbers, branch, and refer to variables that have ended by then.
void checkpoint(const std::function<NodeList()>& body);

/// The operations of one call of a function, which no longer refer to it or to its variables.
struct RecordedCall {
  /// The function's argument, and then what else it read that a derivative follows.
  NodeList inputs;
  /// Repeats the operations, for a list of the one result. It takes nodes with the values of `inputs`: like a
  /// checkpoint, it serves to differentiate, and not to compute with other values.
  std::function<NodeList(const NodeList&)> repeat;
};

/// Calls `function` as in a checkpoint, on a floating `argument` that is not empty. The thread has a tape.
RecordedCall record_call(const std::function<NodePtr(const NodePtr&)>& function, const NodePtr& argument);

}  // namespace fuse::transforms
