// A GPU thread waits for memory once for each batch of loads, and its compiler moves no load past a branch,
// of which every division has one.
#pragma once

#include <set>

#include "backend/kernel.h"

namespace fuse::jit {

/// Reorders each block's steps, so that `batch` loads at a time come before the arithmetic that they do not
/// need.
void start_loads_early(ir::Kernel& kernel, int batch);

/// The loads that have such a branch between them and their first use. The compiler would move them past it.
std::set<ir::Id> loads_before_branches(const ir::Kernel& kernel);

}  // namespace fuse::jit
