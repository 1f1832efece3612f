#include "support/arrays.h"

#include <cstdint>

namespace test {

std::string name_of(af::dtype type) {
  constexpr std::array kNames{"f32", "c32", "f64", "c64", "b8",  "s32", "u32", "u8",
                              "s64", "u64", "s16", "u16", "f16", "s8",  "bf16"};
  return kNames.at(type);
}

std::vector<std::complex<double>> to_complex(const af::array& in) {
  std::vector<char> bytes(in.bytes());
  in.host(bytes.data());
  std::vector<std::complex<double>> values;
  for (std::size_t at = 0; at < bytes.size(); at += af::getSizeOf(in.type())) {
    const auto element = af::detail::Scalar::read(&bytes[at], in.type());
    values.emplace_back(element.real, element.imag);
  }
  return values;
}

std::vector<double> to_doubles(const af::array& in) {
  EXPECT_TRUE(in.isreal());
  std::vector<double> values;
  for (const std::complex<double> value : to_complex(in)) values.push_back(value.real());
  return values;
}

std::vector<float> noise(dim_t count, unsigned salt) {
  std::vector<float> values(count);
  std::uint64_t state = salt;
  for (float& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = static_cast<float>((state >> 33) % 100);
  }
  return values;
}

std::vector<af::array> forms_of(const af::array& in) {
  const af::array dense = in.copy();
  const af::array framed = af::pad(dense, af::dim4(1, 1, 0, 0), af::dim4(2, 0, 0, 0), AF_PAD_ZERO).copy();
  return {dense, framed(af::seq(1, af::end - 2), af::seq(1, af::end)),
          af::flip(af::flip(dense, 0).copy(), 0)};
}

testing::AssertionResult fails_with(af_err code, const std::string& text, const std::function<void()>& call) {
  try {
    call();
  } catch (const af::exception& error) {
    if (error.err() == code && std::string(error.message()).find(text) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it threw error " << error.err() << ": " << error.message();
  }
  return testing::AssertionFailure() << "it did not throw";
}

}  // namespace test
