#include "jit/run/run.h"

#include <algorithm>
#include <map>

#include "graph/compose.h"
#include "graph/recycling.h"
#include "jit/run/compilers.h"
#include "jit/run/index_reports.h"
#include "jit/run/stats.h"
#include "jit/run/tiles.h"
#include "runtime/device.h"

namespace fuse::jit {
namespace {

/// Returns whether other threads are now compiling any of the plan's kernels.
bool start_compiling(const Plan& plan, const Device& device) {
  bool is_any = false;
  for (const Plan::Step& step : plan.steps)
    if (device.info.is_gpu && step.program != nullptr && !step.program->is_prepared())
      is_any |= prepare_in_background(step.program);
  return is_any;
}

Backlog::Launch waiting_launch(const std::shared_ptr<Program>& program, const backend::Launch& launch) {
  return {[program] { return program->is_prepared(); },
          [program, launch,
           arguments = std::vector(launch.arguments.begin(), launch.arguments.end())](backend::Queue queue) {
            program->prepared().launch(queue, {arguments, launch.tasks, launch.work, launch.bytes_stored});
          }};
}

class Run {
 public:
  Run(const Plan& plan, Device& device, Frame& frame)
      : plan_(plan), frame_(frame), slots_(frame.slots()), device_(device), buffers_(plan.buffers) {
    slots_.resize(buffers_.size() * Snapshot::kSlotsPerEntry);
    arguments_.reserve(plan.arguments);
    if (device_.streams.are_several()) frame.for_each_input(&Buffer::order_read);
  }

  /// Settling each result as it comes lets go of what it was made from, so a loop holds only two states.
  void one_by_one() {
    bind_reports();
    // A compiler that cannot work at all fails the first evaluation itself.
    const bool compiler_works = stats.compiles > 0 && !device_.backlog().has_failed();
    may_wait_ = (start_compiling(plan_, device_) || !device_.backlog().is_empty()) && compiler_works &&
                is_unobserved();
    for (std::size_t next = 0; next < plan_.steps.size();) {
      const std::span<const Plan::Step> steps = launch_from(next);
      for (const Plan::Step& step : steps) {
        settle(step);
        for (const Plan::Output& dead : step.last_reads) {
          buffers_[dead.buffer].reset();
          frame_.release(dead.buffer);
        }
      }
      next += steps.size();
    }
    mark_results();
  }

  /// No buffer may return to the pool before the launch, so they are passed on within the plan.
  void all_at_once() {
    bind_reports();
    passes_on_ = true;
    std::vector<backend::Call> calls;
    calls.reserve(plan_.steps.size());
    for (const Plan::Step& step : plan_.steps) {
      calls.push_back({&step.program->prepared(), bind(step)});
      for (const Plan::Output& dead : step.last_reads)
        if (buffers_[dead.buffer] && !frame_.is_named(dead.buffer))
          spares_.emplace_back(dead.bytes, std::move(buffers_[dead.buffer]));
    }
    plan_.sequence->launch(queue(), calls);
    launches_ += calls.size();
    for (const Plan::Step& step : plan_.steps) settle(step);
    mark_results();
  }

  std::uint64_t launches() const { return launches_; }

 private:
  /// Whether only the library can tell when the launches start: one stream orders all its work, and the user
  /// has none of the memory.
  bool is_unobserved() const {
    const Allocator* const pool = &device_.pool();
    bool is_ours = &device_.allocator() == pool;
    frame_.for_each_input([&](Buffer& input) { is_ours &= input.allocator() == pool && !input.is_lent(); });
    return is_ours && !device_.streams.are_several() && !device_.synchronous;
  }

  /// Returns the steps that it has launched.
  std::span<const Plan::Step> launch_from(std::size_t first) {
    const std::span<const Plan::Step> rest = std::span(plan_.steps).subspan(first);
    const auto group = std::ranges::find(plan_.tile_groups, static_cast<int>(first), &TileGroup::first_stage);
    if (group != plan_.tile_groups.end()) {
      launch_in_tiles(*group, rest.first(group->halos.size()));
      return rest.first(group->halos.size());
    }
    if (rest.front().program != nullptr)
      launch(rest.front(), bind(rest.front()));
    else
      call(rest.front());
    return rest.first(1);
  }

  void call(const Plan::Step& step) {
    for (const Plan::Output& output : step.outputs) give_memory(output);
    const auto nodes_of = [&](const std::vector<Plan::Operand>& operands) {
      std::vector<NodePtr> nodes(operands.size());
      std::ranges::transform(operands, nodes.begin(), [&](const Plan::Operand& operand) -> NodePtr {
        if (operand.buffer < 0) return nullptr;
        const auto& [shape, offset, strides, conjugated] = operand.layout;
        Stored storage = storage_of(operand.buffer);
        NodePtr node = graph::stored(device_, operand.type, shape,
                                     {std::move(storage.buffer), storage.offset + offset, strides});
        return conjugated ? graph::apply(Fn::Conjugate, std::move(node)) : node;
      });
      return nodes;
    };
    frame_.routine(step.routine).run(nodes_of(step.operands), nodes_of(step.results));
  }

  /// Where a result of an earlier step or an input lies. It has no strides.
  Stored storage_of(int buffer) const {
    if (!buffers_[buffer]) return frame_.input(buffer);
    const auto offset = offsets_.find(buffer);
    return {buffers_[buffer], offset != offsets_.end() ? offset->second : 0};
  }

  void give_memory(const Plan::Output& output) {
    std::uint64_t* const slots = &slots_[Snapshot::slot_of(output.buffer)];
    if (output.takes_over < 0) {
      buffers_[output.buffer] = take(output);
      slots[0] = buffers_[output.buffer]->address();
      return;
    }
    // A launch that was dropped would take the array's old elements with it.
    if (!buffers_[output.takes_over]) may_wait_ = false;
    Stored storage = storage_of(output.takes_over);
    storage.buffer->order_write();
    buffers_[output.buffer] = std::move(storage.buffer);
    if (storage.offset != 0) offsets_[output.buffer] = storage.offset;
    slots[0] = slots_[Snapshot::slot_of(output.takes_over)];
    slots[1] = slots[0] + slots[2] * output.offset_unit;
  }

  /// For work that comes after the backlog's, unless that has failed to write something which it may read.
  backend::Queue queue() const {
    const backend::Queue own = device_.queue();
    if (!device_.backlog().has_failed()) return own;
    frame_.for_each_input(&Buffer::check_written);
    for (const std::shared_ptr<Buffer>& buffer : buffers_)
      if (buffer) buffer->check_written();
    return own;
  }

  void launch(const Plan::Step& step, const backend::Launch& bound) {
    if (may_wait_ && !(step.program->is_prepared() && device_.backlog().is_empty())) {
      const Backlog::Ticket ticket = device_.backlog().add(waiting_launch(step.program, bound));
      for (const Plan::Output& output : step.outputs) buffers_[output.buffer]->writer = ticket;
    } else {
      backend::Program& program = step.program->prepared();
      program.launch(queue(), bound);
    }
    if (device_.synchronous) device_.synchronize();
    ++launches_;
  }

  void launch_in_tiles(const TileGroup& group, std::span<const Plan::Step> steps) {
    std::vector<backend::Launch> launches;
    launches.reserve(steps.size());
    for (const Plan::Step& step : steps) {
      launches.push_back(bind(step));
      // Only the last step's results can do without the cache.
      if (&step != &steps.back()) launches.back().bytes_stored = 0;
    }
    launches_ += run_in_tiles(device_, queue(), group, steps, launches);
    if (device_.synchronous) device_.synchronize();
  }

  void bind_reports() {
    if (plan_.index_checks.empty()) return;
    reports_ = &IndexReports::for_kernels_on(device_);
    for (const auto& [slot, use] : plan_.index_checks) slots_[slot] = reports_->address_for(use);
  }

  void mark_results() const {
    if (!device_.streams.are_several()) return;
    const MarkPtr end = device_.streams.current()->mark();
    if (reports_ != nullptr) reports_->note_written(end);
    for (const std::shared_ptr<Buffer>& buffer : buffers_)
      if (buffer) buffer->note_written(end);
  }

  void settle(const Plan::Step& step) {
    for (const Plan::Output& output : step.outputs)
      if (buffers_[output.buffer])
        frame_.settle(output.buffer, buffers_[output.buffer],
                      offsets_.empty() ? 0 : storage_of(output.buffer).offset);
  }

  std::shared_ptr<Buffer> take(const Plan::Output& output) {
    const auto spare = std::ranges::find(spares_, output.bytes, &Spare::first);
    if (spare == spares_.end())
      return std::allocate_shared<Buffer>(
          Recycling<Buffer>(), device_, output.bytes,
          frame_.is_named(output.last_owner) || passes_on_ ? Holder::Array : Holder::Scratch);
    std::shared_ptr<Buffer> buffer = std::move(spare->second);
    spares_.erase(spare);
    return buffer;
  }

  backend::Launch bind(const Plan::Step& step) {
    std::uint64_t bytes = 0;
    for (const Plan::Output& output : step.outputs) {
      bytes += output.bytes;
      give_memory(output);
    }
    for (const Binding& binding : step.bindings)
      arguments_.push_back(binding.slot >= 0 ? slots_[binding.slot] : binding.word);
    const auto own = std::span(arguments_).last(step.bindings.size());
    return {own, static_cast<std::int64_t>(own.front()), step.work, bytes};
  }

  using Spare = std::pair<std::uint64_t, std::shared_ptr<Buffer>>;

  const Plan& plan_;
  Frame& frame_;
  std::vector<std::uint64_t>& slots_;
  Device& device_;
  std::vector<std::shared_ptr<Buffer>> buffers_;  ///< Numbered like the plan's.
  std::map<int, std::int64_t> offsets_;           ///< Of the few that start within an input's memory.
  std::vector<Spare> spares_;
  IndexReports* reports_ = nullptr;
  bool may_wait_ = false;                 ///< If so, launches may go into the `Backlog`.
  bool passes_on_ = false;                ///< If so, any buffer may end up as an array's.
  std::vector<std::uint64_t> arguments_;  ///< Of all steps. It never moves.
  std::uint64_t launches_ = 0;
};

bool runs_as_sequence(const Plan& plan, const Device& device) {
  return plan.sequence && device.backlog().is_empty() &&
         plan.runs_before_sequence.fetch_sub(1, std::memory_order_relaxed) <= 0;
}

void run(const Plan& plan, Device& device, Frame& frame, bool as_sequence) {
  Run whole(plan, device, frame);
  if (as_sequence)
    whole.all_at_once();
  else
    whole.one_by_one();
  stats.launches.fetch_add(whole.launches(), std::memory_order_relaxed);
  stats.bytes_stored.fetch_add(plan.bytes_stored, std::memory_order_relaxed);
}

/// Its inputs and results are nodes.
class SnapshotFrame final : public Frame {
 public:
  explicit SnapshotFrame(Snapshot& snapshot) : snapshot_(snapshot) {}

  /// Only under `graph_mutex`.
  void hold_intermediates(const Plan& plan) {
    for (const Plan::Step& step : plan.steps)
      for (const Plan::Output& output : step.outputs)
        if (Snapshot::Entry* const entry = entry_of(output.buffer); entry != nullptr && !entry->held)
          entry->held = *entry->reference;
  }

  std::vector<std::uint64_t>& slots() override { return snapshot_.slots; }
  const Routine& routine(int entry) const override { return *snapshot_.routines.at(entry); }
  Stored input(int buffer) const override { return *snapshot_.entries[buffer].held->stored(); }

  void for_each_input(const std::function<void(Buffer&)>& visit) const override {
    for (const Snapshot::Entry& entry : snapshot_.entries)
      if (const Stored* const storage = entry.held ? entry.held->stored() : nullptr) visit(*storage->buffer);
  }

  bool is_named(int buffer) const override {
    const Snapshot::Entry* const entry = entry_of(buffer);
    return entry != nullptr && entry->named;
  }

  void settle(int buffer, const std::shared_ptr<Buffer>& memory, std::int64_t offset) override {
    const Snapshot::Entry* const entry = entry_of(buffer);
    if (entry == nullptr || !entry->held) return;
    Inputs spent;
    // Taken last, so that it is given up before any memory is: that may call the user's code.
    const std::scoped_lock lock(graph_mutex());
    if (Node& node = *entry->held; node.stored() == nullptr)
      spent = node.settle({memory, offset, node.shape.dense_strides()});
  }

  void release(int buffer) override {
    if (Snapshot::Entry* const entry = entry_of(buffer)) entry->held.reset();
  }

 private:
  /// Null for partial results.
  Snapshot::Entry* entry_of(int buffer) const {
    return buffer < std::ssize(snapshot_.entries) ? &snapshot_.entries[buffer] : nullptr;
  }

  Snapshot& snapshot_;
};

}  // namespace

void run(const Plan& plan, Device& device, Frame& frame) {
  run(plan, device, frame, runs_as_sequence(plan, device));
}

void run(const Plan& plan, Snapshot& snapshot, std::unique_lock<std::mutex> planning) {
  for (const Snapshot::Entry& entry : snapshot.entries) ++entry.node->times_computed;
  SnapshotFrame frame(snapshot);
  const bool as_sequence = runs_as_sequence(plan, *snapshot.device);
  if (!as_sequence && plan.steps.size() > 1) frame.hold_intermediates(plan);
  planning.unlock();
  run(plan, *snapshot.device, frame, as_sequence);
}

}  // namespace fuse::jit
