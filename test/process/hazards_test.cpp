// Processes that are killed, starved or badly housed.
#include <fstream>

#include "process.h"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;

class Hazards : public Process {
 protected:
  /// In the test's folder, on the CPU unless `settings` say otherwise.
  Outcome hazard(const std::string& settings, const std::string& task) const {
    return run("cd '" + folder().string() + "'; export AF_BACKEND=cpu; " + settings + " '" HAZARD_PROBE "' " +
               task);
  }

  std::string expected() const { return hazard("AF_CPU_JIT=never", "compute").output; }
};

TEST_F(Hazards, EightProcessesShareAColdCacheWhileEightMoreAreKilledAsTheyWrite) {
  const std::string compute = "AF_BACKEND=cpu AF_CPU_JIT=always '" HAZARD_PROBE "' compute",
                    result = expected();
  ASSERT_THAT(result, testing::StartsWith("result 0x"));
  const auto eight = [&](const std::string& fault) {
    return "for i in 1 2 3 4 5 6 7 8; do FAULT=" + fault + " " + compute + " & done; ";
  };
  EXPECT_EQ(run("{ " + eight("killed") + "wait; } 2>&1 | grep -c result").output, "0\n");
  EXPECT_THAT(cache_entries(), testing::IsEmpty());
  EXPECT_EQ(run("{ " + eight("killed") + eight("none") + "wait; } 2>&1 | grep result | sort -u").output,
            result);
  EXPECT_EQ(run("FAULT=killed " + compute).output, result);
}

TEST_F(Hazards, AFullOrReadOnlyCacheChangesNoResultAndKeepsNoPartOfAnEntry) {
  const std::string result = expected();
  for (const std::string fault : {"full", "read-only", "full ONLY_NAMED_FILES=1"}) {
    EXPECT_EQ(hazard("AF_CPU_JIT=always FAULT=" + fault, "compute").output, result);
    EXPECT_THAT(cache_entries(), testing::IsEmpty());
  }
}

TEST_F(Hazards, NoHomeCompilerOrTemporaryFolderChangesAResult) {
  const std::string result = expected();
  EXPECT_EQ(
      hazard("unset HOME XDG_CACHE_HOME AF_JIT_KERNEL_CACHE_DIRECTORY; AF_CPU_JIT=always", "compute").output,
      result);
  EXPECT_EQ(hazard("PATH=/nowhere TMPDIR=/nowhere HOME=/nowhere", "compute 2>/dev/null").output, result);
}

// A sanitizer reserves more addresses than any cap allows.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_F(Hazards, UnderAMemoryCapTheErrorHasTheSizeAndWorkGoesOn) {
  EXPECT_THAT(hazard("AF_CPU_JIT=never", "cap"),
              AllOf(SucceedsWith("error 101: cannot allocate 33554432 bytes"),
                    SucceedsWith("then 1048576 and 33554432")));
}
#endif

TEST_F(Hazards, ASaveOrAnAppendThatFailsOrIsKilledLeavesTheFileAsItWas) {
  ASSERT_EQ(hazard("", "first && cp file original").status, 0);
  for (const std::string format : {"append", "array", "npy", "market"}) {
    EXPECT_THAT(hazard("ulimit -f 8; trap '' XFSZ;", "save " + format), FailsWith("'file': File too large"));
    EXPECT_THAT(hazard("ulimit -c 0; ulimit -f 8;", "save " + format + "; kill -l $?"), SucceedsWith("XFSZ"));
    EXPECT_EQ(run("cd '" + folder().string() + "'; cmp file original").status, 0) << format;
  }
}

TEST_F(Hazards, ASaveThatIsKilledLeavesNoOtherFile) {
  ASSERT_EQ(hazard("", "first").status, 0);
  for (const std::string format : {"array", "npy", "market"})
    EXPECT_THAT(hazard("FAULT=killed", "save " + format + "; kill -l $?; ls -A"),
                SucceedsWith("KILL\nfile\n"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder()), {}), 1);
  EXPECT_EQ(hazard("", "list").output, "1 2 \n");
}

TEST_F(Hazards, SavingNeedsNoUnnamedFiles) {
  EXPECT_EQ(hazard("export ONLY_NAMED_FILES=1;", "save npy; '" HAZARD_PROBE "' first; ls -A").output,
            "file\n");
  EXPECT_EQ(hazard("", "list").output, "1 2 \n");
}

TEST_F(Hazards, AnAppendThatIsKilledHalfWayLeavesTheOldRecordsAndTheNextOneTidiesUp) {
  ASSERT_EQ(hazard("", "first; '" HAZARD_PROBE "' second; mv file expected").status, 0);
  ASSERT_EQ(hazard("", "first").status, 0);
  EXPECT_THAT(hazard("FAULT=killed", "save append; kill -l $?"), SucceedsWith("KILL"));
  EXPECT_EQ(hazard("", "list").output, "1 2 \n");
  EXPECT_EQ(hazard("", "second; cmp file expected").status, 0);
  EXPECT_THAT(hazard("FAULT=full", "save append"), FailsWith("No space left"));
  EXPECT_EQ(hazard("", "list && cmp file expected").output, "1 2 \n3 \n");
}

TEST_F(Hazards, AFirstAppendThatFailsLeavesNoFile) {
  EXPECT_THAT(hazard("FAULT=full", "save append"), FailsWith("No space left"));
  EXPECT_TRUE(fs::is_empty(folder()));
}

TEST_F(Hazards, FourProcessesAppendToOneFile) {
  ASSERT_EQ(hazard("for i in 1 2 3 4; do", "hundred & done; wait").output, "");
  EXPECT_EQ(hazard("", "list | sort -u | wc -l").output, "400\n");
}

TEST_F(Hazards, AProcessThatIsKilledAsItCompilesLeavesNoFile) {
  std::ofstream(folder() / "compiler")
      << "#!/bin/sh\n[ $1 = --version ] || kill -KILL $PPID\nexec c++ \"$@\"\n";
  fs::permissions(folder() / "compiler", fs::perms::owner_all);
  fs::create_directory(folder() / "temporary");
  EXPECT_THAT(hazard("TMPDIR=temporary AF_CPU_JIT=always AF_CPU_COMPILER=./compiler", "compute; kill -l $?"),
              SucceedsWith("KILL"));
  EXPECT_TRUE(fs::is_empty(folder() / "temporary"));
}

TEST_F(Hazards, NoPathOrKernelNameReachesAShell) {
  const std::string odd = "'t; touch ran $(touch ran)'";
  const std::string settings =
      "mkdir -p " + odd + "; TMPDIR=" + odd + " AF_JIT_KERNEL_CACHE_DIRECTORY=" + odd + " AF_CPU_JIT=always";
  EXPECT_EQ(hazard(settings, "compute").output, expected());
  EXPECT_THAT(hazard(settings, "names"), SucceedsWith("read 4\nkernel refused with 202"));
  EXPECT_FALSE(fs::exists(folder() / "ran"));
}

TEST_F(Hazards, AFaultInAKernelLosesTheGpuButNotTheCpu) {
  if (probe("AF_BACKEND=cuda", "info").status != 0) GTEST_SKIP() << "there is no GPU";
  EXPECT_THAT(hazard("AF_BACKEND=cuda", "fault"),
              AllOf(SucceedsWith("context is lost"), SucceedsWith("the CPU gives 5")));
}

#ifdef STAND_IN_FOLDER
const std::string kStandIn =
    "unset CUDA_VISIBLE_DEVICES; AF_BACKEND=cuda STAND_IN_GPUS='90 90 90' "
    "LD_LIBRARY_PATH='" STAND_IN_FOLDER "':$LD_LIBRARY_PATH ";

using StandIn = Hazards;

TEST_F(StandIn, ReportsALostContextAndTheCpuGoesOn) {
  EXPECT_THAT(hazard(kStandIn + "STAND_IN_FAIL='cuLaunchKernel 700'", "fault"),
              AllOf(SucceedsWith("context is lost"), SucceedsWith("the CPU gives 5")));
}

TEST_F(StandIn, PendingWorkDoesNotHoardTheDevicesMemory) {
  EXPECT_THAT(hazard(kStandIn, "hoard"), SucceedsWith("it fitted"));
}

TEST_F(StandIn, CopiesBetweenGpusInOrderAndLinksThoseThatCanBe) {
  EXPECT_EQ(hazard(kStandIn + "STAND_IN_LOG=1", "move | grep -v wait").output,
            "hold on GPU 1\nlink on GPU 1\ncopy across on GPU 1\nhold on GPU 0\ndevice 1 has 8\n"
            "hold on GPU 2\ncopy across on GPU 2\nhold on GPU 0\ndevice 2 has 8\n");
}

TEST_F(StandIn, HoldsAStreamBackOnceAndKeepsItsBlockFromOthers) {
  EXPECT_EQ(hazard(kStandIn + "STAND_IN_LOG=1", "free | grep -v wait").output,
            "hold on GPU 0\nlaunch on GPU 0\nlaunch on GPU 0\nthe block is left alone\n");
}
#endif

}  // namespace
}  // namespace test
