// The driver's start, its GPUs and their contexts.
#include <cstdio>
#include <utility>

#include "sanitize/driver/model/attributes.hpp"
#include "stand_in/state.hpp"

namespace stand_in::exported {

namespace cuda = warpsmith::cuda;

Result cuInit(unsigned /*flags*/) {
  return call([] { return success; });
}

Result cuDriverGetVersion(int* version) {
  return call([&] { return give(version, cuda_version()); });
}

Result cuGetErrorName(Result result, const char** name) {
  return give(name, model::find_error(result)->driver);
}

Result cuGetErrorString(Result /*result*/, const char** text) {
  return give(text, "stand-in");
}

Result cuDeviceGetCount(int* count) {
  return call([&] { return give(count, gpu_count); });
}

Result cuDeviceGet(int* device, int index) {
  return call([&] { return give(device, index); });
}

Result cuDeviceGetName(char* name, int size, int /*device*/) {
  return call([&] {
    std::snprintf(name, static_cast<std::size_t>(size), "Stand-in GPU");
    return success;
  });
}

Result cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  // A small cache keeps benchmarks short, and the GPU may be newer than any target.
  const std::map<int, int> own = {
      {cuda::device_l2_cache_size, 1 << 20},
      {cuda::device_compute_capability_major, compute_capability() / 10},
      {cuda::device_compute_capability_minor, compute_capability() % 10}};
  return call([&] {
    return give(value, own.contains(attribute)
                           ? own.at(attribute)
                           : model::device_attribute(attribute, posed_target(), 4));
  });
}

Result cuDevicePrimaryCtxRetain(void** context, int device) {
  return call([&] {
    ++state().primaries.at(device).holds;
    return give(context, &state().primaries.at(device));
  });
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
  return release([&] {
    FakeContext& primary = state().primaries.at(device);
    require(primary.holds > 0, "a context is released no more often than it is retained");
    if (--primary.holds == 0) {
      state().queue.finish_all(primary);
      require_no_objects_in(primary);
      primary.fault = success;
    }
  });
}

Result cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
  *flags = 0;
  return call([&] { return give(is_active, state().primaries.at(device).holds > 0); });
}

Result cuCtxGetCurrent(void** context) {
  const std::vector<FakeContext*>& stack = thread_state().contexts;
  return call([&] { return give(context, stack.empty() ? nullptr : stack.back()); });
}

Result cuCtxGetDevice(int* device) {
  return call([&] { return give(device, context().gpu); });
}

Result cuCtxPushCurrent_v2(void* context) {
  return call([&] {
    thread_state().contexts.push_back(static_cast<FakeContext*>(context));
    return success;
  });
}

Result cuCtxPopCurrent_v2(void** popped) {
  return release([&] {
    *popped = &context();
    thread_state().contexts.pop_back();
  });
}

Result cuThreadExchangeStreamCaptureMode(int* mode) {
  const auto exchange = [&] {
    std::swap(*mode, thread_state().capture_mode);
    return success;
  };
  return *mode == warpsmith::capture_relaxed ? call(exchange) : release(exchange);
}

}  // namespace stand_in::exported
