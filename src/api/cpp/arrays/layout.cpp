#include <af/internal.h>

#include "array/checks.h"
#include "array/evaluation.h"
#include "array/storage.h"
#include "runtime/device.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

NodePtr stored_form(const array& in) {
  NodePtr node = graph::unalias(node_of(in));
  evaluate(node);
  return node;
}

}  // namespace

array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype type, source where) {
  const Shape shape = checked_shape("createStridedArray", dims);
  if (shape.elements() == 0) return wrap(graph::empty(checked_type("createStridedArray", type), shape));
  Stored layout{nullptr, offset};
  std::int64_t last = offset;
  for (int axis = 0; axis < kDim4Rank; ++axis) {
    std::int64_t reach = 0;
    if (offset < 0 || strides[axis] < 0 || __builtin_mul_overflow(strides[axis], shape[axis] - 1, &reach) ||
        reach > Shape::kMaxElements - last)
      fail(AF_ERR_ARG,
           "createStridedArray: the offset {} and the stride {} of dimension {} must not be negative or too "
           "large to count",
           offset, strides[axis], axis);
    layout.strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
    last += reach;
  }
  const NodePtr whole = node_of(detail::fromMemory(last + 1, type, data, where));
  layout.buffer = whole->stored()->buffer;
  return wrap(graph::stored(*whole->device, type, shape, std::move(layout)));
}

dim4 getStrides(const array& in) {
  const NodePtr node = stored_form(in);
  const dim4 dims = to_dim4("getStrides", node->shape);
  dim4 strides(1);
  for (int axis = 0; axis < kDim4Rank; ++axis) {
    if (dims[axis] > 1 && !in.isempty())
      strides[axis] = node->stored()->strides[axis];
    else if (axis > 0)
      strides[axis] = strides[axis - 1] * dims[axis - 1];
  }
  return strides;
}

dim_t getOffset(const array& in) { return stored_form(in)->stored()->offset; }

void* getRawPtr(const array& in) {
  if (in.isempty()) return nullptr;
  const NodePtr node = stored_form(in);
  node->stored()->buffer->order_write();
  finish_work(*node->device);
  return memory_at(*node->device, node->stored()->buffer->ordered_address());
}

bool isLinear(const array& in) { return in.isempty() || stored_form(in)->is_linear(); }

bool isOwner(const array& in) { return stored_form(in) == node_of(in); }

}  // namespace af
