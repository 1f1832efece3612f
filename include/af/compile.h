/// \file
/// Functions that are traced once, and then replayed. ArrayFire has none of this, so only `<arrayfuse.h>`
/// includes it.
#pragma once

#include <af/array_tree.h>

#ifdef __cplusplus

namespace af {
namespace detail {

/// The traces of one function. Copies share them.
class AFAPI Traces {
 public:
  Traces();
  Traces(const Traces& other);
  Traces& operator=(const Traces& other);
  ~Traces();

  /// \param signature Tells apart the types of arguments that give equal trees.
  Tree call(const TreeFunction& function, const void* signature, const Tree& arguments) const;

 private:
  struct Shared;
  Shared* shared_;
};

/// What `af::compile` returns.
template <typename F>
struct Compiled {
  template <typename... Arguments>
  PlainResult<F, PlainOf<Arguments>&...> operator()(const Arguments&... arguments) const {
    static const char signature = 0;
    return fromTree<PlainResult<F, PlainOf<Arguments>&...>>(
        traces.call(OnTree<F&, PlainOf<Arguments>...>{function}, &signature, treeOf(arguments...)));
  }

  mutable F function;
  Traces traces;
};

AFAPI Tree repeatOnTree(long long times, const TreeFunction& step, const Tree& state);

}  // namespace detail

namespace arrayfuse {

/// `function`, at a cost on the host that no longer grows with its operations.
///
/// It takes any number of arrays, vectors of them and pairs of those, and returns one of these. It is traced
/// once for each set of shapes, types and devices, and later calls only launch the kernels and the vendors'
/// calls of that trace. So what it captured keeps the value that it had then, and what else it does happens
/// only then. Random numbers are fresh in each call. Any number of threads may call it at once.
/// \throws exception `AF_ERR_NOT_SUPPORTED`, from the call, if the host reads a value that depends on an
/// argument.
template <typename F>
detail::Compiled<F> compile(F function) {
  return {std::move(function), {}};
}

/// The state after `state = step(state)` has run so many `times`.
///
/// `step` is traced as by `compile`, in runs of up to 128 steps, which fuse. Once two runs in a row have done
/// the same, they are replayed and `step` is not called for them. It must keep the form, the types and the
/// shapes of the state.
/// \throws exception `AF_ERR_ARG` if `times` is negative; `AF_ERR_SIZE` or `AF_ERR_TYPE` if a step changes
/// the state's shapes or types.
template <typename F, typename State>
detail::PlainResult<F, detail::PlainOf<State>&> repeat(long long times, F step, const State& state) {
  using Plain = detail::PlainOf<State>;
  static_assert(std::is_same<detail::PlainResult<F, Plain&>, Plain>::value,
                "a step must return the next state");
  return detail::fromTree<Plain>(
      detail::repeatOnTree(times, detail::OnTree<F&, Plain>{step}, detail::treeOf(state)));
}

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef void* af_compiled;  // NOLINT(modernize-use-using): C has no aliases.

/// `af::compile`. The function's `data` must live until `af_release_compiled`.
AFAPI af_err af_compile(af_compiled* out, af_function function);
/// `inputs` and `outputs` are as many as the function has.
AFAPI af_err af_call_compiled(af_array* outputs, af_compiled compiled, const af_array* inputs);
AFAPI af_err af_release_compiled(af_compiled compiled);
/// `af::repeat`. The step has as many outputs as inputs.
AFAPI af_err af_repeat(af_array* outputs, long long times, af_function step, const af_array* state);

#ifdef __cplusplus
}
#endif
