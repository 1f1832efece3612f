/// \file
/// Which element type a host type stands for.
/// \ingroup types
#pragma once

#include <af/complex.h>
#include <af/defines.h>
#include <af/half.h>

#ifdef __cplusplus
#include <complex>

namespace af {

/// Tells which element type the host type `T` stands for.
///
/// Its member `af_type` is the element type with T's layout, and `ctype` the one that `af::constant` makes of
/// a T by default. `base_type` is T, or the type of a complex number's parts, and `getName()` names it. It is
/// defined for the host type of each `af_dtype`, and for `std::complex`. Specialise it to use a type of your
/// own, such as another library's half.
template <typename T>
struct dtype_traits;

#define AF_DTYPE_TRAITS(Host, Base, layout, constant, name) \
  template <>                                               \
  struct dtype_traits<Host> {                               \
    enum { af_type = (layout), ctype = (constant) };        \
    using base_type = Base;                                 \
    static const char* getName() { return name; }           \
  };
AF_DTYPE_TRAITS(char, char, b8, f32, "char")
AF_DTYPE_TRAITS(signed char, signed char, s8, f32, "schar")
AF_DTYPE_TRAITS(unsigned char, unsigned char, u8, f32, "uchar")
AF_DTYPE_TRAITS(short, short, s16, s16, "short")
AF_DTYPE_TRAITS(unsigned short, unsigned short, u16, u16, "ushort")
AF_DTYPE_TRAITS(int, int, s32, f32, "int")
AF_DTYPE_TRAITS(unsigned, unsigned, u32, f32, "uint")
AF_DTYPE_TRAITS(long long, long long, s64, s64, "long")
AF_DTYPE_TRAITS(unsigned long long, unsigned long long, u64, u64, "ulong")
AF_DTYPE_TRAITS(half, half, f16, f16, "half")
AF_DTYPE_TRAITS(float, float, f32, f32, "float")
AF_DTYPE_TRAITS(double, double, f64, f32, "double")
AF_DTYPE_TRAITS(cfloat, float, c32, c32, "std::complex<float>")
AF_DTYPE_TRAITS(cdouble, double, c64, c64, "std::complex<double>")
AF_DTYPE_TRAITS(std::complex<float>, float, c32, c32, "std::complex<float>")
AF_DTYPE_TRAITS(std::complex<double>, double, c64, c64, "std::complex<double>")
#undef AF_DTYPE_TRAITS

namespace detail {

template <typename T>
constexpr dtype dtypeOf() {
  return static_cast<dtype>(dtype_traits<T>::af_type);
}

template <typename T>
constexpr dtype constantTypeOf() {
  return static_cast<dtype>(dtype_traits<T>::ctype);
}

}  // namespace detail

}  // namespace af
#endif
