// The runtime as a guest in someone else's process.
#include <cfenv>
#include <set>

#include "embedding/fixtures.hpp"
#include "runtime/cuda/cuda_context.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/support/text.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace warpsmith::test {
namespace {

// Loading it takes host memory for the wait's report, and the address of a variable.
void load_bounded_wait(const Device& device) {
  const auto body = [](ptx::Builder& k) {
    k.reqntid({32});
    ptx::mbarrier_wait(k, k.shared(8, 8, "ready"), 1);
  };
  const DebugOptions debug = {.wait_limit = std::chrono::seconds(1)};
  device.load(ptx::build_program("waits", "sm_90a", body, {.debug = debug}).text);
}

// Calls every function of the driver that the runtime has a use for, and then `at_end`.
void use_everything(const std::function<void()>& at_end) {
  const Device device = Device::cuda(0, {});
  const Stream stream = device.create_stream();
  const Buffer x = device.upload(std::vector<float>(4096, 3));
  const Buffer y = device.allocate(x.size());
  const Event event = device.create_event();
  const Kernel saxpy(device, saxpy_bundle());
  const Kernel gemm = device.load(
      kernels::plan_gemm(device.info(), {8, 8, 8}, {}, kernels::GemmConfig{128, 256, 2}));
  load_bounded_wait(device);
  y.fill(std::byte{0});
  gemm.launch(stream, {x.tensor(bf16, {8, 8}), x.tensor(bf16, {8, 8}), y.tensor(bf16, {8, 8})});
  stream.copy(y.data(), x.data(), x.size());
  const Graph graph =
      stream.capture([&] { saxpy.launch(stream, {x.tensor(f32, {4}), y.tensor(f32, {4})}, {2}); });
  stream.launch(graph);
  stream.record(event);
  stream.wait(event);
  event.milliseconds_since(event);
  event.is_done();
  stream.synchronize();
  const float result = y.download<float>()[0];
  CHECK(result == 9);
  at_end();
}

TEST_CASE("a failure of each driver call in turn is reported and leaks nothing", "[stand-in]") {
  NEEDS_STAND_IN();
  cuda::driver();
  std::set<std::string> failed = fail_each_call_in_turn(use_everything, "CUDA_ERROR_UNKNOWN");
  void* own = stand_in_controls()->create_context(0);
  failed.merge(fail_each_call_in_turn(use_everything, "CUDA_ERROR_UNKNOWN"));
  stand_in_controls()->destroy_context(own);

  // These start the driver, explain a failure, or free what the test holds to its end.
  failed.insert({"cuInit", "cuGetErrorName", "cuGetErrorString", "cuDevicePrimaryCtxRelease_v2",
                 "cuMemFree_v2", "cuModuleUnload", "cuStreamDestroy_v2", "cuGraphExecDestroy",
                 "cuEventDestroy_v2", "cuMemFreeHost"});
#define CHECK_FAILED(name, ...) CHECK(failed.contains(#name));
  WARPSMITH_CUDA_FUNCTIONS(CHECK_FAILED)
}

TEST_CASE("a device works in the caller's context and leaves it current", "[stand-in]") {
  NEEDS_STAND_IN();
  const stand_in::Controls& driver = *stand_in_controls();
  const auto context_of_launch = [&](int gpu) {
    const Device device = Device::cuda(gpu);
    check_saxpy(device, Kernel(device, saxpy_bundle()));
    return driver.launch_context();
  };
  const void* primary = context_of_launch(0);
  void* own = driver.create_context(0);
  const std::uint64_t retains = driver.count_calls("CtxRetain");
  CHECK(context_of_launch(0) == own);
  CHECK(driver.count_calls("CtxRetain") == retains);
  CHECK(context_of_launch(1) != own);
  CHECK(context_of_launch(1) != primary);
  void* current = nullptr;
  cuda::driver().cuCtxGetCurrent(&current);
  CHECK(current == own);
  driver.destroy_context(own);
  CHECK(driver.count_resources() == 0);
}

TEST_CASE("a launch in the current context is one query and the launch", "[stand-in]") {
  NEEDS_STAND_IN();
  const cuda::Context primary(0);
  const cuda::Context::Current current(primary);
  const Device device = Device::cuda();
  const Buffer x = device.upload(std::vector<float>(128));
  const auto launch = [&](std::int64_t rows) {
    const std::uint64_t before = stand_in_controls()->count_calls("cu");
    kernels::softmax(device.borrow_stream(nullptr), x.tensor(f32, {rows, 8}),
                     x.tensor(f32, {rows, 8}));
    return stand_in_controls()->count_calls("cu") - before;
  };
  CHECK(launch(3) > 2);
  CHECK(launch(16) == 2);
}

TEST_CASE("PTX that is too new for the driver is explained", "[stand-in]") {
  NEEDS_STAND_IN();
  const ScopedVariable version("STAND_IN_CUDA_VERSION", "12040");
  const auto refusal = [](const std::string& ptx) {
    return error_of([&] { Device::cuda().load(".version " + ptx + "\n.target sm_90\n"); }).message;
  };
  CHECK(refusal("9.0") ==
        "this module is PTX 9.0, which needs CUDA 13.0, but the driver is "
        "CUDA 12.4; update the driver, or lower .version to 8.4");
  CHECK(has(refusal("9.7"), "this module is PTX 9.7, but the driver is CUDA 12.4"));
}

TEST_ON_EVERY_DEVICE(first_use_in_capture, "a kernel may be loaded and dropped during a capture") {
  const std::string& driver = device.info().driver;
  SKIP_UNLESS(!contains(std::array{"CUDA 12.0", "CUDA 12.1", "CUDA 12.2"}, driver),
              driver + " loads no module during a capture");
  const Stream stream = device.create_stream();
  const Buffer x = device.upload(std::vector<float>(8, 5));
  const Graph graph = stream.capture([&] {
    device.load(".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 unused;");
    kernels::softmax(stream, x.tensor(f32, {1, 8}), x.tensor(f32, {1, 8}));
  });
  CHECK(x.download<float>()[0] == 5);
  stream.launch(graph);
  CHECK(x.download<float>()[0] == 0.125);
}

TEST_CASE("the CPU device keeps a kernel within the host's tensors") {
  std::vector<float> x(40, 1);
  std::vector<float> y(40, 1);
  const Device device = Device::cpu();
  const auto launch = [&](void (*change)(Signature&)) {
    Signature signature = saxpy_bundle().signatures().at("saxpy");
    change(signature);
    Kernel(device, {embedding_file("saxpy.ptx"), "saxpy", signature})
        .launch(device.create_stream(), {{x.data(), {}, f32, {4}}, {y.data(), {}, f32, {4}}}, {2});
  };
  const auto overrun = [](Signature& s) {
    s.parameters[3] = pass::Value{u32, 5};
  };
  CHECK(has(error_of([&] { launch(overrun); }).message, "offset 16 of a read-only input of 16"));
  const auto swapped = [](Signature& s) {
    std::swap(s.parameters[1], s.parameters[2]);
  };
  CHECK(has(error_of([&] { launch(swapped); }).message, "read-only input"));
  CHECK(x == std::vector<float>(40, 1));
  CHECK(y[4] == 1);

  const Function raw = device.load(saxpy_bundle()).function("saxpy");
  CHECK(error_of([&] {
          device.create_stream().launch(raw, {}, {1.0F, x.data(), y.data(), 1U});
        }).kind == "out-of-bounds");
}

TEST_CASE("the CPU device ignores the caller's float modes and restores them") {
  float x = 0x1p-140F;
  float y = 0;
  const Device device = Device::cpu();
  const Kernel saxpy(device, saxpy_bundle());
  std::fenv_t before = {};
  std::fegetenv(&before);
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  constexpr unsigned flush_subnormals = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_subnormals);
#endif
  saxpy.launch(device.create_stream(), {{&x, {}, f32, {1}}, {&y, {}, f32, {1}}}, {2});
  const int rounding = std::fegetround();
  std::fesetenv(&before);
  CHECK(rounding == FE_UPWARD);
  CHECK(y == 0x1p-139F);
}

}  // namespace
}  // namespace warpsmith::test
