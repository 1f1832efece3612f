#pragma once

#include <cstdint>

#include "runtime/streams.h"

namespace fuse {

/// Who keeps a block in use. It is free once neither the library nor the user does.
enum class Holder : std::uint8_t {
  Array,
  Scratch,  ///< The library, between two kernels. Programs count blocks, so these stay out of the counts.
  User,
};

/// Hands out one kind of memory on one device: our pool, or the user's own manager. Thread-safe.
///
/// A block may be handed out again while queued kernels still use it, but only to work that runs after them.
class Allocator {
 public:
  virtual backend::Address allocate(std::uint64_t bytes, Holder holder) = 0;
  /// An array takes hold of memory that the user got from us or from the vendor.
  virtual void adopt(backend::Address block, std::uint64_t bytes) = 0;
  /// \param users The streams that may still use it. Empty while the device has only one.
  virtual void release(backend::Address block, Holder holder, std::span<const StreamPtr> users) = 0;

  virtual void set_user_lock(backend::Address block, bool locked) = 0;
  virtual bool is_user_locked(backend::Address block) = 0;
  virtual std::uint64_t size_of(backend::Address block) = 0;

  /// Whether pending work that holds on to `bytes` of inputs should run now, and let go of them.
  virtual bool is_under_pressure(std::uint64_t bytes) = 0;
  /// Gives the device all blocks that are not in use.
  virtual void collect() = 0;
  virtual void print(const char* title) = 0;

 protected:
  ~Allocator() = default;
};

}  // namespace fuse
