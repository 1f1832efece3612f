#include <algorithm>
#include <array>
#include <vector>

#include "backend/support.h"
#include "dist/transport.h"
#include "graph/dtype.h"

namespace fuse::dist {
namespace {

/// MPI counts with an int. Pieces far below that limit also bound its own scratch memory.
constexpr std::int64_t kPieceBytes = 1 << 28;

MPI_Datatype mpi_type(af_dtype type) {
  switch (type) {
    case s8: return MPI_INT8_T;
    case s32: return MPI_INT32_T;
    case u32: return MPI_UINT32_T;
    case s64: return MPI_INT64_T;
    case u64: return MPI_UINT64_T;
    case f32: return MPI_FLOAT;
    case f64: return MPI_DOUBLE;
    default: return MPI_UINT8_T;
  }
}

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(MPI_Comm ranks) : ranks_(ranks) {}

  void run(std::span<const Transfer> transfers) override {
    std::vector<MPI_Request> requests;
    for (const Transfer& whole : transfers) {
      const std::int64_t size = size_of(whole.type);
      for (std::int64_t done = 0; done < whole.count * size; done += kPieceBytes) {
        Transfer piece = whole;
        piece.count = std::min(whole.count - done / size, kPieceBytes / size);
        if (whole.in != nullptr) piece.in = static_cast<const char*>(whole.in) + done;
        if (whole.out != nullptr) piece.out = static_cast<char*>(whole.out) + done;
        check_mpi(start(piece, &requests.emplace_back()), "starting a transfer");
      }
    }
    check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
              "transferring");
  }

 private:
  int start(const Transfer& piece, MPI_Request* request) const {
    const auto count = static_cast<int>(piece.count);
    MPI_Datatype type = mpi_type(piece.type);
    MPI_Op op = std::array{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX}[piece.op];
    const void* const terms = piece.in == piece.out ? MPI_IN_PLACE : piece.in;
    switch (piece.kind) {
      case Transfer::AllReduce: return MPI_Iallreduce(terms, piece.out, count, type, op, ranks_, request);
      case Transfer::Reduce:
        return MPI_Ireduce(terms, piece.out, count, type, op, piece.peer, ranks_, request);
      case Transfer::Broadcast: return MPI_Ibcast(piece.out, count, type, piece.peer, ranks_, request);
      case Transfer::Send: return MPI_Isend(piece.in, count, type, piece.peer, 0, ranks_, request);
      default: return MPI_Irecv(piece.out, count, type, piece.peer, 0, ranks_, request);
    }
  }

  MPI_Comm ranks_;
};

}  // namespace

void check_mpi(int result, const char* action) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  fail(AF_ERR_RUNTIME, "MPI failed while {}: {}", action, text.data());
}

std::unique_ptr<Transport> open_mpi(MPI_Comm ranks) { return std::make_unique<MpiTransport>(ranks); }

}  // namespace fuse::dist
