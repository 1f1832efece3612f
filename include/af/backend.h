/// \file
/// Choosing a backend. Each thread starts on the one that `AF_BACKEND` names, or else the best usable one.
/// \ingroup devices
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <string>
#include <vector>

namespace af {

class array;

/// Chooses where this thread's new arrays live. Existing arrays stay where they are.
/// \throws exception `AF_ERR_ARG`, with the reason, if `backend` cannot start.
AFAPI void setBackend(Backend backend);
/// The backend on which this thread makes new arrays.
AFAPI Backend getActiveBackend();

/// The backends that can start on this machine, as a bit mask of `af::Backend` values.
AFAPI int getAvailableBackends();
/// How many backends can start on this machine.
AFAPI unsigned getBackendCount();

/// The backend that holds `in`, or for an empty array the active one.
AFAPI Backend getBackendId(const array& in);
/// The number of the device that holds `in`, within its backend. An empty array gives the active one.
AFAPI int getDeviceId(const array& in);

namespace arrayfuse {
/// The same value on the device that this thread uses on `backend`, or `in` itself if it is there already.
/// The copy goes through the host.
/// \throws exception `AF_ERR_ARG` if `backend` cannot start.
AF_ADDITION array toBackend(const array& in, Backend backend);

/// The same value on another device of the array's own backend, or `in` itself if it is there already. CUDA
/// queues the copy, and OpenCL takes it through the host.
/// \throws exception `AF_ERR_ARG` if there is no such device.
AF_ADDITION array toDevice(const array& in, int device);
}  // namespace arrayfuse

/// What `af-info` prints about one device.
struct DeviceReport {
  std::string name;           ///< As the vendor gives it.
  std::string details;        ///< What `info` prints after the name and the memory.
  unsigned long long memory;  ///< In bytes.
  double gflops;              ///< An estimate of the peak in f32, or 0 if there is none.
  int nativeId;               ///< The vendor's own number for it.
};

/// What `af-info` prints about one backend.
struct BackendReport {
  Backend id;                                ///< The value for `af::setBackend`.
  std::string name;                          ///< As `AF_BACKEND` spells it.
  std::string library;                       ///< Its file, if that was found.
  std::string obstacle;                      ///< Why it cannot start and how to mend that, or else empty.
  std::string versions;                      ///< Of its driver and its compiler.
  std::vector<DeviceReport> devices;         ///< In the numbering of `setDevice`.
  std::vector<std::string> unusableDevices;  ///< Each one's name, and why it is left out.
};

/// What `af-info` prints about the compiled kernels on disk.
struct KernelCacheReport {
  std::string folder;          ///< Where they are kept, or empty if there is no such folder.
  unsigned long long entries;  ///< How many kernels there are.
  unsigned long long bytes;    ///< Their size in all.
};

namespace arrayfuse {
/// Tries every backend, whatever `AF_BACKEND` holds, and lists them in order of preference.
AF_ADDITION std::vector<BackendReport> backendReports();
/// Counts the compiled kernels on disk.
AF_ADDITION KernelCacheReport kernelCacheReport();

/// Removes the compiled kernels from the disk, and no other file, and returns what it removed. Other
/// processes may be using the cache.
/// \throws exception `AF_ERR_RUNTIME` if an entry cannot be removed.
AF_ADDITION KernelCacheReport clearKernelCache();
}  // namespace arrayfuse

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::setBackend`.
AFAPI af_err af_set_backend(af_backend backend);
/// The C form of `af::getActiveBackend`.
AFAPI af_err af_get_active_backend(af_backend* backend);
/// The C form of `af::getAvailableBackends`.
AFAPI af_err af_get_available_backends(int* mask);
/// The C form of `af::getBackendCount`.
AFAPI af_err af_get_backend_count(unsigned* count);
/// The C form of `af::getBackendId`.
AFAPI af_err af_get_backend_id(af_backend* backend, af_array array);
/// The C form of `af::getDeviceId`.
AFAPI af_err af_get_device_id(int* device, af_array array);

#ifdef __cplusplus
}
#endif
