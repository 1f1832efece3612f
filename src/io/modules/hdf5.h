// What the HDF5 module's files share: libhdf5's handles, errors and types.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <optional>
#include <utility>

#include "graph/dtype.h"

namespace fuse::io::hdf5 {

/// Every call to libhdf5 is made while one lives. Not every build of it is thread-safe, and it would print
/// its errors. The program's own way of reporting them is put back.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  H5E_auto2_t report_ = nullptr;
  void* report_data_ = nullptr;
};

/// Throws what libhdf5 last reported.
[[noreturn]] void refuse();

template <typename Result>
Result checked(Result result) {
  if (result < 0) refuse();
  return result;
}

/// Owns the handle that a call has returned, and throws if that call failed.
class Id {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  ~Id();

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Nothing for what is no number or is wider than ours.
std::optional<af_dtype> dtype_of(hid_t stored);
/// How h5py stores that type, and how it lies in our memory. bf16 is a float with fields of its own.
Id type_for(af_dtype type);
/// What a dataset of the `stored` type, for which `dtype_of` gives `type`, is read as.
Id type_to_read(hid_t stored, af_dtype type);

}  // namespace fuse::io::hdf5
