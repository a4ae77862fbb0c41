#include "kernels/inspect.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "warpsmith/ptx/target.hpp"
#include "warpsmith/ptx/views.hpp"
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

// In each of the library's kernels, one warpgroup gives registers up and the others take them.
struct RegisterTrade {
  int warpgroups = 0;
  int producer = 0;
  int consumer = 0;
};

std::optional<RegisterTrade> register_trade_in(const std::string& text) {
  const ptx::Module module = ptx::parse(text);
  RegisterTrade trade;
  for (const ptx::InstructionView& instruction : ptx::instructions(module.root())) {
    if (instruction.opcode == "setmaxnreg") {
      const int count = parse_number<int>(instruction.operands.at(0).text()).value();
      (contains(instruction.modifiers, "dec") ? trade.producer : trade.consumer) = count;
    }
  }
  if (trade.producer == 0 && trade.consumer == 0) {
    return std::nullopt;
  }
  const std::optional<Dim3> bound = ptx::kernels(module).at(0).dimensions(".maxntid");
  REQUIRE(bound);
  trade.warpgroups = static_cast<int>(bound->volume() / 128);
  return trade;
}

// Warpgroups can trade only the registers that the block was launched with. If ptxas gave it too
// few, `setmaxnreg.inc` waits forever.
void check_register_trade(const RegisterTrade& trade, const std::string& log) {
  std::smatch used;
  REQUIRE(std::regex_search(log, used, std::regex("Used ([0-9]+) registers")));
  const int at_launch = (std::stoi(used[1]) + 7) / 8 * 8;  // The hardware allocates them in eights.
  CHECK(trade.producer > 0);
  CHECK(trade.producer <= at_launch);
  CHECK(at_launch <= trade.consumer);
  CHECK(trade.producer + (trade.warpgroups - 1) * trade.consumer <= trade.warpgroups * at_launch);
}

void check_with(const Compiler& compiler, const std::string& text, const std::string& target) {
  SKIP_UNLESS(has_tool(compiler.program), compiler.program + std::string(" is not on the PATH"));
  const Assembled result = assemble(text, target, {}, compiler.program);
  INFO(compiler.program << ": " << result.log);
  CHECK(result.is_accepted);
  CHECK(has(result.log, " 0 bytes spill stores, 0 bytes spill loads"));
  CHECK(result.log.find("C75") == std::string::npos);
  CHECK(result.log.find("warning") == std::string::npos);
  if (const std::optional<RegisterTrade> trade = register_trade_in(text)) {
    check_register_trade(*trade, result.log);
  }
}

}  // namespace

void check_assembles_cleanly(const std::string& text, const std::string& target) {
  for (const Compiler& compiler : compilers) {
    if (Target(target).sm() <= compiler.newest_sm) {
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
  std::uint64_t requests = 0;
  std::uint64_t conflicts = 0;
  const auto add = [&](const LaunchCounts& counts) {
    requests += counts.shared_requests;
    conflicts += counts.bank_conflicts;
  };
  work(Device::cpu({.stats = true, .counted = add}));
  REQUIRE(requests > 0);  // Otherwise, that there is no conflict would mean nothing.
  return conflicts;
}

}  // namespace warpsmith::test
