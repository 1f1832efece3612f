// Arrays and their memory: transfers, writing in place, and lending.
#pragma once

#include "array/handle.h"
#include "runtime/buffer.h"

namespace fuse::api {

/// Of the first element of a stored node, for work on this thread's stream: see `Buffer::ordered_address`.
backend::Address address_of(const Node& node);

/// Waits for this thread's stream, and throws if its kernels met a bad index.
/// \return See `jit::IndexReports::collect`.
bool finish_work(Device& device);
/// Throws the same at once, if `node` is on a device that has done its work by the time that a launch
/// returns.
void check_finished_work(const Node& node);
/// For a node that the user has asked to be computed: waits for its kernels to compile, and checks as above.
void launch_and_check(const Node& node);

/// Copies all elements to the host.
void download(const NodePtr& node, void* destination);
/// The same for one element that nothing will need on the device.
void download_result(const NodePtr& node, void* destination);

/// A copy of all elements.
class HostBytes {
 public:
  /// \throws af::exception `AF_ERR_NO_MEM`, where a standard container would throw its own kind.
  explicit HostBytes(const NodePtr& node);

  const char* data() const { return memory_.get(); }
  std::string_view view() const { return {data(), size_}; }

 private:
  std::size_t size_;
  std::unique_ptr<char, void (*)(void*)> memory_;
};

/// `shape` has elements.
NodePtr upload(Device& device, af_dtype type, const Shape& shape, const void* data);
/// Numbers as a floating `type`. The device needs no f64 for another one.
NodePtr upload_real(Device& device, af_dtype type, const Shape& shape, std::span<const double> values);
/// `download` and `upload` without waiting: the host's memory is in use until this thread's stream has done
/// the copy.
void start_download(const NodePtr& node, void* destination);
NodePtr start_upload(Device& device, af_dtype type, const Shape& shape, const void* data);

/// Dense elements to be written before anybody else sees them. `shape` has elements.
NodePtr uninitialised(Device& device, af_dtype type, const Shape& shape, Holder holder = Holder::Array);
/// Dense elements in `buffer`, which holds the caller's memory.
NodePtr over_buffer(Device& device, af_dtype type, const Shape& shape, std::shared_ptr<Buffer> buffer);
/// The address of what a user calls device memory. Refuses any that is null, or in which the device cannot
/// read that many `elements`.
backend::Address checked_address(const char* function, Device& device, const void* memory, af_dtype type,
                                 std::int64_t elements);
/// What a user calls the device memory at `address`, which starts a block.
void* memory_at(const Device& device, backend::Address address);
/// Dense elements in the user's block, which the array takes over.
NodePtr adopt(Device& device, af_dtype type, const Shape& shape, backend::Address block);

/// Whether the array's memory may be written: nothing else holds it, and it was not lent as `const`.
bool is_exclusive(const af::array& array);
inline bool owns_storage(const af::array& array) {
  return is_exclusive(array) && node_of(array)->is_linear();
}
inline bool is_lent(const af::array& array) { return node_of(array)->is_lent(); }
/// The arrays and pending operations that hold the array's memory, or 0 if it has none yet.
int holders_of(const af::array& array);

/// Has `array` stand for `write(its node)`, an `UpdateInPlace` or a `Scatter`, and runs that. On failure the
/// array keeps its value.
void write_in_place(af::array& array, const std::function<NodePtr(NodePtr)>& write);
/// An evaluated `Scatter`. It reuses the memory of `base` if the caller gives that up.
NodePtr scattered(NodePtr base, NodePtr values, NodePtr places, Scatter::Mode mode = Scatter::Replace);

/// Makes `array` dense and the only holder of its memory, copying if need be, so that it can be written in
/// place.
/// \param writer For the error if a derivative is then taken through the array.
const Stored& own_storage(const char* writer, af::array& array);

/// Refuses an `output` that differs from `value` in type, shape or device.
void check_output(const char* function, const af::array& output, const af::array& value);

/// Refuses an array that has no value, or through which a derivative is being taken.
void check_may_lend(const af::array& array);
/// Readies a non-empty array for outside code to write to: copies and pending readers keep their
/// values. Memory that was lent through this array already stays where it is.
/// \param dense Whether the elements must start their block and have no gaps.
const Stored& lend(const af::array& array, bool dense);

}  // namespace fuse::api
