#include "jit/schedule/schedule.h"

#include <set>

#include "jit/schedule/cost_model.h"
#include "jit/schedule/fusion.h"
#include "jit/schedule/layouts.h"
#include "jit/schedule/tile_groups.h"
#include "jit/schedule/tiling.h"

namespace fuse::jit {

namespace {

/// `graph` with a demand to store each broadcast that `formed` stores unasked, if there are any and a
/// reduction may read them.
std::optional<Graph> with_stored_broadcasts(const Graph& graph, const Schedule& formed) {
  std::set<int> entries;
  bool loops = false;
  for (int index = 0; index < formed.graph.size(); ++index) {
    const Vertex& vertex = formed.graph[index];
    if (vertex.expanded && !vertex.wanted && formed.placements[index].stage >= 0)
      entries.insert(vertex.entry);
    loops |= formed.placements[index].method == Method::Serial && !entries.empty();
  }
  if (!loops) return std::nullopt;
  Graph result = graph.emptied();
  for (int index = 0; index < graph.size(); ++index) {
    Vertex vertex = graph[index];
    vertex.wanted |= entries.contains(vertex.entry);
    result.add(std::move(vertex));
  }
  return result;
}

Schedule schedule_as_arranged(const Graph& graph, const backend::Target& target, double budget) {
  Schedule result{graph.emptied(), {}};
  const CostModel model(graph, target, result);
  const std::vector<StageFacts> facts = form_stages(result, model, budget);
  for (int number = 0; number < std::ssize(result.stages); ++number)
    choose_tiling(result, number, facts[number], target);
  choose_tile_groups(result, facts, target);
  return result;
}

}  // namespace

Schedule schedule(const Graph& graph, const backend::Target& target, double budget) {
  const Graph arranged = transpose_reused_operands(graph, target);
  Schedule first = schedule_as_arranged(arranged, target, budget);
  // A reduction's method was chosen for computing a broadcast, and may not suit reading it from memory.
  const std::optional<Graph> informed = with_stored_broadcasts(arranged, first);
  return informed ? schedule_as_arranged(*informed, target, budget) : first;
}

}  // namespace fuse::jit
