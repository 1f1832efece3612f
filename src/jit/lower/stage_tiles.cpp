// The part of StageWriter for a GPU's block that moves memory in one order and computes in another. The
// elements pass through a tile of shared memory in between.
#include <algorithm>
#include <utility>

#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

namespace {

int atom_of(const Affine& alone) { return alone.factors.begin()->first; }

/// With a gap after each row of shared memory's banks, columns of an even length start in different ones.
Value spaced(Value place, int length) { return length % 2 == 0 ? place + (place >> 5) : place; }

}  // namespace

void StageWriter::write_with_tile(int block) {
  kernel().tasks_at_once = tiling_.most_tasks_at_once;
  // Its tasks fill whole blocks even if nothing comes to pass through the tile.
  kernel().tile_bytes = size_of(indexer_.type());
  tile_.tasks = kernel().tasks_per_block(block);
  tile_.block = builder_.pure({.op = Op::Block, .type = indexer_.type()});
  tile_.member = builder_.pure({.op = Op::Member, .type = indexer_.type()});
  if (tiling_.tile_width > 0)
    place_in_rectangle();
  else
    place_in_line();
  if (stage_.is_unrolled) indexer_.share_sizes();
  write_outputs(kTaskScope, task_position_);
}

/// Tasks go through the positions in order, and spare ones repeat the last.
void StageWriter::place_in_line() {
  const std::int64_t positions = stage_.shape.elements();
  indexer_.size(count_of(tile_.tasks, positions) * tile_.tasks);
  const Value number = lesser(tile_.block * tile_.tasks + tile_.member, indexer_.size(positions - 1));
  tile_.along = indexer_.unknown(number, positions);
  task_position_ = indexer_.delinearize(tile_.along, stage_.shape);
}

/// Blocks go along the run, then along the transposed axes, and then along the others. Past the end of either
/// side, tasks repeat its last position.
void StageWriter::place_in_rectangle() {
  Shape run, across, others;  // The last two have their axes in the order of the tasks.
  for (int place = 0; place < kMaxRank; ++place) {
    const int axis = tiling_.task_axes[place];
    if (axis >= tiling_.first_lane_axis && axis < tiling_.last_lane_axis)
      run[axis] = stage_.shape[axis];
    else
      (place < tiling_.transposed_axes ? across : others)[place] = stage_.shape[axis];
  }
  const int width = tiling_.tile_width, height = tile_.tasks / width;
  const std::int64_t wide = count_of(width, run.elements()), high = count_of(height, across.elements());
  indexer_.size(wide * high * others.elements() * tile_.tasks);
  const Position corner =
      indexer_.delinearize(indexer_.unknown(tile_.block, wide * high * others.elements()),
                           Shape().with(0, wide).with(1, high).with(2, others.elements()));
  const auto coordinate = [&](int side, Value within) {
    const std::int64_t extent = (side == 0 ? run : across).elements();
    const Value start = indexer_.value(corner[side]) * (side == 0 ? width : height);
    return indexer_.unknown(lesser(start + within, indexer_.size(extent - 1)), extent);
  };
  const auto digits = [&](int base) {
    return std::pair(tile_.member & (base - 1), tile_.member >> std::countr_zero<unsigned>(base));
  };
  const auto [own_x, own_y] = digits(width);
  const auto [loaded_y, loaded_x] = digits(height);
  const Affine x = coordinate(0, own_x), y = coordinate(1, own_y),
               z = indexer_.unknown(indexer_.value(corner[2]), others.elements());
  tile_.along = y;
  tile_.mirror = {
      {atom_of(x), coordinate(0, loaded_x)}, {atom_of(y), coordinate(1, loaded_y)}, {atom_of(z), z}};
  // The gap puts the elements that a warp loads into different banks.
  const int pitch = width + std::max(ir::kGpuWarp / height, 1);
  tile_.loaded_place = loaded_y * pitch + loaded_x;
  tile_.own_place = own_y * pitch + own_x;
  tile_.places = height * pitch;

  task_position_ = indexer_.delinearize(x, run);
  for (const auto& [number, axes] : {std::pair(y, across), {z, others}}) {
    if (axes.elements() == 1) continue;
    const Position parts = indexer_.delinearize(number, axes);
    for (int place = 0; place < kMaxRank; ++place) task_position_[tiling_.task_axes[place]].add(parts[place]);
  }
}

/// Nothing if the task should load the element itself.
std::optional<Number> StageWriter::load_through_tile(int index, const Position& position) {
  if (!tiling_.shares_tile()) return std::nullopt;
  const Affine address = indexer_.linearize(position, strides_of(index));
  if (is_dealt(index)) {
    const std::int64_t length = vertices_[index].shape.elements() / stage_.shape.elements();
    const Affine within = Affine(address).add(tile_.along, -length);
    if (!within.factors.empty() || within.constant < 0 || within.constant >= length) return std::nullopt;
    std::vector<Number>& column = tile_.columns[index];
    if (column.empty()) column = load_column(index);
    return column[within.constant];
  }
  const auto step = address.factors.find(atom_of(tile_.along));
  const bool lies_across = tiling_.tile_width > 0 && step != address.factors.end() &&
                           std::abs(step->second) == 1 && address.factors.size() > 1;
  const std::optional<Affine> mirrored =
      lies_across ? indexer_.substituted(address, tile_.mirror) : std::nullopt;
  if (!mirrored) return std::nullopt;
  return exchange({load_at(index, *mirrored)}, {&tile_.loaded_place, 1}, {&tile_.own_place, 1},
                  tile_.places)[0];
}

std::vector<Number> StageWriter::load_column(int index) {
  const std::int64_t elements = vertices_[index].shape.elements();
  const auto length = static_cast<int>(elements / stage_.shape.elements());
  const Value first_task = tile_.block * tile_.tasks, own = indexer_.value(tile_.along) - first_task;
  const Value last = indexer_.size(elements - 1);
  std::vector<Number> loaded;
  std::vector<Value> in_run, in_column;
  for (int number = 0; number < length; ++number) {
    const Value place = tile_.member + number * tile_.tasks;
    loaded.push_back(load_at(index, indexer_.unknown(lesser(first_task * length + place, last), elements)));
    in_run.push_back(spaced(place, length));
    in_column.push_back(spaced(own * length + number, length));
  }
  return exchange(std::move(loaded), in_run, in_column, (length + 1) * tile_.tasks);
}

void StageWriter::store_column(int index, std::vector<Number> column) {
  const auto length = static_cast<int>(column.size());
  std::vector<Value> in_run, in_column;
  for (int number = 0; number < length; ++number) {
    in_run.push_back(spaced(tile_.member + number * tile_.tasks, length));
    in_column.push_back(spaced(tile_.member * length + number, length));
  }
  column = exchange(std::move(column), in_column, in_run, (length + 1) * tile_.tasks);
  const Value start = tile_.block * (tile_.tasks * length) + tile_.member;
  const Value end = indexer_.size(vertices_[index].shape.elements());
  for (int number = 0; number < length; ++number) {
    const Value place = start + number * tile_.tasks;
    place_store(kTaskScope, {.op = Op::Store, .skips_negative = true}, vertices_[index],
                {select(place < end, place, -1), false, {}}, column[number]);
  }
}

/// Puts each of the task's `numbers` at its place `to`, and returns those that are then at the places `from`.
std::vector<Number> StageWriter::exchange(std::vector<Number> numbers, std::span<const Value> to,
                                          std::span<const Value> from, int places) {
  const ir::Type type = numbers.front().re.type();
  kernel().tile_bytes = std::max(kernel().tile_bytes, places * size_of(type));
  for (Value Number::* const part : {&Number::re, &Number::im}) {
    if (!(numbers.front().*part).exists()) continue;
    if (std::exchange(tile_.is_in_use, true)) builder_.place(kTaskScope, {.op = Op::Barrier});
    for (std::size_t i = 0; i < numbers.size(); ++i)
      builder_.place(kTaskScope,
                     {.op = Op::Share, .type = type, .a = to[i].id(), .c = (numbers[i].*part).id()});
    builder_.place(kTaskScope, {.op = Op::Barrier});
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i].*part = builder_.place(kTaskScope, {.op = Op::Fetch, .type = type, .a = from[i].id()});
  }
  return numbers;
}

}  // namespace fuse::jit
