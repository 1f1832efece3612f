// Merges a GPU's consecutive stencils into one kernel, which passes their values through shared memory.
#pragma once

#include "jit/schedule/fusion.h"

namespace fuse::jit {

/// Whether the schedule has a stencil that is large enough to be in a `Chain`.
bool may_form_chains(const Schedule& schedule, std::span<const StageFacts> facts,
                     const backend::Target& target);

/// Replaces each run of stages that gains by it with one stage that has a `chain`, and keeps `facts` in step.
/// \returns An estimate of the whole schedule's time, in the unit of `cost_of`.
double form_chains(Schedule& schedule, std::vector<StageFacts>& facts, const backend::Target& target,
                   double budget);

}  // namespace fuse::jit
