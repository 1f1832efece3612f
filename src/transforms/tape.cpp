#include "transforms/tape.h"

#include <algorithm>

#include "array/evaluation.h"
#include "graph/compose.h"
#include "transforms/node_rules.h"

namespace fuse::transforms {
namespace {

bool can_vary(const NodePtr& node) { return is_floating(node->type) && node->elements > 0; }

/// The user may write to lent memory before the sweep reads it.
NodePtr lasting(const NodePtr& node) {
  if (!node->is_lent()) return node;
  const graph::Recorder::Pause pause;
  NodePtr copy = graph::copy(node);
  api::evaluate(copy);
  copy->mark = node->mark;
  return copy;
}

}  // namespace

Tape::Scope::Scope(Tape& tape, Kind kind)
    : first_step(tape.steps.size()),
      first_value(tape.value_count()),
      tape_(tape),
      outer_(std::exchange(tape.scope_, this)),
      kind_(kind),
      checkpoint_start_(kind == Kind::Checkpoint ? first_value
                        : outer_ != nullptr      ? outer_->checkpoint_start_
                                                 : -1) {}

Tape::Scope::~Scope() { tape_.scope_ = outer_; }

Rule Tape::node_rule(const Operation& operation, std::span<const NodePtr> inputs, const Node& result) const {
  Rule rule = rule_for(operation, inputs);
  if (is_in_checkpoint()) rule.compute = maker_of(operation, result);
  return rule;
}

NodePtr Tape::leaf(const NodePtr& in) {
  NodePtr node = graph::unfollowed(in);
  if (node->reads_lent()) api::evaluate(node);
  append(node_rule(Reshape{}, {&in, 1}, *node), {&in, 1}, {&node, 1}, true, true);
  return node;
}

NodeList Tape::cut_from(std::size_t first_step, int first_value) {
  NodeList nodes;
  for (const Value& value : std::span(values_).subspan(first_value)) {
    NodePtr node = value.node.lock();
    // A node that was overwritten stands for its latest value only.
    if (node && number_of(*node) != first_value + std::ssize(nodes)) node.reset();
    if (node) node->mark = {};
    nodes.push_back(value.varies ? std::move(node) : nullptr);
  }
  steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(first_step), steps.end());
  values_.resize(first_value);
  last_read_ = std::min(last_read_, first_value);
  host_reads_.forget_sources_if([&](const Node& source) { return number_of(source) >= first_value; });
  filled_.clear();
  return nodes;
}

void Tape::note_operation(const Operation& operation, std::span<const NodePtr> inputs,
                          const NodePtr& result) {
  if (!can_vary(result) && !is_in_checkpoint()) return;
  const std::optional<FilledPart> filled = filled_by(operation, inputs);
  const auto* const update = filled ? std::get_if<UpdateInPlace>(&operation) : nullptr;
  note_rule(update != nullptr ? filling_rule(*update) : node_rule(operation, inputs, *result), inputs,
            {&result, 1}, true);
  if (filled) filled_.emplace(number_of(*result), *filled);
}

/// All that varies after an update which puts a varying part where nothing varied. Nothing for any other
/// operation.
std::optional<FilledPart> Tape::filled_by(const Operation& operation, std::span<const NodePtr> inputs) const {
  const auto* const lazy = std::get_if<Update>(&operation);
  const auto* const in_place = std::get_if<UpdateInPlace>(&operation);
  if ((lazy == nullptr && in_place == nullptr) || is_in_checkpoint() || !varies(inputs[1]))
    return std::nullopt;
  FilledPart filled = lazy != nullptr ? FilledPart(*lazy, inputs[1]->shape)
                                      : FilledPart(*in_place, inputs[0]->shape, inputs[1]->shape);
  if (!varies(inputs[0])) return filled;
  const auto earlier = filled_.find(number_of(*inputs[0]));
  return earlier != filled_.end() && filled.join_apart(earlier->second) ? std::optional(filled)
                                                                        : std::nullopt;
}

void Tape::note_rule(Rule rule, std::span<const NodePtr> inputs, std::span<const NodePtr> outputs,
                     bool records_itself) {
  const bool outputs_vary = std::ranges::any_of(inputs.subspan(rule.constant_inputs),
                                                [&](const NodePtr& in) { return varies(in); });
  // What a checkpoint cannot make again, it keeps.
  if (!rule.compute && is_in_checkpoint()) {
    if (!outputs_vary) {
      for (const NodePtr& output : outputs)
        if (number_of(*output) >= 0) output->mark = {};
      return;
    }
    rule.compute = [kept = NodeList(outputs.begin(), outputs.end())](const NodeList& /*inputs*/) {
      return kept;
    };
  }
  // A checkpoint must be able to make masks and indices again too, or they would keep their sources alive.
  if (outputs_vary || is_in_checkpoint())
    append(std::move(rule), inputs, outputs, records_itself, outputs_vary);
}

void Tape::append(Rule rule, std::span<const NodePtr> inputs, std::span<const NodePtr> outputs,
                  bool records_itself, bool outputs_vary) {
  using enum Rule::Needs;
  const bool serves_sweep = outputs_vary && (scope_ == nullptr || scope_->kind_ == Scope::Kind::Derivative);
  const auto varying = std::ranges::count_if(inputs, [&](const NodePtr& in) { return varies(in); });
  const auto is_needed = [&](const NodePtr& in) {
    if (is_in_checkpoint() && number_of(*in) < scope_->checkpoint_start_) return true;
    return serves_sweep && (!is_floating(in->type) || rule.needs == Inputs || rule.needs == Everything ||
                            (rule.needs == OtherFactors && varying > (varies(in) ? 1 : 0)));
  };
  Step step;
  step.terms.reserve(inputs.size() + outputs.size());
  for (const NodePtr& in : inputs)
    if (in && !filled_.empty()) filled_.erase(number_of(*in));
  for (const NodePtr& in : inputs)
    step.terms.push_back(
        in ? Term{in->device, in->type, number_of(*in), in->shape, is_needed(in) ? lasting(in) : nullptr}
           : Term());
  const bool keeps_outputs = serves_sweep && (rule.needs == Outputs || rule.needs == Everything);
  step.first_output = value_count();
  for (const NodePtr& out : outputs) {
    step.terms.push_back({out->device, out->type, value_count(), out->shape, keeps_outputs ? out : nullptr});
    if (out->elements > 0) mark(*out, value_count());
    values_.push_back({steps.size(), outputs_vary && can_vary(out), is_in_checkpoint() ? out : nullptr});
  }
  step.output_end = value_count();
  step.rule = std::move(rule);
  step.records_itself = records_itself;
  steps.push_back(std::move(step));
}

void Tape::note_evaluation(std::span<const NodePtr> nodes) {
  int latest = -1;
  for (const NodePtr& node : nodes)
    if (node->stored() == nullptr) latest = std::max(latest, number_of(*node));
  if (latest >= 0) steps[values_[latest].step].was_stored = true;
}

void Tape::note_host_read(const Node& followed, const void* elements) {
  constexpr std::int64_t kMostElements = 8;
  if (!varies(followed)) return;
  last_read_ = std::max(last_read_, number_of(followed));
  if (elements == nullptr) return;
  // The node itself would keep its memory.
  const NodePtr stand_in = graph::constant(followed.device, followed.type, followed.shape, 0);
  mark(*stand_in, number_of(followed));
  for (std::int64_t i = 0; i < std::min(followed.elements, kMostElements); ++i)
    host_reads_.add(graph::float_at(elements, followed.type, i), real_type(followed.type), stand_in);
}

void Tape::note_host_number(const NodePtr& holder, double number, af_dtype type) {
  if (const NodePtr source = host_reads_.source_of(number, type))
    note_rule({.name = "a number that the host read", .remedy = "keep it in an array, as sum<array> does"},
              {&source, 1}, {&holder, 1}, false);
}

}  // namespace fuse::transforms
