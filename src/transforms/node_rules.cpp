#include "transforms/node_rules.h"

#include <af/algorithm.h>
#include <af/blas.h>
#include <af/index.h>

#include "array/evaluation.h"
#include "array/storage.h"
#include "transforms/formula.h"
#include "transforms/update_rules.h"

namespace fuse::transforms {
namespace {

using api::evaluate;
using api::node_of;
using api::wrap;
using Needs = Rule::Needs;
using Operands = std::span<const NodePtr>;

/// For a node that only moves the elements of its first input.
template <typename Push, typename Pull>
Rule rearranging(Push push, Pull pull) {
  return {
      "",
      Needs::Nothing,
      {},
      [push](const Use& use, const NodeList& tangents) { return NodeList{push(use, tangents[0])}; },
      [pull](const Use& use, NodeList cotangent) { return NodeList{pull(use, std::move(cotangent[0]))}; }};
}

/// Whether a loop may well take many such slices, each of which must then cost neither a pass nor a plan.
bool is_one_of_many(const Shape& whole, const Shape& part, const View& map) {
  constexpr std::int64_t kFewestParts = 16;
  return !map.has_border() && map.source == View().source &&
         std::ranges::find(map.step, 0) == map.step.end() &&
         kFewestParts * part.elements() <= whole.elements() && !api::is_fixed_box(whole, part, map);
}

Rule rule_of(const View& map, Operands inputs) {
  constexpr int kFewReaders = 16;
  const bool is_computed_whole = inputs[0]->stored() == nullptr && !inputs[0]->is_update();
  return rearranging(
      [map](const Use& use, const NodePtr& tangent) {
        return graph::view(tangent, use.outputs[0].shape, map);
      },
      [map, is_computed_whole](const Use& use, NodePtr cotangent) {
        const Term& whole = use.inputs[0];
        const bool has_to_be_written = (*whole.total && (*whole.total)->depth() > 1) ||
                                       (is_computed_whole && whole.readers <= kFewReaders);
        if (has_to_be_written || cotangent->awaits_call() ||
            !is_one_of_many(whole.shape, cotangent->shape, map))
          return transposed_view(std::move(cotangent), whole.shape, map);
        NodePtr total = or_zeros(std::move(*whole.total), whole);
        evaluate(total);
        NodePtr sum = plus(graph::view(total, cotangent->shape, map), cotangent);
        return written_in_place(std::move(total), std::move(sum), map);
      });
}

Rule reshaping() {
  return rearranging(
      [](const Use& use, const NodePtr& tangent) { return graph::reshape(tangent, use.outputs[0].shape); },
      [](const Use& use, NodePtr cotangent) {
        return graph::reshape(std::move(cotangent), use.inputs[0].shape);
      });
}

Rule rule_of(const Reshape& /*kind*/, Operands /*inputs*/) { return reshaping(); }
Rule rule_of(const Alias& /*kind*/, Operands /*inputs*/) { return reshaping(); }
Rule rule_of(const Elementwise& function, Operands inputs) { return elementwise_rule(function, inputs); }

/// Where in memory order a `Gather` reads, in the shape of its result.
NodePtr places_read(const Term& source, const Formula& given, int axis) {
  const af_dtype type = graph::index_type(source.shape.elements());
  const auto number = [&](std::int64_t x) {
    return Formula(graph::constant(source.device, type, Shape(), x));
  };
  const Formula index = given.as(type), extent = number(source.shape[axis]);
  const Formula position =
      choose(index < 0, (-1 - index) % extent, choose(index < extent, index, extent - 1 - index % extent));
  return position * number(source.shape.dense_strides()[axis]) +
         graph::slice(graph::iota(*source.device, type, source.shape), axis, 0, 1);
}

Rule rule_of(const Gather& gather, Operands /*inputs*/) {
  const int axis = gather.axis;
  return rearranging(
      [axis](const Use& use, const NodePtr& tangent) { return graph::gather(tangent, use.in(1), axis); },
      [axis](const Use& use, NodePtr cotangent) {
        const Term& source = use.inputs[0];
        af::array total = wrap(graph::flatten(or_zeros(std::move(*source.total), source)));
        af::scatter(total, wrap(graph::flatten(places_read(source, use.in(1), axis))),
                    wrap(graph::flatten(std::move(cotangent))), 0, AF_BINARY_ADD);
        return graph::reshape(node_of(total), source.shape);
      });
}

Rule rule_of(const Update& update, Operands /*inputs*/) {
  const auto push = [update](const Use& use, const NodeList& tangents) {
    return NodeList{graph::update(or_zeros(tangents[0], use.inputs[0]), or_zeros(tangents[1], use.inputs[1]),
                                  update.offset)};
  };
  const auto pull = [update](const Use& use, const NodeList& cotangent) {
    const Term& part = use.inputs[1];
    return NodeList{graph::update(cotangent[0], zeros_like(part), update.offset),
                    graph::view(cotangent[0], part.shape, {.offset = update.offset})};
  };
  return {"", Needs::Nothing, {}, push, pull};
}

Rule rule_of(const UpdateInPlace& update, Operands /*inputs*/) { return overwriting_rule(update); }

/// Of the writes to one place only one counts. Which does not matter, as callers give them all the same
/// source.
Formula writes_that_count(const NodePtr& places, std::int64_t count) {
  Device& device = *places->device;
  const Formula numbers = graph::iota(device, graph::index_type(places->elements), places->shape);
  const NodePtr winners =
      api::scattered(graph::constant(&device, numbers.node->type, Shape(count), -1), numbers, places);
  return equal(numbers, graph::gather(winners, places, 0));
}

Rule rule_of(const Scatter& scatter, Operands /*inputs*/) {
  if (scatter.mode != Scatter::Replace) return {"scatter"};
  const auto push = [](const Use& use, NodeList tangents) {
    return NodeList{api::scattered(or_zeros(std::move(tangents[0]), use.inputs[0]),
                                   or_zeros(std::move(tangents[1]), use.inputs[1]), use.in(2))};
  };
  const auto pull = [](const Use& use, NodeList cotangent) {
    const NodePtr& places = use.in(2);
    NodeList each(2);
    evaluate(cotangent);
    if (use.inputs[1].is_wanted()) {
      each[1] = only_where(writes_that_count(places, cotangent[0]->elements),
                           graph::gather(graph::flatten(cotangent[0]), places, 0));
      evaluate(each[1]);
    }
    if (use.inputs[0].is_wanted())
      each[0] = api::scattered(std::move(cotangent[0]), zeros_like(use.inputs[1]), places);
    return each;
  };
  return {"", Needs::Nothing, {}, push, pull};
}

/// For each term, the product of the others. Dividing by the term would fail at a zero.
Formula other_factors(const NodePtr& terms, int axis) {
  const std::int64_t count = terms->shape[axis];
  const auto reversed = [&](const NodePtr& in) { return graph::slice(in, axis, count - 1, count, -1); };
  const auto earlier = [&](const NodePtr& in) {
    return node_of(af::scan(wrap(in), axis, AF_BINARY_MUL, false));
  };
  return Formula(earlier(terms)) * reversed(earlier(reversed(terms)));
}

/// Each term's `change` times the slope of the fold's result by that term. Equal extremes share equally.
Formula weighted(const Reduce& reduce, const Use& use, const Formula& change, bool is_adjoint) {
  const NodePtr& terms = use.in(0);
  if (reduce.fold == Fold::Sum) return change;
  if (reduce.fold == Fold::Product) {
    const Formula others = other_factors(terms, reduce.axis);
    return change * (is_adjoint ? others.conjugate() : others);
  }
  if (reduce.fold == Fold::ArgMin || reduce.fold == Fold::ArgMax)
    return only_where(
        equal(Formula(use.in(1)), graph::reduce_with_position(reduce.fold, terms, reduce.axis).second),
        change);
  // Terms that are computed again may round otherwise than those that gave a stored extreme.
  const NodePtr extreme =
      use.out()->stored() != nullptr ? graph::reduce(reduce.fold, terms, reduce.axis) : use.out();
  const Formula wins = equal(Formula(terms), extreme);
  const af_dtype type = at_least_single(terms->type);
  return only_where(wins, change.as(type) / sum_along(wins.as(type), Axes().set(reduce.axis)));
}

Rule rule_of(const Reduce& reduce, Operands /*inputs*/) {
  if (reduce.fold == Fold::Custom) return {"reduce with a function of your own"};
  const auto push = [reduce](const Use& use, const NodeList& tangents) {
    return NodeList{sum_along(weighted(reduce, use, tangents[0], false), Axes().set(reduce.axis))};
  };
  const auto pull = [reduce](const Use& use, const NodeList& cotangent) {
    return NodeList{weighted(reduce, use, cotangent[0], true)};
  };
  return {"", reduce.fold == Fold::Sum ? Needs::Nothing : Needs::Everything, {}, push, pull};
}

NodePtr matrix_product(const NodePtr& a, const NodePtr& b) { return node_of(af::matmul(wrap(a), wrap(b))); }
NodePtr adjoint_matrices(const Formula& in) { return graph::swap_axes(in.conjugate(), 0, 1); }

/// All the columns of a batch, as one matrix.
NodePtr side_by_side(const NodePtr& batch) {
  return graph::reshape(batch, Shape(batch->shape[0], batch->shape.elements_from(1)));
}

Rule rule_of(const Product& /*kind*/, Operands /*inputs*/) {
  const auto push = [](const Use& use, const NodeList& tangents) {
    return NodeList{plus(tangents[0] ? matrix_product(tangents[0], use.in(1)) : nullptr,
                         tangents[1] ? matrix_product(use.in(0), tangents[1]) : nullptr)};
  };
  const auto pull = [](const Use& use, const NodeList& cotangent) {
    const NodePtr& whole = cotangent[0];
    NodeList each(2);
    // One matrix that a whole batch uses gets its sum from the product itself.
    if (use.inputs[0].is_wanted())
      each[0] = use.inputs[0].shape.rank() <= 2
                    ? matrix_product(side_by_side(whole), adjoint_matrices(side_by_side(use.in(1))))
                    : matrix_product(whole, adjoint_matrices(use.in(1)));
    if (use.inputs[1].is_wanted()) each[1] = matrix_product(adjoint_matrices(use.in(0)), whole);
    return each;
  };
  return {"", Needs::OtherFactors, {}, push, pull};
}

/// These have no inputs or no floating result, or are recorded by `graph::call`.
template <OneOf<Stored, Constant, Iota, Random, Parameter, CheckIndex, Call, OperandList> Kind>
Rule rule_of(const Kind& /*kind*/, Operands /*inputs*/) {
  return {""};
}

/// The constructors that choose between sharing memory and a pending node must choose again.
template <typename Kind>
NodePtr made_again(const Kind& kind, af_dtype type, const Shape& shape, NodeList inputs) {
  if constexpr (OneOf<Kind, View>) {
    return graph::view(std::move(inputs[0]), shape, kind);
  } else if constexpr (OneOf<Kind, Reshape, Alias>) {
    return graph::reshape(std::move(inputs[0]), shape);
  } else {
    Device* const device = inputs[0]->device;
    Inputs moved;
    std::ranges::move(inputs, moved.begin());
    return graph::make_any(device, type, shape, kind, std::move(moved));
  }
}

}  // namespace

Rule rule_for(const Operation& operation, std::span<const NodePtr> inputs) {
  return visit_kind([&](const auto& kind) { return rule_of(kind, inputs); }, operation);
}

std::function<NodeList(NodeList)> maker_of(const Operation& operation, const Node& result) {
  const auto of_kind = [&](const auto& kind) -> std::function<NodeList(NodeList)> {
    return [kind, type = result.type, shape = result.shape](NodeList inputs) {
      return NodeList{made_again(kind, type, shape, std::move(inputs))};
    };
  };
  return visit_kind(of_kind, operation);
}

}  // namespace fuse::transforms
