// Index arithmetic. Positions stay symbolic, with the actual sizes at hand, until a load or a store needs
// them. By then a chain of views has become one sum, and a reshape of dense data has cancelled out.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "graph/operation.h"
#include "jit/lower/arguments.h"

namespace fuse::jit {

/// A constant plus multiples of the atoms of an `Indexer`.
struct Affine {
  Affine(std::int64_t value = 0) : constant(value) {}

  /// Adds `factor` times `other`.
  Affine& add(const Affine& other, std::int64_t factor = 1);
  auto operator<=>(const Affine&) const = default;

  std::int64_t constant;
  std::map<int, std::int64_t> factors;
};

using Position = std::array<Affine, kMaxRank>;

/// Both ends are included.
struct Interval {
  std::int64_t low = 0, high = 0;
};

/// The lanes of one block of a sweep.
struct Lanes {
  Value first;        ///< The block's counter.
  Value remaining;    ///< At the edge, how many positions are left. It does not exist in the interior.
  Interval interior;  ///< The positions at which no border is crossed, as far as this block has relied on it.
  bool stores = false;  ///< Whether the sweep writes the results, and so comes after all that combine.
  bool spread = false;  ///< They lie in the first quarter of a span of random numbers: see random.h.
};

/// The operands of a load or a store.
struct Access {
  Value address;
  bool varying = false;
  Value remaining;
  std::int8_t residue = ir::kUnaligned;
  std::int64_t stride = 0;  ///< From each lane to the next, if `address` varies evenly.
};

/// Where the lanes of one CPU step lie: at `offsets` from the value that `anchor` has in the first of them.
struct Neighbourhood {
  Affine anchor;
  Interval offsets;

  std::int64_t width() const { return offsets.high - offsets.low + 1; }
};

class Indexer {
 public:
  /// \param literal_offsets Whether small offsets are written into the code, or passed as arguments.
  Indexer(Builder& builder, Arguments& arguments, ir::Type type, bool literal_offsets)
      : builder_(builder), arguments_(arguments), type_(type), literal_offsets_(literal_offsets) {}

  ir::Type type() const { return type_; }
  /// From now on, equal sizes are one argument. That ties the kernel to such coincidences, but unrolled code
  /// would otherwise have an argument for each copy.
  void share_sizes() { shares_sizes_ = true; }
  Value size(std::int64_t value);
  /// Of a value that is not negative. The divisor is an argument.
  Value quotient(Value dividend, std::int64_t divisor);

  /// An atom for a value in [0, extent).
  Affine unknown(Value value, std::int64_t extent);
  /// Brings any value into [0, extent), as a `Gather` does.
  Value reflected(Value value, std::int64_t extent);
  /// The same at less cost, if it does not matter where a value from outside ends up, as in an idle lane.
  Value capped(Value value, std::int64_t extent);
  /// An atom for a value in [0, extent) that was computed from data at `origin`.
  Affine loaded(Value value, std::int64_t extent, const Position& origin);
  /// An atom for each lane's position in [0, extent). `lanes` must outlive its uses.
  Affine lane(Lanes& lanes, std::int64_t extent);

  Affine linearize(const Position& position, const PerAxis& strides);
  Position delinearize(Affine linear, const Shape& shape);

  /// Whether `position` lies outside [0, extent) whatever its atoms are.
  bool is_outside(const Affine& position, std::int64_t extent) const;
  /// Brings `position` into [0, extent). For `Border::Zero` it also gives a mask, unless the position is
  /// always inside.
  std::pair<Affine, Value> fold(const Affine& position, std::int64_t extent, Border border);

  /// `position` as it was before any `Zero` or `Wrap` border brought it inside.
  Affine unwrapped(const Affine& position) const;

  Value value(const Affine& position);
  /// Hides the offset of a uniform coordinate in an atom, so that its neighbours along the lanes have one
  /// address but for a literal.
  Affine pinned(const Affine& coordinate);
  /// An atom for a `value` in [0, extent) that was computed from `source`.
  Affine computed(Value value, std::int64_t extent, const Affine& source);
  /// `position` with `replacements` for the atoms that it is made from, unless it needs any others.
  std::optional<Affine> substituted(const Affine& position, const std::map<int, Affine>& replacements);
  Access access(const Affine& address);
  Neighbourhood neighbourhood(const Affine& position) const;

  /// The lanes by which `position` varies, or null.
  Lanes* lanes_of(const Position& position) const;
  /// Whether `position` is a lane's plus its constant plus a multiple of `period`.
  bool follows_lanes(const Affine& position, std::int64_t period) const;
  /// Whether `position` depends on a value that was computed from data.
  bool follows_data(const Affine& position) const;
  /// The outermost block where `position` is known.
  Scope scope(const Position& position) const;

  /// Notes that the kernel computes a value of this size.
  void require_room(std::int64_t magnitude);
  /// Whether some value does not fit the index type.
  bool overflowed() const { return overflowed_; }

 private:
  struct Atom {
    enum Kind : std::uint8_t { Opaque, Lane, Quotient, Remainder };

    Kind kind = Opaque;
    Interval range;
    Scope scope = kTaskScope;
    Lanes* lanes = nullptr;  ///< The lanes by which it varies, if it does.
    Value value{};           ///< Of an `Opaque`.
    Affine operand{};        ///< What is divided; for a `Lane`, the first lane's position.
    std::int64_t divisor = 0;
    Border border = Border::Inside;  ///< If not, it is `operand` brought inside by this border.
    bool is_loaded = false;
  };

  Value argument(ir::Type type, std::int64_t value);
  Affine add_atom(Atom atom);
  /// An atom that is computed from `source`.
  Affine derive(const Affine& source, Atom atom);
  Affine division(Atom::Kind kind, const Affine& dividend, std::int64_t divisor);
  std::pair<Affine, Affine> divide(const Affine& dividend, std::int64_t divisor);
  std::int64_t carry_free_unit(const Affine& dividend, std::int64_t divisor) const;
  bool cancel_one_division(Affine& sum);
  Interval range(const Affine& position) const;
  /// Bounds on the atom's distance from its value in a CPU's first lane, if there are any.
  std::optional<Interval> drift(const Atom& atom) const;
  /// The only atom in `position` that varies, if that is a `Lane`.
  std::optional<int> sole_lane(const Affine& position) const;
  bool confine_interior(const Affine& position, std::int64_t extent);
  Affine unfolded(const Affine& position, std::int64_t extent, Border border) const;
  Value wrap(const Affine& position, std::int64_t period);
  Value atom_value(int index);
  Value term_value(int atom, std::int64_t factor);

  Builder& builder_;
  Arguments& arguments_;
  ir::Type type_;
  bool literal_offsets_;
  bool overflowed_ = false;
  bool shares_sizes_ = false;
  std::map<std::pair<ir::Type, std::int64_t>, Value> sizes_;
  std::vector<Atom> atoms_;
  std::map<std::tuple<Atom::Kind, Affine, std::int64_t>, Affine> divisions_;
  std::map<std::tuple<Affine, std::int64_t, Border>, std::pair<Affine, Value>> folds_;
  std::map<Affine, Affine> pins_;
  std::map<Affine, Value> values_;
  std::map<std::pair<int, std::int64_t>, Value> terms_;
};

}  // namespace fuse::jit
