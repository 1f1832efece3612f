/// \file
/// Points in a device's queue that the host or another device can wait for.
/// \ingroup streams
#pragma once

#include <af/defines.h>

/// A handle to an `af::event`, for C.
typedef void* af_event;

#ifdef __cplusplus
namespace af {

/// A point in a device's queue of work. It belongs to the device that was active when it was made. Until it
/// is marked, it counts as reached. To use one that has given up its handle is `AF_ERR_ARG`.
class AFAPI event {
 public:
  /// A new event on the active device.
  event();
  /// Takes over a handle from the C interface.
  event(af_event handle) : handle_(handle) {}
  /// Takes the handle of `other`.
  event(event&& other) noexcept : handle_(other.release()) {}
  /// Deletes its own event, and takes the handle of `other`.
  event& operator=(event&& other) noexcept;
  /// Deletes the event.
  ~event();

  /// The handle for the C interface, which stays this object's.
  af_event get() const { return handle_; }
  /// Gives up the handle without deleting it.
  af_event release() noexcept {
    af_event handle = handle_;
    handle_ = nullptr;
    return handle;
  }

  /// Puts the event after the work that `sync` would wait for.
  void mark();
  /// Has the active device's later work wait for the event.
  void enqueue();
  /// Has this thread wait for the event.
  void block() const;

 private:
  af_event handle_;
};

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// A new `af::event`, to be given to `af_delete_event`.
AFAPI af_err af_create_event(af_event* event);
/// Deletes an event, and gives up its handle.
AFAPI af_err af_delete_event(af_event event);
/// The C form of `af::event::mark`.
AFAPI af_err af_mark_event(af_event event);
/// The C form of `af::event::enqueue`.
AFAPI af_err af_enqueue_wait_event(af_event event);
/// The C form of `af::event::block`.
AFAPI af_err af_block_event(af_event event);

#ifdef __cplusplus
}
#endif
