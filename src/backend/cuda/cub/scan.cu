// A scan in one pass, on CUB's block-wide parts. cub::DeviceScan groups its additions by which blocks happen
// to finish first, so its floating-point results vary from run to run. Here the blocks' totals form a fixed
// tree.
#include <cstring>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_scan.cuh>

#include "backend/cuda/cub/calls.h"
#include "backend/scan_step.h"

namespace fuse::cuda {
namespace {

using backend::ScanStep;

constexpr int kThreads = 256;
/// Each node of the tree has one child for each thread of a warp.
constexpr unsigned kChildren = 32;

/// For each thread; at most 32. Half as many took 13% longer on an H100 (`scan`).
template <typename T>
constexpr int kItems = 128 / sizeof(T);

/// What consecutive elements amount to.
template <typename T>
struct Summary {
  T total;
  bool restarts;
};

template <typename T>
struct Concatenate {
  ScanStep<T> step;

  __device__ Summary<T> nothing() const { return {step.identity, false}; }
  __device__ Summary<T> operator()(const Summary<T>& a, const Summary<T>& b) const {
    return b.restarts ? b : Summary<T>{step(a.total, b.total), a.restarts};
  }
};

/// Passes a summary from one block to others. It starts as zeros. Each word holds 32 bits of the total and
/// says that it has been written, so no fence is needed.
template <typename T>
class Mailbox {
 public:
  __device__ void post(const Summary<T>& summary) {
    std::uint32_t pieces[kWords];
    memcpy(pieces, &summary.total, sizeof(T));
    for (int i = 0; i < kWords; ++i) words_[i] = kPosted | (summary.restarts ? kRestarts : 0) | pieces[i];
  }

  __device__ Summary<T> await() const {
    std::uint32_t pieces[kWords];
    std::uint64_t word = 0;
    for (int i = 0; i < kWords; ++i) {
      do word = words_[i];
      while (word == 0);
      pieces[i] = static_cast<std::uint32_t>(word);
    }
    Summary<T> summary{{}, (word & kRestarts) != 0};
    memcpy(&summary.total, pieces, sizeof(T));
    return summary;
  }

 private:
  static constexpr int kWords = sizeof(T) / sizeof(std::uint32_t);
  static constexpr std::uint64_t kPosted = std::uint64_t{1} << 32, kRestarts = kPosted << 1;

  volatile std::uint64_t words_[kWords];
};

/// Run by a block's first warp: posts the block's summary, and gathers that of all earlier blocks from the
/// elder siblings of each of its ancestors. A last child also posts its parent. As in CUB, waiting for
/// earlier blocks is safe because they start no later.
template <typename T>
struct LookBack {
  using WarpScan = cub::WarpScan<Summary<T>>;

  Concatenate<T> concatenate;
  Mailbox<T>* tree;  ///< Level by level, from the blocks up.
  typename WarpScan::TempStorage& storage;

  __device__ Summary<T> operator()(const Summary<T>& own) const {
    Summary<T> before = concatenate.nothing();
    Mailbox<T>* level = tree;
    bool posts = threadIdx.x == 0;
    for (unsigned node = blockIdx.x, nodes = gridDim.x;; node /= kChildren) {
      if (posts) level[node].post(concatenate(before, own));
      if (node == 0) return before;
      __syncwarp();
      const unsigned elders = node % kChildren;
      Summary<T> elder =
          threadIdx.x < elders ? level[node - elders + threadIdx.x].await() : concatenate.nothing();
      Summary<T> all_elders;
      WarpScan(storage).InclusiveScan(elder, elder, concatenate, all_elders);
      before = concatenate(all_elders, before);
      posts = posts && elders == kChildren - 1;
      level += nodes;
      nodes /= kChildren;
    }
  }
};

/// One bit for each of `items` elements from `first` on, set where the scan restarts.
__device__ unsigned restarts_from(const backend::Scan& job, std::int64_t first, int items) {
  unsigned restarts = 0;
  const std::int64_t along = job.lines == 1 ? first : first % job.length;
  for (std::int64_t i = along == 0 ? 0 : job.length - along; i >= 0 && i < items; i += job.length)
    restarts |= 1U << i;
  if (job.restarts != nullptr)
    for (int i = 0; i < items && first + i < job.length * job.lines; ++i)
      restarts |= job.restarts[first + i] != 0 ? 1U << i : 0;
  return restarts;
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    scan_blocks(backend::Scan job, ScanStep<T> step, Mailbox<T>* tree) {
  using Load = cub::BlockLoad<T, kThreads, kItems<T>, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<T, kThreads, kItems<T>, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using BlockScan = cub::BlockScan<Summary<T>, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } staging;
  __shared__ typename BlockScan::TempStorage block_storage;
  __shared__ typename LookBack<T>::WarpScan::TempStorage warp_storage;

  constexpr std::int64_t kBlock = kThreads * kItems<T>;
  const std::int64_t first = blockIdx.x * kBlock, left = job.length * job.lines - first;
  const int count = static_cast<int>(left < kBlock ? left : kBlock);
  T items[kItems<T>];
  Load(staging.load).Load(static_cast<const T*>(job.in) + first, items, count, step.identity);
  const unsigned restarts = restarts_from(job, first + threadIdx.x * kItems<T>, kItems<T>);

  // Each thread scans its own items, and later adds what came before to those up to its first restart.
  T total = step.identity;
#pragma unroll
  for (int i = 0; i < kItems<T>; ++i) {
    const T so_far = (restarts >> i & 1) != 0 ? step.identity : total;
    total = step(so_far, items[i]);
    items[i] = job.inclusive ? total : so_far;
  }
  LookBack<T> look_back{{step}, tree, warp_storage};
  Summary<T> before;
  BlockScan(block_storage).ExclusiveScan({total, restarts != 0}, before, look_back.concatenate, look_back);
#pragma unroll
  for (int i = 0; i < kItems<T>; ++i)
    if ((restarts & ((2U << i) - 1)) == 0) items[i] = step(before.total, items[i]);

  __syncthreads();
  Store(staging.store).Store(static_cast<T*>(job.out) + first, items, count);
}

/// A thread combines so many terms, so many of those totals, and so many of theirs. A long plain sequence
/// would let a large total swallow each term.
constexpr int kRun = 16;

/// Each thread takes a line, and its neighbours take the lines beside it.
template <typename T>
__global__ void __launch_bounds__(kThreads) scan_side_by_side(backend::Scan job, ScanStep<T> step) {
  const std::int64_t line = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (line >= job.lines) return;
  const std::int64_t start = line / job.stride * job.stride * job.length + line % job.stride;
  T of_groups = step.identity, of_runs = step.identity;
  for (int first = 0; first < job.length; first += kRun) {
    const std::int64_t at = start + first * job.stride, left = job.length - first;
    T items[kRun], total = step.identity;
#pragma unroll
    for (int i = 0; i < kRun; ++i)
      items[i] = i < left ? static_cast<const T*>(job.in)[at + i * job.stride] : step.identity;
    const T before = step(of_groups, of_runs);
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const T so_far = total;
      total = step(total, items[i]);
      if (i < left)
        static_cast<T*>(job.out)[at + i * job.stride] = step(before, job.inclusive ? total : so_far);
    }
    of_runs = step(of_runs, total);
    if (first / kRun % kRun < kRun - 1) continue;
    of_groups = step(of_groups, of_runs);
    of_runs = step.identity;
  }
}

template <typename T>
void scan_as(const backend::Workspace& workspace, const backend::Scan& job, const ScanStep<T>& step) {
  if (job.stride > 1) {
    scan_side_by_side<<<(job.lines - 1) / kThreads + 1, kThreads, 0, stream_of(workspace)>>>(job, step);
    return check(cudaGetLastError(), "scanning");
  }
  const std::int64_t blocks = (job.length * job.lines - 1) / (kThreads * kItems<T>)+1;
  const std::int64_t nodes = blocks + blocks / (kChildren - 1);
  Mailbox<T>* const tree = workspace.scratch<Mailbox<T>>(nodes);
  check(cudaMemsetAsync(tree, 0, nodes * sizeof(Mailbox<T>), stream_of(workspace)), "scanning");
  scan_blocks<<<blocks, kThreads, 0, stream_of(workspace)>>>(job, step, tree);
  check(cudaGetLastError(), "scanning");
}

}  // namespace

bool CubAlgorithms::scans_side_by_side(const backend::Scan& job) const {
  // With fewer lines, too few loads are on their way.
  constexpr std::int64_t kFewestLines = 1 << 15;
  return job.stride >= kChildren && job.lines >= kFewestLines && job.length <= kRun * kRun * kRun;
}

void CubAlgorithms::scan(const backend::Workspace& workspace, const backend::Scan& job) const {
  backend::with_step(job, [&](const auto& step) { scan_as(workspace, job, step); });
}

}  // namespace fuse::cuda
