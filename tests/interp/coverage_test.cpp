// Checks that the CPU device runs every form of PTX 9.0 on sm_90a and sm_100a, except a listed few,
// and that it never takes a newer form for an older one.
#include <algorithm>
#include <bit>
#include <regex>

#include "harness/harness.hpp"
#include "interp/machine/machine.hpp"
#include "interp/ptx/module_image.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/ptx/check.hpp"

namespace warpsmith::test {
namespace {

// docs/debugging.md has the same list.
const std::regex& known_to_be_unsupported() {
  static const std::regex pattern(
      R"(^(tex|tld4|txq|suld|sust|sured|suq|istypep|multimem)\b|im2col|\.sp\b|^mma.*m8n8k4.*f16|)"
      R"(^cvt\.rs.*x4|cp_mask|^(st|red)\.async.*\.(gpu|sys)\b|)"
      R"(ashift|^tcgen05\.mma\.ws.*, %.d\d+;)");
  return pattern;
}

ptx::Dialect hopper() {
  return {Target("sm_90a"), {9, 0}};
}

ptx::Dialect blackwell() {
  return {Target("sm_100a"), {9, 0}};
}

bool is_open(const ptx::spec::Gate* gate, const ptx::Dialect& dialect) {
  return gate != nullptr && gate->admits(dialect.target) && gate->version <= dialect.version;
}

// A form may be open on a target while a modifier that it must have is not.
bool is_in(const ptx::Dialect& dialect, const ptx::spec::Form& form, sweep::Dice& dice) {
  if (form.is_tolerated || is_open(form.retired, dialect)) {
    return false;
  }
  for (int draws = 0; draws < 100; ++draws) {
    const ptx::spec::Gate gate =
        sweep::combined_gate(sweep::random_match(form, ptx::Rigor::manual, dice));
    if (is_open(&gate, dialect)) {
      return true;
    }
  }
  return is_open(form.also, dialect);
}

// A random example may have a modifier of a later GPU, or one that only ptxas tolerates, so this
// draws until it has enough that the manual allows on the target.
std::vector<std::string> examples_in(const ptx::Dialect& dialect, const ptx::spec::Form& form,
                                     sweep::Dice& dice) {
  const std::size_t wanted = is_full_run() ? 40 : 4;
  std::vector<std::string> lines;
  for (std::size_t draws = 0; lines.size() < wanted && draws < 50 * wanted; ++draws) {
    const std::string line = sweep::example(form, dice).text();
    if (ptx::check(ptx::parse(sweep::module_text(line, dialect))).empty()) {
      lines.push_back(line);
    }
  }
  return lines;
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
void run_on_nonsense(const interp::Program& program, Target target) {
  constexpr std::size_t words = 512;
  std::byte* buffer = program.memory->allocate(words * sizeof(std::uint64_t));
  const std::array parameters = {buffer, buffer};
  const CpuOptions options = {.instruction_budget = 10'000};
  for (const std::uint64_t word : {std::bit_cast<std::uint64_t>(buffer), std::uint64_t{0},
                                   std::uint64_t{0x400'0000'0400}, ~std::uint64_t{0}}) {
    std::fill_n(reinterpret_cast<std::uint64_t*>(buffer), words, word);
    const interp::Launch launch = {
        {.block = {128}}, std::as_bytes(std::span(parameters)), &options, target};
    for (const Diagnostic& finding : interp::run(program, launch).findings) {
      CHECK(finding.line > 0);
    }
  }
}

void check_example(const std::string& line, const ptx::Dialect& dialect) {
  INFO(line);
  interp::GlobalMemory memory;
  ptx::Module module = ptx::parse(sweep::module_text(line, dialect));
  const auto program =
      interp::decode(std::make_shared<interp::ModuleImage>(std::move(module), memory), "test");
  const std::string refusal = refusal_in(*program);
  INFO(refusal);
  CHECK(refusal.empty() != std::regex_search(line, known_to_be_unsupported()));
  run_on_nonsense(*program, dialect.target);
}

TEST_CASE("the CPU device takes every form of sm_90a and of sm_100a") {
  const ptx::Dialect dialect = GENERATE(hopper(), blackwell());
  sweep::Dice dice(4);
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    if (is_in(dialect, form, dice)) {
      INFO(form.name << " " << form.syntax);
      const std::vector<std::string> lines = examples_in(dialect, form, dice);
      CHECK_FALSE(lines.empty());
      for (const std::string& line : lines) {
        check_example(line, dialect);
      }
    }
  }
}

// docs/spec.md has the same list.
const std::regex& newer_forms_that_run() {
  static const std::regex pattern(
      R"(^(add|sub|neg|min|max)\b.*\.[su](8x4|16x2|32) |^clmad|\b(ld|st)\.(volatile|mmio)|)"
      R"(proxy::readonly|^fence\.proxy\.alias|st\.async.*\.b128|)"
      R"(^cvt\.rn(?!.*(pzo|::n1)).*\.e[2-5]m[1-3]x2)");
  return pattern;
}

// These modifiers of a bulk copy or a commit only spell out its defaults, or give a hint to the
// cache.
bool is_old_form_in_effect(const std::string& line) {
  static const std::regex harmless(R"(\.weak|::16b|\.L2::evict_last)");
  const std::string plain = std::regex_replace(line, harmless, "");
  return (line.starts_with("cp.") || line.starts_with("tcgen05.commit")) &&
         ptx::check(sweep::module_text(plain, blackwell()), "").empty();
}

TEST_CASE("the CPU device refuses each form after PTX 9.0 that it does not model") {
  sweep::Dice dice(5);
  int refused = 0;
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    for (int draws = 0; draws < (is_full_run() ? 100 : 10); ++draws) {
      const ptx::Match match = sweep::random_match(form, ptx::Rigor::manual, dice);
      const ptx::Dialect dialect = sweep::oldest_dialect(match);
      if (form.is_tolerated || dialect.version <= hopper().version) {
        continue;
      }
      const std::string line = sweep::example(match, dialect, dice).text();
      INFO(line);
      interp::GlobalMemory memory;
      ptx::Module module = ptx::parse(sweep::module_text(line, dialect));
      const auto program =
          interp::decode(std::make_shared<interp::ModuleImage>(std::move(module), memory), "test");
      const std::string refusal = refusal_in(*program);
      const bool must_run = std::regex_search(line, newer_forms_that_run());
      CHECK((refusal.empty() ? must_run || is_old_form_in_effect(line) : !must_run));
      CHECK((refusal.empty() || has(refusal, "the CPU device cannot run")));
      refused += refusal.empty() ? 0 : 1;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace warpsmith::test
