#include "transforms/live_values.h"

#include <algorithm>

#include "array/evaluation.h"
#include "runtime/device.h"
#include "transforms/formula.h"

namespace fuse::transforms {
namespace {

/// In depth limits. It leaves room for the function's own evaluations to come first.
constexpr int kLongestChain = 3;

/// A broadcast is worth it only once a loop has compounded it, and one cheap operation on a stored array
/// never.
bool is_worth_storing(const Node& node) {
  const bool is_trivial = node.depth() <= 1 && node.cost <= 1 && !node.shrinks() && !node.is_owed() &&
                          node.bytes_held() <= static_cast<std::uint64_t>(node.elements) * size_of(node.type);
  return node.may_be_stored() && !is_trivial && (!node.is_expanded() || api::may_be_from_loop(node));
}

}  // namespace

NodePtr fitted(NodePtr change, const Term& term) {
  if (is_complex(change->type) && !is_complex(term.type)) change = Formula(change).part(Fn::Real);
  if (change->shape == term.shape) return graph::cast(std::move(change), term.type);
  Axes lacking;
  for (int axis = 0; axis < kMaxRank; ++axis) lacking[axis] = term.shape[axis] == 1;
  change = graph::cast(sum_along(change, lacking), term.type);
  return change->shape == term.shape ? change : graph::broadcast(std::move(change), term.shape);
}

const NodePtr& LiveValues::operator[](int number) const {
  static const NodePtr none;
  return number >= first_ && number - first_ < std::ssize(entries_) ? entries_[number - first_].value : none;
}

void LiveValues::set(int number, NodePtr value, int chain) {
  if (value->stored() == nullptr) {
    unstored_.push_back(number);
    is_too_long_ = is_too_long_ || chain > kLongestChain * value->device->depth_limit;
  }
  Entry& entry = entries_[number - first_];
  entry.chain = value->stored() != nullptr ? 0 : std::max(entry.chain, chain);
  entry.value = std::move(value);
}

void LiveValues::add(const Term& term, NodePtr change, int chain) {
  const int number = term.number;
  if (change->elements <= term.shape.elements() || is_half(change->type))
    return set(number, plus(take(number), fitted(std::move(change), term)), chain);
  if (const auto found = unreduced_.find(number);
      found != unreduced_.end() &&
      (found->second.change->shape != change->shape || found->second.change->type != change->type))
    finish(number);
  Unreduced& sum = unreduced_[number];
  sum = {{.type = term.type, .shape = term.shape, .value = nullptr},
         plus(std::move(sum.change), std::move(change)),
         std::max(sum.chain + 1, chain)};
  is_too_long_ = is_too_long_ || sum.chain > kLongestChain * term.device->depth_limit;
}

void LiveValues::finish(int number) {
  const auto found = unreduced_.extract(number);
  if (!found) return;
  const auto& [term, change, chain] = found.mapped();
  set(number, plus(take(number), fitted(change, term)), chain);
}

void LiveValues::store_if(bool is_due) {
  if (!is_too_long_ && !is_due) return;
  while (!unreduced_.empty()) finish(unreduced_.begin()->first);
  is_too_long_ = false;
  std::ranges::sort(unstored_);
  unstored_.erase(std::ranges::unique(unstored_).begin(), unstored_.end());
  NodeList roots;
  for (const int number : std::exchange(unstored_, {})) {
    Entry& entry = entries_[number - first_];
    entry.chain = 0;
    if (entry.value && entry.value->stored() == nullptr && is_worth_storing(*entry.value))
      roots.push_back(entry.value);
  }
  api::evaluate(roots);
}

}  // namespace fuse::transforms
