// What the CUDA and HIP devices share: streams, events, graphs, and the order of transfers.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "runtime/gpu/gpu_activity.hpp"

namespace warpsmith {

template <class Context>
class GpuBackend : public Backend, protected GpuCalls<Context> {
 public:
  Handle create_stream() override { return activity_->create_stream(); }

  void synchronize(void* stream) override {
    this->wait_for(stream);
    activity_->unload_dropped();
  }

  Handle create_event() override {
    void* event = nullptr;
    call_relaxed("create an event", streams().create_event, &event, 0U);
    return own(event, streams().destroy_event);
  }

  void record(void* stream, const Handle& event) override {
    call("record an event", streams().record_event, event.get(), stream);
  }

  void wait(void* stream, const Handle& event) override {
    call("make a stream wait for an event", streams().stream_waits_for_event, stream, event.get(),
         0U);
  }

  void synchronize_event(void* event) override {
    call_relaxed("wait for an event", streams().wait_for_event, event);
  }

  bool is_done(void* event) override {
    const Current current(context());
    const RelaxedCapture relaxed = this->relax_capture();
    return !Context::answers(streams().query_event(event), error_not_ready, "query an event");
  }

  double milliseconds_between(void* start, void* end) override {
    float milliseconds = 0;
    synchronize_event(end);
    call_relaxed("time two events", streams().time_events, &milliseconds, start, end);
    return milliseconds;
  }

  Handle capture(void* stream, const std::function<void()>& work) override {
    const Current current(context());
    const Handle graph = recorded(stream, work);
    activity_->unload_dropped();
    void* runnable = nullptr;
    call_relaxed("instantiate a graph", streams().instantiate_graph, &runnable, graph.get(), 0ULL);
    return own(runnable, streams().destroy_runnable_graph);
  }

  bool is_capturing(void* stream) override { return GpuCalls<Context>::is_capturing(stream); }

  void launch_graph(void* stream, const Handle& graph) override {
    call("launch a graph", streams().launch_graph, graph.get(), stream);
  }

 protected:
  using Current = Context::Current;
  using GpuCalls<Context>::call;
  using GpuCalls<Context>::call_relaxed;
  using GpuCalls<Context>::context;
  using GpuCalls<Context>::own;
  using GpuCalls<Context>::streams;

  GpuBackend(int index, const StreamCalls& calls)
      : GpuCalls<Context>(index, calls), activity_(GpuActivity<Context>::of(*this)) {}

  /// Runs an asynchronous copy or fill, and waits for it. CUDA's synchronous versions may return
  /// before they are done, and HIP's invalidate every capture in the process.
  template <class F, class... Args>
  void transfer(std::string_view action, F function, Args... args) const {
    const Current current(context());
    void* stream = activity_->stream_for_transfer();
    const RelaxedCapture relaxed = this->relax_capture();
    // Nothing may throw between these calls, or the copy could outlive the host's buffer.
    Context::check(function(args..., stream), action);
    Context::check(streams().wait_for_stream(stream), action);
  }

  template <class F>
  Handle own_module(void* module, F unload) const {
    return activity_->unloaded_later(own(module, std::move(unload)));
  }

 private:
  Handle recorded(void* stream, const std::function<void()>& work) {
    const Handle under_way = activity_->begin_capture(stream);
    void* graph = nullptr;
    try {
      work();
    } catch (...) {
      if (streams().end_capture(stream, &graph) == 0) {
        streams().destroy_graph(graph);
      }
      throw;
    }
    Context::check(streams().end_capture(stream, &graph), "end a capture");
    return own(graph, streams().destroy_graph);
  }

  std::shared_ptr<GpuActivity<Context>> activity_;
};

}  // namespace warpsmith
