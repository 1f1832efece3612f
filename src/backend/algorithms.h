// The few algorithms that cannot be written as graph operations. nvcc reads this too, as C++17.
//
// Pointers are to dense elements in the device's memory, of which there is at least one. Work is queued.
#pragma once

#include <string>

#include "backend/vendor.h"

namespace fuse::backend {

/// Lists the positions of the bytes that are not 0, in order.
struct Compaction {
  const std::uint8_t* flags = nullptr;
  std::int64_t count = 0;  ///< At most 2^32.
  std::uint32_t* positions = nullptr;
};

/// Sorts each of `lines` consecutive runs of `length` unsigned keys, ascending and stably.
struct Sort {
  std::int64_t length = 0, lines = 0;
  int bits = 0;  ///< How many of a key's low bits can be set. Keys are u32 if that holds them, or else u64.
  void* keys = nullptr;  ///< May be overwritten, like `payload`.
  void* sorted_keys = nullptr;
  std::uint32_t* payload = nullptr;  ///< What moves with the keys, or null.
  std::uint32_t* sorted_payload = nullptr;
};

/// Running totals along each of `lines` consecutive runs of `length` elements. The result repeats bit for
/// bit.
struct Scan {
  std::int64_t length = 0, lines = 0;
  af_dtype type = f32;  ///< Of at least four bytes.
  af_binary_op operation = AF_BINARY_ADD;
  bool inclusive = true;
  const void* in = nullptr;
  void* out = nullptr;
  const std::uint8_t* restarts = nullptr;  ///< If given, a total also starts afresh where this is not 0.
  /// From one element of a line to the next. So many lines then lie side by side, and have no restarts.
  std::int64_t stride = 1;
};

/// Portable kernels stand in for these on a device that lacks them.
class Algorithms : public VendorCalls {
 public:
  static constexpr const char* kFamily = "algorithms";

  /// Why they cannot run on the device that this thread is visiting, or else nothing.
  virtual std::string obstacle() const { return ""; }
  /// Whether it takes the job's `stride`, or needs the lines transposed first. The job has only its extents
  /// yet.
  virtual bool scans_side_by_side(const Scan& /*job*/) const { return false; }

  virtual void compact(const Workspace& workspace, const Compaction& job) const = 0;
  virtual void sort(const Workspace& workspace, const Sort& job) const = 0;
  virtual void scan(const Workspace& workspace, const Scan& job) const = 0;

 protected:
  ~Algorithms() = default;
};

}  // namespace fuse::backend
