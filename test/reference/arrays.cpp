// The examples of docs/reference.dox for arrays, devices and files.
#include <af/internal.h>
#include <arrayfuse.h>

#include <cmath>
#include <cstdio>

#include "reference/shown.h"

namespace {

TEST(Reference, MakesAndReadsArrays) {
  // [creating]
  const std::vector<float> data{1, 2, 3, 4, 5, 6};
  const af::array a = af::array(af::dim4(2, 3), data);     // [1 3 5; 2 4 6], as columns are filled first
  const dim_t columns = a.dims(1);                         // 3
  const af::array b = 2 * a + 1;                           // [3 7 11; 5 9 13]
  const std::vector<float> on_host = b.toVector<float>();  // 3 5 7 9 11 13
  // [creating]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(columns);
  EXPECT_SHOWN(b);
  EXPECT_THAT(on_host, testing::ElementsAre(3, 5, 7, 9, 11, 13));
}

TEST(Reference, Broadcasts) {
  // [broadcasting]
  const af::array column = af::range(2);        // [0; 1]
  const af::array row = 10 * af::range(3).T();  // [0 10 20]
  const af::array table = column + row;         // [0 10 20; 1 11 21]
  const af::array is_large = table > 10;        // [0 0 1; 0 1 1], as b8
  // [broadcasting]
  EXPECT_SHOWN(column);
  EXPECT_SHOWN(row);
  EXPECT_SHOWN(table);
  EXPECT_SHOWN(is_large);
}

TEST(Reference, ReadsParts) {
  // [indexing]
  const af::array a = af::iota(af::dim4(2, 3));                // [0 2 4; 1 3 5]
  const af::array top = a.row(0);                              // [0 2 4]
  const af::array right = a(af::span, af::seq(1, 2));          // [2 4; 3 5], as a seq includes its end
  const af::array last = a(af::end, af::end);                  // [5]
  const af::array large = a(a > 3);                            // [4; 5]
  const af::array picked = af::lookup(a, af::array{2, 0}, 1);  // [4 0; 5 1]
  // [indexing]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(top);
  EXPECT_SHOWN(right);
  EXPECT_SHOWN(last);
  EXPECT_SHOWN(large);
  EXPECT_SHOWN(picked);
}

TEST(Reference, WritesParts) {
  // [assigning]
  af::array a = af::constant(0, 2, 3);
  const af::array before = a;  // [0 0 0; 0 0 0], whatever becomes of a
  a.col(1) = 7;
  a(0, af::span) += 1;  // a: [1 8 1; 0 7 0]

  af::array bins = af::constant(0, 3);
  af::scatter(bins, af::array{2, 0, 2}, af::array{1.F, 2.F, 4.F}, 0, AF_BINARY_ADD);  // bins: [2; 0; 5]
  // [assigning]
  EXPECT_SHOWN(before);
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(bins);
}

TEST(Reference, MakesPatterns) {
  // [making]
  const af::array sevens = af::constant(7, 1, 3, s32);     // [7 7 7]
  const af::array eye = af::identity(2, 2);                // [1 0; 0 1]
  const af::array columns = af::range(af::dim4(2, 3), 1);  // [0 1 2; 0 1 2]
  // [making]
  EXPECT_SHOWN(sevens);
  EXPECT_SHOWN(eye);
  EXPECT_SHOWN(columns);
}

TEST(Reference, Rearranges) {
  // [rearranging]
  const af::array a = af::moddims(af::range(4), 2, 2);    // [0 2; 1 3]
  const af::array wide = af::join(1, a, af::flip(a, 0));  // [0 2 1 3; 1 3 0 2]
  const af::array rolled = af::shift(wide, 0, 1);         // [3 0 2 1; 2 1 3 0]
  const af::array capped = af::select(a > 1, 9, a);       // [0 9; 1 9]
  // [rearranging]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(wide);
  EXPECT_SHOWN(rolled);
  EXPECT_SHOWN(capped);
}

TEST(Reference, UsesFiveDimensions) {
  // [shapes]
  const af::array scan = af::constant(1, af::shape{4, 4, 2, 3, 2});
  const int rank = scan.shape().rank();                              // 5
  const af::array totals = af::squeeze(af::sum(scan, {0, 1, 2}));    // [32 32; 32 32; 32 32]
  const dim_t length = af::moddims(scan, af::shape{-1, 2}).dims(0);  // 96
  // [shapes]
  EXPECT_SHOWN(rank);
  EXPECT_SHOWN(totals);
  EXPECT_SHOWN(length);
}

TEST(Reference, RepeatsDraws) {
  // [random]
  af::setSeed(7);
  const af::array first = af::randu(1000);
  af::setSeed(7);
  const bool repeats = af::allTrue<bool>(af::randu(1000) == first);  // 1

  af::randomEngine engine(AF_RANDOM_ENGINE_THREEFRY, 42);
  const af::array noise = af::randn(af::dim4(10000), f32, engine);
  const double spread = std::round(af::stdev<double>(noise, AF_VARIANCE_SAMPLE));  // 1
  // [random]
  EXPECT_SHOWN(repeats);
  EXPECT_SHOWN(spread);
}

TEST(Reference, AppliesFunctions) {
  // [maths]
  const af::array x = af::array{-1.5F, 0.F, 4.F}.T();
  const af::array roots = af::sqrt(af::abs(x));          // [1.225 0 2]
  const af::array positive = af::max(x, 0.0);            // [0 0 4], where max(x, 0) would reduce dimension 0
  const af::array limited = af::clamp(x, -1, 1);         // [-1 0 1]
  const af::array lengths = af::abs(af::complex(x, 3));  // [3.354 3 5]
  // [maths]
  EXPECT_SHOWN(roots);
  EXPECT_SHOWN(positive);
  EXPECT_SHOWN(limited);
  EXPECT_SHOWN(lengths);
}

TEST(Reference, Reduces) {
  // [reducing]
  const af::array a = af::iota(af::dim4(2, 3));  // [0 2 4; 1 3 5]
  const af::array down = af::sum(a, 0);          // [1 5 9]
  const af::array across = af::sum(a, 1);        // [6; 9]
  const auto total = af::sum<float>(a);          // 15

  af::array best, at;
  af::max(best, at, a, 1);  // best: [4; 5], at: [2; 2]
  // [reducing]
  EXPECT_SHOWN(a);
  EXPECT_SHOWN(down);
  EXPECT_SHOWN(across);
  EXPECT_SHOWN(total);
  EXPECT_SHOWN(best);
  EXPECT_SHOWN(at);
}

TEST(Reference, SortsAndScans) {
  // [sorting]
  const af::array x{30, 10, 20, 10};
  af::array sorted, order;
  af::sort(sorted, order, x);                   // sorted: [10; 10; 20; 30], order: [1; 3; 2; 0]
  const af::array running = af::accum(x);       // [30; 40; 60; 70]
  const af::array places = af::where(x == 10);  // [1; 3]

  af::array keys, sums;
  af::sumByKey(keys, sums, sorted, af::constant(1, 4));  // keys: [10; 20; 30], sums: [2; 1; 1]
  // [sorting]
  EXPECT_SHOWN(sorted);
  EXPECT_SHOWN(order);
  EXPECT_SHOWN(running);
  EXPECT_SHOWN(places);
  EXPECT_SHOWN(keys);
  EXPECT_SHOWN(sums);
}

TEST(Reference, Summarises) {
  // [statistics]
  const af::array x{2.F, 4.F, 4.F, 10.F};
  const auto average = af::mean<float>(x);                    // 5
  const af::array variance = af::var(x, AF_VARIANCE_SAMPLE);  // [12]
  const af::array middle = af::median(x);                     // [4]

  af::array greatest, at;
  af::topk(greatest, at, x, 2);  // greatest: [10; 4], at: [3; 1]
  // [statistics]
  EXPECT_SHOWN(average);
  EXPECT_SHOWN(variance);
  EXPECT_SHOWN(middle);
  EXPECT_SHOWN(greatest);
  EXPECT_SHOWN(at);
}

TEST(Reference, CountsInBins) {
  // [everyday]
  const af::array edges = af::linspace(0, 1, 3);                                // [0; 0.5; 1]
  const af::array bins = af::searchSorted(edges, af::array{0.2F, 0.9F, 0.7F});  // [1; 2; 2]
  const af::array counts = af::bincount(bins);                                  // [0; 1; 2]
  const af::array shares = af::softmax(af::log(af::array{1.F, 3.F}));           // [0.25; 0.75]
  // [everyday]
  EXPECT_SHOWN(edges);
  EXPECT_SHOWN(bins);
  EXPECT_SHOWN(counts);
  EXPECT_SHOWN(shares);
}

TEST(Reference, ConvertsTypes) {
  // [types]
  const af::array bytes = af::array{200, 100}.as(u8);
  const af::array wrapped = bytes + bytes;                     // [144; 200], as two u8 give u8
  const af::array widened = bytes + 100;                       // [300; 200], as an int gives s32
  const af::array rounded = af::array{3.14159F}.as(af::bf16);  // [3.141]
  const auto z = af::constant(af::cfloat(3, 4), 1).scalar<af::cfloat>();
  const float length = af::abs(z);  // 5
  // [types]
  EXPECT_SHOWN(wrapped);
  EXPECT_SHOWN(widened);
  EXPECT_SHOWN(rounded);
  EXPECT_SHOWN(length);
}

TEST(Reference, ReportsErrors) {
  // [errors]
  af_err code = AF_SUCCESS;
  try {
    af::eval(af::range(3) + af::range(4));
  } catch (const af::exception& error) {
    code = error.err();  // 203 is AF_ERR_SIZE
    std::puts(error.message());
  }
  // [errors]
  EXPECT_SHOWN(code);
}

TEST(Reference, WorksFromC) {
  // [from-c]
  const dim_t length = 4;
  af_array x = nullptr;
  double total = 0;
  const bool failed =
      af_range(&x, 1, &length, 0, f32) != AF_SUCCESS || af_sum_all(&total, nullptr, x) != AF_SUCCESS;
  af_release_array(x);  // total: 6
  // [from-c]
  EXPECT_SHOWN(total);
  EXPECT_FALSE(failed);
}

TEST(Reference, ChoosesABackend) {
  // [devices]
  af::setBackend(AF_BACKEND_CPU);
  const int devices = af::getDeviceCount();  // 1
  const af::array a = af::range(3);
  const bool is_on_cpu = af::getBackendId(a) == AF_BACKEND_CPU;  // 1
  // [devices]
  EXPECT_SHOWN(devices);
  EXPECT_SHOWN(is_on_cpu);
}

TEST(Reference, CountsKernels) {
  // [timing]
  const af::array x = af::eval(af::randu(1000));
  const af::JitStats before = af::jitStats();
  const af::timer started = af::timer::start();
  af::eval(af::exp(-x * x) + 1);
  af::sync();
  const double seconds = af::timer::stop(started);
  const auto kernels = static_cast<int>(af::jitStats().launches - before.launches);  // 1, as all of it fuses
  // [timing]
  EXPECT_SHOWN(kernels);
  EXPECT_GE(seconds, 0);
}

TEST(Reference, WorksOnAStream) {
  // [streams]
  const std::vector<float> in{1, 2, 3};
  std::vector<float> out(3);
  const af::Stream stream;
  {
    const af::StreamScope scope(stream);
    stream.download(2 * stream.upload(3, in.data()), out.data());
  }
  stream.sync();
  const float last = out[2];  // 6
  // [streams]
  EXPECT_SHOWN(last);
}

TEST(Reference, ShowsLayouts) {
  // [memory]
  const af::array a = af::eval(af::iota(af::dim4(4, 3)));
  const af::array row = a.row(1);             // [1 5 9], in the memory of a
  const dim_t offset = af::getOffset(row);    // 1
  const dim_t step = af::getStrides(row)[1];  // 4
  // [memory]
  EXPECT_SHOWN(row);
  EXPECT_SHOWN(offset);
  EXPECT_SHOWN(step);
}

TEST(Reference, SharesMemory) {
  // [interop]
  std::vector<float> mine{1, 2, 3};  // On the CPU backend, the host's memory is the device's.
  const af::array view = af::borrowArray(3, mine.data());
  mine[0] = 10;
  const auto total = af::sum<float>(view);  // 15

  const af::array a = af::range(3);
  a.device<float>()[2] = 7;
  a.unlock();  // a: [0; 1; 7]
  // [interop]
  EXPECT_SHOWN(total);
  EXPECT_SHOWN(a);
}

TEST(Reference, LaunchesAKernel) {
  // [kernels]
  const af::Kernel square("__global__ void square(float* x) { x[threadIdx.x] *= x[threadIdx.x]; }", "square");
  af::array x = af::range(4);
  square.launch({1, 4}, x);  // x: [0; 1; 4; 9], from one block of four threads
  // [kernels]
  EXPECT_SHOWN(x);
}

TEST(Reference, SavesAndReads) {
  const std::string path = testing::TempDir() + "reference_example.arr";
  // [files]
  af::saveArray("weights", af::range(3), path.c_str());
  af::saveArray("bias", af::constant(5, 1), path.c_str(), true);
  const af::array weights = af::readArray(path.c_str(), "weights");  // [0; 1; 2]
  const int record = af::readArrayCheck(path.c_str(), "bias");       // 1
  // [files]
  EXPECT_SHOWN(weights);
  EXPECT_SHOWN(record);
  std::remove(path.c_str());
}

}  // namespace
