#include "jit/emit/bundles.h"

#include <algorithm>

namespace fuse::jit {
namespace {

/// With a shorter stride, picking each load's lanes from whole vectors takes less.
constexpr int kShortestBundledLoad = 4;
/// The same holds for stores that together fill those vectors.
constexpr int kWidestWholeRow = 3;

/// The accesses that differ only in a literal offset, by that offset.
using Row = std::map<std::int64_t, ir::Id>;

std::pair<ir::Id, std::int64_t> base_and_offset(const ir::Kernel& kernel, ir::Id address) {
  const ir::Instruction& sum = kernel[address];
  if (sum.op != ir::Op::Add || kernel[sum.b].op != ir::Op::Splat) return {address, 0};
  const ir::Instruction& offset = kernel[kernel[sum.b].a];
  if (offset.op != ir::Op::Literal) return {address, 0};
  return {sum.a, static_cast<std::int32_t>(offset.detail)};
}

bool can_be_bundled(const ir::Kernel& kernel, const ir::Instruction& access, int lanes) {
  const bool is_apart = access.op == ir::Op::Store
                            ? access.stride != 0 && !access.skips_negative
                            : access.op == ir::Op::Load && std::abs(access.stride) >= kShortestBundledLoad;
  if (!is_apart) return false;
  const ir::Argument& buffer = kernel.arguments[access.detail];
  return buffer.components == 1 && buffer.bytes == size_of(access.type) &&
         lanes * buffer.bytes >= kBundleBytes;
}

/// No bundle reaches past the ends of the row, which may be those of the memory.
void cover_row(const ir::Kernel& kernel, const Row& row, Bundles& found) {
  const ir::Instruction& any = kernel[row.begin()->second];
  const bool stores = any.op == ir::Op::Store;
  const bool stores_whole_rows = stores && any.stride <= kWidestWholeRow && any.stride == std::ssize(row);
  const int width = stores_whole_rows ? any.stride : kBundleBytes / size_of(any.type);
  const std::int64_t last_start = row.rbegin()->first - width + 1;
  if (last_start < row.begin()->first) return;
  for (const auto& [offset, access] : row) {
    if (found.of_access.contains(access)) continue;
    const std::int64_t start = std::min(offset, last_start);
    Bundle bundle{.members = {}, .column = start - row.begin()->first, .is_whole_row = stores_whole_rows};
    std::vector<ir::Id> present;
    for (std::int64_t at = start; at < start + width; ++at) {
      const auto member = row.find(at);
      const bool counts = member != row.end() && (stores || at >= offset);
      bundle.members.push_back(counts ? member->second : ir::kNone);
      if (counts) present.push_back(member->second);
    }
    if (stores ? std::ssize(present) < width : present.size() == 1 && offset <= last_start) continue;
    bundle.leader = stores ? std::ranges::max(present) : std::ranges::min(present);
    for (const ir::Id member : present) found.of_access.emplace(member, found.all.size());
    found.all.push_back(std::move(bundle));
  }
}

}  // namespace

int Bundle::place_of(ir::Id member) const {
  return static_cast<int>(std::ranges::find(members, member) - members.begin());
}

Bundles find_bundles(const ir::Kernel& kernel, int lanes) {
  Bundles found;
  for (const ir::Block& block : kernel.blocks) {
    std::map<std::pair<std::uint64_t, ir::Id>, Row> rows;
    for (const ir::Id id : block.steps) {
      if (!can_be_bundled(kernel, kernel[id], lanes)) continue;
      const auto [base, offset] = base_and_offset(kernel, kernel[id].a);
      rows[{kernel[id].detail, base}][offset] = id;
    }
    for (const auto& [place, row] : rows) cover_row(kernel, row, found);
  }
  return found;
}

}  // namespace fuse::jit
