/// \file
/// Several lines of work on one device. ArrayFire has none of this, so only `<arrayfuse.h>` includes it.
/// \ingroup streams
#pragma once

#include <af/array.h>

#ifdef __cplusplus
namespace af {

/// A queue on one device, whose work may overlap with that of the device's other queues. Any array of the
/// device may be used on any of them: the library has them wait for each other where they must.
///
/// Copies stand for the same queue, and threads may share it. Destroying the last one waits for its work.
class AFAPI Stream {
 public:
  /// A new queue on the active device.
  Stream();

  /// Uses your own `cudaStream_t` or in-order `cl_command_queue` on the active device. It must outlive all
  /// copies.
  explicit Stream(void* native);
  /// Stands for the same queue as `other`.
  Stream(const Stream& other) noexcept;
  /// Stands for the queue of `other` from now on.
  Stream& operator=(const Stream& other) noexcept;
  /// Waits for the queue's work if this is its last copy.
  ~Stream();

  /// The `cudaStream_t` or `cl_command_queue`. On the CPU, where work is done when its call returns, null.
  void* native() const;
  /// Waits for this stream alone, where `af::sync` waits for all of a device's.
  void sync() const;

  /// An array of this shape on the stream's device, for which it queues a copy of the host's `data`. That
  /// must stay as it is until the stream has made the copy. Only memory from `af::pinned` is copied while the
  /// host and other streams go on.
  template <typename T>
  array upload(const dim4& dims, const T* data) const {
    return upload(dims, static_cast<dtype>(dtype_traits<T>::af_type), data);
  }
  array upload(const dim4& dims, dtype type, const void* data) const;

  /// Queues a copy of all elements to the host, to be read after `sync`. `destination` has room for
  /// `in.bytes()`.
  /// \throws exception `AF_ERR_DEVICE` or `AF_ERR_ARR_BKND_MISMATCH` unless `in` is on the stream's device.
  void download(const array& in, void* destination) const;

 private:
  friend class StreamScope;
  struct State;
  State* state_;
};

/// While it lives, what this thread evaluates on the stream's device runs on the stream. Scopes nest.
///
/// Its start and end evaluate what `af::sync` would, such as reductions. An elementwise expression runs on
/// the stream that is current when it is evaluated, so call `eval` inside the scope.
class AFAPI StreamScope {
 public:
  /// Puts this thread's work on `stream`.
  explicit StreamScope(const Stream& stream);
  /// A scope cannot be copied.
  StreamScope(const StreamScope&) = delete;
  /// A scope cannot be assigned to.
  StreamScope& operator=(const StreamScope&) = delete;
  /// Returns to the stream that was current before. It does not wait for the work.
  ~StreamScope();

 private:
  struct State;
  State* state_;
};

namespace arrayfuse {
/// The dense elements of an array, as a pointer or a `cl_mem`, for work that you queue on this thread's
/// stream. Unlike `array::device`, neither waits nor locks. Queue your work before the next use of the
/// array. An empty one gives null.
AF_ADDITION const void* memoryToRead(array& in);
/// As `af::memoryToRead`, for work that writes. That changes this array alone, and not its copies.
AF_ADDITION void* memoryToWrite(array& inOut);
}  // namespace arrayfuse

}  // namespace af
#endif
