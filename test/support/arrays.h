// Moving test data to and from arrays, and checking errors and costs.
#pragma once

#include <af/bfloat16.h>
#include <arrayfire.h>
#include <gmock/gmock.h>

#include <array>
#include <complex>
#include <functional>
#include <string>
#include <vector>

namespace test {

using af::bf16;

inline constexpr std::array kAllTypes{b8,  s8,  u8,   s16, u16, s32, u32, s64,
                                      u64, f16, bf16, f32, f64, c32, c64};

std::string name_of(af::dtype type);

template <typename T>
af::array from_vector(const af::dim4& dims, const std::vector<T>& values) {
  return af::array(dims, values.data());
}

template <typename T>
af::array from_vector(const std::vector<T>& values) {
  return from_vector(af::dim4(std::ssize(values)), values);
}

/// Fails the test unless `T` is exactly the array's type.
template <typename T>
std::vector<T> to_vector(const af::array& in) {
  if (in.type() != af::detail::dtypeOf<T>()) {
    ADD_FAILURE() << "the array holds " << name_of(in.type()) << ", not "
                  << name_of(af::detail::dtypeOf<T>());
    return {};
  }
  std::vector<T> values(in.elements());
  in.host(values.data());
  return values;
}

/// The elements of an array of any type, converted on the host.
std::vector<std::complex<double>> to_complex(const af::array& in);
/// The same for a real array.
std::vector<double> to_doubles(const af::array& in);

/// Whole numbers in [0, 100) with no pattern, which every type holds exactly.
std::vector<float> noise(dim_t count, unsigned salt = 0);

/// The same value as a dense stored array, as a view with an offset and gaps, and as a pending expression.
std::vector<af::array> forms_of(const af::array& in);

/// Whether `call` throws af::exception with `code` and a message that holds `text`.
testing::AssertionResult fails_with(af_err code, const std::string& text, const std::function<void()>& call);

/// What kernels have done since it was made.
class Cost {
 public:
  unsigned long long launches() const { return af::jitStats().launches - start_.launches; }
  unsigned long long bytes_stored() const { return af::jitStats().bytesStored - start_.bytesStored; }
  /// Compiled or loaded from disk. The interpreter needs neither, so there this stays 0.
  unsigned long long new_kernels() const {
    return af::jitStats().compiles + af::jitStats().diskHits - start_.compiles - start_.diskHits;
  }

 private:
  af::JitStats start_ = af::jitStats();
};

}  // namespace test
