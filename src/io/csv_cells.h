// The rows and cells of a CSV file, and what a cell holds.
#pragma once

#include <vector>

#include "io/text_file.h"

namespace fuse::io {

/// A row is a line, or several if a quoted cell holds line breaks. Empty rows are passed over.
class CsvRows {
 public:
  explicit CsvRows(const File& file) : lines_(file) {}

  /// Returns whether there was another.
  bool next();
  /// It lasts until the next call.
  std::string_view text() const { return text_; }
  /// On which the row starts.
  std::int64_t line() const { return line_; }

 private:
  void join_lines();

  LineReader lines_;
  std::string joined_;
  std::string_view text_;
  std::int64_t line_ = 0;
};

using Cells = std::vector<std::string_view>;

/// The cells lose the spaces and the quotes around them. Quotes within stay doubled.
/// \param separator A space stands for any run of spaces and tabs.
void split_cells(std::string_view row, char separator, Cells& cells);
/// The number of cells up to the last that is not empty.
std::size_t filled_width(const Cells& cells);

/// Whether the row starts with a '#' that is not part of a spreadsheet's error, such as #N/A.
bool is_comment(std::string_view row);
/// Whether the cell is empty, or has a word for that such as NA.
bool is_missing(std::string_view cell);
/// `read_number` for a cell with either decimal mark.
template <typename Number>
bool read_cell(std::string_view cell, Number& number) {
  if (read_number(cell, number)) return true;
  const std::size_t comma = cell.find(',');
  // In "1, 2" the comma is no decimal mark.
  if (comma == std::string_view::npos || comma + 1 == cell.size()) return false;
  std::string with_point(cell);
  with_point[comma] = '.';
  return read_number(with_point, number);
}
/// Whether the cell was probably meant as a number, like "1.5x" or "$5".
bool resembles_number(std::string_view cell);

/// The cell of a header that stands for `name`, with any quotes, and the reverse.
std::string cell_for_name(std::string_view name);
std::string name_in_cell(std::string_view cell);

}  // namespace fuse::io
