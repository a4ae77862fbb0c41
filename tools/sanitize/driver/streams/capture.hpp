// Stream capture, and what it forbids.
#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "sanitize/driver/model/errors.hpp"
#include "sanitize/driver/streams/graphs.hpp"

namespace warpsmith::sanitize {

struct Capture {
  /// Fails the call. As in CUDA, the capture then gives no graph.
  [[noreturn]] void fail(Result code, const std::string& message);

  int mode;
  std::vector<std::shared_ptr<CudaStream>> streams;  ///< The one where it began is first.
  std::shared_ptr<CudaGraph> graph = std::make_shared<CudaGraph>();
  void* graph_handle = nullptr;
  std::vector<void*> described_nodes = {};  ///< The last that `describe_capture` gave.
  std::thread::id thread = std::this_thread::get_id();
  bool is_invalidated = false;
};

/// For a call that waits for the whole device.
void require_no_capture();
/// For work in the legacy stream.
void require_no_blocking_capture();
/// For a call such as cudaMalloc, which depends on the modes of the thread and of the captures.
void require_safe_from_capture();

/// Makes a stream wait for an event that was recorded in a capture, which the stream then joins.
void join_capture(const std::shared_ptr<CudaStream>& stream, const CapturePoint& event);

// The bodies of calls.
void begin_capture(void* stream, int mode);
void end_capture(void* stream, void** graph);
void get_capture_status(void* stream, int* status);
void describe_capture(void* stream, int* status, std::uint64_t* id, void** graph, void*** nodes,
                      std::size_t* count);
void describe_capture_with_edges(void* stream, int* status, std::uint64_t* id, void** graph,
                                 void*** nodes, void** edges, std::size_t* count);
void exchange_capture_mode(int* mode);

}  // namespace warpsmith::sanitize
