// The CUDA device on other GPUs and drivers than an H100's, which the stand-in poses as.
#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/softmax.hpp"

namespace warpsmith::test {
namespace {

struct Pose {
  Pose(const std::string& gpu, const std::string& cuda_version)
      : gpu("STAND_IN_GPU", gpu), cuda_version("STAND_IN_CUDA_VERSION", cuda_version) {}

  ScopedVariable gpu;
  ScopedVariable cuda_version;
};

CommandResult run_on_stand_in(const std::string& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"env", "LD_LIBRARY_PATH=" WARPSMITH_STAND_IN_DIR,
                                       WARPSMITH_BINARY_DIR "/" + program});
  return run_command(arguments);
}

void check_library_kernels(const Device& device) {
  const Stream stream = device.create_stream();
  const Buffer a = device.upload_as(bf16, std::vector<double>(256, 0.5));
  const Buffer c = device.allocate(a.size());
  const Tensor square = a.tensor(bf16, {16, 16});
  kernels::gemm(stream, square, square, c.tensor(bf16, {16, 16}));
  CHECK(c.download_as(bf16) == std::vector<double>(256, 4));
  kernels::softmax(stream, square, c.tensor(bf16, {16, 16}));
  CHECK(c.download_as(bf16) == std::vector<double>(256, 0.0625));
}

TEST_CASE("a GPU describes its cache and its driver", "[stand-in]") {
  NEEDS_STAND_IN();
  const Pose pose("sm_89", "12040");
  const DeviceInfo info = Device::cuda().info();
  CHECK(info.target == "sm_89");
  CHECK(info.max_shared_bytes == 99 * 1024);
  CHECK(info.cache_bytes == 1 << 20);
  CHECK(info.driver == "CUDA 12.4");
}

TEST_CASE("the examples and the study cases load under driver 535") {
  for (const char* gpu : {"sm_80", "sm_89", "sm_90"}) {
    const Pose pose(gpu, "12020");
    const CommandResult saxpy = run_on_stand_in("example-saxpy", {"cuda"});
    CHECK(saxpy.out + saxpy.err == "y[999] = 1999\n");
  }
  const ScopedVariable driver("STAND_IN_CUDA_VERSION", "12020");
  const CommandResult study =
      run_on_stand_in("warpsmith", {"run", source_path("tests/data/study"), "--device", "cuda"});
  CHECK(study.err.empty());
  CHECK(has(study.out, "5 passed, 0 failed"));
}

TEST_CASE("the library runs on old drivers and on GPUs newer than the spec", "[stand-in]") {
  NEEDS_STAND_IN();
  const std::vector<std::array<std::string, 3>> cases = {{"sm_80", "12000", "sm_80"},
                                                         {"sm_90", "12020", "sm_90a"},
                                                         {"sm_120", "12080", "sm_120a"},
                                                         {"sm_109", "13040", "sm_107"},
                                                         {"sm_140", "14000", "sm_121"}};
  for (const auto& [gpu, cuda_version, target] : cases) {
    INFO(gpu);
    const Pose pose(gpu, cuda_version);
    const Device device = Device::cuda();
    CHECK(device.info().target == target);
    check_library_kernels(device);
    check_saxpy(device, Kernel(device, saxpy_bundle()));
  }
}

TEST_CASE("machine code for a GPU newer than the spec is made for that GPU", "[stand-in]") {
  NEEDS_STAND_IN();
  const Pose pose("sm_140", "14000");
  const StandInPtxas ptxas;
  const TempFolder folder;
  Device::cuda(0, {.cache_folder = folder.path()}).load(saxpy_bundle());
  CHECK(has(ptxas.last_arguments(), "-arch=sm_140a"));
}

TEST_CASE("a bundle's machine code is taken wherever it is valid", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas;
  const auto is_taken = [](const std::string& target, const std::string& gpu) {
    Bundle bundle = saxpy_bundle();
    bundle.assemble(target);
    const Pose pose(gpu, "13040");
    const std::uint64_t before = stand_in_controls()->count_calls("loads of machine code");
    Device::cuda().load(bundle);
    return stand_in_controls()->count_calls("loads of machine code") > before;
  };
  CHECK(is_taken("sm_80", "sm_86"));
  CHECK(is_taken("sm_80", "sm_89"));
  CHECK(is_taken("sm_90", "sm_90"));
  CHECK(is_taken("sm_90a", "sm_90"));
  CHECK(is_taken("sm_100f", "sm_103"));
  CHECK(is_taken("sm_100", "sm_107"));
  CHECK(!is_taken("sm_86", "sm_80"));
  CHECK(!is_taken("sm_80", "sm_90"));
  CHECK(!is_taken("sm_100a", "sm_103"));
  CHECK(!is_taken("sm_103a", "sm_107"));
  CHECK(!is_taken("sm_121", "sm_140"));
}

TEST_ON_EVERY_DEVICE(shared_limit, "two handles of one kernel do not lower each other's limit") {
  const auto uses_1_kib = [](ptx::Builder& k) {
    k << ptx::st.shared.u32(mem(k.shared(1024, 16)), 1);
  };
  const LoadedModule module = device.load(build_text(uses_1_kib, device.info().target));
  const Function first = module.function("test");
  const Function second = module.function("test");
  const Stream stream = device.create_stream();
  const std::uint32_t most = device.info().max_shared_bytes - 1024;
  stream.launch(first, {.shared_bytes = most}, {});
  stream.launch(second, {.shared_bytes = 1024}, {});
  stream.launch(first, {.shared_bytes = most}, {});
  CHECK_NOTHROW(stream.synchronize());
}

TEST_CASE("a small tensor map is mended for the Blackwell drivers that spoil it", "[stand-in]") {
  NEEDS_STAND_IN();
  const Pose pose("sm_100", "13030");
  const Device device = Device::cuda();
  const Buffer buffer = device.allocate(256 << 10);
  const auto map_of = [&](std::uint64_t rows) {
    return device.encode({buffer.data(), f32, 2, {64, rows}, {1024}, {64, 1}});
  };
  const auto has_bit_85 = [](const TensorMap& map) {
    return (map.bytes[10] & std::byte{0x20}) != std::byte{0};
  };
  CHECK(!has_bit_85(map_of(128)));
  CHECK(has_bit_85(map_of(129)));
  const std::string text =
      build_text([](ptx::Builder& k) { k.param_bytes(128, 64, "map"); }, "sm_100");
  const Stream stream = device.create_stream();
  stream.launch(device.load(text).function("test"), {}, {map_of(8)});
  CHECK_NOTHROW(stream.synchronize());
}

TEST_CASE("a kernel's fault is reported by the next wait and by all that follows", "[stand-in]") {
  NEEDS_STAND_IN();
  const ScopedVariable fault("STAND_IN_FAULTS_IN", "test");
  const Device device = Device::cuda();
  const Buffer buffer = device.allocate(4);
  device.create_stream().launch(device.load(build_text([](ptx::Builder&) {})).function("test"), {},
                                {});
  CHECK(has(error_of([&] { buffer.download<float>(); }).message, "CUDA_ERROR_ILLEGAL_ADDRESS"));
  CHECK(has(error_of([&] { device.allocate(4); }).message, "CUDA_ERROR_ILLEGAL_ADDRESS"));
}

}  // namespace
}  // namespace warpsmith::test
