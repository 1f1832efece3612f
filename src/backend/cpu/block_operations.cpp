#include "backend/cpu/block_operations.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>

#include "backend/cpu/maths_library.h"
#include "backend/cpu/processor.h"

namespace fuse::cpu {

using ir::Op;
using ir::Type;

namespace {

template <typename Function>
void with_type(Type type, Function function) {
  switch (type) {
    case Type::I32: return function(std::int32_t{});
    case Type::U32: return function(std::uint32_t{});
    case Type::I64: return function(std::int64_t{});
    case Type::U64: return function(std::uint64_t{});
    case Type::F32: return function(float{});
    case Type::F64: return function(double{});
  }
}

/// Calls `function` with a buffer's type in registers and its type in memory.
template <typename Function>
void with_element(const ir::Argument& buffer, Function function) {
  const bool extends_sign = is_signed(buffer.type);
  switch (buffer.bytes) {
    case 1:
      return extends_sign ? function(std::int32_t{}, std::int8_t{})
                          : function(std::uint32_t{}, std::uint8_t{});
    case 2:
      return extends_sign ? function(std::int32_t{}, std::int16_t{})
                          : function(std::uint32_t{}, std::uint16_t{});
    case 4: return function(std::uint32_t{}, std::uint32_t{});
    default: return function(std::uint64_t{}, std::uint64_t{});
  }
}

template <typename T>
using Mask = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <typename Result, typename Function>
void fill(void* result, int count, Function lane) {
  auto* const out = static_cast<Result*>(result);
#pragma omp simd
  for (int i = 0; i < count; ++i) out[i] = static_cast<Result>(lane(i));
}

template <typename T>
void reflect(const T* positions, T extent, T* result, int count) {
  using Unsigned = std::make_unsigned_t<T>;
  Unsigned highest = 0;
  for (int i = 0; i < count; ++i) highest = std::max(highest, static_cast<Unsigned>(positions[i]));
  if (highest < static_cast<Unsigned>(extent))
    return fill<T>(result, count, [=](int i) { return positions[i]; });
  fill<T>(result, count, [=](int i) {
    const T rest = (positions[i] < 0 ? ~positions[i] : positions[i]) % extent;
    return positions[i] >= extent ? extent - 1 - rest : rest;
  });
}

template <typename T>
void integer_arithmetic(Op op, const Registers& r, int n) {
  const auto *a = static_cast<const T*>(r.a), *b = static_cast<const T*>(r.b);
  switch (op) {
    case Op::Rem: return fill<T>(r.result, n, [=](int i) { return a[i] % b[i]; });
    case Op::And: return fill<T>(r.result, n, [=](int i) { return a[i] & b[i]; });
    case Op::Or: return fill<T>(r.result, n, [=](int i) { return a[i] | b[i]; });
    case Op::Xor: return fill<T>(r.result, n, [=](int i) { return a[i] ^ b[i]; });
    case Op::ShiftLeft: return fill<T>(r.result, n, [=](int i) { return a[i] << b[i]; });
    case Op::ShiftRight: return fill<T>(r.result, n, [=](int i) { return a[i] >> b[i]; });
    case Op::Reflect:
      if constexpr (std::is_signed_v<T>) reflect(a, *b, static_cast<T*>(r.result), n);
      return;
    case Op::MulHigh:
      return fill<T>(r.result, n, [=](int i) { return static_cast<std::uint64_t>(a[i]) * b[i] >> 32; });
    default: return fill<T>(r.result, n, [first = *a](int i) { return first + static_cast<T>(i); });
  }
}

/// Two steps reach subnormal results and infinity.
template <typename T>
T scaled(T x, T power) {
  using Bits = std::make_unsigned_t<Mask<T>>;
  constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  // Adding this rounds to a whole number, and leaves that in the low bits as a biased exponent.
  constexpr T kShifter = (Bits{3} << (kFractionBits - 1)) + std::numeric_limits<T>::max_exponent - 1;
  const auto two_to = [](T shifted) {
    return std::bit_cast<T>(std::bit_cast<Bits>(shifted) << kFractionBits);
  };
  const T half = power / 2 + kShifter;
  return x * two_to(half) * two_to(power - (half - kShifter) + kShifter);
}

template <typename T>
void floating_arithmetic(Op op, const Registers& r, int n) {
  const auto *a = static_cast<const T*>(r.a), *b = static_cast<const T*>(r.b),
             *c = static_cast<const T*>(r.c);
  switch (op) {
    case Op::Fma: return fill<T>(r.result, n, [=](int i) { return std::fma(a[i], b[i], c[i]); });
    case Op::Floor: return fill<T>(r.result, n, [=](int i) { return std::floor(a[i]); });
    case Op::Truncate: return fill<T>(r.result, n, [=](int i) { return std::trunc(a[i]); });
    case Op::Scale: return fill<T>(r.result, n, [=](int i) { return scaled(a[i], b[i]); });
    default: return fill<T>(r.result, n, [=](int i) { return std::sqrt(a[i]); });
  }
}

/// `T` is the type of the operands, or for `Select` of the two values.
template <typename T>
void arithmetic(const ir::Instruction& instruction, const Registers& r, int n) {
  const auto *a = static_cast<const T*>(r.a), *b = static_cast<const T*>(r.b),
             *c = static_cast<const T*>(r.c);
  const auto* mask = static_cast<const Mask<T>*>(r.a);
  switch (instruction.op) {
    case Op::Splat: return fill<T>(r.result, n, [value = *a](int) { return value; });
    case Op::Add: return fill<T>(r.result, n, [=](int i) { return a[i] + b[i]; });
    case Op::Sub: return fill<T>(r.result, n, [=](int i) { return a[i] - b[i]; });
    case Op::Mul: return fill<T>(r.result, n, [=](int i) { return a[i] * b[i]; });
    case Op::Div: return fill<T>(r.result, n, [=](int i) { return a[i] / b[i]; });
    case Op::Less: return fill<Mask<T>>(r.result, n, [=](int i) { return a[i] < b[i] ? -1 : 0; });
    case Op::LessEqual: return fill<Mask<T>>(r.result, n, [=](int i) { return a[i] <= b[i] ? -1 : 0; });
    case Op::Equal: return fill<Mask<T>>(r.result, n, [=](int i) { return a[i] == b[i] ? -1 : 0; });
    case Op::Select:
      return fill<T>(r.result, n, [=](int i) {
        const T yes = b[i], no = c[i];
        return mask[i] != 0 ? yes : no;
      });
    case Op::Convert:
      return with_type(instruction.type,
                       [&]<typename To>(To) { fill<To>(r.result, n, [=](int i) { return a[i]; }); });
    default: break;
  }
  if constexpr (std::is_integral_v<T>)
    integer_arithmetic<T>(instruction.op, r, n);
  else
    floating_arithmetic<T>(instruction.op, r, n);
}

std::int64_t lane_of(const void* lanes, Type type, int lane) {
  return read_index(static_cast<const char*>(lanes) + std::ptrdiff_t{lane} * size_of(type), type);
}

bool is_clear(const void* masks, int bytes) {
  const auto* const first = static_cast<const unsigned char*>(masks);
  return std::reduce(first, first + bytes, 0U, std::bit_or()) == 0;
}

/// Of the first `count` lanes, how many an access or a report applies to.
int lanes_in_range(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r, int count) {
  if (access.b == ir::kNone) return count;
  return static_cast<int>(std::min<std::int64_t>(count, read_index(r.b, kernel[access.b].type)));
}

/// Calls `transfer(lane, element)` for each lane that is in range, with where its element starts in the
/// buffer.
template <typename Transfer>
void for_each_element(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r, int count,
                      Transfer transfer) {
  const Type index = kernel[access.a].type;
  const std::int64_t components = kernel.arguments[access.detail].components;
  count = lanes_in_range(kernel, access, r, count);
  if (kernel[access.a].varying) {
    for (int i = 0; i < count; ++i)
      if (const std::int64_t at = lane_of(r.a, index, i); at >= 0 || !access.skips_negative)
        transfer(i, components * at);
    return;
  }
  const std::int64_t first = read_index(r.a, index);
  if (first < 0 && access.skips_negative) return;
  if (components == 1) {
#pragma omp simd
    for (int i = 0; i < count; ++i) transfer(i, first + i);
  } else {
    for (int i = 0; i < count; ++i) transfer(i, 2 * (first + i));
  }
}

void access_memory(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r,
                   std::uint64_t address, int count) {
  with_element(kernel.arguments[access.detail], [&]<typename T, typename Element>(T, Element) {
    auto* const memory = std::bit_cast<Element*>(address) + access.component;
    const auto store = [&](const void* from, Element* to) {
      const auto value = [=](int i) { return static_cast<Element>(static_cast<const T*>(from)[i]); };
      if (!kernel[access.a].varying)
        return for_each_element(kernel, access, r, count, [=](int i, std::int64_t at) { to[at] = value(i); });
      // Several tasks of a scatter may write to one place.
      for_each_element(kernel, access, r, count, [=](int i, std::int64_t at) {
        std::atomic_ref(to[at]).store(value(i), std::memory_order_relaxed);
      });
    };
    if (access.op == Op::Load)
      for_each_element(kernel, access, r, count, [=, to = static_cast<T*>(r.result)](int i, std::int64_t at) {
        to[i] = T{memory[at]};
      });
    else
      for (int component = 0; component < kernel.arguments[access.detail].components; ++component)
        store(component == 0 ? r.c : r.d, memory + component);
  });
}

void store_max(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r,
               std::uint64_t address, int count) {
  for_each_element(kernel, access, r, count, [&](int i, std::int64_t at) {
    const std::atomic_ref place(std::bit_cast<std::uint32_t*>(address)[at]);
    const std::uint32_t value = static_cast<const std::uint32_t*>(r.c)[i];
    std::uint32_t seen = place.load(std::memory_order_relaxed);
    while (seen < value && !place.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
  });
}

void store_add(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r,
               std::uint64_t address, int count) {
  for_each_element(kernel, access, r, count, [&](int i, std::int64_t at) {
    if (const std::uint64_t value = static_cast<const std::uint64_t*>(r.c)[i]; value != 0)
      std::atomic_ref(std::bit_cast<std::uint64_t*>(address)[at]).fetch_add(value, std::memory_order_relaxed);
  });
}

void accumulate(const ir::Kernel& kernel, const ir::Instruction& access, const Registers& r,
                std::uint64_t address, int count) {
  auto* const sums = std::bit_cast<double*>(address);
  for_each_element(kernel, access, r, count, [&](int i, std::int64_t at) {
    if (access.type == Type::U64) {
      std::bit_cast<std::uint64_t*>(address)[at] += static_cast<const std::uint64_t*>(r.c)[i];
    } else if (access.type == Type::F32) {
      sums[at] += static_cast<const float*>(r.c)[i];
    } else {
      const double term = static_cast<const double*>(r.c)[i], before = sums[at], after = before + term;
      const double taken = after - before;
      sums[at] = after;
      sums[at + 1] += (before - (after - taken)) + (term - taken);
    }
  });
}

void report(const ir::Kernel& kernel, const ir::Instruction& instruction, const Registers& r,
            std::uint64_t address, int count) {
  auto* const words = std::bit_cast<std::uint64_t*>(address);
  for (int i = 0, end = lanes_in_range(kernel, instruction, r, count); i < end; ++i) {
    if (lane_of(r.a, kernel[instruction.a].type, i) == 0) continue;
    // Several tasks may report at once.
    std::atomic_ref(words[0]).store(lane_of(r.c, signed_like(kernel[instruction.c].type), i),
                                    std::memory_order_relaxed);
    std::atomic_ref(words[1]).store(read_index(r.d, Type::I64), std::memory_order_relaxed);
  }
}

}  // namespace

FOR_EACH_PROCESSOR void execute(const ir::Kernel& kernel, const ir::Instruction& instruction,
                                const Registers& registers, const std::uint64_t* arguments, int count) {
  if (!instruction.varying) count = 1;
  const int bytes = size_of(instruction.type);
  const auto copy = [&](const void* from) {
    std::memcpy(registers.result, from, static_cast<std::size_t>(count) * bytes);
  };
  switch (instruction.op) {
    case Op::Literal: return copy(&instruction.detail);
    case Op::Argument: return copy(&arguments[instruction.detail]);
    case Op::Bitcast:
    case Op::Variable:
    case Op::Read:
    case Op::FirstLane: return copy(registers.a);
    case Op::Assign: return copy(registers.b);
    case Op::Load:
    case Op::Store:
      return access_memory(kernel, instruction, registers, arguments[instruction.detail], count);
    case Op::StoreMax: return store_max(kernel, instruction, registers, arguments[instruction.detail], count);
    case Op::StoreAdd: return store_add(kernel, instruction, registers, arguments[instruction.detail], count);
    case Op::Accumulate:
      return accumulate(kernel, instruction, registers, arguments[instruction.detail], count);
    case Op::Report: return report(kernel, instruction, registers, arguments[instruction.detail], count);
    case Op::Call:
      if (instruction.c != ir::kNone && is_clear(registers.c, count * bytes)) return;
      return apply_maths(static_cast<int>(instruction.detail), bytes, registers.result, registers.a,
                         instruction.b == ir::kNone ? registers.a : registers.b, count);
    default:
      return with_type(kernel[instruction.op == Op::Select ? instruction.b : instruction.a].type,
                       [&]<typename T>(T) { arithmetic<T>(instruction, registers, count); });
  }
}

}  // namespace fuse::cpu
