#include "transforms/compile.h"

#include <af/compile.h>

#include <algorithm>
#include <bit>
#include <list>

#include "api/cpp/transforms/trees.h"
#include "array/checks.h"
#include "graph/recorder.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// Within a derivative or another trace, a function's operations must become part of that.
bool is_being_traced() { return transforms::is_compiling() || graph::Recorder::current() != nullptr; }

using TraceKey = std::vector<std::int64_t>;

TraceKey key_of(const void* signature, const NodeList& arguments, const Sizes& sizes) {
  TraceKey key;
  key.reserve(sizes.size() + 2 + (kDim4Rank + 4) * arguments.size());
  key.insert(key.end(),
             {std::bit_cast<std::int64_t>(signature), std::bit_cast<std::int64_t>(&active_device())});
  for (const std::size_t size : sizes) key.push_back(static_cast<std::int64_t>(size));
  for (const NodePtr& argument : arguments) {
    const Shape& shape = argument->shape;
    key.insert(key.end(), {std::bit_cast<std::int64_t>(argument->device), argument->type,
                           shape.declared_rank(), shape.rank()});
    for (int axis = 0; axis < shape.rank(); ++axis) key.push_back(shape[axis]);
  }
  return key;
}

Tree next_state(const TreeFunction& step, const Tree& state) {
  Tree next = step(state);
  check_same_form("repeat", "the step's result", next, "the state", nodes_of(state), state.sizes);
  return next;
}

/// Traces steps until `most` have run, or until a lazy loop would have stored its state.
class FusedSteps {
 public:
  FusedSteps(const TreeFunction& step, const NodeList& state, const Sizes& sizes, long long most)
      : compiled_(
            [&](const NodeList& placeholders) {
              Tree next = tree_of(placeholders, sizes);
              for (; count < most && (count == 0 || has_room(nodes_of(next))); ++count)
                next = next_state(step, next);
              return nodes_of(next);
            },
            state, true) {}

  bool operator==(const FusedSteps& other) const {
    return count == other.count && compiled_.does_the_same_as(other.compiled_);
  }

  NodeList operator()(NodeList state) const { return compiled_(std::move(state)); }

  long long count = 0;

 private:
  bool has_room(const NodeList& state) const {
    constexpr int kMostSteps = 128;
    return count < kMostSteps && !calls_for_cut(state);
  }

  transforms::Compiled compiled_;
};

}  // namespace

struct detail::Traces::Shared {
  struct Traced {
    Traced(const TreeFunction& function, const NodeList& arguments, const Sizes& sizes)
        : compiled(on_nodes(function, sizes, result_sizes), arguments) {}

    Sizes result_sizes;
    transforms::Compiled compiled;
  };

  /// A program whose shapes keep changing would otherwise keep all their plans.
  static constexpr std::size_t kMostTraces = 64;

  std::shared_ptr<const Traced> find(const TraceKey& key) {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find(traces, key, &Entry::first);
    if (found == traces.end()) return nullptr;
    traces.splice(traces.begin(), traces, found);
    return found->second;
  }

  void add(TraceKey key, std::shared_ptr<const Traced> trace) {
    std::list<Entry> dropped;
    const std::scoped_lock lock(mutex);
    traces.emplace_front(std::move(key), std::move(trace));
    if (traces.size() > kMostTraces) dropped.splice(dropped.end(), traces, std::prev(traces.end()));
  }

  using Entry = std::pair<TraceKey, std::shared_ptr<const Traced>>;
  std::atomic<int> holders = 1;
  std::mutex mutex;
  std::list<Entry> traces;  ///< The latest in use comes first.
};

detail::Traces::Traces() : shared_(new Shared) {}

detail::Traces::Traces(const Traces& other) : shared_(other.shared_) { ++shared_->holders; }

detail::Traces& detail::Traces::operator=(const Traces& other) {
  Traces copy(other);
  std::swap(shared_, copy.shared_);
  return *this;
}

detail::Traces::~Traces() {
  if (--shared_->holders == 0) delete shared_;
}

Tree detail::Traces::call(const TreeFunction& function, const void* signature, const Tree& arguments) const {
  if (is_being_traced()) return function(arguments);
  NodeList nodes = nodes_of(arguments);
  // This refuses arrays that another thread's derivative follows.
  graph::Recorder::following(nodes);
  TraceKey key = key_of(signature, nodes, arguments.sizes);
  std::shared_ptr<const Shared::Traced> trace = shared_->find(key);
  if (!trace) {
    trace = std::make_shared<Shared::Traced>(function, nodes, arguments.sizes);
    shared_->add(std::move(key), trace);
  }
  return tree_of(trace->compiled(std::move(nodes)), trace->result_sizes);
}

Tree detail::repeatOnTree(long long times, const TreeFunction& step, const Tree& state) {
  if (times < 0) fail(AF_ERR_ARG, "repeat: the number of steps must not be negative, but is {}", times);
  if (is_being_traced()) {
    Tree now = state;
    // Assigning each array lets the loop be cut like any other.
    for (; times > 0; --times) std::ranges::copy(next_state(step, now).leaves, now.leaves.begin());
    return now;
  }
  NodeList nodes = nodes_of(state);
  graph::Recorder::following(nodes);
  // A step that counts on the host traces other numbers each time, and must then be traced to the end.
  for (std::optional<FusedSteps> earlier; times > 0;) {
    FusedSteps steps(step, nodes, state.sizes, times);
    const long long runs = earlier == steps ? times / steps.count : 1;
    for (long long run = 0; run < runs; ++run) nodes = steps(std::move(nodes));
    times -= runs * steps.count;
    earlier.emplace(std::move(steps));
  }
  return tree_of(nodes, state.sizes);
}

}  // namespace af
