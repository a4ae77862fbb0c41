// How the CUDA and HIP devices call their drivers, whose stream calls differ only in name.
#pragma once

#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include "runtime/backend.hpp"

namespace warpsmith {

// CUDA and HIP use the same values for these.
inline constexpr int capture_thread_local = 1;
inline constexpr int capture_relaxed = 2;
inline constexpr unsigned stream_non_blocking = 1;
inline constexpr int error_not_ready = 600;
inline constexpr int error_capture_unsupported = 900;
inline constexpr int error_capture_implicit = 906;

/// Each returns 0 if it succeeds.
struct StreamCalls {
  int (*create_stream)(void**, unsigned);
  int (*destroy_stream)(void*);
  int (*wait_for_stream)(void*);
  int (*stream_waits_for_event)(void*, void*, unsigned);
  int (*begin_capture)(void*, int);
  int (*end_capture)(void*, void**);
  int (*query_capture)(void*, int*);
  int (*exchange_capture_mode)(int*);
  int (*instantiate_graph)(void**, void*, unsigned long long);
  int (*launch_graph)(void*, void*);
  int (*destroy_graph)(void*);
  int (*destroy_runnable_graph)(void*);
  int (*create_event)(void**, unsigned);
  int (*destroy_event)(void*);
  int (*record_event)(void*, void*);
  int (*query_event)(void*);
  int (*wait_for_event)(void*);
  int (*time_events)(float*, void*, void*);
};

/// Lets this thread allocate, load, wait and free while a graph is being captured. In any other
/// mode, the driver may treat those calls as errors, and invalidate the capture.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(int (*exchange)(int*))
      : exchange_(exchange), is_exchanged_(exchange(&mode_) == 0) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (is_exchanged_) {
      exchange_(&mode_);
    }
  }

 private:
  int (*exchange_)(int*);
  int mode_ = capture_relaxed;
  bool is_exchanged_;
};

/// Makes each call with its context current.
template <class Context>
class GpuCalls {
 public:
  using Current = Context::Current;

  GpuCalls(int index, const StreamCalls& calls)
      : context_(std::make_shared<const Context>(index)), calls_(calls) {}

  const Context& context() const { return *context_; }
  const StreamCalls& streams() const { return calls_; }
  RelaxedCapture relax_capture() const { return RelaxedCapture(calls_.exchange_capture_mode); }

  /// Makes a call that is always allowed during a capture, such as a launch.
  template <class F, class... Args>
  void call(std::string_view action, F function, Args... args) const {
    const Current current(*context_);
    Context::check(function(args...), action);
  }

  template <class F, class... Args>
  void call_relaxed(std::string_view action, F function, Args... args) const {
    const Current current(*context_);
    const RelaxedCapture relaxed = relax_capture();
    Context::check(function(args...), action);
  }

  /// Wraps a resource in a handle. A failure to free it is ignored, since the context is lost
  /// anyway.
  template <class F>
  Handle own(void* resource, F release) const {
    return Handle(resource, [context = context_, exchange = calls_.exchange_capture_mode,
                             release = std::move(release)](void* handle) {
      const Current current(*context, std::nothrow);
      const RelaxedCapture relaxed(exchange);
      release(handle);
    });
  }

  /// The stream is non-blocking, because capturing a blocking stream would make the default stream
  /// unusable in every thread.
  Handle new_stream() const {
    void* stream = nullptr;
    call_relaxed("create a stream", calls_.create_stream, &stream, stream_non_blocking);
    return own(stream, calls_.destroy_stream);
  }

  void wait_for(void* stream) const {
    call_relaxed("finish a stream's work", calls_.wait_for_stream, stream);
  }

  /// The default stream counts as captured while any blocking stream is.
  bool is_capturing(void* stream) const {
    const Current current(*context_);
    int status = 0;
    return Context::answers(calls_.query_capture(stream, &status), error_capture_implicit,
                            "query a stream") ||
           status != 0;
  }

 private:
  std::shared_ptr<const Context> context_;
  StreamCalls calls_;
};

}  // namespace warpsmith
