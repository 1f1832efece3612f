#include "io/csv_cells.h"

#include <algorithm>
#include <array>

namespace fuse::io {
namespace {

/// Old programs for DOS end a file with the last of these.
constexpr std::string_view kSeparatorsAndBlanks = " \t,;|\x1A";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The place of the quote that ends the cell which the quote at `opening` starts, or `npos`.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\""))
    quote = text.find('"', quote + 2);
  return quote;
}

/// A quote within a cell, as in 5", opens nothing.
bool ends_within_quotes(std::string_view row) {
  for (std::size_t at = 0; (at = row.find('"', at)) != std::string_view::npos; ++at) {
    if (at > 0 && kSeparatorsAndBlanks.find(row[at - 1]) == std::string_view::npos) continue;
    at = closing_quote(row, at);
    if (at == std::string_view::npos) return true;
  }
  return false;
}

/// Such as "Mar-1" or "SEPT2".
bool resembles_date(std::string_view name) {
  constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
  const std::string_view word(name.begin(), std::ranges::find_if_not(name, is_letter));
  return word.size() >= 3 && std::ranges::any_of(name, is_digit) &&
         std::ranges::any_of(kMonths, [&](std::string_view month) {
           return equals_in_any_case(word, month.substr(0, word.size()));
         });
}

/// Whether a spreadsheet, or our own reader, would take the name for anything but text.
bool needs_apostrophe(std::string_view name) {
  double number = 0;
  return is_missing(name) || std::string_view("=+-@#' \t\r\n").find(name[0]) != std::string_view::npos ||
         resembles_number(name) || read_number(name, number) || resembles_date(name) ||
         equals_in_any_case(name, "true") || equals_in_any_case(name, "false");
}

}  // namespace

bool CsvRows::next() {
  while (const std::optional<std::string_view> line = lines_.next()) {
    text_ = *line;
    line_ = lines_.number();
    if (text_.find_first_not_of(kSeparatorsAndBlanks) == std::string_view::npos) continue;
    if (!is_comment(text_) && ends_within_quotes(text_)) join_lines();
    return true;
  }
  return false;
}

void CsvRows::join_lines() {
  constexpr int kMostLines = 100;
  for (joined_ = text_; ends_within_quotes(joined_);) {
    const std::optional<std::string_view> more = lines_.next();
    if (!more || lines_.number() - line_ >= kMostLines)
      fail_at(line_, "a quote is not closed within {} lines", kMostLines);
    joined_.append("\n").append(*more);
  }
  text_ = joined_;
}

void split_cells(std::string_view row, char separator, Cells& cells) {
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  const char other_separator = separator == ' ' ? '\t' : separator;
  cells.clear();
  for (std::size_t at = 0; at <= row.size(); ++at) {
    while (at < row.size() && is_blank(row[at])) ++at;
    if (at == row.size() && separator == ' ') return;
    const std::size_t start = at;
    const bool is_quoted = at < row.size() && row[at] == '"';
    if (is_quoted) at = std::min(closing_quote(row, at), row.size());
    while (at < row.size() && row[at] != separator && row[at] != other_separator) ++at;
    std::string_view cell = row.substr(start, at - start);
    while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
    if (is_quoted && cell.size() > 1 && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
      while (cell.starts_with(' ')) cell.remove_prefix(1);
      while (cell.ends_with(' ')) cell.remove_suffix(1);
    }
    cells.push_back(cell);
  }
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

bool is_comment(std::string_view row) {
  row.remove_prefix(std::min(row.find_first_not_of(' '), row.size()));
  if (!row.starts_with('#')) return false;
  const std::string_view word = row.substr(0, row.find_first_of(kSeparatorsAndBlanks));
  return word.size() < 4 || !(is_missing(word) || word.ends_with('!') || word.ends_with('?'));
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 5> kWords{"", "na", "n/a", "#n/a", "null"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return equals_in_any_case(cell, word); });
}

bool resembles_number(std::string_view cell) {
  const auto first = std::ranges::find_if(cell, [](char c) { return is_digit(c) || is_letter(c); });
  if (first == cell.end() || !is_digit(*first) || cell.starts_with('\'')) return false;
  // A unit such as "(1/s)" is text.
  return cell.find_first_not_of("+-.,") == static_cast<std::size_t>(first - cell.begin()) ||
         std::ranges::none_of(cell, is_letter);
}

std::string cell_for_name(std::string_view name) {
  std::string cell = needs_apostrophe(name) ? "'" : "";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(" \t,;|\x1A\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string name_in_cell(std::string_view cell) {
  std::string name;
  for (; !cell.empty(); cell.remove_prefix(cell.starts_with("\"\"") ? 2 : 1)) name += cell.front();
  return name.starts_with('\'') && needs_apostrophe(name.substr(1)) ? name.substr(1) : name;
}

}  // namespace fuse::io
