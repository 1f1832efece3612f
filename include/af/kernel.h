/// \file
/// Kernels of your own, compiled at run time: CUDA C++ for CUDA and the CPU, and OpenCL C for OpenCL.
/// ArrayFire has none of this, so only `<arrayfuse.h>` includes it.
/// \ingroup kernels
#pragma once

#include <af/array.h>

#ifdef __cplusplus
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>

namespace af {

namespace detail {

class UserKernel;

/// What a launch is given for one parameter. Callers never name it.
struct KernelArgument {
  enum Kind { Integer, Floating, Struct, Array };

  KernelArgument(array& in) : variable(&in) {}
  KernelArgument(const array& in) : constant(in) {}
  KernelArgument(const array::array_proxy& in) : constant(in) {}

  template <typename T>
  KernelArgument(const T& in)
      : kind(std::is_floating_point<T>::value                     ? Floating
             : std::is_class<T>::value || std::is_union<T>::value ? Struct
                                                                  : Integer),
        value(&in),
        bytes(sizeof(T)) {
    static_assert(
        !std::is_pointer<typename std::decay<T>::type>::value && !std::is_same<T, decltype(nullptr)>::value,
        "a kernel's pointer takes an af::array; an empty one gives a null pointer");
    static_assert(std::is_trivially_copyable<T>::value,
                  "a kernel takes arrays, numbers and trivially copyable structs");
  }

  Kind kind = Array;
  array* variable = nullptr;  ///< An array that the kernel may write to.
  array constant;             ///< Any other array.
  const void* value = nullptr;
  size_t bytes = 0;
};

}  // namespace detail

/// One `__global__` or `__kernel` function. It is compiled when it is first launched on a device, and kept in
/// the kernel cache. Copies are cheap, and any number of threads may launch it at once.
class AFAPI Kernel {
 public:
  /// What CUDA writes between `<<<` and `>>>`. In OpenCL, `grid` counts work-groups, and `sharedBytes` is the
  /// size behind a `__local` parameter.
  struct Config {
    /// A launch of so many blocks, of so many threads each, along up to three dimensions.
    Config(const dim4& blocks, const dim4& threads, size_t dynamicSharedBytes = 0)
        : grid(blocks), block(threads), sharedBytes(dynamicSharedBytes) {}

    /// The number of blocks, and of threads in each.
    dim4 grid, block;
    /// The shared memory that each block gets beyond what the kernel declares.
    size_t sharedBytes;
  };

  /// The kernel called `name` in `source`. Nothing is compiled yet.
  /// \param source Its whole text, which includes no file of your own.
  /// \param name As C++ would name the function after `source`, such as "crop" or "filters::scale<float>".
  Kernel(const std::string& source, const std::string& name);

  /// Compiles it for the active device now, and not at the first launch.
  /// \throws exception `AF_ERR_ARG` with the compiler's log; `AF_ERR_NOT_SUPPORTED` if it needs a GPU.
  void compile() const;

  /// Runs it on the device of its arrays, or else the active one, in order with the library's other work.
  ///
  /// A pointer takes an array, and sees its elements in column-major order with no gaps. A pointer that is
  /// not to const needs an array variable that is not const, and writing changes that variable alone. Any
  /// other parameter takes a number or a struct of its own kind and size: nothing is converted.
  /// \throws exception as `compile` does; `AF_ERR_SIZE` if `config` is beyond the device's limits;
  /// `AF_ERR_TYPE` for an argument of the wrong type; `AF_ERR_ARG` for a wrong number of arguments, or an
  /// output that is no variable. Nothing has run then.
  template <typename... Arguments>
  void launch(const Config& config, Arguments&&... arguments) const {
    run(config, {detail::KernelArgument(std::forward<Arguments>(arguments))...});
  }

 private:
  void run(const Config& config, std::initializer_list<detail::KernelArgument> arguments) const;

  detail::UserKernel* kernel_;
};

}  // namespace af
#endif
