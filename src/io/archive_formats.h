// Files of named arrays, whatever their format. An error gives only the cause.
#pragma once

#include "io/archive.h"

namespace fuse::io {

/// The format is recognised by the content. `file`, which was opened by `path`, outlives the result.
std::unique_ptr<Archive> open_archive(const File& file, const char* path);

/// Replaces the file. Its extension chooses the format.
void save_archive(const char* path, std::span<const Outgoing> arrays, bool compresses);
/// Adds to the file, in the format that it has, and returns the array's index. Any number of threads and
/// processes may append at once.
int append_to_archive(const char* path, const Outgoing& array);

}  // namespace fuse::io
