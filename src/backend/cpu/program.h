#pragma once

#include <atomic>
#include <mutex>

#include "backend/cpu/background_build.h"
#include "backend/cpu/compiler.h"
#include "backend/cpu/interpreter.h"

namespace fuse::cpu {

/// When kernels are compiled, as `AF_CPU_JIT` says.
enum class JitPolicy : std::uint8_t { Never, WhenHot, Always };

JitPolicy jit_policy();

/// Whether that much `Launch::work` repays waking the other threads.
bool is_worth_sharing(double work);

/// Interprets a kernel until it has done enough work to be worth compiling, and then on until the compiler
/// has finished in the background. The tiers give the same bits, so a missing or broken compiler costs only
/// speed.
class TieredProgram final : public backend::Program {
 public:
  TieredProgram(const ir::Kernel& kernel, const backend::Toolchain& toolchain, JitPolicy policy);
  ~TieredProgram() override;

  /// In the body of a `parallel_for`, it runs on the calling thread, traces nothing, and costs little more
  /// than the kernel.
  void launch(backend::Queue queue, const backend::Launch& launch) override;

 private:
  enum class Stage : std::uint8_t {
    Cold,       ///< It has not been sought in the disk cache.
    Warm,       ///< It was not there.
    Compiling,  ///< `build_` is under way.
    Settled,    ///< It is compiled, or never will be.
  };

  /// Counts the launch's work, and gives null unless the kernel is compiled.
  CompiledKernel* ready_for(const backend::Launch& launch);
  void run(CompiledKernel* compiled, const backend::Launch& launch, std::int64_t first, std::int64_t last);
  double interpreters_work(const backend::Launch& launch) const;
  /// Goes through the stages that are due. Null unless the kernel is compiled.
  CompiledKernel* warm_up();
  /// For a hot kernel. Tells the user of the first.
  static Stage stay_interpreted(const char* cause);
  Stage next_stage();
  Stage adopt(const std::string& binary);

  const ir::Kernel& kernel_;
  const backend::Toolchain& toolchain_;
  Interpreter interpreter_;
  std::atomic<CompiledKernel*> compiled_ = nullptr;
  std::atomic<double> work_done_ = 0;

  std::mutex warming_;  ///< Guards the rest.
  Stage stage_;
  std::shared_ptr<const BackgroundBuild> build_;
  std::optional<Library> library_;
};

/// Portable kernels are built with the library, and need only threads.
class PortableProgram final : public backend::Program {
 public:
  explicit PortableProgram(const backend::PortableKernel& kernel) : kernel_(kernel) {}

  void launch(backend::Queue queue, const backend::Launch& launch) override;

 private:
  const backend::PortableKernel& kernel_;
};

}  // namespace fuse::cpu
