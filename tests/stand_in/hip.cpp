// The HIP runtime. hip:0 is a gfx942, and hip:1 a gfx90a. Memory, streams, graphs and events keep
// CUDA's rules, so those calls pass to the CUDA stand-in's.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/hip/hip_api.hpp"
#include "stand_in/code_object.hpp"
#include "stand_in/state.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;

constexpr Result no_binary_for_gpu = 209;
constexpr int lds_bytes = 64 * 1024;
constexpr std::array<std::string_view, gpu_count> targets = {"gfx942", "gfx90a"};

struct FakeFunction {
  void* module;
  std::string name;
  CodeObject::Kernel kernel;
};

struct FakeModule {
  const void* image;
  CodeObject code;
  std::map<std::string, std::string> variables = code.variables;
  std::map<std::string, FakeFunction> functions = {};
};

// Runs a body that has one `call` or `release`, on the thread's current GPU and in HIP's name.
// What frees an object gives its handle, because that works from any GPU.
template <class Body>
Result as_hip(const Body& body, void* freed = nullptr, const char* name = __builtin_FUNCTION()) {
  const std::scoped_lock lock(state().mutex);
  ThreadState& thread = thread_state();
  require(freed == nullptr || state().objects.contains(freed), "a handle is alive");
  thread.contexts.push_back(freed != nullptr ? state().objects[freed].context
                                             : &state().amd_gpus.at(thread.amd_gpu));
  thread.outer_function = name;
  const Result result = body();
  thread.outer_function = nullptr;
  thread.contexts.pop_back();
  if (result != success) {
    thread.last_error = result;
  }
  return result;
}

template <class Body>
Result hip_call(const Body& body, const char* name = __builtin_FUNCTION()) {
  return as_hip([&] { return call(body); }, nullptr, name);
}

template <class Body>
Result synchronous(const Body& body, const char* name = __builtin_FUNCTION()) {
  const std::scoped_lock lock(state().mutex);
  require(state().captures.empty(), "no synchronous copy or fill is made during any capture");
  return as_hip(body, nullptr, name);
}

Pointer address(const void* pointer) {
  return std::bit_cast<Pointer>(pointer);
}

Result give_properties(void* properties, int gpu, hip::PropertiesLayout layout) {
  std::memset(properties, 0, layout.size);
  const std::string name = std::string(targets.at(gpu)) + ":sramecc+:xnack-";
  std::ranges::copy(name, static_cast<char*>(properties) + layout.architecture);
  return success;
}

const FakeFunction& function_at(void* handle) {
  const auto& function = *static_cast<FakeFunction*>(handle);
  require_object(function.module);
  return function;
}

void require_valid(const LaunchConfig& config, const CodeObject::Kernel& kernel) {
  const Dim3 grid = config.grid;
  require(grid.volume() > 0 && config.block.volume() > 0, "no dimension is 0");
  require(config.block.volume() <= kernel.most_threads, "a block is within the kernel's bound");
  require(kernel.lds_bytes + config.shared_bytes <= lds_bytes, "the LDS suffices");
  require(grid.x <= 0x7FFFFFFF && grid.y <= 65536 && grid.z <= 65536, "a grid is within bounds");
  require(std::uint64_t{grid.x} * config.block.x <= 0xFFFFFFFF, "x has under 2^32 threads");
}

Function runnable(const FakeFunction& function) {
  static std::map<std::string, std::string> texts;
  const CodeObject& code = object<FakeModule>(function.module).code;
  if (!texts.contains(code.bytes)) {
    texts[code.bytes] = code.disassemble();
  }
  return state().device.load(texts[code.bytes], "<disassembly>").function(function.name);
}

void launch(const FakeFunction& function, const LaunchConfig& config, void* stream,
            void** arguments) {
  std::vector<std::string> copies;
  for (const std::size_t size : function.kernel.argument_sizes) {
    require(arguments != nullptr, "a kernel that has arguments is given them");
    copies.emplace_back(static_cast<const char*>(arguments[copies.size()]), size);
  }
  submit_launch(stream, runnable(function), config, std::move(copies));
}

}  // namespace

namespace exported {

WARPSMITH_HIP_FUNCTIONS(STAND_IN_DECLARE)

extern "C" const char* hipGetErrorName(Result result) {
  const std::map<Result, const char*> names = {{hip::error_out_of_memory, "hipErrorOutOfMemory"},
                                               {no_binary_for_gpu, "hipErrorNoBinaryForGpu"},
                                               {illegal_address, "hipErrorIllegalAddress"},
                                               {injected_failure, "hipErrorUnknown"}};
  return names.at(result);
}

extern "C" Result hipGetDeviceProperties(void* properties, int gpu) {
  return hip_call([&] { return give_properties(properties, gpu, hip::properties_of_rocm5); });
}

extern "C" Result hipGetDevicePropertiesR0600(void* properties, int gpu) {
  return hip_call([&] { return give_properties(properties, gpu, hip::properties_since_rocm6); });
}

Result hipGetLastError() {
  return std::exchange(thread_state().last_error, success);
}

Result hipRuntimeGetVersion(int* version) {
  return hip_call([&] { return give(version, 70'152'802); });
}

Result hipGetDeviceCount(int* count) {
  return hip_call([&] { return give(count, gpu_count); });
}

Result hipDeviceGetName(char* name, int size, int gpu) {
  return as_hip([&] { return cuDeviceGetName(name, size, gpu); });
}

Result hipDeviceGetAttribute(int* value, int attribute, int /*gpu*/) {
  const std::map<int, int> values = {{hip::device_multiprocessor_count, 4},
                                     {hip::device_l2_cache_size, 1 << 20},
                                     {hip::device_max_shared_memory, lds_bytes}};
  return hip_call([&] { return give(value, values.at(attribute)); });
}

Result hipGetDevice(int* gpu) {
  return hip_call([&] { return give(gpu, thread_state().amd_gpu); });
}

// The way back to hip:0 is a release: a caller could do nothing about its failure.
Result hipSetDevice(int gpu) {
  require(gpu >= 0 && gpu < gpu_count, "the GPU exists");
  const auto set = [&] {
    return give(&thread_state().amd_gpu, gpu);
  };
  return as_hip([&] { return gpu == 0 ? release(set) : call(set); });
}

Result hipModuleLoadData(void** module, const void* image) {
  return hip_call([&] {
    require_safe_from_capture();
    const CodeObject code(image);
    const bool fits = code.target == targets.at(context().gpu) && !code.needs_xnack;
    return fits ? create(module, FakeModule{image, code}) : no_binary_for_gpu;
  });
}

Result hipModuleUnload(void* handle) {
  const auto unload = [&] {
    const auto& module = object<FakeModule>(handle);
    require(CodeObject(module.image).bytes == module.code.bytes, "an image outlasts its module");
    return cuModuleUnload(handle);
  };
  return as_hip(unload, handle);
}

Result hipModuleGetFunction(void** function, void* handle, const char* name) {
  return hip_call([&] {
    auto& module = object<FakeModule>(handle);
    require(module.code.kernels.contains(name), "the metadata names the kernel");
    const FakeFunction found = {handle, name, module.code.kernels.at(name)};
    return give(function, &module.functions.emplace(name, found).first->second);
  });
}

// The host can use a variable, but no kernel can: see `CodeObject::disassemble`.
Result hipModuleGetGlobal(void** address, std::size_t* bytes, void* handle, const char* name) {
  return hip_call([&] {
    std::map<std::string, std::string>& variables = object<FakeModule>(handle).variables;
    require(variables.contains(name), "the code object exports the variable");
    *bytes = variables.at(name).size();
    return give(address, variables.at(name).data());
  });
}

Result hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void* function,
                                                          int /*threads*/, std::size_t shared) {
  return hip_call(
      [&] { return give(blocks, function_at(function).kernel.lds_bytes + shared <= lds_bytes); });
}

Result hipModuleLaunchKernel(void* handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                             void* stream, void** arguments, void** extra) {
  return hip_call([&] {
    require(extra == nullptr, "arguments are passed in one way only");
    require_stream(stream);
    const FakeFunction& function = function_at(handle);
    const warpsmith::LaunchConfig config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, {}, shared};
    require_valid(config, function.kernel);
    if (!submits_as_asked(stream, function.name)) {
      launch(function, config, stream, arguments);
    }
    return success;
  });
}

Result hipMalloc(void** memory, std::size_t bytes) {
  Pointer pointer = 0;
  const Result result = as_hip([&] { return cuMemAlloc_v2(&pointer, bytes); });
  *memory = std::bit_cast<void*>(pointer);
  return result;
}

Result hipFree(void* memory) {
  return as_hip([&] { return cuMemFree_v2(address(memory)); }, memory);
}

Result hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes, void* stream) {
  return as_hip([&] { return cuMemcpyHtoDAsync_v2(address(to), from, bytes, stream); });
}

Result hipMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes, void* stream) {
  return as_hip([&] { return cuMemcpyDtoHAsync_v2(to, address(from), bytes, stream); });
}

Result hipMemcpyDtoDAsync(void* to, const void* from, std::size_t bytes, void* stream) {
  return as_hip([&] { return cuMemcpyDtoDAsync_v2(address(to), address(from), bytes, stream); });
}

Result hipMemsetD8Async(void* to, unsigned char value, std::size_t bytes, void* stream) {
  return as_hip([&] { return cuMemsetD8Async(address(to), value, bytes, stream); });
}

extern "C" Result hipMemcpyHtoD(void* to, const void* from, std::size_t bytes) {
  return synchronous([&] { return cuMemcpyHtoD_v2(address(to), from, bytes); });
}

extern "C" Result hipMemcpyDtoH(void* to, const void* from, std::size_t bytes) {
  return synchronous([&] { return cuMemcpyDtoH_v2(to, address(from), bytes); });
}

extern "C" Result hipMemsetD8(void* to, unsigned char value, std::size_t bytes) {
  return synchronous([&] { return cuMemsetD8_v2(address(to), value, bytes); });
}

Result hipStreamCreateWithFlags(void** stream, unsigned flags) {
  return as_hip([&] { return cuStreamCreate(stream, flags); });
}

Result hipStreamDestroy(void* stream) {
  return as_hip([&] { return cuStreamDestroy_v2(stream); }, stream);
}

Result hipStreamSynchronize(void* stream) {
  return as_hip([&] { return cuStreamSynchronize(stream); });
}

Result hipStreamWaitEvent(void* stream, void* event, unsigned flags) {
  return as_hip([&] { return cuStreamWaitEvent(stream, event, flags); });
}

Result hipStreamBeginCapture(void* stream, int mode) {
  return as_hip([&] { return cuStreamBeginCapture_v2(stream, mode); });
}

Result hipStreamEndCapture(void* stream, void** graph) {
  return as_hip([&] { return cuStreamEndCapture(stream, graph); });
}

Result hipStreamIsCapturing(void* stream, int* status) {
  return as_hip([&] { return cuStreamIsCapturing(stream, status); });
}

Result hipThreadExchangeStreamCaptureMode(int* mode) {
  return as_hip([&] { return cuThreadExchangeStreamCaptureMode(mode); });
}

Result hipGraphInstantiateWithFlags(void** runnable, void* graph, unsigned long long flags) {
  return as_hip([&] { return cuGraphInstantiateWithFlags(runnable, graph, flags); });
}

Result hipGraphLaunch(void* runnable, void* stream) {
  return as_hip([&] { return cuGraphLaunch(runnable, stream); });
}

Result hipGraphDestroy(void* graph) {
  return as_hip([&] { return cuGraphDestroy(graph); }, graph);
}

Result hipGraphExecDestroy(void* runnable) {
  return as_hip([&] { return cuGraphExecDestroy(runnable); }, runnable);
}

Result hipEventCreateWithFlags(void** event, unsigned flags) {
  return as_hip([&] { return cuEventCreate(event, flags); });
}

Result hipEventDestroy(void* event) {
  return as_hip([&] { return cuEventDestroy_v2(event); }, event);
}

Result hipEventRecord(void* event, void* stream) {
  return as_hip([&] { return cuEventRecord(event, stream); });
}

Result hipEventQuery(void* event) {
  return as_hip([&] { return cuEventQuery(event); });
}

Result hipEventSynchronize(void* event) {
  return as_hip([&] { return cuEventSynchronize(event); });
}

Result hipEventElapsedTime(float* milliseconds, void* start, void* end) {
  return as_hip([&] { return cuEventElapsedTime(milliseconds, start, end); });
}

}  // namespace exported
}  // namespace stand_in
