#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "graph/dtype.h"
#include "graph/operation.h"
#include "graph/shape.h"

namespace fuse {

struct Device;
class Node;
using NodePtr = std::shared_ptr<Node>;
using Inputs = std::array<NodePtr, kMaxInputs>;

/// Held by whoever looks at a pending node's operation or inputs, or settles one.
std::mutex& graph_mutex();

/// A value that is either pending, as an operation on other nodes, or stored in memory.
///
/// The value never changes. Its only transition is `settle`, from pending to stored, which lets go of the
/// inputs. Any thread may use the members outside the marked section at any time. Nodes are made by
/// graph/compose.h.
class Node {
 public:
  /// A larger broadcast is stored only when the user asks for that.
  static constexpr std::int64_t kMostExpandedElements = 1 << 26;

  /// From this size on, a pass over a value costs far more than the host's bookkeeping for it.
  static constexpr std::int64_t kLarge = 1 << 17;

  /// \param operation One of the alternatives of `Operation`.
  template <typename Kind>
  Node(Device* home, af_dtype element_type, const Shape& extents, std::int64_t count, Kind&& operation,
       Inputs&& inputs)
      : device(home),
        type(element_type),
        shape(extents),
        elements(count),
        cost(operation.cost()),
        aliased(std::is_same_v<std::decay_t<Kind>, Alias> ? inputs[0]->stored()->buffer.get() : nullptr),
        inputs_(std::move(inputs)),
        is_stored_(std::is_same_v<std::decay_t<Kind>, Stored>),
        operation_(std::forward<Kind>(operation)) {
    derive_traits();
  }

  Device* const device;  ///< Null for an array without elements.
  const af_dtype type;
  const Shape shape;
  const std::int64_t elements;
  const int cost;  ///< Of the operation that it was made with.
  /// If it was made as an `Alias`, the buffer that it looks at while pending.
  const Buffer* const aliased;

  /// Null while pending.
  const Stored* stored() const {
    return is_stored_.load(std::memory_order_acquire) ? std::get_if<Stored>(&operation_) : nullptr;
  }

  /// The longest chain of pending operations that leads to this one, as of `measure`.
  int depth() const { return stored() != nullptr ? 0 : depth_.load(std::memory_order_relaxed); }
  /// Whether it has far more elements than anything that it is made from, as a broadcast does.
  /// Such a value is better recomputed than stored.
  bool is_expanded() const { return elements / kExpansion > source_elements(); }
  /// Whether the library may store it without being asked to: it has a value, and is no vast broadcast.
  bool may_be_stored() const { return has_value() && (elements <= kMostExpandedElements || !is_expanded()); }
  /// Whether it can be computed in memory order with no index arithmetic.
  bool is_linear() const { return linear_ || (was_pending_ && stored() != nullptr); }
  /// Whether its pending work has views, and otherwise only elementwise functions.
  bool is_stencil() const { return (traits_ & (kViews | kIrregular)) == kViews; }
  /// True if ArrayFire would have computed this, or part of it, at the call. `af::sync` must then compute it.
  bool is_owed() const { return (traits_ & kOwed) != 0 && stored() == nullptr; }
  /// Whether it is pending, and at most half the size of something that it is made from. Computing it may
  /// then free memory.
  bool shrinks() const { return shrinks_ && stored() == nullptr; }
  /// The elements of the largest value that it was made from.
  std::int64_t largest_source() const { return largest_source_; }

  bool is_update() const { return updates_ && stored() == nullptr; }
  /// Whether it is stored without gaps, in memory that may be written and that no other node holds.
  bool owns_its_memory() const;
  /// Whether it is stored in memory that the user may write to.
  bool is_lent() const;
  /// Whether it waits to read memory that the user may write to. No array is left holding such a node.
  bool reads_lent() const { return (traits_ & kReadsLent) != 0 && stored() == nullptr; }
  /// Whether it depends on a `Parameter`.
  bool is_symbolic() const { return (traits_ & kSymbolic) != 0; }
  /// Whether it is part of a function that is being compiled, and differs from call to call: it depends on a
  /// placeholder's `Buffer`, or on `Random` numbers that are drawn for each call.
  bool awaits_call() const { return (traits_ & kAwaitsCall) != 0; }
  bool has_value() const { return (traits_ & (kSymbolic | kAwaitsCall)) == 0; }
  /// At most how many bytes of stored values it holds on to.
  std::uint64_t bytes_held() const { return stored() != nullptr ? elements * size_of(type) : bytes_held_; }

  /// Whether an `af::array` holds it. Atomics are slow, so only nodes that are large, owed, shrink or reduce
  /// keep count.
  bool has_handles() const { return handles_ > 0; }
  void count_handles(int change) {
    if (counts_handles_) handles_.fetch_add(change, std::memory_order_relaxed);
  }

  /// A value that is assigned to an existing array is most likely the state of a loop.
  enum class Assigned : std::uint8_t { Never, Now, Earlier };
  Assigned assigned() const { return assigned_.load(std::memory_order_relaxed); }
  void set_assigned(Assigned when) { assigned_.store(when, std::memory_order_relaxed); }

  /// How many others held it when `array::eval` stored it. In ArrayFire they would not share that memory.
  std::atomic<int> earlier_holders = 0;

  /// Set by the `Recorder` that follows it, before any other thread can see it.
  struct Mark {
    std::uint32_t recorder = 0;
    int number = -1;
  } mark;

  // Only under `graph_mutex`:
  const Operation& operation() const { return operation_; }
  std::span<const NodePtr> inputs() const { return {inputs_.data(), input_count_}; }
  /// Brings `depth` up to date with that of the inputs, some of which may have been stored meanwhile.
  void measure();
  /// Returns the inputs, to be let go of once the mutex is.
  Inputs settle(Stored storage);
  /// Exchanges the inputs for ones with the same values, none of which reads lent memory.
  void swap_inputs(Inputs& equals) {
    inputs_.swap(equals);
    traits_ &= ~unsigned{kReadsLent};
  }

  /// Another component of the same reduction, which costs nothing to compute along with this one.
  std::weak_ptr<Node> twin;
  /// While it is pending, how many evaluations have computed it.
  int times_computed = 0;
  /// Its place in the snapshot being taken, or -1.
  int place = -1;

 private:
  static constexpr int kExpansion = 4;

  /// What a node takes over from its pending inputs.
  enum Trait : std::uint8_t {
    kOwed = 1,
    kReadsLent = 2,
    kSymbolic = 4,
    kAwaitsCall = 8,
    kViews = 16,
    kIrregular = 32
  };

  void derive_traits();
  std::int64_t source_elements() const { return stored() != nullptr ? elements : source_elements_; }

  // A snapshot reads these, the members above and the start of the operation, so they lie together.
  Inputs inputs_;
  std::int64_t source_elements_ = 0;
  std::uint64_t bytes_held_ = 0;
  std::int64_t largest_source_ = 0;  ///< In elements, counting all of a slice's memory.
  std::atomic<int> handles_ = 0;
  std::atomic<int> depth_ = 0;
  std::atomic<Assigned> assigned_ = Assigned::Never;
  std::uint8_t input_count_ = 0;
  std::atomic<bool> is_stored_;
  bool linear_ = true;  ///< As it was made. Whatever settles is dense.
  bool was_pending_ = false;
  std::uint8_t traits_ = 0;
  bool shrinks_ = false;
  bool updates_ = false;
  bool counts_handles_ = false;
  Operation operation_;
};

}  // namespace fuse
