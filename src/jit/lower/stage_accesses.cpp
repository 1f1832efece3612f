// The part of StageWriter that reads and writes memory, with the hints that a CPU needs for that.
#include <algorithm>
#include <bit>

#include "jit/lower/lower.h"
#include "jit/lower/maths.h"
#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

namespace {

/// From `transposed_prime`.
constexpr int kTransposingTasksAhead = 4;
/// Picking from more than four vectors takes longer than loading each lane.
constexpr std::int64_t kNarrowestWindow = 8, kWidestWindow = 64;
/// A CPU's own prefetching reaches this many elements ahead.
constexpr std::int64_t kNearby = 256;

/// In a matrix with columns up to this long, a CPU's offsets stay literal, so that it can bundle the
/// accesses.
constexpr std::int64_t kLongestSmallColumn = 7;

/// By how much `address` grows with `coordinate`, which is a single atom or nothing.
std::int64_t stride_along(const Affine& address, const Affine& coordinate) {
  if (coordinate.factors.empty()) return 0;
  const auto found = address.factors.find(coordinate.factors.begin()->first);
  return found != address.factors.end() ? found->second : 0;
}

}  // namespace

Number StageWriter::load(int index, const Position& position) {
  reads_.insert(index);
  const std::optional<Number> passed = load_through_tile(index, position);
  return passed ? *passed : load_at(index, address_in(index, position));
}

Number StageWriter::load_at(int index, const Affine& address) {
  const Vertex& vertex = vertices_[index];
  const Access access = access_to(address, vertex.aligned);
  const std::uint64_t argument = buffer(vertex, ir::Argument::Kind::Input);
  const bool gathers = access.address.varying();
  if (!is_gpu_) prefetch(argument, address, access);
  const bool walks_on = gathers && !is_gpu_ && walks_on_in_each_lane(address);
  const std::int8_t stride = walks_on && std::abs(access.stride) >= kLongStride ? 0 : stride_of(access);
  const bool reads_nearby = gathers && !is_gpu_ && stride == 0;
  const ir::Id last = reads_nearby ? last_element(index).id() : ir::kNone;
  const auto [window, first] = reads_nearby ? window_of(index, address) : std::pair<std::int8_t, Value>();
  const auto part = [&](std::int8_t component) {
    return builder_.pure({.op = Op::Load,
                          .type = kernel().arguments[argument].type,
                          .varying = access.varying,
                          .component = component,
                          .residue = access.residue,
                          .transposes = walks_on && reads_nearby && window == 0,
                          .follows_data = reads_nearby && indexer_.follows_data(address),
                          .stride = stride,
                          .window = window,
                          .a = access.address.id(),
                          .b = gathers ? ir::kNone : access.remaining.id(),
                          .c = last,
                          .d = first.id(),
                          .detail = argument});
  };
  if (is_half(vertex.type)) return {from_half_bits(part(0), vertex.type)};
  return {part(0), is_complex(vertex.type) ? part(1) : Value()};
}

void StageWriter::store(Scope scope, int index, const Position& position, Number value) {
  const Vertex& vertex = vertices_[index];
  const auto* const update = vertex.as<UpdateInPlace>();
  const Affine address = address_in(index, position);
  const Access access =
      access_to(address, vertex.aligned && (update == nullptr || update->offset % ir::kPack == 0));
  if (!is_gpu_) prefetch(buffer(vertex, ir::Argument::Kind::Output), address, access);
  place_store(scope, {.op = Op::Store}, vertex, access, value);
}

void StageWriter::scatter(Scope scope, const Vertex& vertex, const Position& position) {
  constexpr std::array kStores{Op::Store, Op::StoreMax, Op::StoreAdd, Op::Accumulate};
  const Number value = element(vertex.inputs[1], position);
  Value place = convert(element(vertex.inputs[2], position).re, indexer_.type());
  if (vertex.as<Scatter>()->mode == Scatter::AddByRuns) {
    const Value bins = indexer_.size(vertex.shape[0]);
    place = select((place >= 0) & (place < bins), chunk_.exists() ? place + chunk_ * bins : place, -1);
  } else {
    place = select(place < indexer_.size(vertex.shape.elements()), place, -1);
  }
  // Each lane writes, even if they all have one place.
  const Lanes* const lanes = indexer_.lanes_of(position);
  const Access access =
      lanes != nullptr ? Access{builder_.splat(place), true, lanes->remaining} : Access{place, false, {}};
  place_store(scope, {.op = kStores[vertex.as<Scatter>()->mode], .skips_negative = true}, vertex, access,
              value);
}

void StageWriter::place_store(Scope scope, ir::Instruction store, const Vertex& vertex, const Access& access,
                              Number value) {
  if (is_half(vertex.type)) value.re = to_half_bits(value.re, vertex.type);
  const auto spread = [&](Value part) {
    return (access.varying && part.exists() ? builder_.splat(part) : part).id();
  };
  store.type = value.re.type();
  store.varying = access.varying;
  store.residue = access.residue;
  store.stride = stride_of(access);
  store.a = access.address.id();
  store.b = access.remaining.id();
  store.c = spread(value.re);
  store.d = spread(value.im);
  store.detail = buffer(vertex, ir::Argument::Kind::Output);
  builder_.place(scope, store);
}

Number StageWriter::checked_index(const Vertex& vertex, const Position& position) {
  const af_dtype given_type = vertices_[vertex.inputs[0]].type;
  const std::int64_t extent = vertex.as<CheckIndex>()->extent;
  const Value given = element(vertex.inputs[0], position).re;
  // Narrowing an integer first could wrap it into range. A float saturates.
  const af_dtype wide = !is_floating(given_type) && size_of(given_type) == 8 ? s64 : vertex.type;
  const Value whole = cast({given}, given_type, wide).re;
  const ir::Type bits = unsigned_like(whole.type());
  Value outside = convert(whole, bits) >= arguments_.fixed(bits, extent);
  if (is_floating(given_type)) outside = outside | convert(is_nan(given), outside.type());

  const Value description =
      arguments_.fixed(ir::Type::U64, describe_index(extent, at_least_single(given_type)));
  const Lanes* const lanes = given.varying() ? indexer_.lanes_of(position) : nullptr;
  builder_.pure({.op = Op::Report,
                 .varying = given.varying(),
                 .a = outside.id(),
                 .b = lanes != nullptr ? lanes->remaining.id() : ir::kNone,
                 .c = bitcast(given, unsigned_like(given.type())).id(),
                 .d = description.id(),
                 .detail = arguments_.bind({ir::Argument::Kind::Output, ir::Type::U64, 8},
                                           Snapshot::slot_of(vertex.entry) + 1)});
  return {select(outside, -1, convert(whole, register_type(vertex.type)))};
}

std::uint64_t StageWriter::buffer(const Vertex& vertex, ir::Argument::Kind kind) {
  const ir::Argument argument{kind, is_half(vertex.type) ? ir::Type::U32 : register_type(vertex.type),
                              static_cast<std::uint8_t>(size_of(real_type(vertex.type))),
                              static_cast<std::uint8_t>(is_complex(vertex.type) ? 2 : 1)};
  const bool starts_within = kind == ir::Argument::Kind::Output && vertex.as<UpdateInPlace>() != nullptr;
  return arguments_.bind(argument, Snapshot::slot_of(vertex.entry) + (starts_within ? 1 : 0));
}

PerAxis StageWriter::strides_of(int index) const {
  if (const auto* update = vertices_[index].as<UpdateInPlace>();
      update != nullptr && placements_[index].stage == stage_number_)
    return update->strides;
  return placements_[index].in_ring ? schedule_.stored_shape(index).dense_strides()
                                    : vertices_[index].strides;
}

Affine StageWriter::address_in(int index, Position position) {
  if (std::ranges::count(stage_.masked, index) > 0) {
    const Affine row = indexer_.linearize(position, group_->rows.dense_strides());
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (group_->rows[axis] > 1) position[axis] = 0;
    position[group_->rows.first_axis()] = masked_row(index, row);
  }
  const PerAxis strides = strides_of(index);
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (strides[axis] > 1 &&
        (is_gpu_ || strides[axis] > kLongestSmallColumn || !position[axis].factors.empty()))
      position[axis] = indexer_.pinned(position[axis]);
  return indexer_.linearize(position, strides);
}

/// Where a row lies in the vertex's ring, or in its whole array.
Affine StageWriter::masked_row(int index, const Affine& row) {
  const auto [known, is_new] = masked_rows_.try_emplace({index, row});
  if (!is_new) return known->second;
  const std::int64_t rows = group_->rows.elements();
  const bool in_ring = placements_[index].in_ring;
  auto& [mask, lap] = masks_[index];
  if (!mask.exists()) {
    mask = arguments_.fixed(indexer_.type(), in_ring ? group_->ring_rows - 1 : -1);
    if (group_->wraps) lap = arguments_.fixed(indexer_.type(), in_ring ? rows % group_->ring_rows : 0);
  }
  Value place = indexer_.value(row);
  if (group_->wraps) place = place + ((place < seam_) & lap);
  return known->second = indexer_.computed(place & mask, in_ring ? group_->ring_rows : rows, row);
}

Access StageWriter::access_to(const Affine& address, bool is_aligned) {
  Access access = indexer_.access(address);
  if (!is_gpu_ || !is_aligned) access.residue = ir::kUnaligned;
  return access;
}

std::int8_t StageWriter::stride_of(const Access& access) const {
  return static_cast<std::int8_t>(
      is_gpu_ ? 0 : std::clamp<std::int64_t>(access.stride, -kLongStride, kLongStride));
}

/// See `ir::Instruction::window`. The value is the window's first element.
std::pair<std::int8_t, Value> StageWriter::window_of(int index, const Affine& address) {
  Neighbourhood near = indexer_.neighbourhood(address);
  if (near.width() > kWidestWindow || std::ranges::min(strides_of(index)) < 0) return {};
  const auto width = std::bit_ceil<std::uint64_t>(std::max(near.width(), kNarrowestWindow));
  return {static_cast<std::int8_t>(width), indexer_.value(near.anchor.add(near.offsets.low))};
}

bool StageWriter::walks_on_in_each_lane(const Affine& address) const {
  if (!loop_counters_.empty()) return stride_along(address, loop_counters_.back()) == 1;
  return tiling_.transposed_axes > 0 && tiling_.rows == 1 && stride_along(address, task_step_) == 1;
}

Value StageWriter::last_element(int index) {
  const auto [known, is_new] = last_elements_.try_emplace(index);
  if (!is_new) return known->second;
  const Shape shape = schedule_.stored_shape(index);
  const PerAxis strides = strides_of(index);
  std::int64_t last = 0;
  for (int axis = 0; axis < kMaxRank; ++axis)
    last += std::max<std::int64_t>(strides[axis], 0) * (shape[axis] - 1);
  return known->second = arguments_.fixed(ir::Type::I64, last);
}

/// For the places where a processor cannot guess what comes next: the short pieces of a transposing task, a
/// column that is read in any order, and the next row while this one is swept again in the cache.
void StageWriter::prefetch(std::uint64_t argument, const Affine& address, const Access& access) {
  const Lanes* const lanes = indexer_.lanes_of({address});
  if (lanes == nullptr || lanes->remaining.exists() || !loop_counters_.empty()) return;
  const std::int64_t stride = stride_along(address, task_step_);
  const bool is_input = kernel().arguments[argument].kind == ir::Argument::Kind::Input;
  const bool sweeps_again = is_input && group_ != nullptr && stage_.row_axis && lanes->stores;
  const bool is_unforeseen =
      access.address.varying() ? indexer_.follows_data(address) : tiling_.transposed_axes > 0 || sweeps_again;
  if (!is_unforeseen || std::abs(stride) < kNearby || !prefetched_.emplace(argument, lanes).second) return;
  const Value distance =
      arguments_.fixed(ir::Type::I64, stride * (tiling_.transposed_axes > 0 ? kTransposingTasksAhead : 1));
  builder_.pure({.op = Op::Prefetch, .a = access.address.id(), .b = distance.id(), .detail = argument});
}

}  // namespace fuse::jit
