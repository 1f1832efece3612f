#include "jit/rewrite/graph.h"

#include <algorithm>

#include "runtime/device.h"

namespace fuse::jit {
namespace {

Vertex vertex_of(const Snapshot& snapshot, int place, std::vector<int> inputs) {
  const Snapshot::Entry& entry = snapshot.entries[place];
  const Node& node = *entry.node;
  Vertex vertex{node.operation(), node.type,          node.shape,    std::move(inputs), place,
                entry.wanted,     node.is_expanded(), entry.aligned, entry.users > 1};
  if (const Stored* const storage = node.stored()) {
    vertex.strides = storage->strides;
    vertex.operation = Stored{};
  }
  if (auto* const call = std::get_if<Call>(&vertex.operation)) call->routine = nullptr;
  if (vertex.as<Product>() != nullptr) vertex.operation = Product{};
  return vertex;
}

/// The vertices of an entry's inputs, with each list of operands spelt out.
void collect_inputs(const Snapshot& snapshot, int place, const std::vector<int>& copies,
                    std::vector<int>& inputs) {
  for (const int input : snapshot.entries[place].inputs) {
    if (input < 0) return;
    const Snapshot::Entry& entry = snapshot.entries[input];
    if (std::holds_alternative<OperandList>(entry.node->operation()) && entry.inputs[0] >= 0)
      collect_inputs(snapshot, input, copies, inputs);
    else
      inputs.push_back(copies[input]);
  }
}

}  // namespace

Graph::Graph(const Snapshot& snapshot)
    : target_(&snapshot.device->target), entries_(static_cast<int>(snapshot.entries.size())) {
  std::vector<int> copies(snapshot.entries.size(), Vertex::kNone);
  for (int place = 0; place < std::ssize(copies); ++place) {
    const Snapshot::Entry& entry = snapshot.entries[place];
    if (copies[place] >= 0 || std::holds_alternative<OperandList>(entry.node->operation())) continue;
    if (entry.spare) spare_entries_.push_back(place);
    std::vector<int> inputs;
    collect_inputs(snapshot, place, copies, inputs);
    if (entry.first_result >= 0)
      add_results(snapshot, place, inputs, copies);
    else
      copies[place] = add(vertex_of(snapshot, place, std::move(inputs)));
  }
}

/// Adds all results of a call, one after the other. Those that nobody holds need memory too.
void Graph::add_results(const Snapshot& snapshot, int first, const std::vector<int>& inputs,
                        std::vector<int>& copies) {
  const Routine& routine = *snapshot.routines.at(first);
  CallSite site{
      .entry = first, .takes_strides = routine.takes_strides, .result_entries = {}, .starts_as = {}};
  site.layouts.resize(inputs.size());
  if (const auto* product = std::get_if<Product>(&snapshot.entries[first].node->operation())) {
    site.is_plain_product = !product->has_math_mode;
    site.is_named = snapshot.entries[first].named;
    site.has_users = snapshot.entries[first].users > 0;
  }
  for (int number = 0; number < std::ssize(routine.results); ++number) {
    const auto& [type, shape, starts_as] = routine.results[number];
    const auto found = std::find_if(
        snapshot.entries.begin() + first, snapshot.entries.end(), [&](const Snapshot::Entry& entry) {
          return entry.first_result == first && call_of(entry.node->operation())->result == number;
        });
    const auto place = static_cast<int>(found - snapshot.entries.begin());
    if (found != snapshot.entries.end())
      copies[place] = add(vertex_of(snapshot, place, inputs));
    else
      add({Call{nullptr, number}, type, shape, inputs});
    site.result_entries.push_back(vertices_.back().entry);
    site.starts_as.push_back(starts_as);
  }
  sites_.push_back(std::move(site));
}

Graph Graph::emptied() const {
  Graph empty;
  empty.vertices_.reserve(vertices_.size());
  empty.target_ = target_;
  empty.sites_ = sites_;
  empty.spare_entries_ = spare_entries_;
  empty.entries_ = entries_;
  return empty;
}

int Graph::add(Vertex vertex) {
  if (vertex.entry == Vertex::kNone) vertex.entry = entries_++;
  vertices_.push_back(std::move(vertex));
  return size() - 1;
}

OperandLayout Graph::layout_of(const Vertex& result, std::size_t number) const {
  const Vertex& input = vertices_[result.inputs[number]];
  return site_of(result).layouts[number].value_or(OperandLayout{input.shape, 0, input.strides});
}

CallSite& Graph::site_of(const Vertex& result) {
  return *std::ranges::find_if(sites_, [&](const CallSite& site) {
    return std::ranges::count(site.result_entries, result.entry) > 0;
  });
}

}  // namespace fuse::jit
