// Moves arrays between files and devices a piece at a time.
#pragma once

#include "array/handle.h"
#include "io/layout.h"

namespace fuse::api {

/// Memory for one piece, which is taken only if it is needed.
class Staging {
 public:
  char* at_least(std::int64_t bytes) {
    if (bytes > bytes_) {
      memory_ = std::make_unique_for_overwrite<char[]>(bytes);
      bytes_ = bytes;
    }
    return memory_.get();
  }

 private:
  std::unique_ptr<char[]> memory_;
  std::int64_t bytes_ = 0;
};

/// Fills the memory with a box of an array, in the order of its file.
using ReadBox = std::function<void(const io::Box& box, char* to)>;

/// A dense array on the active device, with the elements of `entry` that `part` selects.
NodePtr read_in_pieces(const io::Entry& entry, const io::Box& part, const ReadBox& read);

/// Evaluates `node`, and gives it as what a format saves. `staging` outlives the result, and all arrays of
/// one file may share it.
io::Outgoing outgoing(std::string key, const NodePtr& node, Staging& staging);

/// Dense elements on the active device, which are yet to be written. `shape` has elements.
NodePtr array_to_fill(af_dtype type, const Shape& shape);
/// Writes a box of such an array, from bytes in the order of a file.
void fill_box(const NodePtr& whole, const io::Box& box, bool row_major, const char* bytes);

}  // namespace fuse::api
