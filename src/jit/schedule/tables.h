// Tables that are looked up at the same positions, stored side by side.
#pragma once

#include "backend/backend.h"
#include "jit/rewrite/graph.h"

namespace fuse::jit {

/// A read at a position that the data gives costs a whole cache line. So two f32 tables that are often read
/// at the same positions, as a field's components are, are first copied into one table of pairs.
Graph pair_tables(const Graph& graph, const backend::Target& target);

}  // namespace fuse::jit
