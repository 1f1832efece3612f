// Transforms of many lines, with one line in each lane of a vector.
#pragma once

#include <memory>

#include "backend/fourier.h"

namespace fuse::cpu {

/// The lines along one axis of a dense array.
struct Lines {
  backend::Transform::Kind kind;  ///< A real one needs a `stride` of 1.
  bool is_double;
  std::int64_t length;
  std::int64_t stride;  ///< From one element of a line to the next, and so the number of lines in a plane.
  std::int64_t planes;
};

/// Each line's bits follow from its own values and the processor alone.
std::unique_ptr<backend::FourierPlan> plan_in_lanes(const Lines& lines);
/// The same for a cosine transform of even length.
std::unique_ptr<backend::FourierPlan> plan_cosines_in_lanes(const backend::Transform& transform);

}  // namespace fuse::cpu
