#pragma once

#include "backend/algorithms.h"

namespace fuse::cpu {

/// They use all threads, and give the same bits for any number of them.
class CpuAlgorithms final : public backend::Algorithms {
 public:
  bool scans_side_by_side(const backend::Scan& /*job*/) const override { return true; }
  void compact(const backend::Workspace& workspace, const backend::Compaction& job) const override;
  void sort(const backend::Workspace& workspace, const backend::Sort& job) const override;
  void scan(const backend::Workspace& workspace, const backend::Scan& job) const override;
};

}  // namespace fuse::cpu
