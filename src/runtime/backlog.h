#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "backend/backend.h"

namespace fuse {

/// The launches of one queue that wait on the host, behind a kernel that is still being compiled. The program
/// goes on meanwhile, and so comes to its later kernels in time to compile those alongside. Thread-safe.
///
/// If one fails, it and all behind it are dropped, and whoever needs their results gets its error.
class Backlog {
 public:
  struct Launch {
    std::function<bool()> is_ready;
    /// Waits for the kernel if need be.
    std::function<void(backend::Queue)> start;
  };

  /// Counts the launches that have been added, from 1.
  using Ticket = std::uint64_t;

  explicit Backlog(backend::Queue queue) : queue_(queue) {}

  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }
  bool has_failed() const { return first_dropped_.load(std::memory_order_acquire) != kNever; }
  /// Throws if that launch was dropped.
  void check(Ticket launch) const {
    if (launch >= first_dropped_.load(std::memory_order_acquire)) std::rethrow_exception(failure_);
  }

  /// Also starts those that are ready. Once it `has_failed`, it drops each launch at once.
  Ticket add(Launch launch);
  /// It throws nothing.
  void start_all() {
    if (!is_empty()) start_waiting();
  }

 private:
  static constexpr Ticket kNever = ~Ticket{0};

  void start_waiting();
  void start_first();

  backend::Queue queue_;
  std::mutex mutex_;
  std::deque<Launch> waiting_;
  Ticket added_ = 0;
  std::atomic<bool> is_empty_ = true;
  std::atomic<Ticket> first_dropped_ = kNever;
  std::exception_ptr failure_;
};

}  // namespace fuse
