// Fourier transforms, an axis at a time. FFTW's estimated plans are good for tiny signals, for long lines,
// and for complex lines whose length is a power of two. Along a further axis they step through memory in
// strides that keep evicting each other from the cache. Such axes, and the other lines, go side by side in
// the lanes of vectors.
#include "backend/fourier.h"

#include <bit>
#include <memory>
#include <numeric>
#include <vector>

#include "backend/cpu/fftw.h"
#include "backend/cpu/lane_pass.h"

namespace fuse::cpu {
namespace {

using backend::FourierData;
using backend::FourierPlan;
using backend::Transform;
using Kind = Transform::Kind;

/// Up to so many elements, FFTW has straight code for a line, and keeps a whole signal in the first-level
/// cache.
constexpr std::int64_t kLongestTinyLine = 8, kLargestTinySignal = 256;
/// Fewer lines would leave most lanes idle, and longer ones would outgrow the second-level cache side by
/// side.
constexpr std::int64_t kFewestLinesInLanes = 4, kLongestLineInLanes = 1 << 12;
/// A few lines that are longer than this are too coarse to share out, and make too large a tile.
constexpr std::int64_t kLongestLine = 1 << 14, kFewLines = 16;
/// Fewer elements than this do not repay a thread.
constexpr std::int64_t kElementsPerPiece = 1 << 12;
/// A group and its spectra fit in the first-level cache.
constexpr std::int64_t kGroupBytes = 16 << 10;

bool is_real(Kind kind) { return kind == Kind::FromReal || kind == Kind::ToReal; }

bool is_faster_in_lanes(Kind kind, std::int64_t length, std::int64_t lines) {
  return lines >= kFewestLinesInLanes && length > kLongestTinyLine && length <= kLongestLineInLanes &&
         (is_real(kind) || !std::has_single_bit<std::uint64_t>(length));
}

/// Shares groups of signals out, and has FFTW transform each.
template <typename Fftw>
class GroupByGroup final : public FourierPlan {
 public:
  GroupByGroup(const Transform& transform, const FourierData& data)
      : transform_(transform),
        in_bytes_(dense_layout(transform)[0].is * (transform.kind == Kind::FromReal ? 1 : 2) * kRealBytes),
        out_bytes_(dense_layout(transform)[0].os * (transform.kind == Kind::ToReal ? 1 : 2) * kRealBytes),
        size_(group_size()) {
    const auto plan = [&](std::int64_t signals) {
      Transform group = transform;
      group.signals = signals;
      return std::make_unique<FftwPlan<Fftw>>(group, data);
    };
    if (transform.signals >= size_) full_ = plan(size_);
    if (transform.signals % size_ != 0) last_ = plan(transform.signals % size_);
  }

  void run(const backend::Workspace& /*workspace*/, const FourierData& data) override {
    const std::int64_t signals = transform_.signals,
                       pieces = transform_.signal_elements() * signals / kElementsPerPiece;
    parallel_for(block_count(signals, size_), pieces, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t start = first * size_; start < last * size_; start += size_)
        (start + size_ <= signals ? full_ : last_)
            ->run({static_cast<char*>(data.in) + start * in_bytes_,
                   static_cast<char*>(data.out) + start * out_bytes_});
    });
  }

 private:
  static constexpr std::int64_t kRealBytes = sizeof(typename Fftw::Real);

  /// Every group must be aligned as the first is.
  std::int64_t group_size() const {
    const std::int64_t unit =
        FourierData::kAlignment / std::gcd(FourierData::kAlignment, std::gcd(in_bytes_, out_bytes_));
    return block_count(kGroupBytes, unit * in_bytes_) * unit;
  }

  Transform transform_;
  std::int64_t in_bytes_, out_bytes_;  ///< Of a signal.
  std::int64_t size_;                  ///< The signals in a full group.
  std::unique_ptr<FftwPlan<Fftw>> full_, last_;
};

/// Its pieces do not depend on the number of threads, and so neither do its bits.
template <typename Fftw>
class AxisByAxis final : public FourierPlan {
 public:
  AxisByAxis(const Transform& transform, const FourierData& data)
      : ends_real_(transform.kind == Kind::ToReal) {
    const std::int64_t length = transform.extents[0];
    std::int64_t planes = transform.signal_elements() / length * transform.signals;
    if (is_faster_in_lanes(transform.kind, length, planes))
      first_axis_ = plan_in_lanes({transform.kind, transform.is_double, length, 1, planes});
    else
      first_axis_ = std::make_unique<GroupByGroup<Fftw>>(
          Transform{transform.kind, transform.is_double, transform.in_place, 1, {length, 1, 1}, planes},
          data);

    const Kind kind = ends_real_ || transform.kind == Kind::Inverse ? Kind::Inverse : Kind::Forward;
    std::int64_t stride = is_real(transform.kind) ? length / 2 + 1 : length;
    for (int axis = 1; axis < transform.rank; stride *= transform.extents[axis++]) {
      planes /= transform.extents[axis];
      further_axes_.push_back(
          plan_in_lanes({kind, transform.is_double, transform.extents[axis], stride, planes}));
    }
  }

  void run(const backend::Workspace& workspace, const FourierData& data) override {
    void* const spectrum = ends_real_ ? data.in : data.out;
    if (!ends_real_) first_axis_->run(workspace, data);
    for (const std::unique_ptr<FourierPlan>& pass : further_axes_) pass->run(workspace, {spectrum, spectrum});
    if (ends_real_) first_axis_->run(workspace, data);
  }

 private:
  bool ends_real_;
  std::unique_ptr<FourierPlan> first_axis_;
  std::vector<std::unique_ptr<FourierPlan>> further_axes_;
};

/// For long lines, which only FFTW can split between threads.
template <typename Fftw>
class WholePlan final : public FourierPlan {
 public:
  WholePlan(const Transform& transform, const FourierData& data)
      : plan_(transform, data,
              static_cast<int>(std::min<std::int64_t>(
                  transform.signal_elements() * transform.signals / kLongestLine, thread_count()))) {}

  void run(const backend::Workspace& /*workspace*/, const FourierData& data) override { plan_.run(data); }

 private:
  FftwPlan<Fftw> plan_;
};

template <typename Fftw>
std::unique_ptr<FourierPlan> plan_in(const Transform& transform, const FourierData& data) {
  const auto [length, height, depth] = transform.extents;
  if (std::max(height, depth) > kLongestLine ||
      (length > kLongestLine && height * depth * transform.signals < kFewLines))
    return std::make_unique<WholePlan<Fftw>>(transform, data);
  if (transform.rank > 1 && transform.signal_elements() <= kLargestTinySignal)
    return std::make_unique<GroupByGroup<Fftw>>(transform, data);
  return std::make_unique<AxisByAxis<Fftw>>(transform, data);
}

class CpuFourier final : public backend::Fourier {
 public:
  bool takes_interleaved(const Transform& transform) const override {
    return transform.interleaved >= kFewestLinesInLanes && transform.extents[0] <= kLongestLineInLanes;
  }

  bool takes_cosines(const Transform& transform) const override {
    const std::int64_t length = transform.extents[0],
                       lines = transform.interleaved > 1 ? transform.interleaved : transform.signals;
    return length % 2 == 0 && length / 2 <= kLongestLineInLanes && lines >= kFewestLinesInLanes;
  }

  std::unique_ptr<FourierPlan> plan(const backend::Workspace& /*workspace*/, const Transform& transform,
                                    const FourierData& data) const override {
    if (transform.kind == Kind::ToCosines || transform.kind == Kind::FromCosines)
      return plan_cosines_in_lanes(transform);
    if (transform.interleaved > 1)
      return plan_in_lanes({transform.kind, transform.is_double, transform.extents[0], transform.interleaved,
                            transform.signals});
    return transform.is_double ? plan_in<Double>(transform, data) : plan_in<Single>(transform, data);
  }
};

}  // namespace
}  // namespace fuse::cpu

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  return &fuse::immortal<fuse::cpu::CpuFourier>();
}
