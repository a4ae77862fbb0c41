#include "runtime/hip/hip_context.hpp"

#include <array>
#include <vector>

#include <fmt/core.h>

#include "runtime/hip/rocm_folder.hpp"
#include "warpsmith/runtime/shared_library.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::hip {
namespace {

Runtime open_runtime() {
  const SharedLibrary library("the HIP runtime (ROCm 5, 6 or 7)",
                              {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                               "libamdhip64.so", rocm_folder() + "/lib/libamdhip64.so"});
  Runtime api;
#define WARPSMITH_BIND(name, ...) library.bind(api.name, #name);
  WARPSMITH_HIP_FUNCTIONS(WARPSMITH_BIND)
#undef WARPSMITH_BIND
  library.bind(api.error_name, "hipGetErrorName");
  const char* since_rocm6 = "hipGetDevicePropertiesR0600";
  const bool is_rocm5 = !library.has(since_rocm6);
  library.bind(api.get_properties, is_rocm5 ? "hipGetDeviceProperties" : since_rocm6);
  api.properties = is_rocm5 ? properties_of_rocm5 : properties_since_rocm6;
  return api;
}

}  // namespace

const Runtime& runtime() {
  static const Runtime api = open_runtime();
  return api;
}

std::string take_error(Result result) {
  runtime().hipGetLastError();
  const char* name = runtime().error_name(result);
  return name != nullptr ? name : fmt::format("HIP error {}", result);
}

std::string release_name() {
  int version = 0;
  Context::check(runtime().hipRuntimeGetVersion(&version), "query the runtime's version");
  return fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100);
}

std::string architecture_of(const Runtime& api, int index) {
  // Releases of ROCm 5 differ in the struct's last fields, so the buffer is oversized.
  std::vector<char> properties(2 * api.properties.size);
  Context::check(api.get_properties(properties.data(), index), "query the GPU's target");
  return &properties.at(api.properties.architecture);
}

Context::Context(int index) : index_(index) {
  int count = 0;
  const Result result = api_->hipGetDeviceCount(&count);
  if (result == error_no_device) {
    throw Unavailable(
        fmt::format("the HIP runtime finds no AMD GPU ({}); it needs the amdgpu driver, and access "
                    "to /dev/kfd",
                    take_error(result)));
  }
  if (result != success) {
    throw Unavailable("the HIP runtime did not start: " + take_error(result));
  }
  if (index < 0 || index >= count) {
    throw Unavailable(
        fmt::format("there is no hip:{}; this machine has {}", index, count_of(count, "AMD GPU")));
  }
}

void Context::check(Result result, std::string_view action) {
  if (result == success) {
    return;
  }
  const std::string message = fmt::format("cannot {}: {}", action, take_error(result));
  if (result == error_out_of_memory) {
    throw Unavailable(message);
  }
  throw Error(FindingKind::hip, message);
}

bool Context::answers(Result result, Result answer, std::string_view action) {
  if (result == answer) {
    runtime().hipGetLastError();  // Clears the error, or the host's next check would see it.
    return true;
  }
  check(result, action);
  return false;
}

int Context::attribute(int which) const {
  int value = 0;
  check(api_->hipDeviceGetAttribute(&value, which, index_), "query the GPU");
  return value;
}

std::string Context::name() const {
  std::array<char, 256> text = {};
  check(api_->hipDeviceGetName(text.data(), text.size() - 1, index_), "query the GPU's name");
  return text.data();
}

Context::Current::Current(const Context& context) : Current(context, std::nothrow) {
  check(result_, "make the GPU current");
}

Context::Current::Current(const Context& context, std::nothrow_t) noexcept : api_(context.api_) {
  result_ = api_->hipGetDevice(&before_);
  if (result_ == success && before_ != context.index_) {
    result_ = api_->hipSetDevice(context.index_);
    is_switched_ = result_ == success;
  }
}

Context::Current::~Current() {
  if (is_switched_) {
    api_->hipSetDevice(before_);
  }
}

}  // namespace warpsmith::hip
