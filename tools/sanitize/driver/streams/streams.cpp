#include "sanitize/driver/streams/streams.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <future>
#include <utility>

#include <fmt/core.h>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/session.hpp"
#include "sanitize/driver/streams/capture.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

constexpr std::uintptr_t legacy_handle = 1;
constexpr std::uintptr_t per_thread_handle = 2;
constexpr unsigned non_blocking_flag = 1;
constexpr int priority_attribute = 8;
constexpr int greatest_priority = -5;

// A cache policy, a way to wait, the priority, and memory domains.
constexpr std::array stream_hints = {1, 3, priority_attribute, 9, 10};

struct CudaEvent : CapturePoint {
  static constexpr const char* noun = "event";

  explicit CudaEvent(bool has_time) : has_time(has_time) {}

  Event event = session().cpu.device().create_event();
  bool has_time;
  bool is_recorded = false;
};

struct StreamState {
  std::shared_ptr<CudaStream> legacy = std::make_shared<CudaStream>(StreamKind::legacy);
  std::shared_future<void> host_function;  ///< The last one that was started.
};

bool is_host_function_running() {
  const std::shared_future<void>& last = immortal<StreamState>().host_function;
  return last.valid() && last.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

// A GPU queues later work, so there a host function may wait for calls that come after it.
void await(const std::shared_future<void>& host_function) {
  if (host_function.wait_for(std::chrono::seconds(30)) != std::future_status::ready) {
    Reporter(settings())
        .finding(
            {.kind = FindingKind::deadlock,
             .message = "a call has waited 30 seconds for a stream's host function to return",
             .notes =
                 {"later work waits for it here, so it must not wait for the program's next calls"},
             .severity = Severity::warning});
  }
  host_function.wait();
}

StreamAttribute& hint_of(void* stream, int attribute) {
  const std::shared_ptr<CudaStream> found = stream_at(stream);
  if (!contains(stream_hints, attribute)) {
    fail_unsupported(fmt::format("stream attribute {}", attribute));
  }
  return found->hints[attribute];
}

std::shared_ptr<CudaEvent> event_at(void* handle) {
  use_device();
  return object<CudaEvent>(handle);
}

std::shared_ptr<CudaEvent> event_for_host(void* handle) {
  std::shared_ptr<CudaEvent> event = event_at(handle);
  if (event->capture != nullptr) {
    event->capture->fail(error::captured_event,
                         "the host cannot wait for an event that was recorded in a capture");
  }
  return event;
}

void require_ordinary_event(unsigned flags) {
  if (flags != 0) {
    fail_unsupported("an event that is external to a graph");
  }
}

}  // namespace

CudaStream::CudaStream(StreamKind kind)
    : kind(kind),
      stream(session().cpu.create_stream(kind)),
      id(std::bit_cast<std::uintptr_t>(new_handle())) {}

std::shared_ptr<CudaStream> stream_at(void* handle) {
  use_device();
  auto number = std::bit_cast<std::uintptr_t>(handle);
  if (number == 0) {
    number = current_call().has_per_thread_stream ? per_thread_handle : legacy_handle;
  }
  if (number > per_thread_handle) {
    return object<CudaStream>(handle);
  }
  use_context();
  if (number == legacy_handle) {
    return immortal<StreamState>().legacy;
  }
  std::shared_ptr<CudaStream>& own = this_thread().default_stream;
  if (own == nullptr) {
    own = std::make_shared<CudaStream>(StreamKind::blocking);
  }
  return own;
}

std::shared_ptr<CudaStream> stream_for_work(void* handle) {
  std::shared_ptr<CudaStream> stream = stream_at(handle);
  if (stream->kind == StreamKind::legacy) {
    require_no_blocking_capture();
  }
  if (stream->capture != nullptr) {
    refuse_unless(!stream->capture->is_invalidated, error::capture_invalidated);
  }
  return stream;
}

void submit(void* stream, const Work& work) {
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  if (on->capture != nullptr) {
    on->last_nodes = {on->capture->graph->add(work, on->last_nodes)};
  } else {
    run_work(work, on->stream);
  }
}

void run_work(const Work& work, const Stream& stream) {
  wait_for_host_functions();
  if (work && session().lasting_error == error::none) {
    work(stream);
  }
}

// The function may tell the host that the stream's work is over, so it counts as a wait.
Work host_work(std::function<void()> function) {
  return [function = std::move(function)](const Stream& stream) {
    stream.synchronize();
    immortal<StreamState>().host_function = std::async(std::launch::async, [function] {
      enter_host_function();
      function();
    });
  };
}

void wait_for_host_functions() {
  while (is_host_function_running()) {
    run_unlocked([last = immortal<StreamState>().host_function] { await(last); });
  }
}

void create_stream(void** stream, unsigned flags) {
  refuse_unless(flags <= non_blocking_flag);
  create_object(stream, std::make_shared<CudaStream>(flags == 0 ? StreamKind::blocking
                                                                : StreamKind::non_blocking));
}

void create_stream_with_priority(void** stream, unsigned flags, int priority) {
  create_stream(stream, flags);
  hint_of(*stream, priority_attribute)[0] = std::clamp(priority, greatest_priority, 0);
}

void destroy_stream(void* stream) {
  use_device();
  destroy_object<CudaStream>(stream);
}

void get_priority_range(int* least, int* greatest) {
  use_device();
  store_if_wanted(least, 0);
  store_if_wanted(greatest, greatest_priority);
}

void get_stream_priority(void* stream, int* priority) {
  store(priority, hint_of(stream, priority_attribute)[0]);
}

void get_stream_flags(void* stream, unsigned* flags) {
  store(flags, stream_at(stream)->kind == StreamKind::non_blocking ? non_blocking_flag : 0);
}

void get_stream_id(void* stream, unsigned long long* id) {
  store(id, stream_at(stream)->id);
}

void get_stream_device(void* stream, int* device) {
  stream_at(stream);
  store(device, 0);
}

void get_stream_attribute(void* stream, int attribute, StreamAttribute* value) {
  store(value, hint_of(stream, attribute));
}

void set_stream_attribute(void* stream, int attribute, const StreamAttribute* value) {
  refuse_unless(value != nullptr);
  hint_of(stream, attribute) = *value;
}

void synchronize_device() {
  use_device();
  require_no_capture();
  wait_for_host_functions();
  session().cpu.synchronize();
}

void synchronize_stream(void* stream) {
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  if (on->capture != nullptr) {
    on->capture->fail(error::capture_unsupported,
                      "the host cannot wait for a stream while it is being captured");
  }
  wait_for_host_functions();
  on->stream.synchronize();
}

void query_stream(void* stream) {
  stream_at(stream);
  refuse_unless(!is_host_function_running(), error::not_ready);
  synchronize_stream(stream);
}

void launch_host_function(void* stream, void (*function)(void*), void* data) {
  refuse_unless(function != nullptr);
  submit(stream, host_work([=] { function(data); }));
}

void add_callback(void* stream, void (*callback)(void*, int, void*), void* data, unsigned flags) {
  refuse_unless(callback != nullptr && flags == 0);
  if (const std::shared_ptr<Capture> capture = stream_at(stream)->capture) {
    capture->fail(error::capture_unsupported,
                  "a stream's callback cannot be captured; use cudaLaunchHostFunc");
  }
  submit(stream, host_work([=] { callback(stream, error::none, data); }));
}

void create_event(void** event, unsigned flags) {
  constexpr unsigned no_timing_flag = 2;
  constexpr unsigned interprocess_flag = 4;
  refuse_unless(flags <= 7);
  if ((flags & interprocess_flag) != 0) {
    fail_unsupported("an event that processes share");
  }
  create_object(event, std::make_shared<CudaEvent>((flags & no_timing_flag) == 0));
}

void destroy_event(void* event) {
  use_device();
  destroy_object<CudaEvent>(event);
}

void record_event(void* event, void* stream) {
  const std::shared_ptr<CudaEvent> point = event_at(event);
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  point->capture = on->capture;
  point->last_nodes = on->last_nodes;
  point->is_recorded = on->capture == nullptr;
  if (point->is_recorded) {
    on->stream.record(point->event);
  }
}

void record_event_with_flags(void* event, void* stream, unsigned flags) {
  require_ordinary_event(flags);
  record_event(event, stream);
}

void wait_for_event(void* stream, void* event, unsigned flags) {
  require_ordinary_event(flags);
  const std::shared_ptr<CudaEvent> point = event_at(event);
  const std::shared_ptr<CudaStream> on = stream_for_work(stream);
  if (point->capture != nullptr) {
    join_capture(on, *point);
  } else if (on->capture == nullptr) {
    on->stream.wait(point->event);
  } else if (point->is_recorded) {
    on->capture->fail(error::capture_isolation,
                      "a captured stream cannot wait for an event from outside its capture");
  }
}

void synchronize_event(void* event) {
  const std::shared_ptr<CudaEvent> point = event_for_host(event);
  wait_for_host_functions();
  point->event.synchronize();
}

void query_event(void* event) {
  event_at(event);
  refuse_unless(!is_host_function_running(), error::not_ready);
  synchronize_event(event);
}

void get_elapsed_time(float* milliseconds, void* start, void* end) {
  const std::shared_ptr<CudaEvent> first = event_for_host(start);
  const std::shared_ptr<CudaEvent> last = event_for_host(end);
  refuse_unless(first->is_recorded && first->has_time && last->is_recorded && last->has_time,
                error::invalid_handle);
  store(milliseconds, last->event.milliseconds_since(first->event));
}

}  // namespace warpsmith::sanitize
