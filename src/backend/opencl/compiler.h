#pragma once

#include "backend/backend.h"
#include "backend/opencl/calls.h"

namespace fuse::opencl {

/// Builds kernels for one device in one context, through the disk cache.
class Compiler {
 public:
  Compiler(cl_context context, cl_device_id device);

  struct Request {
    std::string source, name;
    af_err on_failure = AF_ERR_RUNTIME;
    /// Whatever it says of the kernel is cached too, as a driver may not describe one that it loads as a
    /// binary.
    std::function<std::string(cl_kernel)> describe{};
  };

  struct Built {
    Owned<cl_kernel> kernel;
    std::string description;
  };

  Built build(const Request& request, const backend::Toolchain& toolchain) const;
  /// Without the cache.
  Owned<cl_kernel> compile(const Request& request) const;

 private:
  Owned<cl_program> program_of(const Request& request) const;
  /// Null if the driver refuses it.
  Owned<cl_kernel> load(std::string_view binary, const std::string& name) const;

  cl_context context_;
  cl_device_id device_;
  std::string folder_, driver_, options_;
};

}  // namespace fuse::opencl
