// A spill or another loss that the compiler reports reaches the user once.
#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/warpsmith.h"

namespace warpsmith::test {
namespace {

constexpr const char* spilling_log = R"(ptxas info    : Function properties for saxpy
    24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads
)";
constexpr const char* spill_message =
    "'saxpy' spills registers to local memory: 20 bytes spill stores, 28 bytes spill loads";

// It holds 64 values at once in 24 registers.
std::string spilling_text() {
  return build_text([](ptx::Builder& k) {
    k.maxnreg(24);
    const Reg data = k.load_param(u64, "data");
    const Regs values = k.regs(u32, 64);
    for (int i = 0; i < values.size(); ++i) {
      k << ptx::ld.volatile_.global.u32(values[i], mem(data, 4 * i));
    }
    for (int i = 0; i < values.size(); ++i) {
      k << ptx::st.volatile_.global.u32(mem(data, 4 * i), values[63 - i]);
    }
  });
}

// With no bound on its block, ptxas cannot know how many registers it starts with.
std::string text_with_ignored_setmaxnreg() {
  return build_text([](ptx::Builder& k) { k << ptx::setmaxnreg.inc.sync.aligned.u32(64); });
}

struct Heard {
  WarningHandler handler() {
    return [this](const Diagnostic& warning) {
      messages.push_back(warning.message);
    };
  }

  std::vector<std::string> messages;
};

TEST_CASE("a compiler's log becomes one warning with each kind of loss") {
  const std::string injected = "(C7519) warpgroup.arrive is injected in around line ";
  const std::string serialized =
      "(C7515) Potential Performance Loss: wgmma.mma_async is serialized";
  const std::string clean = R"(ptxas info    : Function properties for other
    16 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 168 registers
)";
  CHECK(!loss_of_speed(clean, "k.ptx"));
  const Diagnostic warning =
      loss_of_speed("ptxas-12 info    : " + serialized + "\r\ninfo : " + injected +
                        "7\ninfo : " + injected + "9\n" + clean + spilling_log,
                    "k.ptx")
          .value();
  CHECK(warning.severity == Severity::warning);
  CHECK(warning.kind == "performance");
  CHECK(warning.message == serialized);
  CHECK(warning.notes == std::vector<std::string>{injected + "7", spill_message});
}

void check_both_losses(const Heard& heard) {
  REQUIRE(heard.messages.size() == 2);
  CHECK(has(heard.messages[0], "'test' spills registers to local memory: "));
  CHECK(has(heard.messages[1], "'setmaxnreg' ignored"));
}

TEST_CASE("the losses that ptxas reports are heard") {
  NEEDS_TOOL("ptxas");
  Heard heard;
  set_warning_handler(heard.handler());
  saxpy_bundle().assemble("sm_90a");
  Bundle(spilling_text()).assemble("sm_90a");
  Bundle(text_with_ignored_setmaxnreg()).assemble("sm_90a");
  set_warning_handler({});
  check_both_losses(heard);
}

TEST_CASE("the losses that the driver reports are heard", "[gpu][hardware]") {
  NEEDS_HOPPER();
  Heard heard;
  const Device device = Device::cuda(0, {.warn = heard.handler()});
  // A comment that no run has had keeps the driver from finding the module in its own cache.
  const std::string fresh = "// " + TempFolder().path().string() + "\n";
  device.load(saxpy_bundle()).function("saxpy");
  device.load(spilling_text() + fresh).function("test");
  device.load(text_with_ignored_setmaxnreg() + fresh).function("test");
  check_both_losses(heard);
}

TEST_CASE("a loss in the driver's log is heard once", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas("1", spilling_log);
  const ScopedVariable compiler("STAND_IN_PTXAS", "ptxas");
  Heard heard;
  const Device device = Device::cuda(0, {.warn = heard.handler()});
  for (const char* copy : {"// first\n", "// second\n"}) {
    device.load(embedding_file("saxpy.ptx") + copy).function("saxpy");
  }
  CHECK(heard.messages == std::vector<std::string>{spill_message});
}

TEST_CASE("a spill is heard of when the driver has the module in its own cache", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas("1", spilling_log);
  const ScopedVariable compiler("STAND_IN_PTXAS", "ptxas");
  const ScopedVariable cached("STAND_IN_JIT_IS_CACHED", "1");
  Heard heard;
  const Device device = Device::cuda(0, {.warn = heard.handler()});
  device.load(build_text([](ptx::Builder& k) { k.printf("{}", {ptx::tid.x}); })).function("test");
  CHECK(heard.messages.empty());
  const LoadedModule module = device.load(spilling_text());
  module.function("test");
  module.function("test");
  REQUIRE(heard.messages.size() == 1);
  CHECK(heard.messages[0] == "'test' spills registers to local memory: 24 bytes a thread");
}

TEST_CASE("a hit in the disk cache warns as the compilation did", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas("1", spilling_log);
  const TempFolder folder;
  for (int process = 0; process < 2; ++process) {
    Heard heard;
    Device::cuda(0, {.cache_folder = folder.path(), .warn = heard.handler()}).load(saxpy_bundle());
    CHECK(heard.messages == std::vector<std::string>{spill_message});
  }
  CHECK(ptxas.count_compiles() == 1);
}

TEST_CASE("a bundle warns as it is assembled and where its machine code is loaded", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas("1", spilling_log);
  Heard assembling;
  set_warning_handler(assembling.handler());
  Bundle bundle = saxpy_bundle();
  bundle.assemble("sm_90a");
  Device::cuda(0, {}).load(bundle);
  set_warning_handler({});
  CHECK(assembling.messages == std::vector<std::string>{spill_message});

  Heard loading;
  const Bundle stored = Bundle::parse(bundle.bytes());
  Device::cpu({}, {.warn = loading.handler()}).load(stored);
  CHECK(loading.messages.empty());
  Device::cuda(0, {.warn = loading.handler()}).load(stored);
  CHECK(loading.messages == assembling.messages);
}

TEST_CASE("a C program can take the warnings", "[stand-in]") {
  NEEDS_STAND_IN();
  const StandInPtxas ptxas("1", spilling_log);
  const ScopedVariable compiler("STAND_IN_PTXAS", "ptxas");
  std::vector<std::string> texts;
  const auto keep = [](const char* text, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(text);
  };
  REQUIRE(warpsmith_set_warning_handler(keep, &texts) == WARPSMITH_OK);
  for (const int gpu : {0, 1}) {
    WarpsmithDevice* device = nullptr;
    WarpsmithKernel* kernel = nullptr;
    CHECK(warpsmith_open({kDLCUDA, gpu}, &device) == WARPSMITH_OK);
    CHECK(warpsmith_load_ptx(device, embedding_file("saxpy.ptx").c_str(),
                             embedding_file("saxpy.json").c_str(), &kernel) == WARPSMITH_OK);
    warpsmith_unload(kernel);
    warpsmith_close(device);
  }
  warpsmith_set_warning_handler(nullptr, nullptr);
  CHECK(texts == std::vector{"<ptx>: warning: " + std::string(spill_message) + " [performance]"});
}

TEST_CASE("the command line warns on standard error and still succeeds") {
  NEEDS_TOOL("ptxas");
  const TempFolder folder;
  const std::string program = WARPSMITH_BINARY_DIR "/warpsmith";
  const std::string source = folder.write("kernel.ptx", spilling_text());
  const auto compile = [&](const std::string& name) {
    return run_command(
        {program, "compile", source, "--target", "sm_90a", "-o", folder.path() / name});
  };
  folder.write("launch.json", R"({"kernel": "test", "grid": [1], "block": [1],
    "buffers": {"data": {"bytes": 256}}, "args": [{"buffer": "data"}]})");
  const CommandResult run =
      run_command({"env", "LD_LIBRARY_PATH=" + std::string(WARPSMITH_STAND_IN_DIR),
                   "STAND_IN_PTXAS=ptxas", program, "run", folder.path(), "--device", "cuda"});
  for (const CommandResult& result : {compile("a.wsb"), compile("b.wsb"), run}) {
    CHECK(result.status == 0);
    CHECK(has(result.err, "warpsmith: " + source + ": warning: 'test' spills registers"));
    CHECK(result.out.find("spill") == std::string::npos);
  }
  CHECK(read_file(folder.path() / "a.wsb") == read_file(folder.path() / "b.wsb"));
}

}  // namespace
}  // namespace warpsmith::test
