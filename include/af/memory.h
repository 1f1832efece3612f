/// \file
/// Replacing the memory pool with a manager of your own.
///
/// Make a manager, set its callbacks, and put it in charge. A call that needs a callback which is not set is
/// `AF_ERR_NOT_CONFIGURED`. The callbacks may be called from any thread. Within one, the functions that name
/// no device act on the device that it was called for, and elsewhere on the active one.
/// \ingroup memory
#pragma once

#include <af/defines.h>
#include <af/event.h>
#include <stddef.h>

/// A handle to a memory manager of your own.
typedef void* af_memory_manager;

#ifdef __cplusplus
extern "C" {
#endif

/// Is called when the manager is put in charge.
typedef af_err (*af_memory_manager_initialize_fn)(af_memory_manager manager);

/// Is called when the manager is unset or replaced. It should free everything, so no array from it may be
/// used afterwards.
typedef af_err (*af_memory_manager_shutdown_fn)(af_memory_manager manager);

/// Sets `*memory` to a block on the device. Every manager needs it. The size is the product of `count`
/// extents and `element_size`. `user_lock` says that the user holds the block, and not the library. Align
/// blocks to 16 bytes for speed.
typedef af_err (*af_memory_manager_alloc_fn)(af_memory_manager manager, void** memory, int user_lock,
                                             const unsigned count, dim_t* extents,
                                             const unsigned element_size);

/// Is called when the library, or with `user_unlock` the user, is done with a block. That is free once both
/// are. Every manager needs it.
typedef af_err (*af_memory_manager_unlock_fn)(af_memory_manager manager, void* memory, int user_unlock);
/// Sets `*bytes` to the size of a block.
typedef af_err (*af_memory_manager_allocated_fn)(af_memory_manager manager, size_t* bytes, void* memory);
/// Frees the unused blocks, for `af::deviceGC`.
typedef af_err (*af_memory_manager_signal_memory_cleanup_fn)(af_memory_manager manager);
/// Prints the manager's state, for `af::printMemInfo`.
typedef af_err (*af_memory_manager_print_info_fn)(af_memory_manager manager, char* title, int device);
/// Notes that the user holds a block, for `af::array::lock` and `af::array::device`.
typedef af_err (*af_memory_manager_user_lock_fn)(af_memory_manager manager, void* memory);
/// Notes that the user no longer holds a block, for `af::array::unlock`.
typedef af_err (*af_memory_manager_user_unlock_fn)(af_memory_manager manager, void* memory);
/// Sets `*locked` to whether the user holds a block, for `af::array::isLocked`.
typedef af_err (*af_memory_manager_is_user_locked_fn)(af_memory_manager manager, int* locked, void* memory);

/// Sets `*pressure` to how full the memory is. From the threshold on, a pending array is evaluated when it is
/// assigned, if the next callback agrees.
typedef af_err (*af_memory_manager_get_memory_pressure_fn)(af_memory_manager manager, float* pressure);

/// Sets `*exceeds` to whether a pending array should be evaluated now. `bytes` is an upper bound on the
/// memory that it holds on to.
typedef af_err (*af_memory_manager_jit_tree_exceeds_memory_pressure_fn)(af_memory_manager manager,
                                                                        int* exceeds, size_t bytes);

/// Is called when `afcl::addDevice` adds a device while the manager is in charge. The devices that are there
/// when it starts are for `initialize` to set up.
typedef void (*af_memory_manager_add_memory_management_fn)(af_memory_manager manager, int device);
/// Is called when `afcl::deleteDevice` removes a device.
typedef void (*af_memory_manager_remove_memory_management_fn)(af_memory_manager manager, int device);

/// A new manager without callbacks, to be given to `af_release_memory_manager`.
AFAPI af_err af_create_memory_manager(af_memory_manager* manager);
/// Gives up a manager. It is unset first, if it is in charge.
AFAPI af_err af_release_memory_manager(af_memory_manager manager);

/// Puts a manager in charge on all devices of the active backend. Existing arrays keep the memory that they
/// have. It is `AF_ERR_ARG` if the manager lacks `alloc` or `unlock`, or is in charge of other memory.
AFAPI af_err af_set_memory_manager(af_memory_manager manager);
/// Puts a manager in charge of the active backend's pinned host memory.
AFAPI af_err af_set_memory_manager_pinned(af_memory_manager manager);
/// Puts the library's pool back in charge on the active backend. Release the manager's arrays first.
AFAPI af_err af_unset_memory_manager(void);
/// Puts the library's pool back in charge of pinned host memory.
AFAPI af_err af_unset_memory_manager_pinned(void);

/// Keeps a pointer of your own with the manager, for its callbacks.
AFAPI af_err af_memory_manager_set_payload(af_memory_manager manager, void* payload);
/// The pointer that `af_memory_manager_set_payload` has kept.
AFAPI af_err af_memory_manager_get_payload(af_memory_manager manager, void** payload);

/// Sets the callback that starts the manager.
AFAPI af_err af_memory_manager_set_initialize_fn(af_memory_manager manager,
                                                 af_memory_manager_initialize_fn callback);
/// Sets the callback that ends the manager's work.
AFAPI af_err af_memory_manager_set_shutdown_fn(af_memory_manager manager,
                                               af_memory_manager_shutdown_fn callback);
/// Sets the callback that gives out a block.
AFAPI af_err af_memory_manager_set_alloc_fn(af_memory_manager manager, af_memory_manager_alloc_fn callback);
/// Sets the callback that takes a block back.
AFAPI af_err af_memory_manager_set_unlock_fn(af_memory_manager manager, af_memory_manager_unlock_fn callback);
/// Sets the callback that tells a block's size.
AFAPI af_err af_memory_manager_set_allocated_fn(af_memory_manager manager,
                                                af_memory_manager_allocated_fn callback);
/// Sets the callback that frees unused blocks.
AFAPI af_err af_memory_manager_set_signal_memory_cleanup_fn(
    af_memory_manager manager, af_memory_manager_signal_memory_cleanup_fn callback);
/// Sets the callback that prints the manager's state.
AFAPI af_err af_memory_manager_set_print_info_fn(af_memory_manager manager,
                                                 af_memory_manager_print_info_fn callback);
/// Sets the callback that locks a block for the user.
AFAPI af_err af_memory_manager_set_user_lock_fn(af_memory_manager manager,
                                                af_memory_manager_user_lock_fn callback);
/// Sets the callback that ends the user's lock.
AFAPI af_err af_memory_manager_set_user_unlock_fn(af_memory_manager manager,
                                                  af_memory_manager_user_unlock_fn callback);
/// Sets the callback that tells whether the user has locked a block.
AFAPI af_err af_memory_manager_set_is_user_locked_fn(af_memory_manager manager,
                                                     af_memory_manager_is_user_locked_fn callback);
/// Sets the callback that tells how full the memory is.
AFAPI af_err af_memory_manager_set_get_memory_pressure_fn(af_memory_manager manager,
                                                          af_memory_manager_get_memory_pressure_fn callback);
/// Sets the callback that decides whether a pending array holds too much.
AFAPI af_err af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(
    af_memory_manager manager, af_memory_manager_jit_tree_exceeds_memory_pressure_fn callback);
/// Sets the callback for a device that is added.
AFAPI af_err af_memory_manager_set_add_memory_management_fn(
    af_memory_manager manager, af_memory_manager_add_memory_management_fn callback);
/// Sets the callback for a device that is removed.
AFAPI af_err af_memory_manager_set_remove_memory_management_fn(
    af_memory_manager manager, af_memory_manager_remove_memory_management_fn callback);

/// The number of the device that a callback was called for.
AFAPI af_err af_memory_manager_get_active_device_id(af_memory_manager manager, int* device);

/// Takes a block straight from the device, for a callback to give out. If there is no room, it is
/// `AF_ERR_NO_MEM`.
AFAPI af_err af_memory_manager_native_alloc(af_memory_manager manager, void** memory, size_t bytes);
/// Gives a block from `af_memory_manager_native_alloc` back to the device.
AFAPI af_err af_memory_manager_native_free(af_memory_manager manager, void* memory);
/// How many bytes of the manager's kind of memory `device` has. An unknown device is `AF_ERR_ARG`.
AFAPI af_err af_memory_manager_get_max_memory_size(af_memory_manager manager, size_t* bytes, int device);

/// The pressure from which pending arrays may be evaluated early. It is 1 at first.
AFAPI af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager manager, float* threshold);
/// Sets the pressure from which pending arrays may be evaluated early.
AFAPI af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager manager, float threshold);

#ifdef __cplusplus
}
#endif
