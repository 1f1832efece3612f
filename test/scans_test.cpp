#include <algorithm>
#include <limits>

#include "support/lines.h"

namespace {

using af::array;
using af::dim4;
using namespace test;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN(), kInf = std::numeric_limits<float>::infinity();

/// \param keys Empty for a plain scan.
Line running(const Line& line, af::binaryOp op, bool inclusive, const Line& keys = {}) {
  const double identity = std::array<double, 4>{0, 1, kInf, -kInf}[op];
  Line totals;
  double total = identity;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!keys.empty() && i > 0 && keys[i] != keys[i - 1]) total = identity;
    const double before = total, x = line[i];
    total = std::array{total + x, total * x, std::fmin(total, x), std::fmax(total, x)}[op];
    totals.push_back(inclusive ? total : before);
  }
  return totals;
}

void expect_scan(const array& in, int dim, af::binaryOp op, bool inclusive) {
  const array totals = af::scan(in, dim, op, inclusive);
  EXPECT_EQ(totals.dims(), in.dims());
  EXPECT_TRUE(
      holds(totals, map_lines(in, dim, [&](const Line& line) { return running(line, op, inclusive); })))
      << name_of(in.type()) << ' ' << in.dims() << ", operation " << op;
}

TEST(Scan, WorksAlongEachDimensionOfEachForm) {
  for (const array& in : forms_of(signed_noise(dim4(5, 7, 3, 2))))
    for (int dim = 0; dim < 4; ++dim) expect_scan(in, dim, AF_BINARY_ADD, dim % 2 == 0);
  expect_scan(signed_noise(dim4(1, 1, 70000)), 2, AF_BINARY_ADD, true);
  expect_scan(signed_noise(dim4(1, 9)), 0, AF_BINARY_ADD, false);
}

TEST(Scan, CarriesTotalsAcrossBlocksButNotAcrossLines) {
  for (const dim4& dims : {dim4(1), dim4(4095), dim4(4096), dim4(4097), dim4(8191), dim4(8192, 2),
                           dim4(8193, 3), dim4(3, 9001), dim4(140001, 2)})
    for (const af::dtype type : {f32, f64, s32, s64}) {
      const array in = signed_noise(dims).as(type).copy();
      expect_scan(in, 0, AF_BINARY_ADD, type != f64);
      expect_scan(in, 0, type == s32 || type == f64 ? AF_BINARY_MAX : AF_BINARY_MIN, true);
    }
}

TEST(Scan, TakesManyLinesAlongAFurtherDimension) {
  for (const dim4& dims : {dim4(1031, 17, 2), dim4(2, 9001)})
    for (const af::dtype type : {f32, f64, s32}) {
      const array in = signed_noise(dims).as(type).copy();
      expect_scan(in, 1, AF_BINARY_ADD, type != f64);
      expect_scan(in, 1, AF_BINARY_MAX, true);
    }
}

TEST(Scan, TakesLinesThatLieSideBySideWithoutTransposingThem) {
  // Each element is its position along the line, plus a number for the line.
  const dim4 dims(331, 277, 101);
  const array along = af::range(dims, 1), line = af::range(dims, 0) + af::range(dims, 2);
  const array in = (along + line).copy(), sums = af::accum(in, 1);
  if (af::getActiveBackend() != AF_BACKEND_OPENCL) {
    EXPECT_THAT(af::explain(sums), testing::StartsWith("1 kernel"));
  }
  EXPECT_TRUE(af::allTrue<bool>(sums == (along + 1) * (along / 2 + line)));
  EXPECT_TRUE(
      af::allTrue<bool>(af::scan(in, 1, AF_BINARY_MAX, false) == af::select(along > 0, in - 1, -kInf)));
}

TEST(Scan, StartsAnExclusiveScanFromTheIdentity) {
  const array in = from_vector<float>({2, -3, 4, 1});
  for (const af::binaryOp op : {AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX})
    for (const bool inclusive : {true, false}) expect_scan(in, 0, op, inclusive);
  EXPECT_TRUE(holds(af::scan(in.as(s32), 0, AF_BINARY_MAX, false), {-2147483648.0, 2, 2, 4}));
  EXPECT_TRUE(holds(af::scan(in.as(u32), 0, AF_BINARY_MIN, false), {4294967295.0, 2, 2, 2}));
}

TEST(Scan, WidensLikeASum) {
  for (const af::dtype type : kAllTypes) {
    const array in = af::constant(100, 3, type), totals = af::accum(in);
    EXPECT_EQ(totals.type(), af::sum(in).type());
    EXPECT_EQ(af::max<double>(totals), type == b8 ? 3 : 300) << name_of(type);
  }
  EXPECT_EQ(to_vector<long long>(af::accum(from_vector<long long>({1LL << 53, 1}))).back(), (1LL << 53) + 1);
}

TEST(Scan, SkipsNanOnlyInMinimaAndMaxima) {
  const array in = from_vector<float>({kNan, 2, kNan, 1});
  EXPECT_TRUE(holds(af::scan(in, 0, AF_BINARY_MIN), {kNan, 2, 2, 1}));
  EXPECT_TRUE(holds(af::scan(in, 0, AF_BINARY_MAX), {kNan, 2, 2, 2}));
  EXPECT_TRUE(holds(af::accum(from_vector<float>({1, kNan, 1})), {1, kNan, kNan}));
}

TEST(Scan, HandlesComplexNumbers) {
  for (const af::dtype type : {c32, c64}) {
    const array in = from_vector<af::cfloat>({{3, 4}, {0, -6}, {1, 1}}).as(type);
    EXPECT_TRUE(holds(af::imag(af::accum(in)), {4, -2, -1}));
    EXPECT_TRUE(holds(af::real(af::scan(in, 0, AF_BINARY_MUL)), {3, 24, 42}));
    EXPECT_TRUE(holds(af::imag(af::scan(in, 0, AF_BINARY_MAX)), {4, -6, -6}));
    EXPECT_TRUE(holds(af::imag(af::scan(in, 0, AF_BINARY_MIN)), {4, 4, 1}));
    const array many = af::constant(af::cfloat(1, 2), 50001, type);
    EXPECT_TRUE(holds(af::imag(af::accum(many)), running(Line(50001, 2), AF_BINARY_ADD, true)));
  }
}

TEST(Accum, DoesNotStallAndRepeatsBitForBit) {
  EXPECT_EQ(af::accum(af::constant(1, 20000000))(af::end).scalar<float>(), 20000000);
  const array in = af::randn(5000000), first = af::accum(in);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(af::count<int>(af::accum(in) != first), 0);
}

TEST(ScanByKey, RestartsAtEachRunOfKeys) {
  const array keys = from_vector<int>(dim4(2, 4), {1, 1, 1, 2, 2, 2, 1, 2});
  const array in = from_vector<float>(dim4(2, 4), {1, 2, 3, 4, 5, 6, 7, 8});
  for (const array& key_form : forms_of(keys))
    for (const array& form : forms_of(in)) {
      EXPECT_TRUE(holds(af::scanByKey(key_form, form), {1, 3, 3, 4, 5, 11, 7, 8}));
      EXPECT_TRUE(holds(af::scanByKey(key_form, form, 1, AF_BINARY_MUL, false), {1, 1, 1, 1, 1, 4, 1, 24}));
    }
}

TEST(ScanByKey, HandlesRunsShorterAndLongerThanABlock) {
  const array in = signed_noise(300001);
  for (const int run : {1, 7, 4096, 9001, 140000}) {
    const array keys = af::range(dim4(300001), 0, s64) / run;
    EXPECT_TRUE(
        holds(af::scanByKey(keys, in), running(to_doubles(in), AF_BINARY_ADD, true, to_doubles(keys))));
  }
}

TEST(Diff, SubtractsNeighboursAlongEachDimensionOfEachForm) {
  const auto differences = [](const Line& line) {
    Line result;
    for (std::size_t i = 1; i < line.size(); ++i) result.push_back(line[i] - line[i - 1]);
    return result;
  };
  const auto twice = [&](const Line& line) { return differences(differences(line)); };
  for (const array& in : forms_of(signed_noise(dim4(5, 3, 4))))
    for (int dim = 0; dim < 3; ++dim) {
      EXPECT_TRUE(holds(af::diff1(in, dim), map_lines(in, dim, differences)));
      EXPECT_TRUE(holds(af::diff2(in, dim), map_lines(in, dim, twice)));
    }
  for (const af::dtype type : kAllTypes) EXPECT_EQ(af::diff1(af::constant(1, 3, type)).type(), type);
}

TEST(Diff, FusesWithItsProducer) {
  const array x = from_vector<float>({1, 2, 4, 7});
  const Cost cost;
  EXPECT_TRUE(holds(af::diff1(x * 2), {2, 4, 6}));
  EXPECT_EQ(cost.launches(), 1);
}

TEST(Scans, MapEmptyAndTooShortToEmpty) {
  const array empty(0, u8);
  EXPECT_TRUE(af::accum(empty).isempty());
  EXPECT_EQ(af::scanByKey(empty, empty).type(), u32);
  EXPECT_TRUE(af::diff1(empty).isempty());
  EXPECT_TRUE(af::diff1(af::range(1)).isempty());
  EXPECT_TRUE(af::diff2(af::range(2)).isempty());
}

TEST(Scans, RefuseBadArguments) {
  const array x = af::range(3);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "accum: the dimension", [&] { af::accum(x, 4); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "diff2: the dimension", [&] { af::diff2(x, -1); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "each value needs one key", [&] { af::scanByKey(af::range(2), x); }));
}

}  // namespace
