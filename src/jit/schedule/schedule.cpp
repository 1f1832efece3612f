#include "jit/schedule/schedule.h"

#include <set>

#include "jit/schedule/chains.h"
#include "jit/schedule/cost_model.h"
#include "jit/schedule/fusion.h"
#include "jit/schedule/layouts.h"
#include "jit/schedule/tables.h"
#include "jit/schedule/tile_groups.h"
#include "jit/schedule/tiling.h"
#include "jit/schedule/timing.h"

namespace fuse::jit {

namespace {

Graph with_entries_wanted(const Graph& graph, const std::set<int>& entries) {
  Graph result = graph.emptied();
  for (int index = 0; index < graph.size(); ++index) {
    Vertex vertex = graph[index];
    vertex.wanted |= entries.contains(vertex.entry);
    result.add(std::move(vertex));
  }
  return result;
}

/// `graph` with a demand to store each broadcast or transpose that `formed` stores unasked, if there are any
/// and a reduction may read them.
std::optional<Graph> with_known_layouts(const Graph& graph, const Schedule& formed) {
  std::set<int> entries;
  bool loops = false;
  for (int index = 0; index < formed.graph.size(); ++index) {
    const Vertex& vertex = formed.graph[index];
    const Method method = formed.placements[index].method;
    const int stage = formed.placements[index].stage;
    loops |= (method == Method::Serial || method == Method::Sweep) && !entries.empty();
    if (stage < 0 || vertex.wanted || vertex.is_chunked()) continue;
    if (vertex.expanded || formed.stages[stage].tiling.transposed_axes > 0) entries.insert(vertex.entry);
  }
  return loops ? std::optional(with_entries_wanted(graph, entries)) : std::nullopt;
}

/// A schedule that has yet to be given its groups of stages.
struct Ungrouped {
  Schedule schedule;
  std::vector<StageFacts> facts;
};

Ungrouped form_tiled_stages(const Graph& graph, const backend::Target& target, double budget) {
  Ungrouped result{{graph.emptied(), {}}, {}};
  const CostModel model(graph, target, result.schedule);
  result.facts = form_stages(result.schedule, model, budget);
  for (int number = 0; number < std::ssize(result.facts); ++number)
    choose_tiling(result.schedule, number, result.facts[number], target);
  return result;
}

bool has_chain(const Schedule& schedule) {
  return std::ranges::any_of(schedule.stages, [](const Stage& stage) { return stage.chain.has_value(); });
}

bool stores_temporary(const Schedule& schedule) {
  const auto is_temporary = [&](int output) { return !schedule.graph[output].wanted; };
  return std::ranges::any_of(
      schedule.stages, [&](const Stage& stage) { return std::ranges::any_of(stage.outputs, is_temporary); });
}

Ungrouped with_chains(const Graph& graph, Ungrouped plain, const backend::Target& target, double budget) {
  // Within a chain, a value costs only a write to shared memory and a read (`gas_dynamics`). So it pays to
  // store much that would otherwise be computed again.
  constexpr double kStoreCostInChain = 16;
  backend::Target nearer = target;
  nearer.store_cost = kStoreCostInChain;
  Ungrouped finer = form_tiled_stages(graph, nearer, budget);
  const double finer_time = form_chains(finer.schedule, finer.facts, target, budget);
  const double time = form_chains(plain.schedule, plain.facts, target, budget);
  return has_chain(finer.schedule) && finer_time < time ? std::move(finer) : std::move(plain);
}

/// The entries that combine several large values and have several users, as a loop's variables do. Many such
/// entries may be made from the same few values, as a particle's cells are from its coordinates. Those are
/// left out, as their sources take less memory.
std::set<int> junctions_in(const Graph& graph, const backend::Target& target) {
  std::vector<std::set<int>> sources(graph.size());
  std::map<std::set<int>, std::vector<int>> made_from;
  for (int index = 0; index < graph.size(); ++index) {
    const Vertex& vertex = graph[index];
    if (vertex.shape.elements() < target.concurrency || vertex.expanded) continue;
    std::set<int>& own = sources[index];
    if (vertex.keeps_positions() && !vertex.wanted) {
      for (const int input : vertex.inputs) own.insert(sources[input].begin(), sources[input].end());
      if (own.size() < 2 || !vertex.has_several_users) continue;
      made_from[own].push_back(vertex.entry);
    }
    own = {index};
  }
  std::set<int> junctions;
  for (const auto& [values, entries] : made_from)
    if (entries.size() <= values.size()) junctions.insert(entries.begin(), entries.end());
  return junctions;
}

/// Fusion goes from the outputs back, and stores the first values that it finds too costly to repeat. Those
/// may be many cheap functions of a few, which are then better stored themselves (`particle_in_cell`).
Ungrouped with_junctions_stored(const Graph& graph, Ungrouped plain, const backend::Target& target,
                                double budget) {
  constexpr double kLeastGain = 0.9;
  const std::set<int> junctions = junctions_in(graph, target);
  bool stores_others = false;
  for (const Stage& stage : plain.schedule.stages)
    for (const int index : stage.outputs) {
      const Vertex& vertex = plain.schedule.graph[index];
      stores_others |= vertex.keeps_positions() && !vertex.wanted && !junctions.contains(vertex.entry) &&
                       vertex.shape.elements() >= target.concurrency;
    }
  if (!stores_others || junctions.empty()) return plain;
  Ungrouped other = form_tiled_stages(with_entries_wanted(graph, junctions), target, budget);
  const bool is_faster = time_of(other.schedule, target) < kLeastGain * time_of(plain.schedule, target);
  return is_faster ? std::move(other) : std::move(plain);
}

Schedule schedule_as_arranged(const Graph& graph, const backend::Target& target, double budget) {
  Ungrouped plain = form_tiled_stages(graph, target, budget);
  std::optional<Ungrouped> chained;
  if (may_form_chains(plain.schedule, plain.facts, target))
    chained = with_chains(graph, plain, target, budget);
  else if (target.has_teams())
    plain = with_junctions_stored(graph, std::move(plain), target, budget);
  choose_tile_groups(plain.schedule, plain.facts, target);
  // A GPU has groups only where they save much of its memory, which chains must then save too.
  const bool saves_memory = !plain.schedule.tile_groups.empty();
  if (!chained || (saves_memory && stores_temporary(chained->schedule))) return std::move(plain.schedule);
  return std::move(chained->schedule);
}

}  // namespace

Schedule schedule(const Graph& graph, const backend::Target& target, double budget) {
  const Graph arranged = transpose_reused_operands(pair_tables(graph, target), target);
  Schedule first = schedule_as_arranged(arranged, target, budget);
  // A reduction's method was chosen for computing its terms, and may not suit reading them from memory.
  const std::optional<Graph> informed = with_known_layouts(arranged, first);
  return informed ? schedule_as_arranged(*informed, target, budget) : first;
}

}  // namespace fuse::jit
