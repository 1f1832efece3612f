#include "backend/cuda/device.h"

#include <bit>
#include <mutex>

#include "backend/algorithms.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/context.h"
#include "backend/cuda/dialect.h"
#include "backend/cuda/profiler.h"
#include "backend/cuda/program.h"
#include "backend/cuda/user_program.h"
#include "backend/trace.h"
#include "backend/vendor_library.h"

namespace fuse::cuda {
namespace {

CUstream stream_of(backend::Queue queue) { return static_cast<CUstream>(queue); }

CUevent event_of(backend::Event event) { return static_cast<CUevent>(event); }

class CudaDevice final : public backend::Device {
 public:
  CudaDevice(CUdevice gpu, std::string architecture) : gpu_(gpu), architecture_(std::move(architecture)) {
    refuse_in_child();
    check(driver().cuDevicePrimaryCtxRetain(&context_, gpu), "opening the GPU");
    libraries_gate().expect_globals();
    stream_ = stream_of(create_queue());
  }

  backend::Target target() const override {
    backend::Target target = backend::Target::gpu(ir::kGpuBlock);
    target.reaches_pinned = true;
    target.tile_bytes = 48 << 10;
    return target;
  }

  backend::Queue default_queue() override { return stream_; }

  backend::Queue create_queue() override {
    const InContext in_context(context_);
    CUstream stream = nullptr;
    check(driver().cuStreamCreate(&stream, CU_STREAM_DEFAULT), "creating a stream");
    return stream;
  }

  void check_queue(backend::Queue queue) override {
    if (queue == CU_STREAM_PER_THREAD)
      fail(AF_ERR_ARG, "Stream: cudaStreamPerThread is another stream on each thread; create one");
    const InContext in_context(context_);
    CUcontext context = nullptr;
    check(driver().cuStreamGetCtx(stream_of(queue), &context), "looking at your stream");
    if (context != context_)
      fail(AF_ERR_ARG,
           "Stream: the CUDA stream is not in the active device's primary context; call setDevice first");
  }

  void make_current() override {
    refuse_in_child();
    set_context(context_);
  }

  backend::Address allocate(std::uint64_t bytes) override {
    const InContext in_context(context_);
    CUdeviceptr memory = 0;
    const CUresult result = driver().cuMemAlloc(&memory, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return 0;
    check(result, "allocating memory");
    return memory;
  }

  void release(backend::Address memory) override {
    const InContext in_context(context_);
    synchronize(stream_);
    check(driver().cuMemFree(memory), "freeing memory");
  }

  backend::Address allocate_pinned(std::uint64_t bytes) override {
    const InContext in_context(context_);
    void* memory = nullptr;
    const CUresult result = driver().cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return 0;
    check(result, "allocating pinned memory");
    return std::bit_cast<backend::Address>(memory);
  }

  void release_pinned(backend::Address memory) override {
    const InContext in_context(context_);
    synchronize(stream_);
    check(driver().cuMemFreeHost(std::bit_cast<void*>(memory)), "freeing pinned memory");
  }

  void upload(backend::Queue queue, backend::Address to, const void* from, std::uint64_t bytes) override {
    const ProfiledRange range("af::upload");
    const InContext in_context(context_);
    check(driver().cuMemcpyHtoDAsync(to, from, bytes, stream_of(queue)), "copying to the GPU");
  }

  void download(backend::Queue queue, void* to, backend::Address from, std::uint64_t bytes) override {
    const ProfiledRange range("af::download");
    const InContext in_context(context_);
    check(driver().cuMemcpyDtoHAsync(to, from, bytes, stream_of(queue)), "copying from the GPU");
  }

  /// Where the hardware has no link between the two, the driver goes through the host.
  bool copy_from(backend::Queue queue, backend::Address to, backend::Device& source, backend::Address from,
                 std::uint64_t bytes) override {
    const auto& peer = static_cast<CudaDevice&>(source);
    const InContext in_context(context_);
    int linked = 0;
    check(driver().cuDeviceCanAccessPeer(&linked, gpu_, peer.gpu_), "looking for a link between two GPUs");
    // This fails if access is enabled already, or to too many peers. The copy works regardless.
    if (linked != 0) driver().cuCtxEnablePeerAccess(peer.context_, 0);
    trace(Channel::Memory, "copying {} bytes from another GPU, {}", bytes,
          linked != 0 ? "peer to peer" : "through the host");
    check(driver().cuMemcpyPeerAsync(to, context_, from, peer.context_, bytes, stream_of(queue)),
          "copying between two GPUs");
    return true;
  }

  void synchronize(backend::Queue queue) override {
    const InContext in_context(context_);
    check(driver().cuStreamSynchronize(stream_of(queue)), "waiting for the GPU");
  }

  backend::Event create_event() override {
    const InContext in_context(context_);
    CUevent event = nullptr;
    check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
    return event;
  }

  /// This fails only once the driver has shut down, and then the event is gone anyway.
  void destroy_event(backend::Event event) noexcept override {
    if (!backend::ForkCheck::is_in_child()) driver().cuEventDestroy(event_of(event));
  }

  void mark(backend::Queue queue, backend::Event event) override {
    const InContext in_context(context_);
    check(driver().cuEventRecord(event_of(event), stream_of(queue)), "marking an event");
  }

  void enqueue_wait(backend::Queue queue, backend::Event event) override {
    const InContext in_context(context_);
    check(driver().cuStreamWaitEvent(stream_of(queue), event_of(event), 0), "waiting for an event");
  }

  void wait(backend::Event event) override {
    refuse_in_child();
    check(driver().cuEventSynchronize(event_of(event)), "waiting for an event");
  }

  bool is_reached(backend::Event event) override {
    refuse_in_child();
    const CUresult result = driver().cuEventQuery(event_of(event));
    if (result != CUDA_ERROR_NOT_READY) check(result, "looking at an event");
    return result == CUDA_SUCCESS;
  }

  std::unique_ptr<backend::Program> prepare(const ir::Kernel& kernel,
                                            const backend::Toolchain& toolchain) override {
    return build(toolchain.gpu_source(kernel, kDialect), kernel.tasks_per_block(ir::kGpuBlock), toolchain);
  }

  std::unique_ptr<backend::Program> prepare_portable(const backend::PortableKernel& kernel,
                                                     const backend::Toolchain& toolchain) override {
    return build(toolchain.gpu_source(kernel, kDialect), ir::kGpuBlock, toolchain);
  }

  std::unique_ptr<backend::Sequence> prepare_sequence() override { return make_sequence(context_); }

  std::unique_ptr<backend::UserProgram> prepare_user(const backend::UserSource& source,
                                                     const backend::Toolchain& toolchain) override {
    return prepare_user_program(gpu_, context_, architecture_, source, toolchain);
  }

  const backend::VendorCalls* vendor_calls(std::string_view family) override {
    const backend::VendorCalls* const calls = backend::load_vendor_calls(family, &libraries_gate());
    if (calls == nullptr || family != backend::Algorithms::kFamily) return calls;
    std::call_once(algorithms_tried_, [&] {
      const InContext in_context(context_);
      const std::string obstacle = static_cast<const backend::Algorithms*>(calls)->obstacle();
      has_algorithms_ = obstacle.empty();
      if (!has_algorithms_)
        trace(Channel::Platform, "sorts and scans use the portable kernels, as CUB cannot run here: {}",
              obstacle);
    });
    return has_algorithms_ ? calls : nullptr;
  }

  backend::Visit visit() override { return std::make_shared<InLibrary>(context_); }

 private:
  struct InLibrary {
    explicit InLibrary(CUcontext context) : in_context(context) {}

    backend::ExitGate::Pass pass{libraries_gate()};
    InContext in_context;
  };

  std::unique_ptr<backend::Program> build(const std::string& source, int tasks_per_block,
                                          const backend::Toolchain& toolchain) {
    const ProfiledRange range("af::compile");
    return load_program(context_, build_module(source, architecture_, toolchain), tasks_per_block);
  }

  CUdevice gpu_;
  std::string architecture_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::once_flag algorithms_tried_;
  bool has_algorithms_ = false;
};

}  // namespace

std::unique_ptr<backend::Device> open_device(CUdevice gpu, std::string architecture) {
  return std::make_unique<CudaDevice>(gpu, std::move(architecture));
}

}  // namespace fuse::cuda
