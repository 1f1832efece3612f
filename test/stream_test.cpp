// The CPU finishes each call before it returns, so only the other backends can get the order wrong.
#include <af/stream.h>

#include <optional>
#include <thread>

#include "support/arrays.h"

namespace {

using af::array;
using af::Stream;
using af::StreamScope;
using test::fails_with;
using test::to_vector;
using testing::Each;
using testing::ElementsAre;

constexpr int kCount = 64;

/// `x` as it is, once the device has worked for some milliseconds.
array slowly(const array& x) {
  const dim_t terms = af::getActiveBackend() == AF_BACKEND_CUDA ? 1 << 29 : 1 << 21;
  const array delay = af::count(af::randu(terms) > 2).as(x.type());
  return (x + delay).copy();
}

array filled(int value) { return af::constant(value, kCount, s32).copy(); }

size_t blocks_held() {
  size_t blocks = 0;
  af::deviceMemInfo(nullptr, &blocks, nullptr, nullptr);
  return blocks;
}

/// The first turn compiles, and so gives the device time to catch up.
void three_times(const std::function<void(int turn)>& body) {
  for (int turn = 1; turn <= 3; ++turn) body(turn);
}

TEST(Streams, AReaderWaitsForTheProducer) {
  const Stream first, second;
  three_times([&](int turn) {
    array made, sorted;
    {
      const StreamScope scope(first);
      made = slowly(filled(turn));
    }
    {
      const StreamScope scope(second);
      sorted = af::sort(slowly(made * 2));
    }
    EXPECT_THAT(to_vector<int>(af::accum(sorted)(af::seq(2))), ElementsAre(2 * turn, 4 * turn));
    EXPECT_THAT(to_vector<int>(made), Each(turn));
  });
}

TEST(Streams, AWriteInPlaceWaitsForReadersAndLaterReadersForIt) {
  const Stream reader;
  three_times([&](int turn) {
    array shared = filled(turn), seen;
    {
      const StreamScope scope(reader);
      seen = slowly(shared);
    }
    shared(af::seq(2)) = -1;
    shared(af::seq(2, 3)) = slowly(filled(-2))(af::seq(2));
    const StreamScope scope(reader);
    EXPECT_THAT(to_vector<int>(shared(af::seq(5)) + 0), ElementsAre(-1, -1, -2, -2, turn));
    EXPECT_THAT(to_vector<int>(seen), Each(turn));
  });
}

TEST(Streams, ABlockIsNotReusedWhileAnotherStreamNeedsIt) {
  const Stream reader;
  three_times([&](int turn) {
    array seen, input = filled(turn);
    {
      const StreamScope scope(reader);
      seen = slowly(input);
    }
    input = array();
    const std::vector<array> overwriters{filled(-1), filled(-1), filled(-1), filled(-1)};
    EXPECT_THAT(to_vector<int>(seen), Each(turn));
  });
}

TEST(Streams, BlocksAreReusedOnTheirStreamAtOnceAndOnOthersWhenItIsDone) {
  af::deviceGC();
  const size_t before = blocks_held();
  for (int turn = 0; turn < 20; ++turn) {
    const Stream stream;
    const StreamScope scope(stream);
    array x = filled(0);
    for (int step = 0; step < 20; ++step) x = (x + 1).copy();
    EXPECT_THAT(to_vector<int>(x), Each(20));
  }
  EXPECT_LE(blocks_held() - before, 2);
}

TEST(Streams, AProducerThatRunsAheadOfItsConsumerHoldsFewBlocks) {
  af::deviceGC();
  const size_t before = blocks_held();
  const Stream consumer;
  array total = filled(0);
  for (int turn = 0; turn < 60; ++turn) {
    const array item = filled(turn);
    const StreamScope scope(consumer);
    total = turn % 20 == 0 ? slowly(total + item) : (total + item).copy();
  }
  EXPECT_THAT(to_vector<int>(total), Each(59 * 30));
  EXPECT_LE(blocks_held() - before, 16);
}

TEST(Streams, CopiesFromAndToPinnedMemoryFormAPipeline) {
  constexpr int kChunks = 6;
  int *const in = af::pinned<int>(kChunks * kCount), *const out = af::pinned<int>(kChunks * kCount);
  for (int i = 0; i < kChunks * kCount; ++i) in[i] = i;
  const Stream up, work, down;
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    const array x = up.upload(kCount, in + chunk * kCount);
    const StreamScope scope(work);
    down.download(slowly(x * 3), out + chunk * kCount);
  }
  down.sync();
  for (int i = 0; i < kChunks * kCount; ++i) ASSERT_EQ(out[i], 3 * i);
  af::freePinned(in);
  af::freePinned(out);
  EXPECT_TRUE(up.upload(0, f32, nullptr).isempty());
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null pointer", [&] { up.upload(3, f32, nullptr); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null pointer", [&] { down.download(filled(1), nullptr); }));
}

TEST(Streams, SyncAndTheEndOfAStreamWaitForItsWork) {
  int* const out = af::pinned<int>(kCount);
  three_times([&](int turn) {
    std::optional<Stream> stream(std::in_place);
    stream->download(slowly(filled(turn)), out);
    af::sync();
    EXPECT_EQ(out[kCount - 1], turn);
    stream->download(slowly(filled(-turn)), out);
    stream.reset();
    EXPECT_EQ(out[kCount - 1], -turn);
  });
  af::freePinned(out);
}

TEST(Streams, AScopeRunsItsReductionsAndLeavesElementwiseWorkPending) {
  const Stream stream;
  const array x = filled(2);
  array total, doubled;
  const test::Cost cost;
  {
    const StreamScope scope(stream);
    total = af::sum(x);
    doubled = x * 2;
  }
  EXPECT_EQ(total.scalar<int>(), 2 * kCount);
  EXPECT_EQ(cost.launches(), 1);
}

TEST(Streams, TheUsersOwnQueueTakesTheWork) {
  const Stream owner;
  if (af::getActiveBackend() == AF_BACKEND_CPU) {
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "no native queues", [&] { const Stream borrowed(owner.native()); }));
    return;
  }
  EXPECT_NE(owner.native(), Stream().native());
  const Stream borrowed(owner.native());
  int* const out = af::pinned<int>(kCount);
  three_times([&](int turn) {
    borrowed.download(slowly(filled(turn)), out);
    owner.sync();
    EXPECT_EQ(out[kCount - 1], turn);
  });
  af::freePinned(out);
}

TEST(Streams, ThreadsOnTheirOwnShareInputsAndHandOverResults) {
  const array shared = af::range(af::dim4(kCount), 0, s32) * 0 + slowly(filled(5));
  std::vector<array> results(4);
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (array& result : results)
    threads.emplace_back([&] {
      const Stream stream;
      const StreamScope scope(stream);
      shared.eval();
      result = shared;
      for (int step = 0; step < 30; ++step) result = (result + shared).copy();
    });
  threads.clear();
  for (const array& result : results) EXPECT_THAT(to_vector<int>(result), Each(155));
}

TEST(Streams, DrawsOfOneMersenneEngineKeepTheirOrder) {
  const auto draws = [](const std::optional<Stream>& other) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, 5);
    const auto draw = [&] { return af::randu(1 << 19, u32, engine)(af::seq(kCount)).copy(); };
    const array first = draw();
    std::optional<StreamScope> scope;
    if (other) scope.emplace(*other);
    const array delay = slowly(first), second = draw();
    scope.reset();
    return to_vector<unsigned>(af::join(0, delay, second, draw()));
  };
  const std::vector<unsigned> expected = draws(std::nullopt);
  EXPECT_EQ(draws(Stream()), expected);
}

TEST(Streams, UnlockingCountsAsAWriteOnTheCurrentStream) {
  const Stream writer;
  int* const out = af::pinned<int>(kCount);
  three_times([&](int turn) {
    const array lent = filled(0);
    lent.device<int>();
    {
      // This stands for the user's own work on the array.
      const StreamScope scope(writer);
      writer.download(slowly(filled(turn)), out);
      lent.unlock();
    }
    EXPECT_EQ(af::sum<int>(lent), 0);
    EXPECT_EQ(out[kCount - 1], turn);
  });
  af::freePinned(out);
}

TEST(Streams, MemoryForTheUsersWorkIsDenseAndWritingLeavesCopiesAlone) {
  array x = filled(1), copy = x, none;
  const void* const shared = af::memoryToRead(x);
  EXPECT_EQ(af::memoryToRead(copy), shared);
  EXPECT_NE(af::memoryToWrite(x), shared);
  EXPECT_FALSE(x.isLocked());
  EXPECT_EQ(af::memoryToWrite(none), nullptr);
  array gaps = copy(af::seq(0, af::end, 2));
  EXPECT_NE(af::memoryToRead(gaps), shared);
  EXPECT_THAT(to_vector<int>(gaps), Each(1));
}

}  // namespace
