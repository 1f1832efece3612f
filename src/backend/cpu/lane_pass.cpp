#include "backend/cpu/lane_pass.h"

#include "backend/cpu/parallel.h"
#include "backend/cpu/processor.h"
#include "backend/cpu/tile_transform.h"

namespace fuse::cpu {
namespace {

using backend::FourierData;
using Kind = backend::Transform::Kind;

template <typename Real>
class LanePass final : public backend::FourierPlan {
 public:
  explicit LanePass(const Lines& lines)
      : lines_(lines), transform_(lines.kind, lines.length), length_(transform_.length()) {}

  void run(const backend::Workspace& /*workspace*/, const FourierData& data) override {
    const std::int64_t lanes = vector_bytes_ / sizeof(Complex);
    const std::int64_t tasks = lines_.stride == 1
                                   ? block_count(lines_.planes, lanes)
                                   : lines_.planes * block_count(lines_.stride, tile_vectors() * lanes);
    const std::int64_t pieces = lines_.length * lines_.stride * lines_.planes / kElementsPerThread;
    parallel_for(tasks, pieces, [&](std::int64_t first, std::int64_t last) {
      with_vectors_of(vector_bytes_, [&]<int kBytes>() {
        using Lanes = ComplexLanes<Real, kBytes>;
        const auto tile = std::make_unique_for_overwrite<Lanes[]>(transform_.room() * tile_vectors());
        std::vector<Complex> widened(is_odd_real() ? lanes * length_ : 0);
        for (std::int64_t task = first; task < last; ++task) {
          if (lines_.stride == 1)
            run_consecutive(data, task * lanes, tile.get(), widened.data());
          else
            run_strided(data, task, tile.get());
        }
      });
    });
  }

 private:
  using Complex = std::complex<Real>;

  bool is_odd_real() const {
    return lines_.length % 2 == 1 && (lines_.kind == Kind::FromReal || lines_.kind == Kind::ToReal);
  }

  std::int64_t tile_vectors() const {
    return lines_.stride == 1 ? 1 : vectors_from_each_row(transform_.room(), vector_bytes_);
  }

  /// Neighbouring lines are neighbours in memory, so each row fills whole vectors as it lies.
  template <typename Lanes>
  void run_strided(const FourierData& data, std::int64_t task, Lanes* tile) const {
    const std::int64_t stride = lines_.stride, width = tile_vectors() * Lanes::kCount,
                       room = transform_.room();
    const std::int64_t tiles = block_count(stride, width), first = task % tiles * width;
    const std::int64_t corner = task / tiles * stride * length_ + first,
                       count = std::min(width, stride - first);
    const std::int64_t whole = count / Lanes::kCount, rest = count % Lanes::kCount;
    for (int j = 0; j < length_; ++j) {
      const Complex* const row = static_cast<const Complex*>(data.in) + corner + j * stride;
      Lanes* const slot = tile + transform_.slots()(j);
      for (std::int64_t i = 0; i < whole; ++i) slot[i * room] = Lanes::load(row + i * Lanes::kCount);
      if (rest > 0) slot[whole * room] = Lanes::load(row + whole * Lanes::kCount, rest);
    }
    for (std::int64_t i = 0; i * Lanes::kCount < count; ++i) transform_.run(tile + i * room);
    for (int k = 0; k < length_; ++k) {
      Complex* const row = static_cast<Complex*>(data.out) + corner + k * stride;
      for (std::int64_t i = 0; i < whole; ++i) tile[i * room + k].store(row + i * Lanes::kCount);
      if (rest > 0) tile[whole * room + k].store(row + whole * Lanes::kCount, rest);
    }
  }

  /// A real line of odd length passes through `widened`.
  template <typename Lanes>
  void run_consecutive(const FourierData& data, std::int64_t first, Lanes* tile, Complex* widened) const {
    const int count = static_cast<int>(std::min<std::int64_t>(Lanes::kCount, lines_.planes - first));
    const int half = static_cast<int>(lines_.length / 2 + 1);
    const int inputs = lines_.kind == Kind::ToReal ? half : length_;
    const int outputs = lines_.kind == Kind::FromReal ? half : length_;
    const bool widens = is_odd_real() && lines_.kind == Kind::FromReal;
    const bool narrows = is_odd_real() && lines_.kind == Kind::ToReal;

    if (widens) std::copy_n(static_cast<const Real*>(data.in) + first * length_, count * length_, widened);
    const auto slot_of = transform_.slots();
    read_lines(widens ? widened : static_cast<const Complex*>(data.in) + first * inputs, inputs, count, tile,
               slot_of);
    for (int k = 1; narrows && k < half; ++k) tile[slot_of(length_ - k)] = tile[slot_of(k)].conjugate();
    transform_.run(tile);
    write_lines(tile, narrows ? widened : static_cast<Complex*>(data.out) + first * outputs, outputs, count);
    if (narrows)
      std::transform(widened, widened + count * length_, static_cast<Real*>(data.out) + first * length_,
                     [](Complex value) { return value.real(); });
  }

  Lines lines_;
  TileTransform<Real> transform_;
  int length_;  ///< Of the complex transform.
  int vector_bytes_ = processor().register_bytes;
};

}  // namespace

std::unique_ptr<backend::FourierPlan> plan_in_lanes(const Lines& lines) {
  if (lines.is_double) return std::make_unique<LanePass<double>>(lines);
  return std::make_unique<LanePass<float>>(lines);
}

}  // namespace fuse::cpu
