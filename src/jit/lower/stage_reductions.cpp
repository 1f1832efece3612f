// The part of StageWriter that writes reductions, by each of the three methods.
#include <algorithm>
#include <numeric>

#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

namespace {

/// Calls `function` on each real value of `tuple`, with the matching ones of `others`.
template <typename Function, typename... Others>
void for_each_part(Function function, const Tuple& tuple, const Others&... others) {
  for (std::size_t i = 0; i < tuple.size(); ++i) {
    function(tuple[i].re, others[i].re...);
    if (tuple[i].im.exists()) function(tuple[i].im, others[i].im...);
  }
}

template <typename Function>
Tuple map_parts(Function function, Tuple tuple) {
  for (Number& number : tuple)
    number = {function(number.re), number.im.exists() ? function(number.im) : Value()};
  return tuple;
}

Tuple read(Builder& builder, Scope scope, const Tuple& variables) {
  return map_parts([&](Value variable) { return builder.read(scope, variable); }, variables);
}

void assign(Builder& builder, Scope scope, const Tuple& variables, const Tuple& values) {
  for_each_part([&](Value variable, Value value) { builder.assign(scope, variable, value); }, variables,
                values);
}

bool is_same_fold(const Vertex& a, const Vertex& b) {
  return a.as<Reduce>()->fold == b.as<Reduce>()->fold && a.inputs == b.inputs && a.function == b.function;
}

}  // namespace

std::int64_t StageWriter::extent_of(const Vertex& reduction) const {
  return vertices_[reduction.inputs[0]].shape[reduction.as<Reduce>()->axis];
}

Tuple StageWriter::identity_of(const Vertex& reduction) {
  if (!reduction.function.empty()) return {element(reduction.function[0], {})};
  return identity(builder_, reduction.as<Reduce>()->fold, vertices_[reduction.inputs[0]].type);
}

Tuple StageWriter::combine_for(const Vertex& reduction, const Tuple& total, const Tuple& term) {
  if (std::map<int, Number> known; !reduction.function.empty())
    return {call(reduction.function[1], {total[0], term[0]}, known)};
  return combine(reduction.as<Reduce>()->fold, vertices_[reduction.inputs[0]].type, total, term);
}

/// The value of a vertex within a user's fold.
Number StageWriter::call(int index, const std::array<Number, 2>& parameters, std::map<int, Number>& known) {
  const Vertex& vertex = vertices_[index];
  if (const auto* parameter = vertex.as<Parameter>()) return parameters[parameter->number];
  if (vertex.as<Elementwise>() == nullptr) return element(index, {});
  if (const auto found = known.find(index); found != known.end()) return found->second;
  std::vector<Number> operands;
  operands.reserve(vertex.inputs.size());
  for (const int input : vertex.inputs) operands.push_back(call(input, parameters, known));
  return known[index] =
             compute(*vertex.as<Elementwise>(), vertex.type, vertices_[vertex.inputs.back()].type, operands);
}

Tuple StageWriter::terms_at(const Vertex& reduction, Position position, const Affine& along) {
  position[reduction.as<Reduce>()->axis] = along;
  Tuple terms;
  for (const int input : reduction.inputs) terms.push_back(element(input, position));
  return terms;
}

Tuple StageWriter::fold_terms(const Vertex& reduction, const Position& position,
                              std::span<const Affine> places) {
  // A minimum or a maximum cannot start from its first term, as that may be NaN.
  const Fold fold = reduction.as<Reduce>()->fold;
  const bool starts_at_term = fold == Fold::Sum || fold == Fold::Product || fold == Fold::Custom;
  Tuple total = starts_at_term ? terms_at(reduction, position, places[0]) : identity_of(reduction);
  for (const Affine& place : places.subspan(starts_at_term ? 1 : 0))
    total = combine_for(reduction, total, terms_at(reduction, position, place));
  return total;
}

Number StageWriter::reduce_unrolled(const Vertex& vertex, const Position& position) {
  std::vector<Affine> places(extent_of(vertex));
  std::iota(places.begin(), places.end(), 0);
  return fold_terms(vertex, position, places)[vertex.as<Reduce>()->component];
}

Number StageWriter::reduce_in_loop(int index, const Position& position) {
  const Vertex& vertex = vertices_[index];
  std::vector<int> members;
  for (int other = 0; other < static_cast<int>(vertices_.size()); ++other)
    if (other == index || (vertex.loop >= 0 && vertices_[other].loop == vertex.loop))
      members.push_back(other);

  std::vector<Accumulator> group;
  const auto accumulator_of = [&](int member) {
    return std::ranges::find_if(
        group, [&](const Accumulator& each) { return is_same_fold(*each.vertex, vertices_[member]); });
  };
  for (const int member : members)
    if (accumulator_of(member) == group.end()) group.push_back({&vertices_[member], {}, {}});

  const Reduce& reduce = *vertex.as<Reduce>();
  const auto [begin, end] = chunk_bounds(reduce.chunk != 0 ? indexer_.value(position[reduce.axis]) : Value(),
                                         reduce.chunk, extent_of(vertex));
  if (vertex.method == Method::Serial)
    run_serial(group, position, begin, end);
  else
    run_sweep(group, position, begin, end);

  for (const int member : members)
    elements_[{member, position}] = accumulator_of(member)->totals[vertices_[member].as<Reduce>()->component];
  return elements_[{index, position}];
}

/// Leaves the results in the accumulators' totals.
void StageWriter::run_serial(std::vector<Accumulator>& group, const Position& position, Value begin,
                             Value end) {
  const Scope outer = indexer_.scope(position);
  const auto declare = [&](Value start) {
    return builder_.variable(outer, start, indexer_.lanes_of(position) != nullptr);
  };
  for (Accumulator& each : group) each.totals = map_parts(declare, identity_of(*each.vertex));
  builder_.loop(outer, begin, end, [&](Scope body, Value counter) {
    const Affine along = indexer_.unknown(counter, extent_of(*group.front().vertex));
    loop_counters_.push_back(along);
    for (const Accumulator& each : group) {
      const Tuple term = terms_at(*each.vertex, position, along);
      assign(builder_, body, each.totals, combine_for(*each.vertex, read(builder_, body, each.totals), term));
    }
    loop_counters_.pop_back();
  });
  for (Accumulator& each : group) each.totals = read(builder_, outer, each.totals);
}

/// Leaves the results in the accumulators' totals.
void StageWriter::run_sweep(std::vector<Accumulator>& group, const Position& position, Value begin,
                            Value end) {
  ir::Reducer reducer{.totals = {}, .terms = {}, .block = builder_.open(kTaskScope)};
  const auto declare = [&](Value start) { return builder_.variable(kTaskScope, start, true); };
  for (Accumulator& each : group) {
    each.totals = map_parts(declare, identity_of(*each.vertex));
    each.terms = map_parts(declare, identity_of(*each.vertex));
    for_each_part(
        [&](Value total, Value term) {
          reducer.totals.push_back(total.id());
          reducer.terms.push_back(term.id());
        },
        each.totals, each.terms);
    const Tuple total = read(builder_, reducer.block, each.totals),
                term = read(builder_, reducer.block, each.terms);
    assign(builder_, reducer.block, each.totals, combine_for(*each.vertex, total, term));
  }
  const std::uint64_t number = kernel().reducers.size();
  kernel().reducers.push_back(std::move(reducer));

  ++sweeps_open_;
  sweep(Purpose::Combine, begin, end, extent_of(*group.front().vertex),
        [&](Scope body, std::span<const Affine> places, const Lanes& lanes) {
          for (const Accumulator& each : group) {
            // However many lanes a step has, a lane's terms must meet in one order.
            Tuple term = places.size() == 1 ? terms_at(*each.vertex, position, places[0])
                                            : fold_terms(*each.vertex, position, places);
            if (lanes.remaining.exists()) {
              const Value in_range = builder_.lanes(lanes.first) < end;
              const Tuple neutral = identity_of(*each.vertex);
              for (std::size_t i = 0; i < term.size(); ++i) term[i] = select(in_range, term[i], neutral[i]);
            }
            assign(builder_, body, each.terms, term);
          }
          builder_.place(body, {.op = Op::Combine, .detail = number});
        });
  --sweeps_open_;
  builder_.place(kTaskScope, {.op = Op::Collapse, .detail = number});
  const auto result = [&](Value total) {
    return builder_.place(kTaskScope, {.op = Op::FirstLane, .type = total.type(), .a = total.id()});
  };
  for (Accumulator& each : group) each.totals = map_parts(result, each.totals);
}

}  // namespace fuse::jit
