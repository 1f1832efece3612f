// Image files, whatever their format. An error gives only the cause, to which the caller adds the function
// and the file's name.
#pragma once

#include <af/defines.h>

#include "io/codec.h"

namespace fuse::io {

struct ImageFormat;

/// The format that the extension of `path` stands for, in either letter case.
const ImageFormat& image_format_of(const char* path);
const ImageFormat& image_format_of(af_image_format id);
/// False for the formats that hold floats alone.
bool holds_bytes(const ImageFormat& format);

/// As `Codec::open`. The format is recognised by the first bytes.
std::unique_ptr<ImageReader> open_image(const File& file, bool prefers_luma = false);
/// Fills an empty file with height x width x channels x pages, or refuses what the format does not hold.
void write_image(const File& file, const ImageFormat& format, const Outgoing& image);
/// Replaces the file. Its extension chooses the format.
void save_bitmap(const char* path, const Bitmap& bitmap);

}  // namespace fuse::io
