// The device interface. Each test runs on the CPU device, the stand-in driver and any real GPU.
#include "harness/building.hpp"

namespace warpsmith::test {
namespace {

using Words = std::vector<std::uint32_t>;

// Adds `amount` to each thread's word.
Function load_adder(const Device& device) {
  const std::string text = build_text([](ptx::Builder& k) {
    const Reg out = k.load_param(u64, "out");
    const Reg amount = k.load_param(u32, "amount");
    const Reg value = k.reg(u32);
    k.maxntid({64});
    k << ptx::griddepcontrol.wait();
    k.set(out, out + cast(u64, ptx::tid.x * 4));
    k << ptx::ld.global.u32(value, mem(out));
    k << ptx::st.global.u32(mem(out), k.let(value + amount));
  });
  return device.load(text).function("test");
}

TEST_ON_EVERY_DEVICE(buffers, "buffers are written and read and copied") {
  const Buffer a = device.upload(Words{1, 2, 3});
  const Buffer b = device.allocate(12);
  b.fill(std::byte{1});
  const Stream stream = device.create_stream();
  stream.copy(b.data(), a.data(), 8);
  stream.synchronize();
  CHECK(b.download<std::uint32_t>() == Words{1, 2, 0x01010101});
  stream.clear(b.data(), 4);
  CHECK(b.download<std::uint32_t>() == Words{0, 2, 0x01010101});
  CHECK(device.allocate(0).size() == 0);

  std::array<std::byte, 8> bytes = {};
  CHECK(has(error_of([&] { a.read(bytes, 8); }).message, "8 bytes at offset 8 do not fit"));
  CHECK(has(error_of([&] { a.tensor(f32, {2, 2}); }).message, "16 bytes"));
  CHECK(error_of([&] { device.allocate(std::size_t{1} << 50U); }).kind == "unavailable");
}

TEST_ON_EVERY_HOPPER(graphs, "a graph runs only when it is launched") {
  const Function add = load_adder(device);
  const Buffer out = device.upload(Words{0, 10});
  const Stream stream = device.create_stream();
  const Graph graph = stream.capture([&] {
    stream.launch(add, {.block = {2}}, {out.data(), 1U});
    stream.launch(add, {.block = {2}, .dependent = true}, {out.data(), 2U});
  });
  CHECK(out.download<std::uint32_t>() == Words{0, 10});

  const Event start = device.create_event();
  const Event end = device.create_event();
  stream.record(start);
  stream.launch(graph);
  stream.launch(graph);
  stream.record(end);
  CHECK(end.milliseconds_since(start) > 0);
  CHECK(out.download<std::uint32_t>() == Words{6, 16});
}

TEST_ON_EVERY_HOPPER(failed_capture, "a capture that throws leaves its stream usable") {
  const Function add = load_adder(device);
  const Buffer out = device.upload(Words{0});
  const Stream stream = device.create_stream();
  error_of([&] { stream.capture([&] { stream.launch(add, {}, {out.data()}); }); });
  stream.launch(add, {}, {out.data(), 3U});
  stream.synchronize();
  device.borrow_stream(nullptr).launch(add, {}, {out.data(), 4U});
  CHECK(out.download<std::uint32_t>() == Words{7});
}

TEST_ON_EVERY_HOPPER(clusters, "blocks of a cluster reach each other's dynamic shared memory") {
  ptx::ModuleBuilder module("sm_90a");
  const ptx::BuiltKernel built = module.kernel("swap", [](ptx::Builder& k) {
    const Reg out = k.load_param(u64, "out");
    k.dynamic_shared(100'000, 16);
    const Variable inbox = k.dynamic_shared(4, 4);
    const auto meet = [&] {
      k << ptx::barrier.cluster.arrive() << ptx::barrier.cluster.wait();
    };
    const Reg value = k.reg(u32);
    meet();
    k << ptx::mapa.shared_cluster.u32(value, k.let(inbox), k.let(ptx::cluster_ctarank ^ 1));
    k << ptx::st.shared_cluster.u32(mem(value), k.let(ptx::ctaid.x));
    meet();
    k << ptx::ld.shared.u32(value, mem(inbox));
    k << ptx::st.global.u32(mem(k.let(out + cast(u64, ptx::ctaid.x * 4))), value);
  });
  const Function swap = device.load(ptx::emit(module.ir())).function("swap");
  const LaunchConfig config = {
      .grid = {4}, .cluster = {2}, .shared_bytes = built.dynamic_shared_bytes};
  const Buffer out = device.allocate(16);
  device.create_stream().launch(swap, config, {out.data()});
  CHECK(out.download<std::uint32_t>() == Words{1, 0, 3, 2});
  CHECK(swap.resident_clusters(config) >= 1);
}

TEST_ON_EVERY_HOPPER(refusals, "a wrong launch is refused before the device sees it") {
  const Function add = load_adder(device);
  const Buffer out = device.allocate(4);
  const Stream stream = device.create_stream();
  const auto refusal = [&](const LaunchConfig& config) {
    return error_of([&] { stream.launch(add, config, {out.data(), 1U}); }).message;
  };
  CHECK(has(refusal({.block = {128}}), ".maxntid allows 64"));
  CHECK(has(refusal({.block = {0}}), "1 to 1024 threads"));
  CHECK(has(refusal({.grid = {3}, .cluster = {2}}), "not a multiple of the cluster"));
  CHECK(has(refusal({.grid = {1, 70000}}), "65535"));
  CHECK(has(refusal({.shared_bytes = 300000}), "300000 dynamic bytes"));
  CHECK(has(error_of([&] { stream.launch(add, {}, {out.data(), 1.0}); }).message,
            "(amount) has 4 bytes"));
  CHECK(has(error_of([&] { stream.launch(load_adder(Device::cpu()), {}, {}); }).message,
            "a different Device"));
  CHECK(error_of([&] { device.encode({.base = out.data(), .rank = 9}); }).kind == "tensor-map");
}

TEST_CASE("a failed JIT load carries the driver's log", "[gpu]") {
  NEEDS_HOPPER();
  const Diagnostic error = error_of([] {
    Device::cuda().load(".version 8.0\n.target sm_90\n.entry k() { add.u32 , ; }", "bad.ptx");
  });
  CHECK(error.kind == "jit");
  CHECK(error.file == "bad.ptx");
  CHECK(has(error.message, "CUDA_ERROR_INVALID_PTX"));
  CHECK(has(error.notes.at(0), "3"));
}

TEST_CASE("a buffer keeps its device open", "[gpu]") {
  NEEDS_GPU();
  const Buffer buffer = Device::cuda().upload(Words{4, 5});
  CHECK(buffer.download<std::uint32_t>() == Words{4, 5});
  CHECK(has(error_of([] { Device::cuda(999); }).message, "there is no cuda:999"));
}

TEST_CASE("a device is opened by its name") {
  CHECK(Device::open("cpu").info().id.kind == DeviceKind::cpu);
  CHECK(has(error_of([] { Device::open("cuda:x"); }).message, "cuda, cuda:N, hip or"));
  CHECK(Device::open("cpu:gfx942").info().target == "gfx942");
}

}  // namespace
}  // namespace warpsmith::test
