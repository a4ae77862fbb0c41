#include "sanitize/driver/streams/graphs.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/session.hpp"

namespace warpsmith::sanitize {
namespace {

struct Executable {
  static constexpr const char* noun = "executable graph";

  std::shared_ptr<CudaGraph> graph;  ///< A launch shares it, so it is copied before a change.
  Event finished = session().cpu.device().create_event();
};

std::size_t index_of_node(const void* node, const CudaGraph& graph) {
  const std::size_t index = std::bit_cast<std::size_t>(node) - 1;
  if (index >= graph.size()) {
    fail_misuse(error::invalid_value, "the graph has no such node");
  }
  return index;
}

}  // namespace

std::size_t CudaGraph::add(Work work, std::vector<std::size_t> dependencies) {
  const auto continued = std::ranges::find_if(
      dependencies, [&](std::size_t node) { return chain_ends_[nodes_[node].chain] == node; });
  const std::size_t chain =
      continued != dependencies.end() ? nodes_[*continued].chain : chain_ends_.size();
  chain_ends_.resize(std::max(chain_ends_.size(), chain + 1));
  chain_ends_[chain] = nodes_.size();
  nodes_.push_back({std::move(work), std::move(dependencies), chain});
  return chain_ends_[chain];
}

bool CudaGraph::ends_in(std::span<const std::size_t> last_nodes) const {
  std::vector<bool> is_awaited(nodes_.size());
  const auto mark = [&](std::span<const std::size_t> nodes) {
    for (const std::size_t node : nodes) {
      is_awaited[node] = true;
    }
  };
  mark(last_nodes);
  for (const Node& node : nodes_) {
    mark(node.dependencies);
  }
  return std::ranges::count(is_awaited, false) == 0;
}

bool CudaGraph::has_shape_of(const CudaGraph& other) const {
  return std::ranges::equal(nodes_, other.nodes_, {}, &Node::dependencies, &Node::dependencies);
}

void CudaGraph::run(const Stream& stream) const {
  const CpuDevice& cpu = session().cpu;
  const auto now_in = [&](const Stream& recorded) {
    Event event = cpu.device().create_event();
    recorded.record(event);
    return event;
  };
  const Event start = now_in(stream);
  std::vector<Stream> chains;
  std::vector<Event> finished;
  for (const Node& node : nodes_) {
    if (node.chain == chains.size()) {
      chains.push_back(cpu.create_stream(StreamKind::non_blocking));
      chains.back().wait(start);
    }
    const Stream& chain = chains[node.chain];
    for (const std::size_t earlier : node.dependencies) {
      if (nodes_[earlier].chain != node.chain) {
        chain.wait(finished[earlier]);
      }
    }
    run_work(node.work, chain);
    finished.push_back(now_in(chain));
  }
  for (const std::size_t end : chain_ends_) {
    stream.wait(finished[end]);
  }
}

void* handle_of_node(std::size_t index) {
  return std::bit_cast<void*>(index + 1);
}

void add_node(void** node, void* graph, void* const* dependencies, std::size_t count, Work work) {
  const std::shared_ptr<CudaGraph> found = object<CudaGraph>(graph);
  refuse_unless(node != nullptr && (dependencies != nullptr || count == 0));
  std::vector<std::size_t> indices;
  for (const void* dependency : std::span(dependencies, count)) {
    indices.push_back(index_of_node(dependency, *found));
  }
  *node = handle_of_node(found->add(std::move(work), std::move(indices)));
}

void replace_node(void* executable, void* node, Work work) {
  std::shared_ptr<CudaGraph>& graph = object<Executable>(executable)->graph;
  if (graph.use_count() > 1) {
    graph = std::make_shared<CudaGraph>(*graph);
  }
  graph->replace(index_of_node(node, *graph), std::move(work));
}

void create_graph(void** graph, unsigned flags) {
  refuse_unless(flags == 0);
  create_object(graph, std::make_shared<CudaGraph>());
}

void clone_graph(void** clone, void* graph) {
  create_object(clone, std::make_shared<CudaGraph>(*object<CudaGraph>(graph)));
}

void destroy_graph(void* graph) {
  destroy_object<CudaGraph>(graph);
}

void get_graph_nodes(void* graph, void** nodes, std::size_t* count) {
  const std::size_t size = object<CudaGraph>(graph)->size();
  refuse_unless(count != nullptr);
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) {
    nodes[i] = i < size ? handle_of_node(i) : nullptr;
  }
  *count = nodes == nullptr ? size : std::min(size, *count);
}

void add_empty_node(void** node, void* graph, void* const* dependencies, std::size_t count) {
  add_node(node, graph, dependencies, count, {});
}

void add_host_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                   const HostNode* host) {
  refuse_unless(host != nullptr && host->function != nullptr);
  add_node(node, graph, dependencies, count,
           host_work([call = *host] { call.function(call.data); }));
}

// The other flags concern memory nodes, uploading and priorities.
void instantiate_graph(void** executable, void* graph, unsigned long long flags) {
  constexpr unsigned device_launch_flag = 4;
  if ((flags & device_launch_flag) != 0) {
    fail_unsupported("a graph that a kernel launches");
  }
  auto copy = std::make_shared<CudaGraph>(*object<CudaGraph>(graph));
  create_object(executable, std::make_shared<Executable>(Executable{std::move(copy)}));
}

void update_executable(void* executable, void* graph, GraphUpdate* update) {
  constexpr int topology_changed = 2;
  const std::shared_ptr<Executable> old = object<Executable>(executable);
  const std::shared_ptr<CudaGraph> wanted = object<CudaGraph>(graph);
  const bool fits = wanted->has_shape_of(*old->graph);
  store(update, GraphUpdate{fits ? 0 : topology_changed, nullptr, nullptr});
  refuse_unless(fits, error::graph_update_failed);
  old->graph = std::make_shared<CudaGraph>(*wanted);
}

void upload_executable(void* executable, void* stream) {
  stream_at(stream);
  object<Executable>(executable);
}

// Launches of one executable graph never overlap, whatever their streams.
void launch_executable(void* executable, void* stream) {
  use_device();
  submit(stream, [launched = *object<Executable>(executable)](const Stream& on) {
    on.wait(launched.finished);
    launched.graph->run(on);
    on.record(launched.finished);
  });
}

void destroy_executable(void* executable) {
  destroy_object<Executable>(executable);
}

}  // namespace warpsmith::sanitize
