#include "transforms/checkpoint.h"

#include <algorithm>
#include <map>

#include "array/evaluation.h"
#include "transforms/derivatives.h"
#include "transforms/live_values.h"
#include "transforms/tape.h"

namespace fuse::transforms {
namespace {

/// Steps that were taken off a tape, with no more than it takes to make their nodes again. Its values are
/// numbered from 0: first its arguments, which are the followed values that it read, and then its own.
class Recipe {
 public:
  /// \param arguments Receives those nodes.
  /// \param kept For each value that the steps made, whether it is a result.
  Recipe(std::vector<Step> steps, int first_value, const NodeList& kept, NodeList& arguments) {
    drop_unneeded(steps, first_value, kept);
    std::map<int, int> argument_numbers;
    for (Step& step : steps)
      for (const Term& input : step.inputs())
        if (input.number >= 0 && input.number < first_value &&
            argument_numbers.try_emplace(input.number, arguments.size()).second)
          arguments.push_back(input.value);
    const int shift = static_cast<int>(arguments.size()) - first_value;
    readers_.resize(arguments.size() + kept.size());
    for (int i = 0; i < std::ssize(kept); ++i)
      if (kept[i]) ++readers_[results_.emplace_back(first_value + i + shift)];
    instructions_.reserve(steps.size());
    for (Step& step : steps) {
      Instruction& next =
          instructions_.emplace_back(maker_of(step), step.first_output + shift, step.was_stored);
      next.operands.reserve(step.inputs().size());
      for (Term& input : step.inputs()) {
        const int number = input.number;
        if (number < 0) {
          next.operands.push_back({-1, std::move(input.value)});
          continue;
        }
        next.operands.push_back({number < first_value ? argument_numbers[number] : number + shift, nullptr});
        ++readers_[next.operands.back().number];
      }
    }
  }

  NodeList operator()(const NodeList& arguments) const {
    LiveValues live(0, static_cast<int>(readers_.size()));
    std::vector<int> readers = readers_;
    for (int i = 0; i < std::ssize(arguments); ++i) live.set(i, arguments[i], 0);
    for (const Instruction& each : instructions_) {
      NodeList inputs;
      int chain = 0;
      for (const auto& [number, constant] : each.operands) {
        chain = std::max(chain, live.chain_of(number) + 1);
        inputs.push_back(number < 0 ? constant : --readers[number] == 0 ? live.take(number) : live[number]);
      }
      for (int number = each.first_output; NodePtr & output : each.make(std::move(inputs))) {
        if (readers[number] > 0) live.set(number, std::move(output), chain);
        ++number;
      }
      live.store_if(each.was_stored);
    }
    NodeList results;
    for (const int number : results_) results.push_back(live[number]);
    return results;
  }

 private:
  using Maker = std::function<NodeList(NodeList)>;

  struct Operand {
    int number;
    NodePtr constant;
  };

  struct Instruction {
    Instruction(Maker maker, int first, bool stored)
        : make(std::move(maker)), first_output(first), was_stored(stored) {}

    Maker make;
    int first_output;
    bool was_stored;
    std::vector<Operand> operands;
  };

  static Maker maker_of(Step& step) {
    if (step.records_itself) return std::move(step.rule.compute);
    return [rule = std::move(step.rule)](const NodeList& inputs) { return graph::apply_rule(rule, inputs); };
  }

  static void drop_unneeded(std::vector<Step>& steps, int first_value, const NodeList& kept) {
    std::vector<bool> needed(kept.size());
    for (std::size_t i = 0; i < kept.size(); ++i) needed[i] = kept[i] != nullptr;
    std::vector<Step> left;
    for (; !steps.empty(); steps.pop_back()) {
      Step& step = steps.back();
      const auto outputs = needed.begin() + (step.first_output - first_value);
      if (std::count(outputs, outputs + std::ssize(step.outputs()), true) == 0) continue;
      for (const Term& input : step.inputs())
        if (input.number >= first_value) needed[input.number - first_value] = true;
      left.push_back(std::move(step));
    }
    steps.assign(std::make_move_iterator(left.rbegin()), std::make_move_iterator(left.rend()));
  }

  std::vector<Instruction> instructions_;
  std::vector<int> readers_;  ///< Of each value, among the instructions and the results.
  std::vector<int> results_;
};

NodeList values_of(std::span<const Term> terms) {
  NodeList values;
  for (const Term& term : terms) values.push_back(term.value);
  return values;
}

/// The recipe as a function of only the arguments that `varies` picks.
struct Partial {
  Partial(const Recipe& whole, const Use& use, const std::function<bool(std::size_t)>& varies)
      : recipe(whole), all(values_of(use.inputs)) {
    for (std::size_t i = 0; i < all.size(); ++i)
      if (varies(i)) places.push_back(i);
  }

  NodeList picked(const NodeList& each) const {
    NodeList some;
    for (const std::size_t place : places) some.push_back(each[place]);
    return some;
  }
  NodeList placed(const NodeList& some, NodeList others) const {
    for (std::size_t i = 0; i < places.size(); ++i) others[places[i]] = some[i];
    return others;
  }
  NodeList operator()(const NodeList& some) const { return recipe(placed(some, all)); }

  const Recipe& recipe;
  NodeList all;
  std::vector<std::size_t> places;
};

Rule rule_of(const std::shared_ptr<const Recipe>& recipe) {
  const auto push = [recipe](const Use& use, const NodeList& tangents) {
    const Partial part(*recipe, use, [&](std::size_t i) { return tangents[i] != nullptr; });
    return push_forward("checkpoint", std::cref(part), part.picked(part.all), part.picked(tangents))
        .derivatives;
  };
  const auto pull = [recipe](const Use& use, const NodeList& cotangents) {
    const Partial part(*recipe, use, [&](std::size_t i) { return use.inputs[i].is_wanted(); });
    const NodeList some =
        pull_back("checkpoint", std::cref(part), part.picked(part.all), [&](const NodeList&) {
          return cotangents;
        }).derivatives;
    // Left pending, they would hold all that was computed again.
    NodeList found = some;
    std::erase(found, nullptr);
    api::evaluate(found);
    return part.placed(some, NodeList(part.all.size()));
  };
  return {"checkpoint", Rule::Needs::Inputs,
          [recipe](const NodeList& arguments) { return (*recipe)(arguments); }, push, pull};
}

/// The one step that a checkpoint leaves on its tape.
struct Collapsed {
  std::shared_ptr<const Recipe> recipe;
  NodeList arguments, results;
};

Collapsed run_and_collapse(Tape& tape, const std::function<void()>& body) {
  const std::size_t first_step = tape.steps.size();
  const int first_value = tape.value_count();
  // The steps cannot stay on the tape as they are, even if the body fails: they lack what their rules need.
  const auto collapse = [&] {
    std::vector steps(std::make_move_iterator(tape.steps.begin() + static_cast<std::ptrdiff_t>(first_step)),
                      std::make_move_iterator(tape.steps.end()));
    // Whatever varies and still lives is a result, as the body may have left it in any variable.
    Collapsed one{nullptr, {}, tape.cut_from(first_step, first_value)};
    one.recipe = std::make_shared<const Recipe>(std::move(steps), first_value, one.results, one.arguments);
    std::erase(one.results, nullptr);
    if (!one.results.empty()) tape.note_rule(rule_of(one.recipe), one.arguments, one.results, false);
    return one;
  };
  try {
    const Tape::Scope scope(tape, Tape::Scope::Kind::Checkpoint);
    body();
  } catch (...) {
    collapse();
    throw;
  }
  return collapse();
}

}  // namespace

void checkpoint(const std::function<NodeList()>& body) {
  if (Tape* const tape = Tape::current())
    run_and_collapse(*tape, [&] { api::evaluate(body()); });
  else
    body();
}

RecordedCall record_call(const std::function<NodePtr(const NodePtr&)>& function, const NodePtr& argument) {
  Tape& tape = *Tape::current();
  const NodePtr leaf = tape.leaf(argument);
  NodePtr result;
  Collapsed call = run_and_collapse(tape, [&] { result = graph::same_value(function(leaf)); });
  const auto place = std::ranges::find(call.results, result) - call.results.begin();
  if (place == std::ssize(call.results))
    return {{leaf}, [result](const NodeList& /*inputs*/) { return NodeList{result}; }};
  NodeList inputs{leaf};
  std::vector<std::size_t> sources;
  for (NodePtr& read : call.arguments) {
    const bool is_leaf = tape.number_of(*read) == tape.number_of(*leaf);
    sources.push_back(is_leaf ? 0 : inputs.size());
    if (!is_leaf) inputs.push_back(std::move(read));
  }
  return {inputs, [recipe = call.recipe, sources, place](const NodeList& given) {
            NodeList arguments;
            for (const std::size_t source : sources) arguments.push_back(given[source]);
            return NodeList{(*recipe)(arguments)[place]};
          }};
}

}  // namespace fuse::transforms
