#include "transforms/host_reads.h"

#include <algorithm>
#include <cmath>

namespace fuse::transforms {
namespace {

constexpr std::size_t kMostReads = 16;

/// Whether it has so few digits that a program may well spell it out.
bool is_round(double size) {
  const double digits = size * std::pow(10.0, 2 - std::floor(std::log10(size)));
  return std::abs(digits - std::round(digits)) < 1e-4;
}

template <typename Real>
bool follows_from(double read, double size) {
  const auto source = static_cast<Real>(read), found = static_cast<Real>(size);
  return found == source || found == 1 / source || found == std::sqrt(source) ||
         found == 1 / std::sqrt(source);
}

}  // namespace

void HostReads::add(double number, af_dtype type, NodePtr source) {
  const double size = std::abs(number);
  if (!std::isnormal(size) || size == 1) return;
  reads_.push_front({size, type, std::move(source)});
  if (reads_.size() > kMostReads) reads_.pop_back();
}

NodePtr HostReads::source_of(double number, af_dtype type) {
  const double size = std::abs(number);
  if (!std::isnormal(size) || literals_.contains(size)) return nullptr;
  const bool may_be_literal = !reads_.empty() && is_round(size);
  const auto found = std::ranges::find_if(reads_, [&](const Read& read) {
    if (may_be_literal) return type == read.type && size == read.size;
    if (is_round(read.size)) return false;
    return is_double(type) && is_double(read.type) ? follows_from<double>(read.size, size)
                                                   : follows_from<float>(read.size, size);
  });
  if (found != reads_.end()) return found->source;
  literals_.insert(size);
  return nullptr;
}

}  // namespace fuse::transforms
