// A device's lines of work, and each thread's choice among them. Thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backend/backend.h"
#include "runtime/backlog.h"

namespace fuse {

/// The end of the work that a queue held when the mark was made.
class Mark {
 public:
  Mark(backend::Device& driver, backend::Queue queue);

  backend::Event event() const { return event_.get(); }
  bool is_reached() const { return event_.get_deleter().driver->is_reached(event()); }

 private:
  struct Destroy {
    backend::Device* driver;
    void operator()(backend::Event event) const { driver->destroy_event(event); }
  };

  std::unique_ptr<void, Destroy> event_;
};

/// Null stands for work that is finished.
using MarkPtr = std::shared_ptr<const Mark>;

class Stream {
 public:
  Stream(backend::Device& driver, backend::Queue line) : backlog(line), queue_(line), driver_(driver) {}

  /// For adding work after all that the stream has been given.
  backend::Queue queue() {
    backlog.start_all();
    return queue_;
  }

  MarkPtr mark();
  /// Holds back later work until `mark`, which may be of any device of the backend.
  void wait_for(const MarkPtr& mark);
  /// Has the host wait.
  void finish();
  /// Finishes, and never touches the queue again.
  void close();
  bool is_closed() const { return closed_; }

  /// It must be started before any memory reaches code that does not ask for the `queue`.
  Backlog backlog;

 private:
  backend::Queue queue_;
  backend::Device& driver_;
  std::mutex mutex_;
  std::atomic<bool> closed_ = false;
};

using StreamPtr = std::shared_ptr<Stream>;

class Streams {
 public:
  /// While it lives, this thread's work on the device goes to `stream`.
  class Scope {
   public:
    Scope(const Streams& streams, StreamPtr stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend Streams;
    const Streams& streams_;
    StreamPtr stream_;
    const Scope* outer_;
  };

  explicit Streams(backend::Device& driver);

  /// Whether a stream has ever been opened. Until then, one queue orders everything and nothing is tracked.
  bool are_several() const { return several_.load(); }
  const StreamPtr& main() const { return main_; }
  const StreamPtr& current() const { return are_several() ? in_scope() : main_; }

  /// \param users The user's queue, or nothing for one of ours.
  StreamPtr open(std::optional<backend::Queue> users);
  void close(const StreamPtr& stream);
  /// The main one first.
  std::vector<StreamPtr> all();
  void finish_all();

  /// Guards what each of the device's buffers knows of its streams.
  std::mutex tracking;

 private:
  const StreamPtr& in_scope() const;

  struct Opened {
    StreamPtr stream;
    bool is_ours;
  };

  backend::Device& driver_;
  const StreamPtr main_;
  std::atomic<bool> several_ = false;
  std::mutex mutex_;
  bool untracked_work_is_done_ = false;
  std::vector<Opened> opened_;
  /// Vendors' libraries keep a handle for each queue, so queues are reused and not destroyed.
  std::vector<backend::Queue> spare_queues_;
};

}  // namespace fuse
