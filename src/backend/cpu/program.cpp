#include "backend/cpu/program.h"

#include "backend/cpu/parallel.h"
#include "backend/cpu/processor.h"
#include "backend/support.h"
#include "backend/trace.h"

namespace fuse::cpu {
namespace {

// Work is counted and not timed, so that a program compiles the same kernels in every run.

/// Interpreting this much takes about as long as finding a kernel on disk and loading it.
constexpr double kWarmWork = 1e7;
/// Interpreting this much takes a fair part of the time to compile, which another core may have to spare.
constexpr double kHotWork = 1e8;
/// Interpreting one instruction costs as much as this many lanes' arithmetic, however few lanes it has.
constexpr double kDispatchWork = 50;
/// The interpreter looks for compiled code after each slice of this much, which takes under a millisecond.
constexpr double kSliceWork = 1e6;
/// About 3 µs. Starting and joining n threads takes about the square root of n times as long, from 2 to 16.
constexpr double kPieceWork = 2e5;

std::int64_t pieces_for(const backend::Launch& launch) {
  if (!is_worth_sharing(launch.work)) return 1;
  const std::int64_t threads = thread_count();
  const double pieces = launch.work / kPieceWork;
  // Brief work gains more from keeping to each thread's cache than from being evened out.
  const std::int64_t most = kPiecesPerThread * threads;
  const std::int64_t chosen = std::min(pieces < static_cast<double>(most) ? threads : most, launch.tasks);
  trace(Channel::Kernel, "{} threads share {} pieces", threads, chosen);
  return chosen;
}

/// A store that goes through the cache first reads its line, which is a quarter of the time of `triad`.
bool outgrows_cache(std::uint64_t bytes) {
  static const std::uint64_t cache = cache_bytes();
  return cache > 0 && bytes > cache / 2;
}

}  // namespace

bool is_worth_sharing(double work) {
  const double pieces = work / kPieceWork;
  return pieces >= 1 && pieces * pieces >= thread_count();
}

JitPolicy jit_policy() {
  const std::string policy = setting("AF_CPU_JIT").value_or("hot");
  if (policy == "hot") return JitPolicy::WhenHot;
  if (policy == "never") return JitPolicy::Never;
  if (policy == "always") return JitPolicy::Always;
  fail(AF_ERR_ARG, "AF_CPU_JIT is '{}', but must be hot, never or always", policy);
}

TieredProgram::TieredProgram(const ir::Kernel& kernel, const backend::Toolchain& toolchain, JitPolicy policy)
    : kernel_(kernel),
      toolchain_(toolchain),
      interpreter_(kernel),
      stage_(policy == JitPolicy::WhenHot ? Stage::Cold : Stage::Settled) {
  if (policy == JitPolicy::Always) adopt(KernelSource(kernel, toolchain).build());
}

TieredProgram::~TieredProgram() {
  if (library_) library_->unload();
}

TieredProgram::Stage TieredProgram::adopt(const std::string& binary) {
  library_ = load_library(binary);
  compiled_ = library_->require<CompiledKernel>("fused");
  return Stage::Settled;
}

TieredProgram::Stage TieredProgram::stay_interpreted(const char* cause) {
  static std::atomic_flag is_said;
  if (!is_said.test_and_set())
    fmt::print(
        stderr,
        "ArrayFuse: the CPU's kernels run slower than they could, as {}. AF_CPU_JIT=never hides this note.\n",
        cause);
  return Stage::Settled;
}

TieredProgram::Stage TieredProgram::next_stage() {
  if (stage_ == Stage::Cold && work_done_ >= kWarmWork) {
    if (!compiler_version()) return Stage::Warm;
    const std::optional<std::string> binary = KernelSource(kernel_, toolchain_).find();
    return binary ? adopt(*binary) : Stage::Warm;
  }
  if (stage_ == Stage::Warm && work_done_ >= kHotWork) {
    if (!compiler_version())
      return stay_interpreted("there is no C++ compiler; install g++, or name one in AF_CPU_COMPILER");
    build_ = build_in_background(KernelSource(kernel_, toolchain_));
    return Stage::Compiling;
  }
  if (stage_ != Stage::Compiling) return stage_;
  switch (build_->status.load()) {
    case BackgroundBuild::Status::Pending: return Stage::Compiling;
    case BackgroundBuild::Status::Built: return adopt(std::exchange(build_, nullptr)->binary);
    case BackgroundBuild::Status::LeftToParent: return Stage::Warm;
    case BackgroundBuild::Status::Failed: break;
  }
  build_ = nullptr;
  return stay_interpreted("the C++ compiler failed; AF_TRACE=jit shows why");
}

CompiledKernel* TieredProgram::warm_up() {
  // A helper must not load a library: the thread that waits for it may hold the loader's lock, in a plugin's
  // constructor.
  if (is_helper_thread()) return compiled_;
  const std::unique_lock lock(warming_, std::try_to_lock);
  if (!lock) return compiled_;
  try {
    for (Stage next = next_stage(); next != stage_; next = next_stage()) stage_ = next;
  } catch (const af::exception& error) {
    trace(Channel::Jit, "a kernel stays interpreted: {}", error.message());
    stage_ = Stage::Settled;
  }
  return compiled_;
}

double TieredProgram::interpreters_work(const backend::Launch& launch) const {
  return launch.work + kDispatchWork * static_cast<double>(launch.tasks * std::ssize(kernel_.instructions));
}

CompiledKernel* TieredProgram::ready_for(const backend::Launch& launch) {
  if (CompiledKernel* const compiled = compiled_.load(std::memory_order_acquire)) return compiled;
  work_done_ += interpreters_work(launch);
  return warm_up();
}

void TieredProgram::run(CompiledKernel* compiled, const backend::Launch& launch, std::int64_t first,
                        std::int64_t last) {
  while (compiled == nullptr) {
    const double share = std::min(1.0, kSliceWork / (interpreters_work(launch) + 1));
    const std::int64_t end = first + 1 + static_cast<std::int64_t>(share * static_cast<double>(launch.tasks));
    interpreter_.run(launch.arguments.data(), first, std::min(end, last));
    if (end >= last) return;
    first = end;
    compiled = warm_up();
    if (compiled != nullptr) trace(Channel::Kernel, "going on with compiled code from task {}", first);
  }
  compiled(launch.arguments.data(), first, last, apply_maths, outgrows_cache(launch.bytes_stored));
}

void TieredProgram::launch(backend::Queue /*queue*/, const backend::Launch& launch) {
  CompiledKernel* const compiled = ready_for(launch);
  if (is_in_parallel()) return run(compiled, launch, 0, launch.tasks);
  trace(Channel::Kernel, "running {} tasks with {} arguments, {}", launch.tasks, launch.arguments.size(),
        compiled != nullptr ? "compiled" : "interpreted");
  parallel_for(launch.tasks, pieces_for(launch), [&](std::int64_t first, std::int64_t last) {
    run(compiled_.load(std::memory_order_acquire), launch, first, last);
  });
}

void PortableProgram::launch(backend::Queue /*queue*/, const backend::Launch& launch) {
  trace(Channel::Kernel, "running {} on {} items", kernel_.name, launch.tasks);
  parallel_for(launch.tasks, pieces_for(launch), [&](std::int64_t first, std::int64_t last) {
    kernel_.on_host(launch.arguments.data(), first, last);
  });
}

}  // namespace fuse::cpu
