#include "api/cpp/algorithms/primitives.h"

#include <limits>

#include "api/cpp/algorithms/scan_rules.h"
#include "array/calls.h"
#include "array/checks.h"
#include "graph/recorder.h"
#include "kernels/portable_algorithms.h"

namespace fuse::api {
namespace {

using backend::Algorithms;

/// The vendor's algorithms, or else the portable ones. A library that does not load is an error on making it.
class AnyAlgorithms {
 public:
  explicit AnyAlgorithms(Device& device)
      : device_(&device), has_vendors_(vendor_calls<Algorithms>(device) != nullptr) {}

  template <typename Job>
  void run(void (Algorithms::*algorithm)(const backend::Workspace&, const Job&) const, const Job& job) const {
    if (has_vendors_) return api::run(*device_, algorithm, job);
    (kernels::PortableAlgorithms(*device_).*algorithm)(workspace_on(*device_), job);
  }

 private:
  Device* device_;
  bool has_vendors_;
};

}  // namespace

NodePtr nonzero_positions(const char* function, const NodePtr& in) {
  if (in->elements == 0) return graph::empty(u32);
  check_positions_fit(function, in->elements);
  const NodePtr flags = dense(in->type == b8 ? in : graph::nonzero(in));
  const af_dtype counter = in->elements > std::numeric_limits<std::uint32_t>::max() ? s64 : u32;
  const NodePtr total = graph::reduce_all(Fold::Sum, graph::cast(graph::nonzero(flags), counter));
  std::int64_t found = 0;
  download(writable_copy(graph::cast(total, s64)), &found);
  if (found == 0) return graph::empty(u32);
  const auto compact = [algorithms = AnyAlgorithms(*in->device)](Routine::Nodes operands,
                                                                 const NodePtr& positions) {
    algorithms.run(&Algorithms::compact, {data_of<std::uint8_t>(operands[0]), operands[0]->elements,
                                          data_of<std::uint32_t>(positions)});
  };
  return call_routine("compact", {u32, Shape(found)}, {flags}, compact);
}

Sorted sort_lines(const NodePtr& keys, int bits, const NodePtr& payload) {
  const Shape& shape = keys->shape;
  const auto sort = [algorithms = AnyAlgorithms(*keys->device), bits](Routine::Nodes in, Routine::Nodes out) {
    const std::int64_t length = in[0]->shape[0];
    algorithms.run(&Algorithms::sort,
                   {length, in[0]->elements / length, bits, data_of(in[0]), data_of(out[0]),
                    data_of<std::uint32_t>(in[1]), in[1] ? data_of<std::uint32_t>(out[2]) : nullptr});
  };
  // Each result is followed by its operand, which the sort destroys.
  Routine routine{"sort", {{keys->type, shape}, {keys->type, shape, 0}}, sort};
  if (payload) routine.results.insert(routine.results.end(), {{u32, shape}, {u32, shape, 1}});
  const std::vector<NodePtr> results =
      graph::call(*keys->device, std::move(routine),
                  std::array{keys, payload ? graph::broadcast(payload, shape) : nullptr});
  return {results[0], payload ? results[2] : nullptr};
}

NodePtr scan_lines(af_binary_op operation, const NodePtr& terms, int axis, bool inclusive,
                   const NodePtr& restarts) {
  if (graph::varies(terms)) return scan_with_derivative(operation, terms, axis, inclusive, restarts);
  Device& device = *terms->device;
  const auto* const vendors = vendor_calls<Algorithms>(device);
  const backend::Scan in_place{.length = terms->shape[axis],
                               .lines = terms->elements / terms->shape[axis],
                               .stride = terms->elements / terms->shape.elements_from(axis)};
  const bool is_strided = vendors != nullptr && vendors->scans_side_by_side(in_place) && !restarts;
  // With only extents of 1 before the axis, its lines are consecutive as they are.
  const int front = is_strided || terms->shape.first_axis() >= axis ? axis : 0;
  const auto as_lines = [&](const NodePtr& node) {
    return graph::swap_axes(graph::broadcast(node, terms->shape), front, axis);
  };
  const NodePtr lines = as_lines(terms);
  const auto scan = [algorithms = AnyAlgorithms(device), length = lines->shape[front],
                     stride = std::max<std::int64_t>(lines->shape.dense_strides()[front], 1), operation,
                     inclusive](Routine::Nodes in, const NodePtr& out) {
    algorithms.run(&Algorithms::scan, {length, out->elements / length, out->type, operation, inclusive,
                                       data_of(in[0]), data_of(out), data_of<std::uint8_t>(in[1]), stride});
  };
  return graph::swap_axes(call_routine("scan", {lines->type, lines->shape},
                                       {lines, restarts ? as_lines(restarts) : nullptr}, scan),
                          front, axis);
}

}  // namespace fuse::api
