// Netpbm's PBM, PGM and PPM, as text or binary, and PFM for floats. libnetpbm reports errors through
// process-wide state.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "io/codec.h"

namespace fuse::io {
namespace {

constexpr std::string_view kSpace = " \t\n\v\f\r";

[[noreturn]] void fail_truncated() { fail(AF_ERR_RUNTIME, "the PNM data is truncated"); }

void skip_comment(std::string_view& rest) {
  if (rest.starts_with('#')) rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
}

/// \param digits The most that it may take, as the pixels of a plain PBM need no space between them.
template <typename Number = std::uint32_t>
Number take_number(std::string_view& rest, std::size_t digits = std::string_view::npos) {
  for (skip_comment(rest); !rest.empty() && kSpace.find(rest[0]) != std::string_view::npos;
       skip_comment(rest))
    rest.remove_prefix(1);
  if (rest.empty()) fail_truncated();
  Number number = 0;
  const std::string_view field = rest.substr(0, digits);
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc())
    fail(AF_ERR_RUNTIME, "the PNM data is not valid: it has something else in place of a number");
  rest.remove_prefix(end - rest.data());
  return number;
}

/// Fills `bitmap` with what `sample(y, i)` gives for each place i of each row, stretched from 0..`white`.
template <typename Sample>
void fill(const Bitmap& bitmap, std::uint32_t white, Sample sample) {
  const std::uint32_t full = bitmap.type == u8 ? 255 : 65535;
  for (std::int64_t y = 0; y < bitmap.height; ++y)
    for (std::int64_t i = 0; i < bitmap.width * bitmap.channels; ++i) {
      const std::uint32_t value = sample(y, i);
      if (value > white)
        fail(AF_ERR_RUNTIME, "the PNM data is not valid: a sample is above the maximum of {}", white);
      const auto stretched = static_cast<std::uint16_t>((value * full + white / 2) / white);
      if (bitmap.type == u8)
        bitmap.row(y)[i] = static_cast<unsigned char>(stretched);
      else
        std::memcpy(bitmap.row(y) + 2 * i, &stretched, 2);
    }
}

/// The `size` bytes after the header, of which `rest` still has the end.
std::string_view binary_samples(std::string_view rest, std::int64_t size) {
  // One space ends the header, but a program on Windows may have written it as two.
  const int space = rest.starts_with("\r\n") && std::ssize(rest) == size + 2 ? 2 : 1;
  if (std::ssize(rest) < space + size) fail_truncated();
  return rest.substr(space, size);
}

Bitmap decode_pnm(std::string_view rest) {
  const int kind = rest[1] - '0';
  const bool is_plain = kind <= 3, is_bits = kind % 3 == 1;
  rest.remove_prefix(2);
  const std::int64_t width = take_number(rest), height = take_number(rest);
  const std::uint32_t white = is_bits ? 1 : take_number(rest);
  skip_comment(rest);
  if (rest.empty()) fail_truncated();
  if (white == 0 || white > 65535)
    fail(AF_ERR_RUNTIME, "the PNM data is not valid: its maximum is {}, and must be 1 to 65535", white);
  Bitmap bitmap(height, width, kind % 3 == 0 ? 3 : 1, white > 255 ? u16 : u8);
  // In a PBM, 1 is black.
  if (is_plain) {
    fill(bitmap, white,
         [&](std::int64_t, std::int64_t) { return is_bits ? take_number(rest, 1) ^ 1 : take_number(rest); });
    return bitmap;
  }
  const std::int64_t stride = is_bits ? (width + 7) / 8 : bitmap.row_bytes();
  rest = binary_samples(rest, height * stride);
  fill(bitmap, white, [&](std::int64_t y, std::int64_t i) -> std::uint32_t {
    const auto* const row = reinterpret_cast<const unsigned char*>(rest.data()) + y * stride;
    if (is_bits) return ~row[i / 8] >> (7 - i % 8) & 1;
    return bitmap.type == u8 ? row[i] : row[2 * i] << 8 | row[2 * i + 1];
  });
  return bitmap;
}

std::string encode_pnm(const Bitmap& bitmap) {
  std::string bytes = fmt::format("P{}\n{} {}\n{}\n", bitmap.is_colour() ? 6 : 5, bitmap.width, bitmap.height,
                                  bitmap.type == u8 ? 255 : 65535);
  const std::size_t header = bytes.size();
  bytes.append(reinterpret_cast<const char*>(bitmap.row(0)), bitmap.height * bitmap.row_bytes());
  if (bitmap.type == u16)
    for (std::size_t at = header; at < bytes.size(); at += 2) std::swap(bytes[at], bytes[at + 1]);
  return bytes;
}

/// The bottom row comes first. A negative scale means little-endian, and its size changes no value.
Bitmap decode_pfm(std::string_view rest) {
  const int channels = rest[1] == 'F' ? 3 : 1;
  rest.remove_prefix(2);
  const std::int64_t width = take_number(rest), height = take_number(rest);
  const bool is_swapped = take_number<double>(rest) > 0;
  Bitmap bitmap(height, width, channels, f32);
  rest = binary_samples(rest, height * bitmap.row_bytes());
  for (std::int64_t y = 0; y < height; ++y)
    std::memcpy(bitmap.row(y), &rest[(height - 1 - y) * bitmap.row_bytes()], bitmap.row_bytes());
  for (unsigned char* sample = bitmap.row(0); is_swapped && sample < bitmap.row(height);
       sample += sizeof(float))
    std::reverse(sample, sample + sizeof(float));
  return bitmap;
}

std::string encode_pfm(const Bitmap& bitmap) {
  std::string bytes =
      fmt::format("P{}\n{} {}\n-1.0\n", bitmap.is_colour() ? 'F' : 'f', bitmap.width, bitmap.height);
  for (std::int64_t y = bitmap.height - 1; y >= 0; --y)
    bytes.append(bitmap.data() + y * bitmap.row_bytes(), bitmap.row_bytes());
  return bytes;
}

}  // namespace

const Codec kPnmCodec{open_whole<decode_pnm>, write_whole<encode_pnm>};
const Codec kPfmCodec{open_whole<decode_pfm>, write_whole<encode_pfm>};

}  // namespace fuse::io
