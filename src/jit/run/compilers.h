#pragma once

#include "jit/run/programs.h"

namespace fuse::jit {

/// Has another thread prepare `program`. A failure shows again in `Program::prepared`.
/// \returns False if there are no such threads, as once the process is ending, or in a forked child.
bool prepare_in_background(const std::shared_ptr<Program>& program);
/// Waits until those threads are done.
void finish_compiling();

}  // namespace fuse::jit
