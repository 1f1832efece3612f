/// \file
/// A view of the fusing compiler's work. Of this, ArrayFire has only the limit on depth.
/// \ingroup timing
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <string>

namespace af {

class array;

/// How much work the kernels of the whole process have done.
struct JitStats {
  unsigned long long launches;     ///< Kernels run, whether compiled or interpreted.
  unsigned long long compiles;     ///< Kernels that a compiler built.
  unsigned long long diskHits;     ///< Kernels loaded from the cache folder instead.
  unsigned long long bytesStored;  ///< Bytes that kernels wrote to memory.
};

namespace arrayfuse {
/// The totals so far. Subtract two of them to see what a piece of code costs.
AF_ADDITION JitStats jitStats();

/// A text that lists the kernels which evaluating `in` would run, and what each reads and writes. Nothing is
/// run.
AF_ADDITION std::string explain(const array& in);
}  // namespace arrayfuse

/// How many operations deep an expression on the active device may grow before an assignment computes it. At
/// first that is 100.
AFAPI int getMaxJitLen();

/// Sets the depth of `af::getMaxJitLen` for the active device.
/// \throws exception `AF_ERR_ARG` unless `depth` is at least 1.
AFAPI void setMaxJitLen(int depth);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::getMaxJitLen`.
AFAPI af_err af_get_max_jit_len(int* depth);
/// The C form of `af::setMaxJitLen`.
AFAPI af_err af_set_max_jit_len(int depth);

#ifdef __cplusplus
}
#endif
