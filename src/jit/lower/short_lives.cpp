#include "jit/lower/short_lives.h"

#include <algorithm>
#include <map>
#include <set>

namespace fuse::jit {
namespace {

bool is_number(const ir::Kernel& kernel, ir::Id id) {
  const ir::Op op = kernel[id].op;
  return op == ir::Op::Literal || op == ir::Op::Argument ||
         (op == ir::Op::Splat && is_number(kernel, kernel[id].a));
}

bool is_arithmetic(ir::Op op) { return op >= ir::Op::Add && op <= ir::Op::Call; }

/// Puts a block's steps in an order, and counts the values that they hold at once.
class Ordering {
 public:
  Ordering(const ir::Kernel& kernel, const std::vector<ir::Id>& steps, bool is_eager)
      : kernel_(kernel), left_(steps.begin(), steps.end()) {
    for (const ir::Id id : steps)
      for (const ir::Id operand : operands_of(id))
        if (left_.contains(operand) && !is_number(kernel, operand)) readers_[operand].insert(id);
    for (const ir::Id id : steps) {
      std::vector<ir::Id> to_look_at;
      if (left_.contains(id)) take(id, to_look_at);
      while (is_eager && !to_look_at.empty()) {
        const ir::Id next = to_look_at.back();
        to_look_at.pop_back();
        if (lets_go(next)) take(next, to_look_at);
      }
    }
  }

  std::vector<ir::Id> order;
  int most_held = 0;

 private:
  std::set<ir::Id> operands_of(ir::Id id) const {
    std::set<ir::Id> operands{kernel_[id].a, kernel_[id].b, kernel_[id].c, kernel_[id].d};
    operands.erase(ir::kNone);
    return operands;
  }

  /// Whether the step can run now, and is the last to read one of its operands.
  bool lets_go(ir::Id id) const {
    if (!left_.contains(id) || !is_arithmetic(kernel_[id].op)) return false;
    bool is_last = false;
    for (const ir::Id operand : operands_of(id)) {
      if (is_number(kernel_, operand)) continue;
      if (left_.contains(operand)) return false;
      const auto others = readers_.find(operand);
      is_last |= others != readers_.end() && others->second.size() == 1;
    }
    return is_last;
  }

  void take(ir::Id id, std::vector<ir::Id>& to_look_at) {
    left_.erase(id);
    for (const ir::Id operand : operands_of(id)) {
      if (left_.contains(operand)) take(operand, to_look_at);
      const auto others = readers_.find(operand);
      if (others == readers_.end()) continue;
      others->second.erase(id);
      if (others->second.empty()) --held_;
      if (others->second.size() == 1) to_look_at.push_back(*others->second.begin());
    }
    order.push_back(id);
    const auto own = readers_.find(id);
    if (own == readers_.end()) return;
    most_held = std::max(most_held, ++held_);
    to_look_at.insert(to_look_at.end(), own->second.begin(), own->second.end());
  }

  const ir::Kernel& kernel_;
  std::set<ir::Id> left_;
  std::map<ir::Id, std::set<ir::Id>> readers_;  ///< For each of the block's values, those that are left.
  int held_ = 0;
};

}  // namespace

void shorten_lives(ir::Kernel& kernel) {
  // With fewer, a multiprocessor has room for all the threads that it can run.
  constexpr int kManyValues = 24;
  for (ir::Block& block : kernel.blocks) {
    // Arithmetic on a variable must stay between its assignments.
    const bool has_variables =
        std::ranges::any_of(block.steps, [&](ir::Id id) { return kernel[id].op >= ir::Op::Variable; });
    if (has_variables || std::ssize(block.steps) < 2 * kManyValues) continue;
    const int before = Ordering(kernel, block.steps, false).most_held;
    if (before < kManyValues) continue;
    if (Ordering eager(kernel, block.steps, true); 3 * eager.most_held <= 2 * before)
      block.steps = std::move(eager.order);
  }
}

}  // namespace fuse::jit
