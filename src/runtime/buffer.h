#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "runtime/allocator.h"

namespace fuse {

struct Device;

/// The library's hold on a block of device memory. It knows which streams have used the block, and makes
/// them wait for each other where they must.
class Buffer {
 public:
  /// \throws af::exception `AF_ERR_NO_MEM`.
  Buffer(Device& device, std::uint64_t size, Holder holder = Holder::Array);
  Buffer(Device& device, Allocator& source, std::uint64_t size, Holder holder);
  /// Takes over a block of which the caller knows the address.
  Buffer(Device& device, backend::Address block, std::uint64_t size);
  /// Memory that stays the caller's, who learns through `on_release`, if any, that the library and its queued
  /// work are done with it.
  /// \param read_only Whether the caller promises not to change it, and the library must not.
  Buffer(Device& device, backend::Address memory, std::function<void()> on_release, bool read_only = false);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  /// How many more bytes of buffers this thread has made than destroyed, on any device.
  static std::int64_t bytes_gained();

  backend::Address address() const { return address_; }
  /// Null for the caller's memory.
  Allocator* allocator() const { return allocator_; }

  /// Whether code outside the library has the address, and so may write to it at any time.
  bool is_lent() const { return locked || loans > 0; }

  /// Each comes before this thread queues work that reads the buffer, or writes it.
  void order_read();
  void order_write();
  /// The address, for work that reads the buffer, or that writes it if this thread has made it or has called
  /// `order_write`.
  backend::Address ordered_address();
  /// Throws if the launch that was to write it has been dropped.
  void check_written() const;
  /// Says that this thread's writes end at `mark`, so that a reader need not wait for what follows them.
  void note_written(const MarkPtr& mark);

  const std::uint64_t bytes = 0;  ///< 0 for the caller's memory.
  const bool is_read_only = false;
  /// If so it has no memory, and stands for an argument of a function that is being compiled.
  bool is_placeholder = false;
  Backlog::Ticket writer = 0;        ///< The launch that writes it, if that had to wait.
  std::atomic<bool> locked = false;  ///< By `array::lock` or `array::device`.
  std::atomic<int> loans = 0;        ///< In any other way.

 private:
  static std::vector<StreamPtr> first_users(const Device& device);
  /// Only under `Streams::tracking`.
  std::vector<StreamPtr>& users();

  Device& device_;
  /// The stream of the last write, and then those that have read since. If it is empty, the main one.
  std::vector<StreamPtr> users_ = first_users(device_);
  MarkPtr written_;               ///< If null, the write may lie anywhere in its stream.
  bool read_while_lent_ = false;  ///< If so, having waited once for the writer is not enough.
  Allocator* allocator_ = nullptr;
  backend::Address address_;
  std::function<void()> on_release_;
};

}  // namespace fuse
