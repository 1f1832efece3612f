#include "api/cpp/linear_algebra/iterative_rule.h"

#include <af/blas.h>

#include <cmath>
#include <optional>

#include "array/checks.h"
#include "graph/recorder.h"
#include "transforms/checkpoint.h"
#include "transforms/derivatives.h"
#include "transforms/formula.h"

namespace fuse::api {
namespace {

using af::detail::LinearMap;
using transforms::RecordedCall;

/// The linear map that `call` has applied to its first input, or the adjoint of that.
LinearMap map_of(const char* function, const RecordedCall& call, bool is_adjoint) {
  return [=](const af::array& x) {
    const auto by_first = [&](const NodeList& first) {
      NodeList inputs = call.inputs;
      inputs[0] = first[0];
      return call.repeat(inputs);
    };
    const auto seed = [&](const NodeList& /*values*/) { return NodeList{node_of(x)}; };
    const NodePtr image =
        (is_adjoint ? transforms::pull_back(function, by_first, {call.inputs[0]}, seed)
                    : transforms::push_forward(function, by_first, {call.inputs[0]}, {node_of(x)}))
            .derivatives[0];
    return image ? wrap(image) : 0 * x;
  };
}

/// The rule for the x of A x = b. Its inputs are b, and then those that A is made of. It runs after the
/// caller has returned, so it holds records of the callables, whose references might dangle by then.
struct SolutionRule {
  RecordedCall product_in(const Use& use) const {
    NodeList inputs{use.out()};
    for (const Term& input : use.inputs.subspan(1)) inputs.push_back(input.value);
    return {inputs, product};
  }

  /// A solve can do without a preconditioner that has no derivative, such as `solveLU`.
  LinearMap usable_preconditioner(const af::array& b, bool is_adjoint) const try {
    if (!preconditioner) return {};
    LinearMap map = map_of(solver.name, *preconditioner, is_adjoint);
    const graph::Recorder::Pause pause;
    map.function(b);
    return map;
  } catch (const af::exception& error) {
    if (error.err() != AF_ERR_NOT_SUPPORTED) throw;
    return {};
  }

  NodePtr solved(const RecordedCall& call, const af::array& b, bool is_adjoint) const {
    const LinearMap a = map_of(solver.name, call, is_adjoint), helper = usable_preconditioner(b, is_adjoint);
    const af::IterationResult found = graph::Recorder::current() != nullptr
                                          ? iterate_with_derivative(solver, a, b, options, helper)
                                          : solver.run(a, b, options, helper);
    // Where rounding or `maxSteps` ended the first solve, this one cannot be expected to do better.
    constexpr double kSlack = 10;
    if (found.residual > kSlack * std::max(options.tolerance, first_residual))
      fail(AF_ERR_RUNTIME,
           "{}: the derivative's own solve stopped at a residual of {:.3g} after {} steps; raise maxSteps or "
           "the "
           "tolerance, or use a preconditioner that has a derivative",
           solver.name, found.residual, found.steps);
    return node_of(std::isnan(found.residual) ? found.x + found.residual : found.x);
  }

  NodeList push(const Use& use, NodeList tangents) const {
    const RecordedCall call = product_in(use);
    NodePtr side = std::exchange(tangents[0], nullptr);
    if (const NodePtr of_a =
            transforms::push_forward(solver.name, product, call.inputs, tangents).derivatives[0])
      side = transforms::plus(side, -transforms::Formula(of_a));
    return {side ? solved(call, wrap(side), false) : nullptr};
  }

  NodeList pull(const Use& use, const NodeList& cotangent) const {
    const RecordedCall call = product_in(use);
    const NodePtr of_b = solved(call, wrap(cotangent[0]), true);
    const auto seed = [&](const NodeList& /*values*/) { return NodeList{-transforms::Formula(of_b)}; };
    NodeList each = transforms::pull_back(solver.name, product, call.inputs, seed).derivatives;
    each[0] = of_b;
    return each;
  }

  IterativeSolver solver;
  af::IterationOptions options;
  transforms::NodeFunction product;
  std::optional<RecordedCall> preconditioner;
  double first_residual;
};

}  // namespace

af::array applied(const char* function, const char* name, const LinearMap& map, const af::array& x) {
  af::array result = map.function ? map.function(x) : af::matmul(map.matrix, x);
  const Node &given = *node_of(x), &got = *node_of(result);
  if (got.type != given.type || got.shape != given.shape)
    fail(got.type != given.type ? AF_ERR_TYPE : AF_ERR_SIZE,
         "{}: {} must map an array like b to another, but turned {} {} into {} {}", function, name,
         given.type, given.shape, got.type, got.shape);
  return result;
}

af::IterationResult iterate_with_derivative(const IterativeSolver& solver, const LinearMap& a,
                                            const af::array& b, const af::IterationOptions& options,
                                            const LinearMap& preconditioner) {
  const auto times = [&](const NodePtr& x) { return node_of(applied(solver.name, "a", a, wrap(x))); };
  const auto helped = [&](const NodePtr& x) {
    return node_of(applied(solver.name, "the preconditioner", preconditioner, wrap(x)));
  };
  // Each map runs first in sight of the recorder. That shows whether it varies, and what it keeps for later
  // calls, as a sparse matrix keeps its other forms, has a derivative.
  const NodePtr constant = graph::unfollowed(node_of(b));
  const bool varies = graph::varies(times(constant)) || graph::varies(node_of(b));
  std::optional<RecordedCall> helper;
  if (preconditioner.isSet && varies)
    helper = transforms::record_call(helped, constant);
  else if (preconditioner.isSet)
    helped(constant);

  af::IterationResult found = [&] {
    const graph::Recorder::Pause pause;
    return solver.run(a, wrap(constant), options, preconditioner);
  }();
  const NodePtr x = graph::unfollowed(node_of(found.x));
  found.x = wrap(x);
  if (!varies) return found;

  RecordedCall product = transforms::record_call(times, x);
  const auto rule = std::make_shared<const SolutionRule>(
      SolutionRule{solver,
                   {options.tolerance, options.maxSteps, options.restart, {}},
                   product.repeat,
                   helper,
                   found.residual});
  product.inputs[0] = node_of(b);
  found.x = wrap(graph::apply_rule(
      {solver.name, Rule::Needs::Everything, [x](const NodeList& /*inputs*/) { return NodeList{x}; },
       std::bind_front(&SolutionRule::push, rule), std::bind_front(&SolutionRule::pull, rule)},
      product.inputs)[0]);
  return found;
}

}  // namespace fuse::api
