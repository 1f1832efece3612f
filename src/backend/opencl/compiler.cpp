#include "backend/opencl/compiler.h"

#include <algorithm>
#include <iostream>

#include "backend/opencl/lifetime.h"
#include "backend/support.h"

namespace fuse::opencl {
namespace {

std::string folder_for(std::string name) {
  for (char& c : name)
    c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::tolower(c)) : '-';
  return "opencl-" + name;
}

/// A user's context may have other devices, each with a place in these lists.
std::string binary_of(cl_program program, cl_device_id device) {
  constexpr const char* kAction = "fetching a kernel's binary";
  const auto fetch = [&]<typename T>(cl_program_info name, std::vector<T>& list) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    check(clGetProgramInfo(program, name, list.size() * sizeof(T), static_cast<void*>(list.data()), nullptr),
          kAction);
  };
  std::vector<cl_device_id> devices(query<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  std::vector<std::size_t> sizes(devices.size());
  fetch(CL_PROGRAM_DEVICES, devices);
  fetch(CL_PROGRAM_BINARY_SIZES, sizes);
  const auto place = std::ranges::find(devices, device) - devices.begin();
  std::string binary(sizes[place], '\0');
  std::vector<char*> targets(devices.size());
  targets[place] = binary.data();
  fetch(CL_PROGRAM_BINARIES, targets);
  return binary;
}

Owned<cl_kernel> kernel_of(cl_program program, const Compiler::Request& request) {
  cl_int found = CL_SUCCESS;
  Owned<cl_kernel> kernel(clCreateKernel(program, request.name.c_str(), &found), clReleaseKernel);
  if (found == CL_INVALID_KERNEL_NAME)
    fail(request.on_failure, "kernel '{}': the source has no __kernel function of that name, but only: {}",
         request.name, query<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
  check(found, "compiling a kernel");
  return kernel;
}

}  // namespace

Compiler::Compiler(cl_context context, cl_device_id device)
    : context_(context),
      device_(device),
      folder_(folder_for(property<std::string>(device, CL_DEVICE_NAME))),
      driver_(fmt::format("{}, driver {}", property<std::string>(device, CL_DEVICE_VERSION),
                          property<std::string>(device, CL_DRIVER_VERSION))) {
  if ((property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
    options_ = "-cl-fp32-correctly-rounded-divide-sqrt";
}

Owned<cl_program> Compiler::program_of(const Request& request) const {
  const char* text = request.source.c_str();
  Owned<cl_program> program(
      create("compiling a kernel", clCreateProgramWithSource, context_, 1, &text, nullptr), clReleaseProgram);
  const std::string options = options_ + (request.describe ? " -cl-kernel-arg-info" : " -w");
  const cl_int result = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  const auto log = query<std::string>(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG);
  if (is_set("AF_OPENCL_SHOW_BUILD_INFO"))
    std::cout << fmt::format("Built kernel '{}' with the options '{}':\n{}\n", request.name, options, log)
              << std::flush;
  if (result == CL_BUILD_PROGRAM_FAILURE)
    fail(request.on_failure, "kernel '{}' does not compile as OpenCL C:\n{}", request.name, log);
  check(result, "compiling a kernel");
  return program;
}

Owned<cl_kernel> Compiler::compile(const Request& request) const {
  return kernel_of(program_of(request).get(), request);
}

Owned<cl_kernel> Compiler::load(std::string_view binary, const std::string& name) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const Owned<cl_program> program(
      clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, nullptr), clReleaseProgram);
  const bool built =
      program && clBuildProgram(program.get(), 1, &device_, options_.c_str(), nullptr, nullptr) == CL_SUCCESS;
  return {built ? clCreateKernel(program.get(), name.c_str(), nullptr) : nullptr, clReleaseKernel};
}

Compiler::Built Compiler::build(const Request& request, const backend::Toolchain& toolchain) const {
  refuse_in_child();
  const backend::ExitGate::Pass pass(compiler_gate());
  compiler_gate().expect_globals();
  Owned<cl_kernel> compiled(nullptr, clReleaseKernel);
  const backend::Recipe recipe{folder_, fmt::format("{} {} {}", driver_, options_, request.name),
                               request.source};
  const std::string entry = toolchain.build(recipe, [&] {
    // Intel's driver refuses to answer for a program that only its kernels keep alive.
    const Owned<cl_program> program = program_of(request);
    compiled = kernel_of(program.get(), request);
    return (request.describe ? request.describe(compiled.get()) : "") + '\n' +
           binary_of(program.get(), device_);
  });
  const std::size_t end = entry.find('\n');
  // The binary comes first even now: PoCL would generate code a second time for the program that has the
  // source.
  Owned<cl_kernel> kernel = load(std::string_view(entry).substr(end + 1), request.name);
  if (!kernel) kernel = compiled ? std::move(compiled) : compile(request);
  return {std::move(kernel), entry.substr(0, end)};
}

}  // namespace fuse::opencl
