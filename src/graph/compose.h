// Makes nodes. Nothing here computes anything.
//
// Callers have checked their users' arguments: types agree, shapes broadcast, positions lie inside. Only a
// shape too large to count, or a type that the device lacks, is an error here. An input without elements
// gives a result without elements.
#pragma once

#include <af/scalar.h>

#include <optional>
#include <utility>

#include "graph/node.h"
#include "graph/routine.h"

namespace fuse::graph {

using af::detail::Scalar;

void check_supported(const Device& device, af_dtype type);

/// `shape` has no elements.
NodePtr empty(af_dtype type, const Shape& shape = Shape(0));
/// What an operation on nothing gives: `shape` if its rank is declared, and else, as in ArrayFire, no shape.
NodePtr empty_result(af_dtype type, const Shape& shape);
NodePtr stored(Device& device, af_dtype type, const Shape& shape, Stored storage);
/// `value` is converted as by `cast`.
NodePtr constant(Device* device, af_dtype type, const Shape& shape, const Scalar& value);
/// One element with the type and the device of `other`.
NodePtr constant_like(const NodePtr& other, const Scalar& value);
NodePtr iota(Device& device, af_dtype type, const Shape& shape);
NodePtr random(Device& device, af_dtype type, const Shape& shape, const Random& draw);

NodePtr apply(Elementwise function, af_dtype result, NodePtr a, NodePtr b = nullptr, NodePtr c = nullptr);
/// For functions whose result has the type of their operands.
NodePtr apply(Fn fn, NodePtr a, NodePtr b = nullptr);
NodePtr apply(ir::Function maths, NodePtr a, NodePtr b = nullptr);
NodePtr cast(NodePtr in, af_dtype type);
/// 0 or 1 as b8. Unlike `cast`, it also applies to a b8 that holds another byte.
NodePtr nonzero(const NodePtr& in);
/// A pending node of its own with the value of `in`.
NodePtr copy(NodePtr in);

/// A slice of stored elements that keeps them consecutive along axis 0 shares their buffer. A view of an
/// `Update` that needs only one of its inputs is taken of that.
NodePtr view(NodePtr in, const Shape& shape, View map);
NodePtr broadcast(NodePtr in, const Shape& shape);
/// `count` positions along `axis`, from `first` on.
NodePtr slice(NodePtr in, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
NodePtr reshape(NodePtr in, const Shape& shape);
NodePtr flatten(NodePtr in);

/// Puts a pending `Alias` in front of a stored slice.
NodePtr alias(const NodePtr& slice);
/// The slice behind a pending `Alias`; any other node itself.
NodePtr unalias(const NodePtr& node);

/// Swaps two axes.
NodePtr swap_axes(NodePtr in, int a, int b);
/// Axis `k` of the result is axis `order[k]` of `in`. Later axes stay.
NodePtr permute(NodePtr in, std::span<const int> order);
/// `parts` have elements, one type, and equal extents along the other axes.
NodePtr join(std::span<const NodePtr> parts, int axis);

/// s32 if that holds each position in [0, extent), or else s64.
af_dtype index_type(std::int64_t extent);
/// The elements of `source` at the integer `indices` along `axis`: see `Gather`. Other axes
/// broadcast.
NodePtr gather(const NodePtr& source, NodePtr indices, int axis);
/// The same for indices that are sure to lie inside, which kernels then need not reflect.
NodePtr gather_inside(const NodePtr& source, NodePtr indices, int axis);
/// See `CheckIndex`. The result has the `index_type` of `extent`.
NodePtr check_index(const NodePtr& indices, std::int64_t extent, IndexUse use);
/// `base` with `part` in place of the box from `offset` on.
NodePtr update(NodePtr base, NodePtr part, const PerAxis& offset);
NodePtr update_in_place(NodePtr base, NodePtr part, const UpdateInPlace& how);
/// A node whose evaluation writes `value` to `destination`, and changes every node that is stored there.
NodePtr write_through(const Stored& destination, NodePtr value);
/// See `Scatter`. `values` broadcast to the shape of the integer `places`.
NodePtr scatter(NodePtr base, NodePtr values, NodePtr places, Scatter::Mode mode = Scatter::Replace);

/// The routine's results, all of which have elements. Operands have elements too, or are null.
std::vector<NodePtr> call(Device& device, Routine routine, std::span<const NodePtr> operands);
/// See `Product`. The routine has one result.
NodePtr product(Routine routine, NodePtr a, NodePtr b, bool has_math_mode);

/// A node of any kind, whose type, shape and inputs are known to suit it.
NodePtr make_any(Device* device, af_dtype type, const Shape& shape, const Operation& operation,
                 Inputs inputs);

/// The layout of `map` applied to `storage`. The map stays inside.
Stored layout_of(const Stored& storage, const Shape& shape, const View& map);
/// The strides that give the same elements another shape, if there are any.
std::optional<PerAxis> reshaped_strides(const PerAxis& strides, const Shape& from, const Shape& to);

/// The result has the type of `in`, and extent 1 along `axis`.
NodePtr reduce(Fold fold, NodePtr in, int axis);
NodePtr reduce(Fold fold, NodePtr in, Axes axes);
NodePtr reduce_all(Fold fold, NodePtr in);
/// One element that stands for an operand of a user's fold.
NodePtr parameter(Device* device, af_dtype type, int number);
/// \param combine An elementwise function of two `parameter`s and of single elements.
NodePtr reduce_with(const NodePtr& in, int axis, NodePtr identity, NodePtr combine);
/// For `ArgMin` and `ArgMax`: the values, and their u32 positions.
std::pair<NodePtr, NodePtr> reduce_with_position(Fold fold, const NodePtr& in, int axis);

}  // namespace fuse::graph
