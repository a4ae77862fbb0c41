// Streams and events. A stream does its work at once, unless it is being captured.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "sanitize/driver/model/function.hpp"

namespace warpsmith::sanitize {

struct Capture;

/// A launch, a transfer or a host function. It is empty if there is nothing to do.
using Work = std::function<void(const Stream&)>;
using StreamAttribute = decltype(LaunchAttribute::value);

/// A point in a capture: the nodes that later work depends on.
struct CapturePoint {
  std::shared_ptr<Capture> capture;  ///< Null outside a capture.
  std::vector<std::size_t> last_nodes;
};

struct CudaStream : CapturePoint {
  static constexpr const char* noun = "stream";

  explicit CudaStream(StreamKind kind);

  StreamKind kind;
  Stream stream;
  std::uint64_t id;
  std::map<int, StreamAttribute> hints;  ///< Its attributes, which include its priority.
};

/// Also takes the handles of the default streams.
std::shared_ptr<CudaStream> stream_at(void* handle);
/// The same for a call that submits work or waits, which not every capture permits.
std::shared_ptr<CudaStream> stream_for_work(void* handle);

void submit(void* stream, const Work& work);
/// Runs work unless a kernel has failed, after which a GPU runs nothing more.
void run_work(const Work& work, const Stream& stream);

/// A host function runs on a thread of its own, as in CUDA, so it may need a lock that its caller
/// holds. All later work waits for it.
Work host_work(std::function<void()> function);
void wait_for_host_functions();

// The bodies of calls.
void create_stream(void** stream, unsigned flags);
void create_stream_with_priority(void** stream, unsigned flags, int priority);
void destroy_stream(void* stream);
void get_priority_range(int* least, int* greatest);
void get_stream_priority(void* stream, int* priority);
void get_stream_flags(void* stream, unsigned* flags);
void get_stream_id(void* stream, unsigned long long* id);
void get_stream_device(void* stream, int* device);
void get_stream_attribute(void* stream, int attribute, StreamAttribute* value);
void set_stream_attribute(void* stream, int attribute, const StreamAttribute* value);
void synchronize_device();
void synchronize_stream(void* stream);
void query_stream(void* stream);
void launch_host_function(void* stream, void (*function)(void*), void* data);
void add_callback(void* stream, void (*callback)(void*, int, void*), void* data, unsigned flags);

void create_event(void** event, unsigned flags);
void destroy_event(void* event);
void record_event(void* event, void* stream);
void record_event_with_flags(void* event, void* stream, unsigned flags);
void wait_for_event(void* stream, void* event, unsigned flags);
void synchronize_event(void* event);
void query_event(void* event);
void get_elapsed_time(float* milliseconds, void* start, void* end);

}  // namespace warpsmith::sanitize
