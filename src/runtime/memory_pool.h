#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/allocator.h"

namespace fuse {

enum class MemoryKind : std::uint8_t { Device, Pinned };

/// One kind of memory straight from a device's driver.
struct NativeMemory {
  backend::Address allocate(std::uint64_t bytes) const {
    return kind == MemoryKind::Pinned ? driver.allocate_pinned(bytes) : driver.allocate(bytes);
  }
  void release(backend::Address address) const {
    kind == MemoryKind::Pinned ? driver.release_pinned(address) : driver.release(address);
  }

  /// Between a block's address and what users call it.
  void* to_user(backend::Address block) const {
    return kind == MemoryKind::Pinned ? std::bit_cast<void*>(block) : driver.locate(block).memory;
  }
  backend::Address from_user(const void* memory) const {
    return kind == MemoryKind::Pinned ? std::bit_cast<backend::Address>(memory)
                                      : driver.address_of(const_cast<void*>(memory), 0);
  }

  backend::Device& driver;
  MemoryKind kind;
  int device;
  std::string name;
  std::uint64_t bytes;  ///< How much there is in all.
};

/// Keeps freed blocks for reuse.
class MemoryPool final : public Allocator {
 public:
  /// Sizes are those asked for, rounded up to the step.
  struct Usage {
    std::uint64_t bytes_held = 0, blocks_held = 0, bytes_in_use = 0, blocks_in_use = 0;
  };

  MemoryPool(NativeMemory native, const Streams& streams);

  backend::Address allocate(std::uint64_t bytes, Holder holder) override;
  void adopt(backend::Address address, std::uint64_t bytes) override;
  void release(backend::Address address, Holder holder, std::span<const StreamPtr> users) override;
  void set_user_lock(backend::Address address, bool locked) override;
  bool is_user_locked(backend::Address address) override;
  std::uint64_t size_of(backend::Address address) override;
  bool is_under_pressure(std::uint64_t bytes) override;
  void collect() override;
  void print(const char* title) override;

  Usage usage();
  const NativeMemory& native() const { return native_; }

  /// Sizes are rounded up to a multiple of this.
  std::atomic<std::uint64_t> step;

 private:
  /// A stream's work on a block that has been let go of.
  struct Use {
    StreamPtr stream;
    MarkPtr end;
  };

  struct Block {
    std::uint64_t capacity = 0;
    std::uint64_t reported = 0;  ///< 0 if it has only ever been scratch.
    bool reusable = true;
    int arrays = 0;
    bool user = false;
    std::vector<Use> uses{};

    bool in_use() const { return arrays > 0 || user; }
  };

  /// One that this thread's stream may use, or 0.
  backend::Address take_cached(std::uint64_t capacity);
  backend::Address take_from_device(std::uint64_t capacity, std::uint64_t requested);
  Block& find(backend::Address address);
  void retire_if_unused(backend::Address address, const Block& block);
  void give_to_device(backend::Address address);
  void release_cached();

  NativeMemory native_;
  const Streams& streams_;
  bool caches_;
  std::size_t max_blocks_;
  std::mutex mutex_;
  std::unordered_map<backend::Address, Block> blocks_;
  std::unordered_map<std::uint64_t, std::vector<backend::Address>> cached_;  ///< By capacity.
  std::uint64_t bytes_cached_ = 0;
  std::uint64_t most_in_use_ = 0;
  std::atomic<std::uint64_t> bytes_in_use_ = 0;
};

}  // namespace fuse
