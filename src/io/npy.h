// NumPy's .npy files, versions 1 to 3.
#pragma once

#include "io/archive.h"

namespace fuse::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Reads the header of a file of `size` bytes, going only forwards, and checks that the data fits.
/// \throws af::exception `AF_ERR_ARG` or `AF_ERR_TYPE`, with the cause alone.
Entry read_npy_header(const ReadBytes& read, std::uint64_t size);
/// All that comes before the elements.
std::string npy_header(const Outgoing& array, bool row_major);

/// Its one array has the empty key.
std::unique_ptr<Archive> open_npy(const File& file);
void write_npy(const File& file, const Outgoing& array, bool row_major);

}  // namespace fuse::io
