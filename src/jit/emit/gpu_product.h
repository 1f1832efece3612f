#pragma once

#include <array>
#include <string>

#include "backend/kernel.h"

namespace fuse::jit {

/// An `ir::Op::Factor`, with the names of its operands.
struct PrintedFactor {
  std::string buffer, start, stride, lines;
  bool lies_along_terms = false, has_packs = false;
};

/// The statement for an `ir::Op::Multiply`, which leaves its result in `tile`.
/// \param index The type of addresses.
std::string product_source(const ir::ProductBlock& block, const std::array<PrintedFactor, 2>& factors,
                           std::string_view terms, std::string_view index);

}  // namespace fuse::jit
