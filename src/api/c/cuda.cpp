#define AF_DEFINE_CUDA_TYPES
#include <af/cuda.h>

#include "api/c/adapter.h"
#include "backend/support.h"
#include "runtime/device_manager.h"

using namespace fuse;
using namespace fuse::c_api;

namespace {

Device& active_gpu() {
  Device& device = active_device();
  if (device.backend != AF_BACKEND_CUDA)
    fail(AF_ERR_NOT_SUPPORTED, "{}: needs the CUDA backend, but this thread is on {}", running(),
         device.name);
  return device;
}

}  // namespace

af_err afcu_get_stream(cudaStream_t* stream, int device) {
  return produce(stream, [&] {
    return static_cast<cudaStream_t>(device_at(running(), device, AF_BACKEND_CUDA).queue());
  });
}

af_err afcu_get_native_id(int* native_id, int device) {
  return produce(native_id, [&] { return device_at(running(), device, AF_BACKEND_CUDA).info.native_id; });
}

af_err afcu_set_native_id(int native_id) {
  return guard([&] { activate_device(device_with_native_id(running(), native_id, AF_BACKEND_CUDA)); });
}

af_err afcu_cublasSetMathMode(cublasMath_t mode) {
  return guard([&] { active_gpu().blas_math_mode = mode; });
}

af_err afcu_cublasGetMathMode(cublasMath_t* mode) {
  return produce(mode, [&] { return static_cast<cublasMath_t>(active_gpu().blas_math_mode.load()); });
}
