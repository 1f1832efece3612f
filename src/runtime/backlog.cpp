#include "runtime/backlog.h"

namespace fuse {

Backlog::Ticket Backlog::add(Launch launch) {
  const std::scoped_lock lock(mutex_);
  ++added_;
  if (has_failed()) return added_;
  waiting_.push_back(std::move(launch));
  is_empty_ = false;
  while (!waiting_.empty() && waiting_.front().is_ready()) start_first();
  is_empty_ = waiting_.empty();
  return added_;
}

void Backlog::start_waiting() {
  const std::scoped_lock lock(mutex_);
  while (!waiting_.empty()) start_first();
  is_empty_ = true;
}

void Backlog::start_first() try {
  waiting_.front().start(queue_);
  waiting_.pop_front();
} catch (const std::exception&) {
  failure_ = std::current_exception();
  first_dropped_ = added_ + 1 - waiting_.size();
  waiting_.clear();
}

}  // namespace fuse
