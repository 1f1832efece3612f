#include "jit/run/tiles.h"

#include <algorithm>
#include <map>

#include "runtime/buffer.h"
#include "runtime/device.h"

namespace fuse::jit {
namespace {

/// Several shares for each worker even out a core that is busy with something else.
constexpr std::int64_t kSharesPerWorker = 8;
/// Further shares are not made if their halos would be more than this fraction of them.
constexpr std::int64_t kShareInHalos = 32;
/// Suits any load.
constexpr std::uint64_t kRingAlignment = 256;
/// Where tiles stay in a cache, this keeps the rows of different rings from falling on the same sets of it.
constexpr std::uint64_t kRingGap = 5 * kRingAlignment;

/// Where each ring lies within a worker's memory, by its slot.
struct RingLayout {
  RingLayout(std::span<const Plan::Step> steps, const backend::Target& target) {
    const std::uint64_t gap = target.inner_cache_bytes > 0 ? kRingGap : 0;
    for (const Plan::Step& step : steps)
      for (const Plan::Output& ring : step.rings) {
        offsets[Snapshot::slot_of(ring.buffer)] = stride;
        bytes = stride + ring.bytes;
        stride = (bytes + kRingAlignment - 1) / kRingAlignment * kRingAlignment + gap;
      }
  }

  std::map<int, std::uint64_t> offsets;
  std::uint64_t bytes = 0;
  std::uint64_t stride = 0;  ///< From one worker's memory to the next's.
};

/// Goes down shares of the slabs, with rings of its own.
class Worker {
 public:
  Worker(const TileGroup& group, std::span<const Plan::Step> steps, std::span<const backend::Launch> launches,
         backend::Queue queue)
      : group_(group), queue_(queue), slabs_(group.slabs().elements()), slabs_across_(group.slabs()[1]) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const int task_rows = steps[i].task_rows;
      const Shape& rows = group.own_rows[i];
      const std::int64_t across = (rows[1] + task_rows - 1) / task_rows;
      const std::int64_t along = launches[i].tasks / rows.with(1, across).elements();
      kernels_.push_back({&steps[i].program->prepared(),
                          {launches[i].arguments.begin(), launches[i].arguments.end()},
                          &launches[i],
                          along * (group.slab_rows / task_rows),
                          along * across});
    }
  }

  void bind_rings(std::span<const Plan::Step> steps, const RingLayout& layout, backend::Address memory) {
    for (std::size_t i = 0; i < steps.size(); ++i)
      for (std::size_t argument = 0; argument < steps[i].bindings.size(); ++argument)
        if (const auto ring = layout.offsets.find(steps[i].bindings[argument].slot);
            ring != layout.offsets.end())
          kernels_[i].arguments[argument] = memory + ring->second;
  }

  /// At each turn, every stage does one more tile, and stays ahead of the last by its halo.
  void run_share(std::int64_t begin, std::int64_t end) {
    // The rows of a share and its halos then have consecutive places in a ring, also where they wrap.
    if (group_.wraps)
      for (Kernel& kernel : kernels_)
        kernel.arguments[kSeamArgument] = row_at(((begin + end + slabs_) / 2) % slabs_);
    const std::int64_t lead = std::ranges::max(group_.halos);
    for (std::int64_t front = begin - (begin > 0 || group_.wraps ? 2 : 1) * lead; front < end;
         front += group_.tile_slabs)
      for (std::size_t i = 0; i < kernels_.size(); ++i) {
        const std::int64_t halo = group_.halos[i];
        const std::int64_t first = std::max(front + halo, begin - halo),
                           last = std::min(front + group_.tile_slabs, end) + halo;
        if (group_.wraps) launch(kernels_[i], first + slabs_, last + slabs_);
        launch(kernels_[i], first, last);
        if (group_.wraps) launch(kernels_[i], first - slabs_, last - slabs_);
      }
  }

  std::uint64_t launches() const { return launches_; }

 private:
  struct Kernel {
    backend::Program* program;
    std::vector<std::uint64_t> arguments;
    const backend::Launch* whole;
    std::int64_t tasks_per_slab, tasks_across;  ///< The second is for all of axis 1.
  };

  std::int64_t row_at(std::int64_t slab) const {
    return slab / slabs_across_ * group_.rows[1] + slab % slabs_across_ * group_.slab_rows;
  }

  /// Runs those of the slabs in [first, last) that exist.
  void launch(Kernel& kernel, std::int64_t first, std::int64_t last) {
    const auto task_at = [&](std::int64_t slab) {
      slab = std::clamp<std::int64_t>(slab, 0, slabs_);
      return std::min(
          slab / slabs_across_ * kernel.tasks_across + slab % slabs_across_ * kernel.tasks_per_slab,
          kernel.whole->tasks);
    };
    const std::int64_t start = task_at(first), tasks = task_at(last) - start;
    if (tasks <= 0) return;
    kernel.arguments.front() = tasks;
    kernel.arguments[kFirstTaskArgument] = start;
    const double share = static_cast<double>(tasks) / static_cast<double>(kernel.whole->tasks);
    kernel.program->launch(queue_,
                           {kernel.arguments, tasks, kernel.whole->work * share, kernel.whole->bytes_stored});
    ++launches_;
  }

  const TileGroup& group_;
  backend::Queue queue_;
  std::int64_t slabs_, slabs_across_;  ///< In all, and along axis 1.
  std::vector<Kernel> kernels_;
  std::uint64_t launches_ = 0;
};

}  // namespace

std::uint64_t run_in_tiles(Device& device, backend::Queue queue, const TileGroup& group,
                           std::span<const Plan::Step> steps, std::span<const backend::Launch> launches) {
  double work = 0;
  for (const backend::Launch& launch : launches) work += launch.work;
  const std::int64_t slabs = group.slabs().elements(),
                     halo = std::max<std::int64_t>(std::ranges::max(group.halos), 1);
  const std::int64_t workers = std::min<std::int64_t>(device.driver->workers_for(work), slabs / (4 * halo));
  // Neighbouring shares take turns if both write the rows between them.
  const std::int64_t rounds = group.rewrites_halo && workers > 1 ? 2 : 1;
  const std::int64_t each_round =
      workers == 1 ? (group.wraps ? 2 : 1)
                   : workers * std::clamp<std::int64_t>(slabs / (kShareInHalos * halo * workers * rounds), 1,
                                                        kSharesPerWorker);
  const RingLayout layout(steps, device.target);
  const std::optional<Buffer> rings =
      layout.bytes > 0
          ? std::make_optional<Buffer>(device, layout.stride * (workers - 1) + layout.bytes, Holder::Scratch)
          : std::nullopt;
  std::atomic<std::uint64_t> launched = 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    std::atomic<std::int64_t> taken = workers;
    device.driver->run_workers(static_cast<int>(workers), [&](int number) {
      Worker worker(group, steps, launches, queue);
      if (rings) worker.bind_rings(steps, layout, rings->address() + number * layout.stride);
      for (std::int64_t next = number; next < each_round; next = taken++) {
        const std::int64_t share = next * rounds + round, shares = each_round * rounds;
        worker.run_share(slabs * share / shares, slabs * (share + 1) / shares);
      }
      launched += worker.launches();
    });
  }
  // Threads of the host meet once in each round.
  return device.target.has_teams() ? launched.load() : rounds;
}

}  // namespace fuse::jit
