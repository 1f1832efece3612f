#include "jit/run/replay.h"

#include <algorithm>
#include <unordered_map>

#include "jit/run/plan_cache.h"
#include "jit/run/run.h"
#include "runtime/buffer.h"

namespace fuse::jit {

class Replay::CallFrame final : public Frame {
 public:
  CallFrame(const Replay& replay, std::span<const NodePtr> arguments, std::span<const Random> draws)
      : results(replay.results_), replay_(replay), arguments_(arguments), slots_(replay.slots_) {
    for (const auto& [entry, source] : replay.inputs_) {
      if (source.argument < 0) continue;
      const Stored& whole = *arguments[source.argument]->stored();
      slots_[Snapshot::slot_of(entry)] =
          whole.buffer->address() + (whole.offset + source.storage.offset) * source.element_bytes;
    }
    for (std::size_t i = 0; i < draws.size(); ++i)
      if (const int entry = replay.draw_entries_[i]; entry >= 0)
        draws[i].write_arguments(&slots_[Snapshot::slot_of(entry) + 1]);
  }

  std::vector<std::uint64_t>& slots() override { return slots_; }
  const Routine& routine(int entry) const override { return *replay_.routines_.at(entry); }

  Stored input(int buffer) const override {
    const Input& source = replay_.inputs_.at(buffer);
    if (source.argument < 0) return source.storage;
    const Stored& whole = *arguments_[source.argument]->stored();
    return {whole.buffer, whole.offset + source.storage.offset, source.storage.strides};
  }

  void for_each_input(const std::function<void(Buffer&)>& visit) const override {
    for (const auto& [entry, source] : replay_.inputs_) visit(*input(entry).buffer);
  }

  bool is_named(int buffer) const override {
    return buffer < std::ssize(replay_.result_numbers_) && replay_.result_numbers_[buffer] >= 0;
  }

  void settle(int buffer, const std::shared_ptr<Buffer>& memory, std::int64_t offset) override {
    if (is_named(buffer)) results[replay_.result_numbers_[buffer]] = {memory, offset};
  }

  void release(int /*buffer*/) override {}

  std::vector<Stored> results;

 private:
  const Replay& replay_;
  std::span<const NodePtr> arguments_;
  std::vector<std::uint64_t> slots_;
};

Replay::Replay(Device& device, std::span<const NodePtr> arguments, std::span<const NodePtr> draws,
               std::span<const NodePtr> results)
    : device_(device), results_(results.size()) {
  std::unique_lock planning(graph_mutex());
  trim_plans(planning);
  Snapshot snapshot(device, results, Snapshot::Runs::Many);
  plan_ = plan_for(snapshot);
  slots_ = std::move(snapshot.slots);
  slots_.resize(static_cast<std::size_t>(plan_->buffers) * Snapshot::kSlotsPerEntry);
  routines_ = std::move(snapshot.routines);

  std::unordered_map<const Buffer*, int> argument_numbers;
  for (int number = 0; const NodePtr& argument : arguments)
    argument_numbers[argument->stored()->buffer.get()] = number++;
  std::unordered_map<const Node*, int> entries;
  for (int entry = 0; entry < std::ssize(snapshot.entries); ++entry) {
    const Node& node = *snapshot.entries[entry].node;
    entries[&node] = entry;
    const Stored* const storage = node.stored();
    if (storage == nullptr) continue;
    if (storage->buffer->is_placeholder)
      inputs_[entry] = {argument_numbers.at(storage->buffer.get()),
                        size_of(node.type),
                        {nullptr, storage->offset, storage->strides}};
    else
      inputs_[entry].storage = *storage;
  }
  result_numbers_.assign(snapshot.entries.size(), -1);
  for (int number = 0; const NodePtr& result : results) result_numbers_[entries.at(result.get())] = number++;
  for (const NodePtr& draw : draws)
    draw_entries_.push_back(entries.contains(draw.get()) ? entries[draw.get()] : -1);
  planning.unlock();
}

std::vector<Stored> Replay::run(std::span<const NodePtr> arguments, std::span<const Random> draws) const {
  CallFrame frame(*this, arguments, draws);
  jit::run(*plan_, device_, frame);
  return std::move(frame.results);
}

}  // namespace fuse::jit
