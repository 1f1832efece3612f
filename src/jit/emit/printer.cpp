#include "jit/emit/printer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace fuse::jit {

using ir::Op;
using ir::Type;

namespace {

std::string_view symbol(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Div: return "/";
    case Op::Rem: return "%";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::ShiftLeft: return "<<";
    case Op::ShiftRight: return ">>";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    case Op::Equal: return "==";
    default: return "";
  }
}

/// Exact, and unlike fmt 9's `{:a}` the same in every locale.
std::string hexadecimal(double value) {
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), std::abs(value), std::chars_format::hex);
  return fmt::format("{}0x{}", std::signbit(value) ? "-" : "", digits.data());
}

std::string literal(Type type, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (type) {
    case Type::I32: return fmt::to_string(static_cast<std::int32_t>(low));
    case Type::U32: return fmt::format("{:#x}u", low);
    case Type::F32: {
      const auto value = std::bit_cast<float>(low);
      return std::isfinite(value) ? hexadecimal(value) + "f" : fmt::format("as_f32({:#x}u)", low);
    }
    case Type::F64: {
      const auto value = std::bit_cast<double>(bits);
      return std::isfinite(value) ? hexadecimal(value) : fmt::format("as_f64((u64){:#x}ul)", bits);
    }
    default: return fmt::format("{:#x}ul", bits);
  }
}

}  // namespace

void Printer::append(const std::string& line) {
  if (line.starts_with('}')) --depth_;
  text_.append(2 * static_cast<std::size_t>(depth_), ' ').append(line).push_back('\n');
  if (line.ends_with('{')) ++depth_;
}

std::string Printer::name(ir::Id id, int part) const {
  if (!kernel_[id].varying) return fmt::format("v{}", id);
  return fmt::format("v{}_{}{}", id, part, scalars_ && !scalars_->contains(id) ? "[0]" : "");
}

std::string Printer::type_name(Type type, bool varying) const {
  constexpr std::array kNames{"i32", "u32", "i64", "u64", "f32", "f64"};
  return fmt::format("{}{}", varying && vectors_ && !scalars_ ? "v" : "", kNames[static_cast<int>(type)]);
}

std::string element_name(const ir::Argument& argument) {
  const char integer = is_signed(argument.type) ? 'i' : 'u';
  return fmt::format("{}{}", is_float(argument.type) ? 'f' : integer, 8 * argument.bytes);
}

void Printer::block(std::uint64_t number) {
  for (const ir::Id id : kernel_.blocks[number].steps) statement(id);
}

void Printer::braced(std::uint64_t number) {
  line("{{");
  block(number);
  line("}}");
}

void Printer::step(std::uint64_t number, std::string_view position) {
  line("const {} {} = {};", index_name(), name(kernel_.blocks[number].counter), position);
  block(number);
}

void Printer::scalar_step(std::uint64_t number, std::string_view position) {
  scalars_.emplace();
  with_parts(1, [&] { step(number, position); });
  scalars_.reset();
}

void Printer::statement(ir::Id id) {
  const ir::Instruction& instruction = kernel_[id];
  const int parts = instruction.varying ? parts_ : 1;
  if (scalars_) scalars_->insert(id);
  switch (instruction.op) {
    case Op::Prefetch:
    case Op::Share:
    case Op::Store:
    case Op::StoreMax:
    case Op::Accumulate:
    case Op::StoreAdd: store(instruction); break;
    case Op::Barrier: line("BARRIER();"); break;
    case Op::Factor: break;
    case Op::Multiply: multiply(instruction); break;
    case Op::Report: report(instruction); break;
    case Op::Sweep: sweep(instruction); break;
    case Op::Combine: combine(kernel_.reducers[instruction.detail]); break;
    case Op::Collapse: {
      const ir::Reducer& reducer = kernel_.reducers[instruction.detail];
      for (int half = parts_ / 2; half > 0; half /= 2)
        combine_with(reducer, half, [&](ir::Id total, int part) { return name(total, part + half); });
      collapse_part(reducer);
      break;
    }
    case Op::Loop:
      line("for ({0} {1} = {2}; {1} < {3}; ++{1}) {{", type_name(instruction.type),
           name(kernel_.blocks[instruction.detail].counter), name(instruction.a), name(instruction.b));
      block(instruction.detail);
      line("}}");
      break;
    case Op::Assign:
      for (int part = 0; part < parts; ++part)
        line("{} = {};", name(instruction.a, part), name(instruction.b, part));
      break;
    default:
      for (int part = 0; part < parts; ++part)
        line("{}{} {} = {};", instruction.op == Op::Variable ? "" : "const ",
             type_name(instruction.type, instruction.varying), name(id, part), expression(id, part));
  }
}

std::string Printer::expression(ir::Id id, int part) {
  const ir::Instruction& instruction = kernel_[id];
  const auto operand = [&](ir::Id which) { return which == ir::kNone ? std::string() : name(which, part); };
  const std::string a = operand(instruction.a), b = operand(instruction.b), c = operand(instruction.c);
  const std::string type = type_name(instruction.type, instruction.varying);
  const bool vector = instruction.varying && vectors_ && !scalars_;
  switch (instruction.op) {
    case Op::Literal: return literal(instruction.type, instruction.detail);
    case Op::Argument: return fmt::format("a{}", instruction.detail);
    case Op::Task: return instruction.detail == 0 ? "task" : later_task(instruction.detail);
    case Op::Variable:
    case Op::Read: return name(instruction.a, part);
    case Op::Fetch:
    case Op::Load: return load(instruction, id, part);
    case Op::Block:
    case Op::Member:
    case Op::Splat:
    case Op::Lanes:
    case Op::FirstLane:
    case Op::Call: return special(instruction, id, part);
    case Op::MulHigh: return fmt::format("mul_hi({}, {})", a, b);
    case Op::Reflect: return fmt::format("reflect({}, {})", a, b);
    case Op::Mul:
      // Unless told not to, a GPU's compiler contracts a product into some of its uses and not into others.
      if (is_float(instruction.type) && !vectors_) return fmt::format("rounded_product({}, {})", a, b);
      return fmt::format("{} * {}", a, b);
    case Op::Div:
    case Op::Rem: {
      if (!vector || is_float(instruction.type) || size_of(instruction.type) > 4)
        return fmt::format("{} {} {}", a, symbol(instruction.op), b);
      const ir::Instruction& divisor = kernel_[instruction.b];
      const std::string quotient =
          fmt::format("quotient({}, {})", a, divisor.op == Op::Splat ? name(divisor.a) : b);
      return instruction.op == Op::Div ? quotient : fmt::format("{} - {} * {}", a, quotient, b);
    }
    case Op::Fma: return fmt::format("fma({}, {}, {})", a, b, c);
    case Op::Sqrt: return fmt::format("sqrt({})", a);
    case Op::Floor: return fmt::format("whole<true>({})", a);
    case Op::Truncate: return fmt::format("whole<false>({})", a);
    case Op::Scale: return fmt::format("scale({}, {})", a, b);
    case Op::Select: {
      // Only with the comparison in place does GCC see a minimum or a maximum of vectors.
      const ir::Instruction& test = kernel_[instruction.a];
      if (vector && test.op == Op::Less &&
          std::minmax(test.a, test.b) == std::minmax(instruction.b, instruction.c))
        return fmt::format("{} < {} ? {} : {}", operand(test.a), operand(test.b), b, c);
      return fmt::format("{} ? {} : {}", a, b, c);
    }
    case Op::Less:
    case Op::LessEqual:
    case Op::Equal:
      return fmt::format("{}({})({} {} {})", vector ? "" : "-", type, a, symbol(instruction.op), b);
    case Op::Convert:
      return vector ? fmt::format("__builtin_convertvector({}, {})", a, type)
                    : fmt::format("({}){}", type, a);
    case Op::Bitcast: {
      const bool reinterprets =
          !vector && (is_float(instruction.type) || is_float(kernel_[instruction.a].type));
      return reinterprets ? fmt::format("as_{}({})", type, a) : fmt::format("({}){}", type, a);
    }
    default: return fmt::format("{} {} {}", a, symbol(instruction.op), b);
  }
}

}  // namespace fuse::jit
