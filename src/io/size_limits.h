// A header of a few bytes can claim any size. These refuse such a file before it costs anything.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/support.h"
#include "graph/shape.h"

namespace fuse::io {

/// Past four channels, each further four count as a pixel of their own.
inline void check_pixel_count(std::int64_t height, std::int64_t width, int channels = 1) {
  // 16384 x 16384.
  const std::int64_t most = number_setting<std::int64_t>("AF_MAX_IMAGE_PIXELS", 1).value_or(1 << 28);
  // Whatever the setting, a count of bytes must not overflow.
  if (height > std::min(most, Shape::kMaxElements / 4) / width / ((channels + 3) / 4))
    fail(AF_ERR_SIZE,
         "it is {} pixels high and {} wide{}, and the limit is {} pixels in all; AF_MAX_IMAGE_PIXELS raises "
         "it",
         height, width, channels > 4 ? fmt::format(" with {} channels", channels) : "", most);
}

/// For what takes memory though the file holds nothing for it.
/// \param what Such as "empty rows".
inline void check_blank_count(std::int64_t count, const char* what) {
  const std::int64_t most = number_setting<std::int64_t>("AF_MAX_BLANK_ELEMENTS", 0).value_or(1 << 25);
  if (count > most)
    fail(AF_ERR_SIZE, "it claims at least {} {}, and the limit is {}; AF_MAX_BLANK_ELEMENTS raises it", count,
         what, most);
}

/// For elements that are compressed, or that a file need not hold at all.
inline void check_expansion(std::int64_t elements, int element_bytes, std::uint64_t file_bytes) {
  // The most that deflate can reach.
  constexpr std::int64_t kBestRatio = 1032;
  check_blank_count(elements - static_cast<std::int64_t>(file_bytes) * kBestRatio / element_bytes,
                    "elements more than a file of its size can hold");
}

}  // namespace fuse::io
