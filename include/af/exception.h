/// \file
/// How errors are reported: C++ functions throw, and C functions return a code.
/// \ingroup errors
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <exception>
#include <ostream>

namespace af {

/// What every function of the library throws. It records the call stack where it was made.
class AFAPI exception : public std::exception {
 public:
  /// An error with the code `AF_ERR_UNKNOWN`, and `message` if there is one.
  exception();
  exception(const char* message);
  /// An error with this message and code.
  exception(const char* message, af_err code);
  /// An error whose message also names where in the source it arose.
  exception(const char* file, unsigned line, af_err code);
  exception(const char* message, const char* file, unsigned line, af_err code);
  exception(const char* message, const char* function, const char* file, unsigned line, af_err code);
  /// The same error as `other`.
  exception(const exception& other) noexcept;
  /// Becomes the same error as `other`.
  exception& operator=(const exception& other) noexcept;
  /// Frees the text, unless a copy shares it.
  ~exception() override;

  /// The code, which says what kind of error it is.
  af_err err() const { return code_; }
  /// The code, the message and the stack trace, never truncated.
  /// The first call looks up the functions' names, which can take a tenth of a second.
  const char* what() const noexcept override;
  /// The message alone, which names the function and what was wrong. Unlike `what`, it is cheap.
  const char* message() const noexcept;

  /// Writes the text of `what`.
  friend std::ostream& operator<<(std::ostream& out, const exception& error) { return out << error.what(); }

 private:
  struct Report;
  /// Shared between copies. `<memory>` would declare `std::array`, which makes `array` ambiguous in programs
  /// that use both namespaces.
  Report* report_;
  af_err code_;
};

namespace detail {
/// Throws what made this thread's last C call return `result`, unless that is success.
AFAPI void rethrowIfFailed(af_err result);
}  // namespace detail

}  // namespace af

extern "C" {
#endif

/// Takes the text of this thread's last failed C call, to be given to `af_free_host`; null and 0 if there is
/// none. Either argument may be null.
AFAPI void af_get_last_error(char** message, dim_t* length);

/// A few words for `code`, in static storage.
AFAPI const char* af_err_to_string(af_err code);

#ifdef __cplusplus
}
#endif
