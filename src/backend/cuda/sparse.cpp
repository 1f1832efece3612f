// Sparse products by cuSPARSE, in the calling thread's current context.
#include "backend/sparse.h"

#include <cusparse.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "backend/support.h"

namespace fuse::cuda {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    fail(status == CUSPARSE_STATUS_ALLOC_FAILED ? AF_ERR_NO_MEM : AF_ERR_DRIVER,
         "cuSPARSE failed while multiplying: {} ({})", cusparseGetErrorString(status),
         cusparseGetErrorName(status));
}

cudaDataType data_type(af_dtype type) {
  if (type == f32 || type == f64) return type == f32 ? CUDA_R_32F : CUDA_R_64F;
  return type == c32 ? CUDA_C_32F : CUDA_C_64F;
}

/// A real type reads only the first of a pair.
const void* one_in(af_dtype type) {
  alignas(16) static constexpr std::array<float, 2> kSingle{1, 0};
  alignas(16) static constexpr std::array<double, 2> kDouble{1, 0};
  return type == f32 || type == c32 ? static_cast<const void*>(kSingle.data()) : kDouble.data();
}

alignas(16) constexpr std::array<double, 2> kZero{};

/// A descriptor from `create(&descriptor, arguments...)`, that `destroy` ends.
template <typename Descriptor, typename... Parameters>
auto describe(cusparseStatus_t (*create)(Descriptor**, Parameters...), auto* destroy,
              std::type_identity_t<Parameters>... arguments) {
  Descriptor* made = nullptr;
  check(create(&made, arguments...));
  return std::unique_ptr<Descriptor, decltype(destroy)>(made, destroy);
}

/// Of the algorithms, only these two add in a fixed order.
constexpr cusparseSpMVAlg_t kForVector = CUSPARSE_SPMV_CSR_ALG2;
constexpr cusparseSpMMAlg_t kForMatrix = CUSPARSE_SPMM_CSR_ALG3;
constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;

void multiply_with(cusparseHandle_t handle, const backend::Workspace& workspace,
                   const backend::SparseSystem& job) {
  const backend::CompressedRows& a = job.matrix;
  const cudaDataType type = data_type(a.type);
  const auto matrix =
      describe(cusparseCreateCsr, cusparseDestroySpMat, a.rows, a.columns, a.entries, a.offsets, a.indices,
               a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
  const auto run = [&](auto* measure, auto* multiply, auto... arguments) {
    std::size_t bytes = 0;
    check(measure(handle, arguments..., &bytes));
    check(multiply(handle, arguments..., bytes > 0 ? workspace.allocate(bytes) : nullptr));
  };
  if (job.vectors == 1) {
    const auto vector = [&](std::int64_t rows, void* data) {
      return describe(cusparseCreateDnVec, cusparseDestroyDnVec, rows, data, type);
    };
    return run(cusparseSpMV_bufferSize, cusparseSpMV, kAsItIs, one_in(a.type), matrix.get(),
               vector(a.columns, job.in).get(), kZero.data(), vector(a.rows, job.out).get(), type,
               kForVector);
  }
  const auto vectors = [&](std::int64_t rows, void* data) {
    return describe(cusparseCreateDnMat, cusparseDestroyDnMat, rows, job.vectors, rows, data, type,
                    CUSPARSE_ORDER_COL);
  };
  run(cusparseSpMM_bufferSize, cusparseSpMM, kAsItIs, kAsItIs, one_in(a.type), matrix.get(),
      vectors(a.columns, job.in).get(), kZero.data(), vectors(a.rows, job.out).get(), type, kForMatrix);
}

class CusparseProducts final : public backend::SparseProducts {
 public:
  void multiply(const backend::Workspace& workspace, const backend::SparseSystem& job) const override {
    const std::scoped_lock lock(mutex_);
    cusparseHandle_t& handle = handles_[{workspace.device, workspace.queue}];
    if (handle == nullptr) check(cusparseCreate(&handle));
    check(cusparseSetStream(handle, static_cast<cudaStream_t>(workspace.queue)));
    multiply_with(handle, workspace, job);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const void*, void*>, cusparseHandle_t> handles_;  ///< By device and queue.
};

}  // namespace
}  // namespace fuse::cuda

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  return &fuse::immortal<fuse::cuda::CusparseProducts>();
}
