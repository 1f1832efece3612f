/// \file
/// Arrays across the processes of an MPI job. ArrayFire has none of this. Link `ArrayFuse::dist`.
/// \ingroup distributed
#pragma once

#include <af/array.h>
#include <mpi.h>

#include <string>

namespace af {
namespace dist {

/// One rank's run of positions.
struct Share {
  /// The first position, and how many there are.
  dim_t first, count;
};

/// Ranks that work together. CUDA arrays travel through NCCL on the calling thread's stream, and all others
/// through MPI. A result is on the device of this rank's argument, or if that is empty, the active one.
///
/// All ranks make the same calls in the same order, apart from `send` and `receive`. If they disagree on the
/// call, a type, a shape or an argument, or one lacks memory, each throws the same `exception`, and the
/// communicator stays usable. One thread at a time may use it. A call that MPI's thread level forbids is
/// `AF_ERR_RUNTIME`: after plain `MPI_Init`, that is any call from another thread.
class AFAPI Communicator {
 public:
  /// Joins the ranks of an MPI communicator, which all make this call together, after `MPI_Init`. Its
  /// messages never meet the program's own.
  /// \param takeLocalGpu On CUDA, whether to make this thread's device the one of its rank on its machine.
  /// Only the process's first communicator does.
  /// \throws exception `AF_ERR_RUNTIME` unless MPI is running; `AF_ERR_ARG` for `MPI_COMM_NULL`.
  explicit Communicator(MPI_Comm ranks = MPI_COMM_WORLD, bool takeLocalGpu = true);
  /// A communicator cannot be copied.
  Communicator(const Communicator&) = delete;
  /// A communicator cannot be assigned to.
  Communicator& operator=(const Communicator&) = delete;
  /// Frees what it holds of MPI and NCCL.
  ~Communicator();

  /// This process's number among the ranks, from 0.
  int rank() const;
  /// The number of ranks.
  int size() const;

  /// This rank's part of `extent` positions. The first ranks take one more where it does not divide.
  /// \throws exception `AF_ERR_SIZE` for a negative extent.
  Share share(dim_t extent) const;
  /// "NCCL" or "MPI", with the reason if CUDA arrays have to go through the host.
  std::string transport() const;

  /// Combines corresponding elements of all ranks, and gives each the result, in their own shape and type. A
  /// minimum or a maximum skips NaN, and b8 gives 0 or 1.
  /// \throws exception `AF_ERR_SIZE` or `AF_ERR_DIFF_TYPE` if the ranks' arrays differ so; `AF_ERR_TYPE` to
  /// do other than add complex values.
  array allReduce(const array& in, binaryOp op = AF_BINARY_ADD) const;

  /// Gives every rank the array of `root`. The others pass an empty array, or one of that shape and type.
  /// \throws exception `AF_ERR_ARG` unless `root` is a rank; `AF_ERR_SIZE` or `AF_ERR_DIFF_TYPE` for another
  /// array.
  array broadcast(const array& in, int root = 0) const;

  /// Gives every rank all ranks' arrays, joined along `dim`. They may differ in that extent, or be empty.
  /// \throws exception `AF_ERR_SIZE` or `AF_ERR_DIFF_TYPE` if they differ otherwise.
  array allGather(const array& in, int dim) const;
  /// This rank's `share` along `dim` of what `allReduce` would give, with the same errors.
  array reduceScatter(const array& in, int dim, binaryOp op = AF_BINARY_ADD) const;

  /// `part` with `width` slices of each neighbouring rank's part joined on along `dim`. At the two ends of
  /// the whole, `border` works as in `af::pad`, so `AF_PAD_PERIODIC` makes the first and the last rank
  /// neighbours. Parts may differ in their extent along `dim`.
  /// \throws exception `AF_ERR_ARG` for a `width` below 1; `AF_ERR_SIZE` if a part is narrower than that.
  array exchangeHalo(const array& part, int dim, dim_t width = 1, borderType border = AF_PAD_PERIODIC) const;

  /// Sends an array to rank `to`. It returns once that has called `receive`, so two ranks must not both send
  /// first.
  /// \throws exception `AF_ERR_ARG` unless `to` is another rank, and receives.
  void send(const array& in, int to) const;

  /// Waits for the array that rank `from` sends, which has the type and the shape that it had there.
  /// \throws exception `AF_ERR_ARG` unless `from` is another rank, and sends.
  array receive(int from) const;

 private:
  class State;
  State* state_;
};

}  // namespace dist
}  // namespace af
