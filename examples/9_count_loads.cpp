// Instruments a compiler's PTX to count its global loads.
//
//   example-9-count-loads kernel.ptx > counted.ptx
//
// Each kernel gets one more parameter, last: the address of a u64 to which every thread adds the
// number of `ld.global` that it ran. Device functions are left alone. No other byte changes.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "warpsmith/ptx/splice.hpp"

using namespace warpsmith;

namespace {

bool is_global_load(const ptx::InstructionView& instruction) {
  return instruction.opcode == "ld" && std::ranges::count(instruction.modifiers, "global") > 0;
}

void count_loads(ptx::Editor& editor, const ptx::FunctionView& kernel) {
  const std::vector<ptx::InstructionView> instructions = ptx::instructions(kernel.body);
  ptx::splice(editor, kernel, [&](ptx::Builder& k, ptx::Cursor& at) {
    const Reg total = k.load_param(u64, "total_loads");
    const Reg loads = k.let(cast(u64, 0), "loads");

    // What is added before a predicated instruction must run only when that does.
    const auto add_before = [&](const ptx::InstructionView& original,
                                const ptx::Instruction& added) {
      at.before(original.node);
      if (original.guard) {
        const Reg guard = at.reg(original.guard.text());
        k.when(original.guard_is_negated ? Expr(!guard) : Expr(guard)) << added;
      } else {
        k << added;
      }
    };
    for (const ptx::InstructionView& instruction : instructions) {
      if (is_global_load(instruction)) {
        add_before(instruction, ptx::add.u64(loads, loads, 1));
      } else if (instruction.opcode == "ret" || instruction.opcode == "exit") {
        add_before(instruction, ptx::red.add.u64(mem(total), loads));
      }
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    if (!file) {
      std::cerr << "usage: example-9-count-loads FILE.ptx, with a file that can be read\n";
      return 2;
    }
    std::ostringstream text;
    text << file.rdbuf();
    ptx::Module module = ptx::parse(text.str(), argv[1]);
    ptx::Editor editor(module);
    for (const ptx::FunctionView& kernel : ptx::kernels(module)) {
      count_loads(editor, kernel);
    }
    std::cout << ptx::emit(module);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
