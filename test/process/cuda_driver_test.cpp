// The CUDA backend with the real NVRTC and a stand-in driver, so that it is tested where there is no GPU.
#include "process.h"

namespace test {
namespace {

using testing::AllOf;

const std::string kStandIn =
    "unset CUDA_VISIBLE_DEVICES; LD_LIBRARY_PATH='" STAND_IN_FOLDER "':$LD_LIBRARY_PATH ";

class CudaDriver : public Process {
 protected:
  Outcome with_driver(const std::string& settings, const std::string& task) const {
    return probe(kStandIn + settings, task);
  }

  /// The second GPU is the fastest, as the first has half the lanes in each multiprocessor.
  Outcome with_gpus(const std::string& settings, const std::string& task) const {
    return with_driver("STAND_IN_GPUS='80 90 75' " + settings, task);
  }
};

class Architecture : public CudaDriver, public testing::WithParamInterface<std::string> {};

TEST_P(Architecture, CompilesEveryShapeOfKernel) {
  ASSERT_THAT(with_driver("AF_BACKEND=cuda STAND_IN_GPUS=" + GetParam(), "kernels"), SucceedsWith("\n"));
  // An NVRTC older than the GPU compiles to PTX.
  EXPECT_THAT(cache_entries().at(0).parent_path().filename().string(),
              testing::AnyOf("sm_" + GetParam(), testing::StartsWith("compute_")));
  EXPECT_GT(cache_entries().size(), 50);
}

INSTANTIATE_TEST_SUITE_P(Sm, Architecture, testing::Values("75", "90", "120"));

TEST_F(CudaDriver, AUsableGpuIsTheDefault) {
  EXPECT_THAT(with_driver("STAND_IN_GPUS=90", "info"), SucceedsWith("[0] Stand-in 90, 4096 MB"));
}

TEST_F(CudaDriver, AGpuNewerThanTheCompilerGetsPtx) {
  ASSERT_THAT(with_driver("AF_BACKEND=cuda STAND_IN_GPUS=990", "double"), SucceedsWith("compiles 1"));
  EXPECT_THAT(cache_entries().at(0).parent_path().filename().string(), testing::StartsWith("compute_"));
}

TEST_F(CudaDriver, AnUnusableGpuYieldsToTheCpuUnlessItWasAskedFor) {
  EXPECT_THAT(with_driver("STAND_IN_GPUS=20", "info"), SucceedsWith("(CPU,"));
  EXPECT_THAT(with_driver("AF_BACKEND=cuda STAND_IN_GPUS=20", "info"), FailsWith("compute capability 2.0"));
  EXPECT_THAT(with_driver("AF_BACKEND=cuda STAND_IN_GPUS=90 STAND_IN_VERSION=10020", "info"),
              FailsWith("the driver supports CUDA 10.2"));
}

TEST_F(CudaDriver, ADriverNewerThanWeKnowWorks) {
  EXPECT_THAT(with_gpus("STAND_IN_VERSION=99090", "info double"),
              AllOf(SucceedsWith("driver for CUDA 99.9"), SucceedsWith("compiles 1")));
}

TEST_F(CudaDriver, ADriverThatLacksAFunctionIsCalledTooOld) {
  const std::string settings = "AF_BACKEND=cuda STAND_IN_GPUS=90 LD_LIBRARY_PATH='" INCOMPLETE_FOLDER "' ";
  EXPECT_THAT(probe(settings + "STAND_IN_VERSION=8000", "info"),
              AllOf(FailsWith("the driver supports CUDA 8.0"), FailsWith("a newer NVIDIA driver, release")));
  EXPECT_THAT(probe(settings, "info"), FailsWith("lacks the function cuStreamWaitEvent; install a newer"));
}

TEST_F(CudaDriver, TheToolkitsStubIsRecognised) {
  if (!std::filesystem::exists(STUB_FILE)) GTEST_SKIP() << "the toolkit has no stub";
  std::filesystem::create_symlink(STUB_FILE, folder() / "libcuda.so.1");
  EXPECT_THAT(probe("AF_BACKEND=cuda LD_LIBRARY_PATH='" + folder().string() + "'", "info"),
              FailsWith("take its stubs folder off LD_LIBRARY_PATH"));
}

using SeveralGpus = CudaDriver;

TEST_F(SeveralGpus, AreListedFastestFirst) {
  EXPECT_THAT(
      with_gpus("", "info"),
      SucceedsWith("[0] Stand-in 90, 4096 MB, CUDA Compute 9.0, about 23040 GFLOPs, kernels for sm_90\n"
                   "-1- Stand-in 80, 4096 MB, CUDA Compute 8.0, about 10240 GFLOPs, kernels for sm_80\n"
                   "-2- Stand-in 75, 4096 MB, CUDA Compute 7.5, about 9600 GFLOPs, kernels for sm_75\n"));
}

TEST_F(SeveralGpus, KeepTheirNativeIdsWhenOneIsLeftOut) {
  EXPECT_THAT(with_driver("STAND_IN_GPUS='20 80 90 90'", "native"),
              SucceedsWith("device 0 is native 2\ndevice 1 is native 3\ndevice 2 is native 1\n"
                           "native 1 is device 2\n"));
  EXPECT_THAT(with_driver("STAND_IN_GPUS='90 20'", "native"),
              FailsWith("no usable CUDA device has the native id 1"));
}

TEST_F(SeveralGpus, WorkRunsWhereItsArraysLive) {
  const Outcome outcome =
      run(kStandIn + "STAND_IN_GPUS='80 90' STAND_IN_LOG=1 '" PROBE "' switch | grep -v wait");
  EXPECT_EQ(outcome.output, "launch on GPU 0\nlaunch on GPU 1\narrays on devices 0 and 1\n");
}

TEST_F(SeveralGpus, EachThreadHasItsOwnChoice) {
  EXPECT_THAT(with_gpus("", "threads"), SucceedsWith("a new thread starts on 0, and this one stays on 1"));
}

TEST_F(SeveralGpus, CannotShareAnExpression) {
  EXPECT_THAT(with_gpus("", "mix"),
              FailsWith("error 208: operator+: one array is on CUDA device 0 and another on CUDA device 1"));
}

TEST_F(SeveralGpus, TheDefaultCanBeSetForEveryThread) {
  EXPECT_THAT(with_gpus("AF_CUDA_DEFAULT_DEVICE=2", "info threads"),
              AllOf(SucceedsWith("[2] Stand-in 75"), SucceedsWith("starts on 2, and this one stays on 1")));
}

TEST_F(SeveralGpus, ABadDefaultIsNamed) {
  for (const std::string value : {"3", "-1", "first", "1x", "0,1", "99999999999"})
    EXPECT_THAT(with_gpus("AF_CUDA_DEFAULT_DEVICE=" + value, "info"),
                AllOf(FailsWith("error 202: AF_CUDA_DEFAULT_DEVICE is "), FailsWith(value)));
}

/// The driver reads the variable itself, so the stand-in is told what the real one answers.
using VisibleDevices = CudaDriver;

TEST_F(VisibleDevices, AValueThatSelectsNothingIsAnErrorUnlessTheCpuWasAskedFor) {
  const std::string none = "STAND_IN_FAIL='cuInit 100' CUDA_VISIBLE_DEVICES=7 ";
  EXPECT_THAT(with_driver(none, "info"), FailsWith("error 202: CUDA_VISIBLE_DEVICES is '7'"));
  EXPECT_THAT(with_driver(none + "AF_BACKEND=cpu", "info"), SucceedsWith("(CPU,"));
  EXPECT_THAT(with_driver("STAND_IN_FAIL='cuInit 101' CUDA_VISIBLE_DEVICES=0,0", "info"),
              FailsWith("CUDA_VISIBLE_DEVICES is '0,0'"));
}

TEST_F(VisibleDevices, HidingEveryGpuOnPurposeLeavesTheCpu) {
  for (const std::string value : {"", "-1", "NoDevFiles"}) {
    const std::string hidden = "STAND_IN_FAIL='cuInit 100' CUDA_VISIBLE_DEVICES=" + value;
    EXPECT_THAT(with_driver(hidden, "info"), SucceedsWith("(CPU,"));
    EXPECT_THAT(with_driver(hidden + " AF_BACKEND=cuda", "info"), FailsWith("hides every GPU"));
  }
}

TEST_F(VisibleDevices, TheRealDriverAnswersSoToo) {
  if (probe("AF_BACKEND=cuda", "info").status != 0) GTEST_SKIP() << "there is no GPU";
  EXPECT_THAT(probe("CUDA_VISIBLE_DEVICES=99", "info"), FailsWith("CUDA_VISIBLE_DEVICES is '99'"));
  EXPECT_THAT(probe("CUDA_VISIBLE_DEVICES=", "info"), SucceedsWith("(CPU,"));
}

using DriverFailure = CudaDriver;

TEST_F(DriverFailure, AtTheStartYieldsToTheCpuUnlessCudaWasAskedFor) {
  EXPECT_THAT(with_gpus("STAND_IN_FAIL='cuInit 803'", "double"), SucceedsWith("result 2 4"));
  EXPECT_THAT(with_gpus("STAND_IN_FAIL='cuInit 803' AF_BACKEND=cuda", "double"),
              AllOf(FailsWith("while starting the driver"), FailsWith("reboot")));
  EXPECT_THAT(with_driver("STAND_IN_GPUS= AF_BACKEND=cuda", "info"), FailsWith("nvidia-smi lists a GPU"));
}

TEST_F(DriverFailure, OnOpeningAGpuIsAnError) {
  EXPECT_THAT(with_gpus("STAND_IN_FAIL='cuDevicePrimaryCtxRetain 46'", "double"),
              AllOf(FailsWith("error 102: CUDA failed while opening the GPU"), FailsWith("exclusive mode")));
}

TEST_F(DriverFailure, OnLaunchIsAnErrorAndTheProgramEndsCleanly) {
  EXPECT_THAT(with_gpus("STAND_IN_FAIL='cuLaunchKernel 719'", "double"),
              AllOf(FailsWith("error 102: CUDA failed while launching a kernel"), FailsWith("error 719")));
  EXPECT_THAT(with_gpus("STAND_IN_FAIL='cuStreamSynchronize 700' AF_MEM_DEBUG=1", "double"),
              FailsWith("AF_SYNCHRONOUS_CALLS=1"));
}

TEST_F(DriverFailure, OutOfMemoryReleasesTheCacheAndTriesAgain) {
  EXPECT_THAT(with_gpus("STAND_IN_FREE_MB=12 STAND_IN_LOG=1", "regrow"),
              AllOf(SucceedsWith("out of memory"), SucceedsWith("holding 11 MB")));
  EXPECT_THAT(with_gpus("STAND_IN_FREE_MB=11", "regrow"),
              FailsWith("error 101: cannot allocate 6291456 bytes on CUDA device 0"));
}

TEST_F(DriverFailure, AtExitIsExpected) {
  for (const char* const settings : {"", "AF_MEM_DEBUG=1"})
    EXPECT_THAT(with_gpus(settings, "leave"), SucceedsWith("done"));
}

TEST_F(CudaDriver, SynchronousCallsWaitAfterEachKernel) {
  EXPECT_THAT(with_gpus("STAND_IN_LOG=1", "queue"), SucceedsWith("launch on GPU 1\nqueued"));
  EXPECT_THAT(with_gpus("STAND_IN_LOG=1 AF_SYNCHRONOUS_CALLS=1", "queue"),
              SucceedsWith("launch on GPU 1\nwait on GPU 1\nqueued"));
}

TEST_F(CudaDriver, TheTraceShowsLibrariesVersionsDevicesAndTheDefault) {
  const Outcome outcome =
      with_driver("STAND_IN_GPUS='20 80 90' AF_CUDA_DEFAULT_DEVICE=1 AF_TRACE=platform,kernel", "double");
  EXPECT_THAT(outcome, SucceedsWith("loaded the driver " STAND_IN_FOLDER "/libcuda.so.1"));
  for (const char* const line : {"loaded NVRTC from /", "the CUDA backend has started: driver for CUDA ",
                                 "CUDA device 0 (native id 2): Stand-in 90", "left out Stand-in 20: NVRTC",
                                 "the default backend is CUDA, the first that can start",
                                 "the default CUDA device is 1, as AF_CUDA_DEFAULT_DEVICE asks",
                                 "[kernel] launching a grid of 1 blocks"})
    EXPECT_THAT(outcome, SucceedsWith(line));
}

TEST_F(CudaDriver, EachLargeImageBetweenFiltersTakesAnEighthOfItsSize) {
  // There are two, of 256 MB: the grey one, and what the first filter makes of it.
  EXPECT_THAT(with_gpus("AF_TRACE=mem", "edges"),
              SucceedsWith("the peak since the last collection was " +
                           std::to_string(((448 + 2 * 32) << 20) + 1024)));
}

TEST_F(CudaDriver, TheLocaleDoesNotReachKernels) {
  ASSERT_THAT(with_gpus("", "numbers"), SucceedsWith("compiles 1, disk hits 0"));
  EXPECT_THAT(with_gpus("LC_ALL=C", "commas numbers"),
              AllOf(SucceedsWith("compiles 0, disk hits 1"), SucceedsWith("4096 MB, CUDA Compute 9.0")));
}

TEST_F(CudaDriver, LaunchesThatWaitForTheCompilerStartBeforeTheProgramCanTell) {
  const std::string launch = "launch on GPU 1\n";
  EXPECT_THAT(with_gpus("STAND_IN_LOG=1", "hand_out"),
              SucceedsWith(launch + launch + launch + launch + "evaluated\n" + launch + launch +
                           "wait on GPU 1\nlent\n" + launch + "read\n"));
}

TEST_F(CudaDriver, AKernelThatFailsWhileItsLaunchWaitsSpoilsOnlyItsResults) {
  EXPECT_THAT(with_gpus("", "fail_late"),
              AllOf(FailsWith("first 202\nothers work\nerror 202"), FailsWith("/no/such/folder")));
}

TEST_F(CudaDriver, AChildThatWasForkedWhileKernelsCompiledIsRefused) {
  EXPECT_THAT(with_gpus("", "fork_early"), SucceedsWith("this process was forked"));
}

TEST_F(CudaDriver, AProgramMayEndWhileItsKernelsCompile) {
  EXPECT_THAT(with_gpus("", "abandon"), SucceedsWith(""));
  EXPECT_THAT(with_gpus("", "abandon info"), SucceedsWith("Stand-in"));
}

TEST_F(CudaDriver, AProfilerSeesCopiesCompilesAndLaunches) {
  EXPECT_THAT(with_gpus("NVTX_INJECTION64_PATH='" PROFILER_FILE "'", "double"),
              SucceedsWith("(af::upload)(af::compile)(af::launch)(af::download)"));
}

TEST_F(CudaDriver, AfInfoReportsEachGpusFault) {
  // The stand-in runs no kernels, so the self-test must notice a wrong result.
  const Outcome outcome = run(kStandIn + "STAND_IN_GPUS='20 90' '" AF_INFO "'");
  for (const char* const line : {"Backend cuda: unusable", "Device 0: Stand-in 90", "in place of [2 5 10]",
                                 "Left out: Stand-in 20: NVRTC", "Backend cpu: works"})
    EXPECT_THAT(outcome, SucceedsWith(line));
  EXPECT_THAT(run(kStandIn + "STAND_IN_VERSION=10020 '" AF_INFO "'"),
              SucceedsWith("Reason: the driver supports CUDA 10.2"));
}

}  // namespace
}  // namespace test
