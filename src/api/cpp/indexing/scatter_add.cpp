// Floating atomic additions would round differently in each run. A device with few threads needs no atomics:
// it gives each run of terms bins of its own. Any other adds in fixed point, as integer atomics commute.
// There a small sum must keep its digits beside a large one. So each place has an integer for each band of
// exponents, or where that would take too much memory, a scale of its own, from its largest term.
#include "api/cpp/indexing/scatter_add.h"

#include <af/arith.h>
#include <af/constants.h>
#include <af/data.h>

#include <bit>
#include <cmath>
#include <limits>
#include <set>

#include "api/cpp/indexing/index_arrays.h"
#include "api/cpp/reductions/folds.h"
#include "api/cpp/reductions/scale.h"
#include "array/calls.h"
#include "array/evaluation.h"
#include "backend/per_thread.h"
#include "graph/recorder.h"
#include "transforms/formula.h"

namespace fuse::api {
namespace {

using af::array;

constexpr int kSignificandBits = std::numeric_limits<float>::digits;

/// One sum for each element of a target.
class Bins {
 public:
  Bins(const NodePtr& places, std::int64_t count) : places_(places), count_(count) {}

  /// With few terms, only the bins that they name are ever touched, and results come one for each term.
  bool are_sparse() const { return 4 * places_->elements < count_; }

  /// `old` plus the sums, in the type of `old`. It has an element for each result.
  array added_to(const array& old, const array& terms) const {
    if (adds_exactly(old.type()) && old.isfloating()) return sums_in_bands(terms, old);
    const array more = sums(terms);
    return (old.as(more.type()) + more).as(old.type());
  }

  /// Whether `added_to` rounds and overflows only in its last step, if at all.
  bool adds_exactly(af_dtype type) const {
    return places_->device->target.has_teams() &&
           (!is_floating(type) || (type == f32 && has_room_for_bands()));
  }

 private:
  array sums(const array& terms) const {
    if (terms.iscomplex()) return af::complex(sums(af::real(terms)), sums(af::imag(terms)));
    if (!are_sparse() && !places_->device->target.has_teams()) return sums_by_runs(terms);
    if (!terms.isfloating()) return results(combined(terms.as(u64), Scatter::Add));
    if (terms.type() != f64 && has_room_for_bands())
      return sums_in_bands(terms.as(f32), wrap(graph::constant(places_->device, f32, Shape(), 0)));
    return scaled_sums(terms.as(sum_type(terms.type())));
  }

  array sums_by_runs(const array& terms) const {
    // The number of runs decides the rounding, so it does not follow the number of threads.
    constexpr std::int64_t kMostRuns = 16, kTermsPerBin = 4, kShortestRun = 1 << 14;
    const std::int64_t runs = std::clamp<std::int64_t>(
        places_->elements / std::max(kTermsPerBin * count_, kShortestRun), 1, kMostRuns);
    const auto added = [&](af_dtype term_type, af_dtype bin_type) {
      NodePtr zeros = graph::constant(places_->device, bin_type, Shape(count_, runs), 0);
      return wrap(scattered(std::move(zeros), node_of(terms.as(term_type)), places_, Scatter::AddByRuns));
    };
    const auto total = [](const array& bins) { return wrap(graph::reduce(Fold::Sum, node_of(bins), 1)); };
    if (!terms.isfloating()) return total(added(u64, u64));
    if (terms.type() != f64) return total(added(f32, f64)).as(f32);
    const array pairs = added(f64, c64), rounded = total(af::real(pairs));
    // Once a sum is infinite, what was dropped is NaN.
    return af::select(af::isInf(rounded), rounded, rounded + total(af::imag(pairs)));
  }

  /// A significand may be shifted by one less than this, and all of them together still fit in 63 bits.
  int band_width() const {
    return 64 - kSignificandBits - static_cast<int>(std::bit_width<std::uint64_t>(places_->elements));
  }
  int finite_bands() const { return (Scale::infinite_exponent(f32) - 2) / band_width() + 1; }
  /// Clearing and reading the bands must cost less than a pass that finds each place's largest term.
  bool has_room_for_bands() const {
    constexpr std::int64_t kFewIntegers = 1 << 18;
    return places_->elements < std::int64_t{1} << 31 && !are_sparse() &&
           count_ * finite_bands() <= std::max(places_->elements / 2, kFewIntegers);
  }

  /// The band of each f32, and what it adds there. The last band counts the terms that lead up to +Inf in its
  /// low half and down to -Inf in its high half, NaN being both.
  std::pair<array, array> in_bands(const array& terms) const {
    constexpr int kLeadingOne = 1 << (kSignificandBits - 1);
    const int width = band_width();
    const auto like = [&](const array& other, std::int64_t value) {
      return wrap(number_like(node_of(other), value));
    };
    const array bits = wrap(graph::apply({Fn::Bitcast}, s32, node_of(terms)));
    const array exponent = (bits >> (kSignificandBits - 1)) & Scale::infinite_exponent(f32);
    const array fraction = bits & (kLeadingOne - 1);
    const array size = af::select(exponent > 0, fraction | kLeadingOne, fraction);
    // Floating division is exact enough for such small numbers, and far cheaper than that of integers.
    const array power = af::max(exponent - 1, like(exponent, 0)),
                band = ((power.as(f32) + 0.5F) * (1.0F / static_cast<float>(width))).as(s32);
    const array whole = af::select(bits < 0, -size, size).as(s64) << (power - band * width).as(s64);
    const array is_finite = exponent != Scale::infinite_exponent(f32);
    const array signs = (!(terms < af::Inf)).as(s64) | (!(terms > -af::Inf)).as(s64) << 32;
    return {af::select(is_finite, band, like(band, finite_bands())), af::select(is_finite, whole, signs)};
  }

  /// Each term is added exactly, with one atomic operation, and then each bin's `old` value.
  array sums_in_bands(const array& terms, const array& old) const {
    constexpr int kLeastPower = -149;
    Device& device = *places_->device;
    const int width = band_width(), bands = finite_bands();
    const Shape shape(count_, bands + 1);
    const af_dtype index = graph::index_type(shape.elements());
    const auto [band, whole] = in_bands(terms);
    const array start = band.as(index) * wrap(graph::constant(&device, index, Shape(), count_));
    const NodePtr of_terms =
        graph::scatter(graph::constant(&device, u64, shape, 0), node_of(whole.as(u64)),
                       unless_outside(places_, node_of(wrap(places_).as(index) + start)), Scatter::Add);
    const auto [old_band, old_whole] = in_bands(old);
    const array is_old_band = old_band == wrap(graph::iota(device, s32, Shape(1, bands + 1)));
    const NodePtr sums = node_of(wrap(graph::cast(of_terms, s64)) + af::select(is_old_band, old_whole, 0));

    // A unit may be too small for a normal number, so it is the product of two.
    const array units = wrap(graph::iota(device, s32, Shape(1, bands))) * width + kLeastPower;
    const auto two_to = [](const array& n) {
      return Scale(n + Scale::infinite_exponent(f32) / 2, f32).power;
    };
    const array parts =
        wrap(graph::slice(sums, 1, 0, bands)).as(f32) * two_to(units >> 1) * two_to(units - (units >> 1));
    const array counts = wrap(graph::slice(sums, 1, bands, 1));
    const array finite = wrap(graph::reduce(Fold::Sum, node_of(parts), 1));
    return af::select(counts == 0, finite, infinity_if(counts << 32, f32) - infinity_if(counts >> 32, f32));
  }

  static array infinity_if(const array& count, af_dtype type) {
    return af::select(count == 0, wrap(graph::constant(node_of(count)->device, type, Shape(), 0)), af::Inf);
  }

  /// A column of bins for each column of `terms`.
  array combined(const array& terms, Scatter::Mode mode) const {
    Device& device = *places_->device;
    const Shape shape(count_, terms.dims(1));
    NodePtr places = places_;
    if (shape[1] > 1) {
      const af_dtype type = graph::index_type(shape.elements());
      const array starts = wrap(graph::iota(device, type, Shape(1, shape[1]))) *
                           wrap(graph::constant(&device, type, Shape(), count_));
      places = unless_outside(places, node_of(wrap(places).as(type) + starts));
    }
    NodePtr zeros = graph::constant(&device, terms.type(), are_sparse() ? Shape() : shape, 0);
    if (!are_sparse()) return wrap(graph::scatter(std::move(zeros), node_of(terms), places, mode));
    zeros = scattered(uninitialised(device, terms.type(), shape, Holder::Scratch), zeros, places);
    return wrap(scattered(std::move(zeros), node_of(terms), places, mode));
  }

  array for_each_term(const array& bins) const { return wrap(graph::gather(node_of(bins), places_, 0)); }
  array results(const array& bins) const { return are_sparse() ? for_each_term(bins) : bins; }

  array scaled_sums(const array& terms) const {
    const af_dtype type = terms.type();
    // A scaled term is below 4, and all of them together must fit in 63 bits.
    const double unit =
        std::ldexp(1.0, 61 - static_cast<int>(std::bit_width<std::uint64_t>(terms.elements())));
    const array exponents = combined(Scale::exponent_of(terms), Scatter::Max);
    const array sums = combined(in_fixed_point(terms, for_each_term(exponents), unit), Scatter::Add);

    const auto column = [&](int number) {
      return results(wrap(graph::slice(node_of(sums), 1, number, 1))).as(s64);
    };
    const array high = column(0), low = column(1), exponent = results(exponents);
    const array finite = (high.as(type) + low.as(type) / unit) / unit * Scale(exponent, type).power;
    return af::select(exponent == Scale::infinite_exponent(type),
                      infinity_if(high, type) - infinity_if(low, type), finite);
  }

  /// Two columns: each term's leading digits, and the next ones. Where a term is not finite, they count the
  /// terms that lead up to +Inf and down to -Inf instead, NaN being both.
  static array in_fixed_point(const array& terms, const array& exponents, double unit) {
    const array scaled = terms * Scale(exponents, terms.type()).reciprocal * unit,
                leading = af::trunc(scaled);
    const array is_special = exponents == Scale::infinite_exponent(terms.type());
    const array high = af::select(is_special, (!(terms < af::Inf)).as(terms.type()), leading);
    const array low =
        af::select(is_special, (!(terms > -af::Inf)).as(terms.type()), (scaled - leading) * unit);
    return af::join(1, high, low).as(s64).as(u64);
  }

  NodePtr places_;
  std::int64_t count_;
};

/// Of one column, or several rows: a column that has the first element of each of `lists`, then the second of
/// each, and so on.
NodePtr interleaved(const NodeList& lists) {
  return lists.size() == 1 ? lists.front() : graph::flatten(graph::join(lists, 0));
}

/// Lists of terms that are added to one array in turn, as for the corners of each particle's cell.
struct Additions {
  NodePtr base;            ///< The array before them, as a column.
  NodeList places, terms;  ///< A single list is a column, and each of several is a row.
};

/// While the result of a thread's last addition is pending, the next one to that array takes its place and
/// does both. That clears and reads the bins once, and neighbouring places share their atomic operations'
/// cache lines.
class LatestAdditions {
 public:
  Additions continued(const NodePtr& target, const NodePtr& places, const NodePtr& terms) const {
    constexpr std::size_t kMostLists = 8;
    const bool may_continue =
        target.use_count() == 1 && target == result_.lock() && places_.size() < kMostLists;
    Additions all{base_.lock(), locked(places_), locked(terms_)};
    if (may_continue && is_made_from(*target, all) && all.places[0]->elements == places->elements &&
        all.places[0]->type == places->type) {
      all.places.push_back(places);
      all.terms.push_back(terms);
      for (NodeList* const lists : {&all.places, &all.terms})
        for (NodePtr& list : *lists) list = graph::reshape(list, Shape(1, places->elements));
      if (Bins(interleaved(all.places), target->elements).adds_exactly(target->type)) return all;
    }
    return {graph::flatten(target), {places}, {terms}};
  }

  void remember(const Additions& all, const NodePtr& result) {
    base_ = all.base;
    result_ = result;
    places_.assign(all.places.begin(), all.places.end());
    terms_.assign(all.terms.begin(), all.terms.end());
  }

 private:
  using WeakList = std::vector<std::weak_ptr<Node>>;

  static NodeList locked(const WeakList& list) {
    NodeList nodes(list.size());
    std::ranges::transform(list, nodes.begin(), &std::weak_ptr<Node>::lock);
    return nodes;
  }

  /// Whether pending work still holds all of `parts`. Otherwise that work has run, and they may have changed.
  static bool is_made_from(const Node& result, const Additions& parts) {
    std::set<const Node*> missing{parts.base.get()};
    for (const NodeList* const lists : {&parts.places, &parts.terms})
      for (const NodePtr& list : *lists) missing.insert(list.get());
    std::set<const Node*> seen = missing;
    const std::scoped_lock lock(graph_mutex());
    for (std::vector<const Node*> waiting{&result}; !waiting.empty();) {
      const Node& node = *waiting.back();
      waiting.pop_back();
      for (const NodePtr& input : node.inputs())
        if (missing.erase(input.get()) == 0 && seen.insert(input.get()).second)
          waiting.push_back(input.get());
    }
    return missing.empty();
  }

  std::weak_ptr<Node> base_, result_;
  WeakList places_, terms_;
};

/// Its inputs are the target, the places and the terms.
Rule adding_rule() {
  const auto add = [](NodeList in) {
    array target = wrap(std::move(in[0]));
    add_at(target, in[1], in[2]);
    return NodeList{node_of(target)};
  };
  const auto push = [add](const Use& use, NodeList tangents) {
    if (!tangents[2]) return NodeList{tangents[0]};
    return add({transforms::or_zeros(std::move(tangents[0]), use.inputs[0]), use.in(1), tangents[2]});
  };
  const auto pull = [](const Use& use, const NodeList& cotangent) {
    const transforms::Formula places = use.in(1);
    return NodeList{cotangent[0], nullptr,
                    only_where(places > -1, graph::gather(graph::flatten(cotangent[0]), places, 0))};
  };
  return {"scatter", Rule::Needs::Nothing, add, push, pull};
}

}  // namespace

void add_at(array& target, const NodePtr& places, const NodePtr& terms) {
  if (const NodeList inputs{node_of(target), places, terms}; graph::Recorder::following(inputs) != nullptr) {
    target(af::span, af::span) = wrap(graph::apply_rule(adding_rule(), inputs)[0]);
    return;
  }
  const Bins bins(places, target.elements());
  if (!bins.are_sparse()) {
    auto& latest = per_thread<LatestAdditions>();
    const Additions all = latest.continued(node_of(target), places, terms);
    const array sums = Bins(interleaved(all.places), target.elements())
                           .added_to(wrap(all.base), wrap(interleaved(all.terms)));
    target(af::span, af::span) = wrap(graph::reshape(node_of(sums), node_of(target)->shape));
    latest.remember(all, node_of(target));
    return;
  }
  // The terms of one place all write the same sum there.
  const NodePtr updated =
      node_of(bins.added_to(wrap(graph::gather(graph::flatten(node_of(target)), places, 0)), wrap(terms)));
  evaluate(updated);
  write_in_place(target, [&](NodePtr old) { return graph::scatter(std::move(old), updated, places); });
}

}  // namespace fuse::api
