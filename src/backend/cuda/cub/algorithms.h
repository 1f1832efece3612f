// The algorithms on CUB. They need nvcc and are large, so they are a library of their own, loaded at first
// use.
#pragma once

#include "backend/algorithms.h"

namespace fuse::cuda {

/// They work in the calling thread's current context.
class CubAlgorithms final : public backend::Algorithms {
 public:
  std::string obstacle() const override;
  bool scans_side_by_side(const backend::Scan& job) const override;
  void compact(const backend::Workspace& workspace, const backend::Compaction& job) const override;
  void sort(const backend::Workspace& workspace, const backend::Sort& job) const override;
  void scan(const backend::Workspace& workspace, const backend::Scan& job) const override;
};

}  // namespace fuse::cuda
