// Data that starts and ends in pinned memory, in chunks: on one stream, and with a stream each for uploading,
// computing and downloading.
#include <af/stream.h>

#include "harness.h"

namespace {

using af::array;

constexpr dim_t kChunk = 1 << 23;
constexpr int kChunks = 16;

/// About as long as a chunk's copy on a large GPU.
array compute(array x) {
  for (int step = 0; step < 60; ++step) x = af::sin(x) + 1;
  return x.copy();
}

}  // namespace

int main() {
  float *const in = af::pinned<float>(kChunks * kChunk), *const out = af::pinned<float>(kChunks * kChunk);
  const array resident = noise(kChunk, 1);
  for (int chunk = 0; chunk < kChunks; ++chunk) resident.host(in + chunk * kChunk);
  const af::Stream first, second, third;

  const auto report = [&](const char* name, const std::function<void(dim_t offset)>& step) {
    const auto all_chunks = [&] {
      for (int chunk = 0; chunk < kChunks; ++chunk) step(chunk * kChunk);
      return Results();
    };
    std::printf("%-16s%8.2f ms\n", name, medianMilliseconds(all_chunks, 300));
  };
  const auto pipeline = [&](const af::Stream& up, const af::Stream& work, const af::Stream& down) {
    return [&](dim_t offset) {
      const af::StreamScope scope(work);
      down.download(compute(up.upload(kChunk, in + offset)), out + offset);
    };
  };
  report("only uploads", [&](dim_t offset) { first.upload(kChunk, in + offset); });
  report("only computing", [&](dim_t) { compute(resident); });
  report("only downloads", [&](dim_t offset) { first.download(resident, out + offset); });
  report("one stream", pipeline(first, first, first));
  report("three streams", pipeline(first, second, third));
  return af::allTrue<bool>(array(kChunk, out + (kChunks - 1) * kChunk) == compute(resident)) ? 0 : 1;
}
