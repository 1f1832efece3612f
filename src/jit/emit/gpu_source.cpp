// The GPU skeleton. Each thread holds a few neighbouring lanes, so that it moves 16 bytes with one
// instruction.
#include "jit/emit/gpu_source.h"

#include <algorithm>
#include <utility>

#include "jit/emit/gpu_product.h"
#include "jit/emit/printer.h"
#include "jit/lower/early_loads.h"
#include "jit/lower/interleave.h"
#include "jit/lower/short_lives.h"

namespace fuse::jit {
namespace {

constexpr int kWidestAccess = 16;
constexpr std::size_t kLongestUnrolledStep = 64;

int lanes_per_thread(const ir::Kernel& kernel) {
  int widest = 1;
  bool any_aligned = false, any_consecutive = false;
  for (const ir::Instruction& access : kernel.instructions) {
    if ((access.op != ir::Op::Load && access.op != ir::Op::Store) || !access.varying) continue;
    const ir::Argument& buffer = kernel.arguments[access.detail];
    widest = std::max(widest, buffer.bytes * buffer.components);
    if (kernel[access.a].varying || access.b != ir::kNone) continue;
    // Without wide accesses, neighbouring threads should touch neighbouring elements.
    if (access.op == ir::Op::Store && access.residue != 0) return 1;
    any_consecutive = true;
    any_aligned = any_aligned || access.residue != ir::kUnaligned;
  }
  return any_consecutive && !any_aligned ? 1 : std::min(kernel.most_lanes, kWidestAccess / widest);
}

bool is_buffer(const ir::Argument& argument) { return argument.kind != ir::Argument::Kind::Number; }

std::string preamble(const backend::Dialect& dialect) {
  return fmt::format("#define BLOCK_SIZE {}{}", dialect.block, dialect.spellings);
}

/// The start of the function, after which argument 2 is `a2`.
std::string opening(std::span<const ir::Argument> arguments) {
  std::vector<std::string> parameters;
  std::string opens;
  for (const ir::Argument& argument : arguments) {
    const std::string type =
        (argument.kind == ir::Argument::Kind::Input ? "const " : "") + element_name(argument);
    const std::string name = fmt::format("a{}", parameters.size());
    parameters.push_back(is_buffer(argument) ? fmt::format("BUFFER({}, {})", type, name)
                                             : fmt::format("{} {}", type, name));
    if (is_buffer(argument)) opens += fmt::format(" OPEN({});", name);
  }
  return fmt::format("KERNEL fused({}) {{\n  AWAIT_INPUTS(a0);{}\n", fmt::join(parameters, ", "), opens);
}

class GpuPrinter final : public Printer {
 public:
  explicit GpuPrinter(const ir::Kernel& kernel)
      : Printer(kernel, lanes_per_thread(kernel), false),
        lanes_(parts()),
        before_branches_(loads_before_branches(kernel)) {}

  std::string print(const backend::Dialect& dialect) {
    text() = preamble(dialect);
    for (std::size_t number = 0; number < kernel().arguments.size(); ++number) declare_pack(number);
    text() += opening(kernel().arguments);
    indent();
    const int team = kernel().team;
    const bool alternate = kernel().teams_alternate;
    if (!kernel().reducers.empty() && !alternate) line("PREPARE_SHUFFLES();");
    if (const int words = alternate ? dialect.block : (kernel().tile_bytes + 7) / 8; words > 0)
      line("SHARED u64 ALIGNED(16) tile[{}];", words);
    const int period = alternate ? dialect.block / team : team;
    line("const i32 member = THREAD {} {};", alternate ? '/' : '%', period);
    line("{0} task = ({0})BLOCK * {1} + THREAD {2} {3};", index_name(),
         kernel().tasks_per_block(dialect.block), alternate ? '%' : '/', period);
    // Spare teams repeat the last task if they are needed for shuffles.
    if (team < dialect.block && kernel().tile_bytes == 0)
      line("if (task >= a0) {};", kernel().reducers.empty() ? "return" : "task = a0 - 1");
    block(0);
    line("}}");
    return std::move(text());
  }

 private:
  /// The type that holds all of a thread's elements of a buffer.
  void declare_pack(std::size_t number) {
    const ir::Argument& argument = kernel().arguments[number];
    if (!is_buffer(argument)) return;
    const int count = lanes_ * argument.components;
    line("typedef struct ALIGNED({}) {{ {} at[{}]; }} pack{};",
         std::min(count * argument.bytes, kWidestAccess), element_name(argument), count, number);
  }

  int components(const ir::Instruction& access) const { return kernel().arguments[access.detail].components; }

  std::string element(const ir::Instruction& access, int part, int component) const {
    const bool consecutive = access.varying && !kernel()[access.a].varying;
    return fmt::format("(a{} + {}{})[{}]", access.detail, name(access.a, part),
                       components(access) == 2 ? " * (i64)2" : "",
                       (consecutive ? part * components(access) : 0) + component);
  }

  std::string pack(const ir::Instruction& access, int offset) const {
    return fmt::format("((GLOBAL {0}pack{1}*)(a{1} + ({2} + {3}){4}))[0]",
                       access.op == ir::Op::Load ? "const " : "", access.detail, name(access.a), offset,
                       components(access) == 2 ? " * (i64)2" : "");
  }

  std::string place_in_tile(const ir::Instruction& access) const {
    return fmt::format("IN_TILE({}, tile)[{}]", type_name(access.type), name(access.a));
  }

  /// A shifted load takes its lanes from the two aligned packs that it overlaps. The compiler merges those
  /// with its neighbours', so a stencil row costs three wide loads.
  std::string load(const ir::Instruction& load, ir::Id id, int part) override {
    if (load.op == ir::Op::Fetch) return place_in_tile(load);
    if (load.residue == ir::kUnaligned) return in_place(id, element(load, part, load.component));
    const int lane = load.residue % lanes_ + part;
    if (part == 0 || lane == lanes_)
      line("const pack{} p{}_{} = {};", load.detail, id, lane / lanes_, pack(load, part - lane % lanes_));
    return in_place(id, fmt::format("p{}_{}.at[{}]", id, lane / lanes_,
                                    lane % lanes_ * components(load) + load.component));
  }

  std::string in_place(ir::Id load, const std::string& value) const {
    return before_branches_.contains(load) ? fmt::format("loaded_here({})", value) : value;
  }

  std::string guard(const ir::Instruction& store, int part) const {
    return (store.varying ? "" : "if (member == 0) ") +
           (store.skips_negative ? fmt::format("if ({} >= 0) ", name(store.a, part)) : "");
  }

  void report(const ir::Instruction& report) override {
    for (int part = 0; part < (report.varying ? parts() : 1); ++part)
      line("if ({0}) a{1}[0] = {2}, a{1}[1] = {3};", name(report.a, part), report.detail,
           name(report.c, part), name(report.d));
  }

  void store(const ir::Instruction& store) override {
    if (store.op == ir::Op::Share) return line("{} = {};", place_in_tile(store), name(store.c));
    if (store.op != ir::Op::Store) {
      // Most atomic operations would change nothing, and a test is cheaper.
      for (int part = 0; part < (store.varying ? parts() : 1); ++part)
        if (store.op == ir::Op::StoreMax)
          line("{0}if ({1} < {2}) atomic_max(&{1}, {2});", guard(store, part), element(store, part, 0),
               name(store.c, part));
        else
          line("{0}if ({2} != 0) atomic_add_u64(&{1}, {2});", guard(store, part), element(store, part, 0),
               name(store.c, part));
      return;
    }
    const std::array parts_of{store.c, store.d};
    std::vector<std::string> values;
    for (int part = 0; part < (store.varying ? parts() : 1); ++part) {
      for (int component = 0; component < components(store); ++component) {
        values.push_back(fmt::format("({}){}", element_name(kernel().arguments[store.detail]),
                                     name(parts_of[component], part)));
        if (store.residue != 0)
          line("{}{} = {};", guard(store, part), element(store, part, component), values.back());
      }
    }
    if (store.residue == 0)
      line("{{ const pack{} p = {{{{{}}}}}; {} = p; }}", store.detail, fmt::join(values, ", "),
           pack(store, 0));
  }

  void multiply(const ir::Instruction& product) override {
    const auto printed = [&](const ir::Instruction& factor) {
      return PrintedFactor{fmt::format("a{}", factor.detail),
                           name(factor.a),
                           name(factor.b),
                           name(factor.c),
                           factor.transposes,
                           factor.residue == 0};
    };
    text() += product_source(ir::ProductBlock(static_cast<int>(product.detail)),
                             {printed(kernel()[product.a]), printed(kernel()[product.b])}, name(product.c),
                             index_name());
  }

  std::string later_task(std::uint64_t number) const override {
    return fmt::format("task + {0} * BLOCK_SIZE < a0 ? task + {0} * BLOCK_SIZE : task", number);
  }

  void sweep(const ir::Instruction& sweep) override {
    const std::string index = index_name(), begin = name(sweep.a), end = name(sweep.b);
    const bool has_edge = !kernel().blocks[sweep.detail + 1].steps.empty(), starts_late = sweep.c != sweep.a;
    const int team = kernel().team;
    line("{{");
    line("const {0} low = {1};", index,
         starts_late
             ? fmt::format("min(max({}, ({} + {}) & -{}), {})", begin, name(sweep.c), lanes_ - 1, lanes_, end)
             : begin);
    line("const {0} high = max(low, {1} & -{2});", index, name(sweep.d), lanes_);
    if (kernel().row_share > 0) {
      // Steps past the end repeat the last. With no branch, the compiler sees that the sweeps share their
      // values.
      if (row_.empty()) row_ = end;
      for (int number = 0; number < (kernel().row_share + lanes_ - 1) / lanes_; ++number) {
        line("{{");
        line("const {} i = member * {} + {};", index, lanes_, number * team * lanes_);
        step(sweep.detail, fmt::format("min(i, ({0} & -{1}) - {1})", row_, lanes_));
        line("}}");
      }
    } else {
      line("#pragma unroll {}", steps_in_flight(sweep));
      line("for ({} i = {} + member * {}; i < high; i += {}) {{", index, begin, lanes_, team * lanes_);
      if (starts_late) line("if (i < low) continue;");
      // The mask changes nothing, but shows the compiler what the lanes' positions share.
      step(sweep.detail, fmt::format("i & -{}", lanes_));
      line("}}");
    }
    if (has_edge) {
      // With a position for each thread, this rare path is brief, and needs little code and few registers.
      line("#pragma unroll 1");
      line("for ({} i = {} + member; i + (high - low) < {}; i += {}) {{", index, begin, end, team);
      at_edge_ = true;
      with_parts(1, [&] { step(sweep.detail + 1, "i < low ? i : i + (high - low)"); });
      at_edge_ = false;
      line("}}");
    }
    line("}}");
  }

  void combine(const ir::Reducer& reducer) override {
    if (kernel().row_share > 0 && !at_edge_) line("if (i < high)");
    Printer::combine(reducer);
  }

  /// A thread needs several loads under way to keep the memory busy. It takes only one step of a sweep that
  /// stores whole packs.
  int steps_in_flight(const ir::Instruction& sweep) const {
    const std::vector<ir::Id>& steps = kernel().blocks[sweep.detail].steps;
    const bool loops = std::ranges::any_of(steps, [&](ir::Id id) { return kernel()[id].op == ir::Op::Loop; });
    const bool repeats = kernel().team > 1 && (!kernel().reducers.empty() || lanes_ < kernel().most_lanes);
    return repeats && !loops && steps.size() * lanes_ <= kLongestUnrolledStep ? ir::kPack : 1;
  }

  /// Every thread ends up with the result.
  void collapse_part(const ir::Reducer& reducer) override {
    if (kernel().teams_alternate) return collapse_across_warps(reducer);
    const int warps = kernel().team / ir::kGpuWarp;
    butterfly(reducer, std::min(kernel().team, ir::kGpuWarp));
    if (warps <= 1) return;
    for (const ir::Id total : reducer.totals) {
      line("SHARED {} warps{}[{}];", type_name(kernel()[total].type), total, warps);
      line("if (member % {0} == 0) warps{1}[member / {0}] = {2};", ir::kGpuWarp, total, name(total));
    }
    line("BARRIER();");
    for (const ir::Id total : reducer.totals) line("{} = warps{}[member % {}];", name(total), total, warps);
    butterfly(reducer, warps);
  }

  /// Each thread fetches the totals of its whole team, one kind after the other, and combines them in order.
  void collapse_across_warps(const ir::Reducer& reducer) {
    const int team = kernel().team;
    for (const ir::Id total : reducer.totals) {
      const std::string type = type_name(kernel()[total].type);
      std::vector<std::string> members(team);
      for (int number = 0; number < team; ++number)
        members[number] = fmt::format(
            "IN_TILE({0}, tile)[THREAD % (BLOCK_SIZE / {1}) + {2} * (BLOCK_SIZE / {1})]", type, team, number);
      if (std::exchange(has_used_tile_, true)) line("BARRIER();");
      line("IN_TILE({}, tile)[THREAD] = {};", type, name(total));
      line("BARRIER();");
      line("const {} members{}[] = {{{}}};", type, total, fmt::join(members, ", "));
      line("{} = members{}[0];", name(total), total);
    }
    for (int number = 1; number < team; ++number)
      combine_with(reducer, 1,
                   [&](ir::Id total, int) { return fmt::format("members{}[{}]", total, number); });
  }

  void butterfly(const ir::Reducer& reducer, int threads) {
    line("for (i32 distance = {}; distance > 0; distance /= 2) {{", threads / 2);
    combine_with(reducer, 1, [&](ir::Id total, int) {
      return fmt::format("shuffle_xor({}, {}, distance)", type_name(kernel()[total].type), name(total));
    });
    line("}}");
  }

  std::string special(const ir::Instruction& instruction, ir::Id /*id*/, int part) override {
    if (instruction.op == ir::Op::Lanes) return fmt::format("{} + {}", name(instruction.a), part);
    if (instruction.op == ir::Op::Block) return "BLOCK";
    if (instruction.op == ir::Op::Member) return fmt::format("THREAD + {} * BLOCK_SIZE", instruction.detail);
    if (instruction.op != ir::Op::Call) return name(instruction.a);
    if (instruction.c != ir::kNone)
      return fmt::format("{} ? rare_{}({}) : 0", name(instruction.c, part),
                         ir::kFunctionNames[instruction.detail], name(instruction.a, part));
    const std::string second = instruction.b == ir::kNone ? "" : ", " + name(instruction.b, part);
    return fmt::format("{}({}{})", ir::kFunctionNames[instruction.detail], name(instruction.a, part), second);
  }

  int lanes_;
  std::set<ir::Id> before_branches_;
  bool at_edge_ = false;
  bool has_used_tile_ = false;
  std::string row_;  ///< The length of a row in registers, by one name for all sweeps.
};

}  // namespace

std::string gpu_source(const ir::Kernel& kernel, const backend::Dialect& dialect) {
  // Each element on its way takes a register.
  constexpr int kElementsInFlight = 32;
  ir::Kernel arranged = kernel;
  shorten_lives(arranged);
  arranged = interleave_tasks(arranged);
  start_loads_early(arranged, kElementsInFlight / lanes_per_thread(arranged));
  return GpuPrinter(arranged).print(dialect);
}

std::string gpu_source(const backend::PortableKernel& kernel, const backend::Dialect& dialect) {
  std::string arguments;
  for (std::size_t number = 1; number < kernel.arguments.size(); ++number)
    arguments += fmt::format(", a{}", number);
  // Its buffers may overlap.
  return fmt::format(R"({}typedef {} T;
enum {{ N = {} }};
#undef RESTRICT
#define RESTRICT
#define PORTABLE FUNCTION void
{}{}  const i64 item = (i64)BLOCK * BLOCK_SIZE + THREAD;
  if (item < a0) {}(item{});
}}
)",
                     preamble(dialect), element_name(kernel.element), kernel.constant, kernel.source,
                     opening(kernel.arguments), kernel.name, arguments);
}

}  // namespace fuse::jit
