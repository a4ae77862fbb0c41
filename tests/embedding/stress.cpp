// Many threads load and launch at once through the C interface, and check what they get. It is a
// program of its own so that ThreadSanitizer needs no more built, and so that a test can kill it.
//
//   warpsmith-stress cpu|cuda THREADS
#include <array>
#include <cmath>
#include <cstdio>
#include <future>
#include <string>
#include <vector>

#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/vector_add.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/warpsmith.h"

namespace {

using namespace warpsmith;

constexpr std::array<std::int64_t, 5> widths = {4, 24, 100, 256, 1000};

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw std::runtime_error(otherwise);
  }
}

void require_ok(WarpsmithStatus status) {
  require(status == WARPSMITH_OK, warpsmith_last_error());
}

class Worker {
 public:
  Worker(const Device& device, const WarpsmithDevice* opened, DLDevice id, int number)
      : device_(device),
        stream_(device.create_stream()),
        opened_(opened),
        id_(id),
        number_(number) {}

  void run() const {
    for (std::size_t turn = 0; turn < 2 * widths.size(); ++turn) {
      normalize(widths.at((turn + number_) % widths.size()), turn % 2 == 0);
      const std::string name = "thread" + std::to_string(number_);
      warpsmith_call(opened_, name.c_str(), nullptr, {});
      require(std::string(warpsmith_last_error()).find("'" + name + "'") != std::string::npos,
              "a thread has another's error");
    }
  }

 private:
  // A row of equal elements normalizes to the weights, which here are that row.
  void normalize(std::int64_t width, bool is_by_name) const {
    const auto value = static_cast<float>(number_ + 2);
    std::vector<float> host(width, value);
    const Buffer x = device_.allocate(width * sizeof(float));
    const Buffer y = device_.allocate(x.size());
    x.write(std::as_bytes(std::span(host)));
    std::array<std::int64_t, 2> shape = {1, width};
    constexpr DLDataType dtype = {kDLFloat, 32, 1};
    const std::array tensors = {DLTensor{x.data(), id_, 2, dtype, shape.data(), nullptr, 0},
                                DLTensor{x.data(), id_, 1, dtype, &shape[1], nullptr, 0},
                                DLTensor{y.data(), id_, 2, dtype, shape.data(), nullptr, 0}};
    const WarpsmithScalar epsilon = {};
    const WarpsmithArguments arguments = {tensors.data(), tensors.size(), &epsilon, 1};
    void* stream = id_.device_type == kDLCPU ? nullptr : stream_.native();
    if (is_by_name) {
      require_ok(warpsmith_call(opened_, "rms_norm", stream, arguments));
    } else {
      launch_bundle(width, stream, arguments);
    }
    y.read(std::as_writable_bytes(std::span(host)));
    for (const float got : host) {
      require(std::abs(got - value) < 1e-4F, "a result is wrong");
    }
  }

  void launch_bundle(std::int64_t width, void* stream, WarpsmithArguments arguments) const {
    const std::string bytes =
        Bundle(kernels::plan_rms_norm(device_.info(), {1, width, f32}).build()).bytes();
    WarpsmithKernel* kernel = nullptr;
    require_ok(warpsmith_load_bundle(opened_, bytes.data(), bytes.size(), nullptr, &kernel));
    require_ok(warpsmith_launch(kernel, stream, arguments));
    stream_.synchronize();
    warpsmith_unload(kernel);
  }

  Device device_;
  Stream stream_;
  const WarpsmithDevice* opened_;
  DLDevice id_;
  int number_;
};

// The CPU device runs the blocks of one launch on threads of its own.
void launch_on_many_threads() {
  constexpr std::int64_t size = 384;
  const Device device = Device::cpu({.multiprocessors = 8, .threads = 4});
  const Stream stream = device.create_stream();
  const Buffer ones = device.upload(std::vector<std::uint16_t>(size * size, 0x3F80));
  const Buffer sums = device.allocate(size * size * sizeof(float));
  const Tensor square = ones.tensor(bf16, {size, size});
  kernels::gemm(stream, square, square, sums.tensor(f32, {size, size}));
  const Tensor flat = sums.tensor(f32, {size * size});
  kernels::vector_add(stream, flat, flat, flat);
  require(sums.download<float>() == std::vector<float>(size * size, 2 * size),
          "a result on threads is wrong");
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 3, "usage: warpsmith-stress cpu|cuda THREADS");
  const Device device = Device::open(argv[1]);
  const DLDevice id = {device.info().id.kind == DeviceKind::cpu ? kDLCPU : kDLCUDA, 0};
  WarpsmithDevice* opened = nullptr;
  require_ok(warpsmith_open(id, &opened));
  std::vector<std::future<void>> threads(std::stoul(argv[2]));
  int number = 0;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, &Worker::run, Worker(device, opened, id, number++));
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
  warpsmith_close(opened);
  if (id.device_type == kDLCPU) {
    launch_on_many_threads();
  }
  std::puts("all right");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
