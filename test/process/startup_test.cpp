// What the environment chooses, and how a program ends.
#include "process.h"

namespace test {
namespace {

using Startup = Process;

/// Where there is a driver, this hides its GPUs.
const std::string kNoGpu = "CUDA_VISIBLE_DEVICES=-1 ";

TEST_F(Startup, WithNoGpuTheCpuRunsWithoutComplaint) {
  EXPECT_EQ(probe(kNoGpu, "double").output, "result 2 4\ncompiles 0, disk hits 0\n");
  EXPECT_THAT(probe(kNoGpu, "info"), SucceedsWith("(CPU,"));
}

TEST_F(Startup, LetterCaseDoesNotMatter) {
  EXPECT_THAT(probe("AF_BACKEND=CPU", "info"), SucceedsWith("(CPU,"));
  EXPECT_THAT(probe(kNoGpu + "AF_BACKEND=Cuda", "info"), FailsWith("cannot start"));
}

TEST_F(Startup, AnUnknownBackendIsAnErrorThatListsTheUsableOnes) {
  EXPECT_THAT(
      probe(kNoGpu + "AF_BACKEND=nonsense", "double"),
      FailsWith("error 202: AF_BACKEND=nonsense names no backend of this library. Usable backends: cpu"));
}

TEST_F(Startup, ABackendThatCannotStartIsAnErrorWithTheCause) {
  const Outcome outcome = probe(kNoGpu + "AF_BACKEND=cuda", "double");
  EXPECT_THAT(outcome, FailsWith("Usable backends: cpu"));
  EXPECT_THAT(outcome.output, testing::ContainsRegex("no NVIDIA driver|hides every GPU|was not built"));
}

TEST_F(Startup, BadSettingsAreNamed) {
  EXPECT_THAT(probe("AF_BACKEND=cpu AF_CPU_JIT=maybe", "double"), FailsWith("AF_CPU_JIT is 'maybe'"));
  EXPECT_THAT(probe("AF_BACKEND=cpu AF_CPU_MAX_JIT_LEN=1x", "double"),
              FailsWith("AF_CPU_MAX_JIT_LEN is '1x'"));
}

TEST_F(Startup, GlobalArraysAndEndedThreadsDoNotSpoilTheExit) {
  for (const char* const settings : {"", "AF_MEM_DEBUG=1", "AF_BACKEND=cpu AF_CPU_JIT=always"})
    EXPECT_THAT(probe(settings, "leave"), SucceedsWith("done"));
}

using Tiers = Process;

TEST_F(Tiers, GiveTheSameBitsWithAnyNumberOfThreads) {
  const Outcome interpreted = probe("AF_BACKEND=cpu AF_CPU_JIT=never OMP_NUM_THREADS=1", "kernels");
  ASSERT_THAT(interpreted, SucceedsWith("\n"));
  EXPECT_EQ(probe("AF_BACKEND=cpu AF_CPU_JIT=always OMP_NUM_THREADS=3", "kernels").output,
            interpreted.output);
}

TEST_F(Tiers, ThreadsAreWokenOnlyForWorkThatRepaysThemAll) {
  const char* const many = "AF_BACKEND=cpu AF_TRACE=kernel OMP_NUM_THREADS=16";
  EXPECT_THAT(probe(many, "tiny_steps").output,
              AllOf(testing::HasSubstr("running"), Not(testing::HasSubstr("threads share"))));
  EXPECT_THAT(probe(many, "brief_steps").output, testing::HasSubstr("16 threads share"));
}

TEST_F(Tiers, OnlyAHotKernelIsCompiled) {
  ASSERT_EQ(probe("AF_BACKEND=cpu", "hot").status, 0);
  EXPECT_EQ(cache_entries().size(), 1);
  EXPECT_THAT(probe("AF_BACKEND=cpu", "hot"), SucceedsWith("compiles 0, disk hits 1"));
}

TEST_F(Tiers, AMissingCompilerMattersOnlyIfCompilingIsDemanded) {
  EXPECT_THAT(probe("AF_BACKEND=cpu PATH=/nowhere", "hot"), SucceedsWith("compiles 0"));
  EXPECT_EQ(probe("AF_BACKEND=cpu PATH=/nowhere", "hot hot 2>&1 | grep -c 'no C++ compiler'").output, "1\n");
  EXPECT_EQ(probe("AF_BACKEND=cpu PATH=/nowhere", "double 2>&1 | grep -c slower").output, "0\n");
  EXPECT_THAT(probe("AF_BACKEND=cpu PATH=/nowhere AF_CPU_JIT=always", "double"),
              FailsWith("cannot run the compiler 'c++'"));
}

}  // namespace
}  // namespace test
