// The order of transfers and launches, and what may happen while a graph is being captured. The
// stand-in runs work only when it is waited for, and aborts at a call that would spoil a capture.
#include <future>

#include "embedding/fixtures.hpp"
#include "runtime/cuda/cuda_context.hpp"
#include "runtime/gpu/gpu_calls.hpp"

namespace warpsmith::test {
namespace {

using Floats = std::vector<float>;

// A stream of the program around us, made through the driver.
class HostStream {
 public:
  explicit HostStream(unsigned flags) { cuda::driver().cuStreamCreate(&native_, flags); }
  HostStream(const HostStream&) = delete;
  HostStream& operator=(const HostStream&) = delete;
  ~HostStream() { cuda::driver().cuStreamDestroy_v2(native_); }

  void* native() const { return native_; }

  void while_capturing(const std::function<void()>& work) const {
    constexpr int global_mode = 0;
    void* graph = nullptr;
    cuda::driver().cuStreamBeginCapture_v2(native_, global_mode);
    work();
    CHECK(cuda::driver().cuStreamEndCapture(native_, &graph) == cuda::success);
    cuda::driver().cuGraphDestroy(graph);
  }

 private:
  cuda::Context context_{0};
  cuda::Context::Current current_{context_};
  void* native_ = nullptr;
};

void use_a_buffer(const Device& device) {
  const Buffer buffer = device.upload(Floats{1, 2});
  const Floats uploaded = buffer.download<float>();
  buffer.fill(std::byte{0});
  CHECK(uploaded == Floats{1, 2});
  CHECK(buffer.download<float>() == Floats{0, 0});
}

// A module with a variable is never shared, so dropping this drops the module.
void load_and_drop(const Device& device) {
  device.load(".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 unused;");
}

std::uint64_t count_unloads() {
  return stand_in_controls()->count_calls("cuModuleUnload");
}

void transfer_during_a_capture(const Device& device) {
  const Stream stream = device.create_stream();
  const Buffer from = device.upload(Floats{5});
  const Buffer to = device.upload(Floats{0});
  stream.copy(to.data(), from.data(), to.size());
  stream.capture([&] {
    CHECK(stream.is_capturing());
    CHECK(to.download<float>() == Floats{5});
    use_a_buffer(device);
    std::async(std::launch::async, [&] {
      from.fill(std::byte{0});
      device.borrow_stream(nullptr).copy(to.data(), from.data(), to.size());
    }).get();
  });
  CHECK(!stream.is_capturing());
  CHECK(to.download<float>() == Floats{0});
}

TEST_ON_EVERY_DEVICE(transfers, "buffers and the default stream work during a capture") {
  transfer_during_a_capture(device);
}

TEST_CASE("buffers work during a capture on an AMD GPU", "[.hip]") {
  NEEDS_STAND_IN();
  transfer_during_a_capture(Device::hip());
  const Device other = Device::hip(1);
  Device::hip(0).create_stream().capture([&] { use_a_buffer(other); });
}

TEST_CASE("buffers work during the host's capture", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda();
  for (const unsigned flags : {0U, stream_non_blocking}) {
    const HostStream stream(flags);
    stream.while_capturing([&] {
      CHECK(device.borrow_stream(stream.native()).is_capturing());
      use_a_buffer(device);
    });
  }
}

TEST_CASE("a write and a fill are done before a launch on a borrowed stream", "[gpu]") {
  NEEDS_GPU();
  const Device device = Device::cuda();
  const HostStream host(stream_non_blocking);
  const Stream stream = device.borrow_stream(host.native());
  const Kernel saxpy(device, saxpy_bundle());
  const Buffer y = device.upload(Floats(40, 100));
  y.fill(std::byte{0});
  const Buffer x = device.upload(Floats(40, 3));
  saxpy.launch(stream, {x.tensor(f32, {40}), y.tensor(f32, {40})}, {2});
  stream.synchronize();
  CHECK(y.download<float>() == Floats(40, 6));
}

TEST_CASE("a buffer waits for every stream that the library has made or orders", "[gpu]") {
  NEEDS_GPU();
  const Device device = Device::cuda();
  const HostStream blocking(0);
  const Buffer from = device.upload(Floats{7});
  const auto copied_on = [&](const std::function<Stream()>& stream) {
    const Buffer to = device.upload(Floats{0});
    stream().copy(to.data(), from.data(), to.size());
    return to.download<float>()[0];
  };
  const Stream kept = device.create_stream();
  const Stream of_another_device = Device::cuda().create_stream();
  CHECK(copied_on([&] { return Stream(kept); }) == 7);
  CHECK(copied_on([&] { return device.create_stream(); }) == 7);
  CHECK(copied_on([&] { return Stream(of_another_device); }) == 7);
  CHECK(copied_on([&] { return device.borrow_stream(nullptr); }) == 7);
  CHECK(copied_on([&] { return device.borrow_stream(blocking.native()); }) == 7);
}

TEST_CASE("an event tells whether its work has ended", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const Buffer buffer = device.upload(Floats{1, 2});
  const Event event = device.create_event();
  stream.copy(buffer.data(), static_cast<float*>(buffer.data()) + 1, sizeof(float));
  stream.record(event);
  CHECK(!event.is_done());
  stream.synchronize();
  CHECK(event.is_done());
}

TEST_CASE("a module that is dropped during a capture is unloaded after it", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const std::uint64_t before = count_unloads();
  stream.capture([&] {
    for (int i = 0; i < 100; ++i) {
      load_and_drop(device);
    }
    load_and_drop(Device::cuda());
    device.create_stream().synchronize();
  });
  CHECK(count_unloads() == before + 101);

  const HostStream host(stream_non_blocking);
  host.while_capturing([&] { load_and_drop(device); });
  stream.synchronize();
  CHECK(count_unloads() == before + 102);
}

TEST_CASE("a driver that cannot load during a capture asks for a warm-up call", "[stand-in]") {
  NEEDS_STAND_IN();
  const ScopedVariable driver("STAND_IN_CUDA_VERSION", "12020");
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const auto load = [&] {
    const Kernel saxpy(device, saxpy_bundle());
  };
  CHECK(has(error_of([&] { stream.capture(load); }).message,
            "call the kernel once before the capture"));
  load();
  CHECK_NOTHROW(stream.capture(load));
}

}  // namespace
}  // namespace warpsmith::test
