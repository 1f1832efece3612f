#pragma once

#include "runtime/device.h"

namespace fuse {

/// Has the thread that loaded the library wait for all streams of `device` as it ends. When the main thread
/// exits, that is before any global is destroyed, which no `atexit` handler can be sure of.
void finish_before_exit(Device& device);

}  // namespace fuse
