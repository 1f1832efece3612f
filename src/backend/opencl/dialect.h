#pragma once

#include <string_view>

namespace fuse::opencl {

/// Only for a device that has f64.
inline constexpr std::string_view kDoubleSpellings = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#define as_f64 as_double)";

/// OpenCL's spellings for the GPU skeleton. Version 1.2 has no shuffles, so lanes meet in local memory. It
/// has no addresses within a buffer either, so each comes with an offset. It adds 64 bits atomically only as
/// two halves. PoCL is slow to compile its own `mul_hi`.
inline constexpr std::string_view kSpellings = R"(
#pragma OPENCL FP_CONTRACT OFF
typedef char i8; typedef short i16; typedef int i32; typedef long i64;
typedef uchar u8; typedef ushort u16; typedef uint u32; typedef ulong u64;
typedef float f32;
#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_SIZE, 1, 1))) void
#define FUNCTION static inline
#define GLOBAL __global
#define RESTRICT restrict
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define BUFFER(type, name) GLOBAL type* RESTRICT name, u64 name##_offset
#define OPEN(name) name += name##_offset
#define IN_TILE(type, name) ((SHARED type*)name)
#define AWAIT_INPUTS(tasks)
#define BLOCK get_group_id(0)
#define THREAD (i32)get_local_id(0)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define PREPARE_SHUFFLES() SHARED u64 exchange[BLOCK_SIZE]
#define shuffle_xor(type, value, distance) (BARRIER(), ((SHARED type*)exchange)[THREAD] = value, BARRIER(), ((SHARED type*)exchange)[THREAD ^ distance])
#define as_i32 as_int
#define as_u32 as_uint
#define as_f32 as_float
#define as_i64 as_long
#define as_u64 as_ulong
#undef mul_hi
#define mul_hi(a, b) (u32)((u64)(a) * (b) >> 32)
#define reflect(a, n) ((a) < 0 ? ~(a) % (n) : (a) < (n) ? (a) : (n) - 1 - (a) % (n))
#define rare_sin sin
#define rare_cos cos
#define loaded_here(x) (x)
#define rounded_product(a, b) ((a) * (b))
#define atomic_read(at) (*(volatile GLOBAL u32*)(at))
FUNCTION void atomic_add_u64(GLOBAL u64* at, u64 x) {
  volatile GLOBAL u32* const words = (volatile GLOBAL u32*)at;
  const u32 low = (u32)x, before = atomic_add(words, low);
  atomic_add(words + 1, (u32)(x >> 32) + (before + low < low ? 1 : 0));
}
FUNCTION f32 half_to_float(u32 bits) { const u16 low = bits; return vload_half(0, (const half*)&low); }
FUNCTION u32 float_to_half(f32 x) { u16 bits; vstore_half_rte(x, 0, (half*)&bits); return bits; }
)";

}  // namespace fuse::opencl
