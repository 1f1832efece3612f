// The part of StageWriter for a `BlockProduct`. A block multiplies its rectangle into its tile, and its tasks
// then go through that rectangle in a loop.
#include <bit>

#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

void StageWriter::write_with_product(const BlockProduct& product) {
  const ir::ProductBlock& block = product.block;
  const Shape blocks = product.blocks(stage_.shape);
  const std::array sides{block.rows, block.columns};
  kernel().tasks_at_once = tiling_.most_tasks_at_once;
  kernel().tile_bytes = ir::kLargestGpuTile;
  const int tasks = kernel().tasks_per_block(ir::kGpuBlock), elements = block.rows * block.columns;
  indexer_.size(blocks.elements() * tasks);
  task_position_ = indexer_.delinearize(
      indexer_.unknown(builder_.pure({.op = Op::Block, .type = indexer_.type()}), blocks.elements()), blocks);

  std::array<Value, 2> corner, left, factors;
  for (int side = 0; side < 2; ++side) {
    corner[side] = indexer_.value(task_position_[side]) * sides[side];
    left[side] = indexer_.size(stage_.shape[side]) - corner[side];
    factors[side] = place_factor(product.factors[side], side, corner[side], left[side]);
  }
  builder_.place(kTaskScope, {.op = Op::Multiply,
                              .a = factors[0].id(),
                              .b = factors[1].id(),
                              .c = indexer_.size(product.factors[0].layout.shape[1]).id(),
                              .detail = static_cast<std::uint64_t>(block.rows)});

  const Value member = builder_.pure({.op = Op::Member, .type = indexer_.type()});
  builder_.loop(
      kTaskScope, 0, builder_.typed(elements / tasks, indexer_.type()), [&](Scope body, Value turn) {
        // Past the end of either side, tasks repeat its last position.
        const Value number = turn * tasks + member;
        const std::array within{lesser(number & (block.rows - 1), left[0] - 1),
                                lesser(number >> std::countr_zero<unsigned>(block.rows), left[1] - 1)};
        Position position = task_position_;
        for (int side = 0; side < 2; ++side)
          position[side] = indexer_.unknown(corner[side] + within[side], stage_.shape[side]);
        Value sum;
        for (int part = 0; part < block.parts; ++part) {
          const Value place = within[0] + within[1] * block.rows + part * elements;
          const Value term = builder_.place(body, {.op = Op::Fetch, .type = ir::Type::F32, .a = place.id()});
          sum = part == 0 ? term : sum + term;
        }
        elements_[element_key(product.vertex, position)] = {sum};
        write_outputs(body, position);
      });
}

/// \param side The axis of the result along which the factor's lines lie side by side.
/// \param first,lines The block's first line, and how many there are from that one on.
Value StageWriter::place_factor(const BlockProduct::Factor& factor, int side, Value first, Value lines) {
  const auto& [shape, offset, strides, conjugated] = factor.layout;
  Position position = task_position_;
  position[side] = indexer_.unknown(first, shape[side]);
  position[1 - side] = 0;
  const Value start = indexer_.value(indexer_.linearize(position, strides)) + indexer_.size(offset);
  // A block finds the addresses of some elements past the ends, though it does not read them.
  constexpr std::int64_t kOverhang = 256;
  std::int64_t end = offset;
  for (int axis = 0; axis < kMaxRank; ++axis)
    end += strides[axis] * (shape[axis] + (axis < 2 ? kOverhang : 0));
  indexer_.require_room(end);
  reads_.insert(factor.source);
  return builder_.place(kTaskScope,
                        {.op = Op::Factor,
                         .residue = factor.has_packs ? std::int8_t{0} : ir::kUnaligned,
                         .transposes = factor.lies_along_terms,
                         .a = start.id(),
                         .b = indexer_.size(strides[factor.lies_along_terms ? side : 1 - side]).id(),
                         .c = lines.id(),
                         .detail = buffer(vertices_[factor.source], ir::Argument::Kind::Input)});
}

}  // namespace fuse::jit
