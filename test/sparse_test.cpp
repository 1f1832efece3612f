// Matrices hold small whole numbers, so every order of adding gives exactly the same sums.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/matrices.h"

namespace test {
namespace {

using af::array;
using af::dim4;
using af::sparse;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kFormats{AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO};
constexpr std::array kOptions{AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS};

/// About a quarter is filled, and row 1 and column 2 are empty.
HostArray scattered(af::dtype type, const dim4& dims, unsigned salt = 0) {
  const HostArray values = centred(type, dims, salt), chance = sample(f32, dims, salt + 100);
  return tabulate(type, dims, [&](const dim4& at) {
    return chance[at].real() < 25 && at[0] != 1 && at[1] != 2 ? values[at] : Number();
  });
}

HostArray turned(const HostArray& x, af::matProp option) {
  if (option == AF_MAT_NONE) return x;
  return option == AF_MAT_TRANS ? transposed(x) : adjoint(x);
}

/// The rows are [1 0 2], [0 0 0] and [0 3 4].
array small() { return {{3, 3}, {1.F, 0.F, 0.F, 0.F, 0.F, 3.F, 2.F, 0.F, 4.F}}; }

TEST(Sparse, ListsItsPartsInEachFormat) {
  const array csr = sparse(small());
  EXPECT_TRUE(csr.issparse());
  EXPECT_FALSE(small().issparse());
  EXPECT_EQ(csr.dims(), dim4(3, 3));
  EXPECT_EQ(csr.elements(), 9);
  EXPECT_EQ(sparseGetNNZ(csr), 4);
  EXPECT_THAT(to_vector<float>(sparseGetValues(csr)), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(to_vector<int>(sparseGetRowIdx(csr)), ElementsAre(0, 2, 2, 4));
  EXPECT_THAT(to_vector<int>(sparseGetColIdx(csr)), ElementsAre(0, 2, 1, 2));

  array values, rows, columns;
  af::storage format{};
  sparseGetInfo(values, rows, columns, format, sparseConvertTo(csr, AF_STORAGE_COO));
  EXPECT_EQ(format, AF_STORAGE_COO);
  EXPECT_THAT(to_vector<float>(values), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(to_vector<int>(rows), ElementsAre(0, 2, 0, 2));
  EXPECT_THAT(to_vector<int>(columns), ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(to_vector<int>(sparseGetColIdx(sparse(small(), AF_STORAGE_CSC))), ElementsAre(0, 1, 2, 4));
}

TEST(Sparse, ConvertsAndTransposesInEachFormatAndType) {
  for (const af::dtype type : kMatrixTypes)
    for (const af::storage from : kFormats) {
      SCOPED_TRACE(name_of(type) + " from " + std::to_string(from));
      const HostArray x = scattered(type, {37, 23});
      const array matrix = sparse(x.upload(), from);
      for (const af::storage to : kFormats) {
        const array converted = sparseConvertTo(matrix, to);
        EXPECT_EQ(sparseGetStorage(converted), to);
        EXPECT_TRUE(matches(dense(converted), x));
      }
      EXPECT_TRUE(matches(dense(matrix.T()), turned(x, AF_MAT_TRANS)));
      EXPECT_TRUE(matches(sparseConvertTo(matrix.H(), AF_STORAGE_DENSE), turned(x, AF_MAT_CTRANS)));
    }
}

TEST(Sparse, PartsMayBeViewsInAnyOrderWithRepeats) {
  const array values{4.F, 2.F, 1.F, 1.F, 2.F}, rows{2, 0, 2, 0, 2}, columns{2, 2, 1, 0, 1};
  for (int form = 0; form < 3; ++form)
    EXPECT_TRUE(matches(dense(sparse(3, 3, forms_of(values)[form], forms_of(rows)[form],
                                     forms_of(columns)[form], AF_STORAGE_COO)),
                        download(small())));
  const std::array host_values{2.F, 1.F, 1.F, 4.F, 2.F};
  const std::vector<int> offsets{0, 2, 2, 5}, indices{2, 0, 1, 2, 1};
  const array csr = af::sparse(3, 3, 5, host_values.data(), offsets.data(), indices.data());
  EXPECT_THAT(to_vector<int>(sparseGetColIdx(csr)), ElementsAre(2, 0, 1, 2, 1));
  EXPECT_TRUE(matches(dense(csr), download(small())));
}

TEST(Sparse, IsAValue) {
  array values{1.F, 2.F};
  const array matrix = sparse(2, 2, values, {0, 1}, {1, 0}, AF_STORAGE_COO);
  array copy = matrix.copy(), part = sparseGetValues(matrix);
  values(0) = 7;
  part(1) = 8;
  af::eval(copy, part);
  copy *= 2;
  EXPECT_THAT(to_vector<float>(dense(matrix)), ElementsAre(0, 2, 1, 0));
  EXPECT_THAT(to_vector<double>(dense(copy.as(f64))), ElementsAre(0, 4, 2, 0));
}

TEST(Sparse, MayBeFarTooLargeToBeDense) {
  constexpr int kSide = 1'000'003;
  const array matrix = sparse(kSide, kSide, {1.F, 2.F}, {kSide - 1, 5}, {7, kSide - 2}, AF_STORAGE_COO);
  const array sum = matrix + matrix.T();
  sum.eval();
  EXPECT_THAT(to_vector<int>(sparseGetRowIdx(sum)), ElementsAre(kSide - 2, kSide - 1, 5, 7));
  EXPECT_LT(sum.allocated(), 100'000);
}

TEST(Sparse, MayHaveNoEntries) {
  const HostArray zeros = mapped(f64, sample(f64, {3, 3}), [](Number) { return 0; });
  for (const af::storage format : kFormats) {
    const array matrix = sparse(zeros.upload(), format);
    EXPECT_EQ(sparseGetNNZ(matrix), 0);
    EXPECT_TRUE(matches(dense((matrix.T() + matrix) * small() * 2), zeros));
    EXPECT_TRUE(matches(dense(sparse(3, 3, sparseGetValues(matrix), sparseGetRowIdx(matrix),
                                     sparseGetColIdx(matrix), format)),
                        zeros));
  }
}

TEST(Sparse, AnIndexOutOfRangeIsNamed) {
  const array values{1.F, 2.F, 3.F}, inside{0, 1, 1};
  const auto making = [&](const array& rows, const array& columns, af::storage format) {
    return [=] { sparse(2, 4, values, rows, columns, format); };
  };
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "entry 1 has the column index 4, but the columns are 0 to 3",
                         making(inside, {0, 4, 9}, AF_STORAGE_COO)));
  EXPECT_TRUE(
      fails_with(AF_ERR_ARG, "entry 2 has the row index -1", making({0, 0, -1}, inside, AF_STORAGE_COO)));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "but run from 1 to 4", making({1, 2, 4}, inside, AF_STORAGE_CSR)));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "column 1 starts at offset 9 but ends at 2",
                         making(inside, {0, 9, 2, 2, 3}, AF_STORAGE_CSC)));
  EXPECT_TRUE(
      fails_with(AF_ERR_SIZE, "4 columns need 5 column offsets", making(inside, inside, AF_STORAGE_CSC)));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "3 values, but 2 row indices", making({0, 1}, inside, AF_STORAGE_COO)));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "must be s32", making(inside.as(u32), inside, AF_STORAGE_COO)));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "the storage must be", making(inside, inside, AF_STORAGE_DENSE)));
}

TEST(Sparse, DenseFunctionsRefuseIt) {
  array matrix = sparse(small()), whole = small();
  const std::vector<std::function<void()>> calls{
      [&] { af::sum(matrix); },          [&] { af::sin(matrix); },        [&] { af::fft(matrix); },
      [&] { matrix.host<float>(); },     [&] { matrix.device<float>(); }, [&] { matrix(0) = 1; },
      [&] { whole(af::span) = matrix; }, [&] { matrix(0, 0).eval(); },    [&] { af::join(0, whole, matrix); },
      [&] { af::sort(matrix); },         [&] { af::moddims(matrix, 9); }, [&] { (matrix < 1).eval(); }};
  for (const auto& call : calls)
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "got a sparse one (CSR f32 [3 3 1 1]); convert it with dense", call));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "dense: needs a sparse matrix", [&] { dense(whole); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "not s32", [&] { matrix.as(s32); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "not s32", [&] { sparse(whole.as(s32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "one matrix", [&] { sparse(array(2, 2, 2)); }));
}

TEST(Sparse, ArithmeticStaysSparseWhereZerosStayZero) {
  const HostArray x = scattered(f32, {37, 23}), y = scattered(c32, {37, 23}, 1),
                  full = centred(f32, {37, 23}, 2), row = centred(f32, {1, 23});
  const array a = sparse(x.upload()), b = sparse(y.upload(), AF_STORAGE_COO);
  EXPECT_TRUE(matches(dense(a + b), zipped(c32, x, y, std::plus())));
  EXPECT_TRUE(matches(dense(a - b), zipped(c32, x, y, std::minus())));
  EXPECT_TRUE(matches(a + full.upload(), zipped(f32, x, full, std::plus())));
  EXPECT_TRUE(matches(full.upload() - a, zipped(f32, full, x, std::minus())));
  EXPECT_TRUE(matches(dense(a * full.upload()), zipped(f32, x, full, std::multiplies())));
  EXPECT_TRUE(matches(dense(row.upload() * a), zipped(f32, x, row, std::multiplies())));
  EXPECT_TRUE(matches(dense(-a / 4), mapped(f32, x, [](Number value) { return value / -4.0L; })));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "use matmul", [&] { (a * b).eval(); }));
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "divide by a sparse", [&] { (1 / a).eval(); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "differ", [&] { (a + a.T()).eval(); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "does not broadcast", [&] { (a * array(1, 1, 2)).eval(); }));
}

TEST(Sparse, MultipliesDenseMatricesOnEitherSide) {
  for (const af::dtype type : kMatrixTypes) {
    const HostArray x = scattered(type, {37, 23});
    const array matrix = sparse(x.upload());
    for (const af::matProp option : kOptions) {
      SCOPED_TRACE(name_of(type) + " with option " + std::to_string(option));
      const HostArray factor = turned(x, option), column = centred(type, factor.dims[1], 1),
                      right = centred(type, {factor.dims[1], 3, 2}, 2),
                      left = centred(type, {5, factor.dims[0]}, 3);
      EXPECT_TRUE(matches(matmul(matrix, column.upload(), option), factor * column));
      EXPECT_TRUE(matches(matmul(matrix, right.upload(), option), factor * right));
      EXPECT_TRUE(matches(matmul(left.upload(), matrix, AF_MAT_NONE, option), left * factor));
    }
  }
}

TEST(Sparse, MultipliesInEachFormatAndTakesViews) {
  const HostArray x = scattered(f32, {37, 23}), right = centred(f32, {23, 3});
  for (const af::storage format : kFormats)
    for (const array& form : forms_of(right.upload()))
      EXPECT_TRUE(matches(matmul(sparse(x.upload(), format), form), x * right));
  EXPECT_THAT(to_vector<float>(matmul(sparse(af::constant(0, 2, 3)), small().col(0))), ElementsAre(0, 0));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "cannot multiply 3 x 3 by 23 x 3",
                         [&] { matmul(sparse(small()), right.upload()); }));
  EXPECT_EQ(to_doubles(matmul(sparse(small()), small().T().as(f64))), to_doubles(matmulNT(small(), small())));
}

TEST(Sparse, TimesSparseIsSparse) {
  for (const af::dtype type : kMatrixTypes) {
    const HostArray x = scattered(type, {37, 23}), y = scattered(type, {37, 11}, 1);
    const array product = matmul(sparse(x.upload()), sparse(y.upload(), AF_STORAGE_COO), AF_MAT_CTRANS);
    ASSERT_TRUE(product.issparse());
    EXPECT_TRUE(matches(dense(product), adjoint(x) * y)) << name_of(type);
  }
  const array corner = sparse(2, 2, array{1.F}, array{0}, array{1}, AF_STORAGE_COO);
  EXPECT_EQ(sparseGetNNZ(matmul(corner, corner)), 0);
}

TEST(Sparse, SolveUndoesAProduct) {
  for (const af::dtype type : kMatrixTypes) {
    // The large entries are off the diagonal, so rows need swapping.
    const HostArray rest = scattered(type, {31, 31}), x = centred(type, {31, 2}, 1);
    const HostArray a = tabulate(type, rest.dims,
                                 [&](const dim4& at) { return at[0] == (at[1] + 1) % 31 ? 1000 : rest[at]; });
    EXPECT_TRUE(is_near(solve(sparse(a.upload(), AF_STORAGE_CSC), (a * x).upload()), x)) << name_of(type);
  }
  const array b{1.F, 2.F, 3.F};
  EXPECT_TRUE(
      fails_with(AF_ERR_RUNTIME, "singular: the pivot for its column", [&] { solve(sparse(small()), b); }));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "no entries", [&] { solve(sparse(small() * 0), b); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "must be square", [&] { solve(sparse(small().cols(0, 1)), b); }));
  EXPECT_TRUE(
      fails_with(AF_ERR_NOT_SUPPORTED, "AF_MAT_NONE", [&] { solve(sparse(small()), b, AF_MAT_UPPER); }));
}

TEST(Sparse, Prints) {
  std::ostringstream text;
  text << sparse(small());
  EXPECT_EQ(text.str(), "CSR f32 [3 3 1 1], 4 entries\n  (0, 0)  1\n  (0, 2)  2\n  (2, 1)  3\n  (2, 2)  4");
  const char* const parts = af::toString("A", sparse(small()), 1);
  EXPECT_THAT(parts,
              HasSubstr("A\nStorage Format : AF_STORAGE_CSR\n[3 3 1 1]\nA: Values\n[4 1 1 1]\n    1.0 \n"));
  EXPECT_THAT(parts, HasSubstr("A: ColIdx\n"));
  af::freeHost(parts);
}

class MatrixMarket : public testing::Test {
 protected:
  ~MatrixMarket() override { std::filesystem::remove(path_); }

  const char* file() const { return path_.c_str(); }
  array load(const std::string& text) const {
    std::ofstream(path_) << text;
    return af::loadMatrixMarket(file());
  }
  array load_matrix(const std::string& text) const { return load("%%MatrixMarket matrix " + text); }
  std::string saved(const array& matrix, const char* qualifiers = "") const {
    af::saveMatrixMarket(file(), matrix, qualifiers);
    return (std::ostringstream() << std::ifstream(path_).rdbuf()).str();
  }

 private:
  std::filesystem::path path_ = testing::TempDir() + "arrayfuse-" + std::to_string(getpid()) + ".mtx";
};

TEST_F(MatrixMarket, AFewLinesCannotClaimAHugeMatrixUnlessTheLimitIsRaised) {
  const auto tall = [](const char* rows) {
    return std::string("%%MatrixMarket matrix coordinate real general\n") + rows + " 2000000000 1\n1 1 5\n";
  };
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "299999999 empty rows", [&] { load(tall("300000000")); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "AF_MAX_BLANK_ELEMENTS", [&] { load(tall("34000000")); }));
  setenv("AF_MAX_BLANK_ELEMENTS", "40000000", 1);
  EXPECT_EQ(load(tall("34000000")).dims(), dim4(34'000'000, 2'000'000'000));
  unsetenv("AF_MAX_BLANK_ELEMENTS");
}

TEST_F(MatrixMarket, ReadsEachFieldAndSymmetry) {
  const auto reads = [&](const std::string& text, af::dtype type, const std::vector<Number>& values) {
    const array matrix = load_matrix(text);
    EXPECT_EQ(matrix.issparse(), text.starts_with("coordinate")) << text;
    EXPECT_TRUE(
        matches(sparseConvertTo(matrix, AF_STORAGE_DENSE), listed(type, {2, std::ssize(values) / 2}, values)))
        << text;
  };
  reads("coordinate real general\n2 3 3\n2 3 0.1\n1 1 -2\n1 1 5\n", f64, {3, 0, 0, 0, 0, 0.1});
  reads("coordinate integer symmetric\n2 2 2\n1 1 4\n2 1 7\n", f64, {4, 7, 7, 0});
  reads("coordinate real skew-symmetric\n2 2 1\n1 2 7\n", f64, {0, -7, 7, 0});
  reads("coordinate complex hermitian\n2 2 2\n2 1 1 2\n2 2 3 0\n", c64, {0, {1, 2}, {1, -2}, 3});
  reads("coordinate pattern symmetric\n2 2 1\n2 1\n", f64, {0, 1, 1, 0});
  reads("coordinate pattern general\n2 1 2\n1 1 7\n2 1\n", f64, {1, 1});
  reads("array real general\n2 1\n1e-400\n-1D-99999\n", f64, {0, 0});
  reads("coordinate real general\n2 1 0\n", f64, {0, 0});
  reads("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n", f64, {1, 2, 3, 4, 5, 6});
  reads("array real symmetric\n2 2\n1\n2\n3\n", f64, {1, 2, 2, 3});
  reads("array real skew-symmetric\n2 2\n5\n", f64, {0, 5, -5, 0});
  reads("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", c64, {1, {2, 3}, {2, -3}, 4});
}

TEST_F(MatrixMarket, ReadsAFileAsPeopleSaveIt) {
  const array matrix = load(
      "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General \r\n% caf\xE9\r\n\r\n  2\t2  2\r\n%\r\n"
      "1 2 +1.5D+02 % a remark\r\n \t\r\n2 1 .5E0");
  EXPECT_THAT(to_vector<double>(dense(matrix)), ElementsAre(0, 0.5, 150, 0));
}

TEST_F(MatrixMarket, AnErrorNamesTheLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"coordinate real\n", "line 1: expected"},
      {"coordinate decimal general\n", "line 1: 'decimal' is none of real, integer"},
      {"array pattern general\n", "line 1: a pattern"},
      {"coordinate real general\n% none\n", "line 2: the file ends before"},
      {"coordinate real general\n2 2\n", "line 2: expected 3 numbers"},
      {"coordinate real general\n-2 2 0\n", "line 2: the number of rows is '-2'"},
      {"coordinate real symmetric\n2 3 0\n", "line 2: a symmetric matrix must be square"},
      {"coordinate real general\r\n\r\n2 2 1\r\n0 1 5\r\n",
       "line 4: the row is '0', but must be a whole number from 1 to 2"},
      {"coordinate real general\n2 2 1\n1 3 5\n", "line 3: the column is '3'"},
      {"coordinate real general\n2 2 1\n1 1 1,5\n", "line 3: '1,5' is not a number"},
      {"array real general\n1 1\n1e400\n", "line 3: '1e400' is not a number"},
      {"coordinate complex general\n2 2 1\n1 1 5\n", "line 3: expected 4 numbers"},
      {"coordinate real general\n2 2 2000000000\n1 1 5\n", "line 3: the file ends after 1 of the 2000000000"},
      {"array real general\n1 1\n5\n6\n", "line 4: this is more than the 1 entries that line 2"},
      {"coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "line 4: a symmetric file lists one triangle"},
      {"coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "line 3: the diagonal"},
      {"array complex hermitian\n2 2\n1 0\n2 3\n4 1\n", "line 5: the diagonal"}};
  for (const auto& [text, message] : cases)
    EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, message, [&, &text = text] { load_matrix(text); })) << text;
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "line 1: it does not start with", [&] { load("PK"); }));
}

TEST_F(MatrixMarket, AMatrixMayHaveNoRowsOrNoColumns) {
  for (const std::string text : {"array real general\n0 3\n", "array real general\n3 0\n",
                                 "coordinate real general\n0 3 0\n", "coordinate real general\n3 0 0\n"})
    EXPECT_EQ(saved(load_matrix(text)), "%%MatrixMarket matrix " + text);
}

TEST_F(MatrixMarket, ValuesComeBackExactly) {
  for (const af::dtype type : kMatrixTypes) {
    const HostArray x = mapped(type, scattered(type, {37, 23}), [](Number value) { return value / 7.0L; });
    af::saveMatrixMarket(file(), sparse(x.upload()));
    EXPECT_TRUE(matches(dense(af::loadMatrixMarket(file(), type)), x));
    af::saveMatrixMarket(file(), x.upload());
    EXPECT_TRUE(matches(af::loadMatrixMarket(file(), type), x));
  }
}

TEST_F(MatrixMarket, WritesWhatTheQualifiersSayOrNothing) {
  const array even({2, 2}, {0.F, 2.F, 2.F, 0.1F}), odd({2, 2}, {0, 3, -3, 0});
  const std::string banner = "%%MatrixMarket matrix ";
  EXPECT_EQ(saved(sparse(even)), banner + "coordinate real general\n2 2 3\n2 1 2\n1 2 2\n2 2 0.1\n");
  EXPECT_EQ(saved(sparse(even), "Pattern symmetric"),
            banner + "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n");
  EXPECT_EQ(saved(even, "hermitian"), banner + "array complex hermitian\n2 2\n0 0\n2 0\n0.1 0\n");
  EXPECT_EQ(saved(odd, "skew-symmetric"), banner + "array integer skew-symmetric\n2 2\n3\n");
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "not symmetric: see the elements (1, 0) and (0, 1)",
                         [&] { saved(odd, "symmetric"); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "element (1, 1) is 0.1", [&] { saved(even, "integer"); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "'lower' is none of", [&] { saved(even, "lower"); }));
  EXPECT_THAT(to_vector<double>(af::loadMatrixMarket(file())), ElementsAre(0, 3, -3, 0));
}

TEST(SparseWithoutLines, CanBeBuiltAndUsed) {
  for (const af::storage format : {AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO})
    for (const array& none : {sparse(0, 0, 0, nullptr, nullptr, nullptr, f64, format),
                              sparse(0, 0, array(0, f64), array(1, s32), array(0, s32), format),
                              sparse(array(0, 0, f64), format)})
      for (const array& each :
           {none.copy(), none.T(), none + none, none * 2, af::sparseConvertTo(none, AF_STORAGE_COO)}) {
        ASSERT_TRUE(each.issparse());
        EXPECT_EQ(each.dims(), dim4(0, 0, 1));
        EXPECT_EQ(each.type(), f64);
        EXPECT_EQ(af::sparseGetNNZ(each), 0);
        EXPECT_TRUE(af::dense(each).isempty());
        EXPECT_EQ(af::matmul(each, array(0, 3, f64)).dims(), dim4(0, 3));
      }
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "no room", [] { sparse(0, 0, array{1.F}, array{0}, array{0}); }));
}

}  // namespace
}  // namespace test
