#include <mutex>
#include <thread>

#include "cases.cuh"

void make_wait(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  OK(cudaEventRecord(event, earlier));
  OK(cudaStreamWaitEvent(later, event));
  OK(cudaEventDestroy(event));
}

int result_in(const int* data) {
  OK(cudaDeviceSynchronize());
  return first_of(data);
}

void run_graph(cudaGraph_t graph, int times) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  for (int i = 0; i < times; ++i) {
    OK(cudaGraphLaunch(executable, new_stream()));
  }
  OK(cudaGraphExecDestroy(executable));
}

cudaGraphNode_t add_node(cudaGraph_t graph, int* data, int value,
                         const std::vector<cudaGraphNode_t>& after) {
  void* arguments[] = {&data, &value};
  const cudaKernelNodeParams kernel = {reinterpret_cast<void*>(add), 1, 32, 0, arguments};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel));
  return node;
}

int* zeros() {
  int* data = device_ints(64);
  OK(cudaMemset(data, 0, 256));
  OK(cudaDeviceSynchronize());
  return data;
}

CORRECT(events_and_the_legacy_stream_order_work) {
  int* data = device_ints();
  const cudaStream_t blocking = new_stream(cudaStreamDefault);
  const cudaStream_t apart = new_stream();
  set<<<1, 32, 0, blocking>>>(data, 1);
  add<<<1, 32, 0, cudaStreamLegacy>>>(data, 2);
  add<<<1, 32, 0, cudaStreamPerThread>>>(data, 4);
  make_wait(apart, cudaStreamPerThread);
  add<<<1, 32, 0, apart>>>(data, 8);
  OK(cudaStreamQuery(apart));
  add<<<1, 32, 0, blocking>>>(data, 16);
  EXPECT(result_in(data) == 31);
}

CORRECT(streams_and_events_keep_their_settings) {
  int least = 1;
  int greatest = 1;
  int priority = 1;
  unsigned flags = 0;
  cudaStream_t stream = nullptr;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  OK(cudaStreamGetFlags(stream, &flags));
  EXPECT(greatest < least && priority == greatest && flags == cudaStreamNonBlocking);

  cudaEvent_t event = nullptr;
  float milliseconds = -1;
  OK(cudaEventCreate(&event));
  EXPECT(cudaEventElapsedTime(&milliseconds, event, event) == cudaErrorInvalidResourceHandle);
  OK(cudaEventRecord(event));
  OK(cudaEventElapsedTime(&milliseconds, event, event));
  EXPECT(milliseconds == 0);
}

CORRECT(a_host_function_can_take_its_callers_lock) {
  static std::mutex mutex;
  int* data = nullptr;
  OK(cudaMallocHost(&data, 128));
  const cudaStream_t stream = new_stream();
  set<<<1, 32, 0, stream>>>(data, 3);
  {
    const std::scoped_lock lock(mutex);
    const auto doubled = [](void* value) {
      const std::scoped_lock own(mutex);
      *static_cast<int*>(value) *= 2;
    };
    OK(cudaLaunchHostFunc(stream, doubled, data));
    EXPECT(cudaStreamQuery(stream) == cudaErrorNotReady);
  }
  add<<<1, 32, 0, stream>>>(data, 1);
  const auto tenfold = [](cudaStream_t, cudaError_t, void* value) {
    *static_cast<int*>(value) *= 10;
  };
  OK(cudaStreamAddCallback(stream, tenfold, data, 0));
  OK(cudaStreamSynchronize(stream));
  EXPECT(data[0] == 70);
}

CORRECT(threads_call_at_once_and_have_their_own_errors) {
  std::vector<std::jthread> threads;
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([id] {
      for (int i = 0; i < 20; ++i) {
        int* data = device_ints();
        set<<<1, 32>>>(data, id);
        EXPECT(cudaSetDevice(id % 2) == (id % 2 == 0 ? cudaSuccess : cudaErrorInvalidDevice));
        EXPECT(first_of(data) == id);
        EXPECT((cudaGetLastError() == cudaSuccess) == (id % 2 == 0));
        OK(cudaFree(data));
      }
    });
  }
}

CORRECT(a_capture_forks_and_joins) {
  int* data = zeros();
  const cudaStream_t origin = new_stream();
  const cudaStream_t branch = new_stream();
  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  add<<<1, 64, 0, origin>>>(data, 1);
  make_wait(branch, origin);
  add<<<1, 32, 0, origin>>>(data, 10);
  add<<<1, 32, 0, branch>>>(data + 32, 20);
  make_wait(origin, branch);
  add<<<1, 64, 0, origin>>>(data, 100);
  cudaStreamCaptureStatus status = {};
  cudaGraph_t captured = nullptr;
  OK(cudaStreamGetCaptureInfo(branch, &status, nullptr, &captured));
  EXPECT(status == cudaStreamCaptureStatusActive);
  cudaGraph_t graph = nullptr;
  OK(cudaStreamEndCapture(origin, &graph));
  EXPECT(graph == captured && result_in(data) == 0);
  run_graph(graph, 2);
  EXPECT(result_in(data) == 222 && result_in(data + 32) == 242);
}

CORRECT(an_executable_graph_is_updated) {
  int* data = zeros();
  const auto graph_adding = [&](int value) {
    cudaGraph_t graph = nullptr;
    OK(cudaGraphCreate(&graph, 0));
    add_node(graph, data, value, {add_node(graph, data, 1, {})});
    return graph;
  };
  cudaGraphExec_t executable = nullptr;
  cudaGraphExecUpdateResultInfo update = {};
  OK(cudaGraphInstantiate(&executable, graph_adding(10)));
  const cudaGraph_t other = graph_adding(20);
  OK(cudaGraphExecUpdate(executable, other, &update));
  add_node(other, data + 32, 1, {});
  EXPECT(cudaGraphExecUpdate(executable, other, &update) == cudaErrorGraphExecUpdateFailure);
  EXPECT(update.result == cudaGraphExecUpdateErrorTopologyChanged);
  OK(cudaGraphLaunch(executable, nullptr));
  EXPECT(result_in(data) == 21);
}

// It is correct only if the default stream is the legacy one.
MISTAKE(default_stream) {
  int* data = device_ints();
  set<<<1, 32, 0, new_stream(cudaStreamDefault)>>>(data, 1);
  OK(cudaMemsetAsync(data, 0, 128));  // default_stream
}

MISTAKE(closed_early) {
  int* data = device_ints();
  const cudaStream_t stream = new_stream();
  set<<<1, 32, 0, stream>>>(data, 1);
  OK(cudaStreamDestroy(stream));
  OK(cudaMemset(data, 0, 128));  // closed_early
}

MISTAKE(stale_stream) {
  const cudaStream_t stream = new_stream();
  OK(cudaStreamDestroy(stream));
  new_stream();
  EXPECT(cudaStreamSynchronize(stream) == cudaErrorInvalidResourceHandle);  // stale_stream
}

MISTAKE(missing_edge) {
  int* data = zeros();
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  add_node(graph, data, 1, {});
  const cudaMemsetParams fill = {data, 0, 7, 4, 32, 1};
  OK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphLaunch(executable, nullptr));  // missing_edge
}

MISTAKE(unjoined) {
  int* data = device_ints();
  const cudaStream_t origin = new_stream();
  const cudaStream_t branch = new_stream();
  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  make_wait(branch, origin);
  set<<<1, 32, 0, branch>>>(data, 1);
  cudaGraph_t graph = nullptr;
  EXPECT(cudaStreamEndCapture(origin, &graph) == cudaErrorStreamCaptureUnjoined);  // unjoined
}

MISTAKE(unsafe_call) {
  const cudaStream_t stream = new_stream();
  void* data = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaMalloc(&data, 4) == cudaErrorStreamCaptureUnsupported);  // unsafe_call
  cudaGraph_t graph = nullptr;
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  OK(cudaMalloc(&data, 4));
}

MISTAKE(call_in_callback) {
  const auto waits = [](void*) {
    EXPECT(cudaDeviceSynchronize() == cudaErrorNotPermitted);  // call_in_callback
  };
  OK(cudaLaunchHostFunc(nullptr, waits, nullptr));
  OK(cudaDeviceSynchronize());
}
