#include "backend/cpu/compiler.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "backend/cpu/processor.h"

namespace fuse::cpu {
namespace {

/// A private temporary folder.
class Scratch {
 public:
  Scratch() : folder_(setting("TMPDIR").value_or("/tmp") + "/arrayfuse-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr)
      fail(AF_ERR_RUNTIME, "cannot create {}: {}", folder_, std::strerror(errno));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path(std::string_view name) const { return fmt::format("{}/{}", folder_, name); }

  std::string write(std::string_view name, const std::string& contents) const {
    if (!(std::ofstream(path(name), std::ios::binary) << contents << std::flush))
      fail(AF_ERR_RUNTIME, "cannot write {}", path(name));
    return path(name);
  }

  std::string read(std::string_view name) const {
    std::ostringstream contents;
    contents << std::ifstream(path(name), std::ios::binary).rdbuf();
    return std::move(contents).str();
  }

 private:
  std::string folder_;
};

/// Ours, less the folders of headers that no cache key covers.
std::vector<char*> compiler_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (const std::string_view text = *variable;
        !text.starts_with("CPATH=") && !text.starts_with("CPLUS_INCLUDE_PATH="))
      variables.push_back(*variable);
  variables.push_back(nullptr);
  return variables;
}

/// Returns whether it succeeded, and leaves what it printed in the file "log". No shell is involved.
bool run_compiler(const Scratch& scratch, std::vector<std::string> words) {
  words.insert(words.begin(), setting("AF_CPU_COMPILER").value_or("c++"));
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch.path("log").c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), compiler_environment().data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail(AF_ERR_RUNTIME, "cannot run the compiler '{}': {}; AF_CPU_COMPILER names another", words[0],
         std::strerror(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

std::vector<std::string> all_options(std::span<const std::string> more) {
  std::vector<std::string> options{"-std=c++17",
                                   fmt::format("-march={}", processor().level),
                                   "-ffp-contract=off",
                                   "-fno-math-errno",
                                   "-fno-strict-aliasing",
                                   "-fno-exceptions",
                                   "-fno-stack-protector",
                                   "-w",
                                   "-pipe",
                                   "-fPIC",
                                   "-shared",
                                   "-nostdlib"};
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

/// GCC's "temporary expression replacement" would put interleaved chains of operations one after the other.
std::vector<std::string> fused_options() { return {"-O2", "-fno-tree-vectorize", "-fno-tree-ter", "-s"}; }

std::vector<SourceFile> fused_files(const ir::Kernel& kernel, const backend::Toolchain& toolchain) {
  return {
      {"kernel.cpp", toolchain.cpu_source(kernel, {processor().register_bytes, prefetches_across_pages()})}};
}

CompiledKernel* load(const std::string& binary) {
  return load_library(binary).require<CompiledKernel>("fused");
}

struct CompilerVersion {
  CompilerVersion() {
    try {
      const Scratch scratch;
      if (!run_compiler(scratch, {"--version"})) return;
      const std::string text = scratch.read("log");
      line = text.substr(0, text.find('\n'));
    } catch (const af::exception&) {
      line = std::nullopt;
    }
  }

  std::optional<std::string> line;
};

}  // namespace

const std::optional<std::string>& compiler_version() { return immortal<CompilerVersion>().line; }

Compilation compile_library(std::span<const SourceFile> files, std::span<const std::string> options) {
  const Scratch scratch;
  for (const SourceFile& file : files) scratch.write(file.name, file.text);
  std::vector<std::string> words = all_options(options);
  // Libraries must follow the file that needs them.
  words.insert(words.begin(), {scratch.path(files.back().name), "-o", scratch.path("kernel.so")});
  const bool succeeded = run_compiler(scratch, std::move(words));
  std::string log = scratch.read("log");
  const std::string folder = scratch.path("");
  for (std::size_t at = 0; (at = log.find(folder, at)) != std::string::npos;) log.erase(at, folder.size());
  return {succeeded ? scratch.read("kernel.so") : "", log};
}

backend::Recipe recipe_for(std::span<const SourceFile> files, std::span<const std::string> options) {
  std::string source;
  for (const SourceFile& file : files) source += fmt::format("// {}\n{}\n", file.name, file.text);
  return {std::string(processor().level),
          fmt::format("{} {}", compiler_version().value_or(""), fmt::join(all_options(options), " ")),
          source};
}

/// The loader gets a copy of the bytes that were verified, and not the cache's own file.
Library load_library(const std::string& binary) {
  const Scratch scratch;
  Library library(scratch.write("kernel.so", binary));
  if (!library) fail(AF_ERR_RUNTIME, "cannot load a compiled kernel: {}", library.error());
  return library;
}

CompiledKernel* load_cached(const ir::Kernel& kernel, const backend::Toolchain& toolchain) {
  const std::optional<std::string> binary =
      toolchain.find(recipe_for(fused_files(kernel, toolchain), fused_options()));
  return binary ? load(*binary) : nullptr;
}

CompiledKernel* compile(const ir::Kernel& kernel, const backend::Toolchain& toolchain) {
  const std::vector<SourceFile> files = fused_files(kernel, toolchain);
  const backend::Recipe recipe = recipe_for(files, fused_options());
  return load(toolchain.build(recipe, [&] {
    Compilation compilation = compile_library(files, fused_options());
    if (compilation.binary.empty())
      fail(AF_ERR_RUNTIME, "'{}' failed:\n{}", recipe.compiler, compilation.log);
    return std::move(compilation.binary);
  }));
}

}  // namespace fuse::cpu
