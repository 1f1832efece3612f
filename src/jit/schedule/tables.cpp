#include "jit/schedule/tables.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace fuse::jit {
namespace {

/// The vertex that has the same elements in the same order, perhaps in another shape or type.
int origin_of(const Graph& graph, int index, bool may_convert) {
  for (;; index = graph[index].inputs[0]) {
    const Vertex& vertex = graph[index];
    const auto* const function = vertex.as<Elementwise>();
    const bool converts =
        (function != nullptr && function->fn == Fn::Cast) || vertex.as<CheckIndex>() != nullptr;
    if (vertex.as<Reshape>() == nullptr && vertex.as<Alias>() == nullptr && !(converts && may_convert))
      return index;
  }
}

/// For each vertex, the most gathers on any path to it. One of equal depth cannot be made from its lookups.
std::vector<int> depths_in_gathers(const Graph& graph) {
  std::vector<int> depths(graph.size());
  for (int index = 0; index < graph.size(); ++index) {
    for (const int input : graph[index].inputs)
      if (input != Vertex::kNone) depths[index] = std::max(depths[index], depths[input]);
    if (graph[index].as<Gather>() != nullptr) ++depths[index];
  }
  return depths;
}

/// The gathers from two tables. A table is named by its origin.
struct Pair {
  std::array<int, 2> tables;
  std::array<std::vector<int>, 2> gathers{};
  std::int64_t lookups = 0;
};

std::vector<Pair> find_pairs(const Graph& graph, const std::vector<int>& depths,
                             const backend::Target& target) {
  // A smaller table stays in the nearest cache, and copying one costs as much as a few lookups of each
  // element.
  constexpr std::int64_t kFewestElements = 1 << 13, kFewestLookups = 8;
  std::map<std::tuple<int, std::int64_t, int>, int> unpaired;
  std::map<std::array<int, 2>, Pair> found;
  for (int index = 0; index < graph.size(); ++index) {
    const Vertex& vertex = graph[index];
    if (vertex.as<Gather>() == nullptr || vertex.type != f32) continue;
    const Shape& shape = graph[vertex.inputs[0]].shape;
    if (shape[vertex.as<Gather>()->axis] != shape.elements() || shape.elements() < kFewestElements) continue;
    const auto [other, is_new] = unpaired.try_emplace(
        {origin_of(graph, vertex.inputs[1], true), shape.elements(), depths[index]}, index);
    const std::array gathers{other->second, index};
    const std::array tables{origin_of(graph, graph[gathers[0]].inputs[0], false),
                            origin_of(graph, vertex.inputs[0], false)};
    if (tables[0] == tables[1] || graph[tables[0]].shape != graph[tables[1]].shape) continue;
    unpaired.erase(other);
    Pair& pair = found.try_emplace(tables, Pair{tables}).first->second;
    for (int side = 0; side < 2; ++side) pair.gathers[side].push_back(gathers[side]);
    pair.lookups += vertex.shape.elements();
  }
  std::vector<Pair> pairs;
  for (auto& [tables, pair] : found)
    if (pair.lookups >= std::max(kFewestLookups * graph[tables[0]].shape.elements(), target.concurrency))
      pairs.push_back(std::move(pair));
  return pairs;
}

/// As u64, so that one load takes both.
int add_table_of_pairs(Graph& graph, int first, int second) {
  const Shape shape = graph[first].shape;
  Vertex table{Elementwise{Fn::Bitcast},
               u64,
               shape,
               {graph.add({Elementwise{Fn::MakeComplex}, c32, shape, {first, second}})}};
  table.wanted = true;
  return graph.add(std::move(table));
}

void read_from_pairs(Graph& graph, Vertex& gather, int table, int side) {
  const int column = graph.add({Reshape{}, u64, graph[gather.inputs[0]].shape, {table}});
  const int both = graph.add({gather.operation, u64, gather.shape, {column, gather.inputs[1]}});
  gather.inputs = {graph.add({Elementwise{Fn::Bitcast}, c32, gather.shape, {both}})};
  gather.operation = Elementwise{side == 0 ? Fn::Real : Fn::Imag};
}

}  // namespace

Graph pair_tables(const Graph& graph, const backend::Target& target) {
  const std::vector<int> depths = depths_in_gathers(graph);
  const std::vector<Pair> pairs = find_pairs(graph, depths, target);
  if (pairs.empty()) return graph;
  std::map<int, std::pair<const Pair*, int>> sides;
  for (const Pair& pair : pairs)
    for (int side = 0; side < 2; ++side)
      for (const int gather : pair.gathers[side]) sides[gather] = {&pair, side};

  // In this order, both tables come before the first lookup of either.
  std::vector<int> order(graph.size()), moved(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int index) { return std::pair(depths[index], index); });
  Graph result = graph.emptied();
  std::map<const Pair*, int> tables;
  for (const int index : order) {
    Vertex vertex = graph[index];
    for (int& input : vertex.inputs)
      if (input != Vertex::kNone) input = moved[input];
    if (const auto paired = sides.find(index); paired != sides.end()) {
      const auto [pair, side] = paired->second;
      const auto [table, is_new] = tables.try_emplace(pair);
      if (is_new) table->second = add_table_of_pairs(result, moved[pair->tables[0]], moved[pair->tables[1]]);
      read_from_pairs(result, vertex, table->second, side);
    }
    moved[index] = result.add(std::move(vertex));
  }
  return result;
}

}  // namespace fuse::jit
