// Builds a kernel of a few instructions, prints its PTX, and runs it on the CPU device.
#include <cstdio>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/runtime/device.hpp"

using namespace warpsmith;

namespace {

void hello(ptx::Builder& k) {
  const Reg thread = k.reg(u32, "thread");
  k << ptx::mov.u32(thread, ptx::tid.x);         // One call, one instruction.
  const Reg odd = k.let(thread * 2 + 1, "odd");  // One instruction for each operator.
  k.if_(thread < 2, [&] {                        // A compare and a branch.
    k.printf("hello from thread {}: {}\n", {thread, odd});
  });
  k << ptx::ret();
}

}  // namespace

int main() try {
  ptx::ModuleBuilder module("sm_90a", {.line_info = false});
  module.kernel("hello", hello);
  const std::string text = ptx::emit(module.ir());
  std::puts(text.c_str());

  const Device device = Device::cpu();
  device.create_stream().launch(device.load(text).function("hello"), {.block = {32}}, {});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
