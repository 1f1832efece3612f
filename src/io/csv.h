// Tables of numbers in text. docs/files.md gives the rules. An error gives only the cause, with the line.
//
// A file is read twice: first for the table's form, and then for its numbers, which so can go straight into
// an array of the right size.
#pragma once

#include <af/files.h>

#include "io/csv_cells.h"
#include "io/layout.h"

namespace fuse::io {

/// What the first reading finds.
struct CsvForm {
  char separator = ',';
  std::int64_t first_line = 0;  ///< Of the numbers.
  std::int64_t rows = 0;
  std::vector<int> columns;        ///< The cells of each row that are to be read.
  std::vector<std::string> names;  ///< One for each of those, or none.
};

CsvForm find_csv_form(const File& file, const af::CsvOptions& options);

/// The second reading. Its arguments outlive it.
class CsvNumbers {
 public:
  CsvNumbers(const File& file, const af::CsvOptions& options, const CsvForm& form);

  /// The next `count` numbers, row by row, in the type that the options name.
  void read(std::int64_t count, char* to);
  /// Refuses a file whose decimal mark was left in doubt by all its numbers.
  void finish() const;

 private:
  template <typename Number>
  void read_as(std::int64_t count, char* to);
  std::string_view next_cell();
  void note_decimal_mark(std::string_view cell);

  const af::CsvOptions& options_;
  const CsvForm& form_;
  CsvRows rows_;
  Cells cells_;
  std::size_t next_column_;  ///< Among those of the form.

  /// The first number that has a decimal mark.
  struct {
    char mark = 0;
    std::int64_t line = 0;
    std::string cell;
  } first_;
  bool may_mark_thousands_ = false;
};

/// \param table Of a real type other than f16 and bf16.
/// \param names One for each column, or none.
void write_csv(TextWriter& writer, const Outgoing& table, const std::vector<std::string>& names,
               char separator, char decimal);

}  // namespace fuse::io
