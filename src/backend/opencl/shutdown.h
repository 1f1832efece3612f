// PoCL compiles a kernel in a thread of its own as the kernel starts, and crashes if the process's exit has
// destroyed LLVM's globals by then. So its queues are finished first. Other drivers are left alone.
#pragma once

#include <CL/cl.h>

namespace fuse::opencl {

/// \param queue One that is never released.
void finish_before_exit(cl_command_queue queue);

/// Call it before queueing a kernel. The queues are then finished when this thread ends, which for the one
/// that exits is before any global is destroyed.
void note_launching_thread();

}  // namespace fuse::opencl
