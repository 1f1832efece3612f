// The files that need no other library: our own of named arrays, .npy and CSV. The expected bytes are spelled
// out from the formats' definitions.
#include <af/files.h>

#include <cmath>
#include <thread>

#include "support/c_calls.h"
#include "support/files.h"
#include "support/host_array.h"

namespace {

using af::array;
using af::dim4;
using test::bytes_moved;
using test::fails_with;
using test::to_vector;
using testing::ElementsAre;
using namespace std::string_literals;

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class File : public test::InEmptyFolder {
 protected:
  void put(const std::string& bytes) const { file_of(bytes, path); }
  std::string contents() const { return test::contents_of(path); }

  const char* const path = "file";
};

using ArrayFile = File;

TEST_F(ArrayFile, HasArrayFiresLayout) {
  const std::string expected = "\1\1\0\0\0\1\0\0\0a"s + bytes_of<dim_t>({33 + 24}) + '\0' +
                               bytes_of<dim_t>({2, 3, 1, 1}) + bytes_of<float>({1, 2, 3, 4, 5, 6.5});
  for (const array& form : test::forms_of(array(dim4(2, 3), {1.F, 2.F, 3.F, 4.F, 5.F, 6.5F}))) {
    EXPECT_EQ(af::saveArray("a", form, path), 0);
    EXPECT_EQ(contents(), expected);
  }
}

TEST_F(ArrayFile, HoldsEveryTypeAndFindsTheFirstOfAKey) {
  for (const af::dtype type : test::kAllTypes)
    af::saveArray(test::name_of(type).c_str(), test::edge_values(type).upload(), path, true);
  EXPECT_EQ(af::saveArray("f32", array(3, 0, s16), path, true), 15);
  for (const af::dtype type : test::kAllTypes)
    EXPECT_TRUE(test::matches(af::readArray(path, test::name_of(type).c_str()), test::edge_values(type)));
  EXPECT_EQ(af::readArray(path, 15U).dims(), dim4(3, 0, 1));
  EXPECT_EQ(af::readArrayCheck(path, "s8"), 1);
  EXPECT_EQ(af::readArrayCheck(path, ""), -1);
  EXPECT_TRUE(fails_with(AF_ERR_INVALID_ARRAY, "'other'", [&] { af::readArray(path, "other"); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "no record 16", [&] { af::readArray(path, 16U); }));
}

TEST_F(ArrayFile, LeavesVersionOneOnlyForWhatArrayFireCannotRead) {
  const std::vector<std::pair<array, char>> records{{af::randu(af::shape{}), 1},
                                                    {af::randu(af::shape{3, 1}), 1},
                                                    {af::randu(af::shape{2, 1, 3, 2}), 1},
                                                    {af::randu(5, af::bf16), 2},
                                                    {af::randu(af::shape{2, 1, 3, 2, 1}, u8), 2},
                                                    {af::randu(af::shape{2, 0, 1, 1, 1, 1, 3}), 2},
                                                    {af::randu(af::shape{2, 1, 3, 2, 1, 1, 2, 2}), 2}};
  for (const auto& [original, version] : records) {
    af::saveArray("before", array{1}, path);
    af::saveArray("a", original, path, true);
    af::saveArray("after", array{2}, path, true);
    EXPECT_EQ(contents().front(), version);
    const array back = af::readArray(path, "a");
    EXPECT_EQ(back.shape(), original.shape());
    EXPECT_EQ(back.type(), original.type());
    EXPECT_EQ(test::to_doubles(back), test::to_doubles(original));
    EXPECT_EQ(af::readArray(path, "before").scalar<int>(), 1);
    EXPECT_EQ(af::readArray(path, "after").scalar<int>(), 2);
    af::saveArray("a", original, path);
    EXPECT_EQ(contents().front(), version);
  }
}

TEST_F(ArrayFile, ThatIsMissingOrCutShortIsAnErrorAndIsNotAppendedTo) {
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "'file'", [&] { af::readArray(path, "a"); }));
  af::saveArray("a", array{1, 2, 3, 4}, path);
  const std::string whole = contents();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    put(whole.substr(0, length));
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "cut short", [&] { af::readArray(path, "a"); }));
  }
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "cut short", [&] { af::saveArray("b", array{1}, path, true); }));
  EXPECT_EQ(contents().size(), whole.size() - 1);
  put(std::string(whole).replace(19, 8, bytes_of<dim_t>({1LL << 62})));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "impossible shape", [&] { af::readArray(path, "a"); }));
}

TEST_F(ArrayFile, KeepsEveryRecordThatThreadsAppendAtOnce) {
  std::vector<int> indices(200);
  const auto append = [&](int first) {
    for (int i = first; i < first + 100; ++i) indices[i] = af::saveArray("any", array{i}, path, true);
  };
  std::thread other(append, 100);
  append(0);
  other.join();
  for (int i = 0; i < 200; ++i) EXPECT_EQ(af::readArray(path, unsigned(indices[i])).scalar<int>(), i);
}

TEST_F(ArrayFile, AnAppendOrAReadTouchesLittleOfTheRest) {
  if (bytes_moved() == 0) GTEST_SKIP() << "the system does not count bytes";
  const array small = af::constant(1, 2048).copy();
  for (int i = 0; i < 100; ++i) af::saveArray("small", small, path, true);
  std::int64_t before = bytes_moved();
  af::saveArray("small", small, path, true);
  EXPECT_LT(bytes_moved() - before, 2 * small.bytes());

  af::saveArray("large", af::constant(1, 1 << 22), path);
  af::saveArray("small", small, path, true);
  before = bytes_moved();
  EXPECT_EQ(af::readArray(path, "small").elements(), 2048);
  EXPECT_LT(bytes_moved() - before, 4 * small.bytes());
}

TEST_F(ArrayFile, MayBeOverwrittenBetweenAppendsOrReadFromAPipe) {
  af::saveArray("long", array{1, 2, 3, 4, 5, 6, 7, 8}, path);
  af::saveArray("b", array{9}, path, true);
  const std::string two = contents();
  af::saveArray("a", array{1}, path);
  af::saveArray("b", array{2}, path, true);
  put(two);
  EXPECT_EQ(af::saveArray("c", array{10}, path, true), 2);

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::string three = contents();
  ASSERT_EQ(write(ends[1], three.data(), three.size()), three.size());
  close(ends[1]);
  EXPECT_THAT(to_vector<int>(af::readArray(("/dev/fd/" + std::to_string(ends[0])).c_str(), "c")),
              ElementsAre(10));
  close(ends[0]);
}

TEST_F(ArrayFile, IsListedAndReadInParts) {
  const array matrix(dim4(2, 3), {1, 2, 3, 4, 5, 6});
  af::saveArrays(path, {{"a", array{1.F}}, {"m", matrix}});
  const std::vector<af::ArrayInfo> list = af::listArrays(path);
  ASSERT_EQ(list.size(), 2);
  EXPECT_THAT(list[1], testing::FieldsAre("m", af::shape{2, 3}, s32));
  EXPECT_THAT(to_vector<int>(af::readArrayPart(path, "m", {af::seq(1, 1), af::seq(af::end, 0, -2)})),
              ElementsAre(6, 2));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "'file'", [&] { af::readArrayPart(path, "m", {af::seq(3)}); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "can be compressed", [&] { af::saveArrays(path, {}, true); }));
}

TEST_F(ArrayFile, FromTheFirstReleaseOpensWhateverItsExtension) {
  af::saveArray("a", array{1}, path);
  const char* const old = file_of(contents(), "old.h5");
  EXPECT_EQ(af::saveArray("b", array{2}, old, true), 1);
  EXPECT_EQ(af::readArray(old, "a").scalar<int>(), 1);
}

class Npy : public File {
 protected:
  array load(const std::string& description, const std::string& fortran, const std::string& shape,
             const std::string& data, char version = 1) const {
    const std::string header =
        "{'descr': " + description + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }  \n";
    put("\x93NUMPY"s + version + '\0' +
        bytes_of<std::size_t>({header.size()}).substr(0, version == 1 ? 2 : 4) + header + data);
    return af::loadNpy(path);
  }
};

TEST_F(Npy, ElementsKeepTheirPositionsInBothOrdersAndEachVersion) {
  const std::string data = bytes_of<short>({1, 2, 3, 4, 5, 6});
  for (const char version : {1, 2, 3}) {
    EXPECT_THAT(to_vector<short>(load("'<i2'", "False", "(2, 3)", data, version).row(0)),
                ElementsAre(1, 2, 3));
    EXPECT_THAT(to_vector<short>(load("'<i2'", "True", "(2, 3)", data, version).row(0)),
                ElementsAre(1, 3, 5));
  }
  EXPECT_EQ(load("'<i2'", "False", "()", data).dims(), dim4(1));
  EXPECT_EQ(load("'<i2'", "False", "(0, 3)", "").dims(), dim4(0, 3));
  EXPECT_EQ(load("'<i2'", "False", "(1L, 2L, 1L, 3L, 1L)", data).dims(), dim4(1, 2, 1, 3));
}

TEST_F(Npy, KeepsEveryRank) {
  const array five = load("'|u1'", "False", "(1, 2, 1, 2, 2)", "\0\1\2\3\4\5\6\7"s);
  EXPECT_EQ(five.shape(), (af::shape{1, 2, 1, 2, 2}));
  EXPECT_THAT(to_vector<unsigned char>(five), ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
  for (const af::shape& shape :
       {af::shape{}, {1}, {3, 1}, {2, 0, 1}, {2, 3, 1, 2, 1}, {2, 1, 3, 1, 2, 1, 2, 2}})
    for (const bool row_major : {false, true}) {
      const array original = af::randu(shape);
      af::saveNpy(path, original, row_major);
      EXPECT_EQ(af::loadNpy(path).shape(), shape);
      EXPECT_EQ(to_vector<float>(af::loadNpy(path)), to_vector<float>(original));
    }
  af::saveNpy(path, af::sum(af::randu(3, 4), 1));
  EXPECT_THAT(contents(), testing::HasSubstr("'shape': (3,)"));
}

TEST_F(Npy, BigEndianNumbersAreSwappedPartByPart) {
  EXPECT_THAT(to_vector<unsigned short>(load("'>u2'", "False", "(2,)", "\1\2\0\3"s)), ElementsAre(0x102, 3));
  EXPECT_THAT(to_vector<af::cfloat>(load("'>c8'", "False", "(1,)", "\x3f\x80\0\0\x40\0\0\0"s)),
              ElementsAre(af::cfloat(1, 2)));
}

TEST_F(Npy, EveryTypeComesBackInBothOrders) {
  for (const af::dtype type : test::kAllTypes) {
    const array original = af::randu(3, 2, 4, type);
    for (const bool row_major : {false, true}) {
      af::saveNpy(path, original, row_major);
      EXPECT_EQ((contents().size() - original.bytes()) % 64, 0);
      EXPECT_TRUE(test::matches(af::loadNpy(path), test::download(original)));
    }
  }
}

TEST_F(Npy, LargeArraysOfEachElementSizeAreTransposedWhole) {
  for (const af::dtype type : {u8, s16, f32, s64}) {
    const test::HostArray original = test::sample(type, {261, 2, 67});
    af::saveNpy(path, original.upload(), true);
    EXPECT_TRUE(test::matches(af::loadNpy(path), original));
    const std::size_t size = af::getSizeOf(type), start = contents().size() - original.values.size() * size;
    const auto value = original[dim4(260, 1, 65)].real();
    const std::string expected = type == f32 ? bytes_of<float>({static_cast<float>(value)})
                                             : bytes_of<dim_t>({static_cast<dim_t>(value)}).substr(0, size);
    EXPECT_EQ(contents().substr(start + ((260 * 2 + 1) * 67 + 65) * size, size), expected);
  }
}

TEST_F(Npy, AMatrixThatOutgrowsTheCachesIsTransposedWhole) {
  for (const af::dtype type : {u8, f32, s64}) {
    const dim_t rows = 9001 / af::getSizeOf(type), columns = 2503;
    const array original = af::randu(rows, columns, type);
    af::saveNpy(path, original, true);
    EXPECT_TRUE(af::allTrue<bool>(af::loadNpy(path) == original));
  }
}

/// By how much `work` raises the memory that the process holds, at its worst.
std::int64_t peak_of(const std::function<void()>& work) {
  const auto peak = [] {
    const std::string status = test::contents_of("/proc/self/status");
    return std::stoll(status.substr(status.find("VmHWM:") + 6)) * 1024;
  };
  std::ofstream("/proc/self/clear_refs") << 5;
  const std::int64_t before = peak();
  work();
  return peak() - before;
}

TEST_F(Npy, NeitherSavingNorLoadingMakesASecondCopy) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer has its own memory";
#endif
  if (af::getActiveBackend() != AF_BACKEND_CPU) GTEST_SKIP() << "a driver has its own buffers";
  if (!std::ofstream("/proc/self/clear_refs")) GTEST_SKIP() << "the system cannot measure a peak afresh";
  const array large = af::constant(1, 4096, 4096).copy();
  af::sync();
  EXPECT_LT(peak_of([&] { af::saveNpy(path, large, true); }), large.bytes() * 0.3);
  EXPECT_LT(peak_of([&] { af::loadNpy(path).eval(); }), large.bytes() * 1.3);
}

TEST_F(Npy, AFaultIsNamedBeforeAnythingIsAllocated) {
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "needs 4000000000000 bytes, but 4",
                         [&] { load("'<f4'", "True", "(1000000, 1000000)", "1234"); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "impossible shape", [&] { load("'<f4'", "True", "(-1,)", ""); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "whole numbers", [&] { load("'<f4'", "True", "(2, x)", ""); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "eight dimensions",
                         [&] { load("'<f4'", "True", "(1, 1, 1, 1, 1, 1, 1, 1, 2)", ""); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "version is 4", [&] { load("'<f4'", "True", "()", "", 4); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "<U3", [&] { load("'<U3'", "True", "()", ""); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "structured", [&] { load("[('x', '<f4')]", "True", "()", ""); }));
  put("PK\3\4");
  EXPECT_TRUE(fails_with(AF_ERR_ARG, ".npz", [&] { af::loadNpy(path); }));
}

class Csv : public File {
 protected:
  /// The names, and then each row.
  std::string read(const std::string& text, const af::CsvOptions& options = {f32, 0, 0, -1, {}}) const {
    put(text);
    std::ostringstream out;
    for (const std::string& name : af::csvColumnNames(path, options)) out << name << '|';
    const array table = af::loadCsv(path, options);
    const std::vector<double> values = test::to_doubles(table);
    for (dim_t row = 0; row < table.dims(0); ++row)
      for (dim_t column = 0; column < table.dims(1); ++column)
        out << (column == 0 ? '/' : ' ') << values[column * table.dims(0) + row];
    return out.str();
  }
};

TEST_F(Csv, ReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"t,v\n1.5,2\n-3,4e2\n", "t;v\r\n1,5;2\r\n-3;4E+02", "t\tv\r1,5\t2\r-3\t400\r",
        "  t   v\n 1.5  2\n-3 \t+4D2 \n", "\xEF\xBB\xBF\"t\",\"v\"\n\"1,5\",\"2\"\n\"-3\",\"400\"\n",
        "t v\n1,5 2\n-3 400\n", "Run 5;;\n;;\nPoints;2;\nt;v;\ns;(1/s);\n1,5;2;\n\n;;\n-3;400;\n\x1A",
        "# made by a 5\" scope\n# t, v\n1.5, 2\n# pause\n-3, 400\n"})
    EXPECT_EQ(read(text), "t|v|/1.5 2/-3 400") << text;
  EXPECT_EQ(read("\xFF\xFE\xB5\0\t\0v\0\n\0001\0\t\0002\0"s), "\xC2\xB5|v|/1 2");
}

TEST_F(Csv, AnEmptyCellIsNaNAndATableMayBeEmpty) {
  EXPECT_EQ(read("a,\"b\nc\",d\n,1,\n#N/A,NA,\ninf,1e-400,\n"), "a|b\nc|d|/nan 1 nan/nan nan nan/inf 0 nan");
  EXPECT_EQ(read("x\n\"\"\n1\n"), "x|/nan/1");
  EXPECT_EQ(read("1,2\n3,4\n"), "/1 2/3 4");
  EXPECT_EQ(read("a;b\n"), "a|b|");
  EXPECT_EQ(af::loadCsv(path, {s32, 0, 0, -1, {}}).dims(), dim4(0, 2));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "it is empty", [&] { read("\n"); }));
}

TEST_F(Csv, WhatCouldBeMisreadIsRefusedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"a\tb\n1,234\t5\n", "line 2: the ',' in '1,234' may be a decimal mark or stand between thousands"},
      {"1.234;5\n", "line 1: the '.' in '1.234' may be"},
      {"1,5;2\n1.234;3\n", "line 2: '1.234' has another decimal mark than '1,5' in line 1"},
      {"mass\n1,5\n2,25\n", "line 2: the comma may separate two columns"},
      {"1,5\n2,05\n", "line 1: the comma may separate two columns"},
      {"3\n2,5\n", "line 2: it has 2 cells, but line 1 has 1; if the commas are decimal"},
      {"a,b\n1,5,2,5\n", "line 1: it has 2 cells, but the rows below have 4"},
      {"1,2,3\n\n4,5", "line 3: it has 2 cells, but line 1 has 3"},
      {"a,b\n1,2x\n3,4\n", "line 2: it may be a header or a row in which '2x' is not a number"},
      {"1;2\n3;1.234,5\n", "line 2: '1.234,5' in column 1 is not a number"},
      {"1,2\nTotal,2\n", "line 2: 'Total' in column 0 is not a number"},
      {"1\n1e400\n", "line 2: '1e400' in column 0 is not a number in the range of f32"},
      {"day,v\n2024-01-31,2\n2024-02-01,3\n",
       "line 2: '2024-01-31' is not a number; to leave out its column"},
      {"\"a,b\n1,2\n", "line 1: a quote is not closed"}};
  for (const auto& [text, message] : cases)
    EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, message, [&, text = text] { read(text); })) << text;
}

TEST_F(Csv, OptionsSettleWhatTheContentDoesNot) {
  EXPECT_EQ(read("mass\n1,5\n2,25\n", {f32, 0, ',', -1, {}}), "mass|/1.5/2.25");
  EXPECT_EQ(read("1,5\n2,05\n", {f32, ',', 0, -1, {}}), "/1 5/2 5");
  EXPECT_EQ(read("nm,400,500\n1,2,3\n", {f32, 0, 0, 1, {}}), "nm|400|500|/1 2 3");
  EXPECT_EQ(read("day;u;v\n31.01.2024 12:00;1,5;2\n", {f32, 0, 0, -1, {2, 1}}), "v|u|/2 1.5");
  put("9007199254740993\n");
  EXPECT_EQ(af::loadCsv(path, {s64, 0, 0, -1, {}}).scalar<long long>(), 9007199254740993);
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "not a whole number", [&] { read("1.5", {s32, 0, 0, -1, {}}); }));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "no column 2", [&] { read("1,2", {f32, 0, 0, -1, {2}}); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "but is u8", [&] { read("1", {u8, 0, 0, -1, {}}); }));
}

TEST_F(Csv, IsSavedWithFewDigitsAndNamesThatStayText) {
  af::saveCsv(path, array(dim4(2, 2), {0.1F, NAN, -2.F, 1e20F}), {"t", "a; \"b\""}, ';', ',');
  EXPECT_EQ(contents(), "t;\"a; \"\"b\"\"\"\n0,1;-2\nNaN;1e+20\n");
  const std::vector<std::string> names{"=A1",   "+x",   "-x", "@x",      "007",
                                       "Mar-1", "TRUE", "'x", "marker1", "\xC2\xB5"};
  af::saveCsv(path, test::from_vector(dim4(1, 10), std::vector<char>(10, 5)), names);
  EXPECT_EQ(contents(),
            "\xEF\xBB\xBF'=A1,'+x,'-x,'@x,'007,'Mar-1,'TRUE,''x,marker1,\xC2\xB5\n1,1,1,1,1,1,1,1,1,1\n");
  EXPECT_EQ(af::csvColumnNames(path), names);
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "2 names for 1", [&] { af::saveCsv(path, array{1}, {"a", "b"}); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "one matrix", [&] { af::saveCsv(path, array(1, 1, 2)); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "real array", [&] { af::saveCsv(path, array(1, c32)); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "cannot be both", [&] { af::saveCsv(path, array{1}, {}, ',', ','); }));
}

TEST_F(Csv, ALargeTableComesBackExactly) {
  const array table = af::randn(30'000, 3);
  af::saveCsv(path, table);
  EXPECT_TRUE(to_vector<float>(af::loadCsv(path, {f32, 0, 0, -1, {}})) == to_vector<float>(table));
}

class FromC : public test::CCalls {
 protected:
  ~FromC() override { unlink(path); }

  const std::string name = testing::TempDir() + "arrayfuse-" + std::to_string(getpid());
  const char* const path = name.c_str();
  const char* const key = "m";
  unsigned count = 0;
};

TEST_F(FromC, NamedArraysAndPages) {
  af_array handle = m;
  succeeds(af_save_arrays(path, 1, &key, &handle, false));
  af_array_info* list = nullptr;
  sets(af_list_arrays(&list, &count, path), count, 1);
  EXPECT_THAT(*list, testing::FieldsAre(testing::StrEq("m"), f32, 2, ElementsAre(2, 3, 1, 1, 1, 1, 1, 1)));
  af_free_host(list);
  const af_seq second_row{1, 1, 1};
  gives(af_read_array_part(&out, path, key, 1, &second_row), {4, 3, 6});
  succeeds(af_save_npy(path, m, true));
  matches(af_load_npy(&out, path), m);

  std::ofstream(path) << "P2 2 1 255 7 8";
  dim_t pages = 0;
  sets(af_count_image_pages(&pages, path), pages, 1);
  gives(af_load_image_page(&out, path, 0), {7, 8});
  refuses(af_load_image_page(&out, path, 1), AF_ERR_ARG, "no page 1");
}

TEST_F(FromC, Tables) {
  const std::array given{"a", "b", "c"};
  succeeds(af_save_csv(path, m, 3, given.data(), ';', ','));
  af_csv_options options = AF_CSV_DEFAULTS;
  const int last = 2;
  options.type = f32;
  options.column_count = 1;
  options.columns = &last;
  gives(af_load_csv(&out, path, &options), {2, 6});
  const char** names = nullptr;
  sets(af_csv_column_names(&names, &count, path, nullptr), count, 3);
  EXPECT_STREQ(names[2], "c");
  af_free_host(static_cast<void*>(names));
}

}  // namespace
