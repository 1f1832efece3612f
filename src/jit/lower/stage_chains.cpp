// The part of StageWriter for a `Chain`. A block's threads lie across the first axes of its box, and go along
// the last in a loop, so that a neighbour in the tile is a literal away.
#include <algorithm>
#include <bit>

#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

void StageWriter::write_chain(const Chain& chain) {
  box_.chain = &chain;
  Shape blocks;
  for (int axis = 0; axis < Chain::kAxes; ++axis) blocks[axis] = count_of(chain.core[axis], chain.grid[axis]);
  indexer_.size(blocks.elements() * ir::kGpuBlock);
  indexer_.share_sizes();
  const Value block = builder_.pure({.op = Op::Block, .type = indexer_.type()});
  const Value member = builder_.pure({.op = Op::Member, .type = indexer_.type()});
  const Position number = indexer_.delinearize(indexer_.unknown(block, blocks.elements()), blocks);
  for (int axis = 0; axis < Chain::kAxes; ++axis)
    if (blocks[axis] > 1)
      box_.corner[axis] = indexer_.unknown(indexer_.value(number[axis]) * chain.core[axis],
                                           (blocks[axis] - 1) * chain.core[axis] + 1);
  kernel().tile_bytes = static_cast<int>(std::max<std::int64_t>(chain.tile_bytes, 1));
  const int last = chain.box.rank() - 1;
  const PerAxis strides = chain.box.dense_strides();
  const auto digit = [&](int axis) { return member >> std::countr_zero<std::uint64_t>(strides[axis]); };
  for (int axis = 0; axis < last; ++axis)
    box_.within[axis] = indexer_.unknown(digit(axis) & (chain.box[axis] - 1), chain.box[axis]);
  for (const Chain::Phase& phase : chain.phases) {
    if (&phase != &chain.phases.front()) builder_.place(kTaskScope, {.op = Op::Barrier});
    const std::int64_t turns = chain.turns(phase);
    // Consecutive turns share neighbours, once the compiler has unrolled them.
    builder_.loop(kTaskScope, 0, builder_.typed(turns, indexer_.type()), [&](Scope body, Value turn) {
      const Value first =
          strides[last] < ir::kGpuBlock ? digit(last) * turns : builder_.typed(0, indexer_.type());
      box_.within[last] = indexer_.unknown(first + turn, chain.box[last]);
      box_.place = (member & (strides[last] - 1)) + first * strides[last] + turn * strides[last];
      write_phase(body, chain, phase);
    });
    for (const int index : phase.results)
      if (chain.starts.contains(index)) box_.makers[index] = &phase;
  }
}

void StageWriter::write_phase(Scope scope, const Chain& chain, const Chain::Phase& phase) {
  Position position;
  Value is_own = builder_.typed(-1, indexer_.type());
  for (int axis = 0; axis < Chain::kAxes; ++axis) {
    if (phase.grid[axis] == 1) continue;
    const Affine in_core = Affine(box_.within[axis]).add(phase.low[axis]),
                 raw = Affine(in_core).add(box_.corner[axis]);
    position[axis] =
        indexer_.fold(raw, phase.grid[axis], chain.wraps[axis] ? Border::Wrap : Border::Zero).first;
    const Value offset = indexer_.value(in_core);
    is_own = is_own & (offset >= 0) & (offset < chain.core[axis]) &
             (indexer_.value(raw) < indexer_.size(phase.grid[axis]));
  }
  for (const int index : phase.results) {
    const Vertex& vertex = vertices_[index];
    const Shape planes = Chain::planes_of(vertex.shape, phase);
    for (std::int64_t plane = 0; plane < planes.elements(); ++plane) {
      Position own = indexer_.delinearize(plane, planes);
      for (int axis = 0; axis < kMaxRank; ++axis) own[axis].add(position[axis]);
      const Number value = element(index, own);
      if (chain.starts.contains(index)) {
        const auto [re, im] = places_in_tile(index, planes, box_.place, plane * chain.box.elements());
        builder_.place(scope, {.op = Op::Share, .type = value.re.type(), .a = re.id(), .c = value.re.id()});
        if (im.exists())
          builder_.place(scope, {.op = Op::Share, .type = value.im.type(), .a = im.id(), .c = value.im.id()});
      }
      if (std::ranges::count(stage_.outputs, index) > 0)
        place_store(scope, {.op = Op::Store, .skips_negative = true}, vertex,
                    {select(is_own, indexer_.value(address_in(index, own)), -1), false, {}}, value);
    }
  }
}

/// Where the parts of a value's element lie, which is `place + offset` from its start.
Number StageWriter::places_in_tile(int index, const Shape& planes, Value place, std::int64_t offset) {
  const af_dtype type = vertices_[index].type;
  const std::int64_t start = box_.chain->starts.at(index) / size_of(register_type(type)) + offset;
  return {place + start,
          is_complex(type) ? place + (start + planes.elements() * box_.chain->box.elements()) : Value()};
}

/// The element of an earlier phase's result. A thread whose own result nobody needs may read any part of the
/// tile.
Number StageWriter::fetch_from_box(int index, const Position& position) {
  const Chain& chain = *box_.chain;
  const Chain::Phase& maker = *box_.makers.at(index);
  const Shape planes = Chain::planes_of(vertices_[index].shape, maker);
  const PerAxis strides = chain.box.dense_strides();
  Affine place, own;
  place.add(indexer_.linearize(position, planes.dense_strides()), chain.box.elements());
  for (int axis = 0; axis < Chain::kAxes; ++axis) {
    place.add(indexer_.unwrapped(position[axis]).add(box_.corner[axis], -1).add(-maker.low[axis]),
              strides[axis]);
    own.add(box_.within[axis], strides[axis]);
  }
  const bool is_at_fixed_distance = place.factors == own.factors;
  const auto [re, im] =
      is_at_fixed_distance
          ? places_in_tile(index, planes, box_.place, place.constant)
          : places_in_tile(index, planes,
                           indexer_.capped(indexer_.value(place), planes.elements() * chain.box.elements()),
                           0);
  const auto fetch = [&](Value from) {
    return builder_.pure({.op = Op::Fetch, .type = register_type(vertices_[index].type), .a = from.id()});
  };
  return {fetch(re), im.exists() ? fetch(im) : Value()};
}

}  // namespace fuse::jit
