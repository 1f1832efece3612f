// How a kernel tells the host of an index that lies outside its array, without anyone waiting for it.
//
// The kernel writes the index to a few words of memory that belong to the thread that launched it. The
// thread looks at them the next time that it waits for the device anyway.
#pragma once

#include <cstdint>
#include <thread>

#include "graph/dtype.h"
#include "graph/operation.h"
#include "runtime/streams.h"

namespace fuse {
struct Device;
}

namespace fuse::jit {

/// The reports of one thread's kernels on one stream.
class IndexReports {
 public:
  /// For kernels that this thread is about to launch on its current stream.
  static IndexReports& for_kernels_on(Device& device);

  /// Deals with what this thread's finished kernels have reported, and those of threads that have ended. Call
  /// it after waiting for the device. It costs nothing unless such a kernel has run since the last call.
  /// \throws af::exception `AF_ERR_SIZE` for a gather or a scatter. An assignment is only mentioned on
  /// stderr, once in a process.
  /// \return Whether a `Probe` has reported.
  static bool collect(Device& device);

  backend::Address address_for(IndexUse use) const;
  /// Says that the kernels end at `mark`, so that their reports can be collected from another stream.
  void note_written(MarkPtr mark) { written_ = std::move(mark); }

  explicit IndexReports(Device& device);

 private:
  struct ThreadEnd;

  bool read();
  void clear() const;

  Device& device_;
  backend::Address memory_;  ///< It outlives its thread, for the next one.
  StreamPtr stream_;
  MarkPtr written_;
  // Only under `graph_mutex`:
  std::thread::id thread_;  ///< None, once that has ended.
  bool is_unread_ = false;
};

}  // namespace fuse::jit
