// The cosine transform of n samples from a real Fourier transform of as many, after Makhoul: the even samples
// come first, and then the odd ones backwards. Frequencies k and n - k are then the two parts of Fourier's
// frequency k, once that is turned by k / 4n of a circle. Each lane holds a pair of neighbours in a line.
#include "backend/cpu/lane_pass.h"
#include "backend/cpu/parallel.h"
#include "backend/cpu/processor.h"
#include "backend/cpu/tile_transform.h"

namespace fuse::cpu {
namespace {

template <typename Real>
class CosinePass final : public backend::FourierPlan {
 public:
  explicit CosinePass(const backend::Transform& transform)
      : is_forward_(transform.kind == Kind::ToCosines),
        stride_(transform.interleaved),
        planes_(transform.signals),
        fourier_(is_forward_ ? Kind::FromReal : Kind::ToReal, transform.extents[0]),
        pairs_(fourier_.length()) {
    for (int k = 0; k <= pairs_; ++k) {
      // On the way back, each frequency but the first counts for its opposite too.
      const double weight = k == 0 ? transform.weights[0] : transform.weights[1] / (is_forward_ ? 1 : 2);
      turns_.emplace_back(root_of_unity<double>(k, 4 * transform.extents[0]) * weight);
    }
  }

  void run(const backend::Workspace& /*workspace*/, const backend::FourierData& data) override {
    const std::int64_t lanes = vector_bytes_ / sizeof(Complex);
    const std::int64_t tasks =
        stride_ == 1 ? block_count(planes_, lanes) : planes_ * block_count(stride_, groups() * lanes);
    const std::int64_t pieces = stride_ * planes_ * 2 * pairs_ / kElementsPerThread;
    parallel_for(tasks, pieces, [&](std::int64_t first, std::int64_t last) {
      with_vectors_of(vector_bytes_, [&]<int kBytes>() {
        using Lanes = ComplexLanes<Real, kBytes>;
        const auto memory =
            std::make_unique_for_overwrite<Lanes[]>(fourier_.room() + groups() * group_room());
        Lanes *const tile = memory.get(), *const pairs = tile + fourier_.room();
        for (std::int64_t task = first; task < last; ++task) {
          if (stride_ == 1)
            run_consecutive(data, task * lanes, pairs, tile);
          else
            run_strided(data, task, pairs, tile);
        }
      });
    });
  }

 private:
  using Complex = std::complex<Real>;
  using Kind = backend::Transform::Kind;

  /// The spare vector keeps groups of a power of two out of each other's sets in the cache.
  std::int64_t group_room() const { return pairs_ + 1; }

  /// A group is as many lines as there are lanes. A vector of a row has the samples of two groups.
  std::int64_t groups() const {
    return stride_ == 1 ? 1 : 2 * vectors_from_each_row(2 * group_room(), vector_bytes_);
  }

  template <typename Lanes>
  void run_consecutive(const backend::FourierData& data, std::int64_t first, Lanes* pairs,
                       Lanes* tile) const {
    const int count = static_cast<int>(std::min<std::int64_t>(Lanes::kCount, planes_ - first));
    read_lines(static_cast<const Complex*>(data.in) + first * pairs_, pairs_, count, pairs, std::identity());
    transform(pairs, tile);
    write_lines(pairs, static_cast<Complex*>(data.out) + first * pairs_, pairs_, count);
  }

  /// Of the lines in a vector of a row, the even ones form one group and the odd ones the next.
  template <typename Lanes>
  void run_strided(const backend::FourierData& data, std::int64_t task, Lanes* pairs, Lanes* tile) const {
    constexpr std::int64_t kLines = 2 * Lanes::kCount;
    const std::int64_t stride = stride_, room = group_room(), width = groups() * Lanes::kCount;
    const std::int64_t strips = block_count(stride, width), first = task % strips * width;
    const std::int64_t corner = task / strips * stride * 2 * pairs_ + first,
                       count = std::min(width, stride - first);
    const auto for_each_vector = [&](const auto& visit) {
      for (std::int64_t pair = 0; pair < pairs_; ++pair)
        for (std::int64_t line = 0; line < count; line += kLines)
          visit(corner + 2 * pair * stride + line, std::min(kLines, count - line),
                pairs + line / Lanes::kCount * room + pair);
    };
    for_each_vector([&](std::int64_t at, std::int64_t lines, Lanes* even) {
      const Real* const row = static_cast<const Real*>(data.in) + at;
      const Lanes upper = Lanes::load_parts(row, lines), lower = Lanes::load_parts(row + stride, lines);
      even[0] = Lanes::reals(upper, lower);
      even[room] = Lanes::imaginaries(upper, lower);
    });
    for (std::int64_t group = 0; group < 2 * block_count(count, kLines); ++group)
      transform(pairs + group * room, tile);
    for_each_vector([&](std::int64_t at, std::int64_t lines, const Lanes* even) {
      Real* const row = static_cast<Real*>(data.out) + at;
      Lanes::reals(even[0], even[room]).store_parts(row, lines);
      Lanes::imaginaries(even[0], even[room]).store_parts(row + stride, lines);
    });
  }

  template <typename Lanes>
  void transform(Lanes* pairs, Lanes* tile) const {
    is_forward_ ? fold_samples(pairs, tile) : spectrum_from_cosines(pairs, tile);
    fourier_.run(tile);
    is_forward_ ? cosines_from_spectrum(tile, pairs) : unfold_samples(tile, pairs);
  }

  template <typename Lanes>
  void fold_samples(const Lanes* pairs, Lanes* tile) const {
    const auto slot_of = fourier_.slots();
    const int last = pairs_ - 1;
    for (int j = 0; 2 * j < last; ++j) {
      const Lanes a = pairs[2 * j], b = pairs[2 * j + 1];
      tile[slot_of(j)] = Lanes::reals(a, b);
      tile[slot_of(last - j)] = Lanes::imaginaries(b, a);
    }
    if (last % 2 == 0) tile[slot_of(last / 2)] = pairs[last];
  }

  template <typename Lanes>
  void unfold_samples(const Lanes* tile, Lanes* pairs) const {
    const int last = pairs_ - 1;
    for (int j = 0; 2 * j < last; ++j) {
      const Lanes evens = tile[j], odds = tile[last - j].swapped();
      pairs[2 * j] = Lanes::reals(evens, odds);
      pairs[2 * j + 1] = Lanes::imaginaries(evens, odds);
    }
    if (last % 2 == 0) pairs[last] = tile[last / 2];
  }

  template <typename Lanes>
  void cosines_from_spectrum(const Lanes* tile, Lanes* pairs) const {
    const Complex* const turns = turns_.data();
    const int half = pairs_;
    Lanes even = tile[0] * turns[0];
    for (int k = 1; k <= half; k += 2) {
      const Lanes odd = tile[k] * turns[k];
      pairs[k / 2] = Lanes::reals(even, odd);
      if (k == half) break;
      even = tile[k + 1] * turns[k + 1];
      pairs[half - 1 - k / 2] = Lanes::imaginaries(even, odd) * Real{-1};
    }
  }

  template <typename Lanes>
  void spectrum_from_cosines(const Lanes* pairs, Lanes* tile) const {
    const auto slot_of = fourier_.slots();
    const Complex* const turns = turns_.data();
    const int half = pairs_;
    tile[slot_of(0)] = Lanes::reals(pairs[0], Lanes{}) * turns[0].real();
    for (int k = 1; k <= half; ++k) {
      const Lanes low = pairs[k / 2], high = pairs[(2 * half - k) / 2];
      const Lanes both = k % 2 == 0 ? Lanes::reals(low, high) : Lanes::imaginaries(low, high);
      tile[slot_of(k)] = (both * turns[k]).conjugate();
    }
  }

  bool is_forward_;
  std::int64_t stride_, planes_;
  TileTransform<Real> fourier_;
  int pairs_;  ///< In a line.
  int vector_bytes_ = processor().register_bytes;
  std::vector<Complex> turns_;  ///< With the weights.
};

}  // namespace

std::unique_ptr<backend::FourierPlan> plan_cosines_in_lanes(const backend::Transform& transform) {
  if (transform.is_double) return std::make_unique<CosinePass<double>>(transform);
  return std::make_unique<CosinePass<float>>(transform);
}

}  // namespace fuse::cpu
