// What the stand-in driver knows, and the rules that all its calls share.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/cuda/cuda_context.hpp"
#include "runtime/gpu/gpu_calls.hpp"
#include "sanitize/driver/model/errors.hpp"
#include "sanitize/driver/model/function.hpp"
#include "stand_in/queue.hpp"
#include "stand_in/settings.hpp"
#include "stand_in/stand_in.hpp"
#include "warpsmith/runtime/device.hpp"

namespace stand_in {

namespace model = warpsmith::sanitize;

using model::Result;
using model::error::illegal_address;
using model::error::invalid_ptx;
using warpsmith::cuda::Pointer;
using warpsmith::cuda::success;

inline constexpr Result injected_failure = model::error::unknown;
inline constexpr int gpu_count = 2;

struct Work {
  double microseconds;
  std::function<void()> run;
};
using Recording = std::vector<Work>;

struct FakeContext {
  int gpu = 0;
  int holds = 0;
  Result fault = success;  ///< Of a kernel. It lasts as long as the context.
};

struct Object {
  std::shared_ptr<void> value;
  FakeContext* context;
};

struct ThreadState {
  std::vector<FakeContext*> contexts;
  int capture_mode = 0;
  int amd_gpu = 0;
  Result last_error = success;           ///< Of a HIP call.
  const char* outer_function = nullptr;  ///< The HIP call under way, whose name is the one counted.
};

struct State {
  ~State();

  std::recursive_mutex mutex;
  warpsmith::Device device = warpsmith::Device::cpu({}, {});
  std::array<FakeContext, gpu_count> primaries = {{{0}, {1}}};
  std::array<FakeContext, gpu_count> amd_gpus = {{{0, 1}, {1, 1}}};
  std::list<ThreadState> threads;
  std::map<void*, Object> objects;
  std::map<void*, Recording> captures;
  Queue queue;
  std::map<std::string_view, std::uint64_t> calls;
  int calls_before_failure = -1;
  const char* failed_function = nullptr;
  FakeContext* launch_context = nullptr;
  double clock = 0;
};

State& state();
ThreadState& thread_state();

/// The current context, of which there must be one.
FakeContext& context();

bool counts_and_fails(const char* name);

/// In the current context.
bool has_capture();
bool has_blocking_capture();
/// Allocating, loading, waiting and freeing spoil a capture, unless the thread's mode is relaxed.
void require_safe_from_capture();
void require_stream(void* stream);
void require_no_objects_in(const FakeContext& context);

void submit_fault(void* stream);
/// Submits a launch that is dropped, hangs or faults, if the environment asks for that.
bool submits_as_asked(void* stream, const std::string& kernel);
void submit_launch(void* stream, const warpsmith::Function& function,
                   const warpsmith::LaunchConfig& config, model::LaunchArguments arguments);

template <class T>
Result create(void** handle, T object) {
  const auto owner = std::make_shared<T>(std::move(object));
  *handle = owner.get();
  state().objects[*handle] = {owner, &context()};
  return success;
}

void require_object(void* handle);
void destroy(void* handle);

template <class T>
T& object(void* handle) {
  require_object(handle);
  return *static_cast<T*>(handle);
}

template <class T, class V>
Result give(T* result, const V& value) {
  *result = static_cast<T>(value);
  return success;
}

/// Gives the code of the model's refusal, and aborts for a misuse.
Result result_of(const std::function<Result()>& body);

/// Runs an exported function's body under the lock, unless this call is the one to fail.
template <class Body>
Result call(const Body& body, const char* name = __builtin_FUNCTION()) {
  const std::scoped_lock lock(state().mutex);
  // A copy of the body would be an allocation, and a test counts those of a launch.
  return counts_and_fails(name) ? injected_failure : result_of(std::cref(body));
}

/// A call that fails once a kernel of its context has faulted.
template <class Body>
Result call_unless_faulted(const Body& body, const char* name = __builtin_FUNCTION()) {
  return call([&] { return context().fault != success ? context().fault : body(); }, name);
}

/// A call that releases something does so even as it fails: the error is an earlier launch's.
template <class Body>
Result release(const Body& body, const char* name = __builtin_FUNCTION()) {
  const std::scoped_lock lock(state().mutex);
  body();
  return counts_and_fails(name) ? injected_failure : success;
}

// These prototypes make the compiler hold each definition to the product's declaration.
#define STAND_IN_DECLARE(name, ...) extern "C" Result name(__VA_ARGS__);
namespace exported {
using LaunchConfig = model::DriverLaunch;
WARPSMITH_CUDA_FUNCTIONS(STAND_IN_DECLARE)
// The runtime must do without these, which use the default stream.
STAND_IN_DECLARE(cuMemcpyHtoD_v2, Pointer, const void*, std::size_t)
STAND_IN_DECLARE(cuMemcpyDtoH_v2, void*, Pointer, std::size_t)
STAND_IN_DECLARE(cuMemsetD8_v2, Pointer, unsigned char, std::size_t)
}  // namespace exported

}  // namespace stand_in
