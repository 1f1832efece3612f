#pragma once

#include <af/bfloat16.h>
#include <arrayfire.h>

#include <vector>

namespace test {

/// An expression for each way of accessing memory, each method of reducing, and each scalar operation.
inline std::vector<af::array> one_of_each_kernel() {
  using af::array;
  using af::dim4;
  const auto stored = [](const dim4& dims, af::dtype type = f32) { return af::randu(dims, type).copy(); };
  const array wide = stored(dim4(2048, 40)), odd = stored(dim4(67, 35)), narrow = stored(dim4(3, 300)),
              column = stored(100000);
  const array e = af::exp(wide - af::max(wide, 0));
  std::vector<array> results{af::shift(wide, 1) + af::shift(wide, 0, -1),
                             af::shift(odd, 2) * odd.col(1),
                             af::shift(af::shift(wide, 1, 1) + wide, -1, -1) + wide,
                             odd.T(),
                             narrow.T(),
                             af::max(af::randu(5000)),
                             af::tile(narrow, 2),
                             narrow.col(0) * 2,
                             af::pad(odd, dim4(2, 2, 0, 0), dim4(2, 2, 0, 0), AF_PAD_SYM),
                             af::convolve(wide, stored(dim4(3, 3))),
                             af::convolve(odd, stored(dim4(21, 21)), AF_CONV_DEFAULT, AF_CONV_SPATIAL),
                             e / af::sum(e, 0),
                             af::sum(odd, 0),
                             af::sum(wide, 1),
                             af::sum(narrow, 0),
                             af::sum(narrow, 1),
                             af::sum(column),
                             af::sum(af::moddims(column, 100, 1000), 1),
                             af::sum(af::range(dim4(1LL << 32), 0, s64)(af::seq(0, -1, 1 << 20))),
                             af::lookup(odd, stored(9, u8), 1),
                             af::join(0, narrow, narrow * 2),
                             af::randn(dim4(99), f64),
                             af::randn(dim4(99), c32)};
  array smoothed = stored(dim4(1031, 1021));
  for (int step = 0; step < 3; ++step)
    smoothed = smoothed * af::shift(smoothed, 1, -1) + af::shift(smoothed, -1) / af::shift(smoothed, 0, 1);
  results.push_back(smoothed);
  for (const af::dtype type : {f32, c32, f64, c64, b8, s32, u32, u8, s64, u64, s16, u16, f16, s8, af::bf16}) {
    const array x = stored(dim4(1028, 2), type);
    array value, position;
    af::max(value, position, x, 0);
    results.insert(results.end(), {af::pow(x, af::shift(x, 1)) / x + (x < 1).as(type), position});
    if (!x.isrealfloating()) continue;
    array total = af::atan2(x, x) + af::rem(x, x + 1) + x % (x + 2) + af::hypot(x, x) + x.as(u64).as(type) +
                  x.as(f16) + x.as(s8);
    using Function = array (*)(const array&);
    for (const Function function : std::initializer_list<Function>{
             af::acos, af::acosh, af::asin,  af::asinh, af::atan,   af::atanh, af::cbrt,  af::ceil,
             af::cos,  af::cosh,  af::erf,   af::erfc,  af::exp,    af::expm1, af::floor, af::lgamma,
             af::log,  af::log10, af::log1p, af::log2,  af::round,  af::rsqrt, af::sign,  af::sin,
             af::sinh, af::sqrt,  af::tan,   af::tanh,  af::tgamma, af::trunc})
      total += af::select(af::isNaN(function(x)), 0.0, function(x));
    results.push_back(total);
  }
  return results;
}

}  // namespace test
