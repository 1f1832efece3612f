// Copies of small operands in the order in which lanes read them.
#pragma once

#include "backend/backend.h"
#include "jit/rewrite/graph.h"

namespace fuse::jit {

/// With points in columns, as in all pairwise distances, a short axis 0 is reduced, and each lane takes a
/// point. A point that is read many times is then better read from a copy whose axis 0 varies slowest.
Graph transpose_reused_operands(const Graph& graph, const backend::Target& target);

}  // namespace fuse::jit
