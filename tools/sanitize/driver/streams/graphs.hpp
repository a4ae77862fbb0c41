// Graphs, whether captured or built node by node.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sanitize/driver/streams/streams.hpp"

namespace warpsmith::sanitize {

/// Work, and the order that it must keep. Nodes that nothing orders run on different streams, so
/// that the device finds a missing dependency as it finds a missing wait.
class CudaGraph {
 public:
  static constexpr const char* noun = "graph";

  /// Returns the new node's index. It can depend only on earlier nodes.
  std::size_t add(Work work, std::vector<std::size_t> dependencies);
  void replace(std::size_t node, Work work) { nodes_.at(node).work = std::move(work); }

  std::size_t size() const { return nodes_.size(); }
  /// Whether each node is one of `last_nodes`, or has a node that depends on it.
  bool ends_in(std::span<const std::size_t> last_nodes) const;
  bool has_shape_of(const CudaGraph& other) const;

  void run(const Stream& stream) const;

 private:
  struct Node {
    Work work;
    std::vector<std::size_t> dependencies;
    std::size_t chain;  ///< Each node of a chain depends on the one before, so they share a stream.
  };

  std::vector<Node> nodes_;
  std::vector<std::size_t> chain_ends_;
};

/// A node's handle is its index plus 1, and so also stands for its copy in an executable graph.
void* handle_of_node(std::size_t index);

/// What the calls that add a node of each type have in common.
void add_node(void** node, void* graph, void* const* dependencies, std::size_t count, Work work);
void replace_node(void* executable, void* node, Work work);

/// CUgraphExecUpdateResultInfo and cudaGraphExecUpdateResultInfo.
struct GraphUpdate {
  int result;
  void* node;
  void* from_node;
};

/// CUDA_HOST_NODE_PARAMS and cudaHostNodeParams.
struct HostNode {
  void (*function)(void*);
  void* data;
};

// The bodies of calls.
void create_graph(void** graph, unsigned flags);
void clone_graph(void** clone, void* graph);
void destroy_graph(void* graph);
void get_graph_nodes(void* graph, void** nodes, std::size_t* count);
void add_empty_node(void** node, void* graph, void* const* dependencies, std::size_t count);
void add_host_node(void** node, void* graph, void* const* dependencies, std::size_t count,
                   const HostNode* host);
void instantiate_graph(void** executable, void* graph, unsigned long long flags);
void update_executable(void* executable, void* graph, GraphUpdate* update);
void upload_executable(void* executable, void* stream);
void launch_executable(void* executable, void* stream);
void destroy_executable(void* executable);

}  // namespace warpsmith::sanitize
