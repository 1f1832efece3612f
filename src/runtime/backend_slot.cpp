#include "runtime/backend_slot.h"

#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "backend/support.h"
#include "backend/trace.h"
#include "runtime/shutdown.h"

namespace fuse {
namespace {

/// Found while this library loads: the path may be relative, and the program may change its folder later.
const std::string& library_folder() {
  static const auto& folder =
      *new std::string(std::filesystem::absolute(library_file(&describe)).parent_path());
  return folder;
}
[[maybe_unused]] const auto& pinned_library_folder = library_folder();

/// Our own folder comes first, as `AF_PATH` may well be left over from another installation.
std::vector<std::string> backend_folders() {
  std::vector<std::string> folders{library_folder()};
  for (const char* const name : {"AF_BUILD_PATH", "AF_PATH"})
    if (const auto prefix = setting(name))
      folders.insert(folders.end(), {*prefix + "/lib", *prefix + "/lib64"});
  if (const auto folder = setting("AF_BUILD_LIB_CUSTOM_PATH")) folders.push_back(*folder);
  return folders;
}

}  // namespace

std::string find_backend_file(std::string_view name) {
  for (const std::string& folder : backend_folders()) {
    std::string file = fmt::format("{}/libarrayfuse-{}.so", folder, name);
    const bool found = access(file.c_str(), F_OK) == 0;
    trace(Channel::Platform, "{} {}", found ? "found" : "there is no", file);
    if (found) return file;
  }
  return "";
}

std::string backend_folders_text() { return fmt::to_string(fmt::join(backend_folders(), " or ")); }

std::string describe(const backend::DeviceInfo& info) {
  return fmt::format("{}, {} MB, {}", info.name, info.memory >> 20, info.details);
}

const BackendSlot::Outcome& BackendSlot::start() {
  std::call_once(tried_, [this] {
    try {
      load();
      if (is_set("AF_SHOW_LOAD_PATH")) std::cout << "Using " << outcome_.file << '\n' << std::flush;
      if (is_traced(Channel::Platform)) trace_devices();
    } catch (const af::exception& error) {
      outcome_ = {outcome_.file, nullptr, error.err(), error.message()};
      trace(Channel::Platform, "the {} backend cannot start: {}", title, outcome_.reason);
    }
  });
  return outcome_;
}

void BackendSlot::load() {
  const std::string& file = outcome_.file = find_backend_file(name);
  if (file.empty())
    fail(AF_ERR_LOAD_LIB,
         "libarrayfuse-{}.so is not in {}, so this backend was not built or not installed; build ArrayFuse "
         "with it, or set "
         "AF_PATH to the prefix that has it",
         name, backend_folders_text());
  const Library library(file);
  if (!library) fail(AF_ERR_LOAD_LIB, "{}; install what it lacks, or ArrayFuse again", library.error());
  outcome_.backend =
      library.require<decltype(arrayfuse_backend)>("arrayfuse_backend")(backend::kInterfaceVersion);
  if (outcome_.backend == nullptr)
    fail(AF_ERR_LOAD_LIB,
         "{} belongs to another version of ArrayFuse, and does not have version {} of the backend interface; "
         "build it "
         "again with this version",
         file, backend::kInterfaceVersion);
  infos_ = outcome_.backend->devices();
  if (infos_.empty()) fail(AF_ERR_DRIVER, "{} lists no device", file);
  devices_.resize(infos_.size());
}

void BackendSlot::trace_devices() const {
  trace(Channel::Platform, "the {} backend has started: {}", title, outcome_.backend->platform());
  for (std::size_t index = 0; index < infos_.size(); ++index)
    trace(Channel::Platform, "{} device {} (native id {}): {}", title, index, infos_[index].native_id,
          describe(infos_[index]));
  for (const std::string& unusable : outcome_.backend->unusable_devices())
    trace(Channel::Platform, "left out {}", unusable);
}

std::vector<backend::DeviceInfo> BackendSlot::infos() {
  const std::scoped_lock lock(mutex_);
  return infos_;
}

Device& BackendSlot::open(const char* function, int index) {
  const std::scoped_lock lock(mutex_);
  if (index < 0 || index >= std::ssize(devices_))
    fail(AF_ERR_ARG, "{}: there is no device {}; the {} backend has {}, numbered from 0", function, index,
         title, devices_.size());
  if (devices_[index] == nullptr) {
    devices_[index] = new Device(id, title, *outcome_.backend, index);
    if (devices_[index]->info.must_finish_before_exit) finish_before_exit(*devices_[index]);
  }
  return *devices_[index];
}

void BackendSlot::change_devices(const std::function<void()>& change, Device* removed) {
  const std::scoped_lock lock(mutex_);
  change();
  infos_ = outcome_.backend->devices();
  if (removed != nullptr) std::erase(devices_, removed);
  devices_.resize(infos_.size());
  for (int index = 0; index < std::ssize(devices_); ++index)
    if (devices_[index] != nullptr) devices_[index]->index = index;
}

}  // namespace fuse
