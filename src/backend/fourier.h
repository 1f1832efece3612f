// Discrete Fourier transforms, never normalised. The library keeps the plans: see
// api/cpp/signal/transform.cpp.
#pragma once

#include <array>
#include <memory>

#include "backend/vendor.h"

namespace fuse::backend {

/// All that a plan depends on. Elements are dense, with axis 0 fastest, and one signal follows another.
struct Transform {
  /// The complex side of a real transform has `extents[0] / 2 + 1` elements along axis 0.
  /// The cosine transforms, of types II and III, are each other's transposes. They are real and of rank 1,
  /// and the library has accepted them in `takes_cosines`.
  enum class Kind : std::uint8_t { Forward, Inverse, FromReal, ToReal, ToCosines, FromCosines };

  Kind kind = Kind::Forward;
  bool is_double = false;
  bool in_place = false;  ///< Never for a real transform.
  int rank = 0;
  std::array<std::int64_t, 3> extents{1, 1, 1};  ///< Each of the first `rank` is above 1.
  std::int64_t signals = 1;
  /// If above 1, each of `signals` stands for so many, whose elements alternate. The transform is then
  /// one of cosines, or is complex and of rank 1, and the library has accepted it in `takes_interleaved`.
  std::int64_t interleaved = 1;
  /// Of a cosine transform: the factor of frequency 0's cosine, and that of the others.
  std::array<double, 2> weights{1, 1};

  bool operator==(const Transform&) const = default;
  std::int64_t signal_elements() const { return extents[0] * extents[1] * extents[2]; }
};

/// Both addresses are multiples of `kAlignment`. Only `ToReal` may spoil `in`.
struct FourierData {
  static constexpr int kAlignment = 16;

  void* in = nullptr;
  void* out = nullptr;
};

class FourierPlan {
 public:
  FourierPlan() = default;
  FourierPlan(const FourierPlan&) = delete;
  FourierPlan& operator=(const FourierPlan&) = delete;
  virtual ~FourierPlan() = default;

  /// Queues the transform. One thread at a time calls this.
  virtual void run(const Workspace& workspace, const FourierData& data) = 0;
};

class Fourier : public VendorCalls {
 public:
  static constexpr const char* kFamily = "fourier";

  /// Whether it has only complex transforms, in place, on elements that start their block.
  virtual bool is_basic() const { return false; }
  /// Whether it transforms these interleaved signals where they lie, faster than they could be moved apart.
  virtual bool takes_interleaved(const Transform& /*transform*/) const { return false; }
  /// Whether it has this cosine transform, which is otherwise composed from a real one.
  virtual bool takes_cosines(const Transform& /*transform*/) const { return false; }
  /// Leaves the elements of `data` alone. The plan serves any other data too.
  virtual std::unique_ptr<FourierPlan> plan(const Workspace& workspace, const Transform& transform,
                                            const FourierData& data) const = 0;

 protected:
  ~Fourier() = default;
};

}  // namespace fuse::backend
