/// \file
/// How an array lies in memory. Asking evaluates it. Offsets and strides count elements. Include
/// `<af/internal.h>` by itself.
/// \ingroup memory
#pragma once

#include <af/array.h>
#include <af/defines.h>

#ifdef __cplusplus

namespace af {

/// An array whose element (i, j, k, l) is at `data` plus `offset` plus each position times its stride. Host
/// memory is copied, and device memory is taken over as by the constructor of `af::array`.
/// \throws exception `AF_ERR_ARG` for a negative offset or stride.
AFAPI array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype type,
                               source where);

/// The distance in memory between neighbours along each dimension. A dimension of extent 1 reports the stride
/// that continues the one before it.
/// \throws exception `AF_ERR_SIZE` for more than four dimensions.
AFAPI dim4 getStrides(const array& in);
/// How far the first element lies from the start of its buffer.
AFAPI dim_t getOffset(const array& in);
/// The start of the buffer, which other arrays may share. It is neither locked nor copied, so only read it.
AFAPI void* getRawPtr(const array& in);
/// Whether the elements follow each other without gaps.
AFAPI bool isLinear(const array& in);
/// Whether the array has its memory in its own right, which a slice that uses its parent's has not.
AFAPI bool isOwner(const array& in);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::createStridedArray`.
AFAPI af_err af_create_strided_array(af_array* out, const void* data, dim_t offset, unsigned count,
                                     const dim_t* extents, const dim_t* strides, af_dtype type,
                                     af_source where);
/// The C form of `af::getStrides`.
AFAPI af_err af_get_strides(dim_t* s0, dim_t* s1, dim_t* s2, dim_t* s3, af_array in);
/// The C form of `af::getOffset`.
AFAPI af_err af_get_offset(dim_t* offset, af_array in);
/// The C form of `af::getRawPtr`.
AFAPI af_err af_get_raw_ptr(void** memory, af_array in);
/// The C form of `af::isLinear`.
AFAPI af_err af_is_linear(bool* result, af_array in);
/// The C form of `af::isOwner`.
AFAPI af_err af_is_owner(bool* result, af_array in);
/// The C form of `af::array::allocated`. It evaluates nothing.
AFAPI af_err af_get_allocated_bytes(size_t* bytes, af_array in);

#ifdef __cplusplus
}
#endif
