#pragma once

#include <mutex>
#include <unordered_map>

#include "backend/backend.h"
#include "backend/opencl/calls.h"

namespace fuse::opencl {

/// One context's memory. A `cl_mem` has no address, so each is given a number, and an address is that number
/// above an offset. Thread-safe.
class Memory {
 public:
  /// \param queue One that nothing else uses.
  Memory(cl_context context, cl_command_queue queue, std::uint64_t largest_block)
      : context_(context), queue_(queue), largest_block_(largest_block) {}

  /// These are as in `backend::Device`.
  backend::Address allocate(std::uint64_t bytes);
  void release(backend::Address address);
  backend::Address allocate_pinned(std::uint64_t bytes);
  void release_pinned(backend::Address address);
  backend::Place locate(backend::Address address);
  backend::Address address_of(cl_mem memory, std::uint64_t bytes);

 private:
  /// Null if there is not enough.
  cl_mem create_buffer(cl_mem_flags flags, std::uint64_t bytes);

  cl_context context_;
  cl_command_queue queue_;
  std::uint64_t largest_block_;
  std::mutex mutex_;
  std::vector<cl_mem> blocks_{nullptr};  ///< By number.
  std::vector<std::uint64_t> free_numbers_;
  std::unordered_map<cl_mem, std::uint64_t> numbers_;
  std::unordered_map<backend::Address, cl_mem> pinned_;
};

}  // namespace fuse::opencl
