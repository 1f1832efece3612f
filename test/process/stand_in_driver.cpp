// A libcuda.so.1 for machines with no GPU. It has host memory, accepts real modules, and runs no kernels.
//
// STAND_IN_GPUS     compute capabilities, such as "75 90"; each GPU has that many multiprocessors, at 1 GHz
// STAND_IN_VERSION  the CUDA version that the driver supports
// STAND_IN_FAIL     a function and what it returns, such as "cuInit 100"
// STAND_IN_FREE_MB  how much memory other processes leave
// STAND_IN_LOG      1 prints each launch, wait, unloading, copy between GPUs, refused allocation and use of
// OpenGL
#include <cuda.h>

#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

namespace {

int setting(const char* name, int otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

std::vector<int> capabilities() {
  const char* const text = std::getenv("STAND_IN_GPUS");
  std::istringstream list(text != nullptr ? text : "");
  return {std::istream_iterator<int>(list), {}};
}

std::atomic<bool> shut_down = false;
std::atomic<size_t> bytes_allocated = 0;
std::atomic<bool> has_queued_kernels = false;
thread_local CUcontext current_context = nullptr, pushed_over = nullptr;

/// What `function` should return.
CUresult outcome(std::string_view function) {
  if (shut_down) return CUDA_ERROR_DEINITIALIZED;
  const char* const text = std::getenv("STAND_IN_FAIL");
  if (text == nullptr || !std::string_view(text).starts_with(function)) return CUDA_SUCCESS;
  return static_cast<CUresult>(std::atoi(text + function.size()));
}

/// A GPU's context is its ordinal plus one.
void log_call(const char* action) {
  if (setting("STAND_IN_LOG", 0) == 1)
    std::printf("%s on GPU %zu\n", action, std::bit_cast<size_t>(current_context) - 1);
}

template <typename T, typename Value>
CUresult answer(T* place, Value value) {
  *place = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

template <typename Function>
Function* gl(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libGL.so.1", RTLD_NOW), name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  // Like the real one, it goes before the globals that were made before it started.
  std::atexit([] { shut_down = true; });
  return outcome("cuInit");
}

CUresult cuDriverGetVersion(int* version) {
  return answer(version, setting("STAND_IN_VERSION", CUDA_VERSION));
}
CUresult cuGetErrorName(CUresult, const char** name) { return answer(name, "CUDA_ERROR_STAND_IN"); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "the stand-in failed"); }

CUresult cuDeviceGetCount(int* count) { return answer(count, capabilities().size()); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return answer(bytes, size_t{1} << 32); }

#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) { return answer(&uuid->bytes[0], device); }

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  std::snprintf(name, length, "Stand-in %d", capabilities()[device]);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, capabilities()[device] / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, capabilities()[device] % 10);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return answer(value, 64 << 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return answer(value, capabilities()[device]);
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return answer(value, 1'000'000);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = std::bit_cast<CUcontext>(static_cast<size_t>(device) + 1);
  return outcome("cuDevicePrimaryCtxRetain");
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current_context = context;
  return outcome("cuCtxSetCurrent");
}

/// The program's own context is none of the GPUs'.
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice) {
  return answer(context, current_context = std::bit_cast<CUcontext>(size_t{100}));
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current_context;
  return outcome("cuCtxGetCurrent");
}

CUresult cuCtxPushCurrent(CUcontext context) {
  pushed_over = std::exchange(current_context, context);
  return outcome("cuCtxPushCurrent");
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return answer(context, std::exchange(current_context, pushed_over));
}

CUresult cuCtxSynchronize() {
  has_queued_kernels = false;
  return outcome("cuCtxSynchronize");
}

CUresult cuStreamSynchronize(CUstream) {
  log_call("wait");
  return outcome("cuStreamSynchronize");
}

// Streams are numbered from 3, past CUDA's special ones. An event is never reached by itself.
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  static std::atomic<size_t> next = 3;
  return answer(stream, std::bit_cast<CUstream>(next++));
}

CUresult cuStreamGetCtx(CUstream, CUcontext* context) { return answer(context, current_context); }

CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) {
  log_call("hold");
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) { return answer(event, nullptr); }
CUresult cuEventDestroy(CUevent) { return outcome("cuEventDestroy"); }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_SUCCESS; }
CUresult cuEventQuery(CUevent) { return CUDA_ERROR_NOT_READY; }
CUresult cuEventSynchronize(CUevent) { return CUDA_SUCCESS; }

/// Only the first two GPUs are linked.
CUresult cuDeviceCanAccessPeer(int* can, CUdevice one, CUdevice other) {
  return answer(can, one + other == 1);
}

CUresult cuCtxEnablePeerAccess(CUcontext, unsigned) {
  log_call("link");
  return CUDA_SUCCESS;
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes, CUstream) {
  log_call("copy across");
  return copy(std::bit_cast<void*>(to), std::bit_cast<void*>(from), bytes);
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return answer(memory, std::malloc(bytes)); }
CUresult cuMemFreeHost(void* memory) {
  std::free(memory);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  if (bytes_allocated + bytes > static_cast<size_t>(setting("STAND_IN_FREE_MB", 4096)) << 20) {
    log_call("out of memory");
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  void* const block = std::aligned_alloc(256, bytes);
  bytes_allocated += malloc_usable_size(block);
  return answer(memory, std::bit_cast<CUdeviceptr>(block));
}

CUresult cuMemFree(CUdeviceptr memory) {
  bytes_allocated -= malloc_usable_size(std::bit_cast<void*>(memory));
  std::free(std::bit_cast<void*>(memory));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  return copy(std::bit_cast<void*>(to), from, bytes);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) {
  return copy(to, std::bit_cast<void*>(from), bytes);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const std::string_view text = static_cast<const char*>(image);
  const bool is_cubin = text.starts_with("\177ELF"), is_ptx = text.find(".entry") != std::string_view::npos;
  return is_cubin || is_ptx ? answer(module, std::bit_cast<CUmodule>(image)) : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule) {
  log_call(has_queued_kernels ? "unload too early" : "unload");
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char*) {
  return answer(function, nullptr);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction) {
  return answer(value, attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void**, void**) {
  log_call("launch");
  has_queued_kernels = true;
  return outcome("cuLaunchKernel");
}

#if CUDA_VERSION >= 12000
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, config->hStream, arguments, extra);
}
#endif

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return answer(graph, nullptr); }
CUresult cuGraphDestroy(CUgraph) { return CUDA_SUCCESS; }

// An executable graph is the stream that it last ran on.
CUresult cuGraphExecDestroy(CUgraphExec instance) {
  delete reinterpret_cast<CUstream*>(instance);
  return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph, const CUgraphNode*, size_t,
                              const CUDA_KERNEL_NODE_PARAMS*) {
  return answer(node, nullptr);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* instance, CUgraph, unsigned long long) {
  log_call("record");
  return answer(instance, reinterpret_cast<CUgraphExec>(new CUstream()));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*) {
  log_call("update");
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
  auto* const last = std::exchange(*reinterpret_cast<CUstream*>(instance), stream);
  has_queued_kernels = true;
  log_call(last == nullptr || last == stream ? "replay" : "replay another stream's graph");
  return CUDA_SUCCESS;
}

// A registered buffer is its OpenGL name, and mapping it is OpenGL's own mapping.
extern "C" CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned buffer, unsigned) {
  log_call("register");
  *resource = std::bit_cast<CUgraphicsResource>(size_t{buffer});
  return outcome("cuGraphicsGLRegisterBuffer");
}

CUresult cuGraphicsUnregisterResource(CUgraphicsResource) {
  log_call("release");
  return CUDA_SUCCESS;
}

CUresult cuGraphicsMapResources(unsigned, CUgraphicsResource*, CUstream) {
  return outcome("cuGraphicsMapResources");
}

CUresult cuGraphicsResourceGetMappedPointer(CUdeviceptr* memory, size_t*, CUgraphicsResource resource) {
  constexpr unsigned kWriteOnly = 0x88B9;
  return answer(memory, gl<CUdeviceptr(size_t, unsigned)>("glMapNamedBuffer")(std::bit_cast<size_t>(resource),
                                                                              kWriteOnly));
}

CUresult cuGraphicsUnmapResources(unsigned, CUgraphicsResource* resource, CUstream) {
  gl<void(size_t)>("glUnmapNamedBuffer")(std::bit_cast<size_t>(*resource));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  const CUresult result = outcome("cuMemcpyDtoDAsync");
  return result != CUDA_SUCCESS ? result : copy(std::bit_cast<void*>(to), std::bit_cast<void*>(from), bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
