#include "sanitize/driver/kernels/modules.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "sanitize/binary/architecture.hpp"
#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/kernels/images.hpp"
#include "sanitize/driver/session.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

struct CudaModule {
  static constexpr const char* noun = "module";

  LoadedModule loaded;
  int ptx_sm;  ///< CUB chooses its tuning by this.
  void* context;
  std::map<std::string, void*> functions = {};  ///< The handle of each that was asked for.
};

struct Binary {
  static constexpr const char* noun = "fat binary";

  const void* image;
  std::map<void**, std::string> managed_variables = {};
  std::vector<const void*> symbols = {};
  void* module = nullptr;
  Result failure = error::none;  ///< Of its load, which is tried and reported only once.
};

struct RegisteredSymbol {
  void* binary;
  std::string name;
  bool is_function;
};

// Several files can register one host function, if it is inline or comes from a template.
using Registry = std::multimap<const void*, RegisteredSymbol>;

void* load_ptx(const std::string& text, void* context) {
  CudaModule module = {
      with_code(error::invalid_ptx, [&] { return session().cpu.device().load(text); }),
      static_cast<int>(Architecture::of_ptx(text).value().sm), context};
  return add_object(std::make_shared<CudaModule>(std::move(module)), context);
}

void check_library_options(unsigned count, const int* options) {
  constexpr int binary_is_preserved = 1;
  refuse_unless(count == 0 || options != nullptr);
  for (const int option : std::span(options, count)) {
    if (option != binary_is_preserved) {
      fail_unsupported(fmt::format("library option {}", option));
    }
  }
}

void* function_in(CudaModule& module, const std::string& name) {
  if (!module.functions.contains(name)) {
    refuse_unless(contains(module.loaded.kernels(), name), error::not_found);
    const Function function = module.loaded.function(name);
    module.functions[name] =
        add_object(std::make_shared<CudaFunction>(function, session().target,
                                                  session().cpu.resources(function), module.ptx_sm),
                   module.context);
  }
  return module.functions[name];
}

std::span<std::byte> variable_in(const CudaModule& module, const std::string& name) {
  refuse_unless(contains(module.loaded.variables(), name), error::not_found);
  const Buffer variable = module.loaded.variable(name);
  return {static_cast<std::byte*>(variable.data()), variable.size()};
}

std::shared_ptr<CudaModule> module_of(void* handle) {
  void* context = use_context();
  Binary& binary = *object<Binary>(handle);
  refuse_unless(binary.failure == error::none, binary.failure);
  if (find<CudaModule>(binary.module) == nullptr) {
    try {
      binary.module = load_ptx(ptx_of_image(binary.image), context);
    } catch (const Refusal& refusal) {
      binary.failure = refusal.code;
      throw;
    }
    for (const auto& [pointer, name] : binary.managed_variables) {
      *pointer = variable_in(*object<CudaModule>(binary.module), name).data();
    }
  }
  return object<CudaModule>(binary.module);
}

void add_symbol(const void* address, const RegisteredSymbol& symbol) {
  object<Binary>(symbol.binary)->symbols.push_back(address);
  immortal<Registry>().emplace(address, symbol);
}

const RegisteredSymbol* find_symbol(const void* address, bool is_function) {
  const auto [first, end] = immortal<Registry>().equal_range(address);
  return first != end && first->second.is_function == is_function ? &first->second : nullptr;
}

}  // namespace

std::shared_ptr<CudaFunction> function_at(const void* handle) {
  use_device();
  if (const RegisteredSymbol* symbol = find_symbol(handle, true)) {
    handle = function_in(*module_of(symbol->binary), symbol->name);
  }
  std::shared_ptr<CudaFunction> function = find<CudaFunction>(handle);
  if (function == nullptr) {
    fail_misuse(error::invalid_function, "this is not a kernel, or its module has been unloaded");
  }
  return function;
}

std::span<std::byte> variable_at(const void* symbol) {
  use_context();
  if (const RegisteredSymbol* registered = find_symbol(symbol, false)) {
    return variable_in(*module_of(registered->binary), registered->name);
  }
  // The name of a managed variable stands for the device's own copy.
  const std::optional<MemoryRange> range = session().cpu.memory_at(symbol);
  if (!range || range->start != symbol || range->kind != MemoryKind::managed) {
    fail_misuse(error::invalid_symbol,
                "the symbol is not a __device__, __constant__ or __managed__ variable");
  }
  return {static_cast<std::byte*>(range->start), range->size};
}

void load_module(void** module, const void* image) {
  store(module, load_ptx(ptx_of_image(image), use_context()));
}

void load_module_with_options(void** module, const void* image, unsigned count, const int* options,
                              void** values) {
  apply_jit_options(count, options, values);
  load_module(module, image);
}

void load_module_file(void** module, const char* path) {
  store(module, load_ptx(ptx_of_file(path), use_context()));
}

// A library belongs to no context.
void load_library(void** library, const void* image, const int* options, void** values,
                  unsigned count, const int* library_options, void** /*library_values*/,
                  unsigned library_count) {
  apply_jit_options(count, options, values);
  check_library_options(library_count, library_options);
  store(library, load_ptx(ptx_of_image(image), nullptr));
}

void load_library_file(void** library, const char* path, const int* options, void** values,
                       unsigned count, const int* library_options, void** /*library_values*/,
                       unsigned library_count) {
  apply_jit_options(count, options, values);
  check_library_options(library_count, library_options);
  store(library, load_ptx(ptx_of_file(path), nullptr));
}

void unload_module(void* module) {
  for (const auto& [name, function] : object<CudaModule>(module)->functions) {
    remove_object(function);
  }
  remove_object(module);
}

void get_library_module(void** module, void* library) {
  object<CudaModule>(library);
  store(module, library);
}

void get_module_function(void** function, void* module, const char* name) {
  refuse_unless(name != nullptr);
  store(function, function_in(*object<CudaModule>(module), name));
}

void get_module_variable(void** address, std::size_t* bytes, void* module, const char* name) {
  refuse_unless(name != nullptr);
  const std::span<std::byte> variable = variable_in(*object<CudaModule>(module), name);
  store_if_wanted(address, variable.data());
  store_if_wanted(bytes, variable.size());
}

void get_same_function(const void** function, const void* handle) {
  refuse_unless(find_symbol(handle, true) != nullptr || find<CudaFunction>(handle) != nullptr,
                error::invalid_function);
  store(function, handle);
}

void get_loaded_function(const void** function, const void* handle) {
  function_at(handle);
  store(function, handle);
}

void* register_binary(const void* image) {
  return add_object(std::make_shared<Binary>(Binary{image}), nullptr);
}

void register_function(void* binary, const void* host_function, const char* name) {
  add_symbol(host_function, {binary, name, true});
}

void register_variable(void* binary, const void* host_variable, const char* name) {
  add_symbol(host_variable, {binary, name, false});
}

void register_managed_variable(void* binary, void** pointer, const char* name) {
  object<Binary>(binary)->managed_variables[pointer] = name;
}

void load_binary(void* binary) {
  module_of(binary);
}

void unregister_binary(void* binary) {
  const std::shared_ptr<Binary> found = object<Binary>(binary);
  auto& registry = immortal<Registry>();
  for (const void* address : found->symbols) {
    const auto [first, end] = registry.equal_range(address);
    registry.erase(
        std::find_if(first, end, [&](const auto& entry) { return entry.second.binary == binary; }));
  }
  if (find<CudaModule>(found->module) != nullptr) {
    unload_module(found->module);
  }
  remove_object(binary);
}

}  // namespace warpsmith::sanitize
