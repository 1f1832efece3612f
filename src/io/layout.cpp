#include "io/layout.h"

#include <algorithm>
#include <cstring>

#include "io/byte_reader.h"

namespace fuse::io {
namespace {

// `bench/files.py` measures these. A piece stays in the cache between the file and the array. One that is
// transposed should still touch the array in long runs, for which it may grow to the largest size.
constexpr std::int64_t kPieceBytes = 2 << 20, kLargestPieceBytes = 64 << 20, kRunBytes = 512;
/// Reading across a gap of a page costs less than another call to the system.
constexpr std::uint64_t kSmallGapBytes = 4096, kGatherBytes = 1 << 16;

/// The array's axis that is the `place`th fastest in the file.
int axis_at(int place, bool row_major) { return row_major ? kMaxRank - 1 - place : place; }

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return (count + by - 1) / by; }

/// The stretches of a file that hold a box, in order.
class Runs {
 public:
  Runs(const Entry& entry, const Box& box) : bytes(size_of(entry.type)), first(entry.offset) {
    const PerAxis strides = strides_of(entry.shape, entry.row_major);
    std::uint64_t span = bytes;
    for (int place = 0; place < kMaxRank; ++place) {
      const int axis = axis_at(place, entry.row_major);
      const std::uint64_t stride = strides[axis] * size_of(entry.type), extent = box.shape[axis];
      first += box.first[axis] * stride;
      if (extent == 1) continue;
      const std::uint64_t step = stride * box.step[axis];
      span += (extent - 1) * step;
      if (loop_count_ == 0 && step == bytes)
        bytes *= extent;
      else
        loops_[loop_count_++] = {extent, step};
    }
    end = first + span;
  }

  /// Between one run and the next, or 0 if there is only one.
  std::uint64_t gap() const { return loop_count_ > 0 ? loops_[0].step - bytes : 0; }

  /// Calls `visit` with the offset of each.
  template <typename Visit>
  void for_each(Visit visit) const {
    std::array<std::uint64_t, kMaxRank> turns{};
    for (std::uint64_t offset = first;;) {
      visit(offset);
      int loop = 0;
      for (; loop < loop_count_ && ++turns[loop] == loops_[loop].turns; ++loop)
        offset -= (std::exchange(turns[loop], 0) - 1) * loops_[loop].step;
      if (loop == loop_count_) return;
      offset += loops_[loop].step;
    }
  }

  std::uint64_t bytes;  ///< Of each.
  std::uint64_t first, end = 0;

 private:
  struct Loop {
    std::uint64_t turns, step;
  };
  std::array<Loop, kMaxRank> loops_{};
  int loop_count_ = 0;
};

/// Takes many short runs out of each read.
void gather_runs(const Runs& runs, const ReadBytes& read, char* to) {
  std::string window(kGatherBytes, '\0');
  std::uint64_t start = 0, stop = 0;
  runs.for_each([&](std::uint64_t offset) {
    for (const std::uint64_t end = offset + runs.bytes; offset < end;) {
      if (offset >= stop) {
        start = offset;
        stop = std::min(start + kGatherBytes, runs.end);
        read(start, stop - start, window.data());
      }
      const std::uint64_t count = std::min(end, stop) - offset;
      to = std::copy_n(&window[offset - start], count, to);
      offset += count;
    }
  });
}

template <typename Word>
void swap_each(char* bytes, std::uint64_t count, Word (*swapped)(Word)) {
  for (char* at = bytes; at < bytes + count; at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    word = swapped(word);
    std::memcpy(at, &word, sizeof word);
  }
}

void swap_numbers(char* bytes, std::uint64_t count, int width) {
  if (width == 2) swap_each<std::uint16_t>(bytes, count, [](auto word) { return __builtin_bswap16(word); });
  if (width == 4) swap_each<std::uint32_t>(bytes, count, [](auto word) { return __builtin_bswap32(word); });
  if (width == 8) swap_each<std::uint64_t>(bytes, count, [](auto word) { return __builtin_bswap64(word); });
}

}  // namespace

PerAxis strides_of(const Shape& shape, bool row_major) {
  PerAxis strides{};
  std::int64_t stride = 1;
  for (int place = 0; place < kMaxRank; ++place) {
    const int axis = axis_at(place, row_major);
    strides[axis] = shape[axis] == 1 ? 0 : stride;
    stride *= shape[axis];
  }
  return strides;
}

Pieces::Pieces(const Entry& entry, const Shape& shape)
    : whole_(shape), element_bytes_(size_of(entry.type)), row_major_(entry.row_major) {
  if (shape.elements() == 0) {
    count_ = 0;
    return;
  }
  for (int axis = 0; axis < kMaxRank; ++axis) piece_[axis] = std::min(entry.chunk[axis], shape[axis]);
  std::int64_t budget = kPieceBytes;
  if (row_major_ && entry.is_sequential && !shape.is_vector()) {
    // It can have long runs in the array only by taking many whole rows.
    const std::int64_t row_bytes = shape.elements() / shape[shape.first_axis()] * element_bytes_;
    budget = std::clamp(std::min(row_bytes, kLargestPieceBytes) * (kRunBytes / element_bytes_), kPieceBytes,
                        kLargestPieceBytes);
  } else if (row_major_) {
    for (std::int64_t axis = 0, run = element_bytes_; axis < kMaxRank; run *= piece_[axis++]) {
      grow(axis, std::min(kRunBytes / (run * piece_[axis]), kLargestPieceBytes / bytes()));
      if (piece_[axis] < shape[axis]) break;
    }
  }
  for (int place = 0; place < kMaxRank; ++place) {
    const int axis = axis_at(place, row_major_);
    grow(axis, budget / bytes());
    if (piece_[axis] < shape[axis]) break;
  }
  for (int axis = 0; axis < kMaxRank; ++axis) count_ *= divide_up(shape[axis], piece_[axis]);
}

void Pieces::grow(int axis, std::int64_t factor) {
  piece_[axis] = std::min(whole_[axis], piece_[axis] * std::max<std::int64_t>(factor, 1));
}

Box Pieces::operator[](std::int64_t number) const {
  Box box{Shape()};
  for (int place = 0; place < kMaxRank; ++place) {
    const int axis = axis_at(place, row_major_);
    const std::int64_t along = divide_up(whole_[axis], piece_[axis]);
    box.first[axis] = number % along * piece_[axis];
    box.shape[axis] = std::min(piece_[axis], whole_[axis] - box.first[axis]);
    number /= along;
  }
  return box;
}

void read_box(const Entry& entry, const Box& box, const ReadBytes& read, char* to) {
  const Runs runs(entry, box);
  if (runs.gap() > 0 && runs.gap() + runs.bytes <= kSmallGapBytes)
    gather_runs(runs, read, to);
  else
    runs.for_each([&, next = to](std::uint64_t offset) mutable {
      read(offset, runs.bytes, std::exchange(next, next + runs.bytes));
    });
  if (entry.is_swapped)
    swap_numbers(to, box.shape.elements() * size_of(entry.type), size_of(real_type(entry.type)));
}

void read_box(const Entry& entry, const Box& box, const File& file, char* to) {
  const auto read = [&](std::uint64_t offset, std::uint64_t count, char* memory) {
    check_room(count, file.read_into(offset, count, memory), "the data");
  };
  read_box(entry, box, read, to);
}

Outgoing with_plain_booleans(const Outgoing& array) {
  return {array.key, array.type, array.shape,
          [&array, plain = std::string()](const Box& box, bool row_major) mutable -> std::string_view {
            const std::string_view bytes = array.fetch(box, row_major);
            if (array.type != b8) return bytes;
            plain.resize(bytes.size());
            std::ranges::transform(bytes, plain.begin(), [](char byte) { return byte != 0; });
            return plain;
          }};
}

void write_elements(const Outgoing& array, bool row_major, const File& file, std::uint64_t offset) {
  // In order, so that the disk can take each piece while the next is made.
  const Entry entry{
      .key = {}, .type = array.type, .shape = array.shape, .row_major = row_major, .is_sequential = true};
  const Pieces pieces(entry, array.shape);
  for (std::int64_t number = 0; number < pieces.count(); ++number) {
    const std::string_view bytes = array.fetch(pieces[number], row_major);
    file.write_at(offset, bytes);
    file.start_sync(offset, bytes.size());
    offset += bytes.size();
  }
}

}  // namespace fuse::io
