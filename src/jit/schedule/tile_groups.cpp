#include "jit/schedule/tile_groups.h"

#include <algorithm>
#include <bit>

#include "jit/schedule/reach.h"
#include "jit/schedule/tiling.h"

namespace fuse::jit {
namespace {

/// A whole value has at least this many times the rows of a ring, or without a cache, of all rings together.
constexpr std::int64_t kLeastSaving = 4;
/// Fewer slabs could not be shared out evenly.
constexpr std::int64_t kFewestSlabs = 64;
/// Workers each compute the halo between their shares, so it is at most this fraction of all slabs.
constexpr std::int64_t kSlabsPerHalo = 32;
/// So many stages go together even if their tiles need the outer cache.
constexpr int kFewStages = 4;
/// Tiles may be smaller by this factor if that lets the cache hold another stage.
constexpr std::int64_t kMostShrinking = 4;
/// Stages whose numbers of rows differ by more than this fraction would not share the work out evenly.
constexpr std::int64_t kRowsPerMissingRow = 16;

/// A stage that could be in a group.
struct Candidate {
  Shape rows;
  Tiling tiling;
  std::map<int, std::optional<Reach>> loads;
};

/// A group before the size of its tiles is chosen.
struct Sketch {
  TileGroup group;
  std::int64_t lag = 0;  ///< The most slabs between the newest and the oldest in use of any value.
  std::set<int> values;  ///< All that its stages read or write by rows.
  std::set<int> passed;  ///< Those that one of its stages makes and another reads.
};

/// How many slabs lie between a position and the farthest one that it reads.
std::int64_t distance_of(const Reach& reach, const TileGroup& group) {
  const Shape slabs = group.slabs();
  const PerAxis strides = slabs.dense_strides();
  const bool has_short_slab =
      std::ranges::any_of(group.own_rows, [&](const Shape& own) { return own[1] % group.slab_rows != 0; });
  std::int64_t total = 0;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    std::int64_t farthest = std::max(-reach.low[axis], reach.high[axis]);
    // The last task of a short slab starts in the one before.
    if (axis == 1) farthest = (farthest + group.slab_rows - 1) / group.slab_rows + (has_short_slab ? 1 : 0);
    if (reach.wraps[axis] && axis != slabs.rank() - 1) farthest = slabs[axis] - 1;
    total += farthest * strides[axis];
  }
  return total;
}

bool are_nearly_equal(const Shape& a, const Shape& b) {
  const int last = a.rank() - 1;
  return a.with(last, 1) == b.with(last, 1) && kRowsPerMissingRow * std::abs(a[last] - b[last]) <= a[last];
}

class Grouper {
 public:
  Grouper(Schedule& schedule, std::span<const StageFacts> facts, const backend::Target& target)
      : schedule_(schedule), graph_(schedule.graph), facts_(facts), target_(target) {}

  void run() {
    const int count = static_cast<int>(schedule_.stages.size());
    for (int number = 0; number < count; ++number)
      if (std::optional<Candidate> found = candidate(number)) candidates_.emplace(number, *std::move(found));
    if (candidates_.size() < 2) return;
    for (int number = 0; number < count; ++number)
      for (const auto& [index, reach] : loads_of(schedule_, number, Shape())) last_reader_[index] = number;
    for (int first = 0; first < count;) {
      int end = first + 1;
      while (end < count && continues(first, end)) ++end;
      first = target_.inner_cache_bytes > 0 ? group_for_cache(first, end) : group_for_memory(first, end);
    }
  }

 private:
  std::optional<Candidate> candidate(int number) const {
    const Stage& stage = schedule_.stages[number];
    const Vertex& output = graph_[stage.outputs.front()];
    if (schedule_.is_call(stage) || stage.product || overwrites_input(output.operation) ||
        output.is_chunked() || schedule_.writes_in_passing(stage))
      return std::nullopt;
    const int axis = stage.row_axis.value_or(stage.shape.first_axis());
    const Shape rows = axis == Stage::kNoAxis ? stage.shape : stage.shape.with(axis, 1);
    if (rows.elements() < kFewestSlabs ||
        stage.work < static_cast<double>(kLeastSaving * target_.least_tile_elements))
      return std::nullopt;
    const std::optional<Tiling> tiling = tiling_by_rows(schedule_, number, facts_[number], target_);
    if (!tiling) return std::nullopt;
    return Candidate{rows, *tiling, loads_of(schedule_, number, rows)};
  }

  /// Whether stage `number` has nearly the rows of those from `first` on, and reads only nearby rows of their
  /// results. Halos can go round the ends only if those are the same for all.
  bool continues(int first, int number) const {
    if (!candidates_.contains(first) || !candidates_.contains(number)) return false;
    const Shape& rows = candidates_.at(first).rows;
    if (!are_nearly_equal(rows, candidates_.at(number).rows)) return false;
    bool is_even = true, wraps = false;
    for (int member = first + 1; member <= number; ++member) {
      is_even &= candidates_.at(member).rows == rows;
      for (const auto& [index, reach] : candidates_.at(member).loads) {
        if (schedule_.placements[index].stage < first) continue;
        if (!reach) return false;
        wraps |= reach->wraps[rows.rank() - 1];
      }
    }
    return is_even || !wraps;
  }

  Sketch sketch(int first, int end) const {
    Sketch result;
    TileGroup& group = result.group;
    group.first_stage = first;
    group.halos.resize(end - first);
    for (int number = first; number < end; ++number) {
      group.own_rows.push_back(candidates_.at(number).rows);
      group.slab_rows = std::max(group.slab_rows, candidates_.at(number).tiling.rows);
    }
    group.rows = std::ranges::max(group.own_rows, {}, &Shape::elements);
    struct Read {
      int maker, reader;
      std::int64_t distance;
    };
    std::vector<Read> reads;
    for (int number = end - 1; number >= first; --number) {
      for (const int index : schedule_.stages[number].outputs) result.values.insert(index);
      for (const auto& [index, reach] : candidates_.at(number).loads) {
        // It is then made before the group.
        if (!reach) continue;
        result.values.insert(index);
        const int maker = schedule_.placements[index].stage - first;
        if (maker < 0) continue;
        const Read& read = reads.emplace_back(Read{maker, number - first, distance_of(*reach, group)});
        group.halos[maker] = std::max(group.halos[maker], group.halos[read.reader] + read.distance);
        group.wraps |= reach->wraps[group.rows.rank() - 1];
        result.passed.insert(index);
      }
    }
    for (const auto& [maker, reader, distance] : reads)
      result.lag = std::max(result.lag, group.halos[maker] - group.halos[reader] + distance);
    return result;
  }

  /// Whether nothing needs the value once the stages before `end` have run.
  bool ends_before(int index, int end) const {
    const bool is_spare =
        graph_[index].as<Stored>() != nullptr ? graph_.is_spare(index) : !graph_[index].wanted;
    return is_spare && last_reader_.at(index) < end;
  }

  std::int64_t bytes_of(int index) const {
    return graph_[index].shape.elements() * size_of(graph_[index].type);
  }

  std::int64_t longest_row(const Sketch& sketch) const {
    std::int64_t longest = 1;
    for (const int index : sketch.values)
      longest = std::max(longest, graph_[index].shape.elements() / sketch.group.rows.elements());
    return longest;
  }

  static void set_ring(Sketch& sketch, std::uint64_t rows) {
    sketch.group.ring_rows = static_cast<std::int64_t>(rows);
    sketch.group.tile_slabs = sketch.group.ring_rows / sketch.group.slab_rows - sketch.lag;
  }

  /// Takes as many of the stages in [first, end) as the cache can hold the smallest worthwhile tiles of, and
  /// returns the first that is left.
  int group_for_cache(int first, int end) {
    std::optional<Sketch> best;
    for (int last = first + 2; last <= end; ++last) {
      Sketch next = sketch(first, last);
      const TileGroup& group = next.group;
      const std::int64_t slabs = group.slabs().elements(), rows = group.rows.elements();
      const std::int64_t cache =
          last - first > kFewStages ? target_.inner_cache_bytes : target_.outer_cache_bytes;
      std::int64_t row_bytes = 0;
      for (const int index : next.values) row_bytes += bytes_of(index) / rows;
      for (std::int64_t shrinking = 1; shrinking <= kMostShrinking; shrinking *= 2) {
        const std::int64_t tile =
            (target_.least_tile_elements / shrinking - 1) / (longest_row(next) * group.slab_rows) + 1;
        set_ring(next, std::bit_ceil<std::uint64_t>((tile + next.lag) * group.slab_rows));
        if (row_bytes * group.ring_rows <= cache) break;
      }
      if (row_bytes * group.ring_rows > cache || rows < kLeastSaving * group.ring_rows ||
          slabs < std::max(kFewestSlabs, kSlabsPerHalo * std::ranges::max(group.halos)))
        break;
      if (next.passed.size() > (best ? best->passed.size() : 0)) best = std::move(next);
    }
    return best ? adopt(*std::move(best)) : first + 1;
  }

  /// With no cache to stay in, tiles only cost time. So they are as large as may be, and must lower the peak
  /// of the whole chain.
  int group_for_memory(int first, int end) {
    if (end - first < 2) return end;
    Sketch whole = sketch(first, end);
    const TileGroup& group = whole.group;
    const auto in_ring = [&](int index) { return whole.passed.contains(index) && ends_before(index, end); };
    const std::int64_t rings = std::ranges::count_if(whole.passed, in_ring), rows = group.rows.elements();
    if (rings == 0) return end;
    set_ring(whole, std::bit_floor<std::uint64_t>(rows / (kLeastSaving * rings)));
    std::int64_t in_tiles = 0, untiled = 0, untiled_peak = 0;
    for (int number = first; number < end; ++number) {
      if (schedule_.stages[number].shape.elements() / rows * group.ring_rows < target_.least_tile_elements)
        return end;
      for (const int index : schedule_.stages[number].outputs) {
        in_tiles += in_ring(index) ? bytes_of(index) / rows * group.ring_rows : bytes_of(index);
        untiled_peak = std::max(untiled_peak, untiled += bytes_of(index));
      }
      for (const auto& [index, reach] : candidates_.at(number).loads)
        if (ends_before(index, number + 1)) untiled -= bytes_of(index);
    }
    const bool pays = untiled_peak - in_tiles >=
                          std::max(untiled_peak / kLeastSaving, kLeastSaving * target_.least_tile_elements) &&
                      group.tile_slabs > 2 * std::max(whole.lag, std::ranges::max(group.halos));
    return pays ? adopt(std::move(whole)) : end;
  }

  /// Returns the stage that follows the group.
  int adopt(Sketch sketch) {
    TileGroup& group = sketch.group;
    const int end = group.first_stage + static_cast<int>(group.halos.size());
    for (const int index : sketch.passed) {
      Placement& placement = schedule_.placements[index];
      placement.in_ring = ends_before(index, end);
      group.rewrites_halo |= !placement.in_ring && group.halos[placement.stage - group.first_stage] > 0;
    }
    for (int number = group.first_stage; number < end; ++number) {
      Stage& stage = schedule_.stages[number];
      stage.tile_group = static_cast<int>(schedule_.tile_groups.size());
      stage.tiling = candidates_.at(number).tiling;
      // The first and last stages of a long chain can then use the kernel of those between.
      const bool masks_all = group.halos.size() > 2 && !stage.row_axis;
      const auto note = [&](int index) {
        if (schedule_.placements[index].in_ring || (masks_all && has_even_rows(graph_[index], group.rows)))
          stage.masked.push_back(index);
      };
      std::ranges::for_each(stage.outputs, note);
      for (const auto& [index, reach] : candidates_.at(number).loads)
        if (reach) note(index);
    }
    schedule_.tile_groups.push_back(std::move(group));
    return end;
  }

  /// Whether the vertex has just these rows, one stride apart in memory.
  static bool has_even_rows(const Vertex& vertex, const Shape& rows) {
    const PerAxis numbers = rows.dense_strides();
    for (int axis = 0; axis < kMaxRank; ++axis)
      if (rows[axis] > 1 && (vertex.shape[axis] != rows[axis] ||
                             vertex.strides[axis] != numbers[axis] * vertex.strides[rows.first_axis()]))
        return false;
    return true;
  }

  Schedule& schedule_;
  const Graph& graph_;
  std::span<const StageFacts> facts_;
  const backend::Target& target_;
  std::map<int, Candidate> candidates_;  ///< By their stages.
  std::map<int, int> last_reader_;
};

}  // namespace

bool fills_cached_tiles(const Shape& shape, const Shape& rows, const backend::Target& target) {
  // A ring's rows are rounded up to a power of two.
  return target.inner_cache_bytes > 0 && rows.elements() >= kFewestSlabs &&
         shape.elements() >= 4 * kLeastSaving * target.least_tile_elements;
}

void choose_tile_groups(Schedule& schedule, std::span<const StageFacts> facts,
                        const backend::Target& target) {
  Grouper(schedule, facts, target).run();
}

}  // namespace fuse::jit
