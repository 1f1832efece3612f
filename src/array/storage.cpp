#include "array/storage.h"

#include <bit>
#include <cstring>

#include "array/checks.h"
#include "array/evaluation.h"
#include "array/sparse.h"
#include "graph/recorder.h"
#include "jit/run/index_reports.h"
#include "runtime/device.h"

namespace fuse::api {
namespace {

void move_to_own_memory(const af::array& array) {
  NodePtr copy = graph::copy(node_of(array));
  evaluate(copy);
  repoint(array, std::move(copy));
}

/// Stores the array, and has what reads a small part of it let go, unless it must be copied in any case.
void settle(const af::array& array) {
  const NodePtr& node = node_of(array);
  if (node.use_count() == 1) evaluate(node);
  if (node->stored() != nullptr && node->elements > 0 && !is_exclusive(array)) move_readers_away(*node);
}

const Stored& ready_to_write(const char* writer, const af::array& array) {
  jit::check_has_value(*node_of(array));
  graph::note_no_derivative(writer, {&node_of(array), 1}, node_of(array));
  const Stored& storage = *node_of(array)->stored();
  if (storage.buffer) storage.buffer->order_write();
  return storage;
}

/// Waits until the kernel that writes `node`, if any, has been compiled and launched.
void launch_writer(const Node& node) {
  if (const Stored* const storage = node.stored(); storage != nullptr && storage->buffer)
    storage->buffer->check_written();
}

void note_host_read(const NodePtr& node, const void* elements) {
  if (graph::Recorder* const recorder = graph::Recorder::following({&node, 1}))
    recorder->note_host_read(*node, elements);
}

}  // namespace

backend::Address address_of(const Node& node) {
  jit::check_has_value(node);
  return node.stored()->buffer->ordered_address() + node.stored()->offset * size_of(node.type);
}

bool finish_work(Device& device) {
  device.synchronize();
  return jit::IndexReports::collect(device);
}

void check_finished_work(const Node& node) {
  if (node.device != nullptr && node.device->backend == AF_BACKEND_CPU)
    jit::IndexReports::collect(*node.device);
}

void launch_and_check(const Node& node) {
  launch_writer(node);
  check_finished_work(node);
}

void start_download(const NodePtr& node, void* destination) {
  note_host_read(node, nullptr);
  if (node->shrinks() && node->is_owed()) evaluate_with_siblings({&node, 1});
  const NodePtr dense = evaluate_dense(node);
  node->device->driver->download(node->device->queue(), destination, address_of(*dense),
                                 node->elements * size_of(node->type));
}

void download(const NodePtr& node, void* destination) {
  if (node->elements == 0) return;
  start_download(node, destination);
  finish_work(*node->device);
  note_host_read(node, destination);
}

void download_result(const NodePtr& node, void* destination) {
  jit::check_has_value(*node);
  if (node->stored() != nullptr || !node->device->target.reaches_pinned || graph::Recorder::are_any())
    return download(node, destination);
  // The last kernel writes it to the host, which on an H100 comes 9 µs sooner than a copy after it.
  Device& device = *node->device;
  const std::uint64_t bytes = size_of(node->type);
  const auto memory =
      std::make_shared<Buffer>(device, device.pool(MemoryKind::Pinned), bytes, Holder::Scratch);
  evaluate_with_siblings(std::array{graph::write_through({memory}, node)});
  finish_work(device);
  std::memcpy(destination, std::bit_cast<const void*>(memory->address()), bytes);
}

HostBytes::HostBytes(const NodePtr& node)
    : size_(node->elements * size_of(node->type)),
      memory_(static_cast<char*>(allocate_host(size_)), std::free) {
  download(node, memory_.get());
}

NodePtr start_upload(Device& device, af_dtype type, const Shape& shape, const void* data) {
  release_pinned_memory();
  const std::uint64_t bytes = shape.elements() * size_of(type);
  NodePtr node = uninitialised(device, type, shape);
  device.driver->upload(device.queue(), address_of(*node), data, bytes);
  if (device.streams.are_several()) node->stored()->buffer->note_written(device.streams.current()->mark());
  graph::note_upload(node, data);
  return node;
}

NodePtr upload(Device& device, af_dtype type, const Shape& shape, const void* data) {
  NodePtr node = start_upload(device, type, shape, data);
  device.synchronize();
  return node;
}

NodePtr upload_real(Device& device, af_dtype type, const Shape& shape, std::span<const double> values) {
  if (is_double(type)) return graph::cast(upload(device, f64, shape, values.data()), type);
  const std::vector<float> narrow(values.begin(), values.end());
  return graph::cast(upload(device, f32, shape, narrow.data()), type);
}

NodePtr uninitialised(Device& device, af_dtype type, const Shape& shape, Holder holder) {
  std::shared_ptr<Buffer> buffer;
  retry_with_more_memory(
      [&] { buffer = std::make_shared<Buffer>(device, shape.elements() * size_of(type), holder); });
  return over_buffer(device, type, shape, std::move(buffer));
}

NodePtr over_buffer(Device& device, af_dtype type, const Shape& shape, std::shared_ptr<Buffer> buffer) {
  return graph::stored(device, type, shape, {std::move(buffer), 0, shape.dense_strides()});
}

backend::Address checked_address(const char* function, Device& device, const void* memory, af_dtype type,
                                 std::int64_t elements) {
  check_pointer(function, "the data", memory);
  const backend::Address address =
      device.driver->address_of(const_cast<void*>(memory), elements * size_of(type));
  if (const int alignment = size_of(real_type(type)); address % alignment != 0)
    fail(AF_ERR_ARG, "{}: {} data must be aligned to {} bytes, but is at {:#x}", function, type, alignment,
         address);
  return address;
}

void* memory_at(const Device& device, backend::Address address) {
  return device.driver->locate(address).memory;
}

NodePtr adopt(Device& device, af_dtype type, const Shape& shape, backend::Address block) {
  graph::check_supported(device, type);
  return over_buffer(device, type, shape,
                     std::make_shared<Buffer>(device, block, shape.elements() * size_of(type)));
}

bool is_exclusive(const af::array& array) {
  const NodePtr& node = node_of(array);
  const Stored* const storage = node->stored();
  return node.use_count() == 1 && storage != nullptr && storage->buffer.use_count() == 1 &&
         !storage->buffer->is_read_only;
}

int holders_of(const af::array& array) {
  if (const Sparse* const matrix = sparse_of(array)) return holders_of(matrix->parts.values);
  const NodePtr& node = node_of(array);
  if (node->is_owed() && node->aliased == nullptr) evaluate(node);
  const Stored* const storage = graph::unalias(node)->stored();
  if (storage == nullptr || !storage->buffer) return 0;
  return static_cast<int>(std::max(node.use_count() - node->earlier_holders, 1L) +
                          storage->buffer.use_count() - 1);
}

void check_output(const char* function, const af::array& output, const af::array& value) {
  const Node &given = *node_of(output), &made = *node_of(value);
  check_same_device(function, given, made);
  if (given.type != made.type || given.shape != made.shape)
    fail(given.type != made.type ? AF_ERR_TYPE : AF_ERR_SIZE,
         "{}: the result is {} {}, but the output is {} {}; pass a null handle to have one made", function,
         made.type, made.shape, given.type, given.shape);
}

void write_in_place(af::array& array, const std::function<NodePtr(NodePtr)>& write) {
  settle(array);
  const NodePtr changed = write(node_of(array));
  // With the array's own hold gone, the old value is spare unless something else needs it.
  repoint(array, changed);
  try {
    evaluate(changed);
  } catch (...) {
    std::unique_lock lock(graph_mutex());
    NodePtr kept = changed->stored() == nullptr ? changed->inputs()[0] : changed;
    lock.unlock();
    repoint(array, std::move(kept));
    throw;
  }
}

NodePtr scattered(NodePtr base, NodePtr values, NodePtr places, Scatter::Mode mode) {
  NodePtr result = graph::scatter(std::move(base), std::move(values), std::move(places), mode);
  evaluate(result);
  return result;
}

const Stored& own_storage(const char* writer, af::array& array) {
  settle(array);
  if (!owns_storage(array)) move_to_own_memory(array);
  return ready_to_write(writer, array);
}

void check_may_lend(const af::array& array) {
  jit::check_has_value(*node_of(array));
  if (graph::varies(node_of(array)))
    fail(AF_ERR_NOT_SUPPORTED,
         "a derivative cannot follow an array whose memory is handed out, as by device, memoryToRead, DLPack "
         "and "
         "af::dist; do that within customGradient, or to stopGradient of the array");
}

const Stored& lend(const af::array& array, bool dense) {
  check_may_lend(array);
  settle(array);
  const Node& node = *node_of(array);
  const bool may_stay = (is_exclusive(array) || (is_lent(array) && is_lender(array))) &&
                        (!dense || (node.is_linear() && node.stored()->offset == 0));
  if (!may_stay) move_to_own_memory(array);
  launch_writer(*node_of(array));
  make_lender(array);
  return ready_to_write("device", array);
}

}  // namespace fuse::api
