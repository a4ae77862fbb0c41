// Holds the CPU device to the spec: it takes every form that an H100 has, but for a stated few.
#include <algorithm>
#include <bit>
#include <regex>

#include <fmt/core.h>

#include "harness/harness.hpp"
#include "interp/machine/machine.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/ptx/check.hpp"

namespace warpsmith::test {
namespace {

// docs/debugging.md has the same list.
const std::regex& known_to_be_unsupported() {
  static const std::regex pattern(
      R"(^(tex|tld4|txq|suld|sust|sured|suq|istypep|multimem)\b|im2col|\.sp\b|^mma.*m8n8k4.*f16)");
  return pattern;
}

std::vector<std::string> hopper_examples() {
  std::vector<std::string> texts;
  sweep::Dice dice(4);
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    for (int i = 0; i < (is_full_run() ? 40 : 6) && !form.is_tolerated; ++i) {
      texts.push_back(sweep::example(form, dice).text());
    }
  }
  return texts;
}

std::string refusal_in(const interp::Program& program) {
  for (const interp::Step& step : program.steps) {
    if (const auto* refusal = step.action.target<interp::Refusal>()) {
      return refusal->message;
    }
  }
  return "";
}

// The template loads its registers from a buffer. With such operands an instruction may well give
// a finding, but it must do nothing worse.
void run_on_nonsense(const interp::Program& program) {
  constexpr std::size_t words = 512;
  std::byte* buffer = program.image->memory.allocate(words * sizeof(std::uint64_t));
  const std::array parameters = {buffer, buffer};
  const CpuOptions options = {.instruction_budget = 10'000};
  for (const std::uint64_t word : {std::bit_cast<std::uint64_t>(buffer), std::uint64_t{0},
                                   std::uint64_t{0x400'0000'0400}, ~std::uint64_t{0}}) {
    std::fill_n(reinterpret_cast<std::uint64_t*>(buffer), words, word);
    try {
      interp::run(program, {{.block = {128}}, std::as_bytes(std::span(parameters)), &options});
    } catch (const KernelFault& fault) {
      CHECK(fault.diagnostic().line > 0);
    }
  }
}

TEST_CASE("the CPU device takes every form of sm_90a") {
  const ptx::Dialect hopper = {ptx::Target("sm_90a"), {9, 0}};
  int taken = 0;
  std::string refusals;
  for (const std::string& line : hopper_examples()) {
    const std::string text = sweep::module_text(line, hopper);
    if (!ptx::check(ptx::parse(text)).empty() ||
        std::regex_search(line, known_to_be_unsupported())) {
      continue;
    }
    INFO(line);
    interp::GlobalMemory memory;
    const auto program =
        interp::decode(std::make_shared<interp::ModuleImage>(ptx::parse(text), memory), "test");
    const std::string refusal = refusal_in(*program);
    refusals += refusal.empty() ? "" : fmt::format("{} // {}\n", line, refusal);
    run_on_nonsense(*program);
    ++taken;
  }
  INFO(refusals);
  CHECK(refusals.empty());
  CHECK(taken > 1000);
}

}  // namespace
}  // namespace warpsmith::test
