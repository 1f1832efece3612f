// matmul, dot and einsum. The sums of products here are exact in f32, in any order.
#define AF_DEFINE_CUDA_TYPES
#include <af/cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <barrier>
#include <map>
#include <thread>

#include "support/matrices.h"

namespace test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

HostArray oriented(const HostArray& in, af::matProp option) {
  if (option == AF_MAT_NONE) return in;
  return option == AF_MAT_TRANS ? transposed(in) : adjoint(in);
}

using Matmul = testing::TestWithParam<af::dtype>;
INSTANTIATE_TEST_SUITE_P(, Matmul, testing::ValuesIn(kMatrixTypes), type_name);

TEST_P(Matmul, TakesEachOptionOnMatricesRowsAndColumns) {
  for (const auto [m, k, n] :
       {std::array{7, 13, 5}, {1, 13, 5}, {7, 13, 1}, {1, 13, 1}, {7, 1, 5}, {1, 1, 1}})
    for (const af::matProp left : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS})
      for (const af::matProp right : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS}) {
        const HostArray a = matrices(GetParam(), dim4(m, k), 1), b = matrices(GetParam(), dim4(k, n), 2);
        EXPECT_TRUE(
            matches(af::matmul(oriented(a, left).upload(), oriented(b, right).upload(), left, right), a * b))
            << m << " x " << k << " x " << n << ", options " << left << " and " << right;
      }
}

TEST_P(Matmul, MultipliesLargerPrimeSizes) {
  const HostArray a = matrices(GetParam(), dim4(131, 67), 1), b = matrices(GetParam(), dim4(67, 37), 2);
  EXPECT_TRUE(matches(af::matmul(a.upload(), b.upload()), a * b));
}

TEST_P(Matmul, BroadcastsBatches) {
  const std::array batches{dim4(1, 1, 1, 1), dim4(1, 1, 2, 1), dim4(1, 1, 1, 3), dim4(1, 1, 2, 3)};
  for (const dim4& left : batches)
    for (const dim4& right : batches) {
      const HostArray a = matrices(GetParam(), left * dim4(5, 7), 1),
                      b = matrices(GetParam(), right * dim4(7, 3), 2);
      EXPECT_TRUE(matches(af::matmul(a.upload(), b.upload()), a * b)) << left << " by " << right;
    }
}

TEST_P(Matmul, ReadsSlicesTransposesAndTiledBatchesWhereTheyLie) {
  const HostArray whole = matrices(GetParam(), dim4(11, 13, 4)), b = matrices(GetParam(), dim4(5, 3), 1);
  const HostArray part = tabulate(GetParam(), dim4(5, 5, 2), [&](const dim4& at) {
    return whole[dim4(at[0] + 2, 2 * at[1] + 1, 2 * at[2] + 1)];
  });
  const array slice = whole.upload()(seq(2, 6), seq(1, 9, 2), seq(1, 3, 2)), right = b.upload();
  const Cost cost;
  EXPECT_TRUE(matches(af::matmul(slice, right), part * b));
  EXPECT_TRUE(matches(af::matmul(slice.T(), af::tile(right, 1, 1, 2)), transposed(part) * b));
  EXPECT_TRUE(matches(af::matmul(right.H(), slice.H()), adjoint(b) * adjoint(part)));
  EXPECT_TRUE(matches(af::matmulTT(slice.T(), right.T()), part * b));
  EXPECT_EQ(cost.launches(), 0);
}

/// This comes first, as a library is most at risk while it starts.
TEST(FirstProducts, ManyThreadsMayAskForThemAtOnce) {
  constexpr int kThreads = 8, kSide = 20;
  const af::array ones = af::constant(1, kSide, kSide).copy();
  std::barrier start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int number = 0; number < kThreads; ++number)
    threads.emplace_back([&, number] {
      const af::array scaled = (ones * number).copy();
      start.arrive_and_wait();
      EXPECT_THAT(to_vector<float>(af::matmul(ones, scaled)), testing::Each(kSide * number));
    });
}

TEST(MatmulOf, AnyOtherFormGivesTheSameValues) {
  const HostArray a = matrices(c32, dim4(7, 5), 1), b = matrices(c32, dim4(5, 7), 2);
  const array right = b.upload();
  for (const array& left : forms_of(a.upload())) {
    EXPECT_TRUE(matches(af::matmul(left, right), a * b));
    EXPECT_TRUE(matches(af::matmulNT(left, left), a * transposed(a)));
    EXPECT_TRUE(matches(af::matmulTN(left, left), transposed(a) * a));
    EXPECT_TRUE(matches(af::matmul(af::conjg(left), right), adjoint(transposed(a)) * b));
  }
  const array row = a.upload().row(3), repeated = af::tile(right.col(0), 1, 3),
              gaps = a.upload()(seq(0, 6, 2), span);
  for (const auto& [left, other] :
       {std::pair(row, right), std::pair(right.T(), row.T()), std::pair(gaps, repeated)}) {
    const array product = af::matmul(left, other);
    EXPECT_TRUE(matches(product, download(left) * download(other)));
  }
}

TEST(MatmulOf, ATransposedExpressionStoresItOnce) {
  const array x = matrices(f32, dim4(7, 5)).upload(), doubled = x * 2;
  const Cost cost;
  const array product = af::matmul(doubled.T(), doubled);
  product.eval();
  EXPECT_EQ(cost.launches(), 1);
  EXPECT_TRUE(matches(product, transposed(download(doubled)) * download(doubled)));
}

TEST(MatmulOf, MoreMatricesThanAGridHoldsReachesTheLast) {
  const HostArray a = matrices(f32, dim4(2, 2, 70001), 1), b = matrices(f32, dim4(2, 1, 70001), 2);
  EXPECT_TRUE(matches(af::matmul(a.upload(), b.upload()), a * b));
}

TEST(MatmulOf, HalvesAddsInSinglePrecision) {
  for (const af::dtype type : {f16, bf16}) {
    const HostArray a = matrices(type, dim4(5, 4099, 2), 1), b = matrices(type, dim4(4099, 3), 2);
    EXPECT_TRUE(matches(af::matmul(a.upload(), b.upload()), a * b));
  }
}

TEST(MatmulOf, AComplexVectorReadsNothingPastItsEnd) {
  if (af::getActiveBackend() != AF_BACKEND_CPU) GTEST_SKIP() << "it guards the host's memory";
  constexpr int kTerms = 40;
  const long page = sysconf(_SC_PAGESIZE);
  char* const memory =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  for (const af::dtype type : kComplexTypes)
    for (const int rows : {21, 22, 23}) {
      const char* const first = memory + page - af::getSizeOf(type) * 2 * kTerms;
      const array zeros = af::borrowArray(dim4(2, kTerms), first, type), a = af::randu(rows, kTerms, type);
      EXPECT_FALSE(af::anyTrue<bool>(af::matmulNT(a, zeros.row(1))));
    }
  munmap(memory, 2 * page);
}

TEST(MatmulOf, SignedBytesGivesSingles) {
  HostArray a = sample(s8, dim4(5, 7), 1);
  const HostArray b = sample(s8, dim4(7, 3), 2);
  const array product = af::matmul(a.upload(), b.upload());
  a.type = f32;
  EXPECT_TRUE(matches(product, a * b));
}

TEST(MatmulOf, SinglesKeepsEveryBitUnlessTf32IsAskedFor) {
  const HostArray a =
      tabulate(f32, dim4(256, 256), [](const dim4& at) { return 1 + std::ldexp(Real(at[0] + at[1]), -23); });
  const array one = identities(f32, a.dims).upload();
  EXPECT_TRUE(matches(af::matmul(a.upload(), one), a));
  if (af::getActiveBackend() != AF_BACKEND_CUDA) return;
  std::array<char, 64> name{}, platform{}, toolkit{}, compute{};
  af::deviceInfo(name.data(), platform.data(), toolkit.data(), compute.data());
  afcu_cublasSetMathMode(CUBLAS_TF32_TENSOR_OP_MATH);
  const array rounded = af::matmul(a.upload(), one);
  afcu_cublasSetMathMode(CUBLAS_DEFAULT_MATH);
  EXPECT_EQ(static_cast<bool>(matches(rounded, a)), std::stod(compute.data()) < 8);
  EXPECT_TRUE(matches(af::matmul(a.upload(), one), a));
}

TEST(MatmulOf, ReusedMemoryIgnoresWhatWasThere) {
  for (const int columns : {1, 3}) {
    const HostArray a = matrices(f32, dim4(37, 5), 1), b = matrices(f32, dim4(5, columns), 2);
    const array left = a.upload(), right = b.upload();
    af::deviceGC();
    tabulate(f32, dim4(37, columns), [](const dim4&) { return kNaN; }).upload();
    EXPECT_TRUE(matches(af::matmul(left, right), a * b));
  }
}

TEST(MatmulOf, AChainIsGroupedToStaySmall) {
  // Grouped from either end, this would make a matrix of 4 TB.
  const HostArray column =
      tabulate(f32, dim4(1 << 20), [](const dim4& at) { return at[0] % 1024 == 0 ? 1 : 0; });
  const array x = column.upload();
  EXPECT_EQ(to_vector<float>(af::matmul(x, x.T(), x))[1024], 1024);
  EXPECT_EQ(to_vector<float>(af::matmul(x.T(), x, x.T(), x)), std::vector{1024.F * 1024});
  const HostArray a = matrices(f64, dim4(2, 3), 1), b = matrices(f64, dim4(3, 7, 2), 2),
                  c = matrices(f64, dim4(7, 1), 3), d = matrices(f64, dim4(1, 5), 4);
  EXPECT_TRUE(matches(af::matmul(a.upload(), b.upload(), c.upload(), d.upload()), a * b * c * d));
}

TEST(MatmulOf, AChainMayHoldSparseMatrices) {
  const HostArray a = matrices(f64, dim4(5, 5), 1), x = matrices(f64, dim4(5), 2);
  const array sparse = af::sparse(a.upload());
  EXPECT_TRUE(matches(af::matmul(x.upload().T(), sparse, sparse, x.upload()), transposed(x) * a * a * x));
}

TEST(MatmulOf, NoTermsGivesZeros) {
  const auto zeros = [](af::dtype type, const dim4& dims) {
    return tabulate(type, dims, [](const dim4&) { return 0; });
  };
  const array ones = af::constant(1, 2, 3);
  EXPECT_TRUE(matches(af::matmul(array(3, 0), array(0, 4)), zeros(f32, {3, 4})));
  EXPECT_TRUE(matches(af::matmul(array(0, 3, c64), array(4, 0, 2, c64), AF_MAT_CTRANS, AF_MAT_TRANS),
                      zeros(c64, {3, 4, 2})));
  EXPECT_TRUE(matches(af::matmul(array(3, 0, s8), array(0, 4, s8)), zeros(f32, {3, 4})));
  EXPECT_TRUE(matches(af::matmul(ones, array(3, 0), array(0, 4)), zeros(f32, {2, 4})));
  EXPECT_TRUE(matches(af::einsum("ij,jk->ki", array(3, 0), array(0, 4)), zeros(f32, {4, 3})));
  EXPECT_TRUE(matches(af::einsum("ij->j", array(0, 3, b8)), zeros(u32, 3)));
  EXPECT_EQ(af::matmul(ones, array(3, 0)).dims(), dim4(2, 0, 1));
  EXPECT_EQ(af::matmul(ones, array(3, 4, 0)).dims(), dim4(2, 4, 0));
  EXPECT_EQ(af::matmul(af::sparse(ones), array(3, 0)).dims(), dim4(2, 0, 1));
  EXPECT_EQ(af::einsum("ij,jk", ones, array(3, 0)).dims(), dim4(2, 0, 1));

  const float two = 2;
  const array total = ones.copy();
  af_array handle = total.get();
  EXPECT_EQ(af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, &two, array(2, 0).get(), array(0, 3).get(), &two),
            AF_SUCCESS);
  EXPECT_THAT(to_vector<float>(total), testing::Each(2));
}

TEST(MatmulOf, ComplexMemoryNeedOnlyBeAlignedToItsParts) {
  if (af::getActiveBackend() == AF_BACKEND_OPENCL) GTEST_SKIP() << "a cl_mem has no offset";
  for (const af::dtype type : {c32, c64}) {
    // Rows of more than 8 entries go to cuSPARSE.
    const HostArray a = matrices(type, dim4(12, 12), 1);
    const array stored = a.upload(),
                parts = af::flat(af::join(0, af::flat(real(stored)).T(), af::flat(imag(stored)).T()));
    const array memory = af::join(0, parts(0), parts);
    char* const first = static_cast<char*>(memory.device<void>()) + af::getSizeOf(memory.type());
    const array borrowed = af::borrowArray(a.dims, first, type);
    EXPECT_TRUE(matches(af::matmul(borrowed, borrowed.H()), a * adjoint(a)));
    EXPECT_TRUE(matches(af::einsum("ij,jk", stored, borrowed), a * a));
    EXPECT_TRUE(matches(af::matmul(af::sparse(stored), borrowed), a * a));
    EXPECT_TRUE(matches(af::solve(borrowed, stored, AF_MAT_UPPER),
                        download(af::solve(stored, stored, AF_MAT_UPPER))));
    const array swaps = af::range(dim4(12), 0, s32) + 1;
    EXPECT_TRUE(matches(af::solveLU(borrowed, swaps, stored), download(af::solveLU(stored, swaps, stored))));
    memory.unlock();
  }
}

TEST(MatmulOf, SeveralThreadsShareADevice) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned salt = 0; salt < 4; ++salt)
    threads.emplace_back([salt] {
      const HostArray a = matrices(f32, dim4(31, 31), salt), square = a * a;
      const array x = a.upload();
      for (int turn = 0; turn < 10; ++turn) EXPECT_TRUE(matches(af::matmul(x, x), square));
    });
}

TEST(MatmulOf, BadOperandsSaysWhich) {
  const array a = af::constant(1, 2, 3), b = af::constant(1, 3, 4);
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "matmul: lhs [2 3 1 1] has 3 columns but rhs [2 3 1 1] has 2 rows",
                         [&] { af::matmul(a, a); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "matmulTN: the transposed lhs [3 2 1 1] has 2 columns",
                         [&] { af::matmulTN(a, b); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "b [3 4 1 1] has 4 columns but c [2 3 1 1]", [&] { af::matmul(a, b, a); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "rhs [0 1 1 1] has 0 rows", [&] { af::matmul(a, array()); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "differ in dimension 3",
                         [&] { af::matmul(af::tile(a, 1, 1, 1, 2), af::tile(b, 1, 1, 1, 3)); }));
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "a [2 3 2 1] and c [4 3 3 1]",
                         [&] { af::matmul(af::tile(a, 1, 1, 2), b, af::tile(b.T(), 1, 1, 3)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "s32", [&] { af::matmul(a.as(s32), b.as(s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "AF_MAT_CTRANS", [&] { af::matmul(a, b, AF_MAT_UPPER); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "too large", [] {
    af::matmul(af::constant(1, dim4(1, 1LL << 31)), af::constant(1, dim4(1LL << 31)));
  }));
}

TEST(Dot, ConjugatesOnlyIfAsked) {
  for (const af::dtype type : {f16, bf16, f32, f64, c32, c64}) {
    const HostArray x = matrices(type, dim4(1009), 1), y = matrices(type, dim4(1009), 2);
    EXPECT_TRUE(matches(af::dot(x.upload(), y.upload()), transposed(x) * y));
    EXPECT_TRUE(matches(af::dot(x.upload(), y.upload(), AF_MAT_CONJ), adjoint(x) * y));
    EXPECT_TRUE(matches(af::dot(x.upload(), y.upload(), AF_MAT_NONE, AF_MAT_CONJ), adjoint(y) * x));
  }
}

TEST(Dot, FusesAndDoesNotStall) {
  const array ones = af::constant(1, 20'000'000);
  const Cost cost;
  EXPECT_EQ(af::dot<float>(ones, ones), 2e7F);
  EXPECT_LT(cost.bytes_stored(), 1 << 20);
  EXPECT_EQ(af::dot<double>(array(), array()), 0);
}

TEST(Dot, AHostNumberIsAsWideAsItsType) {
  const array x{4097.F, 0.5F}, halves = af::constant(300, 2, f16);
  EXPECT_EQ(af::dot<double>(x, x), 4097.0 * 4097 + 0.25);
  EXPECT_EQ(af::dot<float>(halves, halves), 180000);
  EXPECT_EQ(af::dot<array>(halves, halves).type(), f16);
}

TEST(Dot, RefusesAllButTwoLikeColumns) {
  const array x = af::constant(1, 3);
  EXPECT_TRUE(fails_with(AF_ERR_BATCH, "rhs must be a column", [&] { af::dot(x, x.T()); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "lhs has 3 elements, but rhs has 6", [&] { af::dot(x, af::tile(x, 2)); }));
  EXPECT_TRUE(fails_with(AF_ERR_DIFF_TYPE, "f32 and f16", [&] { af::dot(x, x.as(f16)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "u8", [&] { af::dot(x.as(u8), x.as(u8)); }));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "AF_MAT_CONJ", [&] { af::dot(x, x, AF_MAT_TRANS); }));
}

/// Compares `einsum` with a loop over every value of every letter.
void expect_einsum(const std::vector<std::string>& inputs, const std::string& output, af::dtype type = f64,
                   af::dtype result_type = f64) {
  const std::map<char, dim_t> extents{{'b', 2}, {'h', 3}, {'i', 5}, {'j', 7}, {'k', 3}, {'l', 2}, {'u', 1}};
  const auto by_letters = [](const std::string& letters, const std::map<char, dim_t>& numbers,
                             dim_t otherwise) {
    dim4 found(otherwise, otherwise, otherwise, otherwise);
    for (unsigned axis = 0; axis < letters.size(); ++axis) found[axis] = numbers.at(letters[axis]);
    return found;
  };
  std::vector<HostArray> operands;
  std::vector<array> uploaded;
  std::string subscripts;
  std::map<char, dim_t> at;
  for (const std::string& letters : inputs) {
    operands.push_back(
        (is_floating(type) ? matrices : sample)(type, by_letters(letters, extents, 1), operands.size()));
    uploaded.push_back(operands.back().upload());
    subscripts += (operands.size() > 1 ? "," : "") + letters;
    for (const char letter : letters) at[letter] = 0;
  }
  HostArray expected = tabulate(result_type, by_letters(output, extents, 1), [](const dim4&) { return 0; });
  const auto has_advanced = [&](auto& entry) {
    return (entry.second = (entry.second + 1) % extents.at(entry.first)) != 0;
  };
  do {
    Number term = 1;
    for (std::size_t i = 0; i < inputs.size(); ++i) term *= operands[i][by_letters(inputs[i], at, 0)];
    expected[by_letters(output, at, 0)] += term;
  } while (std::ranges::any_of(at, has_advanced));
  subscripts += "->" + output;
  EXPECT_TRUE(matches(af::einsum(subscripts.c_str(), uploaded.size(), uploaded.data()),
                      listed(result_type, expected.dims, expected.values)))
      << subscripts;
}

TEST(Einsum, RearrangesAndSumsOneOperand) {
  for (const char* const output : {"kij", "ki", ""}) expect_einsum({"ijk"}, output);
  for (const char* const output : {"ji", "j"}) expect_einsum({"iji"}, output);
  expect_einsum({"ii"}, "");
  expect_einsum({"uiu"}, "iu");
}

TEST(Einsum, ContractsTwoOperands) {
  expect_einsum({"ij", "jk"}, "ki");
  expect_einsum({"bhij", "bhkj"}, "bhik");
  expect_einsum({"ijk", "kjl"}, "il");
  expect_einsum({"ijl", "jk"}, "k");
  expect_einsum({"ij", "j"}, "i");
  expect_einsum({"ij", "ij"}, "j");
  expect_einsum({"i", "j"}, "ji");
  expect_einsum({"iij", "jk"}, "ik");
  expect_einsum({"iu", "uk"}, "ik");
  expect_einsum({"", "i"}, "i");
}

TEST(Einsum, ContractsManyOperands) {
  expect_einsum({"ij", "kl", "jk"}, "il");
  expect_einsum({"ib", "ijk", "jb", "kb"}, "b");
}

TEST(Einsum, KeepsFloatingTypesAndWidensIntegers) {
  for (const af::dtype type : {f16, bf16, f32, c64}) expect_einsum({"ijb", "kjb"}, "ikb", type, type);
  expect_einsum({"ij", "ij"}, "", f16, f16);
  expect_einsum({"ij", "jk"}, "ik", u8, u32);
  EXPECT_EQ(af::einsum("i,i", af::constant(1, 3, s32), af::constant(1, 3, c32)).type(), c32);
}

TEST(Einsum, WithoutAnArrowSortsTheSingleLettersAndCopiesNothing) {
  const HostArray a = matrices(f32, dim4(7, 2, 5), 1), b = matrices(f32, dim4(3, 7, 2), 2);
  const array left = a.upload(), right = b.upload();
  const Cost cost;
  const array product = af::einsum("yza, byz", left, right);
  EXPECT_EQ(cost.launches(), 0);
  EXPECT_TRUE(
      matches(product, transposed(listed(f32, dim4(3, 14), b.values) * listed(f32, dim4(14, 5), a.values))));
}

TEST(Einsum, SaysWhatIsWrongWithItsArguments) {
  const array a = af::constant(1, 2, 3);
  EXPECT_TRUE(fails_with(AF_ERR_SIZE,
                         "'j' has the extent 2 in dimension 0 of operand 1, of shape [2 3 1 1], but 3",
                         [&] { af::einsum("ij,jk", a, a); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "names only 1", [&] { af::einsum("i", a); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "'j' has the extent 0", [&] { af::einsum("ij,j", a, array()); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "for 2 operands, but there are 1", [&] { af::einsum("ij,jk", a); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "has a '.'", [&] { af::einsum("...ij", a); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "result's 'k'", [&] { af::einsum("ij->k", a); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "result's 'i'", [&] { af::einsum("ij->ii", a); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "more than 8", [&] { af::einsum("ij,kl,mn,op,qr", a, a, a, a, a); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null", [&] { af::einsum(nullptr, a); }));
}

}  // namespace
}  // namespace test
