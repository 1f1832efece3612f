// Device pointers, events and the C forms of af/device.h.
#define AF_DEFINE_CUDA_TYPES
#include <af/cuda.h>

#include <cstdint>
#include <map>
#include <optional>

#include "support/arrays.h"

namespace {

using af::array;
using test::fails_with;
using test::to_vector;
using testing::ElementsAre;

/// Stands for the user's own kernel.
void overwrite(float* device_memory, const std::vector<float>& values) {
  af::borrowArray(std::ssize(values), device_memory).write(values.data(), values.size() * sizeof(float));
}

TEST(LentMemory, IsReadAtTheCallEvenByOperationsThatChangeNothing) {
  af::array ones = af::constant(1, 4, 4).copy();
  ones.device<float>();
  const af::array results[] = {af::resize(ones, 4, 4), af::moddims(ones, 4, 4), af::tile(ones, 1),
                               af::shift(ones, 0), af::reorder(ones, 0, 1)};
  ones(0) = 9;
  ones.unlock();
  for (const af::array& same : results)
    EXPECT_THAT(test::to_doubles(same), testing::Each(1)) << &same - results;
}

TEST(DevicePointer, SeesEarlierWorkAndLaterWorkSeesIt) {
  const array a = af::constant(1, 3) + 1;
  auto* const memory = a.device<float>();
  EXPECT_THAT(to_vector<float>(af::borrowArray(3, memory)), ElementsAre(2, 2, 2));
  overwrite(memory, {4, 5, 6});
  a.unlock();
  EXPECT_THAT(to_vector<float>(a + 1), ElementsAre(5, 6, 7));
}

TEST(DevicePointer, LeavesEarlierCopiesSlicesAndExpressionsAlone) {
  const array a{1.F, 2.F, 3.F};
  const std::vector<array> earlier{a, a(af::seq(1, 2)), a * 2};
  overwrite(a.device<float>(), {7, 8, 9});
  a.unlock();
  EXPECT_THAT(to_vector<float>(earlier[0]), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector<float>(earlier[1]), ElementsAre(2, 3));
  EXPECT_THAT(to_vector<float>(earlier[2]), ElementsAre(2, 4, 6));
  EXPECT_THAT(to_vector<float>(a), ElementsAre(7, 8, 9));
}

TEST(DevicePointer, StaysTheSameWhileLocked) {
  array a{1.F, 2.F, 3.F};
  auto* const memory = a.device<float>();
  const array total = af::sum(a);
  overwrite(memory, {4, 5, 6});
  const array doubled = a * 2;
  EXPECT_EQ(a.device<float>(), memory);
  overwrite(memory, {0, 0, 0});
  a(af::span) = 9;
  EXPECT_EQ(a.device<float>(), memory);
  a.unlock();
  EXPECT_EQ(total.scalar<float>(), 6);
  EXPECT_THAT(to_vector<float>(doubled), ElementsAre(8, 10, 12));
}

TEST(DevicePointer, OfALaterCopyIsItsOwn) {
  const array a{1.F, 2.F, 3.F};
  auto* const memory = a.device<float>();
  const std::vector copies{a};
  EXPECT_EQ(a.device<float>(), memory);
  overwrite(copies[0].device<float>(), {7, 8, 9});
  copies[0].unlock();
  EXPECT_TRUE(a.isLocked());
  a.unlock();
  EXPECT_THAT(to_vector<float>(a), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector<float>(copies[0]), ElementsAre(7, 8, 9));
}

TEST(DevicePointer, OfAViewIsDenseAndAligned) {
  const array column = af::range(af::dim4(5, 3), 1, f64).as(c64).copy()(af::seq(1, 3), 2);
  auto* const memory = column.device<af::cdouble>();
  // A cl_mem is a handle, whose own address says nothing of the buffer's.
  if (af::getActiveBackend() != AF_BACKEND_OPENCL) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 16, 0);
  }
  EXPECT_THAT(to_vector<af::cdouble>(af::borrowArray(3, memory)), testing::Each(af::cdouble(2)));
  column.unlock();
  EXPECT_EQ(array().device<float>(), nullptr);
}

TEST(DevicePointer, LockedMemoryOutlivesItsArray) {
  auto* const memory = array{1.F, 2.F}.device<float>();
  const array other{8.F, 9.F};
  const array adopted(2, memory, afDevice);
  EXPECT_TRUE(adopted.isLocked());
  EXPECT_THAT(to_vector<float>(adopted), ElementsAre(1, 2));
  adopted.unlock();
  EXPECT_FALSE(adopted.isLocked());
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "block", [&] { array(5000, memory, afDevice); }));
}

TEST(DevicePointer, AnArrayFreesForeignMemoryThatItTookOver) {
  af_memory_manager vendor = nullptr;
  af_create_memory_manager(&vendor);
  void* memory = nullptr;
  ASSERT_EQ(af_memory_manager_native_alloc(vendor, &memory, 8), AF_SUCCESS);
  overwrite(static_cast<float*>(memory), {3, 4});
  EXPECT_EQ(af::sum<float>(array(2, static_cast<float*>(memory), afDevice)), 7);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "freed already", [&] { af::freeV2(memory); }));
  af_release_memory_manager(vendor);
}

TEST(DevicePointer, WriteCopiesFromIt) {
  const array source{5, 6};
  array target{1, 2, 3};
  target.write(source.device<int>(), 8, afDevice);
  source.unlock();
  EXPECT_THAT(to_vector<int>(target), ElementsAre(5, 6, 3));
}

TEST(Borrow, WhatIsComputedFromTheMemoryKeepsItsValues) {
  const array owner{1.F, 2.F, 3.F};
  auto* const memory = owner.device<float>();
  for (const array& lent : {af::borrowArray(3, memory), owner}) {
    overwrite(memory, {1, 2, 3});
    const test::Cost cost;
    const array doubled = lent * 2, part = lent(af::seq(1, 2)), row = af::moddims(lent, 1, 3),
                tiled = af::tile(lent, 1, 100000);
    EXPECT_LT(cost.bytes_stored(), 1000) << "the broadcast was stored";
    overwrite(memory, {7, 8, 9});
    EXPECT_THAT(to_vector<float>(doubled), ElementsAre(2, 4, 6));
    EXPECT_THAT(to_vector<float>(part), ElementsAre(2, 3));
    EXPECT_THAT(to_vector<float>(row), ElementsAre(1, 2, 3));
    EXPECT_THAT(to_vector<float>(tiled.col(5)), ElementsAre(1, 2, 3));
    EXPECT_THAT(to_vector<float>(lent), ElementsAre(7, 8, 9));
  }
  owner.unlock();
}

TEST(Borrow, ConstMemoryFusesAndIsNeverWritten) {
  const array owner{1.F, 2.F, 3.F};
  const auto* const memory = owner.device<float>();
  const test::Cost cost;
  EXPECT_EQ(af::sum<float>(af::borrowArray(3, memory) * 2 + 1), 15);
  EXPECT_EQ(cost.launches(), 1);
  array assigned = af::borrowArray(3, memory),
        asked = af::borrowArray(3, static_cast<const void*>(memory), f32);
  assigned(0) = 5;
  overwrite(asked.device<float>(), {7, 8, 9});
  asked.unlock();
  EXPECT_THAT(to_vector<float>(assigned), ElementsAre(5, 2, 3));
  EXPECT_THAT(to_vector<float>(owner), ElementsAre(1, 2, 3));
  owner.unlock();
}

TEST(Borrow, TellsWhenTheLastReaderIsDone) {
  const array owner{1.F, 2.F, 3.F};
  const auto* const memory = owner.device<float>();
  bool released = false;
  const array doubled = af::borrowArray(2, memory, [&] { released = true; }) * 2;
  EXPECT_FALSE(released);
  EXPECT_THAT(to_vector<float>(doubled), ElementsAre(2, 4));
  EXPECT_TRUE(released);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null", [&] { af::borrowArray(1, nullptr, f32); }));
  owner.unlock();
}

TEST(Borrow, MayStartAtAnyElement) {
  if (af::getActiveBackend() == AF_BACKEND_OPENCL) GTEST_SKIP() << "a cl_mem is no pointer";
  const array owner{1.F, 2.F, 3.F};
  auto* const memory = owner.device<float>();
  EXPECT_THAT(to_vector<float>(af::borrowArray(2, memory + 1) * 2), ElementsAre(4, 6));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "aligned to 4",
                         [&] { af::borrowArray(1, reinterpret_cast<char*>(memory) + 1, f32); }));
  owner.unlock();
}

TEST(Event, ComesAfterLiveReductions) {
  af::event unmarked, done;
  unmarked.block();
  const array total = af::sum(af::constant(1, 5000));
  const test::Cost cost;
  done.mark();
  EXPECT_EQ(cost.launches(), 1);
  done.enqueue();
  unmarked = std::move(done);
  unmarked.block();
  EXPECT_EQ(total.scalar<float>(), 5000);
}

TEST(Device, DescribesItself) {
  const std::map<af::Backend, const char*> names{
      {AF_BACKEND_CPU, "CPU"}, {AF_BACKEND_CUDA, "CUDA"}, {AF_BACKEND_OPENCL, "OpenCL"}};
  std::array<char, 64> name{}, toolkit{};
  std::array<char, 10> platform{}, compute{};
  af::deviceInfo(name.data(), platform.data(), toolkit.data(), compute.data());
  EXPECT_STREQ(platform.data(), names.at(af::getActiveBackend()));
  EXPECT_THAT(compute.data(), testing::MatchesRegex("[0-9]+\\.[0-9]"));
  EXPECT_STRNE(name.data(), "");
  EXPECT_TRUE(af::isDoubleAvailable(0) && af::isHalfAvailable(0));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "no device 99", [] { af::isHalfAvailable(99); }));
}

TEST(Cuda, GivesItsStreamAndIdsOrSaysWhyNot) {
  if ((af::getAvailableBackends() & AF_BACKEND_CUDA) == 0) {
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "CUDA backend cannot start", [] { afcu::getStream(0); }));
    return;
  }
  EXPECT_NE(afcu::getStream(0), nullptr);
  afcu::setNativeId(afcu::getNativeId(0));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "native id 99", [] { afcu::setNativeId(99); }));
  const bool on_gpu = af::getActiveBackend() == AF_BACKEND_CUDA;
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  EXPECT_EQ(afcu_cublasSetMathMode(CUBLAS_TENSOR_OP_MATH), on_gpu ? AF_SUCCESS : AF_ERR_NOT_SUPPORTED);
  afcu_cublasGetMathMode(&mode);
  EXPECT_EQ(mode, on_gpu ? CUBLAS_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
}

TEST(FromC, AHandleStaysValidWhenItsMemoryMoves) {
  const array original{1.F, 2.F};
  const std::vector copies{original};
  af_array handle = copies[0].get();
  void* memory = nullptr;
  bool locked = false;
  ASSERT_EQ(af_get_device_ptr(&memory, handle), AF_SUCCESS);
  ASSERT_EQ(af_is_locked_array(&locked, handle), AF_SUCCESS);
  EXPECT_TRUE(locked);
  overwrite(static_cast<float*>(memory), {3, 4});
  const dim_t extent = 2;
  af_array adopted = nullptr;
  ASSERT_EQ(af_device_array(&adopted, memory, 1, &extent, f32), AF_SUCCESS);
  EXPECT_THAT(to_vector<float>(array(adopted)), ElementsAre(3, 4));
  EXPECT_EQ(af_unlock_array(handle), AF_SUCCESS);
  EXPECT_THAT(to_vector<float>(original), ElementsAre(1, 2));
}

TEST(FromC, AFailureGivesACodeAndOneMessageAndLeavesOutputsAlone) {
  bool available = true;
  EXPECT_EQ(af_get_dbl_support(&available, 99), AF_ERR_ARG);
  EXPECT_TRUE(available);
  char* message = nullptr;
  dim_t length = 0;
  af_get_last_error(&message, &length);
  EXPECT_THAT(message, testing::HasSubstr("no device 99"));
  EXPECT_EQ(length, std::ssize(std::string_view(message)));
  af_free_host(message);
  af_get_last_error(&message, &length);
  EXPECT_EQ(message, nullptr);
  EXPECT_EQ(af_get_device(nullptr), AF_ERR_ARG);
  EXPECT_EQ(af_lock_array(nullptr), AF_ERR_ARG);
  EXPECT_EQ(af_mark_event(nullptr), AF_ERR_ARG);
}

TEST(FromC, EventsAndBackendsWork) {
  af_event event = nullptr;
  ASSERT_EQ(af_create_event(&event), AF_SUCCESS);
  for (const auto function : {af_mark_event, af_enqueue_wait_event, af_block_event, af_delete_event})
    EXPECT_EQ(function(event), AF_SUCCESS);
  af_backend active{}, owner{};
  EXPECT_EQ(af_get_active_backend(&active), AF_SUCCESS);
  EXPECT_EQ(af_get_backend_id(&owner, array{1}.get()), AF_SUCCESS);
  EXPECT_EQ(active, owner);
  EXPECT_EQ(af_set_backend(AF_BACKEND_ONEAPI), AF_ERR_ARG);
}

TEST(FromC, TheKernelCacheCanBeMoved) {
  const auto directory = [] {
    size_t length = 0;
    af_get_kernel_cache_directory(&length, nullptr);
    std::string path(length, ' ');
    EXPECT_EQ(af_get_kernel_cache_directory(&length, path.data()), AF_SUCCESS);
    return path;
  };
  const std::string before = directory();
  af_set_kernel_cache_directory("/elsewhere", 1);
  EXPECT_EQ(directory(), "/elsewhere");
  const auto written = [](std::optional<size_t> room) {
    std::string buffer(12, '#');
    af_get_kernel_cache_directory(room ? &*room : nullptr, buffer.data());
    return buffer;
  };
  EXPECT_EQ(written(9), "############");
  EXPECT_EQ(written(10), "/elsewhere##");
  EXPECT_EQ(written(std::nullopt), "/elsewhere##");
  EXPECT_EQ(written(12), std::string("/elsewhere\0#", 12));
  af_set_kernel_cache_directory(before.c_str(), 0);
  EXPECT_EQ(directory(), before);
}

}  // namespace
