/// \file
/// Mathematical functions that work on each element.
///
/// A function of one array keeps its shape. It keeps a floating type, and gives f32 for integers and b8,
/// unless it says otherwise. An argument outside the domain gives NaN and no error.
///
/// The arrays of a function of several are converted to their common type, and broadcast: along each
/// dimension their extents are equal, or one of them is 1 (`AF_ERR_SIZE`). A `double` takes the type of a
/// floating array. Beside integers, a whole number stays an integer, of their type if that holds it, while a
/// fraction makes the result f32. The C forms broadcast whatever `batch` is.
/// \ingroup maths
#pragma once

#include <af/defines.h>

#ifdef __cplusplus

namespace af {

class array;

/// The smaller of each pair of elements. If one is NaN, the result is the other. Complex values compare by
/// magnitude. Write a number as a `double`, because `min(x, 0)` is the reduction along dimension 0.
/// \throws exception `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array min(const array& a, const array& b);
AFAPI array min(const array& a, double b);
AFAPI array min(double a, const array& b);

/// The larger of each pair of elements. If one is NaN, the result is the other. Complex values compare by
/// magnitude. Write a number as a `double`, because `max(x, 0)` is the reduction along dimension 0.
/// \throws exception `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array max(const array& a, const array& b);
AFAPI array max(const array& a, double b);
AFAPI array max(double a, const array& b);

/// Each element, limited to the range from `low` to `high`. It is `min(max(in, low), high)`, so NaN becomes
/// `low`. Integers keep their type beside a limit that lies past their range.
/// \throws exception `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array clamp(const array& in, const array& low, const array& high);
AFAPI array clamp(const array& in, const array& low, double high);
AFAPI array clamp(const array& in, double low, const array& high);
AFAPI array clamp(const array& in, double low, double high);

/// The remainder of `a` / `b` that has the sign of `a`, like C's `fmod` and `%`. Integers stay integers, and
/// one that is divided by 0 leaves 0.
/// \throws exception `AF_ERR_TYPE` for complex operands; `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array mod(const array& a, const array& b);
AFAPI array mod(const array& a, double b);
AFAPI array mod(double a, const array& b);

/// The remainder of `a` / `b` that is nearest to zero, like C's `remainder`. For integers it is `af::mod`.
/// \throws exception `AF_ERR_TYPE` for complex operands; `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array rem(const array& a, const array& b);
AFAPI array rem(const array& a, double b);
AFAPI array rem(double a, const array& b);

/// Each `base` to the power of its `exponent`, real or complex. Integers stay integers, and are exact until
/// they wrap. With a fractional number, or a negative number as the exponent, they become f32.
/// \throws exception `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array pow(const array& base, const array& exponent);
AFAPI array pow(const array& base, double exponent);
AFAPI array pow(double base, const array& exponent);

/// Each `value` to the power of 1 / `degree`. The degree comes first. The root of integers is a truncated
/// integer.
/// \throws exception `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array root(const array& degree, const array& value);
AFAPI array root(const array& degree, double value);
AFAPI array root(double degree, const array& value);
/// 2 to the power of each element, in the type of `in`. Integers stay integers.
AFAPI array pow2(const array& in);

/// The length of each vector (`a`, `b`), without overflow in the squares.
/// \throws exception `AF_ERR_NOT_SUPPORTED` unless the common type is real and floating; `AF_ERR_SIZE` unless
/// the shapes broadcast.
AFAPI array hypot(const array& a, const array& b);
AFAPI array hypot(const array& a, double b);
AFAPI array hypot(double a, const array& b);

/// The angle of each point (`x`, `y`) from the x axis, in radians from -pi to pi.
/// \throws exception `AF_ERR_NOT_SUPPORTED` unless the common type is real and floating; `AF_ERR_SIZE` unless
/// the shapes broadcast.
AFAPI array atan2(const array& y, const array& x);
AFAPI array atan2(const array& y, double x);
AFAPI array atan2(double y, const array& x);

/// Complex numbers from their real and imaginary parts. The result is c64 if a part is an f64 array, and else
/// c32.
/// \throws exception `AF_ERR_ARG` if a part is complex; `AF_ERR_SIZE` unless the shapes broadcast.
AFAPI array complex(const array& real, const array& imag);
AFAPI array complex(const array& real, double imag);
AFAPI array complex(double real, const array& imag);

/// Complex numbers with no imaginary part: c32 from f32, and c64 from f64.
/// \throws exception `AF_ERR_ARG` if `in` is complex already; `AF_ERR_TYPE` for any other type.
AFAPI array complex(const array& in);

/// The real part of each element: f32 from c32, and f64 from c64. A real array is returned as it is.
AFAPI array real(const array& in);
/// The same. Where `in` is a large inverse Fourier transform, as in `real(ifft2(x))`, only the real part is
/// computed.
AFAPI array real(array&& in);
/// The imaginary part of each element: f32 from c32, and f64 from c64. A real array gives zeros of its type.
AFAPI array imag(const array& in);
/// The complex conjugate of each element. A real array is returned as it is.
AFAPI array conjg(const array& in);

/// The phase of each complex element, as a real angle from -pi to pi. A real array gives zeros of its type,
/// also where it is negative.
AFAPI array arg(const array& in);

/// The absolute value of each element, or the magnitude of a complex one. The result is real, and f32 for
/// integers.
AFAPI array abs(const array& in);
/// The square root of each element. Real or complex.
AFAPI array sqrt(const array& in);
/// e to the power of each element. Real or complex.
AFAPI array exp(const array& in);
/// The natural logarithm of each element. Real or complex.
AFAPI array log(const array& in);
/// The sine of each element, which is in radians. Real or complex.
AFAPI array sin(const array& in);
/// The cosine of each element, which is in radians. Real or complex.
AFAPI array cos(const array& in);
/// The tangent of each element, which is in radians. Real or complex.
AFAPI array tan(const array& in);
/// The inverse sine of each element, in radians. Real or complex.
AFAPI array asin(const array& in);
/// The inverse cosine of each element, in radians. Real or complex.
AFAPI array acos(const array& in);
/// The inverse tangent of each element, in radians. Real or complex.
AFAPI array atan(const array& in);
/// The hyperbolic sine of each element. Real or complex.
AFAPI array sinh(const array& in);
/// The hyperbolic cosine of each element. Real or complex.
AFAPI array cosh(const array& in);
/// The hyperbolic tangent of each element. Real or complex.
AFAPI array tanh(const array& in);
/// The inverse hyperbolic sine of each element. Real or complex.
AFAPI array asinh(const array& in);
/// The inverse hyperbolic cosine of each element. Real or complex.
AFAPI array acosh(const array& in);
/// The inverse hyperbolic tangent of each element. Real or complex.
AFAPI array atanh(const array& in);

/// Each element, rounded toward zero. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array trunc(const array& in);

/// Each element, rounded down. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array floor(const array& in);

/// Each element, rounded up. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array ceil(const array& in);

/// One over the square root of each element. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array rsqrt(const array& in);

/// The cube root of each element, also of a negative one. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array cbrt(const array& in);

/// `exp(in) - 1`, which stays accurate near 0. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array expm1(const array& in);

/// `log(1 + in)`, which stays accurate near 0. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array log1p(const array& in);

/// The logarithm of each element to base 2. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array log2(const array& in);

/// The logarithm of each element to base 10. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array log10(const array& in);

/// The logistic function, `1 / (1 + exp(-in))`. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array sigmoid(const array& in);

/// The error function of each element. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array erf(const array& in);

/// `1 - erf(in)`, which stays accurate for large arguments. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array erfc(const array& in);

/// The gamma function of each element. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array tgamma(const array& in);

/// The natural logarithm of the magnitude of the gamma function. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array lgamma(const array& in);

/// The factorial of each element, which for a fraction is `tgamma(in + 1)`. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array factorial(const array& in);

/// Each element, rounded to the nearest whole number. Halves go away from zero. Real only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array round(const array& in);

/// The sign bit of each element: 1 for negative values and -0, else 0. For -1, 0 or 1, use `af::signum`. Real
/// only.
/// \throws exception `AF_ERR_ARG` for a complex array.
AFAPI array sign(const array& in);

/// Whether each element is zero, as b8. It takes any type.
AFAPI array iszero(const array& in);
/// Whether each element is infinite, as b8. It takes any type.
AFAPI array isInf(const array& in);
/// Whether each element is NaN, as b8. It takes any type.
AFAPI array isNaN(const array& in);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// `a + b`, as the operator of `af::array` gives it.
AFAPI af_err af_add(af_array* out, af_array a, af_array b, bool batch);
/// `a - b`, as the operator of `af::array` gives it.
AFAPI af_err af_sub(af_array* out, af_array a, af_array b, bool batch);
/// `a * b` for each pair of elements, as the operator of `af::array` gives it.
AFAPI af_err af_mul(af_array* out, af_array a, af_array b, bool batch);
/// `a / b` for each pair of elements, as the operator of `af::array` gives it.
AFAPI af_err af_div(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` is less than that of `b`, as b8.
AFAPI af_err af_lt(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` is greater than that of `b`, as b8.
AFAPI af_err af_gt(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` is at most that of `b`, as b8.
AFAPI af_err af_le(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` is at least that of `b`, as b8.
AFAPI af_err af_ge(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` equals that of `b`, as b8.
AFAPI af_err af_eq(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element of `a` differs from that of `b`, as b8.
AFAPI af_err af_neq(af_array* out, af_array a, af_array b, bool batch);
/// Whether both elements of each pair are other than zero, as b8.
AFAPI af_err af_and(af_array* out, af_array a, af_array b, bool batch);
/// Whether either element of each pair is other than zero, as b8.
AFAPI af_err af_or(af_array* out, af_array a, af_array b, bool batch);
/// The bitwise and of integers or b8. Any other type is `AF_ERR_TYPE`.
AFAPI af_err af_bitand(af_array* out, af_array a, af_array b, bool batch);
/// The bitwise or of integers or b8. Any other type is `AF_ERR_TYPE`.
AFAPI af_err af_bitor(af_array* out, af_array a, af_array b, bool batch);
/// The bitwise exclusive or of integers or b8. Any other type is `AF_ERR_TYPE`.
AFAPI af_err af_bitxor(af_array* out, af_array a, af_array b, bool batch);
/// The bits of `a`, shifted left by `b`. A floating type is `AF_ERR_TYPE`.
AFAPI af_err af_bitshiftl(af_array* out, af_array a, af_array b, bool batch);
/// The bits of `a`, shifted right by `b`. A floating type is `AF_ERR_TYPE`.
AFAPI af_err af_bitshiftr(af_array* out, af_array a, af_array b, bool batch);
/// Whether each element is zero, as b8.
AFAPI af_err af_not(af_array* out, af_array in);
/// Each integer with its bits flipped. For b8 it is `af_not`, and a floating type is `AF_ERR_TYPE`.
AFAPI af_err af_bitnot(af_array* out, af_array in);
/// The C form of `af::array::as`.
AFAPI af_err af_cast(af_array* out, af_array in, af_dtype type);

/// The C form of `af::min`, for two arrays.
AFAPI af_err af_minof(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::max`, for two arrays.
AFAPI af_err af_maxof(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::rem`.
AFAPI af_err af_rem(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::mod`.
AFAPI af_err af_mod(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::hypot`.
AFAPI af_err af_hypot(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::atan2`.
AFAPI af_err af_atan2(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::root`.
AFAPI af_err af_root(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::pow`.
AFAPI af_err af_pow(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::complex`, from two parts.
AFAPI af_err af_cplx2(af_array* out, af_array a, af_array b, bool batch);
/// The C form of `af::clamp`.
AFAPI af_err af_clamp(af_array* out, af_array in, af_array low, af_array high, bool batch);

/// The C form of `af::complex`, from one real array.
AFAPI af_err af_cplx(af_array* out, af_array in);
/// The C form of `af::real`.
AFAPI af_err af_real(af_array* out, af_array in);
/// The C form of `af::imag`.
AFAPI af_err af_imag(af_array* out, af_array in);
/// The C form of `af::conjg`.
AFAPI af_err af_conjg(af_array* out, af_array in);
/// The C form of `af::arg`.
AFAPI af_err af_arg(af_array* out, af_array in);
/// The C form of `af::abs`.
AFAPI af_err af_abs(af_array* out, af_array in);
/// The C form of `af::sign`.
AFAPI af_err af_sign(af_array* out, af_array in);
/// The C form of `af::round`.
AFAPI af_err af_round(af_array* out, af_array in);
/// The C form of `af::trunc`.
AFAPI af_err af_trunc(af_array* out, af_array in);
/// The C form of `af::floor`.
AFAPI af_err af_floor(af_array* out, af_array in);
/// The C form of `af::ceil`.
AFAPI af_err af_ceil(af_array* out, af_array in);
/// The C form of `af::sin`.
AFAPI af_err af_sin(af_array* out, af_array in);
/// The C form of `af::cos`.
AFAPI af_err af_cos(af_array* out, af_array in);
/// The C form of `af::tan`.
AFAPI af_err af_tan(af_array* out, af_array in);
/// The C form of `af::asin`.
AFAPI af_err af_asin(af_array* out, af_array in);
/// The C form of `af::acos`.
AFAPI af_err af_acos(af_array* out, af_array in);
/// The C form of `af::atan`.
AFAPI af_err af_atan(af_array* out, af_array in);
/// The C form of `af::sinh`.
AFAPI af_err af_sinh(af_array* out, af_array in);
/// The C form of `af::cosh`.
AFAPI af_err af_cosh(af_array* out, af_array in);
/// The C form of `af::tanh`.
AFAPI af_err af_tanh(af_array* out, af_array in);
/// The C form of `af::asinh`.
AFAPI af_err af_asinh(af_array* out, af_array in);
/// The C form of `af::acosh`.
AFAPI af_err af_acosh(af_array* out, af_array in);
/// The C form of `af::atanh`.
AFAPI af_err af_atanh(af_array* out, af_array in);
/// The C form of `af::pow2`.
AFAPI af_err af_pow2(af_array* out, af_array in);
/// The C form of `af::exp`.
AFAPI af_err af_exp(af_array* out, af_array in);
/// The C form of `af::expm1`.
AFAPI af_err af_expm1(af_array* out, af_array in);
/// The C form of `af::sigmoid`.
AFAPI af_err af_sigmoid(af_array* out, af_array in);
/// The C form of `af::erf`.
AFAPI af_err af_erf(af_array* out, af_array in);
/// The C form of `af::erfc`.
AFAPI af_err af_erfc(af_array* out, af_array in);
/// The C form of `af::log`.
AFAPI af_err af_log(af_array* out, af_array in);
/// The C form of `af::log1p`.
AFAPI af_err af_log1p(af_array* out, af_array in);
/// The C form of `af::log10`.
AFAPI af_err af_log10(af_array* out, af_array in);
/// The C form of `af::log2`.
AFAPI af_err af_log2(af_array* out, af_array in);
/// The C form of `af::sqrt`.
AFAPI af_err af_sqrt(af_array* out, af_array in);
/// The C form of `af::rsqrt`.
AFAPI af_err af_rsqrt(af_array* out, af_array in);
/// The C form of `af::cbrt`.
AFAPI af_err af_cbrt(af_array* out, af_array in);
/// The C form of `af::factorial`.
AFAPI af_err af_factorial(af_array* out, af_array in);
/// The C form of `af::tgamma`.
AFAPI af_err af_tgamma(af_array* out, af_array in);
/// The C form of `af::lgamma`.
AFAPI af_err af_lgamma(af_array* out, af_array in);
/// The C form of `af::iszero`.
AFAPI af_err af_iszero(af_array* out, af_array in);
/// The C form of `af::isInf`.
AFAPI af_err af_isinf(af_array* out, af_array in);
/// The C form of `af::isNaN`.
AFAPI af_err af_isnan(af_array* out, af_array in);

#ifdef __cplusplus
}
#endif
