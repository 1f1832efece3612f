/// \file
/// Working beside your own OpenCL code. Each function is about the device that this thread uses on the OpenCL
/// backend. There, what other backends give and take as a device pointer is a `cl_mem`.
/// \ingroup interop
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
/// The version of OpenCL whose functions are declared, unless the program has chosen one.
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <af/array.h>
#include <af/defines.h>
#include <af/exception.h>

/// The kinds of OpenCL device.
typedef enum {
  AFCL_DEVICE_TYPE_UNKNOWN = -1,                     ///< None of the others.
  AFCL_DEVICE_TYPE_CPU = CL_DEVICE_TYPE_CPU,         ///< The host's processor.
  AFCL_DEVICE_TYPE_GPU = CL_DEVICE_TYPE_GPU,         ///< A graphics processor.
  AFCL_DEVICE_TYPE_ACC = CL_DEVICE_TYPE_ACCELERATOR  ///< An accelerator.
} afcl_device_type;

/// The makers of OpenCL drivers.
typedef enum {
  AFCL_PLATFORM_UNKNOWN = -1,  ///< None of the others.
  AFCL_PLATFORM_AMD,           ///< AMD.
  AFCL_PLATFORM_APPLE,         ///< Apple.
  AFCL_PLATFORM_INTEL,         ///< Intel.
  AFCL_PLATFORM_NVIDIA,        ///< NVIDIA.
  AFCL_PLATFORM_BEIGNET,       ///< Beignet, an open driver for Intel's GPUs.
  AFCL_PLATFORM_POCL           ///< PoCL, the portable open driver.
} afcl_platform;

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `afcl::getContext`.
AFAPI af_err afcl_get_context(cl_context* context, bool retain);
/// The C form of `afcl::getQueue`.
AFAPI af_err afcl_get_queue(cl_command_queue* queue, bool retain);
/// The C form of `afcl::getDeviceId`.
AFAPI af_err afcl_get_device_id(cl_device_id* device);
/// The C form of `afcl::getDeviceType`.
AFAPI af_err afcl_get_device_type(afcl_device_type* type);
/// The C form of `afcl::getPlatform`.
AFAPI af_err afcl_get_platform(afcl_platform* platform);

/// The C form of `afcl::setDeviceId`.
AFAPI af_err afcl_set_device_id(cl_device_id device);

/// The C form of `afcl::addDevice`.
AFAPI af_err afcl_add_device_context(cl_device_id device, cl_context context, cl_command_queue queue);
/// The C form of `afcl::setDevice`.
AFAPI af_err afcl_set_device_context(cl_device_id device, cl_context context);
/// The C form of `afcl::deleteDevice`.
AFAPI af_err afcl_delete_device_context(cl_device_id device, cl_context context);

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
namespace afcl {

/// The C++ name of `afcl_device_type`.
typedef afcl_device_type deviceType;
/// The C++ name of `afcl_platform`.
typedef afcl_platform platform;

namespace detail {

template <typename Result, typename... Arguments>
Result ask(af_err (*function)(Result*, Arguments...), Arguments... arguments) {
  Result result{};
  af::detail::rethrowIfFailed(function(&result, arguments...));
  return result;
}

}  // namespace detail

/// The device's OpenCL context. With `retain`, the caller gets a reference to release.
inline cl_context getContext(bool retain = false) { return detail::ask(afcl_get_context, retain); }

/// The queue on which the library runs this thread's work, in order. With `retain`, the caller gets a
/// reference to release.
inline cl_command_queue getQueue(bool retain = false) { return detail::ask(afcl_get_queue, retain); }
/// OpenCL's own id for the device.
inline cl_device_id getDeviceId() { return detail::ask(afcl_get_device_id); }
/// Whether the device is a CPU, a GPU or an accelerator.
inline deviceType getDeviceType() { return detail::ask(afcl_get_device_type); }
/// Whose driver runs the device.
inline platform getPlatform() { return detail::ask(afcl_get_platform); }

/// Chooses this thread's device as `af::setDevice` does: the first one with this id.
/// \throws exception `AF_ERR_ARG` if there is none.
inline void setDeviceId(cl_device_id device) { af::detail::rethrowIfFailed(afcl_set_device_id(device)); }

/// Appends a device that works in your context. `queue` runs in order, or is null for a new one. The library
/// holds references to both until the process ends.
inline void addDevice(cl_device_id device, cl_context context, cl_command_queue queue) {
  af::detail::rethrowIfFailed(afcl_add_device_context(device, context, queue));
}

/// Chooses this thread's device as `af::setDevice` does: the one with this id in this context.
/// \throws exception `AF_ERR_ARG` if there is none.
inline void setDevice(cl_device_id device, cl_context context) {
  af::detail::rethrowIfFailed(afcl_set_device_context(device, context));
}

/// Takes a device that `afcl::addDevice` has added off the list, and frees its unused memory. Arrays that are
/// on it stay usable.
/// \throws exception `AF_ERR_ARG` if there is no such device.
inline void deleteDevice(cl_device_id device, cl_context context) {
  af::detail::rethrowIfFailed(afcl_delete_device_context(device, context));
}

/// An array in `memory`, with no copy. It takes over your reference, or with `retain`, holds one of its own.
/// \throws af::exception `AF_ERR_ARG` for memory of another context, and `AF_ERR_SIZE` if it is too small.
AFAPI af::array array(af::dim4 dims, cl_mem memory, af::dtype type, bool retain = false);

inline af::array array(dim_t d0, cl_mem memory, af::dtype type, bool retain = false) {
  return array(af::dim4(d0), memory, type, retain);
}

inline af::array array(dim_t d0, dim_t d1, cl_mem memory, af::dtype type, bool retain = false) {
  return array(af::dim4(d0, d1), memory, type, retain);
}

inline af::array array(dim_t d0, dim_t d1, dim_t d2, cl_mem memory, af::dtype type, bool retain = false) {
  return array(af::dim4(d0, d1, d2), memory, type, retain);
}

inline af::array array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, cl_mem memory, af::dtype type,
                       bool retain = false) {
  return array(af::dim4(d0, d1, d2, d3), memory, type, retain);
}

}  // namespace afcl
#endif
