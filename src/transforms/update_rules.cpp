#include "transforms/update_rules.h"

#include <algorithm>

#include "array/evaluation.h"
#include "transforms/formula.h"

namespace fuse::transforms {
namespace {

/// The elements that an `UpdateInPlace` writes. A column may run through several axes, so it counts as part
/// of the flattened whole.
struct Box {
  Box(const UpdateInPlace& update, const Shape& base, const Shape& part)
      : whole(part.rank() <= 1 ? Shape(base.elements()) : base) {
    const PerAxis strides = whole.dense_strides();
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (whole[axis] > 1) map.offset[axis] = update.offset / strides[axis] % whole[axis];
      if (part[axis] > 1) map.step[axis] = update.strides[axis] / strides[axis];
    }
  }

  Shape whole;
  View map;
};

NodePtr part_written(const UpdateInPlace& update, const Use& use, const NodePtr& whole) {
  const Box box(update, whole->shape, use.inputs[1].shape);
  api::evaluate(whole);
  return graph::view(graph::reshape(whole, box.whole), use.inputs[1].shape, box.map);
}

NodePtr with_part(const UpdateInPlace& update, NodePtr base, NodePtr part) {
  const Shape shape = base->shape;
  const Box box(update, shape, part->shape);
  api::evaluate(base);
  base = graph::reshape(std::move(base), box.whole);
  return graph::reshape(written_in_place(std::move(base), std::move(part), box.map), shape);
}

auto pushing(const UpdateInPlace& update) {
  return [update](const Use& use, NodeList tangents) {
    return NodeList{with_part(update, or_zeros(std::move(tangents[0]), use.inputs[0]),
                              or_zeros(std::move(tangents[1]), use.inputs[1]))};
  };
}

}  // namespace

NodePtr written_in_place(NodePtr whole, NodePtr part, const View& box) {
  const Stored layout = graph::layout_of({nullptr, 0, whole->shape.dense_strides()}, part->shape, box);
  api::evaluate(whole);
  api::evaluate(part);
  NodePtr result = graph::update_in_place(std::move(whole), std::move(part), {layout.strides, layout.offset});
  api::evaluate(result);
  return result;
}

Rule overwriting_rule(const UpdateInPlace& update) {
  const auto pull = [update](const Use& use, NodeList cotangent) {
    NodeList each(2);
    if (use.inputs[1].is_wanted()) each[1] = part_written(update, use, cotangent[0]);
    if (!use.inputs[0].is_wanted()) return each;
    // The part moves out of the way of the zeros.
    if (each[1]) api::evaluate(each[1] = graph::copy(each[1]));
    each[0] = with_part(update, std::move(cotangent[0]), zeros_like(use.inputs[1]));
    return each;
  };
  return {"", Rule::Needs::Nothing, {}, pushing(update), pull};
}

Rule filling_rule(const UpdateInPlace& update) {
  const auto pull = [update](const Use& use, const NodeList& cotangent) {
    return NodeList{cotangent[0], part_written(update, use, cotangent[0])};
  };
  return {"", Rule::Needs::Nothing, {}, pushing(update), pull};
}

FilledPart::FilledPart(const Update& update, const Shape& part) : first_(update.offset) {
  for (int axis = 0; axis < kMaxRank; ++axis) last_[axis] = first_[axis] + part[axis] - 1;
}

FilledPart::FilledPart(const UpdateInPlace& update, const Shape& base, const Shape& part) {
  std::int64_t low = update.offset, high = update.offset;
  for (int axis = 0; axis < kMaxRank; ++axis)
    (update.strides[axis] < 0 ? low : high) += update.strides[axis] * (part[axis] - 1);
  const PerAxis strides = base.dense_strides();
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (base[axis] == 1) continue;
    const std::int64_t first = low / strides[axis], last = high / strides[axis];
    // A column may run on from the end of one axis.
    const bool runs_on = part.rank() <= 1 && first / base[axis] != last / base[axis];
    first_[axis] = runs_on ? 0 : first % base[axis];
    last_[axis] = runs_on ? base[axis] - 1 : last % base[axis];
  }
}

bool FilledPart::join_apart(const FilledPart& other) {
  bool are_apart = false;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    are_apart = are_apart || last_[axis] < other.first_[axis] || other.last_[axis] < first_[axis];
    first_[axis] = std::min(first_[axis], other.first_[axis]);
    last_[axis] = std::max(last_[axis], other.last_[axis]);
  }
  return are_apart;
}

}  // namespace fuse::transforms
