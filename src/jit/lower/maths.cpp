#include "jit/lower/maths.h"

#include "jit/lower/inline_maths.h"

namespace fuse::jit {

using ir::Function;
using ir::Type;

namespace {

Value bits_of(Value x) { return bitcast(x, signed_like(x.type())); }

Value sign_mask(Value x) { return bits_of(x.builder().typed(-0.0, x.type())); }

/// Where it underflows, PoCL's tgamma loses the sign, which is negative between an odd integer and the next.
Value with_sign_of_gamma(Value gamma, Value x) {
  const Value half = x * 0.5;
  return select(equal(gamma, 0) & (maths(Function::Trunc, half) - half < 0.5), -0.0, gamma);
}

Value call(Function function, Value a, Value b, Value needed = {}) {
  Builder& builder = a.builder();
  Type type = a.type();
  if (function == Function::HalfToFloat) type = Type::F32;
  if (function == Function::FloatToHalf) type = Type::U32;
  const bool varying = a.varying() || b.varying();
  const auto operand = [&](Value x) { return (varying ? builder.splat(x) : x).id(); };
  return builder.pure({.op = ir::Op::Call,
                       .type = type,
                       .varying = varying,
                       .a = operand(a),
                       .b = is_binary(function) ? operand(b) : ir::kNone,
                       .c = needed.exists() ? operand(needed) : ir::kNone,
                       .detail = static_cast<std::uint64_t>(function)});
}

}  // namespace

Value maths(Function function, Value a, Value b) {
  const Value model = a.exists() ? a : b;
  Builder& builder = model.builder();
  a = builder.typed(a, model.type());
  b = is_binary(function) ? builder.typed(b, model.type()) : Value();
  // A GPU's own sines share nothing with its cosines, and each brings long code for large arguments.
  const bool is_wave = (function == Function::Sin || function == Function::Cos) && a.type() == Type::F32;
  if ((!builder.native_maths() && !ir::converts_half(function)) || is_wave) {
    const auto [value, holds] = inline_maths(function, a, b);
    if (holds.exists()) return select(holds, value, call(function, a, b, ~holds));
    if (value.exists()) return value;
  }
  const Value result = call(function, a, b);
  return function == Function::Tgamma ? with_sign_of_gamma(result, a) : result;
}

Value abs(Value x) { return bitcast(bits_of(x) & ~sign_mask(x), x.type()); }

Value negate(Value x) { return bitcast(bits_of(x) ^ sign_mask(x), x.type()); }

Value copy_sign(Value magnitude, Value sign) {
  return bitcast(
      bits_of(abs(sign.builder().typed(magnitude, sign.type()))) | (bits_of(sign) & sign_mask(sign)),
      sign.type());
}

Value sign_bit(Value x) { return bits_of(x) < 0; }

}  // namespace fuse::jit
