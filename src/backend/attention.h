// Two matrix products with a softmax between them, computed in tiles so that the scores are never stored.
// nvcc reads this too, as C++17.
#pragma once

#include "backend/vendor.h"

namespace fuse::backend {

/// For each query, the mean of the values, weighted by the softmax of the keys' scores. A score is `scale`
/// times the dot product of a key and the query, plus its bias, or else `fill` where that is masked out.
struct Attention {
  /// A batch of matrices. Strides count elements, and are 0 along the axes that broadcast.
  template <typename T>
  struct Batch {
    T* data = nullptr;
    std::int64_t strides[4] = {};
  };

  /// `depth` and `width` are multiples of this.
  static constexpr int kPack = 4;

  int keys = 0, queries = 0;
  int depth = 0;  ///< The elements of a key or a query.
  int width = 0;  ///< The elements of a value or a result.
  int batch[2] = {1, 1};
  float scale = 1, fill = 0;
  /// The weights are multiplied by this power of two, so that their sum is at most 1.
  float unit = 1;
  bool masks_nonzero = false;  ///< Which elements of `mask` stand for a score that is masked out.
  /// Each is a column. The columns lie side by side, and start at multiples of 16 bytes.
  Batch<const float> key{}, query{}, value{};
  Batch<float> result{};
  /// With a row for each key, and a column for each query. Either may have no data.
  Batch<const float> bias{};
  Batch<const char> mask{};
};

class Attentions : public VendorCalls {
 public:
  static constexpr const char* kFamily = "attention";

  /// Whether it can do the job, and faster than BLAS with stored scores. That has only its extents yet.
  virtual bool takes(const Workspace& workspace, const Attention& job) const = 0;
  virtual void attend(const Workspace& workspace, const Attention& job) const = 0;

 protected:
  ~Attentions() = default;
};

}  // namespace fuse::backend
