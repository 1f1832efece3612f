#include "jit/run/index_reports.h"

#include <af/scalar.h>

#include <algorithm>
#include <array>
#include <list>

#include "backend/per_thread.h"
#include "backend/support.h"
#include "graph/node.h"
#include "runtime/device.h"

namespace fuse::jit {
namespace {

struct Report {
  std::uint64_t index = 0, description = 0;

  std::string text() const {
    const auto type = static_cast<af_dtype>((description & 0xff) - 1);
    const auto given = af::detail::Scalar::read(&index, type);
    std::string number = fmt::format("{}", given.real);
    if (!is_floating(type))
      number = is_unsigned(type) ? fmt::format("{}", given.integer)
                                 : fmt::format("{}", static_cast<std::int64_t>(given.integer));
    return fmt::format("the index {} lies outside a dimension of extent {}", number, description >> 8);
  }
};

/// One for each `IndexUse`.
using Reports = std::array<Report, 4>;
constexpr Reports kNoReports{};

std::list<IndexReports>& all_reports() { return immortal<std::list<IndexReports>>(); }
std::atomic<int> unread_reports = 0;

}  // namespace

struct IndexReports::ThreadEnd {
  ~ThreadEnd() {
    const std::scoped_lock lock(graph_mutex());
    for (IndexReports& reports : all_reports())
      if (reports.thread_ == std::this_thread::get_id()) reports.thread_ = {};
  }
};

// The memory bypasses the pool, whose figures count what the user's arrays hold. Where it can be the host's,
// reading it takes no copy (`kalman_batch`).
IndexReports::IndexReports(Device& device)
    : device_(device),
      memory_(device.target.reaches_pinned ? device.driver->allocate_pinned(sizeof(Reports))
                                           : device.driver->allocate(sizeof(Reports))) {
  if (memory_ == 0) fail(AF_ERR_NO_MEM, "{} has no memory left for checking indices", device.name);
  clear();
}

IndexReports& IndexReports::for_kernels_on(Device& device) {
  per_thread<ThreadEnd>();
  const StreamPtr& stream = device.streams.current();
  const auto suits = [&](const IndexReports& reports) {
    if (&reports.device_ != &device) return false;
    if (reports.thread_ != std::this_thread::get_id())
      return reports.thread_ == std::thread::id() && !reports.is_unread_;
    return reports.stream_ == stream || !reports.is_unread_;
  };
  std::unique_lock lock(graph_mutex());
  auto found = std::ranges::find_if(all_reports(), suits);
  if (found == all_reports().end()) {
    lock.unlock();
    std::list<IndexReports> made;
    made.emplace_back(device);
    found = made.begin();
    lock.lock();
    all_reports().splice(all_reports().end(), made);
  }
  found->thread_ = std::this_thread::get_id();
  found->stream_ = stream;
  if (!std::exchange(found->is_unread_, true)) ++unread_reports;
  return *found;
}

bool IndexReports::collect(Device& device) {
  const auto is_ready = [&](const IndexReports& reports) {
    return reports.is_unread_ && &reports.device_ == &device &&
           (reports.thread_ == std::this_thread::get_id() || reports.thread_ == std::thread::id()) &&
           (reports.stream_ == device.streams.current() || !reports.written_ ||
            reports.written_->is_reached());
  };
  bool probed = false;
  while (unread_reports.load(std::memory_order_relaxed) > 0) {
    per_thread<ThreadEnd>();
    std::unique_lock lock(graph_mutex());
    const auto found = std::ranges::find_if(all_reports(), is_ready);
    if (found == all_reports().end()) break;
    found->thread_ = std::this_thread::get_id();
    found->is_unread_ = false;
    --unread_reports;
    lock.unlock();
    probed |= found->read();
  }
  return probed;
}

backend::Address IndexReports::address_for(IndexUse use) const {
  return memory_ + static_cast<std::size_t>(use) * sizeof(Report);
}

void IndexReports::clear() const {
  if (device_.target.reaches_pinned) {
    *std::bit_cast<Reports*>(memory_) = kNoReports;
    return;
  }
  device_.driver->upload(device_.queue(), memory_, &kNoReports, sizeof kNoReports);
  device_.synchronize();
}

bool IndexReports::read() {
  written_.reset();
  Reports reports;
  if (!device_.target.reaches_pinned)
    device_.driver->download(device_.queue(), &reports, memory_, sizeof reports);
  device_.synchronize();
  if (device_.target.reaches_pinned) reports = *std::bit_cast<const Reports*>(memory_);
  if (std::ranges::all_of(reports, [](const Report& report) { return report.description == 0; }))
    return false;
  clear();

  const auto& [gather, scatter, assignment, probe] = reports;
  static std::atomic_flag has_mentioned;
  if (assignment.description != 0 && !has_mentioned.test_and_set())
    fmt::print(stderr,
               "ArrayFuse: an assignment skipped a place, as {}. Later ones will not be mentioned; set "
               "AF_CHECK=1 to make this an error at the call.\n",
               assignment.text());
  if (gather.description != 0)
    fail(AF_ERR_SIZE, "gather: {}; set AF_CHECK=1 to find the call", gather.text());
  if (scatter.description != 0)
    fail(AF_ERR_SIZE, "scatter: {}, and its value was not written; set AF_CHECK=1 to find the call",
         scatter.text());
  return probe.description != 0;
}

}  // namespace fuse::jit
