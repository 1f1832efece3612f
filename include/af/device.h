/// \file
/// The devices of the active backend, and their memory.
/// \ingroup devices
#pragma once

#include <af/defines.h>
#include <af/traits.hpp>

#ifdef __cplusplus

namespace af {

/// Prints the version, the backend and its devices; the active one is in square brackets.
AFAPI void info();
/// What `af::info` prints, as a text to be given to `af::freeHost`. `verbose` has no effect.
AFAPI const char* infoString(bool verbose = false);

/// Describes the active device. It fills buffers of 64, 10, 64 and 10 bytes with its name, its backend, its
/// software and its architecture. Any of them may be null.
AFAPI void deviceInfo(char* name, char* platform, char* toolkit, char* compute);

/// Whether `device` can compute in f64 and c64.
/// \throws exception `AF_ERR_ARG` if there is no such device.
AFAPI bool isDoubleAvailable(int device);

/// Whether `device` can compute in f16. Every one can, as f16 is computed in f32.
/// \throws exception `AF_ERR_ARG` if there is no such device.
AFAPI bool isHalfAvailable(int device);

/// How many devices the active backend has. They are numbered from 0.
AFAPI int getDeviceCount();
/// The number of the device on which this thread makes new arrays.
AFAPI int getDevice();

/// Chooses the device of the active backend on which this thread makes new arrays. Existing arrays stay where
/// they are.
/// \throws exception `AF_ERR_ARG` if there is no such device.
AFAPI void setDevice(int device);

/// Waits for the work on `device`, by default the active one.
///
/// It first runs the pending reductions, convolutions, products, transforms, sorts, scans and random draws
/// that this thread's live arrays hold, so that timing code times them. Elementwise results stay pending:
/// call `af::eval` for those.
/// \throws exception `AF_ERR_ARG` if there is no such device; `AF_ERR_SIZE` if a finished `af::gather` or
/// `af::scatter` met an index outside its array.
AFAPI void sync(int device = -1);

/// Takes memory on the active device from the pool, until it is given to `af::freeV2`. No bytes give null. On
/// OpenCL it is a `cl_mem`.
/// \throws exception `AF_ERR_NO_MEM` if there is not enough.
AFAPI void* allocV2(size_t bytes);
/// Returns memory from `af::allocV2` to the pool. Its device must be the active one. Null does nothing.
AFAPI void freeV2(const void* memory);
/// `af::allocV2` of room for so many elements. Deprecated: use that.
AF_DEPRECATED("Use af::allocV2") AFAPI void* alloc(size_t elements, dtype type);
template <typename T>
AF_DEPRECATED("Use af::allocV2")
T* alloc(size_t elements) {
  return static_cast<T*>(allocV2(elements * sizeof(T)));
}
/// Deprecated: use `af::freeV2`, which is the same.
AF_DEPRECATED("Use af::freeV2") AFAPI void free(const void* memory);

/// Takes host memory for so many elements, of the kind that the active device copies fastest. Give it to
/// `af::freePinned`.
/// \throws exception `AF_ERR_NO_MEM` if there is not enough.
AFAPI void* pinned(size_t elements, dtype type);
template <typename T>
T* pinned(size_t elements) {
  return static_cast<T*>(pinned(elements, detail::dtypeOf<T>()));
}
/// Returns memory from `af::pinned`. Its device must be the active one. Null does nothing.
AFAPI void freePinned(const void* memory);

/// Takes ordinary host memory for so many elements, to be given to `af::freeHost`.
/// \throws exception `AF_ERR_NO_MEM` if there is not enough.
AFAPI void* allocHost(size_t elements, dtype type);
template <typename T>
T* allocHost(size_t elements) {
  return static_cast<T*>(allocHost(elements, detail::dtypeOf<T>()));
}

/// Frees what `af::allocHost`, `af::array::host`, `af::toString` and `af::infoString` return. Null does
/// nothing.
AFAPI void freeHost(const void* memory);

/// How much the active device's pool holds, and how much of that is in use. An array that is yet to be
/// computed has no buffer. Any argument may be null.
/// \throws exception `AF_ERR_NOT_SUPPORTED` while a memory manager of your own is in charge.
AFAPI void deviceMemInfo(size_t* bytes_held, size_t* buffers_held, size_t* bytes_in_use,
                         size_t* buffers_in_use);

/// Prints `title`, and each buffer of `device` with its size and its locks. -1 is the active device.
/// \throws exception `AF_ERR_ARG` if there is no such device.
AFAPI void printMemInfo(const char* title = nullptr, int device = -1);

/// Gives the pool's unused buffers back to the active device. The library also does so before an allocation
/// would fail.
AFAPI void deviceGC();

/// Sets the step to a multiple of which the active device's pool rounds sizes up. It is 1024 bytes at first.
/// \throws exception `AF_ERR_ARG` for 0, or more than the device's memory; `AF_ERR_NOT_SUPPORTED` while a
/// memory manager of your own is in charge.
AFAPI void setMemStepSize(size_t bytes);

/// The step of `af::setMemStepSize`, in bytes.
/// \throws exception `AF_ERR_NOT_SUPPORTED` while a memory manager of your own is in charge.
AFAPI size_t getMemStepSize();

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// Starts the default backend now, and returns its error if it cannot. Any other call starts it too.
AFAPI af_err af_init(void);
/// The C form of `af::info`.
AFAPI af_err af_info(void);
/// The C form of `af::infoString`.
AFAPI af_err af_info_string(char** text, bool verbose);
/// The C form of `af::deviceInfo`.
AFAPI af_err af_device_info(char* name, char* platform, char* toolkit, char* compute);
/// The C form of `af::getDeviceCount`.
AFAPI af_err af_get_device_count(int* count);
/// The C form of `af::getDevice`.
AFAPI af_err af_get_device(int* device);
/// The C form of `af::setDevice`.
AFAPI af_err af_set_device(int device);
/// The C form of `af::isDoubleAvailable`.
AFAPI af_err af_get_dbl_support(bool* available, int device);
/// The C form of `af::isHalfAvailable`.
AFAPI af_err af_get_half_support(bool* available, int device);
/// The C form of `af::sync`.
AFAPI af_err af_sync(int device);

/// The C form of `af::allocV2`.
AFAPI af_err af_alloc_device_v2(void** memory, dim_t bytes);
/// The C form of `af::freeV2`.
AFAPI af_err af_free_device_v2(void* memory);
/// Deprecated: use `af_alloc_device_v2`, which is the same.
AF_DEPRECATED("Use af_alloc_device_v2")
AFAPI af_err af_alloc_device(void** memory, dim_t bytes);
/// Deprecated: use `af_free_device_v2`, which is the same.
AF_DEPRECATED("Use af_free_device_v2")
AFAPI af_err af_free_device(void* memory);
/// The C form of `af::pinned`, with a size in bytes.
AFAPI af_err af_alloc_pinned(void** memory, dim_t bytes);
/// The C form of `af::freePinned`.
AFAPI af_err af_free_pinned(void* memory);
/// The C form of `af::allocHost`, with a size in bytes.
AFAPI af_err af_alloc_host(void** memory, dim_t bytes);
/// The C form of `af::freeHost`.
AFAPI af_err af_free_host(void* memory);
/// The C form of `af::deviceMemInfo`.
AFAPI af_err af_device_mem_info(size_t* bytes_held, size_t* buffers_held, size_t* bytes_in_use,
                                size_t* buffers_in_use);
/// The C form of `af::printMemInfo`.
AFAPI af_err af_print_mem_info(const char* title, int device);
/// The C form of `af::deviceGC`.
AFAPI af_err af_device_gc(void);
/// The C form of `af::setMemStepSize`.
AFAPI af_err af_set_mem_step_size(size_t bytes);
/// The C form of `af::getMemStepSize`.
AFAPI af_err af_get_mem_step_size(size_t* bytes);

/// An array that takes over the device's memory at `data`, as the constructor of `af::array` does with
/// `afDevice`. It has up to four extents.
AFAPI af_err af_device_array(af_array* array, void* data, unsigned count, const dim_t* extents,
                             af_dtype type);
/// The C form of `af::array::device`.
AFAPI af_err af_get_device_ptr(void** memory, af_array array);
/// The C form of `af::array::lock`.
AFAPI af_err af_lock_array(af_array array);
/// The C form of `af::array::unlock`.
AFAPI af_err af_unlock_array(af_array array);
/// The C form of `af::array::isLocked`.
AFAPI af_err af_is_locked_array(bool* locked, af_array array);
/// Deprecated: use `af_lock_array`, which is the same.
AF_DEPRECATED("Use af_lock_array")
AFAPI af_err af_lock_device_ptr(af_array array);
/// Deprecated: use `af_unlock_array`, which is the same.
AF_DEPRECATED("Use af_unlock_array")
AFAPI af_err af_unlock_device_ptr(af_array array);

/// Chooses the folder for compiled kernels. The variable `AF_JIT_KERNEL_CACHE_DIRECTORY` wins unless
/// `override_env` is not 0.
AFAPI af_err af_set_kernel_cache_directory(const char* path, int override_env);

/// Tells the folder for compiled kernels.
///
/// With a null `path`, it sets `*length` to the path's length, without a terminator. Otherwise `*length` is
/// the room in `path`, which gets a terminator only if that fits. Too little room is `AF_ERR_SIZE`. A null
/// `length` promises room for the path, but not for a terminator.
AFAPI af_err af_get_kernel_cache_directory(size_t* length, char* path);

#ifdef __cplusplus
}
#endif
