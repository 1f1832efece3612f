// The part of StageWriter that writes reductions, by each of the three methods.
#include <algorithm>
#include <numeric>

#include "jit/lower/maths.h"
#include "jit/lower/stage_writer.h"

namespace fuse::jit {

using ir::Op;

namespace {

/// The rounding error of a sum grows with the number of terms that are added one after the other. A lane adds
/// this many, and then moves its total to a compensated one.
constexpr std::int64_t kTermsPerSegment = 16;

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
  return a.as<Reduce>()->fold == b.as<Reduce>()->fold && a.inputs == b.inputs;
}

bool is_floating_sum(const Vertex& reduction) {
  return reduction.as<Reduce>()->fold == Fold::Sum && is_floating(reduction.type);
}

/// Kahan's summation, in two variables: a sum, and what rounding has dropped from it.
class CompensatedSum {
 public:
  /// \param partial The variable in which the terms of one segment are added.
  CompensatedSum(Scope scope, Value partial)
      : builder_(partial.builder()),
        partial_(partial),
        zero_(builder_.typed(0, partial.type())),
        sum_(builder_.variable(scope, zero_, partial.varying())),
        dropped_(builder_.variable(scope, zero_, partial.varying())) {}

  /// Adds the partial sum, and sets it to 0 for the next segment.
  void take_segment(Scope scope) const {
    const Value before = builder_.read(scope, sum_), term = builder_.read(scope, partial_);
    const Value after = before + term;
    builder_.assign(scope, dropped_, builder_.read(scope, dropped_) + (term - (after - before)));
    builder_.assign(scope, sum_, after);
    builder_.assign(scope, partial_, zero_);
  }

  /// Leaves the result in the variable of the partial sum.
  void finish(Scope scope) const {
    const Value sum = builder_.read(scope, sum_);
    // Once the sum is infinite, what was dropped is NaN.
    builder_.assign(scope, partial_, select(is_infinite(sum), sum, sum + builder_.read(scope, dropped_)));
  }

 private:
  Builder& builder_;
  Value partial_, zero_, sum_, dropped_;
};

}  // namespace

std::int64_t StageWriter::extent_of(const Vertex& reduction) const {
  return vertices_[reduction.inputs[0]].shape[reduction.as<Reduce>()->axis];
}

Tuple StageWriter::identity_of(const Vertex& reduction) {
  if (reduction.as<Reduce>()->fold == Fold::Custom) return {element(reduction.inputs[1], {})};
  return identity(builder_, reduction.as<Reduce>()->fold, vertices_[reduction.inputs[0]].type);
}

Tuple StageWriter::combine_for(const Vertex& reduction, const Tuple& total, const Tuple& term) {
  if (std::map<int, Number> known; reduction.as<Reduce>()->fold == Fold::Custom)
    return {call(reduction.inputs[2], {total[0], term[0]}, known)};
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
  for (const int input : reduction.operands()) terms.push_back(element(input, position));
  return terms;
}

/// `total` combined with one more term. This is the only place where a product and a sum of the graph are
/// contracted to one rounding: a sum promises a bound on its error, while any other value must have the same
/// bits for all its uses.
Tuple StageWriter::with_term(const Vertex& reduction, const Tuple& total, Position position,
                             const Affine& along) {
  const Vertex& term = vertices_[reduction.inputs[0]];
  const auto* const function = term.as<Elementwise>();
  const bool contracts = is_floating_sum(reduction) && !is_complex(term.type) && function != nullptr &&
                         function->fn == Fn::Mul && placements_[reduction.inputs[0]].stage < 0;
  if (!contracts) return combine_for(reduction, total, terms_at(reduction, std::move(position), along));
  position[reduction.as<Reduce>()->axis] = along;
  return {{fma(element(term.inputs[0], position).re, element(term.inputs[1], position).re, total[0].re)}};
}

Tuple StageWriter::fold_terms(const Vertex& reduction, const Position& position,
                              std::span<const Affine> places) {
  Tuple total = terms_at(reduction, position, places[0]);
  for (const Affine& place : places.subspan(1)) total = with_term(reduction, total, position, place);
  return total;
}

Number StageWriter::reduce_unrolled(const Vertex& vertex, const Position& position) {
  std::vector<Affine> places(extent_of(vertex));
  std::iota(places.begin(), places.end(), 0);
  return fold_terms(vertex, position, places)[vertex.as<Reduce>()->component];
}

Number StageWriter::reduce_in_loop(int index, const Position& position) {
  const Vertex& vertex = vertices_[index];
  const Placement& placement = placements_[index];
  std::vector<int> members;
  for (int other = 0; other < vertices_.size(); ++other)
    if (other == index || (placement.loop >= 0 && placements_[other].loop == placement.loop))
      members.push_back(other);

  Shape together;
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (placement.in_one_loop[axis] && position[axis].factors.empty()) together[axis] = vertex.shape[axis];
  std::vector<Position> positions;
  for (std::int64_t number = 0; number < together.elements(); ++number) {
    Position& own = positions.emplace_back(indexer_.delinearize(number, together));
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (together[axis] == 1) own[axis] = position[axis];
  }

  std::vector<Accumulator> group;
  const auto accumulator_of = [&](int member, const Position& at) {
    return std::ranges::find_if(group, [&](const Accumulator& each) {
      return is_same_fold(*each.vertex, vertices_[member]) && each.position == at;
    });
  };
  for (const Position& at : positions)
    for (const int member : members)
      if (accumulator_of(member, at) == group.end()) group.push_back({&vertices_[member], at});

  const Reduce& reduce = *vertex.as<Reduce>();
  const auto [begin, end] = chunk_bounds(reduce.chunk != 0 ? indexer_.value(position[reduce.axis]) : Value(),
                                         reduce.chunk, extent_of(vertex));
  if (placement.method == Method::Serial)
    run_serial(group, begin, end);
  else
    run_sweep(group, position, begin, end);

  for (const Position& at : positions)
    for (const int member : members)
      elements_[{member, at}] = accumulator_of(member, at)->totals[vertices_[member].as<Reduce>()->component];
  return elements_[{index, position}];
}

/// Has `cover` fold the positions [begin, end) into the group's totals. If there are floating sums among them
/// and many positions, it covers `length` at a time, and the segments' sums are added with compensation.
/// A segment of one position comes without an end.
void StageWriter::in_segments(const std::vector<Accumulator>& group, Scope scope, Value begin, Value end,
                              std::int64_t length, const Cover& cover) {
  std::vector<CompensatedSum> sums;
  for (const auto& [vertex, position, totals, terms] : group) {
    const std::int64_t chunk = vertex->as<Reduce>()->chunk;
    if (is_floating_sum(*vertex) && (chunk != 0 ? chunk : extent_of(*vertex)) > 2 * length)
      for_each_part([&](Value partial) { sums.emplace_back(scope, partial); }, totals);
  }
  if (sums.empty()) return cover(scope, begin, end);
  builder_.loop(scope, 0, (end - begin + (length - 1)) / length, [&](Scope body, Value number) {
    const Value first = begin + number * length;
    cover(body, first, length > 1 ? first + lesser(length, end - first) : Value());
    for (const CompensatedSum& sum : sums) sum.take_segment(body);
  });
  for (const CompensatedSum& sum : sums) sum.finish(scope);
}

/// Leaves the results in the accumulators' totals.
void StageWriter::run_serial(std::vector<Accumulator>& group, Value begin, Value end) {
  const Position& position = group.front().position;
  const Scope outer = indexer_.scope(position);
  const auto declare = [&](Value start) {
    return builder_.variable(outer, start, indexer_.lanes_of(position) != nullptr);
  };
  for (Accumulator& each : group) each.totals = map_parts(declare, identity_of(*each.vertex));
  const auto turn = [&](Scope body, Value counter) {
    const Affine along = indexer_.unknown(counter, extent_of(*group.front().vertex));
    loop_counters_.push_back(along);
    for (const Accumulator& each : group)
      assign(builder_, body, each.totals,
             with_term(*each.vertex, read(builder_, body, each.totals), each.position, along));
    loop_counters_.pop_back();
  };
  // The errors of several levels of chunks would add up, and the later levels have few terms. A GPU's
  // compiler unrolls a loop, and pays more for starting one (`gravity`).
  const bool adds_chunks = vertices_[group.front().vertex->inputs[0]].is_chunked();
  const std::int64_t length = adds_chunks ? 1 : kTermsPerSegment * (is_gpu_ ? 2 : 1);
  in_segments(group, outer, begin, end, length, [&](Scope scope, Value first, Value last) {
    if (last.exists())
      builder_.loop(scope, first, last, turn);
    else
      turn(scope, first);
  });
  for (Accumulator& each : group) each.totals = read(builder_, outer, each.totals);
}

/// How many positions of a sweep give each lane the terms of one segment.
std::int64_t StageWriter::sweep_segment(const std::vector<Accumulator>& group) const {
  const bool has_doubles =
      std::ranges::any_of(group, [](const Accumulator& each) { return is_double(each.vertex->type); });
  const std::int64_t lanes = is_gpu_ ? tiling_.team * ir::kPack : ir::kCpuStepBytes / (has_doubles ? 8 : 4);
  return std::max<std::int64_t>(kTermsPerSegment * lanes, tiling_.spreads_lanes ? kRandomSpan : 0);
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

  const Vertex& first_output = vertices_[stage_.outputs.front()];
  const bool writes =
      schedule_.writes_in_passing(stage_) && std::ranges::any_of(group, [&](const Accumulator& each) {
        return is_same_fold(*each.vertex, first_output);
      });
  const auto step = [&](Scope body, std::span<const Affine> places, const Lanes& lanes) {
    for (const Accumulator& each : group) {
      // However many lanes a step has, a lane's terms must meet in one order.
      Tuple term = fold_terms(*each.vertex, position, places);
      if (lanes.remaining.exists()) {
        const Value in_range = builder_.lanes(lanes.first) < end;
        const Tuple neutral = identity_of(*each.vertex);
        for (std::size_t i = 0; i < term.size(); ++i) term[i] = select(in_range, term[i], neutral[i]);
      }
      assign(builder_, body, each.terms, term);
    }
    builder_.place(body, {.op = Op::Combine, .detail = number});
    for (Position term = position; const Affine& place : places) {
      term[group.front().vertex->as<Reduce>()->axis] = place;
      if (writes) write_in_passing(body, term);
    }
  };
  in_segments(group, kTaskScope, begin, end, sweep_segment(group), [&](Scope scope, Value first, Value last) {
    sweep(scope, Purpose::Combine, first, last, extent_of(*group.front().vertex), step);
  });
  builder_.place(kTaskScope, {.op = Op::Collapse, .detail = number});
  const auto result = [&](Value total) {
    return builder_.place(kTaskScope, {.op = Op::FirstLane, .type = total.type(), .a = total.id()});
  };
  for (Accumulator& each : group) each.totals = map_parts(result, each.totals);
}

}  // namespace fuse::jit
