// What a function has done with the arrays that vary, in order. A thread has one tape however many
// derivatives are nested: each has leaves of its own, and an outer one sees an inner one's sweep as more
// steps.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "graph/recorder.h"
#include "transforms/host_reads.h"
#include "transforms/update_rules.h"

namespace fuse::transforms {

/// One use of a rule. Values are numbered in the order in which they were made.
struct Step {
  Rule rule;
  bool records_itself = false;  ///< See `Recorder::note_rule`.
  bool was_stored = false;      ///< Whether the function's state was evaluated up to here.
  int first_output = 0, output_end = 0;
  std::vector<Term> terms;  ///< The inputs, and then the outputs.

  std::span<Term> inputs() { return std::span(terms).first(terms.size() - (output_end - first_output)); }
  std::span<Term> outputs() { return std::span(terms).last(output_end - first_output); }
  /// Those that have a part in the derivative.
  std::span<Term> varying_inputs() { return inputs().subspan(rule.constant_inputs); }
  Use use() { return {inputs(), outputs()}; }
};

class Tape final : public graph::Recorder {
 public:
  /// This thread's, or null.
  static Tape* current() { return static_cast<Tape*>(Recorder::current()); }
  using Recorder::number_of;
  using Recorder::start;
  using Recorder::stop;

  std::deque<Step> steps;
  int value_count() const { return static_cast<int>(values_.size()); }
  /// Whether the host has read a value that varies, among those from `first` on.
  bool has_read_from(int first) const { return last_read_ >= first; }

  /// A new node with the value of `in`, which varies.
  NodePtr leaf(const NodePtr& in);

  /// While it lives, steps keep what their rules need; or, for a checkpoint, only what comes from outside.
  class Scope {
   public:
    enum class Kind : std::uint8_t { Derivative, Checkpoint };

    Scope(Tape& tape, Kind kind);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    const std::size_t first_step;
    const int first_value;

   private:
    friend class Tape;

    Tape& tape_;
    const Scope* outer_;
    Kind kind_;
    int checkpoint_start_;  ///< The first value of the innermost checkpoint, or -1.
  };

  /// Removes the steps and the values from those on. Returns the nodes of those values, or null for each one
  /// that has ended or does not vary. They were made within a checkpoint, and are followed no longer.
  NodeList cut_from(std::size_t first_step, int first_value);

  bool varies(const Node& followed) const override { return values_[number_of(followed)].varies; }
  void note_operation(const Operation& operation, std::span<const NodePtr> inputs,
                      const NodePtr& result) override;
  void note_rule(Rule rule, std::span<const NodePtr> inputs, std::span<const NodePtr> outputs,
                 bool records_itself) override;
  void note_evaluation(std::span<const NodePtr> nodes) override;
  void note_host_read(const Node& followed, const void* elements) override;
  void note_host_number(const NodePtr& holder, double number, af_dtype type) override;

 private:
  struct Value {
    std::size_t step;
    bool varies;
    std::weak_ptr<Node> node;  ///< Only within a checkpoint.
  };

  bool is_in_checkpoint() const { return scope_ != nullptr && scope_->checkpoint_start_ >= 0; }
  bool varies(const NodePtr& any) const { return any && number_of(*any) >= 0 && varies(*any); }
  Rule node_rule(const Operation& operation, std::span<const NodePtr> inputs, const Node& result) const;
  std::optional<FilledPart> filled_by(const Operation& operation, std::span<const NodePtr> inputs) const;
  void append(Rule rule, std::span<const NodePtr> inputs, std::span<const NodePtr> outputs,
              bool records_itself, bool outputs_vary);

  std::vector<Value> values_;
  const Scope* scope_ = nullptr;
  int last_read_ = -1;
  HostReads host_reads_;
  /// By their numbers, the arrays that are being filled in place, and that nothing has read so far.
  std::unordered_map<int, FilledPart> filled_;
};

}  // namespace fuse::transforms
