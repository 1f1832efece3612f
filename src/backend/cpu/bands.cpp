// Each kernel of a chain stays a fixed lag behind the one before. Its input is then ready, and whatever it
// overwrites has been read for the last time. So a band narrows with each kernel, and the wedges that this
// leaves between the bands are filled in afterwards.
#include "backend/cpu/bands.h"

#include "backend/cpu/parallel.h"
#include "backend/cpu/program.h"
#include "backend/trace.h"

namespace fuse::cpu {
namespace {

using backend::Call;

/// What the rows in flight may take of a core's second-level cache (`heat`).
constexpr std::int64_t kCacheBytes = 768 << 10;
/// So many kernels go together even if that takes the last-level cache.
constexpr std::int64_t kFewKernels = 4;

/// Positions count units, which are the most rows that a task takes.
class Chain {
 public:
  /// The longest chain that `calls` start with, which may be empty.
  explicit Chain(std::span<const Call> calls) : rows_(calls.front().rows->count) {
    std::int64_t unit = 1, reach = 1, bytes = 1;
    for (const Call& call : calls) {
      if (rows_ == 0 || call.rows->count != rows_) break;
      unit = std::max<std::int64_t>(unit, call.rows->per_task);
      reach = std::max(reach, call.rows->reach);
      bytes = std::max(bytes, call.rows->bytes);
      const std::int64_t length = std::ssize(calls_) + 1,
                         lag = block_count(reach, unit) + (rows_ % unit != 0 ? 1 : 0);
      const bool is_cached = 2 * (length + 1) * lag * unit * bytes <= kCacheBytes || length <= kFewKernels;
      if (!is_cached || 2 * length * lag * thread_count() > rows_ / unit) break;
      calls_ = calls.first(length);
      unit_ = unit;
      lag_ = lag;
    }
  }

  std::size_t size() const { return calls_.size(); }

  void run() {
    const std::int64_t bands = thread_count(), units = block_count(rows_, unit_);
    trace(Channel::Kernel, "running {} kernels together, in {} bands", size(), bands);
    for (const Call& call : calls_) compiled_.push_back(program_of(call).ready_for(call.launch));
    const auto start = [&](std::int64_t band) { return units * band / bands; };
    for_each_block(bands, 1, [&](std::int64_t band, auto...) { run_band(start(band), start(band + 1)); });
    for_each_block(bands, 1, [&](std::int64_t band, auto...) {
      run_wedge(start(band), band == 0 ? units : start(band));
    });
  }

 private:
  static TieredProgram& program_of(const Call& call) { return *static_cast<TieredProgram*>(call.program); }

  void run_band(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t front = begin; front < end; ++front)
      for (std::int64_t kernel = 0; kernel < std::ssize(calls_) && front - 2 * kernel * lag_ >= begin;
           ++kernel)
        run_units(kernel, front - kernel * lag_, front - kernel * lag_ + 1);
  }

  /// Between the band that starts at `begin` and the one that ends at `end`.
  void run_wedge(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t kernel = 1; kernel < std::ssize(calls_); ++kernel) {
      run_units(kernel, end - kernel * lag_, end);
      run_units(kernel, begin, begin + kernel * lag_);
    }
  }

  void run_units(std::int64_t kernel, std::int64_t first, std::int64_t last) const {
    const Call& call = calls_[kernel];
    const auto task_at = [&](std::int64_t unit) {
      return call.rows->task_at(unit * unit_, call.launch.tasks);
    };
    // The next kernel reads these rows at once, so they should stay in the cache.
    const backend::Launch launch{call.launch.arguments, call.launch.tasks, call.launch.work};
    program_of(call).run(compiled_[kernel], launch, task_at(first), task_at(last));
  }

  std::span<const Call> calls_;
  std::vector<CompiledKernel*> compiled_;
  std::int64_t rows_, unit_ = 1, lag_ = 1;
};

}  // namespace

void Bands::launch(backend::Queue queue, std::span<const Call> calls) {
  while (!calls.empty()) {
    Chain chain(calls);
    if (chain.size() > 1)
      chain.run();
    else
      calls.front().program->launch(queue, calls.front().launch);
    calls = calls.subspan(std::max<std::size_t>(chain.size(), 1));
  }
}

}  // namespace fuse::cpu
