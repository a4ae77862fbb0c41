// A tensor or a graph keeps alive what it can reach, and nothing else.
#include "embedding/fixtures.hpp"
#include "runtime/allocation.hpp"

namespace warpsmith::test {
namespace {

using Floats = std::vector<float>;

bool is_allocated(const void* address) {
  return Allocation::containing(reinterpret_cast<std::uintptr_t>(address)) != nullptr;
}

TEST_ON_EVERY_DEVICE(tensor_owner, "a tensor keeps its buffer alive") {
  const Buffer y = device.upload(Floats(4, 1));
  Tensor x = device.upload(Floats(4, 3)).tensor(f32, {4});
  const Buffer later = device.upload(Floats(4, 100));
  Kernel(device, saxpy_bundle()).launch(device.create_stream(), {x, y.tensor(f32, {4})}, {2});
  CHECK(y.download<float>() == Floats(4, 7));
  const void* address = x.data;
  x = {};
  CHECK_FALSE(is_allocated(address));
}

TEST_CASE("a tensor that was made larger than its buffer is refused") {
  const Device device = Device::cpu();
  const Kernel saxpy(device, saxpy_bundle());
  const Tensor x = device.upload(Floats(8, 3)).tensor(f32, {8});
  Tensor y = device.upload(Floats(4)).tensor(f32, {4});
  y.shape = {8};
  const auto launch = [&] {
    saxpy.launch(device.create_stream(), {x, y}, {2});
  };
  CHECK(has(error_of(launch).message, "'y' reach outside its buffer of 16 bytes"));
  Floats elsewhere(8);
  y.data = elsewhere.data();
  launch();
  CHECK(elsewhere == Floats(8, 6));
}

TEST_ON_EVERY_DEVICE(graph_owner, "a graph keeps its buffers and kernels alive") {
  const Stream stream = device.create_stream();
  const Buffer y = device.upload(Floats(4, 1));
  const auto new_input = [&](float value) {
    return device.upload(Floats(8, value));
  };
  std::vector<const void*> used;
  const void* unused = nullptr;
  std::optional<Graph> graph;
  {
    const std::array inputs = {new_input(10), new_input(200), new_input(3000), new_input(0)};
    const Kernel checked(device, saxpy_bundle());
    const Function raw = device.load(saxpy_bundle()).function("saxpy");
    const float* inside = static_cast<float*>(inputs[2].data()) + 4;
    graph = stream.capture([&] {
      stream.copy(y.data(), inputs[0].data(), y.size());
      checked.launch(stream, {inputs[1].tensor(f32, {4}), y.tensor(f32, {4})}, {1});
      stream.launch(raw, {.block = {32}}, {1.0F, inside, y.data(), 4});
    });
    used = {inputs[0].data(), inputs[1].data(), inputs[2].data()};
    unused = inputs[3].data();
  }
  stream.synchronize();
  CHECK_FALSE(is_allocated(unused));
  const std::array later = {new_input(-1), new_input(-1), new_input(-1)};
  stream.launch(*graph);
  CHECK(y.download<float>() == Floats(4, 3210));
  graph.reset();
  CHECK(std::ranges::none_of(used, is_allocated));
}

}  // namespace
}  // namespace warpsmith::test
