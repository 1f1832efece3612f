// The numbers of a table, from text and to text.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/csv.h"

namespace fuse::io {
namespace {

/// Like "12.345", but not "0.345" or "12.34".
bool may_group_thousands(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("+-"), cell.size()));
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

template <typename Number>
void write_rows(TextWriter& writer, const Outgoing& table, char separator, char decimal) {
  const Pieces pieces(
      {.key = {}, .type = table.type, .shape = table.shape, .row_major = true, .is_sequential = true},
      table.shape);
  for (std::int64_t piece = 0, column = 0; piece < pieces.count(); ++piece)
    for (std::string_view bytes = table.fetch(pieces[piece], true); !bytes.empty();
         bytes.remove_prefix(sizeof(Number))) {
      Number number = 0;
      bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
      std::array<char, 32> text{};
      char* end = std::isnan(number) ? std::ranges::copy(std::string_view("NaN"), text.data()).out
                                     : std::to_chars(text.data(), &text.back(), number).ptr;
      if (decimal != '.') std::replace(text.data(), end, '.', decimal);
      if (++column == table.shape[1]) column = 0;
      *end++ = column == 0 ? '\n' : separator;
      writer.write({text.data(), end});
    }
}

}  // namespace

CsvNumbers::CsvNumbers(const File& file, const af::CsvOptions& options, const CsvForm& form)
    : options_(options), form_(form), rows_(file), next_column_(form.columns.size()) {}

void CsvNumbers::read(std::int64_t count, char* to) {
  switch (options_.type) {
    case f32: return read_as<float>(count, to);
    case s32: return read_as<std::int32_t>(count, to);
    case s64: return read_as<std::int64_t>(count, to);
    default: return read_as<double>(count, to);
  }
}

template <typename Number>
void CsvNumbers::read_as(std::int64_t count, char* to) {
  constexpr bool kIsReal = std::is_floating_point_v<Number>;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string_view cell = next_cell();
    Number number = 0;
    if (read_cell(cell, number))
      note_decimal_mark(cell);
    else if (kIsReal && is_missing(cell))
      number = std::numeric_limits<Number>::quiet_NaN();
    else
      fail_at(rows_.line(), "'{:.40}' in column {} is not a {}number in the range of {}{}", cell,
              form_.columns[next_column_ - 1], kIsReal ? "" : "whole ", options_.type,
              resembles_number(cell) ? "; save it without units or marks between thousands" : "");
    std::memcpy(to + i * sizeof number, &number, sizeof number);
  }
}

std::string_view CsvNumbers::next_cell() {
  const auto check_unchanged = [](bool is_unchanged) {
    if (!is_unchanged) fail(AF_ERR_RUNTIME, "it changed while it was being read");
  };
  if (next_column_ == form_.columns.size()) {
    do check_unchanged(rows_.next());
    while (rows_.line() < form_.first_line || is_comment(rows_.text()));
    split_cells(rows_.text(), form_.separator, cells_);
    next_column_ = 0;
  }
  const std::size_t column = form_.columns[next_column_++];
  check_unchanged(column < cells_.size());
  return cells_[column];
}

void CsvNumbers::note_decimal_mark(std::string_view cell) {
  const auto* const found = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  if (found == cell.end()) return;
  const char mark = *found;
  if (options_.decimal != 0 && mark != options_.decimal)
    fail_at(rows_.line(),
            "'{:.40}' does not have the decimal mark '{}'; save it without marks between thousands", cell,
            options_.decimal);
  if (first_.mark == 0) {
    first_ = {mark, rows_.line(), std::string(cell)};
    // Semicolons go with decimal commas, and the other separators with points.
    may_mark_thousands_ = options_.decimal == 0 && (mark == ',') != (form_.separator == ';');
  }
  if (mark != first_.mark)
    fail_at(rows_.line(),
            "'{:.40}' has another decimal mark than '{:.40}' in line {}; save them without marks between "
            "thousands",
            cell, first_.cell, first_.line);
  may_mark_thousands_ = may_mark_thousands_ && may_group_thousands(cell);
}

void CsvNumbers::finish() const {
  if (may_mark_thousands_)
    fail_at(
        first_.line,
        "the '{}' in '{}' may be a decimal mark or stand between thousands; set CsvOptions::decimal to it, "
        "or save the numbers without it",
        first_.mark, first_.cell);
}

void write_csv(TextWriter& writer, const Outgoing& table, const std::vector<std::string>& names,
               char separator, char decimal) {
  std::string header;
  for (const std::string& name : names) header += cell_for_name(name) + separator;
  if (!header.empty()) header.back() = '\n';
  // Without a byte order mark, Excel takes the text to be in the system's old code page.
  if (std::ranges::any_of(header, [](unsigned char c) { return c > 127; })) writer.write("\xEF\xBB\xBF");
  writer.write(header);
  switch (table.type) {
    case f32: return write_rows<float>(writer, table, separator, decimal);
    case f64: return write_rows<double>(writer, table, separator, decimal);
    case s16: return write_rows<std::int16_t>(writer, table, separator, decimal);
    case u16: return write_rows<std::uint16_t>(writer, table, separator, decimal);
    case s32: return write_rows<std::int32_t>(writer, table, separator, decimal);
    case u32: return write_rows<std::uint32_t>(writer, table, separator, decimal);
    case s64: return write_rows<std::int64_t>(writer, table, separator, decimal);
    case u64: return write_rows<std::uint64_t>(writer, table, separator, decimal);
    case u8: return write_rows<std::uint8_t>(writer, table, separator, decimal);
    default: return write_rows<std::int8_t>(writer, table, separator, decimal);
  }
}

}  // namespace fuse::io
