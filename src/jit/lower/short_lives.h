// Lowering finishes one output before it starts the next. In a recurrence on several variables, all that a
// later one needs of each step then waits in registers, and a GPU runs fewer threads. Its compiler cannot
// mend that, as each division or square root ends a basic block.
#pragma once

#include "backend/kernel.h"

namespace fuse::jit {

/// In each block that holds many values at once, moves arithmetic forward to where it lets go of an operand.
void shorten_lives(ir::Kernel& kernel);

}  // namespace fuse::jit
