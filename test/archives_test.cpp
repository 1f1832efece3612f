// .npz, safetensors, HDF5 and compressed text. test/files/README.md says what the samples hold.
#include <af/files.h>
#include <sys/resource.h>

#include <csignal>

#include "support/files.h"
#include "support/host_array.h"

namespace {

using af::array;
using af::seq;
using test::contents_of;
using test::fails_with;
using test::to_doubles;
using testing::ElementsAre;
using namespace std::string_literals;

constexpr std::array kPaths{"a.npz", "a.safetensors", "a.h5"};

std::string listing(const char* path) {
  std::ostringstream text;
  for (const af::ArrayInfo& each : af::listArrays(path))
    text << each.key << ' ' << test::name_of(each.type) << each.shape << "; ";
  return text.str();
}

std::string safetensors_of(const std::string& header, const std::string& data) {
  return static_cast<char>(header.size()) + std::string(7, '\0') + header + data;
}

/// Every element differs, and no kernel is needed.
array counting(const af::shape& shape) {
  std::vector<int> values(shape.elements());
  for (int i = 0; i < std::ssize(values); ++i) values[i] = i;
  return af::moddims(test::from_vector(values), shape);
}

using Archive = test::InEmptyFolder;

TEST_F(Archive, NpzFromNumPyKeepsPositionsInEitherOrder) {
  const char* const path = file_of(contents_of(SAMPLES "/numpy.npz"));
  EXPECT_EQ(listing(path), "m s16{2, 3}; swapped f32{2, 3}; ");
  for (const char* key : {"m", "swapped"})
    EXPECT_THAT(to_doubles(af::readArray(path, key)), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(af::readArrayCheck(path, "swapped"), 1);
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "<U2", [&] { af::readArray(path, "text"); }));
}

TEST_F(Archive, Hdf5FromH5pyHasGroupsChunksAndEitherByteOrder) {
  const char* const path = file_of(contents_of(SAMPLES "/h5py.h5"));
  EXPECT_EQ(listing(path),
            "flags b8{2}; huge f32{1000000, 1000000}; scan/m s16{2, 3}; swapped f32{2, 3}; z c32{}; ");
  for (const char* key : {"scan/m", "/scan/m", "swapped"})
    EXPECT_THAT(to_doubles(af::readArray(path, key)), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(to_doubles(af::readArray(path, "flags")), ElementsAre(1, 0));
  EXPECT_EQ(af::readArray(path, "z").scalar<af::cfloat>(), af::cfloat(1, 2));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "text, records", [&] { af::readArray(path, "text"); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "is a group", [&] { af::readArray(path, "scan"); }));
  EXPECT_TRUE(fails_with(AF_ERR_INVALID_ARRAY, "'lost'", [&] { af::readArray(path, "lost"); }));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "AF_MAX_BLANK_ELEMENTS", [&] { af::readArray(path, "huge"); }));
  EXPECT_THAT(to_doubles(af::readArrayPart(path, "huge", {seq(5, 6), seq(9, 9)})), ElementsAre(0, 0));
}

TEST_F(Archive, SafetensorsIsRowMajorAndKeepsItsMetadata) {
  const std::string tensor = R"("w":{"dtype":"U8","shape":[2,3],"data_offsets":[0,6]})";
  const char* const path =
      file_of(safetensors_of(R"({"__metadata__":{"a":"b"},)" + tensor + "}", "\1\2\3\4\5\6"));
  EXPECT_EQ(af::saveArray("more", array{7.0F}, path, true), 1);
  EXPECT_THAT(to_doubles(af::readArray(path, "w")), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(contents_of(path), testing::HasSubstr(R"("__metadata__":{"a":"b"})"));
  EXPECT_THAT(contents_of(path), testing::EndsWith("\0\0\xE0\x40\1\2\3\4\5\6"s));

  const auto is_refused = [](const std::string& fields, af_err code, const char* cause) {
    return fails_with(code, cause, [&] {
      af::readArray(file_of(safetensors_of(R"({"w":{)" + fields + "}}", "1234")), "w");
    });
  };
  EXPECT_TRUE(is_refused(R"("dtype":"U8","shape":[5],"data_offsets":[0,4])", AF_ERR_ARG, "does not fit"));
  EXPECT_TRUE(is_refused(R"("dtype":"U8","shape":[3],"data_offsets":[1,4])", AF_ERR_ARG, "leave a gap"));
  EXPECT_TRUE(is_refused(R"("dtype":"F8_E5M2","shape":[4],"data_offsets":[0,4])", AF_ERR_TYPE, "F8_E5M2"));
  EXPECT_TRUE(is_refused(R"("dtype":)", AF_ERR_ARG, "not a JSON object"));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "past 100 MB", [] { af::listArrays(file_of("\0\0\0\0\1\0\0\0{"s)); }));
}

TEST_F(Archive, EveryTypeAndRankComesBack) {
  for (const std::string path : kPaths) {
    std::vector<af::NamedArray> arrays{{"scalar", counting(af::shape{})},
                                       {"none", array(0, 3, s32)},
                                       {"in/group", counting({2, 1, 3, 2, 1})}};
    for (const af::dtype type : test::kAllTypes)
      if (type != c64 || path != "a.safetensors")
        arrays.push_back({test::name_of(type), test::sample(type, {3, 2}).upload()});
    for (const bool compress : {false, path != "a.safetensors"}) {
      af::saveArrays(path.c_str(), arrays, compress);
      EXPECT_EQ(af::listArrays(path.c_str()).size(), arrays.size());
      for (const auto& [key, value] : arrays) {
        const array back = af::readArray(path.c_str(), key.c_str());
        EXPECT_EQ(back.shape(), value.shape()) << path << ' ' << key;
        if (value.isbool() || value.isempty()) continue;
        EXPECT_TRUE(test::matches(af::flat(back), test::download(af::flat(value)))) << path << ' ' << key;
      }
    }
  }
}

TEST_F(Archive, APartIsWhatIndexingWouldGive) {
  const array whole = counting({300, 700, 3});
  const std::vector<int> expected =
      test::to_vector<int>(whole(seq(5, 290, 7), seq(af::end, 3, -2), af::span));
  for (const std::string path : kPaths)
    for (const bool compress : {false, path != "a.safetensors"}) {
      af::saveArrays(path.c_str(), {{"a", whole}}, compress);
      EXPECT_TRUE(test::to_vector<int>(af::readArrayPart(path.c_str(), "a",
                                                         {seq(5, 290, 7), seq(af::end, 3, -2)})) == expected)
          << path;
    }
}

TEST_F(Archive, OneRecordIsReadWithoutTheOthers) {
  if (test::bytes_moved() == 0) GTEST_SKIP() << "the system does not count bytes";
  const array large = counting({1024, 1024});
  for (const char* path : kPaths) {
    af::saveArrays(path, {{"large", large}, {"small", array{1, 2}}});
    const std::int64_t before = test::bytes_moved();
    EXPECT_THAT(listing(path), testing::HasSubstr("large s32{1024, 1024}"));
    EXPECT_THAT(to_doubles(af::readArray(path, "small")), ElementsAre(1, 2));
    EXPECT_EQ(af::readArrayPart(path, "large", {seq(9, 9), seq(2, 2)}).scalar<int>(), 2 * 1024 + 9);
    EXPECT_LT(test::bytes_moved() - before, large.bytes() / 8) << path;
  }
}

TEST_F(Archive, AnAppendKeepsTheFormatAndRefusesAKeyThatIsThere) {
  for (const char* path : kPaths) {
    EXPECT_EQ(af::saveArray("a", array{1}, path, true), 0);
    std::filesystem::rename(path, "renamed");
    EXPECT_EQ(af::saveArray("b", array{2, 3}, "renamed", true), 1);
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "already has", [] { af::saveArray("a", array{4}, "renamed", true); }));
    EXPECT_EQ(listing("renamed"), "a s32{1}; b s32{2}; ");
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "two arrays",
                           [&] { af::saveArrays(path, {{"a", array{1}}, {"a", array{2}}}); }));
  }
}

TEST_F(Archive, ATruncationOrAWrongChecksumIsAnError) {
  for (const char* path : kPaths) {
    af::saveArray("a", test::from_vector(std::vector<unsigned char>(40, 'x')), path);
    const std::string whole = contents_of(path);
    for (std::size_t size = 0; size < whole.size(); size += 1 + whole.size() / 100)
      ASSERT_TRUE(
          fails_with(AF_ERR_ARG, "cannot read", [&] { af::readArray(file_of(whole.substr(0, size)), "a"); }))
          << path << ' ' << size;
  }
  std::string damaged = contents_of("a.npz");
  damaged[damaged.find("xxxx")] = 'y';
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "CRC", [&] { af::readArray(file_of(damaged), "a"); }));
}

TEST_F(Archive, AFailedSaveOrAppendLeavesTheFileAlone) {
  const array large = counting({100, 1000}).copy();
  for (const char* path : kPaths)
    for (const bool append : {false, true}) {
      af::saveArray("a", array{1}, path);
      const std::string old = contents_of(path);
      rlimit usual{};
      getrlimit(RLIMIT_FSIZE, &usual);
      const rlimit small{100'000, usual.rlim_max};
      const auto handler = std::signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &small);
      const testing::AssertionResult failed =
          fails_with(AF_ERR_ARG, "File too large", [&] { af::saveArray("b", large, path, append); });
      setrlimit(RLIMIT_FSIZE, &usual);
      std::signal(SIGXFSZ, handler);
      EXPECT_TRUE(failed) << path;
      EXPECT_EQ(contents_of(path), old);
    }
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "no type for c64",
                         [] { af::saveArray("a", af::constant(1, 1, c64), "a.safetensors"); }));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), kPaths.size());
}

TEST_F(Archive, TextMayBeCompressedInSeveralStreams) {
  const array table = counting({30'000, 2});
  for (const auto& [path, start] : {std::pair{"a.gz", "\x1F\x8B"}, {"a.bz2", "BZh"}}) {
    af::saveMatrixMarket(path, array({1, 2}, {5, 6}));
    EXPECT_THAT(to_doubles(af::loadMatrixMarket(path, f32)), ElementsAre(5, 6));
    af::saveCsv(path, table);
    std::string bytes = contents_of(path);
    EXPECT_THAT(bytes, testing::StartsWith(start));
    const auto load = [](const std::string& file) { return af::loadCsv(file_of(file), {s32, 0, 0, -1, {}}); };
    EXPECT_TRUE(to_doubles(load(bytes)) == to_doubles(table));
    EXPECT_EQ(load(bytes + bytes).dims(), af::dim4(60'000, 2));
    EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "truncated", [&] { load(bytes.substr(0, bytes.size() - 1)); }));
    bytes[bytes.size() - 3] ^= 1;
    EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "damaged", [&] { load(bytes); }));
  }
}

}  // namespace
