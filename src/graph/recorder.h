// Lets a derivative follow what a function does. Nodes forget their inputs once they are stored, so a
// recorder is told of each operation as it is made.
#pragma once

#include <utility>

#include "graph/rule.h"

namespace fuse::graph {

/// It follows the nodes that it has marked, and so all that this thread makes from them.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() { stop(); }

  /// Whether any thread has one. It is all that a program without derivatives pays for.
  static bool are_any() { return started_count.load(std::memory_order_relaxed) > 0; }
  /// This thread's, or null if it has none or is in a `Pause`.
  static Recorder* current();
  /// The same, if it follows one of `nodes`. These may be null.
  /// \throws af::exception `AF_ERR_NOT_SUPPORTED` if another thread's does.
  static Recorder* following(std::span<const NodePtr> nodes);

  virtual bool varies(const Node& followed) const = 0;
  virtual void note_operation(const Operation& operation, std::span<const NodePtr> inputs,
                              const NodePtr& result) = 0;
  /// The outputs are new nodes.
  /// \param records_itself Whether `rule.compute` only makes nodes, which are then noted one by one.
  virtual void note_rule(Rule rule, std::span<const NodePtr> inputs, std::span<const NodePtr> outputs,
                         bool records_itself = false) = 0;
  virtual void note_evaluation(std::span<const NodePtr> nodes) = 0;
  /// \param elements What the host received, or null if that has yet to arrive.
  virtual void note_host_read(const Node& followed, const void* elements) = 0;
  /// Tells of a new node that holds `number`, which the host gave as the real type `type`.
  virtual void note_host_number(const NodePtr& holder, double number, af_dtype type) = 0;

  /// While it lives, this thread's work is not followed.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Recorder* paused_;
  };

 protected:
  /// Makes it this thread's, which has none.
  void start();
  /// Its marks then mean nothing.
  void stop();

  void mark(Node& node, int number) const { node.mark = {serial_, number}; }
  /// What it was marked with, or -1 if it is not followed.
  int number_of(const Node& node) const { return node.mark.recorder == serial_ ? node.mark.number : -1; }

 private:
  static inline std::atomic<int> started_count = 0;
  std::uint32_t serial_ = 0;  ///< 0 unless it is started.
};

/// Whether a derivative is being taken through `node`, which may be null.
bool varies(const NodePtr& node);

/// A new node with the value of `in`, whose memory it shares if that is stored.
NodePtr same_value(const NodePtr& in);
/// The same, which no recorder follows.
NodePtr unfollowed(const NodePtr& in);

/// Computes the rule's outputs, whose derivative is then the rule's and not that of their nodes. Inputs may
/// be null. Within `rule.compute` nothing `varies`, so a function can hand itself over as that.
NodeList apply_rule(Rule rule, const NodeList& inputs);

using Unary = std::function<NodePtr(const NodePtr&)>;
/// `map(in)`, for a linear map.
NodePtr apply_linear(const char* name, const NodePtr& in, const Unary& map, Unary adjoint);

/// `value` with the derivative of `model`, a simpler form of the same function that has its type and shape.
NodePtr with_derivative_of(const NodePtr& value, const NodePtr& model);
/// `in` with a derivative of zero.
NodePtr as_constant(const NodePtr& in);

/// Says that the new node `holder` was made from the host's `elements`, which have its type.
void note_upload(const NodePtr& holder, const void* elements);

/// One of the host's floats or doubles, of which a complex element is two. 0 for any other `type`.
double float_at(const void* elements, af_dtype type, std::int64_t index);

/// Says that `name` made the new node `output` from `inputs` in a way that has no derivative.
void note_no_derivative(const char* name, std::span<const NodePtr> inputs, const NodePtr& output);

}  // namespace fuse::graph
