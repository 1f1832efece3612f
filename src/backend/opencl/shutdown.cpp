#include "backend/opencl/shutdown.h"

#include <mutex>
#include <vector>

#include "backend/opencl/calls.h"
#include "backend/support.h"

namespace fuse::opencl {
namespace {

struct PoclQueues {
  std::vector<cl_command_queue> copy() {
    const std::scoped_lock lock(mutex);
    return list;
  }

  std::mutex mutex;
  std::vector<cl_command_queue> list;
};

struct Finisher {
  ~Finisher() {
    for (cl_command_queue queue : immortal<PoclQueues>().copy()) clFinish(queue);
  }
};

}  // namespace

void finish_before_exit(cl_command_queue queue) {
  auto* const platform = property<cl_platform_id>(
      query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), CL_DEVICE_PLATFORM);
  if (query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Portable Computing Language")
    return;
  PoclQueues& queues = immortal<PoclQueues>();
  const std::scoped_lock lock(queues.mutex);
  queues.list.push_back(queue);
}

void note_launching_thread() {
  thread_local const Finisher at_thread_end;
  // For threads that are still alive at the exit.
  static const Finisher at_exit;
}

}  // namespace fuse::opencl
