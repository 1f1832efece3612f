// Checks a function's derivatives against central differences, and against each other. The comparisons run on
// the host: on the device each would fuse with what it checks, and be one more kernel to compile.
#pragma once

#include <arrayfuse.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "support/arrays.h"

namespace test {

using Arrays = std::vector<af::array>;
using ArrayFunction = std::function<af::array(const Arrays&)>;

/// Values in [0, 1) of a 64-bit floating type, which depend on the seed alone.
inline af::array uniform(const af::shape& shape, unsigned seed, af::dtype type = f64) {
  af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, seed);
  return af::randu(shape, type, engine).copy();
}

inline af::array direction_for(const af::array& like, unsigned seed) {
  return (uniform(like.shape(), seed, like.type()) - 0.4).copy();
}

/// With complex numbers taken as pairs of real ones.
inline double inner_product(const af::array& a, const af::array& b) {
  EXPECT_EQ(a.shape(), b.shape());
  const auto left = to_complex(a), right = to_complex(b);
  double product = 0;
  for (std::size_t i = 0; i < left.size(); ++i) product += (std::conj(left[i]) * right.at(i)).real();
  return product;
}

inline double sum_of_magnitudes(const std::vector<std::complex<double>>& values) {
  double sum = 0;
  for (const std::complex<double> value : values) sum += std::abs(value);
  return sum;
}

inline testing::AssertionResult is_near(const af::array& got, const af::array& wanted, double tolerance) {
  if (got.shape() != wanted.shape() || got.type() != wanted.type())
    return testing::AssertionFailure()
           << "the shape is " << got.shape() << " and not " << wanted.shape() << ", or the type differs";
  const auto exact = to_complex(wanted);
  auto errors = to_complex(got);
  std::ranges::transform(errors, exact, errors.begin(), std::minus());
  const double error = sum_of_magnitudes(errors) / (1 + sum_of_magnitudes(exact));
  if (error <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the relative error is " << error;
}

/// Forward mode must agree with central differences, and reverse mode be its adjoint, also through a
/// checkpoint.
inline void expect_first_derivatives(const ArrayFunction& function, const Arrays& at) {
  constexpr double kStep = 1e-6;
  Arrays tangents, ahead, behind;
  for (const af::array& x : at) {
    x.eval();
    tangents.push_back(direction_for(x, 1000 + tangents.size()));
    ahead.push_back((x + kStep * tangents.back()).copy());
    behind.push_back((x + -kStep * tangents.back()).copy());
  }
  const auto [value, pushed] = af::jvp(function, at, tangents);
  EXPECT_TRUE(is_near(value, function(at), 1e-13));
  const af::array after = function(ahead), before = function(behind);
  after.eval();
  before.eval();
  EXPECT_TRUE(is_near(pushed, (after - before) / (2 * kStep), 1e-7));
  EXPECT_TRUE(is_near(af::jvp(af::checkpoint(function), at, tangents).second, pushed, 1e-12));

  const af::array cotangent = direction_for(value, 2000);
  const Arrays pulled = af::vjp(function, at, cotangent).second;
  const Arrays again = af::vjp(af::checkpoint(function), at, cotangent).second;
  double product = 0;
  for (std::size_t i = 0; i < at.size(); ++i) {
    ASSERT_EQ(pulled[i].shape(), at[i].shape());
    product += inner_product(pulled[i], tangents[i]);
    EXPECT_TRUE(is_near(again[i], pulled[i], 1e-12));
  }
  EXPECT_NEAR(product, inner_product(cotangent, pushed), 1e-11 * (1 + sum_of_magnitudes(to_complex(pushed))));
}

/// The same for the function, and for the gradient of a function of it.
inline void expect_derivatives(const ArrayFunction& function, const Arrays& at) {
  expect_first_derivatives(function, at);
  SCOPED_TRACE("second derivatives");
  const auto loss = [&](const Arrays& x) {
    const af::array y = function(x);
    return af::sum<af::array>(af::real(y * af::conjg(y + direction_for(y, 3000))));
  };
  expect_first_derivatives(
      [&](const Arrays& x) {
        af::array all;
        for (const af::array& slope : af::gradient(loss)(x))
          all = af::join(0, all.as(c64), af::flat(slope).as(c64));
        return all;
      },
      at);
}

}  // namespace test

/// `expect_derivatives` of an expression, in which `x`, `y` and `z` are the arrays that follow the
/// expression.
#define EXPECT_RULE(expression, ...)                                                                   \
  do {                                                                                                 \
    SCOPED_TRACE(#expression);                                                                         \
    test::expect_derivatives(                                                                          \
        [&](const test::Arrays& in) -> af::array {                                                     \
          [[maybe_unused]] const af::array &x = in[0], &y = in[1 % in.size()], &z = in[2 % in.size()]; \
          return expression;                                                                           \
        },                                                                                             \
        {__VA_ARGS__});                                                                                \
  } while (false)
