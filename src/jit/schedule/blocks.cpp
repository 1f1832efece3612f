#include "jit/schedule/blocks.h"

#include <algorithm>
#include <bit>
#include <set>

namespace fuse::jit {
namespace {

constexpr int kSmallestTeam = 4, kLargestAlternatingTeam = 8;
/// The most elements of a row that one thread keeps in registers.
constexpr std::int64_t kLargestRowShare = 32;
/// A larger stage takes too long to compile with its sweeps unrolled, and loses by it (`gaussian_mixture`).
constexpr double kLargestStageInRegisters = 100;

std::int64_t power_from(std::int64_t least) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(least));
}

/// How many elements of a row each thread of a team takes, rounded up to 4, 6, 8, 12, 16 and so on.
std::int64_t row_share(std::int64_t extent, int team) {
  const std::int64_t least = std::max<std::int64_t>((extent - 1) / team + 1, ir::kPack),
                     power = power_from(least);
  return 4 * least <= 3 * power ? 3 * power / 4 : power;
}

}  // namespace

int team_for(std::int64_t extent, const backend::Target& target) {
  if (!target.has_teams() || extent == 1) return 1;
  if (extent >= std::int64_t{ir::kGpuBlock} * ir::kPack) return target.max_team;
  const auto packs = static_cast<int>(power_from((extent - 1) / ir::kPack + 1));
  return std::min(std::clamp(packs, kSmallestTeam, ir::kGpuWarp), target.max_team);
}

Shape Blocks::rows() const {
  const int axis = stage_.row_axis.value_or(Stage::kNoAxis);
  return axis == Stage::kNoAxis ? stage_.shape : stage_.shape.with(axis, 1);
}

bool Blocks::writes_rows() const {
  return std::ranges::any_of(stage_.outputs,
                             [&](int output) { return graph_.domain_of(graph_[output]) != rows(); });
}

/// Whether neighbours in memory belong to neighbouring rows, and never to one.
bool Blocks::has_rows_side_by_side() const {
  const int across = rows().first_axis();
  bool is_any = false;
  for (const MemoryAccess& access : accesses_.all) {
    if (!access.touches_memory || access.sweep_stride == 0 || access.strides[across] == 0) continue;
    if (std::abs(access.sweep_stride) == 1) return false;
    is_any |= access.strides[across] == 1;
  }
  return is_any && rows()[across] >= ir::kGpuWarp;
}

bool Blocks::reads_both_ways() const {
  const int across =
      rows().with(0, graph_[stage_.outputs.front()].strides[0] == 1 ? rows()[0] : 1).first_axis();
  const auto has = [&](auto lies_so) {
    return std::ranges::any_of(accesses_.all, [&](const MemoryAccess& access) {
      return access.touches_memory && access.sweep_stride != 0 && access.strides[across] != 0 &&
             lies_so(access.sweep_stride, access.strides[across]);
    });
  };
  return has([](auto along, auto) { return along == 1; }) &&
         has([](auto along, auto between) { return between == 1 && along > 1; });
}

/// Each thread of a team repeats the work that a row needs once, and takes part in combining it. So a team is
/// small, unless there are too few rows for the device, or it would store scraps of cache lines.
int Blocks::team_for_rows(bool alternate) const {
  // With less work for each element than the first, memory alone sets the speed (`hidden_markov`), and with
  // more than the second, arithmetic (`gaussian_mixture`).
  constexpr double kCheapElement = 60, kCostlyElement = 150;
  const std::int64_t length = facts_.longest_sweep, count = rows().elements();
  const int largest =
      alternate ? std::min(kLargestAlternatingTeam, target_.max_team) : team_for(length, target_);
  if (largest == 1 || largest > ir::kGpuWarp) return largest;
  const double work = stage_.work / static_cast<double>(count * length);
  const bool stores_scraps = writes_rows() && !alternate && length % ir::kPack != 0 && work < kCostlyElement;
  if (stores_scraps && work < kCheapElement) return largest;
  const std::int64_t share = kLargestRowShare / (writes_rows() ? 2 : 1),
                     enough_threads = target_.concurrency / 8;
  int team = alternate ? kSmallestTeam / 2 : kSmallestTeam * (stores_scraps ? 2 : 1);
  // Without packs, each load of a warp takes a turn of the cache for each of its teams' rows.
  constexpr int kThreadsPerLoad = 3, kFewestSteps = 8;
  std::set<int> loaded;
  for (const MemoryAccess& access : accesses_.all)
    if (access.touches_memory && !access.is_store && access.sweep_stride == 1 &&
        (access.strides[rows().first_axis()] != 0 || access.is_gathered))
      loaded.insert(access.vertex);
  const std::int64_t for_loads =
      alternate || length % ir::kPack == 0
          ? 0
          : std::min<std::int64_t>(kThreadsPerLoad * std::ssize(loaded), length / kFewestSteps);
  while (team < largest && (team < for_loads || team * share < length || team * count < enough_threads))
    team *= 2;
  return std::min(team, largest);
}

Tiling Blocks::in_rows() const {
  if (target_.has_teams() && !writes_rows() && reads_both_ways())
    return {.team = kPatchTeam, .most_lanes = 1};
  const bool alternate = target_.has_teams() && has_rows_side_by_side();
  const int team = team_for_rows(alternate), axis = stage_.row_axis.value_or(Stage::kNoAxis);
  if (axis == Stage::kNoAxis) return {.team = team, .teams_alternate = alternate};
  const std::int64_t extent = stage_.shape[axis], share = row_share(extent, team);
  const bool fits_registers =
      team > 1 && extent >= ir::kPack && share <= kLargestRowShare && facts_.size <= kLargestStageInRegisters;
  return {.first_lane_axis = axis,
          .last_lane_axis = axis + 1,
          .chunk = extent,
          .team = team,
          .teams_alternate = alternate,
          .row_share = fits_registers ? static_cast<int>(share) : 0};
}

/// Spare threads of a block repeat a position, which a scatter must not. All must take the same loops.
bool Blocks::can_share_tile() const {
  // A smaller array stays in the nearest cache, in whatever order it is read.
  constexpr std::int64_t kFewestPositions = 1024;
  const Vertex& output = graph_[stage_.outputs.front()];
  return target_.max_team >= 2 * ir::kGpuWarp && !stage_.row_axis && !output.is_chunked() &&
         output.as<Scatter>() == nullptr && stage_.shape.elements() >= kFewestPositions;
}

std::int64_t Blocks::column_length(int index) const {
  return graph_[index].shape.elements() / stage_.shape.elements();
}

/// Whether each position goes through its own short column of a dense value, and the tile can hold a block's.
bool Blocks::takes_whole_column(const MemoryAccess& access) const {
  const Vertex& value = graph_[access.vertex];
  const std::int64_t length = column_length(access.vertex);
  PerAxis strides = stage_.shape.dense_strides();
  for (std::int64_t& stride : strides) stride *= length;
  const bool is_unrolled = (stage_.is_unrolled || access.is_reduced) && !access.is_in_serial_loop;
  const bool is_dense = value.strides == value.shape.dense_strides() && value.as<UpdateInPlace>() == nullptr;
  // One more element for each thread covers the gaps between banks, for columns of up to a warp.
  const std::int64_t bytes = (length + 1) * target_.max_team * std::max(size_of(real_type(value.type)), 4);
  return access.touches_memory && is_unrolled && is_dense && length > 1 && length <= ir::kGpuWarp &&
         access.strides == strides && value.shape.elements() == length * stage_.shape.elements() &&
         bytes <= ir::kLargestGpuTile;
}

/// Threads that each went through their own column would use a few bytes of each cache line at a time.
std::optional<Tiling> Blocks::dealing_columns() const {
  constexpr double kLargestStageInPairs = 600;
  if (!can_share_tile()) return std::nullopt;
  std::vector<int> values;
  for (const MemoryAccess& access : accesses_.all)
    if (takes_whole_column(access) && std::ranges::count(values, access.vertex) == 0)
      values.push_back(access.vertex);
  if (values.empty()) return std::nullopt;
  // With less than a pack for each thread, too few loads are on their way (`sum_thin`).
  const bool are_tiny =
      std::ranges::all_of(values, [&](int value) { return column_length(value) < ir::kPack; });
  return Tiling{.most_tasks_at_once = are_tiny && facts_.size <= kLargestStageInPairs ? 2 : 1,
                .dealt = std::move(values)};
}

Tiling Blocks::in_rectangles(Tiling tiling, std::int64_t along, std::int64_t across) const {
  // Scraps of cache lines cost more to store than to load, so a rectangle is wide (`transposed_prime`).
  constexpr std::int64_t kHeight = 16;
  tiling.team = 1;
  tiling.most_tasks_at_once = ir::kPack;
  const int area = target_.max_team * tiling.most_tasks_at_once;
  tiling.tile_width =
      static_cast<int>(std::min(area / power_from(std::min(across, kHeight)), power_from(along)));
  return tiling;
}

}  // namespace fuse::jit
