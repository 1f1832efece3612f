/// \file
/// The element type bf16, which has the range of f32 and 8 significant bits. ArrayFire lacks it, so only
/// `<arrayfuse.h>` includes this.
/// \ingroup types
#pragma once

#include <af/defines.h>
#include <af/traits.hpp>

/// The type's name in C. It is no enumerator, so that a `switch` over ArrayFire's types stays complete.
#define AF_BF16 ((af_dtype)14)

/// Host storage for one element: the upper 16 bits of a `float`.
typedef struct af_bfloat16 {
  unsigned short bits;  ///< The sign, 8 bits of exponent and 7 of fraction.
} af_bfloat16;

#ifdef __cplusplus
namespace af {

namespace arrayfuse {
/// The element type with the range of f32 in 16 bits. It works wherever f16 does, but is not `ishalf`. Each
/// operation rounds to nearest, ties to even, while sums and products of matrices add in f32. With f16 it
/// promotes to f32.
constexpr dtype bf16 = detail::kBf16;
/// The C++ name of `af_bfloat16`.
using bfloat16 = af_bfloat16;
}  // namespace arrayfuse

/// Makes `af_bfloat16` the host type of bf16.
template <>
struct dtype_traits<af_bfloat16> {
  /// Both element types are bf16.
  enum { af_type = bf16, ctype = bf16 };
  /// The type itself, as it has no parts.
  using base_type = af_bfloat16;
  /// The type's name, for messages.
  static const char* getName() { return "bfloat16"; }
};

}  // namespace af
#endif
