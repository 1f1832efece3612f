// Backends, devices, and the compiler's statistics.
#include <af/backend.h>
#include <af/device.h>
#include <af/jit.h>

#include <bit>
#include <cstdio>
#include <iostream>

#include "array/calls.h"
#include "backend/support.h"
#include "jit/run/compilers.h"
#include "jit/run/disk_cache.h"
#include "jit/run/evaluate.h"
#include "jit/run/index_reports.h"
#include "jit/run/stats.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

const Device& home_of(const array& in) { return in.isempty() ? active_device() : *outline_of(in)->device; }

KernelCacheReport summarize(const std::vector<jit::CacheEntry>& entries) {
  KernelCacheReport report{jit::cache_root().value_or(""), entries.size(), 0};
  for (const jit::CacheEntry& entry : entries) report.bytes += entry.bytes;
  return report;
}

}  // namespace

void setBackend(Backend backend) { activate_backend(backend); }
Backend getActiveBackend() { return active_device().backend; }
int getAvailableBackends() { return usable_backends(); }
unsigned getBackendCount() { return std::popcount(static_cast<unsigned>(usable_backends())); }
Backend getBackendId(const array& in) { return home_of(in).backend; }
int getDeviceId(const array& in) { return home_of(in).index; }

template <>
array arrayfuse::toBackend(const array& in, Backend backend) {
  return wrap(move_to(device_in_use("toBackend", backend), node_of(in)));
}

template <>
array arrayfuse::toDevice(const array& in, int device) {
  return wrap(move_to(device_at("toDevice", device, getBackendId(in)), node_of(in)));
}

template <>
std::vector<BackendReport> arrayfuse::backendReports() {
  return backend_reports();
}
template <>
KernelCacheReport arrayfuse::kernelCacheReport() {
  return summarize(jit::cache_entries());
}
template <>
KernelCacheReport arrayfuse::clearKernelCache() {
  return summarize(jit::clear_cache());
}

void info() { std::cout << describe_devices() << std::flush; }
const char* infoString(bool /*verbose*/) { return copy_to_host_string(describe_devices()); }

void deviceInfo(char* name, char* platform, char* toolkit, char* compute) {
  constexpr std::size_t kLong = 64, kShort = 10;
  const Device& device = active_device();
  const auto fill = [](char* field, std::size_t room, const std::string& text) {
    if (field != nullptr) std::snprintf(field, room, "%s", text.c_str());
  };
  fill(name, kLong, device.info.name);
  fill(platform, kShort, device.backend_title);
  fill(toolkit, kLong, device.owner.platform());
  fill(compute, kShort, device.info.compute);
}

bool isDoubleAvailable(int device) { return device_at("isDoubleAvailable", device).info.has_double; }

bool isHalfAvailable(int device) {
  device_at("isHalfAvailable", device);
  return true;
}

int getDeviceCount() { return device_count(); }
int getDevice() { return active_device().index; }
void setDevice(int device) { activate_device(device_at("setDevice", device)); }

void sync(int device) {
  Device& chosen = device == -1 ? active_device() : device_at("sync", device);
  evaluate_owed(chosen);
  chosen.streams.finish_all();
  jit::IndexReports::collect(chosen);
}

template <>
JitStats arrayfuse::jitStats() {
  jit::finish_compiling();
  return {jit::stats.launches, jit::stats.compiles, jit::stats.disk_hits, jit::stats.bytes_stored};
}

int getMaxJitLen() { return active_device().depth_limit; }

void setMaxJitLen(int depth) {
  if (depth < 1) fail(AF_ERR_ARG, "setMaxJitLen: the depth must be at least 1, but is {}", depth);
  active_device().depth_limit = depth;
}

template <>
std::string arrayfuse::explain(const array& in) {
  return jit::explain(node_of(in));
}

}  // namespace af
