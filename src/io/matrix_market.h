// The Matrix Market exchange format. An error gives only the cause, with the line if there is one.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/text_file.h"

namespace fuse::io {

/// A whole matrix, whatever half of it a file holds.
struct MarketMatrix {
  enum class Field : std::uint8_t { Real, Integer, Complex, Pattern };

  Field field = Field::Real;
  bool is_sparse = false;
  std::int64_t rows = 0, columns = 0;
  /// From 0. They are empty if it is dense, and its values then go column by column.
  std::vector<std::int32_t> row_indices, column_indices;
  std::vector<std::complex<double>> values;
};

MarketMatrix read_matrix_market(const File& file);

/// \param matrix Its entries go column by column, and none is repeated.
/// \param qualifiers Words that name another field than the matrix's own, or a symmetry.
/// \param is_single Whether the digits that tell one f32 from another are enough.
void write_matrix_market(TextWriter& writer, MarketMatrix matrix, std::string_view qualifiers,
                         bool is_single);

}  // namespace fuse::io
