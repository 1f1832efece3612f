/// \file
/// Numbers with names.
/// \ingroup maths
#pragma once

#include <af/defines.h>

#ifdef __cplusplus

namespace af {

/// A quiet "not a number". It equals nothing, so test for it with `af::isNaN`.
extern AFAPI const double NaN;
/// Positive infinity.
extern AFAPI const double Inf;
/// The ratio of a circle's circumference to its diameter.
extern AFAPI const double Pi;

}  // namespace af
#endif
