#include "jit/lower/number.h"

#include <cmath>

#include "jit/lower/complex.h"
#include "jit/lower/maths.h"

namespace fuse::jit {

using ir::Function;
using ir::Op;
using ir::Type;

namespace {

int width_of(Value x) { return 8 * size_of(x.type()); }

Value as_unsigned(Value x) { return convert(x, unsigned_like(x.type())); }

/// Users' integers wrap, which only unsigned arithmetic may do.
Value wrapping(Op op, Value a, Value b) {
  if (is_float(a.type())) return arithmetic(op, {a, b});
  return convert(arithmetic(op, {as_unsigned(a), as_unsigned(b)}), a.type());
}

/// Dividing by 0 gives 0, for quotient and remainder alike. The lowest value over -1 wraps to itself.
Value divide_integers(Op op, Value a, Value b) {
  const Value by_zero = equal(b, 0);
  if (!is_signed(a.type())) return select(by_zero, 0, arithmetic(op, {a, select(by_zero, 1, b)}));
  const Value by_minus_one = equal(b, -1);
  const Value dividend = select(by_minus_one, wrapping(Op::Mul, a, b), a);
  return select(by_zero, 0, arithmetic(op, {dividend, select(by_zero | by_minus_one, 1, b)}));
}

Value integer_power(Value base, Value exponent) {
  Builder& builder = base.builder();
  const Scope scope = builder.inner(builder.scope_of(base), builder.scope_of(exponent));
  const bool varying = base.varying() || exponent.varying();
  const Value product = builder.variable(scope, builder.typed(1, base.type()), varying);
  const Value square = builder.variable(scope, base, varying);
  builder.loop(scope, 0, builder.typed(width_of(base), Type::I32), [&](Scope body, Value bit) {
    const Value so_far = builder.read(body, product);
    const Value factor = builder.read(body, square);
    const Value is_clear = equal((exponent >> convert(bit, exponent.type())) & 1, 0);
    builder.assign(body, product, select(is_clear, so_far, wrapping(Op::Mul, so_far, factor)));
    builder.assign(body, square, wrapping(Op::Mul, factor, factor));
  });
  const Value power = builder.read(scope, product);
  if (!is_signed(base.type())) return power;
  // A negative power truncates to 0, except of 1 and -1, for which the exponent's bits have given the answer.
  return select((exponent >= 0) | equal(base, 1) | equal(base, -1), power, 0);
}

/// Rounds toward zero, saturates, and takes NaN as 0.
Value float_to_signed(Value x, Type type) {
  const int bits = 8 * size_of(type);
  const double limit = std::ldexp(1.0, bits - 1);
  const Value highest = x.builder().bits(type, ~std::uint64_t{0} >> (65 - bits));
  return select(x >= limit, highest, convert(select(x < limit, greater(x, -limit), 0), type));
}

/// Like `float_to_signed`, but negative values wrap.
Value float_to_unsigned(Value x, Type type) {
  const int bits = 8 * size_of(type);
  const double half = std::ldexp(1.0, bits - 1);
  const Value upper = x >= half;
  const Value low = convert(float_to_signed(select(upper, x - half, x), signed_like(type)), type);
  return select(upper, low | x.builder().bits(type, std::uint64_t{1} << (bits - 1)), low);
}

/// An F32 whose last bit is set if anything was cut off, so that rounding it further rounds only once.
Value to_f32_rounding_to_odd(Value x) {
  const Value nearest = convert(x, Type::F32);
  const Value back = convert(nearest, Type::F64);
  const Value bits = bitcast(nearest, Type::U32);
  const Value inward = select(abs(back) > abs(x), bits - 1, bits);
  return select(equal(back, x), nearest, bitcast(inward | 1, Type::F32));
}

/// The same for an integer of 32 or 64 bits, as far as a bf16 can tell.
Value integer_to_f32_rounding_to_odd(Value x) {
  constexpr int kKeptBits = 10, kSpareBits = 24 - kKeptBits;
  const Value size = abs(convert(x, Type::F32));
  for (int cut = kSpareBits - 1; cut + kKeptBits < width_of(x); cut += kSpareBits) {
    const Value low = x.builder().bits(x.type(), (std::uint64_t{1} << cut) - 1);
    const Value odd = (x | wrapping(Op::Add, x & low, low)) & ~low;
    x = select(convert(size >= std::ldexp(1.0, cut + kKeptBits), signed_like(x.type())), odd, x);
  }
  return convert(x, Type::F32);
}

/// The bits of the nearest bf16, ties to even, in the upper half of a U32. The lower half is arbitrary.
Value rounded_for_bf16(Value x) {
  constexpr int kQuietNan = 0x400000;
  const Value bits = bitcast(x, Type::U32);
  return select(is_nan(x), bits | kQuietNan, bits + (((bits >> 16) & 1) + 0x7fff));
}

Value is_equal(const Number& a, const Number& b) {
  return a.im.exists() ? equal(a.re, b.re) & equal(a.im, b.im) : equal(a.re, b.re);
}

Number truth(Value mask, af_dtype type = b8) {
  return {convert(convert(mask, Type::I32) & 1, register_type(type))};
}

/// A NaN loses to a number.
Number extreme(Fn fn, const Number& a, const Number& b) {
  const Value x = order_key(a), y = order_key(b);
  Value takes_b = fn == Fn::Min ? y < x : y > x;
  if (is_float(x.type())) takes_b = takes_b | is_nan(x);
  return select(takes_b, b, a);
}

Value compute_real(const Elementwise& function, Value a, Value b) {
  const bool integer = !is_float(a.type());
  switch (function.fn) {
    case Fn::Add: return wrapping(Op::Add, a, b);
    case Fn::Sub: return wrapping(Op::Sub, a, b);
    case Fn::Mul: return wrapping(Op::Mul, a, b);
    case Fn::Div: return integer ? divide_integers(Op::Div, a, b) : a / b;
    case Fn::Mod: return integer ? divide_integers(Op::Rem, a, b) : maths(Function::Fmod, a, b);
    case Fn::Pow: return integer ? integer_power(a, b) : maths(Function::Pow, a, b);
    case Fn::BitAnd: return a & b;
    case Fn::BitOr: return a | b;
    case Fn::BitXor: return a ^ b;
    case Fn::ShiftLeft: return wrapping(Op::ShiftLeft, a, b & (width_of(a) - 1));
    case Fn::ShiftRight: return a >> (b & (width_of(a) - 1));
    case Fn::Abs: return abs(a);
    case Fn::Sqrt: return sqrt(a);
    default: return maths(function.maths, a, b);
  }
}

Number with_same_bits(const Number& in, af_dtype type) {
  const auto widened = [](Value part) { return convert(bitcast(part, Type::U32), Type::U64); };
  const auto low_half = [](Value word) { return bitcast(convert(word, Type::U32), Type::F32); };
  if (in.im.exists()) return {widened(in.re) | widened(in.im) << 32};
  if (type == c32) return {low_half(in.re), low_half(in.re >> 32)};
  return {narrow(bitcast(in.re, register_type(type)), type)};
}

}  // namespace

Value from_half_bits(Value bits, af_dtype type) {
  return type == f16 ? maths(Function::HalfToFloat, bits) : bitcast(bits << 16, Type::F32);
}

Value to_half_bits(Value x, af_dtype type) {
  return type == f16 ? maths(Function::FloatToHalf, x) : rounded_for_bf16(x) >> 16;
}

Value narrow(Value x, af_dtype type) {
  if (is_half(type)) return from_half_bits(to_half_bits(x, type), type);
  if (size_of(type) >= 4) return x;
  const int bits = 8 * size_of(type);
  if (is_unsigned(type)) return x & ((1 << bits) - 1);
  return convert(as_unsigned(x) << (32 - bits), Type::I32) >> (32 - bits);
}

Number select(Value mask, const Number& a, const Number& b) {
  return {select(mask, a.re, b.re), a.im.exists() || b.im.exists() ? select(mask, a.im, b.im) : Value()};
}

Value order_key(const Number& x) { return x.im.exists() ? magnitude(x) : x.re; }

Number cast(const Number& x, af_dtype from, af_dtype to) {
  if (from == to) return x;
  const Type type = register_type(to);
  if (to == b8) return truth(~is_equal(x, {0, 0}));
  if (is_complex(to))
    return {convert(x.re, type), is_complex(from) ? convert(x.im, type) : x.re.builder().typed(0, type)};
  const Value real = order_key(x);
  if (is_half(to) && is_double(from)) return {narrow(to_f32_rounding_to_odd(real), to)};
  if (to == bf16 && !is_floating(from) && size_of(from) >= 4)
    return {narrow(integer_to_f32_rounding_to_odd(real), to)};
  if (is_floating(to) || !is_floating(from)) return {narrow(convert(real, type), to)};
  if (is_unsigned(to) && size_of(to) >= 4) return {float_to_unsigned(real, type)};
  return {narrow(convert(float_to_signed(real, signed_like(type)), type), to)};
}

Number compute(const Elementwise& function, af_dtype result_type, af_dtype operand_type,
               std::span<const Number> operands) {
  const Number& a = operands.front();
  const Number& b = operands.back();
  const bool complex = is_complex(operand_type);
  switch (function.fn) {
    case Fn::Cast: return cast(a, operand_type, result_type);
    case Fn::Bitcast: return with_same_bits(a, result_type);
    case Fn::Select: return select(equal(a.re, 0), operands[2], operands[1]);
    case Fn::Min:
    case Fn::Max: return extreme(function.fn, a, b);
    case Fn::Less: return truth(order_key(a) < order_key(b));
    case Fn::LessEqual: return truth(order_key(a) <= order_key(b));
    case Fn::Equal: return truth(is_equal(a, b));
    case Fn::NotEqual: return truth(~is_equal(a, b));
    case Fn::SignBit: return truth(sign_bit(a.re), result_type);
    case Fn::IsNan: return truth(~is_equal(a, a));
    case Fn::IsInf: return truth(complex ? is_infinite(a.re) | is_infinite(a.im) : is_infinite(a.re));
    case Fn::MakeComplex: return {a.re, b.re};
    default:
      return complex ? compute_complex(function, a, b)
                     : Number{narrow(compute_real(function, a.re, b.re), result_type)};
  }
}

}  // namespace fuse::jit
