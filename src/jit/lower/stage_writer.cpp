#include "jit/lower/stage_writer.h"

#include <bit>
#include <utility>

namespace fuse::jit {

using ir::Op;

namespace {

constexpr std::int64_t kWidestThinEdge = 8;

/// The first and last of a sweep's wide steps overlap others, so there should be at least eight.
constexpr std::int64_t kPositionsPerStepAtOnce = 128, kMostStepsAtOnce = 8;

/// Whether a block's time goes on waiting: a processor looks too few instructions ahead to start its next
/// step.
bool has_long_chains(const ir::Kernel& kernel, Scope block) {
  constexpr int kLongChain = 24, kInstructionsInParallel = 6, kMostSteps = 1024;
  const std::vector<ir::Id>& steps = kernel.blocks[block].steps;
  std::map<ir::Id, int> depths;
  int deepest = 0;
  for (const ir::Id id : steps) {
    const int depth = 1 + std::max({depths[kernel[id].a], depths[kernel[id].b], depths[kernel[id].c]});
    deepest = std::max(deepest, depths[id] = depth);
  }
  return deepest >= kLongChain &&
         std::ssize(steps) <= std::min(kInstructionsInParallel * deepest, kMostSteps);
}

/// Whether each turn of a loop in the block takes only part of a cache line. By the next step, the lines of
/// many turns may have pushed each other out (`ranks`).
bool loops_over_narrow_elements(const ir::Kernel& kernel, Scope block, bool is_in_loop = false) {
  return std::ranges::any_of(kernel.blocks[block].steps, [&](ir::Id id) {
    const ir::Instruction& step = kernel[id];
    if (step.op == Op::Loop) return loops_over_narrow_elements(kernel, static_cast<Scope>(step.detail), true);
    return is_in_loop && step.op == Op::Load && step.varying && !kernel[step.a].varying &&
           kernel.arguments[step.detail].bytes < size_of(step.type);
  });
}

}  // namespace

StageWriter::StageWriter(const Schedule& schedule, int number, const backend::Target& target,
                         ir::Type index_type, bool literal_offsets)
    : schedule_(schedule),
      vertices_(schedule.graph),
      placements_(schedule.placements),
      stage_(schedule.stages[number]),
      tiling_(stage_.tiling),
      stage_number_(number),
      literal_offsets_(literal_offsets),
      is_gpu_(target.has_teams()),
      widest_step_(target.has_teams() ? tiling_.most_lanes : ir::kCpuStepBytes / 4),
      builder_(target.native_maths),
      arguments_(builder_),
      indexer_(builder_, arguments_, index_type, literal_offsets),
      group_(stage_.tile_group >= 0 ? &schedule.tile_groups[stage_.tile_group] : nullptr) {
  const Tiling& tiling = tiling_;
  kernel().team = tiling.team;
  kernel().teams_alternate = tiling.teams_alternate;
  kernel().row_share = tiling.row_share;
  kernel().most_lanes = tiling.most_lanes;
  if (const std::optional<Chain>& chain = stage_.chain) {
    write_chain(*chain);
    return;
  }
  if (const std::optional<BlockProduct>& product = stage_.product) {
    write_with_product(*product);
    return;
  }
  if (tiling.shares_tile()) {
    write_with_tile(target.max_team);
    return;
  }
  Shape run, others = stage_.shape;
  for (int axis = tiling.first_lane_axis; axis < tiling.last_lane_axis; ++axis)
    std::swap(run[axis], others[axis]);
  const std::int64_t extent = run.elements();
  // A row's time goes on waiting for its lanes to be combined, and a run of one step has nothing else to do.
  const bool is_one_step =
      extent < widest_step_ && vertices_[stage_.outputs.front()].as<Scatter>() == nullptr;
  if (stage_.row_axis || is_gpu_ || is_one_step) kernel().tasks_at_once = tiling.most_tasks_at_once;
  chunk_ = decode_task(others, extent == 1 ? 1 : count_of(tiling.chunk, extent));
  if (stage_.is_unrolled) indexer_.share_sizes();
  if (extent == 1) {
    write_rows(kTaskScope, task_position_);
    return;
  }
  for (const int index : stage_.outputs)
    if (schedule_.is_written_once_per_row(index, stage_))
      store(kTaskScope, index, task_position_, element(index, task_position_));
  const auto [begin, end] = chunk_bounds(chunk_, tiling.chunk, extent);
  sweep(kTaskScope, Purpose::Store, begin, end, extent,
        [&](Scope scope, std::span<const Affine> places, const Lanes&) {
          for (const Affine& place : places) {
            Position full = indexer_.delinearize(place, run);
            for (int axis = 0; axis < kMaxRank; ++axis) full[axis].add(task_position_[axis]);
            write_rows(scope, full);
          }
        });
}

/// The task's number counts through the chunks of the run and then the other axes. Transposed axes come
/// before the chunks.
/// Returns the number of its chunk, unless there is only one.
Value StageWriter::decode_task(const Shape& others, std::int64_t chunks) {
  struct Digit {
    Shape axes;  ///< With extent 1 along the others.
    std::int64_t base;
    bool counts_chunks = false;
  };
  std::vector<Digit> digits;
  std::size_t before_chunks = 0;
  for (int place = 0; place < kMaxRank; ++place) {
    const int axis = tiling_.task_axes.empty() ? place : tiling_.task_axes[place];
    if (others[axis] == 1) continue;
    const bool joins = tiling_.follow_on[axis] && !digits.empty() &&
                       digits.back().axes.rank() == stage_.shape.without(Axes().set() << axis).rank();
    if (!joins) digits.push_back({Shape(), 1});
    digits.back().axes[axis] = others[axis];
    digits.back().base *= count_of(axis == 1 ? tiling_.rows : 1, others[axis]);
    if (place < tiling_.transposed_axes) before_chunks = digits.size();
  }
  if (chunks > 1 || digits.empty()) digits.insert(digits.begin() + before_chunks, {Shape(), chunks, true});
  std::int64_t tasks = 1;
  for (const Digit& digit : digits) tasks *= digit.base;
  indexer_.size(tasks);

  Value chunk, rest = builder_.pure({.op = Op::Task, .type = indexer_.type()});
  // In the order that jit/lower/lower.h gives.
  if (group_ != nullptr) rest = rest + arguments_.fixed(indexer_.type(), 0);
  if (group_ != nullptr && group_->wraps) seam_ = arguments_.fixed(indexer_.type(), 0);
  for (const Digit& digit : digits) {
    Value value = rest;
    if (&digit != &digits.back()) {
      rest = indexer_.quotient(rest, digit.base);
      value = value - rest * indexer_.size(digit.base);
    }
    if (digit.counts_chunks) {
      chunk = value;
      continue;
    }
    Affine number;
    if (digit.axes[1] > 1 && tiling_.rows > 1) {
      // The last task may repeat rows of the one before, which is harmless as no kernel reads what it writes.
      const std::int64_t last = others[1] - tiling_.rows;
      number = indexer_.unknown(lesser(value * tiling_.rows, indexer_.size(last)), last + 1);
    } else {
      number = indexer_.unknown(value, digit.base);
    }
    if (task_step_.factors.empty()) task_step_ = number;
    const Position position = indexer_.delinearize(number, digit.axes);
    for (int axis = 0; axis < kMaxRank; ++axis) task_position_[axis].add(position[axis]);
  }
  return chunk;
}

/// The positions of chunk `number`, or all of them if that does not exist.
std::pair<Value, Value> StageWriter::chunk_bounds(Value number, std::int64_t chunk, std::int64_t extent) {
  const Value end = indexer_.size(extent);
  if (!number.exists()) return {builder_.typed(0, indexer_.type()), end};
  const Value length = indexer_.size(chunk);
  const Value begin = number * length;
  return {begin, begin + lesser(length, end - begin)};
}

Lanes& StageWriter::add_lanes(Purpose purpose) {
  lanes_.emplace_back().stores = purpose == Purpose::Store;
  return lanes_.back();
}

/// Covers whole spans. The counter runs through their first quarters.
void StageWriter::sweep_spans(Scope scope, Purpose purpose, Value begin, Value end, std::int64_t extent,
                              const SweepBody& body) {
  constexpr int kRuns = kRandomSpan / kRandomRun;
  const Scope interior = builder_.open(scope);
  builder_.open(scope);  // The edge stays empty.
  const Value counter = builder_.add_counter(interior, indexer_.type());
  Lanes& lanes = add_lanes(purpose);
  lanes.first = (counter & -kRandomRun) * kRuns + (counter & (kRandomRun - 1));
  lanes.spread = true;
  std::array<Affine, kRuns> places{indexer_.lane(lanes, (extent & -kRandomSpan) - kRandomSpan + kRandomRun)};
  for (int run = 1; run < kRuns; ++run) places[run] = Affine(places[run - 1]).add(kRandomRun);
  body(interior, places, lanes);
  const ir::Id low = (begin / kRuns).id(), high = (end / kRuns).id();
  builder_.place(scope, {.op = Op::Sweep,
                         .type = indexer_.type(),
                         .a = low,
                         .b = high,
                         .c = low,
                         .d = high,
                         .detail = static_cast<std::uint64_t>(interior)});
}

void StageWriter::sweep(Scope scope, Purpose purpose, Value begin, Value end, std::int64_t extent,
                        const SweepBody& body) {
  if (tiling_.spreads_lanes && extent >= kShortestSpread) {
    sweep_spans(scope, purpose, begin, end & -kRandomSpan, extent, body);
    if (extent % kRandomSpan == 0) return;
    begin = end & -kRandomSpan;
  }
  const Scope interior = builder_.open(scope), edge = builder_.open(scope);
  Lanes& inside = add_lanes(purpose);
  inside.first = builder_.add_counter(interior, indexer_.type());
  body(interior, std::array{indexer_.lane(inside, extent)}, inside);

  // Leaving out an edge that no step reaches halves the time to compile.
  const Interval safe = inside.interior;
  const std::int64_t margins = safe.low + (extent - 1 - safe.high);
  const bool may_overlap = !is_gpu_ && literal_offsets_ && purpose == Purpose::Store &&
                           vertices_[stage_.outputs.front()].as<Scatter>() == nullptr &&
                           margins <= kWidestThinEdge && extent >= widest_step_;
  if (may_overlap && tiling_.rows == 1 && !stage_.row_axis && !tiling_.spreads_lanes &&
      (has_long_chains(kernel(), interior) || loops_over_narrow_elements(kernel(), interior))) {
    kernel().steps_at_once = static_cast<int>(std::bit_floor<std::uint64_t>(
        std::clamp<std::int64_t>(extent / kPositionsPerStepAtOnce, 1, kMostStepsAtOnce)));
    kernel().tasks_at_once = std::min(tiling_.most_tasks_at_once, 2);
  }
  const bool has_edge = margins > 0 || extent % widest_step_ != 0 || kernel().steps_at_once > 1;
  if (margins > 0 || extent != tiling_.chunk) kernel().row_share = 0;
  if (has_edge) {
    Lanes& outside = add_lanes(purpose);
    outside.first = builder_.add_counter(edge, indexer_.type());
    outside.remaining = end - outside.first;
    body(edge, std::array{indexer_.lane(outside, extent)}, outside);
  }

  const Value low = safe.low == 0 ? begin : indexer_.size(safe.low);
  const Value high = safe.high == extent - 1 ? end : lesser(end, indexer_.size(safe.high + 1));
  builder_.place(scope, {.op = Op::Sweep,
                         .type = indexer_.type(),
                         .thin_edge = has_edge && may_overlap,
                         .a = begin.id(),
                         .b = end.id(),
                         .c = low.id(),
                         .d = high.id(),
                         .detail = static_cast<std::uint64_t>(interior)});
}

void StageWriter::write_rows(Scope scope, Position first) {
  for (int row = 0; row < tiling_.rows; ++row, first[1].add(1)) write_outputs(scope, first);
}

/// \param position Among the terms of the stage's first output.
void StageWriter::write_in_passing(Scope scope, const Position& position) {
  const Shape& terms = vertices_[vertices_[stage_.outputs.front()].inputs[0]].shape;
  for (const int index : stage_.outputs) {
    if (!schedule_.is_written_in_passing(index, stage_)) continue;
    const Shape& shape = vertices_[index].shape;
    const Position own =
        shape == terms ? position
                       : indexer_.delinearize(indexer_.linearize(position, terms.dense_strides()), shape);
    store(scope, index, own, element(index, own));
  }
}

void StageWriter::write_outputs(Scope scope, const Position& position) {
  for (const int index : stage_.outputs) {
    if (schedule_.is_written_in_passing(index, stage_) || schedule_.is_written_once_per_row(index, stage_))
      continue;
    const Vertex& vertex = vertices_[index];
    Shape unrolled = vertices_.domain_of(vertex);
    for (int axis = 0; axis < kMaxRank; ++axis) unrolled[axis] /= stage_.shape[axis];
    std::vector<Number> column;
    for (std::int64_t number = 0; number < unrolled.elements(); ++number) {
      Position own = indexer_.delinearize(number, unrolled);
      for (int axis = 0; axis < kMaxRank; ++axis) own[axis].add(position[axis]);
      if (vertex.as<Scatter>() != nullptr)
        scatter(scope, vertex, own);
      else if (is_dealt(index))
        column.push_back(element(index, own));
      else
        store(scope, index, own,
              element(vertex.as<UpdateInPlace>() != nullptr ? vertex.inputs[1] : index, own));
    }
    if (!column.empty()) store_column(index, std::move(column));
  }
}

}  // namespace fuse::jit
