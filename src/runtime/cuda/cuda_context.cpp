#include "runtime/cuda/cuda_context.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "runtime/cuda/wait_reports.hpp"
#include "warpsmith/runtime/shared_library.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cuda {
namespace {

std::string describe_with(const Driver& api, Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (api.cuGetErrorName(result, &name) != success ||
      api.cuGetErrorString(result, &text) != success) {
    return fmt::format("CUDA error {}", result);
  }
  return fmt::format("{} ({})", name, text);
}

Driver open_driver() {
  const SharedLibrary library("the CUDA driver (12.0 or later)", {"libcuda.so.1"});
  Driver api;
#define WARPSMITH_BIND(name, ...) library.bind(api.name, #name);
  WARPSMITH_CUDA_FUNCTIONS(WARPSMITH_BIND)
#undef WARPSMITH_BIND
  if (const Result result = api.cuInit(0); result != success) {
    throw Unavailable("the CUDA driver did not start: " + describe_with(api, result));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = open_driver();
  return api;
}

int driver_version() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "query the driver's version");
  return version;
}

std::string release_name(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::string describe(Result result) {
  return describe_with(driver(), result);
}

void check(Result result, std::string_view action) {
  if (result == success) {
    return;
  }
  WaitReports::throw_if_any();
  const std::string message = fmt::format("cannot {}: {}", action, describe(result));
  if (result == error_out_of_memory) {
    throw Unavailable(message);
  }
  throw Error(FindingKind::cuda, message);
}

int tensor_map_type(const TensorMapSpec& spec) {
  if (spec.sub_byte != SubByte::none) {
    return tensor_map_b4x16 + static_cast<int>(spec.sub_byte) - static_cast<int>(SubByte::b4x16);
  }
  constexpr std::array types = {u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16};
  return spec.is_tf32 ? tensor_map_tf32
                      : static_cast<int>(std::ranges::find(types, spec.dtype) - types.begin());
}

int tensor_map_swizzle(const TensorMapSpec& spec) {
  if (spec.atom != SwizzleAtom::bytes16) {
    return spec.atom == SwizzleAtom::bytes32 ? tensor_map_atom_32 : tensor_map_atom_64;
  }
  return static_cast<int>(std::bit_width(static_cast<unsigned>(spec.swizzle) / 32));
}

Context::Context(int index) : driver_(&driver()) {
  int count = 0;
  check(driver_->cuDeviceGetCount(&count), "count the GPUs");
  if (index < 0 || index >= count) {
    throw Unavailable(
        fmt::format("there is no cuda:{}; this machine has {}", index, count_of(count, "GPU")));
  }
  check(driver_->cuDeviceGet(&device_, index), "find the GPU");
  void* current = current_of_device();
  // Retaining a primary context that nobody uses would create it, at a cost of memory.
  if (current == nullptr || is_primary_active()) {
    check(driver_->cuDevicePrimaryCtxRetain(&handle_, device_), "open the GPU's primary context");
    is_held_ = current == nullptr || current == handle_;
    if (!is_held_) {
      driver_->cuDevicePrimaryCtxRelease_v2(device_);
    }
  }
  if (!is_held_) {
    handle_ = current;
  }
}

Context::~Context() {
  if (is_held_) {
    driver_->cuDevicePrimaryCtxRelease_v2(device_);
  }
}

bool Context::answers(Result result, Result answer, std::string_view action) {
  check(result == answer ? success : result, action);
  return result == answer;
}

void* Context::current_of_device() const {
  void* current = nullptr;
  check(driver_->cuCtxGetCurrent(&current), "find the thread's context");
  int device = 0;
  if (current != nullptr) {
    check(driver_->cuCtxGetDevice(&device), "find the GPU of the thread's context");
  }
  return device == device_ ? current : nullptr;
}

bool Context::is_primary_active() const {
  unsigned flags = 0;
  int is_active = 0;
  check(driver_->cuDevicePrimaryCtxGetState(device_, &flags, &is_active), "query the GPU");
  return is_active != 0;
}

int Context::attribute(int which) const {
  int value = 0;
  check(driver_->cuDeviceGetAttribute(&value, which, device_), "query the GPU");
  return value;
}

std::string Context::name() const {
  std::array<char, 256> text = {};
  check(driver_->cuDeviceGetName(text.data(), text.size() - 1, device_), "query the GPU's name");
  return text.data();
}

Context::Current::Current(const Context& context) : Current(context, std::nothrow) {
  check(result_, "make the GPU's context current");
}

Context::Current::Current(const Context& context, std::nothrow_t) noexcept
    : driver_(context.driver_) {
  void* current = nullptr;
  if (driver_->cuCtxGetCurrent(&current) != success || current != context.handle_) {
    result_ = driver_->cuCtxPushCurrent_v2(context.handle_);
    is_pushed_ = result_ == success;
  }
}

Context::Current::~Current() {
  if (is_pushed_) {
    void* popped = nullptr;
    driver_->cuCtxPopCurrent_v2(&popped);
  }
}

}  // namespace warpsmith::cuda
