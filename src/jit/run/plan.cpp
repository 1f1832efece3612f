#include "jit/run/plan.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "backend/support.h"
#include "backend/trace.h"
#include "jit/rewrite/rules.h"
#include "runtime/device.h"

namespace fuse::jit {
namespace {

/// Lets a kernel take an expression as deep as the default depth limit, and still compile in a fraction of a
/// second.
constexpr int kStageBudget = 1024;
/// After this many kernels that differ only in their offsets, the offsets become arguments.
constexpr int kMaxOffsetVariants = 2;

/// A GPU writes this much in about the time of one launch.
constexpr std::uint64_t kBriefStepBytes = 4 << 20;
/// At worst, a sequence holds all of its buffers at once.
constexpr std::uint64_t kMostSequenceBytes = 64 << 20;
constexpr std::size_t kShortestSequence = 3;

bool fits(const ir::Kernel& kernel, const backend::Target& target) {
  int bytes = 0;
  for (const ir::Argument& argument : kernel.arguments) {
    const int size = argument.kind == ir::Argument::Kind::Number ? argument.bytes : target.address_bytes;
    bytes += size + (size > 4 ? bytes % 8 : 0);
  }
  return bytes <= target.argument_bytes && kernel.arguments.size() <= ir::kMaxArguments;
}

/// If the kernel's offsets keep varying, `lowered` becomes one that takes them as arguments.
std::shared_ptr<Program> choose_program(Lowered& lowered, const Schedule& schedule, int number,
                                        Device& device) {
  if (Program::exists(device, lowered.kernel)) return Program::of(device, lowered.kernel, nullptr);
  Lowered general = lower(schedule, number, device.target, false);
  ir::Kernel family = general.kernel;
  for (ir::Instruction& instruction : family.instructions) instruction.residue = ir::kUnaligned;
  OffsetVariants variants = offset_variants_of(std::move(family));
  *variants = std::min(*variants, kMaxOffsetVariants) + 1;
  if (*variants > kMaxOffsetVariants && fits(general.kernel, device.target)) lowered = std::move(general);
  return Program::of(device, lowered.kernel, std::move(variants));
}

Plan::Output output_of(const Schedule& schedule, int index) {
  const Vertex& vertex = schedule.graph[index];
  return {vertex.entry,
          static_cast<std::uint64_t>(schedule.stored_shape(index).elements()) * size_of(vertex.type)};
}

Plan::Step kernel_step(Draft& whole, int number, Device& device) {
  const Schedule& schedule = whole.schedule;
  const Stage& stage = schedule.stages[number];
  Lowered& lowered = whole.kernels[number];
  std::shared_ptr<Program> program = choose_program(lowered, schedule, number, device);
  Plan::Step step{std::move(program), std::move(lowered.bindings), stage.work, stage.tiling.rows};
  for (const int index : stage.outputs) {
    const Vertex& vertex = schedule.graph[index];
    Plan::Output& output = (schedule.placements[index].in_ring ? step.rings : step.outputs)
                               .emplace_back(output_of(schedule, index));
    if (!overwrites_input(vertex.operation)) continue;
    output.takes_over = schedule.graph[vertex.inputs[0]].entry;
    output.bytes = std::min<std::uint64_t>(
        output.bytes, schedule.graph.domain_of(vertex).elements() * size_of(vertex.type));
    if (vertex.as<UpdateInPlace>() != nullptr) output.offset_unit = size_of(vertex.type);
    lowered.reads.insert(vertex.inputs[0]);
  }
  return step;
}

Plan::Step call_step(const Schedule& schedule, const Stage& stage) {
  const Graph& graph = schedule.graph;
  const Vertex& first = graph[stage.outputs.front()];
  const CallSite& site = graph.site_of(first);
  Plan::Step step{.routine = site.entry};
  for (std::size_t number = 0; number < first.inputs.size(); ++number) {
    Plan::Operand& operand = step.operands.emplace_back();
    if (const int input = first.inputs[number]; input != Vertex::kNone)
      operand = {graph[input].entry, graph[input].type, graph.layout_of(first, number)};
  }
  for (std::size_t number = 0; number < stage.outputs.size(); ++number) {
    const Vertex& result = graph[stage.outputs[number]];
    step.results.push_back({result.entry, result.type, {result.shape, 0, result.strides}});
    Plan::Output& output = step.outputs.emplace_back(output_of(schedule, stage.outputs[number]));
    if (const std::optional<int> start = site.starts_as[number])
      output.takes_over = step.operands[*start].buffer;
  }
  return step;
}

/// Frees each buffer after the last step that reads it, and a result that nothing reads at once.
void plan_memory(Plan& plan, const Draft& whole) {
  const Schedule& schedule = whole.schedule;
  std::map<int, std::size_t> last_reader;
  for (std::size_t number = 0; number < plan.steps.size(); ++number) {
    for (const int index : schedule.stages[number].outputs)
      if (schedule.is_call(schedule.stages[number]) && !schedule.graph[index].wanted)
        last_reader[index] = number;
    for (const int index : whole.kernels[number].reads) last_reader[index] = number;
  }
  for (const auto& [index, number] : last_reader)
    plan.steps[number].last_reads.push_back(output_of(schedule, index));

  std::map<int, int> last_owners;
  for (Plan::Step& step : std::views::reverse(plan.steps))
    for (Plan::Output& output : step.outputs) {
      if (const auto owner = last_owners.find(output.buffer); owner != last_owners.end())
        output.last_owner = owner->second;
      if (output.takes_over >= 0) last_owners[output.takes_over] = output.last_owner;
    }
}

/// A sequence holds only kernels, and may pass a buffer on as soon as it has been read.
bool can_be_sequence(const Plan& plan) {
  return plan.tile_groups.empty() && std::ranges::all_of(plan.steps, [](const Plan::Step& step) {
           return step.program != nullptr && step.outputs.front().takes_over < 0;
         });
}

bool is_bound_by_launches(const Plan& plan, const Schedule& schedule) {
  constexpr std::uint64_t kMultiplicationsPerByte = 8;
  std::uint64_t like_bytes = plan.bytes_stored;
  for (const Stage& stage : schedule.stages)
    if (const std::optional<BlockProduct>& product = stage.product)
      like_bytes += stage.shape.elements() * product->factors[0].layout.shape[1] / kMultiplicationsPerByte;
  return plan.steps.size() >= kShortestSequence && like_bytes <= plan.steps.size() * kBriefStepBytes &&
         plan.bytes_stored <= kMostSequenceBytes;
}

}  // namespace

Draft draft(const Snapshot& snapshot) {
  const backend::Target& target = snapshot.device->target;
  const Graph graph = rewrite(Graph(snapshot));
  const auto can_launch = [&](const Lowered& lowered) { return fits(lowered.kernel, target); };
  for (int budget = kStageBudget; budget > 0; budget /= 2) {
    Draft whole{schedule(graph, target, budget), {}};
    for (const Stage& stage : whole.schedule.stages) {
      if (!whole.schedule.is_call(stage)) {
        whole.kernels.push_back(lower(whole.schedule, static_cast<int>(whole.kernels.size()), target, true));
        continue;
      }
      const std::vector<int>& operands = whole.schedule.graph[stage.outputs.front()].inputs;
      whole.kernels.push_back({.kernel = {}, .bindings = {}, .reads = {operands.begin(), operands.end()}});
      whole.kernels.back().reads.erase(Vertex::kNone);
    }
    if (std::ranges::all_of(whole.kernels, can_launch)) return whole;
  }
  fail(AF_ERR_INTERNAL, "no schedule keeps each kernel's arguments within {} bytes", target.argument_bytes);
}

std::shared_ptr<const Plan> make_plan(const Snapshot& snapshot) {
  Device& device = *snapshot.device;
  Draft whole = draft(snapshot);
  const Schedule& schedule = whole.schedule;
  if (is_traced(Channel::Plan)) trace(Channel::Plan, "{}", explain(snapshot, whole, nullptr));
  auto plan = std::make_shared<Plan>();
  for (int number = 0; number < std::ssize(schedule.stages); ++number) {
    if (schedule.is_call(schedule.stages[number])) {
      plan->steps.push_back(call_step(schedule, schedule.stages[number]));
      continue;
    }
    const Plan::Step& step = plan->steps.emplace_back(kernel_step(whole, number, device));
    plan->arguments += step.bindings.size();
    for (const Plan::Output& output : step.outputs) plan->bytes_stored += output.bytes;
  }
  plan_memory(*plan, whole);
  for (int index = 0; index < schedule.graph.size(); ++index)
    if (const auto* check = schedule.graph[index].as<CheckIndex>())
      plan->index_checks.emplace_back(Snapshot::slot_of(schedule.graph[index].entry) + 1, check->use);
  plan->tile_groups = schedule.tile_groups;
  plan->buffers = schedule.graph.entries();
  if (is_bound_by_launches(*plan, schedule) && can_be_sequence(*plan) && !device.synchronous)
    plan->sequence = device.driver->prepare_sequence();
  return plan;
}

}  // namespace fuse::jit
