// Factorisations on LAPACK. Routines with Fortran's names come from our own copy of it, if there is one,
// whose products threads share: see lapack_products.cpp. Those with LAPACKE's names are OpenBLAS's tuned
// ones.
#include <limits>

#include "backend/cpu/blocked_factors.h"
#include "backend/cpu/blocked_products.h"
#include "backend/cpu/lanes.h"
#include "backend/cpu/lapacke_types.h"
#include "backend/routines.h"
#include "backend/support.h"

namespace fuse::cpu {
namespace {

using namespace backend;

/// Fortran takes the length of each string after the other arguments.
constexpr std::size_t kLetter = 1;

/// The complex routines that take real scratch memory have more parameters than their real twins.
template <typename Routine>
constexpr bool kIsComplex = false;
template <typename T>
concept ComplexPointer = std::is_same_v<T, std::complex<float>*> || std::is_same_v<T, std::complex<double>*>;
template <typename... Parameters>
constexpr bool kIsComplex<void (*)(Parameters...)> = (ComplexPointer<Parameters> || ...);

Lanes lanes_for(const Matrices& a, int columns) { return {a.count, 1.0 * a.rows * a.columns * columns}; }
Lanes lanes_for(const Matrices& a) { return lanes_for(a, std::min(a.rows, a.columns)); }

Matrices matrix_at(const Matrices& a, std::int64_t index) {
  return block_of(a, {0, a.rows}, {0, a.columns}, index);
}

/// Calls `solve(matrix, columns)` for blocks of the right sides `b` of each square matrix `a`.
void solve_in_blocks(const Matrices& a, const Matrices& b, const auto& solve) {
  constexpr int kFewestColumns = 8;
  const std::int64_t parts = std::min<std::int64_t>(blocks_for(0.5 * a.rows * a.rows * b.columns),
                                                    block_count(b.columns, kFewestColumns));
  lanes_for(a, b.columns).run([&](std::int64_t i, std::int64_t /*lane*/) {
    share_calls(parts, parts, [&](std::int64_t part) {
      solve(i, block_of(b, {0, b.rows}, Range{0, b.columns}.part(part, parts, kFewestColumns), i));
    });
  });
}

int checked_size(double elements) {
  if (elements > std::numeric_limits<int>::max())
    fail(AF_ERR_SIZE,
         "the matrix is too large for LAPACK, which cannot count the {:.0f} elements of its scratch memory",
         elements);
  return static_cast<int>(elements);
}

/// One column for each lane.
Matrices scratch(const Workspace& workspace, const Lanes& lanes, af_dtype type, double elements) {
  return scratch_matrices(workspace, type, checked_size(elements), 1, lanes.count());
}

/// Asks `call(matrix, lane, work, size)` how much scratch memory it wants, and runs it on each matrix.
void run_with_scratch(const Workspace& workspace, const Lanes& lanes, af_dtype type, const auto& call) {
  std::complex<double> wide;
  std::complex<float> narrow;
  call(0, 0, is_double(type) ? Untyped{&wide} : Untyped{&narrow}, -1);
  // A float may have rounded the size down.
  const Matrices work =
      scratch(workspace, lanes, type, is_double(type) ? wide.real() : narrow.real() * 1.000001);
  lanes.run([&](std::int64_t i, std::int64_t lane) { call(i, lane, work[lane], work.rows); });
}

class Lapacke final : public Factorisations {
 public:
  void lu(const Workspace& /*workspace*/, const Lu& job) const override {
    const Matrices& a = job.a;
    lanes_for(a).run(
        [&](std::int64_t i, std::int64_t /*lane*/) { lu_in_panels(matrix_at(a, i), job.swaps[i]); });
  }

  void solve_lu(const Workspace& /*workspace*/, const LuSolve& job) const override {
    const Matrices& a = job.factors.a;
    with_routine(a.type, LAPACKE_sgetrs_work, LAPACKE_dgetrs_work, LAPACKE_cgetrs_work, LAPACKE_zgetrs_work,
                 [&](auto getrs) {
                   solve_in_blocks(a, job.b, [&](std::int64_t i, const Matrices& b) {
                     getrs(LAPACK_COL_MAJOR, 'N', b.rows, b.columns, a[i], a.leading, job.factors.swaps[i],
                           b[0], b.leading);
                   });
                 });
  }

  void solve_triangular(const Workspace& /*workspace*/, const TriangularSolve& job) const override {
    const Matrices& a = job.a;
    const Coefficient one(1, a.type);
    with_routine(a.type, cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm, [&](auto trsm) {
      solve_in_blocks(a, job.b, [&](std::int64_t i, const Matrices& b) {
        trsm(CblasColMajor, CblasLeft, job.upper ? CblasUpper : CblasLower,
             form_of(a, CblasNoTrans, CblasTrans, CblasConjTrans), CblasNonUnit, b.rows, b.columns, one, a[i],
             a.leading, b[0], b.leading);
      });
    });
  }

  void qr(const Workspace& workspace, const Qr& job) const override {
    const Matrices& a = job.a;
    with_routine(a.type, sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_, [&](auto geqrf) {
      run_with_scratch(workspace, lanes_for(a), a.type,
                       [&](std::int64_t i, std::int64_t /*lane*/, Untyped work, int size) {
                         int refused = 0;
                         geqrf(&a.rows, &a.columns, a[i], &a.leading, job.scales[i], work, &size, &refused);
                       });
    });
  }

  void reflect(const Workspace& workspace, const Reflection& job) const override {
    const Matrices &a = job.factors.a, &scales = job.factors.scales, &b = job.b;
    const char *const adjoint = is_complex(a.type) ? "C" : "T", *const form = job.adjoint ? adjoint : "N";
    with_routine(a.type, sormqr_, dormqr_, cunmqr_, zunmqr_, [&](auto unmqr) {
      run_with_scratch(workspace, lanes_for(a, b.columns), a.type,
                       [&](std::int64_t i, std::int64_t /*lane*/, Untyped work, int size) {
                         int refused = 0;
                         unmqr("L", form, &b.rows, &b.columns, &scales.rows, a[i], &a.leading, scales[i],
                               b[i], &b.leading, work, &size, &refused, kLetter, kLetter);
                       });
    });
  }

  void cholesky(const Workspace& /*workspace*/, const Cholesky& job) const override {
    const Matrices& a = job.a;
    lanes_for(a).run([&](std::int64_t i, std::int64_t /*lane*/) {
      *static_cast<int*>(job.status[i]) = cholesky_in_panels(matrix_at(a, i));
    });
  }

  void svd(const Workspace& workspace, const Svd& job) const override {
    const Matrices &a = job.a, &u = job.u, &vt = job.vt;
    const double m = a.rows, n = a.columns;
    char vectors = 'N';
    if (u.data != nullptr) {
      vectors = u.columns == a.rows ? 'A' : 'S';
      checked_size(4 * n * n + 6 * n + m);
    }
    const Lanes lanes = lanes_for(a);
    const double reals_wanted = vectors == 'N' ? 7 * n : n * std::max(5 * n + 7, 2 * m + 2 * n + 1);
    const Matrices reals = scratch(workspace, lanes, job.values.type, is_complex(a.type) ? reals_wanted : 1);
    const Matrices integers = scratch(workspace, lanes, s32, 8 * n);
    with_routine(a.type, sgesdd_, dgesdd_, cgesdd_, zgesdd_, [&](auto gesdd) {
      run_with_scratch(
          workspace, lanes, a.type, [&](std::int64_t i, std::int64_t lane, Untyped work, int size) {
            const auto call = [&](auto... more) {
              gesdd(&vectors, &a.rows, &a.columns, a[i], &a.leading, job.values[i], u[i], &u.leading, vt[i],
                    &vt.leading, work, &size, more..., integers[lane], job.status[i], kLetter);
            };
            if constexpr (kIsComplex<decltype(gesdd)>)
              call(reals[lane]);
            else
              call();
          });
    });
  }

  void eigh(const Workspace& workspace, const Eigensystem& job) const override {
    const Matrices& a = job.a;
    const double n = a.rows;
    const int reals_wanted = checked_size(job.with_vectors ? 2 * n * n + 6 * n + 1 : n);
    const Lanes lanes = lanes_for(a);
    const Matrices reals = scratch(workspace, lanes, job.values.type, is_complex(a.type) ? reals_wanted : 1);
    const Matrices integers = scratch(workspace, lanes, s32, 5 * n + 3);
    with_routine(a.type, ssyevd_, dsyevd_, cheevd_, zheevd_, [&](auto heevd) {
      run_with_scratch(
          workspace, lanes, a.type, [&](std::int64_t i, std::int64_t lane, Untyped work, int size) {
            const auto call = [&](auto... more) {
              heevd(job.with_vectors ? "V" : "N", "L", &a.rows, a[i], &a.leading, job.values[i], work, &size,
                    more..., integers[lane], &integers.rows, job.status[i], kLetter, kLetter);
            };
            if constexpr (kIsComplex<decltype(heevd)>)
              call(reals[lane], &reals.rows);
            else
              call();
          });
    });
  }

  void eig(const Workspace& workspace, const GeneralEigensystem& job) const override {
    const Matrices &a = job.a, &vectors = job.vectors;
    const Lanes lanes = lanes_for(a);
    const Matrices reals = scratch(workspace, lanes, is_double(a.type) ? f64 : f32, 2.0 * a.rows);
    with_routine(a.type, sgeev_, dgeev_, cgeev_, zgeev_, [&](auto geev) {
      run_with_scratch(
          workspace, lanes, a.type, [&](std::int64_t i, std::int64_t lane, Untyped work, int size) {
            const char* const wanted = vectors.data != nullptr ? "V" : "N";
            if constexpr (kIsComplex<decltype(geev)>)
              geev("N", wanted, &a.rows, a[i], &a.leading, job.values[i], nullptr, &a.rows, vectors[i],
                   &a.rows, work, &size, reals[lane], job.status[i], kLetter, kLetter);
            else
              geev("N", wanted, &a.rows, a[i], &a.leading, job.values[i],
                   block_of(job.values, {0, a.rows}, {1, 2}, i)[0], nullptr, &a.rows, vectors[i], &a.rows,
                   work, &size, job.status[i], kLetter, kLetter);
          });
    });
  }
};

constexpr Lapacke kCalls;

}  // namespace
}  // namespace fuse::cpu

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() { return &fuse::cpu::kCalls; }
