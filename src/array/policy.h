// When pending work runs though nobody has asked for its result. The aim is that a program with no `eval`
// needs little more memory, time or compiling than one that has them. Each thread looks after the arrays that
// it made.
#pragma once

#include <functional>
#include <vector>

#include "graph/node.h"

namespace fuse::api {

/// For each node that a new array holds. It runs work that reads lent memory or has grown very deep, and may
/// replace `node` with an equal one.
void admit(NodePtr& node);

/// Whether the first value of an array that was declared without one counts as assigned. Most only name a
/// term, as `flux[k] = ...` does, but a deep one may be the latest of a loop's history.
bool may_be_from_loop(const Node& node);
/// For each node that is assigned to an existing array. Returns whether `cut_loop` is due.
/// \param count Of that array's assignments, with this one.
bool note_assignment(const NodePtr& node, std::int64_t count);
/// Stores the state of the loop that has just assigned `node` in place of `previous`, which is null if
/// nothing reads it.
void cut_loop(const NodePtr& node, NodePtr previous);
/// Whether a loop with this state has as much pending as one plan should take.
bool calls_for_cut(std::span<const NodePtr> loop_state);
/// Evaluates `nodes` and, in the same kernels, the arrays that a loop assigns to. It is for a caller that
/// then waits for the device.
void evaluate_with_loop_state(std::vector<NodePtr> nodes);

/// Evaluates `nodes`, which the user has asked for. So that they need no pass of their own later, it also
/// evaluates the other reductions of the same large arrays that variables hold, and the variables of a loop
/// that share much of their work.
void evaluate_with_siblings(std::span<const NodePtr> nodes);

/// Whether a program is likely to use only a few such boxes, as each needs a plan of its own: along each
/// axis, it lies at the borders, or takes some of a few large slices.
bool is_fixed_box(const Shape& whole, const Shape& part, const View& ranges);
/// Whether replacing the `part` of `whole` that `ranges` select should wait as an `Update`, or else run in
/// place.
bool defers_update(const NodePtr& whole, const Shape& part, const View& ranges);
/// Has the pending readers of small parts of the stored `whole` run, as that costs less than copying it.
void move_readers_away(const Node& whole);

/// Evaluates the arrays that keep much more memory alive than they need themselves. It looks only after this
/// thread has taken enough more memory to make that worthwhile.
void release_pinned_memory();

/// For all that evaluates or takes device memory. If `work` fails for lack of memory, this evaluates the
/// arrays that keep more alive than they need, and calls it once more. Within other such work it only calls
/// `work`, so nothing else runs while an evaluation is half done.
void retry_with_more_memory(const std::function<void()>& work);

/// Evaluates what the live arrays on `device` owe: see `Node::is_owed`.
void evaluate_owed(const Device& device);

/// While it lives, work that is owed is not lost when its array is dropped.
class TimedWork {
 public:
  TimedWork();
  TimedWork(const TimedWork&) = delete;
  TimedWork& operator=(const TimedWork&) = delete;
  ~TimedWork();

  /// Evaluates what has been made since the last call, unless later work has taken it in.
  void run();

 private:
  std::vector<NodePtr> kept_;
  std::vector<NodePtr>* outer_;
};

}  // namespace fuse::api
