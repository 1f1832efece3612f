// How long a GPU takes for whole kernels, in the unit of `cost_of`, for choosing among schedules.
#pragma once

#include <set>

#include "jit/schedule/schedule.h"

namespace fuse::jit {

/// Of loading or storing each of `values` once.
double traffic_of(const Graph& graph, const std::set<int>& values, const backend::Target& target);

/// Of a kernel whose memory traffic and arithmetic would take these times by themselves.
double kernel_time(double traffic, double work, const backend::Target& target);

/// Of all kernels, which have no chains yet. Calls count for nothing.
double time_of(const Schedule& schedule, const backend::Target& target);

}  // namespace fuse::jit
