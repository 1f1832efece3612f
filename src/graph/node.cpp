#include "graph/node.h"

#include <algorithm>

#include "backend/support.h"
#include "graph/routine.h"
#include "runtime/buffer.h"

namespace fuse {

namespace {

/// A shared input counts once for each path to it, so the sum could otherwise overflow.
constexpr std::uint64_t kMostBytesCounted = std::uint64_t{1} << 56;
/// Watching a node costs more than holding on to so few elements.
constexpr std::int64_t kFewSourceElements = 256;

}  // namespace

std::mutex& graph_mutex() {
  struct GraphMutex : std::mutex {};
  return immortal<GraphMutex>();
}

void Node::derive_traits() {
  const bool reduces = std::holds_alternative<Reduce>(operation_);
  const bool calls = call_of(operation_) != nullptr, fills_memory = calls || overwrites_input(operation_);
  const bool is_owed = reduces || calls || std::holds_alternative<Scatter>(operation_) ||
                       std::holds_alternative<Random>(operation_);
  updates_ = std::holds_alternative<Update>(operation_);
  was_pending_ = !std::holds_alternative<Stored>(operation_);
  // These stay in registers until the end, which members would not (`small_steps`).
  bool linear = !reduces && !updates_ && !std::holds_alternative<View>(operation_) &&
                !std::holds_alternative<Gather>(operation_);
  if (!was_pending_) linear = std::get<Stored>(operation_).strides == shape.dense_strides();
  unsigned traits = (is_owed ? +kOwed : 0) | (std::holds_alternative<Parameter>(operation_) ? +kSymbolic : 0);
  if (reduces || fills_memory || updates_ || std::holds_alternative<Gather>(operation_)) traits |= kIrregular;
  if (std::holds_alternative<View>(operation_)) traits |= kViews;
  if (const auto* const draw = std::get_if<Random>(&operation_))
    traits |= draw->is_per_call ? +kAwaitsCall : 0;
  if (const auto* const storage = std::get_if<Stored>(&operation_); storage != nullptr && storage->buffer)
    traits |= storage->buffer->is_placeholder ? +kAwaitsCall : 0;
  std::int64_t source = is_owed || fills_memory || std::holds_alternative<Iota>(operation_) ? elements : 1;
  std::int64_t largest = aliased != nullptr ? static_cast<std::int64_t>(aliased->bytes) / size_of(type) : 0;
  std::uint64_t held = 0;
  int depth = 0, count = 0;
  for (; count < kMaxInputs && inputs_[count]; ++count) {
    const Node& input = *inputs_[count];
    linear &= input.elements == 1 || (input.elements == elements && input.is_linear());
    largest = std::max(largest, input.elements);
    if (const Stored* const storage = input.stored()) {
      source = std::max(source, input.elements);
      held += input.elements * size_of(input.type);
      traits |= (storage->buffer->is_lent() ? +kReadsLent : 0) | (input.traits_ & kAwaitsCall);
      depth = std::max(depth, 1);
      continue;
    }
    source = std::max(source, input.source_elements_);
    largest = std::max(largest, input.largest_source_);
    held += input.bytes_held_;
    const bool is_fold_function = reduces && count == kMaxInputs - 1;
    traits |= input.traits_ & (is_fold_function ? ~unsigned{kSymbolic} : ~0U);
    depth = std::max(depth, input.depth_.load(std::memory_order_relaxed) + 1);
  }
  input_count_ = count;
  depth_.store(depth, std::memory_order_relaxed);
  linear_ = linear || fills_memory;
  source_elements_ = std::min(source, elements);
  largest_source_ = largest;
  bytes_held_ = std::min(held, kMostBytesCounted);
  traits_ = is_expanded() ? traits & ~unsigned{kOwed} : traits;
  shrinks_ = largest >= std::max(2 * elements, kFewSourceElements);
  counts_handles_ = reduces || (traits_ & kOwed) != 0 || shrinks_ || elements >= kLarge;
}

void Node::measure() {
  int deepest = -1;
  for (const NodePtr& input : inputs()) deepest = std::max(deepest, input->depth());
  depth_.store(deepest + 1, std::memory_order_relaxed);
}

void Call::describe(const Description& to) const {
  to.key(result, routine->takes_strides, routine->results.size());
  for (const auto& [type, shape, starts_as] : routine->results) {
    to.key(type, starts_as.value_or(-1), shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) to.key(shape[axis]);
  }
}

bool Node::owns_its_memory() const {
  const Stored* const storage = stored();
  return storage != nullptr && storage->buffer.use_count() == 1 && !storage->buffer->is_read_only &&
         is_linear();
}

bool Node::is_lent() const {
  const Stored* const storage = stored();
  return storage != nullptr && storage->buffer && storage->buffer->is_lent();
}

Inputs Node::settle(Stored storage) {
  operation_ = std::move(storage);
  input_count_ = 0;
  is_stored_.store(true, std::memory_order_release);
  return std::move(inputs_);
}

}  // namespace fuse
