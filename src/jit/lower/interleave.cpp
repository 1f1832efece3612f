#include "jit/lower/interleave.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fuse::jit {
namespace {

bool is_loop(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Loop || instruction.op == ir::Op::Sweep;
}

bool names_task(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Task || instruction.op == ir::Op::Member;
}

/// For each instruction, whether it differs between tasks.
std::vector<bool> find_task_dependent(const ir::Kernel& kernel) {
  std::vector<bool> depends;
  for (const ir::Instruction& instruction : kernel.instructions) {
    bool own = names_task(instruction) || instruction.op == ir::Op::Variable;
    for (const ir::Id operand : {instruction.a, instruction.b, instruction.c, instruction.d})
      own = own || (operand != ir::kNone && depends[operand]);
    depends.push_back(own);
  }
  return depends;
}

}  // namespace

void limit_tasks_at_once(ir::Kernel& kernel, bool is_gpu) {
  // Longer code has enough to do as it is, and would run out of registers.
  const std::size_t most_instructions = is_gpu ? 500 : 800;
  int& tasks = kernel.tasks_at_once;
  if (tasks == 1 || kernel.tile_bytes > 0) return;
  tasks =
      std::clamp(static_cast<int>(std::bit_floor(most_instructions / kernel.instructions.size())), 1, tasks);
  const std::vector<bool> depends = find_task_dependent(kernel);
  for (ir::Id id = 0; id < std::ssize(depends); ++id)
    if ((depends[id] && is_loop(kernel[id])) || kernel[id].transposes) tasks = 1;
}

ir::Kernel interleave_tasks(const ir::Kernel& kernel) {
  const std::vector<bool> depends = find_task_dependent(kernel);
  const auto copies_of = [&](ir::Id id) { return depends[id] ? kernel.tasks_at_once : 1; };
  ir::Kernel result = kernel;
  result.instructions.clear();
  std::vector<ir::Id> first_copies;
  for (ir::Id id = 0; id < std::ssize(depends); ++id) {
    first_copies.push_back(static_cast<ir::Id>(result.instructions.size()));
    for (int task = 0; task < copies_of(id); ++task) {
      ir::Instruction& copy = result.instructions.emplace_back(kernel[id]);
      if (names_task(copy)) copy.detail = task;
      for (ir::Id* const operand : {&copy.a, &copy.b, &copy.c, &copy.d})
        if (*operand != ir::kNone) *operand = first_copies[*operand] + task % copies_of(*operand);
    }
  }
  const auto list_copies = [&](std::vector<ir::Id>& list) {
    for (const ir::Id id : std::exchange(list, {}))
      for (int task = 0; task < copies_of(id); ++task) list.push_back(first_copies[id] + task);
  };
  for (ir::Block& block : result.blocks) {
    list_copies(block.steps);
    if (block.counter != ir::kNone) block.counter = first_copies[block.counter];
  }
  for (ir::Reducer& reducer : result.reducers) {
    list_copies(reducer.totals);
    list_copies(reducer.terms);
  }
  return result;
}

}  // namespace fuse::jit
