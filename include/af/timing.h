/// \file
/// Timers.
/// \ingroup timing
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <sys/time.h>

namespace af {

/// A stopwatch. It does not wait for the device, so call `af::eval` and `af::sync` before `stop`.
struct AFAPI timer {
  /// A stopwatch that starts now. It also restarts this thread's own one.
  static timer start();
  /// The seconds since this thread last called `start`.
  static double stop();
  /// The seconds since `started` was made. It may be read again later.
  static double stop(timer started);

  /// When it started, on a steady clock.
  timeval val;
};

/// Measures how many seconds a call of `function` takes. It is the median of ten batches of about 50 ms, each
/// of which waits for the device. As in ArrayFire, an elementwise result that `function` discards is never
/// computed, and any other is.
AFAPI double timeit(void (*function)());

}  // namespace af
#endif
