// Factorisations of batches of matrices, which have elements and are on a device that has the calls.
#pragma once

#include <optional>

#include "api/cpp/linear_algebra/matrices.h"

namespace fuse::api {

/// Refuses all but f32, f64, c32 and c64.
void check_matrix_type(const char* function, const Node& in);
void check_no_batch(const char* function, const Node& in);
void check_square(const char* function, const Node& in);

/// A copy of the node of `in`, as an output may be the same array. It has passed `check_matrix_type`.
NodePtr checked_matrices(const char* function, const af::array& in);
/// The same, which has also passed `check_square`.
NodePtr square_matrices(const char* function, const af::array& in);
/// Iterations on anything else may never end. It waits for the device.
void check_finite(const char* function, const af::array& in);
/// `statuses` holds LAPACK's `info` for each matrix. It waits for the device.
void check_converged(const char* function, const NodePtr& statuses);

/// `a` and `b` suit a system a x = b, and their batches broadcast.
void check_system(const char* function, const Node& a, const Node& b);

/// Where to factorise `in`, which has elements.
inline CallingDevice calling_device_for(const char* function, const NodePtr& in) {
  return {function, *in->device, backend::Factorisations::kFamily};
}

/// The position in memory order of the first of the b8 `flags` that is set. It waits for the device.
std::optional<std::int64_t> first_set(const af::array& flags);
/// Such as " of matrix (2, 0) in the batch", or nothing if `shape` has no batch.
std::string of_matrix(const Shape& shape, std::int64_t number);

/// Ones on the diagonal of each matrix.
NodePtr identities(Device& device, af_dtype type, const Shape& shape);

/// `length` elements for each matrix of `in`.
Routine::Result columns_for(const NodePtr& in, af_dtype type, std::int64_t length);

/// The first result is what `factorise` leaves of the matrices `in`, and the `others` follow.
std::vector<NodePtr> call_in_place(
    const char* function, const char* name, const NodePtr& in, std::vector<Routine::Result> others,
    std::function<void(Device&, std::span<const backend::Matrices>)> factorise);

/// What LAPACK leaves in place of the matrices, with a column for each of LU's swaps or QR's scales.
struct Factors {
  NodePtr packed, steps;
};

Factors lu_of(const char* function, const NodePtr& in);
Factors qr_of(const char* function, const NodePtr& in);
/// Q b, or Q^H b.
NodePtr reflected(const char* function, const Factors& qr, const NodePtr& b, bool adjoint);

enum class Vectors : std::uint8_t { None, Thin, Full };

struct SingularSystem {
  NodePtr u, values, vt;
};

SingularSystem svd_of(const char* function, const NodePtr& in, Vectors vectors);

}  // namespace fuse::api
