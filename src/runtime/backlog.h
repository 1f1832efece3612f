#pragma once

#include <sys/types.h>

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "backend/backend.h"

namespace fuse {

/// The launches of one queue that wait on the host, behind a kernel that is still being compiled. The program
/// goes on meanwhile, and so comes to its later kernels in time to compile those alongside. Thread-safe.
class Backlog {
 public:
  struct Launch {
    std::function<bool()> is_ready;
    /// Waits for the kernel if need be.
    std::function<void(backend::Queue)> start;
  };

  explicit Backlog(backend::Queue queue) : queue_(queue) {}

  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }
  /// Also starts the earlier ones, as far as they are ready.
  void add(Launch launch);
  /// One that fails stays first in line, and the next call tries it again.
  void start_all() {
    if (!is_empty()) start_waiting();
  }

 private:
  void start_waiting();
  void start_first();

  backend::Queue queue_;
  std::mutex mutex_;
  std::deque<Launch> waiting_;
  std::atomic<bool> is_empty_ = true;
  std::atomic<pid_t> process_ = 0;
};

}  // namespace fuse
