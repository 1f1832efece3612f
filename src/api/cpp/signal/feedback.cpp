#include "api/cpp/signal/feedback.h"

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/signal/long_feedback.h"
#include "array/calls.h"
#include "graph/recorder.h"
#include "kernels/iir.h"
#include "transforms/formula.h"

namespace fuse::api {
namespace {

using transforms::Formula;

/// Element (n, k, column) is y[n - k] of that column, but 0 for the k of 0.
Formula earlier_outputs(const NodePtr& y, std::int64_t taps) {
  const std::int64_t length = y->shape[0], columns = y->elements / length;
  const NodePtr delayed = graph::view(
      graph::reshape(y, Shape(length, columns)), Shape(length, taps, columns),
      {.source = {0, 0, 1, 3, 4, 5, 6, 7}, .step = {1, -1, 1, 1, 1, 1, 1, 1}, .border = {Border::Zero}});
  return only_where(transforms::positions_along(*y->device, s32, 1, taps) > 0, delayed);
}

NodeList push_feedback(const Use& use, const NodeList& tangents) {
  const NodePtr &a = use.in(1), &y = use.out();
  NodePtr drive = tangents[0];
  if (const std::int64_t taps = a->shape[0]; tangents[1]) {
    const Formula terms =
        earlier_outputs(y, taps) * graph::reshape(tangents[1], Shape(1, taps, a->elements / taps));
    drive = transforms::plus(drive,
                             -Formula(graph::reshape(transforms::sum_along(terms, Axes().set(1)), y->shape)));
  }
  return {fed_back(drive, a)};
}

/// The adjoint runs the same filter backwards in time.
NodeList pull_feedback(const Use& use, const NodeList& cotangent) {
  const NodePtr &a = use.in(1), &y = use.out();
  const std::int64_t length = y->shape[0];
  const auto reversed = [&](const NodePtr& in) { return graph::slice(in, 0, length - 1, length, -1); };
  const NodePtr of_x = reversed(fed_back(reversed(cotangent[0]), Formula(a).conjugate()));
  const Formula terms = earlier_outputs(y, a->shape[0]).conjugate() *
                        graph::reshape(of_x, Shape(length, 1, y->elements / length));
  return {of_x, -Formula(graph::reshape(transforms::sum_along(terms, Axes().set(0)), a->shape))};
}

}  // namespace

NodePtr fed_back(const NodePtr& x, const NodePtr& a) {
  if (graph::varies(x) || graph::varies(a))
    return graph::apply_rule(
        {"iir", Rule::Needs::Everything, [](const NodeList& in) { return NodeList{fed_back(in[0], in[1])}; },
         push_feedback, pull_feedback},
        {x, a})[0];
  const auto feed_back = [length = x->shape[0], taps = a->shape[0]](Routine::Nodes in, const NodePtr& y) {
    if (suits_chunks(*y, taps - 1)) return feed_back_in_chunks(in[1], y);
    with_parts_of(y->type, [&]<typename T, int kParts> {
      kernels::feed_back<T, kParts>(*y->device,
                                    {y->elements / length, static_cast<double>(length * taps) * 8}, length,
                                    taps - 1, data_of<T>(in[1]), data_of<T>(y));
    });
  };
  return call_routine("iir", {x->type, x->shape, 0}, {x, a}, feed_back);
}

}  // namespace fuse::api
