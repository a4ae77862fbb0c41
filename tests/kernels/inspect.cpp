#include "kernels/inspect.hpp"

#include <algorithm>
#include <array>

#include "warpsmith/ptx/target.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using Listing = std::vector<std::string>;

// The line that a branch goes to, or else the line itself.
std::size_t destination(const Listing& code, std::size_t line) {
  const std::size_t start = code[line].find("(.L");
  if (start == std::string::npos || code[line].find("BRA") == std::string::npos) {
    return line;
  }
  const std::string label =
      code[line].substr(start + 1, code[line].find(')', start) - start - 1) + ":";
  return static_cast<std::size_t>(std::ranges::find(code, label) - code.begin());
}

bool is_multiply(const std::string& line) {
  return line.find("GMMA.") == 1 || line.starts_with("HMMA.");
}

// A driver compiles PTX with the ptxas of its own release.
struct Compiler {
  const char* program;
  int newest_sm;
};

constexpr std::array<Compiler, 3> compilers = {
    {{"ptxas", 121}, {"ptxas-12.8", 120}, {"ptxas-12.4", 90}}};

void check_with(const Compiler& compiler, const std::string& text, const std::string& target) {
  SKIP_UNLESS(has_tool(compiler.program), compiler.program + std::string(" is not on the PATH"));
  const Assembled result = assemble(text, target, {}, compiler.program);
  INFO(compiler.program << ": " << result.log);
  CHECK(result.is_accepted);
  CHECK(has(result.log, " 0 bytes spill stores, 0 bytes spill loads"));
  CHECK(result.log.find("C75") == std::string::npos);
  CHECK(result.log.find("warning") == std::string::npos);
  // Warpgroups can trade only the registers that the block was given, so it must have them all.
  if (text.find("setmaxnreg") != std::string::npos &&
      text.find(".maxntid 384") != std::string::npos) {
    CHECK(has(result.log, "Used 168 registers"));
  }
}

}  // namespace

void check_assembles_cleanly(const std::string& text, const std::string& target) {
  for (const Compiler& compiler : compilers) {
    if (ptx::Target(target).sm() <= compiler.newest_sm) {
      check_with(compiler, text, target);
    }
  }
}

MainLoop measure_main_loop(const std::string& text, const std::string& target) {
  const Listing code = disassemble(assemble(text, target));
  const auto first_mma =
      static_cast<std::size_t>(std::ranges::find_if(code, is_multiply) - code.begin());
  std::size_t last = first_mma;
  while (last < code.size() && destination(code, last) >= first_mma) {
    ++last;
  }
  REQUIRE(last < code.size());

  MainLoop loop;
  std::size_t skipping_to = 0;
  for (std::size_t line = destination(code, last); line <= last; ++line) {
    if (code[line].starts_with(".L")) {
      continue;
    }
    ++loop.instructions;
    loop.multiplies += is_multiply(code[line]) ? 1 : 0;
    if (line >= skipping_to) {
      ++loop.in_a_plain_turn;
      skipping_to = destination(code, line) <= last ? destination(code, line) : line;
    }
  }
  return loop;
}

std::uint64_t bank_conflicts_in(const std::function<void(const Device&)>& work) {
  std::uint64_t conflicts = 0;
  const auto add_last_row = [&](std::string_view table) {
    const std::size_t end_of_column = table.find("conflicts") + 9;
    const std::string_view total = table.substr(table.rfind('\n', table.size() - 2) + 1);
    conflicts += parse_number<std::uint64_t>(trim(total.substr(end_of_column - 9, 9))).value_or(0);
  };
  work(Device::cpu({.stats = true, .print = add_last_row}));
  return conflicts;
}

}  // namespace warpsmith::test
