// A vector register that holds one complex number from each of several lines.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <utility>

namespace fuse::cpu {

template <typename Real, int kBytes>
struct alignas(kBytes) ComplexLanes {
  using Vector [[gnu::vector_size(kBytes)]] = Real;
  static constexpr int kCount = kBytes / sizeof(std::complex<Real>);

  Vector parts;  ///< Real and imaginary ones in turn, as in memory.

  ComplexLanes() = default;
  ComplexLanes(Vector all) : parts(all) {}
  // GCC copies a trivial struct 16 bytes at a time, and a wider load then waits for those stores to finish.
  ComplexLanes(const ComplexLanes& other) : parts(other.parts) {}
  ComplexLanes& operator=(const ComplexLanes& other) {
    parts = other.parts;
    return *this;
  }
  ~ComplexLanes() = default;

  /// The parts from `count` on are 0.
  static ComplexLanes load_parts(const Real* from, std::int64_t count) {
    if (count == 2 * kCount) return Vector(*reinterpret_cast<const Unaligned*>(from));
    Vector some{};
    for (int part = 0; part < 2 * kCount; ++part)
      if (part < count) some[part] = from[part];
    return some;
  }

  void store_parts(Real* to, std::int64_t count) const {
    if (count == 2 * kCount) return void(*reinterpret_cast<Unaligned*>(to) = parts);
    const Vector some = parts;
    for (int part = 0; part < 2 * kCount; ++part)
      if (part < count) to[part] = some[part];
  }

  static ComplexLanes load(const std::complex<Real>* from, std::int64_t count = kCount) {
    return load_parts(reinterpret_cast<const Real*>(from), 2 * count);
  }

  void store(std::complex<Real>* to, std::int64_t count = kCount) const {
    store_parts(reinterpret_cast<Real*>(to), 2 * count);
  }

  /// The numbers whose two parts are the real parts of `a` and of `b`.
  static ComplexLanes reals(const ComplexLanes& a, const ComplexLanes& b) {
    return shuffled<[](int part) { return part % 2 == 0 ? part : 2 * kCount + part - 1; }>(a, b);
  }

  static ComplexLanes imaginaries(const ComplexLanes& a, const ComplexLanes& b) {
    return shuffled<[](int part) { return part % 2 == 0 ? part + 1 : 2 * kCount + part; }>(a, b);
  }

  ComplexLanes operator+(const ComplexLanes& other) const { return {parts + other.parts}; }
  ComplexLanes operator-(const ComplexLanes& other) const { return {parts - other.parts}; }
  ComplexLanes operator*(Real factor) const { return {parts * factor}; }
  ComplexLanes operator*(std::complex<Real> factor) const {
    return *this * factor.real() - times_minus_i() * factor.imag();
  }

  ComplexLanes conjugate() const {
    return [&]<int... kPart>(std::integer_sequence<int, kPart...>) {
      return ComplexLanes{parts * Vector{(kPart % 2 == 0 ? 1 : -1)...}};
    }(Parts());
  }

  /// With the real and imaginary parts exchanged.
  ComplexLanes swapped() const {
    return shuffled<[](int part) { return part ^ 1; }>(*this, *this);
  }

  ComplexLanes times_minus_i() const { return swapped().conjugate(); }

  /// Exchanges lane j of row i with lane i of row j, by swapping ever larger blocks across the diagonal.
  template <int kBlock = 1>
  static void transpose(std::array<ComplexLanes, kCount>& rows) {
    if constexpr (kBlock < kCount) {
      constexpr int kStep = 2 * kBlock, kSecond = 2 * kCount;
#pragma GCC unroll 8
      for (int i = 0; i < kCount; ++i) {
        if ((i & kBlock) != 0) continue;
        const ComplexLanes a = rows[i], b = rows[i + kBlock];
        rows[i] =
            shuffled<[](int part) { return (part & kStep) != 0 ? kSecond + part - kStep : part; }>(a, b);
        rows[i + kBlock] =
            shuffled<[](int part) { return (part & kStep) != 0 ? kSecond + part : part + kStep; }>(a, b);
      }
      transpose<2 * kBlock>(rows);
    }
  }

 private:
  using Unaligned [[gnu::vector_size(kBytes), gnu::aligned(alignof(Real))]] = Real;
  using Parts = std::make_integer_sequence<int, 2 * kCount>;

  /// `kSource` says where each part comes from, counting through `a` and then `b`.
  template <auto kSource>
  static ComplexLanes shuffled(const ComplexLanes& a, const ComplexLanes& b) {
    return [&]<int... kPart>(std::integer_sequence<int, kPart...>) {
      return ComplexLanes{__builtin_shufflevector(a.parts, b.parts, kSource(kPart)...)};
    }(Parts());
  }
};

}  // namespace fuse::cpu
