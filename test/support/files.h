// A folder for a test's files, and what reading and writing them costs.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/arrays.h"

namespace test {

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

/// What this thread has read from files and written to them, or 0 if the system does not count that.
inline std::int64_t bytes_moved() {
  std::string label;
  std::int64_t read = 0, written = 0;
  std::ifstream("/proc/thread-self/io") >> label >> read >> label >> written;
  return read + written;
}

/// Each test runs in an empty folder of its own, and nothing may be printed.
class InEmptyFolder : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
    testing::internal::CaptureStderr();
  }
  void TearDown() override {
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    std::filesystem::current_path(home_);
    std::filesystem::remove_all(folder_);
  }

  static const char* file_of(const std::string& bytes, const char* name = "input") {
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
  }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::temp_directory_path() / "arrayfuse-test-XXXXXX";
};

}  // namespace test
