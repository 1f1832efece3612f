// A derivative cannot follow a number through the host's own arithmetic. It can only notice that a number
// which the host has read comes back, as in `x / sum<float>(x)`, and refuse to treat that as a constant.
#pragma once

#include <deque>
#include <unordered_set>

#include "graph/node.h"

namespace fuse::transforms {

/// The latest numbers that the host has read from arrays that vary. With more, an unrelated number would too
/// often equal one of them.
class HostReads {
 public:
  /// \param source Stands for the array, whose `type` the number has.
  void add(double number, af_dtype type, NodePtr source);
  /// The source of a read that gave `number`, or null. A change of sign, a reciprocal and a square root are
  /// seen through.
  /// \param type The host's type for it.
  NodePtr source_of(double number, af_dtype type);

  template <typename Predicate>
  void forget_sources_if(Predicate has_ended) {
    std::erase_if(reads_, [&](const Read& read) { return has_ended(*read.source); });
  }

 private:
  struct Read {
    double size;
    af_dtype type;
    NodePtr source;
  };

  std::deque<Read> reads_;
  /// Numbers that the function used before it read them, and that are therefore its own.
  std::unordered_set<double> literals_;
};

}  // namespace fuse::transforms
