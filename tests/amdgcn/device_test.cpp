// Holds the CPU device to what clang makes of the same source for the host, and to the spec.
#include <bit>
#include <regex>

#include <dlfcn.h>
#include <fmt/core.h>

#include "amdgcn/checking.hpp"
#include "amdgcn/sweep.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using Words = std::vector<std::uint64_t>;
using HostFunction = std::uint64_t (*)(std::uint64_t, std::uint64_t, std::uint64_t);

std::string lane_functions() {
  return source_path("tests/amdgcn/lane_functions.hip").string();
}

std::string clang(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"clang-22", "-std=c++20", "-ffp-contract=off", "-w"});
  const CommandResult result = run_command(arguments);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

// Random bits, small integers, ordinary floats, and the ends of each format's range.
Words interesting_words(std::size_t count) {
  constexpr std::array edges = std::to_array<std::uint64_t>(
      {0, ~0ULL, 0x8000000000000000, 0x7FF000007F800000, 0xFFF00000FF800000, 0x000FFFFF00700001,
       0x7FEFFFFF7F7FFFFF, 0x0010000000800000, 0x80000000, 0x7FFFFFFF, 0x7C00FC00, 0x80000001});
  amdgcn_sweep::Dice dice(7);
  const auto random = [&] {
    return static_cast<std::uint64_t>(dice.between(0, 0xFFFFFFFF));
  };
  const auto ordinary = [&] {
    return static_cast<double>(dice.between(-4000, 4000)) / 8;
  };
  Words words(count);
  for (std::uint64_t& word : words) {
    const std::uint64_t high = random() << 32U;
    word = dice.pick(std::array{high | random(), high | random(), dice.pick(edges), random() % 70,
                                std::bit_cast<std::uint64_t>(ordinary()),
                                high | encode_float(f32, ordinary())});
  }
  return words;
}

std::vector<std::string> function_names() {
  const std::string source = read_file(lane_functions());
  std::vector<std::string> names;
  for (std::string_view line : split(source, '\n')) {
    if (remove_prefix(line, "CHECKED(")) {
      names.emplace_back(line.substr(0, line.find(')')));
    }
  }
  return names;
}

void check_against_host(const Function& kernel, const Device& device, LaunchConfig config,
                        std::size_t count, HostFunction reference) {
  const Words inputs = interesting_words(3 * count);
  const Buffer in = device.upload(inputs);
  const Buffer out = device.allocate(count * sizeof inputs[0]);
  device.create_stream().launch(kernel, config, {in.data(), out.data()});
  const Words results = out.download<std::uint64_t>();
  std::string wrong;
  for (std::size_t i = 0; i < count && wrong.size() < 200; ++i) {
    const std::uint64_t* own = &inputs[3 * i];
    if (const std::uint64_t want = reference(own[0], own[1], own[2]); results[i] != want) {
      wrong += fmt::format("({:#x}, {:#x}, {:#x}) gives {:#x}, not {:#x}\n", own[0], own[1], own[2],
                           results[i], want);
    }
  }
  INFO(wrong);
  CHECK(wrong.empty());
}

TEST_CASE("functions that clang compiles give on the CPU device what they give on the host") {
  NEEDS_TOOL("clang-22");
  const TempFolder folder;
  const std::string library = (folder.path() / "host.so").string();
  clang({"-x", "c++", "-shared", "-fPIC", "-fexcess-precision=16", lane_functions(), "-o", library,
         "-lm"});
  const std::shared_ptr<void> host(dlopen(library.c_str(), RTLD_NOW), dlclose);
  REQUIRE(host != nullptr);
  REQUIRE(function_names().size() >= 20);

  std::vector<std::array<std::string, 2>> builds = {{"gfx90a", "-O2"}, {"gfx950", "-O3"}};
  if (is_full_run()) {
    builds.insert(builds.end(), {{"gfx942", "-O3"}, {"gfx942", "-O0"}, {"gfx90a", "-O0"}});
  }
  const std::uint32_t blocks = is_full_run() ? 200 : 10;
  const Device device = Device::cpu();
  for (const auto& [target, level] : builds) {
    const LoadedModule module =
        device.load(clang({"-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc",
                           "--offload-arch=" + target, level, "-S", lane_functions(), "-o", "-"}));
    for (const std::string& name : function_names()) {
      INFO(name << " on " << target << " at " << level);
      const auto reference = reinterpret_cast<HostFunction>(dlsym(host.get(), name.c_str()));
      check_against_host(module.function("lanes_" + name), device,
                         {.grid = {blocks}, .block = {100}}, std::size_t{100} * blocks, reference);
      check_against_host(module.function("waves_" + name), device, {.grid = {5 * blocks}},
                         std::size_t{5} * blocks, reference);
    }
  }
}

// docs/amdgcn.md has the same list.
bool is_known_to_be_unsupported(const std::string& line) {
  const std::string float_modifiers = "(clamp|mul:|div:|neg_|op_sel|bound)";
  static const std::regex pattern(join(
      std::vector<std::string>{
          "^(image_|tbuffer_|buffer_.*_format_|buffer_store_lds)",
          "^s_((buffer_)?(store|atomic)|scratch|atc|dcache_discard)",
          "^s_(send|rfe|setkill|sethalt|setvskip|endpgm_|[gs]etreg)",
          "^s_(cbranch|call|branch)",  // To a number of words, and not to a label.
          "^ds_(gws|append|consume|wrap|condxchg|wrxchg2|cmpst.*_f|.*_tr_|swizzle)",
          "^ds_.*(_src2_| gds)", "^v_(smfmac|mfma_(ld_)?scale|mfma.*f8f6f4|mfma_f64_4x4)",
          "^v_(cvt_(scale|sr)|cube|m?qsad|trig_preop|prng|screen|pk_fmac_f16_sdwa)",
          "^v_cvt_pk(rtz)?_b?f(16|32)_.*(mul|div):", "lds_direct|pops_exiting|cbsz|abid|fi:",
          // A float's modifiers on integers.
          "^v_(dot|.*_[biu](16|32|64)|sad_hi|frexp_exp|permlane).*" + float_modifiers},
      "|"));
  return std::regex_search(line, pattern);
}

// With such operands an instruction may well give a finding, but it must do nothing worse.
std::string refusal_of(const std::string& line, amdgcn::Gpu gpu) {
  const Device device = Device::cpu();
  const Function kernel = device.load(module_around(line, to_string(gpu))).function("k");
  try {
    device.create_stream().launch(kernel, {.block = {64}}, {device.allocate(0).data()});
  } catch (const KernelFault& fault) {
    return fault.diagnostic().kind == "unsupported" ? fault.diagnostic().message : "";
  }
  return "";
}

TEST_CASE("the CPU device takes every form of AMDGCN") {
  int taken = 0;
  std::string refusals;
  for (const amdgcn_sweep::Case& one : amdgcn_sweep::example_cases(3, is_full_run() ? 1 : 3)) {
    if (!one.must_pass || is_known_to_be_unsupported(one.text) ||
        !findings(one.text, std::string(to_string(one.gpu))).empty()) {
      continue;
    }
    INFO(one.text);
    const std::string refusal = refusal_of(one.text, one.gpu);
    refusals +=
        refusal.empty() || has(refusal, "swizzled") ? "" : one.text + " // " + refusal + "\n";
    ++taken;
  }
  INFO(refusals);
  CHECK(refusals.empty());
  CHECK(taken > 1000);
}

}  // namespace
}  // namespace warpsmith::test
