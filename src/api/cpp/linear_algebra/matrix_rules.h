// Solutions and factorisations of matrices that vary. Their arguments have been checked, and have elements.
#pragma once

#include "graph/rule.h"

namespace fuse::api {

NodePtr solve_with_derivative(const NodePtr& a, const NodePtr& b, af_mat_prop options);
NodePtr inverse_with_derivative(const NodePtr& a);
NodePtr determinants_with_derivative(const NodePtr& a);
/// The factors, and their statuses.
NodeList cholesky_with_derivative(const NodePtr& a, bool is_upper);
/// The values, and the vectors.
NodeList eigh_with_derivative(const NodePtr& a);
/// The same, of general matrices.
NodeList eig_with_derivative(const NodePtr& a);
/// The thin u, s and vt.
NodeList svd_with_derivative(const NodePtr& a);
/// The thin q and r.
NodeList qr_with_derivative(const NodePtr& a);

}  // namespace fuse::api
