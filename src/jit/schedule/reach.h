// How far from its own rows a stage reads, which sets the halo of its inputs' tiles.
#pragma once

#include <map>
#include <optional>

#include "jit/schedule/use.h"

namespace fuse::jit {

/// Bounds on the offset from a stage's position to the positions that it reads, along each of its row axes.
struct Reach {
  PerAxis low{}, high{};
  Axes wraps{};       ///< Along these, the offset counts round the ends.
  Axes turns_back{};  ///< Along these, a position past an end may read one near that end.
};

/// What a position past a `Zero` border reads, before that is replaced with 0.
enum class PastZero : std::uint8_t { ReadsNearest, Ignored };

/// Each vertex that stage `number` loads, with its reach. That is empty if a read may be in any row.
/// \param rows The stage's shape, with extent 1 along all but its row axes.
std::map<int, std::optional<Reach>> loads_of(const Schedule& schedule, int number, const Shape& rows,
                                             PastZero past_zero = PastZero::ReadsNearest);

}  // namespace fuse::jit
