#include "io/matrix_market.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

#include "io/size_limits.h"

namespace fuse::io {
namespace {

using Field = MarketMatrix::Field;
using Value = std::complex<double>;
using Words = std::vector<std::string_view>;

enum class Symmetry : std::uint8_t { General, Symmetric, Skew, Hermitian };

/// Each is in the order of its enumeration.
constexpr std::array kFields{"real", "integer", "complex", "pattern"};
constexpr std::array kSymmetries{"general", "symmetric", "skew-symmetric", "hermitian"};
constexpr std::array kFormats{"array", "coordinate"};

/// Whether `word` is one of `names`. If so, `choice` becomes its number.
template <typename Choice>
bool choose(std::string_view word, const auto& names, Choice& choice) {
  const auto found =
      std::ranges::find_if(names, [&](const char* name) { return equals_in_any_case(word, name); });
  if (found != names.end()) choice = static_cast<Choice>(found - names.begin());
  return found != names.end();
}

void split(std::string_view line, Words& words) {
  words.clear();
  for (std::size_t end = 0, start = 0;
       (start = line.find_first_not_of(" \t", end)) != std::string_view::npos;) {
    end = line.find_first_of(" \t", start);
    words.push_back(line.substr(start, end - start));
  }
}

/// The element across the diagonal from one that holds `value`.
Value mirrored(Symmetry symmetry, Value value) {
  if (symmetry == Symmetry::Skew) return -value;
  return symmetry == Symmetry::Hermitian ? std::conj(value) : value;
}

/// The first row of `column` that a file holds.
std::int64_t first_row(Symmetry symmetry, std::int64_t column) {
  if (symmetry == Symmetry::General) return 0;
  return symmetry == Symmetry::Skew ? column + 1 : column;
}

class Parser {
 public:
  explicit Parser(const File& file) : lines_(file) {}

  MarketMatrix parse() && {
    read_banner();
    const std::int64_t entries = read_sizes(), size_line = lines_.number();
    for (std::int64_t entry = 0; entry < entries; ++entry) {
      if (!next_data())
        refuse("the file ends after {} of the {} entries that line {} announces", entry, entries, size_line);
      read_entry();
    }
    if (next_data()) refuse("this is more than the {} entries that line {} announces", entries, size_line);
    if (!matrix_.is_sparse && symmetry_ != Symmetry::General) fill_upper_half();
    return std::move(matrix_);
  }

 private:
  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail_at(std::max<std::int64_t>(lines_.number(), 1), cause, std::forward<Args>(args)...);
  }

  /// Splits the next line that is not blank.
  bool next_line() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      split(*line, words_);
      if (!words_.empty()) return true;
    }
    return false;
  }

  /// Also leaves out comments.
  bool next_data() {
    while (next_line()) {
      words_.erase(std::ranges::find_if(words_, [](auto word) { return word.starts_with('%'); }),
                   words_.end());
      if (!words_.empty()) return true;
    }
    return false;
  }

  void read_banner() {
    if (!next_line() || !equals_in_any_case(words_[0], "%%matrixmarket"))
      refuse("it does not start with %%MatrixMarket; if it is a tar or zip archive, unpack it");
    if (words_.size() != 5 || !equals_in_any_case(words_[1], "matrix"))
      refuse("expected '%%MatrixMarket matrix' and then a format, a field and a symmetry");
    const auto read = [&](std::string_view word, const auto& names, auto& choice) {
      if (!choose(word, names, choice)) refuse("'{:.40}' is none of {}", word, fmt::join(names, ", "));
    };
    read(words_[2], kFormats, matrix_.is_sparse);
    read(words_[3], kFields, matrix_.field);
    read(words_[4], kSymmetries, symmetry_);
    if (matrix_.field == Field::Pattern && !matrix_.is_sparse)
      refuse("a pattern must be in coordinate format");
  }

  /// Returns the number of entries that follow.
  std::int64_t read_sizes() {
    constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
    if (!next_data()) refuse("the file ends before the matrix's size");
    expect_words(matrix_.is_sparse ? 3 : 2);
    const std::int64_t rows = matrix_.rows = whole(0, "the number of rows", 0, kMost);
    const std::int64_t columns = matrix_.columns = whole(1, "the number of columns", 0, kMost);
    if (symmetry_ != Symmetry::General && rows != columns)
      refuse("a {} matrix must be square, but this is {} x {}", symmetry_name(), rows, columns);
    if (matrix_.is_sparse) {
      const std::int64_t entries = whole(2, "the number of entries", 0, kMost);
      // Each row has an offset, and an entry can fill two rows of a symmetric matrix.
      check_blank_count(rows - (symmetry_ == Symmetry::General ? entries : 2 * entries), "empty rows");
      return entries;
    }
    row_ = first_row(symmetry_, 0);
    return symmetry_ == Symmetry::General ? rows * columns : (rows - row_) * (rows - row_ + 1) / 2;
  }

  void read_entry() {
    const std::size_t first = matrix_.is_sparse ? 2 : 0;
    const std::size_t parts = std::array{1, 1, 2, 0}[static_cast<int>(matrix_.field)];
    // Some programs give a pattern values, which count for nothing.
    const bool has_idle_value = parts == 0 && words_.size() == first + 1;
    if (has_idle_value) real(first);
    expect_words(has_idle_value ? first + 1 : first + parts);
    if (matrix_.is_sparse) {
      row_ = whole(0, "the row", 1, matrix_.rows) - 1;
      column_ = whole(1, "the column", 1, matrix_.columns) - 1;
    }
    const Value value{parts > 0 ? real(first) : 1, parts > 1 ? real(first + 1) : 0};
    if (row_ == column_ && symmetry_ >= Symmetry::Skew && std::abs(value - mirrored(symmetry_, value)) > 0)
      refuse("the diagonal of a {} matrix must be {}", symmetry_name(),
             symmetry_ == Symmetry::Skew ? "0" : "real");
    matrix_.values.push_back(value);
    if (matrix_.is_sparse) return place(value);
    if (++row_ == matrix_.rows) row_ = first_row(symmetry_, ++column_);
  }

  void place(Value value) {
    matrix_.row_indices.push_back(static_cast<std::int32_t>(row_));
    matrix_.column_indices.push_back(static_cast<std::int32_t>(column_));
    if (symmetry_ == Symmetry::General || row_ == column_) return;
    // A file with both halves would otherwise read as twice the matrix.
    if (is_lower_.value_or(row_ > column_) != (row_ > column_))
      refuse("a {} file lists one triangle, but this entry is in the other; call the file general",
             symmetry_name());
    is_lower_ = row_ > column_;
    matrix_.row_indices.push_back(static_cast<std::int32_t>(column_));
    matrix_.column_indices.push_back(static_cast<std::int32_t>(row_));
    matrix_.values.push_back(mirrored(symmetry_, value));
  }

  void fill_upper_half() {
    const std::int64_t side = matrix_.rows;
    const std::vector<Value> lower = std::exchange(matrix_.values, std::vector<Value>(side * side));
    auto value = lower.begin();
    for (std::int64_t column = 0; column < side; ++column)
      for (std::int64_t row = first_row(symmetry_, column); row < side; ++row, ++value) {
        matrix_.values[row * side + column] = mirrored(symmetry_, *value);
        matrix_.values[column * side + row] = *value;
      }
  }

  void expect_words(std::size_t count) const {
    if (words_.size() != count)
      refuse("expected {} numbers with spaces between, but found {}", count, words_.size());
  }

  std::int64_t whole(std::size_t word, const char* name, std::int64_t least, std::int64_t most) const {
    std::int64_t number = 0;
    if (!read_number(words_[word], number) || number < least || number > most)
      refuse("{} is '{:.40}', but must be a whole number from {} to {}", name, words_[word], least, most);
    return number;
  }

  double real(std::size_t word) const {
    double number = 0;
    if (!read_number(words_[word], number))
      refuse("'{:.40}' is not a number like -1.5e3 in the range of f64", words_[word]);
    return number;
  }

  const char* symmetry_name() const { return kSymmetries[static_cast<int>(symmetry_)]; }

  LineReader lines_;
  Words words_;
  std::int64_t row_ = 0, column_ = 0;
  Symmetry symmetry_ = Symmetry::General;
  std::optional<bool> is_lower_;
  MarketMatrix matrix_;
};

/// Column and row, which is the order of the entries.
using Place = std::pair<std::int64_t, std::int64_t>;

Place place_of(const MarketMatrix& matrix, std::int64_t entry) {
  if (matrix.is_sparse) return {matrix.column_indices[entry], matrix.row_indices[entry]};
  return {entry / matrix.rows, entry % matrix.rows};
}

Value value_at(const MarketMatrix& matrix, const Place& place) {
  const auto entries = std::views::iota(std::int64_t{0}, std::ssize(matrix.values));
  const auto found = std::ranges::partition_point(
      entries, [&](std::int64_t entry) { return place_of(matrix, entry) < place; });
  return found != entries.end() && place_of(matrix, *found) == place ? matrix.values[*found] : 0;
}

void check_entry(const MarketMatrix& matrix, Symmetry symmetry, const Place& place, Value value) {
  // From here on, f64 may have rounded a whole number.
  constexpr double kExact = 0x1p53;
  const auto [column, row] = place;
  if (matrix.field != Field::Complex && value.imag() != 0)
    fail(AF_ERR_ARG, "element ({}, {}) is not real", row, column);
  if (matrix.field == Field::Integer && (value != std::trunc(value.real()) || std::abs(value) >= kExact))
    fail(AF_ERR_ARG, "element ({}, {}) is {}, but an integer file takes whole numbers below 2^53", row,
         column, value.real());
  if (symmetry != Symmetry::General && value_at(matrix, {row, column}) != mirrored(symmetry, value))
    fail(AF_ERR_ARG, "the matrix is not {0}: see the elements ({1}, {2}) and ({2}, {1})",
         kSymmetries[static_cast<int>(symmetry)], row, column);
}

Symmetry apply_qualifiers(MarketMatrix& matrix, std::string_view qualifiers) {
  Symmetry symmetry = Symmetry::General;
  Words words;
  split(qualifiers, words);
  for (const std::string_view word : words)
    if (!choose(word, kFields, matrix.field) && !choose(word, kSymmetries, symmetry))
      fail(AF_ERR_ARG, "the qualifier '{}' is none of {}, {}", word, fmt::join(kFields, ", "),
           fmt::join(kSymmetries, ", "));
  if (symmetry != Symmetry::General && matrix.rows != matrix.columns)
    fail(AF_ERR_ARG, "a {} x {} matrix has no symmetry", matrix.rows, matrix.columns);
  if (symmetry == Symmetry::Hermitian) matrix.field = Field::Complex;
  if (matrix.field == Field::Pattern && !matrix.is_sparse)
    fail(AF_ERR_ARG, "only a sparse matrix has a pattern");
  if (matrix.field == Field::Pattern) std::ranges::fill(matrix.values, 1);
  return symmetry;
}

}  // namespace

MarketMatrix read_matrix_market(const File& file) { return Parser(file).parse(); }

void write_matrix_market(TextWriter& writer, MarketMatrix matrix, std::string_view qualifiers,
                         bool is_single) {
  const Symmetry symmetry = apply_qualifiers(matrix, qualifiers);
  std::int64_t listed = 0;
  for (std::int64_t entry = 0; entry < std::ssize(matrix.values); ++entry) {
    const auto [column, row] = place_of(matrix, entry);
    check_entry(matrix, symmetry, {column, row}, matrix.values[entry]);
    if (row >= first_row(symmetry, column)) ++listed;
  }
  writer.write(fmt::format("%%MatrixMarket matrix {} {} {}\n{} {}{}\n", kFormats[matrix.is_sparse ? 1 : 0],
                           kFields[static_cast<int>(matrix.field)], kSymmetries[static_cast<int>(symmetry)],
                           matrix.rows, matrix.columns, matrix.is_sparse ? fmt::format(" {}", listed) : ""));
  std::string line;
  const auto put = [&](auto number) { fmt::format_to(std::back_inserter(line), "{} ", number); };
  const auto put_real = [&](double x) { is_single ? put(static_cast<float>(x)) : put(x); };
  for (std::int64_t entry = 0; entry < std::ssize(matrix.values); ++entry) {
    const Value value = matrix.values[entry];
    const auto [column, row] = place_of(matrix, entry);
    if (row < first_row(symmetry, column)) continue;
    line.clear();
    if (matrix.is_sparse) put(row + 1);
    if (matrix.is_sparse) put(column + 1);
    if (matrix.field == Field::Integer) put(static_cast<std::int64_t>(value.real()));
    if (matrix.field == Field::Real || matrix.field == Field::Complex) put_real(value.real());
    if (matrix.field == Field::Complex) put_real(value.imag());
    line.back() = '\n';
    writer.write(line);
  }
}

}  // namespace fuse::io
