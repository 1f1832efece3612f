#include "graph/compose.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

#include "backend/support.h"
#include "graph/recorder.h"
#include "graph/recycling.h"
#include "runtime/device.h"

namespace fuse::graph {
namespace {

/// No other thread has seen `made` yet.
[[gnu::noinline]] void record(const NodePtr& made) {
  if (Recorder* const recorder = Recorder::following(made->inputs()))
    recorder->note_operation(made->operation(), made->inputs(), made);
}

[[gnu::noinline]] void record_number(const NodePtr& made, const Scalar& value) {
  if (Recorder* const recorder = Recorder::current(); recorder != nullptr && is_floating(value.type))
    recorder->note_host_number(made, value.real, real_type(value.type));
}

/// For a `result` that shares the memory of `in`, and so has no operation of its own.
NodePtr recorded_as(const Operation& operation, const NodePtr& in, NodePtr result) {
  if (Recorder* const recorder = Recorder::following({&in, 1}); recorder != nullptr && result->elements > 0)
    recorder->note_operation(operation, {&in, 1}, result);
  return result;
}

/// Inlined whole, each kind of node skips the tests that concern the others (`small_steps`).
template <typename Kind>
[[gnu::flatten]] NodePtr make_counted(Device* device, af_dtype type, const Shape& shape,
                                      std::int64_t elements, Kind&& operation, Inputs&& inputs) {
  if (is_double(type) && device != nullptr) check_supported(*device, type);
  NodePtr made = std::allocate_shared<Node>(Recycling<Node>(), device, type, shape, elements,
                                            std::forward<Kind>(operation), std::move(inputs));
  // A call is recorded once, with all its operands and results.
  if constexpr (!OneOf<std::decay_t<Kind>, Stored, Constant, Call, OperandList>)
    if (Recorder::are_any()) [[unlikely]]
      record(made);
  return made;
}

template <typename Kind>
NodePtr make(Device* device, af_dtype type, const Shape& shape, Kind&& operation, Inputs&& inputs = {}) {
  if (!shape.is_countable())
    fail(AF_ERR_SIZE, "a result of shape {} would have more than {} elements", shape, Shape::kMaxElements);
  const std::int64_t elements = shape.elements();
  if (elements == 0) return empty(type, shape);
  return make_counted(device, type, shape, elements, std::forward<Kind>(operation), std::move(inputs));
}

/// Rounds toward zero and saturates, as kernels do.
std::uint64_t truncate(double x, af_dtype type) {
  if (std::isnan(x)) return 0;
  const int bits = std::max(size_of(type), 4) * 8;
  const bool full_unsigned = is_unsigned(type) && size_of(type) >= 4;
  const int magnitude_bits = full_unsigned ? bits : bits - 1;
  if (x >= std::ldexp(1.0, magnitude_bits)) return ~std::uint64_t{0} >> (64 - magnitude_bits);
  if (x >= 0) return static_cast<std::uint64_t>(x);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(x, -std::ldexp(1.0, bits - 1))));
}

std::uint64_t integer_bits(const Scalar& value, af_dtype type) {
  const double real = is_complex(value.type) ? std::hypot(value.real, value.imag) : value.real;
  const std::uint64_t bits = is_floating(value.type) ? truncate(real, type) : value.integer;
  const int unused = 64 - 8 * size_of(type);
  if (is_unsigned(type)) return bits << unused >> unused;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

/// Rounds to f16 or bf16 in one step, as rounding through f32 could round twice.
long double round_to_half(long double x, af_dtype type) {
  if (!std::isfinite(x) || x == 0) return x;
  const int largest_exponent = type == f16 ? 15 : 127;
  const long double unit =
      std::ldexp(2.0L, std::max(std::ilogb(x), 1 - largest_exponent)) / last_exact_integer(type);
  const long double rounded = std::nearbyint(x / unit) * unit;
  return std::ilogb(rounded) > largest_exponent ? x * std::numeric_limits<double>::infinity() : rounded;
}

/// Exact, so that a 64-bit integer is rounded only once on its way to f32.
long double real_part(const Scalar& value) {
  if (value.type == s64) return static_cast<std::int64_t>(value.integer);
  return value.type == u64 ? static_cast<long double>(value.integer) : value.real;
}

std::uint64_t float_bits(long double x, af_dtype type) {
  if (is_double(type)) return std::bit_cast<std::uint64_t>(static_cast<double>(x));
  return std::bit_cast<std::uint32_t>(static_cast<float>(is_half(type) ? round_to_half(x, type) : x));
}

/// Moves `in` to an input of its own for as long as it is an update whose box the view misses or stays
/// within. Reading back a part of an array then neither runs its pending updates nor keeps them alive.
[[gnu::noinline]] void read_through_updates(NodePtr& in, const Shape& shape, View& map) {
  while (in->is_update() && !map.has_border()) {
    NodePtr passed;
    const std::scoped_lock lock(graph_mutex());
    const auto* const box = std::get_if<Update>(&in->operation());
    if (box == nullptr) return;
    PerAxis low = map.offset, high = map.offset;
    for (int axis = 0; axis < kMaxRank; ++axis)
      (map.step[axis] < 0 ? low : high)[map.source[axis]] += map.step[axis] * (shape[axis] - 1);
    // A part that is most of the array would be stored beside it, if it had readers of its own.
    bool misses = false, stays_within = 2 * in->inputs()[1]->elements <= in->elements;
    for (int axis = 0; axis < kMaxRank; ++axis) {
      const std::int64_t first = box->offset[axis], end = first + in->inputs()[1]->shape[axis];
      misses = misses || high[axis] < first || low[axis] >= end;
      stays_within = stays_within && low[axis] >= first && high[axis] < end;
    }
    // A stencil that read past an assigned border would have the array stored both with and without it.
    if (misses ? 2 * shape.elements() > in->elements : !stays_within) return;
    for (int axis = 0; axis < kMaxRank && stays_within; ++axis) map.offset[axis] -= box->offset[axis];
    passed = std::exchange(in, NodePtr(in->inputs()[misses ? 0 : 1]));
  }
}

/// Brings maps that mean the same to one form: unused axes are the identity, and unreached borders `Inside`.
void simplify(View& map, const Shape& from, const Shape& to) {
  PerAxis low = map.offset, high = map.offset;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (to[axis] == 1) {
      map.source[axis] = static_cast<std::int8_t>(axis);
      map.step[axis] = 1;
      continue;
    }
    const std::int64_t reach = map.step[axis] * (to[axis] - 1);
    (reach < 0 ? low : high)[map.source[axis]] += reach;
  }
  // A byte for each axis.
  for (auto borders = std::bit_cast<std::uint64_t>(map.border); borders != 0;) {
    const int axis = std::countr_zero(borders) / 8;
    borders &= ~(std::uint64_t{0xff} << 8 * axis);
    if (low[axis] >= 0 && high[axis] < from[axis]) map.border[axis] = Border::Inside;
  }
}

/// The result of an elementwise function, one of whose `inputs` is empty.
[[gnu::cold]] NodePtr empty_broadcast(af_dtype type, const Inputs& inputs) {
  Shape shape;
  for (const NodePtr& input : inputs)
    if (input && !input->shape.is_identical_to(Shape(0))) shape = broadcast_shape(shape, input->shape);
  return empty_result(type, shape);
}

bool is_plain_slice(const View& map) {
  return !map.has_border() && map.source == View().source && map.step[0] == 1 &&
         std::ranges::min(map.step) > 0;
}

NodePtr make_gather(const NodePtr& source, NodePtr indices, const Gather& how) {
  const Shape shape = broadcast_shape(source->shape.with(how.axis, 1), indices->shape);
  if (source->elements == 0 || indices->elements == 0) return empty_result(source->type, shape);
  indices = cast(std::move(indices), index_type(source->shape[how.axis]));
  return make(source->device, source->type, shape, how, {source, std::move(indices)});
}

}  // namespace

void check_supported(const Device& device, af_dtype type) {
  if (is_double(type) && !device.info.has_double)
    fail(AF_ERR_NO_DBL,
         "{} ({}) cannot compute in {}; use {}, or a device for which isDoubleAvailable is true", device.name,
         device.info.name, type, type == f64 ? f32 : c32);
}

NodePtr empty(af_dtype type, const Shape& shape) {
  return std::make_shared<Node>(nullptr, type, shape, 0, Stored{}, Inputs());
}

NodePtr empty_result(af_dtype type, const Shape& shape) {
  return shape.has_declared_rank() && shape.elements() == 0 ? empty(type, shape) : empty(type);
}

NodePtr stored(Device& device, af_dtype type, const Shape& shape, Stored storage) {
  return make(&device, type, shape, std::move(storage));
}

NodePtr constant(Device* device, af_dtype type, const Shape& shape, const Scalar& value) {
  if (!is_floating(type)) return make(device, type, shape, Constant{{integer_bits(value, type), 0}});
  NodePtr made =
      make(device, type, shape, Constant{{float_bits(real_part(value), type), float_bits(value.imag, type)}});
  if (Recorder::are_any()) [[unlikely]]
    record_number(made, value);
  return made;
}

NodePtr constant_like(const NodePtr& other, const Scalar& value) {
  return constant(other->device, other->type, Shape(), value);
}

NodePtr iota(Device& device, af_dtype type, const Shape& shape) { return make(&device, type, shape, Iota{}); }

NodePtr random(Device& device, af_dtype type, const Shape& shape, const Random& draw) {
  return make(&device, type, shape, Random(draw));
}

NodePtr apply(Elementwise function, af_dtype result, NodePtr a, NodePtr b, NodePtr c) {
  Inputs inputs{std::move(a), std::move(b), std::move(c)};
  const Node* largest = inputs[0].get();
  bool broadcasts = false;
  int rank = Shape::kUndeclared;
  for (const NodePtr& input : inputs) {
    if (!input) break;
    if (input->elements == 0) return empty_broadcast(result, inputs);
    if (largest->elements == 1) largest = input.get();
    broadcasts =
        broadcasts || (input.get() != largest && input->elements > 1 && input->shape != largest->shape);
    rank = std::max(rank, input->shape.declared_rank());
  }
  Device* const device = inputs[0]->device;
  if (!broadcasts && rank == largest->shape.declared_rank())
    return make_counted(device, result, largest->shape, largest->elements, function, std::move(inputs));
  Shape shape;
  for (const NodePtr& input : inputs)
    if (input) shape = broadcast_shape(shape, input->shape);
  return make(device, result, shape, function, std::move(inputs));
}

NodePtr apply(Fn fn, NodePtr a, NodePtr b) {
  const af_dtype type = a->type;
  return apply({fn}, type, std::move(a), std::move(b));
}

NodePtr apply(ir::Function maths, NodePtr a, NodePtr b) {
  const af_dtype type = a->type;
  return apply({Fn::Maths, maths}, type, std::move(a), std::move(b));
}

NodePtr cast(NodePtr in, af_dtype type) {
  if (in->type == type) return in;
  return apply({Fn::Cast}, type, std::move(in));
}

NodePtr nonzero(const NodePtr& in) { return apply({Fn::NotEqual}, b8, in, constant_like(in, 0)); }

NodePtr copy(NodePtr in) { return apply(Fn::Cast, std::move(in)); }

std::optional<PerAxis> reshaped_strides(const PerAxis& strides, const Shape& from, const Shape& to) {
  PerAxis result{};
  std::int64_t run = 1, step = 0;  // So many elements, so far apart, are not yet on an axis.
  for (int axis = 0, source = 0; axis < kMaxRank; ++axis) {
    for (; run % to[axis] != 0; run *= from[source++]) {
      if (run == 1) step = strides[source];
      if (from[source] != 1 && strides[source] != step * run) return std::nullopt;
    }
    if (to[axis] != 1) result[axis] = step;
    step *= to[axis];
    run /= to[axis];
  }
  return result;
}

Stored layout_of(const Stored& storage, const Shape& shape, const View& map) {
  Stored part{storage.buffer, storage.offset};
  for (int axis = 0; axis < kMaxRank; ++axis) {
    part.offset += map.offset[axis] * storage.strides[axis];
    if (shape[axis] != 1) part.strides[axis] = map.step[axis] * storage.strides[map.source[axis]];
  }
  return part;
}

NodePtr view(NodePtr in, const Shape& shape, View map) {
  const af_dtype type = in->type;
  Device* const device = in->device;
  if (in->elements == 0) return empty_result(type, shape);
  simplify(map, in->shape, shape);
  if (in->is_update()) read_through_updates(in, shape, map);
  const bool keeps_shape = shape == in->shape;
  // The same node would go on showing writes to lent memory.
  if (!map.has_border() && shape.is_identical_to(in->shape) && map == View() && !in->is_lent()) return in;
  if (const Stored* storage = in->stored(); storage != nullptr && is_plain_slice(map))
    return recorded_as(map, in, make(device, type, shape, layout_of(*storage, shape, map)));
  if (const std::int64_t elements = in->elements; keeps_shape)
    return make_counted(device, type, shape, elements, map, {std::move(in)});
  return make(device, type, shape, map, {std::move(in)});
}

NodePtr broadcast(NodePtr in, const Shape& shape) {
  View map;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (in->shape[axis] == 1) map.step[axis] = 0;
  return view(std::move(in), shape, map);
}

NodePtr slice(NodePtr in, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  View map;
  map.offset[axis] = first;
  map.step[axis] = step;
  const Shape shape = in->shape.with(axis, count);
  return view(std::move(in), shape, map);
}

NodePtr reshape(NodePtr in, const Shape& shape) {
  const af_dtype type = in->type;
  if (shape == in->shape) return in->elements == 0 ? empty(type, shape) : view(std::move(in), shape, View());
  Device* const device = in->device;
  if (const Stored* storage = in->stored(); storage != nullptr && in->is_linear())
    return recorded_as(
        Reshape{}, in,
        make(device, type, shape, Stored{storage->buffer, storage->offset, shape.dense_strides()}));
  return make(device, type, shape, Reshape{}, {std::move(in)});
}

NodePtr flatten(NodePtr in) {
  const Shape column(in->elements);
  return reshape(std::move(in), column);
}

NodePtr alias(const NodePtr& slice) {
  return make(slice->device, slice->type, slice->shape, Alias{}, {slice});
}

NodePtr unalias(const NodePtr& node) {
  if (node->aliased == nullptr) return node;
  const std::scoped_lock lock(graph_mutex());
  return node->stored() != nullptr ? node : node->inputs()[0];
}

NodePtr swap_axes(NodePtr in, int a, int b) {
  if (a == b) return in;
  Shape shape = in->shape;
  View map;
  std::swap(shape[a], shape[b]);
  std::swap(map.source[a], map.source[b]);
  return view(std::move(in), shape, map);
}

NodePtr permute(NodePtr in, std::span<const int> order) {
  Shape shape = in->shape;
  View map;
  int last_long_axis = -1;
  bool keeps_order = true;
  for (int axis = 0; axis < std::ssize(order); ++axis) {
    map.source[axis] = static_cast<std::int8_t>(order[axis]);
    shape[axis] = in->shape[order[axis]];
    if (shape[axis] != 1)
      keeps_order = std::exchange(last_long_axis, order[axis]) < order[axis] && keeps_order;
  }
  if (in->elements == 0) return empty(in->type, shape);
  // Moving only axes of extent 1, as in transposing a vector, moves no element.
  const bool is_reshape = keeps_order && in->stored() != nullptr && in->is_linear();
  return is_reshape ? reshape(std::move(in), shape) : view(std::move(in), shape, map);
}

NodePtr join(std::span<const NodePtr> parts, int axis) {
  if (parts.size() == 1) return parts.front();
  // Halving keeps the graph shallow, however many parts there are.
  const NodePtr first = join(parts.first(parts.size() / 2), axis),
                second = join(parts.subspan(parts.size() / 2), axis);
  const std::int64_t seam = first->shape[axis];
  View stretched;
  // What lies past the seam is replaced. A clamp is the cheapest to read, and zeros to differentiate.
  stretched.border[axis] = varies(first) ? Border::Zero : Border::Clamp;
  PerAxis offset{};
  offset[axis] = seam;
  const Shape whole = broadcast_shape(first->shape, second->shape).with(axis, seam + second->shape[axis]);
  return update(view(first, whole, stretched), second, offset);
}

af_dtype index_type(std::int64_t extent) {
  return extent <= std::numeric_limits<std::int32_t>::max() ? s32 : s64;
}

NodePtr gather(const NodePtr& source, NodePtr indices, int axis) {
  return make_gather(source, std::move(indices), {.axis = axis});
}

NodePtr gather_inside(const NodePtr& source, NodePtr indices, int axis) {
  return make_gather(source, std::move(indices), {.axis = axis, .is_inside = true});
}

NodePtr check_index(const NodePtr& indices, std::int64_t extent, IndexUse use) {
  return make(indices->device, index_type(extent), indices->shape, CheckIndex{extent, use}, {indices});
}

NodePtr update(NodePtr base, NodePtr part, const PerAxis& offset) {
  if (part->shape == base->shape) return reshape(std::move(part), base->shape);
  const Node& whole = *base;
  return make(whole.device, whole.type, whole.shape, Update{offset}, {std::move(base), std::move(part)});
}

NodePtr update_in_place(NodePtr base, NodePtr part, const UpdateInPlace& how) {
  const Node& whole = *base;
  return make(whole.device, whole.type, whole.shape, how, {std::move(base), std::move(part)});
}

NodePtr write_through(const Stored& destination, NodePtr value) {
  Device& device = *value->device;
  const af_dtype type = value->type;
  NodePtr first = stored(device, type, Shape(), {destination.buffer, destination.offset});
  return make(&device, type, Shape(), UpdateInPlace{destination.strides, 0, true},
              {std::move(first), std::move(value)});
}

NodePtr scatter(NodePtr base, NodePtr values, NodePtr places, Scatter::Mode mode) {
  const Node& whole = *base;
  places = cast(std::move(places), index_type(whole.elements));
  return make(whole.device, whole.type, whole.shape, Scatter{mode},
              {std::move(base), std::move(values), std::move(places)});
}

std::vector<NodePtr> call(Device& device, Routine routine, std::span<const NodePtr> operands) {
  std::vector<NodePtr> list(operands.begin(), operands.end());
  // An empty list stands for a null operand.
  for (NodePtr& operand : list)
    if (!operand) operand = make(&device, b8, Shape(), OperandList{});
  // Lists of lists keep the graph shallow, however many operands there are.
  while (list.size() > kMaxInputs) {
    std::vector<NodePtr> lists;
    for (auto next = list.begin(); next != list.end();) {
      Inputs some;
      for (int i = 0; i < kMaxInputs && next != list.end(); ++i) some[i] = std::move(*next++);
      lists.push_back(some[1] ? make(&device, b8, Shape(), OperandList{}, std::move(some)) : some[0]);
    }
    list = std::move(lists);
  }
  Recorder* const recorder = Recorder::following(operands);
  Rule rule{routine.name};
  if (recorder != nullptr)
    rule.compute = [&device, routine](const NodeList& again) { return call(device, routine, again); };
  const auto shared = std::make_shared<Routine>(std::move(routine));
  std::vector<NodePtr> results;
  for (const Routine::Result& result : shared->results) {
    Inputs inputs;
    std::ranges::copy(list, inputs.begin());
    results.push_back(make(&device, result.type, result.shape, Call{shared, static_cast<int>(results.size())},
                           std::move(inputs)));
  }
  if (results.size() > 1) shared->nodes.assign(results.begin(), results.end());
  if (recorder != nullptr) recorder->note_rule(std::move(rule), operands, results, true);
  return results;
}

NodePtr product(Routine routine, NodePtr a, NodePtr b, bool has_math_mode) {
  const Routine::Result result = routine.results.front();
  Device* const device = a->device;
  return make(device, result.type, result.shape,
              Product{{std::make_shared<Routine>(std::move(routine))}, has_math_mode},
              {std::move(a), std::move(b)});
}

NodePtr make_any(Device* device, af_dtype type, const Shape& shape, const Operation& operation,
                 Inputs inputs) {
  return visit_kind([&](auto kind) { return make(device, type, shape, std::move(kind), std::move(inputs)); },
                    operation);
}

NodePtr reduce(Fold fold, NodePtr in, int axis) {
  if (in->elements == 0 || in->shape[axis] == 1) return in;
  return make(in->device, in->type, in->shape.with(axis, 1), Reduce{fold, axis}, {in});
}

NodePtr reduce(Fold fold, NodePtr in, Axes axes) {
  if (in->elements == 0) return in;
  // Neighbours in memory are one longer axis.
  for (int axis = kMaxRank - 1; axis > 0; --axis)
    if (axes[axis] && axes[axis - 1] && in->is_linear())
      in = reshape(in, in->shape.with(axis - 1, in->shape[axis - 1] * in->shape[axis]).with(axis, 1));
  const auto length = [&](int axis) { return axes[axis] ? in->shape[axis] : 1; };
  // The longest goes first, as it leaves the least for the others.
  for (;;) {
    const int longest = std::ranges::max(std::views::iota(0, kMaxRank), {}, length);
    if (length(longest) == 1) return in;
    in = reduce(fold, std::move(in), longest);
  }
}

NodePtr reduce_all(Fold fold, NodePtr in) {
  // Flattening a broadcast or a shift would take a division for each element; flattening its columns' results
  // takes one for each column.
  if (!in->is_linear()) in = reduce(fold, in, in->shape.first_axis());
  return reduce(fold, flatten(std::move(in)), 0);
}

NodePtr parameter(Device* device, af_dtype type, int number) {
  return make(device, type, Shape(), Parameter{number});
}

NodePtr reduce_with(const NodePtr& in, int axis, NodePtr identity, NodePtr combine) {
  return make(in->device, in->type, in->shape.with(axis, 1), Reduce{Fold::Custom, axis},
              {in, std::move(identity), std::move(combine)});
}

std::pair<NodePtr, NodePtr> reduce_with_position(Fold fold, const NodePtr& in, int axis) {
  if (in->elements == 0) return {in, empty(u32, in->shape)};
  const std::int64_t extent = in->shape[axis];
  const NodePtr positions = broadcast(iota(*in->device, u32, Shape().with(axis, extent)), in->shape);
  const Shape shape = in->shape.with(axis, 1);
  const NodePtr value = make(in->device, in->type, shape, Reduce{fold, axis, 0}, {in, positions});
  NodePtr position = make(in->device, u32, shape, Reduce{fold, axis, 1}, {in, positions});
  // Where every value is NaN, the fold ends on whichever position it met last.
  if (is_floating(in->type))
    position = apply({Fn::Select}, u32, apply({Fn::IsNan}, b8, value), constant_like(position, 0), position);
  value->twin = position;
  position->twin = value;
  return {value, position};
}

}  // namespace fuse::graph
