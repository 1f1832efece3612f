// Making arrays from host data, asking about them, and reading them back.
#include <af/algorithm.h>
#include <af/array.h>
#include <af/blas.h>
#include <af/data.h>

#include <memory>
#include <vector>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/sparse/sparse_matrix.h"
#include "array/checks.h"
#include "array/evaluation.h"
#include "array/storage.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

void check_exact_type(const char* function, dtype held, dtype asked) {
  if (held != asked)
    fail(AF_ERR_TYPE, "{}: the array holds {}, but the host type is {}; convert it first, with as({})",
         function, held, asked, asked);
}

void check_filled(const Shape& shape, size_t values) {
  if (std::cmp_not_equal(shape.elements(), values))
    fail(AF_ERR_SIZE, "array: the shape {} needs {} values, but the list has {}", shape, shape.elements(),
         values);
}

array zeros(const Shape& shape, dtype type) {
  return wrap(graph::constant(&active_device(), checked_type("array", type), shape, 0));
}

array from_memory(const Shape& shape, dtype type, const void* data, source where) {
  checked_type("array", type);
  if (shape.elements() == 0 && shape.has_declared_rank()) return zeros(shape, type);
  if (shape.elements() == 0)
    fail(AF_ERR_SIZE, "array: the shape {} has no elements to take from the data", shape);
  check_pointer("array", "the data", data);
  Device& device = active_device();
  if (where == afHost) return wrap(upload(device, type, shape, data));
  return wrap(adopt(device, type, shape, checked_address("array", device, data, type, shape.elements())));
}

}  // namespace

array detail::fromMemory(const dim4& dims, dtype type, const void* data, source where) {
  return from_memory(checked_shape("array", dims), type, data, where);
}

array detail::fromMemory(const shape& extents, dtype type, const void* data, source where) {
  return from_memory(checked_shape("array", extents), type, data, where);
}

array::array(const dim4& dims, dtype type) : array(zeros(checked_shape("array", dims), type)) {}

array array::unassigned(const af::shape& extents, dtype type) {
  return zeros(checked_shape("array", extents), type);
}

array::array(const array& input, const dim4& dims) : array(moddims(input, dims)) {}

dim4 array::filledBy(const dim4& dims, size_t values) {
  check_filled(checked_shape("array", dims), values);
  return dims;
}

shape array::filledBy(const af::shape& extents, size_t values) {
  check_filled(checked_shape("array", extents), values);
  return extents;
}

array& array::operator=(const detail::Scalar& value) {
  const NodePtr& node = node_of(*this);
  check_keeps_imaginary("operator=", value.type, node->type);
  return *this = wrap(graph::constant(node->device, node->type, node->shape, value));
}

dtype array::type() const { return outline_of(*this)->type; }

dim4 array::dims() const { return to_dim4("dims", outline_of(*this)->shape); }

dim_t array::dims(unsigned dim) const {
  const Shape& extents = outline_of(*this)->shape;
  return extents[checked_axis("dims", dim, extents)];
}

shape array::shape() const { return to_public(outline_of(*this)->shape); }

dim_t array::elements() const { return outline_of(*this)->elements; }

unsigned array::numdims() const { return numdims_of(outline_of(*this)->shape); }

int array::nonzeros() const { return count<int>(*this); }

void array::eval() const {
  if (issparse()) return;
  const NodePtr& node = node_of(*this);
  const bool is_expression = node->stored() == nullptr && !node->is_owed() && node->aliased == nullptr;
  evaluate_with_siblings(std::array{graph::unalias(node)});
  if (is_expression)
    node->earlier_holders.store(static_cast<int>(node.use_count()) - 1, std::memory_order_relaxed);
  launch_and_check(*node);
}

array array::copy() const {
  if (issparse()) return *this;
  NodePtr copied = graph::copy(node_of(*this));
  evaluate(copied);
  return wrap(std::move(copied));
}

array array::as(dtype type) const {
  if (is_floating(checked_type("as", type))) check_keeps_imaginary("as", this->type(), type);
  const Sparse* const matrix = sparse_of(*this);
  if (matrix == nullptr) return wrap(graph::cast(node_of(*this), type));
  check_floating("as", "a sparse matrix", type);
  return with_values(*matrix, matrix->parts.values.as(type));
}

array array::T() const { return transpose(*this); }

array array::H() const { return transpose(*this, true); }

void array::host(void* destination) const {
  if (!isempty()) check_pointer("host", "the destination", destination);
  download(node_of(*this), destination);
}

void* array::hostCopy(dtype type) const {
  check_exact_type("host", this->type(), type);
  std::unique_ptr<void, decltype(&freeHost)> memory(allocate_host(bytes()), freeHost);
  host(memory.get());
  return memory.release();
}

void array::readAll(void* destination, size_t count, dtype type) const {
  check_exact_type("copyTo", this->type(), type);
  if (std::cmp_not_equal(count, elements()))
    fail(AF_ERR_SIZE, "copyTo: the array has {} elements, but the destination {}", elements(), count);
  host(destination);
}

void array::readFirst(void* destination, dtype type) const {
  const NodePtr& node = node_of(*this);
  check_exact_type("scalar", node->type, type);
  if (node->elements == 0) fail(AF_ERR_SIZE, "scalar: the array of shape {} is empty", node->shape);
  download(graph::view(graph::unalias(node), Shape(), View()), destination);
}

void array::writeBytes(const void* data, size_t bytes, source where) {
  if (bytes > this->bytes())
    fail(AF_ERR_SIZE, "write: {} bytes do not fit in the {} bytes of {} {}", bytes, this->bytes(), type(),
         node_of(*this)->shape);
  if (bytes == 0) return;
  check_pointer("write", "the data", data);
  Device& device = *node_of(*this)->device;
  if (where == afHost && bytes == this->bytes() && !is_lent(*this) && !owns_storage(*this))
    return repoint(*this, upload(device, type(), node_of(*this)->shape, data));
  const Stored& storage = own_storage("write", *this);
  if (where == afHost) {
    device.driver->upload(device.queue(), address_of(*node_of(*this)), data, bytes);
    return device.synchronize();
  }
  const Shape column(static_cast<std::int64_t>(bytes));
  const NodePtr from = over_buffer(
      device, u8, column,
      std::make_shared<Buffer>(device, checked_address("write", device, data, u8, column[0]), nullptr));
  evaluate_into(from, {storage.buffer, storage.offset * size_of(type()), column.dense_strides()});
}

void eval(int count, array** arrays) {
  std::vector<NodePtr> nodes;
  if (count > 0) check_pointer("eval", "the list of arrays", static_cast<const void*>(arrays));
  for (int i = 0; i < count; ++i) {
    check_pointer("eval", "an array", arrays[i]);
    if (!arrays[i]->issparse()) nodes.push_back(graph::unalias(node_of(*arrays[i])));
  }
  evaluate_with_siblings(nodes);
  for (const NodePtr& node : nodes) launch_and_check(*node);
}

}  // namespace af
