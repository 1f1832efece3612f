#include "jit/lower/indexer.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace fuse::jit {

using ir::Type;

namespace {

constexpr std::int64_t kLargestLiteral = 64;
/// Leaves room for the last step of a sweep to pass the end.
constexpr std::int64_t kLargest32BitIndex = (std::int64_t{1} << 31) - (1 << 20);

std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
std::int64_t ceil_divide(std::int64_t a, std::int64_t b) { return -floor_divide(-a, b); }

}  // namespace

Affine& Affine::add(const Affine& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [atom, multiple] : other.factors) {
    factors[atom] += multiple * factor;
    if (factors[atom] == 0) factors.erase(atom);
  }
  return *this;
}

void Indexer::require_room(std::int64_t magnitude) {
  overflowed_ = overflowed_ || (type_ == Type::I32 && std::abs(magnitude) > kLargest32BitIndex);
}

Value Indexer::argument(Type type, std::int64_t value) {
  if (!shares_sizes_) return arguments_.fixed(type, value);
  Value& known = sizes_[{type, value}];
  if (!known.exists()) known = arguments_.fixed(type, value);
  return known;
}

Value Indexer::size(std::int64_t value) {
  require_room(value);
  return argument(type_, value);
}

Value Indexer::quotient(Value dividend, std::int64_t divisor) {
  require_room(divisor);
  if (type_ == Type::I64 || overflowed_) return dividend / size(divisor);
  // Multiplies by a reciprocal of 33 bits, whose top bit is the addition. It is exact below 2^31.
  const int shift = std::countr_zero(std::bit_ceil(static_cast<std::uint64_t>(divisor)));
  const std::int64_t reciprocal = (((std::int64_t{1} << shift) - divisor) << 32) / divisor + 1;
  const Value x = convert(dividend, Type::U32);
  const Value scaled = mul_high(x, argument(Type::U32, reciprocal)) + x;
  return convert(scaled >> argument(Type::U32, shift), type_);
}

Affine Indexer::add_atom(Atom atom) {
  Affine alone;
  alone.factors[static_cast<int>(atoms_.size())] = 1;
  atoms_.push_back(std::move(atom));
  return alone;
}

Affine Indexer::unknown(Value value, std::int64_t extent) {
  return add_atom({.range = {0, extent - 1}, .scope = builder_.scope_of(value), .value = value});
}

Value Indexer::reflected(Value value, std::int64_t extent) {
  // That instruction branches. A GPU would wait there for each loaded index, before it asked for the next.
  const ir::Instruction& source = builder_.kernel()[value.id()];
  const ir::Op origin = source.op == ir::Op::Convert ? builder_.kernel()[source.a].op : source.op;
  if (!builder_.native_maths() || (origin != ir::Op::Load && origin != ir::Op::Fetch))
    return arithmetic(ir::Op::Reflect, {value, size(extent)});
  const Value folded = value ^ (value < 0), length = size(extent);
  const Value rest = folded - quotient(folded, extent) * length;
  return select(value >= length, length - 1 - rest, rest);
}

Value Indexer::capped(Value value, std::int64_t extent) {
  const Type bits = unsigned_like(type_);
  return convert(lesser(convert(value, bits), convert(size(extent - 1), bits)), type_);
}

Affine Indexer::loaded(Value value, std::int64_t extent, const Position& origin) {
  return add_atom({.range = {0, extent - 1},
                   .scope = builder_.scope_of(value),
                   .lanes = value.varying() ? lanes_of(origin) : nullptr,
                   .value = value,
                   .is_loaded = true});
}

Affine Indexer::lane(Lanes& lanes, std::int64_t extent) {
  lanes.interior = {0, extent - 1};
  return add_atom({.kind = Atom::Lane,
                   .range = lanes.interior,
                   .scope = builder_.scope_of(lanes.first),
                   .lanes = &lanes,
                   .operand = unknown(lanes.first, extent)});
}

Affine Indexer::derive(const Affine& source, Atom atom) {
  for (const auto& [index, factor] : source.factors) {
    atom.scope = builder_.inner(atom.scope, atoms_[index].scope);
    if (atoms_[index].lanes != nullptr) atom.lanes = atoms_[index].lanes;
  }
  return add_atom(std::move(atom));
}

Interval Indexer::range(const Affine& position) const {
  Interval sum{position.constant, position.constant};
  for (const auto& [atom, factor] : position.factors) {
    const Interval own = atoms_[atom].range;
    sum.low += factor * (factor > 0 ? own.low : own.high);
    sum.high += factor * (factor > 0 ? own.high : own.low);
  }
  return sum;
}

Affine Indexer::division(Atom::Kind kind, const Affine& dividend, std::int64_t divisor) {
  const auto [known, is_new] = divisions_.try_emplace({kind, dividend, divisor});
  if (is_new) {
    const std::int64_t highest = kind == Atom::Quotient ? range(dividend).high / divisor : divisor - 1;
    known->second =
        derive(dividend, {.kind = kind, .range = {0, highest}, .operand = dividend, .divisor = divisor});
  }
  return known->second;
}

/// A factor of `divisor` that divides some terms of `dividend` and exceeds all the others together, or 1.
/// Those others, such as a lane's position, then have no part in the quotient.
std::int64_t Indexer::carry_free_unit(const Affine& dividend, std::int64_t divisor) const {
  for (const auto& [atom, factor] : dividend.factors) {
    const std::int64_t unit = std::gcd(factor, divisor);
    Affine small = dividend.constant % unit;
    for (const auto& [other, multiple] : dividend.factors)
      if (multiple % unit != 0) small.factors[other] = multiple;
    if (const Interval reach = range(small); !small.factors.empty() && reach.low >= 0 && reach.high < unit)
      return unit;
  }
  return 1;
}

/// The dividend is never negative when it is computed, though its range may not show that.
std::pair<Affine, Affine> Indexer::divide(const Affine& dividend, std::int64_t divisor) {
  Affine whole = floor_divide(dividend.constant, divisor);
  for (const auto& [atom, factor] : dividend.factors)
    if (factor % divisor == 0) whole.factors[atom] = factor / divisor;
  Affine rest = Affine(dividend).add(whole, -divisor);
  const Interval reach = range(rest);
  if (reach.low >= 0 && reach.high < divisor) return {whole, rest};
  if (const std::int64_t unit = reach.low >= 0 ? carry_free_unit(rest, divisor) : 1; unit > 1) {
    auto [units, within] = divide(rest, unit);
    auto [quotient, remainder] = divide(units, divisor / unit);
    return {whole.add(quotient), within.add(remainder, unit)};
  }
  if (reach.low < 0) {
    whole = 0;
    rest = dividend;
  }
  return {whole.add(division(Atom::Quotient, rest, divisor)), division(Atom::Remainder, rest, divisor)};
}

Position Indexer::delinearize(Affine linear, const Shape& shape) {
  Position position;
  const int last = std::max(shape.rank() - 1, 0);
  for (int axis = 0; axis < last; ++axis)
    if (shape[axis] != 1) std::tie(linear, position[axis]) = divide(linear, shape[axis]);
  position[last] = linear;
  return position;
}

/// Replaces `x % d + d * (x / d)` with `x`.
bool Indexer::cancel_one_division(Affine& sum) {
  for (const auto& [index, factor] : Affine(sum).factors) {
    const Atom atom = atoms_[index];
    if (atom.kind != Atom::Remainder) continue;
    const int partner = division(Atom::Quotient, atom.operand, atom.divisor).factors.begin()->first;
    const auto found = sum.factors.find(partner);
    if (found == sum.factors.end() || found->second != factor * atom.divisor) continue;
    sum.factors.erase(partner);
    sum.factors.erase(index);
    sum.add(atom.operand, factor);
    return true;
  }
  return false;
}

Affine Indexer::linearize(const Position& position, const PerAxis& strides) {
  Affine sum;
  for (int axis = 0; axis < kMaxRank; ++axis) sum.add(position[axis], strides[axis]);
  while (cancel_one_division(sum)) {
  }
  return sum;
}

std::optional<int> Indexer::sole_lane(const Affine& position) const {
  std::optional<int> lane;
  for (const auto& [atom, factor] : position.factors) {
    if (atoms_[atom].lanes == nullptr) continue;
    if (atoms_[atom].kind != Atom::Lane) return std::nullopt;
    lane = atom;
  }
  return lane;
}

/// Shrinks the interior to the lanes for which `position` is inside, unless that would leave less than half.
bool Indexer::confine_interior(const Affine& position, std::int64_t extent) {
  const std::optional<int> lane = sole_lane(position);
  if (!lane || atoms_[*lane].lanes->remaining.exists() || atoms_[*lane].lanes->spread) return false;
  Affine others = position;
  others.factors.erase(*lane);
  const std::int64_t factor = position.factors.at(*lane);
  const Interval reach = range(others);
  std::int64_t from = -reach.low, to = extent - 1 - reach.high;
  if (factor < 0) std::swap(from, to);
  Interval& interior = atoms_[*lane].lanes->interior;
  const Interval confined{std::max(interior.low, ceil_divide(from, factor)),
                          std::min(interior.high, floor_divide(to, factor))};
  if (2 * (confined.high - confined.low + 1) < atoms_[*lane].range.high) return false;
  interior = confined;
  return true;
}

Value Indexer::wrap(const Affine& position, std::int64_t period) {
  const Interval reach = range(position);
  if (reach.low < -period || reach.high >= 2 * period) {
    const std::int64_t lift = reach.low < 0 ? ceil_divide(-reach.low, period) * period : 0;
    return value(division(Atom::Remainder, Affine(position).add(lift), period));
  }
  const Value x = value(position), length = size(period);
  return x + ((x < 0) & length) - ((x >= length) & length);
}

/// Undoes the earlier folds that a fold by `border` makes needless, so that the windows of a chain meet at
/// the same positions. What is read past a `Zero` border is masked, so that position need only be in bounds.
Affine Indexer::unfolded(const Affine& position, std::int64_t extent, Border border) const {
  Affine plain = position;
  for (const auto& [index, factor] : position.factors) {
    const Atom& atom = atoms_[index];
    const bool same_period =
        atom.border == Border::Wrap && border == Border::Wrap && atom.range.high == extent - 1;
    if (atom.border != Border::Zero && !same_period) continue;
    Affine alone;
    alone.factors[index] = 1;
    plain.add(alone, -factor).add(atom.operand, factor);
  }
  return plain;
}

Affine Indexer::unwrapped(const Affine& position) const {
  Affine plain = position.constant;
  for (const auto& [index, factor] : position.factors) {
    const Atom& atom = atoms_[index];
    Affine alone;
    alone.factors[index] = 1;
    plain.add(atom.border == Border::Zero || atom.border == Border::Wrap ? unwrapped(atom.operand) : alone,
              factor);
  }
  return plain;
}

bool Indexer::is_outside(const Affine& position, std::int64_t extent) const {
  const Interval reach = range(position);
  return reach.high < 0 || reach.low >= extent;
}

std::pair<Affine, Value> Indexer::fold(const Affine& position, std::int64_t extent, Border border) {
  const Interval reach = range(position);
  if (border == Border::Inside || (reach.low >= 0 && reach.high < extent)) return {position, {}};
  if (position.factors.empty() && border == Border::Clamp)
    return {std::clamp<std::int64_t>(position.constant, 0, extent - 1), {}};
  if (position.factors.empty() && border == Border::Wrap)
    return {position.constant - floor_divide(position.constant, extent) * extent, {}};
  if (const Affine plain = unfolded(position, extent, border); plain != position)
    return fold(plain, extent, border);
  if (confine_interior(position, extent)) return {position, {}};
  const auto [known, is_new] = folds_.try_emplace({position, extent, border});
  if (!is_new) return known->second;

  Value folded, mask;
  if (border == Border::Wrap) {
    folded = wrap(position, extent);
  } else if (border == Border::Symmetric || border == Border::Mirror) {
    const std::int64_t turn = border == Border::Symmetric ? 2 * extent - 1 : 2 * extent - 2;
    const Value x =
        wrap(position, border == Border::Symmetric ? 2 * extent : std::max<std::int64_t>(turn, 1));
    folded = lesser(x, size(turn) - x);
  } else {
    const Value x = value(position);
    folded = lesser(greater(x, 0), size(extent - 1));
    if (border == Border::Zero) mask = equal(folded, x);
  }
  return known->second = {
             derive(position,
                    {.range = {0, extent - 1}, .value = folded, .operand = position, .border = border}),
             mask};
}

Value Indexer::atom_value(int index) {
  const Atom atom = atoms_[index];
  switch (atom.kind) {
    case Atom::Lane: {
      const Value first = atom.lanes->first, remaining = atom.lanes->remaining;
      const Value lanes = builder_.lanes(first);
      // Lanes past the end repeat the last position, so that whatever they read is in bounds.
      return remaining.exists() ? lesser(lanes, first + remaining - 1) : lanes;
    }
    case Atom::Quotient: return quotient(value(atom.operand), atom.divisor);
    case Atom::Remainder:
      return value(atom.operand) -
             value(division(Atom::Quotient, atom.operand, atom.divisor)) * size(atom.divisor);
    default: return atom.value;
  }
}

Value Indexer::term_value(int atom, std::int64_t factor) {
  if (const auto known = terms_.find({atom, factor}); known != terms_.end()) return known->second;
  return terms_[{atom, factor}] = factor == 1 ? atom_value(atom) : term_value(atom, 1) * size(factor);
}

Value Indexer::value(const Affine& position) {
  if (const auto known = values_.find(position); known != values_.end()) return known->second;
  // Uniform terms from outer blocks come first, so that their partial sums leave the loops.
  std::vector<std::pair<int, std::int64_t>> terms(position.factors.begin(), position.factors.end());
  std::ranges::sort(terms, {}, [&](const auto& term) {
    return std::tuple(atoms_[term.first].lanes != nullptr, builder_.depth_of(atoms_[term.first].scope),
                      term.first);
  });
  Value sum;
  std::int64_t magnitude = std::abs(position.constant);
  const auto add = [&](Value term) { sum = sum.exists() ? sum + term : term; };
  const bool literal = position.constant == 0 || (literal_offsets_ && magnitude <= kLargestLiteral);
  if (!literal) add(size(position.constant));
  for (const auto& [atom, factor] : terms) {
    add(term_value(atom, factor));
    magnitude += std::abs(factor) * atoms_[atom].range.high;
  }
  if (literal && (position.constant != 0 || !sum.exists())) add(builder_.typed(position.constant, type_));
  require_room(magnitude);
  return values_[position] = sum;
}

Affine Indexer::pinned(const Affine& coordinate) {
  const auto is_plain = [&](const auto& term) {
    return atoms_[term.first].kind == Atom::Opaque && atoms_[term.first].lanes == nullptr;
  };
  if (coordinate.constant == 0 || !std::ranges::all_of(coordinate.factors, is_plain)) return coordinate;
  const auto [known, is_new] = pins_.try_emplace(coordinate);
  if (is_new) known->second = derive(coordinate, {.range = range(coordinate), .value = value(coordinate)});
  return known->second;
}

Affine Indexer::computed(Value value, std::int64_t extent, const Affine& source) {
  return derive(source, {.range = {0, extent - 1}, .value = value});
}

std::optional<Affine> Indexer::substituted(const Affine& position,
                                           const std::map<int, Affine>& replacements) {
  Affine result = position.constant;
  for (const auto& [index, factor] : position.factors) {
    if (const auto given = replacements.find(index); given != replacements.end()) {
      result.add(given->second, factor);
      continue;
    }
    const Atom atom = atoms_[index];
    const std::optional<Affine> dividend =
        atom.divisor != 0 ? substituted(atom.operand, replacements) : std::nullopt;
    if (!dividend) return std::nullopt;
    result.add(division(atom.kind, *dividend, atom.divisor), factor);
  }
  return result;
}

Access Indexer::access(const Affine& address) {
  const std::optional<int> lane = sole_lane(address);
  if (!lane || address.factors.at(*lane) != 1) {
    const Value each = value(address);
    Value remaining;
    for (const auto& [atom, factor] : address.factors)
      if (atoms_[atom].lanes != nullptr) remaining = atoms_[atom].lanes->remaining;
    return {each, each.varying(), remaining, ir::kUnaligned,
            lane && !remaining.exists() ? address.factors.at(*lane) : 0};
  }
  Affine start = address;
  start.factors.erase(*lane);
  const auto residue = static_cast<std::int8_t>(start.constant & (ir::kPack - 1));
  const bool aligned =
      (literal_offsets_ || residue == 0) &&
      std::ranges::all_of(start.factors, [](const auto& term) { return term.second % ir::kPack == 0; });
  const Value remaining = atoms_[*lane].lanes->remaining;
  return {value(start.add(atoms_[*lane].operand)), true, remaining,
          aligned && !remaining.exists() ? residue : ir::kUnaligned};
}

std::optional<Interval> Indexer::drift(const Atom& atom) const {
  if (atom.lanes == nullptr) return Interval();
  if (atom.kind == Atom::Lane) return Interval{0, ir::kCpuStepBytes / 4 - 1};
  if (atom.kind != Atom::Quotient && atom.border != Border::Zero && atom.border != Border::Clamp)
    return std::nullopt;
  const auto [anchor, offsets] = neighbourhood(atom.operand);
  if (anchor != atom.operand) return std::nullopt;
  const std::int64_t divisor = std::max<std::int64_t>(atom.divisor, 1);
  return Interval{floor_divide(offsets.low, divisor), ceil_divide(offsets.high, divisor)};
}

/// Each atom is bounded by its drift, or by its whole range if that is narrower.
Neighbourhood Indexer::neighbourhood(const Affine& position) const {
  Neighbourhood whole{position, {}};
  for (const auto& [index, factor] : position.factors) {
    const Atom& atom = atoms_[index];
    std::optional<Interval> own = drift(atom);
    if (!own || (atom.kind != Atom::Lane && own->high - own->low > atom.range.high - atom.range.low)) {
      own = atom.range;
      whole.anchor.factors.erase(index);
    }
    whole.offsets.low += factor * (factor > 0 ? own->low : own->high);
    whole.offsets.high += factor * (factor > 0 ? own->high : own->low);
  }
  return whole;
}

Lanes* Indexer::lanes_of(const Position& position) const {
  for (const Affine& coordinate : position)
    for (const auto& [atom, factor] : coordinate.factors)
      if (atoms_[atom].lanes != nullptr) return atoms_[atom].lanes;
  return nullptr;
}

bool Indexer::follows_lanes(const Affine& position, std::int64_t period) const {
  const std::optional<int> lane = sole_lane(position);
  return lane && std::ranges::all_of(position.factors, [&](const auto& term) {
           return term.first == *lane ? term.second == 1 : term.second % period == 0;
         });
}

bool Indexer::follows_data(const Affine& position) const {
  return std::ranges::any_of(position.factors,
                             [&](const auto& term) { return atoms_[term.first].is_loaded; });
}

Scope Indexer::scope(const Position& position) const {
  Scope scope = kTaskScope;
  for (const Affine& coordinate : position)
    for (const auto& [atom, factor] : coordinate.factors) scope = builder_.inner(scope, atoms_[atom].scope);
  return scope;
}

}  // namespace fuse::jit
