#include "jit/schedule/layouts.h"

#include <algorithm>
#include <map>

#include "jit/schedule/cost_model.h"

namespace fuse::jit {
namespace {

/// Lanes do as well along a longer axis.
constexpr std::int64_t kLongestReducedAxis = 128;
/// Making the copy costs about as much as two reads of the original.
constexpr std::int64_t kFewestReads = 6, kFewestPoints = 32, kFewestTerms = 1 << 15;

/// Whether values of this shape are reduced along a short axis 0, and never needed with lanes along it.
bool has_lanes_across_points(const Graph& graph, const Shape& shape) {
  if (shape[0] == 1 || shape[0] > kLongestReducedAxis || shape.elements() < kFewestTerms) return false;
  bool is_reduced = false;
  for (int index = 0; index < graph.size(); ++index) {
    const Vertex& vertex = graph[index];
    if (vertex.wanted && vertex.shape == shape) return false;
    const auto* const reduce = vertex.as<Reduce>();
    if (reduce == nullptr || graph[vertex.inputs[0]].shape != shape) continue;
    if (reduce->axis > 1) return false;
    is_reduced |= reduce->axis == 0;
  }
  return is_reduced;
}

/// Lanes go along axis 1 of a small matrix that meets many vectors. A CPU's may also go along later axes.
bool repays_copy(const Shape& operand, const Shape& terms, const backend::Target& target) {
  constexpr std::int64_t kFewestReadsOfMatrix = 64;
  const std::int64_t reads = terms.elements() / operand.elements();
  if (operand[0] > kMaxUnrolledExtent && operand[1] > 1 && reads >= kFewestReadsOfMatrix &&
      terms.elements() >= target.concurrency)
    return true;
  return !target.has_teams() && operand.elements() >= kFewestPoints * operand[0] && reads >= kFewestReads;
}

Vertex transposed_copy(const Graph& graph, int input) {
  const Shape& shape = graph[input].shape;
  Vertex copy{Elementwise{Fn::Cast}, graph[input].type, shape, {input}};
  copy.wanted = true;
  copy.strides = shape.strides_with_slowest(0);
  return copy;
}

}  // namespace

Graph transpose_reused_operands(const Graph& graph, const backend::Target& target) {
  Graph result = graph.emptied();
  std::vector<int> moved;
  std::map<int, int> copies;
  for (int index = 0; index < graph.size(); ++index) {
    Vertex vertex = graph[index];
    for (int& input : vertex.inputs) {
      if (input == Vertex::kNone) continue;
      const Vertex& operand = graph[input];
      input = moved[input];
      if (vertex.as<Elementwise>() == nullptr || operand.expanded || operand.shape[0] != vertex.shape[0] ||
          !repays_copy(operand.shape, vertex.shape, target) || !has_lanes_across_points(graph, vertex.shape))
        continue;
      const auto [copy, is_new] = copies.try_emplace(input);
      if (is_new) copy->second = result.add(transposed_copy(result, input));
      input = copy->second;
    }
    moved.push_back(result.add(std::move(vertex)));
  }
  return result;
}

}  // namespace fuse::jit
