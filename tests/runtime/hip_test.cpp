// The HIP device against the stand-in runtime, which runs real code objects.
#include <future>

#include <dlfcn.h>

#include "embedding/fixtures.hpp"
#include "runtime/hip/hip_context.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/tile/builder.hpp"
#include "warpsmith/warpsmith.h"

namespace warpsmith::test {
namespace {

#define NEEDS_HIP_STAND_IN() \
  NEEDS_STAND_IN();          \
  NEEDS_TOOL("ld.lld-22");   \
  NEEDS_TOOL("llvm-objdump-22")

Bundle bundle_for(const std::string& target, const std::string& more = "") {
  Bundle bundle(amdgcn_saxpy(target) + more, "saxpy.s");
  bundle.add_signature_json(embedding_file("saxpy.json"));
  return bundle;
}

Bundle assembled_for(const std::string& target) {
  Bundle bundle = bundle_for(target);
  bundle.assemble(target);
  return bundle;
}

std::string message_of(const std::function<void()>& action) {
  return error_of(action).message;
}

TEST_CASE("each AMD GPU describes itself and runs its own target", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  for (const auto& [name, target] : {std::pair("hip:0", "gfx942"), std::pair("hip:1", "gfx90a")}) {
    const Device device = Device::open(name);
    CHECK(to_string(device.info().id) == name);
    CHECK(device.info().target == target);
    CHECK(device.info().max_shared_bytes == 65536);
    CHECK(device.info().driver == "HIP 7.1");
    CHECK(device.info().cache_bytes == (device.info().target == "gfx942" ? 256U << 20 : 1U << 20));
    check_saxpy(device, Kernel(device, bundle_for(target)));
  }
  CHECK(stand_in_controls()->count_resources() == 0);
  CHECK(message_of([] { Device::hip(2); }) == "there is no hip:2; this machine has 2 AMD GPUs");

  hip::Runtime rocm5 = hip::runtime();
  rocm5.properties = hip::properties_of_rocm5;
  rocm5.get_properties = reinterpret_cast<decltype(rocm5.get_properties)>(
      dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), "hipGetDeviceProperties"));
  CHECK(hip::architecture_of(rocm5, 1) == "gfx90a:sramecc+:xnack-");
}

// On hip:1, which is never the thread's current GPU.
void use_everything(const Bundle& bundle, const std::function<void()>& at_end) {
  const Device device = Device::hip(1, {.warn = [](const Diagnostic& /*warning*/) {}});
  const Stream stream = device.create_stream();
  const Buffer x = device.upload(std::vector<float>(4, 3));
  const Buffer y = device.allocate(x.size());
  const Event start = device.create_event();
  const Event end = device.create_event();
  const Kernel saxpy(device, bundle);
  saxpy.variable("count").fill(std::byte{0});
  y.fill(std::byte{0});
  stream.copy(y.data(), x.data(), x.size());
  const Stream borrowed = device.borrow_stream(stream.native());
  const Graph graph = stream.capture(
      [&] { saxpy.launch(borrowed, {x.tensor(f32, {4}), y.tensor(f32, {4})}, {2}); });
  const float after_capture = y.download<float>()[3];
  stream.record(start);
  stream.launch(graph);
  stream.record(end);
  stream.wait(end);
  const double milliseconds = end.milliseconds_since(start);
  end.is_done();
  stream.synchronize();
  const float result = y.download<float>()[3];
  CHECK(after_capture == 3);
  CHECK(result == 9);
  CHECK(milliseconds > 0);
  at_end();
}

TEST_CASE("a failure of each HIP call in turn is reported and leaks nothing", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  Bundle bundle = bundle_for("gfx90a",
                             ".data\n.protected count\n.globl count\n.type count,@object\n"
                             "count:\n.long 0\n.size count, 4\n");
  bundle.assemble("gfx90a");
  std::set<std::string> failed = fail_each_call_in_turn(
      [&](const std::function<void()>& at_end) { use_everything(bundle, at_end); },
      "hipErrorUnknown");
  CHECK(failed.contains("hipGetDevicePropertiesR0600"));
  // These explain a failure, or free what the test holds to its end.
  failed.insert({"hipGetLastError", "hipFree", "hipModuleUnload", "hipStreamDestroy",
                 "hipGraphExecDestroy", "hipEventDestroy"});
#define CHECK_FAILED(name, ...) CHECK(failed.contains(#name));
  WARPSMITH_HIP_FUNCTIONS(CHECK_FAILED)
}

TEST_CASE("the HIP device leaves the thread its GPU and no error", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const hip::Runtime& api = hip::runtime();
  api.hipSetDevice(1);
  const Device device = Device::hip(0);
  check_saxpy(device, Kernel(device, bundle_for("gfx942")));
  CHECK_THROWS_AS(device.allocate(std::size_t{1} << 60U), Unavailable);
  CHECK(api.hipGetLastError() == hip::success);
  int current = 0;
  api.hipGetDevice(&current);
  CHECK(current == 1);
  api.hipSetDevice(0);
}

TEST_CASE("a module in another language or for another target is refused", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const Device device = Device::hip();
  CHECK(message_of([&] { device.load(saxpy_bundle()); }) ==
        "this module is PTX, but hip:0 is gfx942, which takes only AMDGCN for gfx942");
  CHECK(has(message_of([&] { device.load(assembled_for("gfx90a")); }),
            "is AMDGCN for gfx90a, but hip:0 is gfx942"));
  CHECK(has(message_of([] { Device::cuda().load(amdgcn_saxpy("gfx942")); }),
            "cuda:0 is sm_90a, which takes only PTX"));
  CHECK(has(message_of([] { bundle_for("gfx942").assemble("gfx950"); }), "the target is gfx950"));
  const Diagnostic refusal = error_of([&] { device.load(amdgcn_saxpy("gfx942:xnack+")); });
  CHECK(has(to_string(refusal), "<amdgcn>: error: the HIP runtime refused this module"));
  CHECK(has(refusal.notes.at(0), "gfx942:sramecc+:xnack-"));
}

TEST_CASE("a module that prints is refused by the HIP device", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const Program hello = tile::build("hello", "gfx942", 1, [](tile::Builder& k) { k.printf("hi"); });
  CHECK(has(message_of([&] { Device::hip().load(hello.text); }), "calls printf"));
}

TEST_CASE("a launch that an AMD GPU cannot make is refused", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const Device device = Device::hip();
  const Buffer x = device.allocate(1024);
  const Function saxpy = device.load(amdgcn_saxpy("gfx942")).function("saxpy");
  const auto refusal = [&](const LaunchConfig& config) {
    return message_of(
        [&] { device.create_stream().launch(saxpy, config, {1.0F, x.data(), x.data(), 0U}); });
  };
  CHECK(has(refusal({.grid = {2}, .cluster = {2}}), "an AMD GPU has no clusters"));
  CHECK(has(refusal({.dependent = true}), "no dependent launch"));
  CHECK(has(refusal({.block = {65}}), ".max_flat_workgroup_size allows 64"));
  CHECK(has(refusal({.shared_bytes = 65537}), "allows 65536"));
  CHECK(has(refusal({.grid = {1U << 26U}, .block = {64}}), "4294967296 threads in x"));
  CHECK(has(refusal({.grid = {1, 65537}}), "the grid is (1, 65537, 1)"));
  const TensorMapSpec map = {.base = x.data(), .dtype = f32, .rank = 1, .dims = {64}, .box = {64}};
  CHECK(has(message_of([&] { device.encode(map); }), "has no tensor maps"));
}

TEST_CASE("code objects are cached in memory and on disk", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const TempFolder folder;
  std::vector<Diagnostic> warnings;
  const ModuleOptions options = {.cache_folder = folder.path() / "cache",
                                 .dump_folder = folder.path() / "dump",
                                 .warn = [&](const Diagnostic& one) { warnings.push_back(one); }};
  const Device device = Device::hip(0, options);
  const std::uint64_t loads = stand_in_controls()->count_calls("hipModuleLoadData");
  device.load(bundle_for("gfx942"));
  device.load(bundle_for("gfx942"));
  CHECK(stand_in_controls()->count_calls("hipModuleLoadData") == loads + 1);
  CHECK(read_file(files_under(options.dump_folder, ".s").at(0)) == amdgcn_saxpy("gfx942"));

  // Another GPU's code in the entry shows that the entry is what gets loaded.
  const auto entry = files_under(options.cache_folder, ".wsmodule").at(0);
  constexpr SectionFormat format = {FindingKind::cache, 1};
  SectionFormat::Sections sections = format.unpack(read_file(entry), "entry");
  CHECK(sections["image"] == assembled_for("gfx942").machine_code());
  CHECK(warnings.empty());
  sections["image"] = assembled_for("gfx90a").machine_code();
  write_file(entry, format.pack(sections));
  const Device again = Device::hip(0, options);
  check_saxpy(again, Kernel(again, bundle_for("gfx942")));
  CHECK(
      has(warnings.at(0).message, "hipErrorNoBinaryForGpu; the module's text has been assembled"));
}

TEST_CASE("threads load and launch at once on both AMD GPUs", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const std::array devices = {Device::hip(0), Device::hip(1)};
  const auto work = [&](int number) {
    const Device& device = devices.at(number % 2);
    const Buffer x = device.upload(std::vector<float>(40, 1));
    const Buffer y = device.upload(std::vector<float>(40, 0));
    Kernel(device, bundle_for(device.info().target))
        .launch(device.create_stream(), {x.tensor(f32, {40}), y.tensor(f32, {40})}, {number});
    return static_cast<int>(y.download<float>().back());
  };
  std::array<std::future<int>, 6> results;
  for (int number = 0; number < std::ssize(results); ++number) {
    results.at(number) = std::async(std::launch::async, work, number);
  }
  for (int number = 0; number < std::ssize(results); ++number) {
    CHECK(results.at(number).get() == number);
  }
}

TEST_CASE("the C interface launches AMDGCN on ROCm tensors", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  constexpr DLDevice id = {kDLROCM, 1};
  const Buffer x = Device::hip(1).upload(std::vector<float>(4, 3));
  const Buffer y = Device::hip(1).upload(std::vector<float>(4, 1));
  WarpsmithDevice* device = nullptr;
  WarpsmithKernel* kernel = nullptr;
  REQUIRE(warpsmith_open(id, &device) == WARPSMITH_OK);
  REQUIRE(warpsmith_load_amdgcn(device, amdgcn_saxpy("gfx90a").c_str(),
                                embedding_file("saxpy.json").c_str(), &kernel) == WARPSMITH_OK);
  std::int64_t size = 4;
  std::array tensors = {DLTensor{x.data(), id, 1, {kDLFloat, 32, 1}, &size, nullptr, 0},
                        DLTensor{y.data(), id, 1, {kDLFloat, 32, 1}, &size, nullptr, 0}};
  WarpsmithScalar a = {};
  a.real = 2;
  const WarpsmithArguments arguments = {tensors.data(), tensors.size(), &a, 1};
  CHECK(warpsmith_launch(kernel, nullptr, arguments) == WARPSMITH_OK);
  CHECK(y.download<float>() == std::vector<float>(4, 7));
  stand_in_controls()->fail_after(0);
  CHECK(warpsmith_launch(kernel, nullptr, arguments) == WARPSMITH_FAILED);
  tensors[0].device = {kDLCUDA, 1};
  CHECK(warpsmith_launch(kernel, nullptr, arguments) == WARPSMITH_BAD_INPUT);
  CHECK(has(warpsmith_last_error(), "must be on hip:1, but is on cuda:1"));
  warpsmith_unload(kernel);
  warpsmith_close(device);
}

TEST_CASE("the command line compiles and runs AMDGCN", "[.hip]") {
  NEEDS_HIP_STAND_IN();
  const std::string program = WARPSMITH_BINARY_DIR "/warpsmith";
  const TempFolder folder;
  const std::string source = folder.write("kernel.s", amdgcn_saxpy("gfx942"));
  const std::string output = folder.path() / "saxpy.wsb";
  const auto compile = [&](const std::string& target) {
    return run_command({program, "compile", source, "--target", target, "-o", output, "--signature",
                        source_path("tests/data/embedding/saxpy.json")});
  };
  CHECK(has(compile("sm_90a").err, "is AMDGCN for gfx942, but the target is sm_90a"));
  REQUIRE(compile("gfx942").status == 0);
  const Device device = Device::hip();
  const auto load_with_no_assembler = [&] {
    const ScopedVariable chosen("WARPSMITH_ASSEMBLER", "none");
    return Kernel(device, Bundle::read(output));
  };
  check_saxpy(device, load_with_no_assembler());

  folder.write("x.bin", std::string("\0\0\x40\x40", 4));  // 3
  folder.write("y.bin", std::string("\0\0\xC0\x40", 4));  // 6
  folder.write("launch.json", R"({"kernel": "saxpy", "grid": [1], "block": [32],
    "buffers": {"x": {"file": "x.bin"}, "y": {"bytes": 4, "expect": "y.bin"}},
    "args": [{"f32": 2}, {"buffer": "x"}, {"buffer": "y"}, {"u32": 1}]})");
  const auto run = [&] {
    return run_command({program, "run", folder.path(), "--device", "hip"});
  };
  CHECK(has(run().out, "1 buffer compared on hip:0"));
  folder.write("kernel.ptx", "");
  CHECK(has(run().err, "both kernel.ptx and kernel.s"));
}

}  // namespace
}  // namespace warpsmith::test
