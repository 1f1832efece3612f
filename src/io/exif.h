#pragma once

#include <cstdint>
#include <string_view>

namespace fuse::io {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// The orientation in a block of Exif data, from 1 to 8. It is 1 if the block is damaged or has none, as
/// the pixels are still good.
inline int exif_orientation(std::string_view exif) {
  constexpr std::uint64_t kOrientationTag = 0x112, kEntryBytes = 12, kValueOffset = 8;
  if (exif.starts_with(kExifPrefix)) exif.remove_prefix(kExifPrefix.size());
  const bool is_big_endian = exif.starts_with("MM");
  if (!is_big_endian && !exif.starts_with("II")) return 1;
  const auto number = [&](std::uint64_t at, std::uint64_t bytes) {
    std::uint64_t value = 0;
    for (std::uint64_t i = 0; i < bytes && at + bytes <= exif.size(); ++i)
      value = value << 8 | static_cast<unsigned char>(exif[at + (is_big_endian ? i : bytes - 1 - i)]);
    return value;
  };
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t left = number(directory, 2), entry = directory + 2; left > 0;
       --left, entry += kEntryBytes)
    if (number(entry, 2) == kOrientationTag) {
      const std::uint64_t value = number(entry + kValueOffset, 2);
      return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
    }
  return 1;
}

}  // namespace fuse::io
