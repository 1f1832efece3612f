// A tile holds several lines side by side, one in each lane of its vectors. This fills, transforms and
// empties one.
#pragma once

#include <functional>

#include "backend/cpu/line_transform.h"
#include "backend/fourier.h"

namespace fuse::cpu {

/// Fewer elements than this do not repay a thread.
inline constexpr std::int64_t kElementsPerThread = 1 << 13;

/// Along a further axis, a task takes so many neighbouring vectors from each row, so that the processor
/// fetches them together, but only as many as leave their tiles in the second-level cache.
/// \param room The vectors of tile that each one of a row needs.
inline std::int64_t vectors_from_each_row(std::int64_t room, int vector_bytes) {
  constexpr std::int64_t kNarrowest = 64, kWidest = 512, kLargest = 256 << 10;
  return std::clamp(kLargest / room, kNarrowest, kWidest) / vector_bytes;
}

/// One of the four kinds of Fourier transform. A real line of even length counts as a complex one of half
/// that. One of odd length must be given, and comes back, as complex.
template <typename Real>
class TileTransform {
 public:
  using Kind = backend::Transform::Kind;

  TileTransform(Kind kind, std::int64_t length)
      : kind_(kind),
        is_halved_((kind == Kind::FromReal || kind == Kind::ToReal) && length % 2 == 0),
        length_(static_cast<int>(is_halved_ ? length / 2 : length)),
        transform_(length_) {
    // An inverse transform is the forward one of the elements in the opposite order.
    const bool is_inverse = kind == Kind::Inverse || kind == Kind::ToReal;
    for (int j = 0; j < length_; ++j)
      slots_.push_back(transform_.slot_of(is_inverse ? (length_ - j) % length_ : j));
    slots_.push_back(length_);
    for (int k = 0; is_halved_ && k <= length_ / 2; ++k) {
      const std::complex<Real> turn = root_of_unity<Real>(4 * k + length, 4 * length);
      turns_.push_back(is_inverse ? std::conj(turn) : turn);
    }
  }

  /// Of the complex transform.
  int length() const { return length_; }
  /// The vectors in a tile.
  std::int64_t room() const { return transform_.room() + 1; }
  /// Where `run` expects each input. Its results are in order.
  auto slots() const {
    return [slots = slots_.data()](int position) { return slots[position]; };
  }

  template <typename Lanes>
  void run(Lanes* tile) const {
    if (is_halved_ && kind_ == Kind::ToReal) mix_opposites(tile, 1, slots());
    transform_.run(tile);
    if (is_halved_ && kind_ == Kind::FromReal) {
      tile[length_] = tile[0];
      mix_opposites(tile, 0.5, std::identity());
    }
  }

 private:
  /// Between the spectrum of a real line and that of its pairs of elements, in either direction.
  template <typename Lanes>
  void mix_opposites(Lanes* tile, Real factor, const auto& slot_of) const {
    for (int k = 0; k <= length_ / 2; ++k) {
      Lanes &low = tile[slot_of(k)], &high = tile[slot_of(length_ - k)];
      const Lanes a = low * factor, b = high.conjugate() * factor, even = a + b, odd = (a - b) * turns_[k];
      high = (even - odd).conjugate();
      low = even + odd;
    }
  }

  Kind kind_;
  bool is_halved_;
  int length_;
  LineTransform<Real> transform_;
  std::vector<int> slots_;
  std::vector<std::complex<Real>> turns_;
};

/// Reads `count` lines that follow each other. Lanes past those repeat the last. The last square may overlap
/// the one before.
template <typename Real, typename Lanes>
void read_lines(const std::complex<Real>* from, int length, int count, Lanes* tile, const auto& slot_of) {
  const int width = std::min(length, Lanes::kCount);
  for (int next = 0; next < length; next += width) {
    const int j = std::min(next, length - width);
    std::array<Lanes, Lanes::kCount> square;
#pragma GCC unroll 8
    for (int line = 0; line < Lanes::kCount; ++line)
      square[line] = Lanes::load(from + std::min(line, count - 1) * length + j, width);
    Lanes::transpose(square);
#pragma GCC unroll 8
    for (int i = 0; i < Lanes::kCount; ++i)
      if (i < width) tile[slot_of(j + i)] = square[i];
  }
}

template <typename Real, typename Lanes>
void write_lines(const Lanes* tile, std::complex<Real>* to, int length, int count) {
  const int width = std::min(length, Lanes::kCount);
  for (int next = 0; next < length; next += width) {
    const int k = std::min(next, length - width);
    std::array<Lanes, Lanes::kCount> square;
#pragma GCC unroll 8
    for (int i = 0; i < Lanes::kCount; ++i) square[i] = tile[k + std::min(i, width - 1)];
    Lanes::transpose(square);
#pragma GCC unroll 8
    for (int line = 0; line < Lanes::kCount; ++line)
      if (line < count) square[line].store(to + line * length + k, width);
  }
}

}  // namespace fuse::cpu
