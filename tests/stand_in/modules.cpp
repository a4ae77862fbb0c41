// Modules, their kernels, and launches.
#include <algorithm>
#include <bit>
#include <cstdio>

#include "runtime/modules/entry_point.hpp"
#include "stand_in/jit.hpp"
#include "stand_in/state.hpp"
#include "stand_in/tensor_maps.hpp"
#include "support/affixes.hpp"
#include "support/debug_variables.hpp"
#include "warpsmith/support/text.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;

// A module gives the same one to everyone who asks, so they share its attributes.
struct FakeFunction : model::CudaFunction {
  void* module;
};

struct FakeModule {
  LoadedModule module;
  std::uint32_t local_bytes;
  std::map<std::string, FakeFunction> functions = {};
};

FakeFunction& function_at(void* handle) {
  auto& function = *static_cast<FakeFunction*>(handle);
  require_object(function.module);
  return function;
}

using JitOptions = std::map<int, void*>;

void write_log(JitOptions& options, int buffer, int size, const std::string& text) {
  std::snprintf(static_cast<char*>(options[buffer]), std::bit_cast<std::size_t>(options[size]),
                "%s", text.c_str());
}

// The CPU device lifts the limit of bounded waits, which a GPU keeps.
FakeModule module_for(const std::string& text, int local_bytes) {
  FakeModule loaded = {state().device.load(text), static_cast<std::uint32_t>(local_bytes)};
  const std::vector<BoundedWait> waits = read_contents(text, "").bounded_waits;
  if (!waits.empty()) {
    const std::int64_t limit = waits[0].limit.count();
    loaded.module.variable(debug::wait_limit_variable).upload(std::vector{limit});
  }
  return loaded;
}

Result load(void** module, std::string_view image, JitOptions options) {
  const bool is_machine_code = remove_prefix(image, machine_code_mark);
  ++state().calls[is_machine_code ? "loads of machine code" : "loads of text"];
  Compilation compiled;
  try {
    const std::string text(image);
    compiled = is_machine_code ? Compilation() : compile(text);
    if (compiled.result == success) {
      create(module, module_for(text, compiled.local_bytes));
    }
  } catch (const Error& error) {
    compiled = {invalid_ptx, error.what()};
  }
  write_log(options, cuda::jit_error_log, cuda::jit_error_log_size, compiled.errors);
  if (options[cuda::jit_verbose] != nullptr) {
    write_log(options, cuda::jit_info_log, cuda::jit_info_log_size, compiled.log);
  }
  return compiled.result;
}

void launch(const model::DriverLaunch& native, const FakeFunction& function,
            model::LaunchArguments copies) {
  if (std::ranges::any_of(copies, is_faulty_tensor_map)) {
    submit_fault(native.stream);
    return;
  }
  submit_launch(native.stream, function.function(), function.read_config(native),
                std::move(copies));
}

}  // namespace

namespace exported {

// NOLINTNEXTLINE(readability-non-const-parameter): the type is the driver's.
Result cuModuleLoadDataEx(void** module, const void* image, unsigned count, int* options,
                          void** values) {
  return call_unless_faulted([&] {
    JitOptions given;
    for (unsigned i = 0; i < count; ++i) {
      given[options[i]] = values[i];
    }
    require(given.contains(cuda::jit_error_log), "a load asks for the log");
    require_safe_from_capture();
    if (cuda_version() < 12030 && has_capture()) {
      return error_capture_unsupported;
    }
    return load(module, static_cast<const char*>(image), given);
  });
}

Result cuModuleUnload(void* module) {
  return release([&] {
    require_safe_from_capture();
    require(!has_capture(), "no module is unloaded during a capture, in any mode");
    state().queue.finish_all(context());
    destroy(module);
  });
}

Result cuModuleGetFunction(void** function, void* handle, const char* name) {
  return call([&] {
    auto& module = object<FakeModule>(handle);
    const FakeFunction found = {{module.module.function(name),
                                 posed_target(),
                                 {0, module.local_bytes, 0},
                                 compute_capability()},
                                handle};
    return give(function, &module.functions.emplace(name, found).first->second);
  });
}

Result cuModuleGetGlobal_v2(Pointer* address, std::size_t* bytes, void* handle, const char* name) {
  return call_unless_faulted([&] {
    const LoadedModule& module = object<FakeModule>(handle).module;
    require(contains(module.variables(), name), "the module defines the variable");
    const Buffer variable = module.variable(name);
    *bytes = variable.size();
    return give(address, reinterpret_cast<std::uintptr_t>(variable.data()));
  });
}

Result cuFuncGetAttribute(int* value, int attribute, void* function) {
  return call([&] { return give(value, function_at(function).attribute(attribute)); });
}

Result cuFuncSetAttribute(void* function, int attribute, int value) {
  return call([&] {
    function_at(function).set_attribute(attribute, value);
    return success;
  });
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void* function, int /*threads*/,
                                                   std::size_t shared) {
  return call([&] { return give(blocks, function_at(function).allows_shared_bytes(shared)); });
}

Result cuOccupancyMaxActiveClusters(int* clusters, void* handle, const LaunchConfig* config) {
  return call([&] {
    const FakeFunction& function = function_at(handle);
    return give(clusters, function.function().resident_clusters(function.read_config(*config)));
  });
}

Result cuLaunchKernelEx(const LaunchConfig* native, void* handle, void** arguments, void** extra) {
  return call_unless_faulted([&] {
    require_stream(native->stream);
    state().launch_context = &context();
    const FakeFunction& function = function_at(handle);
    if (!submits_as_asked(native->stream, function.entry().name)) {
      launch(*native, function, function.read_arguments(arguments, extra));
    }
    return success;
  });
}

}  // namespace exported
}  // namespace stand_in
