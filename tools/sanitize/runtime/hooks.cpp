// The runtime's functions that do not simply return an error code: those that nvcc's generated
// code calls, and those that tell of errors.
#include <array>
#include <cstddef>
#include <utility>

#include "sanitize/driver/kernels/modules.hpp"
#include "sanitize/driver/session.hpp"
#include "sanitize/runtime/structures.hpp"

namespace warpsmith::sanitize::runtime {
namespace {

// The arguments of a launch can make launches of their own, so the configurations form a stack. It
// is an array because a static object's destructor may launch, after the thread's objects are gone.
thread_local std::array<RuntimeLaunch, 16> pending_launches;
thread_local std::size_t pending_count = 0;

Result run_hook(const std::function<void()>& body, const char* name = __builtin_FUNCTION()) {
  return run_call({name, this_api}, body);
}

const char* error_field(Result code, const char* ErrorNames::* field) {
  const ErrorNames* names = find_error(code);
  return names == nullptr ? "unrecognized error code" : names->*field;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
extern "C" {

void* __cudaRegisterFatBinary(const void* image) {
  void* binary = nullptr;
  run_hook([&] { binary = register_binary(image); });
  return binary;
}

void __cudaRegisterFatBinaryEnd(void* /*binary*/) {}

void __cudaUnregisterFatBinary(void* binary) {
  run_hook([&] { unregister_binary(binary); });
}

// These three have more parameters, which describe what the PTX also says.
void __cudaRegisterFunction(void* binary, const void* host_function, const char* name) {
  run_hook([&] { register_function(binary, host_function, name); });
}

void __cudaRegisterVar(void* binary, const void* host_variable, const char* name) {
  run_hook([&] { register_variable(binary, host_variable, name); });
}

void __cudaRegisterManagedVar(void* binary, void** pointer, const char* name) {
  run_hook([&] { register_managed_variable(binary, pointer, name); });
}

// The host calls this before it first uses a managed variable.
bool __cudaInitModule(void* binary) {
  return run_hook([&] { load_binary(binary); }) == error::none;
}

Result __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared_bytes, void* stream) {
  if (pending_count == pending_launches.size()) {
    return run_hook(
        [] { fail_unsupported("launches nested so deeply in each other's arguments"); });
  }
  pending_launches.at(pending_count++) = {grid, block, shared_bytes, stream};
  return error::none;
}

Result __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared_bytes,
                                  void** stream) {
  return run_hook([&] {
    if (pending_count == 0) {
      fail_misuse(error::missing_configuration, "a kernel is called with no <<<...>>>");
    }
    const RuntimeLaunch& launch = pending_launches.at(--pending_count);
    *grid = launch.grid;
    *block = launch.block;
    *shared_bytes = launch.shared_bytes;
    *stream = launch.stream;
  });
}

// A kernel's failure shows here once a call has returned it, and then cannot be cleared.
Result cudaGetLastError() {
  const Result last = std::exchange(last_error(), error::none);
  run_hook([&] { refuse_unless(last == error::none || last != session().lasting_error, last); });
  return last;
}

Result cudaPeekAtLastError() {
  return last_error();
}

const char* cudaGetErrorName(Result code) {
  return error_field(code, &ErrorNames::runtime);
}

const char* cudaGetErrorString(Result code) {
  return error_field(code, &ErrorNames::text);
}

// It only fills in a structure. The calls that take one are not supported.
ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {{x, y, z, w}, kind};
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace warpsmith::sanitize::runtime
