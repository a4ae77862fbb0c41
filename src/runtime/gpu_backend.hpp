// What the CUDA and HIP devices share: streams, events and graphs, whose calls differ only in name.
#pragma once

#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include "runtime/backend.hpp"

namespace warpsmith {

// Both vendors number these alike.
inline constexpr int capture_thread_local = 1;
inline constexpr int capture_relaxed = 2;

/// Each returns 0 if it succeeds.
struct StreamCalls {
  int (*create_stream)(void**, unsigned);
  int (*destroy_stream)(void*);
  int (*wait_for_stream)(void*);
  int (*begin_capture)(void*, int);
  int (*end_capture)(void*, void**);
  int (*exchange_capture_mode)(int*);
  int (*instantiate_graph)(void**, void*, unsigned long long);
  int (*launch_graph)(void*, void*);
  int (*destroy_graph)(void*);
  int (*destroy_runnable_graph)(void*);
  int (*create_event)(void**, unsigned);
  int (*destroy_event)(void*);
  int (*record_event)(void*, void*);
  int (*wait_for_event)(void*);
  int (*time_events)(float*, void*, void*);
};

/// Lets this thread load and free while someone captures a graph. In any other mode, the driver may
/// take those calls for mistakes, and spoil the capture.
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

template <class Context>
class GpuBackend : public Backend {
 public:
  // With no flags, a stream is ordered with the copies of `read` and `write`.
  Handle create_stream() override {
    void* stream = nullptr;
    call("create a stream", calls_.create_stream, &stream, 0U);
    return own(stream, calls_.destroy_stream);
  }

  void synchronize(void* stream) override {
    call("finish a stream's work", calls_.wait_for_stream, stream);
  }

  Handle create_event() override {
    void* event = nullptr;
    call("create an event", calls_.create_event, &event, 0U);
    return own(event, calls_.destroy_event);
  }

  void record(void* stream, const Handle& event) override {
    call("record an event", calls_.record_event, event.get(), stream);
  }

  double milliseconds_between(void* start, void* end) override {
    float milliseconds = 0;
    call("wait for an event", calls_.wait_for_event, end);
    call("time two events", calls_.time_events, &milliseconds, start, end);
    return milliseconds;
  }

  Handle capture(void* stream, const std::function<void()>& work) override {
    const Current current(*context_);
    call("begin a capture", calls_.begin_capture, stream, capture_thread_local);
    void* graph = nullptr;
    try {
      work();
    } catch (...) {
      if (calls_.end_capture(stream, &graph) == 0) {
        calls_.destroy_graph(graph);
      }
      throw;
    }
    Context::check(calls_.end_capture(stream, &graph), "end a capture");
    const Handle recorded = own(graph, calls_.destroy_graph);
    void* runnable = nullptr;
    call("instantiate a graph", calls_.instantiate_graph, &runnable, graph, 0ULL);
    return own(runnable, calls_.destroy_runnable_graph);
  }

  void launch_graph(void* stream, const Handle& graph) override {
    call("launch a graph", calls_.launch_graph, graph.get(), stream);
  }

 protected:
  using Current = Context::Current;

  GpuBackend(int index, const StreamCalls& calls)
      : context_(std::make_shared<const Context>(index)), calls_(calls) {}

  const Context& context() const { return *context_; }
  RelaxedCapture relax_capture() const { return RelaxedCapture(calls_.exchange_capture_mode); }

  template <class F, class... Args>
  void call(std::string_view action, F function, Args... args) const {
    const Current current(*context_);
    Context::check(function(args...), action);
  }

  // A failure to free cannot be reported, and means that the context is lost anyway.
  template <class F>
  Handle own(void* resource, F release) const {
    return Handle(resource, [context = context_, exchange = calls_.exchange_capture_mode,
                             release = std::move(release)](void* handle) {
      const Current current(*context, std::nothrow);
      const RelaxedCapture relaxed(exchange);
      release(handle);
    });
  }

 private:
  std::shared_ptr<const Context> context_;
  StreamCalls calls_;
};

}  // namespace warpsmith
