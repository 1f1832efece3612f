#include "array/policy.h"

#include <af/array.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "array/evaluation.h"
#include "backend/per_thread.h"
#include "backend/support.h"
#include "graph/compose.h"
#include "runtime/device.h"

namespace fuse::api {
namespace {

/// With no assignment to cut at, a graph may grow to this many times the depth limit.
constexpr int kHardLimitFactor = 4;
constexpr int kSmallStencilFactor = 3;
/// The cost of the maths functions and random numbers that a loop may leave pending. They are most of a
/// kernel's code, and this many take about as long to compile as an empty kernel.
constexpr int kMostPendingMaths = 256;

/// An array that has had no more assignments than this may be a temporary of one step.
constexpr std::int64_t kMostAssignmentsInAStep = 2;

/// Pending work may hold this many times the memory of its results.
constexpr std::uint64_t kMostPinned = 2;
constexpr std::uint64_t kLeastReviewedBytes = 1 << 20;
/// Looking at one node takes as long as filling so many bytes.
constexpr std::uint64_t kBytesPerReviewedNode = 4096;

struct ThreadState {
  bool manual_eval = false;
  bool is_working = false;             ///< Within `retry_with_more_memory`, as every routine is.
  bool has_several_variables = false;  ///< Of the loop that was cut last.
  int pending_maths = 0;       ///< At least the cost of what is pending, unless it is within a composition.
  std::int64_t low_water = 0;  ///< The least `Buffer::bytes_gained` since the last review of memory.
  std::int64_t review_gap = kLeastReviewedBytes;         ///< How much more than that calls for the next.
  std::int64_t variable_elements = Shape::kMaxElements;  ///< Of the latest array that a loop has assigned to.
  std::vector<NodePtr>* timed = nullptr;
};
[[gnu::tls_model("initial-exec")]] thread_local ThreadState state;

/// Pending nodes that may have to run though nobody asks for them by name.
struct Watched : std::vector<std::weak_ptr<Node>> {};

bool is_variable(const Node& node) { return node.assigned() == Node::Assigned::Now; }

/// Whether an array holds a large pending value that was once assigned, as a loop's variable is, or the copy
/// of it that a function returns.
bool is_large_loop_state(const Node& node) {
  return node.elements >= Node::kLarge && node.stored() == nullptr &&
         node.assigned() != Node::Assigned::Never && node.has_handles() && node.may_be_stored() &&
         !node.is_expanded();
}

bool needs_watching(const Node& node) {
  if (node.stored() != nullptr) return false;
  return node.aliased != nullptr || is_variable(node) || is_large_loop_state(node) ||
         (node.has_handles() && (node.is_owed() || node.shrinks()));
}

void forget_settled(Watched& watched) {
  std::erase_if(watched, [](const std::weak_ptr<Node>& weak) {
    const NodePtr held = weak.lock();
    return !held || !needs_watching(*held);
  });
}

void watch(const NodePtr& node) {
  auto& watched = per_thread<Watched>();
  if (watched.size() == watched.capacity()) {
    forget_settled(watched);
    watched.reserve(std::max<std::size_t>(2 * watched.size(), 16));
  }
  watched.push_back(node);
}

/// In the order in which they were made, so that each turn of a loop asks for the same plan.
template <typename Predicate>
std::vector<NodePtr> find_watched(Predicate matches) {
  auto& watched = per_thread<Watched>();
  forget_settled(watched);
  std::vector<NodePtr> found;
  std::unordered_set<const Node*> seen;
  for (const std::weak_ptr<Node>& weak : watched)
    if (NodePtr node = weak.lock(); node && matches(*node) && seen.insert(node.get()).second)
      found.push_back(std::move(node));
  return found;
}

/// Each of `roots` and of the nodes behind them once, inputs first. It neither takes nor passes those that
/// are `known`. Only under `graph_mutex`.
std::vector<const NodePtr*> nodes_behind(std::span<const NodePtr> roots,
                                         std::span<const NodePtr> known = {}) {
  constexpr std::size_t kUsualNodes = 32;
  // `Node::place` counts the inputs that have been followed.
  std::vector<const NodePtr*> found, path;
  const auto follow = [&](const NodePtr& node) {
    if (node->place >= 0) return;
    path.push_back(&node);
    node->place = 0;
  };
  found.reserve(kUsualNodes);
  path.reserve(kUsualNodes);
  for (const NodePtr& node : known) node->place = 0;
  for (const NodePtr& root : roots)
    for (follow(root); !path.empty();) {
      Node& node = **path.back();
      if (node.place < std::ssize(node.inputs())) {
        follow(node.inputs()[node.place++]);
      } else {
        found.push_back(path.back());
        path.pop_back();
      }
    }
  for (const NodePtr* const node : found) (*node)->place = -1;
  for (const NodePtr& node : known) node->place = -1;
  return found;
}

/// The arrays on `device` that were last assigned a value worth storing. A broadcast is that only once a loop
/// has compounded it.
std::vector<NodePtr> loop_state(const Device& device) {
  return find_watched([&](const Node& node) {
    const bool is_trivial = node.depth() <= 1 && node.cost == 0;
    return is_variable(node) && node.device == &device && node.may_be_stored() && !is_trivial &&
           (!node.is_expanded() || may_be_from_loop(node));
  });
}

/// Whether `node` is far larger than the state of a loop, as pairs are beside their particles
/// (`molecular_dynamics`).
bool dwarfs_loop_state(const Node& node) {
  constexpr std::int64_t kFewestElements = 1 << 16, kFactor = 4;
  return node.elements >= kFewestElements && node.elements / kFactor >= state.variable_elements;
}

bool reduces_large_arrays(const NodePtr& node) {
  return node->is_owed() && node->shrinks() && node->largest_source() >= Node::kLarge &&
         node->may_be_stored();
}

/// Those of `others` that `asked` does not need, but shares work with: a large value that takes several
/// operations, or for two reductions a large array in memory. A routine between them would undo the gain.
/// Only under `graph_mutex`.
std::vector<NodePtr> sharing_work(std::span<const NodePtr> others, std::span<const NodePtr> asked,
                                  bool reduces) {
  constexpr int kLongRun = 4, kFewTimes = 4;
  enum Meets : std::uint8_t { kWork = 1, kMemory = 2, kRoutine = 4 };
  const std::vector<const NodePtr*> needed = nodes_behind(asked), behind = nodes_behind(others, asked);
  if (std::ranges::any_of(needed,
                          [](const NodePtr* node) { return call_of((*node)->operation()) != nullptr; }))
    return {};
  // `Node::place` holds what lies behind each.
  std::vector<const Buffer*> read;
  std::int64_t most_elements = 0;  // Of a result that is worth computing in case it is needed.
  for (const NodePtr* const each : needed) {
    Node& node = **each;
    node.place = node.elements >= Node::kLarge && node.depth() >= kLongRun ? kWork : 0;
    if (node.stored() != nullptr) most_elements = std::max(most_elements, node.elements / 2);
    if (node.elements >= Node::kLarge && node.stored() != nullptr)
      read.push_back(node.stored()->buffer.get());
  }
  std::vector<NodePtr> found;
  std::ranges::copy_if(others, std::back_inserter(found),
                       [](const NodePtr& other) { return other->place < 0; });
  for (const NodePtr& node : asked) {
    node->place = 0;
    most_elements = std::max(most_elements, kFewTimes * node->elements);
  }
  for (const NodePtr* const each : behind) {
    Node& node = **each;
    node.place = std::max(node.place, 0) | (call_of(node.operation()) != nullptr ? kRoutine : 0);
    if (node.stored() != nullptr && node.elements >= Node::kLarge &&
        std::ranges::count(read, node.stored()->buffer.get()) > 0)
      node.place |= kMemory;
    for (const NodePtr& input : node.inputs()) node.place |= input->place;
  }
  std::erase_if(found, [&](const NodePtr& other) {
    const bool is_summary = reduces && reduces_large_arrays(other) && other->elements <= most_elements;
    const int enough = is_summary ? kWork | kMemory : is_large_loop_state(*other) ? kWork : 0;
    return (other->place & enough) == 0 || (other->place & kRoutine) != 0;
  });
  for (const auto& nodes : {std::span(needed), std::span(behind)})
    for (const NodePtr* const node : nodes) (*node)->place = -1;
  return found;
}

/// A function or a random number of 64 bits takes about twice the code.
int maths_of(const Node& node) {
  return node.cost < kMathsCost ? 0 : node.cost * (is_double(node.type) ? 2 : 1);
}

/// A node's depth is from when it was made, and some of what it was made from may since have been stored.
void measure_again(const NodePtr& node) {
  const std::scoped_lock lock(graph_mutex());
  for (const NodePtr* const each : nodes_behind({&node, 1})) (*each)->measure();
}

int maths_in(std::span<const NodePtr> roots) {
  int cost = 0;
  const std::scoped_lock lock(graph_mutex());
  for (const NodePtr* const node : nodes_behind(roots))
    if ((*node)->stored() == nullptr) cost += maths_of(**node);
  return cost;
}

/// A step often ends with several assignments to parts of an array, and should not be cut among them. A
/// large recurrence stays in registers, and each cut is a pass over all its variables. A GPU starts a long
/// series of small stencils for little more than a short one (`small_steps`).
bool is_too_deep(const Node& node) {
  if (node.is_stencil() && std::max(node.elements, node.largest_source()) < Node::kLarge &&
      node.has_value() && node.device->target.has_teams())
    return node.depth() / kSmallStencilFactor >= node.device->depth_limit;
  const bool gains_by_depth = node.is_update() || (node.is_linear() && node.elements >= Node::kLarge);
  return node.depth() / (gains_by_depth ? 2 : 1) >= node.device->depth_limit;
}

/// The user may write to lent memory at any time, so a pending value reads it now. A broadcast could be too
/// large to store, and takes copies of its inputs instead.
[[gnu::cold]] void read_lent_inputs(const NodePtr& node) {
  Inputs inputs;
  std::unique_lock lock(graph_mutex());
  std::ranges::copy(node->inputs(), inputs.begin());
  const bool has_value = node->has_value() && !std::holds_alternative<OperandList>(node->operation());
  lock.unlock();
  if (has_value && !node->is_expanded()) return evaluate(node);
  for (NodePtr& input : inputs) {
    if (input && input->is_lent()) input = graph::copy(input);
    if (input && input->reads_lent()) read_lent_inputs(input);
  }
  lock.lock();
  if (node->stored() == nullptr) node->swap_inputs(inputs);
  lock.unlock();
}

/// Sorts pending nodes into groups that between them keep some memory alive which no array holds. That memory
/// is freed only once the whole group has been evaluated.
class PinnedMemory {
 public:
  struct Group {
    std::vector<NodePtr> roots;
    std::uint64_t bytes_pinned = 0, bytes_needed = 0;
  };

  /// Only under `graph_mutex`.
  explicit PinnedMemory(std::span<const NodePtr> roots) : nodes_(nodes_behind(roots)) {
    find_orphans();
    for (const NodePtr* const node : nodes_)
      for (const NodePtr& input : (*node)->inputs()) join(node->get(), input.get());
    for (const auto& [buffer, node] : orphans_) groups_[leader_of(node)].bytes_pinned += buffer->bytes;
    for (const NodePtr& root : roots) {
      // A broadcast would need more memory than it frees.
      if (!leaders_.contains(root.get()) || root->is_expanded()) continue;
      Group& group = groups_[leader_of(root.get())];
      group.roots.push_back(root);
      group.bytes_needed += root->elements * size_of(root->type);
    }
  }

  std::size_t nodes_seen() const { return nodes_.size(); }

  /// The groups that pin more than `factor` times what they need, with the least need first.
  std::vector<Group> take_groups_above(std::uint64_t factor) {
    std::vector<Group> found;
    for (auto& [leader, group] : std::exchange(groups_, {}))
      if (!group.roots.empty() && group.bytes_pinned > factor * group.bytes_needed)
        found.push_back(std::move(group));
    std::ranges::sort(found, {}, &Group::bytes_needed);
    return found;
  }

 private:
  void find_orphans() {
    std::unordered_map<const Node*, long> readers;
    for (const NodePtr* const node : nodes_)
      for (const NodePtr& input : (*node)->inputs()) ++readers[input.get()];
    std::unordered_map<const Buffer*, std::vector<const Node*>> only_read;
    for (const NodePtr* const node : nodes_) {
      if ((*node)->stored() == nullptr || node->use_count() != readers[node->get()]) continue;
      const std::shared_ptr<Buffer>& buffer = (*node)->stored()->buffer;
      std::vector<const Node*>& parts = only_read[buffer.get()];
      parts.push_back(node->get());
      if (std::ssize(parts) != buffer.use_count()) continue;
      orphans_.emplace_back(buffer.get(), parts.front());
      for (const Node* const part : parts) leaders_[part] = parts.front();
    }
  }

  /// Puts `user` in the group of `input`, if that has one.
  void join(const Node* user, const Node* input) {
    if (!leaders_.contains(input)) return;
    leaders_.try_emplace(user, user);
    const Node* const leader = leader_of(input);
    leaders_[leader_of(user)] = leader;
  }

  const Node* leader_of(const Node* node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  std::vector<const NodePtr*> nodes_;
  std::vector<std::pair<const Buffer*, const Node*>> orphans_;
  std::unordered_map<const Node*, const Node*> leaders_;
  std::unordered_map<const Node*, Group> groups_;
};

PinnedMemory find_pinned_memory() {
  const std::vector<NodePtr> roots = find_watched([](const Node& node) { return node.may_be_stored(); });
  const std::scoped_lock lock(graph_mutex());
  return PinnedMemory(roots);
}

[[gnu::cold]] void review_memory() {
  state.low_water = Buffer::bytes_gained();
  // A program that keeps gaining memory, as a derivative's does, is looked at less often. There is a limit,
  // as a thread whose arrays end on another seems to gain for ever.
  constexpr std::int64_t kWidestGap = 32 << 20;
  state.review_gap = static_cast<std::int64_t>(kLeastReviewedBytes) +
                     std::clamp<std::int64_t>(state.low_water / 32, 0, kWidestGap);
  if (state.manual_eval) return;
  PinnedMemory pinned = find_pinned_memory();
  state.review_gap += static_cast<std::int64_t>(pinned.nodes_seen() * kBytesPerReviewedNode);
  const std::vector<PinnedMemory::Group> groups = pinned.take_groups_above(kMostPinned);
  std::uint64_t excess = 0;
  for (const PinnedMemory::Group& group : groups) excess += group.bytes_pinned;
  if (excess < kLeastReviewedBytes / 2) return;
  for (const PinnedMemory::Group& group : groups) evaluate(group.roots);
}

/// Returns whether it has freed any. The small results go first, and make room for the larger.
[[gnu::cold]] bool free_all_pinned_memory() {
  bool has_freed = false;
  for (const PinnedMemory::Group& group : find_pinned_memory().take_groups_above(1)) {
    try {
      evaluate(group.roots);
      has_freed = true;
    } catch (const af::exception&) {
      continue;  // It stays pending, and whoever needs it meets the error again.
    }
  }
  return has_freed;
}

/// Nothing cuts the graph of a function that is being compiled, and letting go of one recurses.
void check_compiled_depth(const Node& node) {
  constexpr int kDeepestCompiled = 8192;
  if (node.depth() > kDeepestCompiled)
    fail(AF_ERR_NOT_SUPPORTED,
         "compile: the function chains more than {} operations; compile one step, and loop over that",
         kDeepestCompiled);
}

}  // namespace

bool is_fixed_box(const Shape& whole, const Shape& part, const View& ranges) {
  constexpr std::int64_t kWidestMargin = 8, kFewSlices = 16, kLargeSlice = 64;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (part[axis] > 1 && ranges.step[axis] != 1) return false;
    const std::int64_t extent = whole[axis], margin = std::min(kWidestMargin, extent / 4);
    const auto is_at_border = [&](std::int64_t edge) { return std::min(edge, extent - edge) <= margin; };
    const bool takes_slices = extent <= kFewSlices && whole.elements() / extent >= kLargeSlice;
    if (!takes_slices &&
        !(is_at_border(ranges.offset[axis]) && is_at_border(ranges.offset[axis] + part[axis])))
      return false;
  }
  return true;
}

void admit(NodePtr& node) {
  if (node->stored() != nullptr) {
    // Another shape of lent memory would go on showing the user's writes.
    if (!node->is_lent() || node.use_count() > 1 || node->stored()->buffer.use_count() == 1) return;
    node = graph::copy(node);
  }
  if (node->reads_lent()) read_lent_inputs(node);
  if (!node->has_value()) return check_compiled_depth(*node);
  if (node->depth() / kHardLimitFactor >= node->device->depth_limit) evaluate(node);
  if (const int maths = maths_of(*node); maths > 0)
    state.pending_maths = std::min(state.pending_maths + maths, kMostPendingMaths);
  if (!node->is_owed() && !node->shrinks() && node->aliased == nullptr) return;
  // A routine's arrays end with it.
  if (state.is_working) return;
  release_pinned_memory();
  watch(node);
  if (state.timed != nullptr && node->is_owed()) state.timed->push_back(node);
}

bool may_be_from_loop(const Node& node) {
  return node.depth() > 0 && node.depth() >= node.device->depth_limit / 4;
}

bool note_assignment(const NodePtr& node, std::int64_t count) {
  if (node->stored() != nullptr || !node->has_value() || state.manual_eval) return false;
  if (count > kMostAssignmentsInAStep) state.variable_elements = node->elements;
  const bool is_temporary = count <= kMostAssignmentsInAStep && dwarfs_loop_state(*node);
  if (!is_temporary) {
    node->set_assigned(Node::Assigned::Now);
    watch(node);
  }
  release_pinned_memory();
  if (!node->may_be_stored()) return false;
  if (!node->is_expanded() && node->device->allocator().is_under_pressure(node->bytes_held())) evaluate(node);
  if (state.pending_maths >= kMostPendingMaths) state.pending_maths = maths_in(loop_state(*node->device));
  // The loop's own variables come to the limit first.
  const auto is_deep = [&] {
    return is_temporary ? node->depth() / 2 >= node->device->depth_limit : is_too_deep(*node);
  };
  // A cut at one variable leaves the step's temporaries for the others with their old depths.
  if (state.has_several_variables && is_deep()) measure_again(node);
  return is_deep() || state.pending_maths >= kMostPendingMaths;
}

/// The first assignment of a step is the first to pass a limit, so the state before it is that of a whole
/// step. The loop is therefore cut at the same point every time, and settles on a few kernels.
void cut_loop(const NodePtr& node, NodePtr previous) {
  std::vector<NodePtr> roots = loop_state(*node->device);
  state.has_several_variables = roots.size() > 1;
  // Updates cost nothing to read through, and a pass to store.
  if (!previous || !previous->is_update() || node->is_update()) {
    std::erase(roots, node);
    if (previous && previous->depth() > 1 && previous->device == node->device && previous->may_be_stored())
      roots.push_back(previous);
  } else {
    // Left pending, the step's own reductions would keep the old state alive, and then need a pass of their
    // own.
    const std::vector<NodePtr> reductions = find_watched([&](const Node& each) {
      return each.is_owed() && each.shrinks() && each.device == node->device && each.may_be_stored();
    });
    roots.insert(roots.end(), reductions.begin(), reductions.end());
  }
  previous.reset();
  evaluate(roots);
  measure_again(node);
  if (is_too_deep(*node)) evaluate(node);
  if (state.pending_maths > 0) state.pending_maths = std::min(maths_in({&node, 1}), kMostPendingMaths);
}

bool calls_for_cut(std::span<const NodePtr> loop_state) {
  const auto is_deep = [](const NodePtr& node) { return node->stored() == nullptr && is_too_deep(*node); };
  return std::ranges::any_of(loop_state, is_deep) || maths_in(loop_state) >= kMostPendingMaths;
}

void evaluate_with_loop_state(std::vector<NodePtr> nodes) {
  const std::vector<NodePtr> variables = loop_state(*nodes.front()->device);
  nodes.insert(nodes.begin(), variables.begin(), variables.end());
  evaluate(nodes);
}

void evaluate_with_siblings(std::span<const NodePtr> nodes) {
  // Looking at all would take quadratic time for a long list of results.
  constexpr std::size_t kMostLookedAt = 64, kMostSiblings = 16;
  const bool reduces = std::ranges::any_of(nodes, reduces_large_arrays);
  const auto is_candidate = [&](const NodePtr& node) {
    return is_large_loop_state(*node) || (reduces && node->has_handles() && reduces_large_arrays(node));
  };
  if (state.manual_eval || state.is_working || (!reduces && std::ranges::none_of(nodes, is_candidate)))
    return evaluate(nodes);
  const auto& watched = per_thread<Watched>();
  std::vector<NodePtr> others;
  for (const std::weak_ptr<Node>& weak : std::span(watched).last(std::min(watched.size(), kMostLookedAt)))
    if (NodePtr node = weak.lock();
        node && is_candidate(node) && std::ranges::count(nodes, node) + std::ranges::count(others, node) == 0)
      others.push_back(std::move(node));
  if (others.empty()) return evaluate(nodes);
  std::unique_lock lock(graph_mutex());
  std::vector<NodePtr> all = sharing_work(others, nodes, reduces);
  lock.unlock();
  others.clear();
  all.resize(std::min(all.size(), kMostSiblings));
  if (all.empty()) return evaluate(nodes);
  all.insert(all.begin(), nodes.begin(), nodes.end());
  try {
    evaluate(all);
  } catch (const af::exception& error) {
    if (error.err() != AF_ERR_NO_MEM) throw;
    evaluate(nodes);
  }
}

bool defers_update(const NodePtr& whole, const Shape& part, const View& ranges) {
  constexpr std::int64_t kMostParts = 16;
  if (whole->is_lent() || state.manual_eval || !is_fixed_box(whole->shape, part, ranges)) return false;
  // All elements have yet to be written in any case, or most of them are.
  if (whole->depth() > 1 || whole->awaits_call() || 2 * part.elements() >= whole->elements) return true;
  const bool needs_copy = whole.use_count() > 1 || !whole->owns_its_memory();
  return needs_copy && kMostParts * part.elements() >= whole->elements;
}

void move_readers_away(const Node& whole) {
  const Buffer* const buffer = whole.stored()->buffer.get();
  const std::vector<NodePtr> readers = find_watched([&](const Node& node) {
    if (node.aliased != nullptr) return node.aliased == buffer;
    return node.device == whole.device && node.shrinks() && node.may_be_stored() &&
           2 * node.elements <= whole.elements && node.bytes_held() >= whole.bytes_held();
  });
  std::int64_t elements = 0;
  for (const NodePtr& reader : readers) elements += reader->elements;
  if (elements < whole.elements) evaluate(readers);
}

void release_pinned_memory() {
  const std::int64_t now = Buffer::bytes_gained();
  state.low_water = std::min(state.low_water, now);
  if (now - state.low_water >= state.review_gap && !state.is_working) review_memory();
}

void retry_with_more_memory(const std::function<void()>& work) {
  if (state.is_working) return work();
  struct Working {
    Working() { state.is_working = true; }
    ~Working() { state.is_working = false; }
  } const working;
  try {
    return work();
  } catch (const af::exception& error) {
    if (error.err() != AF_ERR_NO_MEM || !free_all_pinned_memory()) throw;
  }
  work();
}

void evaluate_owed(const Device& device) {
  evaluate(find_watched(
      [&](const Node& node) { return node.is_owed() && node.device == &device && node.has_handles(); }));
}

TimedWork::TimedWork() : outer_(std::exchange(state.timed, &kept_)) {}

TimedWork::~TimedWork() { state.timed = outer_; }

void TimedWork::run() {
  std::vector<NodePtr> owed = std::exchange(kept_, {});
  std::unordered_set<const Node*> seen;
  std::erase_if(owed, [&](const NodePtr& node) { return !seen.insert(node.get()).second; });
  std::erase_if(owed, [](const NodePtr& node) { return node.use_count() > 1 && !node->has_handles(); });
  evaluate(owed);
}

}  // namespace fuse::api

namespace af {

void setManualEvalFlag(bool manual) { fuse::api::state.manual_eval = manual; }

bool getManualEvalFlag() { return fuse::api::state.manual_eval; }

}  // namespace af
