// The part of StageWriter that computes a vertex's element at a symbolic position.
#include "jit/lower/maths.h"
#include "jit/lower/random.h"
#include "jit/lower/stage_writer.h"

namespace fuse::jit {

StageWriter::Element StageWriter::element_key(int index, Position position) const {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (vertices_[index].shape[axis] == 1) position[axis] = 0;
  return {index, std::move(position)};
}

/// Operands are computed first, from a list, since a long chain of them would overflow a small stack.
Number StageWriter::element(int index, Position position) {
  std::vector<Element> waiting{element_key(index, std::move(position))};
  if (const auto known = elements_.find(waiting.front()); known != elements_.end()) return known->second;
  for (;;) {
    if (std::optional<Element> operand = missing_operand(waiting.back())) {
      waiting.push_back(*std::move(operand));
      continue;
    }
    const auto& [next, at] = waiting.back();
    const Number result = compute_element(next, at);
    elements_[std::move(waiting.back())] = result;
    waiting.pop_back();
    if (waiting.empty()) return result;
  }
}

/// The first element that `compute_element` would ask for and that is not known yet. It looks into no loop.
std::optional<StageWriter::Element> StageWriter::missing_operand(const Element& wanted) {
  const auto& [index, position] = wanted;
  const Vertex& vertex = vertices_[index];
  if (vertex.inputs.empty() || schedule_.is_loaded(index, stage_number_) || box_.makers.contains(index))
    return std::nullopt;
  const auto if_missing = [&](Element operand) {
    return elements_.contains(operand) ? std::nullopt : std::optional(std::move(operand));
  };
  if (vertex.as<View>() != nullptr || vertex.as<Update>() != nullptr) {
    const bool is_update = vertex.as<Update>() != nullptr;
    std::optional<Source> source = source_of(is_update ? vertices_[vertex.inputs[1]] : vertex, position);
    if (source && !elements_.contains(source->element)) return std::move(source->element);
    const bool needs_base = is_update && (!source || !source->masks.empty());
    return needs_base ? if_missing(element_key(vertex.inputs[0], position)) : std::nullopt;
  }
  if (vertex.as<Reshape>() != nullptr) {
    const Affine linear = indexer_.linearize(position, vertex.shape.dense_strides());
    return if_missing(
        element_key(vertex.inputs[0], indexer_.delinearize(linear, vertices_[vertex.inputs[0]].shape)));
  }
  if (const auto* gather = vertex.as<Gather>();
      gather != nullptr && placements_[index].method != Method::Unrolled) {
    if (std::optional<Element> indices = if_missing(element_key(vertex.inputs[1], position))) return indices;
    Position source = position;
    source[gather->axis] = gathered_position(vertex, position);
    return if_missing(element_key(vertex.inputs[0], std::move(source)));
  }
  if (vertex.keeps_positions())
    for (const int input : vertex.inputs)
      if (std::optional<Element> operand = if_missing(element_key(input, position))) return operand;
  return std::nullopt;
}

Number StageWriter::compute_element(int index, const Position& position) {
  const Vertex& vertex = vertices_[index];
  if (schedule_.is_loaded(index, stage_number_)) return load(index, position);
  if (box_.makers.contains(index)) return fetch_from_box(index, position);
  const ir::Type type = register_type(vertex.type);
  const auto linear = [&] { return indexer_.linearize(position, vertex.shape.dense_strides()); };
  const auto slot = [&](ir::Type held, int number) {
    return arguments_.from_slot(held, Snapshot::slot_of(vertex.entry) + 1 + number);
  };
  return std::visit(
      Overloaded{
          // These are loaded or known already, or have been rewritten, or lie within a fold's function.
          []<OneOf<Stored, UpdateInPlace, Scatter, Call, Product, OperandList, Parameter> Kind>(const Kind&) {
            return Number();
          },
          [&](const Alias&) { return element(vertex.inputs[0], position); },
          [&](const CheckIndex&) { return checked_index(vertex, position); },
          [&](const Gather&) { return gathered(index, position); },
          [&](const Constant&) {
            return Number{slot(type, 0), is_complex(vertex.type) ? slot(type, 1) : Value()};
          },
          [&](const Iota&) { return Number{narrow(convert(indexer_.value(linear()), type), vertex.type)}; },
          [&](const Random&) {
            const Value seed = slot(ir::Type::U64, 0), counter = slot(ir::Type::U64, 1);
            return random_element(vertex, linear(), seed, counter);
          },
          [&](const Elementwise& function) {
            std::vector<Number> operands;
            operands.reserve(vertex.inputs.size());
            for (const int input : vertex.inputs) operands.push_back(element(input, position));
            return compute(function, vertex.type, vertices_[vertex.inputs.back()].type, operands);
          },
          [&](const View&) { return through_view(vertex, position, std::nullopt); },
          [&](const Update&) {
            return through_view(vertices_[vertex.inputs[1]], position, vertex.inputs[0]);
          },
          [&](const Reshape&) {
            return element(vertex.inputs[0],
                           indexer_.delinearize(linear(), vertices_[vertex.inputs[0]].shape));
          },
          [&](const Reduce&) {
            return placements_[index].method == Method::Unrolled ? reduce_unrolled(vertex, position)
                                                                 : reduce_in_loop(index, position);
          },
      },
      vertex.operation);
}

Number StageWriter::random_element(const Vertex& vertex, Affine place, Value seed, Value counter) {
  const Random& kind = *vertex.as<Random>();
  std::optional<int> run;
  if (shares_blocks(vertex.type, kind) && indexer_.follows_lanes(place, kRandomSpan) &&
      place.constant % kRandomRun == 0 && indexer_.lanes_of({place})->spread) {
    run = (place.constant & (kRandomSpan - 1)) / kRandomRun;
    place.constant &= -kRandomSpan;
  }
  return draw(vertex.type, kind, seed, counter, indexer_.value(place), run);
}

/// Empty if the position is known to lie past a `Zero` border.
std::optional<StageWriter::Source> StageWriter::source_of(const Vertex& view, const Position& position) {
  const View& map = *view.as<View>();
  const Shape& input = vertices_[view.inputs[0]].shape;
  Position source;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    source[axis].add(map.offset[axis]);
    source[map.source[axis]].add(position[axis], map.step[axis]);
  }
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (map.border[axis] == Border::Zero && indexer_.is_outside(source[axis], input[axis]))
      return std::nullopt;
  std::vector<Value> masks;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    const auto [folded, inside] = indexer_.fold(source[axis], input[axis], map.border[axis]);
    source[axis] = folded;
    if (inside.exists()) masks.push_back(inside);
  }
  return Source{element_key(view.inputs[0], std::move(source)), std::move(masks)};
}

/// \param outside The vertex whose element stands past a `Zero` border, if not 0.
Number StageWriter::through_view(const Vertex& view, const Position& position, std::optional<int> outside) {
  const auto other = [&] {
    if (outside) return element(*outside, position);
    const Value zero = builder_.typed(0, register_type(view.type));
    return Number{zero, is_complex(view.type) ? zero : Value()};
  };
  const std::optional<Source> source = source_of(view, position);
  if (!source) return other();
  Number result = element(source->element.first, source->element.second);
  for (const Value inside : source->masks) result = select(inside, result, other());
  return result;
}

Number StageWriter::gathered(int index, const Position& position) {
  const Vertex& vertex = vertices_[index];
  const int axis = vertex.as<Gather>()->axis;
  const std::int64_t extent = vertices_[vertex.inputs[0]].shape[axis];
  const auto element_at = [&](const Affine& place) {
    Position source = position;
    source[axis] = place;
    return element(vertex.inputs[0], std::move(source));
  };
  const Affine place = gathered_position(vertex, position);
  if (placements_[index].method != Method::Unrolled) return element_at(place);
  Number result = element_at(0);
  for (std::int64_t candidate = 1; candidate < extent; ++candidate)
    result = select(equal(indexer_.value(place), candidate), element_at(candidate), result);
  return result;
}

/// The gather's index at `position`, brought inside its axis.
Affine StageWriter::gathered_position(const Vertex& gather, const Position& position) {
  const auto [axis, is_inside] = *gather.as<Gather>();
  const std::int64_t extent = vertices_[gather.inputs[0]].shape[axis];
  const Value index = convert(element(gather.inputs[1], position).re, indexer_.type());
  const auto [known, is_new] = loaded_positions_.try_emplace({index.id(), extent});
  if (is_new)
    known->second = indexer_.loaded(
        is_inside ? indexer_.capped(index, extent) : indexer_.reflected(index, extent), extent, position);
  return known->second;
}

}  // namespace fuse::jit
