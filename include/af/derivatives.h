/// \file
/// Derivatives of functions on arrays. ArrayFire has none of this, so only `<arrayfuse.h>` includes it.
///
/// A function is any callable that takes and returns an array, or a `std::vector` or a `std::pair` of them.
/// It is called once, and may call `eval`, read values and branch on them. Derivatives nest. If the result
/// depends on an operation that has no derivative, that is `AF_ERR_NOT_SUPPORTED`.
///
/// A derivative cannot follow arithmetic on the host, so write `sum<array>(x)` and not `sum<float>(x)`. A
/// number that was read and is seen to come back is `AF_ERR_NOT_SUPPORTED`, and any other counts as a
/// constant. A result that depends on the argument only through what the host read is `AF_ERR_ARG`.
///
/// In C, `inputs` and whatever goes with them are as many as the function's `input_count`. `outputs`, and
/// whatever goes with those, are as many as its `output_count`.
/// \ingroup derivatives
#pragma once

#include <af/array_tree.h>

#ifdef __cplusplus

namespace af {
namespace detail {

// Their names differ from the public ones, as an argument from this namespace brings them into a call.
// The first three return the function's result, and then the derivative.
AFAPI Tree valueAndGradientOnTree(const TreeFunction& function, const Tree& argument, bool wantsValue);
AFAPI Tree vjpOnTree(const TreeFunction& function, const Tree& argument, const Tree& cotangent);
AFAPI Tree jvpOnTree(const TreeFunction& function, const Tree& argument, const Tree& tangent);

AFAPI Tree checkpointOnTree(const Callback<Tree>& body);
/// The rules are given the argument, the result and then the cotangent or the tangent. `push` may be empty.
AFAPI Tree customGradientOnTree(const TreeFunction& function, const TreeFunction& pull,
                                const TreeFunction& push, const Tree& argument);

/// What `af::valueAndGradient` returns.
template <typename F>
struct ValueAndGradient {
  template <typename X, typename... Others>
  std::pair<array, PlainOf<X>> operator()(const X& x, Others&&... others) const {
    const auto ofFirst = [&](const Tree& tree) {
      PlainOf<X> first = fromTree<PlainOf<X>>(tree);
      return treeOf(array(function(first, others...)));
    };
    static_assert(std::is_same<PlainResult<F, PlainOf<X>&, Others&...>, array>::value,
                  "a gradient is of a function that returns one array; use vjp for others");
    return fromTree<std::pair<array, PlainOf<X>>>(valueAndGradientOnTree(ofFirst, treeOf(x), wantsValue));
  }

  mutable F function;
  bool wantsValue;
};

/// What `af::gradient` returns.
template <typename F>
struct Gradient {
  template <typename X, typename... Others>
  PlainOf<X> operator()(const X& x, Others&&... others) const {
    return both(x, std::forward<Others>(others)...).second;
  }

  ValueAndGradient<F> both;
};

/// What `af::checkpoint` returns.
template <typename F>
struct Checkpointed {
  template <typename... Arguments>
  PlainResult<F, Arguments&...> operator()(Arguments&&... arguments) const {
    return fromTree<PlainResult<F, Arguments&...>>(
        checkpointOnTree([&] { return treeOf(function(arguments...)); }));
  }

  mutable F function;
};

/// What `af::customGradient` returns.
template <typename F, typename Pull, typename Push>
struct CustomGradient {
  template <typename X>
  PlainResult<F, PlainOf<X>&> operator()(const X& x) const {
    using In = PlainOf<X>;
    using Out = PlainResult<F, In&>;
    return fromTree<Out>(customGradientOnTree(OnTree<F, In>{function}, OnTree<Pull, In, Out, Out>{pull},
                                              onTree<In, Out>(push), treeOf(x)));
  }

  template <typename In, typename Out, typename Given>
  static TreeFunction onTree(const Given& rule) {
    return OnTree<Given, In, Out, In>{rule};
  }
  template <typename In, typename Out>
  static TreeFunction onTree(std::nullptr_t /*none*/) {
    return nullptr;
  }

  F function;
  Pull pull;
  Push push;
};

}  // namespace detail

namespace arrayfuse {

/// The gradient of `function`, which returns one real element, as a function with the same parameters.
///
/// It is taken by the first argument, which is floating, and has that one's form, types and shapes. Any
/// further arguments are passed on as they are. By a complex z = x + iy, it is dL/dx + i dL/dy, so that
/// `z - rate * gradient` descends.
/// \throws exception from the call: `AF_ERR_TYPE` unless the argument is floating, and the result real and
/// floating; `AF_ERR_SIZE` unless the result has one element.
template <typename F>
detail::Gradient<F> gradient(F function) {
  return {{std::move(function), false}};
}

/// As `af::gradient`, with its errors, but the call returns a pair of the function's value and the gradient,
/// for the cost of the latter.
template <typename F>
detail::ValueAndGradient<F> valueAndGradient(F function) {
  return {std::move(function), true};
}

/// Reverse mode: `function(x)`, and the adjoint of its Jacobian at `x` times `cotangent`.
/// \param cotangent It has the form, the types and the shapes of the function's result.
/// \throws exception `AF_ERR_TYPE` unless `x` is floating; `AF_ERR_SIZE` or `AF_ERR_TYPE` if `cotangent` does
/// not match the result.
template <typename F, typename X, typename Y = detail::PlainResult<F, detail::PlainOf<X>&>>
std::pair<Y, detail::PlainOf<X>> vjp(F function, const X& x, const detail::PlainOf<Y>& cotangent) {
  return detail::fromTree<std::pair<Y, detail::PlainOf<X>>>(detail::vjpOnTree(
      detail::OnTree<F&, detail::PlainOf<X>>{function}, detail::treeOf(x), detail::treeOf(cotangent)));
}

/// Forward mode: `function(x)`, and its Jacobian at `x` times `tangent`.
/// \param tangent It has the form, the types and the shapes of `x`.
/// \throws exception `AF_ERR_TYPE` unless `x` is floating; `AF_ERR_SIZE` or `AF_ERR_TYPE` if `tangent` does
/// not match it.
template <typename F, typename X, typename Y = detail::PlainResult<F, detail::PlainOf<X>&>>
std::pair<Y, Y> jvp(F function, const X& x, const detail::PlainOf<X>& tangent) {
  return detail::fromTree<std::pair<Y, Y>>(detail::jvpOnTree(detail::OnTree<F&, detail::PlainOf<X>>{function},
                                                             detail::treeOf(x), detail::treeOf(tangent)));
}

/// The same value, which every derivative takes for a constant.
AF_ADDITION array stopGradient(const array& in);

/// `function`, of which a derivative keeps only the inputs, and repeats the operations when it needs the
/// rest.
///
/// With one around each run of about sqrt(n) steps, a simulation of n steps holds about 2 sqrt(n) states. The
/// function is still called only once. Its arguments may be anything, and it may use arrays that it captured.
template <typename F>
detail::Checkpointed<F> checkpoint(F function) {
  return {std::move(function)};
}

/// `function`, with a derivative of your own. It may launch an `af::Kernel`, or compute on the host.
///
/// It has one argument, which must hold all the arrays that vary. The rules are copied, and called after it
/// has returned, so what they refer to must live until the derivative has been taken.
/// \param pull `pull(x, y, cotangent)` returns the cotangent of the argument x, given that of the result y.
/// \param push `push(x, y, tangent)` returns the tangent of y, given that of x. Only `jvp` needs it.
/// \throws exception `AF_ERR_ARG` if the function uses an array that varies and is not in its argument;
/// `AF_ERR_SIZE` or `AF_ERR_TYPE` if a rule's result has the wrong form; `AF_ERR_NOT_SUPPORTED` in `af::jvp`
/// without `push`.
template <typename F, typename Pull, typename Push = std::nullptr_t>
detail::CustomGradient<F, Pull, Push> customGradient(F function, Pull pull, Push push = nullptr) {
  return {std::move(function), std::move(pull), std::move(push)};
}

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::valueAndGradient`. The function has one output.
AFAPI af_err af_value_and_gradient(af_array* value, af_array* gradients, af_function function,
                                   const af_array* inputs);
/// The C form of `af::vjp`.
AFAPI af_err af_vjp(af_array* outputs, af_array* input_cotangents, af_function function,
                    const af_array* inputs, const af_array* output_cotangents);
/// The C form of `af::jvp`.
AFAPI af_err af_jvp(af_array* outputs, af_array* output_tangents, af_function function,
                    const af_array* inputs, const af_array* input_tangents);
/// The C form of `af::stopGradient`.
AFAPI af_err af_stop_gradient(af_array* out, af_array in);
/// Calls `function` as `af::checkpoint` does.
AFAPI af_err af_checkpoint(af_array* outputs, af_function function, const af_array* inputs);
/// Calls `function` as `af::customGradient` does. The `data` of all three must live until the derivative has
/// been taken.
/// \param pull Takes the inputs, the outputs and their cotangents, and gives the inputs' cotangents.
/// \param push Takes the inputs, the outputs and the inputs' tangents, and gives the outputs'. Its `call` may
/// be null.
AFAPI af_err af_custom_gradient(af_array* outputs, af_function function, af_function pull, af_function push,
                                const af_array* inputs);

#ifdef __cplusplus
}
#endif
