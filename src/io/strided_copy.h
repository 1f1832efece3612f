#pragma once

#include "graph/shape.h"

namespace fuse::io {

/// Copies a `shape` of elements between two layouts in the host's memory, in tiles that fit the first cache.
/// Strides count elements.
void strided_copy(const Shape& shape, int element_bytes, const char* from, const PerAxis& from_strides,
                  char* to, const PerAxis& to_strides);

}  // namespace fuse::io
