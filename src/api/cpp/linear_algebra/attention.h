#pragma once

#include "graph/node.h"

namespace fuse::api {

/// The product of `a` and `b`, if one of them is the pending softmax of another product along the axis that
/// is summed, and the device can compute all that in tiles. Otherwise null.
/// \param shape Of the product.
NodePtr product_with_softmax(const NodePtr& a, const NodePtr& b, const Shape& shape);

}  // namespace fuse::api
