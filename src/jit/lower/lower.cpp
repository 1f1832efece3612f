#include "jit/lower/lower.h"

#include "jit/lower/interleave.h"
#include "jit/lower/stage_writer.h"

namespace fuse::jit {

Lowered lower(const Schedule& schedule, int number, const backend::Target& target, bool literal_offsets) {
  auto writer = std::make_unique<StageWriter>(schedule, number, target, ir::Type::I32, literal_offsets);
  if (writer->overflowed())
    writer = std::make_unique<StageWriter>(schedule, number, target, ir::Type::I64, literal_offsets);
  limit_tasks_at_once(writer->kernel(), target.has_teams());
  return {std::move(writer->kernel()), writer->bindings(), writer->reads()};
}

}  // namespace fuse::jit
