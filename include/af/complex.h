/// \file
/// Host values of `c32` and `c64`, laid out like `std::complex`.
/// \ingroup types
#pragma once

#include <af/defines.h>

#ifndef __cplusplus
/// One element of c32 on the host, for C.
typedef struct af_cfloat {
  /// The two parts.
  float real, imag;
} af_cfloat;
/// One element of c64 on the host, for C.
typedef struct af_cdouble {
  /// The two parts.
  double real, imag;
} af_cdouble;
#else
#include <istream>
#include <ostream>

namespace af {

/// One element of c32 on the host.
struct af_cfloat {
  /// The two parts.
  float real, imag;
  /// The number with these parts. A real number converts by itself.
  af_cfloat(float re = 0, float im = 0) : real(re), imag(im) {}
};

/// One element of c64 on the host.
struct af_cdouble {
  /// The two parts.
  double real, imag;
  /// The number with these parts. A real number converts by itself.
  af_cdouble(double re = 0, double im = 0) : real(re), imag(im) {}
};

/// The usual name for an element of c32.
using cfloat = af_cfloat;
/// The usual name for an element of c64.
using cdouble = af_cdouble;

/// The real part of a host number.
inline float real(cfloat z) { return z.real; }
/// The imaginary part of a host number.
inline float imag(cfloat z) { return z.imag; }
/// The real part, in double precision.
inline double real(cdouble z) { return z.real; }
/// The imaginary part, in double precision.
inline double imag(cdouble z) { return z.imag; }
/// The conjugate of a host number. For arrays, use `af::conjg`.
inline cfloat conj(const cfloat& z) { return {z.real, -z.imag}; }
inline cdouble conj(const cdouble& z) { return {z.real, -z.imag}; }
/// The magnitude of a host number.
AFAPI float abs(const cfloat& z);
AFAPI double abs(const cdouble& z);

/// Whether both parts are equal.
inline bool operator==(const cfloat& a, const cfloat& b) { return a.real == b.real && a.imag == b.imag; }
inline bool operator==(const cdouble& a, const cdouble& b) { return a.real == b.real && a.imag == b.imag; }
/// Whether either part differs.
inline bool operator!=(const cfloat& a, const cfloat& b) { return !(a == b); }
inline bool operator!=(const cdouble& a, const cdouble& b) { return !(a == b); }

// A real operand keeps the complex operand's precision; two complex ones give the higher.
#define AF_COMPLEX_OPERATOR(op)                                  \
  AFAPI cfloat operator op(const cfloat& a, const cfloat& b);    \
  AFAPI cfloat operator op(const cfloat& a, const double& b);    \
  AFAPI cfloat operator op(const double& a, const cfloat& b);    \
  AFAPI cdouble operator op(const cdouble& a, const cdouble& b); \
  AFAPI cdouble operator op(const cdouble& a, const double& b);  \
  AFAPI cdouble operator op(const double& a, const cdouble& b);  \
  AFAPI cdouble operator op(const cdouble& a, const cfloat& b);  \
  AFAPI cdouble operator op(const cfloat& a, const cdouble& b);
/// The sum of two host numbers, as `std::complex` computes it.
AF_COMPLEX_OPERATOR(+)
/// The difference of two host numbers, as `std::complex` computes it.
AF_COMPLEX_OPERATOR(-)
/// The product of two host numbers, as `std::complex` computes it.
AF_COMPLEX_OPERATOR(*)
/// The quotient of two host numbers, as `std::complex` computes it.
AF_COMPLEX_OPERATOR(/)
#undef AF_COMPLEX_OPERATOR

/// Writes a host number as `(real,imag)`.
AFAPI std::ostream& operator<<(std::ostream& out, const cfloat& z);
AFAPI std::ostream& operator<<(std::ostream& out, const cdouble& z);
/// Reads a host number that is written as `(real,imag)`, or as a real number.
AFAPI std::istream& operator>>(std::istream& in, cfloat& z);
AFAPI std::istream& operator>>(std::istream& in, cdouble& z);

}  // namespace af
#endif
