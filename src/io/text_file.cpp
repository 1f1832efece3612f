#include "io/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <clocale>
#include <cmath>

#include "io/module.h"
#include "io/size_limits.h"

namespace fuse::io {
namespace {

constexpr Module kCompression{"compression", "zlib1g-dev and libbz2-dev"};
constexpr std::size_t kTextBlockBytes = 1 << 18;

std::unique_ptr<Coder> coder_for(Packing packing, bool compresses) {
  return calls_in<Coders>(kCompression).make(packing, compresses);
}

std::string from_utf16(std::string& wide) {
  std::string text(wide.size() / 2 * 3, '\0');
  char *from = wide.data(), *to = text.data();
  std::size_t unread = wide.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(AF_ERR_RUNTIME, "it is UTF-16, which this system cannot convert; save it as UTF-8");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) fail(AF_ERR_RUNTIME, "its UTF-16 is cut short or damaged at byte {}", wide.size() - unread);
  text.resize(text.size() - room);
  return text;
}

template <typename Real>
bool read_fortran_or_tiny(std::string_view word, Real& number) {
  std::string text(word);
  std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size()) return false;
  if (error != std::errc::result_out_of_range) return error == std::errc();
  // That error does not say at which end of the range.
  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const double wide = strtod_l(text.c_str(), nullptr, kPlainLocale);
  if (std::abs(wide) >= 1) return false;
  number = static_cast<Real>(wide);
  return true;
}

}  // namespace

LineReader::LineReader(const File& file) : file_(file) {
  const std::string start = file.read_at(0, 10);
  if (start.starts_with("\x1F\x8B")) packing_ = Packing::Gzip;
  // A header of a table could start with those three letters, so the signature of a block must follow.
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) packing_ = Packing::Bzip2;
  read_more();
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) {
    while (read_more()) continue;
    buffer_ = from_utf16(buffer_);
  }
  if (buffer_.starts_with("\xEF\xBB\xBF")) start_ = 3;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = 0;
  // A CR is told from a CRLF only once the byte after it is there.
  do {
    const auto line = buffer_.begin() + start_;
    length = std::find_if(line + length, buffer_.end(), [](char c) { return c == '\n' || c == '\r'; }) - line;
  } while (start_ + length + 1 >= buffer_.size() && read_more());
  if (start_ == buffer_.size()) return std::nullopt;
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  start_ += std::min(length + (rest.substr(length).starts_with("\r\n") ? 2 : 1), rest.size());
  ++number_;
  return rest.substr(0, length);
}

bool LineReader::read_more() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + kTextBlockBytes);
  const std::size_t count = packing_ ? expand(*packing_, std::span(buffer_).subspan(kept))
                                     : file_.read_into(offset_, kTextBlockBytes, &buffer_[kept]);
  if (!packing_) offset_ += count;
  buffer_.resize(kept + count);
  return count > 0;
}

std::size_t LineReader::expand(Packing packing, std::span<char> to) {
  std::span<char> room = to;
  while (!room.empty()) {
    if (unused_.empty()) {
      unused_ = packed_ = file_.read_at(offset_, kTextBlockBytes);
      offset_ += packed_.size();
    }
    const bool is_at_end = unused_.empty();
    if (!coder_ && is_at_end) break;
    if (!coder_) coder_ = coder_for(packing, false);
    if (coder_->step(unused_, room, false))
      coder_.reset();
    else if (is_at_end && !room.empty())
      fail(AF_ERR_RUNTIME, "the compressed data is truncated");
  }
  expanded_ += std::ssize(to) - std::ssize(room);
  check_expansion(expanded_, 1, file_.size());
  return to.size() - room.size();
}

TextWriter::TextWriter(const File& file, std::string_view path) : file_(file) {
  if (has_extension(path, ".gz")) coder_ = coder_for(Packing::Gzip, true);
  if (has_extension(path, ".bz2")) coder_ = coder_for(Packing::Bzip2, true);
}

void TextWriter::write(std::string_view text) {
  unwritten_ += text;
  if (unwritten_.size() >= kTextBlockBytes) flush(false);
}

void TextWriter::flush(bool is_last) {
  const auto put = [&](std::string_view bytes) {
    file_.write_at(std::exchange(offset_, offset_ + bytes.size()), bytes);
  };
  if (coder_) {
    std::string packed(kTextBlockBytes, '\0');
    std::string_view rest = unwritten_;
    for (bool is_done = false; !is_done;) {
      std::span<char> room = packed;
      is_done = coder_->step(rest, room, is_last) || (!is_last && rest.empty());
      put({packed.data(), room.data()});
    }
  } else {
    put(unwritten_);
  }
  unwritten_.clear();
}

bool equals_in_any_case(std::string_view word, std::string_view lower_case) {
  return std::ranges::equal(word, lower_case, {},
                            [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
}

bool read_unusual_number(std::string_view word, float& number) { return read_fortran_or_tiny(word, number); }
bool read_unusual_number(std::string_view word, double& number) { return read_fortran_or_tiny(word, number); }

}  // namespace fuse::io
