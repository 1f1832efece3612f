// Stencils on arrays that are large enough for a GPU to pass their values through shared memory. Unsigned
// arithmetic wraps, which keeps every result exact.
#include <arrayfuse.h>

#include "support/arrays.h"

namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;
using test::Cost;

/// Numbers on the host.
struct Field {
  explicit Field(const dim4& extents, unsigned salt) : dims(extents) {
    for (const float value : test::noise(dims.elements(), salt))
      values.push_back(static_cast<unsigned>(value));
  }

  template <typename Function>
  Field(const dim4& extents, Function element) : dims(extents) {
    for (dim_t k = 0; k < dims[2]; ++k)
      for (dim_t j = 0; j < dims[1]; ++j)
        for (dim_t i = 0; i < dims[0]; ++i) values.push_back(element(i, j, k));
  }

  unsigned operator()(dim_t i, dim_t j, dim_t k = 0) const { return values[i + dims[0] * (j + dims[1] * k)]; }
  unsigned wrapped(dim_t i, dim_t j, dim_t k = 0) const {
    return (*this)((i + dims[0]) % dims[0], (j + dims[1]) % dims[1], (k + dims[2]) % dims[2]);
  }
  unsigned clamped(dim_t i, dim_t j) const {
    return (*this)(std::clamp<dim_t>(i, 0, dims[0] - 1), std::clamp<dim_t>(j, 0, dims[1] - 1));
  }
  array stored() const { return test::from_vector(dims, values); }
  bool is(const array& result) const { return test::to_vector<unsigned>(result) == values; }

  dim4 dims;
  std::vector<unsigned> values;
};

/// Evaluates them together. A GPU must do so in few kernels, some of which are chains.
void evaluate_in_chains(std::vector<array> results, unsigned most_launches) {
  const bool is_gpu = af::getActiveBackend() != AF_BACKEND_CPU;
  if (is_gpu) {
    EXPECT_THAT(af::explain(results.front()), testing::HasSubstr("stencils in turn through shared memory"));
  }
  std::vector<array*> each;
  each.reserve(results.size());
  for (array& result : results) each.push_back(&result);
  const Cost cost;
  af::eval(static_cast<int>(each.size()), each.data());
  if (is_gpu) {
    EXPECT_LE(cost.launches(), most_launches);
  }
}

array neighbours(const array& u) {
  return af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1);
}

unsigned neighbours(const Field& u, dim_t i, dim_t j, dim_t k) {
  return u.wrapped(i - 1, j, k) + u.wrapped(i + 1, j, k) + u.wrapped(i, j - 1, k) + u.wrapped(i, j + 1, k);
}

TEST(Chains, GoRoundTheEndsOfEachMatrixOfABatch) {
  for (const dim4& dims : {dim4(1031, 1021), dim4(67, 33, 499)}) {
    Field c(dims, 0U);
    array u = c.stored();
    for (int step = 0; step < 2; ++step) {
      u += neighbours(u * u * u - u - neighbours(u));
      const Field potential(dims, [&](dim_t i, dim_t j, dim_t k) {
        return c(i, j, k) * c(i, j, k) * c(i, j, k) - c(i, j, k) - neighbours(c, i, j, k);
      });
      c = Field(dims, [&](dim_t i, dim_t j, dim_t k) { return c(i, j, k) + neighbours(potential, i, j, k); });
    }
    evaluate_in_chains({u}, 2);
    EXPECT_TRUE(c.is(u)) << dims;
  }
}

TEST(Chains, CoverAStaggeredGridAndLeaveItsBorders) {
  constexpr int kRows = 1033, kColumns = 1027;
  Field h(dim4(kRows, kColumns), 0U), u(dim4(kRows - 1, kColumns), 1U), v(dim4(kRows, kColumns - 1), 2U);
  array height = h.stored(), down = u.stored(), across = v.stored();
  const seq rows(1, kRows - 2), columns(1, kColumns - 2);
  for (int step = 0; step < 3; ++step) {
    down += af::diff1(height * height, 0);
    across -= af::diff1(height * height, 1);
    height(rows, columns) += af::diff1(down, 0)(span, columns) * af::diff1(across, 1)(rows, span);
    const auto square = [&](dim_t i, dim_t j) { return h(i, j) * h(i, j); };
    u = Field(u.dims, [&](dim_t i, dim_t j, dim_t) { return u(i, j) + square(i + 1, j) - square(i, j); });
    v = Field(v.dims, [&](dim_t i, dim_t j, dim_t) { return v(i, j) - square(i, j + 1) + square(i, j); });
    h = Field(h.dims, [&](dim_t i, dim_t j, dim_t) {
      const bool is_border = i == 0 || j == 0 || i == kRows - 1 || j == kColumns - 1;
      return h(i, j) + (is_border ? 0 : (u(i, j) - u(i - 1, j)) * (v(i, j) - v(i, j - 1)));
    });
  }
  evaluate_in_chains({height, down, across}, 3);
  EXPECT_TRUE(h.is(height));
  EXPECT_TRUE(u.is(down));
  EXPECT_TRUE(v.is(across));
}

TEST(Chains, RepeatAClampedEdge) {
  const dim4 dims(1025, 1039), rim(1, 1, 0, 0);
  Field c(dims, 0U);
  array u = c.stored();
  for (int step = 0; step < 4; ++step) {
    const array padded = af::pad(u, rim, rim, AF_PAD_CLAMP_TO_EDGE);
    const auto at = [&](int i, int j) -> array { return padded(seq(1025) + i, seq(1039) + j); };
    u = at(0, 1) * at(2, 1) + at(1, 0) - at(2, 2) + u;
    c = Field(dims, [&](dim_t i, dim_t j, dim_t) {
      return c.clamped(i - 1, j) * c.clamped(i + 1, j) + c.clamped(i, j - 1) - c.clamped(i + 1, j + 1) +
             c(i, j);
    });
  }
  evaluate_in_chains({u}, 2);
  EXPECT_TRUE(c.is(u));
}

TEST(Chains, MixAFewPlanesOfEightBytes) {
  const dim4 dims(601, 599, 3);
  Field c(dims, 0U);
  array u = c.stored().as(u64).copy();
  for (int step = 0; step < 2; ++step) {
    const array flux = (af::shift(u, -1) - u) * af::sum(u * af::shift(u, 0, -1), 2);
    u = u + flux - af::shift(flux, 1) + af::shift(flux, 0, 1, 1);
    const Field f(dims, [&](dim_t i, dim_t j, dim_t k) {
      unsigned weight = 0;
      for (dim_t plane = 0; plane < 3; ++plane) weight += c(i, j, plane) * c.wrapped(i, j + 1, plane);
      return (c.wrapped(i + 1, j, k) - c(i, j, k)) * weight;
    });
    c = Field(dims, [&](dim_t i, dim_t j, dim_t k) {
      return c(i, j, k) + f(i, j, k) - f.wrapped(i - 1, j, k) + f.wrapped(i, j - 1, k - 1);
    });
  }
  evaluate_in_chains({u}, 2);
  EXPECT_TRUE(c.is(u.as(u32)));
}

TEST(Chains, TakeBothHalvesOfALeapfrogStepInThreeDimensions) {
  const dim4 dims(127, 97, 89);
  std::vector<Field> e, h;
  std::vector<array> electric, magnetic;
  for (unsigned axis = 0; axis < 3; ++axis) {
    electric.push_back(e.emplace_back(dims, axis).stored());
    magnetic.push_back(h.emplace_back(dims, axis + 3).stored());
  }
  const auto add_curl = [&](std::vector<array>& to, const std::vector<array>& of, std::vector<Field>& host_to,
                            const std::vector<Field>& host_of, int by) {
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3, last = (axis + 2) % 3;
      const auto step = [&](int along, int other) { return along == other ? by : 0; };
      const auto slope = [&](int part, int along) {
        return af::shift(of[part], step(along, 0), step(along, 1), step(along, 2)) - of[part];
      };
      to[axis] += slope(last, next) - slope(next, last);
      host_to[axis] = Field(dims, [&](dim_t i, dim_t j, dim_t k) {
        const auto host_slope = [&](int part, int along) {
          return host_of[part].wrapped(i - step(along, 0), j - step(along, 1), k - step(along, 2)) -
                 host_of[part](i, j, k);
        };
        return host_to[axis](i, j, k) + host_slope(last, next) - host_slope(next, last);
      });
    }
  };
  for (int step = 0; step < 2; ++step) {
    add_curl(magnetic, electric, h, e, -1);
    add_curl(electric, magnetic, e, h, 1);
  }
  evaluate_in_chains({electric[0], electric[1], electric[2], magnetic[0], magnetic[1], magnetic[2]}, 2);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_TRUE(e[axis].is(electric[axis])) << axis;
    EXPECT_TRUE(h[axis].is(magnetic[axis])) << axis;
  }
}

TEST(Borders, ThatCopyTheirNeighboursCostNoSecondPass) {
  constexpr int kSide = 1031;
  const dim4 dims(kSide, kSide);
  Field c(dims, 0U);
  array p = c.stored();
  const seq in(1, kSide - 2);
  const Cost cost;
  for (int step = 0; step < 3; ++step) {
    p(in, in) = p(in - 1, in) + p(in + 1, in) * p(in, in - 1) + p(in, in + 1);
    p.row(0) = p.row(1);
    p.row(kSide - 1) = p.row(kSide - 2);
    p.col(0) = p.col(1);
    c = Field(dims, [&](dim_t row, dim_t column, dim_t) {
      const dim_t i = std::clamp<dim_t>(row, 1, kSide - 2), j = std::max<dim_t>(column, 1);
      return j == kSide - 1 ? c(i, j) : c(i - 1, j) + c(i + 1, j) * c(i, j - 1) + c(i, j + 1);
    });
  }
  EXPECT_TRUE(c.is(p));
  EXPECT_LT(cost.bytes_stored(), 4 * p.bytes());
}

TEST(Slices, ThatFeedManyStepsTakeNoLaunchesOfTheirOwn) {
  const dim4 dims(1024, 1024);
  const Field record(dim4(1024, 128), 1U);
  Field c(dims, 0U);
  array u = c.stored();
  const array stored = record.stored();
  const Cost cost;
  {
    const array sources = 2 * stored + 1;
    for (int step = 0; step < 12; ++step) {
      u = u + sources.col(step);
      u = u + af::shift(u, 1);
      c = Field(dims, [&](dim_t i, dim_t j, dim_t) { return c(i, j) + 2 * record(i, step) + 1; });
      c = Field(dims, [&](dim_t i, dim_t j, dim_t) { return c(i, j) + c.wrapped(i - 1, j); });
    }
  }
  u.eval();
  // A CPU's launches depend on how its cache divides the steps into tiles.
  if (af::getActiveBackend() != AF_BACKEND_CPU) {
    EXPECT_LE(cost.launches(), 3);
  }
  EXPECT_TRUE(c.is(u));
}

}  // namespace
