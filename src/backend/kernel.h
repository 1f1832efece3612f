// A fused kernel as a small typed program. The scheduler's side builds it; a backend interprets or prints it.
//
// A kernel is run once for each of many independent tasks. A task is straight-line code with two kinds of
// loop: a `Loop` takes one step at a time, and a `Sweep` covers many positions at once, one in each lane.
// Lanes are SIMD lanes on a CPU; on a GPU they are spread over a team of threads. A value is uniform, or
// varies by lane.
//
// There are only six types. Narrow integers, f16, bf16 and complex numbers have been rewritten in terms of
// them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace fuse::ir {

enum class Type : std::uint8_t { I32, U32, I64, U64, F32, F64 };

constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool is_signed(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr int size_of(Type type) {
  return type == Type::I32 || type == Type::U32 || type == Type::F32 ? 4 : 8;
}
constexpr Type signed_like(Type type) { return size_of(type) == 4 ? Type::I32 : Type::I64; }
constexpr Type unsigned_like(Type type) { return size_of(type) == 4 ? Type::U32 : Type::U64; }

/// Operands are a, b, c and d. Those of arithmetic have one type, and are all uniform or all varying.
/// Signed arithmetic never overflows, a divisor is never 0, and a shift is by less than the width.
enum class Op : std::uint8_t {
  Literal,    ///< The bits in `detail`.
  Argument,   ///< The number in argument `detail`.
  Task,       ///< Which task this is.
  Block,      ///< In a kernel with `tile_bytes`: which block of a GPU this is.
  Member,     ///< There: which of its block's tasks this is.
  Counter,    ///< The position of a loop, or of a sweep's first lane. The loop defines it: it is in no block.
  Splat,      ///< The uniform a in every lane.
  Lanes,      ///< The uniform a plus each lane's number.
  FirstLane,  ///< Lane 0 of a, as a uniform value.
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  MulHigh,  ///< The upper half of a product of U32.
  Fma,
  Sqrt,
  Reflect,  ///< The signed position a brought into [0, b), as a `Gather` does. All lanes have one b.
  // Only kernels for a target without `native_maths` have the next three.
  Floor,
  Truncate,
  Scale,  ///< a, which is near 1, times 2 to the power of b, which is whole and below twice the largest
          ///< exponent.
  Less,   ///< Comparisons give a mask: a signed integer of the operands' width, -1 or 0.
  LessEqual,
  Equal,
  Select,   ///< b where the mask a is set, else c.
  Convert,  ///< As in C. A float that becomes an integer is in its range, and the integer is signed.
  Bitcast,
  Call,  ///< The `Function` in `detail`. If there is a mask c, only the lanes where it is set have a result.
  /// Reads argument `detail` at element a. A uniform a with a varying result reads consecutive elements;
  /// then b, if given, is how many lanes may be read. On a CPU, a varying a comes with a `stride`, or
  /// with c, the last element that may be read along with the wanted ones.
  Load,
  Store,     ///< The reverse of `Load`, writing c, and d as the imaginary part.
  StoreMax,  ///< A `Store` of U32 that atomically keeps the larger value. If it varies, so does a.
  StoreAdd,  ///< The same for adding a U64. Only the end of the kernel makes the sum whole.
  /// Only on a CPU: adds the lanes of c in turn, at places that no other task touches. It adds an F32 to an
  /// F64, and an F64 to a pair of them: a sum, and what rounding has dropped from it.
  Accumulate,
  /// If the mask a is set in any of the first b lanes, or of all if there is no b, writes that lane of the
  /// unsigned c, and then the uniform d, to the two U64 at argument `detail`.
  Report,
  /// Only on a CPU: a hint that a later task has the `Load` or `Store` of this `detail` and a, at b elements
  /// on.
  Prefetch,
  Share,    ///< Writes c to place a of the tile that a block shares.
  Fetch,    ///< Reads place a of the tile.
  Barrier,  ///< Waits until all tasks of the block have come here. It lies in no loop.
  /// For a `Multiply`: the F32 matrix of argument `detail` from element a on. It has c rows if it is the
  /// first factor, and otherwise c columns. It is consecutive along the terms if it `transposes`, and else
  /// across them, and has a stride of b along its other axis. With a `residue` of 0, it consists of aligned
  /// packs.
  Factor,
  /// Leaves the start of the product of a and b, which has c terms, in the tile: see `ProductBlock`, whose
  /// rows are in `detail`. It is like a `Barrier`, and its operands are the same for all tasks of the block.
  Multiply,
  Variable,  ///< Starts as a.
  Assign,    ///< Sets the variable a to b.
  Read,      ///< The variable a as it is now.
  Loop,      ///< Runs block `detail` for each position in [a, b).
  /// Covers [a, b). Steps whose lanes all lie in [c, d) run block `detail`, the interior, which needs no
  /// checks. The others run block `detail + 1`, the edge, which is empty if there are none.
  Sweep,
  Combine,   ///< Runs reducer `detail`, adding each lane's terms to its totals.
  Collapse,  ///< Combines all lanes of reducer `detail` in a fixed tree, leaving the result in lane 0.
};

/// Functions that a backend takes from its maths library, by their names in C.
enum class Function : std::uint8_t {
  Acos,
  Acosh,
  Asin,
  Asinh,
  Atan,
  Atanh,
  Cbrt,
  Ceil,
  Cos,
  Cosh,
  Erf,
  Erfc,
  Exp,
  Expm1,
  Floor,
  Lgamma,
  Log,
  Log10,
  Log1p,
  Log2,
  Round,
  Sin,
  Sinh,
  Tan,
  Tanh,
  Tgamma,
  Trunc,
  Atan2,
  Fmod,
  Hypot,
  Pow,
  Remainder,
  // C lacks these.
  Rsqrt,        ///< Only kernels for a target with `native_maths` call it.
  HalfToFloat,  ///< From the low 16 bits of a U32.
  FloatToHalf,
};

inline constexpr auto kFunctionNames = std::to_array<std::string_view>(
    {"acos",  "acosh", "asin",  "asinh", "atan",      "atanh", "cbrt",          "ceil",         "cos",
     "cosh",  "erf",   "erfc",  "exp",   "expm1",     "floor", "lgamma",        "log",          "log10",
     "log1p", "log2",  "round", "sin",   "sinh",      "tan",   "tanh",          "tgamma",       "trunc",
     "atan2", "fmod",  "hypot", "pow",   "remainder", "rsqrt", "half_to_float", "float_to_half"});

constexpr bool is_binary(Function function) {
  return function >= Function::Atan2 && function <= Function::Remainder;
}

constexpr bool converts_half(Function function) { return function >= Function::HalfToFloat; }

constexpr bool is_rounding(Function function) {
  return function == Function::Floor || function == Function::Ceil || function == Function::Round ||
         function == Function::Trunc;
}

using Id = std::int32_t;
inline constexpr Id kNone = -1;

/// Consecutive accesses record their address modulo this many elements, so that a GPU can use wide loads.
inline constexpr int kPack = 4;
inline constexpr std::int8_t kUnaligned = -1;

struct Instruction {
  Op op = Op::Literal;
  Type type = Type::I32;
  bool varying = false;
  std::int8_t component = 0;         ///< Of a `Load`: 1 for the imaginary part.
  std::int8_t residue = kUnaligned;  ///< Of a consecutive access: its address modulo `kPack`, if known.
  /// Of a `Sweep` that combines nothing: its edge is so narrow that it is best taken one position at a time.
  /// Its interior steps may overlap.
  bool thin_edge = false;
  /// Of a `Load` with a varying a: the next tasks, or turns of a loop, read the next element in each lane.
  bool transposes = false;
  bool follows_data = false;    ///< Of a `Load` with a varying a: that was computed from loaded values.
  bool skips_negative = false;  ///< Of any store: a lane whose a is negative writes nothing.
  std::int8_t stride = 0;       ///< Of an access with a varying a: from lane to lane, if even. It saturates.
  /// Of a `Load` with a varying a, if not 0: the lanes of a step lie among so many elements from lane 0 of d
  /// on.
  std::int8_t window = 0;
  Id a = kNone, b = kNone, c = kNone, d = kNone;
  std::uint64_t detail = 0;

  auto operator<=>(const Instruction&) const = default;
};

struct Block {
  Id counter = kNone;
  std::vector<Id> steps;

  auto operator<=>(const Block&) const = default;
};

/// An associative and commutative operation on tuples. `block` assigns `totals` from `totals` and `terms`.
struct Reducer {
  std::vector<Id> totals, terms;
  int block = 0;

  auto operator<=>(const Reducer&) const = default;
};

/// One 64-bit word of a launch: a number in its low bytes, or the address of a buffer.
struct Argument {
  enum class Kind : std::uint8_t { Number, Input, Output };

  Kind kind = Kind::Number;
  Type type = Type::I32;   ///< A load widens a narrower element to this, and a store keeps the low bytes.
  std::uint8_t bytes = 4;  ///< Of one component in memory.
  std::uint8_t components = 1;  ///< 2 for complex elements.

  auto operator<=>(const Argument&) const = default;
};

/// No kernel has more, whatever its target allows.
inline constexpr std::size_t kMaxArguments = 1000;

struct Kernel {
  std::vector<Argument> arguments;  ///< The first is the number of tasks.
  std::vector<Instruction> instructions;
  std::vector<Block> blocks;  ///< The first is the task.
  std::vector<Reducer> reducers;
  int team = 1;  ///< Threads that share a task: a power of two.
  /// Whether neighbouring threads belong to neighbouring tasks, and not to one team.
  bool teams_alternate = false;
  /// If not 0, every sweep covers one row from its start, with no border, and a thread takes at most so many
  /// elements of it. A GPU then keeps the row in registers.
  int row_share = 0;
  int most_lanes = kPack;  ///< That one thread of a GPU takes at a time.
  /// Compiled code waits less, for long chains of results or for memory, if one thread takes so many steps,
  /// or tasks, together. It may then run a task twice. A GPU takes several tasks only with a team of 1.
  int steps_at_once = 1, tasks_at_once = 1;
  /// If not 0, the tasks of a GPU's block share a tile of this size. They then fill whole blocks.
  int tile_bytes = 0;

  int tasks_per_block(int threads) const { return threads / team * tasks_at_once; }

  const Instruction& operator[](Id id) const { return instructions[id]; }
  auto operator<=>(const Kernel&) const = default;
};

/// No step of a sweep that starts at a multiple of this passes the next multiple.
inline constexpr int kLongestStep = 256;

/// The most positions that a task combines in one sweep.
inline constexpr int kLongestRow = 16384;

/// A CPU sweeps this many bytes of its widest varying type at a step, whatever its registers hold.
/// That fixes the order of a reduction, so that every processor and both tiers give the same bits.
inline constexpr int kCpuStepBytes = 64;

inline int cpu_lanes(const Kernel& kernel) {
  for (const Instruction& instruction : kernel.instructions)
    if (instruction.varying && size_of(instruction.type) == 8) return kCpuStepBytes / 8;
  return kCpuStepBytes / 4;
}

/// The most that a task's loads with `transposes` cover in a sweep before they lose their gain.
inline constexpr int kCpuTileWidth = 256;

/// The most threads in a GPU block. A team is a whole block, or at most a warp.
inline constexpr int kGpuBlock = 256;
inline constexpr int kGpuWarp = 32;
/// The shared memory that OpenCL guarantees a block.
inline constexpr int kLargestGpuTile = 32 << 10;

/// The rectangle of a matrix product that a full block computes. The tile ends up holding `parts` such
/// rectangles, column by column, whose sum is the result.
struct ProductBlock {
  static constexpr int kFewestRows = 64, kMostRows = 128;

  /// \param height One of those two.
  explicit constexpr ProductBlock(int height)
      : rows(height), columns(rows / 2), parts(kLargestGpuTile / (4 * rows * columns)), terms(4096 / rows) {}

  int rows, columns, parts;
  int terms;  ///< That it takes at a time.
};

}  // namespace fuse::ir
