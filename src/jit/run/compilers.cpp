#include "jit/run/compilers.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>

#include "backend/exit_gate.h"
#include "backend/support.h"

namespace fuse::jit {
namespace {

/// Threads that last only as long as there are kernels to compile.
class Compilers {
 public:
  Compilers() {
    arrayfuse_before_exit([](void* self) { static_cast<Compilers*>(self)->stop(); }, this);
    // A child must not inherit a lock from a thread that it lacks.
    const auto resume = [] { immortal<Compilers>().mutex_.unlock(); };
    pthread_atfork([] { immortal<Compilers>().finish().release(); }, resume, resume);
  }

  bool add(const std::shared_ptr<Program>& program) {
    constexpr std::size_t kMostThreads = 16;
    if (process_ != getpid()) return false;
    const std::scoped_lock lock(mutex_);
    if (is_stopped_) return false;
    if (std::ranges::count(waiting_, program) > 0 || std::ranges::count(taken_, program.get()) > 0)
      return true;
    if (threads_ < kMostThreads) {
      std::thread([this] { work(); }).detach();
      ++threads_;
    }
    waiting_.push_back(program);
    return true;
  }

  /// No thread starts while the caller keeps the lock.
  std::unique_lock<std::mutex> finish() {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return threads_ == 0; });
    return lock;
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      const std::shared_ptr<Program> program = std::move(waiting_.front());
      waiting_.pop_front();
      taken_.push_back(program.get());
      lock.unlock();
      program->try_to_prepare();
      lock.lock();
      std::erase(taken_, program.get());
    }
    --threads_;
    ended_.notify_all();
  }

  /// The exit must not tear down a driver that is loading a kernel.
  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    waiting_.clear();
    ended_.wait(lock, [&] { return threads_ == 0; });
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable ended_;
  std::deque<std::shared_ptr<Program>> waiting_;
  std::vector<const Program*> taken_;
  std::size_t threads_ = 0;
  bool is_stopped_ = false;
};

/// Made as the library loads, so that it stops before any backend's gate closes on its threads.
Compilers& compilers = immortal<Compilers>();

}  // namespace

void finish_compiling() { compilers.finish(); }

bool prepare_in_background(const std::shared_ptr<Program>& program) { return compilers.add(program); }

}  // namespace fuse::jit
