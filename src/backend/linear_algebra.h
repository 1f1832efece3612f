// Products and factorisations of dense matrices. No extent is 0, and work is queued.
#pragma once

#include <complex>

#include "backend/vendor.h"

namespace fuse::backend {

/// A pointer that takes the type of whichever routine's parameter it is passed for.
struct Untyped {
  void* address = nullptr;

  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

/// A batch of column-major matrices in the device's memory.
struct Matrices {
  /// What turns the matrix in memory into the one that is meant.
  enum Form : std::uint8_t { Plain, Transposed, Adjoint };

  void* data = nullptr;
  af_dtype type = f32;        ///< Floating, or s32.
  int rows = 1, columns = 1;  ///< Of the matrix that is meant.
  int count = 1;
  int leading = 1;          ///< Elements from one column in memory to the next.
  std::int64_t stride = 0;  ///< Elements from one matrix to the next. It may be 0 for an input.
  Form form = Plain;        ///< Only complex matrices are `Adjoint`.

  int element_bytes() const {
    if (type == f16 || type == af::detail::kBf16) return 2;
    if (type == c64) return 16;
    return type == f64 || type == c32 ? 8 : 4;
  }
  Untyped operator[](std::int64_t index) const {
    return {static_cast<char*>(data) + index * stride * element_bytes()};
  }
};

/// c = alpha a b + beta c, for each of `c.count` matrices. `c` is `Plain`, and is not read if `beta` is 0.
struct Product {
  Matrices a, b, c;
  std::complex<double> alpha = 1, beta = 0;
  int math_mode = 0;  ///< In the vendor's own numbering, where 0 keeps every bit of the operands.
};

class Products : public VendorCalls {
 public:
  static constexpr const char* kFamily = "blas";

  /// Whether it multiplies f16 and bf16, adding in f32. It always takes the other floating types.
  virtual bool takes_half() const { return false; }
  virtual void multiply(const Workspace& workspace, const Product& job) const = 0;

 protected:
  ~Products() = default;
};

// The jobs below mean what the LAPACK routine that each names does. Their matrices are f32, f64, c32 or c64,
// `Plain` and without gaps. A `status` receives that routine's `info` for each matrix.

/// getrf, in place. A zero pivot shows on the diagonal.
struct Lu {
  Matrices a, swaps;
};

/// getrs, which overwrites `b`.
struct LuSolve {
  Lu factors;
  Matrices b;
};

/// trsm from the left, which overwrites `b`. Here `a` may have any form and gaps.
struct TriangularSolve {
  Matrices a, b;
  bool upper = false;  ///< Of the matrix in memory.
};

/// geqrf, in place.
struct Qr {
  Matrices a, scales;
};

/// unmqr from the left, which overwrites `b`.
struct Reflection {
  Qr factors;
  Matrices b;
  bool adjoint = false;
};

/// potrf on the lower triangle, in place. It may overwrite the upper one.
struct Cholesky {
  Matrices a, status;
};

/// gesvd of finite matrices with no more columns than rows. It overwrites `a`. `u` is square or has the shape
/// of `a`. Without its `data`, only the values are computed.
struct Svd {
  Matrices a, values, u, vt, status;
};

/// heevd on the finite lower triangle. It overwrites `a`, with the vectors if they are wanted.
struct Eigensystem {
  Matrices a, values, status;
  bool with_vectors = false;
};

/// geev of finite matrices, for the right vectors. It overwrites `a`, whose type `values` and `vectors` have.
/// Without the `data` of `vectors`, only the values are computed. A real matrix's values are a column of real
/// parts and one of imaginary parts, and a conjugate pair's two columns of `vectors` are the parts of its
/// first.
struct GeneralEigensystem {
  Matrices a, values, vectors, status;
};

class Factorisations : public VendorCalls {
 public:
  static constexpr const char* kFamily = "lapack";

  virtual void lu(const Workspace& workspace, const Lu& job) const = 0;
  virtual void solve_lu(const Workspace& workspace, const LuSolve& job) const = 0;
  virtual void solve_triangular(const Workspace& workspace, const TriangularSolve& job) const = 0;
  virtual void qr(const Workspace& workspace, const Qr& job) const = 0;
  virtual void reflect(const Workspace& workspace, const Reflection& job) const = 0;
  virtual void cholesky(const Workspace& workspace, const Cholesky& job) const = 0;
  virtual void svd(const Workspace& workspace, const Svd& job) const = 0;
  virtual void eigh(const Workspace& workspace, const Eigensystem& job) const = 0;
  virtual void eig(const Workspace& workspace, const GeneralEigensystem& job) const = 0;

 protected:
  ~Factorisations() = default;
};

}  // namespace fuse::backend
