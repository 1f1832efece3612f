// A task takes a few vectors of queries, one query in each lane, and goes through the keys in runs whose
// scores stay in the nearest cache. Each query's weights are relative to its greatest score so far, and its
// sums shrink whenever that grows.
#include "backend/attention.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "backend/cpu/parallel.h"
#include "backend/cpu/processor.h"

namespace fuse::cpu {
namespace {

using backend::Attention;

constexpr int kKeysAtOnce = 72, kLongest = 256;
/// In a longer plain sequence, a large sum would swallow the digits of each term.
constexpr int kKeysInSequence = 64 * kKeysAtOnce;
constexpr int kFractionBits = std::numeric_limits<float>::digits - 1;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <int kBytes>
class QueryTask {
 public:
  static constexpr int kLanes = kBytes / sizeof(float);
  /// Six rows of sums then take three quarters of the registers.
  static constexpr int kVectors = kBytes == 64 ? 4 : 2, kRowsAtOnce = 6;
  static constexpr int kQueries = kLanes * kVectors;

  explicit QueryTask(const Attention& job) : job_(job) {}

  void run(std::int64_t matrix, int first_query) {
    if (std::exchange(matrix_, matrix) != matrix) unit_ = largest_safe_unit();
    first_query_ = first_query;
    count_ = std::min(kQueries, job_.queries - first_query);
    const float* const queries = matrix_of(job_.query) + std::int64_t{first_query} * job_.depth;
    std::fill_n(queries_.begin(), job_.depth, Row());
    for (int query = 0; query < count_; ++query)
      for (int row = 0; row < job_.depth; ++row) at(queries_[row], query) = queries[query * job_.depth + row];
    for (Sums* const sums : {&latest_, &earlier_}) {
      std::fill_n(sums->values.begin(), job_.width, Row());
      sums->weights = {};
      for (Vector& each : sums->greatest.vectors) each = Vector() - kInfinity;
    }

    for (int first = 0; first < job_.keys; first += kKeysAtOnce) {
      if (first > 0 && first % kKeysInSequence == 0) end_sequence();
      take_keys(first, std::min(kKeysAtOnce, job_.keys - first));
    }
    end_sequence();

    float* const results = matrix_of(job_.result) + std::int64_t{first_query} * job_.width;
    for (int row = 0; row < job_.width; ++row) {
      for (int i = 0; i < kVectors; ++i) earlier_.values[row].vectors[i] /= earlier_.weights.vectors[i];
      for (int query = 0; query < count_; ++query)
        results[query * job_.width + row] = at(earlier_.values[row], query);
    }
  }

 private:
  using Vector [[gnu::vector_size(kBytes)]] = float;
  using Bits [[gnu::vector_size(kBytes)]] = std::uint32_t;

  /// One number for each query.
  struct alignas(kBytes) Row {
    Vector vectors[kVectors];
  };

  /// Their weights are relative to the `greatest` score.
  struct Sums {
    Row greatest, weights;
    std::array<Row, kLongest> values;
  };

  static float& at(Row& row, int query) { return reinterpret_cast<float*>(&row)[query]; }

  template <typename T>
  T* matrix_of(const Attention::Batch<T>& batch) const {
    return batch.data + matrix_ % job_.batch[0] * batch.strides[2] +
           matrix_ / job_.batch[0] * batch.strides[3];
  }

  /// What to multiply the weights by. Subnormal numbers are slow, so it is as large as the values allow.
  float largest_safe_unit() const {
    constexpr int kAmplePower = 64, kOne = std::numeric_limits<float>::max_exponent - 1;
    const float* const values = matrix_of(job_.value);
    int exponent = kOne;
    for (std::int64_t i = 0; i < std::int64_t{job_.keys} * job_.width; ++i)
      exponent = std::max(exponent, std::bit_cast<std::int32_t>(values[i]) >> kFractionBits & 0xff);
    return std::ldexp(job_.unit, std::min(kAmplePower, 2 * kOne - 1 - exponent));
  }

  void take_keys(int first, int keys) {
    multiply(scores_.data(), keys, matrix_of(job_.key) + std::int64_t{first} * job_.depth, job_.depth, 1,
             {queries_.data(), job_.depth},
             [&](Vector& score, const Vector& product, int /*i*/) { score = product * job_.scale; });
    with_elements(job_.bias, first, keys, [](float& score, float bias) { score += bias; });
    // A branch would often be mispredicted.
    with_elements(job_.mask, first, keys,
                  [fill = job_.fill, masks_nonzero = job_.masks_nonzero](float& score, char flag) {
                    score = std::array{score, fill}[(flag != 0) == masks_nonzero ? 1 : 0];
                  });
    Row shrink;
    for (int i = 0; i < kVectors; ++i) {
      Vector greatest = latest_.greatest.vectors[i], total{};
      for (int key = 0; key < keys; ++key)
        greatest = scores_[key].vectors[i] > greatest ? scores_[key].vectors[i] : greatest;
      // Until a score is above -Inf, all weights are 0.
      const Vector shift = greatest == -kInfinity ? Vector() : greatest;
      for (int key = 0; key < keys; ++key) {
        Vector& score = scores_[key].vectors[i];
        score -= shift;
        exponentiate(score, unit_);
        total += score;
      }
      shrink.vectors[i] = latest_.greatest.vectors[i] - shift;
      exponentiate(shrink.vectors[i], 1);
      latest_.weights.vectors[i] = latest_.weights.vectors[i] * shrink.vectors[i] + total;
      latest_.greatest.vectors[i] = greatest;
    }
    multiply(latest_.values.data(), job_.width, matrix_of(job_.value) + std::int64_t{first} * job_.width, 1,
             job_.width, {scores_.data(), keys},
             [&](Vector& sum, const Vector& more, int i) { sum = sum * shrink.vectors[i] + more; });
  }

  void end_sequence() {
    for (int i = 0; i < kVectors; ++i) {
      const Vector& greatest = latest_.greatest.vectors[i];
      Vector shrink = earlier_.greatest.vectors[i] - (greatest == -kInfinity ? Vector() : greatest);
      exponentiate(shrink, 1);
      const auto move = [&](Row& from, Row& to) {
        to.vectors[i] = to.vectors[i] * shrink + from.vectors[i];
        from.vectors[i] = Vector();
      };
      move(latest_.weights, earlier_.weights);
      for (int row = 0; row < job_.width; ++row) move(latest_.values[row], earlier_.values[row]);
    }
    earlier_.greatest = latest_.greatest;
  }

  /// Calls `change(score, element)` for the keys from `first` on.
  template <typename T, typename Change>
  void with_elements(const Attention::Batch<const T>& batch, int first, int keys, const Change& change) {
    if (batch.data == nullptr) return;
    for (int query = 0; query < count_; ++query) {
      const T* const column =
          matrix_of(batch) + first * batch.strides[0] + (first_query_ + query) * batch.strides[1];
      for (int key = 0; key < keys; ++key) change(at(scores_[key], query), column[key * batch.strides[0]]);
    }
  }

  struct Terms {
    const Row* rows;
    int count;
  };

  /// Multiplies a matrix of `rows` rows, which has strides `down` and `across`, by `terms`. It calls
  /// `finish(result, product, i)` for vector `i` of each row.
  template <int kRows = kRowsAtOnce, typename Finish>
  static void multiply(Row* results, int rows, const float* matrix, std::int64_t down, std::int64_t across,
                       Terms terms, const Finish& finish) {
    for (; rows >= kRows; rows -= kRows, results += kRows, matrix += kRows * down) {
      Vector sums[kRows][kVectors] = {};
      for (int term = 0; term < terms.count; ++term) {
#pragma GCC unroll 8
        for (int row = 0; row < kRows; ++row)
#pragma GCC unroll 8
          for (int i = 0; i < kVectors; ++i)
            sums[row][i] += matrix[row * down + term * across] * terms.rows[term].vectors[i];
      }
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row)
#pragma GCC unroll 8
        for (int i = 0; i < kVectors; ++i) finish(results[row].vectors[i], sums[row][i], i);
    }
    if constexpr (kRows > 1)
      multiply<(kRows > 2 ? kRows - 2 : 1)>(results, rows, matrix, down, across, terms, finish);
  }

  /// Replaces `x`, which is not positive, with `unit` times its exponential.
  static void exponentiate(Vector& x, float unit) {
    constexpr float kLog2E = 1.44269504F, kLn2High = 0.693359375F, kLn2Low = -2.12194440e-4F;
    // Adding this rounds to a whole number, which is then in the low bits.
    constexpr float kRounder = 0x1.8p23F;
    constexpr int kDegree = 7;
    const Vector rounded = x * kLog2E + kRounder, whole = rounded - kRounder;
    const Vector rest = x - whole * kLn2High - whole * kLn2Low;
    // Taylor's series, whose next term is below 6e-9.
    float factorial = 5040;
    Vector series = Vector() + 1 / factorial;
#pragma GCC unroll 8
    for (int degree = kDegree; degree > 0; --degree)
      series = series * rest + 1 / (factorial /= static_cast<float>(degree));
    // A power of two that is too small for a normal number is the product of two that are not.
    constexpr float kLift = 0x1p32F, kLeastWithResult = -104;
    const Vector lifted = (Vector)(((Bits)rounded << kFractionBits) + std::bit_cast<std::uint32_t>(kLift));
    x = (x < kLeastWithResult ? Vector() : series * lifted) * (unit / kLift);
  }

  const Attention& job_;
  std::int64_t matrix_ = -1;
  float unit_ = 1;
  int first_query_ = 0, count_ = 0;
  Sums latest_, earlier_;  ///< Of this sequence of keys, and of all before it.
  std::array<Row, kKeysAtOnce> scores_;
  std::array<Row, kLongest> queries_;
};

class TiledAttentions final : public backend::Attentions {
 public:
  bool takes(const backend::Workspace& /*workspace*/, const Attention& job) const override {
    // Threads must have tasks that fill most of their lanes, and enough keys to repay transposing the
    // queries. Like the blocks of a product, that depends on the machine and not on its load.
    constexpr std::int64_t kQueries = QueryTask<64>::kQueries, kMostProcessors = 64;
    const std::int64_t each = block_count(job.queries, kQueries), longest = std::max(job.depth, job.width);
    const std::int64_t processors = std::min<std::int64_t>(sysconf(_SC_NPROCESSORS_CONF), kMostProcessors);
    const bool is_efficient = 3 * std::int64_t{job.queries} >= 2 * each * kQueries &&
                              job.keys >= 2 * longest && each * job.batch[0] * job.batch[1] >= 2 * processors;
    // A baseline processor's vectors would be far slower than BLAS.
    return processor().register_bytes > 16 && longest <= kLongest && is_efficient;
  }

  void attend(const backend::Workspace& /*workspace*/, const Attention& job) const override {
    const int bytes = processor().register_bytes;
    int queries = 0;
    with_vectors_of(bytes, [&]<int kBytes>() { queries = QueryTask<kBytes>::kQueries; });
    const std::int64_t each = block_count(job.queries, queries), tasks = each * job.batch[0] * job.batch[1];
    parallel_for(tasks, kPiecesPerThread * thread_count(), [&](std::int64_t first, std::int64_t last) {
      with_vectors_of(bytes, [&]<int kBytes>() {
        const auto task = std::make_unique<QueryTask<kBytes>>(job);
        for (std::int64_t number = first; number < last; ++number)
          task->run(number / each, static_cast<int>(number % each) * queries);
      });
    });
  }
};

constexpr TiledAttentions kCalls;

}  // namespace
}  // namespace fuse::cpu

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() { return &fuse::cpu::kCalls; }
