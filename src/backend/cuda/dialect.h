#pragma once

#include "backend/backend.h"

namespace fuse::cuda {

/// CUDA's spellings for the GPU skeleton. It includes no header, since one can cost more than all the rest.
/// The compiler may move a read-only load ahead of a wait, but not ahead of the `return` that follows it.
inline constexpr backend::Dialect kDialect{R"(
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
#define KERNEL extern "C" __global__ void __launch_bounds__(BLOCK_SIZE)
#define FUNCTION __device__ inline
#define GLOBAL
#define RESTRICT __restrict__
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define BUFFER(type, name) type* RESTRICT name
#define OPEN(name)
#define IN_TILE(type, name) ((type*)name)
#if __CUDA_ARCH__ >= 900
#define AWAIT_INPUTS(tasks) asm volatile("griddepcontrol.wait;" ::: "memory"); if (tasks == 0) return
#else
#define AWAIT_INPUTS(tasks)
#endif
#define BLOCK blockIdx.x
#define THREAD (i32)threadIdx.x
#define BARRIER() __syncthreads()
#define PREPARE_SHUFFLES()
#define shuffle_xor(type, value, distance) __shfl_xor_sync(0xffffffff, value, distance)
#define as_i32 __float_as_int
#define as_u32 __float_as_uint
#define as_f32 __uint_as_float
#define as_i64 __double_as_longlong
#define as_u64 __double_as_longlong
#define as_f64 __longlong_as_double
#define popcount __popc
#define atomic_read(at) (*(volatile u32*)(at))
#define atomic_add atomicAdd
#define atomic_add_u64 atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define mul_hi __umulhi
template <class X> __device__ __noinline__ X reflect_far(X a, X n) { return a < 0 ? ~a % n : n - 1 - a % n; }
__device__ inline i32 reflect(i32 a, i32 n) { return __builtin_expect((u32)a < (u32)n, 1) ? a : reflect_far(a, n); }
__device__ inline i64 reflect(i64 a, i64 n) { return __builtin_expect((u64)a < (u64)n, 1) ? a : reflect_far(a, n); }
template <class X> __device__ __noinline__ X rare_sin(X x) { return sin(x); }
template <class X> __device__ __noinline__ X rare_cos(X x) { return cos(x); }
template <class X> __device__ inline X loaded_here(X x) { return x; }
__device__ inline f32 loaded_here(f32 x) { asm volatile("" :: "f"(x)); return x; }
__device__ inline f64 loaded_here(f64 x) { asm volatile("" :: "d"(x)); return x; }
__device__ inline f32 rounded_product(f32 a, f32 b) { return __fmul_rn(a, b); }
__device__ inline f64 rounded_product(f64 a, f64 b) { return __dmul_rn(a, b); }
__device__ inline f32 half_to_float(u32 bits) { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((u16)bits)); return x; }
__device__ inline u32 float_to_half(f32 x) { u16 bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
)"};

}  // namespace fuse::cuda
