// A libnccl.so.2 that moves nothing, and notes each call for `stand_in_calls`. A product fails.
#include <array>
#include <string>
#include <utility>

namespace {

struct UniqueId {
  std::array<char, 128> bytes;
};

std::string calls;

int note(const std::string& call, std::initializer_list<size_t> numbers = {}) {
  calls += call;
  for (const size_t number : numbers) calls.append(" ").append(std::to_string(number));
  calls += "; ";
  return 0;
}

}  // namespace

extern "C" {

void stand_in_calls(std::string* out) { *out = std::exchange(calls, ""); }

int ncclGetUniqueId(UniqueId* id) {
  id->bytes.back() = 7;
  return 0;
}

int ncclCommInitRank(void** /*comm*/, unsigned size, UniqueId id, unsigned rank) {
  return note("init", {size, static_cast<size_t>(id.bytes.back()), rank});
}

int ncclCommDestroy(void* /*comm*/) { return 0; }
int ncclCommAbort(void* /*comm*/) { return 0; }
const char* ncclGetErrorString(int /*result*/) { return "the stand-in failed"; }
int ncclGroupStart() { return note("start"); }
int ncclGroupEnd() { return note("end"); }

int ncclAllReduce(const void*, void*, size_t count, unsigned type, unsigned op, void*, void*) {
  return op == 1 ? 5 : note("allReduce", {count, type, op});
}
int ncclReduce(const void*, void*, size_t count, unsigned, unsigned, unsigned root, void*, void*) {
  return note("reduce", {count, root});
}
int ncclBroadcast(const void*, void*, size_t count, unsigned, unsigned root, void*, void*) {
  return note("broadcast", {count, root});
}
int ncclSend(const void*, size_t count, unsigned, unsigned peer, void*, void*) {
  return note("send", {count, peer});
}
int ncclRecv(void*, size_t count, unsigned, unsigned peer, void*, void*) {
  return note("receive", {count, peer});
}
}
