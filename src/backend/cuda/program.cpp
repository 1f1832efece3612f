#include "backend/cuda/program.h"

#include <algorithm>
#include <limits>
#include <list>
#include <mutex>

#include "backend/cuda/context.h"
#include "backend/cuda/profiler.h"
#include "backend/trace.h"

namespace fuse::cuda {
namespace {

/// Where each argument is, which is how CUDA takes them.
using Pointers = std::array<void*, ir::kMaxArguments>;

/// Unloads a module once its launches are over. Any stream may have some, even one that the program has since
/// destroyed, so it waits for the whole context. A call fails only if the context is lost, with its modules.
struct ModuleUnloader {
  void operator()(CUmodule module) const noexcept {
    if (backend::ForkCheck::is_in_child() || driver().cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
    if (driver().cuCtxSynchronize() == CUDA_SUCCESS) driver().cuModuleUnload(module);
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
  }

  CUcontext context;
};

/// A forked child drops its parent's plans too, but must not call the driver.
struct GraphDestroyer {
  void operator()(CUgraph graph) const noexcept {
    if (!backend::ForkCheck::is_in_child()) driver().cuGraphDestroy(graph);
  }
  void operator()(CUgraphExec instance) const noexcept {
    if (!backend::ForkCheck::is_in_child()) driver().cuGraphExecDestroy(instance);
  }
};

class CudaProgram final : public backend::Program {
 public:
  CudaProgram(CUcontext context, const std::string& binary, int tasks_per_block)
      : context_(context), module_(nullptr, {context}), tasks_per_block_(tasks_per_block) {
    const InContext in_context(context_);
    CUmodule module = nullptr;
    check(driver().cuModuleLoadData(&module, binary.c_str()), "loading a kernel");
    module_.reset(module);
    check(driver().cuModuleGetFunction(&function_, module, "fused"), "loading a kernel");
    int architecture = 0;
    check(driver().cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function_),
          "loading a kernel");
    awaits_inputs_ = architecture >= 90;
  }

  CUDA_KERNEL_NODE_PARAMS describe(const backend::Launch& launch, Pointers& pointers) const {
    const std::int64_t blocks = (launch.tasks + tasks_per_block_ - 1) / tasks_per_block_;
    if (blocks > std::numeric_limits<int>::max())
      fail(AF_ERR_SIZE, "a kernel needs {} blocks, more than CUDA can launch", blocks);
    std::ranges::transform(launch.arguments, pointers.begin(),
                           [](const std::uint64_t& word) { return const_cast<std::uint64_t*>(&word); });
    CUDA_KERNEL_NODE_PARAMS call{};
    call.func = function_;
    call.gridDimX = blocks;
    call.blockDimX = ir::kGpuBlock;
    call.gridDimY = call.gridDimZ = call.blockDimY = call.blockDimZ = 1;
    call.kernelParams = pointers.data();
    return call;
  }

  void launch(backend::Queue queue, const backend::Launch& launch) override {
    Pointers pointers;
    const CUDA_KERNEL_NODE_PARAMS call = describe(launch, pointers);
    trace(Channel::Kernel, "launching a grid of {} blocks of {} threads, for {} tasks with {} arguments",
          call.gridDimX, call.blockDimX, launch.tasks, launch.arguments.size());
    const ProfiledRange range("af::launch");
    const InContext in_context(context_);
    check(start(call, static_cast<CUstream>(queue)), "launching a kernel");
  }

 private:
  CUresult start(const CUDA_KERNEL_NODE_PARAMS& call, CUstream stream) const {
#if CUDA_VERSION >= 12000
    // It then gets ready while the kernel before it ends, which saves 1.7 µs on an H100.
    CUlaunchAttribute early{};
    early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    early.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{call.gridDimX, 1, 1, call.blockDimX, 1, 1, 0, stream, &early, 1};
    if (awaits_inputs_) return driver().cuLaunchKernelEx(&config, call.func, call.kernelParams, nullptr);
#endif
    return driver().cuLaunchKernel(call.func, call.gridDimX, 1, 1, call.blockDimX, 1, 1, 0, stream,
                                   call.kernelParams, nullptr);
  }

  CUcontext context_;
  std::unique_ptr<CUmod_st, ModuleUnloader> module_;
  CUfunction function_ = nullptr;
  int tasks_per_block_;
  bool awaits_inputs_ = false;  ///< Whether it was compiled for a GPU on which `AWAIT_INPUTS` waits.
};

/// A chain of kernels with the arguments of its last launch.
class Graph {
 public:
  explicit Graph(std::span<const backend::Call> calls) {
    CUgraph graph = nullptr;
    check(driver().cuGraphCreate(&graph, 0), kAction);
    graph_.reset(graph);
    Pointers pointers;
    for (const auto& [program, launch] : calls) {
      const CUDA_KERNEL_NODE_PARAMS call =
          static_cast<const CudaProgram*>(program)->describe(launch, pointers);
      const bool is_first = nodes_.empty();
      CUgraphNode node = nullptr;
      check(driver().cuGraphAddKernelNode(&node, graph, is_first ? nullptr : &nodes_.back().handle,
                                          is_first ? 0 : 1, &call),
            kAction);
      nodes_.push_back({node, {launch.arguments.begin(), launch.arguments.end()}});
    }
    CUgraphExec instance = nullptr;
#if CUDA_VERSION >= 12000
    check(driver().cuGraphInstantiate(&instance, graph, 0), kAction);
#else
    check(driver().cuGraphInstantiate(&instance, graph, nullptr, nullptr, 0), kAction);
#endif
    instance_.reset(instance);
  }

  bool has_arguments_of(std::span<const backend::Call> calls) const {
    return std::ranges::equal(nodes_, calls, [](const Node& node, const backend::Call& call) {
      return std::ranges::equal(node.arguments, call.launch.arguments);
    });
  }

  /// Launches that are queued already keep their arguments.
  void update(std::span<const backend::Call> calls) {
    Pointers pointers;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const auto& [program, launch] = calls[i];
      if (std::ranges::equal(nodes_[i].arguments, launch.arguments)) continue;
      const CUDA_KERNEL_NODE_PARAMS call =
          static_cast<const CudaProgram*>(program)->describe(launch, pointers);
      check(driver().cuGraphExecKernelNodeSetParams(instance_.get(), nodes_[i].handle, &call), kAction);
      std::ranges::copy(launch.arguments, nodes_[i].arguments.begin());
    }
  }

  void launch(CUstream stream) const {
    check(driver().cuGraphLaunch(instance_.get(), stream), "launching a graph of kernels");
  }

 private:
  static constexpr const char* kAction = "making a graph of kernels";

  struct Node {
    CUgraphNode handle;
    std::vector<std::uint64_t> arguments;
  };

  std::unique_ptr<CUgraph_st, GraphDestroyer> graph_;
  std::unique_ptr<CUgraphExec_st, GraphDestroyer> instance_;
  std::vector<Node> nodes_;
};

/// The graphs of one sequence on one stream. CUDA runs an executable graph only once at a time, so streams
/// that shared one would wait for each other.
class StreamGraphs {
 public:
  explicit StreamGraphs(backend::Queue owner) : queue(owner) {}

  const Graph& graph_for(std::span<const backend::Call> calls) {
    for (const Graph& graph : graphs_)
      if (graph.has_arguments_of(calls)) return graph;
    if (graphs_.size() < kMostGraphs) return graphs_.emplace_back(calls);
    Graph& oldest = graphs_[updates_++ % kMostGraphs];
    oldest.update(calls);
    return oldest;
  }

  const backend::Queue queue;

 private:
  /// A loop's buffers take turns, so the same few sets of arguments come round again.
  static constexpr std::size_t kMostGraphs = 6;

  std::vector<Graph> graphs_;
  std::size_t updates_ = 0;
};

class GraphSequence final : public backend::Sequence {
 public:
  explicit GraphSequence(CUcontext context) : context_(context) {}

  void launch(backend::Queue queue, std::span<const backend::Call> calls) override {
    trace(Channel::Kernel, "launching a graph of {} kernels", calls.size());
    const ProfiledRange range("af::launch");
    const std::scoped_lock lock(mutex_);
    const InContext in_context(context_);
    graphs_on(queue).graph_for(calls).launch(static_cast<CUstream>(queue));
  }

 private:
  /// A program may bring any number of streams, and does not say when one is gone.
  static constexpr std::size_t kMostStreams = 64;

  StreamGraphs& graphs_on(backend::Queue queue) {
    const auto found = std::ranges::find(streams_, queue, &StreamGraphs::queue);
    if (found != streams_.end())
      streams_.splice(streams_.begin(), streams_, found);
    else
      streams_.emplace_front(queue);
    // CUDA frees a graph that is still running once it has finished.
    if (streams_.size() > kMostStreams) streams_.pop_back();
    return streams_.front();
  }

  CUcontext context_;
  std::mutex mutex_;
  std::list<StreamGraphs> streams_;  ///< The last used first.
};

}  // namespace

std::unique_ptr<backend::Program> load_program(CUcontext context, const std::string& binary,
                                               int tasks_per_block) {
  return std::make_unique<CudaProgram>(context, binary, tasks_per_block);
}

std::unique_ptr<backend::Sequence> make_sequence(CUcontext context) {
  return std::make_unique<GraphSequence>(context);
}

}  // namespace fuse::cuda
