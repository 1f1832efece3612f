/// \file
/// The versioned tensors of DLPack 1, which can be read-only. `<af/dlpack.h>` has the older kind.
/// \ingroup interop
#pragma once

#include <af/dlpack.h>

#ifdef __cplusplus
struct DLManagedTensorVersioned;

namespace af {

namespace arrayfuse {
/// As `af::toDLPack`, but the tensor is versioned, and b8 is always `kDLBool`.
/// \param readOnly Flags the tensor so. It then shares the memory even if other arrays do, and keeps its
/// values when they are assigned to.
AF_ADDITION DLManagedTensorVersioned* toDLPackVersioned(const array& in, bool readOnly = false);

/// As `af::fromDLPack`, for a versioned tensor. A read-only one is taken as by `af::borrowArray` of `const`
/// memory: it must not change, and a write to the array does not reach it.
/// \throws exception as `af::fromDLPack` does, and `AF_ERR_NOT_SUPPORTED` unless the major version is 1. As
/// DLPack asks, the deleter has then been called. After any other error it has not.
AF_ADDITION array fromDLPackVersioned(DLManagedTensorVersioned* managed);
}  // namespace arrayfuse

}  // namespace af
#endif
