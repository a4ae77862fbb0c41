// Memory, streams, graphs and events.
#include <algorithm>
#include <bit>
#include <cstring>

#include "stand_in/state.hpp"

namespace stand_in {
namespace {

void* host(Pointer pointer) {
  return std::bit_cast<void*>(pointer);
}

// Unlike memcpy, it takes the null pointer of an empty buffer.
void copy(void* to, const void* from, std::size_t bytes) {
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

struct FakeEvent {
  double time = 0;
  Position position = {};
};

Result enqueue(void* stream, double microseconds, std::function<void()> work,
               const char* name = __builtin_FUNCTION()) {
  const auto body = [&] {
    require_stream(stream);
    submit(stream, microseconds, std::move(work));
    return success;
  };
  return call_unless_faulted(body, name);
}

// The work is over even if the call fails.
Result wait_for(const Position& position, const char* name = __builtin_FUNCTION()) {
  require_safe_from_capture();
  const Result result = release([&] { state().queue.finish_before(position); }, name);
  return result != success ? result : context().fault;
}

Result allocate(Pointer* pointer, std::size_t bytes) {
  require(bytes > 0, "an allocation has a size");
  require_safe_from_capture();
  try {
    const auto buffer = std::make_shared<warpsmith::Buffer>(state().device.allocate(bytes));
    state().objects[buffer->data()] = {buffer, &context()};
    return give(pointer, reinterpret_cast<std::uintptr_t>(buffer->data()));
  } catch (const warpsmith::Unavailable&) {
    return warpsmith::cuda::error_out_of_memory;
  }
}

}  // namespace

namespace exported {

Result cuMemAlloc_v2(Pointer* pointer, std::size_t bytes) {
  return call_unless_faulted([&] { return allocate(pointer, bytes); });
}

Result cuMemFree_v2(Pointer pointer) {
  return release([&] {
    require_safe_from_capture();
    state().queue.finish_all(context());
    destroy(host(pointer));
  });
}

// The CPU device's memory is the host's.
Result cuMemHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  require(flags == warpsmith::cuda::host_memory_mapped, "host memory is mapped");
  Pointer pointer = 0;
  const Result result = call_unless_faulted([&] { return allocate(&pointer, bytes); });
  *memory = host(pointer);
  return result;
}

Result cuMemFreeHost(void* memory) {
  return cuMemFree_v2(std::bit_cast<Pointer>(memory));
}

// Pageable memory is staged before the call returns.
Result cuMemcpyHtoDAsync_v2(Pointer to, const void* from, std::size_t bytes, void* stream) {
  std::vector<char> staged(bytes);
  copy(staged.data(), from, bytes);
  return enqueue(stream, 0, [to, staged = std::move(staged)] {
    copy(host(to), staged.data(), staged.size());
  });
}

Result cuMemcpyDtoHAsync_v2(void* to, Pointer from, std::size_t bytes, void* stream) {
  return enqueue(stream, 0, [=] { copy(to, host(from), bytes); });
}

Result cuMemsetD8Async(Pointer to, unsigned char value, std::size_t bytes, void* stream) {
  return enqueue(stream, 0, [=] { std::memset(host(to), value, bytes); });
}

Result cuMemcpyDtoDAsync_v2(Pointer to, Pointer from, std::size_t bytes, void* stream) {
  return enqueue(stream, 50, [=] { copy(host(to), host(from), bytes); });
}

// Of these three, only the copy to the host is sure to be done when it returns.
Result cuMemcpyHtoD_v2(Pointer to, const void* from, std::size_t bytes) {
  return cuMemcpyHtoDAsync_v2(to, from, bytes, nullptr);
}

Result cuMemcpyDtoH_v2(void* to, Pointer from, std::size_t bytes) {
  const Result result = cuMemcpyDtoHAsync_v2(to, from, bytes, nullptr);
  return result != success ? result : cuStreamSynchronize(nullptr);
}

Result cuMemsetD8_v2(Pointer to, unsigned char value, std::size_t bytes) {
  return cuMemsetD8Async(to, value, bytes, nullptr);
}

Result cuStreamCreate(void** stream, unsigned flags) {
  return call([&] { return create(stream, FakeStream{flags != warpsmith::stream_non_blocking}); });
}

// Its work is left to run.
Result cuStreamDestroy_v2(void* stream) {
  return release([&] { destroy(stream); });
}

Result cuStreamSynchronize(void* stream) {
  const std::scoped_lock lock(state().mutex);
  require_stream(stream);
  require(!state().captures.contains(stream), "a stream is not waited for during its capture");
  return wait_for(state().queue.end_of(stream));
}

Result cuStreamIsCapturing(void* stream, int* status) {
  return call([&] {
    if (stream == nullptr && has_blocking_capture()) {
      return warpsmith::error_capture_implicit;
    }
    require_stream(stream);
    return give(status, state().captures.contains(stream));
  });
}

Result cuStreamBeginCapture_v2(void* stream, int /*mode*/) {
  return call([&] {
    require_object(stream);
    require(state().captures.try_emplace(stream).second, "a stream is captured once at a time");
    return success;
  });
}

// A capture ends even if it fails, and then gives no graph.
Result cuStreamEndCapture(void* stream, void** graph) {
  Recording recording;
  const Result result = release([&] {
    require(state().captures.contains(stream), "a capture ends only if it began");
    recording = std::move(state().captures.extract(stream).mapped());
  });
  const std::scoped_lock lock(state().mutex);
  return result == success ? create(graph, std::move(recording)) : result;
}

Result cuGraphInstantiateWithFlags(void** runnable, void* graph, unsigned long long /*flags*/) {
  return call([&] { return create(runnable, object<Recording>(graph)); });
}

Result cuGraphDestroy(void* graph) {
  return release([&] { destroy(graph); });
}

Result cuGraphExecDestroy(void* runnable) {
  return release([&] { destroy(runnable); });
}

// A benchmark's graphs are far too long for the CPU device, so they only take their time.
Result cuGraphLaunch(void* runnable, void* stream) {
  return call_unless_faulted([&] {
    require_stream(stream);
    const auto& recording = object<Recording>(runnable);
    for (const Work& work : recording) {
      submit(stream, work.microseconds, recording.size() < 4 ? work.run : nullptr);
    }
    return success;
  });
}

Result cuEventCreate(void** event, unsigned /*flags*/) {
  return call([&] { return create(event, FakeEvent()); });
}

Result cuEventDestroy_v2(void* event) {
  return release([&] { destroy(event); });
}

Result cuEventRecord(void* event, void* stream) {
  return call([&] {
    require_stream(stream);
    return give(&object<FakeEvent>(event), FakeEvent{state().clock, state().queue.end_of(stream)});
  });
}

// Running the event's work now is one order that a GPU may choose.
Result cuStreamWaitEvent(void* stream, void* event, unsigned /*flags*/) {
  return call([&] {
    require_stream(stream);
    state().queue.finish_before(object<FakeEvent>(event).position);
    return success;
  });
}

Result cuEventQuery(void* event) {
  return call([&] {
    require_safe_from_capture();
    const bool is_done = !state().queue.has_work_before(object<FakeEvent>(event).position);
    return is_done ? success : warpsmith::error_not_ready;
  });
}

Result cuEventSynchronize(void* event) {
  const std::scoped_lock lock(state().mutex);
  return wait_for(object<FakeEvent>(event).position);
}

Result cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  return call([&] {
    return give(milliseconds, (object<FakeEvent>(end).time - object<FakeEvent>(start).time) / 1000);
  });
}

}  // namespace exported
}  // namespace stand_in
