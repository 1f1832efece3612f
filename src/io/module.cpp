#include "io/module.h"

#include <map>
#include <mutex>

#include "backend/support.h"
#include "backend/vendor_library.h"
#include "runtime/backend_slot.h"

namespace fuse::io {

const backend::VendorCalls& load_module(const Module& module) {
  struct Loaded {
    std::mutex mutex;
    std::map<std::string, const backend::VendorCalls*> by_name;
  };
  auto& [mutex, by_name] = immortal<Loaded>();
  const std::scoped_lock lock(mutex);
  const backend::VendorCalls*& calls = by_name[module.name];
  if (calls != nullptr) return *calls;
  const std::string file = find_backend_file(std::string("files-") + module.name);
  if (file.empty())
    fail(AF_ERR_NOT_CONFIGURED,
         "this build of ArrayFuse has no libarrayfuse-files-{}.so; install {} and build it again",
         module.name, module.package);
  return *(calls = backend::open_vendor_library(file));
}

}  // namespace fuse::io
