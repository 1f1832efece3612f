// Sharing the threads between a batch of matrices and OpenBLAS.
#pragma once

#include <cblas.h>

#include "backend/cpu/parallel.h"

namespace fuse::cpu {

/// Threads that each work on whole matrices. With only one, OpenBLAS spreads each matrix over the cores.
class Lanes {
 public:
  /// \param work Roughly how many multiplications one matrix takes.
  Lanes(std::int64_t matrices, double work) : matrices_(matrices) {
    constexpr double kWorthAThread = 1 << 15, kWorthAllThreads = 1 << 22;
    const int threads = thread_count();
    const bool is_even = matrices % threads == 0 || matrices >= 4 * threads;
    // Only the OpenMP build of OpenBLAS knows to keep to one thread inside our loop.
    if (openblas_get_parallel() != OPENBLAS_OPENMP || (work >= kWorthAllThreads && !is_even)) return;
    const auto batch = static_cast<double>(matrices);
    count_ =
        static_cast<int>(std::clamp(batch * work / kWorthAThread, 1.0, std::min<double>(batch, threads)));
  }

  int count() const { return count_; }

  /// Calls `body(matrix, lane)` for each matrix.
  void run(const auto& body) const {
    for_each_block(count_, 1, [&](std::int64_t lane, std::int64_t /*first*/, std::int64_t /*last*/) {
      for (std::int64_t matrix = matrices_ * lane / count_; matrix < matrices_ * (lane + 1) / count_;
           ++matrix)
        body(matrix, lane);
    });
  }

 private:
  std::int64_t matrices_;
  int count_ = 1;
};

}  // namespace fuse::cpu
