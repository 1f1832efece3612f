#include "backend/opencl/device.h"

#include <algorithm>
#include <tuple>

#include "backend/opencl/compiler.h"
#include "backend/opencl/dialect.h"
#include "backend/opencl/lifetime.h"
#include "backend/opencl/memory.h"
#include "backend/opencl/user_program.h"
#include "backend/support.h"
#include "backend/trace.h"
#include "backend/vendor_library.h"

namespace fuse::opencl {
namespace {

/// A buffer is passed as a `cl_mem` and an offset.
constexpr int kAddressBytes = 16;
/// A block's shuffles take 8 bytes of local memory for each thread. This leaves as much again for its warps'
/// totals.
constexpr std::size_t kLocalBytesPerThread = 16;

cl_command_queue queue_of(backend::Queue queue) {
  refuse_in_child();
  return static_cast<cl_command_queue>(queue);
}

/// OpenCL makes a new event for each mark.
Owned<cl_event>& event_of(backend::Event event) {
  refuse_in_child();
  return *static_cast<Owned<cl_event>*>(event);
}

int block_size(cl_device_id device) {
  const auto local_bytes = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  // Only an embedded device may lack the room for a tile, which a block of one warp never uses.
  const std::size_t largest = local_bytes >= ir::kLargestGpuTile ? ir::kGpuBlock : ir::kGpuWarp;
  const std::size_t most = std::min({largest, property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                     local_bytes / kLocalBytesPerThread});
  return static_cast<int>(std::bit_floor(most));
}

class OpenclProgram final : public backend::Program {
 public:
  OpenclProgram(Owned<cl_kernel> kernel, std::span<const ir::Argument> arguments, int tasks_per_block,
                int block, Memory& memory, bool compiles_at_launch)
      : kernel_(std::move(kernel)),
        arguments_(arguments),
        tasks_per_block_(tasks_per_block),
        block_(block),
        memory_(memory),
        is_compiled_{!compiles_at_launch, !compiles_at_launch} {}

  /// The driver keeps a kernel for as long as a queued launch needs it. Releasing one may call its compiler.
  ~OpenclProgram() override {
    try {
      refuse_in_child();
      const backend::ExitGate::Pass pass(compiler_gate());
      kernel_.reset();
    } catch (const af::exception&) {
      // The driver may not be called any more, so the kernel is left to end with the process.
      std::ignore = kernel_.release();
    }
  }

  void launch(backend::Queue queue, const backend::Launch& launch) override {
    const std::size_t blocks = (launch.tasks + tasks_per_block_ - 1) / tasks_per_block_,
                      threads = blocks * block_;
    trace(Channel::Kernel, "launching {} work-groups of {} items, for {} tasks with {} arguments", blocks,
          block_, launch.tasks, launch.arguments.size());
    auto* const line = queue_of(queue);
    const std::scoped_lock lock(launching_);
    bool& is_compiled = is_compiled_[threads < kSmallGrid ? 0 : 1];
    std::optional<backend::ExitGate::Pass> compiling;
    if (!is_compiled) {
      compiling.emplace(compiler_gate());
      compiler_gate().expect_globals();
      is_compiled = true;
    }
    cl_uint place = 0;
    const auto pass = [&](std::size_t bytes, const void* value) {
      check(clSetKernelArg(kernel_.get(), place++, bytes, value), "passing a kernel's argument");
    };
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (arguments_[i].kind == ir::Argument::Kind::Number) {
        pass(arguments_[i].bytes, &launch.arguments[i]);
        continue;
      }
      const auto [memory, bytes] = memory_.locate(launch.arguments[i]);
      const cl_ulong offset = bytes / arguments_[i].bytes;
      pass(sizeof(cl_mem), static_cast<const void*>(&memory));
      pass(sizeof offset, &offset);
    }
    check(clEnqueueNDRangeKernel(line, kernel_.get(), 1, nullptr, &threads, &block_, 0, nullptr, nullptr),
          "launching a kernel");
    if (compiling) await_at_thread_end(line);
  }

 private:
  /// PoCL compiles a kernel once for grids below this size, and once for the rest.
  static constexpr std::size_t kSmallGrid = 65535;

  Owned<cl_kernel> kernel_;
  std::span<const ir::Argument> arguments_;
  std::size_t tasks_per_block_, block_;
  Memory& memory_;
  std::array<bool, 2> is_compiled_;
  std::mutex launching_;  ///< A `cl_kernel` holds its arguments.
};

class OpenclDevice final : public backend::Device {
 public:
  OpenclDevice(cl_device_id device, cl_context context, cl_command_queue queue, bool compiles_at_launch)
      : compiles_at_launch_(compiles_at_launch),
        device_(device),
        context_(context),
        queue_(queue),
        memory_(context, queue_of(create_queue()), property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
        compiler_(context, device),
        spellings_(fmt::format("{}{}", has_double(device) ? kDoubleSpellings : "", kSpellings)),
        dialect_{spellings_, block_size(device)} {
    if (compiles_at_launch_) drain_at_exit(queue_);
  }

  backend::Target target() const override {
    backend::Target target = backend::Target::gpu(dialect_.block);
    target.argument_bytes = static_cast<int>(property<std::size_t>(device_, CL_DEVICE_MAX_PARAMETER_SIZE));
    target.address_bytes = kAddressBytes;
    return target;
  }

  backend::Queue default_queue() override { return queue_; }

  backend::Queue create_queue() override {
    refuse_in_child();
    auto* const queue = create("creating a queue", clCreateCommandQueue, context_, device_, 0);
    if (compiles_at_launch_) drain_at_exit(queue);
    return queue;
  }

  void check_queue(backend::Queue queue) override {
    opencl::check_queue("Stream", queue_of(queue), context_, device_);
  }

  void make_current() override {}

  backend::Address allocate(std::uint64_t bytes) override { return memory_.allocate(bytes); }

  void release(backend::Address address) override {
    // Until its last kernel has run, the driver would keep the memory that the pool now counts on.
    synchronize(queue_);
    memory_.release(address);
  }

  backend::Place locate(backend::Address address) override { return memory_.locate(address); }
  backend::Address address_of(void* memory, std::uint64_t bytes) override {
    return memory_.address_of(static_cast<cl_mem>(memory), bytes);
  }
  backend::Address allocate_pinned(std::uint64_t bytes) override { return memory_.allocate_pinned(bytes); }
  void release_pinned(backend::Address address) override { memory_.release_pinned(address); }

  void upload(backend::Queue queue, backend::Address to, const void* from, std::uint64_t bytes) override {
    const auto [memory, offset] = locate(to);
    check(clEnqueueWriteBuffer(queue_of(queue), static_cast<cl_mem>(memory), CL_FALSE, offset, bytes, from, 0,
                               nullptr, nullptr),
          "copying to the device");
    check(clFlush(queue_of(queue)), "copying to the device");
  }

  void download(backend::Queue queue, void* to, backend::Address from, std::uint64_t bytes) override {
    const auto [memory, offset] = locate(from);
    check(clEnqueueReadBuffer(queue_of(queue), static_cast<cl_mem>(memory), CL_FALSE, offset, bytes, to, 0,
                              nullptr, nullptr),
          "copying from the device");
    check(clFlush(queue_of(queue)), "copying from the device");
  }

  void synchronize(backend::Queue queue) override {
    check(clFinish(queue_of(queue)), "waiting for the device");
  }

  backend::Event create_event() override { return new Owned<cl_event>(nullptr, clReleaseEvent); }
  void destroy_event(backend::Event event) noexcept override {
    if (!backend::ForkCheck::is_in_child()) delete static_cast<Owned<cl_event>*>(event);
  }

  void mark(backend::Queue queue, backend::Event event) override {
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_of(queue), 0, nullptr, &marker), "marking an event");
    event_of(event).reset(marker);
    // Another queue may wait for it only once it has been sent to the device.
    check(clFlush(queue_of(queue)), "marking an event");
  }

  void enqueue_wait(backend::Queue queue, backend::Event event) override {
    cl_event marker = event_of(event).get();
    if (marker == nullptr) return;
    if (query<cl_context>(clGetEventInfo, marker, CL_EVENT_CONTEXT) != context_) return wait(event);
    check(clEnqueueBarrierWithWaitList(queue_of(queue), 1, &marker, nullptr), "waiting for an event");
  }

  void wait(backend::Event event) override {
    if (cl_event marker = event_of(event).get()) check(clWaitForEvents(1, &marker), "waiting for an event");
  }

  bool is_reached(backend::Event event) override {
    cl_event marker = event_of(event).get();
    // A command that failed has a negative status, and is over too.
    return marker == nullptr ||
           query<cl_int>(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
  }

  std::unique_ptr<backend::Program> prepare(const ir::Kernel& kernel,
                                            const backend::Toolchain& toolchain) override {
    return build(toolchain.gpu_source(kernel, dialect_), kernel.arguments,
                 kernel.tasks_per_block(dialect_.block), toolchain);
  }

  std::unique_ptr<backend::Program> prepare_portable(const backend::PortableKernel& kernel,
                                                     const backend::Toolchain& toolchain) override {
    return build(toolchain.gpu_source(kernel, dialect_), kernel.arguments, dialect_.block, toolchain);
  }

  std::unique_ptr<backend::UserProgram> prepare_user(const backend::UserSource& source,
                                                     const backend::Toolchain& toolchain) override {
    return prepare_user_program(device_, compiler_, memory_, source, toolchain);
  }

  const backend::VendorCalls* vendor_calls(std::string_view family) override {
    return backend::load_vendor_calls(family, &compiler_gate());
  }

  backend::Visit visit() override {
    refuse_in_child();
    return std::make_shared<backend::ExitGate::Pass>(compiler_gate());
  }

 private:
  std::unique_ptr<backend::Program> build(std::string source, std::span<const ir::Argument> arguments,
                                          int tasks_per_block, const backend::Toolchain& toolchain) {
    return std::make_unique<OpenclProgram>(compiler_.build({std::move(source), "fused"}, toolchain).kernel,
                                           arguments, tasks_per_block, dialect_.block, memory_,
                                           compiles_at_launch_);
  }

  bool compiles_at_launch_;
  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  Memory memory_;
  Compiler compiler_;
  std::string spellings_;
  backend::Dialect dialect_;
};

}  // namespace

void check_queue(const char* function, cl_command_queue queue, cl_context context, cl_device_id device) {
  if (queue == nullptr) fail(AF_ERR_ARG, "{}: the queue is null", function);
  if (query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != context ||
      query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != device)
    fail(AF_ERR_ARG, "{}: the queue belongs to another context or device", function);
  if ((query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    fail(AF_ERR_ARG, "{}: the queue runs out of order; give one that runs in order, or none", function);
}

bool has_double(cl_device_id device) {
  return property<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
}

std::unique_ptr<backend::Device> open_device(cl_device_id device, cl_context context, cl_command_queue queue,
                                             bool compiles_at_launch) {
  return std::make_unique<OpenclDevice>(device, context, queue, compiles_at_launch);
}

}  // namespace fuse::opencl
