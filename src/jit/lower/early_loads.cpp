#include "jit/lower/early_loads.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace fuse::jit {
namespace {

/// Nothing moves past these. A load may pass a store, as no kernel reads what it writes.
bool is_control(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Loop || instruction.op == ir::Op::Sweep ||
         instruction.op == ir::Op::Combine || instruction.op == ir::Op::Collapse ||
         instruction.op == ir::Op::Multiply;
}

/// Moves the first `batch` loads of `steps` to the front, with what their addresses need. Returns the steps
/// from the next load on.
std::span<ir::Id> lead_with_loads(const ir::Kernel& kernel, std::span<ir::Id> steps, int batch) {
  std::vector<bool> leads(kernel.instructions.size());
  std::size_t count = 0;
  for (; count < steps.size() && !is_control(kernel[steps[count]]); ++count) {
    if (kernel[steps[count]].op != ir::Op::Load) continue;
    if (batch-- == 0) break;
    leads[steps[count]] = true;
  }
  const std::vector<ir::Id> before(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(count));
  bool reads_variable = false, reads_tile = false;
  for (const ir::Id id : std::views::reverse(before)) {
    const ir::Instruction& needed = kernel[id];
    // The accesses to a tile keep their order.
    if (reads_tile &&
        (needed.op == ir::Op::Share || needed.op == ir::Op::Fetch || needed.op == ir::Op::Barrier))
      leads[id] = true;
    if (!leads[id]) continue;
    reads_tile |= needed.op == ir::Op::Fetch;
    reads_variable |= needed.op == ir::Op::Read || needed.op == ir::Op::FirstLane;
    for (const ir::Id operand : {needed.a, needed.b, needed.c, needed.d})
      if (operand != ir::kNone) leads[operand] = true;
  }
  if (!reads_variable) {
    const auto is_leading = [&](ir::Id id) { return leads[id]; };
    std::ranges::remove_copy_if(before, std::ranges::copy_if(before, steps.begin(), is_leading).out,
                                is_leading);
  }
  return steps.subspan(count < steps.size() && is_control(kernel[steps[count]]) ? count + 1 : count);
}

}  // namespace

void start_loads_early(ir::Kernel& kernel, int batch) {
  for (ir::Block& block : kernel.blocks)
    for (std::span<ir::Id> rest = block.steps; !rest.empty();) rest = lead_with_loads(kernel, rest, batch);
}

std::set<ir::Id> loads_before_branches(const ir::Kernel& kernel) {
  std::set<ir::Id> found;
  // The sweeps of a row in registers repeat their loads, which the compiler must be free to merge.
  if (kernel.row_share > 0) return found;
  for (const ir::Block& block : kernel.blocks) {
    std::set<ir::Id> unused;
    for (const ir::Id id : block.steps) {
      const ir::Instruction& step = kernel[id];
      for (const ir::Id operand : {step.a, step.b, step.c, step.d}) unused.erase(operand);
      if (step.op == ir::Op::Load) unused.insert(id);
      if (is_float(step.type) &&
          (step.op == ir::Op::Div || step.op == ir::Op::Sqrt || step.op == ir::Op::Call))
        found.merge(unused);
    }
  }
  return found;
}

}  // namespace fuse::jit
