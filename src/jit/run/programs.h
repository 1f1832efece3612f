#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/backend.h"

namespace fuse {
struct Device;
}

namespace fuse::jit {

/// Prints kernels, and builds them through the disk cache.
const backend::Toolchain& toolchain();

/// How many kernels there have been that differ only in their offsets. It lasts as long as one of them does.
using OffsetVariants = std::shared_ptr<int>;

/// \param family The kernel with no trace of its offsets. Only under `graph_mutex`.
OffsetVariants offset_variants_of(ir::Kernel family);

/// A kernel on one device. There is one for each distinct kernel, which plans share. Destroying it unloads
/// the kernel, and may wait for the device.
class Program {
 public:
  struct Totals {
    std::size_t programs = 0, instructions = 0;
  };

  // Only under `graph_mutex`:
  static std::shared_ptr<Program> of(Device& device, const ir::Kernel& kernel, OffsetVariants variants);
  static bool exists(const Device& device, const ir::Kernel& kernel);
  static Totals totals();
  /// Forgets those that no plan holds, and leaves it to the caller to destroy them.
  static std::vector<std::shared_ptr<Program>> take_unused();

  Program(Device& device, ir::Kernel kernel, OffsetVariants variants)
      : device_(device), kernel_(std::move(kernel)), variants_(std::move(variants)) {}

  /// Thread-safe. The first call has the backend prepare the kernel, which may compile it.
  backend::Program& prepared();
  /// Leaves any error for the next call to meet.
  void try_to_prepare() noexcept;
  bool is_prepared() const { return ready_.load(std::memory_order_acquire); }

 private:
  Device& device_;
  const ir::Kernel kernel_;
  OffsetVariants variants_;
  std::mutex preparing_;
  std::unique_ptr<backend::Program> prepared_;
  std::atomic<bool> ready_ = false;
};

}  // namespace fuse::jit
