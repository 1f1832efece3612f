#pragma once

#include <string_view>

namespace fuse::jit {

/// Opens every CPU kernel, after `P`, the lanes in one vector, and `LANES(f)`, which is `f(0), f(1)` and so
/// on. A few functions are inline assembly, because <immintrin.h> takes longer to parse than a kernel to
/// compile.
inline constexpr std::string_view kCpuPrelude = R"(
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef float f32; typedef double f64;
typedef void Maths(int function, int bytes, void* result, const void* a, const void* b, int count);
#define INLINE static inline __attribute__((always_inline))
#define EACH_LANE _Pragma("GCC unroll 16") for (int l = 0; l < P; ++l)

template <class T, int N = P> struct Vector { typedef T type __attribute__((vector_size(N * sizeof(T)))); };
template <class T, int N = P> using V = typename Vector<T, N>::type;
using vi32 = V<i32>; using vu32 = V<u32>; using vi64 = V<i64>; using vu64 = V<u64>; using vf32 = V<f32>; using vf64 = V<f64>;

template <class T> INLINE T read(const void* from) { T x; __builtin_memcpy(&x, from, sizeof x); return x; }
#define BITCAST(T) template <class X> INLINE T as_##T(X x) { return read<T>(&x); }
BITCAST(i32) BITCAST(u32) BITCAST(i64) BITCAST(u64) BITCAST(f32) BITCAST(f64)

INLINE f32 fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
INLINE f64 fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
INLINE f32 sqrt(f32 a) { return __builtin_sqrtf(a); }
INLINE f64 sqrt(f64 a) { return __builtin_sqrt(a); }
INLINE u32 mul_hi(u32 a, u32 b) { return (u64)a * b >> 32; }
template <bool DOWN> INLINE f32 whole(f32 a) { return DOWN ? __builtin_floorf(a) : __builtin_truncf(a); }
template <bool DOWN> INLINE f64 whole(f64 a) { return DOWN ? __builtin_floor(a) : __builtin_trunc(a); }

// Two steps reach subnormal results and infinity. The shifter leaves a biased exponent in the low bits.
template <class U, int FRACTION_BITS, class X, class T> INLINE X scale_in_steps(X a, X b, T shifter) {
  const X half = b / 2 + shifter, rest = b - (half - shifter) + shifter;
  const U first = read<U>(&half) << FRACTION_BITS, second = read<U>(&rest) << FRACTION_BITS;
  return a * read<X>(&first) * read<X>(&second);
}
INLINE f32 scale(f32 a, f32 b) { return scale_in_steps<u32, 23>(a, b, 0x1.8p23f + 127); }
INLINE f64 scale(f64 a, f64 b) { return scale_in_steps<u64, 52>(a, b, 0x1.8p52 + 1023); }
template <class X> INLINE X scale(X a, X b) {
#ifdef __AVX512F__
  if constexpr (sizeof a[0] == 4) asm("vscalefps %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
  else asm("vscalefpd %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
  return a;
#else
  if constexpr (sizeof a[0] == 4) return scale_in_steps<vu32, 23>(a, b, 0x1.8p23f + 127);
  else return scale_in_steps<vu64, 52>(a, b, 0x1.8p52 + 1023);
#endif
}

// No processor divides vectors of integers, but an f64 is wide enough for those of 32 bits. Half a unit keeps
// an exact quotient from falling short by the reciprocal's rounding.
template <class X> INLINE X quotient(X a, X b) {
  return __builtin_convertvector(__builtin_convertvector(a, vf64) / __builtin_convertvector(b, vf64), X);
}
template <class X> INLINE X quotient(X a, f64 b) {
  const vf64 x = __builtin_convertvector(a, vf64);
  const vf64 half = (vf64)(((vu64)x & 0x8000000000000000) | 0x3fe0000000000000);
  return __builtin_convertvector((x + half) * (1 / b), X);
}

#ifdef __AVX2__
#ifdef __AVX512F__
#define ROUND "vrndscale"
#else
#define ROUND "vround"
#endif
template <bool DOWN, class X> INLINE X whole(X a) {
  if constexpr (sizeof a[0] == 4) asm(ROUND "ps %2, %1, %0" : "=v"(a) : "v"(a), "i"(DOWN ? 9 : 11));
  else asm(ROUND "pd %2, %1, %0" : "=v"(a) : "v"(a), "i"(DOWN ? 9 : 11));
  return a;
}
template <class X> INLINE X fma(X a, X b, X c) {
  if constexpr (sizeof a[0] == 4) asm("vfmadd213ps %2, %1, %0" : "+v"(a) : "v"(b), "vm"(c));
  else asm("vfmadd213pd %2, %1, %0" : "+v"(a) : "v"(b), "vm"(c));
  return a;
}
template <class X> INLINE X sqrt(X a) {
  if constexpr (sizeof a[0] == 4) asm("vsqrtps %1, %0" : "=v"(a) : "v"(a));
  else asm("vsqrtpd %1, %0" : "=v"(a) : "v"(a));
  return a;
}
INLINE vu32 mul_hi(vu32 a, vu32 b) {
  typedef V<u64, P / 2> Pairs;
  Pairs even, odd;
  asm("vpmuludq %2, %1, %0" : "=v"(even) : "v"(a), "v"(b));
  asm("vpmuludq %2, %1, %0" : "=v"(odd) : "v"((Pairs)a >> 32), "v"((Pairs)b >> 32));
  return (vu32)(even >> 32 | (odd & 0xffffffff00000000));
}
template <class T, class E> INLINE V<T> widen(const E* from) {
  V<T> x;
  const E(&all)[P] = *(const E(*)[P])from;
  if constexpr (sizeof(E) == 1 && E(-1) < 0) asm("vpmovsxbd %1, %0" : "=v"(x) : "m"(all));
  else if constexpr (sizeof(E) == 1) asm("vpmovzxbd %1, %0" : "=v"(x) : "m"(all));
  else if constexpr (E(-1) < 0) asm("vpmovsxwd %1, %0" : "=v"(x) : "m"(all));
  else asm("vpmovzxwd %1, %0" : "=v"(x) : "m"(all));
  return x;
}
#else
template <bool DOWN, class X> INLINE X whole(X a) { EACH_LANE a[l] = whole<DOWN>(a[l]); return a; }
template <class X> INLINE X fma(X a, X b, X c) { EACH_LANE a[l] = fma(a[l], b[l], c[l]); return a; }
template <class X> INLINE X sqrt(X a) { EACH_LANE a[l] = sqrt(a[l]); return a; }
INLINE vu32 mul_hi(vu32 a, vu32 b) { EACH_LANE a[l] = mul_hi(a[l], b[l]); return a; }
template <class T, class E> INLINE V<T> widen(const E* from) { return __builtin_convertvector(read<V<E>>(from), V<T>); }
#endif

// The low half of a u32 holds an f16. Without F16C, the host has the FUNCTION.
#ifdef __F16C__
template <int> INLINE f32 convert_half(u32 x, Maths*) {
  f32 result;
  asm("vcvtph2ps %1, %0" : "=x"(result) : "x"(x));
  return result;
}
template <int> INLINE u32 convert_half(f32 x, Maths*) {
  u32 result;
  asm("vcvtps2ph $0, %1, %0" : "=x"(result) : "x"(x));
  return result & 0xffff;
}
template <int> INLINE vf32 convert_half(vu32 x, Maths*) {
  vf32 result;
  V<u16, P < 8 ? 8 : P> packed;
#ifdef __AVX512F__
  asm("vpmovdw %1, %0" : "=v"(packed) : "v"(x));
#else
  if constexpr (P == 8) asm("vextracti128 $1, %1, %0; vpackusdw %0, %x1, %0" : "=&x"(packed) : "x"(x));
  else asm("vpackusdw %1, %1, %0" : "=x"(packed) : "x"(x));
#endif
  asm("vcvtph2ps %1, %0" : "=v"(result) : "v"(packed));
  return result;
}
template <int> INLINE vu32 convert_half(vf32 x, Maths*) {
  vu32 result;
  V<u16, P < 8 ? 8 : P> packed;
  asm("vcvtps2ph $0, %1, %0" : "=v"(packed) : "v"(x));
  asm("vpmovzxwd %1, %0" : "=v"(result) : "v"(packed));
  return result;
}
template <int> INLINE vf32 convert_half(const u16* from, Maths*) {
  vf32 result;
  asm("vcvtph2ps %1, %0" : "=v"(result) : "m"(*(const u16(*)[P])from));
  return result;
}
#else
#define CONVERT_HALF(R, X) template <int FUNCTION> INLINE R convert_half(X x, Maths* maths) { R result; maths(FUNCTION, 4, &result, &x, &x, sizeof x / 4); return result; }
CONVERT_HALF(f32, u32) CONVERT_HALF(u32, f32) CONVERT_HALF(vf32, vu32) CONVERT_HALF(vu32, vf32)
template <int FUNCTION> INLINE vf32 convert_half(const u16* from, Maths* maths) { return convert_half<FUNCTION>(widen<u32>(from), maths); }
#endif

#define NUMBER(l) l
#define SAME(l) x
#define MIDDLE(l) P / 2
#define ACROSS(l) l ^ D
#define ONE_PART(l) 2 * l + C
#define LOW_PAIRS(l) l / 2 + l % 2 * P
#define HIGH_PAIRS(l) LOW_PAIRS(l) + P / 2
#define PICKED(l) from[lane<l>(at) * N + C]
#define APART(l) from[l * stride * N + C]
#define CHOSEN(l) x[at[l] & (P - 1)]

template <class T> INLINE V<T> splat(T x) { return V<T>{LANES(SAME)}; }
template <class T> INLINE V<T> lanes(T first) { return splat(first) + V<T>{LANES(NUMBER)}; }
template <int D, class X> INLINE X shuffle_xor(X x) { return __builtin_shufflevector(x, x, LANES(ACROSS)); }

INLINE bool is_zero(i32 x) { return x == 0; }
INLINE bool is_zero(i64 x) { return x == 0; }
template <class X> INLINE bool is_zero(X x) {
#ifdef __AVX512F__
  u16 set;
  asm("vptestmd %1, %1, %0" : "=k"(set) : "v"(x));
  return set == 0;
#elif defined(__AVX2__)
  bool zero;
  asm("vptest %1, %1" : "=@ccz"(zero) : "x"(x));
  return zero;
#else
  EACH_LANE if (x[l] != 0) return false;
  return true;
#endif
}

// Few positions lie past the end, and only those need a division.
template <class X> static __attribute__((noinline, cold)) X reflect_far(X a, X folded, X b) {
  const X rest = folded % b;
  return a >= b ? b - 1 - rest : rest;
}
template <class X> INLINE X reflect(X a, X b) {
  const X folded = a < 0 ? ~a : a;
  return __builtin_expect(is_zero((X)(folded >= b)), 1) ? folded : reflect_far(a, folded, b);
}

// Each lane of `at` names a lane of `x`, modulo P.
template <class X, class A> INLINE X permute(X x, A at) {
#ifdef __clang__
  return X{LANES(CHOSEN)};
#else
  return __builtin_shuffle(x, at);
#endif
}

// Taking two at a time out of the vector halves the work of the port that shuffles.
template <int L, class X> INLINE i64 lane(X at) {
  if constexpr (sizeof at[0] == 8) return at[L];
  else return L % 2 == 0 ? (i32)((V<i64, P / 2>)at)[L / 2] : ((V<i64, P / 2>)at)[L / 2] >> 32;
}

// An element has N components, of which C is wanted.
template <class T, int N = 1, int C = 0, class E> INLINE V<T> load(const E* from) {
  if constexpr (N == 2) return __builtin_shufflevector(read<V<T>>(from), read<V<T>>(from + P), LANES(ONE_PART));
  else if constexpr (sizeof(E) < sizeof(T)) return widen<T>(from);
  else return read<V<T>>(from);
}

template <int S, class T, int N, int C, class E> INLINE V<T> load_strided(const E* from) {
  constexpr int vectors = S < 0 ? -S : S, low = S < 0 ? S * (P - 1) : 0, last = (vectors - 1) * (P - 1);
  const auto at = decltype(V<T>{} < 0){LANES(NUMBER)} * S - low;
  V<T> x{};
  _Pragma("GCC unroll 8") for (int k = 0; k < vectors; ++k) {
    const int first = k * P < last ? k * P : last;
    __builtin_prefetch((const char*)(from + (low + first) * N) + (S < 0 ? -1024 : 2048));
    x = at >= first ? permute(load<T, N, C>(from + (low + first) * N), at - first) : x;
  }
  return x;
}

template <class T, int N, int C, class E> static __attribute__((noinline)) V<T> load_apart(const E* from, i64 stride) {
  return V<T>{LANES(APART)};
}

// Lanes that lie close together, as in a join or a resampling, are picked from whole vectors.
template <class T, int N, int C, class E, class X>
static __attribute__((noinline)) V<T> gather(const E* from, X at, i64 last) {
  const auto low = at[0] < at[P - 1] ? at[0] : at[P - 1], span = at[0] - low + (at[P - 1] - low);
  if (span >= 8 * P || (i64)low + span + P > last || !is_zero(((at - low) | (span - (at - low))) >> 31))
    return V<T>{LANES(PICKED)};
  auto rest = __builtin_convertvector(at - low, decltype(V<T>{} < 0));
  V<T> x{};
  for (i64 first = low; first <= low + span; first += P, rest -= P) {
    __builtin_prefetch((const char*)(from + first * N) + (at[0] == low ? 1024 : -1024));
    x = rest >= 0 ? permute(load<T, N, C>(from + first * N), rest) : x;
  }
  return x;
}

// For places that the data gives. Those of an interpolation lie close together. A call would have to save every register.
template <class T, int N, int C, class E, class X> INLINE V<T> look_up(const E* from, X at, i64 last) {
  const X near = at - __builtin_shufflevector(at, at, LANES(MIDDLE)) + P;
  if (!is_zero(near & -2 * P) || at[P / 2] < P || (i64)at[P / 2] + P - 1 > last) return V<T>{LANES(PICKED)};
  const auto rest = __builtin_convertvector(near, decltype(V<T>{} < 0));
  from += ((i64)at[P / 2] - P) * N;
  return rest < P ? permute(load<T, N, C>(from), rest) : permute(load<T, N, C>(from + P * N), rest);
}

// The P elements from each of the places `at` on, transposed.
template <class T, class I> struct Tile {
  Tile() : at(splat<I>((u64)1 << (8 * sizeof(I) - 1))) {}
  V<I> at;
  V<T> next[P];
};
template <class T, int N, int C, class E, class I>
static __attribute__((noinline)) V<T> fill_tile(const E* from, V<I> at, i64 last, Tile<T, I>& tile) {
  EACH_LANE if (at[l] < 0 || (i64)at[l] + P - 1 > last) return gather<T, N, C>(from, at, last);
  // Get ready for each lane's next line, or where the lanes are near neighbours, for the next step but one.
  const i64 span = (i64)at[P - 1] - at[0], ahead = span > 0 && span < 1024 ? 2 * span * N * sizeof(E) : 127;
  V<T> x[P], y[P];
  EACH_LANE x[l] = load<T, N, C>(from + (i64)at[l] * N);
  EACH_LANE __builtin_prefetch((const char*)(from + (i64)at[l] * N) + ahead, 0, 2);
  _Pragma("GCC unroll 4") for (int round = 1; round < P; round *= 2) {
    EACH_LANE y[l] = l % 2 == 0 ? __builtin_shufflevector(x[l / 2], x[l / 2 + P / 2], LANES(LOW_PAIRS))
                                : __builtin_shufflevector(x[l / 2], x[l / 2 + P / 2], LANES(HIGH_PAIRS));
    EACH_LANE x[l] = y[l];
  }
  EACH_LANE tile.next[l] = x[l];
  tile.at = at;
  return x[0];
}
template <class T, int N, int C, class E, class I> INLINE V<T> gather_tiled(const E* from, V<I> at, i64 last, Tile<T, I>& tile) {
  const u64 step = (u64)at[0] - tile.at[0];
  if (step < P && is_zero(at - tile.at - (I)step)) return tile.next[step];
  return fill_tile<T, N, C>(from, at, last, tile);
}

#ifdef __AVX2__
template <class E> INLINE bool bypasses_cache(const E* to, bool streams) {
  return sizeof(V<E>) >= 16 && streams && (u64)to % sizeof(V<E>) == 0;
}
INLINE void finish_streaming() { asm volatile("sfence" ::: "memory"); }
#else
template <class E> INLINE bool bypasses_cache(const E*, bool) { return false; }
INLINE void finish_streaming() {}
#endif

template <class E, class X> INLINE void store(E* to, bool streams, X x) {
  V<E> narrow;
  if constexpr (sizeof(E) == 1) narrow = __builtin_convertvector(__builtin_convertvector(x, V<u16>), V<E>);
  else narrow = __builtin_convertvector(x, V<E>);
#ifdef __AVX2__
  if constexpr (sizeof narrow >= 16)
    if (bypasses_cache(to, streams)) { asm("vmovntps %1, %0" : "=m"(*(V<E>*)to) : "v"(narrow)); return; }
#endif
  __builtin_memcpy(to, &narrow, sizeof narrow);
}
template <class E, class X> INLINE void store(E* to, bool streams, X re, X im) {
  store(to, streams, __builtin_shufflevector(re, im, LANES(LOW_PAIRS)));
  store(to + P, streams, __builtin_shufflevector(re, im, LANES(HIGH_PAIRS)));
}
#define FIRST_TWO(l) (K * P + l) / 3 + ((K * P + l) % 3 == 1) * P
#define WITH_THIRD(l) (K * P + l) % 3 == 2 ? (K * P + l) / 3 + P : l
template <int K = 0, class E, class X> INLINE void store(E* to, bool streams, X x, X y, X z) {
  store(to + K * P, streams, __builtin_shufflevector(__builtin_shufflevector(x, y, LANES(FIRST_TWO)), z, LANES(WITH_THIRD)));
  if constexpr (K < 2) store<K + 1>(to, streams, x, y, z);
}
template <int N, class E, class X> static __attribute__((noinline)) void store_apart(E* to, i64 stride, X x) {
  EACH_LANE to[l * stride * N] = x[l];
}
// S is the stride if that is short. Each vector of memory then gets its lanes through a mask.
template <int S, int N, int C, class E, class X> INLINE void store_strided(E* to, i64 stride, X x) {
#ifdef __AVX512F__
  if constexpr (S > 0 && sizeof(V<E>) == 64) {
    _Pragma("GCC unroll 16") for (int first = 0; first < S * N * P; first += P) {
      u16 wanted = 0;
      EACH_LANE wanted |= ((first + l) % (S * N) == C) << l;
      const X spread = permute(x, (decltype(x < 0){LANES(NUMBER)} + first) / (S * N));
      if constexpr (sizeof(E) == 4) asm("vmovups %1, %0%{%2%}" : "+m"(*(E(*)[P])(to + first)) : "v"(spread), "Yk"(wanted));
      else asm("vmovupd %1, %0%{%2%}" : "+m"(*(E(*)[P])(to + first)) : "v"(spread), "Yk"(wanted));
    }
    return;
  }
#endif
  store_apart<N>(to + C, stride, x);
}

// Q neighbours in each lane's row, which are 16 bytes. Processors shuffle fastest within such pieces of a vector.
template <class T> struct Bundle {
  static constexpr int Q = 16 / sizeof(T);
  V<T> at[Q];
};
#define LOW_IN_PIECE(l) l / Q * Q + l % Q / 2 + l % 2 * P
#define HIGH_IN_PIECE(l) LOW_IN_PIECE(l) + Q / 2
template <class T> INLINE Bundle<T> transposed(Bundle<T> x) {
  constexpr int Q = Bundle<T>::Q;
  _Pragma("GCC unroll 2") for (int round = 1; round < Q; round *= 2) {
    const Bundle<T> y = x;
    _Pragma("GCC unroll 2") for (int k = 0; k < Q / 2; ++k) {
      x.at[2 * k] = __builtin_shufflevector(y.at[k], y.at[k + Q / 2], LANES(LOW_IN_PIECE));
      x.at[2 * k + 1] = __builtin_shufflevector(y.at[k], y.at[k + Q / 2], LANES(HIGH_IN_PIECE));
    }
  }
  return x;
}
// Piece k of a vector lies at `place + k * step`.
template <class X, class T> INLINE X load_pieces(const T* place, i64 step) {
#ifdef __AVX2__
  if constexpr (sizeof(X) > 16) {
    X x;
    asm("vmovups %1, %x0" : "=v"(x) : "m"(*(const T(*)[16 / sizeof(T)])place));
#define INSERT(NAME, K) asm(NAME " $" #K ", %1, %0, %0" : "+v"(x) : "m"(*(const T(*)[16 / sizeof(T)])(place + K * step)))
#ifdef __AVX512F__
    INSERT("vinsertf32x4", 1);
    if constexpr (sizeof(X) == 64) { INSERT("vinsertf32x4", 2); INSERT("vinsertf32x4", 3); }
#else
    INSERT("vinsertf128", 1);
#endif
    return x;
  }
#endif
  if constexpr (sizeof(X) == 16) return read<X>(place);
}
template <class T, class X> INLINE void store_pieces(T* place, i64 step, X x) {
#ifdef __AVX2__
  if constexpr (sizeof(X) > 16) {
#define EXTRACT(NAME, K) asm(NAME " $" #K ", %1, %0" : "=m"(*(T(*)[16 / sizeof(T)])(place + K * step)) : "v"(x))
    asm("vmovups %x1, %0" : "=m"(*(T(*)[16 / sizeof(T)])place) : "v"(x));
#ifdef __AVX512F__
    EXTRACT("vextractf32x4", 1);
    if constexpr (sizeof(X) == 64) { EXTRACT("vextractf32x4", 2); EXTRACT("vextractf32x4", 3); }
#else
    EXTRACT("vextractf128", 1);
#endif
    return;
  }
#endif
  __builtin_memcpy(place, &x, sizeof x);
}
// If rows are dense and a bundle starts `column` into each, all bundles together prefetch each line once.
template <class T> INLINE void prefetch_rows(const T* first, i64 stride, int column) {
  const char* const ahead = (const char*)(first + column * (P - 1)) + (stride < 0 ? -4096 : 4096);
  _Pragma("GCC unroll 4") for (int bytes = 0; bytes < 16 * P; bytes += 64) __builtin_prefetch(ahead + bytes);
}
template <class T> INLINE Bundle<T> load_bundle(const T* from, i64 stride, int column) {
  constexpr int Q = Bundle<T>::Q;
  Bundle<T> x;
  prefetch_rows(from, stride, column);
  _Pragma("GCC unroll 4") for (int k = 0; k < Q; ++k) x.at[k] = load_pieces<V<T>>(from + k * stride, Q * stride);
  return transposed(x);
}
template <class T> INLINE void store_bundle(T* to, i64 stride, int column, Bundle<T> x) {
  constexpr int Q = Bundle<T>::Q;
  x = transposed(x);
  prefetch_rows(to, stride, column);
  _Pragma("GCC unroll 4") for (int k = 0; k < Q; ++k) store_pieces(to + k * stride, Q * stride, x.at[k]);
}

template <int N, bool SKIPS, class E, class A, class X> INLINE void scatter(E* to, A at, X x, i64 count) {
  for (int l = 0; l < P && l < count; ++l) if (!SKIPS || at[l] >= 0) to[(i64)at[l] * N] = x[l];
}

INLINE void report(u64* to, bool is_set, u64 x, u64 description) {
  if (is_set) to[0] = x, to[1] = description;
}
template <class M, class X> INLINE void report(u64* to, M mask, X x, u64 description, i64 count) {
  if (__builtin_expect(is_zero(mask), 1)) return;
  _Pragma("GCC unroll 1") for (int l = 0; l < P && l < count; ++l) report(to, mask[l], x[l], description);
}

// The types tell StoreAdd, which is SHARED, from StoreMax, and the kinds of Accumulate apart.
template <bool SHARED> INLINE void combine_at(u64* to, i64 at, u64 x) {
  if (at < 0) return;
  if (!SHARED) to[at] += x;
  else if (x != 0) __atomic_fetch_add(to + at, x, __ATOMIC_RELAXED);
}
template <bool> INLINE void combine_at(u32* to, i64 at, u32 x) {
  if (at < 0) return;
  u32 seen = __atomic_load_n(to + at, __ATOMIC_RELAXED);
  while (seen < x && !__atomic_compare_exchange_n(to + at, &seen, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}
template <bool> INLINE void combine_at(f64* to, i64 at, f32 x) {
  if (at >= 0) to[at] += x;
}
template <bool> INLINE void combine_at(f64* to, i64 at, f64 x) {
  if (at < 0) return;
  const f64 before = to[2 * at], after = before + x, taken = after - before;
  to[2 * at] = after;
  to[2 * at + 1] += (before - (after - taken)) + (x - taken);
}
template <bool SHARED, class E, class A, class X> INLINE void combine_at(E* to, A at, X x, i64 count) {
  for (int l = 0; l < P && l < count; ++l) combine_at<SHARED>(to, at[l], x[l]);
}

// The last step of a sweep goes through a copy, so as not to touch memory past the end.
static __attribute__((noinline, cold)) void copy_some(void* to, const void* from, i64 bytes, i64 zeroed) {
  __builtin_memset(to, 0, zeroed);
  if (bytes > 0) __builtin_memcpy(to, from, bytes);
}
INLINE u64 first_bits(i64 count) { return count >= 64 ? ~0ul : count <= 0 ? 0 : (1ul << count) - 1; }
INLINE V<i32, 8> first_words(i64 bytes) { return V<i32, 8>{0, 4, 8, 12, 16, 20, 24, 28} < (i32)(bytes < 0 ? 0 : bytes); }

// Fills `to` with `count` elements of E, and with zeros up to COUNT.
template <int COUNT, class E> INLINE void read_some(u8* to, const E* from, i64 count) {
  const i64 bytes = count * (i64)sizeof(E);
#ifdef __AVX512BW__
  _Pragma("GCC unroll 4") for (i64 done = 0; done < COUNT * (i64)sizeof(E); done += 64) {
    V<u8, 64> x;
    asm("vmovdqu8 %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(*(const u8(*)[64])((const u8*)from + done)), "Yk"(first_bits(bytes - done)));
    __builtin_memcpy(to + done, &x, 64);
  }
  return;
#elif defined(__AVX2__)
  if constexpr (sizeof(E) >= 4) {
    _Pragma("GCC unroll 4") for (i64 done = 0; done < COUNT * (i64)sizeof(E); done += 32) {
      V<i32, 8> x = first_words(bytes - done);
      asm("vpmaskmovd %1, %0, %0" : "+x"(x) : "m"(*(const u8(*)[32])((const u8*)from + done)));
      __builtin_memcpy(to + done, &x, 32);
    }
    return;
  }
#endif
  copy_some(to, from, bytes, COUNT * sizeof(E));
}
template <int COUNT, class E> INLINE void write_some(E* to, const u8* from, i64 count) {
  const i64 bytes = count * (i64)sizeof(E);
#ifdef __AVX512BW__
  _Pragma("GCC unroll 4") for (i64 done = 0; done < COUNT * (i64)sizeof(E); done += 64)
    asm("vmovdqu8 %1, %0%{%2%}" : "+m"(*(u8(*)[64])((u8*)to + done)) : "v"(read<V<u8, 64>>(from + done)), "Yk"(first_bits(bytes - done)));
  return;
#elif defined(__AVX2__)
  if constexpr (sizeof(E) >= 4) {
    _Pragma("GCC unroll 4") for (i64 done = 0; done < COUNT * (i64)sizeof(E); done += 32)
      asm("vpmaskmovd %1, %2, %0" : "+m"(*(u8(*)[32])((u8*)to + done)) : "x"(read<V<i32, 8>>(from + done)), "x"(first_words(bytes - done)));
    return;
  }
#endif
  copy_some(to, from, bytes, 0);
}

template <class T, int N, int C, class E> INLINE V<T> load_some(const E* from, i64 count) {
#ifdef __AVX512BW__
  if constexpr (N == 1 && sizeof(E) == sizeof(T)) {
    V<T> x;
    asm("vmovdqu8 %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(*(const E(*)[P])from), "Yk"(first_bits(count * (i64)sizeof(E))));
    return x;
  }
#endif
  if (__builtin_expect(count >= P, 1)) return load<T, N, C>(from);
  u8 spare[N * P * sizeof(E) + 63 & -64];
  read_some<N * P>(spare, from, count * N);
  return load<T, N, C>((const E*)spare);
}
template <class E, class... X> INLINE void store_some(E* to, i64 count, bool streams, X... x) {
  if (__builtin_expect(count >= P, 1)) return store(to, streams, x...);
  constexpr int N = sizeof...(x);
  u8 spare[N * P * sizeof(E) + 63 & -64];
  store((E*)spare, false, x...);
  write_some<N * P>(to, spare, count * N);
}

// For lanes that are known to lie among the W elements from `low` on, as those of a short axis do.
template <int W, class T, int N, int C, class E, class X> INLINE V<T> pick(const E* from, X at, i64 low, i64 last) {
  if constexpr (W > 4 * P) return V<T>{LANES(PICKED)};
  if (low < 0) low = 0;
  const auto rest = __builtin_convertvector(at - (decltype(+at[0]))low, decltype(V<T>{} < 0));
  V<T> x;
  _Pragma("GCC unroll 4") for (int first = 0; first < W; first += P) {
    const V<T> some = permute(load_some<T, N, C>(from + (low + first) * N, last + 1 - low - first), rest);
    x = first == 0 ? some : rest >= first ? some : x;
  }
  return x;
}
)";

}  // namespace fuse::jit
