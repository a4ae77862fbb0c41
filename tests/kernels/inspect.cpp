#include "kernels/inspect.hpp"

#include <algorithm>
#include <array>

#include "warpsmith/ptx/target.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/runtime/inspect.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

bool is_multiply(const MachineInstruction& instruction) {
  return instruction.opcode.ends_with("MMA");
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
  const ptx::FunctionView kernel = ptx::kernels(module).at(0);
  std::optional<Dim3> bound = kernel.dimensions(".maxntid");
  bound = bound ? bound : kernel.dimensions(".reqntid");
  REQUIRE(bound);
  trade.warpgroups = static_cast<int>(bound->volume() / 128);
  return trade;
}

// Warpgroups can trade only the registers that the block was launched with. If ptxas gave it too
// few, `setmaxnreg.inc` waits forever.
void check_register_trade(const RegisterTrade& trade, int registers) {
  const int at_launch = (registers + 7) / 8 * 8;  // The hardware allocates them in eights.
  CHECK(trade.producer > 0);
  CHECK(trade.producer <= at_launch);
  CHECK(at_launch <= trade.consumer);
  CHECK(trade.producer + (trade.warpgroups - 1) * trade.consumer <= trade.warpgroups * at_launch);
}

void check_with(const Compiler& compiler, const std::string& text, const std::string& target) {
  SKIP_UNLESS(has_tool(compiler.program), compiler.program + std::string(" is not on the PATH"));
  const Inspection inspection =
      inspect(text, {.target = target, .ptxas = compiler.program, .disassemble = false});
  INFO(to_string(inspection));
  for (const KernelReport& kernel : inspection.kernels) {
    CHECK(kernel.warnings.empty());
  }
  if (const std::optional<RegisterTrade> trade = register_trade_in(text)) {
    check_register_trade(*trade, static_cast<int>(inspection.kernels[0].registers));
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
  const Inspection inspection = inspect(text, {.target = target});
  const KernelReport& kernel = inspection.kernels.at(0);
  const auto code = kernel.code.begin();
  const auto first_mma =
      static_cast<std::size_t>(std::ranges::find_if(kernel.code, is_multiply) - code);
  const auto loop = std::ranges::find_if(
      kernel.loops.rbegin(), kernel.loops.rend(), [&](const MachineLoop& around) {
        return around.first <= first_mma && first_mma <= around.last;
      });
  INFO(to_string(inspection));
  REQUIRE(loop != kernel.loops.rend());
  const auto multiplies = std::count_if(code + loop->first, code + loop->last + 1, is_multiply);
  return {loop->instructions, loop->shortest_iteration, static_cast<std::size_t>(multiplies)};
}

std::uint64_t bank_conflicts_in(const std::function<void(const Device&)>& work) {
  std::uint64_t requests = 0;
  std::uint64_t conflicts = 0;
  const auto add = [&](const LaunchCounts& counts) {
    requests += counts.shared_requests;
    conflicts += counts.bank_conflicts;
  };
  work(strict_cpu({.stats = true, .counted = add}));
  REQUIRE(requests > 0);  // Otherwise, that there is no conflict would mean nothing.
  return conflicts;
}

}  // namespace warpsmith::test
