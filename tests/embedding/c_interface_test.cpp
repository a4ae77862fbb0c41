#include <cmath>
#include <deque>

#include "embedding/fixtures.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/warpsmith.h"

namespace warpsmith::test {
namespace {

using Sizes = std::vector<std::int64_t>;

constexpr DLDataType dl_f32 = {kDLFloat, 32, 1};
constexpr DLDataType dl_f16 = {kDLFloat, 16, 1};

// A C program's side of a call.
class Host {
 public:
  explicit Host(const Device& device)
      : device_(device), id_{device.info().id.kind == DeviceKind::cpu ? kDLCPU : kDLCUDA, 0} {
    REQUIRE(warpsmith_open(id_, &opened) == WARPSMITH_OK);
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { warpsmith_close(opened); }

  // Its memory has 256 elements, each with this value.
  DLTensor& add(Sizes shape, double value, DLDataType dtype = dl_f32) {
    const auto half = static_cast<std::uint16_t>(encode_float(f16, value));
    buffers_.push_back(dtype.bits == 16
                           ? device_.upload(std::vector(256, half))
                           : device_.upload(std::vector(256, static_cast<float>(value))));
    const auto rank = static_cast<int>(shape.size());
    return tensors.emplace_back(
        DLTensor{buffers_.back().data(), id_, rank, dtype, keep(std::move(shape)), nullptr, 0});
  }

  std::int64_t* keep(Sizes sizes) { return sizes_.emplace_back(std::move(sizes)).data(); }
  std::vector<float> floats(std::size_t tensor) const {
    return buffers_.at(tensor).download<float>();
  }

  WarpsmithArguments arguments() const {
    return {tensors.data(), tensors.size(), scalars.data(), scalars.size()};
  }

  // Empty if it succeeds.
  std::string call(const char* name) const {
    return warpsmith_call(opened, name, nullptr, arguments()) == WARPSMITH_OK
               ? ""
               : warpsmith_last_error();
  }

  WarpsmithDevice* opened = nullptr;
  std::vector<DLTensor> tensors;
  std::vector<WarpsmithScalar> scalars;

 private:
  Device device_;
  DLDevice id_;
  std::vector<Buffer> buffers_;
  std::deque<Sizes> sizes_;
};

TEST_ON_EVERY_DEVICE(c_launch, "C loads PTX or a bundle and launches it") {
  Host host(device);
  host.add({5}, 3);
  host.add({5}, 1).byte_offset = 4;
  host.scalars = {{.is_integer = 1, .integer = 2, .real = 0}};
  const std::string bytes = saxpy_bundle().bytes();
  std::array<WarpsmithKernel*, 2> kernels = {};
  REQUIRE(warpsmith_load_ptx(host.opened, embedding_file("saxpy.ptx").c_str(),
                             embedding_file("saxpy.json").c_str(), kernels.data()) == WARPSMITH_OK);
  REQUIRE(warpsmith_load_bundle(host.opened, bytes.data(), bytes.size(), "saxpy", &kernels[1]) ==
          WARPSMITH_OK);
  warpsmith_close(std::exchange(host.opened, nullptr));
  for (const WarpsmithKernel* kernel : kernels) {
    CHECK(warpsmith_launch(kernel, nullptr, host.arguments()) == WARPSMITH_OK);
  }
  std::vector<float> y = host.floats(1);
  y.resize(7);
  CHECK(y == std::vector<float>{1, 13, 13, 13, 13, 13, 1});
  std::ranges::for_each(kernels, warpsmith_unload);
}

TEST_ON_EVERY_DEVICE(c_tuned_bundle, "C follows a tuning file among a bundle's variants") {
  const TempFolder folder;
  const std::string path = folder.path() / "tuning.json";
  Tuning tuning;
  tuning.set(device.info(), {"add", "f32 3, f32 3"}, "any");
  tuning.write(path);
  Host host(device);
  host.add({3}, 0);
  host.add({3}, 0);
  const std::string bytes = adding_variants().bytes();
  WarpsmithKernel* add = nullptr;
  REQUIRE(warpsmith_load_bundle(host.opened, bytes.data(), bytes.size(), nullptr, &add) ==
          WARPSMITH_OK);
  const auto amount = [&] {
    REQUIRE(warpsmith_launch(add, nullptr, host.arguments()) == WARPSMITH_OK);
    return host.floats(1).at(0);
  };
  CHECK(amount() == 1);
  CHECK(warpsmith_use_tuning(host.opened, path.c_str()) == WARPSMITH_OK);
  CHECK(amount() == 3);
  CHECK(warpsmith_use_tuning(host.opened, folder.write("bad", "{").c_str()) == WARPSMITH_BAD_INPUT);
  CHECK(amount() == 3);
  CHECK(warpsmith_use_tuning(host.opened, nullptr) == WARPSMITH_OK);
  CHECK(amount() == 1);
  warpsmith_unload(add);
}

TEST_ON_EVERY_DEVICE(c_tuned_call, "C follows a tuning file in a call by name") {
  const TempFolder folder;
  const TempFolder dumps;
  const std::string path = folder.path() / "tuning.json";
  const Choices choices =
      presets_of(kernels::find_kernel("softmax")).at(0).choices(device.info(), {f32, {1, 256}});
  Tuning tuning;
  tuning.set(device.info(), choices.key, choices.list.at(1).config);
  tuning.write(path);
  const ScopedVariable dumping("WARPSMITH_DUMP_DIR", dumps.path().string());
  Host host(device);
  host.add({1, 256}, 1);
  host.add({1, 256}, 0);
  REQUIRE(warpsmith_use_tuning(host.opened, path.c_str()) == WARPSMITH_OK);
  CHECK(host.call("softmax").empty());
  CHECK(host.floats(1).at(0) == Approx(1.0 / 256));
  CHECK(read_file(files_under(dumps.path(), ".ptx").at(0)) == choices.list[1].plan.build().text);
}

TEST_ON_EVERY_DEVICE(c_epilogue, "C names a GEMM's epilogue") {
  Host host(device);
  host.add({8, 16}, 1, dl_f16);
  host.add({8, 16}, 2, dl_f16);
  host.add({8, 8}, 0);
  host.add({8}, -6, dl_f16);
  host.scalars = {{.is_integer = 0, .integer = 0, .real = 0.5}};
  CHECK(host.call("gemm+alpha+bias+relu").empty());
  CHECK(host.floats(2)[63] == 10);
  CHECK(host.call("gemm+bias+alpha").empty());
  CHECK(host.floats(2)[63] == 13);
  CHECK(has(host.call("gemm+alpha"), "it takes the 3 tensors a, b, c, but got 4"));
  CHECK(has(host.call("gemm+gleu"), "no option 'gleu'; use alpha, "));
}

TEST_ON_EVERY_DEVICE(c_workspace, "C provides a workspace") {
  Host host(device);
  host.add({2, 3, 4}, 1);
  std::size_t bytes = 1;
  REQUIRE(warpsmith_workspace_bytes(host.opened, "softmax", host.arguments(), &bytes) ==
          WARPSMITH_OK);
  CHECK(bytes == 0);
  REQUIRE(warpsmith_workspace_bytes(host.opened, "rms_norm_backward", host.arguments(), &bytes) ==
          WARPSMITH_OK);
  host.add({4}, 1);
  host.add({2, 3, 4}, 2);
  host.add({2, 3, 4}, 0);
  host.add({4}, 0);
  const Buffer workspace = device.allocate(bytes);
  host.add({static_cast<std::int64_t>(bytes)}, 0, {kDLUInt, 8, 1}).data = workspace.data();
  CHECK(host.call("rms_norm_backward").empty());
  CHECK(std::abs(host.floats(4)[3] - 12) < 1e-3);
  --host.tensors.back().shape[0];
  CHECK(has(host.call("rms_norm_backward"), "'workspace' must be a u8 vector of at least"));
}

// All scores are 0, so the log-sum-exp counts the keys that a query sees.
TEST_ON_EVERY_DEVICE(c_decode, "C decodes with lengths and the log-sum-exp") {
  const char* name = "attention_decode+lengths+lse";
  const Buffer zeros = device.allocate(600 * 128 * 2);
  zeros.fill(std::byte{0});
  const Buffer lengths = device.upload(std::vector<std::int32_t>{500});
  Host host(device);
  for (const std::int64_t rows : {2, 600, 600}) {
    host.add({1, 1, rows, 128}, 0, {kDLBfloat, 16, 1}).data = zeros.data();
  }
  host.add({1, 1, 2, 128}, 0, {kDLBfloat, 16, 1});
  host.add({1}, 0, {kDLInt, 32, 1}).data = lengths.data();
  host.add({1, 1, 2}, 0);
  std::size_t bytes = 0;
  REQUIRE(warpsmith_workspace_bytes(host.opened, name, host.arguments(), &bytes) == WARPSMITH_OK);
  const Buffer workspace = device.allocate(bytes);
  host.add({static_cast<std::int64_t>(bytes)}, 0, {kDLUInt, 8, 1}).data = workspace.data();
  CHECK(host.call(name).empty());
  CHECK(std::abs(host.floats(5)[0] - std::log(499)) < 1e-5);
  CHECK(std::abs(host.floats(5)[1] - std::log(500)) < 1e-5);
}

TEST_ON_EVERY_DEVICE(c_portable, "C calls the portable kernels by name") {
  Host host(device);
  host.add({200}, 2);
  host.add({200}, 0);
  host.add({200}, 0);
  CHECK(host.call("map+gate").empty());
  CHECK(host.floats(2)[199] == 1);
  CHECK(has(host.call("map"), "only C++ can pass it a function"));
  CHECK(host.call("vector_add").empty());
  CHECK(host.floats(2)[199] == 2);

  host.tensors.resize(2);
  host.tensors[1].shape[0] = 1;
  std::size_t bytes = 0;
  REQUIRE(warpsmith_workspace_bytes(host.opened, "reduce", host.arguments(), &bytes) ==
          WARPSMITH_OK);
  const Buffer workspace = device.allocate(bytes);
  host.add({static_cast<std::int64_t>(bytes)}, 0, {kDLUInt, 8, 1}).data = workspace.data();
  CHECK(host.call("reduce").empty());
  CHECK(host.floats(1)[0] == 400);
  CHECK(host.call("reduce+max").empty());
  CHECK(host.floats(1)[0] == 2);
  CHECK(has(host.call("reduce+max+min"), "but not both"));
}

TEST_ON_EVERY_DEVICE(c_sequence, "C launches a bundle of two launches with its workspace") {
  const PresetKernel backward = presets_of(kernels::find_kernel("rms_norm_backward")).front();
  const std::string stored = Bundle(backward.plan(device.info(), {f32, {6, 4}}).build()).bytes();
  Host host(device);
  WarpsmithKernel* kernel = nullptr;
  REQUIRE(warpsmith_load_bundle(host.opened, stored.data(), stored.size(), nullptr, &kernel) ==
          WARPSMITH_OK);
  host.add({6, 4}, 1);
  host.add({4}, 1);
  host.add({6, 4}, 2);
  host.add({6, 4}, 0);
  host.add({4}, 0);
  host.scalars.resize(1);
  CHECK(warpsmith_launch(kernel, nullptr, host.arguments()) == WARPSMITH_BAD_INPUT);
  CHECK(has(warpsmith_last_error(), "5 tensors and then a workspace"));
  std::size_t bytes = 0;
  REQUIRE(warpsmith_kernel_workspace_bytes(kernel, host.arguments(), &bytes) == WARPSMITH_OK);
  const Buffer workspace = device.allocate(bytes);
  host.add({static_cast<std::int64_t>(bytes)}, 0, {kDLUInt, 8, 1}).data = workspace.data();
  CHECK(warpsmith_launch(kernel, nullptr, host.arguments()) == WARPSMITH_OK);
  CHECK(std::abs(host.floats(4)[3] - 12) < 1e-3);
  warpsmith_unload(kernel);
}

TEST_CASE("a row kernel takes any rank, with rows that are evenly spaced or not") {
  Host host(Device::cpu());
  host.add({2, 1, 3, 4}, 1);
  host.add({2, 1, 3, 4}, 0).strides = host.keep({24, 999, 8, 1});
  CHECK(host.call("softmax").empty());
  CHECK(host.floats(1)[43] == 0.25);
  CHECK(host.floats(1)[44] == 0);
  host.tensors[1].strides[0] = 28;
  CHECK(host.call("softmax").empty());
  CHECK(host.floats(1)[44] == 0.25);
  host.tensors[1].shape = host.keep({3, 1, 2, 4});
  CHECK(has(host.call("softmax"), "'y' must have the shape [2, 1, 3, 4], but has [3, 1, 2, 4]"));
}

TEST_CASE("a wrong call from C gives a status and a message") {
  const auto refusal = [](const char* name, void (*change)(Host&)) {
    Host host(Device::cpu());
    host.add({2, 4}, 1);
    host.add({2, 4}, 0);
    change(host);
    CHECK(warpsmith_call(host.opened, name, nullptr, host.arguments()) == WARPSMITH_BAD_INPUT);
    return std::string(warpsmith_last_error());
  };
  const auto as_is = [](Host&) {
  };
  CHECK(has(refusal(nullptr, as_is), "'name' must not be null"));
  CHECK(has(refusal("sofmax", as_is), "there is no kernel 'sofmax'"));
  CHECK(has(refusal("softmax+causal", as_is), "no option 'causal'"));
  CHECK(has(refusal("swiglu", as_is), "the 3 tensors gate, up, y, but got 2"));
  CHECK(has(refusal("softmax", [](Host& h) { h.scalars.resize(1); }), "at most 0 scalars"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[1].ndim = -1; }),
            "tensor 1, counting from 0, has rank -1"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[0].shape = nullptr; }), "null shape"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[0].data = nullptr; }), "address is null"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[0].dtype.lanes = 2; }), "2 lanes"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[1].dtype = dl_f16; }), "'y' must be f32"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[1].device = {kDLCUDA, 1}; }), "on cuda:1"));
  CHECK(has(refusal("softmax", [](Host& h) { h.tensors[1].device = {kDLVulkan, 0}; }), "type 7"));
}

TEST_CASE("C tells its kinds of failure apart") {
  const Host host(Device::cpu());
  WarpsmithDevice* device = host.opened;
  CHECK(warpsmith_open({kDLCUDA, 999}, &device) == WARPSMITH_UNAVAILABLE);
  CHECK(device == nullptr);
  CHECK(warpsmith_open({kDLCPU, 0}, nullptr) == WARPSMITH_BAD_INPUT);
  CHECK(warpsmith_call(nullptr, "softmax", nullptr, {}) == WARPSMITH_BAD_INPUT);
  CHECK(warpsmith_call(host.opened, "softmax", nullptr, {nullptr, 2, nullptr, 0}) ==
        WARPSMITH_BAD_INPUT);
  CHECK(warpsmith_launch(nullptr, nullptr, {}) == WARPSMITH_BAD_INPUT);

  WarpsmithKernel* kernel = nullptr;
  CHECK(warpsmith_load_bundle(host.opened, "junk", 4, nullptr, &kernel) == WARPSMITH_BAD_INPUT);
  REQUIRE(warpsmith_load_ptx(host.opened,
                             ".version 8.0\n.target sm_80\n.entry k() { bar.sync 0, 64; }",
                             R"({"grid": [1], "block": [32]})", &kernel) == WARPSMITH_OK);
  CHECK(warpsmith_launch(kernel, nullptr, {}) == WARPSMITH_KERNEL_FAULT);
  CHECK(has(warpsmith_last_error(), "<ptx>:3:"));
  warpsmith_unload(kernel);
  warpsmith_unload(nullptr);
}

TEST_CASE("the shared library exports only its own symbols") {
  NEEDS_TOOL("nm");
  const std::string listing =
      run_command({"nm", "--dynamic", "--defined-only", WARPSMITH_SHARED_LIBRARY}).out;
  const std::string header = read_file(source_path("include/warpsmith/warpsmith.h"));
  const std::vector<std::string_view> lines = split(trim(listing), '\n');
  CHECK(lines.size() == 14);
  for (const std::string_view line : lines) {
    CHECK(has(header, std::string(line.substr(line.rfind(' '))) + "("));
  }
}

}  // namespace
}  // namespace warpsmith::test
