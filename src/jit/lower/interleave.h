// Several tasks written as one, so that a processor has other work while each waits for a result.
#pragma once

#include "backend/kernel.h"

namespace fuse::jit {

/// Lowers `kernel.tasks_at_once` to what keeps the code short, and to 1 unless every task goes through its
/// loops with the same bounds.
void limit_tasks_at_once(ir::Kernel& kernel, bool is_gpu);

/// Has `kernel.tasks_at_once` copies of each instruction that differs between tasks, one after the other.
/// The `detail` of a `Task` says which of them it is.
ir::Kernel interleave_tasks(const ir::Kernel& kernel);

}  // namespace fuse::jit
