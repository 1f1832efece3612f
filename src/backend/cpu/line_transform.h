// Forward Fourier transforms of an array of `ComplexLanes`, and so of several lines at once. Every lane does
// the same arithmetic, so any length fills the vectors, and no line's values reach another's.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "backend/cpu/complex_lanes.h"

namespace fuse::cpu {

/// exp(-2 pi i `steps` / `turn`), rounded once.
template <typename Real>
std::complex<Real> root_of_unity(std::int64_t steps, std::int64_t turn) {
  return std::complex<Real>(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (steps % turn) / turn));
}

/// A butterfly's work for each element grows with its radix. Beyond this, a convolution costs about as much.
inline constexpr int kLargestRadix = 61;

/// Radices whose product is `length`, or less if that has a larger prime factor.
inline std::vector<int> radices_of(int length) {
  std::vector<int> radices;
  const auto take = [&](int radix) {
    radices.push_back(radix);
    length /= radix;
  };
  while (length % 8 == 0 && length % 32 != 16) take(8);
  while (length % 4 == 0) take(4);
  for (int prime = 2; prime <= kLargestRadix; ++prime)
    while (length % prime == 0) take(prime);
  return radices;
}

/// Cooley and Tukey's algorithm, in place, for a length whose factors are all radices.
template <typename Real>
class Butterflies {
 public:
  explicit Butterflies(int length) : length_(length), radices_(radices_of(length)) {
    for (int position = 0; position < length; ++position) {
      roots_.push_back(root_of_unity<Real>(position, length));
      int slot = 0, rest = position, span = length;
      for (auto radix = radices_.rbegin(); radix != radices_.rend(); rest /= *radix++)
        slot += rest % *radix * (span /= *radix);
      slots_.push_back(slot);
    }
  }

  int length() const { return length_; }
  /// Where `run` expects the input's element at `position`. Its results are in order.
  int slot_of(int position) const { return slots_[position]; }

  template <typename Lanes>
  void run(Lanes* line) const {
    int span = 1;
    for (const int radix : radices_) {
      switch (radix) {
        case 2: combine<2>(line, 2, span); break;
        case 3: combine<3>(line, 3, span); break;
        case 4: combine<4>(line, 4, span); break;
        case 5: combine<5>(line, 5, span); break;
        case 8: combine<8>(line, 8, span); break;
        default: combine<kLargestRadix>(line, radix, span);
      }
      span *= radix;
    }
  }

 private:
  /// Makes one spectrum from each `radix` consecutive ones of length `span`.
  template <int kMostTerms, typename Lanes>
  void combine(Lanes* line, int radix, std::ptrdiff_t span) const {
    const std::complex<Real>* const roots = roots_.data();
    const std::ptrdiff_t length = length_, root_step = length / (radix * span);
    for (Lanes* block = line; block < line + length; block += radix * span)
      for (std::ptrdiff_t k = 0; k < span; ++k) {
        std::array<Lanes, kMostTerms> terms;
        terms[0] = block[k];
        for (int j = 1; j < radix; ++j) terms[j] = block[k + j * span];
        if (k > 0)
          for (int j = 1; j < radix; ++j) terms[j] = terms[j] * roots[j * k * root_step];
        if constexpr (kMostTerms % 2 == 0)
          even_butterfly<kMostTerms>(terms.data(), 1, block + k, span);
        else
          odd_butterfly(terms.data(), radix, roots, root_step * span, block + k, span);
      }
  }

  template <int kRadix, typename Lanes>
  static void even_butterfly(const Lanes* in, int in_step, Lanes* out, std::ptrdiff_t out_step) {
    if constexpr (kRadix == 1) {
      *out = *in;
    } else {
      constexpr Real kRootHalf = std::numbers::sqrt2_v<Real> / 2;
      std::array<Lanes, kRadix / 2> even, odd;
      even_butterfly<kRadix / 2>(in, 2 * in_step, even.data(), 1);
      even_butterfly<kRadix / 2>(in + in_step, 2 * in_step, odd.data(), 1);
#pragma GCC unroll 4
      for (int k = 0; k < kRadix / 2; ++k) {
        const int eighths = 8 * k / kRadix;
        Lanes turned = eighths >= 2 ? odd[k].times_minus_i() : odd[k];
        if (eighths % 2 == 1) turned = (turned + turned.times_minus_i()) * kRootHalf;
        out[k * out_step] = even[k] + turned;
        out[(k + kRadix / 2) * out_step] = even[k] - turned;
      }
    }
  }

  /// Opposite frequencies share the sums and differences of opposite terms. It spoils the terms.
  template <typename Lanes>
  static void odd_butterfly(Lanes* terms, int radix, const std::complex<Real>* roots,
                            std::ptrdiff_t root_step, Lanes* out, std::ptrdiff_t out_step) {
    Lanes total = terms[0];
    for (int j = 1; j <= radix / 2; ++j) {
      const Lanes a = terms[j], b = terms[radix - j];
      terms[j] = a + b;
      terms[radix - j] = (a - b).times_minus_i();
      total = total + terms[j];
    }
    out[0] = total;
    for (int k = 1; k <= radix / 2; ++k) {
      Lanes cosines = terms[0], sines{};
      for (int j = 1, angle = k; j <= radix / 2; ++j, angle += angle + k < radix ? k : k - radix) {
        cosines = cosines + terms[j] * roots[angle * root_step].real();
        sines = sines + terms[radix - j] * roots[angle * root_step].imag();
      }
      out[k * out_step] = cosines - sines;
      out[(radix - k) * out_step] = cosines + sines;
    }
  }

  int length_;
  std::vector<int> radices_, slots_;
  std::vector<std::complex<Real>> roots_;
};

/// Any length. One with a large prime factor becomes a convolution with a chirp, as Bluestein showed.
template <typename Real>
class LineTransform {
 public:
  explicit LineTransform(int length) : length_(length), butterflies_(butterflies_length(length)) {
    const int padded = butterflies_.length();
    if (padded == length) return;
    using One = ComplexLanes<double, sizeof(std::complex<double>)>;
    std::vector<One> filter(padded);
    for (std::int64_t j = 0; j < length; ++j) {
      const auto chirp = root_of_unity<double>(j * j, 2 * length);
      chirp_.emplace_back(chirp);
      for (const std::int64_t position : {j, (padded - j) % padded})
        filter[butterflies_.slot_of(position)] =
            One(typename One::Vector{chirp.real(), -chirp.imag()}) * (1.0 / padded);
    }
    Butterflies<double>(padded).run(filter.data());
    for (const One& gain : filter) gains_.emplace_back(gain.parts[0], gain.parts[1]);
  }

  /// How many elements `run` uses.
  int room() const { return chirp_.empty() ? length_ : 2 * butterflies_.length(); }
  /// Where `run` expects the input's element at `position`. Its results are in order.
  int slot_of(int position) const { return chirp_.empty() ? butterflies_.slot_of(position) : position; }

  template <typename Lanes>
  void run(Lanes* line) const {
    const int padded = butterflies_.length();
    Lanes* const spectrum = line + padded;
    if (!chirp_.empty()) {
      for (int j = 0; j < padded; ++j)
        spectrum[butterflies_.slot_of(j)] = j < length_ ? line[j] * chirp_[j] : Lanes{};
      butterflies_.run(spectrum);
      // The inverse transform is the forward one of the opposite frequencies.
      for (int k = 0; k < padded; ++k)
        line[butterflies_.slot_of(k == 0 ? 0 : padded - k)] = spectrum[k] * gains_[k];
    }
    butterflies_.run(line);
    for (int k = 0; k < std::ssize(chirp_); ++k) line[k] = line[k] * chirp_[k];
  }

 private:
  static bool has_radices(int length, int largest) {
    int product = 1;
    for (const int radix : radices_of(length)) product *= radix % 2 == 0 || radix <= largest ? radix : 1;
    return product == length;
  }

  static int butterflies_length(int length) {
    if (has_radices(length, kLargestRadix)) return length;
    int padded = (2 * length + 7) / 8 * 8;
    while (!has_radices(padded, 5)) padded += 8;
    return padded;
  }

  int length_;
  Butterflies<Real> butterflies_;
  std::vector<std::complex<Real>> chirp_, gains_;  ///< The second is the spectrum of the filter.
};

}  // namespace fuse::cpu
