#include "runtime/shutdown.h"

#include "backend/support.h"
#include "backend/trace.h"

namespace fuse {
namespace {

struct DevicesToFinish {
  std::vector<std::pair<Device*, pid_t>> copy() {
    const std::scoped_lock lock(mutex);
    return list;
  }

  std::mutex mutex;
  std::vector<std::pair<Device*, pid_t>> list;  ///< Each with the process that opened it.
};

struct Finisher {
  ~Finisher() {
    for (const auto& [device, process] : immortal<DevicesToFinish>().copy()) {
      // A forked child has none of the driver's threads.
      if (process != getpid()) continue;
      try {
        device->streams.finish_all();
      } catch (const std::exception& error) {
        trace(Channel::Platform, "the last work on {} failed: {}", device->name, error.what());
      }
    }
  }
};

const Finisher& this_threads_finisher() {
  thread_local const Finisher finisher;
  return finisher;
}
[[maybe_unused]] const Finisher& loading_threads_finisher = this_threads_finisher();

}  // namespace

void finish_before_exit(Device& device) {
  auto& devices = immortal<DevicesToFinish>();
  const std::scoped_lock lock(devices.mutex);
  devices.list.emplace_back(&device, getpid());
}

}  // namespace fuse
