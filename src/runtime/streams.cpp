#include "runtime/streams.h"

#include <algorithm>
#include <utility>

namespace fuse {
namespace {

thread_local const Streams::Scope* innermost = nullptr;

}  // namespace

Mark::Mark(backend::Device& driver, backend::Queue queue) : event_(driver.create_event(), {&driver}) {
  driver.mark(queue, event());
}

MarkPtr Stream::mark() {
  const std::scoped_lock lock(mutex_);
  return closed_ ? nullptr : std::make_shared<Mark>(driver_, queue());
}

void Stream::wait_for(const MarkPtr& mark) {
  if (mark) driver_.enqueue_wait(queue(), mark->event());
}

void Stream::finish() {
  if (const MarkPtr end = mark()) driver_.wait(end->event());
}

void Stream::close() {
  // Even if waiting fails, the user may now destroy the queue.
  struct Closer {
    Stream& stream;
    ~Closer() {
      const std::scoped_lock lock(stream.mutex_);
      stream.closed_ = true;
    }
  } const closer{*this};
  driver_.synchronize(queue());
}

Streams::Scope::Scope(const Streams& streams, StreamPtr stream)
    : streams_(streams), stream_(std::move(stream)), outer_(std::exchange(innermost, this)) {}

Streams::Scope::~Scope() { innermost = outer_; }

Streams::Streams(backend::Device& driver)
    : driver_(driver), main_(std::make_shared<Stream>(driver, driver.default_queue())) {}

const StreamPtr& Streams::in_scope() const {
  for (const Scope* scope = innermost; scope != nullptr; scope = scope->outer_)
    if (&scope->streams_ == this) return scope->stream_;
  return main_;
}

StreamPtr Streams::open(std::optional<backend::Queue> users) {
  if (users) driver_.check_queue(*users);
  const std::scoped_lock lock(mutex_);
  // Blocks that were freed before now carry no record of the work that may still use them.
  several_ = true;
  if (!untracked_work_is_done_) driver_.synchronize(main_->queue());
  untracked_work_is_done_ = true;

  if (!users && spare_queues_.empty()) spare_queues_.push_back(driver_.create_queue());
  opened_.push_back({std::make_shared<Stream>(driver_, users ? *users : spare_queues_.back()), !users});
  if (!users) spare_queues_.pop_back();
  return opened_.back().stream;
}

void Streams::close(const StreamPtr& stream) {
  stream->close();
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(opened_, stream, &Opened::stream);
  if (found->is_ours) spare_queues_.push_back(stream->queue());
  opened_.erase(found);
}

std::vector<StreamPtr> Streams::all() {
  std::vector<StreamPtr> streams{main_};
  const std::scoped_lock lock(mutex_);
  for (const Opened& each : opened_) streams.push_back(each.stream);
  return streams;
}

void Streams::finish_all() {
  if (!are_several()) return driver_.synchronize(main_->queue());
  for (const StreamPtr& stream : all()) stream->finish();
}

}  // namespace fuse
