#include "io/strided_copy.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace fuse::io {
namespace {

constexpr std::int64_t kTileBytes = 16384, kCacheLineBytes = 64, kVectorBytes = 16;
/// What is spread over more than this has left the caches before anything reads it.
constexpr std::int64_t kLargestCachedBytes = 16 << 20;
/// A shorter innermost loop costs more than it saves by going through memory in order.
constexpr std::int64_t kShortestLoop = 8;

using AxisOrder = std::array<int, kMaxRank>;

AxisOrder fastest_first(const Shape& shape, const PerAxis& strides) {
  AxisOrder order{0, 1, 2, 3, 4, 5, 6, 7};
  std::ranges::sort(order, {},
                    [&](int axis) { return std::pair(shape[axis] == 1, std::abs(strides[axis])); });
  return order;
}

/// Calls `visit(from, to)` for each position in `shape`, going fastest along the first of `order`.
template <int kBytes>
void for_each_position(const Shape& shape, const AxisOrder& order, const char* from,
                       const PerAxis& from_strides, char* to, const PerAxis& to_strides, const auto& visit) {
  for (PerAxis turns{};;) {
    visit(from, to);
    int place = 0;
    for (; place < kMaxRank && ++turns[place] == shape[order[place]]; ++place) {
      const std::int64_t back = (std::exchange(turns[place], 0) - 1) * kBytes;
      from -= back * from_strides[order[place]];
      to -= back * to_strides[order[place]];
    }
    if (place == kMaxRank) return;
    from += from_strides[order[place]] * kBytes;
    to += to_strides[order[place]] * kBytes;
  }
}

/// Nested loops, of which the innermost is along the first of `order` that is long enough.
template <int kBytes>
void copy_in_order(const Shape& shape, const AxisOrder& order, const char* from, const PerAxis& from_strides,
                   char* to, const PerAxis& to_strides) {
  const auto* const found =
      std::ranges::find_if(order, [&](int axis) { return shape[axis] >= kShortestLoop; });
  const int inner = found != order.end() ? *found : order[0];
  const std::int64_t count = shape[inner], from_step = from_strides[inner] * kBytes,
                     to_step = to_strides[inner] * kBytes;
  const auto copy_line = [=](const char* source, char* target) {
    if (from_step == kBytes && to_step == kBytes) {
      std::memcpy(target, source, count * kBytes);
    } else {
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(target + i * to_step, source + i * from_step, kBytes);
    }
  };
  for_each_position<kBytes>(shape.with(inner, 1), order, from, from_strides, to, to_strides, copy_line);
}

/// Transposes a square whose lines are one vector each. Steps are in bytes.
template <typename Word, std::size_t... kLane>
void transpose_square(const char* from, std::int64_t from_step, char* to, std::int64_t to_step,
                      std::index_sequence<kLane...> /*lanes*/) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Word;
  constexpr std::size_t kSide = sizeof...(kLane), kHalf = kSide / 2;
  Vector lines[kSide];
  (std::memcpy(&lines[kLane], from + from_step * std::int64_t{kLane}, kVectorBytes), ...);
  // Each round interleaves the first half of the lines with the second.
  for (std::size_t round = 1; round < kSide; round *= 2) {
    const Vector old[kSide]{lines[kLane]...};
    for (std::size_t i = 0; i < kHalf; ++i) {
      lines[2 * i] = __builtin_shufflevector(old[i], old[i + kHalf], (kLane / 2 + kLane % 2 * kSide)...);
      lines[2 * i + 1] =
          __builtin_shufflevector(old[i], old[i + kHalf], (kHalf + kLane / 2 + kLane % 2 * kSide)...);
    }
  }
  (std::memcpy(to + to_step * std::int64_t{kLane}, &lines[kLane], kVectorBytes), ...);
}

/// Writes the whole cache lines of `to` past the caches, which saves reading them first.
void copy_past_caches(char* to, const char* from, std::int64_t bytes) {
  std::int64_t done = 0;
#ifdef __SSE2__
  done = std::min<std::int64_t>(bytes, -std::bit_cast<std::uintptr_t>(to) % kCacheLineBytes);
  std::memcpy(to, from, done);
  for (const std::int64_t end = bytes - (bytes - done) % kCacheLineBytes; done < end; done += kVectorBytes)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

/// From rows without gaps to columns without gaps, by way of strips that are one cache line wide. The last
/// strip and the last square overlap those before, so there must be room for one of each.
template <typename Word>
void transpose(std::int64_t rows, std::int64_t columns, const char* from, std::int64_t row_step, char* to,
               std::int64_t column_step) {
  constexpr std::int64_t kBytes = sizeof(Word), kSide = kVectorBytes / kBytes,
                         kWidth = kCacheLineBytes / kBytes, kColumnBytes = kTileBytes / kWidth,
                         kMostRows = kColumnBytes / kBytes;
  const auto in_steps = [](std::int64_t count, std::int64_t step, const auto& visit) {
    for (std::int64_t at = 0; at < count; at += step) visit(std::min(at, count - step));
  };
  const std::int64_t strips = (rows + kMostRows - 1) / kMostRows, height = (rows + strips - 1) / strips;
  const bool outgrows_caches = columns * column_step > kLargestCachedBytes;
  alignas(kCacheLineBytes) std::array<char, kTileBytes> strip;
  in_steps(rows, height, [&](std::int64_t top) {
    in_steps(columns, kWidth, [&](std::int64_t left) {
      in_steps(height, kSide, [&](std::int64_t row) {
        const char* const lines = from + (top + row) * row_step + left * kBytes;
        for (std::int64_t line = 0; line < kSide; ++line)
          __builtin_prefetch(lines + line * row_step + 2 * kCacheLineBytes);
        for (std::int64_t column = 0; column < kWidth; column += kSide)
          transpose_square<Word>(lines + column * kBytes, row_step,
                                 &strip[column * kColumnBytes + row * kBytes], kColumnBytes,
                                 std::make_index_sequence<kSide>());
      });
      for (std::int64_t column = 0; column < kWidth; ++column) {
        char* const run = to + (left + column) * column_step + top * kBytes;
        // The processor cannot foresee the next strip's runs, whose ends share their lines with other runs.
        __builtin_prefetch(run + kWidth * column_step, 1);
        __builtin_prefetch(run + kWidth * column_step + height * kBytes - 1, 1);
        if (outgrows_caches)
          copy_past_caches(run, &strip[column * kColumnBytes], height * kBytes);
        else
          std::memcpy(run, &strip[column * kColumnBytes], height * kBytes);
      }
    });
  });
#ifdef __SSE2__
  if (outgrows_caches) _mm_sfence();
#endif
}

template <int kBytes>
struct TiledCopy {
  /// Halves the shape until it is a tile. The axes that are slow on both sides go first.
  void operator()(const Shape& shape, const char* from, char* to) const {
    if (shape.elements() * kBytes <= kTileBytes) return copy_tile(shape, from, to);
    const int axis = std::ranges::max(from_order, {}, [&](int each) {
      const std::int64_t stride = std::min(std::abs(from_strides[each]), std::abs(to_strides[each]));
      return (shape[each] - 1) * std::max<std::int64_t>(stride, 1);
    });
    const std::int64_t half = shape[axis] / 2;
    (*this)(shape.with(axis, half), from, to);
    (*this)(shape.with(axis, shape[axis] - half), from + half * from_strides[axis] * kBytes,
            to + half * to_strides[axis] * kBytes);
  }

  /// Rows that lie a power of two apart evict each other from the cache. By way of a small buffer, each side
  /// is passed over only once, in its own order.
  void copy_tile(const Shape& shape, const char* from, char* to) const {
    alignas(64) std::array<char, kTileBytes> tile;
    PerAxis tile_strides{};
    for (std::int64_t stride = 1; const int axis : from_order)
      tile_strides[axis] = std::exchange(stride, stride * shape[axis]);
    copy_in_order<kBytes>(shape, from_order, from, from_strides, tile.data(), tile_strides);
    copy_in_order<kBytes>(shape, to_order, tile.data(), tile_strides, to, to_strides);
  }

  PerAxis from_strides, to_strides;
  AxisOrder from_order, to_order;
};

template <typename Word>
void copy_words(const Shape& shape, const char* from, const PerAxis& from_strides, char* to,
                const PerAxis& to_strides) {
  constexpr int kBytes = sizeof(Word);
  const AxisOrder from_order = fastest_first(shape, from_strides),
                  to_order = fastest_first(shape, to_strides);
  const int across = from_order[0], down = to_order[0];
  if constexpr (kBytes < kVectorBytes) {
    if (across != down && from_strides[across] == 1 && to_strides[down] == 1 &&
        shape[across] * kBytes >= kCacheLineBytes && shape[down] * kBytes >= kCacheLineBytes)
      return for_each_position<kBytes>(shape.with(across, 1).with(down, 1), to_order, from, from_strides, to,
                                       to_strides, [&](const char* source, char* target) {
                                         transpose<Word>(shape[down], shape[across], source,
                                                         from_strides[down] * kBytes, target,
                                                         to_strides[across] * kBytes);
                                       });
  }
  TiledCopy<kBytes>{from_strides, to_strides, from_order, to_order}(shape, from, to);
}

}  // namespace

void strided_copy(const Shape& shape, int element_bytes, const char* from, const PerAxis& from_strides,
                  char* to, const PerAxis& to_strides) {
  switch (element_bytes) {
    case 1: return copy_words<std::uint8_t>(shape, from, from_strides, to, to_strides);
    case 2: return copy_words<std::uint16_t>(shape, from, from_strides, to, to_strides);
    case 4: return copy_words<std::uint32_t>(shape, from, from_strides, to, to_strides);
    case 8: return copy_words<std::uint64_t>(shape, from, from_strides, to, to_strides);
    default: return copy_words<std::array<char, 16>>(shape, from, from_strides, to, to_strides);
  }
}

}  // namespace fuse::io
