// Checks a variable against the result that an example shows in its comment, so that the two cannot part.
#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/arrays.h"

/// The result is in the nearest comment above that follows `name = `, or that says `name: `. It is a number,
/// or a matrix such as `[1 2; 3 4]`, to three decimals.
#define EXPECT_SHOWN(name) EXPECT_TRUE(test::matches(test::shown_result(__FILE__, __LINE__, #name), name))

namespace test {

inline std::string shown_result(const char* file, int before, const std::string& name) {
  // A compiler cache may have made the path relative to another folder.
  std::ifstream source(EXAMPLES_FOLDER / std::filesystem::path(file).filename());
  std::string line, shown;
  for (int number = 1; number < before && std::getline(source, line); ++number) {
    const std::size_t comment = line.find("// ");
    if (comment == std::string::npos) continue;
    if (const std::size_t label = line.find(' ' + name + ": ", comment); label != std::string::npos)
      shown = line.substr(label + name.size() + 3);
    else if (line.find(' ' + name + " = ") < comment)
      shown = line.substr(comment + 3);
  }
  return shown.starts_with('[') ? shown.substr(1, shown.find(']') - 1) : shown.substr(0, shown.find(' '));
}

inline testing::AssertionResult matches(const std::string& shown, const af::array& value) {
  const std::vector<double> by_rows = to_doubles(value.T());
  std::vector<double> numbers;
  std::istringstream text(shown);
  dim_t rows = 0;
  for (std::string row; std::getline(text, row, ';'); ++rows) {
    std::istringstream cells(row);
    for (double number = 0; cells >> number;) numbers.push_back(number);
  }
  bool agrees = rows > 0 && rows == value.dims(0) && numbers.size() == by_rows.size();
  for (std::size_t i = 0; agrees && i < numbers.size(); ++i)
    agrees = std::abs(numbers[i] - by_rows[i]) <= 5e-4;
  if (agrees) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the example shows '" << shown << "', but the value is " << value;
}

inline testing::AssertionResult matches(const std::string& shown, double value) {
  return matches(shown, af::constant(value, 1, f64));
}

}  // namespace test
