#pragma once

#include <string>

#include "backend/backend.h"

namespace fuse::jit {

/// C++ that includes nothing, for GCC or Clang with `-ffp-contract=off`. It runs the tasks in [first, last):
///
///     extern "C" void fused(const uint64_t* arguments, int64_t first, int64_t last, Maths* maths, bool
///     may_stream);
///
/// `may_stream` lets the results bypass the caches.
/// `maths(function, bytes, result, a, b, count)` applies an `ir::Function` to arrays of 4- or 8-byte floats.
std::string cpu_source(const ir::Kernel& kernel, const backend::Core& core);

}  // namespace fuse::jit
