// Finds the parts of a `backend::Attention` in the pending graph. The scores would be far larger than the
// operands and the result, and storing them takes most of the memory and much of the time.
#include "api/cpp/linear_algebra/attention.h"

#include <bit>
#include <cmath>
#include <optional>

#include "api/cpp/linear_algebra/matrices.h"
#include "backend/attention.h"
#include "graph/recorder.h"

namespace fuse::api {
namespace {

using backend::Attention;
using backend::Attentions;

/// What the weights of a product are made from.
struct Scores {
  NodePtr left, right;  ///< The factors of their own product.
  NodePtr bias, mask;
  int key_axis = 0;
  Attention job{};  ///< With only its scale and its way to mask.
};

// All that look at a node's operation do so under `graph_mutex`.

/// The inputs of a pending `fn`, or else none.
std::span<const NodePtr> operands_of(Fn fn, const NodePtr& node) {
  const auto* const function = std::get_if<Elementwise>(&node->operation());
  const bool matches =
      function != nullptr && function->fn == fn && (fn != Fn::Maths || function->maths == ir::Function::Exp);
  return matches ? node->inputs() : std::span<const NodePtr>();
}

/// What the node repeats along axes of extent 1, as `tile` does, or else itself.
const NodePtr& untiled(const NodePtr& node) {
  const auto* const map = std::get_if<View>(&node->operation());
  return map != nullptr && map->only_repeats(node->inputs()[0]->shape, node->shape) ? node->inputs()[0]
                                                                                    : node;
}

bool is_transpose(const Node& node) {
  const auto* const map = std::get_if<View>(&node.operation());
  View swap;
  std::swap(swap.source[0], swap.source[1]);
  return map != nullptr && *map == swap && node.elements == node.inputs()[0]->elements;
}

std::optional<float> number_in(const NodePtr& node) {
  const auto* const constant = std::get_if<Constant>(&untiled(node)->operation());
  if (constant == nullptr) return std::nullopt;
  return std::bit_cast<float>(static_cast<std::uint32_t>(constant->bits[0]));
}

/// The x in `fn(x, fold(x, axis))`, if that is what the node is. Otherwise null.
NodePtr normalised_by(Fn fn, Fold fold, int axis, const NodePtr& node) {
  const std::span<const NodePtr> operands = operands_of(fn, node);
  if (operands.empty() || operands[0]->shape != node->shape) return nullptr;
  const Node& folded = *untiled(operands[1]);
  const auto* const reduce = std::get_if<Reduce>(&folded.operation());
  const bool matches =
      reduce != nullptr && reduce->fold == fold && reduce->axis == axis && folded.inputs()[0] == operands[0];
  return matches ? operands[0] : nullptr;
}

/// Takes the product and its scale from `node`, unless it is anything more.
bool take_scaled_product(const NodePtr& node, Scores& scores) {
  NodePtr product = node;
  if (const auto factors = operands_of(Fn::Mul, node); !factors.empty()) {
    const int number = number_in(factors[0]) ? 0 : 1;
    product = factors[1 - number];
    scores.job.scale = number_in(factors[number]).value_or(0);
  } else if (const auto quotient = operands_of(Fn::Div, node); !quotient.empty()) {
    product = quotient[0];
    scores.job.scale = 1 / number_in(quotient[1]).value_or(INFINITY);
  } else {
    scores.job.scale = 1;
  }
  const auto* const kind = std::get_if<Product>(&product->operation());
  if (kind == nullptr || kind->has_math_mode || !std::isnormal(scores.job.scale)) return false;
  scores.left = product->inputs()[0];
  scores.right = product->inputs()[1];
  return true;
}

/// \param key_axis The axis of `weights` that the product sums.
std::optional<Scores> find_scores(NodePtr weights, int key_axis) {
  const std::scoped_lock lock(graph_mutex());
  if (is_transpose(*weights)) {
    weights = NodePtr(weights->inputs()[0]);
    key_axis = 1 - key_axis;
  }
  const NodePtr powers = normalised_by(Fn::Div, Fold::Sum, key_axis, weights);
  if (!powers || operands_of(Fn::Maths, powers).empty()) return std::nullopt;
  NodePtr node = normalised_by(Fn::Sub, Fold::Max, key_axis, powers->inputs()[0]);
  if (!node) return std::nullopt;
  Scores scores{.left = {}, .right = {}, .bias = {}, .mask = {}, .key_axis = key_axis};
  if (const auto choice = operands_of(Fn::Select, node); !choice.empty()) {
    scores.job.masks_nonzero = number_in(choice[1]).has_value();
    const std::optional<float> fill = number_in(choice[scores.job.masks_nonzero ? 1 : 2]);
    if (!fill || choice[0]->type != b8) return std::nullopt;
    scores.job.fill = *fill;
    scores.mask = untiled(choice[0]);
    node = NodePtr(choice[scores.job.masks_nonzero ? 2 : 1]);
  }
  if (const auto terms = operands_of(Fn::Add, node); !terms.empty()) {
    const int number = take_scaled_product(terms[0], scores) ? 0 : 1;
    scores.bias = untiled(terms[1 - number]);
    node = NodePtr(terms[number]);
  }
  const bool is_found = take_scaled_product(node, scores) && scores.left->shape[0] == weights->shape[0] &&
                        scores.right->shape[1] == weights->shape[1];
  return is_found ? std::optional(std::move(scores)) : std::nullopt;
}

/// With zeros below each column, up to a whole number of packs.
NodePtr in_packs(const NodePtr& columns) {
  const std::int64_t length =
      (columns->shape[0] + Attention::kPack - 1) / Attention::kPack * Attention::kPack;
  View padded;
  padded.border[0] = Border::Zero;
  return length == columns->shape[0] ? columns : graph::view(columns, columns->shape.with(0, length), padded);
}

template <typename T>
Attention::Batch<T> batch_of(const NodePtr& stored) {
  Attention::Batch<T> batch{data_of<T>(stored)};
  for (int axis = 0; axis < kDim4Rank && stored; ++axis)
    batch.strides[axis] = stored->shape[axis] > 1 ? stored->stored()->strides[axis] : 0;
  return batch;
}

/// The operands are the keys, the queries, the values, the bias and the mask.
void run_attention(Attention job, Routine::Nodes in, const NodePtr& out) {
  constexpr int kAlignment = Attention::kPack * sizeof(float);
  const NodePtr keys = dense_and_aligned(in[0], kAlignment), queries = dense_and_aligned(in[1], kAlignment),
                values = dense_and_aligned(in[2], kAlignment);
  job.key = batch_of<const float>(keys);
  job.query = batch_of<const float>(queries);
  job.value = batch_of<const float>(values);
  job.bias = batch_of<const float>(in[3]);
  job.mask = batch_of<const char>(in[4]);
  job.result = batch_of<float>(out);
  run(*out->device, &Attentions::attend, job);
}

/// \param values With a column for each key.
/// \param shape Of the result, which has a column for each query.
NodePtr attend(const Scores& scores, const NodePtr& values, const Shape& shape) {
  const bool has_keys_down = scores.key_axis == 0;
  const auto with_keys_down = [&](const NodePtr& node) {
    return !node || has_keys_down ? node : transposed(node);
  };
  const NodePtr left = transposed(scores.left);
  const std::array operands{in_packs(has_keys_down ? left : scores.right),
                            in_packs(has_keys_down ? scores.right : left), in_packs(values),
                            with_keys_down(scores.bias), with_keys_down(scores.mask)};
  Attention job = scores.job;
  job.keys = static_cast<int>(values->shape[1]);
  job.queries = static_cast<int>(shape[1]);
  job.depth = static_cast<int>(operands[0]->shape[0]);
  job.width = static_cast<int>(operands[2]->shape[0]);
  job.batch[0] = static_cast<int>(shape[2]);
  job.batch[1] = static_cast<int>(shape[3]);
  job.unit = 1 / static_cast<float>(std::bit_ceil<unsigned>(job.keys));
  Device& device = *values->device;
  const auto* const calls = vendor_calls<Attentions>(device);
  if (calls == nullptr || !calls->takes(workspace_on(device), job)) return nullptr;
  Routine routine{"attention",
                  {{f32, shape.with(0, job.width)}},
                  [job](Routine::Nodes in, Routine::Nodes out) { run_attention(job, in, out[0]); },
                  true,
                  {job.scale, job.fill, job.masks_nonzero ? 1.0 : 0.0}};
  const NodePtr whole = graph::call(device, std::move(routine), operands).front();
  return job.width == shape[0] ? whole : graph::slice(whole, 0, 0, shape[0]);
}

}  // namespace

NodePtr product_with_softmax(const NodePtr& a, const NodePtr& b, const Shape& shape) {
  // Fewer scores stay in a cache. With more keys or queries, counting them in steps could overflow an int.
  constexpr std::int64_t kFewestScores = 1 << 18, kLongestSide = 1 << 30;
  if (a->type != f32 || shape.rank() > kDim4Rank || graph::Recorder::following(std::array{a, b}) != nullptr)
    return nullptr;
  for (const int key_axis : {0, 1}) {
    const NodePtr& weights = key_axis == 0 ? b : a;
    // Values that had a larger batch than the weights would have those computed again for each matrix.
    if (weights->elements < kFewestScores || weights->shape.elements_from(2) != shape.elements_from(2) ||
        std::max(weights->shape[0], weights->shape[1]) > kLongestSide)
      continue;
    const std::optional<Scores> scores = find_scores(weights, key_axis);
    if (!scores) continue;
    if (key_axis == 0) return attend(*scores, a, shape);
    const NodePtr turned = attend(*scores, transposed(b), shape.with(0, shape[1]).with(1, shape[0]));
    return turned ? transposed(turned) : nullptr;
  }
  return nullptr;
}

}  // namespace fuse::api
