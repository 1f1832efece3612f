// Which matrix products a GPU's kernel computes itself, so that it can go on to use their elements.
#pragma once

#include <optional>

#include "jit/schedule/schedule.h"

namespace fuse::jit {

/// How a kernel should compute the call `index`, unless that is no product, or BLAS would be faster.
/// \param saves_pass Whether the kernel would otherwise run after BLAS, and read its result.
std::optional<BlockProduct> block_product(const Graph& graph, int index, bool saves_pass,
                                          const backend::Target& target);

}  // namespace fuse::jit
