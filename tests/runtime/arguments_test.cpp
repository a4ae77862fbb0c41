// An argument reaches the kernel as the number that it was, or is refused.
#include <bit>
#include <cmath>
#include <limits>

#include "cli/running.hpp"
#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/tile/builder.hpp"
#include "warpsmith/warpsmith.h"

namespace warpsmith::test {
namespace {

constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;

Program echo(Type type) {
  return tile::build("echo", "sm_90a", 1, [&](tile::Builder& k) {
    const tile::View out = k.output("out", type, {1});
    k.store(out.at({0}), k.scalar("value", type));
  });
}

// The bits that the kernel gets. Empty if the launch is refused.
std::optional<std::uint64_t> passed(Type type, Number value) {
  const Device device = Device::cpu();
  const Buffer out = device.upload(std::vector<std::uint64_t>(1));
  try {
    Kernel(device, echo(type)).launch(device.create_stream(), {out.tensor(type, {1})}, {value});
  } catch (const Error& error) {
    CHECK(has(error.what(), "'value' must be"));
    return std::nullopt;
  }
  return out.download<std::uint64_t>()[0];
}

TEST_CASE("an integer scalar takes exactly the range of its type") {
  CHECK(passed(u64, ~std::uint64_t{0}) == ~std::uint64_t{0});
  CHECK(passed(u64, top_bit) == top_bit);
  CHECK(passed(s64, std::numeric_limits<std::int64_t>::min()) == top_bit);
  CHECK(passed(s8, -128) == 0x80);
  CHECK(passed(b64, -1) == ~std::uint64_t{0});
  CHECK_FALSE(passed(u64, -1));
  CHECK_FALSE(passed(s64, top_bit));
  CHECK_FALSE(passed(s32, ~std::uint64_t{0}));
  CHECK_FALSE(passed(u8, 256));
  CHECK_FALSE(passed(u32, 1.0));
}

TEST_CASE("a float scalar is rounded, but never to infinity or to zero") {
  CHECK(passed(f32, top_bit) == std::bit_cast<std::uint32_t>(0x1p63F));
  CHECK(passed(f32, -INFINITY) == 0xFF80'0000);
  CHECK(passed(f32, 1e-45) == 1);
  CHECK(passed(f16, 65504) == 0x7BFF);
  CHECK(passed(f16, NAN) == 0x7FFF);
  CHECK(passed(e4m3, 448) == 0x7E);
  CHECK_FALSE(passed(f32, 1e39));
  CHECK_FALSE(passed(f32, 1e-50));
  CHECK_FALSE(passed(f16, 100000));
  CHECK_FALSE(passed(f16, 1e-9));
  CHECK_FALSE(passed(e4m3, 500));
  CHECK_FALSE(passed(e4m3, INFINITY));
}

// The same, through the C interface.
std::optional<std::uint64_t> passed_from_c(Type type, const WarpsmithScalar& value) {
  WarpsmithDevice* device = nullptr;
  WarpsmithKernel* kernel = nullptr;
  const std::string bytes = Bundle(echo(type)).bytes();
  REQUIRE(warpsmith_open({kDLCPU, 0}, &device) == WARPSMITH_OK);
  REQUIRE(warpsmith_load_bundle(device, bytes.data(), bytes.size(), nullptr, &kernel) ==
          WARPSMITH_OK);
  std::uint64_t bits = 0;
  std::int64_t size = 1;
  const DLDataType dtype = {static_cast<std::uint8_t>(is_float(type) ? kDLFloat : kDLUInt), 64, 1};
  const DLTensor out = {&bits, {kDLCPU, 0}, 1, dtype, &size, nullptr, 0};
  const WarpsmithStatus status = warpsmith_launch(kernel, nullptr, {&out, 1, &value, 1});
  warpsmith_unload(kernel);
  warpsmith_close(device);
  return status == WARPSMITH_OK ? std::optional(bits) : std::nullopt;
}

TEST_CASE("a C scalar is whichever of its fields was written") {
  CHECK(passed_from_c(u64, {0, 3, 0}) == 3);
  CHECK(passed_from_c(u64, {0, 0, 0}) == 0);
  CHECK(passed_from_c(u64, {WARPSMITH_UINT64, -1, 0}) == ~std::uint64_t{0});
  CHECK(passed_from_c(f64, {0, 3, 0}) == std::bit_cast<std::uint64_t>(3.0));
  CHECK(passed_from_c(f64, {0, 0, -0.0}) == top_bit);
  CHECK_FALSE(passed_from_c(u64, {1, -1, 0}));
  CHECK_FALSE(passed_from_c(f64, {0, 3, 0.5}));
  CHECK_FALSE(passed_from_c(f64, {1, 0, 0.5}));
}

std::string amdgcn_with_arguments() {
  amdgcn::ModuleBuilder module("gfx942");
  module.kernel("test", [](amdgcn::Builder& k) {
    k.argument(f32, "a");
    k.argument(u32, "n");
    k.pointer("x");
    k.argument(b32, "any");
    k << amdgcn::s_endpgm();
  });
  return module.text();
}

std::string ptx_with_arguments() {
  return build_text([](ptx::Builder& k) {
    k.param(f32, "a");
    k.param(u32, "n");
    k.param(u64, "x");
    k.param(b32, "any");
  });
}

TEST_CASE("a raw launch refuses an integer for a float, and a float for an integer") {
  const Device device = Device::cpu();
  const Function function =
      device.load(GENERATE(ptx_with_arguments(), amdgcn_with_arguments())).function("test");
  const auto launch = [&](std::initializer_list<ParameterBytes> arguments) {
    device.create_stream().launch(function, {}, arguments);
  };
  const void* pointer = &device;
  const int bits = 0x4000'0000;
  CHECK_NOTHROW(launch({2.0F, -1, pointer, 1.0F}));
  CHECK_NOTHROW(launch({0, 1U, pointer, 1}));
  CHECK_NOTHROW(launch({{&bits, sizeof bits}, 1U, pointer, 1}));
  CHECK(has(error_of([&] { launch({2, 1, pointer, 1}); }).message,
            "parameter 1 (a) is f32, and would misread the bits of an integer"));
  CHECK(has(error_of([&] { launch({2.0F, 1.0F, pointer, 1}); }).message, "parameter 2 (n) is u32"));
  CHECK(has(error_of([&] { launch({2.0F, 1, 1.0, 1}); }).message, "parameter 3 (x) is u64"));
}

TEST_CASE("a raw launch refuses an integer for a tile kernel's float scalar") {
  const Program program =
      tile::build("test", GENERATE("sm_90a", "gfx942"), 64, [](tile::Builder& k) {
        k.scalar("a", f32);
        k.grid(1);
      });
  const Device device = Device::cpu();
  const Function function = device.load(program.text).function("test");
  const auto launch = [&](ParameterBytes argument) {
    device.create_stream().launch(function, {.block = {64}}, {argument});
  };
  CHECK_NOTHROW(launch(2.0F));
  CHECK(has(error_of([&] { launch(2); }).message, "parameter 1 (a) is f32"));
}

TEST_CASE("a signature that passes an integer for a float gets a warning") {
  std::vector<Diagnostic> heard;
  const Device device =
      Device::cpu({}, {.warn = [&](const Diagnostic& warning) { heard.push_back(warning); }});
  Signature signature = saxpy_bundle().signatures().at("saxpy");
  const Kernel right(device, {embedding_file("saxpy.ptx"), "saxpy", signature});
  CHECK(heard.empty());
  signature.scalars[0].type = s32;
  const Kernel wrong(device, {embedding_file("saxpy.ptx"), "saxpy", signature});
  REQUIRE(heard.size() == 1);
  CHECK(heard[0].kind == "argument");
  CHECK(has(heard[0].message, "parameter 1 (a) is f32"));
}

TEST_CASE("a launch case that passes an integer for a float runs, with a warning") {
  const TempFolder folder;
  folder.write("kernel.ptx", ptx_with_arguments());
  folder.write("launch.json", R"({"kernel": "test", "grid": [1], "block": [1], "buffers": {},
      "args": [{"u32": 2}, {"f32": 32}, {"u64": 0}, {"f32": 1}]})");
  const CommandResult result = warpsmith({"run", folder.path().string()});
  CHECK(result.status == 0);
  CHECK(has(result.err, "parameter 1 (a) is f32, and would misread the bits of an integer"));
  CHECK(has(result.err, "parameter 2 (n) is u32, and would misread the bits of this f32"));
  CHECK_FALSE(has(result.err, "parameter 4"));
}

TEST_CASE("an upload refuses a value that its integer type cannot hold") {
  const Device device = Device::cpu();
  CHECK(device.upload_as(s8, {-128.9, 127.9}).download_as(s8) == std::vector<double>{-128, 127});
  CHECK(device.upload_as(u64, {0x1p63}).download<std::uint64_t>()[0] == top_bit);
  CHECK(has(error_of([&] { device.upload_as(u8, {1, 256}); }).message, "element 1 is 256"));
  CHECK(has(error_of([&] { device.upload_as(u32, {-1}); }).message, "not fit in u32"));
}

TEST_CASE("plans with no variant do not share their code") {
  const Device device = Device::cpu();
  const auto type_of_scalar = [&](Type type) {
    return device.load(Plan{"", [=] { return echo(type); }}).signature().scalars[0].type;
  };
  CHECK(type_of_scalar(f32) == f32);
  CHECK(type_of_scalar(u32) == u32);
}

}  // namespace
}  // namespace warpsmith::test
