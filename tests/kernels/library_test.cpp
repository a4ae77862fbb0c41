// What holds for every kernel of the library, whichever kernels there are.
#include "warpsmith/kernels/library.hpp"

#include <regex>
#include <set>

#include "bench/method/catalog.hpp"
#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("each library kernel has a preset with a reference, and names that Python takes") {
  const std::regex identifier("[a-z][a-z0-9_]*");
  std::set<std::string> presets;
  for (const KernelDescription& kernel : kernels::library()) {
    INFO(kernel.name);
    CHECK(&kernels::find_kernel(kernel.name) == &kernel);
    CHECK(std::regex_match(kernel.name, identifier));
    CHECK(!kernel.summary.empty());
    CHECK(!kernel.presets.empty());
    for (const TensorDescription& tensor : kernel.tensors) {
      CHECK(std::regex_match(tensor.name, identifier));
    }
    for (const PresetKernel& preset : presets_of(kernel)) {
      CHECK(presets.insert(preset.name).second);
      CHECK(bench::find_benchmark(preset.name).description == &kernel);
    }
  }
  CHECK(presets.contains("gemm_fp8"));
}

void check_agreement(const PresetKernel& kernel, const KernelProblem& problem) {
  const KernelDescription& description = *kernel.description;
  const Plan plan = kernel.plan({}, problem);
  const Signature signature = plan.build().signature;
  const std::vector tensors = description.tensors_with(kernel.options);
  const std::vector shaped = kernel.tensors(problem);
  REQUIRE(signature.tensors.size() >= tensors.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    CHECK(signature.tensors[i].name == tensors[i]->name);
    CHECK(signature.tensors[i].direction == tensors[i]->direction);
    CHECK(signature.tensors[i].dtype == shaped[i].dtype);
  }
  const std::vector scalars = description.scalars_with(kernel.options);
  REQUIRE(signature.scalars.size() == scalars.size());
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    CHECK(signature.scalars[i].name == scalars[i]->name);
    CHECK(signature.scalars[i].type == scalars[i]->type);
  }
  CHECK((plan.workspace_bytes == 0 || description.takes_workspace));
}

TEST_CASE("each library kernel's description agrees with the signature that it builds") {
  for (const bench::Benchmark& kernel : bench::catalog()) {
    INFO(kernel.name);
    check_agreement(kernel, kernel.large);
    check_agreement(kernel, kernel.small);
  }
}

// `emplace` evaluates a defaulted `Location` inside the standard library.
TEST_CASE("no library kernel's line information names a header of the build machine") {
  for (const bench::Benchmark& kernel : bench::catalog()) {
    INFO(kernel.name);
    CHECK(!has(kernel.plan({}, kernel.large).build().text, " \"/"));
  }
}

TEST_CASE("a reduction by name sums s32 in 64 bits, over many parts or none") {
  for (const char* name : {"cpu:sm_80", "cpu:gfx942"}) {
    const Device device = Device::open(name);
    std::vector<std::int32_t> values(9000, 2'000'000'000);
    std::fill(values.begin() + 4500, values.end(), -1'999'999'999);
    const Buffer x = device.upload(values);
    const Buffer result = device.allocate(4);
    const Tensor workspace = device.allocate(8192).tensor(u8, {8192});
    for (const auto& [size, sum] : {std::pair(9000, 4500), std::pair(0, 0)}) {
      kernels::find_kernel("reduce").launch(
          device.create_stream(), {x.tensor(s32, {size}), result.tensor(s32, {1}), workspace});
      CHECK(result.download<std::int32_t>()[0] == sum);
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
