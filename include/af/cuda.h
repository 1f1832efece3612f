/// \file
/// Working beside your own CUDA code. Under nvcc this header brings in CUDA's. With another compiler, include
/// <cuda_runtime.h> and <cublas_v2.h> first, or define `AF_DEFINE_CUDA_TYPES` to do without them.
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

/// The stream on which the library runs this thread's work for `device`: its own, unless an `af::StreamScope`
/// says otherwise. The library's streams wait for CUDA's legacy default stream, and the reverse.
AFAPI af_err afcu_get_stream(cudaStream_t* stream, int device);
/// CUDA's own number for `device`. The library numbers its devices fastest first.
AFAPI af_err afcu_get_native_id(int* native_id, int device);
/// Like `af_set_device`, by CUDA's own number.
AFAPI af_err afcu_set_native_id(int native_id);
/// The mode in which the active CUDA device calls cuBLAS for products. `CUBLAS_TF32_TENSOR_OP_MATH` lets
/// these and network convolutions round f32 operands to 11 bits, which is several times faster.
AFAPI af_err afcu_cublasSetMathMode(cublasMath_t mode);
AFAPI af_err afcu_cublasGetMathMode(cublasMath_t* mode);

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
namespace afcu {

inline cudaStream_t getStream(int device) {
  cudaStream_t stream = nullptr;
  af::detail::rethrowIfFailed(afcu_get_stream(&stream, device));
  return stream;
}

inline int getNativeId(int device) {
  int native_id = 0;
  af::detail::rethrowIfFailed(afcu_get_native_id(&native_id, device));
  return native_id;
}

inline void setNativeId(int native_id) { af::detail::rethrowIfFailed(afcu_set_native_id(native_id)); }

}  // namespace afcu
#endif
