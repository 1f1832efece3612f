// The program that the process tests start. Its argument names one task.
#define AF_DEFINE_CUDA_TYPES
#include <af/cuda.h>
#include <af/stream.h>
#include <arrayfire.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <fstream>
#include <iostream>
#include <locale>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "../support/kernel_shapes.h"

namespace {

using af::array;

array global_array, global_pending;
std::unique_ptr<af::event> global_event;

/// It is destroyed after the globals of every library that loads later.
struct SlowExit {
  ~SlowExit() { std::this_thread::sleep_for(delay); }
  std::chrono::milliseconds delay{};
} slow_exit;

void print_stats() {
  std::cout << "compiles " << af::jitStats().compiles << ", disk hits " << af::jitStats().diskHits << '\n';
}

void double_two_numbers() {
  std::vector<float> values(2);
  (array{1.F, 2.F} * 2).host(values.data());
  std::cout << "result " << values[0] << ' ' << values[1] << '\n';
  print_stats();
}

void work_until_hot() {
  const array x = af::constant(1, 1 << 20).copy();
  for (int turn = 0; turn < 100; ++turn) af::exp(x).eval();
  print_stats();
}

template <dim_t kSide>
void smooth_twice() {
  array u = af::constant(1, kSide, kSide).copy();
  for (int step = 0; step < 2; ++step)
    u += af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1);
  u.eval();
}

/// Each `copy` runs at once, with a kernel of its own.
array three_new_kernels() {
  af::constant(1, 3).eval();
  return af::sqrt(af::exp(af::range(100).copy()).copy()).copy();
}

void hand_out_new_results() {
  three_new_kernels().eval();
  std::cout << "evaluated\n" << std::flush;
  const array lent = af::sin(af::cos(af::range(100)).copy()).copy();
  lent.device<float>();
  std::cout << "lent\n" << std::flush;
  const array reader = af::tan(lent);
  std::cout << "read\n" << std::flush;
}

void fail_behind_the_compiler() {
  const array old = af::constant(1, 3).copy();
  setenv("AF_JIT_KERNEL_TRACE", "/no/such/folder", 1);
  array spoilt;
  try {
    spoilt = af::exp(old).copy();
    spoilt.eval();
  } catch (const af::exception& error) {
    std::cout << "first " << error.err() << '\n';
  }
  unsetenv("AF_JIT_KERNEL_TRACE");
  std::vector<float> values(3);
  (old * 2).host(values.data());
  std::cout << "others work\n";
  (spoilt * 2).host(values.data());
}

void fork_while_compiling() {
  const array late = three_new_kernels();
  std::cout.flush();
  if (fork() == 0) {
    late.eval();
    return;
  }
  wait(nullptr);
}

void leave_arrays_behind() {
  std::thread([] { global_array = array{1, 2} + 1; }).join();
  global_event = std::make_unique<af::event>();
  array released{1, 2};
  thread_local const array thread_array = released * 2;
  af::setBackend(AF_BACKEND_CPU);
  global_array.eval();
  global_pending = af::sum(global_array) + released;
  released = array{3};
  std::cout << "done\n";
}

/// Each state has 2^20 bytes.
void loop_without_eval() {
  af::array u = af::randu(1 << 18);
  for (int step = 0; step < 60; ++step) u = af::sin(u + af::shift(u, 1) + af::shift(u, -1));
  u.eval();
  af::deviceGC();
}

void transform_four_sizes_twice() {
  for (const int size : {2, 3, 4, 5, 2, 3, 4, 5}) af::fft(af::constant(1, size, c32)).eval();
}

void convolve_with_a_long_filter() {
  const array sums = af::convolve(af::constant(1, 1 << 14), af::constant(1, 1 << 11));
  std::cout << "peak " << af::max<float>(af::round(sums)) << '\n';
}

void queue_a_kernel() {
  (array{1} + 1).eval();
  std::cout << "queued\n";
}

/// The first kernel has the compiler make globals that are younger than all of the library's.
void queue_a_second_kernel_from_a_thread() {
  std::thread([] {
    (array{1} * 3).eval();
    af::sync();
    af::sin(array{1}).eval();
  }).join();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

void queue_on_a_stream_and_exit() {
  const af::Stream stream;
  const af::StreamScope scope(stream);
  queue_a_kernel();
  std::exit(0);
}

void fork_a_child_that_exits() {
  // Only the first is waited for, so the fork finds work queued but no compiler running.
  for (int turn = 0; turn < 5; ++turn) {
    af::sin(af::range(1 << 24)).eval();
    if (turn == 0) af::sync();
  }
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    std::exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) std::exit(1);
}

/// The photograph and the result take 448 MB.
void find_edges() {
  const array photo = af::constant(1, 8192, 8192, 3, u8).copy(), taps{1.F, 4.F, 6.F, 4.F, 1.F};
  const array edges = af::convolve(taps, taps, af::convolve(taps, taps, af::rgb2gray(photo.as(f32))));
  edges.eval();
  af::deviceGC();
}

void print_native_ids() {
  for (int device = 0; device < af::getDeviceCount(); ++device)
    std::cout << "device " << device << " is native " << afcu::getNativeId(device) << '\n';
  afcu::setNativeId(1);
  std::cout << "native 1 is device " << af::getDevice() << '\n';
}

std::pair<array, array> arrays_on_two_devices() {
  const array first{1};
  af::setDevice(1);
  return {first, array{2}};
}

void work_on_two_devices() {
  const auto [first, second] = arrays_on_two_devices();
  (second + 1).eval();
  (first + 1).eval();
  std::cout << "arrays on devices " << af::getDeviceId(first) << " and " << af::getDeviceId(second) << '\n';
}

void mix_two_devices() {
  const auto [first, second] = arrays_on_two_devices();
  (first + second).eval();
}

void choose_in_two_threads() {
  af::setDevice(1);
  std::thread([] {
    std::cout << "a new thread starts on " << af::getDevice();
    af::setDevice(2);
  }).join();
  std::cout << ", and this one stays on " << af::getDevice() << '\n';
}

void print_memory() {
  size_t bytes = 0, buffers = 0;
  af::deviceMemInfo(&bytes, &buffers, nullptr, nullptr);
  std::cout << "holding " << (bytes >> 20) << " MB in " << buffers << " buffers, step "
            << af::getMemStepSize() << '\n';
}

void free_one_block_and_take_two() {
  af::freeV2(af::allocV2(10 << 20));
  af::allocV2(5 << 20);
  af::allocV2(6 << 20);
  print_memory();
}

void free_ten_sizes() {
  for (int power = 0; power < 10; ++power) af::freeV2(af::allocV2(1024 << power));
  print_memory();
}

void print_mapped_files() { std::cout << std::ifstream("/proc/self/maps").rdbuf(); }

/// The program goes on after an error.
void print_outcome(const char* label, array (*compute)()) try {
  const auto value = compute().scalar<float>();
  std::cout << label << ' ' << value << '\n';
} catch (const af::exception& error) {
  std::cout << "error " << error.err() << ": " << error.message() << '\n';
}

void multiply_matrices() {
  print_outcome("product", [] { return af::matmul(array{2.F}, array{3.F}); });
}

void solve_a_system() {
  const bool is_available = af::isLAPACKAvailable();
  std::cout << "LAPACK " << is_available << ", ";
  print_outcome("solution", [] { return af::solve(array{2.F}, array{6.F}); });
}

void swallow_an_error() { std::cout << "code " << af_set_device(99) << '\n'; }

/// C++ gets a facet, and C whatever the environment names.
void use_decimal_commas() {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Commas));
  std::setlocale(LC_NUMERIC, "");
  std::cout << "C's decimal point is " << std::localeconv()->decimal_point << '\n';
  std::cout.imbue(std::locale());
}

void print_numbers() {
  af::print("numbers", af::exp(af::tile(array{0.F}, 3000))(af::seq(2)) * 1234.5);
  af::info();
  print_stats();
}

void work_in_single_precision() {
  const array x = af::range(5000), whole = af::sum(x.as(s32)), half = x(3).as(f16).copy() / 2;
  const int sum = whole.scalar<int>();
  const float quotient = half.as(f32).scalar<float>(), median = af::median<float>(x);
  std::cout << "f64 " << af::isDoubleAvailable(0) << ", sum " << sum << ", half " << quotient << ", median "
            << median << '\n';
}

/// Prints a hash of each result's bits.
void print_hashes(const std::vector<array>& results) {
  for (const array& result : results) {
    std::string bytes(result.bytes(), '\0');
    (result.isfloating() ? af::select(af::isNaN(result), 0.0, result) : result).host(bytes.data());
    std::cout << std::hash<std::string>()(bytes) << '\n';
  }
}

/// Each is large enough for threads to share.
void call_vendors_libraries() {
  const array a = af::randn(601, 601), square = af::matmulTN(a, a) + af::identity(601, 601);
  array q, r, scales, u, values, vt, factor;
  af::qr(q, r, scales, a);
  af::svd(u, values, vt, a);
  af::cholesky(factor, square);
  print_hashes({square, af::matmul(a, a.col(0)), af::inverse(a), q, u, factor, af::eigh(square), af::fft2(a),
                af::fft2(af::complex(a, square))});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> tasks{
      {"info", af::info},
      {"double", double_two_numbers},
      {"hot", work_until_hot},
      {"tiny_steps", smooth_twice<128>},
      {"brief_steps", smooth_twice<256>},
      {"hand_out", hand_out_new_results},
      {"abandon", [] { three_new_kernels(); }},
      {"fail_late", fail_behind_the_compiler},
      {"fork_early", fork_while_compiling},
      {"leave", leave_arrays_behind},
      {"fft", transform_four_sizes_twice},
      {"few_plans", [] { af::setFFTPlanCacheSize(3); }},
      {"convolve", convolve_with_a_long_filter},
      {"queue", queue_a_kernel},
      {"queue_in_thread", queue_a_second_kernel_from_a_thread},
      {"queue_on_stream", queue_on_a_stream_and_exit},
      {"fork", fork_a_child_that_exits},
      {"slow_exit", [] { slow_exit.delay = std::chrono::milliseconds(500); }},
      {"edges", find_edges},
      {"native", print_native_ids},
      {"switch", work_on_two_devices},
      {"mix", mix_two_devices},
      {"threads", choose_in_two_threads},
      {"regrow", free_one_block_and_take_two},
      {"sizes", free_ten_sizes},
      {"maps", print_mapped_files},
      {"loop", loop_without_eval},
      {"multiply", multiply_matrices},
      {"solve", solve_a_system},
      {"swallow", swallow_an_error},
      {"commas", use_decimal_commas},
      {"numbers", print_numbers},
      {"single", work_in_single_precision},
      {"f64", [] { af::constant(1, 3, f64); }},
      {"vendors", call_vendors_libraries},
      {"kernels", [] { print_hashes(test::one_of_each_kernel()); }}};
  for (int i = 1; i < argc; ++i) tasks.at(argv[i])();
  return 0;
} catch (const af::exception& error) {
  std::cout << "error " << error.err() << ": " << error.message() << '\n';
  return 1;
}
