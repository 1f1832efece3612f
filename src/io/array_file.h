// ArrayFire's file of named arrays. docs/files.md gives the layout.
//
// An error is `AF_ERR_ARG` for a damaged file, and gives only the cause.
#pragma once

#include "io/archive.h"

namespace fuse::io {

/// Others may append to the file meanwhile.
std::unique_ptr<Archive> open_records(const File& file);
/// Fills an empty file.
void write_records(const File& file, std::span<const Outgoing> arrays);
/// Adds to the file in place, within `change_in_place`. Returns the record's index.
int append_record(const File& file, const Outgoing& array);

}  // namespace fuse::io
