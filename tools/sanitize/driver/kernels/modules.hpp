// Modules and libraries, which are the same here, and the device code that nvcc registers.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "sanitize/driver/model/function.hpp"

namespace warpsmith::sanitize {

/// Takes a CUfunction, a CUkernel, or the address of a registered kernel's host function.
std::shared_ptr<CudaFunction> function_at(const void* handle);
/// The device's copy of a registered `__device__`, `__constant__` or `__managed__` variable.
std::span<std::byte> variable_at(const void* symbol);

// The bodies of calls.
void load_module(void** module, const void* image);
void load_module_with_options(void** module, const void* image, unsigned count, const int* options,
                              void** values);
void load_module_file(void** module, const char* path);
void load_library(void** library, const void* image, const int* options, void** values,
                  unsigned count, const int* library_options, void** library_values,
                  unsigned library_count);
void load_library_file(void** library, const char* path, const int* options, void** values,
                       unsigned count, const int* library_options, void** library_values,
                       unsigned library_count);
void unload_module(void* module);
void get_library_module(void** module, void* library);
void get_module_function(void** function, void* module, const char* name);
void get_module_variable(void** address, std::size_t* bytes, void* module, const char* name);
/// One handle serves as a CUfunction, a CUkernel and a host function.
void get_same_function(const void** function, const void* handle);
void get_loaded_function(const void** function, const void* handle);

/// Registered code is loaded when it is first used, and again after its context has ended.
void* register_binary(const void* image);
void register_function(void* binary, const void* host_function, const char* name);
void register_variable(void* binary, const void* host_variable, const char* name);
/// The host reaches a managed variable through `pointer`, which each load sets.
void register_managed_variable(void* binary, void** pointer, const char* name);
void load_binary(void* binary);
void unregister_binary(void* binary);

}  // namespace warpsmith::sanitize
