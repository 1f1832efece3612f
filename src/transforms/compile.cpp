#include "transforms/compile.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "array/checks.h"
#include "array/evaluation.h"
#include "array/storage.h"
#include "backend/support.h"

namespace fuse::transforms {
namespace {

/// The random numbers of the function that this thread is compiling.
struct Draws {
  Draws();
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;
  ~Draws();

  NodeList nodes;
  std::vector<Draw> sources;
};
thread_local Draws* noted_draws = nullptr;

Draws::Draws() { noted_draws = this; }
Draws::~Draws() { noted_draws = nullptr; }

NodePtr placeholder_for(const NodePtr& argument) {
  if (argument->elements == 0) return argument;
  auto buffer = std::make_shared<Buffer>(*argument->device, backend::Address{}, nullptr, true);
  buffer->is_placeholder = true;
  return api::over_buffer(*argument->device, argument->type, argument->shape, std::move(buffer));
}

bool is_empty(const NodePtr& node) { return node->elements == 0; }

int argument_holding(const Stored& part, const NodeList& placeholders) {
  const auto buffer_of = [](const NodePtr& placeholder) { return placeholder->stored()->buffer; };
  return static_cast<int>(std::ranges::find(placeholders, part.buffer, buffer_of) - placeholders.begin());
}

[[noreturn]] void refuse_stranger() {
  fail(AF_ERR_ARG,
       "compile: the function uses an array that another compiled function left in a variable, and which has "
       "no "
       "value; have that function return it");
}

/// The work behind `results` that is the same in each call, and worth doing only once.
/// \param sources The placeholders and the draws of this function.
NodeList constant_work(const NodeList& results, const NodeList& sources) {
  const auto is_own = [&](const Node& node) {
    return std::ranges::any_of(sources, [&](const NodePtr& source) {
      const Stored *const own = source->stored(), *const other = node.stored();
      return source.get() == &node || (own != nullptr && other != nullptr && own->buffer == other->buffer);
    });
  };
  NodeList found;
  std::unordered_set<const Node*> seen;
  const std::scoped_lock lock(graph_mutex());
  for (NodeList waiting = results; !waiting.empty();) {
    const NodePtr node = std::move(waiting.back());
    waiting.pop_back();
    if (!seen.insert(node.get()).second) continue;
    if (node->awaits_call() && node->inputs().empty() && !is_own(*node)) refuse_stranger();
    const bool is_work = (node->depth() > 1 || node->is_owed() || node->cost >= kMathsCost) &&
                         !node->is_expanded() && !std::holds_alternative<OperandList>(node->operation());
    if (node->has_value() && is_work)
      found.push_back(node);
    else
      waiting.insert(waiting.end(), node->inputs().begin(), node->inputs().end());
  }
  return found;
}

/// Leaves each argument stored as a `Replay` needs it, in memory that the user cannot write to.
void store_densely(NodeList& arguments) {
  for (NodePtr& argument : arguments) argument = graph::unalias(argument);
  const auto is_pending = [](const NodePtr& node) { return node->stored() == nullptr; };
  if (std::ranges::any_of(arguments, is_pending)) api::evaluate(arguments);
  for (NodePtr& argument : arguments)
    if (!is_empty(argument) && (api::address_of(*argument) % jit::Replay::kAlignment != 0 ||
                                !argument->is_linear() || argument->is_lent()))
      api::evaluate(argument = graph::copy(argument));
}

}  // namespace

bool is_compiling() { return noted_draws != nullptr; }

void note_draw(const NodePtr& random, Draw draw) {
  noted_draws->nodes.push_back(random);
  noted_draws->sources.push_back(std::move(draw));
}

Compiled::Operations::Operations(NodeList results, const NodeList& placeholders) {
  std::erase_if(results, is_empty);
  if (results.empty()) return;
  // A snapshot leaves out a root that is stored.
  for (NodePtr& result : results) result = graph::copy(result);
  const std::scoped_lock lock(graph_mutex());
  jit::Snapshot snapshot(*results.front()->device, results, jit::Snapshot::Runs::Many);
  key = std::move(snapshot.key);
  numbers = std::move(snapshot.slots);
  for (const auto& [place, routine] : snapshot.routines)
    for (const double number : routine->numbers) numbers.push_back(std::bit_cast<std::uint64_t>(number));
  for (const jit::Snapshot::Entry& entry : snapshot.entries) {
    const Stored* const storage = entry.node->stored();
    if (storage == nullptr) continue;
    if (entry.node->has_value())
      captured.push_back(storage->buffer);
    else
      key.push_back(argument_holding(*storage, placeholders));
  }
}

Compiled::Compiled(const NodeFunction& function, const NodeList& arguments, bool is_compared) {
  NodeList placeholders(arguments.size());
  std::ranges::transform(arguments, placeholders.begin(), placeholder_for);
  std::optional<Draws> draws(std::in_place);
  NodeList values = function(placeholders);
  const NodeList randoms = std::move(draws->nodes);
  draws_ = std::move(draws->sources);
  draws.reset();
  if (is_compared) operations_.emplace(values, placeholders);

  NodeList sources = placeholders, roots;
  sources.insert(sources.end(), randoms.begin(), randoms.end());
  api::evaluate(constant_work(values, sources));
  for (NodePtr& value : values) {
    value = graph::unalias(value);
    Result& result = results_.emplace_back(Result{value->device, value->type, value->shape});
    if (!value->awaits_call()) {
      result.constant = value->is_lent() ? api::evaluate_dense(graph::copy(value)) : value;
    } else if (const Stored* const storage = value->stored()) {
      result.argument = argument_holding(*storage, placeholders);
      result.layout = {nullptr, storage->offset, storage->strides};
    } else {
      result.computed = static_cast<int>(std::ranges::find(roots, value) - roots.begin());
      if (result.computed == std::ssize(roots)) roots.push_back(value);
      api::check_same_device("compile", *roots.front(), *value);
    }
  }
  if (!roots.empty()) replay_.emplace(*roots.front()->device, placeholders, randoms, roots);
}

NodeList Compiled::operator()(NodeList arguments) const {
  store_densely(arguments);
  std::vector<Random> draws(draws_.size());
  std::ranges::transform(draws_, draws.begin(), [](const Draw& draw) { return draw(); });
  std::vector<Stored> computed;
  if (replay_) api::retry_with_more_memory([&] { computed = replay_->run(arguments, draws); });

  NodeList values;
  values.reserve(results_.size());
  for (const Result& result : results_) {
    if (result.constant) {
      values.push_back(result.constant);
      continue;
    }
    Stored storage = result.computed >= 0 ? computed[result.computed] : *arguments[result.argument]->stored();
    storage.offset += result.layout.offset;
    storage.strides = result.computed >= 0 ? result.shape.dense_strides() : result.layout.strides;
    values.push_back(graph::stored(*result.device, result.type, result.shape, std::move(storage)));
  }
  if (!values.empty()) api::launch_and_check(*values.front());
  return values;
}

}  // namespace fuse::transforms
