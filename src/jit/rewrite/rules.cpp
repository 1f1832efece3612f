#include "jit/rewrite/rules.h"

#include <algorithm>
#include <set>

#include "graph/compose.h"

namespace fuse::jit {
namespace {

/// Changes a vertex that is about to be added to `graph`, where its inputs are already. It may add more
/// inputs.
using Rule = void(Graph& graph, Vertex& vertex);

int add_cast(Graph& graph, int input, af_dtype type) {
  return graph.add(
      {.operation = Elementwise{Fn::Cast}, .type = type, .shape = graph[input].shape, .inputs = {input}});
}

int add_copy(Graph& graph, int input) { return add_cast(graph, input, graph[input].type); }

int add_view(Graph& graph, int input, const Shape& shape, View map) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (shape[axis] == 1) map.source[axis] = static_cast<std::int8_t>(axis);
  return graph.add({.operation = map, .type = graph[input].type, .shape = shape, .inputs = {input}});
}

/// BLAS pays for its call, and for storing its operands and its result, only if it uses each element many
/// times. A single small matrix is not worth a kernel of its own.
bool is_better_fused(const Shape& result, std::int64_t terms) {
  constexpr std::int64_t kMostTerms = 16, kMostUses = 64, kFewestMatrices = 16, kFewestElements = 1024;
  constexpr std::int64_t kFewTerms = 2;
  if (terms > kMostTerms) return false;
  // A thin product moves as much memory as it does arithmetic, so fusing it with its neighbours gains more.
  const bool is_thin = std::max(result[0], result[1]) >= kFewestElements;
  const std::int64_t most_uses = is_thin ? kMostTerms * kMostTerms : kMostUses;
  return (terms <= kFewTerms || terms * std::min(result[0], result[1]) <= most_uses) &&
         (result.elements_from(2) >= kFewestMatrices || result.elements() >= kFewestElements);
}

/// Whether storing the product would take longer than computing its few terms where they are used. Lanes lie
/// down the columns of its first factor, and would read a transposed one far apart.
bool is_cheaper_than_storing(const Graph& graph, const Vertex& product) {
  constexpr std::int64_t kMostBytes = 64, kMostBytesApart = 16, kShortestSide = 64, kFewestElements = 1 << 18;
  const Vertex& first = graph[product.inputs[0]];
  const Shape& shape = product.shape;
  return !product.wanted && !is_complex(product.type) && std::min(shape[0], shape[1]) >= kShortestSide &&
         shape[0] * shape[1] >= kFewestElements &&
         first.shape[1] * size_of(at_least_single(product.type)) <=
             (first.as<View>() != nullptr ? kMostBytesApart : kMostBytes);
}

/// Whether the product is of large matrices and one vector for each. BLAS would only read each element once
/// too, and could take in none of the work before or after that.
bool is_one_pass(const Graph& graph, const Vertex& product) {
  constexpr std::int64_t kFewestElements = 1 << 16;
  if (product.shape[0] > 1 && product.shape[1] > 1) return false;
  const Vertex& matrix = graph[product.inputs[product.shape[0] > 1 ? 0 : 1]];
  return !is_complex(matrix.type) && !matrix.shape.is_vector() &&
         matrix.shape.elements() >= kFewestElements &&
         matrix.shape.elements_from(2) == product.shape.elements_from(2);
}

/// A product of small or thin matrices becomes a sum of elementwise products. Any other becomes a call.
void expand_product(Graph& graph, Vertex& vertex) {
  if (vertex.as<Product>() == nullptr) return;
  const std::int64_t terms = graph[vertex.inputs[0]].shape[1];
  const int inner = std::max(vertex.shape.rank(), kDim4Rank);
  if (inner == kMaxRank || (!is_better_fused(vertex.shape, terms) &&
                            !is_cheaper_than_storing(graph, vertex) && !is_one_pass(graph, vertex))) {
    vertex.operation = Call{};
    return;
  }
  const af_dtype type = at_least_single(vertex.type);
  const auto factor = [&](int input, int inner_axis) {
    if (graph[input].type != type) input = add_cast(graph, input, type);
    View map;
    map.source[inner] = static_cast<std::int8_t>(inner_axis);
    return add_view(graph, input, graph[input].shape.with(inner_axis, 1).with(inner, terms), map);
  };
  const int a = factor(vertex.inputs[0], 1), b = factor(vertex.inputs[1], 0);
  const int products = graph.add({Elementwise{Fn::Mul}, type, vertex.shape.with(inner, terms), {a, b}});
  vertex.operation = Reduce{Fold::Sum, inner};
  vertex.inputs = {products};
  if (type == vertex.type) return;
  vertex.inputs = {graph.add({vertex.operation, type, vertex.shape, {products}})};
  vertex.operation = Elementwise{Fn::Cast};
}

bool is_broadcast(const Graph& graph, const Vertex& vertex) {
  const auto* const map = vertex.as<View>();
  return map != nullptr && map->only_repeats(graph[vertex.inputs[0]].shape, vertex.shape);
}

/// A function of tiled arrays reads the originals. It is computed once for each distinct element, and tiled
/// afterwards if need be.
void compute_before_broadcasting(Graph& graph, Vertex& vertex) {
  if (vertex.as<Elementwise>() == nullptr) return;
  std::vector<int> inputs = vertex.inputs;
  Shape distinct;
  for (int& input : inputs) {
    if (is_broadcast(graph, graph[input])) input = graph[input].inputs[0];
    for (int axis = 0; axis < kMaxRank; ++axis)
      distinct[axis] = std::max(distinct[axis], graph[input].shape[axis]);
  }
  if (distinct == vertex.shape) {
    vertex.inputs = std::move(inputs);
    return;
  }
  View repeat;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (distinct[axis] != vertex.shape[axis]) repeat.step[axis] = 0;
  const auto is_far_smaller = [&](int input) {
    return graph[input].expanded || 4 * graph[input].shape.elements() < distinct.elements();
  };
  Vertex once{vertex.operation, vertex.type, distinct, std::move(inputs)};
  once.expanded = std::ranges::all_of(once.inputs, is_far_smaller);
  vertex.inputs = {graph.add(std::move(once))};
  vertex.operation = repeat;
}

/// Whether the vertex holds each element of its input once, with the axes in any order.
bool is_permutation(const Graph& graph, const Vertex& vertex) {
  const auto* const map = vertex.as<View>();
  if (map == nullptr || map->has_border() || map->step != View().step || map->offset != View().offset)
    return false;
  const Shape& source = graph[vertex.inputs[0]].shape;
  Axes seen;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (vertex.shape[axis] == 1) continue;
    if (seen[map->source[axis]] || source[map->source[axis]] != vertex.shape[axis]) return false;
    seen.set(map->source[axis]);
  }
  return source.elements() == vertex.shape.elements();
}

/// A large array is reduced in the order of its memory, and only the results are permuted.
void reduce_before_permuting(Graph& graph, Vertex& vertex) {
  constexpr std::int64_t kFewestTerms = 1 << 18, kShortestAxis = 4;
  const auto* const reduce = vertex.as<Reduce>();
  if (reduce == nullptr || vertex.inputs.size() > 1) return;
  const Vertex permuted = graph[vertex.inputs[0]];
  if (!is_permutation(graph, permuted) || permuted.wanted || permuted.expanded ||
      permuted.shape.elements() < kFewestTerms || permuted.shape[reduce->axis] < kShortestAxis)
    return;
  const View map = *permuted.as<View>();
  std::vector<int> kept;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (vertex.shape[axis] > 1) kept.push_back(map.source[axis]);
  if (std::ranges::is_sorted(kept)) return;
  const int source = permuted.inputs[0], axis = map.source[reduce->axis];
  Vertex reduced{Reduce{reduce->fold, axis}, vertex.type, graph[source].shape.with(axis, 1), {source}};
  reduced.wanted = true;
  vertex.inputs = {add_view(graph, graph.add(std::move(reduced)), vertex.shape, map)};
  vertex.operation = Elementwise{Fn::Cast};
}

/// Whether all that the vertex is made from treats the axes `low` and `high` as one longer axis.
bool runs_on(const Graph& graph, int index, int low, int high) {
  const Shape& whole = graph[index].shape;
  std::set<int> seen{index};
  for (std::vector<int> waiting{index}; !waiting.empty();) {
    const Vertex& vertex = graph[waiting.back()];
    waiting.pop_back();
    if (vertex.shape[low] == 1 && vertex.shape[high] == 1) continue;
    if (vertex.shape[low] != whole[low] || vertex.shape[high] != whole[high]) return false;
    if (vertex.wanted || vertex.inputs.empty() || vertex.as<Call>() != nullptr) {
      if (vertex.strides[high] != vertex.strides[low] * whole[low]) return false;
      continue;
    }
    if (vertex.as<Elementwise>() == nullptr && vertex.as<Reduce>() == nullptr && !is_broadcast(graph, vertex))
      return false;
    for (const int input : vertex.operands())
      if (seen.insert(input).second) waiting.push_back(input);
  }
  return true;
}

/// `sum(sum(x, 0), 1)` becomes one reduction of long rows, as short ones spend their time on starting and
/// ending.
void merge_reductions(Graph& graph, Vertex& vertex) {
  constexpr std::int64_t kFewestTerms = 1 << 18, kLongRow = 512;
  const auto* const outer = vertex.as<Reduce>();
  if (outer == nullptr || vertex.inputs.size() > 1) return;
  const Vertex& partial = graph[vertex.inputs[0]];
  const auto* const inner = partial.as<Reduce>();
  if (inner == nullptr || inner->fold != outer->fold || partial.wanted || partial.has_several_users) return;
  const int terms = partial.inputs[0], low = std::min(inner->axis, outer->axis),
            high = std::max(inner->axis, outer->axis);
  const Shape& shape = graph[terms].shape;
  const Shape merged = shape.with(low, shape[low] * shape[high]).with(high, 1);
  if (shape.elements() < kFewestTerms || low != shape.first_axis() || shape[low] >= kLongRow ||
      shape.with(low, 1).first_axis() != high || !runs_on(graph, terms, low, high))
    return;
  vertex.operation = Reduce{outer->fold, low};
  vertex.inputs = {graph.add({Reshape{}, vertex.type, merged, {terms}})};
}

/// The shape of an update's part, once `spread_part` has hidden it behind a view.
const Shape& box_of(const Graph& graph, const Vertex& update) {
  return graph[graph[update.inputs[1]].inputs[0]].shape;
}

/// Reads an update's part through a view of the whole shape, so that both inputs are read at one position.
void spread_part(Graph& graph, Vertex& vertex) {
  const auto* const update = vertex.as<Update>();
  if (update == nullptr) return;
  View map;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    map.offset[axis] = -update->offset[axis];
    if (graph[vertex.inputs[1]].shape[axis] != vertex.shape[axis]) map.border[axis] = Border::Zero;
  }
  vertex.inputs[1] = add_view(graph, vertex.inputs[1], vertex.shape, map);
}

/// Where a chain of updates replaces every slice along one axis, nothing is left of the array that it started
/// from, so the chain starts from zeros instead.
void drop_replaced_base(Graph& graph, Vertex& vertex) {
  constexpr std::int64_t kMostSlices = 64;
  if (vertex.as<Update>() == nullptr) return;
  int axis = 0;
  while (box_of(graph, vertex)[axis] == vertex.shape[axis]) ++axis;
  if (vertex.shape[axis] > kMostSlices) return;
  std::vector<bool> replaced(vertex.shape[axis]);
  std::vector<Vertex> chain{vertex};
  for (;; chain.push_back(graph[chain.back().inputs[0]])) {
    const Vertex& link = chain.back();
    if (link.as<Update>() == nullptr || box_of(graph, link).with(axis, 1) != vertex.shape.with(axis, 1))
      return;
    std::fill_n(replaced.begin() + link.as<Update>()->offset[axis], box_of(graph, link)[axis], true);
    if (std::ranges::count(replaced, false) == 0) break;
  }
  int base = graph.add({Constant{}, vertex.type, vertex.shape});
  for (; chain.size() > 1; chain.pop_back())
    base = graph.add({chain.back().operation, vertex.type, vertex.shape, {base, chain.back().inputs[1]}});
  vertex.inputs[0] = base;
}

/// What is overwritten is copied first, unless nobody else needs it.
void copy_before_overwriting(Graph& graph, Vertex& vertex) {
  if (!overwrites_input(vertex.operation)) return;
  if (!graph.is_spare(vertex.inputs[0])) vertex.inputs[0] = add_copy(graph, vertex.inputs[0]);
  vertex.aligned = graph[vertex.inputs[0]].aligned;
}

/// A value as strides into the memory of `source`.
struct InMemory {
  int source;
  OperandLayout layout;
};

/// Looks through the vertices that only rename elements, unless that would store more than is read.
InMemory find_in_memory(const Graph& graph, int operand) {
  std::vector<int> renamings;
  int source = operand;
  const auto renames = [](const Vertex& vertex) {
    if (const auto* map = vertex.as<View>()) return !map->has_border() && std::ranges::min(map->step) >= 0;
    if (const auto* function = vertex.as<Elementwise>()) return function->fn == Fn::Conjugate;
    return vertex.as<Alias>() != nullptr || vertex.as<Reshape>() != nullptr;
  };
  for (; renames(graph[source]) && !graph[source].wanted; source = graph[source].inputs[0])
    renamings.push_back(source);

  const auto whole = [&](int index) {
    return InMemory{index, {graph[index].shape, 0, graph[index].strides}};
  };
  InMemory found = whole(source);
  for (; !renamings.empty(); renamings.pop_back()) {
    const Vertex& vertex = graph[renamings.back()];
    auto& [shape, offset, strides, conjugated] = found.layout;
    if (const auto* map = vertex.as<View>()) {
      const Stored part = graph::layout_of({nullptr, offset, strides}, vertex.shape, *map);
      offset = part.offset;
      strides = part.strides;
    } else if (vertex.as<Reshape>() != nullptr) {
      const std::optional<PerAxis> kept = graph::reshaped_strides(strides, shape, vertex.shape);
      // Copying in the input's own shape takes no division for each element. One that is stored with gaps
      // would not be copied at all.
      if (!kept)
        found = whole(graph[vertex.inputs[0]].as<Stored>() != nullptr ? renamings.back() : vertex.inputs[0]);
      strides = kept.value_or(vertex.shape.dense_strides());
    }
    conjugated ^= vertex.as<Elementwise>() != nullptr;
    shape = vertex.shape;
    const Vertex& held = graph[found.source];
    const bool is_in_memory = held.as<Stored>() != nullptr || held.as<Call>() != nullptr || held.wanted;
    if (!is_in_memory && shape.elements() < held.shape.elements()) found = whole(renamings.back());
  }
  return found;
}

/// A call reads an operand where it lies if it can. It gets a copy of one that it overwrites, or whose layout
/// it cannot take.
void place_operands(Graph& graph, Vertex& vertex) {
  if (vertex.as<Call>() == nullptr) return;
  if (vertex.as<Call>()->result > 0) {
    vertex.inputs = graph[graph.size() - 1].inputs;
    return;
  }
  CallSite& site = graph.site_of(vertex);
  for (int number = 0; number < std::ssize(vertex.inputs); ++number) {
    int& input = vertex.inputs[number];
    if (input == Vertex::kNone) continue;
    const auto [source, layout] = find_in_memory(graph, input);
    const bool is_dense = layout.strides == layout.shape.dense_strides() && !layout.conjugated;
    if (std::ranges::count(site.starts_as, number) > 0 || (!is_dense && !site.takes_strides)) {
      input = add_copy(graph, input);
      continue;
    }
    if (source != input) site.layouts[number] = layout;
    input = source;
  }
}

/// A product with few results and many terms would keep only a few of a GPU's blocks busy. It becomes a batch
/// of products of parts of the terms, and their sum (`training_step`).
void split_terms(Graph& graph, Vertex& vertex) {
  constexpr std::int64_t kParts = 8, kFewestTerms = 512, kMostTerms = 2048, kMostBlocks = 16;
  if (vertex.as<Call>() == nullptr || !graph.site_of(vertex).is_plain_product ||
      !graph.target().has_teams() || vertex.type != f32 || !graph.site_of(vertex).has_users ||
      vertex.shape.rank() > 2)
    return;
  const std::int64_t terms = graph[vertex.inputs[0]].shape[1];
  const ir::ProductBlock block(ir::ProductBlock::kFewestRows);
  const std::int64_t blocks =
      ((vertex.shape[0] - 1) / block.rows + 1) * ((vertex.shape[1] - 1) / block.columns + 1);
  if (terms < kFewestTerms || terms > kMostTerms || terms % kParts != 0 || blocks > kMostBlocks) return;
  const auto in_parts = [&](int input, int inner_axis) {
    View map;
    map.source[2] = static_cast<std::int8_t>(inner_axis);
    map.step[2] = terms / kParts;
    return add_view(graph, input, graph[input].shape.with(inner_axis, terms / kParts).with(2, kParts), map);
  };
  Vertex parts{Call{},
               f32,
               vertex.shape.with(2, kParts),
               {in_parts(vertex.inputs[0], 1), in_parts(vertex.inputs[1], 0)}};
  // It takes over the call, which is found by its entry.
  parts.entry = vertex.entry;
  place_operands(graph, parts);
  CallSite& site = graph.site_of(vertex);
  parts.entry = Vertex::kNone;
  vertex.inputs = {graph.add(std::move(parts))};
  site.result_entries = {graph[vertex.inputs[0]].entry};
  site.is_named = false;
  vertex.operation = Reduce{Fold::Sum, 2};
  // Its readers would otherwise each count the sum as their own work.
  vertex.wanted = true;
}

constexpr std::array kRules{
    compute_before_broadcasting, reduce_before_permuting, merge_reductions, expand_product, spread_part,
    drop_replaced_base,          copy_before_overwriting, split_terms,      place_operands};

}  // namespace

Graph rewrite(const Graph& graph) {
  Graph result = graph.emptied();
  std::vector<int> moved(graph.size());
  for (int index = 0; index < graph.size(); ++index) {
    Vertex vertex = graph[index];
    for (int& input : vertex.inputs)
      if (input != Vertex::kNone) input = moved[input];
    for (Rule* const rule : kRules) rule(result, vertex);
    moved[index] = result.add(std::move(vertex));
  }
  return result;
}

}  // namespace fuse::jit
