// The places in a kernel at which a value is needed.
#pragma once

#include <bitset>
#include <map>

#include "jit/schedule/window.h"

namespace fuse::jit {

using Axes = std::bitset<kMaxRank>;

struct Use {
  int stage = 0;
  /// Stands for the views and loops on the way from the outputs, and is 0 for none. Uses with the same one
  /// ask for the same elements at the same time, so they are one use.
  int path = 0;
  /// The same, but for the steps that only choose among unrolled elements. Uses with the same one draw on the
  /// same few values in a lane's registers.
  int outer_path = 0;
  Axes unrolled{};    ///< The value's axes along which the position is a number in the code.
  double runs = 0;    ///< How often the place is reached.
  double copies = 1;  ///< How often unrolling writes it out.
  double spread =
      1;  ///< The factor of `copies` that lies along other axes than the `unrolled`, as a window does.
  bool direct = true;  ///< No view or serial loop lies on the way.
  int sweep_axis = Stage::kNoAxis;
  std::optional<Window> window{};

  /// The innermost serial loop, with what the use was like outside it. A value that lacks its axis is
  /// computed there.
  struct Loop {
    int axis, path, outer_path;
    double runs;
  };
  std::optional<Loop> loop{};  ///< Empty if a view lies within it.

  double iterations() const { return runs * copies; }
};

/// The axes that `outer` leaves out of `shape`.
Axes unrolled_axes(const Shape& shape, const Shape& outer);

/// Follows uses from a vertex to its inputs.
class Paths {
 public:
  /// The use that the operands of `vertex` get from a use of it, before `narrow`. A gather's indices get that
  /// one.
  Use enter(const Graph& graph, const Vertex& vertex, Method method, Use use);
  /// Leaves out the copies and turns that only differ along axes which a value of `shape` lacks.
  static void narrow(Use& use, const Shape& shape);
  /// Replaces the uses that between them need all unrolled elements of a value with one use.
  void merge(std::vector<Use>& uses, const Shape& shape);

  /// The same number for the same description, and never 0.
  int number(std::vector<std::int64_t> description, const Shape& shape);

 private:
  std::map<std::vector<std::int64_t>, int> numbers_;
};

}  // namespace fuse::jit
