#include "jit/rewrite/snapshot.h"

#include <algorithm>
#include <bit>

#include "runtime/device.h"

namespace fuse::jit {
namespace {

constexpr std::size_t kUsualEntries = 8;
/// Recomputing this much costs no more than reading a stored result.
constexpr int kTrivialCost = 2;
/// More than storing a result ever costs.
constexpr int kAmpleCost = 1 << 10;
/// An expanded value is stored only once it has proved to be in steady use.
constexpr int kExpandedReuses = 3;
/// Up to this size, storing one costs less than finding out.
constexpr std::int64_t kFewElements = 1 << 18;
constexpr int kWidestLoad = 16;
/// Whether a smaller input ends with the evaluation is not worth another plan.
constexpr std::int64_t kLargeInput = 1 << 24;

bool is_in_steady_use(const Node& node) {
  return !node.is_expanded() || node.times_computed >= kExpandedReuses;
}

/// What computing a value takes, back to the nearest ones that are or will be stored.
struct Unstored {
  int cost = 0;
  std::uint64_t arrays = 0;  ///< A bit for each large array that it reads, by its entry. Some share one.
  std::int64_t widest_reduction = 0;  ///< The elements of the largest array that it reduces or multiplies.
  std::int64_t largest_read = 0;      ///< The same for the arrays in memory.
  bool repeats_work = false;          ///< An earlier kernel has done some of it.
  bool repeats_history = false;       ///< That work was for an earlier turn of a loop.
};

/// Storing a large value takes memory and a pass over it, which pays only if there are more uses to come. So
/// that waits until computing it again has cost as much, and the total is at most twice the least possible.
bool is_costly_to_repeat(const Node& node, const Unstored& work) {
  if (work.cost <= kTrivialCost || !is_in_steady_use(node)) return false;
  const double store_cost = node.device->target.store_cost;
  // A stored value crosses the memory's bus three times, and would be one array to read in place of these.
  const double cost = work.cost + std::max(std::popcount(work.arrays) - 1, 0) * store_cost / 3;
  return node.elements <= kFewElements || node.is_expanded() || node.times_computed * cost >= store_cost;
}

/// Whether the value is reduced from so much that little is lost by storing it, even if it is never needed
/// again. A convolution has many terms too, but they cost little.
bool dwarfs_storing(const Node& node, const Unstored& work) {
  constexpr std::int64_t kReadsOfElement = 8, kTermsOfElement = 256;
  return work.widest_reduction >= Node::kLarge &&
         (std::min(work.widest_reduction, work.largest_read) / kReadsOfElement >= node.elements ||
          work.widest_reduction / kTermsOfElement >= node.elements);
}

bool is_worth_storing(const Node& node, const Unstored& work) {
  if (!node.may_be_stored()) return false;
  if (work.repeats_work && is_in_steady_use(node)) return true;
  if (dwarfs_storing(node, work)) return true;
  if (node.assigned() == Node::Assigned::Never || work.cost <= kTrivialCost) return false;
  return !node.is_expanded() || node.elements <= kFewElements || work.repeats_history;
}

bool note_if_spare(Snapshot::Entry& base, const Operation& overwrite) {
  const auto* const update = std::get_if<UpdateInPlace>(&overwrite);
  const bool is_private = !base.named && base.users == 1 &&
                          !std::holds_alternative<Constant>(base.node->operation()) &&
                          (base.node->stored() == nullptr || base.node->owns_its_memory());
  return base.spare = is_private || (update != nullptr && update->is_forced);
}

}  // namespace

Snapshot::Snapshot(Device& home, std::span<const NodePtr> roots, Runs runs) : device(&home) {
  entries.reserve(kUsualEntries + 2 * static_cast<std::size_t>(roots.front()->depth()));
  for (const NodePtr& root : roots)
    if (root->device == device && root->stored() == nullptr) want(root);
  for (std::size_t i = 0; i < entries.size(); ++i)
    if (entries[i].wanted || entries[i].is_call) want_siblings(i);
  for (Node* const node : joined_) node->place = -1;
  bool may_keep_more = false;
  for (Entry& entry : entries) {
    entry.node->place = -1;
    const bool is_stored = entry.node->stored() != nullptr;
    entry.named =
        entry.wanted || (runs == Runs::Once ? entry.reference->use_count() > entry.users : is_stored);
    may_keep_more = may_keep_more || (entry.named && !entry.wanted && !is_stored);
    if (!entry.held && (entry.named || is_stored)) entry.held = *entry.reference;
  }
  if (may_keep_more) want_reused_values();

  slots.resize(entries.size() * kSlotsPerEntry);
  key.reserve(entries.size() * 7);
  key.push_back(std::bit_cast<std::int64_t>(device));
  for (std::size_t i = 0; i < entries.size(); ++i) describe(entries[i], &slots[i * kSlotsPerEntry]);
}

void Snapshot::want(const NodePtr& node) {
  visit(node);
  entries[node->place].wanted = true;
  entries[node->place].held = node;
}

void Snapshot::visit(const NodePtr& root) {
  if (root->place >= 0) return;
  std::vector<const NodePtr*> path;
  path.reserve(root->depth() + 1);
  for (path.push_back(&root); !path.empty();) {
    const NodePtr& node = *path.back();
    std::array<int, kMaxInputs> places{-1, -1, -1};
    std::size_t known = 0;
    const std::span<const NodePtr> inputs = node->inputs();
    while (known < inputs.size() && (places[known] = inputs[known]->place) >= 0) ++known;
    if (known < inputs.size()) {
      path.push_back(&inputs[known]);
      continue;
    }
    path.pop_back();
    if (known == 0 && joins_equal_slice(*node)) continue;
    for (std::size_t i = 0; i < known; ++i) ++entries[places[i]].users;
    node->place = static_cast<int>(entries.size());
    entries.emplace_back(node, places[0], places[1], places[2]);
  }
}

/// Each `u(inner)` or `flat(u)` of a stored array is a node of its own. With one entry for all that are
/// equal, a kernel loads each element once.
bool Snapshot::joins_equal_slice(Node& node) {
  const Stored* const storage = node.stored();
  if (storage == nullptr || storage->buffer.use_count() == 1) return false;
  const std::uint64_t address = storage->buffer->address() + storage->offset * size_of(node.type);
  const auto [first, last] = slices_.equal_range(address);
  const auto equal = std::find_if(first, last, [&](const auto& known) {
    const Node& other = *known.second;
    return other.type == node.type && other.shape == node.shape &&
           other.stored()->buffer == storage->buffer && other.stored()->strides == storage->strides;
  });
  if (equal == last) {
    slices_.emplace(address, &node);
    return false;
  }
  node.place = equal->second->place;
  joined_.push_back(&node);
  return true;
}

/// The other results of a reduction or a call cost nothing now, and as much again later.
void Snapshot::want_siblings(std::size_t place) {
  const Node& node = *entries[place].node;
  if (entries[place].wanted)
    if (const NodePtr twin = node.twin.lock(); twin && twin->has_handles() && twin->stored() == nullptr)
      want(twin);
  const Call* const call = call_of(node.operation());
  if (call == nullptr || entries[place].first_result >= 0) return;
  entries[place].first_result = static_cast<int>(place);
  routines.emplace(place, call->routine);
  for (const std::weak_ptr<Node>& weak : call->routine->nodes) {
    const NodePtr sibling = weak.lock();
    if (!sibling || sibling.get() == &node || sibling->stored() != nullptr) continue;
    want(sibling);
    entries[sibling->place].first_result = static_cast<int>(place);
  }
}

/// Stores the values that outlive this evaluation and that would otherwise be computed again: a loop's state,
/// and any other value that is needed again. So no loop redoes its history.
void Snapshot::want_reused_values() {
  std::vector<Unstored> work(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    const Node& node = *entry.node;
    if (node.elements > kFewElements) work[i].arrays = std::uint64_t{1} << i % 64;
    work[i].largest_read = node.elements;
    if (node.stored() != nullptr || std::holds_alternative<Call>(node.operation())) continue;
    Unstored own{cost_of(node.operation())};
    const bool sums_up =
        std::holds_alternative<Reduce>(node.operation()) || std::holds_alternative<Scatter>(node.operation());
    if (sums_up) own.cost = kAmpleCost;
    if (sums_up || std::holds_alternative<Product>(node.operation()))
      own.widest_reduction = std::ranges::max(node.inputs(), {}, &Node::elements)->elements;
    for (const int input : entry.inputs) {
      if (input < 0) break;
      own.cost = std::min(own.cost + work[input].cost, kAmpleCost);
      own.arrays |= work[input].arrays;
      own.largest_read = std::max(own.largest_read, work[input].largest_read);
      own.widest_reduction = std::max(own.widest_reduction, work[input].widest_reduction);
      own.repeats_work |= work[input].repeats_work;
      own.repeats_history |= work[input].repeats_history;
    }
    if (node.times_computed > 0) {
      own.repeats_work |= is_costly_to_repeat(node, own);
      own.repeats_history |= node.assigned() == Node::Assigned::Earlier;
    }
    entry.wanted = entry.wanted || (entry.named && is_worth_storing(node, own));
    if (!entry.wanted) work[i] = own;
  }
}

/// Calls to `push_back` would take a third of its time (`small_steps`).
[[gnu::flatten]] void Snapshot::describe(Entry& entry, std::uint64_t* slot) {
  const Node& node = *entry.node;
  const Operation& operation = node.operation();
  if (const Stored* const storage = node.stored()) {
    const int size = size_of(node.type);
    slot[0] = storage->buffer->address() + storage->offset * size;
    entry.aligned = slot[0] % std::min(ir::kPack * size, kWidestLoad) == 0;
    entry.spare = node.elements >= kLargeInput && !entry.named && node.owns_its_memory();
  }
  const auto describe_kind = [&]<typename Kind>(const Kind& kind) {
    // An elementwise shape follows from the inputs.
    const int rank = OneOf<Kind, Elementwise> ? 0 : node.shape.rank();
    const int inputs = static_cast<int>(node.inputs().size());
    std::int64_t head = 0;
    for (const int field : {static_cast<int>(operation.index()), int{node.type}, int{entry.wanted},
                            int{entry.aligned}, int{entry.spare}, rank, inputs})
      head = head << 8 | field;
    key.push_back(head);
    if (inputs > 0) key.push_back(std::bit_cast<std::int64_t>(std::array{entry.inputs[0], entry.inputs[1]}));
    if (inputs > 2) key.push_back(entry.inputs[2]);
    for (int axis = 0; axis < rank; ++axis) key.push_back(node.shape[axis]);
    if constexpr (OneOf<Kind, Call, Product>) key.push_back(entry.first_result);
    if constexpr (OneOf<Kind, Product>) key.push_back(entry.named ? 1 : 0);
    if constexpr (OneOf<Kind, UpdateInPlace, Scatter>)
      key.push_back(note_if_spare(entries[entry.inputs[0]], operation) ? 1 : 0);
    Description description{key, slot + 1, rank};
    if constexpr (OneOf<Kind, View, UpdateInPlace>)
      description.rank = std::max(rank, node.inputs().back()->shape.rank());
    kind.describe(description);
  };
  visit_kind(describe_kind, operation);
}

}  // namespace fuse::jit
