#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "runtime/cuda_context.hpp"
#include "runtime/entry_point.hpp"
#include "stand_in/stand_in.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;
using cuda::Pointer;
using cuda::Result;
using cuda::success;

constexpr Result invalid_ptx = 218;

struct Work {
  double microseconds;
  std::function<void()> run;
};
using Recording = std::vector<Work>;

struct FakeFunction {
  Function function;
  EntryPoint entry;
  std::uint32_t dynamic_shared_limit = 48 * 1024;
};

struct FakeModule {
  LoadedModule module;
  ModuleContents contents;
  std::map<std::string, FakeFunction> functions = {};
};

struct Gpu {
  ~Gpu() { require(objects.empty() && holds == 0, "everything is freed before the process ends"); }

  Device device = Device::cpu();
  std::map<void*, std::shared_ptr<void>> objects;
  std::map<void*, Recording> captures;
  int holds = 0;
  int context_depth = 0;
  double clock = 0;
};

Gpu& state() {
  static Gpu instance;
  return instance;
}

Gpu& gpu() {
  require(state().holds > 0 && state().context_depth > 0, "a retained context is current");
  return state();
}

template <class T>
Result create(void** handle, T object) {
  const auto owner = std::make_shared<T>(std::move(object));
  *handle = owner.get();
  gpu().objects[*handle] = owner;
  return success;
}

template <class T>
T& object(void* handle) {
  require(gpu().objects.contains(handle), "a handle is alive");
  return *static_cast<T*>(handle);
}

Result destroy(void* handle) {
  require(gpu().objects.erase(handle) == 1, "a handle is destroyed once");
  return success;
}

template <class T, class V>
Result give(T* result, const V& value) {
  *result = static_cast<T>(value);
  return success;
}

void* host(Pointer pointer) {
  require(gpu().captures.empty(), "the default stream is not used during a capture");
  return std::bit_cast<void*>(pointer);
}

LaunchConfig read_config(const cuda::LaunchConfig& native, const FakeFunction& function) {
  require(native.shared_bytes <= function.dynamic_shared_limit, "shared memory is reserved first");
  LaunchConfig config = {
      std::bit_cast<Dim3>(native.grid), std::bit_cast<Dim3>(native.block), {}, native.shared_bytes};
  for (const cuda::LaunchAttribute& attribute :
       std::span(native.attributes, native.attribute_count)) {
    if (attribute.id == cuda::launch_cluster_dimension) {
      config.cluster = {attribute.value[0], attribute.value[1], attribute.value[2]};
    }
  }
  return config;
}

}  // namespace

void require(bool holds, const char* rule) {
  if (!holds) {
    std::fprintf(stderr, "stand-in driver: broken rule: %s\n", rule);
    std::abort();
  }
}

void submit(void* stream, double microseconds, std::function<void()> work) {
  if (state().captures.contains(stream)) {
    state().captures[stream].push_back({microseconds, std::move(work)});
  } else {
    state().clock += microseconds;
    work();
  }
}

// These prototypes make the compiler hold each definition below to the product's declaration.
#define DECLARE(name, ...) extern "C" Result name(__VA_ARGS__);
namespace exported {
using LaunchConfig = cuda::LaunchConfig;
WARPSMITH_CUDA_FUNCTIONS(DECLARE)

Result cuInit(unsigned /*flags*/) {
  return success;
}

Result cuDriverGetVersion(int* version) {
  return give(version, 13000);
}

Result cuGetErrorName(Result result, const char** name) {
  return give(name, result == invalid_ptx ? "CUDA_ERROR_INVALID_PTX" : "CUDA_ERROR_OUT_OF_MEMORY");
}

Result cuGetErrorString(Result /*result*/, const char** text) {
  return give(text, "stand-in");
}

Result cuDeviceGetCount(int* count) {
  return give(count, 1);
}

Result cuDeviceGet(int* device, int index) {
  return give(device, index);
}

Result cuDeviceGetName(char* name, int size, int /*device*/) {
  std::snprintf(name, static_cast<std::size_t>(size), "Stand-in GPU");
  return success;
}

Result cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> values = {{cuda::device_multiprocessor_count, 4},
                                     {cuda::device_compute_capability_major, 9},
                                     {cuda::device_compute_capability_minor, 0},
                                     {cuda::device_max_shared_memory_optin, 227 * 1024}};
  return give(value, values.at(attribute));
}

Result cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  ++state().holds;
  return give(context, &state());
}

Result cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  require(--state().holds > 0 || state().objects.empty(), "nothing outlives its context");
  return success;
}

Result cuCtxGetCurrent(void** context) {
  return give(context, state().context_depth > 0 ? &state() : nullptr);
}

Result cuCtxPushCurrent_v2(void* /*context*/) {
  ++state().context_depth;
  return success;
}

Result cuCtxPopCurrent_v2(void** context) {
  --gpu().context_depth;
  return give(context, &state());
}

Result cuMemAlloc_v2(Pointer* pointer, std::size_t bytes) {
  require(bytes > 0 && gpu().captures.empty(), "an allocation has a size, and is not captured");
  try {
    const auto buffer = std::make_shared<Buffer>(gpu().device.allocate(bytes));
    gpu().objects[buffer->data()] = buffer;
    return give(pointer, reinterpret_cast<std::uintptr_t>(buffer->data()));
  } catch (const Unavailable&) {
    return cuda::error_out_of_memory;
  }
}

Result cuMemFree_v2(Pointer pointer) {
  return destroy(host(pointer));
}

Result cuMemcpyHtoD_v2(Pointer to, const void* from, std::size_t bytes) {
  std::memcpy(host(to), from, bytes);
  return success;
}

Result cuMemcpyDtoH_v2(void* to, Pointer from, std::size_t bytes) {
  std::memcpy(to, host(from), bytes);
  return success;
}

Result cuMemsetD8_v2(Pointer to, unsigned char value, std::size_t bytes) {
  std::memset(host(to), value, bytes);
  return success;
}

Result cuMemcpyDtoDAsync_v2(Pointer to, Pointer from, std::size_t bytes, void* stream) {
  submit(stream, 50, [=] { std::memcpy(host(to), host(from), bytes); });
  return success;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is the driver's.
Result cuModuleLoadDataEx(void** module, const void* image, unsigned count, int* options,
                          void** values) {
  require(count == 2 && options[0] == cuda::jit_error_log, "a load asks for the log");
  const std::string text = static_cast<const char*>(image);
  try {
    return create(module, FakeModule{gpu().device.load(text), read_contents(text, "")});
  } catch (const Error& error) {
    std::snprintf(static_cast<char*>(values[0]), std::bit_cast<std::size_t>(values[1]), "%s",
                  error.what());
    return invalid_ptx;
  }
}

Result cuModuleUnload(void* module) {
  return destroy(module);
}

Result cuModuleGetFunction(void** function, void* handle, const char* name) {
  auto& module = object<FakeModule>(handle);
  const EntryPoint& entry =
      *std::ranges::find(module.contents.entry_points, name, &EntryPoint::name);
  return give(function,
              &module.functions.emplace(name, FakeFunction{module.module.function(name), entry})
                   .first->second);
}

Result cuFuncGetAttribute(int* value, int /*attribute*/, void* /*function*/) {
  return give(value, 0);
}

Result cuFuncSetAttribute(void* function, int attribute, int value) {
  require(attribute == cuda::function_max_dynamic_shared_bytes, "the attribute is known");
  return give(&static_cast<FakeFunction*>(function)->dynamic_shared_limit, value);
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void* /*function*/, int /*threads*/,
                                                   std::size_t /*shared*/) {
  return give(blocks, 1);
}

Result cuOccupancyMaxActiveClusters(int* clusters, void* handle, const LaunchConfig* config) {
  const auto& function = *static_cast<FakeFunction*>(handle);
  return give(clusters, function.function.resident_clusters(read_config(*config, function)));
}

Result cuLaunchKernelEx(const LaunchConfig* native, void* handle, void** arguments,
                        void** /*extra*/) {
  const auto& function = *static_cast<FakeFunction*>(handle);
  std::vector<std::string> copies;
  copies.reserve(function.entry.parameters.size());
  for (std::size_t i = 0; i < function.entry.parameters.size(); ++i) {
    copies.emplace_back(static_cast<const char*>(arguments[i]), function.entry.parameters[i].size);
  }
  submit(native->stream, 100, [&function, copies, config = read_config(*native, function)] {
    std::vector<ParameterBytes> parameters(copies.size());
    std::ranges::transform(copies, parameters.begin(), [](const std::string& bytes) {
      return ParameterBytes(bytes.data(), bytes.size());
    });
    if (std::getenv("STAND_IN_DROPS_LAUNCHES") == nullptr) {
      gpu().device.borrow_stream(nullptr).launch(function.function, config, parameters);
    }
  });
  return success;
}

Result cuStreamCreate(void** stream, unsigned /*flags*/) {
  return create(stream, 0);
}

Result cuStreamDestroy_v2(void* stream) {
  return destroy(stream);
}

Result cuStreamSynchronize(void* stream) {
  require(!gpu().captures.contains(stream), "a stream is not waited for during its capture");
  return success;
}

Result cuStreamBeginCapture_v2(void* stream, int /*mode*/) {
  require(gpu().captures.try_emplace(stream).second, "a stream is captured once at a time");
  return success;
}

Result cuStreamEndCapture(void* stream, void** graph) {
  return create(graph, std::move(gpu().captures.extract(stream).mapped()));
}

Result cuGraphInstantiateWithFlags(void** runnable, void* graph, unsigned long long /*flags*/) {
  return create(runnable, object<Recording>(graph));
}

Result cuGraphDestroy(void* graph) {
  return destroy(graph);
}

Result cuGraphExecDestroy(void* runnable) {
  return destroy(runnable);
}

// A benchmark's graphs are far too long for the CPU device, so they only take their time.
Result cuGraphLaunch(void* runnable, void* stream) {
  const auto& recording = object<Recording>(runnable);
  for (const Work& work : recording) {
    submit(stream, work.microseconds, recording.size() < 4 ? work.run : [] {});
  }
  return success;
}

Result cuEventCreate(void** event, unsigned /*flags*/) {
  return create(event, 0.0);
}

Result cuEventDestroy_v2(void* event) {
  return destroy(event);
}

Result cuEventRecord(void* event, void* /*stream*/) {
  return give(&object<double>(event), gpu().clock);
}

Result cuEventSynchronize(void* /*event*/) {
  return success;
}

Result cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  return give(milliseconds, (object<double>(end) - object<double>(start)) / 1000);
}

Result cuTensorMapEncodeTiled(void* map, int type, std::uint32_t rank, void* base,
                              const std::uint64_t* dims, const std::uint64_t* strides,
                              const std::uint32_t* box, const std::uint32_t* element_strides,
                              int /*interleave*/, int swizzle, int /*promotion*/, int fill) {
  require(reinterpret_cast<std::uintptr_t>(map) % 64 == 0, "a tensor map is aligned");
  require(rank >= 1 && rank <= 5 && element_strides[0] == 1,
          "the rank is 1 to 5, and no element is skipped");
  TensorMapSpec spec = {base, std::array{u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16}.at(type),
                        static_cast<int>(rank)};
  for (std::size_t i = 0; i < rank; ++i) {
    spec.dims.at(i) = dims[i];
    spec.box.at(i) = box[i];
    if (i > 0) {
      spec.strides.at(i - 1) = strides[i - 1];
    }
  }
  spec.swizzle =
      std::array{Swizzle::none, Swizzle::bytes32, Swizzle::bytes64, Swizzle::bytes128}.at(swizzle);
  spec.fill = static_cast<OutOfBoundsFill>(fill);
  return give(static_cast<TensorMap*>(map), gpu().device.encode(spec));
}

}  // namespace exported
}  // namespace stand_in
