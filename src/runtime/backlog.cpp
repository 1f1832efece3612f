#include "runtime/backlog.h"

#include <unistd.h>

namespace fuse {

void Backlog::add(Launch launch) {
  const std::scoped_lock lock(mutex_);
  while (!waiting_.empty() && waiting_.front().is_ready()) start_first();
  waiting_.push_back(std::move(launch));
  process_ = getpid();
  is_empty_ = false;
}

void Backlog::start_waiting() {
  // A forked child would wait for ever, as it has none of the compiling threads. Its driver refuses all work.
  if (process_ != getpid()) return;
  const std::scoped_lock lock(mutex_);
  while (!waiting_.empty()) start_first();
  is_empty_ = true;
}

void Backlog::start_first() {
  waiting_.front().start(queue_);
  waiting_.pop_front();
}

}  // namespace fuse
