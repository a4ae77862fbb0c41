// A kernel that reverses 256 numbers in shared memory, with the three bugs of docs/debugging.md.
// The argument picks one: deadlock, race or fence. With none, it prints statistics.
#include <cstdio>
#include <numeric>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/runtime/device.hpp"

using namespace warpsmith;

namespace {

constexpr std::uint32_t count = 256;
constexpr std::uint32_t bytes = count * 4;

void reverse(ptx::Builder& k, std::string_view bug) {
  const Reg data = k.load_param(u64, "data");
  const Reg tile = k.let(k.shared(bytes, 16, "tile"));
  const Reg full = k.let(k.shared(8, 8, "full"));
  const Reg is_first = k.let(ptx::tid.x == 0);
  k.if_(is_first, [&] {
    const auto& load = ptx::cp.async.bulk.shared_cluster.global.mbarrier_complete_tx_bytes;
    k << ptx::mbarrier.init.shared.b64(mem(full), 1);
    k << ptx::mbarrier.expect_tx.shared.b64(mem(full), bug == "deadlock" ? count : bytes);
    k << load(mem(tile), mem(data), bytes, mem(full));
    k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(full));
  });
  k << ptx::bar.sync(0);
  ptx::mbarrier_wait(k, full, 0);

  const Reg value = k.reg(u32, "value");
  k << ptx::ld.shared.u32(value, mem(k.let(tile + (count - 1 - ptx::tid.x) * 4)));
  if (bug != "race") {
    k << ptx::bar.sync(0);
  }
  k << ptx::st.shared.u32(mem(k.let(tile + ptx::tid.x * 4)), value);
  if (bug != "fence") {
    k << ptx::fence.proxy.async();
  }
  k << ptx::bar.sync(0);
  k.if_(is_first, [&] {
    k << ptx::cp.async.bulk.global.shared_cta.bulk_group(mem(data), mem(tile), bytes);
    k << ptx::cp.async.bulk.commit_group();
    k << ptx::cp.async.bulk.wait_group.read(0);
  });
}

void run(std::string_view bug) {
  ptx::ModuleBuilder module("sm_90a");
  module.kernel("reverse", [&](ptx::Builder& k) { reverse(k, bug); });
  const Device device = Device::cpu({.stats = bug.empty()});
  const Function kernel = device.load(ptx::emit(module.ir()), "reverse.ptx").function("reverse");

  std::vector<std::uint32_t> host(count);
  std::iota(host.begin(), host.end(), 0);
  const Buffer data = device.upload(host);
  device.create_stream().launch(kernel, {.block = {count}}, {data.data()});
  std::printf("data[0] = %u\n", data.download<std::uint32_t>()[0]);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? argv[1] : "");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
