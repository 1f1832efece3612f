#include "graph/recorder.h"

#include <algorithm>
#include <set>

#include "backend/support.h"
#include "graph/compose.h"

namespace fuse::graph {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local Recorder* own_recorder = nullptr;

struct StartedRecorders {
  std::mutex mutex;
  std::set<std::uint32_t> serials;
  std::uint32_t last_serial = 0;
};

bool is_started(std::uint32_t serial) {
  auto& started = immortal<StartedRecorders>();
  const std::scoped_lock lock(started.mutex);
  return started.serials.contains(serial);
}

[[gnu::tls_model("initial-exec")]] thread_local int pauses = 0;

NodeList first_only(NodeList nodes) {
  nodes.resize(1);
  return nodes;
}

}  // namespace

Recorder* Recorder::current() { return own_recorder; }

Recorder* Recorder::following(std::span<const NodePtr> nodes) {
  if (!are_any() || (own_recorder == nullptr && pauses > 0)) return nullptr;
  Recorder* found = nullptr;
  for (const NodePtr& node : nodes) {
    if (!node || node->mark.recorder == 0) continue;
    if (own_recorder != nullptr && node->mark.recorder == own_recorder->serial_)
      found = own_recorder;
    else if (pauses == 0 && is_started(node->mark.recorder))
      fail(AF_ERR_NOT_SUPPORTED,
           "a derivative is being taken through this array on another thread, and cannot follow it here; do "
           "the work on that thread, or pass stopGradient of the array");
  }
  return found;
}

void Recorder::start() {
  auto& started = immortal<StartedRecorders>();
  const std::scoped_lock lock(started.mutex);
  serial_ = started.last_serial = std::max(started.last_serial + 1, 1U);
  started.serials.insert(serial_);
  ++started_count;
  own_recorder = this;
}

void Recorder::stop() {
  if (serial_ == 0) return;
  auto& started = immortal<StartedRecorders>();
  const std::scoped_lock lock(started.mutex);
  started.serials.erase(std::exchange(serial_, 0));
  --started_count;
  own_recorder = nullptr;
}

Recorder::Pause::Pause() : paused_(std::exchange(own_recorder, nullptr)) { ++pauses; }

Recorder::Pause::~Pause() {
  --pauses;
  own_recorder = paused_;
}

bool varies(const NodePtr& node) {
  const Recorder* const recorder = Recorder::following({&node, 1});
  return recorder != nullptr && recorder->varies(*node);
}

NodePtr same_value(const NodePtr& in) {
  if (in->elements == 0) return in;
  if (in->is_lent()) return copy(in);
  // Of the nodes that cost nothing, each keeps what later passes know about such an input.
  const Operation identity = in->is_linear() ? Operation(Reshape{}) : Operation(View{});
  const Stored* const storage = in->stored();
  if (storage == nullptr) return make_any(in->device, in->type, in->shape, identity, {in});
  NodePtr result = stored(*in->device, in->type, in->shape, *storage);
  if (Recorder* const recorder = Recorder::following({&in, 1}))
    recorder->note_operation(identity, {&in, 1}, result);
  return result;
}

NodePtr unfollowed(const NodePtr& in) {
  const Recorder::Pause pause;
  return same_value(in);
}

NodeList apply_rule(Rule rule, const NodeList& inputs) {
  Recorder* const recorder = Recorder::following(inputs);
  if (recorder == nullptr) return rule.compute(inputs);
  NodeList outputs;
  {
    const Recorder::Pause pause;
    outputs = rule.compute(inputs);
    for (NodePtr& output : outputs) output = same_value(output);
  }
  recorder->note_rule(std::move(rule), inputs, outputs);
  return outputs;
}

NodePtr apply_linear(const char* name, const NodePtr& in, const Unary& map, Unary adjoint) {
  return apply_rule({name, Rule::Needs::Nothing, [map](const NodeList& x) { return NodeList{map(x[0])}; },
                     [map](const Use&, const NodeList& tangent) { return NodeList{map(tangent[0])}; },
                     [adjoint = std::move(adjoint)](const Use&, const NodeList& cotangent) {
                       return NodeList{adjoint(cotangent[0])};
                     }},
                    {in})[0];
}

NodePtr with_derivative_of(const NodePtr& value, const NodePtr& model) {
  if (!varies(model)) return value;
  return apply_rule(
      {"", Rule::Needs::Nothing, first_only,
       [](const Use&, const NodeList& tangents) { return NodeList{tangents[1]}; },
       [](const Use&, const NodeList& cotangent) { return NodeList{nullptr, cotangent[0]}; }, 1},
      {value, model})[0];
}

NodePtr as_constant(const NodePtr& in) {
  return apply_rule({.name = "", .compute = first_only, .constant_inputs = 1}, {in})[0];
}

void note_upload(const NodePtr& holder, const void* elements) {
  if (Recorder* const recorder = Recorder::current())
    recorder->note_host_number(holder, float_at(elements, holder->type, 0), real_type(holder->type));
}

double float_at(const void* elements, af_dtype type, std::int64_t index) {
  if (real_type(type) == f64) return static_cast<const double*>(elements)[index];
  return real_type(type) == f32 ? static_cast<const float*>(elements)[index] : 0;
}

void note_no_derivative(const char* name, std::span<const NodePtr> inputs, const NodePtr& output) {
  if (Recorder* const recorder = Recorder::following(inputs))
    recorder->note_rule({name}, inputs, {&output, 1});
}

}  // namespace fuse::graph
