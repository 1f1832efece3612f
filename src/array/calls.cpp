#include "array/calls.h"

#include <algorithm>
#include <list>

#include "array/checks.h"
#include "array/evaluation.h"
#include "backend/support.h"
#include "backend/trace.h"
#include "graph/recorder.h"
#include "runtime/device_manager.h"

namespace fuse::api {
namespace {

/// Past either of these, a join writes each part to its place at once. As an operand of a call, a part takes
/// longer to plan than to copy (`many_columns`), and a pending one is stored twice.
constexpr std::size_t kMostDeferredParts = 1024;
constexpr int kMostPendingParts = 32;

bool needs_no_copy(const Node& node) {
  const std::scoped_lock lock(graph_mutex());
  return std::holds_alternative<Call>(node.operation()) ||
         (node.stored() != nullptr && node.is_linear() && !node.is_lent());
}

/// Null if the backend has no direct way.
NodePtr copy_between_peers(Device& device, const NodePtr& in) {
  const NodePtr source = evaluate_dense(in);
  NodePtr copy = uninitialised(device, in->type, in->shape);
  const backend::Address from = address_of(*source);
  Stream &sender = *in->device->streams.current(), &receiver = *device.streams.current();
  receiver.wait_for(sender.mark());
  if (!device.driver->copy_from(receiver.queue(), address_of(*copy), *in->device->driver, from,
                                in->elements * size_of(in->type)))
    return nullptr;
  // Only the sender counts among the source's users.
  sender.wait_for(receiver.mark());
  return copy;
}

Rule identity_rule(std::function<NodeList(NodeList)> compute) {
  const auto unchanged = [](const Use& /*use*/, NodeList each) { return each; };
  return {"", Rule::Needs::Nothing, std::move(compute), unchanged, unchanged};
}

Rule join_rule(int axis) {
  const auto push = [axis](const Use& use, NodeList tangents) {
    for (std::size_t i = 0; i < tangents.size(); ++i)
      if (const Term& part = use.inputs[i]; !tangents[i])
        tangents[i] = graph::constant(part.device, part.type, part.shape, 0);
    return NodeList{join_unfused(tangents, axis)};
  };
  const auto pull = [axis](const Use& use, const NodeList& whole) {
    // Slices of what is stored need no plan for each offset.
    evaluate(whole);
    NodeList parts;
    for (std::int64_t first = 0; const Term& part : use.inputs) {
      parts.push_back(graph::slice(whole[0], axis, first, part.shape[axis]));
      first += part.shape[axis];
    }
    return parts;
  };
  return {"join", Rule::Needs::Nothing,
          [axis](const NodeList& parts) { return NodeList{join_unfused(parts, axis)}; }, push, pull};
}

}  // namespace

NodePtr call_routine(const char* name, const Routine::Result& result, std::initializer_list<NodePtr> operands,
                     std::function<void(Routine::Nodes in, const NodePtr& out)> write,
                     std::vector<double> numbers) {
  auto write_first = [write = std::move(write)](Routine::Nodes in, Routine::Nodes out) { write(in, out[0]); };
  return graph::call(*(*operands.begin())->device,
                     {name, {result}, std::move(write_first), false, std::move(numbers)}, operands)
      .front();
}

NodeList in_each_call(const char* name, std::vector<Routine::Result> results, const NodeList& operands,
                      std::function<NodeList(Routine::Nodes)> function) {
  auto copy_results = [function = std::move(function)](Routine::Nodes in, Routine::Nodes out) {
    const NodeList values = function(in);
    for (std::size_t i = 0; i < out.size(); ++i) evaluate_into(values[i], *out[i]->stored());
  };
  return graph::call(*operands.front()->device, {name, std::move(results), std::move(copy_results)},
                     operands);
}

std::vector<NodePtr> unfused(std::span<const NodePtr> values) {
  if (std::ranges::any_of(values, graph::varies))
    return graph::apply_rule(identity_rule([](const NodeList& each) { return unfused(each); }),
                             {values.begin(), values.end()});
  // Each result starts as its operand, which leaves the routine nothing to do.
  Routine store{"store", {}, [](Routine::Nodes /*in*/, Routine::Nodes /*out*/) {}};
  for (const NodePtr& value : values)
    store.results.push_back({value->type, value->shape, static_cast<int>(store.results.size())});
  return graph::call(*values.front()->device, std::move(store), values);
}

af::array unfused(const af::array& value) {
  const NodePtr node = graph::unalias(node_of(value));
  return wrap(needs_no_copy(*node) ? node : unfused({&node, 1}).front());
}

NodePtr join_unfused(std::span<const NodePtr> parts, int axis) {
  if (parts.size() == 1) return parts.front();
  if (graph::Recorder::following(parts) != nullptr)
    return graph::apply_rule(join_rule(axis), {parts.begin(), parts.end()})[0];
  const Node& first = *parts.front();
  Shape shape = first.shape.with(axis, 0);
  for (const NodePtr& part : parts)
    shape = broadcast_shape(shape, part->shape).with(axis, shape[axis] + part->shape[axis]);
  checked_shape("join", shape);
  const auto write = [axis](Routine::Nodes in, Routine::Nodes out) {
    View place;
    for (const NodePtr& part : in) {
      const Stored layout = graph::layout_of({nullptr, 0, out[0]->stored()->strides}, part->shape, place);
      evaluate(graph::update_in_place(out[0], part, {layout.strides, layout.offset, true}));
      place.offset[axis] += part->shape[axis];
    }
  };
  const auto is_pending = [](const NodePtr& part) { return graph::unalias(part)->stored() == nullptr; };
  if (std::ranges::any_of(parts, &Node::awaits_call) ||
      (parts.size() <= kMostDeferredParts && std::ranges::count_if(parts, is_pending) <= kMostPendingParts))
    return graph::call(*first.device, {"join", {{first.type, shape}}, write, true}, parts).front();
  NodePtr whole = uninitialised(*first.device, first.type, shape);
  write(parts, {&whole, 1});
  return whole;
}

NodePtr writable_copy(const NodePtr& in, Holder holder) {
  if (graph::Recorder::following({&in, 1}) != nullptr)
    return graph::apply_rule(
        identity_rule([holder](const NodeList& each) { return NodeList{writable_copy(each[0], holder)}; }),
        {in})[0];
  NodePtr copy = uninitialised(*in->device, in->type, in->shape, holder);
  evaluate_into(in, *copy->stored());
  return copy;
}

NodePtr dense(const NodePtr& in) {
  if (in->awaits_call()) return unfused({&in, 1})[0];
  const NodePtr direct = graph::unalias(in);
  if (direct->is_owed()) evaluate(direct);
  return direct->stored() != nullptr && direct->is_linear() ? direct : writable_copy(in);
}

NodePtr move_to(Device& device, const NodePtr& in) {
  if (in->elements == 0 || in->device == &device) return in;
  if (graph::Recorder::following({&in, 1}) != nullptr) {
    const auto to = [](Device& other) { return [&other](const NodePtr& x) { return move_to(other, x); }; };
    return graph::apply_linear("toDevice", in, to(device), to(*in->device));
  }
  if (in->device->backend == device.backend)
    if (NodePtr copy = copy_between_peers(device, in)) return copy;
  return upload(device, in->type, in->shape, HostBytes(in).data());
}

void fail_not_built(const char* function, const Device& device, std::string_view family) {
  fail(AF_ERR_NOT_CONFIGURED,
       "{}: the {} backend's {} library was not built or not installed; install the package that configuring "
       "ArrayFuse lists among its disabled features, and build again",
       function, device.backend_title, family);
}

CallingDevice::CallingDevice(const char* function, Device& home, std::string_view family)
    : home_(&home), device_(&home) {
  if (home.driver->vendor_calls(family) != nullptr) return;
  device_ = &device_at(function, 0, AF_BACKEND_CPU);
  if (device_->driver->vendor_calls(family) == nullptr) fail_not_built(function, *device_, family);
  trace(Channel::Platform, "{} goes through the host, as {} has no {} library", function, home.name, family);
}

backend::Workspace workspace_on(Device& device) {
  const auto allocate = [&device, scratch = std::make_shared<std::list<Buffer>>()](std::uint64_t bytes) {
    return std::bit_cast<void*>(scratch->emplace_back(device, bytes, Holder::Scratch).ordered_address());
  };
  const auto locate = [&device](const void* address) {
    return device.driver->locate(std::bit_cast<backend::Address>(address));
  };
  return {&device, device.queue(), allocate, locate};
}

}  // namespace fuse::api
