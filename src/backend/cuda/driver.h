// The CUDA driver, loaded at run time so that its absence is an error with a reason and not a failure to
// start.
#pragma once

#include <cuda.h>

#include "backend/exit_gate.h"
#include "backend/support.h"

// cuda.h renames some functions with macros, to the versions whose signatures it declares. These follow it.
#define FUSE_QUOTE(text) #text
#define FUSE_IMPORT(function) \
  decltype(::function)* const function = library.require<decltype(::function)>(FUSE_QUOTE(function))

namespace fuse::cuda {

/// libcuda.so.1, if it is there and new enough.
class DriverLibrary {
 public:
  DriverLibrary();

  /// The newest CUDA that it supports.
  int version() const { return version_; }

  template <typename Function>
  Function* require(const char* name) const {
    Function* const function = library_.find<Function>(name);
    if (function == nullptr) fail_for_lack_of(name);
    return function;
  }

 private:
  [[noreturn]] static void fail_for_lack_of(const char* function);

  Library library_;
  int version_ = 0;
};

struct Driver {
  const DriverLibrary library;
  FUSE_IMPORT(cuCtxEnablePeerAccess);
  FUSE_IMPORT(cuCtxGetCurrent);
  FUSE_IMPORT(cuCtxPopCurrent);
  FUSE_IMPORT(cuCtxPushCurrent);
  FUSE_IMPORT(cuCtxSetCurrent);
  FUSE_IMPORT(cuCtxSynchronize);
  FUSE_IMPORT(cuDeviceCanAccessPeer);
  FUSE_IMPORT(cuDeviceGet);
  FUSE_IMPORT(cuDeviceGetAttribute);
  FUSE_IMPORT(cuDeviceGetCount);
  FUSE_IMPORT(cuDeviceGetName);
  FUSE_IMPORT(cuDevicePrimaryCtxRetain);
  FUSE_IMPORT(cuDeviceTotalMem);
  FUSE_IMPORT(cuEventCreate);
  FUSE_IMPORT(cuEventDestroy);
  FUSE_IMPORT(cuEventQuery);
  FUSE_IMPORT(cuEventRecord);
  FUSE_IMPORT(cuEventSynchronize);
  FUSE_IMPORT(cuFuncGetAttribute);
  FUSE_IMPORT(cuFuncSetAttribute);
  FUSE_IMPORT(cuGetErrorName);
  FUSE_IMPORT(cuGetErrorString);
  FUSE_IMPORT(cuGraphAddKernelNode);
  FUSE_IMPORT(cuGraphCreate);
  FUSE_IMPORT(cuGraphDestroy);
  FUSE_IMPORT(cuGraphExecDestroy);
  FUSE_IMPORT(cuGraphExecKernelNodeSetParams);
  FUSE_IMPORT(cuGraphInstantiate);
  FUSE_IMPORT(cuGraphLaunch);
  FUSE_IMPORT(cuInit);
  FUSE_IMPORT(cuLaunchKernel);
#if CUDA_VERSION >= 12000
  FUSE_IMPORT(cuLaunchKernelEx);
#endif
  FUSE_IMPORT(cuMemAlloc);
  FUSE_IMPORT(cuMemFree);
  FUSE_IMPORT(cuMemFreeHost);
  FUSE_IMPORT(cuMemHostAlloc);
  FUSE_IMPORT(cuMemcpyDtoHAsync);
  FUSE_IMPORT(cuMemcpyHtoDAsync);
  FUSE_IMPORT(cuMemcpyPeerAsync);
  FUSE_IMPORT(cuModuleGetFunction);
  FUSE_IMPORT(cuModuleLoadData);
  FUSE_IMPORT(cuModuleUnload);
  FUSE_IMPORT(cuStreamCreate);
  FUSE_IMPORT(cuStreamGetCtx);
  FUSE_IMPORT(cuStreamSynchronize);
  FUSE_IMPORT(cuStreamWaitEvent);
};

/// \throws af::exception `AF_ERR_DRIVER` if there is no driver, or it is too old.
inline const Driver& driver() { return immortal<Driver>(); }

/// \param action What was being done, such as "launching a kernel".
void check(CUresult result, const char* action);

/// For the libraries that work through the driver. It also closes before the driver shuts down.
backend::ExitGate& libraries_gate();

}  // namespace fuse::cuda
