// Krylov solvers. Each method only improves on a guess of zero for a residual of length 1. One loop around
// them checks the true residual, which rounding parts from the one that a method carries along, and starts
// afresh.
#include <af/algorithm.h>
#include <af/arith.h>
#include <af/blas.h>
#include <af/data.h>
#include <af/iterative.h>
#include <af/lapack.h>

#include <cmath>
#include <complex>
#include <functional>
#include <limits>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/linear_algebra/iterative_rule.h"
#include "api/cpp/linear_algebra/matrices.h"
#include "api/cpp/sparse/sparse_matrix.h"
#include "array/checks.h"
#include "array/evaluation.h"
#include "graph/recorder.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

array inner_product(const array& a, const array& b) { return sum<array>(conjg(a) * b); }
array squared_length(const array& a) { return sum<array>(real(conjg(a) * a)); }
double host_number(const array& one) { return detail::resultAs<double>(one); }
array zeros_as(const array& model, const Shape& shape) {
  return wrap(graph::constant(node_of(model)->device, model.type(), shape, 0));
}
array zeros_as(const array& model) { return zeros_as(model, node_of(model)->shape); }

/// The system, and how much of the work on it is left.
struct KrylovSystem {
  array times(const array& x) const { return applied(function, "a", a, x); }
  array preconditioned(const array& x) const {
    return preconditioner.isSet ? applied(function, "the preconditioner", preconditioner, x) : x;
  }

  /// Counts a step, and tells whether to take another.
  bool goes_on(double length) { return ++steps < most_steps && length > target; }

  const char* function;
  const detail::LinearMap &a, &preconditioner;
  dim_t most_steps;
  int restart;
  dim_t steps = 0;
  double target = 0;  ///< The length of the residual at which the current run ends.
};

array conjugate_gradients(KrylovSystem& system, const array& b) {
  array residual = b, x = zeros_as(b), direction = system.preconditioned(residual);
  array product = real(inner_product(residual, direction));
  for (;;) {
    const array image = system.times(direction), step = product / real(inner_product(direction, image)),
                before = x;
    x += step * direction;
    residual -= step * image;
    const array squares = squared_length(residual);
    const double length = std::sqrt(host_number(squares));
    if (!system.goes_on(length)) return std::isfinite(length) ? x : before;
    const array better = system.preconditioned(residual);
    const array next_product = system.preconditioner.isSet ? real(inner_product(residual, better)) : squares;
    direction = better + next_product / product * direction;
    product = next_product;
  }
}

array stabilised_biconjugate_gradients(KrylovSystem& system, const array& b) {
  const array& shadow = b;
  array residual = b, x = zeros_as(b), direction = b, product = inner_product(shadow, residual);
  for (;;) {
    const array first = system.preconditioned(direction), image = system.times(first);
    const array step = product / inner_product(shadow, image), halfway = residual - step * image;
    const array second = system.preconditioned(halfway), turned = system.times(second),
                squares = squared_length(turned);
    // The first half may have been exact.
    const array weight = inner_product(turned, halfway) / select(squares == 0, 1, squares), before = x;
    x += step * first + weight * second;
    residual = halfway - weight * turned;
    const array next_product = inner_product(shadow, residual);
    direction = residual + next_product / product * (step / weight) * (direction - weight * image);
    product = next_product;
    // After a breakdown, another shadow may do better.
    const double length = std::sqrt(host_number(squared_length(residual)));
    if (!system.goes_on(length)) return std::isfinite(length) ? x : before;
  }
}

using HostColumn = std::vector<std::complex<double>>;

HostColumn host_column(const array& column) {
  const array parts = column.as(complex_type(column.type()));
  HostColumn numbers(column.elements());
  if (column.isdouble()) {
    parts.host(numbers.data());
  } else {
    std::vector<std::complex<float>> narrow(numbers.size());
    parts.host(narrow.data());
    std::ranges::copy(narrow, numbers.begin());
  }
  return numbers;
}

/// The least residual over a Hessenberg matrix's columns so far. That residual is parallel to the vector
/// which is orthogonal to them all, and whose first element is 1.
class LeastResidual {
 public:
  double after(const HostColumn& h) {
    std::complex<double> total = 0;
    for (std::size_t i = 0; i < normal_.size(); ++i) total -= std::conj(h[i]) * normal_[i];
    squares_ += std::norm(normal_.emplace_back(total / h.back().real()));
    return h.back() == 0.0 ? 0 : 1 / std::sqrt(squares_);
  }

 private:
  HostColumn normal_{1};
  double squares_ = 1;
};

/// A vector, split by passes of Gram and Schmidt's into its parts along a basis and a rest.
struct Split {
  /// It waits for the device.
  void take_out(const array& basis) {
    const array more = matmul(basis, rest, AF_MAT_CTRANS);
    parts = parts.isempty() ? more : parts + more;
    rest = rest - matmul(basis, more);
    length = sqrt(squared_length(rest));
    column = join(0, parts, length.as(rest.type()));
    evaluate(std::array{node_of(rest), node_of(length), node_of(column)});
    on_host = host_column(column);
  }

  /// How many times longer the vector is than its rest. Errors in the direction of the rest grow by as much.
  double cancellation() const {
    double ratios = 0;
    for (const std::complex<double>& part : on_host) ratios += std::norm(part / on_host.back().real());
    return std::sqrt(ratios);
  }

  array rest, parts{}, length{};
  array column{};  ///< The parts, and then the length.
  HostColumn on_host{};
};

/// The preconditioner is on the right, so the residual that is made least is the true one.
array minimal_residual(KrylovSystem& system, const array& residual) {
  // A basis that is so far from orthogonal gives a residual within about that share of the least.
  constexpr double kMostSkew = 1e-4;
  const double epsilon =
      residual.isdouble() ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  Device& device = *node_of(residual)->device;
  const Shape shape = node_of(residual)->shape;
  const auto as_given = [&](const array& column) { return wrap(graph::reshape(node_of(column), shape)); };
  const int most = static_cast<int>(std::min<dim_t>(system.restart, residual.elements()));
  array basis = wrap(uninitialised(device, residual.type(), Shape(residual.elements(), most))),
        hessenberg = zeros_as(residual, Shape(most + 1, most));
  array newest = flat(residual);
  LeastResidual least;
  double skew = 0;
  int count = 0;
  for (bool goes_on = true; goes_on && count < most;) {
    basis.col(count) = newest;
    const array known = basis.cols(0, count);
    Split image{flat(system.times(system.preconditioned(as_given(basis.col(count)))))};
    image.take_out(known);
    // Reading the basis is most of a step's cost, so a second pass is made only where one leaves too much in.
    if (const double grown = (skew + epsilon) * image.cancellation(); grown > kMostSkew)
      image.take_out(known);
    else
      skew = grown;
    newest = image.rest / image.length;
    const double left = least.after(image.on_host);
    goes_on = system.goes_on(left);
    if (std::isnan(left)) break;
    hessenberg(seq(count + 2), count) = image.column;
    ++count;
  }
  if (count == 0) return zeros_as(residual);
  const array first_unit = wrap(identities(device, residual.type(), Shape(count + 1)));
  const array weights = solve(hessenberg(seq(count + 1), seq(count)), first_unit);
  return system.preconditioned(as_given(matmul(basis.cols(0, count - 1), weights)));
}

void check_problem(const char* function, const detail::LinearMap& a, const array& b,
                   const IterationOptions& options) {
  check_floating(function, "b", b.type());
  if (!a.isSet) fail(AF_ERR_ARG, "{}: a is missing; pass a matrix or a function", function);
  if (std::isnan(options.tolerance) || options.tolerance < 0 || options.maxSteps < 0 || options.restart < 1)
    fail(AF_ERR_ARG,
         "{}: tolerance and maxSteps must not be negative, and restart must be at least 1, but they are {}, "
         "{} and {}",
         function, options.tolerance, options.maxSteps, options.restart);
  if (!a.function && (a.matrix.dims(0) != b.dims(0) || a.matrix.dims(1) != b.dims(0)) && !b.isempty())
    fail(AF_ERR_SIZE, "{}: a {} must be square, with as many rows as b {}; lstsq takes other matrices",
         function, outline_of(a.matrix)->shape, node_of(b)->shape);
  if (options.start.isempty()) return;
  check_alike(function, *node_of(b), *node_of(options.start));
  if (node_of(options.start)->shape != node_of(b)->shape)
    fail(AF_ERR_SIZE, "{}: the start {} must have the shape of b {}", function, node_of(options.start)->shape,
         node_of(b)->shape);
}

using KrylovMethod = array (*)(KrylovSystem&, const array&);

IterationResult run_method(const char* function, KrylovMethod method, const detail::LinearMap& a,
                           const array& b, const IterationOptions& options,
                           const detail::LinearMap& preconditioner) {
  const auto length_of = [](const array& in) { return norm(flat(in)); };
  const double size = b.isempty() ? 0 : length_of(b);
  if (size == 0) return {b, 0, 0, true};
  KrylovSystem system{function, a, preconditioner,
                      options.maxSteps > 0 ? options.maxSteps : 10 * b.elements(), options.restart};
  array x = options.start.isempty() ? zeros_as(b) : options.start;
  array residual = options.start.isempty() ? b : b - system.times(x);
  double length = length_of(residual);
  // Below this share of its start, a run's own residual is only rounding, and its products would soon
  // underflow.
  const double floor = b.isdouble() ? 1e-16 : 1e-7;
  while (length > options.tolerance * size && system.steps < system.most_steps) {
    system.target = std::max(options.tolerance * size / length, floor);
    const array next = x + length * method(system, residual / length);
    residual = b - system.times(next);
    const double next_length = length_of(residual);
    // A run that was cut short may have a longer residual, and still be nearer to the solution.
    const bool is_better =
        next_length < length || (system.steps >= system.most_steps && std::isfinite(next_length));
    if (!is_better) break;
    x = next;
    length = next_length;
  }
  return {wrap(graph::reshape(node_of(x), node_of(b)->shape)), length / size, system.steps,
          std::isfinite(length) && length <= options.tolerance * size};
}

IterationResult iterate(const char* function, KrylovMethod method, const detail::LinearMap& a, const array& b,
                        const IterationOptions& options, const detail::LinearMap& preconditioner) {
  check_problem(function, a, b, options);
  if (graph::Recorder::current() == nullptr || b.isempty())
    return run_method(function, method, a, b, options, preconditioner);
  return iterate_with_derivative({function, std::bind_front(run_method, function, method)}, a, b, options,
                                 preconditioner);
}

}  // namespace

template <>
IterationResult arrayfuse::cg(const detail::LinearMap& a, const array& b, const IterationOptions& options,
                              const detail::LinearMap& preconditioner) {
  return iterate("cg", conjugate_gradients, a, b, options, preconditioner);
}

template <>
IterationResult arrayfuse::bicgstab(const detail::LinearMap& a, const array& b,
                                    const IterationOptions& options,
                                    const detail::LinearMap& preconditioner) {
  return iterate("bicgstab", stabilised_biconjugate_gradients, a, b, options, preconditioner);
}

template <>
IterationResult arrayfuse::gmres(const detail::LinearMap& a, const array& b, const IterationOptions& options,
                                 const detail::LinearMap& preconditioner) {
  return iterate("gmres", minimal_residual, a, b, options, preconditioner);
}

}  // namespace af
