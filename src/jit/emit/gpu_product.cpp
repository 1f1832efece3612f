// A block takes the terms a few dozen at a time. While it multiplies those in its tile, it loads the next
// into registers. Each thread adds up 8 x 8 results, and each warp 64 x 32. So a block has more warps than
// its rectangle needs, and they divide the terms among them.
//
// A factor keeps its order in the tile, so that all accesses there take four elements. A *line* is a row of
// the first factor, or a column of the second.
#include "jit/emit/gpu_product.h"

#include <fmt/format.h>

namespace fuse::jit {
namespace {

using namespace fmt::literals;

constexpr int kWarpRows = 64, kWarpColumns = 32;

/// The pieces of source that move one factor.
class FactorSource {
 public:
  /// \param name Starts the names of its variables.
  /// \param start Where it lies in the tile.
  FactorSource(const PrintedFactor& factor, char name, int lines, int terms, int start)
      : factor_(factor),
        name_(name),
        width_(factor.has_packs ? ir::kPack : 1),
        run_(factor.lies_along_terms ? terms : lines),
        // With a gap, neighbouring lines start in different banks.
        pitch_(factor.lies_along_terms ? terms + ir::kPack : lines),
        runs_(factor.lies_along_terms ? lines : terms),
        start_(start) {}

  int end() const { return start_ + pitch_ * runs_; }

  std::string declarations() const {
    return fmt::format(R"(
  typedef struct ALIGNED({bytes}) {{ f32 at[{width}]; }} {0}_pack;
  {0}_pack {0}_next[{loads}];
  const i32 {0}_along = THREAD * {width} % {run}, {0}_run = THREAD * {width} / {run};)",
                       name_, "bytes"_a = width_ * 4, "width"_a = width_, "loads"_a = loads(),
                       "run"_a = run_);
  }

  /// Loads the terms from `first` on. Past the ends they are 0.
  std::string load(std::string_view first, std::string_view terms, std::string_view index) const {
    const std::string run = fmt::format("{}_run + i * {}", name_, runs_ / loads()),
                      along = fmt::format("{}_along", name_);
    return fmt::format(R"(
  #pragma unroll
  for (i32 i = 0; i < {loads}; ++i) {{
    const {index} line = {line}, term = {first} + {term};
    {0}_pack pack = {{{{0}}}};
    if (line < {lines} && term < {terms}) pack = *(GLOBAL const {0}_pack*)({buffer} + {start} + ({place} * {stride}));
    {0}_next[i] = pack;
  }})",
                       name_, "loads"_a = loads(), "index"_a = index, "first"_a = first, "terms"_a = terms,
                       "line"_a = factor_.lies_along_terms ? run : along,
                       "term"_a = factor_.lies_along_terms ? along : run, "lines"_a = factor_.lines,
                       "buffer"_a = factor_.buffer, "start"_a = factor_.start, "stride"_a = factor_.stride,
                       "place"_a = factor_.lies_along_terms ? "term + line" : "line + term");
  }

  /// Lines that lie along the terms are dealt out in fours, so that a warp reads neighbours in the tile.
  std::string share() const {
    return fmt::format(
        R"(
  #pragma unroll
  for (i32 i = 0; i < {loads}; ++i) {{
    const i32 run = {0}_run + i * {step};
    IN_TILE({0}_pack, tile)[({start} + ({place}) * {pitch} + {0}_along) / {width}] = {0}_next[i];
  }})",
        name_, "loads"_a = loads(), "step"_a = runs_ / loads(), "start"_a = start_,
        "place"_a = factor_.lies_along_terms ? "run / 32 * 32 + run % 4 * 8 + run % 32 / 4" : "run",
        "pitch"_a = pitch_, "width"_a = width_);
  }

  /// Reads four terms from `4 * four` on, of four lines from `line` on, and of four more `gap` lines later.
  std::string fetch(std::string_view line, int gap) const {
    return fmt::format(
        R"(
  f32 {0}[8][4];
  #pragma unroll
  for (i32 i = 0; i < 8; ++i) {{
    const i32 line = {line} + i / 4 * {gap};
    const quad four_of = IN_TILE(quad, tile)[{start} + {place}];
    #pragma unroll
    for (i32 j = 0; j < 4; ++j) {0}{element} = four_of.at[j];
  }})",
        name_, "line"_a = line, "gap"_a = gap, "start"_a = start_ / ir::kPack,
        "place"_a =
            factor_.lies_along_terms
                ? fmt::format("(line / 32 * 32 + i % 4 * 8 + line % 32 / 4) * {} + four", pitch_ / ir::kPack)
                : fmt::format("(4 * four + i % 4) * {} + line / 4", pitch_ / ir::kPack),
        "element"_a = factor_.lies_along_terms ? "[i][j]" : "[i / 4 * 4 + j][i % 4]");
  }

 private:
  int loads() const { return run_ * runs_ / (ir::kGpuBlock * width_); }

  const PrintedFactor& factor_;
  char name_;
  int width_;  ///< The elements of one load.
  int run_;    ///< The consecutive elements that a block loads at a time.
  int pitch_, runs_, start_;
};

}  // namespace

std::string product_source(const ir::ProductBlock& block, const std::array<PrintedFactor, 2>& factors,
                           std::string_view terms, std::string_view index) {
  const FactorSource x(factors[0], 'x', block.rows, block.terms, 0),
      y(factors[1], 'y', block.columns, block.terms, x.end());
  const auto load = [&](std::string_view first) {
    return x.load(first, terms, index) + y.load(first, terms, index);
  };
  // Two groups of warps add up each part, as the tile has no room for a part from each.
  const int groups = 2 * block.parts;
  return fmt::format(
      R"({{
  typedef struct ALIGNED(16) {{ f32 at[4]; }} quad;
  const u32 warp = (u32)THREAD / 32, lane = (u32)THREAD % 32, group = warp / {high} / {wide};
  const i32 row = warp % {high} * 64 + lane / 2 % 8 * 4;
  const i32 column = warp / {high} % {wide} * 32 + (lane % 2 + lane / 16 * 2) * 4;
  f32 sums[8][8] = {{{{0}}}};{declarations}{load_first}
  #pragma unroll 1
  for ({index} first = 0; first < {terms}; first += {step}) {{{share}
  BARRIER();{load_next}
  #pragma unroll 1
  for (i32 turn = 0; turn < {fours}; ++turn) {{
  const i32 four = group * {fours} + turn;{fetch}
  #pragma unroll
  for (i32 k = 0; k < 4; ++k)
    #pragma unroll
    for (i32 j = 0; j < 8; ++j)
      #pragma unroll
      for (i32 i = 0; i < 8; ++i) sums[j][i] = fma(x[i][k], y[j][k], sums[j][i]);
  }}
  BARRIER();
  }}
  #pragma unroll
  for (i32 is_second = 0; is_second < 2; ++is_second) {{
    if (group % 2 == is_second) {{
      #pragma unroll
      for (i32 j = 0; j < 16; ++j) {{
        const i32 place = (group / 2 * {columns} + column + j % 4 + j / 4 % 2 * 16) * {quads} + row / 4 + j / 8 * 8;
        quad part = {{{{0}}}};
        if (is_second) part = IN_TILE(quad, tile)[place];
        #pragma unroll
        for (i32 i = 0; i < 4; ++i) part.at[i] += sums[j % 8][j / 8 * 4 + i];
        IN_TILE(quad, tile)[place] = part;
      }}
    }}
    BARRIER();
  }}
  }}
)",
      "high"_a = block.rows / kWarpRows, "wide"_a = block.columns / kWarpColumns,
      "declarations"_a = x.declarations() + y.declarations(), "load_first"_a = load("0"), "index"_a = index,
      "terms"_a = terms, "step"_a = block.terms, "share"_a = x.share() + y.share(),
      "load_next"_a = load(fmt::format("first + {}", block.terms)), "fours"_a = block.terms / groups / 4,
      "fetch"_a = x.fetch("row", kWarpRows / 2) + y.fetch("column", kWarpColumns / 2),
      "columns"_a = block.columns, "quads"_a = block.rows / 4);
}

}  // namespace fuse::jit
