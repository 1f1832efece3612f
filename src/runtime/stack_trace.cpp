#include "runtime/stack_trace.h"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <boost/core/demangle.hpp>
#include <boost/stacktrace.hpp>
#include <mutex>

#include "backend/support.h"

namespace fuse {
namespace {

struct Frame {
  std::string symbol;  ///< Mangled, and empty in a stripped binary.
  std::string source;  ///< File and line, if there is debug information.
  std::string binary;
  std::uintptr_t offset = 0;  ///< As addr2line takes it.
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_in(const Frame& frame, std::initializer_list<std::string_view> libraries) {
  return starts_with_any(std::string_view(frame.binary).substr(frame.binary.rfind('/') + 1), libraries);
}

bool is_system(const Frame& frame) {
  return is_in(frame, {"libc.so", "libpthread.so", "libstdc++.so", "libgomp.so", "ld-linux", "libtsan.so"});
}

/// The headers' inline functions are compiled into the user's program.
bool is_ours(const Frame& frame) {
  return is_in(frame, {"libarrayfuse.so", "libarrayfuse-"}) ||
         starts_with_any(frame.symbol, {"_ZN2af", "_ZNK2af", "_ZN4afcu"});
}

bool is_standard_template(const Frame& frame) {
  return starts_with_any(frame.symbol,
                         {"_ZSt", "_ZNSt", "_ZNKSt", "_ZZSt", "_ZZNSt", "_ZL14__gthread_once"}) ||
         frame.source.starts_with("/usr/include/") || frame.source.find("/include/c++/") != std::string::npos;
}

/// Boost's own look-up drops the functions that were inlined, and with them the line that failed.
class Symbols {
 public:
  /// The function that holds `address`, preceded by those that were inlined there.
  std::vector<Frame> at(const void* address) {
    Lookup lookup;
    Dl_info info{};
    link_map* map = nullptr;
    const auto pc = std::bit_cast<std::uintptr_t>(address);
    if (dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0) return {};
    lookup.outermost = {or_empty(info.dli_sname), "", info.dli_fname, pc - map->l_addr};

    const std::scoped_lock lock(mutex_);
    backtrace_syminfo(state_, pc, note_symbol, ignore_error, &lookup);
    backtrace_pcinfo(state_, pc, note_line, ignore_error, &lookup);
    if (lookup.frames.empty()) return {lookup.outermost};
    // The symbol table has the whole name even of a function with internal linkage.
    if (!lookup.outermost.symbol.empty()) lookup.frames.back().symbol = lookup.outermost.symbol;
    return lookup.frames;
  }

 private:
  struct Lookup {
    Frame outermost;
    std::vector<Frame> frames;
  };

  static const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

  static void note_symbol(void* lookup, std::uintptr_t /*pc*/, const char* name, std::uintptr_t /*start*/,
                          std::uintptr_t /*size*/) {
    if (name != nullptr) static_cast<Lookup*>(lookup)->outermost.symbol = name;
  }

  static int note_line(void* data, std::uintptr_t /*pc*/, const char* file, int line, const char* function) {
    auto& [outermost, frames] = *static_cast<Lookup*>(data);
    if (file != nullptr)
      frames.push_back(
          {or_empty(function), fmt::format("{}:{}", file, line), outermost.binary, outermost.offset});
    return 0;
  }

  static void ignore_error(void* /*data*/, const char* /*message*/, int /*code*/) {}

  std::mutex mutex_;
  backtrace_state* const state_ = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
};

/// Everything inside the program's start-up code, less the system's libraries.
std::vector<Frame> resolve(const std::vector<const void*>& return_addresses) {
  std::vector<Frame> frames;
  for (const void* const address : return_addresses) {
    // The return address itself may belong to the next line, or even to the next function.
    for (Frame& frame : immortal<Symbols>().at(static_cast<const char*>(address) - 1)) {
      if (frame.symbol.starts_with("__libc_start")) return frames;
      if (!is_system(frame)) frames.push_back(std::move(frame));
    }
  }
  return frames;
}

std::string function_name(const Frame& frame) {
  // The optimiser's copies and parts of a function have suffixes such as ".cold".
  return boost::core::demangle(frame.symbol.substr(0, frame.symbol.find('.')).c_str());
}

std::string describe(const Frame& frame) {
  if (frame.symbol.empty()) return fmt::format("{:#x} in {}", frame.offset, frame.binary);
  if (is_ours(frame)) return function_name(frame);
  return frame.source.empty() ? fmt::format("{} in {}", function_name(frame), frame.binary)
                              : fmt::format("{} at {}", function_name(frame), frame.source);
}

}  // namespace

StackTrace::StackTrace() {
  if (!is_wanted) return;
  const boost::stacktrace::stacktrace trace;
  return_addresses_.reserve(trace.size());
  for (const boost::stacktrace::frame& frame : trace) return_addresses_.push_back(frame.address());
}

std::string StackTrace::text() const {
  const std::vector<Frame> frames = resolve(return_addresses_);
  std::string lines;
  int shown = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = frames[i];
    if (is_ours(frame)) {
      const bool is_internal = i + 1 < frames.size() && is_ours(frames[i + 1]);
      if (is_internal || function_name(frame).starts_with("af::exception::exception")) continue;
    } else if (is_standard_template(frame) && i > 0 && !is_ours(frames[i - 1])) {
      continue;  // One that calls the library stays, since the user's lambda may have been inlined into it.
    }
    lines += fmt::format("{:2}# {}\n", shown++, describe(frame));
  }
  return lines;
}

}  // namespace fuse
