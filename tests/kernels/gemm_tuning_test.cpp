#include "warpsmith/kernels/gemm_tuning.hpp"

#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

using kernels::GemmConfig;
using kernels::GemmTuning;

// As the first release wrote it. Every later one must read it.
constexpr std::string_view version_1 = R"({"version": 1, "gemm": [
  {"device": "CPU device", "problem": "16x64x512 bf16 to bf16 kk",
   "tile_m": 64, "tile_n": 16, "multicast": 1, "splits": 8, "swapped": true}]})";
constexpr GemmConfig stored = {64, 16, 1, 8, true};

TEST_CASE("a tuning file gives its choice for that device and problem only") {
  const TempFolder folder;
  GemmTuning tuning =
      GemmTuning::read(folder.write("t.json", "\xEF\xBB\xBF\r\n" + std::string(version_1)));
  const DeviceInfo device = strict_cpu().info();
  tuning.set(device, {8, 8, 8}, {}, {64, 64});
  tuning.write(folder.path() / "t.json");
  tuning = GemmTuning::read(folder.path() / "t.json");
  CHECK((tuning.find(device, {16, 64, 512}) == stored));
  CHECK((tuning.find(device, {8, 8, 8}) == GemmConfig{64, 64}));
  CHECK(!tuning.find({.name = "another"}, {16, 64, 512}));
  CHECK(!tuning.find(device, {16, 64, 512, f16}));
  CHECK(!tuning.find(device, {16, 64, 512}, {kernels::epilogues::swiglu()}));
  CHECK(!tuning.find(device, {.m = 16, .n = 64, .k = 512, .alignment = 2}));
}

TEST_CASE("a tuning file holds the choices of any kernel") {
  const TempFolder folder;
  const DeviceInfo device = strict_cpu().info();
  const kernels::Choices choices = {{"mine", "8 rows"}, {{"first", {}}, {"second", {}}}};
  kernels::Tuning tuning = kernels::Tuning::read(folder.write("t.json", version_1));
  CHECK(tuning.pick(device, choices).config == "first");
  tuning.set(device, choices.key, "second");
  tuning.write(folder.path() / "t.json");

  tuning = kernels::Tuning::read(folder.path() / "t.json");
  CHECK(tuning.pick(device, choices).config == "second");
  CHECK(tuning.pick({.name = "another"}, choices).config == "first");
  CHECK(tuning.pick(device, kernels::gemm_choices(device, {16, 64, 512})).config ==
        to_string(stored));
}

TEST_CASE("gemm runs the tuned configuration") {
  const TempFolder folder;
  const GemmTuning tuning = GemmTuning::read(folder.write("t.json", version_1));
  std::string trace;
  const Device device = strict_cpu(
      {.trace = TracedThread{7, 0}, .print = [&](std::string_view text) { trace += text; }});
  const Buffer zeros = device.upload(std::vector<std::uint16_t>(64 * 512));
  const Buffer c = device.allocate(2048);
  kernels::gemm(device.create_stream(), zeros.tensor(bf16, {16, 512}),
                zeros.tensor(bf16, {64, 512}), c.tensor(bf16, {16, 64}), {.tuning = &tuning});
  CHECK(has(trace, "%first_slice=7"));
}

TEST_CASE("a wrong tuning file names its fault") {
  const auto refusal = [](std::string_view from, std::string_view to) {
    std::string text(version_1);
    const TempFolder folder;
    return to_string(error_of([&] {
      GemmTuning::read(folder.write("t.json", text.replace(text.find(from), from.size(), to)));
    }));
  };
  CHECK(has(refusal("1,", "3,"), "format version 3"));
  CHECK(has(refusal("]}", ""), "t.json"));
  CHECK(has(refusal("\"splits\"", "\"split\""), "did you mean 'splits'?"));
  CHECK(has(refusal("8,", "-8,"), "gemm[0].splits must be an integer"));
  CHECK(has(refusal("\"splits\"", "\"tile_m\""), "t.json:3:"));
  CHECK(has(refusal("}]", R"(}, {"device": "CPU device", "problem": "16x64x512 bf16 to bf16 kk",
      "tile_m": 64, "tile_n": 16, "multicast": 1, "splits": 4, "swapped": true}])"),
            "gemm[1] makes a second choice"));
  CHECK(has(refusal("true", std::string(100000, '[')), "nests deeper"));
  CHECK(has(error_of([] { GemmTuning::read("no/such.json"); }).message, "no/such.json"));
  CHECK(has(error_of([] { GemmTuning().write("no/such.json"); }).message, "cannot write"));
}

}  // namespace
}  // namespace warpsmith::test
