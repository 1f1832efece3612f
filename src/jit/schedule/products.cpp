// Times are in microseconds, fitted on an H100 to thirty shapes with extents from 10 to 65,536.
#include "jit/schedule/products.h"

#include <cmath>

namespace fuse::jit {
namespace {

constexpr double kBlocksAtOnce = 132;
constexpr double kStartOfKernel = 0.5, kStartOfBlas = 6.5, kStartOfPass = 2.5;
constexpr double kTermsOfBlas = 25e6, kElementsOfPass = 6e5;  ///< In one microsecond.

struct Rectangle {
  int rows;
  double start, time_per_term;  ///< Of one block.
};
constexpr std::array kRectangles{Rectangle{ir::ProductBlock::kFewestRows, 1.5, 0.0152},
                                 Rectangle{ir::ProductBlock::kMostRows, 2.3, 0.0505}};

/// Nothing unless it is consecutive along one of its axes.
std::optional<BlockProduct::Factor> factor_of(const Graph& graph, const Vertex& product, int number) {
  const int source = product.inputs[number], inner = 1 - number;
  OperandLayout layout = graph.layout_of(product, number);
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (layout.shape[axis] == 1) layout.strides[axis] = 0;
  if (layout.strides[0] != 1 && layout.strides[1] != 1) return std::nullopt;
  const int along = layout.strides[0] == 1 ? 0 : 1;
  bool has_packs =
      graph[source].aligned && layout.offset % ir::kPack == 0 && layout.shape[along] % ir::kPack == 0;
  for (int axis = 0; axis < kMaxRank; ++axis)
    has_packs &= axis == along || layout.strides[axis] % ir::kPack == 0;
  return BlockProduct::Factor{source, layout, along == inner, has_packs};
}

}  // namespace

std::optional<BlockProduct> block_product(const Graph& graph, int index, bool saves_pass,
                                          const backend::Target& target) {
  constexpr double kSlownessWithoutPacks = 1.1;
  const Vertex& vertex = graph[index];
  if (target.max_team != ir::kGpuBlock || !graph.site_of(vertex).is_plain_product || vertex.type != f32)
    return std::nullopt;
  const std::optional<BlockProduct::Factor> a = factor_of(graph, vertex, 0), b = factor_of(graph, vertex, 1);
  if (!a || !b || vertex.shape[0] == 1 || vertex.shape[1] == 1) return std::nullopt;
  const auto terms = static_cast<double>(a->layout.shape[1]),
             elements = static_cast<double>(vertex.shape.elements());
  const double pass = elements / kElementsOfPass;
  double least =
      kStartOfBlas + terms * elements / kTermsOfBlas + (saves_pass ? kStartOfPass + 2 * pass : 0) + pass / 2;
  std::optional<BlockProduct> best;
  for (const Rectangle& rectangle : kRectangles) {
    const BlockProduct product{index, {*a, *b}, ir::ProductBlock(rectangle.rows)};
    const double waves =
        std::ceil(static_cast<double>(product.blocks(vertex.shape).elements()) / kBlocksAtOnce);
    const double steps = std::ceil(terms / product.block.terms) * product.block.terms;
    const double time = kStartOfKernel + waves * (rectangle.start + steps * rectangle.time_per_term) *
                                             (a->has_packs ? 1 : kSlownessWithoutPacks) *
                                             (b->has_packs ? 1 : kSlownessWithoutPacks);
    if (time < least) best = product;
    least = std::min(least, time);
  }
  return best;
}

}  // namespace fuse::jit
