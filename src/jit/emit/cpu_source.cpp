// The CPU skeleton. It spells out vector types, because compilers will not vectorise a reduction by
// themselves.
#include "jit/emit/cpu_source.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "jit/emit/bundles.h"
#include "jit/emit/cpu_prelude.h"
#include "jit/emit/printer.h"
#include "jit/lower/interleave.h"
#include "jit/lower/lower.h"

namespace fuse::jit {
namespace {

/// How many vectors a kernel takes at a step. A floating operation takes about four cycles, and two start in
/// each, so long chains need eight side by side. Only AVX-512 has the registers for that.
int parts_of(const ir::Kernel& kernel, int register_bytes) {
  // Longer code would take too long to compile.
  constexpr std::size_t kMostStatements = 2048;
  const std::size_t fewest = ir::kCpuStepBytes / register_bytes;
  const std::size_t most = std::min<std::size_t>(fewest * kernel.steps_at_once, fewest == 1 ? 8 : 4);
  if (most == fewest) return static_cast<int>(fewest);
  const auto interior = std::ranges::find(kernel.instructions.rbegin(), kernel.instructions.rend(),
                                          ir::Op::Sweep, &ir::Instruction::op)
                            ->detail;
  return static_cast<int>(
      std::clamp(std::bit_floor(kMostStatements / kernel.blocks[interior].steps.size()), fewest, most));
}

/// The ends of a shorter one would too often share a line between the two kinds of store (`softmax_short`).
constexpr int kShortestStreamedSweep = 128;
/// Each takes up to 26 KB of the stack.
constexpr int kMostTiles = 4;
/// From `softmax`, `heat` and `complex_dot`.
constexpr int kPrefetchBytes = 1024;

class CpuPrinter final : public Printer {
 public:
  CpuPrinter(const ir::Kernel& kernel, const backend::Core& core)
      : Printer(kernel, parts_of(kernel, core.register_bytes), true),
        width_(ir::cpu_lanes(kernel) * core.register_bytes / ir::kCpuStepBytes),
        lanes_(width_ * parts()),
        hints_at_runs_(!core.prefetches_across_pages),
        bundles_(find_bundles(kernel, width_)) {}

  std::string print() {
    std::string list = "f(0)";
    for (int lane = 1; lane < width_; ++lane) list += fmt::format(", f({})", lane);
    text() = fmt::format("constexpr int P = {};\n#define LANES(f) {}{}\n", width_, list, kCpuPrelude);
    line(
        "extern \"C\" void fused(const u64* arguments, i64 first, i64 last, Maths* maths, bool may_stream) "
        "{{");
    for (std::size_t number = 0; number < kernel().arguments.size(); ++number) {
      const ir::Argument& argument = kernel().arguments[number];
      const std::string type = argument.kind == ir::Argument::Kind::Number ? type_name(argument.type)
                                                                           : element_name(argument) + "*";
      line("{0} const a{1} = read<{0}>(arguments + {1});", type, number);
    }
    line("bool streams;");
    declare_scratch();
    line("for ({} task = first; task < last; task += {}) {{", index_name(), kernel().tasks_at_once);
    block(0);
    line("}}");
    line("if (may_stream) finish_streaming();");
    line("}}");
    return std::move(text());
  }

 private:
  void declare_scratch() {
    const std::vector<ir::Instruction>& all = kernel().instructions;
    for (ir::Id id = 0; id < std::ssize(all) && tiled_.size() < kMostTiles; ++id) {
      if (!all[id].transposes) continue;
      tiled_.insert(id);
      line("Tile<{}, {}> t{}[{}];", type_name(all[id].type), index_name(), id, tiles());
    }
  }

  /// One for each vector of a task's sweep, whose last step may overlap the one before.
  int tiles() const { return ir::kCpuTileWidth / width_ + parts(); }

  bool is_vector(const ir::Instruction& value) const { return value.varying && !is_scalar_step(); }

  int components(const ir::Instruction& access) const { return kernel().arguments[access.detail].components; }

  std::string pointer(const ir::Instruction& access, int part) const {
    return fmt::format("a{} + ((i64){} + {}) * {}", access.detail, name(access.a), part * width_,
                       components(access));
  }

  std::string first_element(const ir::Instruction& access, int component) const {
    return fmt::format("a{}[(i64){}{} * {} + {}]", access.detail, name(access.a),
                       is_vector(kernel()[access.a]) ? "[0]" : "", components(access), component);
  }

  /// For an access whose lanes lie evenly apart: the first one's address, and the elements to the next.
  std::string first_and_stride(const ir::Instruction& access, int part) const {
    return fmt::format("a{0} + (i64){1}[0] * {2}, (i64){1}[1] - {1}[0]", access.detail, name(access.a, part),
                       components(access));
  }

  std::string lanes_left(const ir::Instruction& access, int part) const {
    return access.b == ir::kNone ? "P" : fmt::format("{} - {}", name(access.b), part * width_);
  }

  /// For a processor whose prefetcher stops at each 4 KB. One access to each buffer in a step is enough, for
  /// each of the tasks that it takes at once. Those have short rows, which follow each other.
  void prefetch_nearby(const ir::Instruction& access, int part) {
    const int tasks = kernel().tasks_at_once;
    if (hints_at_runs_ && part == 0 && !is_scalar_step() && prefetched_[access.detail]++ < tasks)
      prefetch(access, fmt::format("(const char*)({}) + {}", pointer(access, 0), tasks * kPrefetchBytes), 3);
  }

  std::string bundle_operands(const Bundle& bundle, int part) const {
    const ir::Instruction& leader = kernel()[bundle.leader];
    const std::string at = name(leader.a, part);
    return fmt::format("a{} + ((i64){}[0] - {}), {}, {}", leader.detail, at, bundle.place_of(bundle.leader),
                       std::abs(leader.stride) < kLongStride ? fmt::to_string(int{leader.stride})
                                                             : fmt::format("(i64){0}[1] - {0}[0]", at),
                       bundle.column);
  }

  std::string load_from_bundle(const Bundle& bundle, ir::Id id, int part) {
    if (id == bundle.leader)
      line("const auto b{}_{} = load_bundle({});", id, part, bundle_operands(bundle, part));
    return fmt::format("b{}_{}.at[{}]", bundle.leader, part, bundle.place_of(id));
  }

  void store_bundle(const Bundle& bundle) {
    for (int part = 0; part < parts(); ++part) {
      std::string values;
      for (const ir::Id member : bundle.members)
        values += (values.empty() ? "" : ", ") + name(kernel()[member].c, part);
      const ir::Instruction& first = kernel()[bundle.members.front()];
      if (bundle.is_whole_row)
        line("store(a{} + {}[0], streams, {});", first.detail, name(first.a, part), values);
      else
        line("store_bundle({}, {{{{{}}}}});", bundle_operands(bundle, part), values);
    }
  }

  /// It goes only as far as the second-level cache.
  void prefetch_for_later(const ir::Instruction& hint) {
    prefetched_[hint.detail] = kernel().tasks_at_once;
    prefetch(
        hint,
        fmt::format("(const char*)(&{} + {} * {})", first_element(hint, 0), name(hint.b), components(hint)),
        2);
  }

  void prefetch(const ir::Instruction& access, const std::string& place, int locality) {
    const ir::Argument& buffer = kernel().arguments[access.detail];
    const bool gathers = kernel()[access.a].varying;
    const std::string guard = buffer.kind == ir::Argument::Kind::Output && !gathers
                                  ? fmt::format("if (!bypasses_cache({}, streams)) ", pointer(access, 0))
                                  : "";
    const int bytes = gathers ? 1 : lanes_ * buffer.components * buffer.bytes;
    for (int offset = 0; offset < bytes; offset += ir::kCpuStepBytes)
      line("{}__builtin_prefetch({} + {}, 0, {});", guard, place, offset, locality);
  }

  std::string load(const ir::Instruction& load, ir::Id id, int part) override {
    const std::string type = type_name(load.type);
    if (!is_vector(load)) return first_element(load, load.component);
    if (const auto found = bundles_.of_access.find(id); found != bundles_.of_access.end())
      return load_from_bundle(bundles_.all[found->second], id, part);
    const std::string kind = fmt::format("{}, {}, {}", type, components(load), load.component);
    if (std::abs(load.stride) == kLongStride)
      return fmt::format("load_apart<{}>({})", kind, first_and_stride(load, part));
    if (load.stride != 0)
      return fmt::format("load_strided<{}, {}>(a{} + (i64){}[0] * {})", load.stride, kind, load.detail,
                         name(load.a, part), components(load));
    if (load.window != 0)
      return fmt::format("pick<{}, {}>(a{}, {}, {}{}, {})", load.window, kind, load.detail,
                         name(load.a, part), name(load.d, part), kernel()[load.d].varying ? "[0]" : "",
                         name(load.c));
    if (tiled_.contains(id))
      return fmt::format("gather_tiled<{}>(a{}, {}, {}, t{}[tile + {}])", kind, load.detail,
                         name(load.a, part), name(load.c), id, part);
    if (kernel()[load.a].varying)
      return fmt::format("{}<{}>(a{}, {}, {})", load.follows_data ? "look_up" : "gather", kind, load.detail,
                         name(load.a, part), name(load.c));
    prefetch_nearby(load, part);
    if (load.b == ir::kNone) return fmt::format("load<{}>({})", kind, pointer(load, part));
    return fmt::format("load_some<{}>({}, {})", kind, pointer(load, part), lanes_left(load, part));
  }

  void store(const ir::Instruction& store) override {
    if (store.op == ir::Op::Prefetch) return prefetch_for_later(store);
    const auto id = static_cast<ir::Id>(&store - kernel().instructions.data());
    if (const auto [first, end] = bundles_.of_access.equal_range(id); first != end) {
      for (const auto& [access, number] : std::ranges::subrange(first, end))
        if (bundles_.all[number].leader == id) store_bundle(bundles_.all[number]);
      return;
    }
    const std::array values{store.c, store.d};
    const std::string guard = store.skips_negative ? fmt::format("if ({} >= 0) ", name(store.a)) : "";
    for (int part = 0; part < (store.varying ? parts() : 1); ++part) {
      if (store.op != ir::Op::Store) {
        line("combine_at<{}>(a{}, {}, {}{});", store.op != ir::Op::Accumulate, store.detail,
             name(store.a, part), name(store.c, part), store.varying ? ", " + lanes_left(store, part) : "");
        continue;
      }
      if (is_vector(store) && !kernel()[store.a].varying) {
        prefetch_nearby(store, part);
        line("store_some({}, {}, streams, {}{});", pointer(store, part), lanes_left(store, part),
             name(store.c, part), store.d == ir::kNone ? "" : ", " + name(store.d, part));
        continue;
      }
      for (int component = 0; component < components(store); ++component) {
        const std::string value = name(values[component], part);
        if (is_vector(store) && store.stride != 0)
          line("store_strided<{}, {}, {}>({}, {});", store.stride < kLongStride ? store.stride : 0,
               components(store), component, first_and_stride(store, part), value);
        else if (is_vector(store))
          line("scatter<{}, {}>(a{} + {}, {}, {}, {});", components(store), store.skips_negative,
               store.detail, component, name(store.a, part), value, lanes_left(store, part));
        else
          line("{}{} = {};", guard, first_element(store, component), value);
      }
    }
  }

  void report(const ir::Instruction& report) override {
    for (int part = 0; part < (report.varying ? parts() : 1); ++part)
      line("report(a{}, {}, {}, {}{});", report.detail, name(report.a, part), name(report.c, part),
           name(report.d), is_vector(report) ? ", " + lanes_left(report, part) : "");
  }

  void tiled_step(const ir::Instruction& sweep, std::uint64_t block, std::string_view position) {
    prefetched_.clear();
    if (!tiled_.empty())
      line("const u32 tile = (u32)(i - {} + {}) / {} * {} % {};", name(sweep.a), lanes_ - 1, lanes_, parts(),
           tiles());
    step(block, position);
  }

  /// The first and the last step overlap their neighbours, so that only the margins are left for the edge.
  void sweep_with_thin_edge(const ir::Instruction& sweep) {
    const std::string begin = name(sweep.a), end = name(sweep.b);
    line("{{");
    line("i64 low = {0} > {1} ? {0} : {1}, high = {2};", begin, name(sweep.c), name(sweep.d));
    line("if (high - low < {}) high = low;", lanes_);
    line("for (i64 i = low; i < high; i = (i + {0}) & -{0}) {{", lanes_);
    tiled_step(sweep, sweep.detail, fmt::format("i + {0} < high ? i : high - {0}", lanes_));
    line("}}");
    line("for (i64 i = {}; i + (high - low) < {}; ++i) {{", begin, end);
    scalar_step(sweep.detail + 1, "i < low ? i : i + (high - low)");
    line("}}");
    line("}}");
  }

  std::string later_task(std::uint64_t number) const override {
    return fmt::format("task + {0} < last ? task + {0} : task", number);
  }

  void sweep(const ir::Instruction& sweep) override {
    line("streams = may_stream && {} - {} >= {};", name(sweep.b), name(sweep.a), kShortestStreamedSweep);
    if (sweep.thin_edge) return sweep_with_thin_edge(sweep);
    line("for (i64 i = {}; i < {}; i += {}) {{", name(sweep.a), name(sweep.b), lanes_);
    line("if (i >= {}) for (; i + {} <= {}; i += {}) {{", name(sweep.c), lanes_, name(sweep.d), lanes_);
    tiled_step(sweep, sweep.detail, "i");
    line("}}");
    line("if (i >= {}) break;", name(sweep.b));
    if (!kernel().blocks[sweep.detail + 1].steps.empty()) tiled_step(sweep, sweep.detail + 1, "i");
    line("}}");
  }

  void collapse_part(const ir::Reducer& reducer) override {
    for (int distance = width_ / 2; distance > 0; distance /= 2)
      combine_with(reducer, 1, [&](ir::Id total, int) {
        return fmt::format("shuffle_xor<{}>({})", distance, name(total));
      });
  }

  std::string special(const ir::Instruction& instruction, ir::Id id, int part) override {
    const std::string type = type_name(instruction.type);
    if (is_scalar_step() && instruction.op != ir::Op::Call) return name(instruction.a);
    switch (instruction.op) {
      case ir::Op::Splat: return fmt::format("splat({})", name(instruction.a));
      case ir::Op::Lanes: return fmt::format("lanes<{}>({} + {})", type, name(instruction.a), part * width_);
      case ir::Op::FirstLane: return fmt::format("{}[0]", name(instruction.a));
      default:
        if (converts_half(static_cast<ir::Function>(instruction.detail)))
          return half_conversion(instruction, part);
        if (part == 0) call(instruction, id);
        return fmt::format("r{}_{}", id, part);
    }
  }

  /// One instruction widens a whole vector straight from memory.
  std::string half_conversion(const ir::Instruction& call, int part) const {
    const ir::Instruction& operand = kernel()[call.a];
    const bool is_in_memory = operand.op == ir::Op::Load && !is_float(operand.type) && is_vector(operand) &&
                              !kernel()[operand.a].varying && operand.b == ir::kNone;
    return fmt::format("convert_half<{}>({}, maths)", call.detail,
                       is_in_memory ? pointer(operand, part) : name(call.a, part));
  }

  /// One call serves all parts. It goes to the code that the interpreter uses, so both give the same bits.
  void call(const ir::Instruction& call, ir::Id id) {
    const int count = call.varying ? parts() : 1;
    const auto all_parts = [&](ir::Id value, std::string_view separator) {
      std::string list = name(value);
      for (int part = 1; part < count; ++part) list += fmt::format("{}{}", separator, name(value, part));
      return list;
    };
    const std::string type = type_name(call.type, call.varying);
    // The results have variables of their own, which stay in registers where the call is skipped.
    for (int part = 0; part < count; ++part) line("{} r{}_{} = {{}};", type, id, part);
    line("{}{{", call.c == ir::kNone
                     ? ""
                     : fmt::format("if (__builtin_expect(!is_zero({}), 0)) ", all_parts(call.c, " | ")));
    line("{} x[] = {{{}, {}}};", type, all_parts(call.a, ", "),
         call.b == ir::kNone ? "" : all_parts(call.b, ", "));
    line("maths({}, {}, x, x, x + {}, {});", call.detail, size_of(call.type), call.b == ir::kNone ? 0 : count,
         is_vector(call) ? lanes_ : 1);
    for (int part = 0; part < count; ++part) line("r{0}_{1} = x[{1}];", id, part);
    line("}}");
  }

  int width_;  ///< Lanes in one part.
  int lanes_;
  bool hints_at_runs_;
  Bundles bundles_;
  std::map<std::uint64_t, int> prefetched_;  ///< For each buffer, how many accesses of this step have asked.
  std::set<ir::Id> tiled_;                   ///< The loads that have tiles.
};

}  // namespace

std::string cpu_source(const ir::Kernel& kernel, const backend::Core& core) {
  const ir::Kernel interleaved = interleave_tasks(kernel);
  return CpuPrinter(interleaved, core).print();
}

}  // namespace fuse::jit
