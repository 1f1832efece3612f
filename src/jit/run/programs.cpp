#include "jit/run/programs.h"

#include <chrono>
#include <fstream>
#include <map>

#include "backend/support.h"
#include "backend/trace.h"
#include "jit/emit/cpu_source.h"
#include "jit/emit/gpu_source.h"
#include "jit/run/disk_cache.h"
#include "jit/run/stats.h"
#include "runtime/device.h"

namespace fuse::jit {
namespace {

/// In the map, it points into its own program.
struct KernelOn {
  const Device* device;
  const ir::Kernel* kernel;

  bool operator<(const KernelOn& other) const {
    return device != other.device ? std::less()(device, other.device) : *kernel < *other.kernel;
  }
};

struct KnownKernels {
  std::map<KernelOn, std::shared_ptr<Program>> programs;
  std::size_t instructions = 0;
  std::map<ir::Kernel, OffsetVariants> families;
};

/// `AF_JIT_KERNEL_TRACE` asks for each kernel's source, on `stdout`, on `stderr` or in a folder.
void trace_source(const backend::Recipe& recipe) {
  const std::optional<std::string> destination = setting("AF_JIT_KERNEL_TRACE");
  if (!destination) return;
  if (*destination == "stdout" || *destination == "stderr")
    return fmt::print(*destination == "stdout" ? stdout : stderr, "{}\n", recipe.source);
  if (!(std::ofstream(fmt::format("{}/{}.txt", *destination, entry_name(recipe))) << recipe.source))
    fail(AF_ERR_ARG,
         "AF_JIT_KERNEL_TRACE is '{}', but must be stdout, stderr or a folder that can be written to",
         *destination);
}

using Clock = std::chrono::steady_clock;

/// A kernel goes by the name of its entry in the cache.
void trace_origin(const backend::Recipe& recipe, std::string_view origin, Clock::time_point start) {
  if (!is_traced(Channel::Jit)) return;
  trace(Channel::Jit, "kernel {}/{} was {} in {:.1f} ms", recipe.architecture, entry_name(recipe), origin,
        std::chrono::duration<double, std::milli>(Clock::now() - start).count());
}

class CachingToolchain final : public backend::Toolchain {
 public:
  std::string gpu_source(const ir::Kernel& kernel, const backend::Dialect& dialect) const override {
    return jit::gpu_source(kernel, dialect);
  }

  std::string gpu_source(const backend::PortableKernel& kernel,
                         const backend::Dialect& dialect) const override {
    return jit::gpu_source(kernel, dialect);
  }

  std::string cpu_source(const ir::Kernel& kernel, const backend::Core& core) const override {
    return jit::cpu_source(kernel, core);
  }

  std::optional<std::string> find(const backend::Recipe& recipe) const override {
    const Clock::time_point start = Clock::now();
    std::optional<std::string> binary = read_cached(recipe);
    if (binary) {
      ++stats.disk_hits;
      trace_origin(recipe, "loaded from the disk cache", start);
      trace_source(recipe);
    }
    return binary;
  }

  std::string build(const backend::Recipe& recipe,
                    const std::function<std::string()>& compile) const override {
    if (std::optional<std::string> binary = find(recipe)) return *std::move(binary);
    trace_source(recipe);
    const Clock::time_point start = Clock::now();
    std::string binary = compile();
    ++stats.compiles;
    trace_origin(recipe, "compiled from source", start);
    write_cached(recipe, binary);
    return binary;
  }
};

}  // namespace

const backend::Toolchain& toolchain() { return immortal<CachingToolchain>(); }

OffsetVariants offset_variants_of(ir::Kernel family) {
  OffsetVariants& variants = immortal<KnownKernels>().families[std::move(family)];
  if (!variants) variants = std::make_shared<int>(0);
  return variants;
}

std::shared_ptr<Program> Program::of(Device& device, const ir::Kernel& kernel, OffsetVariants variants) {
  auto& known = immortal<KnownKernels>();
  if (const auto found = known.programs.find({&device, &kernel}); found != known.programs.end())
    return found->second;
  auto program = std::make_shared<Program>(device, kernel, std::move(variants));
  known.programs.emplace(KernelOn{&device, &program->kernel_}, program);
  known.instructions += kernel.instructions.size();
  return program;
}

bool Program::exists(const Device& device, const ir::Kernel& kernel) {
  return immortal<KnownKernels>().programs.contains({&device, &kernel});
}

Program::Totals Program::totals() {
  const auto& known = immortal<KnownKernels>();
  return {known.programs.size(), known.instructions};
}

std::vector<std::shared_ptr<Program>> Program::take_unused() {
  auto& known = immortal<KnownKernels>();
  std::vector<std::shared_ptr<Program>> unused;
  for (const auto& [key, program] : known.programs)
    if (program.use_count() == 1) unused.push_back(program);
  for (const std::shared_ptr<Program>& program : unused) {
    known.programs.erase({&program->device_, &program->kernel_});
    known.instructions -= program->kernel_.instructions.size();
    program->variants_.reset();
  }
  std::erase_if(known.families, [](const auto& family) { return family.second.use_count() <= 1; });
  return unused;
}

backend::Program& Program::prepared() {
  if (!ready_.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(preparing_);
    if (!prepared_) prepared_ = device_.driver->prepare(kernel_, toolchain());
    ready_.store(true, std::memory_order_release);
  }
  return *prepared_;
}

void Program::try_to_prepare() noexcept try { prepared(); } catch (const std::exception& error) {
  trace(Channel::Jit, "a kernel will be compiled again, after this error: {}", error.what());
}

}  // namespace fuse::jit
