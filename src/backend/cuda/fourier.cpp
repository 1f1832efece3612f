// Transforms by cuFFT, in the calling thread's current context.
#include "backend/fourier.h"

#include <cufftXt.h>

#include <algorithm>

#include "backend/support.h"

namespace fuse::cuda {
namespace {

using backend::FourierData;
using backend::Transform;
using Kind = Transform::Kind;

void check(cufftResult result, const char* action) {
  if (result == CUFFT_SUCCESS) return;
  if (result == CUFFT_ALLOC_FAILED) fail(AF_ERR_NO_MEM, "cuFFT ran out of memory while {}", action);
  if (result == CUFFT_INVALID_SIZE)
    fail(AF_ERR_SIZE,
         "cuFFT does not take that size; pad it to a product of 2, 3, 5 and 7, or split the batch");
  fail(AF_ERR_DRIVER, "cuFFT failed while {}, with cufftResult {}", action, static_cast<int>(result));
}

class CufftPlan final : public backend::FourierPlan {
 public:
  CufftPlan() { check(cufftCreate(&handle_), "starting"); }
  ~CufftPlan() override { cufftDestroy(handle_); }

  void make(const Transform& transform) {
    std::array<long long, 3> extents{};
    std::reverse_copy(transform.extents.begin(), transform.extents.begin() + transform.rank, extents.begin());
    const cudaDataType real = transform.is_double ? CUDA_R_64F : CUDA_R_32F,
                       complex = transform.is_double ? CUDA_C_64F : CUDA_C_32F;
    direction_ =
        transform.kind == Kind::Forward || transform.kind == Kind::FromReal ? CUFFT_FORWARD : CUFFT_INVERSE;
    check(cufftSetAutoAllocation(handle_, 0), "planning");
    // A batch has one distance between its signals, so each group of interleaved ones takes a call.
    const long long stride = transform.interleaved;
    if (stride > 1) {
      groups_ = transform.signals;
      group_bytes_ = transform.extents[0] * stride * (transform.is_double ? 16 : 8);
    }
    // Without the extents in memory, cuFFT ignores the stride and the distance.
    long long* const in_memory = stride > 1 ? extents.data() : nullptr;
    check(cufftXtMakePlanMany(handle_, transform.rank, extents.data(), in_memory, stride, 1,
                              transform.kind == Kind::FromReal ? real : complex, in_memory, stride, 1,
                              transform.kind == Kind::ToReal ? real : complex,
                              stride > 1 ? stride : transform.signals, &work_bytes_, complex),
          "planning");
  }

  void run(const backend::Workspace& workspace, const FourierData& data) override {
    check(cufftSetStream(handle_, static_cast<cudaStream_t>(workspace.queue)), "choosing the stream");
    if (work_bytes_ > 0)
      check(cufftSetWorkArea(handle_, workspace.allocate(work_bytes_)), "taking its workspace");
    for (std::int64_t group = 0; group < groups_; ++group)
      check(cufftXtExec(handle_, static_cast<char*>(data.in) + group * group_bytes_,
                        static_cast<char*>(data.out) + group * group_bytes_, direction_),
            "transforming");
  }

 private:
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
  int direction_ = CUFFT_FORWARD;
  std::int64_t groups_ = 1, group_bytes_ = 0;
};

class CufftFourier final : public backend::Fourier {
 public:
  bool takes_interleaved(const Transform& transform) const override {
    // An estimate of how many elements could be moved apart and back in the time of a launch.
    constexpr std::int64_t kLeastGroup = 1 << 18;
    // The groups of an odd size would not all be aligned as the first is.
    const std::int64_t group = transform.extents[0] * transform.interleaved;
    return transform.signals == 1 || (group >= kLeastGroup && group % 2 == 0);
  }

  std::unique_ptr<backend::FourierPlan> plan(const backend::Workspace& /*workspace*/,
                                             const Transform& transform,
                                             const FourierData& /*data*/) const override {
    auto made = std::make_unique<CufftPlan>();
    made->make(transform);
    return made;
  }
};

}  // namespace
}  // namespace fuse::cuda

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  return &fuse::immortal<fuse::cuda::CufftFourier>();
}
