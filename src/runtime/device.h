#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "backend/backend.h"
#include "runtime/buffer.h"
#include "runtime/memory_pool.h"

namespace fuse {

/// Such as AF_CUDA_MAX_JIT_LEN.
std::string setting_name(std::string_view backend_title, std::string_view ending);

/// A device in use, with what the library keeps for it. It lives until the process ends.
struct Device final : backend::Site {
  /// \param title The backend's name in messages and in the names of its settings, such as "CUDA".
  Device(af_backend id, const std::string& title, backend::Backend& started, int number);

  /// The user's manager if there is one, or else the pool.
  Allocator& allocator(MemoryKind kind = MemoryKind::Device);
  MemoryPool& pool(MemoryKind kind = MemoryKind::Device) {
    return kind == MemoryKind::Pinned ? pinned_pool_ : pool_;
  }
  /// That of this thread's stream.
  backend::Queue queue() const { return streams.current()->queue(); }
  /// Only the main stream ever has one.
  Backlog& backlog() const { return streams.main()->backlog; }
  void synchronize() const { driver->synchronize(queue()); }
  backend::Visit visit() const override { return driver->visit(); }

  const af_backend backend;
  const std::string backend_title;
  const backend::Backend& owner;
  std::atomic<int> index;  ///< It falls when an earlier device is deleted.
  const std::string name;  ///< Such as "CUDA device 0".
  const backend::DeviceInfo info;
  std::atomic<int> depth_limit;  ///< A pending expression this deep is evaluated when it is assigned.
  const bool synchronous;  ///< Whether to wait for each kernel, so that a fault is reported where it arose.
  const std::unique_ptr<backend::Device> driver;
  const backend::Target target;
  Streams streams;
  std::atomic<int> blas_math_mode = 0;  ///< In the vendor's own numbering.

 private:
  MemoryPool pool_, pinned_pool_;
};

}  // namespace fuse
