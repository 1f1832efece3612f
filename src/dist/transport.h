// The engines that carry arrays between ranks.
#pragma once

#include <af/defines.h>
#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace fuse::dist {

/// What an engine does with dense elements in its own kind of memory.
struct Transfer {
  enum Kind : std::uint8_t { AllReduce, Reduce, Broadcast, Send, Receive };

  Kind kind;
  const void* in;  ///< Null on a rank that only gets data. It may be `out`.
  void* out;       ///< Null on a rank that only gives data.
  std::int64_t count;
  af_dtype type;  ///< u8, s8, or a real type of 32 or 64 bits.
  int peer = 0;   ///< The root, or the other rank.
  af_binary_op op = AF_BINARY_ADD;
};

class Transport {
 public:
  virtual ~Transport() = default;
  /// They run side by side. Those between two ranks pair up in their order.
  virtual void run(std::span<const Transfer> transfers) = 0;
};

void check_mpi(int result, const char* action);

/// For the host's memory.
std::unique_ptr<Transport> open_mpi(MPI_Comm ranks);
/// For the memory of each rank's active CUDA device. All ranks call it, and all get null or none does.
/// \param obstacle Receives the reason for null.
std::unique_ptr<Transport> open_nccl(MPI_Comm ranks, std::string& obstacle);

}  // namespace fuse::dist
