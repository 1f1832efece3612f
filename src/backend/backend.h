// The boundary between the library and a backend, which is a shared library with one entry point.
//
// Everything here may be called from several threads at once, and reports failure by throwing af::exception.
// Backends and devices live until the process ends, and are never destroyed.
#pragma once

#include <af/defines.h>

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/kernel.h"
#include "backend/vendor.h"

namespace fuse::backend {

/// Raise this with any change to a header of this folder.
inline constexpr int kInterfaceVersion = 10;

/// An address in a device's memory. Adding a number of bytes gives another in the same block.
using Address = std::uint64_t;

/// A device's handle for a line of work that runs in order.
using Queue = void*;

/// A device's handle for a point in a queue.
using Event = void*;

struct DeviceInfo {
  std::string name;
  std::string details;  ///< What `af::info` prints after the name and the memory.
  std::uint64_t memory = 0;
  int native_id = 0;            ///< The vendor's own number for it.
  std::string compute = "0.0";  ///< The version of its architecture.
  bool has_double = true;
  bool is_gpu = false;
  double gflops = 0;                     ///< An estimate of its peak in f32, or 0.
  bool must_finish_before_exit = false;  ///< Whether its driver crashes if the process ends with work queued.
};

/// How kernels should be cut to suit a device. Results depend on it, so it must not depend on settings.
struct Target {
  int max_team = 1;              ///< 1, or the threads in a GPU's block.
  std::int64_t concurrency = 1;  ///< How many independent results it takes to keep the device busy.
  std::int64_t max_streams =
      1;                      ///< How many distant places a lane can read in turn without losing bandwidth.
  bool native_maths = false;  ///< Whether its library functions beat inline polynomials.
  int argument_bytes = 4000;  ///< The most that a kernel's arguments may take.
  int address_bytes = 8;      ///< What a buffer takes of those.
  /// What storing an element and reading it back is worth in arithmetic (`heat` and `edges` set its bounds).
  double store_cost = 40;
  double launch_cost = 1e5;  ///< The same for one more launch.
  /// How much of its nearest large cache, and of the last, a worker's tiles may take. 0 if tiles that are
  /// large enough to launch would not stay in any.
  std::int64_t inner_cache_bytes = 0, outer_cache_bytes = 0;
  /// A smaller tile does not repay its launch. An H200 drains between launches: `edges` takes 7% longer with
  /// tiles of 16 million elements than with whole arrays, 15% with 8 million and 38% with 2 million.
  std::int64_t least_tile_elements = 6 << 20;
  bool reaches_pinned = false;  ///< Whether a kernel can write to what `Device::allocate_pinned` gives.
  int tile_bytes = ir::kLargestGpuTile;  ///< The shared memory that a GPU's block may take.

  bool has_teams() const { return max_team > 1; }

  /// Enough for the largest GPUs, and the same on all, so that they add in the same order.
  static Target gpu(int block) {
    return {.max_team = block,
            .concurrency = 1 << 20,
            .max_streams = 1 << 20,
            .native_maths = true,
            .store_cost = 80};
  }
};

/// What a CPU's source is tuned to. No result depends on it.
struct Core {
  int register_bytes = 16;
  bool prefetches_across_pages = false;  ///< If so, hints for a run of addresses only get in its way.
};

/// A GPU's language.
struct Dialect {
  std::string_view spellings;  ///< Defines the names that jit/emit/gpu_source.h lists.
  int block = ir::kGpuBlock;   ///< Threads in a block: a power of two.
};

/// A function that is run once for each of many items, in any order: see kernels/portable.h.
struct PortableKernel {
  std::string_view source, name;
  ir::Argument element;                     ///< The type that the source calls `T`.
  int constant = 0;                         ///< The number that it calls `N`.
  std::span<const ir::Argument> arguments;  ///< The first is the number of items.
  /// Runs the items in [first, last), if the device's memory is the host's.
  void (*on_host)(const std::uint64_t* arguments, std::int64_t first, std::int64_t last) = nullptr;
};

/// Everything that determines a compiled kernel.
struct Recipe {
  std::string architecture;  ///< Names the cache's subfolder.
  std::string compiler;      ///< Its version and options.
  std::string source;
};

/// What the library does for every backend: printing kernels, and keeping binaries on disk.
class Toolchain {
 public:
  /// Source of a GPU function `fused`, described in jit/emit/gpu_source.h.
  virtual std::string gpu_source(const ir::Kernel& kernel, const Dialect& dialect) const = 0;
  virtual std::string gpu_source(const PortableKernel& kernel, const Dialect& dialect) const = 0;
  /// Source of a C++ function `fused`, described in jit/emit/cpu_source.h.
  virtual std::string cpu_source(const ir::Kernel& kernel, const Core& core) const = 0;

  /// The binary from the cache, if it is there and whole.
  virtual std::optional<std::string> find(const Recipe& recipe) const = 0;
  /// The binary from the cache, or else from `compile`.
  virtual std::string build(const Recipe& recipe, const std::function<std::string()>& compile) const = 0;

 protected:
  ~Toolchain() = default;
};

struct Launch {
  std::span<const std::uint64_t> arguments;
  std::int64_t tasks = 0;
  double work = 0;                 ///< Roughly how many scalar operations all the tasks do.
  std::uint64_t bytes_stored = 0;  ///< 0 if that is not known.
};

class Program {
 public:
  /// Any thread may destroy it, even in a forked child, and while its launches are still queued. It may wait
  /// for those. Each `Sequence` that has launched it is gone by then.
  virtual ~Program() = default;
  virtual void launch(Queue queue, const Launch& launch) = 0;
};

struct Call {
  Program* program;
  Launch launch;
};

/// Does the work of several programs in order, for less than it costs to launch each. They are the same ones
/// every time. One may overwrite a result of the same size that no later one reads.
class Sequence {
 public:
  virtual ~Sequence() = default;
  virtual void launch(Queue queue, std::span<const Call> calls) = 0;
};

/// A user's kernel, in the backend's language.
struct UserSource {
  std::string text;
  std::string name;  ///< In CUDA C++, an expression such as "scale<float>".
  /// To be compiled ahead of CUDA C++. It declares `arrayfuse::describe`, which takes a pointer to a kernel,
  /// and whose result has the type `arrayfuse::Numbers<...>`, with the number of each `UserParameter`.
  std::string_view prelude;
};

/// All but `access` describe what a pointer points to.
struct UserParameter {
  enum Kind : std::uint8_t { Integer, Floating, Struct, Unknown };
  enum Access : std::uint8_t { Value, Read, Write };

  static UserParameter from_number(std::uint64_t number) {
    return {static_cast<Kind>(number & 0xf), static_cast<Access>(number >> 4 & 0xf), number >> 8 & 0xffffff,
            number >> 32};
  }
  std::uint64_t to_number() const { return bytes << 32 | alignment << 8 | access << 4 | kind; }

  Kind kind = Unknown;
  Access access = Value;
  std::uint64_t alignment = 1;
  std::uint64_t bytes = 0;
};

struct UserLaunch {
  std::array<std::uint32_t, 3> grid, block;
  std::uint64_t shared_bytes;
  std::span<const void* const> values;  ///< Where the host has each parameter's value.
};

class UserProgram {
 public:
  struct Facts {
    std::vector<std::uint64_t> parameters;  ///< The number of each `UserParameter`.
    int max_threads = 0;                    ///< In a block.
    std::uint64_t max_shared_bytes = 0;     ///< Beyond what the kernel itself declares.
  };

  virtual ~UserProgram() = default;
  virtual const Facts& facts() const = 0;
  /// The caller has checked `launch` against the facts.
  virtual void launch(Queue queue, const UserLaunch& launch) = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual Target target() const = 0;
  virtual Queue default_queue() = 0;
  /// A further queue, which is never destroyed. A device that cannot overlap work gives the default one.
  virtual Queue create_queue() { return default_queue(); }
  /// Throws `AF_ERR_ARG` unless work can be put on the user's `queue`.
  virtual void check_queue(Queue queue) = 0;
  /// Makes it the device on which this thread's calls to the vendor's own interface work.
  virtual void make_current() = 0;

  /// Memory aligned to at least 64 bytes, or 0 if there is not enough.
  virtual Address allocate(std::uint64_t bytes) = 0;
  /// Work on the default queue may still use the memory.
  virtual void release(Address memory) = 0;

  /// Between our addresses and what the vendor's interface calls memory, for vendor calls and for users.
  virtual Place locate(Address address) { return {std::bit_cast<void*>(address)}; }
  /// \param bytes How many the memory must hold, for a device that can check it, or 0.
  virtual Address address_of(void* memory, std::uint64_t /*bytes*/) { return std::bit_cast<Address>(memory); }

  /// Host memory that the device copies fastest, or 0 if there is not enough.
  virtual Address allocate_pinned(std::uint64_t bytes) = 0;
  virtual void release_pinned(Address memory) = 0;

  /// Both may use the host's memory until the queue has passed them.
  virtual void upload(Queue queue, Address to, const void* from, std::uint64_t bytes) = 0;
  virtual void download(Queue queue, void* to, Address from, std::uint64_t bytes) = 0;
  /// Queues a copy from another device of the same backend, or returns false if there is no direct way.
  virtual bool copy_from(Queue /*queue*/, Address /*to*/, Device& /*source*/, Address /*from*/,
                         std::uint64_t /*bytes*/) {
    return false;
  }
  virtual void synchronize(Queue queue) = 0;

  /// An event that was never marked counts as reached.
  virtual Event create_event() = 0;
  virtual void destroy_event(Event event) noexcept = 0;
  virtual void mark(Queue queue, Event event) = 0;
  /// Has `queue` wait until `event` is reached.
  virtual void enqueue_wait(Queue queue, Event event) = 0;
  /// Has the host wait.
  virtual void wait(Event event) = 0;
  virtual bool is_reached(Event event) = 0;

  /// How many of the host's threads should share that much `Launch::work`, if they are what runs kernels.
  virtual int workers_for(double /*work*/) const { return 1; }
  /// Calls `body` with each of [0, count), side by side. A launch from there runs on the thread that makes
  /// it.
  virtual void run_workers(int count, const std::function<void(int)>& body) {
    for (int number = 0; number < count; ++number) body(number);
  }

  /// `kernel` and `toolchain` outlive the program.
  virtual std::unique_ptr<Program> prepare(const ir::Kernel& kernel, const Toolchain& toolchain) = 0;
  virtual std::unique_ptr<Program> prepare_portable(const PortableKernel& kernel,
                                                    const Toolchain& toolchain) = 0;
  /// Null if the device has no such thing.
  virtual std::unique_ptr<Sequence> prepare_sequence() { return nullptr; }
  /// \throws af::exception `AF_ERR_ARG` with the compiler's log, in which `source` has its own line numbers.
  virtual std::unique_ptr<UserProgram> prepare_user(const UserSource& source, const Toolchain& toolchain) = 0;

  /// The family of that name, or null. The first use may load a library.
  virtual const VendorCalls* vendor_calls(std::string_view /*family*/) { return nullptr; }
  /// Readies this thread for the calls of a family. Dropping the result puts back what the program had set.
  virtual Visit visit() {
    make_current();
    return nullptr;
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// The versions of the driver and the compiler, if any, for people to read.
  virtual std::string platform() const = 0;
  /// At least one, the best first.
  virtual std::vector<DeviceInfo> devices() const = 0;
  /// The name of each device that is left out, with the reason.
  virtual std::vector<std::string> unusable_devices() const { return {}; }
  virtual std::unique_ptr<Device> open(int device) = 0;
};

}  // namespace fuse::backend

/// Starts the backend, or throws the reason why it cannot. Returns null for another `interface_version`.
extern "C" AFAPI fuse::backend::Backend* arrayfuse_backend(int interface_version);

/// For a backend that builds on another: starts the one of that name, as `AF_BACKEND` spells it, or throws.
extern "C" AFAPI fuse::backend::Backend* arrayfuse_start_backend(const char* name);
