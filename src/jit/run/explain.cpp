#include <fmt/format.h>

#include <map>

#include "jit/run/evaluate.h"
#include "jit/run/plan.h"

namespace fuse::jit {
namespace {

std::string kind_of(const Snapshot& snapshot, const Schedule& schedule, const Stage& stage) {
  const Vertex& output = schedule.graph[stage.outputs.front()];
  if (schedule.is_call(stage))
    return fmt::format("call to {}", snapshot.routines.at(schedule.graph.site_of(output).entry)->name);
  if (overwrites_input(output.operation)) return "write in place";
  if (const std::optional<Chain>& chain = stage.chain)
    return fmt::format("{} stencils in turn through shared memory, on boxes of {} with a core of {}",
                       chain->phases.size(), chain->box, chain->core);
  if (const std::optional<BlockProduct>& product = stage.product)
    return fmt::format(
        "matrix product in blocks of {} x {}{}", product->block.rows, product->block.columns,
        stage.outputs.front() == product->vertex ? "" : ", and elementwise work with its result");
  if (output.is_chunked()) return "partial reduction";
  if (stage.is_unrolled)
    return fmt::format("one lane for each of {}, with the short dimensions unrolled", stage.shape);
  if (!stage.row_axis) return "one result per lane";
  return *stage.row_axis == Stage::kNoAxis ? "reduction" : "reduction, and elementwise work with its result";
}

/// What is unusual about the stage's tiling.
std::string tiling_of(const Schedule& schedule, const Stage& stage) {
  std::string text;
  if (stage.tiling.rows > 1)
    text += fmt::format(", {} neighbours along dimension 1 at a time", stage.tiling.rows);
  if (stage.tiling.transposed_axes > 0)
    text += fmt::format(", in tiles that transpose dimension {}", stage.tiling.task_axes.front());
  if (schedule.writes_in_passing(stage)) text += ", which writes whole arrays on its way";
  if (!stage.tiling.dealt.empty()) text += ", with short columns passed through shared memory";
  if (stage.tiling.spreads_lanes) text += ", four random numbers at a time";
  if (stage.tile_group >= 0) {
    const TileGroup& group = schedule.tile_groups[stage.tile_group];
    text += fmt::format(", taking turns among kernels {} to {} on tiles of {} columns, with a halo of {}",
                        group.first_stage + 1, group.first_stage + group.halos.size(),
                        group.tile_slabs * group.slab_rows,
                        group.halos[&stage - &schedule.stages[group.first_stage]] * group.slab_rows);
  }
  return text;
}

}  // namespace

std::string explain(const Snapshot& snapshot, const Draft& whole, const Node* result) {
  const Schedule& schedule = whole.schedule;

  std::map<int, std::string> names;
  int inputs = 0, intermediates = 0;
  const auto line = [&](std::string_view verb, int index) {
    const Vertex& vertex = schedule.graph[index];
    std::string& name = names[index];
    if (vertex.entry < std::ssize(snapshot.entries) && snapshot.entries[vertex.entry].node == result)
      name = "result";
    if (name.empty())
      name = vertex.as<Stored>() != nullptr
                 ? fmt::format("input{}", ++inputs)
                 : fmt::format("{}{}", vertex.wanted ? "array" : "temp", ++intermediates);
    return fmt::format("  {:6} {:8} {} {}, {} bytes{}\n", verb, name, vertex.type, vertex.shape,
                       schedule.stored_shape(index).elements() * size_of(vertex.type),
                       schedule.placements[index].in_ring ? " in a ring" : "");
  };

  std::string text =
      fmt::format("{} kernel{}\n", schedule.stages.size(), schedule.stages.size() == 1 ? "" : "s");
  for (std::size_t number = 0; number < schedule.stages.size(); ++number) {
    text += fmt::format(
        "kernel {}: {}\n", number + 1,
        kind_of(snapshot, schedule, schedule.stages[number]) + tiling_of(schedule, schedule.stages[number]));
    for (const int index : whole.kernels[number].reads) text += line("reads", index);
    for (const int index : schedule.stages[number].outputs) text += line("writes", index);
  }
  return text;
}

std::string explain(const NodePtr& node) {
  const std::scoped_lock lock(graph_mutex());
  if (node->stored() != nullptr || node->aliased != nullptr) return "0 kernels: the array is stored\n";
  if (node->is_symbolic()) return "0 kernels: the array only stands for an operand of reduce\n";
  const Snapshot snapshot(*node->device, {&node, 1});
  return explain(snapshot, draft(snapshot), node.get());
}

}  // namespace fuse::jit
