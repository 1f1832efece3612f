// How an array lies in a file, and how it moves in pieces, so that no second copy of the whole is needed.
//
// Shapes and boxes are always in the array's own axes. A piece's bytes have no gaps, and are in the order of
// the file.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "graph/dtype.h"
#include "graph/shape.h"
#include "io/file.h"

namespace fuse::io {

/// What a file says of one of its arrays.
struct Entry {
  std::string key;
  af_dtype type = f32;
  Shape shape;
  bool row_major = false;      ///< Whether the last axis varies fastest.
  bool is_swapped = false;     ///< Whether its numbers are big-endian.
  bool is_sequential = false;  ///< If so, pieces must move one at a time and in order.
  Shape chunk = Shape();       ///< The block that is compressed as one, and so is best read whole.
  std::uint64_t offset = 0;    ///< Of the first element, if the elements lie one after another.
};

/// Part of an array. Steps are positive.
struct Box {
  Shape shape;
  PerAxis first{};
  PerAxis step{1, 1, 1, 1, 1, 1, 1, 1};
};

/// The strides, in elements, of a `shape` without gaps. As everywhere, an axis of extent 1 has stride 0.
PerAxis strides_of(const Shape& shape, bool row_major);

/// Cuts a `shape`, which is all or part of the entry, into boxes that are quick to move and to transpose.
/// They are numbered in the order of the file.
class Pieces {
 public:
  Pieces(const Entry& entry, const Shape& shape);

  std::int64_t count() const { return count_; }
  /// Of the largest.
  std::int64_t bytes() const { return piece_.elements() * element_bytes_; }
  Box operator[](std::int64_t number) const;

 private:
  void grow(int axis, std::int64_t factor);

  Shape whole_, piece_;
  std::int64_t element_bytes_, count_ = 1;
  bool row_major_;
};

/// Fills the memory with that many bytes from that offset, or throws.
using ReadBytes = std::function<void(std::uint64_t offset, std::uint64_t count, char* to)>;

/// For an entry whose elements lie one after another. Reads go only forwards, and numbers come out in this
/// machine's byte order.
void read_box(const Entry& entry, const Box& box, const ReadBytes& read, char* to);
void read_box(const Entry& entry, const Box& box, const File& file, char* to);

/// An array that is being saved.
struct Outgoing {
  std::string key;
  af_dtype type = f32;
  Shape shape;
  /// The bytes of a box whose steps are 1. They last until the next call.
  std::function<std::string_view(const Box& box, bool row_major)> fetch;

  std::uint64_t bytes() const { return static_cast<std::uint64_t>(shape.elements()) * size_of(type); }
};

/// A b8 may be any byte, but other programs' booleans are 0 or 1. The result refers to `array`.
Outgoing with_plain_booleans(const Outgoing& array);

/// Writes all elements one after another from `offset` on.
void write_elements(const Outgoing& array, bool row_major, const File& file, std::uint64_t offset);

}  // namespace fuse::io
