// Source of a function `fused` for a GPU, with a parameter for each argument. The dialect goes first, after
// `BLOCK_SIZE`, and defines:
// - the types `i8` to `u64`, `f32` and `f64`, and the bit casts `as_i32` to `as_f64`;
// - `KERNEL`, `FUNCTION`, `GLOBAL`, `RESTRICT`, `SHARED` and `ALIGNED(bytes)` for declarations;
// - `BUFFER(type, name)` for a parameter, which is a pointer once `OPEN(name)` has run;
// - `AWAIT_INPUTS(tasks)`, which comes first, for a kernel that may start before the one before it has ended;
// - `IN_TILE(type, name)`, which is the `SHARED` array `name` as a pointer to `type`;
// - `BLOCK`, `THREAD` and `BARRIER()` for threads;
// - `shuffle_xor(type, value, distance)`, which all threads of a block call, after `PREPARE_SHUFFLES()`;
// - `min`, `max`, `mul_hi`, `fma`, `sqrt` and each of `ir::kFunctionNames`, for both precisions;
// - `rare_sin` and `rare_cos` of f32, whose code should be short;
// - `loaded_here(x)`, which is x, but keeps the compiler from moving its load down to its first use;
// - `reflect(a, n)`, for `ir::Op::Reflect`;
// - `rounded_product(a, b)`, which the compiler must not contract with an addition;
// - `atomic_add_u64(at, x)`, whose sum need be whole only once the kernel ends;
// - the functions of `kernels::OnHost`.
#pragma once

#include <string>

#include "backend/backend.h"

namespace fuse::jit {

/// To be launched with a block for each `kernel.tasks_per_block` tasks.
std::string gpu_source(const ir::Kernel& kernel, const backend::Dialect& dialect);
/// To be launched with a thread for each item.
std::string gpu_source(const backend::PortableKernel& kernel, const backend::Dialect& dialect);

}  // namespace fuse::jit
