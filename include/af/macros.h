/// \file
/// Printing with the file and the line. Each macro is a whole statement, with or without a semicolon after
/// it.  Include `<af/macros.h>` by itself.
/// \ingroup errors
#pragma once

#include <af/device.h>
#include <af/exception.h>
#include <stdio.h>

#ifndef AF_MSG
/// Prints the file, the line and a message, for which it takes the arguments of `printf`.
#define AF_MSG(...)                        \
  do {                                     \
    printf("%s:%d: ", __FILE__, __LINE__); \
    printf(__VA_ARGS__);                   \
    putchar('\n');                         \
  } while (0);
#endif

/// Prints `title` and the counts of `af::deviceMemInfo`.
#define AF_MEM_INFO(title)                                                                       \
  do {                                                                                           \
    size_t af_counts_[4] = {0, 0, 0, 0};                                                         \
    const af_err af_result_ =                                                                    \
        af_device_mem_info(af_counts_, af_counts_ + 1, af_counts_ + 2, af_counts_ + 3);          \
    if (af_result_ != AF_SUCCESS) {                                                              \
      AF_MSG("%s: %s", title, af_err_to_string(af_result_)) break;                               \
    }                                                                                            \
    AF_MSG("%s: %zu bytes in %zu buffers are held, and %zu in %zu in use", title, af_counts_[0], \
           af_counts_[1], af_counts_[2], af_counts_[3])                                          \
  } while (0);
