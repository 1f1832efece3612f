#include <fstream>

#include "process.h"

namespace test {
namespace {

namespace fs = std::filesystem;

class KernelCache : public Process {
 protected:
  /// On a GPU if there is one.
  Outcome compute(const std::string& settings = "") const {
    return probe("AF_CPU_JIT=always " + settings, "double");
  }

  static constexpr const char* kCompiled = "result 2 4\ncompiles 1, disk hits 0";
  static constexpr const char* kLoaded = "result 2 4\ncompiles 0, disk hits 1";
};

TEST_F(KernelCache, ASecondRunCompilesNothing) {
  EXPECT_THAT(compute(), SucceedsWith(kCompiled));
  EXPECT_THAT(compute(), SucceedsWith(kLoaded));
}

TEST_F(KernelCache, ATruncatedOrAlteredEntryIsReplaced) {
  compute();
  const fs::path entry = cache_entries().at(0);
  fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_THAT(compute(), SucceedsWith(kCompiled));
  std::fstream(entry, std::ios::in | std::ios::out | std::ios::binary).seekp(-100, std::ios::end) << "damage";
  EXPECT_THAT(compute(), SucceedsWith(kCompiled));
  EXPECT_THAT(compute(), SucceedsWith(kLoaded));
}

TEST_F(KernelCache, AFolderThatOthersCanWriteIsNotTrusted) {
  compute();
  const fs::path architecture = cache_entries().at(0).parent_path();
  EXPECT_EQ(fs::status(architecture).permissions(), fs::perms::owner_all);
  fs::permissions(architecture, fs::perms::all);
  EXPECT_THAT(compute(), SucceedsWith(kCompiled));
}

TEST_F(KernelCache, AnUnusableFolderOrNoneCostsOnlyTime) {
  std::ofstream(cache()) << "a file in the way";
  EXPECT_THAT(compute(), SucceedsWith(kCompiled));
  EXPECT_THAT(compute("AF_JIT_KERNEL_CACHE_DIRECTORY= XDG_CACHE_HOME= HOME="), SucceedsWith(kCompiled));
}

TEST_F(KernelCache, IsUnderTheUsersCacheFolderByDefault) {
  compute("AF_JIT_KERNEL_CACHE_DIRECTORY= XDG_CACHE_HOME='" + cache().string() + "'");
  // An OpenCL driver may keep its own files there too.
  EXPECT_THAT(cache_entries(), testing::Contains(testing::ResultOf(
                                   [](const auto& entry) { return entry.parent_path().parent_path(); },
                                   cache() / "arrayfuse")));
}

TEST_F(KernelCache, DropsTheOldestEntriesPastItsSize) {
  compute();
  const fs::path entry = cache_entries().at(0), old = entry.parent_path() / "0123456789abcdef.kernel";
  fs::rename(entry, old);
  fs::resize_file(old, 1 << 30);
  fs::last_write_time(old, fs::file_time_type::clock::now() - std::chrono::hours(1));
  compute();
  EXPECT_THAT(cache_entries(), testing::ElementsAre(entry));
}

TEST_F(KernelCache, ShowsEachKernelsSourceOnRequest) {
  EXPECT_THAT(compute("AF_JIT_KERNEL_TRACE=stdout"), SucceedsWith(" fused("));
  EXPECT_THAT(compute("AF_JIT_KERNEL_TRACE=/no/such/folder"), FailsWith("AF_JIT_KERNEL_TRACE is"));
}

}  // namespace
}  // namespace test
