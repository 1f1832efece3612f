#pragma once

#include <driver_types.h>

#include <map>
#include <mutex>

#include "backend/support.h"
#include "backend/vendor.h"

namespace fuse::cuda {

/// The sole use of a library's `State`, such as a handle. That is slow to make and not for several threads at
/// once, so each device's stream has one, which is made from the stream at first use and never destroyed.
template <typename State>
class Lease {
 public:
  explicit Lease(const backend::Workspace& workspace) : slot_(slot_for(workspace)), lock_(slot_.mutex) {
    if (slot_.state == nullptr) slot_.state = new State(static_cast<cudaStream_t>(workspace.queue));
  }

  State* operator->() const { return slot_.state; }

 private:
  struct Slot {
    std::mutex mutex;
    State* state = nullptr;
  };

  static Slot& slot_for(const backend::Workspace& workspace) {
    struct Slots {
      std::mutex mutex;
      std::map<std::pair<const void*, void*>, Slot> by_queue;
    };
    auto& [mutex, by_queue] = immortal<Slots>();
    const std::scoped_lock lock(mutex);
    return by_queue[{workspace.device, workspace.queue}];
  }

  Slot& slot_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace fuse::cuda
