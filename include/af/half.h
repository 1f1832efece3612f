/// \file
/// Host storage for `f16`. It has no operators, so that programs can define their own.
/// \ingroup types
#pragma once

/// One element of f16 on the host, in IEEE 754's binary16 format.
__extension__ typedef struct {
  union {
    unsigned short data_ : 16;  ///< All 16 bits.
    struct {
      unsigned short fraction : 10;  ///< The significand without its leading bit.
      unsigned short exponent : 5;   ///< The power of two, plus 15.
      unsigned short sign : 1;       ///< 1 for a negative number.
    };
  };
} af_half;

#ifdef __cplusplus
namespace af {
/// The C++ name of `af_half`.
using half = af_half;
}  // namespace af
#endif
