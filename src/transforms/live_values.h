#pragma once

#include <map>
#include <vector>

#include "graph/rule.h"

namespace fuse::transforms {

/// Sums `change` over the axes that `term` lacks, and gives it the type and the shape of that.
NodePtr fitted(NodePtr change, const Term& term);

/// The values that a sweep over recorded steps carries along, by number. They are to the sweep what its
/// variables are to a loop: storing them together where the function itself stored its state bounds memory,
/// and lets each turn of a loop use the same plan.
class LiveValues {
 public:
  LiveValues(int first, int end) : first_(first), entries_(end - first) {}

  /// Null for a number outside the range, as for one that has no value.
  const NodePtr& operator[](int number) const;
  NodePtr& slot(int number) { return entries_[number - first_].value; }
  NodePtr take(int number) { return std::move(slot(number)); }

  /// How many steps have led to a value since it was last stored.
  int chain_of(int number) const { return (*this)[number] ? entries_[number - first_].chain : 0; }
  void set(int number, NodePtr value, int chain);
  /// Adds `change`, fitted to `term`, to its value. That may wait until `finish`.
  void add(const Term& term, NodePtr change, int chain);
  void finish(int number);

  /// Stores them if `is_due`, or if a chain has grown too long.
  void store_if(bool is_due);

 private:
  struct Entry {
    NodePtr value;
    int chain = 0;
  };

  /// The changes of a value that was broadcast. Adding them first leaves one reduction in place of many.
  struct Unreduced {
    Term term;
    NodePtr change;
    int chain = 0;
  };

  int first_;
  std::map<int, Unreduced> unreduced_;
  std::vector<Entry> entries_;
  std::vector<int> unstored_;  ///< Holds each number whose value may be pending.
  bool is_too_long_ = false;
};

}  // namespace fuse::transforms
