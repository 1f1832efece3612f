#include <af/memory.h>

#include "api/c/adapter.h"
#include "backend/support.h"
#include "runtime/device_manager.h"
#include "runtime/user_manager.h"

using namespace fuse;
using namespace fuse::c_api;

namespace {

UserManager& manager_of(af_memory_manager handle) {
  return *static_cast<UserManager*>(required(handle, "the manager"));
}

void put_in_charge(MemoryKind kind, UserManager* manager) {
  active_device().pool(kind).collect();
  UserManager::put_in_charge(active_device().backend, kind, manager);
}

const NativeMemory& memory_of(const UserManager& manager) {
  const NativeMemory* const served = UserManager::being_served();
  return served != nullptr ? *served : active_device().pool(manager.kind()).native();
}

void* allocate(const NativeMemory& memory, size_t bytes) {
  const backend::Address block = bytes <= memory.bytes ? memory.allocate(bytes) : 0;
  if (block == 0)
    fail(AF_ERR_NO_MEM, "af_memory_manager_native_alloc: cannot allocate {} bytes on {}", bytes, memory.name);
  return memory.to_user(block);
}

}  // namespace

af_err af_create_memory_manager(af_memory_manager* manager) {
  return produce(manager, [&] { return &UserManager::create(); });
}

af_err af_release_memory_manager(af_memory_manager manager) {
  return guard([&] { manager_of(manager).dismiss(); });
}

af_err af_set_memory_manager(af_memory_manager manager) {
  return guard([&] { put_in_charge(MemoryKind::Device, &manager_of(manager)); });
}

af_err af_set_memory_manager_pinned(af_memory_manager manager) {
  return guard([&] { put_in_charge(MemoryKind::Pinned, &manager_of(manager)); });
}

af_err af_unset_memory_manager() {
  return guard([&] { put_in_charge(MemoryKind::Device, nullptr); });
}

af_err af_unset_memory_manager_pinned() {
  return guard([&] { put_in_charge(MemoryKind::Pinned, nullptr); });
}

af_err af_memory_manager_set_payload(af_memory_manager manager, void* payload) {
  return guard([&] { manager_of(manager).payload = payload; });
}

af_err af_memory_manager_get_payload(af_memory_manager manager, void** payload) {
  return produce(payload, [&] { return manager_of(manager).payload; });
}

af_err af_memory_manager_set_initialize_fn(af_memory_manager manager,
                                           af_memory_manager_initialize_fn callback) {
  return guard([&] { manager_of(manager).callbacks.initialize = callback; });
}

af_err af_memory_manager_set_shutdown_fn(af_memory_manager manager, af_memory_manager_shutdown_fn callback) {
  return guard([&] { manager_of(manager).callbacks.shutdown = callback; });
}

af_err af_memory_manager_set_alloc_fn(af_memory_manager manager, af_memory_manager_alloc_fn callback) {
  return guard([&] { manager_of(manager).callbacks.alloc = callback; });
}

af_err af_memory_manager_set_unlock_fn(af_memory_manager manager, af_memory_manager_unlock_fn callback) {
  return guard([&] { manager_of(manager).callbacks.unlock = callback; });
}

af_err af_memory_manager_set_allocated_fn(af_memory_manager manager,
                                          af_memory_manager_allocated_fn callback) {
  return guard([&] { manager_of(manager).callbacks.allocated = callback; });
}

af_err af_memory_manager_set_signal_memory_cleanup_fn(af_memory_manager manager,
                                                      af_memory_manager_signal_memory_cleanup_fn callback) {
  return guard([&] { manager_of(manager).callbacks.signal_memory_cleanup = callback; });
}

af_err af_memory_manager_set_print_info_fn(af_memory_manager manager,
                                           af_memory_manager_print_info_fn callback) {
  return guard([&] { manager_of(manager).callbacks.print_info = callback; });
}

af_err af_memory_manager_set_user_lock_fn(af_memory_manager manager,
                                          af_memory_manager_user_lock_fn callback) {
  return guard([&] { manager_of(manager).callbacks.user_lock = callback; });
}

af_err af_memory_manager_set_user_unlock_fn(af_memory_manager manager,
                                            af_memory_manager_user_unlock_fn callback) {
  return guard([&] { manager_of(manager).callbacks.user_unlock = callback; });
}

af_err af_memory_manager_set_is_user_locked_fn(af_memory_manager manager,
                                               af_memory_manager_is_user_locked_fn callback) {
  return guard([&] { manager_of(manager).callbacks.is_user_locked = callback; });
}

af_err af_memory_manager_set_get_memory_pressure_fn(af_memory_manager manager,
                                                    af_memory_manager_get_memory_pressure_fn callback) {
  return guard([&] { manager_of(manager).callbacks.get_memory_pressure = callback; });
}

af_err af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(
    af_memory_manager manager, af_memory_manager_jit_tree_exceeds_memory_pressure_fn callback) {
  return guard([&] { manager_of(manager).callbacks.jit_tree_exceeds_memory_pressure = callback; });
}

af_err af_memory_manager_set_add_memory_management_fn(af_memory_manager manager,
                                                      af_memory_manager_add_memory_management_fn callback) {
  return guard([&] { manager_of(manager).callbacks.add_memory_management = callback; });
}

af_err af_memory_manager_set_remove_memory_management_fn(
    af_memory_manager manager, af_memory_manager_remove_memory_management_fn callback) {
  return guard([&] { manager_of(manager).callbacks.remove_memory_management = callback; });
}

af_err af_memory_manager_get_active_device_id(af_memory_manager manager, int* device) {
  return produce(device, [&] { return memory_of(manager_of(manager)).device; });
}

af_err af_memory_manager_native_alloc(af_memory_manager manager, void** memory, size_t bytes) {
  return produce(memory, [&] { return allocate(memory_of(manager_of(manager)), bytes); });
}

af_err af_memory_manager_native_free(af_memory_manager manager, void* memory) {
  return guard([&] {
    const NativeMemory& native = memory_of(manager_of(manager));
    native.release(native.from_user(memory));
  });
}

af_err af_memory_manager_get_max_memory_size(af_memory_manager manager, size_t* bytes, int device) {
  return produce(
      bytes, [&] { return device_at(running(), device).pool(manager_of(manager).kind()).native().bytes; });
}

af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager manager, float* threshold) {
  return produce(threshold, [&] { return manager_of(manager).pressure_threshold.load(); });
}

af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager manager, float threshold) {
  return guard([&] { manager_of(manager).pressure_threshold = threshold; });
}
