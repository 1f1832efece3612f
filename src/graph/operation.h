// What a node of the graph can do. This is the whole vocabulary: every public function is composed of it.
//
// Each kind has a `cost`, which is roughly how many additions one element is worth without its inputs, and
// says what it adds to a plan's key and to a launch's arguments. Those are found by visits that name no kind,
// so a new kind that lacks one does not compile.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "backend/kernel.h"
#include "graph/dtype.h"
#include "graph/shape.h"

namespace fuse {

class Buffer;
struct Routine;

/// The cost of reading an element from memory.
inline constexpr int kLoadCost = 4;
/// The cost of a function of the maths library.
inline constexpr int kMathsCost = 16;

/// Takes in what an operation is, apart from its inputs, its type and its shape.
struct Description {
  /// For whatever decides the plan.
  template <typename... Fields>
  void key(Fields... fields) const {
    (words.push_back(static_cast<std::int64_t>(fields)), ...);
  }
  void key_for_each_axis(const PerAxis& values) const {
    for (int axis = 0; axis < rank; ++axis) words.push_back(values[axis]);
  }

  std::vector<std::int64_t>& words;
  std::uint64_t* arguments;  ///< Two words that reach the kernel, and may change without a new plan.
  int rank;                  ///< The largest among the node and its inputs.
};

/// Elements in memory. Offset and strides count elements.
struct Stored {
  std::shared_ptr<Buffer> buffer;
  std::int64_t offset = 0;
  PerAxis strides{};

  static int cost() { return kLoadCost; }
  void describe(const Description& to) const { to.key_for_each_axis(strides); }
};

/// One value everywhere. It reaches a kernel as an argument, so that changing it compiles nothing.
struct Constant {
  std::array<std::uint64_t, 2> bits{};  ///< Real and imaginary part. f16 and bf16 are held as f32.

  static int cost() { return 0; }
  void describe(const Description& to) const { std::ranges::copy(bits, to.arguments); }
};

/// Each element's position in memory order.
struct Iota {
  static int cost() { return 0; }
  static void describe(const Description& /*to*/) {}
};

enum class Generator : std::uint8_t { Philox, Threefry };

/// Random numbers, each a function of its position alone.
struct Random {
  Generator generator = Generator::Philox;
  bool normal = false;
  std::uint64_t seed = 0, counter = 0;
  bool is_per_call = false;  ///< If so, each call of a compiled function supplies those two.

  static int cost() { return 64; }
  void describe(const Description& to) const {
    to.key(generator, normal);
    write_arguments(to.arguments);
  }
  void write_arguments(std::uint64_t* words) const {
    words[0] = seed;
    words[1] = counter;
  }
};

/// Operands have one type, except for the condition of `Select`.
enum class Fn : std::uint8_t {
  Cast,  ///< To the node's type.
  /// Keeps the 32 or 64 bits in which a kernel holds the operand, and then wraps or rounds to the node's
  /// type. A c32 goes to and from a u64, whose low half is the real part.
  Bitcast,
  Add,
  Sub,
  Mul,
  Div,
  Mod,  ///< With the sign of the dividend.
  Pow,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Select,
  Abs,
  SignBit,
  Sqrt,
  IsNan,
  IsInf,
  MakeComplex,
  Real,
  Imag,
  Conjugate,
  Maths,  ///< A function of the maths library.
};

/// A function of corresponding elements. Inputs broadcast along their axes of extent 1.
struct Elementwise {
  Fn fn = Fn::Cast;
  ir::Function maths{};

  int cost() const {
    if (fn == Fn::Div || fn == Fn::Sqrt) return 6;
    if (fn == Fn::Maths && is_rounding(maths)) return 2;
    return fn == Fn::Mod || fn == Fn::Pow || fn == Fn::Maths ? kMathsCost : 1;
  }
  void describe(const Description& to) const { to.key(static_cast<int>(fn) << 8 | static_cast<int>(maths)); }
};

/// What a position outside an axis reads, shown for the elements 1 2 3.
enum class Border : std::uint8_t {
  Inside,     ///< There is no such position.
  Zero,       ///< 0 0 | 1 2 3 | 0 0
  Clamp,      ///< 1 1 | 1 2 3 | 3 3
  Wrap,       ///< 2 3 | 1 2 3 | 1 2
  Symmetric,  ///< 2 1 | 1 2 3 | 3 2
  Mirror,     ///< 3 2 | 1 2 3 | 2 1
};

/// The input's elements at other positions: a slice, transpose, flip, tile, shift, pad or sliding window.
/// Position `i` of the result reads, along input axis `a`, `offset[a]` plus each `step[k] * i[k]` whose
/// `source[k]` is `a`. By default that is the identity.
struct View {
  std::array<std::int8_t, kMaxRank> source{0, 1, 2, 3, 4, 5, 6, 7};
  PerAxis step{1, 1, 1, 1, 1, 1, 1, 1};
  PerAxis offset{};
  std::array<Border, kMaxRank> border{};

  bool operator==(const View&) const = default;
  bool has_border() const { return std::bit_cast<std::uint64_t>(border) != 0; }
  /// Whether it only repeats an `input` along axes of extent 1, to give a `result`.
  bool only_repeats(const Shape& input, const Shape& result) const {
    for (int axis = 0; axis < kMaxRank; ++axis) {
      const bool is_kept = input[axis] == result[axis] && step[axis] == 1 && offset[axis] == 0;
      const bool is_repeated = input[axis] == 1 && border[axis] != Border::Zero;
      if (source[axis] != axis || (!is_kept && !is_repeated)) return false;
    }
    return true;
  }

  static int cost() { return 0; }
  void describe(const Description& to) const {
    to.key(std::bit_cast<std::int64_t>(source), std::bit_cast<std::int64_t>(border));
    for (int axis = 0; axis < to.rank; ++axis) to.key(step[axis], offset[axis]);
  }
};

/// The input's elements in the same memory order and another shape.
struct Reshape {
  static int cost() { return 0; }
  static void describe(const Description& /*to*/) {}
};

/// The stored input itself, which is a slice of a larger array. Being pending, it can still move to memory of
/// its own, and so get out of the way of a write to that array.
struct Alias {
  static int cost() { return 0; }
  static void describe(const Description& /*to*/) {}
};

/// The first input, read along `axis` at the positions in the second, which are s32 or s64. A position i past
/// the n elements reads n - 1 - i % n, and a negative one (-i - 1) % n. Along the other axes, the two
/// broadcast.
struct Gather {
  int axis = 0;
  bool is_inside = false;  ///< Whether its maker has seen to it that every position lies among the elements.

  static int cost() { return kLoadCost; }
  void describe(const Description& to) const { to.key(axis, is_inside); }
};

/// What an index is for, which decides what becomes of one that lies outside: see jit/run/index_reports.h.
enum class IndexUse : std::uint8_t { Gather, Scatter, Assignment, Probe };

/// The real input, truncated to s32 or s64, where that lies in [0, extent). Any other element is reported,
/// and becomes -1.
struct CheckIndex {
  std::int64_t extent = 0;
  IndexUse use = IndexUse::Gather;

  static int cost() { return 1; }
  void describe(const Description& to) const { to.key(extent, use); }
};

/// The word that a kernel reports along with the bits of an index of `type`. It is never 0.
constexpr std::int64_t describe_index(std::int64_t extent, af_dtype type) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(extent) << 8 | (type + 1U));
}

/// The first input, with the second in place of a box that starts at `offset`. A kernel chooses between the
/// two for each element, so it fuses with what makes and what reads the array.
struct Update {
  PerAxis offset{};

  static int cost() { return 1; }
  void describe(const Description& to) const { to.key_for_each_axis(offset); }
};

// The next two write into the memory of their first input if nobody else needs that, and otherwise into a
// copy. Their cost follows the other inputs' size. They are evaluated before any other thread can see them,
// unless the first input is a `Constant`, which is always copied.

/// The first input, with the second in place of the elements that `offset` and `strides` lead to in its
/// memory.
struct UpdateInPlace {
  PerAxis strides{};
  std::int64_t offset = 0;  ///< It is an argument, so a loop over columns needs one plan.
  bool is_forced = false;   ///< If so, the memory is written whoever else holds it.

  static int cost() { return 0; }
  void describe(const Description& to) const {
    to.key(offset % ir::kPack);
    to.key_for_each_axis(strides);
    to.arguments[1] = offset;
  }
};

/// The first input, with each element of the second at the place in memory order that the third gives, as s32
/// or s64. An element is skipped if there is no such place. The second broadcasts to the third.
struct Scatter {
  enum Mode : std::uint8_t {
    Replace,  ///< Which of two elements for one place wins is undefined.
    Max,      ///< For u32: the largest element wins, counting the one that is there.
    Add,      ///< For u64, which wraps, so that the order of the additions does not matter.
    /// For a device without teams. The terms form a column, which is cut into as many runs as the first input
    /// has columns, and each run is added in order to its own. That takes u64 for u64 terms, f64 for f32, and
    /// for f64 a c64, whose imaginary part gets what rounding drops.
    AddByRuns,
  };
  Mode mode = Replace;

  static int cost() { return kLoadCost; }
  void describe(const Description& to) const { to.key(mode); }
};

/// An operand of a user's fold, while its function is being traced: 0 for the total, 1 for the term.
struct Parameter {
  int number = 0;

  static int cost() { return 0; }
  void describe(const Description& to) const { to.key(number); }
};

enum class Fold : std::uint8_t {
  Sum,
  Product,
  Min,
  Max,
  ArgMin,  ///< Of pairs of value and u32 position. The last position wins a tie.
  ArgMax,  ///< The first position wins a tie.
  Custom,  ///< The inputs are the terms, the identity, and a function of two `Parameter`s.
};

/// Folds the inputs, taken together as tuples, along `axis`. The node is one component of the resulting
/// tuple.
struct Reduce {
  Fold fold = Fold::Sum;
  int axis = 0;
  int component = 0;
  std::int64_t chunk = 0;  ///< If not 0, each run of this many elements gives a result of its own.

  static int cost() { return 1; }
  void describe(const Description& to) const { to.key(fold, axis, component); }
};

/// One result of a vendor's routine or a portable kernel, whose operands are the inputs: see graph/routine.h.
struct Call {
  std::shared_ptr<const Routine> routine;
  int result = 0;

  static int cost() { return kLoadCost; }
  void describe(const Description& to) const;
};

/// The products of the matrices of two inputs, whose batches along the axes from 2 on broadcast. Unless
/// fused kernels are faster, it runs as `call`.
struct Product {
  Call call;
  bool has_math_mode = false;  ///< Whether the user has set one for the vendor's library.

  static int cost() { return kLoadCost; }
  void describe(const Description& to) const {
    call.describe(to);
    to.key(has_math_mode);
  }
};

/// It has no value, and stands for its inputs among the operands of a `Call` that has too many for one node.
struct OperandList {
  static int cost() { return 0; }
  static void describe(const Description& /*to*/) {}
};

using Operation =
    std::variant<Stored, Constant, Iota, Random, Elementwise, View, Reshape, Alias, Gather, CheckIndex,
                 Update, UpdateInPlace, Scatter, Parameter, Reduce, Call, Product, OperandList>;

inline constexpr int kMaxInputs = 3;

/// As `std::visit`, which for so many kinds calls through a table and inlines nothing (`small_steps`).
template <std::size_t kIndex = 0, typename Visitor>
auto visit_kind(const Visitor& visitor, const Operation& operation) {
  if constexpr (kIndex + 1 < std::variant_size_v<Operation>)
    if (operation.index() != kIndex) return visit_kind<kIndex + 1>(visitor, operation);
  return visitor(*std::get_if<kIndex>(&operation));
}

inline int cost_of(const Operation& operation) {
  return visit_kind([](const auto& kind) { return kind.cost(); }, operation);
}

inline bool overwrites_input(const Operation& operation) {
  return std::holds_alternative<UpdateInPlace>(operation) || std::holds_alternative<Scatter>(operation);
}

/// Null unless it is a `Call`, or a `Product` that may become one.
inline const Call* call_of(const Operation& operation) {
  const auto* const product = std::get_if<Product>(&operation);
  return product != nullptr ? &product->call : std::get_if<Call>(&operation);
}

template <typename Kind, typename... Kinds>
concept OneOf = (std::is_same_v<Kind, Kinds> || ...);

/// Visits a variant with one lambda for each alternative.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace fuse
