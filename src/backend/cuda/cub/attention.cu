// Each warp takes 32 queries, and its block goes through the keys 64 at a time. A thread has 8 x 8 of the
// scores, and as many sums of values. Each query's weights are relative to its greatest score so far, and its
// sums shrink whenever that grows.
#include <cuda_pipeline.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "backend/attention.h"
#include "backend/cuda/cub/calls.h"

namespace fuse::cuda {
namespace {

using backend::Attention;

constexpr int kWarp = 32, kMostWarps = 4, kFewestWarps = 3;
constexpr int kKeys = 64;     ///< At a time.
constexpr int kLongest = 64;  ///< Of a key or a value.
constexpr int kEach = 8;      ///< The queries of a thread, and its keys.
/// In a longer plain sequence, a large sum would swallow the digits of each term.
constexpr int kKeysInSequence = 4096;
/// With gaps, the columns that a warp reads together start in different banks. A query's gap holds what
/// `end_sequence` keeps.
constexpr int kPitch = kLongest + 4, kWeightPitch = kKeys + 8;

constexpr int shared_bytes(int warps) {
  return (2 * kKeys * kPitch + warps * kWarp * (kPitch + kWeightPitch)) * static_cast<int>(sizeof(float));
}

template <typename T>
__device__ T* matrix_of(const Attention::Batch<T>& batch, const Attention& job, int matrix) {
  return batch.data + matrix % job.batch[0] * batch.strides[2] + matrix / job.batch[0] * batch.strides[3];
}

/// Starts to copy `count` columns, of which only the first `valid` exist. The others become 0.
__device__ void start_copy(float* to, const float* from, int length, int count, int valid) {
  constexpr int kPacks = kLongest / Attention::kPack;
  const int row = static_cast<int>(threadIdx.x) % kPacks * Attention::kPack;
  for (int column = static_cast<int>(threadIdx.x) / kPacks; column < count && row < length;
       column += static_cast<int>(blockDim.x) / kPacks) {
    if (column < valid)
      __pipeline_memcpy_async(to + column * kPitch + row, from + column * length + row, sizeof(float4));
    else
      *reinterpret_cast<float4*>(to + column * kPitch + row) = {};
  }
  __pipeline_commit();
}

__device__ void finish_copies() {
  __pipeline_wait_prior(0);
  __syncthreads();
}

struct alignas(16) Pack {
  float at[Attention::kPack];
};

__device__ Pack pack_at(const float* place) { return *reinterpret_cast<const Pack*>(place); }

/// Among the eight threads that share a query, which are those that differ in bits 1 to 3.
template <typename Combine>
__device__ float across_keys(float own, Combine combine) {
  for (int distance = 2; distance < 2 * kEach; distance *= 2)
    own = combine(own, __shfl_xor_sync(~0U, own, distance));
  return own;
}

/// A thread's queries lie 4 apart from `queries` on, and its keys 8 apart.
__device__ void add_dot_products(float (&scores)[kEach][kEach], const float* queries, const float* keys,
                                 int depth) {
#pragma unroll 1
  for (int row = 0; row < depth; row += Attention::kPack) {
    Pack query[kEach], key[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      query[i] = pack_at(queries + 4 * i * kPitch + row);
      key[i] = pack_at(keys + kEach * i * kPitch + row);
    }
#pragma unroll
    for (int k = 0; k < Attention::kPack; ++k)
#pragma unroll
      for (int j = 0; j < kEach; ++j)
#pragma unroll
        for (int i = 0; i < kEach; ++i) scores[i][j] = fmaf(query[i].at[k], key[j].at[k], scores[i][j]);
  }
}

/// A thread's packs of each value lie 32 apart.
template <int kPacks>
__device__ void add_values(float (&sums)[kEach][4 * kPacks], const float* weights, const float* values) {
#pragma unroll 1
  for (int key = 0; key < kKeys; key += Attention::kPack) {
    Pack weight[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) weight[i] = pack_at(weights + 4 * i * kWeightPitch + key);
#pragma unroll
    for (int k = 0; k < Attention::kPack; ++k)
#pragma unroll
      for (int pack = 0; pack < kPacks; ++pack) {
        const Pack value = pack_at(values + (key + k) * kPitch + pack * kWarp);
#pragma unroll
        for (int j = 0; j < 4; ++j)
#pragma unroll
          for (int i = 0; i < kEach; ++i)
            sums[i][4 * pack + j] = fmaf(weight[i].at[k], value.at[j], sums[i][4 * pack + j]);
      }
  }
}

/// Calls `change(score, element)` for a thread's scores, whose first is that of `key` and `query`.
template <typename T, typename Change>
__device__ void with_elements(float (&scores)[kEach][kEach], const Attention::Batch<const T>& batch,
                              const Attention& job, int matrix, int key, int query, Change change) {
  if (batch.data == nullptr) return;
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const T* const column =
        matrix_of(batch, job, matrix) + min(query + 4 * i, job.queries - 1) * batch.strides[1];
#pragma unroll
    for (int j = 0; j < kEach; ++j)
      change(scores[i][j], column[min(key + kEach * j, job.keys - 1) * batch.strides[0]]);
  }
}

/// Until a score is above -Inf, all weights are 0.
__device__ float shift_for(float greatest) { return greatest == -INFINITY ? 0 : greatest; }

/// Moves a thread's sums for one query into its `result`, which holds those of the earlier sequences.
/// \param earlier Their greatest score, and their total weight.
/// \param rows How many of the result's rows there are from `result` on.
template <int kPacks>
__device__ void end_sequence(float (&sums)[4 * kPacks], float& own_total, float greatest, float* earlier,
                             float* result, int rows, bool is_first, bool is_last) {
  float total = across_keys(own_total, [](float a, float b) { return a + b; });
  const float shrink = is_first ? 0 : __expf(earlier[0] - shift_for(greatest));
  if (!is_first) total = fmaf(earlier[1], shrink, total);
  __syncwarp();
  if (threadIdx.x / 2 % kEach == 0) {
    earlier[0] = greatest;
    earlier[1] = total;
  }
#pragma unroll
  for (int j = 0; j < 4 * kPacks; ++j) {
    if (const int row = j / 4 * kWarp + j % 4; row < rows) {
      const float sum = is_first ? sums[j] : fmaf(result[row], shrink, sums[j]);
      result[row] = is_last ? sum / total : sum;
    }
    sums[j] = 0;
  }
  own_total = 0;
}

template <int kPacks>
__global__ void __launch_bounds__(kMostWarps* kWarp) attend_in_tiles(const Attention job) {
  extern __shared__ Pack shared[];
  const int threads = static_cast<int>(blockDim.x), lane = static_cast<int>(threadIdx.x) % kWarp;
  float *const keys = shared->at, *const values = keys + kKeys * kPitch,
               *const queries = values + kKeys * kPitch, *const weights = queries + threads * kPitch;
  const int blocks = (job.queries - 1) / threads + 1, matrix = static_cast<int>(blockIdx.x) / blocks,
            first_query = static_cast<int>(blockIdx.x) % blocks * threads;
  const int own_key = lane / 2 % kEach,
            own_query = static_cast<int>(threadIdx.x) - lane + lane % 2 + lane / 16 * 2;
  const float *const all_keys = matrix_of(job.key, job, matrix), *const all_values =
                                                                     matrix_of(job.value, job, matrix);
  start_copy(queries, matrix_of(job.query, job, matrix) + std::int64_t{first_query} * job.depth, job.depth,
             threads, job.queries - first_query);
  start_copy(keys, all_keys, job.depth, kKeys, job.keys);

  float sums[kEach][4 * kPacks] = {}, totals[kEach] = {}, greatest[kEach];
  for (float& each : greatest) each = -INFINITY;
  for (int first = 0; first < job.keys; first += kKeys) {
    const int left = job.keys - first;
    finish_copies();
    start_copy(values, all_values + std::int64_t{first} * job.width, job.width, kKeys, left);
    float scores[kEach][kEach] = {};
    add_dot_products(scores, queries + own_query * kPitch, keys + own_key * kPitch, job.depth);
#pragma unroll
    for (int i = 0; i < kEach * kEach; ++i)
      scores[i / kEach][i % kEach] = __fmul_rn(scores[i / kEach][i % kEach], job.scale);
    with_elements(scores, job.bias, job, matrix, first + own_key, first_query + own_query,
                  [](float& score, float bias) { score += bias; });
    with_elements(
        scores, job.mask, job, matrix, first + own_key, first_query + own_query,
        [&](float& score, char flag) { score = (flag != 0) == job.masks_nonzero ? job.fill : score; });
    if (left < kKeys) {
#pragma unroll
      for (int i = 0; i < kEach * kEach; ++i)
        if (own_key + kEach * (i % kEach) >= left) scores[i / kEach][i % kEach] = -INFINITY;
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const float before = greatest[i];
#pragma unroll
      for (const float score : scores[i]) greatest[i] = fmaxf(greatest[i], score);
      greatest[i] = across_keys(greatest[i], [](float a, float b) { return fmaxf(a, b); });
      const float shift = shift_for(greatest[i]), shrink = __expf(before - shift);
      float total = 0;
#pragma unroll
      for (int j = 0; j < kEach; ++j) {
        const float weight = __expf(scores[i][j] - shift) * job.unit;
        weights[(own_query + 4 * i) * kWeightPitch + own_key + kEach * j] = weight;
        total += weight;
      }
      totals[i] = fmaf(totals[i], shrink, total);
#pragma unroll
      for (float& sum : sums[i]) sum *= shrink;
    }
    finish_copies();
    if (left > kKeys)
      start_copy(keys, all_keys + std::int64_t{first + kKeys} * job.depth, job.depth, kKeys, left - kKeys);
    add_values<kPacks>(sums, weights + own_query * kWeightPitch, values + 4 * own_key);
    if (left > kKeys && (first + kKeys) % kKeysInSequence != 0) continue;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int query = own_query + 4 * i;
      float* const result =
          matrix_of(job.result, job, matrix) + std::int64_t{first_query + query} * job.width;
      end_sequence<kPacks>(sums[i], totals[i], greatest[i], queries + query * kPitch + kLongest,
                           result + 4 * own_key,
                           first_query + query < job.queries ? job.width - 4 * own_key : 0,
                           first < kKeysInSequence, left <= kKeys);
    }
  }
}

class TiledAttentions final : public backend::Attentions {
 public:
  bool takes(const backend::Workspace& /*workspace*/, const Attention& job) const override {
    // A block goes through all keys by itself, so there must be about one for each multiprocessor.
    constexpr int kFewestBlocks = 96, kFewestQueries = 96, kFewestKeys = 48;
    if (std::max(job.depth, job.width) > kLongest || job.queries < kFewestQueries || job.keys < kFewestKeys ||
        blocks_of(job, kMostWarps) < kFewestBlocks || blocks_of(job, kFewestWarps) > INT_MAX)
      return false;
    cudaFuncAttributes attributes{};
    const bool has_code = cudaFuncGetAttributes(&attributes, attend_in_tiles<1>) == cudaSuccess;
    // Otherwise the next call would find this error.
    if (!has_code) cudaGetLastError();
    return has_code && warps() >= kFewestWarps;
  }

  void attend(const backend::Workspace& workspace, const Attention& job) const override {
    auto* const kernel = job.width <= kWarp ? attend_in_tiles<1> : attend_in_tiles<2>;
    const int count = warps();
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes(count)),
          kAction);
    kernel<<<static_cast<unsigned>(blocks_of(job, count)), count * kWarp, shared_bytes(count),
             stream_of(workspace)>>>(job);
    check(cudaGetLastError(), kAction);
  }

 private:
  static constexpr const char* kAction = "multiplying by a softmax";

  static std::int64_t blocks_of(const Attention& job, int warps) {
    return std::int64_t{(job.queries - 1) / (warps * kWarp) + 1} * job.batch[0] * job.batch[1];
  }

  /// As many as a block of the current GPU has shared memory for. No result depends on it.
  static int warps() {
    int device = 0, bytes = 0, count = kMostWarps;
    check(cudaGetDevice(&device), kAction);
    check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), kAction);
    while (count > 0 && shared_bytes(count) > bytes) --count;
    return count;
  }
};

}  // namespace
}  // namespace fuse::cuda

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  static const fuse::cuda::TiledAttentions calls;
  return &calls;
}
