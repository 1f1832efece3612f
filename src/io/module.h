// A format that needs another project's library is in libarrayfuse-files-NAME.so, which loads at first use.
// Its source is modules/NAME.cpp.
#pragma once

#include "backend/vendor.h"

namespace fuse::io {

/// What a module's `arrayfuse_vendor_calls` returns.
template <typename Calls>
struct Exported final : backend::VendorCalls {
  explicit Exported(const Calls& given) : calls(given) {}

  Calls calls;
};

struct Module {
  const char* name;
  const char* package;  ///< What Debian calls the headers that it needs.
};

/// \throws af::exception `AF_ERR_NOT_CONFIGURED` if it was not built; `AF_ERR_LOAD_LIB` if its library is
/// missing.
const backend::VendorCalls& load_module(const Module& module);

template <typename Calls>
const Calls& calls_in(const Module& module) {
  return static_cast<const Exported<Calls>&>(load_module(module)).calls;
}

}  // namespace fuse::io
