// Finds a table's separator, header and size. Whatever could be read in two ways is refused.
#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>

#include "io/csv.h"

namespace fuse::io {
namespace {

/// A file that has no row of numbers is not searched to its end.
constexpr std::size_t kMostHeaderRows = 10'000;

struct HeaderRow {
  std::int64_t line;
  std::string text;
};

/// Whether "12,5" could be one number as well as two.
bool may_be_one_number(std::string_view row) {
  double number = 0;
  return row.find('"') == std::string_view::npos &&
         read_cell(row.substr(0, row.find_last_not_of(" \t") + 1), number);
}

class FormFinder {
 public:
  FormFinder(const File& file, const af::CsvOptions& options) : options_(options), rows_(file) {}

  CsvForm find() && {
    if (!find_first_row()) return std::move(*this).without_rows();
    form_.first_line = rows_.line();
    may_be_one_column_ = form_.separator == ',' && options_.separator == 0 && options_.decimal == 0;
    do {
      if (!is_comment(rows_.text())) measure_row();
    } while (rows_.next());
    const HeaderRow* const names = row_of_names();
    if (options_.header_lines < 0) check_header(names != nullptr);
    if (may_be_one_column_ && (has_leading_zero_ || (names == nullptr && last_header_row() != nullptr)))
      fail_at(form_.first_line,
              "the comma may separate two columns or be a decimal comma; set CsvOptions::separator to ',' or "
              "CsvOptions::decimal to ','");
    choose_columns(names);
    return std::move(form_);
  }

 private:
  std::string possible_separators(std::string_view row) const {
    if (options_.separator != 0) return {options_.separator};
    return options_.decimal == ',' && row.find('"') == std::string_view::npos ? ";\t " : ";\t, ";
  }

  /// Splits into `cells_`, and gives those that are wanted.
  Cells wanted_cells(std::string_view row, char separator) {
    if (is_comment(row)) row.remove_prefix(row.find('#') + 1);
    split_cells(row, separator, cells_);
    if (options_.columns.empty()) return cells_;
    Cells wanted;
    for (const int column : options_.columns)
      if (std::cmp_less(column, cells_.size())) wanted.push_back(cells_[column]);
    return wanted;
  }

  static bool is_number_or_missing(std::string_view cell) {
    double number = 0;
    return is_missing(cell) || read_cell(cell, number);
  }

  /// The separator that makes a row of numbers of it, if any does. One that gives several cells is preferred.
  std::optional<char> separator_of_numbers(std::string_view row) {
    std::optional<char> best;
    for (int best_score = -1; const char separator : possible_separators(row)) {
      const Cells wanted = wanted_cells(row, separator);
      const auto filled = std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); });
      if (wanted.size() < options_.columns.size() || !std::ranges::all_of(wanted, is_number_or_missing) ||
          (filled_width(wanted) == 0 && row != "\"\""))
        continue;
      // With one column, commas in later rows are then met with doubt.
      const int score = cells_.size() == 1 ? (separator == ',' ? 1 : 0) : (filled > 1 ? 3 : 2);
      if (score > best_score) best = separator;
      best_score = std::max(score, best_score);
    }
    return best;
  }

  /// The first that stands outside quotes.
  char separator_of_text(std::string_view row) const {
    std::string outside;
    for (bool is_quoted = false; const char c : row) {
      if (c == '"') is_quoted = !is_quoted;
      if (!is_quoted) outside += c;
    }
    const std::string possible = possible_separators(row);
    const std::size_t found = possible.find_first_of(outside);
    return possible[found != std::string::npos ? found : 0];
  }

  bool find_first_row() {
    const bool searches = options_.header_lines < 0;
    while (rows_.next()) {
      const std::string_view row = rows_.text();
      if (rows_.line() > options_.header_lines && !is_comment(row)) {
        const std::optional<char> separator = separator_of_numbers(row);
        if (separator || !searches) {
          form_.separator = separator ? *separator : separator_of_text(row);
          return true;
        }
      }
      header_.push_back({rows_.line(), std::string(row)});
      if (searches && header_.size() == kMostHeaderRows) break;
    }
    return false;
  }

  /// A header alone is a table without rows.
  CsvForm without_rows() && {
    if (header_.empty()) fail(AF_ERR_RUNTIME, "it is empty");
    const HeaderRow& last = header_.back();
    form_.separator = separator_of_text(last.text);
    if (options_.header_lines < 0) {
      for (const HeaderRow& row : header_) refuse_if_data(row);
      if (header_.size() > 1 || last.text.find('\0') != std::string::npos)
        fail_at(last.line,
                "no row up to this one holds only numbers; if the table starts later, set "
                "CsvOptions::header_lines");
    }
    wanted_cells(last.text, form_.separator);
    fewest_.cells = cells_.size();
    choose_columns(&last);
    return std::move(form_);
  }

  /// Refuses a row that has the form of the file's last one and some numbers.
  void refuse_if_data(const HeaderRow& row) {
    const std::size_t width = wanted_cells(header_.back().text, form_.separator).size();
    const Cells wanted = wanted_cells(row.text, form_.separator);
    if (is_comment(row.text) || wanted.size() != width || std::ranges::none_of(wanted, resembles_number))
      return;
    check_columns(row.line, cells_.size());
    const auto text = std::ranges::find_if_not(wanted, is_number_or_missing);
    if (text != wanted.end())
      fail_at(row.line, "'{:.40}' is not a number; to leave out its column, set CsvOptions::columns", *text);
  }

  void measure_row() {
    split_cells(rows_.text(), form_.separator, cells_);
    ++form_.rows;
    if (const std::size_t filled = filled_width(cells_); filled > widest_.cells)
      widest_ = {filled, rows_.line()};
    if (cells_.size() < fewest_.cells) fewest_ = {cells_.size(), rows_.line()};
    if (fewest_.cells < widest_.cells) {
      const auto [earlier, later] = std::ranges::minmax({fewest_, widest_}, {}, &Width::line);
      fail_at(later.line, "it has {} cells, but line {} has {}; {}", later.cells, earlier.line, earlier.cells,
              may_be_one_column_
                  ? "if the commas are decimal commas, set CsvOptions::decimal"
                  : "fill the row, or if the earlier one is a header, set CsvOptions::header_lines");
    }
    may_be_one_column_ = may_be_one_column_ && may_be_one_number(rows_.text());
    if (may_be_one_column_ && cells_.size() == 2 && cells_[1].size() > 1 && cells_[1][0] == '0')
      has_leading_zero_ = true;
  }

  /// Whether `cells_` has a cell for each column, and no more that are filled.
  bool fits_table() const { return cells_.size() >= widest_.cells && filled_width(cells_) <= fewest_.cells; }

  /// Above the numbers may stand titles, then names, then units. The names are the first of the fullest rows.
  const HeaderRow* row_of_names() {
    const HeaderRow* names = nullptr;
    std::int64_t most_filled = 1;
    for (const HeaderRow& row : std::views::reverse(header_)) {
      const Cells wanted = wanted_cells(row.text, form_.separator);
      if (!fits_table() && is_comment(row.text)) continue;
      if (!fits_table() || (names != nullptr && std::ranges::any_of(wanted, resembles_number))) break;
      const auto filled = std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); });
      if (filled >= most_filled) names = &row;
      most_filled = std::max(filled, most_filled);
      // There a title may have the form of the table by chance.
      if (widest_.cells == 1 || form_.separator == ' ') break;
    }
    return names;
  }

  const HeaderRow* last_header_row() const {
    const auto found = std::find_if(header_.rbegin(), header_.rend(),
                                    [](const HeaderRow& row) { return !is_comment(row.text); });
    return found != header_.rend() ? &*found : nullptr;
  }

  /// A first row with a slip in it must not pass for a header.
  void check_header(bool has_names) {
    const HeaderRow* const last = last_header_row();
    if (last == nullptr) return;
    const Cells wanted = wanted_cells(last->text, form_.separator);
    const auto number = std::ranges::find_if(wanted, resembles_number);
    if (number != wanted.end() && (number == wanted.begin() || fits_table())) {
      const auto text = std::ranges::find_if_not(wanted, is_number_or_missing);
      fail_at(last->line,
              "it may be a header or a row in which '{:.40}' is not a number; correct it, or set "
              "CsvOptions::header_lines to {}",
              text != wanted.end() ? *text : last->text, form_.first_line - 1);
    }
    if (!has_names && form_.separator != ' ' && filled_width(cells_) > 1)
      fail_at(
          last->line,
          "it has {} cells, but the rows below have {}; if it is only a title, set CsvOptions::header_lines "
          "to {}",
          filled_width(cells_), widest_.cells, form_.first_line - 1);
  }

  void check_columns(std::int64_t line, std::size_t cells) const {
    for (const int column : options_.columns)
      if (std::cmp_greater_equal(column, cells))
        fail_at(line, "it has {} cells, and so no column {}; they are numbered from 0", cells, column);
  }

  /// Columns at the right that have neither numbers nor names are only a spreadsheet's padding.
  void choose_columns(const HeaderRow* names) {
    check_columns(std::max<std::int64_t>(fewest_.line, 1), fewest_.cells);
    wanted_cells(names != nullptr ? names->text : std::string_view(), form_.separator);
    form_.columns = options_.columns;
    if (form_.columns.empty()) {
      form_.columns.resize(std::max({widest_.cells, filled_width(cells_), std::size_t{1}}));
      std::iota(form_.columns.begin(), form_.columns.end(), 0);
    }
    if (names == nullptr) return;
    for (const int column : form_.columns)
      form_.names.push_back(std::cmp_less(column, cells_.size()) ? name_in_cell(cells_[column]) : "");
  }

  struct Width {
    std::size_t cells;
    std::int64_t line;
  };

  const af::CsvOptions& options_;
  CsvRows rows_;
  Cells cells_;
  std::vector<HeaderRow> header_;
  /// The row with most cells up to its last filled one, and that with fewest cells of any kind.
  Width widest_{0, 0}, fewest_{std::numeric_limits<std::size_t>::max(), 0};
  bool may_be_one_column_ = false, has_leading_zero_ = false;
  CsvForm form_;
};

}  // namespace

CsvForm find_csv_form(const File& file, const af::CsvOptions& options) {
  return FormFinder(file, options).find();
}

}  // namespace fuse::io
