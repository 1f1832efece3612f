// Matrix products on CLBlast.
#include <clblast.h>

#include <mutex>

#include "backend/routines.h"
#include "backend/support.h"

namespace fuse::opencl {
namespace {

using namespace backend;
using clblast::StatusCode;

constexpr clblast::Layout kLayout = clblast::Layout::kColMajor;

void check(StatusCode status) {
  if (status == StatusCode::kSuccess) return;
  const bool is_exhaustion =
      status == StatusCode::kTempBufferAllocFailure || status == StatusCode::kOpenCLOutOfHostMemory;
  fail(is_exhaustion ? AF_ERR_NO_MEM : AF_ERR_DRIVER,
       "CLBlast failed while multiplying matrices, with clblast::StatusCode {}", static_cast<int>(status));
}

/// A batch from its matrix `first` on, in CLBlast's terms.
struct Operand {
  Operand(const Workspace& workspace, const Matrices& matrices, std::int64_t first)
      : form(form_of(matrices, clblast::Transpose::kNo, clblast::Transpose::kYes,
                     clblast::Transpose::kConjugate)),
        leading(matrices.leading),
        stride(matrices.stride) {
    const Place place = workspace.locate(matrices[first]);
    memory = static_cast<cl_mem>(place.memory);
    offset = place.offset / matrices.element_bytes();
  }

  clblast::Transpose form;
  cl_mem memory;
  std::size_t offset, leading, stride;
};

template <typename T>
T number(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(value.real());
  else
    return T(value);
}

template <typename T>
void multiply_part(const Workspace& workspace, const Product& job, std::int64_t first, int count) {
  const Operand a(workspace, job.a, first), b(workspace, job.b, first), c(workspace, job.c, first);
  const std::size_t m = job.c.rows, n = job.c.columns, k = job.a.columns;
  const T alpha = number<T>(job.alpha), beta = number<T>(job.beta);
  auto* queue = static_cast<cl_command_queue>(workspace.queue);
  if (count > 1)
    return check(clblast::GemmStridedBatched(kLayout, a.form, b.form, m, n, k, alpha, a.memory, a.offset,
                                             a.leading, a.stride, b.memory, b.offset, b.leading, b.stride,
                                             beta, c.memory, c.offset, c.leading, c.stride, count, &queue));
  std::size_t bytes = 0;
  check(clblast::GemmTempBufferSize<T>(kLayout, a.form, b.form, m, n, k, a.offset, a.leading, b.offset,
                                       b.leading, c.offset, c.leading, &queue, bytes));
  auto* const scratch =
      static_cast<cl_mem>(bytes > 0 ? workspace.locate(workspace.allocate(bytes)).memory : nullptr);
  check(clblast::Gemm(kLayout, a.form, b.form, m, n, k, alpha, a.memory, a.offset, a.leading, b.memory,
                      b.offset, b.leading, beta, c.memory, c.offset, c.leading, &queue, nullptr, scratch));
}

struct Turns {
  std::mutex mutex;
};

class Clblast final : public Products {
 public:
  void multiply(const Workspace& workspace, const Product& job) const override {
    // CLBlast fills its table of tunings without a lock. A call only queues work, so threads lose little.
    const std::scoped_lock lock(immortal<Turns>().mutex);
    with_routine(job.c.type, multiply_part<float>, multiply_part<double>, multiply_part<std::complex<float>>,
                 multiply_part<std::complex<double>>, [&](auto gemm) {
                   for_each_grid(job.c.count,
                                 [&](std::int64_t first, int count) { gemm(workspace, job, first, count); });
                 });
  }
};

constexpr Clblast kCalls;

}  // namespace
}  // namespace fuse::opencl

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() { return &fuse::opencl::kCalls; }
