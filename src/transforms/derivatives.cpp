#include "transforms/derivatives.h"

#include <algorithm>

#include "backend/support.h"
#include "transforms/formula.h"
#include "transforms/live_values.h"
#include "transforms/tape.h"

namespace fuse::transforms {
namespace {

/// Sums `change` over the axes that `term` lacks, and gives it the type and the shape of that.
NodePtr fitted(NodePtr change, const Term& term) {
  if (is_complex(change->type) && !is_complex(term.type)) change = Formula(change).part(Fn::Real);
  if (change->shape == term.shape) return graph::cast(std::move(change), term.type);
  Axes lacking;
  for (int axis = 0; axis < kMaxRank; ++axis) lacking[axis] = term.shape[axis] == 1;
  change = graph::cast(sum_along(change, lacking), term.type);
  return change->shape == term.shape ? change : graph::broadcast(std::move(change), term.shape);
}

[[noreturn]] void fail_no_derivative(const char* caller, const Rule& rule) {
  fail(AF_ERR_NOT_SUPPORTED,
       "{}: {} has no derivative, but the result depends on it; {}, or apply stopGradient to its input",
       caller, rule.name, rule.remedy);
}

/// One call of a function, as the steps that lead from its arguments to its results.
class Trace {
 public:
  Trace(const char* caller, const NodeFunction& function, const NodeList& arguments)
      : caller_(caller), tape_(Tape::current() != nullptr ? *Tape::current() : own_tape_.emplace()) {
    if (own_tape_) own_tape_->start();
    {
      const Tape::Scope scope(tape_, Tape::Scope::Kind::Derivative);
      first_value_ = scope.first_value;
      NodeList leaves = arguments;
      for (NodePtr& leaf : leaves) {
        const bool can_vary = is_floating(leaf->type) && leaf->elements > 0;
        if (can_vary) leaf = tape_.leaf(leaf);
        argument_numbers_.push_back(can_vary ? tape_.number_of(*leaf) : -1);
      }
      first_step_ = tape_.steps.size();
      values = function(leaves);
    }
    // This refuses a result that another thread's tape follows.
    graph::Recorder::following(values);
    for (const NodePtr& value : values) result_numbers_.push_back(tape_.number_of(*value));
    find_steps_between();
    // No outer derivative needs the sweep recorded, or the steps kept.
    if (own_tape_) own_tape_->stop();
  }

  NodeList values;

  /// A result that the host made from what it read would pass for a constant.
  void check_not_severed() const {
    if (std::ranges::none_of(result_numbers_, [&](int number) { return matters(number); }) &&
        tape_.has_read_from(first_value_))
      fail(AF_ERR_ARG,
           "{}: the result was made from numbers that the host read, and a derivative cannot follow those; "
           "keep "
           "them in arrays, as sum<array> does, or if the result is a constant, return it plus 0 * the "
           "argument",
           caller_);
  }

  /// Returns a cotangent, or null, for each argument.
  NodeList sweep_backwards(const NodeList& seeds) {
    LiveValues totals(first_value_, end_value());
    for (std::size_t i = 0; i < seeds.size(); ++i)
      if (const int number = result_numbers_[i]; seeds[i] && matters(number))
        totals.set(number, plus(totals.take(number), seeds[i]), 0);
    for (std::size_t place = end_step_; place-- > first_step_;) {
      Step& step = tape_.steps[place];
      totals.store_if(step.was_stored);
      pull_through(step, totals);
      if (own_tape_) tape_.steps.pop_back();
    }
    return gathered(totals, argument_numbers_);
  }

  /// Returns a tangent, or null, for each result.
  NodeList sweep_forwards(const NodeList& seeds) {
    LiveValues tangents(first_value_, end_value());
    for (std::size_t i = 0; i < seeds.size(); ++i)
      if (seeds[i] && matters(argument_numbers_[i])) tangents.set(argument_numbers_[i], seeds[i], 0);
    for (std::size_t place = first_step_; place < end_step_; ++place) {
      Step& step = tape_.steps[place];
      const bool was_stored = step.was_stored;
      push_through(step, tangents);
      if (own_tape_) step = {};
      tangents.store_if(was_stored);
    }
    return gathered(tangents, result_numbers_);
  }

 private:
  int end_value() const { return first_value_ + static_cast<int>(readers_.size()); }
  /// Whether the value depends on an argument, and a result on it.
  bool matters(int number) const { return number >= first_value_ && readers_[number - first_value_] > 0; }

  bool matters(Step& step) const {
    return std::ranges::any_of(step.outputs(), [&](const Term& output) { return matters(output.number); });
  }

  void find_steps_between() {
    end_step_ = tape_.steps.size();
    readers_.resize(tape_.value_count() - first_value_);
    std::vector<bool> reached(readers_.size());
    const auto is_reached = [&](int number) {
      return number >= first_value_ && reached[number - first_value_];
    };
    for (const int number : argument_numbers_)
      if (number >= 0) reached[number - first_value_] = true;
    for (std::size_t place = first_step_; place < end_step_; ++place)
      if (Step& step = tape_.steps[place];
          std::ranges::any_of(step.varying_inputs(), is_reached, &Term::number))
        for (const Term& output : step.outputs())
          reached[output.number - first_value_] = is_floating(output.type) && output.device != nullptr;

    const auto count_reader = [&](int number) {
      if (is_reached(number)) ++readers_[number - first_value_];
    };
    std::ranges::for_each(result_numbers_, count_reader);
    for (std::size_t place = end_step_; place-- > first_step_;)
      if (Step& step = tape_.steps[place]; matters(step))
        std::ranges::for_each(step.varying_inputs(), count_reader, &Term::number);
  }

  void pull_through(Step& step, LiveValues& totals) const {
    if (!matters(step)) return;
    NodeList cotangents;
    int chain = 0;
    for (const Term& output : step.outputs()) {
      chain = std::max(chain, totals.chain_of(output.number) + 1);
      cotangents.push_back(totals.take(output.number));
    }
    if (are_all_zeros(cotangents)) return;
    if (!step.rule.pull) fail_no_derivative(caller_, step.rule);
    for (Term& input : step.varying_inputs()) {
      input.readers = matters(input.number) ? readers_[input.number - first_value_] : 0;
      input.total = input.readers > 0 ? &totals.slot(input.number) : nullptr;
    }
    NodeList each = step.rule.pull(step.use(), std::move(cotangents));
    for (std::size_t i = 0; i < each.size(); ++i)
      if (const Term& input = step.inputs()[i]; each[i] && input.is_wanted())
        totals.set(input.number, plus(std::move(*input.total), fitted(std::move(each[i]), input)), chain);
  }

  void push_through(Step& step, LiveValues& tangents) {
    if (!matters(step)) return;
    NodeList given(step.inputs().size());
    int chain = 0;
    for (std::size_t i = step.rule.constant_inputs; i < given.size(); ++i) {
      const int number = step.inputs()[i].number;
      if (!matters(number)) continue;
      chain = std::max(chain, tangents.chain_of(number) + 1);
      given[i] = --readers_[number - first_value_] == 0 ? tangents.take(number) : tangents[number];
    }
    if (are_all_zeros(given)) return;
    if (!step.rule.push) fail_no_derivative(caller_, step.rule);
    NodeList each = step.rule.push(step.use(), std::move(given));
    for (std::size_t i = 0; i < each.size(); ++i)
      if (const Term& output = step.outputs()[i]; each[i] && matters(output.number))
        tangents.set(output.number, fitted(std::move(each[i]), output), chain);
  }

  static bool are_all_zeros(const NodeList& changes) {
    return std::ranges::count(changes, nullptr) == std::ssize(changes);
  }

  static NodeList gathered(const LiveValues& live, std::span<const int> numbers) {
    NodeList found;
    for (const int number : numbers) found.push_back(live[number]);
    return found;
  }

  const char* caller_;
  std::optional<Tape> own_tape_;  ///< For the outermost derivative.
  Tape& tape_;
  std::size_t first_step_ = 0, end_step_ = 0;
  int first_value_ = 0;
  std::vector<int> argument_numbers_, result_numbers_;
  std::vector<int>
      readers_;  ///< For each value from the first on, among the results and the steps that matter.
};

}  // namespace

Differentiated pull_back(const char* caller, const NodeFunction& function, const NodeList& arguments,
                         const NodeFunction& cotangents_of) {
  Trace trace(caller, function, arguments);
  const NodeList seeds = cotangents_of(trace.values);
  trace.check_not_severed();
  NodeList cotangents = trace.sweep_backwards(seeds);
  return {std::move(trace.values), std::move(cotangents)};
}

Differentiated push_forward(const char* caller, const NodeFunction& function, const NodeList& arguments,
                            const NodeList& tangents) {
  Trace trace(caller, function, arguments);
  trace.check_not_severed();
  NodeList pushed = trace.sweep_forwards(tangents);
  return {std::move(trace.values), std::move(pushed)};
}

Rule::Map adjoint_of(Rule::Map push) {
  return [push = std::move(push)](const Use& use, const NodeList& cotangents) {
    NodeList zeros(use.inputs.size());
    std::ranges::transform(use.inputs, zeros.begin(), zeros_like);
    const auto pushed = [&](const NodeList& tangents) {
      NodeList each = push(use, tangents);
      for (std::size_t i = 0; i < each.size(); ++i) each[i] = fitted(std::move(each[i]), use.outputs[i]);
      return each;
    };
    return pull_back("gradient", pushed, zeros, [&](const NodeList& /*values*/) { return cotangents; })
        .derivatives;
  };
}

}  // namespace fuse::transforms
