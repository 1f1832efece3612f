/// \file
/// Working beside your own CUDA code.
///
/// Under nvcc this header brings in CUDA's. With another compiler, include `<cuda_runtime.h>` and
/// `<cublas_v2.h>` first, or define `AF_DEFINE_CUDA_TYPES` to do without them.
/// \ingroup interop
#pragma once

#include <af/defines.h>
#include <af/exception.h>

#ifdef __NVCC__
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#elif defined(AF_DEFINE_CUDA_TYPES)
typedef struct CUstream_st* cudaStream_t;
typedef enum {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_TF32_TENSOR_OP_MATH = 3
} cublasMath_t;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `afcu::getStream`.
AFAPI af_err afcu_get_stream(cudaStream_t* stream, int device);
/// The C form of `afcu::getNativeId`.
AFAPI af_err afcu_get_native_id(int* native_id, int device);
/// The C form of `afcu::setNativeId`.
AFAPI af_err afcu_set_native_id(int native_id);

/// Sets the mode in which the active CUDA device calls cuBLAS for products. `CUBLAS_TF32_TENSOR_OP_MATH` lets
/// these and network convolutions round f32 operands to 11 bits, which is several times faster. On another
/// backend it is `AF_ERR_NOT_SUPPORTED`.
AFAPI af_err afcu_cublasSetMathMode(cublasMath_t mode);

/// The mode of `afcu_cublasSetMathMode` on the active CUDA device. On another backend it is
/// `AF_ERR_NOT_SUPPORTED`.
AFAPI af_err afcu_cublasGetMathMode(cublasMath_t* mode);

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
namespace afcu {

/// The stream on which the library runs this thread's work for `device`. That is its own, unless an
/// `af::StreamScope` says otherwise. The library's streams wait for CUDA's legacy default stream, and the
/// reverse.
/// \throws exception `AF_ERR_ARG` if there is no such CUDA device.
inline cudaStream_t getStream(int device) {
  cudaStream_t stream = nullptr;
  af::detail::rethrowIfFailed(afcu_get_stream(&stream, device));
  return stream;
}

/// CUDA's own number for `device`. The library numbers its devices fastest first.
/// \throws exception `AF_ERR_ARG` if there is no such CUDA device.
inline int getNativeId(int device) {
  int native_id = 0;
  af::detail::rethrowIfFailed(afcu_get_native_id(&native_id, device));
  return native_id;
}

/// Chooses this thread's device as `af::setDevice` does, by CUDA's own number.
/// \throws exception `AF_ERR_ARG` if no usable device has it.
inline void setNativeId(int native_id) { af::detail::rethrowIfFailed(afcu_set_native_id(native_id)); }

}  // namespace afcu
#endif
