// The host reads and writes a module's variables.
#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::test {
namespace {

using Words = std::vector<std::uint32_t>;

// Adds `steps[1]` to `total`.
Program counting_program(const std::string& target) {
  ptx::ModuleBuilder module(target);
  module.variable(Space::constant, {.type = u8, .name = "unused", .count = 3});
  const Variable steps = module.variable(
      Space::constant, {.type = u32, .name = "steps", .count = 2, .values = {1, 2}});
  const Variable total =
      module.variable(Space::global, {.type = u32, .name = "total", .values = {10}});
  const ptx::BuiltKernel built = module.kernel("count", [&](ptx::Builder& k) {
    k.reqntid({1});
    const Reg step = k.reg(u32);
    k << ptx::ld.const_.u32(step, mem(steps, 4));
    k << ptx::red.global.add.u32(mem(total), step);
  });
  return {ptx::emit(module.ir()), "count", built.signature};
}

// Copies `steps[1]` to `total`.
Program amdgcn_program() {
  using amdgcn::Data;
  constexpr auto global = amdgcn::Linkage::global;
  constexpr auto visible = amdgcn::Visibility::protected_;
  amdgcn::ModuleBuilder module("gfx942", {.inserts_waits = true});
  module.data("own", {}, {Data::zeros(12)});
  module.data("concealed", {.linkage = global, .visibility = amdgcn::Visibility::hidden},
              {Data::zeros(4)});
  module.data("steps", {.linkage = global, .visibility = visible}, {{u32, {1, 2}}});
  module.data("total", {.section = ".bss", .linkage = global, .visibility = visible},
              {Data::zeros(4)});
  const Signature signature = module.kernel("copy", [](amdgcn::Builder& k) {
    k.workgroup_size({1});
    const amdgcn::Gprs value = k.vgprs(1);
    k << amdgcn::global_load_dword(value, k.thread_ids(), k.load_address("steps"), {.offset = 4});
    k << amdgcn::global_store_dword(k.thread_ids(), value, k.load_address("total"));
    k << amdgcn::s_endpgm();
  });
  return {module.text(), "copy", signature};
}

void check_amdgcn_variables(const LoadedModule& module) {
  CHECK(module.variables() == std::vector<std::string>{"total", "steps"});
  CHECK(module.variable("steps").download<std::uint32_t>() == Words{1, 2});
  CHECK(module.variable("total").download<std::uint32_t>() == Words{0});
  module.variable("steps").upload(Words{5, 6});
  CHECK(module.variable("steps").download<std::uint32_t>() == Words{5, 6});
  for (const char* name : {"own", "concealed", "copy"}) {
    CHECK(has(to_string(error_of([&] { module.variable(name); })), "is .globl or .weak"));
  }
}

TEST_ON_EVERY_DEVICE(shares_variables, "the host and a kernel share a module's variables") {
  const Kernel count(device, counting_program(device.info().target));
  const Stream stream = device.create_stream();
  count.launch(stream, {});
  CHECK(count.variable("total").download<std::uint32_t>() == Words{12});
  count.variable("steps").upload(Words{0, 100});
  count.launch(stream, {});
  CHECK(count.variable("total").download<std::uint32_t>() == Words{112});
  stream.copy(count.variable("steps").data(), count.variable("total").data(), 4);
  CHECK(count.variable("steps").download<std::uint32_t>() == Words{112, 100});
}

TEST_ON_EVERY_DEVICE(checks_variables, "a variable's name and size are checked") {
  const LoadedModule module = device.load(counting_program(device.info().target).text, "k.ptx");
  CHECK(error_of([&] { module.variable("totl"); }).message ==
        "k.ptx has no variable named 'totl'; it has unused, steps, total");
  CHECK(has(error_of([&] { module.variable("steps").upload(Words{7, 8, 9}); }).message,
            "12 bytes at offset 0 do not fit in a buffer of 8 bytes"));
  CHECK(module.variable("steps").download<std::uint32_t>() == Words{1, 2});
}

TEST_ON_EVERY_DEVICE(own_variables, "each load has its own variables, which keep it loaded") {
  const std::string text =
      ".version 7.0\n.target sm_80\n.address_size 64\n"
      ".visible .const .u32 scale = 3;\n.visible .entry k() { ret; }\n";
  const Buffer first = device.load(text).variable("scale");
  first.upload(Words{4});
  device.create_stream().synchronize();
  CHECK(device.load(text).variable("scale").download<std::uint32_t>() == Words{3});
  CHECK(first.download<std::uint32_t>() == Words{4});
}

TEST_CASE("a sequence gives a variable only if one launch has it") {
  const Device device = Device::cpu();
  const Program count = counting_program("sm_90a");
  const Program idle =
      ptx::build_program("idle", "sm_90a", [](ptx::Builder& k) { k.reqntid({1}); });
  const auto sequence_of = [&](const Program& first, const Program& second) {
    return Kernel(device, in_sequence("both", {{first}, {second}}));
  };
  CHECK(sequence_of(idle, count).variable("total").download<std::uint32_t>() == Words{10});
  CHECK(has(error_of([&] { sequence_of(count, count).variable("total"); }).message, "modules()"));
  CHECK(has(error_of([&] { sequence_of(idle, idle).variable("total"); }).message, "no module"));
}

TEST_CASE("the host and an AMDGCN kernel share the module's data") {
  const Device device = Device::cpu({.target = "gfx942"});
  const Kernel copy(device, amdgcn_program());
  check_amdgcn_variables(copy.modules().at(0));
  copy.launch(device.create_stream(), {});
  CHECK(copy.variable("total").download<std::uint32_t>() == Words{6});
}

TEST_CASE("a variable's size is read as compilers write it") {
  const Device device = Device::cpu({.target = "gfx942"});
  const LoadedModule module =
      device.load(amdgcn_program().text +
                  ".data\n.globl a, b\na: .long 7, 8\n.size a, 4\nb: .long 9\n"
                  ".size b, 400\n.comm c, 24, 8\n");
  CHECK(module.variable("a").download<std::uint32_t>() == Words{7});
  CHECK(module.variable("c").size() == 24);
  CHECK(has(error_of([&] { module.variable("b"); }).message, "reaches beyond its section"));
}

TEST_CASE("the HIP device finds a module's variables", "[.hip]") {
  NEEDS_STAND_IN();
  NEEDS_TOOL("ld.lld-22");
  check_amdgcn_variables(Device::hip().load(amdgcn_program().text));
}

}  // namespace
}  // namespace warpsmith::test
