#pragma once

#include "jit/run/plan.h"

namespace fuse::jit {

/// Where one run of a plan finds its inputs, and leaves its results. Buffers are numbered as in the plan.
class Frame {
 public:
  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  virtual ~Frame() = default;

  /// See `Snapshot::slots`.
  virtual std::vector<std::uint64_t>& slots() = 0;
  virtual const Routine& routine(int entry) const = 0;
  virtual Stored input(int buffer) const = 0;
  virtual void for_each_input(const std::function<void(Buffer&)>& visit) const = 0;

  /// Whether the buffer outlives the run.
  virtual bool is_named(int buffer) const = 0;
  /// Says that the work which writes the buffer is queued.
  virtual void settle(int buffer, const std::shared_ptr<Buffer>& memory, std::int64_t offset) = 0;
  /// Says that no later step reads the buffer.
  virtual void release(int buffer) = 0;
};

/// Allocates the plan's buffers, and queues its kernels.
void run(const Plan& plan, Device& device, Frame& frame);

/// The same, and settles the nodes that are worth keeping.
/// \param planning Holds `graph_mutex`, which is given up while kernels compile and run. Another thread may
/// compute the same node meanwhile, and then the first result stays.
void run(const Plan& plan, Snapshot& snapshot, std::unique_lock<std::mutex> planning);

}  // namespace fuse::jit
