#include "backend/cuda/compiler.h"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>

#include "backend/cuda/driver.h"
#include "backend/trace.h"

namespace fuse::cuda {
namespace {

Library open_nvrtc() {
  // From CUDA 12 on, the file carries the major version; all of CUDA 11 from 11.2 uses that number.
  const std::string file =
      CUDA_VERSION >= 12000 ? fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000) : "libnvrtc.so.11.2";
  if (Library library(file); library) return library;
  Library library(fmt::format("{}/{}", FUSE_CUDA_LIBRARY_DIR, file));
  if (!library)
    fail(AF_ERR_LOAD_LIB,
         "{} is neither on the loader's path nor in {}; install NVRTC from CUDA {}, or add its folder to "
         "LD_LIBRARY_PATH",
         file, FUSE_CUDA_LIBRARY_DIR, CUDA_VERSION / 1000);
  return library;
}

struct Nvrtc {
  Nvrtc() { trace(Channel::Platform, "loaded NVRTC from {}", library_file(nvrtcVersion)); }

  const Library library = open_nvrtc();
  FUSE_IMPORT(nvrtcAddNameExpression);
  FUSE_IMPORT(nvrtcCompileProgram);
  FUSE_IMPORT(nvrtcCreateProgram);
  FUSE_IMPORT(nvrtcDestroyProgram);
  FUSE_IMPORT(nvrtcGetCUBIN);
  FUSE_IMPORT(nvrtcGetCUBINSize);
  FUSE_IMPORT(nvrtcGetErrorString);
  FUSE_IMPORT(nvrtcGetLoweredName);
  FUSE_IMPORT(nvrtcGetNumSupportedArchs);
  FUSE_IMPORT(nvrtcGetPTX);
  FUSE_IMPORT(nvrtcGetPTXSize);
  FUSE_IMPORT(nvrtcGetProgramLog);
  FUSE_IMPORT(nvrtcGetProgramLogSize);
  FUSE_IMPORT(nvrtcGetSupportedArchs);
  FUSE_IMPORT(nvrtcVersion);
};

const Nvrtc& nvrtc() { return immortal<Nvrtc>(); }

void check_nvrtc(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail(AF_ERR_RUNTIME, "NVRTC failed: {}", nvrtc().nvrtcGetErrorString(result));
}

/// Where NVRTC really is, whatever link led to it.
std::filesystem::path nvrtc_folder() {
  const std::string file = library_file(nvrtc().nvrtcVersion);
  std::error_code gone;
  const std::filesystem::path real = std::filesystem::canonical(file, gone);
  return (gone ? std::filesystem::path(file) : real).parent_path();
}

/// NVRTC asks the loader for this library by its bare name, at the first compilation. That fails wherever
/// NVRTC's folder is not on the loader's path, unless the library is loaded already.
struct Builtins {
  Builtins() { trace(Channel::Platform, "NVRTC's builtins: {}", beside ? "loaded " + path : beside.error()); }

  const std::string version = fmt::format("{}.{}", nvrtc_version() / 1000, nvrtc_version() % 1000 / 10);
  const std::string file = "libnvrtc-builtins.so." + version;
  const std::string path = nvrtc_folder() / file;
  const Library beside{path};
};

/// NVRTC makes its globals as it loads, and in its first compilation.
struct NvrtcGate : backend::ExitGate {
  NvrtcGate() : ExitGate("CUDA's compiler") { expect_globals(); }
};

class Compilation {
 public:
  /// \param prelude The text of the header "prelude.h".
  Compilation(const char* file, const std::string& source, const std::string& prelude = "") {
    const char *const header = prelude.c_str(), *const header_name = "prelude.h";
    check_nvrtc(nvrtc().nvrtcCreateProgram(&program_, source.c_str(), file, 1, &header, &header_name));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { nvrtc().nvrtcDestroyProgram(&program_); }

  /// Before `run`. It instantiates a template.
  void request_symbol(const std::string& expression) {
    check_nvrtc(nvrtc().nvrtcAddNameExpression(program_, expression.c_str()));
  }

  /// False if the source is at fault.
  bool run(const std::vector<std::string>& options) {
    const Builtins& builtins = immortal<Builtins>();
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });
    const nvrtcResult result =
        nvrtc().nvrtcCompileProgram(program_, static_cast<int>(words.size()), words.data());
    if (result == NVRTC_SUCCESS || result == NVRTC_ERROR_COMPILATION) return result == NVRTC_SUCCESS;
    if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE && !builtins.beside)
      fail(AF_ERR_LOAD_LIB,
           "NVRTC needs {}, which is neither beside it ({}) nor on the loader's path (LD_LIBRARY_PATH={}); "
           "copy "
           "that file from CUDA {} to {}, or add its folder to LD_LIBRARY_PATH. NVRTC's log:\n{}",
           builtins.file, builtins.beside.error(), setting("LD_LIBRARY_PATH").value_or(""), builtins.version,
           nvrtc_folder().string(), log());
    fail(AF_ERR_RUNTIME, "NVRTC failed with {}: {}\n{}", fmt::join(options, " "),
         nvrtc().nvrtcGetErrorString(result), log());
  }

  std::string log() const {
    const std::string text = output(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog);
    return text.substr(0, text.find('\0'));
  }

  std::string symbol(const std::string& expression) const {
    const char* name = nullptr;
    check_nvrtc(nvrtc().nvrtcGetLoweredName(program_, expression.c_str(), &name));
    return name;
  }

  std::string binary(const std::string& architecture) const {
    return architecture.starts_with("sm_") ? output(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN)
                                           : output(nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX);
  }

 private:
  std::string output(decltype(nvrtcGetPTXSize)* measure, decltype(nvrtcGetPTX)* fetch) const {
    std::size_t size = 0;
    check_nvrtc(measure(program_, &size));
    std::string bytes(size, '\0');
    check_nvrtc(fetch(program_, bytes.data()));
    return bytes;
  }

  backend::ExitGate::Pass pass_{immortal<NvrtcGate>()};
  nvrtcProgram program_ = nullptr;
};

std::vector<std::string> options_for(const std::string& architecture) {
  std::vector<std::string> options{"--gpu-architecture=" + architecture, "--std=c++17"};
  // From 12.9 on, NVRTC would keep a second copy of each kernel in the driver's cache.
  if (nvrtc_version() >= 12090) options.emplace_back("--no-cache");
  return options;
}

backend::Recipe recipe_for(const std::string& architecture, const std::vector<std::string>& options,
                           std::string source) {
  return {architecture, fmt::format("NVRTC {} {}", nvrtc_version(), fmt::join(options, " ")),
          std::move(source)};
}

/// A symbol spells each template argument of type unsigned long long as "Ly", its digits and "E".
std::vector<std::uint64_t> numbers_in(const std::string& symbol) {
  std::vector<std::uint64_t> numbers;
  for (std::size_t at = 0; (at = symbol.find("Ly", at)) != std::string::npos;)
    numbers.push_back(std::stoull(symbol.substr(at += 2)));
  return numbers;
}

}  // namespace

int nvrtc_version() {
  int major = 0, minor = 0;
  check_nvrtc(nvrtc().nvrtcVersion(&major, &minor));
  return 1000 * major + 10 * minor;
}

std::vector<int> nvrtc_architectures() {
  int count = 0;
  check_nvrtc(nvrtc().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> architectures(count);
  check_nvrtc(nvrtc().nvrtcGetSupportedArchs(architectures.data()));
  return architectures;
}

std::string build_module(const std::string& source, const std::string& architecture,
                         const backend::Toolchain& toolchain) {
  std::vector<std::string> options = options_for(architecture);
  // Only one thread at a time can read NVRTC's own declarations, and this leaves out a quarter of them.
  if (nvrtc_version() >= 12040) options.emplace_back("--minimal");
  return toolchain.build(recipe_for(architecture, options, source), [&] {
    Compilation compilation("fused.cu", source);
    if (!compilation.run(options))
      fail(AF_ERR_RUNTIME, "NVRTC failed with {}:\n{}", fmt::join(options, " "), compilation.log());
    return compilation.binary(architecture);
  });
}

UserModule build_user_module(const backend::UserSource& source, const std::string& architecture,
                             const backend::Toolchain& toolchain) {
  // The parameters' numbers come back in the name of a variable, so learning them needs no GPU.
  const std::string prelude = fmt::format(
      "{}namespace arrayfuse {{ template <class> __device__ char described; }}\n", source.prelude);
  const std::string description =
      fmt::format("&arrayfuse::described<decltype(arrayfuse::describe(&{}))>", source.name);
  std::vector<std::string> options = options_for(architecture);
  // The toolkit's headers change only with NVRTC's version, which is in the key. Others must not be found.
  const std::filesystem::path headers = nvrtc_folder().parent_path() / "include";
  // From CUDA 13 on, CUB, Thrust and <cuda/std> are in a folder of their own.
  options.insert(options.end(), {"--pre-include=prelude.h", "--include-path=" + headers.string(),
                                 "--include-path=" + (headers / "cccl").string()});

  const std::string whole = fmt::format("{}{}\n// {}", prelude, source.text, description);
  const std::string entry = toolchain.build(recipe_for(architecture, options, whole), [&] {
    // NVRTC looks for a header beside the file that includes it, which the toolkit's headers rely on. So the
    // source is placed where nothing can be beside it.
    Compilation compilation("/dev/null/kernel.cu", "#line 1 \"kernel.cu\"\n" + source.text, prelude);
    compilation.request_symbol(source.name);
    compilation.request_symbol(description);
    if (!compilation.run(options))
      fail(AF_ERR_ARG, "kernel '{}' does not compile:\n{}", source.name, compilation.log());
    return fmt::format("{} {}\n{}", compilation.symbol(source.name), compilation.symbol(description),
                       compilation.binary(architecture));
  });
  const std::size_t space = entry.find(' '), end = entry.find('\n');
  return {entry.substr(end + 1), entry.substr(0, space), numbers_in(entry.substr(space, end - space))};
}

}  // namespace fuse::cuda
