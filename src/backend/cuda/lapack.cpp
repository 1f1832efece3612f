// Factorisations on cuSOLVER, and on cuBLAS for batches of small matrices.
#include <cusolverDn.h>

#include <array>
#include <vector>

#include "backend/cuda/blas.h"
#include "backend/cuda/compatibility.h"

namespace fuse::cuda {
namespace {

using namespace backend;
using cuda::check;

void check(cusolverStatus_t status, const char* action) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    fail(status == CUSOLVER_STATUS_ALLOC_FAILED ? AF_ERR_NO_MEM : AF_ERR_DRIVER,
         "cuSOLVER failed while {}, with cusolverStatus_t {}", action, static_cast<int>(status));
}

struct Cusolver {
  explicit Cusolver(cudaStream_t stream) {
    check(cusolverDnCreate(&handle), "starting");
    check(cusolverDnSetStream(handle, stream), "starting");
    check(cusolverDnCreateParams(&options), "starting");
  }

  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t options = nullptr;
};

/// Scratch memory for the routines that take any type.
struct Scratch {
  /// \param ask Is given where to put the sizes.
  Scratch(const Workspace& workspace, const auto& ask) {
    std::size_t host_bytes = 0;
    check(ask(&bytes, &host_bytes), "sizing scratch memory");
    device = workspace.allocate(std::max<std::size_t>(bytes, 1));
    host.resize(host_bytes);
  }

  void* device = nullptr;
  std::size_t bytes = 0;
  std::vector<char> host;
};

/// The routines for batches give each matrix to few threads, so large ones are better taken in turn.
bool is_small_batch(const Matrices& a) {
  return a.count > 1 && a.rows == a.columns &&
         a.rows <= std::min(32 * std::int64_t{a.count}, std::int64_t{512});
}

#if CUSOLVER_VERSION >= 11701
/// The library that is loaded may be older than the headers, since all of 11.x have one soname.
std::array<int, 3> loaded_version() {
  const auto part = [](libraryPropertyType name) {
    int number = 0;
    check(cusolverGetProperty(name, &number), "giving its version");
    return number;
  };
  return {part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL)};
}

void find_general_eigensystems(const Workspace& workspace, const GeneralEigensystem& job) {
  const Matrices &a = job.a, &vectors = job.vectors;
  const Lease<Cusolver> solver(workspace);
  const cudaDataType type = data_type(a.type);
  // Values of a real type come as all the real parts, and then all the imaginary ones.
  const auto call = [&](auto routine, int i, auto... more) {
    return routine(solver->handle, solver->options, CUSOLVER_EIG_MODE_NOVECTOR,
                   vectors.data != nullptr ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, a.rows,
                   type, a[i], a.leading, type, job.values[i], type, nullptr, a.rows, type, vectors[i],
                   a.rows, type, more...);
  };
  Scratch work(workspace, [&](auto... sizes) { return call(cusolverDnXgeev_bufferSize, 0, sizes...); });
  // There is no routine for a batch.
  for (int i = 0; i < a.count; ++i)
    check(
        call(cusolverDnXgeev, i, work.device, work.bytes, work.host.data(), work.host.size(), job.status[i]),
        "finding eigenvalues");
}
#endif

/// A list on the device of the addresses of `size` matrices.
Untyped addresses(const Workspace& workspace, const Matrices& matrices, std::int64_t first, int size) {
  std::vector<void*> list(size);
  for (int i = 0; i < size; ++i) list[i] = matrices[first + i];
  void* const on_device = workspace.allocate(size * sizeof(void*));
  // The driver has taken its copy of pageable memory by the time that this returns.
  check(cublasSetVectorAsync(size, sizeof(void*), static_cast<const void*>(list.data()), 1, on_device, 1,
                             static_cast<cudaStream_t>(workspace.queue)),
        "listing a batch");
  return {on_device};
}

/// The SVD by way of the polar decomposition, which is several times faster than gesvd on all but small
/// matrices. It perturbs a matrix that is close to singular, and then the result is not accepted.
class PolarSvd {
 public:
  static bool suits(const Svd& job) { return job.u.data != nullptr && job.a.columns >= 64; }

  PolarSvd(const Workspace& workspace, const Svd& job)
      : workspace_(workspace),
        job_(job),
        a_(scratch_matrices(workspace, job.a.type, job.a.rows, job.a.columns, 1)),
        v_(scratch_matrices(workspace, job.a.type, job.a.columns, job.a.columns, 1)) {
    v_.form = is_complex(v_.type) ? Matrices::Adjoint : Matrices::Transposed;
  }

  /// Leaves the matrix as it was.
  bool attempt(const Lease<Cusolver>& solver, int index) {
    const Matrices& u = job_.u;
    const cudaDataType type = data_type(a_.type);
    const auto call = [&](auto routine, auto... more) {
      return routine(solver->handle, solver->options, CUSOLVER_EIG_MODE_VECTOR, u.columns < u.rows ? 1 : 0,
                     a_.rows, a_.columns, type, a_.data, a_.leading, data_type(job_.values.type),
                     job_.values[index], type, u[index], u.leading, type, v_.data, v_.leading, type, more...);
    };
    if (!scratch_)
      scratch_.emplace(workspace_,
                       [&](auto... sizes) { return call(cusolverDnXgesvdp_bufferSize, sizes...); });
    copy(job_.a, index, a_, 0);
    double perturbation = 0;
    const cusolverStatus_t status =
        call(cusolverDnXgesvdp, scratch_->device, scratch_->bytes, scratch_->host.data(),
             scratch_->host.size(), job_.status[index], &perturbation);
    if (status != CUSOLVER_STATUS_SUCCESS || perturbation != 0) return false;
    copy(v_, 0, job_.vt, index);
    return true;
  }

 private:
  void copy(const Matrices& from, int from_index, const Matrices& to, int to_index) const {
    const Coefficient one(1, to.type), zero(0, to.type);
    with_routine(to.type, cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam, [&](auto geam) {
      check(geam(blas_, operation(from), CUBLAS_OP_N, to.rows, to.columns, one, from[from_index],
                 from.leading, zero, to[to_index], to.leading, to[to_index], to.leading),
            "copying a matrix");
    });
  }

  const Workspace& workspace_;
  const Svd& job_;
  const Cublas blas_{workspace_};
  Matrices a_, v_;
  std::optional<Scratch> scratch_;
};

class CusolverFactorisations final : public Factorisations {
 public:
  void lu(const Workspace& workspace, const Lu& job) const override {
    constexpr const char* kAction = "factorising by LU";
    const Matrices& a = job.a;
    int* const status = workspace.scratch<int>(a.count);
    if (is_small_batch(a)) {
      const Cublas blas(workspace);
      return with_routine(a.type, cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched,
                          cublasZgetrfBatched, [&](auto getrf) {
                            for_each_grid(a.count, [&](std::int64_t first, int size) {
                              check(getrf(blas, a.rows, addresses(workspace, a, first, size), a.leading,
                                          job.swaps[first], status, size),
                                    kAction);
                            });
                          });
    }
    const Lease<Cusolver> solver(workspace);
    int size = 0;
    with_routine(a.type, cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                 cusolverDnCgetrf_bufferSize, cusolverDnZgetrf_bufferSize, [&](auto ask) {
                   check(ask(solver->handle, a.rows, a.columns, a[0], a.leading, &size), kAction);
                 });
    const Matrices work = scratch_matrices(workspace, a.type, size, 1, 1);
    with_routine(
        a.type, cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf, [&](auto getrf) {
          for (int i = 0; i < a.count; ++i)
            check(getrf(solver->handle, a.rows, a.columns, a[i], a.leading, work[0], job.swaps[i], status),
                  kAction);
        });
  }

  void solve_lu(const Workspace& workspace, const LuSolve& job) const override {
    constexpr const char* kAction = "solving from LU factors";
    const Matrices &a = job.factors.a, &swaps = job.factors.swaps, &b = job.b;
    if (is_small_batch(a)) {
      const Cublas blas(workspace);
      return with_routine(a.type, cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched,
                          cublasZgetrsBatched, [&](auto getrs) {
                            for_each_grid(a.count, [&](std::int64_t first, int size) {
                              int status = 0;
                              check(getrs(blas, CUBLAS_OP_N, b.rows, b.columns,
                                          addresses(workspace, a, first, size), a.leading, swaps[first],
                                          addresses(workspace, b, first, size), b.leading, &status, size),
                                    kAction);
                            });
                          });
    }
    const Lease<Cusolver> solver(workspace);
    int* const status = workspace.scratch<int>(1);
    with_routine(a.type, cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs,
                 [&](auto getrs) {
                   for (int i = 0; i < a.count; ++i)
                     check(getrs(solver->handle, CUBLAS_OP_N, b.rows, b.columns, a[i], a.leading, swaps[i],
                                 b[i], b.leading, status),
                           kAction);
                 });
  }

  void solve_triangular(const Workspace& workspace, const TriangularSolve& job) const override {
    const Matrices &a = job.a, &b = job.b;
    const Cublas blas(workspace);
    const Coefficient one(1, a.type);
    const auto call = [&](auto trsm, Untyped triangles, Untyped sides, auto... size) {
      check(trsm(blas, CUBLAS_SIDE_LEFT, job.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                 operation(a), CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, one, triangles, a.leading, sides,
                 b.leading, size...),
            "solving a triangular system");
    };
    if (is_small_batch(a))
      return with_routine(a.type, cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched,
                          cublasZtrsmBatched, [&](auto trsm) {
                            for_each_grid(a.count, [&](std::int64_t first, int size) {
                              call(trsm, addresses(workspace, a, first, size),
                                   addresses(workspace, b, first, size), size);
                            });
                          });
    with_routine(a.type, cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm, [&](auto trsm) {
      for (int i = 0; i < a.count; ++i) call(trsm, a[i], b[i]);
    });
  }

  void qr(const Workspace& workspace, const Qr& job) const override {
    const Matrices& a = job.a;
    const Lease<Cusolver> solver(workspace);
    const cudaDataType type = data_type(a.type);
    const auto call = [&](auto routine, int i, auto... more) {
      return routine(solver->handle, solver->options, a.rows, a.columns, type, a[i], a.leading, type,
                     job.scales[i], type, more...);
    };
    Scratch work(workspace, [&](auto... sizes) { return call(cusolverDnXgeqrf_bufferSize, 0, sizes...); });
    int* const status = workspace.scratch<int>(1);
    for (int i = 0; i < a.count; ++i)
      check(call(cusolverDnXgeqrf, i, work.device, work.bytes, work.host.data(), work.host.size(), status),
            "factorising by QR");
  }

  void reflect(const Workspace& workspace, const Reflection& job) const override {
    const Matrices &a = job.factors.a, &scales = job.factors.scales, &b = job.b;
    const Lease<Cusolver> solver(workspace);
    const cublasOperation_t adjoint = is_complex(a.type) ? CUBLAS_OP_C : CUBLAS_OP_T;
    const auto call = [&](auto routine, int i, auto... more) {
      check(routine(solver->handle, CUBLAS_SIDE_LEFT, job.adjoint ? adjoint : CUBLAS_OP_N, b.rows, b.columns,
                    scales.rows, a[i], a.leading, scales[i], b[i], b.leading, more...),
            "applying reflectors");
    };
    int size = 0;
    with_routine(a.type, cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize,
                 cusolverDnCunmqr_bufferSize, cusolverDnZunmqr_bufferSize,
                 [&](auto ask) { call(ask, 0, &size); });
    const Matrices work = scratch_matrices(workspace, a.type, size, 1, 1);
    int* const status = workspace.scratch<int>(1);
    with_routine(a.type, cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr,
                 [&](auto unmqr) {
                   for (int i = 0; i < a.count; ++i) call(unmqr, i, work[0], size, status);
                 });
  }

  void cholesky(const Workspace& workspace, const Cholesky& job) const override {
    constexpr const char* kAction = "factorising by Cholesky";
    const Matrices& a = job.a;
    const Lease<Cusolver> solver(workspace);
    if (is_small_batch(a))
      return with_routine(
          a.type, cusolverDnSpotrfBatched, cusolverDnDpotrfBatched, cusolverDnCpotrfBatched,
          cusolverDnZpotrfBatched, [&](auto potrf) {
            for_each_grid(a.count, [&](std::int64_t first, int size) {
              check(potrf(solver->handle, CUBLAS_FILL_MODE_LOWER, a.rows,
                          addresses(workspace, a, first, size), a.leading, job.status[first], size),
                    kAction);
            });
          });
    const cudaDataType type = data_type(a.type);
    const auto call = [&](auto routine, int i, auto... more) {
      return routine(solver->handle, solver->options, CUBLAS_FILL_MODE_LOWER, a.rows, type, a[i], a.leading,
                     type, more...);
    };
    Scratch work(workspace, [&](auto... sizes) { return call(cusolverDnXpotrf_bufferSize, 0, sizes...); });
    for (int i = 0; i < a.count; ++i)
      check(call(cusolverDnXpotrf, i, work.device, work.bytes, work.host.data(), work.host.size(),
                 job.status[i]),
            kAction);
  }

  void svd(const Workspace& workspace, const Svd& job) const override {
    const Matrices &a = job.a, &u = job.u, &vt = job.vt;
    const Lease<Cusolver> solver(workspace);
    const cudaDataType type = data_type(a.type);
    signed char vectors = 'N';
    if (u.data != nullptr) vectors = u.columns == a.rows ? 'A' : 'S';
    const auto call = [&](auto routine, int i, auto... more) {
      return routine(solver->handle, solver->options, vectors, vectors, a.rows, a.columns, type, a[i],
                     a.leading, data_type(job.values.type), job.values[i], type, u[i], a.rows, type, vt[i],
                     a.columns, type, more...);
    };
    std::optional<PolarSvd> polar;
    if (PolarSvd::suits(job)) polar.emplace(workspace, job);
    std::optional<Scratch> work;
    for (int i = 0; i < a.count; ++i) {
      if (polar && polar->attempt(solver, i)) continue;
      if (!work)
        work.emplace(workspace,
                     [&](auto... sizes) { return call(cusolverDnXgesvd_bufferSize, i, sizes...); });
      check(call(cusolverDnXgesvd, i, work->device, work->bytes, work->host.data(), work->host.size(),
                 job.status[i]),
            "finding singular values");
    }
  }

  void eigh(const Workspace& workspace, const Eigensystem& job) const override {
    constexpr const char* kAction = "finding eigenvalues";
    const Matrices& a = job.a;
    const Lease<Cusolver> solver(workspace);
    const cudaDataType type = data_type(a.type);
    const auto call = [&](auto routine, std::int64_t i, auto... more) {
      return routine(solver->handle, solver->options,
                     job.with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
                     CUBLAS_FILL_MODE_LOWER, a.rows, type, a[i], a.leading, data_type(job.values.type),
                     job.values[i], type, more...);
    };
#if CUSOLVER_VERSION >= 11702
    if (is_small_batch(a) && has_sound_batched_eigh(loaded_version())) {
      // Its scratch memory grows with the batch.
      constexpr int kAtOnce = 1024;
      Scratch work(workspace, [&](auto... sizes) {
        return call(cusolverDnXsyevBatched_bufferSize, 0, sizes..., std::min(a.count, kAtOnce));
      });
      for (std::int64_t first = 0; first < a.count; first += kAtOnce)
        check(call(cusolverDnXsyevBatched, first, work.device, work.bytes, work.host.data(), work.host.size(),
                   job.status[first], std::min<std::int64_t>(a.count - first, kAtOnce)),
              kAction);
      return;
    }
#endif
    Scratch work(workspace, [&](auto... sizes) { return call(cusolverDnXsyevd_bufferSize, 0, sizes...); });
    for (int i = 0; i < a.count; ++i)
      check(call(cusolverDnXsyevd, i, work.device, work.bytes, work.host.data(), work.host.size(),
                 job.status[i]),
            kAction);
  }

  void eig([[maybe_unused]] const Workspace& workspace,
           [[maybe_unused]] const GeneralEigensystem& job) const override {
#if CUSOLVER_VERSION >= 11701
    if (loaded_version() >= std::array{11, 7, 1}) return find_general_eigensystems(workspace, job);
#endif
    fail(AF_ERR_NOT_CONFIGURED,
         "eig: this cuSOLVER has no routine for general matrices; build and run with CUDA 12.6.2 or later, "
         "or use "
         "the CPU backend");
  }
};

constexpr CusolverFactorisations kCalls;

}  // namespace
}  // namespace fuse::cuda

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() { return &fuse::cuda::kCalls; }
