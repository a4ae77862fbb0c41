#include "sanitize/driver/streams/capture.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// The values of CUstreamCaptureMode and of CUstreamCaptureStatus.
enum CaptureMode : std::uint8_t { global_mode, thread_local_mode, relaxed_mode };
enum CaptureStatus : std::uint8_t { not_captured, being_captured, capture_invalidated };

std::vector<std::shared_ptr<Capture>>& captures() {
  return immortal<std::vector<std::shared_ptr<Capture>>>();
}

Capture* find_capture(const std::function<bool(const Capture&)>& matches) {
  const auto found =
      std::ranges::find_if(captures(), [&](const auto& capture) { return matches(*capture); });
  return found == captures().end() ? nullptr : found->get();
}

bool has_blocking_stream(const Capture& capture) {
  return std::ranges::any_of(
      capture.streams, [](const auto& stream) { return stream->kind == StreamKind::blocking; });
}

void require_capture_mode(int mode) {
  refuse_unless(mode >= global_mode && mode <= relaxed_mode);
}

}  // namespace

void Capture::fail(Result code, const std::string& message) {
  is_invalidated = true;
  fail_misuse(code, message);
}

void require_no_capture() {
  if (!captures().empty()) {
    captures().front()->fail(error::capture_unsupported,
                             "the host cannot wait for the device while a stream is captured");
  }
}

void require_no_blocking_capture() {
  if (Capture* capture = find_capture(has_blocking_stream)) {
    capture->fail(error::capture_implicit,
                  "the legacy default stream cannot be used while a blocking stream is captured");
  }
}

void require_safe_from_capture() {
  const int mode = this_thread().capture_mode;
  Capture* capture = find_capture([&](const Capture& active) {
    return active.thread == std::this_thread::get_id()
               ? mode != relaxed_mode && active.mode != relaxed_mode
               : mode == global_mode && active.mode == global_mode;
  });
  if (capture != nullptr) {
    capture->fail(error::capture_unsupported,
                  "memory cannot be allocated or freed during a capture that is not relaxed");
  }
}

void join_capture(const std::shared_ptr<CudaStream>& stream, const CapturePoint& event) {
  Capture& capture = *event.capture;
  if (capture.streams.empty()) {
    fail_misuse(error::invalid_value, "the event was last recorded in a capture that has ended");
  }
  if (stream->kind == StreamKind::legacy) {
    capture.fail(error::capture_implicit, "the legacy default stream cannot join a capture");
  }
  if (stream->capture == nullptr) {
    stream->capture = event.capture;
    capture.streams.push_back(stream);
  } else if (stream->capture != event.capture) {
    capture.fail(error::capture_merge, "a captured stream cannot wait for another capture's event");
  }
  for (const std::size_t node : event.last_nodes) {
    if (!contains(stream->last_nodes, node)) {
      stream->last_nodes.push_back(node);
    }
  }
}

void begin_capture(void* stream, int mode) {
  const std::shared_ptr<CudaStream> origin = stream_at(stream);
  require_capture_mode(mode);
  if (origin->kind == StreamKind::legacy) {
    fail_misuse(error::capture_unsupported, "the legacy default stream cannot be captured");
  }
  if (origin->capture != nullptr) {
    fail_misuse(error::illegal_state, "the stream is already being captured");
  }
  origin->capture = captures().emplace_back(std::make_shared<Capture>(Capture{mode, {origin}}));
  create_object(&origin->capture->graph_handle, origin->capture->graph);
}

void end_capture(void* stream, void** graph) {
  const std::shared_ptr<CudaStream> origin = stream_at(stream);
  const std::shared_ptr<Capture> capture = origin->capture;
  store_if_wanted(graph, nullptr);
  if (capture == nullptr) {
    fail_misuse(error::illegal_state, "the stream is not being captured");
  }
  if (capture->streams.front() != origin) {
    capture->fail(error::capture_unmatched, "a capture must end in the stream where it began");
  }
  const bool is_joined = capture->graph->ends_in(origin->last_nodes);
  for (const std::shared_ptr<CudaStream>& member : std::exchange(capture->streams, {})) {
    member->capture = nullptr;
    member->last_nodes.clear();
  }
  std::erase(captures(), capture);
  if (capture->is_invalidated || !is_joined || graph == nullptr) {
    remove_object(capture->graph_handle);
  }
  refuse_unless(!capture->is_invalidated, error::capture_invalidated);
  if (!is_joined) {
    fail_misuse(error::capture_unjoined,
                "the capture ends before its first stream has waited for the work of the others");
  }
  store_if_wanted(graph, capture->graph_handle);
}

void get_capture_status(void* stream, int* status) {
  const std::shared_ptr<CudaStream> asked = stream_at(stream);
  refuse_unless(asked->kind != StreamKind::legacy || find_capture(has_blocking_stream) == nullptr,
                error::capture_implicit);
  if (asked->capture == nullptr) {
    store(status, not_captured);
  } else {
    store(status, asked->capture->is_invalidated ? capture_invalidated : being_captured);
  }
}

void describe_capture(void* stream, int* status, std::uint64_t* id, void** graph, void*** nodes,
                      std::size_t* count) {
  get_capture_status(stream, status);
  if (*status != being_captured) {
    return;
  }
  const std::shared_ptr<CudaStream> asked = stream_at(stream);
  Capture& capture = *asked->capture;
  capture.described_nodes.resize(asked->last_nodes.size());
  std::ranges::transform(asked->last_nodes, capture.described_nodes.begin(), handle_of_node);
  store_if_wanted(id, std::bit_cast<std::uintptr_t>(capture.graph_handle));
  store_if_wanted(graph, capture.graph_handle);
  store_if_wanted(nodes, capture.described_nodes.data());
  store_if_wanted(count, capture.described_nodes.size());
}

void describe_capture_with_edges(void* stream, int* status, std::uint64_t* id, void** graph,
                                 void*** nodes, void** edges, std::size_t* count) {
  describe_capture(stream, status, id, graph, nodes, count);
  if (edges != nullptr && *status == being_captured) {
    fail_unsupported("the data of a graph's edges");
  }
}

void exchange_capture_mode(int* mode) {
  refuse_unless(mode != nullptr);
  require_capture_mode(*mode);
  std::swap(*mode, this_thread().capture_mode);
}

}  // namespace warpsmith::sanitize
