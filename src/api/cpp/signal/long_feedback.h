// The feedback of a recursive filter in chunks that run side by side: see kernels/iir.kernel.
#pragma once

#include "graph/node.h"

namespace fuse::api {

/// Whether the columns of `y` are long enough to repay the extra work of chunks, for a filter of that
/// `order`.
bool suits_chunks(const Node& y, std::int64_t order);

/// Overwrites `y` with `fed_back(y, a)`. Both are stored without gaps.
void feed_back_in_chunks(const NodePtr& a, const NodePtr& y);

}  // namespace fuse::api
