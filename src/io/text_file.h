// Text files, a block at a time. An error gives only the cause.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "backend/support.h"
#include "io/compression.h"
#include "io/file.h"

namespace fuse::io {

template <typename... Args>
[[noreturn]] void fail_at(std::int64_t line, fmt::format_string<Args...> cause, Args&&... args) {
  fail(AF_ERR_RUNTIME, "line {}: {}", line, fmt::format(cause, std::forward<Args>(args)...));
}

/// The lines of a file, which may be compressed with gzip or bzip2. They end in LF, CRLF or CR. A byte order
/// mark is left out, and one of UTF-16 has the text converted to UTF-8.
class LineReader {
 public:
  explicit LineReader(const File& file);

  /// Nothing after the last. It lasts until the next call.
  std::optional<std::string_view> next();
  /// Of the latest line, from 1.
  std::int64_t number() const { return number_; }

 private:
  /// Adds to the buffer, and returns whether there was more.
  bool read_more();
  /// Fills all of `to`, unless the file ends before. Returns the number of bytes.
  std::size_t expand(Packing packing, std::span<char> to);

  const File& file_;
  std::uint64_t offset_ = 0;
  std::optional<Packing> packing_;
  std::unique_ptr<Coder> coder_;  ///< Null between the streams of a compressed file.
  std::string packed_;
  std::string_view unused_;  ///< Of `packed_`.
  std::int64_t expanded_ = 0;

  std::string buffer_;
  std::size_t start_ = 0;  ///< Of the next line, in `buffer_`.
  std::int64_t number_ = 0;
};

/// Fills an empty file, which is whole only after `finish`.
class TextWriter {
 public:
  /// \param path If it ends in .gz or .bz2, the text is compressed.
  TextWriter(const File& file, std::string_view path);

  void write(std::string_view text);
  void finish() { flush(true); }

 private:
  void flush(bool is_last);

  const File& file_;
  std::uint64_t offset_ = 0;
  std::unique_ptr<Coder> coder_;
  std::string unwritten_;
};

bool equals_in_any_case(std::string_view word, std::string_view lower_case);

/// The rare forms of `read_number`: Fortran's 1.5D+02, and a value so small that it rounds to 0.
bool read_unusual_number(std::string_view word, float& number);
bool read_unusual_number(std::string_view word, double& number);

/// Whether all of `word` is a number that is not too large for the type. The locale plays no part.
template <typename Number>
bool read_number(std::string_view word, Number& number) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size()) return true;
  if constexpr (std::is_floating_point_v<Number>)
    return error != std::errc::invalid_argument && read_unusual_number(word, number);
  return false;
}

}  // namespace fuse::io
