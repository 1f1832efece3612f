#include "jit/schedule/timing.h"

#include "jit/schedule/accesses.h"

namespace fuse::jit {

double traffic_of(const Graph& graph, const std::set<int>& values, const backend::Target& target) {
  constexpr double kBytesOfStoreCost = 8;
  double bytes = 0;
  for (const int index : values) {
    const Vertex& value = graph[index];
    // Slices with gaps are mostly a stencil's views of one array.
    const double share = value.strides == value.shape.dense_strides() ? 1 : 1.0 / 3;
    bytes += share * static_cast<double>(value.shape.elements() * size_of(value.type));
  }
  return bytes * target.store_cost / kBytesOfStoreCost;
}

double kernel_time(double traffic, double work, const backend::Target& target) {
  constexpr double kUnhiddenShare = 0.25;
  return std::max(traffic, work) + kUnhiddenShare * std::min(traffic, work) + target.launch_cost;
}

double time_of(const Schedule& schedule, const backend::Target& target) {
  double total = 0;
  for (int number = 0; number < std::ssize(schedule.stages); ++number) {
    const Stage& stage = schedule.stages[number];
    if (schedule.is_call(stage)) continue;
    std::set<int> values;
    for (const MemoryAccess& access : accesses_of(schedule, number).all)
      if (access.touches_memory) values.insert(access.vertex);
    total += kernel_time(traffic_of(schedule.graph, values, target), stage.work, target);
  }
  return total;
}

}  // namespace fuse::jit
