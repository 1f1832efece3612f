/// \file
/// Sharing arrays with other libraries through DLPack. Element (i, j) here is element [i, j] there.
/// \ingroup interop
#pragma once

#include <af/array.h>

#ifdef __cplusplus
struct DLManagedTensor;

namespace af {

namespace arrayfuse {
/// A DLPack tensor on the array's memory, which stays valid until the consumer calls its deleter. The array
/// is evaluated and waited for, and is copied only if another array shares its memory. Before DLPack 0.8, b8
/// goes as u8.
/// \throws exception `AF_ERR_NOT_CONFIGURED` in a build without DLPack.
AF_ADDITION DLManagedTensor* toDLPack(const array& in);

/// An array on a DLPack tensor's memory and device, with its shape, type and strides. The producer's work on
/// it must be finished. The library calls the deleter when it is done, unless this throws.
/// \throws exception `AF_ERR_TYPE` for an element type that arrays lack; `AF_ERR_SIZE` for more than eight
/// dimensions; `AF_ERR_NOT_SUPPORTED` for an unknown kind of device; `AF_ERR_ARG` for data that is not
/// aligned; `AF_ERR_NOT_CONFIGURED` in a build without DLPack.
AF_ADDITION array fromDLPack(DLManagedTensor* managed);
}  // namespace arrayfuse

}  // namespace af
#endif
